package project

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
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
		return m.parents[alias].ModuleName() == "__future__"
	})
}

// AnnotationMayFail reports whether Python evaluates an annotation where it stands, and that may raise or run code.
func (m *Module) AnnotationMayFail(annotation *pyast.Node) bool {
	return !m.PostponesAnnotations() && !m.IsSafeType(annotation)
}

// IsSafeType reports whether evaluating a type neither raises nor runs the project's code.
func (m *Module) IsSafeType(n *pyast.Node) bool {
	switch n.Kind {
	case pyast.Constant:
		return true
	case pyast.Name, pyast.Attribute:
		v := m.Resolve(n)
		variable, isVariable := v.(Variable)
		return v != nil && (!isVariable || variable.Stable)
	case pyast.Subscript:
		return m.isSafeSubscript(n)
	case pyast.BinOp:
		left, right := n.Left(), n.Right()
		bothConstant := left.Is(pyast.Constant) && right.Is(pyast.Constant) // None | None raises
		return n.Op() == pyast.BitOr && !bothConstant && m.supportsUnion(left) && m.supportsUnion(right)
	}
	return false
}

// supportsUnion reports whether an expression surely gives None, a class or a generic alias.
func (m *Module) supportsUnion(n *pyast.Node) bool {
	if n.Is(pyast.Constant) {
		return n.Literal.String() == "None"
	}
	if !n.Is(pyast.Name, pyast.Attribute) {
		return m.IsSafeType(n)
	}
	switch v := m.Resolve(n).(type) {
	case *Class:
		return v.Kind != OpaqueClass
	case External:
		isClass := m.Project.outside(v.Name).kind == stdlibClass
		return isClass || IsExternal(v, "typing.Any", "typing.Self") || genericArities[v.Name] > 0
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
	const ofOne = `Iterable Iterator Reversible Collection Container Sequence MutableSequence Set MutableSet KeysView
		ValuesView Awaitable AsyncIterable AsyncIterator`
	const ofTwo = "Mapping MutableMapping ItemsView AsyncGenerator"
	add("typing", ofOne+" Optional List FrozenSet AbstractSet Deque Counter", 1)
	add("typing", "Type Pattern Match IO ContextManager ClassVar Final", 1)
	add("typing", ofTwo+" Dict DefaultDict OrderedDict ChainMap", 2)
	add("typing", "Union Tuple Literal", anyArity)
	add("builtins", "list dict set frozenset tuple type", anyArity)
	add("collections", "deque defaultdict OrderedDict Counter ChainMap", anyArity)
	add("collections.abc", ofOne+" "+ofTwo+" Generator Coroutine", anyArity)
	add("re", "Pattern Match", anyArity)
	add("os", "PathLike", anyArity)
	return all
}()

func (m *Module) isSafeSubscript(n *pyast.Node) bool {
	generic, args := m.Resolve(n.Value()), n.List(pyast.FieldSlice)
	if args[0].Is(pyast.Tuple) {
		args = args[0].Elts()
	}
	name := ExternalName(generic)
	arity := genericArities[name]
	switch class, ours := generic.(*Class); {
	case ours:
		arity = class.arity()
	case (name == "typing.Callable" || name == "collections.abc.Callable") && len(args) == 2 && args[0].Is(pyast.List):
		arity, args = anyArity, append(slices.Clone(args[0].Elts()), args[1])
	case name == "typing.Callable" || name == "collections.abc.Callable":
		return len(args) == 2 && isEllipsis(args[0]) && m.isSafeArgument(args[1])
	case name == "typing.Literal":
		return !slices.ContainsFunc(args, func(arg *pyast.Node) bool {
			_, constant := m.Constant(arg)
			return !constant
		})
	case (name == "typing.Tuple" || name == "builtins.tuple") && len(args) == 2 && isEllipsis(args[1]):
		args = args[:1]
	}
	return arity != 0 && len(args) > 0 && (arity == anyArity || arity == len(args)) &&
		!slices.ContainsFunc(args, func(arg *pyast.Node) bool { return !m.isSafeArgument(arg) })
}

func isEllipsis(n *pyast.Node) bool {
	return n.Is(pyast.Constant) && n.Literal.Kind == pyval.KindEllipsis
}

var forwardReference = regexp.MustCompile(`^[A-Z]\w*$`)

// isSafeArgument reports whether a generic surely takes something as a type.
func (m *Module) isSafeArgument(n *pyast.Node) bool {
	if text, quoted := StringLiteral(n); quoted {
		return forwardReference.MatchString(text)
	}
	if variable, ok := m.Resolve(n).(Variable); ok {
		return variable.Stable && variable.Module.isTypeVariable(variable.Name)
	}
	qualifiers := []string{"typing.ClassVar", "typing.Final"}
	special := IsExternal(m.Resolve(n.Value()), qualifiers...) || IsExternal(m.Resolve(n), qualifiers...) ||
		IsExternal(m.Resolve(n), "typing.Optional", "typing.Generic", "typing.Protocol")
	return !special && m.supportsUnion(n)
}

func (m *Module) isTypeVariable(name string) bool {
	return slices.ContainsFunc(m.Statements(), func(s Statement) bool {
		value := s.Node.Value()
		assignsCall := slices.Contains(s.Binds, name) && value.Is(pyast.Call)
		return assignsCall && IsExternal(m.Resolve(value.Func()), "typing.TypeVar")
	})
}

// arity returns how many arguments a class takes, if it derives from Generic[...] itself, and otherwise 0.
func (c *Class) arity() int {
	if own, certain := c.Lookup("__class_getitem__"); own != nil || !certain {
		return 0
	}
	for _, base := range c.Node.Bases() {
		if base.Is(pyast.Subscript) && IsExternal(c.Module.Resolve(base.Value()), "typing.Generic") {
			return max(len(base.Slice().Elts()), 1)
		}
	}
	return 0
}
