package snippet

import "slices"

// TypeKind is the form of a Type.
type TypeKind string

// The kinds of type. That of a literal is spelled as the Kind of its nodes.
const (
	BoolType      TypeKind = "bool"
	IntType       TypeKind = "int"
	FloatType     TypeKind = "float"
	StrType       TypeKind = "str"
	BytesType     TypeKind = "bytes"
	ListType      TypeKind = "list"      // of Args[0]
	SetType       TypeKind = "set"       // likewise
	VarTupleType  TypeKind = "vartuple"  // likewise
	DictType      TypeKind = "dict"      // from Args[0] to Args[1]
	TupleType     TypeKind = "tuple"     // of Args, one each
	RecordType    TypeKind = "record"    // a dict with the keys Values, of the types Args
	ChoiceType    TypeKind = "choice"    // one of Values
	UnionType     TypeKind = "union"     // one of Args, by Weight
	ClassType     TypeKind = "class"     // an instance of Name, whose parameters are Args
	CallableType  TypeKind = "callable"  // a function that returns Args[0]; Name is "async" or ""
	FakeType      TypeKind = "fake"      // any object with the attributes Values, of the types Args
	DataclassType TypeKind = "dataclass" // an instance of any dataclass
	GuessType     TypeKind = "guess"     // anything, and most likely one of Args
	AnyType       TypeKind = "any"
	KeyType       TypeKind = "key"     // anything hashable
	UnknownType   TypeKind = "unknown" // an annotation that could not be read
)

// Type says which values the fuzzer may put in a place.
type Type struct {
	Kind   TypeKind
	Name   string
	Args   []*Type
	Values []*Node
	Weight float64
}

// Is reports whether there is a type, and it has one of the kinds.
func (t *Type) Is(kinds ...TypeKind) bool { return t != nil && slices.Contains(kinds, t.Kind) }

// Shape says how a caller would go on to use a result. It is "" for one that is only looked at.
type Shape string

// The shapes.
const (
	IteratorShape       Shape = "iterator"
	GeneratorShape      Shape = "generator"
	AwaitableShape      Shape = "awaitable"
	AsyncIteratorShape  Shape = "async-iterator"
	ManagerShape        Shape = "manager"
	AsyncManagerShape   Shape = "async-manager"
	CallableItemsShape  Shape = "callable-items"
	CallableValuesShape Shape = "callable-values"
	CallableShape       Shape = "callable"
	MutableShape        Shape = "mutable" // it holds an object that a second call could share
)

// TakesArguments reports whether a result of the shape, or each item of it, is called.
func (s Shape) TakesArguments() bool {
	return s == CallableShape || s == CallableItemsShape || s == CallableValuesShape
}

// Topic is something that the code under a search deals with, and that calls for inputs of its own.
type Topic string

// The topics that the generator knows.
const (
	Classes Topic = "classes" // it reads the fields or annotations of classes
	JSON    Topic = "json"
	Numbers Topic = "numbers" // it splits texts, and reads numbers from them
	Python  Topic = "python"  // it parses source
	Tasks   Topic = "tasks"   // it keeps state for each asyncio task
)

// ParamKind is the name that Python's inspect gives a kind of parameter, in lower case.
type ParamKind string

// The kinds of parameter.
const (
	VarPositional       ParamKind = "var_positional"
	VarKeyword          ParamKind = "var_keyword"
	PositionalOnly      ParamKind = "positional_only"
	PositionalOrKeyword ParamKind = "positional_or_keyword"
	KeywordOnly         ParamKind = "keyword_only"
)

// Style says how a Call is written.
const (
	Getter  = "getter"  // the callee alone
	Setter  = "setter"  // callee = argument
	Deleter = "deleter" // del callee
)

// Signature is a way to call something: a Callee, or an Attribute of a Receiver.
type Signature struct {
	Callee    *Node
	Receiver  *Type
	Attribute string
	Style     string
	Params    []Param
	Async     bool
	// Operations, if there are any, stand for a call of a special method: see inputs.Operations.
	Operations []string `json:"-"`
}

// Param is a parameter.
type Param struct {
	Name     string
	Kind     ParamKind
	Optional bool
	Flipped  string // the opposite of a default that is True or False
	Type     *Type
}

// Positional reports whether an argument can be passed to it by position.
func (p Param) Positional() bool {
	return p.Kind == PositionalOnly || p.Kind == PositionalOrKeyword
}

// Named reports whether an argument can be passed to it by keyword.
func (p Param) Named() bool { return p.Kind == KeywordOnly || p.Kind == PositionalOrKeyword }

// Class says how callers get instances of one of the project's classes, and what they do to them.
type Class struct {
	Constructors []*Signature
	Methods      []*Signature
	Attributes   []*Signature // the assignments of its public attributes
	Subclasses   []*Type
	Examples     []*Node
}
