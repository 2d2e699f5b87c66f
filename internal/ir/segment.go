package ir

import (
	"cmp"
	"maps"
	"slices"

	"asbefore/internal/term"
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

// Raise is where a call ends that raises.
func (m *Machine) Raise() *Point { return m.Points[len(m.Points)-1] }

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
	var roots []*term.Term
	for _, point := range m.Points {
		roots = append(roots, point.Terms()...)
	}
	hidden := term.HideLongText(roots)
	if len(hidden) == 0 {
		return
	}
	for _, point := range m.Points[:len(m.Points)-2] {
		point.Next, point.Assumed, point.Where = hidden.Apply(point.Next), hidden.Apply(point.Assumed), hidden.Apply(point.Where)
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

// segment folds the blocks between one point and the next ones into terms.
type segment struct {
	machine *Machine
	points  map[*Block]*Point
	head    *Block
	values  term.Subst
	effects []*term.Term
	places  []Pos // of the effects
	// The rest is by block, in terms of the head's variables.
	conds   map[*Block]*term.Term
	assumed map[*Block]*term.Term
	exits   map[*Block]Edge
	args    map[*Block][]*term.Term
}

func (s *segment) build() {
	s.conds, s.assumed = map[*Block]*term.Term{}, map[*Block]*term.Term{}
	s.exits, s.args = map[*Block]Edge{}, map[*Block][]*term.Term{}
	s.values = term.Subst{}
	reached := map[*Block]bool{s.head: true}
	var visited []*Block
	for _, b := range s.machine.Func.Blocks[s.head.Index:] {
		if reached[b] {
			s.visit(b)
			visited = append(visited, b)
			for _, next := range b.Successors() {
				reached[next] = s.points[next] == nil
			}
		}
	}
	point := s.points[s.head]
	point.Next = s.choose(nil, func(b *Block) *term.Term {
		if edge, ok := s.exits[b]; ok {
			return term.Int(int64(edge.To.Index))
		}
		return nil
	})
	point.Where = s.choose(nil, func(b *Block) *term.Term {
		if _, ok := s.exits[b]; ok {
			return term.Int(int64(b.Pos.Line))
		}
		return nil
	})
	point.Assumed, point.Hints = s.assumptions(s.head, map[*Block]*term.Term{}), s.hints(visited)
	for _, to := range s.machine.Points {
		if edge, ok := s.edgeTo(to); ok {
			point.Edges = append(point.Edges, Edge{To: to, Args: term.Settle(edge.Args)})
		}
	}
	for i, effect := range slices.Backward(term.Settle(s.effects)) {
		s.machine.Sources[effect] = s.places[i]
	}
	settled := term.Settle([]*term.Term{point.Next, point.Assumed, point.Where})
	point.Next, point.Assumed, point.Where = settled[0], settled[1], settled[2]
	point.Assumed = term.And(point.Assumed, distinctions(point.Terms()))
}

func (s *segment) visit(b *Block) {
	for i, param := range b.Params {
		if b != s.head {
			s.values[param] = s.choose(b, func(from *Block) *term.Term {
				if jump, ok := from.Exit.(Jump); ok && jump.To == b {
					return s.args[from][i]
				}
				return nil
			})
		}
	}
	s.assumed[b] = term.True
	for _, instr := range b.Instrs {
		if assume, ok := instr.(Assume); ok {
			s.assumed[b] = term.And(s.assumed[b], s.values.Apply(assume.Cond))
		} else if read, _ := instr.(Read); read.Var != nil {
			s.values[read.Var] = s.values.Apply(read.Value)
		}
	}
	switch exit := b.Exit.(type) {
	case Jump:
		s.args[b] = s.values.All(exit.Args)
		if to := s.points[exit.To]; to != nil {
			s.exits[b] = Edge{To: to, Args: slices.Concat(s.args[b], s.values.All(to.Vars[len(exit.Args):]))}
		}
	case Branch:
		s.conds[b] = s.values.Apply(exit.Cond)
	case Perform:
		world := s.values.Apply(exit.Effect)
		s.values[exit.World], s.values[exit.Result] = world, term.Result(world)
		s.conds[b] = term.Not(term.Raised(world))
		s.effects, s.places = append(s.effects, world), append(s.places, b.Pos)
	case Finish:
		end := s.machine.Points[len(s.machine.Points)-2]
		if exit.Raises {
			end = s.machine.Raise()
		}
		s.exits[b] = Edge{To: end, Args: s.values.All([]*term.Term{exit.World, exit.Value})}
	}
}

func (s *segment) edgeTo(to *Point) (Edge, bool) {
	arg := func(i int) *term.Term {
		return s.choose(nil, func(b *Block) *term.Term {
			switch edge := s.exits[b]; {
			case edge.To != to:
				return nil
			case i < 0:
				return term.True
			default:
				return edge.Args[i]
			}
		})
	}
	if arg(-1) == nil {
		return Edge{}, false
	}
	edge := Edge{To: to}
	for i := range to.Vars {
		edge.Args = append(edge.Args, arg(i))
	}
	return edge, true
}

// choose returns a term for the value of the first block on the path taken that has one.
// Paths on which none has, before the block limit, do not matter and leave no trace in it.
func (s *segment) choose(limit *Block, value func(*Block) *term.Term) *term.Term {
	done := map[*Block]*term.Term{}
	var from func(*Block) *term.Term
	from = func(b *Block) *term.Term {
		t, known := done[b]
		if known || limit != nil && b.Index >= limit.Index {
			return t
		}
		if t = value(b); t == nil && s.exits[b].To == nil {
			next := b.Successors()
			if t = from(next[0]); len(next) == 2 {
				if other := from(next[1]); t != nil && other != nil {
					t = term.Ite(s.conds[b], t, other)
				} else {
					t = cmp.Or(t, other)
				}
			}
		}
		done[b] = t
		return t
	}
	return from(s.head)
}

func (s *segment) assumptions(b *Block, done map[*Block]*term.Term) *term.Term {
	if done[b] == nil {
		later := term.True
		if next := b.Successors(); s.exits[b].To == nil {
			if later = s.assumptions(next[0], done); len(next) == 2 {
				later = term.Ite(s.conds[b], later, s.assumptions(next[1], done))
			}
		}
		done[b] = term.And(s.assumed[b], later)
	}
	return done[b]
}
