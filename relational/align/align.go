// Package align searches for a product program of two machines. That is an alignment, which says which loops to pair
// and how many steps each side takes, and a relational invariant for each pair of loops.
//
// It runs both machines symbolically in Z3, and infers invariants as Houdini does: it starts from every candidate, and
// drops those that some path into the pair refutes, until the rest are inductive. Linear equations are inferred beside
// them, as the affine hull of the states seen so far. The search is heuristic, and nothing trusts it: its result is
// only a product, which a back end must check.
//
// Each way to align loops is a strategy, in strategies.go.
package align

import (
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
	"asbefore/relational/product"
	"asbefore/relational/z3"
)

// The limits of one search.
const (
	mostNodes    = 60
	mostCatchUps = 3 // steps that a side takes alone between two nodes
)

// strategyBudget is what one strategy may spend of Z3's resources, so that a hopeless one leaves some to the rest.
const strategyBudget = 8_000_000

// Problem is two machines over the same inputs.
type Problem struct {
	Old, New *ir.Machine
	Inputs   []encode.Input
	// Lemmas are the statements of the user's lemmas, by name, where they could be read.
	Lemmas map[string]*library.Statement
}

// newSearch returns what the strategies share, and the inputs to sample.
func newSearch(solver *z3.Solver, problem Problem, deep bool) (shared search, inputs []sample) {
	shared = search{
		solver:   solver,
		deep:     deep,
		machines: [2]*ir.Machine{problem.Old, problem.New},
		loops:    map[*ir.Point]*loop{},
		lemmas:   problem.Lemmas,
		sums:     map[string]*term.Function{},
		sampler:  newSampler(problem),
	}
	shared.sampler.rounding = solver.Rounding
	for _, m := range shared.machines {
		for _, point := range m.Loops() {
			shared.loops[point] = readLoop(m, point)
		}
	}
	if len(shared.loops) > 0 {
		inputs = shared.sampler.inputs(problem)
	}
	return shared, inputs
}

// Find runs the loops in lockstep or, if deep, tries each other strategy that applies, until one gives a product or
// the solver has spent its budget. It returns the product and the strategy's name, or the most telling failure.
func Find(solver *z3.Solver, budget int, problem Problem, deep bool) (*product.Product, string, *Failure) {
	shared, inputs := newSearch(solver, problem, deep)
	tried := []strategy{lockstep{}}
	if deep {
		seen := shared.trace(inputs)
		isHopeless := func(one strategy) bool { return seen.differ || !one.applies(seen) }
		tried = slices.DeleteFunc(deepStrategies(seen), isHopeless)
		for _, l := range shared.allLoops() {
			l.addFolds(problem.Old.Func.Inputs)
		}
	}
	var first *Failure
	areFactsCostly := false
	for _, one := range tried {
		if later, ok := one.(sequential); ok {
			later.uninformed = areFactsCostly
			one = later
		}
		s := shared
		s.strategy, s.budget = one, min(budget, solver.Spent+strategyBudget)
		proof := s.run(inputs)
		if proof != nil && len(proof.Nodes) == 1 { // no loop was reached, so no strategy was used
			return proof, "", nil
		}
		if proof != nil {
			return proof, one.name(), nil
		}
		areFactsCostly = areFactsCostly || one.remembers() && s.failure.Exhausted
		if first == nil || s.failure.Endless && !first.Endless {
			first = s.failure
		}
	}
	return nil, "", first
}

// The two sides, as indices.
const (
	oldSide = 0
	newSide = 1
)

// search is one strategy's attempt.
type search struct {
	solver      *z3.Solver
	budget      int
	machines    [2]*ir.Machine
	loops       map[*ir.Point]*loop
	sampler     *sampler
	strategy    strategy
	deep        bool // whether to try candidates that are costly
	forContract bool // whether it is for a contract: see contract.go
	lemmas      map[string]*library.Statement
	sums        map[string]*term.Function // by name: see sums.go
	nodes       []*node
	queue       []*node
	// postponed are the nodes with exits that leave a loop, which wait until all else is settled. See kept.go.
	postponed []*node
	failure   *Failure
	// divergence is where the effects of the two sides first stopped matching.
	divergence *Failure
}

