package encode

import (
	"cmp"
	"fmt"
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// Input is one parameter of the old version, and the terms that both versions receive for it.
type Input struct {
	pyast.Param
	// Var is the argument: the payload for a type with a tag, and else a Val.
	Var *term.Term
	// Value is the argument as a Val.
	Value *term.Term
	// Omitted is set where the two versions' defaults differ. It holds if the call leaves the argument out.
	Omitted *term.Term
	// Type is the domain, and Annotation spells it: for *args and **kwargs, that of each item.
	Type       *types.Type
	Annotation string
}

// signature is how calls of the old version reach both versions.
type signature struct {
	params []Input
	inputs []*term.Term
	// twins gives the new version's name for each of the old one's parameters.
	twins map[string]string
}

// ownSignature is the signature of a callable that is lowered by itself.
func ownSignature(callable *project.Callable) *signature {
	s := &signature{inputs: []*term.Term{EntryWorld}, twins: map[string]string{}}
	if callable.Name != project.ModuleCode {
		for _, param := range callable.Node.Params() {
			s.params, s.twins[param.Name] = append(s.params, Input{Param: param}), param.Name
		}
	}
	return s
}

func (j *job) newSignature() (*signature, error) {
	old, next := j.pair.Old, j.pair.New
	refuse := func(why string) (*signature, error) { return nil, &IncomparableError{why} }
	if problem := edits.Binds(j.pair); problem != "" {
		return refuse(problem)
	}
	if problem := newlyBinds(j.pair); problem != "" {
		return refuse(problem)
	}
	isUnknown := func(decorator *pyast.Node) bool { return !old.Module.IsWrapper(decorator) }
	decoratorsSeeChange := func() bool {
		return !Summarises(j.ledger, j.pair) ||
			!j.ledger.SameSurface(j.pair) && slices.ContainsFunc(old.Decorators, isUnknown)
	}
	checked := j.options.ContractUse() != Guide &&
		j.options.Contracts.DecoratorsOnlyCheck(old) && j.options.Contracts.DecoratorsOnlyCheck(next)
	switch {
	case old.Binding != next.Binding || !checked && !sameDecorators(j.ledger, j.pair):
		return refuse("its decorators changed")
	case !checked && len(old.Decorators) > 0 && decoratorsSeeChange():
		return refuse("its decorators can see a change of signature, docstring or annotations")
	case old.Node.Kind != next.Node.Kind || old.Node.Scope.Generator != next.Node.Scope.Generator:
		return refuse("only one version is a generator or a coroutine")
	}
	s := &signature{inputs: []*term.Term{EntryWorld}, twins: map[string]string{}}
	for i, param := range old.Node.Params() {
		at := slices.IndexFunc(next.Node.Params(), func(p pyast.Param) bool {
			isSameKeyword := p.Name == param.Name && param.Kind == pyast.KeywordOnly
			return isSameKeyword || p.Kind == param.Kind && p.Kind.Stars() != ""
		})
		isStillPositional := i < len(next.Node.Params()) && next.Node.Params()[i].Kind <= pyast.Positional
		if param.Kind <= pyast.Positional && isStillPositional {
			at = i
		}
		if at < 0 {
			return refuse("the parameter " + param.Name + " is now collected with others")
		}
		s.twins[param.Name] = next.Node.Params()[at].Name
		input := Input{Param: param}
		if param.Default != nil && !sameDefault(j.ledger, j.pair, param, next.Node.Params()[at]) {
			input.Omitted = term.Var(fmt.Sprint("omitted", i), term.BoolSort)
			s.inputs = append(s.inputs, input.Omitted)
		}
		s.params = append(s.params, input)
	}
	return s, nil
}

// parameterType is the domain of a parameter of the old version, its default aside.
func (l *symbols) parameterType(param pyast.Param, index int) *types.Type {
	old := l.pair.Old
	t := l.declaredType(old, param, index, l.options.Types, l.options.Untyped)
	untyped := l.declaredType(old, param, index, l.options.Types, true)
	if l.argumentsChecked || t.Equal(untyped) {
		return t
	}
	annotation := old.Module.Annotation(param.Annotation)
	condition := Concession{Text: param.Name + ": " + annotation.String(), Param: param.Name}
	if !l.annotationHolds(old, param.Name, condition) {
		return untyped
	}
	l.trustsArguments = l.trustsArguments || l.assumed.conditions[condition]
	return t
}

// declaredType is what a parameter's annotation admits: with some types in its place, or else with none if untyped is
// set.
func (l *symbols) declaredType(
	old *project.Callable, param pyast.Param, index int, given map[string]project.Type, untyped bool,
) *types.Type {
	declared := old.Module.Annotation(param.Annotation)
	t := cmp.Or(l.iterableType(old, param, declared), l.infer().Annotated(declared))
	if adopted, ok := given[param.Name]; ok {
		t = l.infer().Annotated(adopted)
	} else if untyped {
		t = types.UnknownType
	}
	switch isSelf := IsReceiver(old, index); {
	case TakesClass(old, index) || isSelf && l.options.EveryRun:
		return types.UnknownType
	case isSelf:
		return l.infer().Instance(old.Class)
	case param.Kind == pyast.VarPositional:
		return types.Of(types.Tuple, t)
	case param.Kind == pyast.VarKeyword:
		return types.Of(types.Dict, types.StrType, t)
	}
	return t
}

var implicitClassMethods = []string{"__new__", "__init_subclass__", "__class_getitem__"}

// IsReceiver reports whether a parameter is a method's self or cls.
func IsReceiver(c *project.Callable, index int) bool {
	return index == 0 && c.Class != nil && c.Node.Params()[0].Kind <= pyast.Positional &&
		c.Binding != project.StaticMethod
}

// TakesClass reports whether a parameter is a method's cls.
func TakesClass(c *project.Callable, index int) bool {
	return IsReceiver(c, index) &&
		(c.Binding == project.ClassMethod || slices.Contains(implicitClassMethods, c.Node.Name()))
}

// receiveArguments returns this version's arguments by name, for any call that the old version admits.
func (l *lowerer) receiveArguments() map[string]Value {
	args, admitted := map[string]Value{}, map[string]Value{}
	for i := range l.signature.params {
		input := &l.signature.params[i]
		name := input.Name
		if l.subject == l.pair.New {
			name = l.signature.twins[name]
		}
		args[name] = l.receive(input, i)
		admitted[input.Name] = args[name]
		if input.Omitted != nil {
			given := args[name]
			ownDefault := func() Value { return l.known(l.subject.Default(name)) }
			args[name] = l.choose(input.Omitted, ownDefault, func() Value { return given })
		}
	}
	for _, param := range l.subject.Node.Params() {
		switch {
		case args[param.Name] != nil:
		case param.Kind == pyast.VarPositional:
			args[param.Name] = Tuple()
		case param.Kind == pyast.VarKeyword:
			args[param.Name] = l.newDict()
		default:
			args[param.Name] = l.known(l.subject.Default(param.Name))
		}
	}
	for _, condition := range l.options.Conditions {
		l.require(condition, admitted)
	}
	return args
}

func (l *lowerer) receive(input *Input, index int) Value {
	t := l.parameterType(input.Param, index)
	if input.Default != nil {
		usual := l.pair.Old.Default(input.Name)
		_, isConstant := usual.(project.Const) // which a caller may spell out
		if isConstant || input.Omitted == nil {
			t = l.infer().WithDefault(t, usual)
		}
	}
	l.noteInput(t)
	each := t
	if input.Kind.Stars() != "" {
		each = t.Args[len(t.Args)-1]
	}
	if isSelf := index == 0 && l.pair.Old.Class != nil && each.Class != nil; each.Kind != types.Unknown && !isSelf {
		l.reliesOn(AssumeAnnotations)
	}
	if input.Var == nil {
		input.Var = term.Var(fmt.Sprint("p", index), term.ValSort)
		input.Value, input.Annotation, input.Type = input.Var, each.String(), t
		if tag, tagged := tags[t.Kind]; tagged && !t.Is(types.None, types.FixedTuple) {
			input.Var = term.Var(input.Var.Name, tag.Payload())
			input.Value = term.Box(tag, input.Var)
		}
		l.signature.inputs = append(l.signature.inputs, input.Var)
	}
	l.names[input.Var] = input.Name
	if class := l.subject.Class; l.takesDeclaredTypes() && index == 0 && l.subject.Binding == project.ClassMethod &&
		len(class.Subclasses()) == 0 && IsReceiver(l.subject, 0) {
		return l.known(class)
	}
	if input.Kind != pyast.VarKeyword {
		return l.withType(input.Value, t)
	}
	t.FromCaller = true // nobody else has this dict
	given := l.loadContents(Scalar{t, input.Value})
	return l.allocate(object{typ: types.Of(types.Dict, t.Args...), fields: given.fields})
}

// Condition is a user's assumption about the arguments, as a lambda that takes them by name.
type Condition struct {
	Text   string
	Lambda *pyast.Node
}

// require narrows the domain to the calls on which a condition holds. Testing it must have no effect.
// The domain is the old version's, so the new one is not told of a condition that would mean something else to it.
func (l *lowerer) require(condition Condition, admitted map[string]Value) {
	if l.subject != l.pair.Old && !l.MeanTheSame(l.pair.Old.Module, l.subject.Module, syntax.Nodes(condition.Lambda)) {
		return
	}
	var args []Argument
	for _, param := range condition.Lambda.Params() {
		args = append(args, Argument{value: admitted[param.Name]})
	}
	outer, world := l.raise, l.st.world
	l.raise = &label{direct: func(Value) { l.stop() }}
	holds := l.truth(l.callClosure(closure{node: condition.Lambda, parent: l.frame}, args, false))
	l.raise = outer
	if l.st.world != world && !l.st.dead {
		const why = "which may run the arguments' own code; give their types too"
		panic(l.refusal(fmt.Sprintf("the assumption `%s`, %s", condition.Text, why)))
	}
	l.when(term.Not(holds), l.stop)
}
