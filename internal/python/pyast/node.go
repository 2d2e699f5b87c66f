// Package pyast holds Python syntax trees, as CPython's ast module gives them, and their scopes.
//
// Kinds, fields and operators are constants with CPython's own names, and each field has a method, so a misspelt one
// does not compile:
//
//	n.Is(pyast.Call) && n.Func().Attr() == "append" // xs.append(...)
//
// One Node type serves every kind, so that a fingerprint covers all fields without naming them. The parser refuses
// the syntax that its grammar.py does not list. Private names in classes arrive mangled, except the Name of a def or
// class, whose mangled form is its MangledName.
package pyast

import (
	"strings"

	"asbefore/internal/python/pyval"
)

// Node is one node of a syntax tree. It is never changed after Resolve.
type Node struct {
	Kind    Kind
	Line    int // from 1; 0 for a kind that has no position
	Col     int // in UTF-8 bytes, from 0
	EndLine int
	EndCol  int

	// Fields are in CPython's order. Those that are None or empty, and flags that are off, are left out.
	Fields []Field
	// Literal is set on a Constant and a MatchSingleton.
	Literal *pyval.Value
	// Scope is the scope that the node opens: a module, def, lambda, class or comprehension.
	Scope *Scope
	// In is the scope in which the node is evaluated.
	In *Scope
}

// Field is a named part of a node: child nodes, or words (identifiers, operators and numbers).
type Field struct {
	Name  FieldKind
	Nodes []*Node // an entry is nil for None, as in the keys of {**a}
	Words []string
}

var noField Field

// field also answers for an absent node, so that n.Func().ID() needs no guard.
func (n *Node) field(name FieldKind) *Field {
	if n == nil {
		return &noField
	}
	for i := range n.Fields {
		if n.Fields[i].Name == name {
			return &n.Fields[i]
		}
	}
	return &noField
}

// List returns the nodes of a list field.
func (n *Node) List(name FieldKind) []*Node { return n.field(name).Nodes }

// Child returns the node in a field, or nil.
func (n *Node) Child(name FieldKind) *Node {
	if nodes := n.List(name); len(nodes) > 0 {
		return nodes[0]
	}
	return nil
}

// Words returns the words of a list field.
func (n *Node) Words(name FieldKind) []string { return n.field(name).Words }

// Word returns the word in a field, or "".
func (n *Node) Word(name FieldKind) string {
	if words := n.Words(name); len(words) > 0 {
		return words[0]
	}
	return ""
}

// Is reports whether the node exists and has one of the kinds.
func (n *Node) Is(kinds ...Kind) bool {
	for _, kind := range kinds {
		if n != nil && n.Kind == kind {
			return true
		}
	}
	return false
}

// LastName returns the identifier that ends a name or an attribute, or "".
func (n *Node) LastName() string {
	if n.Is(Name, Attribute) {
		return n.ID() + n.Attr()
	}
	return ""
}

// Names returns the set of the words in a text.
func Names(text string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		members[word] = true
	}
	return members
}

// Walk visits the node and, where visit returns true, its descendants, in field order.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for i := range n.Fields {
		for _, child := range n.Fields[i].Nodes {
			child.Walk(visit)
		}
	}
}

// Any reports whether the node, or one of its descendants, passes a test.
func (n *Node) Any(test func(*Node) bool) (found bool) {
	n.Walk(func(part *Node) bool {
		found = found || test(part)
		return !found
	})
	return found
}

// ParamKind says how an argument can be passed.
type ParamKind int

// The kinds of parameter, in the order of a signature.
const (
	PositionalOnly ParamKind = iota
	Positional
	VarPositional
	KeywordOnly
	VarKeyword
)

// Stars returns what a signature puts before the name of such a parameter: "*", "**" or "".
func (k ParamKind) Stars() string {
	switch k {
	case VarPositional:
		return "*"
	case VarKeyword:
		return "**"
	}
	return ""
}

// Param is one parameter of a def or lambda.
type Param struct {
	Name       string
	Kind       ParamKind
	Annotation *Node
	Default    *Node
}

// Params returns the parameters of a def or lambda, in order.
func (n *Node) Params() []Param {
	args := n.Signature()
	var params []Param
	add := func(field FieldKind, kind ParamKind, defaults []*Node) {
		for _, arg := range args.List(field) {
			params = append(params, Param{Name: arg.ArgName(), Kind: kind, Annotation: arg.Annotation()})
		}
		for i, value := range defaults {
			params[len(params)-len(defaults)+i].Default = value
		}
	}
	add(FieldPosonlyargs, PositionalOnly, nil)
	add(FieldArgs, Positional, args.Defaults())
	add(FieldVararg, VarPositional, nil)
	add(FieldKwonlyargs, KeywordOnly, args.KwDefaults())
	add(FieldKwarg, VarKeyword, nil)
	return params
}

// Binds returns the variable that the node itself assigns or deletes, or "".
// Parameters are not included, and neither is a star import.
func (n *Node) Binds() string {
	switch n.Kind {
	case Name:
		if n.Ctx() != Load {
			return n.ID()
		}
	case FunctionDef, AsyncFunctionDef, ClassDef, Alias:
		return n.MangledName()
	case ExceptHandler, MatchAs, MatchStar, TypeVar, ParamSpec, TypeVarTuple:
		return n.Name()
	case MatchMapping:
		return n.Rest()
	}
	return ""
}

// IsFolded reports whether the compiler makes a constant of a display, as far as its syntax shows.
func (n *Node) IsFolded() bool {
	return !n.Any(func(part *Node) bool {
		return part != n && !part.Is(Constant, UnaryOp, BinOp, Tuple, Subscript)
	})
}
