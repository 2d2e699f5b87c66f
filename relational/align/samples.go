package align

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/relational/prover/smt"
)

// Most candidates are false on the first input that one tries, and trying is far cheaper than asking Z3.
// So the search carries samples along: states that the machines reach on made-up inputs, where
// each uninterpreted operation is some fixed function of its operands.

// The limits of sampling.
const (
	sampleCount   = 28
	mostAtNode    = 600   // samples that pass one node
	mostKept      = 80    // of those, to answer questions in place of Z3
	sampleEffort  = 20000 // for one evaluation
	longestSample = 5     // items of a list
)

// sample gives constants to the inputs and to a node's variables. It also remembers what was computed from them.
type sample = term.Subst

var errNoSample = errors.New("no value can be made up for this operation")

// sampler makes up inputs, and the results of uninterpreted operations.
type sampler struct {
	numbers  []int64
	letters  []rune
	contents map[*term.Term]*term.Term // of the lists among the inputs
	tags     map[string]term.Tag       // that the code assumes of an operation's result, or of its items
	effects  map[*term.Term]string     // for each made-up world, the operation that led to it
	spelled  map[*term.Term]*term.Term // remembers spelledOut
	rounding bool                      // whether rounded arithmetic obeys its laws
}

func newSampler(problem Problem) *sampler {
	s := &sampler{
		letters:  []rune("ab"),
		contents: map[*term.Term]*term.Term{},
		tags:     map[string]term.Tag{},
		effects:  map[*term.Term]string{},
		spelled:  map[*term.Term]*term.Term{},
	}
	var assumed, computed []*term.Term
	for _, point := range slices.Concat(problem.Old.Points, problem.New.Points) {
		if !point.IsEnd() {
			assumed, computed = append(assumed, point.Assumed), append(computed, point.Terms()...)
		}
	}
	for _, t := range term.Subterms(assumed...) {
		if t.Op == term.OpIs {
			s.tags[s.origin(t.Args[0])] = t.Tag
		}
	}
	for _, t := range term.Subterms(computed...) {
		if text, ok := t.Runes(); ok && len(text) <= 2 {
			s.letters = append(s.letters, text...)
		}
		if t.Int != nil && t.Int.BitLen() < 16 && t.Int.BitLen() > 2 {
			s.numbers = append(s.numbers, max(t.Int.Int64(), -t.Int.Int64()))
		}
	}
	return s
}

// origin names the operation that a value comes from.
func (s *sampler) origin(t *term.Term) string {
	switch t.Op {
	case term.OpResult:
		return s.origin(t.Args[0])
	case term.OpAt:
		return s.origin(t.Args[0]) + "[]"
	}
	return cmp.Or(s.effects[t], t.Name)
}

// inputs makes up the arguments of some calls.
func (s *sampler) inputs(problem Problem) []sample {
	random := rand.New(rand.NewPCG(1, 2))
	samples := make([]sample, sampleCount)
	for i := range samples {
		made := sample{}
		for _, v := range problem.Old.Func.Inputs {
			made[v] = term.Zero(v.Sort)
		}
		for _, input := range problem.Inputs {
			value := s.value(random, input.Type)
			if input.Value.Op == term.OpBox && input.Value != term.None {
				value = term.Unbox(input.Value.Tag, value)
			}
			if made[input.Var] != nil && input.Var.Sort == value.Sort {
				made[input.Var] = value
			}
		}
		samples[i] = made
	}
	return samples
}

func (s *sampler) number(random *rand.Rand) *term.Term {
	switch kind := random.IntN(8); {
	case kind == 0:
		return term.Int(-random.Int64N(4))
	case kind == 1:
		return term.Int(random.Int64N(60))
	case kind == 2 && len(s.numbers) > 0:
		return term.Int(s.numbers[random.IntN(len(s.numbers))] + random.Int64N(5) - 1)
	}
	return term.Int(random.Int64N(8))
}

func (s *sampler) items(random *rand.Rand, longest int, t *types.Type) *term.Term {
	items := make([]*term.Term, random.IntN(longest+1))
	for i := range items {
		items[i] = s.value(random, t)
	}
	return term.Display(items...)
}

func (s *sampler) value(random *rand.Rand, t *types.Type) *term.Term {
	if t == types.CodePointType {
		return term.Box(term.TagInt, term.Int(int64(s.letters[random.IntN(len(s.letters))])))
	}
	switch t.Kind {
	case types.None:
		return term.None
	case types.Bool:
		return term.Box(term.TagBool, term.Bool(random.IntN(2) == 0))
	case types.Int:
		return term.Box(term.TagInt, s.number(random))
	case types.Float:
		return term.Box(term.TagFloat, term.Int(term.FloatCode(float64(random.IntN(9)-2))))
	case types.Str:
		return term.Box(term.TagStr, s.items(random, 3, types.CodePointType))
	case types.Bytes:
		octets := slices.Clone(s.items(random, longestSample, types.CodePointType).Args)
		for i := range octets {
			if random.IntN(2) == 0 {
				octets[i] = term.Box(term.TagInt, term.Int(random.Int64N(256)))
			}
		}
		return term.Box(term.TagBytes, term.Display(octets...))
	case types.Union:
		return s.value(random, t.Args[random.IntN(len(t.Args))])
	case types.Tuple:
		item := types.UnknownType
		if len(t.Args) > 0 {
			item = t.Args[0]
		}
		return term.Box(term.TagTuple, s.items(random, longestSample, item))
	case types.FixedTuple:
		items := make([]*term.Term, len(t.Args))
		for i, part := range t.Args {
			items[i] = s.value(random, part)
		}
		return term.Box(term.TagTuple, term.Display(items...))
	}
	object := term.Object(fmt.Sprint(random.Uint64()))
	if t.Kind == types.List {
		s.contents[object] = s.items(random, longestSample, t.Args[0])
	}
	return object
}

