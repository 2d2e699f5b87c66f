package product

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// saved is a product as JSON. A term is its place in Terms, counted from 1, and a point or a node is its index.
// Of the IR it holds what provers read: the machines, but not the blocks that they were cut from.
type saved struct {
	Terms     []json.RawMessage  `json:"terms"`
	Functions []savedFunction    `json:"functions,omitempty"`
	Machines  [2]savedMachine    `json:"machines"`
	Nodes     []savedNode        `json:"nodes,omitempty"`
	Sidecars  map[string]Sidecar `json:"sidecars,omitempty"`
	Rounding  bool               `json:"rounding,omitempty"`
}

type savedTerm struct {
	Op    term.Op    `json:"op"`
	Sort  term.Sort  `json:"sort"`
	Tag   term.Tag   `json:"tag,omitempty"`
	Name  string     `json:"name,omitempty"`
	Field string     `json:"field,omitempty"`
	Int   *big.Int   `json:"int,omitempty"`
	Coefs []*big.Int `json:"coefs,omitempty"`
	Args  []int      `json:"args,omitempty"`
}

// savedFunction is any function but the library's, which a call only names.
type savedFunction struct {
	Name      string    `json:"name"`
	Params    []int     `json:"params"`
	Sort      term.Sort `json:"sort"`
	Body      int       `json:"body,omitempty"`
	Decreases int       `json:"decreases,omitempty"`
	Sidecar   bool      `json:"sidecar,omitempty"`
}

type savedMachine struct {
	Name    string       `json:"name"`
	Inputs  []int        `json:"inputs"`
	Defined []string     `json:"defined,omitempty"`
	Points  []savedPoint `json:"points"`
}

type savedPoint struct {
	Pos     ir.Pos      `json:"at"`
	Vars    []int       `json:"vars,omitempty"`
	Outer   int         `json:"outer,omitempty"`
	Assumed int         `json:"assumed,omitempty"`
	Next    int         `json:"next,omitempty"`
	Edges   []savedEdge `json:"edges,omitempty"`
}

type savedEdge struct {
	To   int   `json:"to"`
	Args []int `json:"args,omitempty"`
}

type savedNode struct {
	Points     [2]int     `json:"points"`
	Kept       []int      `json:"kept,omitempty"`
	Invariant  []int      `json:"invariant,omitempty"`
	Measure    []int      `json:"measure,omitempty"`
	Move       *savedMove `json:"move"`
	Hints      []int      `json:"hints,omitempty"`
	Lemmas     []string   `json:"lemmas,omitempty"`
	Uses       []savedUse `json:"uses,omitempty"`
	Unfolded   []int      `json:"unfolded,omitempty"`
	Rewrites   [][]int    `json:"rewrites,omitempty"` // the operation, then its other arguments
	Arithmetic []int      `json:"arithmetic,omitempty"`
}

type savedUse struct {
	Lemma string `json:"lemma"`
	When  int    `json:"when"`
	Args  []int  `json:"args,omitempty"`
}

type savedMove struct {
	Old      bool          `json:"old"`
	New      bool          `json:"new"`
	Branches []savedBranch `json:"branches"`
}

type savedBranch struct {
	Points [2]int     `json:"points"`
	Move   *savedMove `json:"move,omitempty"`
	Node   *int       `json:"node,omitempty"`
}

// Encode returns the product as JSON. Equal products give equal bytes, and so does one that Decode has read.
func (p *Product) Encode() []byte {
	e := newEncoder()
	e.Machines, e.Sidecars = [2]savedMachine{e.machine(p.Old), e.machine(p.New)}, p.Sidecars
	e.Rounding = p.Rounding
	for _, n := range p.Nodes {
		e.Nodes = append(e.Nodes, e.node(n, p.Nodes))
	}
	text, _ := json.Marshal(e.saved) // plain data always encodes
	return append(bytes.ReplaceAll(text, []byte(`,{"op":`), []byte(",\n"+`{"op":`)), '\n')
}

// SameMachines reports whether the product is about these machines.
func (p *Product) SameMachines(old, next *ir.Machine) bool {
	return bytes.Equal((&Product{Old: p.Old, New: p.New}).Encode(), (&Product{Old: old, New: next}).Encode())
}

