package pyast

// Kind is the class that a node has in CPython's ast module.
type Kind uint8

// The kinds of node.
const (
	NoKind Kind = iota

	// Statements, and the module that holds them.

	Module
	FunctionDef
	AsyncFunctionDef
	ClassDef
	Return
	Delete
	Assign
	TypeAlias
	AugAssign
	AnnAssign
	For
	AsyncFor
	While
	If
	With
	AsyncWith
	Match
	Raise
	Try
	TryStar
	Assert
	Import
	ImportFrom
	Global
	Nonlocal
	Expr
	Pass
	Break
	Continue

	// Expressions.

	BoolOp
	NamedExpr
	BinOp
	UnaryOp
	Lambda
	IfExp
	Dict
	Set
	ListComp
	SetComp
	DictComp
	GeneratorExp
	Await
	Yield
	YieldFrom
	Compare
	Call
	FormattedValue
	Interpolation
	JoinedStr
	TemplateStr
	Constant
	Attribute
	Subscript
	Starred
	Name
	List
	Tuple
	Slice

	// Patterns.

	MatchValue
	MatchSingleton
	MatchSequence
	MatchMapping
	MatchClass
	MatchStar
	MatchAs
	MatchOr

	// Parts of statements and expressions.

	Comprehension
	ExceptHandler
	Arguments
	Arg
	Keyword
	Alias
	WithItem
	MatchCase
	TypeVar
	ParamSpec
	TypeVarTuple
)

var kindNames = newSpellings(map[Kind]string{
	Module: "Module", FunctionDef: "FunctionDef", AsyncFunctionDef: "AsyncFunctionDef", ClassDef: "ClassDef",
	Return: "Return", Delete: "Delete", Assign: "Assign", TypeAlias: "TypeAlias", AugAssign: "AugAssign",
	AnnAssign: "AnnAssign", For: "For", AsyncFor: "AsyncFor", While: "While", If: "If", With: "With",
	AsyncWith: "AsyncWith", Match: "Match", Raise: "Raise", Try: "Try", TryStar: "TryStar", Assert: "Assert",
	Import: "Import", ImportFrom: "ImportFrom", Global: "Global", Nonlocal: "Nonlocal", Expr: "Expr", Pass: "Pass",
	Break: "Break", Continue: "Continue", BoolOp: "BoolOp", NamedExpr: "NamedExpr", BinOp: "BinOp",
	UnaryOp: "UnaryOp", Lambda: "Lambda", IfExp: "IfExp", Dict: "Dict", Set: "Set", ListComp: "ListComp",
	SetComp: "SetComp", DictComp: "DictComp", GeneratorExp: "GeneratorExp", Await: "Await", Yield: "Yield",
	YieldFrom: "YieldFrom", Compare: "Compare", Call: "Call", FormattedValue: "FormattedValue",
	Interpolation: "Interpolation", JoinedStr: "JoinedStr", TemplateStr: "TemplateStr", Constant: "Constant",
	Attribute: "Attribute", Subscript: "Subscript", Starred: "Starred", Name: "Name", List: "List", Tuple: "Tuple",
	Slice: "Slice", MatchValue: "MatchValue", MatchSingleton: "MatchSingleton", MatchSequence: "MatchSequence",
	MatchMapping: "MatchMapping", MatchClass: "MatchClass", MatchStar: "MatchStar", MatchAs: "MatchAs",
	MatchOr: "MatchOr", Comprehension: "comprehension", ExceptHandler: "ExceptHandler", Arguments: "arguments",
	Arg: "arg", Keyword: "keyword", Alias: "alias", WithItem: "withitem", MatchCase: "match_case",
	TypeVar: "TypeVar", ParamSpec: "ParamSpec", TypeVarTuple: "TypeVarTuple",
})

// String returns CPython's name for it.
func (k Kind) String() string { return kindNames.names[k] }

// ParseKind returns the kind that has one of CPython's names, or NoKind.
func ParseKind(name string) Kind { return kindNames.values[name] }