// node is a pair of points, with the candidates for its invariant that are not yet refuted.
type node struct {
	points [2]*ir.Point
	// origin is the node at which a loop was last left on the way here, and kept are the variables that have gone out
	// of use since the entry. Both are nil unless the strategy remembers.
	origin    *node
	kept      []*term.Term
	invariant *invariant
	given     []*term.Term // what the user's lemmas say there
	move      *product.Move
	exits     []*path      // the ends of its move
	excluded  []*term.Term // the ways in which its move leaves the domain
	samples   []sample
	passed    int      // how many samples have come here
	waiting   []sample // those that have not yet taken an exit
}

// path is one way through a node's move, so far.
type path struct {
	from   *node
	points [2]*ir.Point
	args   [2][]*term.Term // for the points' variables
	steps  [2]int
	facts  []*term.Term    // that choose this way; the node's invariant holds too
	terms  [2][]*term.Term // that each side computed
	// rewrites are those that later steps made, on the results of earlier ones.
	rewrites []product.Rewrite
	branch   *product.Branch // that it ends with
	to       *node           // where it ends, or nil at the end of both machines
}

func (s *search) run(inputs []sample) *product.Product {
	s.explore(inputs)
	if s.failure != nil {
		return nil
	}
	return s.assemble()
}

// explore finds the nodes, their moves and their invariants.
func (s *search) explore(inputs []sample) {
	entries := [2]*ir.Point{s.machines[oldSide].Entry(), s.machines[newSide].Entry()}
	entry := &node{points: entries, invariant: &invariant{}, samples: inputs, waiting: inputs}
	s.nodes, s.queue = []*node{entry}, []*node{entry}
	for len(s.queue)+len(s.postponed) > 0 && s.failure == nil {
		if len(s.queue) == 0 {
			s.leave()
			continue
		}
		n := s.queue[0]
		s.queue, n.exits, n.excluded = s.queue[1:], nil, nil
		n.given, _ = s.lemmaFacts(n.points)
		vars := [2][]*term.Term{n.points[oldSide].Vars, n.points[newSide].Vars}
		start := &path{from: n, points: n.points, args: vars}
		n.move = s.step(start, s.stride(n.points))
		s.checkExits(n)
	}
}

// checkExits weakens the invariants that a node's exits lead to, and compares the outcomes where both sides end.
// It stops if the node's own invariant is weakened, since more paths may then be feasible.
// New nodes come last, so that their candidates are drawn from an invariant that is likely to stand.
func (s *search) checkExits(n *node) {
	var known, fresh, ends []*path
	for _, p := range n.exits {
		p.to = s.nodeFor(p)
		switch {
		case p.to != nil:
			known = append(known, p)
		case p.isOver():
			ends = append(ends, p)
		case s.origin(p) == n:
			s.postpone(n)
		default:
			fresh = append(fresh, p)
		}
	}
	goesOn := func() bool { return s.failure == nil && !slices.Contains(s.queue, n) }
	s.establish(known, goesOn)
	s.establish(fresh, goesOn)
	for _, p := range ends {
		if goesOn() && !s.forContract {
			s.compareEnds(p)
		}
	}
}

// establish ends some paths at their nodes, and weakens those nodes' invariants until the paths lead to them.
func (s *search) establish(paths []*path, goesOn func() bool) {
	for _, p := range paths {
		if goesOn() {
			s.arrive(p)
		}
	}
	s.propagateSamples()
	for _, p := range paths {
		if goesOn() && (s.weaken(p) || p.to.move == nil) {
			s.enqueue(p.to)
		}
	}
}

// isOver reports whether both machines have ended.
func (p *path) isOver() bool { return p.points[oldSide].IsEnd() && p.points[newSide].IsEnd() }

func (s *search) enqueue(n *node) {
	if !slices.Contains(s.queue, n) {
		s.queue = append(s.queue, n)
	}
}

// allLoops returns the loops of both machines, in order.
func (s *search) allLoops() (all []*loop) {
	for _, point := range slices.Concat(s.machines[oldSide].Loops(), s.machines[newSide].Loops()) {
		all = append(all, s.loops[point])
	}
	return all
}