// Digest stands for what a product of two machines claims. Their places in the source do not count.
func Digest(old, next *ir.Machine) string {
	e := newEncoder()
	e.Machines = [2]savedMachine{e.machine(old), e.machine(next)}
	for _, m := range e.Machines {
		for i := range m.Points {
			m.Points[i].Pos = ir.Pos{}
		}
	}
	text, _ := json.Marshal(e.saved)
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

func newEncoder() *encoder {
	return &encoder{places: map[*term.Term]int{}, byText: map[string]int{}, named: map[string]bool{}}
}

type encoder struct {
	saved
	places map[*term.Term]int
	// byText holds the places by JSON text. Two functions of one name are saved as one, and so are their calls.
	byText map[string]int
	named  map[string]bool
}

func (e *encoder) term(t *term.Term) int {
	if t == nil || e.places[t] > 0 {
		return e.places[t]
	}
	text, _ := json.Marshal(savedTerm{
		Op: t.Op, Sort: t.Sort, Tag: t.Tag, Name: t.Name, Field: t.Field,
		Int: t.Int, Coefs: t.Coefs, Args: e.terms(t.Args),
	})
	if e.byText[string(text)] == 0 {
		e.Terms = append(e.Terms, text)
		e.byText[string(text)] = len(e.Terms)
	}
	e.places[t] = e.byText[string(text)]
	if t.Op == term.OpCall {
		e.function(t.Func)
	}
	return e.places[t]
}

func (e *encoder) terms(all []*term.Term) (places []int) {
	for _, t := range all {
		places = append(places, e.term(t))
	}
	return places
}

func (e *encoder) function(f *term.Function) {
	if e.named[f.Name] || !f.Generated && !f.Sidecar {
		return
	}
	e.named[f.Name] = true
	made := savedFunction{
		Name: f.Name, Params: e.terms(f.Params), Sort: f.Sort,
		Body: e.term(f.Body), Decreases: e.term(f.Decreases), Sidecar: f.Sidecar,
	}
	e.Functions = append(e.Functions, made)
}

func (e *encoder) machine(m *ir.Machine) savedMachine {
	made := savedMachine{Name: m.Func.Name, Inputs: e.terms(m.Func.Inputs)}
	for _, f := range m.Func.Defined {
		e.function(f)
		made.Defined = append(made.Defined, f.Name)
	}
	for _, point := range m.Points {
		at := savedPoint{Pos: point.Pos, Vars: e.terms(point.Vars)}
		at.Assumed, at.Next = e.term(point.Assumed), e.term(point.Next)
		if point.Outer != nil {
			at.Outer = point.Outer.Index
		}
		for _, edge := range point.Edges {
			at.Edges = append(at.Edges, savedEdge{To: edge.To.Index, Args: e.terms(edge.Args)})
		}
		made.Points = append(made.Points, at)
	}
	return made
}

func (e *encoder) node(n *Node, all []*Node) savedNode {
	made := savedNode{
		Points:     [2]int{n.Old.Index, n.New.Index},
		Kept:       e.terms(n.Kept),
		Invariant:  e.terms(n.Invariant),
		Measure:    e.terms(n.Measure),
		Move:       encodeMove(n.Move, all),
		Hints:      e.terms(n.Hints),
		Unfolded:   e.terms(n.Unfolded),
		Arithmetic: e.terms(n.Arithmetic),
	}
	for _, entry := range n.Lemmas {
		made.Lemmas = append(made.Lemmas, entry.Name)
	}
	for _, use := range n.Uses {
		made.Uses = append(made.Uses, savedUse{Lemma: use.Lemma, When: e.term(use.When), Args: e.terms(use.Args)})
	}
	for _, rewrite := range n.Rewrites {
		made.Rewrites = append(made.Rewrites, append([]int{e.term(rewrite.Operation)}, e.terms(rewrite.Args)...))
	}
	return made
}

func encodeMove(move *Move, nodes []*Node) *savedMove {
	if move == nil {
		return nil
	}
	made := &savedMove{Old: move.Old, New: move.New}
	for _, branch := range move.Branches {
		way := savedBranch{Points: [2]int{branch.Old.Index, branch.New.Index}, Move: encodeMove(branch.Move, nodes)}
		if at := slices.Index(nodes, branch.Node); at >= 0 {
			way.Node = &at
		}
		made.Branches = append(made.Branches, way)
	}
	return made
}
