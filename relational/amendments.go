package relational

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/encode/contracts"
	"asbefore/internal/analysis/likely/usage"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
)

// This file looks for types and preconditions under which a contract that was not proved can be.

// The limits of that search.
const (
	mostAmendments  = 30 // that are put to Z3
	mostTypings     = 60 // that are lowered
	mostTypingsKept = 4  // of those, for Z3
)

// amended is an attempt at a contract to which something was added.
type amended struct {
	*Attempt
	types    map[string]project.Type
	requires []string
}

// mender amends the contract of one attempt.
type mender struct {
	ctx  context.Context
	from *Attempt
	left int
	err  error
}

// clause makes one of Python text that reads a callable's parameters. It is nil if the text does not parse.
func (m *mender) clause(c *project.Callable, text string) *contract.Expr {
	made := &contract.Expr{Text: text, Python: text, Names: c.Node.Scope.Locals[:len(c.Node.Params())]}
	tree, _, err := m.from.prover.options.Python.Parse([]byte("lambda " + strings.Join(made.Names, ", ") + ": " + text))
	if err != nil {
		return nil
	}
	made.Lambda = tree.FirstOfBody().Value()
	return made
}

func (m *mender) goal(own *contract.Contract, typing map[string]project.Type, requires, ensures []string) goal {
	copied := *own
	copied.Types = map[string]project.Type{}
	maps.Copy(copied.Types, own.Types)
	maps.Copy(copied.Types, typing)
	with := func(clauses []*contract.Expr, texts []string) []*contract.Expr {
		clauses = slices.Clone(clauses)
		for _, text := range texts {
			if made := m.clause(own.Callable, text); made != nil {
				clauses = append(clauses, made)
			}
		}
		return clauses
	}
	copied.Requires, copied.Ensures = with(own.Requires, requires), with(own.Ensures, ensures)
	g := claimOn(&copied)
	g.asked, g.effort = own == m.from.own.goal.claim, amending
	return g
}

// attempt returns nil if the search has reached its limits, or if no call meets the goal's preconditions.
func (m *mender) attempt(g goal) *Attempt {
	if m.left--; m.left < 0 || m.err != nil || m.ctx.Err() != nil {
		return nil
	}
	a, err := m.from.prover.prepareClaim(m.ctx, g)
	if m.ctx.Err() == nil {
		m.err = err
	}
	if err != nil || a.wasStopped() || a.calls == noCall || a.own.vacuous {
		return nil
	}
	return a
}

func (m *mender) try(typing map[string]project.Type, requires []string) amended {
	return amended{m.attempt(m.goal(m.from.own.goal.claim, typing, requires, nil)), typing, requires}
}

// weightOfUnmodelled is how many other unproved obligations count as much as a step that has no model.
const weightOfUnmodelled = 100

// distance ranks attempts by how far they are from a proof.
func (a amended) distance() int {
	switch {
	case a.Attempt == nil || a.own.unsupported != nil:
		return math.MaxInt
	case a.own.product != nil:
		return 0
	case len(a.own.unmet) == 0:
		return math.MaxInt - 1
	}
	return len(a.own.unmet) + weightOfUnmodelled*count(a.own.unmet, isUnmodelled)
}

