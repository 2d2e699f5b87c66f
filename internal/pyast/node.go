// Package pyast holds Python syntax trees, as CPython's ast module gives them, and their scopes.
//
// One Node type serves every kind, with CPython's own names for kinds and
// fields. The parser refuses those that its grammar.py does not list.
// Operators and contexts are words: n.Word("op") is "Add", and
// n.Word("ctx") is "Store". Private names in classes arrive mangled, except the
// "name" of a def or class, whose mangled form is its "binds" word.
package pyast

import (
	"strings"

	"asbefore/internal/pyval"
)

// Node is one node of a syntax tree. It is never changed after Resolve.
type Node struct {
	Kind    string
	Line    int // from 1; 0 for a kind that has no position
	Col     int // in UTF-8 bytes, from 0
	EndLine int
	EndCol  int

	// Fields are in CPython's order. Those that are None or empty, and flags that are off, are left out.
	Fields []Field
	// Value is set on a Constant and a MatchSingleton.
	Value *pyval.Value
	// Scope is the scope that the node opens: a module, def, lambda, class or comprehension.
	Scope *Scope
	// In is the scope in which the node is evaluated.
	In *Scope
}

// Field is a named part of a node: child nodes, or words (identifiers, operators and numbers).
type Field struct {
	Name  string
	Nodes []*Node // an entry is nil for None, as in the keys of {**a}
	Words []string
}

var noField Field

func (n *Node) field(name string) *Field {
	for i := range n.Fields {
		if n.Fields[i].Name == name {
			return &n.Fields[i]
		}
	}
	return &noField
}

// List returns the nodes of a list field.
func (n *Node) List(name string) []*Node { return n.field(name).Nodes }

// Child returns the node in a field, or nil.
func (n *Node) Child(name string) *Node {
	if nodes := n.List(name); len(nodes) > 0 {
		return nodes[0]
	}
	return nil
}

// Words returns the words of a list field.
func (n *Node) Words(name string) []string { return n.field(name).Words }

// Word returns the word in a field, or "".
func (n *Node) Word(name string) string {
	if words := n.Words(name); len(words) > 0 {
		return words[0]
	}
	return ""
}

// Is reports whether the node exists and has one of the kinds.
func (n *Node) Is(kinds ...string) bool {
	for _, kind := range kinds {
		if n != nil && n.Kind == kind {
			return true
		}
	}
	return false
}

// LastName returns the identifier that ends a name or an attribute, or "".
func (n *Node) LastName() string {
	if n.Is("Name", "Attribute") {
		return n.Word("id") + n.Word("attr")
	}
	return ""
}

// Names returns the set of the identifiers in a text, which spaces divide.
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
	args := n.Child("args")
	var params []Param
	add := func(field string, kind ParamKind, defaults []*Node) {
		for _, arg := range args.List(field) {
			params = append(params, Param{Name: arg.Word("arg"), Kind: kind, Annotation: arg.Child("annotation")})
		}
		for i, value := range defaults {
			params[len(params)-len(defaults)+i].Default = value
		}
	}
	add("posonlyargs", PositionalOnly, nil)
	add("args", Positional, args.List("defaults"))
	add("vararg", VarPositional, nil)
	add("kwonlyargs", KeywordOnly, args.List("kw_defaults"))
	add("kwarg", VarKeyword, nil)
	return params
}

// Binds returns the variable that the node itself assigns or deletes, or "".
// Parameters are not included, and neither is a star import.
func (n *Node) Binds() string {
	switch n.Kind {
	case "Name":
		if n.Word("ctx") != "Load" {
			return n.Word("id")
		}
	case "FunctionDef", "AsyncFunctionDef", "ClassDef", "alias":
		return n.Word("binds")
	case "ExceptHandler", "MatchAs", "MatchStar", "TypeVar", "ParamSpec", "TypeVarTuple":
		return n.Word("name")
	case "MatchMapping":
		return n.Word("rest")
	}
	return ""
}

// IsFolded reports whether the compiler makes a constant of a display, as far as its syntax shows.
func (n *Node) IsFolded() bool {
	return !n.Any(func(part *Node) bool {
		return part != n && !part.Is("Constant", "UnaryOp", "BinOp", "Tuple", "Subscript")
	})
}