// stride is how many steps each side takes from a node.
func (s *search) stride(points [2]*ir.Point) [2]int {
	switch {
	case points[oldSide].Index == 0:
		return [2]int{1, 1}
	case points[oldSide].IsEnd():
		return [2]int{0, 1}
	case points[newSide].IsEnd():
		return [2]int{1, 0}
	}
	return s.strategy.stride(points[oldSide], points[newSide])
}

// check asks whether more facts can hold on a path.
func (s *search) check(p *path, wanted []*term.Term, more ...*term.Term) z3.Reply {
	if s.solver.Spent > s.budget || s.solver.Err() != nil {
		s.fail(&Failure{Exhausted: true})
		return z3.Reply{Answer: z3.GaveUp}
	}
	facts := slices.Concat(p.facts, more)
	isExample := func(at sample) bool { return s.sampler.meets(at, facts) }
	if wanted == nil && slices.ContainsFunc(p.from.samples, isExample) {
		return z3.Reply{Answer: z3.Possible}
	}
	return s.solve(z3.Query{Facts: slices.Concat(p.from.invariant.facts(), p.from.given, facts), Wanted: wanted})
}

func (s *search) fail(f *Failure) {
	if s.failure == nil {
		s.failure = f
	}
}

// outcome is the result of one side's next step on a path.
type outcome struct {
	next, assumed *term.Term
	edges         []ir.Edge
}

func (p *path) outcome(side int) outcome {
	point := p.points[side]
	values := term.Bind(point.Vars, p.args[side])
	out := outcome{next: values.Apply(point.Next), assumed: values.Apply(point.Assumed)}
	for _, edge := range point.Edges {
		out.edges = append(out.edges, ir.Edge{To: edge.To, Args: values.All(edge.Args)})
	}
	return out
}

// step takes one step on each side that has steps remaining, and follows every way that it can go.
func (s *search) step(p *path, remaining [2]int) *product.Move {
	move := &product.Move{Old: remaining[oldSide] > 0, New: remaining[newSide] > 0}
	moved := *p
	var outcomes [2]outcome
	for side, point := range p.points {
		if remaining[side] == 0 {
			stay := ir.Edge{To: point, Args: p.args[side]}
			outcomes[side] = outcome{next: point.Number(), assumed: term.True, edges: []ir.Edge{stay}}
			continue
		}
		out := p.outcome(side)
		outcomes[side] = out
		remaining[side]--
		moved.steps[side]++
		if moved.steps[side] > 1 {
			values := term.Bind(point.Vars, p.args[side])
			moved.rewrites = slices.Concat(moved.rewrites, rewrites(values, point.Terms()))
		}
		outsideDomain := term.And(append(slices.Clip(p.facts), term.Not(out.assumed))...)
		p.from.excluded = append(p.from.excluded, outsideDomain)
		moved.facts = append(slices.Clip(moved.facts), out.assumed)
		moved.terms[side] = slices.Concat(moved.terms[side], []*term.Term{out.next, out.assumed})
	}
	for _, edges := range s.feasible(&moved, outcomes) {
		onward, left := moved, remaining
		for side, edge := range edges {
			onward.facts = append(slices.Clip(onward.facts), term.Eq(outcomes[side].next, edge.To.Number()))
			if edge.To != p.points[side] {
				left[side] = 0
			}
			onward.points[side], onward.args[side] = edge.To, edge.Args
		}
		if s.failure == nil {
			move.Branches = append(move.Branches, s.follow(&onward, left))
		}
	}
	return move
}

// feasible returns the pairs of edges that the two steps may take together.
func (s *search) feasible(p *path, outcomes [2]outcome) (pairs [][2]ir.Edge) {
	hints := consider(hintsFor(p))
	for _, a := range outcomes[oldSide].edges {
		for _, b := range outcomes[newSide].edges {
			if s.forContract && s.isRaise(newSide, b.To) {
				continue
			}
			if a.To.IsEnd() && b.To.IsEnd() && s.isRaise(oldSide, a.To) == s.isRaise(newSide, b.To) {
				pairs = append(pairs, [2]ir.Edge{a, b}) // no query here, since compareEnds covers an infeasible pair
				continue
			}
			taken := term.And(
				term.Eq(outcomes[oldSide].next, a.To.Number()),
				term.Eq(outcomes[newSide].next, b.To.Number()),
			)
			if s.check(p, nil, append(hints, taken)...).Answer != z3.Impossible {
				pairs = append(pairs, [2]ir.Edge{a, b})
			}
		}
	}
	return pairs
}

