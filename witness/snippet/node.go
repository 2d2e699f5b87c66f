// Package snippet holds candidate witnesses as trees, and prints them as Python.
//
// A tree is never changed once it is built: With returns a copy. The same
// printer serves the search and the report, so what was tried is what is shown.
package snippet

import (
	"math/big"
	"slices"
	"strings"
)

// Kind says what a Node stands for.
type Kind string

// The kinds that the Python side also makes.
const (
	Int   Kind = "int"   // Text, in decimal
	Float Kind = "float" // Text, as float() reads it
	Str   Kind = "str"   // Text
	Bytes Kind = "bytes" // Text, one rune for each byte
	List  Kind = "list"
	Tuple Kind = "tuple"
	Set   Kind = "set"
	Dict  Kind = "dict"  // of Pairs
	Pair  Kind = "pair"  // key: value
	Code  Kind = "code"  // Text is source, with a Gap for each kid
	Name  Kind = "name"  // Text is MODULE:QUALNAME, or MODULE: alone; printing imports it
	Var   Kind = "var"   // Text is a variable of the snippet, renamed if the module uses that name
	Call  Kind = "call"  // the callee, then the arguments; Text is the Style
	Block Kind = "block" // statements, then a value
	Hole  Kind = "hole"  // an argument that an example does not supply
)

// The kinds that only the search makes.
const (
	Object   Kind = "object"   // a value, then statements that act on it as Self; Text names its variable
	Self     Kind = "self"     // the nearest Object
	Function Kind = "function" // a def that returns its kid; Text is "async" or ""
	Spy      Kind = "spy"      // a Function that also records its calls
	Raise    Kind = "raise"    // in place of a Function's result; Text is the class
	Fake     Kind = "fake"     // an invented object: a base value or None, then members by Label
	File     Kind = "file"     // the name of a file that holds the kid; Text is its extension, or ""
	Action   Kind = "action"   // in a consumer, the call whose result it uses
	ClassDef Kind = "classdef" // an invented class: its decorator or None, its base or None, then Fields; Text names it
	Field    Kind = "field"    // an annotation, then any default; Text is its name
)

// The places of a ClassDef's parts.
const (
	DecoratorAt = iota
	BaseAt
	FieldsAt
)

// Imported stands on both sides of the text of a Name, within a line that a Program is to print.
const Imported = "\x01"

// Gap marks the place of a kid in the text of a Code.
const Gap = "\x00"

// Now is the text of a Code that reads the clock, given a class and a time zone. No two processes get the same value,
// so it is never kept in a variable whose state they compare.
const Now = Gap + ".now(" + Gap + ")"

// Node is an expression or a statement.
type Node struct {
	Kind  Kind
	Text  string
	Label string // as an argument: its keyword, "*" or "**"
	Kids  []*Node

	Type  *Type      `json:"-"` // what else could stand here, if that is known
	Sig   *Signature `json:"-"` // of a Call
	Param string     `json:"-"` // the parameter that it is passed for
	Share int        `json:"-"` // nodes with the same number, other than 0, are one object
}

// New makes a node.
func New(kind Kind, text string, kids ...*Node) *Node {
	return &Node{Kind: kind, Text: text, Kids: kids}
}

// Source makes a Code from text in which each $ stands for a kid.
func Source(text string, kids ...*Node) *Node {
	return New(Code, strings.ReplaceAll(text, "$", Gap), kids...)
}

// Is reports whether the node has one of the kinds.
func (n *Node) Is(kinds ...Kind) bool { return slices.Contains(kinds, n.Kind) }

// IsScalar reports whether the node is a number or a text.
func (n *Node) IsScalar() bool { return n.Is(Int, Float, Str, Bytes) }

// IsContainer reports whether the node is a display of a list, tuple, set or dict.
func (n *Node) IsContainer() bool { return n.Is(List, Tuple, Set, Dict) }

// Number returns the value of an Int.
func (n *Node) Number() *big.Int {
	value, _ := new(big.Int).SetString(n.Text, 10)
	if value == nil {
		return new(big.Int)
	}
	return value
}

// WithText returns a copy with another text.
func (n *Node) WithText(text string) *Node {
	c := *n
	c.Text = text
	return &c
}

// WithKids returns a copy with other kids.
func (n *Node) WithKids(kids ...*Node) *Node {
	c := *n
	c.Kids = kids
	return &c
}

// Without returns a copy that lacks the kids from one index up to another.
func (n *Node) Without(from, to int) *Node {
	return n.WithKids(slices.Concat(n.Kids[:from], n.Kids[to:])...)
}

// In returns a copy that takes the place of another node, as an argument or a member.
func (n *Node) In(place *Node) *Node {
	c := *n
	c.Label, c.Param, c.Type = place.Label, place.Param, place.Type
	return &c
}

// With returns a copy in which the node at the path is replaced.
func (n *Node) With(path []int, other *Node) *Node {
	if len(path) == 0 {
		return other
	}
	kids := slices.Clone(n.Kids)
	kids[path[0]] = kids[path[0]].With(path[1:], other)
	return n.WithKids(kids...)
}

// Map returns a copy in which change has replaced each node, from the leaves up.
func (n *Node) Map(change func(*Node) *Node) *Node {
	kids := make([]*Node, len(n.Kids))
	for i, kid := range n.Kids {
		kids[i] = kid.Map(change)
	}
	return change(n.WithKids(kids...))
}

// Site is a node and the way to it.
type Site struct {
	*Node
	Path []int
}

// Sites lists the node and its descendants, parents first.
func (n *Node) Sites() []Site {
	sites := []Site{{Node: n}}
	for i := 0; i < len(sites); i++ {
		for at, kid := range sites[i].Kids {
			sites = append(sites, Site{kid, append(slices.Clip(sites[i].Path), at)})
		}
	}
	return sites
}

// Case is a candidate. Its tree has three kids: a Block of statements, the call, and the consumer, which is what the
// caller does with the result: an expression or Block around an Action.
type Case struct {
	*Node
	Direct      bool // the call is of the target itself, and not of something that may reach it
	WithSetup   bool // its set-up counts as part of the call
	FromProject bool // the project itself makes this call, so its arguments are of the right types
	NoMutation  bool // it is strange enough already, and is not to be mutated
}

// The places of a Case's parts.
const (
	SetupAt = iota
	CallAt
	ConsumerAt
)

// NewCase makes a case that only looks at the call's result.
func NewCase(setup []*Node, call *Node, direct bool) Case {
	return Case{Node: New(Tuple, "", New(Block, "", setup...), call, New(Action, "")), Direct: direct}
}

// Replace returns the case with the node at the path replaced.
func (c Case) Replace(path []int, other *Node) Case {
	return Case{Node: c.With(path, other), Direct: c.Direct, WithSetup: c.WithSetup}
}

// WithoutConsumer returns the case that only looks at the call's result.
func (c Case) WithoutConsumer() Case {
	c.Node = c.With([]int{ConsumerAt}, New(Action, ""))
	return c
}
