package align

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/relational/z3"
)

// Failure says where a search stopped.
type Failure struct {
	// Exhausted means that the budget ran out first.
	Exhausted bool
	// Endless means that the versions agree whenever both finish, but the loop at New may not.
	Endless bool
	// Old and New are where the versions diverge, and OldDoes and NewDoes what each does there, in Python's terms.
	Old, New         ir.Pos
	OldDoes, NewDoes string
	// Missing says what could not be shown of two operations that look alike.
	Missing string
	// Loops describes each pair of loops, with what was established there.
	Loops []string
}

func (f *Failure) String() string {
	switch {
	case f.Exhausted:
		return "the search for a proof used up its budget"
	case f.Endless:
		const format = "equal whenever both finish, but nothing shows that the new loop at line %d ends"
		return fmt.Sprintf(format, f.New.Line)
	case f.Missing != "" && f.OldDoes == f.NewDoes:
		const format = "old (line %d) and new (line %d) both %s, but %s"
		return fmt.Sprintf(format, f.Old.Line, f.New.Line, f.OldDoes, f.Missing)
	}
	const format = "the versions may part where old (line %d) would %s and new (line %d) would %s"
	return fmt.Sprintf(format, f.Old.Line, f.OldDoes, f.New.Line, f.NewDoes)
}

// explain says why two ends may differ.
func (s *search) explain(p *path, gaveUp bool) *Failure {
	f := s.divergence
	if f == nil && !gaveUp {
		f = s.findDivergence(p, p.args[oldSide][0], p.args[newSide][0])
	}
	if f == nil {
		f = &Failure{Exhausted: true}
	}
	for _, n := range s.nodes[1:] {
		// Nodes read alike if their loops share a line, or if only the way that the other side ended differs.
		if text := s.describe(n); !slices.Contains(f.Loops, text) {
			f.Loops = append(f.Loops, text)
		}
	}
	return f
}

// findDivergence takes a model in which a path goes wrong, and follows both sides' effects to the first pair that may
// differ. The two worlds may come in either order.
func (s *search) findDivergence(p *path, worlds ...*term.Term) *Failure {
	if mentionsAny(worlds[0], p.from.points[newSide].Vars) {
		slices.Reverse(worlds)
	}
	worldsDiffer := term.Not(term.Eq(worlds[0], worlds[1]))
	places := []*term.Term{p.from.points[oldSide].Where, p.from.points[newSide].Where}
	differ := worldsDiffer
	if p.points[oldSide].IsEnd() && p.points[newSide].IsEnd() {
		differ = term.Not(s.sameEnds(p))
	}
	var conds []*term.Term
	for _, t := range term.Subterms(slices.Concat(worlds, places)...) {
		if t.Op == term.OpIte {
			conds = append(conds, t.Args[0])
		}
	}
	hints := consider(hintsFor(p))
	reply := s.check(p, conds, append(hints, differ)...)
	if reply.Answer != z3.Possible {
		return nil
	}
	truths := term.Bind(conds, reply.Values)
	var sides [2][]event
	for side := range sides {
		sides[side] = s.events(side, worlds[side], truths)
		line, _ := chosen(places[side], truths).Small()
		if p.from.points[side].IsEnd() {
			line = s.lastLine(side, p.from)
		}
		pos := ir.Pos{Path: p.from.points[side].Pos.Path, Line: line}
		sides[side] = append(sides[side], event{pos: pos, does: s.arrival(side, p.points[side])})
	}
	for i, cond := range conds {
		hints = append(hints, term.Eq(cond, reply.Values[i]))
	}
	for i := 0; ; i++ {
		a, b := sides[oldSide][i], sides[newSide][i]
		f := &Failure{Old: a.pos, New: b.pos, OldDoes: a.does, NewDoes: b.does}
		switch {
		case a.effect == nil && a.does == b.does:
			switch end := p.points[oldSide]; {
			case !end.IsEnd() || !s.refutes(p, hints, worldsDiffer):
				f.Missing = "their earlier effects may differ"
			case s.isRaise(oldSide, end):
				f.Missing = "the exceptions may differ"
			default:
				f.Missing = "the values may differ"
			}
		case a.effect == nil || b.effect == nil || a.effect.Name != b.effect.Name:
		case s.refutes(p, hints, term.Not(term.Eq(a.effect, b.effect))):
			continue
		default:
			f.Missing = s.differingOperand(p, hints, a.effect, b.effect)
		}
		if f.Missing == "" && a.does == b.does {
			f.Missing = hiddenDifference(*a.effect.Operation, *b.effect.Operation)
		}
		return f
	}
}

