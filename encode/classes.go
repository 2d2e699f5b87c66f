package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// construct calls a class of the project.
func (l *lowerer) construct(class *project.Class, args []Argument) Value {
	if l.infer().KindOf(class) == types.Record {
		if record := l.fillRecord(class, make([]Value, len(class.Fields)), args); record != nil {
			return record
		}
	}
	if made := l.constructInLine(class, args); made != nil {
		return made
	}
	made := l.callDynamic(l.known(class), l.constructorArguments(class, args))
	isPlain := func(own *project.Class, _ *project.Callable) bool { return classes.BuildsPlainly(own) }
	if t := l.infer().Instance(class); l.infersFields() && t.Kind == types.Instance &&
		l.inBothRevisions(class, isPlain) {
		return l.withType(l.box(made).Term, t)
	}
	return made
}

// inBothRevisions reports whether both versions of a class pass a test, each beside its version of the subject.
func (j *job) inBothRevisions(class *project.Class, test func(*project.Class, *project.Callable) bool) bool {
	return !slices.ContainsFunc(versions(j.pair), func(version *project.Callable) bool {
		own := j.counterpart(class, version)
		return own == nil || !test(own, version)
	})
}

var newInstance = pyop.Function("object.__new__").Of(1)

// constructInLine makes an instance, and runs its constructor on it. It returns nil where the call stays opaque.
func (l *lowerer) constructInLine(class *project.Class, args []Argument) Value {
	t := l.infer().Instance(class)
	if l.st.dead || l.reachability != nil || l.callerCheck != nil || l.symbolic != nil || t.Kind != types.Instance ||
		!classes.BuildsPlainly(class) || classes.MayBeAbstract(class) ||
		l.checks() && classes.Defines(class, "__del__") { // which may run when the instance is dropped
		return nil
	}
	initialize := l.writtenConstructor(class, args)
	if initialize == nil {
		initialize = l.generatedConstructor(class, args)
	}
	if found, certain := class.Lookup("__init__"); certain && found == nil && len(args) == 0 && l.checks() {
		initialize = func(Value) {}
	}
	if initialize == nil {
		return nil
	}
	l.mention(class)
	self := l.withType(l.emit(term.Allocate(newInstance, l.st.world, l.object(class)), false), t)
	for _, input := range l.signature.params {
		if input.Value != nil && input.Type.Member(types.Instance) != nil {
			l.assume(term.Not(term.Eq(input.Value, self.(Scalar).Term)))
		}
	}
	if l.checks() {
		l.noteMade(self.(Scalar))
	}
	l.constructing++
	initialize(self)
	l.constructing--
	return self
}

// writtenConstructor returns what runs a class's __init__ in line, or nil.
func (l *lowerer) writtenConstructor(class *project.Class, args []Argument) func(self Value) {
	found, _ := class.Lookup("__init__")
	init, _ := found.(*project.Callable)
	if init == nil || init.Binding != project.Method || !l.canRun(init.Node, false) || init.Node.Scope.Generator ||
		init.Node.Any(func(n *pyast.Node) bool { return n.Is(pyast.Return) && n.Value() != nil }) {
		return nil
	}
	isWanted := l.options.Inline == InlineAll || l.forContract() || !Summarises(l.ledger, l.ledger.PairOf(init))
	if _, fits := l.bind(init.Node, slices.Concat(positional(None), args)); !fits || !isWanted || !l.inlines(init) {
		return nil
	}
	return func(self Value) { l.callProject(init, self, args) }
}

// generatedConstructor returns what stores a dataclass's fields, or nil.
func (l *lowerer) generatedConstructor(class *project.Class, args []Argument) func(self Value) {
	isStored := func(field project.Field) bool { return classes.StoresPlainly(class, field.Name) }
	if class.Kind != project.Dataclass || l.options.Inline != InlineAll && !l.forContract() || class.Fields == nil ||
		len(class.Patches("__init__")) > 0 || !all(class.Fields, isStored) {
		return nil
	}
	found, certain := class.Lookup("__post_init__")
	after, _ := found.(*project.Callable)
	defaults := make([]Value, len(class.Fields))
	for i, field := range class.Fields {
		if field.Factory != "" {
			defaults[i] = l.callExternal(project.External{Name: field.Factory}, nil)
		}
	}
	values, fit := l.fillRecord(class, defaults, args).(compound)
	if !fit || !certain || found != nil && (after == nil || after.Binding != project.Method) {
		return nil
	}
	return func(self Value) {
		for i, field := range class.Fields {
			l.setAttribute(self, field.Name, values.items[i])
		}
		if after != nil {
			l.call(l.attribute(self, "__post_init__"), nil)
		}
	}
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// constructorArguments spells the arguments of a call of a class as its __init__ takes them.
func (l *lowerer) constructorArguments(class *project.Class, args []Argument) []Argument {
	found, certain := class.Lookup("__init__")
	init, ok := found.(*project.Callable)
	if !certain || !ok || !classes.BuildsPlainly(class) {
		return args
	}
	spelt, _ := l.canonical(init, slices.Concat(positional(None), args))
	return spelt[1:]
}
