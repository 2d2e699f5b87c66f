package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// In the proof of a contract, an argument may be known only as a Sequence, a Mapping or an Iterable. Each has a kind of
// its own, so only the models that name the kind apply to it, and all else stays unknown:
//
//	def f(xs: Sequence[int]): return xs[0], xs + [1]  # the sum fails for a tuple

// What such a proof assumes.
const (
	assumeSequence = "a Sequence answers len, indexing, slicing, in, index, count and iteration as a list does, " +
		"and changes only if it is a list that the function changes"
	assumeMapping = "a Mapping answers len, indexing, in, get and iteration over its keys, values and items " +
		"as a dict does, and changes only if it is a dict that the function changes"
	assumeIterable = "an Iterable gives finitely many items, which are those that the clauses speak of, and shares " +
		"its iterator with no other argument; its len, if it has one, counts them"
	assumeEquality = "== on values of a type variable gives a bool, the opposite of !=, raises nothing " +
		"and has no effect"
)

var protocolAssumptions = map[types.Kind]string{
	types.Sequence: assumeSequence, types.Mapping: assumeMapping, types.Iterable: assumeIterable,
}

// AssumesProtocols reports whether an encoding takes some argument to keep to a protocol. A comparison must not.
func (e *Encoding) AssumesProtocols() bool {
	return slices.ContainsFunc([]string{assumeSequence, assumeMapping, assumeIterable, assumeEquality},
		func(assumption string) bool { return slices.Contains(e.Assumptions, assumption) })
}

// protocolMethods are those that a protocol has from the builtin class that it is read as.
var protocolMethods = map[types.Kind]map[string]bool{
	types.Sequence: pyast.Names("index count"), types.Mapping: pyast.Names("get keys values items"),
}

// partOfSequence is a slice of a Sequence, given as its items. Its class is not known.
var partOfSequence = pyop.Other("a Sequence of these items")

// Protocols implements types.Premises.
func (p typePremises) Protocols() bool { return p.l.checks() }

// asBuiltin returns the items of a Sequence or an Iterable as a tuple, and a Mapping as a new dict. It returns any
// other value as it is.
func (l *heap) asBuiltin(v Value) Value {
	s, ok := l.resolve(v).(Scalar)
	if !ok || protocolAssumptions[s.Type.Kind] == "" {
		return v
	}
	l.reliesOn(protocolAssumptions[s.Type.Kind])
	switch {
	case l.mayHaveChanged(s.Type.Kind) || l.st.world != EntryWorld && !l.isFromArguments(s.Term):
		l.giveUp("it reads an argument of type " + s.Type.String() + ", which may be a container that it changes")
		return Never
	case s.Term.Op == term.OpPure && s.Term.Name == partOfSequence.String():
		return Sequence(s.Type.Args[0], s.Term.Args[0])
	case s.Type.Kind != types.Mapping:
		return Sequence(s.Type.Args[0], l.read(ItemsOnEntry(s.Term)))
	}
	fields := []*term.Term{l.read(ItemsOnEntry(s.Term)), l.read(TableOnEntry(s.Term))}
	return l.allocate(object{typ: types.Of(types.Dict, s.Type.Args...), fields: fields})
}

// isFromArguments reports whether a term depends on the inputs and on indices alone, and so is no container that the
// function has made.
func (l *heap) isFromArguments(t *term.Term) bool {
	return !slices.ContainsFunc(term.Vars(t), func(v *term.Term) bool {
		return v.Sort != term.IntSort && !slices.Contains(l.signature.inputs, v)
	})
}

// TableOnEntry is the term for what a dict or a set holds when the call starts.
func TableOnEntry(container *term.Term) *term.Term {
	return term.Pure(pyop.Table.Of(1), term.MapSort, EntryWorld, container)
}

// mayHaveChanged reports whether a container that has some protocol may differ from what it was on entry.
func (l *heap) mayHaveChanged(protocol types.Kind) bool {
	switch protocol {
	case types.Mapping: // a view of its copy would miss a later change
		return !l.st.clean || l.mutated[types.Dict]
	case types.Sequence:
		return !l.isAsOnEntry(types.List) || !l.isAsOnEntry(types.ByteArray)
	}
	return slices.ContainsFunc(byValueKinds, func(k types.Kind) bool { return !l.isAsOnEntry(k) })
}