// refutes reports whether Z3 shows that a fact cannot hold on a path, beside some others.
func (s *search) refutes(p *path, given []*term.Term, fact *term.Term) bool {
	return s.check(p, nil, append(slices.Clip(given), fact)...).Answer == z3.Impossible
}

// elided stands, in a message, for a term that has no short form in Python.
const elided = "..."

// differingOperand names the first operand in which two uses of one operation may differ.
func (s *search) differingOperand(p *path, hints []*term.Term, a, b *term.Term) string {
	op := a.Operation
	for i := 1; i < min(len(a.Args), len(b.Args)); i++ { // the first is the world
		x, y := a.Args[i], b.Args[i]
		if x.Sort == y.Sort && s.refutes(p, hints, term.Not(term.Eq(x, y))) {
			continue
		}
		switch old, next := s.pythonText(oldSide, x, 1), s.pythonText(newSide, y, 1); {
		case op.InHandler && op.Handled == i-1:
			return "the exception that is being handled may differ"
		case old != next:
			return fmt.Sprintf("old with `%s` where new has `%s`", old, next)
		case old != elided:
			return fmt.Sprintf("the value of `%s` may differ", old)
		case i == 1 && op.Kind == pyop.KindCall:
			return "what is called may differ"
		case i > 1 && (op.Kind == pyop.KindCall || op.Kind == pyop.KindMethod):
			return fmt.Sprintf("argument %d may differ", i-1)
		}
		return fmt.Sprintf("operand %d may differ", i)
	}
	return "their earlier effects may differ"
}

// hiddenDifference says what tells apart two operations that a message would describe in the same words.
func hiddenDifference(old, next pyop.Op) string {
	oldCode, oldRemark := old.Code(), contextOf(old)
	newCode, newRemark := next.Code(), contextOf(next)
	switch {
	case oldCode != newCode && old.Is(pyop.OpaqueCode):
		return "not the same code"
	case oldCode != newCode:
		return fmt.Sprintf("old as `%s` and new as `%s`", oldCode, newCode)
	case oldRemark == "":
		return "only new does so " + newRemark
	case newRemark == "":
		return "only old does so " + oldRemark
	}
	return fmt.Sprintf("old does so %s, and new %s", oldRemark, newRemark)
}

// lastLine returns the line at which a side ended on its way to a node. Of several, it is the last.
func (s *search) lastLine(side int, n *node) (last int) {
	for _, source := range s.nodes {
		point := source.points[side]
		leadsThere := slices.ContainsFunc(point.Edges, func(e ir.Edge) bool { return e.To == n.points[side] })
		if !point.IsEnd() && leadsThere {
			for _, leaf := range leaves(point.Where) {
				line, _ := leaf.Small()
				last = max(last, line)
			}
		}
	}
	return last
}

// event is an effect or, with none, the end of a step.
type event struct {
	effect *term.Term
	pos    ir.Pos
	does   string
}

// chosen follows a tree of conditionals to the leaf that a model picks.
func chosen(t *term.Term, truths term.Subst) *term.Term {
	for t.Op == term.OpIte {
		if truths[t.Args[0]] == term.True {
			t = t.Args[1]
		} else {
			t = t.Args[2]
		}
	}
	return t
}

func (s *search) events(side int, world *term.Term, truths term.Subst) (events []event) {
	for world = chosen(world, truths); world.Op == term.OpEffect; world = chosen(world.Args[0], truths) {
		events = append(events, event{world, s.source(side, world), s.describeEffect(side, world)})
	}
	slices.Reverse(events)
	return events
}

// source returns where an effect is performed. An effect of a later step has had its operands substituted, so it is
// not in the table, and gets the last line with that operation.
func (s *search) source(side int, effect *term.Term) ir.Pos {
	sources := s.machines[side].Sources
	found, exact := sources[effect]
	for other, pos := range sources {
		if !exact && other.Name == effect.Name && pos.Line > found.Line {
			found = pos
		}
	}
	return found
}

