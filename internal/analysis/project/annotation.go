package project

import (
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// TypeKind is the form of a type.
type TypeKind int

// The kinds of type.
const (
	Any TypeKind = iota
	None
	Bool
	Int
	Float
	Complex
	Str
	Bytes
	ByteArray
	List       // Args holds the item type
	Set        // likewise
	FrozenSet  // likewise
	Dict       // Args holds the key and value types
	FixedTuple // Args holds a type for each item
	VarTuple   // Args holds the item type
	Union      // Args holds two or more types, none of them a Union
	Instance
)

// Type is what an annotation says. The zero Type is Any.
type Type struct {
	Kind     TypeKind
	Args     []Type
	Class    *Class        // of an Instance
	Literals []pyval.Value // if set, the only values, all of this Kind
	Name     string        // for Any, the outside class or protocol that was named, if any
	Variable bool          // for Any, whether a type variable was named
}

// maxAliasDepth bounds the nesting of an annotation, so that a recursive alias ends in Any.
const maxAliasDepth = 12

var (
	kindNames = []string{
		"Any", "None", "bool", "int", "float", "complex", "str", "bytes", "bytearray",
		"list", "set", "frozenset", "dict", "tuple", "tuple",
	}
	arities = map[TypeKind]int{List: 1, Set: 1, FrozenSet: 1, Dict: 2}
	// typingAliases gives the classes for which typing has another name.
	typingAliases = map[string]string{
		"List": "builtins.list", "Set": "builtins.set", "FrozenSet": "builtins.frozenset", "Dict": "builtins.dict",
		"Tuple": "builtins.tuple", "Text": "builtins.str", "LiteralString": "builtins.str", "Type": "builtins.type",
		"Pattern": "re.Pattern", "Match": "re.Match", "AbstractSet": "collections.abc.Set",
		"Deque": "collections.deque", "DefaultDict": "collections.defaultdict",
		"OrderedDict": "collections.OrderedDict", "Counter": "collections.Counter",
	}
	abstractClasses = pyast.Names(`Iterable Iterator Sequence MutableSequence Mapping MutableMapping MutableSet
		Collection Container Callable Generator Hashable Sized Reversible Awaitable AsyncIterable AsyncIterator
		AsyncGenerator Coroutine`)
)

func (t Type) String() string {
	var args []string
	for _, arg := range t.Args {
		args = append(args, arg.String())
	}
	name := t.Name[strings.LastIndexByte(t.Name, '.')+1:]
	switch {
	case t.Kind == Union:
		return strings.Join(args, " | ")
	case t.Kind == Instance:
		return t.Class.Name
	case t.Literals != nil:
		name = "Literal"
		for _, literal := range t.Literals {
			args = append(args, literal.String())
		}
	case t.Kind == VarTuple:
		name, args = "tuple", append(args, "...")
	case t.Kind == FixedTuple && len(args) == 0:
		return "tuple[()]"
	case name == "":
		name = kindNames[t.Kind]
	}
	if len(args) == 0 {
		return name
	}
	return name + "[" + strings.Join(args, ", ") + "]"
}

// Annotation returns the type that an annotation names. What it does not understand, nil too, is Any.
func (m *Module) Annotation(n *pyast.Node) Type {
	return locked(m.Project, func() Type { m.run(); return m.annotation(n, 0) })
}

func (m *Module) annotation(n *pyast.Node, depth int) Type {
	if n == nil || depth > maxAliasDepth {
		return Type{}
	}
	depth++
	switch n.Kind {
	case pyast.Constant:
		if inner := m.Unquote(n); inner != n {
			return m.annotation(inner, depth+2)
		}
		if n.Literal.Kind == pyval.KindNone {
			return Type{Kind: None}
		}
	case pyast.BinOp:
		if n.Op() == pyast.BitOr {
			return union(m.annotation(n.Left(), depth-1), m.annotation(n.Right(), depth-1))
		}
	case pyast.Call:
		if args := n.Args(); len(args) == 2 && m.typeName(n.Func()) == "typing.NewType" {
			return m.annotation(args[1], depth)
		}
		return Type{Variable: m.typeName(n.Func()) == "typing.TypeVar"}
	case pyast.Name, pyast.Attribute:
		return m.namedType(n, nil, depth)
	case pyast.Subscript:
		args := n.List(pyast.FieldSlice)
		if args[0].Is(pyast.Tuple) {
			args = append([]*pyast.Node{}, args[0].Elts()...)
		}
		return m.namedType(n.Value(), args, depth)
	}
	return Type{}
}

// typeValue resolves a name as a type checker would: it may be defined later, or only for type checkers.
func (m *Module) typeValue(n *pyast.Node) Value {
	if n.Is(pyast.Attribute) {
		switch owner := m.typeValue(n.Value()).(type) {
		case External:
			return External{owner.Name + "." + n.Attr()}
		case *Module:
			return declaredValue(owner.typeGlobal(n.Attr(), owner.attribute(n.Attr()), 0), 0)
		default:
			return m.Project.attr(owner, n.Attr())
		}
	}
	v := m.resolve(n)
	if r, onImport := m.reads[n]; onImport && r.binding == nil && m.globals[n.ID()] != nil {
		v = m.global(n.ID())
	}
	return declaredValue(m.typeGlobal(n.ID(), v, 0), 0)
}

// typeGlobal replaces an unknown global by what an import under "if TYPE_CHECKING" gives its name.
func (m *Module) typeGlobal(name string, v Value, depth int) Value {
	alias := m.typing[name]
	if _, unknown := v.(Variable); !unknown || !alias.Is(pyast.Alias) || depth > maxAliasDepth {
		return v
	}
	if source, ok := m.source(m.parents[alias]).(*Module); ok {
		return source.typeGlobal(alias.Name(), source.attribute(alias.Name()), depth+1)
	}
	return m.imported(alias, alias.Name())
}

func (m *Module) typeName(n *pyast.Node) string {
	return strings.Replace(ExternalName(m.typeValue(n)), "typing_extensions.", "typing.", 1)
}

// namedType returns the type that a name gives with some type arguments, which are nil if it has no subscript.
func (m *Module) namedType(n *pyast.Node, args []*pyast.Node, depth int) Type {
	switch v := m.typeValue(n).(type) {
	case *Class:
		if slices.ContainsFunc(v.Bases, isStructural) {
			return Type{Name: v.Module.Name + "." + v.Name}
		}
		return Type{Kind: Instance, Class: v}
	case External:
		return m.outsideType(m.typeName(n), args, depth)
	case Variable:
		if args == nil {
			return v.Module.annotation(v.Module.aliased(v), depth+2)
		}
	case Const:
		if text := string(v.Text); v.Kind == pyval.KindNone || v.Kind == pyval.KindStr && text != n.LastName() {
			return m.annotation(&pyast.Node{Kind: pyast.Constant, Literal: &v.Value}, depth)
		}
	}
	return Type{}
}

// isStructural recognises the bases of a class that describes values which are not its instances.
func isStructural(base Value) bool {
	name := ExternalName(base)
	return strings.HasSuffix(name, ".Protocol") || strings.HasSuffix(name, ".TypedDict")
}

// aliased returns the expression that a type alias stands for, or nil.
func (m *Module) aliased(v Variable) *pyast.Node {
	if b := m.globals[v.Name]; b != nil && v.Stable && b.node != nil {
		return b.node
	}
	for _, s := range m.statements {
		if s.Node.Is(pyast.TypeAlias) && v.Stable && slices.Contains(s.Binds, v.Name) {
			return s.Node.Value()
		}
	}
	return m.typing[v.Name]
}

// outsideType is namedType for a name from outside the project.
func (m *Module) outsideType(name string, nodes []*pyast.Node, depth int) Type {
	short, typing := strings.CutPrefix(name, "typing.")
	if typing && short == "Literal" {
		return m.literalType(nodes, depth)
	}
	var args []Type
	for _, node := range nodes {
		args = append(args, m.annotation(node, depth))
	}
	switch {
	case !typing:
	case short == "Any":
		return Type{}
	case len(args) > 0 && short == "Optional":
		return union(args[0], Type{Kind: None})
	case len(args) > 0 && short == "Union":
		return union(args...)
	case len(args) > 0 && slices.Contains([]string{"Annotated", "Final", "ClassVar"}, short):
		return args[0]
	case typingAliases[short] != "":
		name = typingAliases[short]
	case abstractClasses[short]:
		name = "collections.abc." + short
	}
	builtin, ok := strings.CutPrefix(name, "builtins.")
	switch kind := TypeKind(slices.Index(kindNames, builtin)); {
	case !ok || kind <= None:
		return Type{Name: name, Args: args}
	case kind == FixedTuple:
		return m.tupleType(nodes, args)
	case len(args) != arities[kind]:
		return Type{Kind: kind, Args: make([]Type, arities[kind])}
	default:
		return Type{Kind: kind, Args: args}
	}
}

func (m *Module) tupleType(nodes []*pyast.Node, args []Type) Type {
	unpacks := func(n *pyast.Node) bool { return n.Is(pyast.Starred) || mentions(n, "Unpack") }
	switch {
	case nodes == nil || slices.ContainsFunc(nodes, unpacks):
		return Type{Kind: VarTuple, Args: []Type{{}}}
	case len(nodes) == 2 && nodes[1].Is(pyast.Constant) && nodes[1].Literal.Kind == pyval.KindEllipsis:
		return Type{Kind: VarTuple, Args: args[:1]}
	}
	return Type{Kind: FixedTuple, Args: args}
}

// literalType returns the type that Literal[...] gives: a union with one member for each class of value.
func (m *Module) literalType(nodes []*pyast.Node, depth int) Type {
	var types []Type
	for _, node := range nodes {
		switch v, _ := m.evaluate(node); v := v.(type) {
		case *Member:
			types = append(types, Type{Kind: Instance, Class: v.Class})
		case Const:
			kind := TypeKind(slices.Index(kindNames, strings.TrimSuffix(string(v.Kind), "Type")))
			at := slices.IndexFunc(types, func(t Type) bool { return t.Kind == kind && t.Literals != nil })
			switch {
			case kind == None:
				types = append(types, Type{Kind: None})
			case kind < None || kind > Bytes:
				return Type{}
			case at < 0:
				types = append(types, Type{Kind: kind, Literals: []pyval.Value{v.Value}})
			default:
				types[at].Literals = append(types[at].Literals, v.Value)
			}
		default:
			types = append(types, m.annotation(node, depth))
		}
	}
	return union(types...)
}

func (t Type) equal(other Type) bool {
	return t.Class == other.Class && t.Name == other.Name && t.String() == other.String()
}

func union(types ...Type) Type {
	var members []Type
	for _, t := range types {
		parts := []Type{t}
		if t.Kind == Union {
			parts = t.Args
		}
		for _, part := range parts {
			if !slices.ContainsFunc(members, part.equal) {
				members = append(members, part)
			}
		}
	}
	switch len(members) {
	case 0:
		return Type{}
	case 1:
		return members[0]
	}
	return Type{Kind: Union, Args: members}
}
