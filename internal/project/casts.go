package project

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/pyast"
	"asbefore/internal/pyval"
)

// This file knows which types can be evaluated without raising or running code. Any other may do either:
//
//	Dict[str]                   # TypeError: too few arguments
//	threading.Lock | None       # TypeError: Lock is a function
//	multiprocessing.Queue[int]  # TypeError: it is a method

// PostponesAnnotations reports whether Python leaves the module's annotations unevaluated until they are asked for.
func (m *Module) PostponesAnnotations() bool {
	return m.Project.Python.Version[1] >= 14 || m.QuotesAnnotations()
}

// QuotesAnnotations reports whether code that asks for the module's annotations gets their text, and not their values.
func (m *Module) QuotesAnnotations() bool {
	return slices.ContainsFunc(m.aliasesBinding["annotations"], func(alias *pyast.Node) bool {
		return m.parents[alias].Word("module") == "__future__"
	})
}

// EvaluatesBadly reports whether Python evaluates an annotation where it stands, and that may raise or run code.
func (m *Module) EvaluatesBadly(annotation *pyast.Node) bool {
	return !m.PostponesAnnotations() && !m.IsSureType(annotation)
}

// IsSureType reports whether evaluating a type neither raises nor runs the project's code.
func (m *Module) IsSureType(n *pyast.Node) bool {
	switch n.Kind {
	case "Constant":
		return true
	case "Name", "Attribute":
		v := m.Resolve(n)
		variable, isVariable := v.(Variable)
		return v != nil && (!isVariable || variable.Stable)
	case "Subscript":
		return m.isSureSubscript(n)
	case "BinOp":
		left, right := n.Child("left"), n.Child("right")
		return n.Word("op") == "BitOr" && (!left.Is("Constant") || !right.Is("Constant")) && m.takesOr(left) && m.takesOr(right)
	}
	return false
}

// takesOr reports whether an expression surely gives None, a class or a generic alias.
func (m *Module) takesOr(n *pyast.Node) bool {
	if n.Is("Constant") {
		return n.Value.String() == "None"
	}
	if !n.Is("Name", "Attribute") {
		return m.IsSureType(n)
	}
	switch v := m.Resolve(n).(type) {
	case *Class:
		return v.Kind != OpaqueClass
	case External:
		return m.Project.outside(v.Name).kind == "class" || v.Name == "typing.Any" || v.Name == "typing.Self" || genericArities[v.Name] > 0
	}
	return false
}

// anyArity marks a generic that takes any number of arguments.
const anyArity = -1

// genericArities gives how many arguments each generic of the standard library takes. Only typing's own count them.
var genericArities = func() map[string]int {
	all := map[string]int{"typing.Generator": 3, "typing.Coroutine": 3}
	add := func(module, names string, arity int) {
		for name := range strings.FieldsSeq(names) {
			all[module+"."+name] = arity
		}
	}
	const ofOne = `Iterable Iterator Reversible Collection Container Sequence MutableSequence Set MutableSet KeysView ValuesView
		Awaitable AsyncIterable AsyncIterator`
	const ofTwo = "Mapping MutableMapping ItemsView AsyncGenerator"
	add("typing", ofOne+" Optional List FrozenSet AbstractSet Deque Counter Type Pattern Match IO ContextManager ClassVar Final", 1)
	add("typing", ofTwo+" Dict DefaultDict OrderedDict ChainMap", 2)
	add("typing", "Union Tuple Literal", anyArity)
	add("builtins", "list dict set frozenset tuple type", anyArity)
	add("collections", "deque defaultdict OrderedDict Counter ChainMap", anyArity)
	add("collections.abc", ofOne+" "+ofTwo+" Generator Coroutine", anyArity)
	add("re", "Pattern Match", anyArity)
	add("os", "PathLike", anyArity)
	return all
}()

func (m *Module) isSureSubscript(n *pyast.Node) bool {
	generic, args := m.Resolve(n.Child("value")), n.List("slice")
	if args[0].Is("Tuple") {
		args = args[0].List("elts")
	}
	name := ExternalName(generic)
	arity := genericArities[name]
	switch class, ours := generic.(*Class); {
	case ours:
		arity = class.arity()
	case (name == "typing.Callable" || name == "collections.abc.Callable") && len(args) == 2 && args[0].Is("List"):
		arity, args = anyArity, append(slices.Clone(args[0].List("elts")), args[1])
	case name == "typing.Callable" || name == "collections.abc.Callable":
		return len(args) == 2 && isEllipsis(args[0]) && m.isSureArgument(args[1])
	case name == "typing.Literal":
		return !slices.ContainsFunc(args, func(arg *pyast.Node) bool { _, constant := m.Constant(arg); return !constant })
	case (name == "typing.Tuple" || name == "builtins.tuple") && len(args) == 2 && isEllipsis(args[1]):
		args = args[:1]
	}
	return arity != 0 && len(args) > 0 && (arity == anyArity || arity == len(args)) &&
		!slices.ContainsFunc(args, func(arg *pyast.Node) bool { return !m.isSureArgument(arg) })
}

func isEllipsis(n *pyast.Node) bool { return n.Is("Constant") && n.Value.Kind == pyval.KindEllipsis }

var forwardReference = regexp.MustCompile(`^[A-Z]\w*$`)

// isSureArgument reports whether a generic surely takes something as a type.
func (m *Module) isSureArgument(n *pyast.Node) bool {
	if text, quoted := StringLiteral(n); quoted {
		return forwardReference.MatchString(text)
	}
	if variable, ok := m.Resolve(n).(Variable); ok {
		return variable.Stable && variable.Module.isTypeVariable(variable.Name)
	}
	special := IsExternal(m.Resolve(n.Child("value")), "typing.ClassVar", "typing.Final") ||
		IsExternal(m.Resolve(n), "typing.ClassVar", "typing.Final", "typing.Optional", "typing.Generic", "typing.Protocol")
	return !special && m.takesOr(n)
}

func (m *Module) isTypeVariable(name string) bool {
	return slices.ContainsFunc(m.Statements(), func(s Statement) bool {
		value := s.Node.Child("value")
		return slices.Contains(s.Binds, name) && value.Is("Call") && IsExternal(m.Resolve(value.Child("func")), "typing.TypeVar")
	})
}

// arity returns how many arguments a class takes, if it derives from Generic[...] itself, and otherwise 0.
func (c *Class) arity() int {
	if own, certain := c.Lookup("__class_getitem__"); own != nil || !certain {
		return 0
	}
	for _, base := range c.Node.List("bases") {
		if base.Is("Subscript") && IsExternal(c.Module.Resolve(base.Child("value")), "typing.Generic") {
			return max(len(base.Child("slice").List("elts")), 1)
		}
	}
	return 0
}