func count[T any](items []T, test func(T) bool) (n int) {
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

// withTypes returns the attempt that gets furthest with likely types for the parameters that have none.
func (m *mender) withTypes(best amended) amended {
	if best.own.unsupported == nil && !slices.ContainsFunc(best.own.unmet, isUnmodelled) {
		return best
	}
	type scored struct {
		typing     map[string]project.Type
		unmodelled int
	}
	var ranked []scored
	for _, typing := range m.typings() {
		ranked = append(ranked, scored{typing, m.unmodelled(typing)})
	}
	slices.SortStableFunc(ranked, func(a, b scored) int { return cmp.Compare(a.unmodelled, b.unmodelled) })
	for _, one := range ranked[:min(len(ranked), mostTypingsKept)] {
		if best.distance() == 0 || one.unmodelled == math.MaxInt {
			break
		}
		for _, name := range slices.Sorted(maps.Keys(one.typing)) {
			fewer := maps.Clone(one.typing)
			if delete(fewer, name); one.unmodelled == 0 && m.unmodelled(fewer) == 0 {
				one.typing = fewer
			}
		}
		// Only a proof, or a step that gains a model, outweighs a likelier typing.
		tried := m.try(one.typing, nil)
		if tried.distance() == 0 || tried.distance()/weightOfUnmodelled < best.distance()/weightOfUnmodelled {
			best = tried
		}
	}
	return best
}

// unmodelled counts the steps that have no model under some types, without asking Z3.
func (m *mender) unmodelled(typing map[string]project.Type) int {
	p, g := m.from.prover, m.goal(m.from.own.goal.claim, typing, nil, nil)
	encoding, err := contracts.Lower(p.encoder, g.pair.New, p.claimsOf(g), p.checkOptions(m.ctx, g))
	if err != nil {
		return math.MaxInt
	}
	return count(encoding.Obligations, contracts.Obligation.IsUnmodelled)
}

// typings returns ways to type all the parameters that have no type, the likeliest first.
func (m *mender) typings() []map[string]project.Type {
	own := m.from.own.goal.claim
	type ranked struct {
		typing map[string]project.Type
		rank   int
	}
	all := []ranked{{}}
	for i, param := range own.Callable.Node.Params() {
		declared, isGiven := own.Types[param.Name]
		if !isGiven {
			declared = own.Callable.Module.Annotation(param.Annotation)
		}
		candidates := usage.Candidates(own.Callable, i, declared)
		if len(candidates) == 0 || param.Kind.Stars() != "" ||
			encode.IsReceiver(own.Callable, i) || m.from.prover.assumptions.HasType(param.Name) {
			continue
		}
		var longer []ranked
		for rank, t := range candidates {
			for _, before := range all {
				typing := map[string]project.Type{param.Name: t}
				maps.Copy(typing, before.typing)
				longer = append(longer, ranked{typing, before.rank + rank})
			}
		}
		slices.SortStableFunc(longer, func(a, b ranked) int { return a.rank - b.rank })
		all = longer[:min(len(longer), mostTypings)]
	}
	var typings []map[string]project.Type
	for _, one := range all {
		if one.typing != nil {
			typings = append(typings, one.typing)
		}
	}
	return typings
}

// withPreconditions adds each of the usual conditions that leaves fewer obligations unproved.
func (m *mender) withPreconditions(best amended) amended {
	if len(best.own.unmet) == 0 {
		return best
	}
	operands := best.operands()
	tried := map[string]bool{}
	add := func(conditions ...string) {
		key := strings.Join(conditions, "\n")
		if len(conditions) == 0 || best.distance() == 0 || tried[key] {
			return
		}
		tried[key] = true
		if next := m.try(best.types, slices.Concat(best.requires, conditions)); next.distance() < best.distance() {
			best = next
		}
	}
	for _, condition := range usage.Present(operands) {
		add(condition)
	}
	if slices.ContainsFunc(best.own.unmet, isUnmodelled) { // any other condition would only steer round that code
		return best
	}
	own := best.own.goal.claim.Callable
	for _, o := range best.own.unmet {
		if o.Path == own.Module.Path {
			for _, guard := range usage.Guards(own, o.Line, operands) {
				add(guard)
			}
		}
	}
	guarded := best
	add(usage.NotNegative(operands)...)
	for _, condition := range usage.Preconditions(operands) {
		add(condition)
	}
	if best.distance() > 0 { // without a proof, nothing speaks for a condition that the code does not suggest
		return guarded
	}
	return m.simplified(best)
}

// simplified drops the conditions that are not needed, and joins n != 0 and n >= 0.
func (m *mender) simplified(best amended) amended {
	m.left = max(m.left, len(best.requires)+1)
	for i := len(best.requires) - 1; i >= 0 && len(best.requires) > 1; i-- {
		fewer := m.try(best.types, slices.Delete(slices.Clone(best.requires), i, i+1))
		if fewer.distance() <= best.distance() {
			best = fewer
		}
	}
	var joined []string
	for _, condition := range best.requires {
		if n, found := strings.CutSuffix(condition, " != 0"); found && slices.Contains(best.requires, n+" >= 0") {
			joined = append(joined, n+" > 0")
		} else if !slices.Contains(best.requires, strings.TrimSuffix(condition, " >= 0")+" != 0") {
			joined = append(joined, condition)
		}
	}
	if len(joined) < len(best.requires) {
		if shorter := m.try(best.types, joined); shorter.distance() <= best.distance() {
			return shorter
		}
	}
	return best
}

// operands returns the parameters, and those of their attributes that the callable names.
func (a amended) operands() (all []usage.Operand) {
	own, inference := a.own.goal.claim.Callable, types.Inference{Premises: hopeful{}}
	for _, input := range a.own.encoding.Inputs {
		if input.Kind.Stars() == "" {
			all = append(all, usage.Operand{Text: input.Name, Type: input.Type.Annotation()})
		}
		own.Node.Walk(func(n *pyast.Node) bool {
			if !n.Is(pyast.Attribute) || n.Value().ID() != input.Name || input.Type.Class == nil {
				return true
			}
			text := own.Module.SourceOf(n)
			if !slices.ContainsFunc(all, func(o usage.Operand) bool { return o.Text == text }) {
				t := inference.Field(input.Type.Class, n.Attr(), types.OnEntry)
				all = append(all, usage.Operand{Text: text, Type: t.Annotation()})
			}
			return true
		})
	}
	return all
}

// hopeful guesses that an attribute whose type only its writers show is a counter, unless it is declared.
type hopeful struct{ types.Trusting }

func (hopeful) Written(_ *project.Class, name string, _ []project.Site) *types.Type {
	if project.IsPrivate(name) {
		return types.IntType
	}
	return types.NeverType
}

// takesInstance reports whether a callable is a method that is called on a finished instance.
func takesInstance(c *project.Callable) bool {
	return len(c.Node.Params()) > 0 && encode.IsReceiver(c, 0) && !encode.TakesClass(c, 0) &&
		c.Node.Name() != "__init__"
}

// signature lists the types that were added, as --assume takes them.
func (a amended) signature() string {
	var typed []string
	for _, param := range a.own.goal.claim.Callable.Node.Params() {
		if t, isTyped := a.types[param.Name]; isTyped {
			typed = append(typed, param.Name+": "+t.String())
		}
	}
	return strings.Join(typed, ", ")
}

// describe names what was added, and spells it.
func (m *mender) describe(a amended) *result.Missing {
	missing := &result.Missing{Kind: result.MissingTypes, Proved: true}
	var named []string
	if len(a.types) > 0 {
		named, missing.Types = append(named, "types"), a.signature()
	}
	if len(a.requires) > 0 {
		conjuncts := slices.Clone(a.requires)
		for i := 0; i < len(conjuncts) && len(conjuncts) > 1; i++ {
			conjuncts[i] = usage.Conjunct(conjuncts[i])
		}
		condition := strings.Join(conjuncts, " and ")
		missing.Kind, missing.Clause = result.MissingPrecondition, "#@ requires "+condition
		if a.best != nil && m.mayBeInvariant(a, condition) {
			missing.Kind, missing.Clause = result.MissingClassInvariant, "#@ invariant "+condition
		}
		named = append(named, "a "+missing.Kind)
	}
	missing.Text = strings.Join(named, " and ")
	return missing
}

// mayBeInvariant reports whether a method's precondition speaks only of self, is kept by the method, and is not one
// that the constructor surely breaks.
func (m *mender) mayBeInvariant(a amended, condition string) bool {
	own := m.from.own.goal.claim
	c := own.Callable
	if !takesInstance(c) || c.Node.Params()[0].Name != "self" {
		return false
	}
	read := m.clause(c, condition)
	readsOther := func(n *pyast.Node) bool { return n.ID() != "self" && slices.Contains(read.Names, n.ID()) }
	if read == nil || read.Lambda.BodyExpr().Any(readsOther) {
		return false
	}
	m.left = max(m.left, 2)
	if kept := m.attempt(m.goal(own, a.types, a.requires, []string{condition})); kept == nil || kept.best == nil {
		return false
	}
	found, _ := c.Class.Lookup("__init__")
	constructor, isWritten := found.(*project.Callable)
	if !isWritten || m.from.prover.contractOf(constructor) == nil {
		return true
	}
	broken := m.attempt(m.goal(m.from.prover.contractOf(constructor), nil, nil, []string{"not (" + condition + ")"}))
	return broken == nil || broken.best == nil
}