func (s *search) isRaise(side int, point *ir.Point) bool { return point == s.machines[side].Raise() }

// follow decides what comes after a step: more steps, a node, or the comparison of two ends.
func (s *search) follow(p *path, remaining [2]int) *product.Branch {
	branch := &product.Branch{Old: p.points[oldSide], New: p.points[newSide]}
	if remaining == [2]int{} && !s.forContract && !s.hasLemmas() {
		remaining = s.catchUp(p)
	}
	if remaining != [2]int{} {
		branch.Move = s.step(p, remaining)
		return branch
	}
	p.branch, p.from.exits = branch, append(p.from.exits, p)
	return branch
}

// catchUp returns the steps that a side should take alone before the path reaches a node:
// to leave a loop that it cannot go round again, or to get ahead where the strategy says so.
func (s *search) catchUp(p *path) (remaining [2]int) {
	stride := s.stride(p.from.points)
	for side, point := range p.points {
		if !point.IsEnd() && p.steps[side] == 0 && s.strategy.follows(side, p.from.points, p.points) {
			remaining[side] = 1
			return remaining
		}
	}
	for side, point := range p.points {
		if point.IsEnd() || p.steps[side] >= stride[side]+mostCatchUps {
			continue
		}
		out, stays := p.outcome(side), term.False
		for _, edge := range out.edges {
			if edge.To.Within(point) {
				stays = term.Or(stays, term.Eq(out.next, edge.To.Number()))
			}
		}
		if s.check(p, nil, out.assumed, stays).Answer == z3.Impossible {
			remaining[side] = 1
			return remaining
		}
	}
	entering := !p.from.points[oldSide].Within(p.points[oldSide]) && !p.from.points[newSide].Within(p.points[newSide])
	if lead := s.strategy.lead(); entering && !p.points[oldSide].IsEnd() && !p.points[newSide].IsEnd() {
		for side := range remaining {
			if p.steps[side] < stride[side]+lead[side] {
				remaining[side] = 1
			}
		}
	}
	return remaining
}

func (s *search) sameEnds(p *path) *term.Term {
	if !p.points[oldSide].IsEnd() || !p.points[newSide].IsEnd() {
		return term.False
	}
	same := term.Bool(s.isRaise(oldSide, p.points[oldSide]) == s.isRaise(newSide, p.points[newSide]))
	for i, arg := range p.args[oldSide] {
		same = term.And(same, term.Eq(arg, p.args[newSide][i]))
	}
	return same
}

func (s *search) compareEnds(p *path) {
	facts := append(consider(hintsFor(p)), term.Not(s.sameEnds(p)))
	if answer := s.check(p, nil, facts...).Answer; answer != z3.Impossible {
		s.fail(s.explain(p, answer == z3.GaveUp))
	}
}

// nodeFor returns the node at which a path ends, or nil if there is none yet.
func (s *search) nodeFor(p *path) *node {
	isItsEnd := func(n *node) bool { return n.points == p.points && n.origin == s.origin(p) }
	if at := slices.IndexFunc(s.nodes, isItsEnd); at >= 0 {
		return s.nodes[at]
	}
	return nil
}

// arrive ends a path at the node for its points, which it makes if there is none.
func (s *search) arrive(p *path) {
	p.to = s.nodeFor(p)
	if p.to != nil {
		return
	}
	if len(s.nodes) >= mostNodes {
		s.fail(&Failure{Exhausted: true})
		return
	}
	p.to = &node{points: p.points, origin: s.origin(p), kept: s.keptBy(p)}
	p.to.invariant = s.propose(p)
	s.nodes = append(s.nodes, p.to)
}

// values returns what a path gives the variables of its points.
func (p *path) values() term.Subst {
	return term.Bind(varsAt(p.points), slices.Concat(p.args[oldSide], p.args[newSide]))
}

func varsAt(points [2]*ir.Point) []*term.Term {
	return slices.Concat(points[oldSide].Vars, points[newSide].Vars)
}
