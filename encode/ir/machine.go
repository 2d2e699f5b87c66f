package ir

import (
	"cmp"
	"maps"
	"slices"

	"asbefore/encode/ir/term"
)

// Machine is a function cut at the heads of its loops, so that it runs in loop-free steps.
type Machine struct {
	Func *Func
	// Points are the entry, the heads of the loops in order, then the return and the raise.
	Points []*Point
	// Sources gives the line that first performs each effect.
	Sources map[*term.Term]Pos
}

// Point is a place where a machine rests between steps.
type Point struct {
	Index int
	Pos   Pos
	// Vars are its state, beside the function's inputs. An end's are the world and the value.
	Vars []*term.Term
	// Outer is the head of the loop around this one, or nil.
	Outer *Point

	// Assumed is what the next step takes for granted.
	Assumed *term.Term
	// Next is the index of the point where that step ends.
	Next *term.Term
	// Where is the line at which it ends.
	Where *term.Term
	// Edges are the points where it may end. An end has none.
	Edges []Edge
	// Hints are those that the step may pass.
	Hints []Hint
}

// Edge is one way for a step to end.
type Edge struct {
	To   *Point
	Args []*term.Term // meaningful only where the step does end there
}

// Entry is where a call starts.
func (m *Machine) Entry() *Point { return m.Points[0] }

// Loops returns the heads of the loops.
func (m *Machine) Loops() []*Point { return m.Points[1 : len(m.Points)-2] }

// Return is where a call ends that returns.
func (m *Machine) Return() *Point { return m.Points[len(m.Points)-2] }

// Raise is where a call ends that raises.
func (m *Machine) Raise() *Point { return m.Points[len(m.Points)-1] }

// Terms returns everything that its steps compute.
func (m *Machine) Terms() (all []*term.Term) {
	for _, point := range m.Points {
		all = append(all, point.Terms()...)
	}
	return all
}

// Number is what Next is for a step that ends at this point.
func (p *Point) Number() *term.Term { return term.Int(int64(p.Index)) }

// IsEnd reports whether the call is over.
func (p *Point) IsEnd() bool { return len(p.Edges) == 0 }

// Within reports whether the point is the head of this loop or of one inside it.
func (p *Point) Within(loop *Point) bool { return p != nil && (p == loop || p.Outer.Within(loop)) }

// Terms returns everything that the point's step computes.
func (p *Point) Terms() []*term.Term {
	if p.IsEnd() {
		return nil
	}
	terms := []*term.Term{p.Assumed, p.Next}
	for _, edge := range p.Edges {
		terms = append(terms, edge.Args...)
	}
	return terms
}

// Cut turns the function into a machine. The names of its ends' variables start with prefix.
func (f *Func) Cut(prefix string) *Machine {
	m := f.cut(prefix)
	m.hideLongText()
	return m
}

func (f *Func) cut(prefix string) *Machine {
	m := &Machine{Func: f, Sources: map[*term.Term]Pos{}}
	points := map[*Block]*Point{}
	live := f.liveness()
	for _, b := range f.Blocks {
		if b.Index == 0 || b.Loop {
			points[b] = &Point{Index: len(m.Points), Pos: b.Pos, Vars: slices.Concat(b.Params, live[b.Index])}
			m.Points = append(m.Points, points[b])
		}
	}
	for range 2 {
		vars := []*term.Term{term.Var(prefix+"world", term.WorldSort), term.Var(prefix+"value", term.ValSort)}
		m.Points = append(m.Points, &Point{Index: len(m.Points), Pos: f.Blocks[0].Pos, Vars: vars, Where: term.Int(0)})
	}
	for _, b := range f.Blocks {
		if points[b] != nil {
			(&segment{machine: m, points: points, head: b}).build()
		}
		if b.Loop {
			for inner := range f.body(b) {
				if inner != b && inner.Loop {
					points[inner].Outer = points[b]
				}
			}
		}
	}
	return m
}

// hideLongText keeps a prover from spelling out messages and templates that the code only passes on.
func (m *Machine) hideLongText() {
	hidden := term.HideLongText(m.Terms())
	if len(hidden) == 0 {
		return
	}
	for _, point := range m.Points[:len(m.Points)-2] {
		point.Next, point.Assumed = hidden.Apply(point.Next), hidden.Apply(point.Assumed)
		point.Where = hidden.Apply(point.Where)
		for i, edge := range point.Edges {
			point.Edges[i].Args = hidden.All(edge.Args)
		}
		for i, hint := range point.Hints {
			point.Hints[i].Terms, point.Hints[i].When = hidden.All(hint.Terms), hidden.Apply(hint.When)
		}
	}
	for effect, pos := range maps.Clone(m.Sources) {
		m.Sources[hidden.Apply(effect)] = pos
	}
}

// body returns the blocks of a loop.
func (f *Func) body(head *Block) map[*Block]bool {
	inside := map[*Block]bool{}
	for size := -1; size != len(inside); {
		size = len(inside)
		for _, b := range slices.Backward(f.Blocks[head.Index:]) {
			if slices.ContainsFunc(b.Successors(), func(next *Block) bool { return next == head || inside[next] }) {
				inside[b] = true
			}
		}
	}
	return inside
}

// liveness returns, for each block, the variables that earlier blocks define and that it or a later one uses.
func (f *Func) liveness() [][]*term.Term {
	sets := make([]map[*term.Term]bool, len(f.Blocks))
	for i, b := range f.Blocks {
		sets[i] = map[*term.Term]bool{}
		for _, v := range term.Vars(b.uses()...) {
			sets[i][v] = true
		}
	}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(f.Blocks) {
			set := sets[b.Index]
			before := maps.Clone(set)
			for _, next := range b.Successors() {
				maps.Copy(set, sets[next.Index])
			}
			for _, v := range slices.Concat(b.defines(), f.Inputs) {
				delete(set, v)
			}
			changed = changed || !maps.Equal(set, before)
		}
	}
	live := make([][]*term.Term, len(f.Blocks))
	for i, set := range sets {
		live[i] = slices.SortedFunc(maps.Keys(set), func(a, b *term.Term) int {
			return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
		})
	}
	return live
}

// Collapse folds the blocks from entry on into one step, whose edges are the return and the raise.
// A path that comes to a loop or an effect ends there, as beyond says.
func Collapse(entry *Block, beyond Finish) (step *Point, raise *Point) {
	for _, b := range NewFunc("", nil, entry, nil).Blocks {
		if b.Performs() || b.Loop {
			b.Exit, b.Loop = beyond, false
		}
	}
	m := NewFunc("", nil, entry, nil).cut("r")
	return m.Entry(), m.Raise()
}
