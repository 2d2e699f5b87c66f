package pyast

// Operator is what a BinOp, AugAssign, UnaryOp, BoolOp or Compare applies.
type Operator uint8

// The operators.
const (
	NoOperator Operator = iota
	Add
	Sub
	Mult
	MatMult
	Div
	Mod
	Pow
	LShift
	RShift
	BitOr
	BitXor
	BitAnd
	FloorDiv
	Invert
	Not
	UAdd
	USub
	And
	Or
	Eq
	NotEq
	Lt
	LtE
	Gt
	GtE
	Is
	IsNot
	In
	NotIn
)

var operatorNames = newSpellings(map[Operator]string{
	Add: "Add", Sub: "Sub", Mult: "Mult", MatMult: "MatMult", Div: "Div", Mod: "Mod", Pow: "Pow", LShift: "LShift",
	RShift: "RShift", BitOr: "BitOr", BitXor: "BitXor", BitAnd: "BitAnd", FloorDiv: "FloorDiv", Invert: "Invert",
	Not: "Not", UAdd: "UAdd", USub: "USub", And: "And", Or: "Or", Eq: "Eq", NotEq: "NotEq", Lt: "Lt", LtE: "LtE",
	Gt: "Gt", GtE: "GtE", Is: "Is", IsNot: "IsNot", In: "In", NotIn: "NotIn",
})

// String returns CPython's name for it.
func (o Operator) String() string { return operatorNames.names[o] }

// IsMembership reports whether the operator is "in" or "not in".
func (o Operator) IsMembership() bool { return o == In || o == NotIn }

// IsIdentity reports whether the operator is "is" or "is not".
func (o Operator) IsIdentity() bool { return o == Is || o == IsNot }

// Op returns the operator of a BinOp, AugAssign, UnaryOp or BoolOp.
func (n *Node) Op() Operator { return operatorNames.values[n.Word(FieldOp)] }

// Ops returns the operators of a Compare: two for a < b <= c.
func (n *Node) Ops() []Operator {
	var ops []Operator
	for _, word := range n.Words(FieldOps) {
		ops = append(ops, operatorNames.values[word])
	}
	return ops
}

// FirstOp returns the first operator of a Compare.
func (n *Node) FirstOp() Operator { return operatorNames.values[n.Word(FieldOps)] }

// Context says whether a name, attribute, subscript or display is read, assigned or deleted.
type Context uint8

// The contexts.
const (
	NoContext Context = iota
	Load
	Store
	Del
)

var contextNames = newSpellings(map[Context]string{
	Load: "Load", Store: "Store", Del: "Del",
})

// String returns CPython's name for it.
func (c Context) String() string { return contextNames.names[c] }

// Ctx returns the node's context, if it has one.
func (n *Node) Ctx() Context { return contextNames.values[n.Word(FieldCtx)] }
