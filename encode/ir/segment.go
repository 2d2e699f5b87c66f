package ir

import (
	"cmp"
	"slices"

	"asbefore/encode/ir/term"
)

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
			return edge.To.Number()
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
			point.Edges = append(point.Edges, Edge{To: to, Args: term.Finalize(edge.Args)})
		}
	}
	for i, effect := range slices.Backward(term.Finalize(s.effects)) {
		s.machine.Sources[effect] = s.places[i]
	}
	final := term.Finalize([]*term.Term{point.Next, point.Assumed, point.Where})
	point.Next, point.Assumed, point.Where = final[0], final[1], final[2]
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
		end := s.machine.Return()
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
		t = value(b)
		if t == nil && s.exits[b].To == nil {
			next := b.Successors()
			t = from(next[0])
			if len(next) == 2 {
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
			later = s.assumptions(next[0], done)
			if len(next) == 2 {
				later = term.Ite(s.conds[b], later, s.assumptions(next[1], done))
			}
		}
		done[b] = term.And(s.assumed[b], later)
	}
	return done[b]
}