// asSequence returns a Sequence of a tuple's items.
func (l *operations) asSequence(a []Value) Value {
	items := l.items(a[0])
	made := term.Pure(partOfSequence, term.ValSort, payload(items))
	l.quantifiers.Define(term.Eq(ItemsOnEntry(made), payload(items)))
	return l.withType(made, types.Of(types.Sequence, items.Type.Item()))
}

// comparesObjects comes before == on values of a type variable, which may be objects that have changed.
func (l *operations) comparesObjects([]Value) Value {
	l.reliesOn(assumeEquality)
	if l.mayHaveChanged(types.Iterable) || len(l.assigned)+len(l.tabled) > 0 {
		l.giveUp("it compares values of a type variable, after changing objects")
	}
	return None
}

// isGeneric reports whether a type has a type variable in it, and otherwise only what compares as a value.
func isGeneric(t *types.Type) bool {
	return t.Has(func(t *types.Type) bool { return t.Variable }) && !t.Has(func(t *types.Type) bool {
		return !t.Variable && !t.Is(types.Tuple, types.FixedTuple) && !t.IsKey()
	})
}

// iterableType returns the type of a parameter that is annotated as an Iterable, or else nil. It may be an iterator, so
// it is known only in a function that goes through it at most once.
func (l *symbols) iterableType(callable *project.Callable, param pyast.Param, declared project.Type) *types.Type {
	isIterable := declared.Name == "collections.abc.Iterable" || declared.Name == "collections.abc.Iterator"
	if !l.checks() || !isIterable || param.Kind.Stars() != "" || !isIteratedOnce(callable, param.Name) {
		return nil
	}
	return l.infer().Iterable(declared)
}

// consumers are the builtins that only iterate over an Iterable, given as their only argument.
var consumers = pyast.Names("all any enumerate iter len list max min set sorted sum tuple")

// isIteratedOnce reports whether a function reads a parameter in one place at most, which it comes to once at most, and
// where only a loop or a builtin gets the value.
func isIteratedOnce(callable *project.Callable, name string) bool {
	var reads []*pyast.Node
	for _, stmt := range callable.Node.Body() {
		replaces := stmt.Is(pyast.Assign) && len(stmt.Targets()) == 1 && stmt.Targets()[0].ID() == name
		if replaces {
			stmt = stmt.Value()
		}
		isOther := func(n *pyast.Node) bool { return n.ID() != name }
		if reads = append(reads, slices.DeleteFunc(syntax.Nodes(stmt), isOther)...); replaces {
			break
		}
	}
	if len(reads) != 1 {
		return len(reads) == 0
	}
	m := callable.Module
	user := m.Parent(reads[0])
	isConsumed := false
	if user.Is(pyast.Call) {
		_, isText := syntax.Text(user.Func().Value())
		builtin, isOnly := project.BuiltinName(m.Resolve(user.Func())), len(user.Args()) == 1
		isConsumed = isOnly && (consumers[builtin] || isText && user.Func().Attr() == "join") || builtin == "zip" ||
			(builtin == "enumerate" || builtin == "sum") && user.Args()[0] == reads[0] ||
			(builtin == "map" || builtin == "filter") && user.Args()[0] != reads[0]
	}
	if user.Iter() != reads[0] && !isConsumed {
		return false
	}
	for n := reads[0]; m.Parent(n) != callable.Node; n = m.Parent(n) {
		if repeats(m.Parent(n), n) {
			return false
		}
	}
	return true
}

// repeats reports whether a node may evaluate one of its children more than once.
func repeats(parent, child *pyast.Node) bool {
	switch {
	case parent.Is(pyast.For, pyast.Comprehension):
		return parent.Iter() != child
	case parent.Is(comprehensions...):
		return parent.Generators()[0] != child
	}
	return parent.Is(pyast.While, pyast.AsyncFor) || parent.Scope != nil
}