func (s *search) arrival(side int, point *ir.Point) string {
	switch {
	case s.isRaise(side, point):
		return "raise"
	case point.IsEnd():
		return "return"
	}
	return fmt.Sprintf("go on with the loop at line %d", point.Pos.Line)
}

func contextOf(op pyop.Op) string {
	if op.InHandler {
		op = op.In("in a handler")
	}
	return strings.Join(op.Contexts, " # ")
}

// plainWords restates the operations that users do not write.
var plainWords = map[pyop.Selector]string{
	pyop.OpaqueCode.Selector:  "run code that is left opaque",
	pyop.Refill.Selector:      "change a container",
	pyop.NewList.Selector:     "make a list",
	pyop.NewDict.Selector:     "make a dict",
	pyop.ItemOfCopy.Selector:  "make a dict",
	pyop.GetFromCopy.Selector: "make a dict",
	pyop.NewSet.Selector:      "make a set",
	pyop.Enter.Selector:       "enter a context",
	pyop.Exit.Selector:        "leave a context",
	pyop.Import.Selector:      "import a module",
	pyop.Caught.Selector:      "keep an exception",
	pyop.Unpack.Selector:      "unpack a value",
	pyop.Exception.Selector:   "make an exception",
	pyop.InContext.Selector:   "raise while handling another exception",
	pyop.Chain.Selector:       "give an exception its cause",
	pyop.Reraise.Selector:     "raise again",
	pyop.Suppress.Selector:    "ask a context whether to suppress an exception",
	pyop.NewCell.Selector:     "share a variable with a nested function",
}

func (s *search) describeEffect(side int, effect *term.Term) string {
	if words, ok := plainWords[effect.Operation.Selector]; ok {
		return words
	}
	return "evaluate `" + s.pythonText(side, effect, 0) + "`"
}

// pythonText writes a term as the Python that it came from, as far as that is short and known.
func (s *search) pythonText(side int, t *term.Term, nesting int) string {
	if constant, ok := t.Python(); ok {
		return fmt.Sprintf("%.30s", constant)
	}
	switch name := s.machines[side].Func.Names[t]; {
	case name != "":
		return name
	case t.Op == term.OpObject:
		key := strings.TrimSuffix(strings.TrimSuffix(t.Name, " variable"), " class")
		return key[strings.LastIndexAny(key, ".: ")+1:]
	case t.Op == term.OpBox || t.Op == term.OpUnbox || t.Op == term.OpResult:
		return s.pythonText(side, t.Args[0], nesting)
	case t.Op != term.OpEffect && t.Op != term.OpPure || nesting > 2 || t.Operation.Kind == pyop.KindHelper:
		return elided
	}
	args := slices.DeleteFunc(slices.Clone(t.Args), func(arg *term.Term) bool { return arg.Sort == term.WorldSort })
	return t.Operation.Show(len(args), func(i int) string { return s.pythonText(side, args[i], nesting+1) })
}

// describe says which loops a node pairs, and which of their variables are known to be equal there.
func (s *search) describe(n *node) string {
	var places, equal, unmatched []string
	for side, point := range n.points {
		if !point.IsEnd() {
			version := [2]string{"old", "new"}[side]
			places = append(places, fmt.Sprintf("the %s loop at line %d", version, point.Pos.Line))
		}
	}
	if len(places) == 1 {
		return places[0] + " runs on its own"
	}
	newVars, newNames := n.points[newSide].Vars, s.machines[newSide].Func.Names
	for _, a := range n.points[oldSide].Vars {
		name := s.machines[oldSide].Func.Names[a]
		at := slices.IndexFunc(newVars, func(b *term.Term) bool {
			return a.Sort == b.Sort && slices.Contains(n.invariant.candidates, term.Eq(a, b))
		})
		switch {
		case name == "" || slices.Contains(unmatched, name):
		case at < 0:
			unmatched = append(unmatched, name)
		case newNames[newVars[at]] != "":
			equal = append(equal, fmt.Sprintf("old %s equals new %s", name, newNames[newVars[at]]))
		}
	}
	paired := places[0] + " was paired with " + places[1]
	text := strings.Join(slices.Concat([]string{paired}, slices.Compact(equal)), "; ")
	if len(unmatched) > 0 {
		text += "; nothing in new is known to equal old " + strings.Join(unmatched, ", ")
	}
	return text
}