var kindOfTag = map[term.Tag]types.Kind{
	term.TagBool: types.Bool, term.TagInt: types.Int, term.TagFloat: types.Float,
	term.TagStr: types.Str, term.TagBytes: types.Bytes, term.TagTuple: types.Tuple,
}

// typeFrom returns the type that the code assumes of what comes from an origin.
func (s *sampler) typeFrom(origin string, otherwise *types.Type) *types.Type {
	if tag, ok := s.tags[origin]; ok && tag != term.TagNone {
		return types.Of(kindOfTag[tag])
	}
	return otherwise
}

// answer is the oracle: the same operation on the same constants always has the same result.
func (s *sampler) answer(t *term.Term) (*term.Term, error) {
	random := rand.New(rand.NewPCG(t.Hash(), 0))
	switch {
	case t.Field != "" && t.Op != term.OpEffect, t.Sort == term.MapSort: // these obey laws that a hash does not
		return nil, errNoSample
	case s.rounding && smt.Rounds(t): // and so does this
		return nil, errNoSample
	case t.Op == term.OpEffect:
		world := term.Instant(fmt.Sprint(t.Name, "\x00", t.Hash()))
		s.effects[world] = t.Name
		return world, nil
	case t.Op == term.OpRaised || t.Op == term.OpFails:
		return term.False, nil
	case t.Sort == term.BoolSort:
		return term.Bool(t.Name == considered || random.IntN(2) == 0), nil
	case t.Sort == term.IntSort:
		return s.number(random), nil
	case t.Sort == term.ValSort:
		return s.value(random, s.typeFrom(s.origin(t), types.UnknownType)), nil
	case len(t.Args) == 2 && s.contents[t.Args[1]] != nil:
		return s.contents[t.Args[1]], nil
	}
	return s.items(random, 3, s.typeFrom(s.origin(t)+"[]", types.CodePointType)), nil
}

// eval returns a term's value in a sample, or nil if that is not known.
func (s *sampler) eval(t *term.Term, at sample) *term.Term {
	evaluator := term.Evaluator{Steps: sampleEffort, Oracle: s.answer}
	value, _ := evaluator.Eval(t, at)
	return value
}

// spelledOut returns a candidate with each quantifier over ints replaced by its instances for the indices that samples
// have.
func (s *sampler) spelledOut(t *term.Term) *term.Term {
	if s.spelled[t] != nil {
		return s.spelled[t]
	}
	instances := term.Subst{}
	for _, part := range term.Subterms(t) {
		if part.Op != term.OpForall || part.Args[0].Sort != term.IntSort {
			continue
		}
		vars, body, _ := part.Quantified()
		for _, v := range vars {
			each := make([]*term.Term, longestSample+1)
			for k := range each {
				each[k] = term.Subst{v: term.Int(int64(k))}.Apply(body)
			}
			body = term.And(each...)
		}
		instances[part] = body
	}
	s.spelled[t] = instances.Apply(t)
	return s.spelled[t]
}

// all returns the values of the terms, or nil unless each is known.
func (s *sampler) all(terms []*term.Term, at sample) []*term.Term {
	values := make([]*term.Term, len(terms))
	for i, t := range terms {
		values[i] = s.eval(t, at)
		if values[i] == nil {
			return nil
		}
	}
	return values
}

// meets reports whether the facts surely hold in a sample.
func (s *sampler) meets(at sample, facts []*term.Term) bool {
	return !slices.ContainsFunc(facts, func(fact *term.Term) bool { return s.eval(fact, at) != term.True })
}

// propagateSamples takes the samples through the moves that are known, and weakens each invariant to hold of those that
// reach it.
func (s *search) propagateSamples() {
	for moved := true; moved; {
		moved = false
		for _, n := range s.nodes {
			waiting := n.waiting
			n.waiting = nil
			for _, at := range waiting {
				way := slices.IndexFunc(n.exits, func(p *path) bool { return s.sampler.meets(at, p.facts) })
				if way < 0 || n.exits[way].to == nil { // a weaker invariant may yet lead it to a node
					n.waiting = append(n.waiting, at)
				} else if s.forwardSample(at, n.exits[way]) {
					moved = true
				}
			}
		}
	}
}

// forwardSample takes a sample along a path, and reports whether a node took it.
func (s *search) forwardSample(at sample, p *path) bool {
	if p.to.passed >= mostAtNode {
		return false
	}
	inputs := slices.Concat(s.machines[oldSide].Func.Inputs, p.to.kept)
	values := s.sampler.all(slices.Concat(inputs, p.args[oldSide], p.args[newSide]), at)
	if values == nil {
		return false
	}
	next, inv := term.Bind(slices.Concat(inputs, varsAt(p.points)), values), p.to.invariant
	p.to.waiting = append(p.to.waiting, next)
	p.to.passed++
	if len(p.to.samples) < mostKept {
		p.to.samples = append(p.to.samples, next)
	}
	truths := make([]*term.Term, len(inv.candidates))
	for i, candidate := range inv.candidates {
		truths[i] = term.Bool(s.sampler.eval(s.sampler.spelledOut(candidate), next) != term.False)
	}
	if inv.weakenTo(truths, s.sampler.all(inv.tracked, next)) {
		s.enqueue(p.to)
	}
	return true
}
