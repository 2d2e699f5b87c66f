package witness

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
	"asbefore/internal/steps"
	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// contracts are the contracts that the worker checks, and what the search has learnt of their preconditions.
type contracts struct {
	reader     *contract.Reader
	clauses    []*contract.Expr // by the ID that the worker knows them by, less one
	nearMisses []*entry         // excluded cases that met the most preconditions
	met        int              // how many those met
}

// verification is the state of a search that checks one version against its contract.
type verification struct {
	lines   map[int]bool  // of the target
	slow    *snippet.Case // the simplest small case that did not finish
	excused string        // a call that failed only for what may be an argument of the wrong sort
}

// Against returns the search for a run that breaks a contract. The reader gives those of the callees.
// The Searcher's two revisions must be one.
func (s *Searcher) Against(c *contract.Contract, reader *contract.Reader) *Search {
	search := s.For(c.Callable, c.Callable)
	search.contracts, search.verifying = &contracts{reader: reader}, &verification{lines: map[int]bool{}}
	for line := c.Callable.Node.Line + 1; line <= c.Callable.Node.EndLine; line++ {
		search.verifying.lines[line] = true
	}
	search.modules[oldSide].Unguarded, search.modules[oldSide].NaginiNames = true, project.NaginiNames
	search.modules[oldSide].Verifying = true
	search.assumeTypes(c)
	search.targets[oldSide].Contracts = []worker.Contract{search.contracts.encode(c, true)}
	return search
}

// HoldTo has a search against a contract also look for an int that does not fit so many bits, unless that is 0.
func (s *Search) HoldTo(width int) { s.targets[oldSide].Width = width }

// watchInts has the functions of some files keep to the width, and offers the ints at its ends as inputs.
func (s *Search) watchInts(paths []string) {
	target := &s.targets[oldSide]
	if target.Width == 0 {
		return
	}
	target.Measured = paths
	limit := new(big.Int).Lsh(big.NewInt(1), uint(target.Width-1))
	greatest := new(big.Int).Sub(limit, big.NewInt(1))
	for _, n := range []*big.Int{greatest, new(big.Int).Neg(limit), new(big.Int).Rsh(limit, 1)} {
		s.gen.Constant(inputs.Changed, snippet.New(snippet.Int, n.String()))
	}
}

func (s *Search) assumeTypes(c *contract.Contract) {
	types := s.targets[oldSide].Types
	for name, given := range c.Types {
		types[name] = cmp.Or(types[name], given.String())
	}
}

func (k *contracts) encodeAll(clauses ...*contract.Expr) (encoded []worker.Clause) {
	for _, e := range clauses {
		if e != nil {
			k.clauses = append(k.clauses, e)
			encoded = append(encoded, worker.Clause{
				ID: len(k.clauses), Text: e.Text, Python: e.Python, Names: e.Names, Invariant: e.Invariant,
			})
			encoded[len(encoded)-1].Olds = k.encodeAll(e.Olds...)
		}
	}
	return encoded
}

// preconditions gives the worker only what a contract demands of a caller.
func (k *contracts) preconditions(c *contract.Contract) worker.Contract {
	encoded := worker.Contract{
		Path: c.Callable.Module.Path, Line: c.Callable.Node.Line, Requires: k.encodeAll(c.Requires...),
	}
	if class := c.Callable.Class; class != nil {
		encoded.Class = class.Name[strings.LastIndexByte(class.Name, '.')+1:]
	}
	for _, spec := range c.Specs {
		encoded.Specs = append(encoded.Specs, spec.Python)
	}
	return encoded
}

// encode gives a contract to the worker. Of a callee's, only the preconditions are checked.
func (k *contracts) encode(c *contract.Contract, whole bool) worker.Contract {
	encoded := k.preconditions(c)
	for _, n := range inOrder(c.Asserts) {
		encoded.Asserts = append(encoded.Asserts, worker.Claim{
			Line: n.Line, Col: n.Col, Clauses: k.encodeAll(c.Asserts[n]),
		})
	}
	for _, n := range inOrder(c.Erased) {
		encoded.Erased = append(encoded.Erased, worker.Claim{Line: n.Line, Col: n.Col})
	}
	if whole {
		encoded.Ensures, encoded.Declared = k.encodeAll(c.Ensures...), k.encodeAll(c.Declared)
		if c.Cost != nil {
			encoded.Cost, encoded.Prices = k.encodeAll(c.Cost), steps.Prices
		}
		for _, n := range inOrder(c.Accesses) {
			encoded.Accesses = append(encoded.Accesses, worker.Claim{
				Line: n.Line, Col: n.Col, Clauses: k.encodeAll(c.Accesses[n]),
			})
		}
		for _, n := range inOrder(c.Loops) {
			encoded.Loops = append(encoded.Loops, worker.Claim{
				Line: n.Line, Col: n.Col, Clauses: k.encodeAll(c.Loops[n].Invariants...),
			})
		}
	}
	return encoded
}

func inOrder[T any](byNode map[*pyast.Node]T) []*pyast.Node {
	return slices.SortedFunc(maps.Keys(byNode), func(a, b *pyast.Node) int {
		return cmp.Or(a.Line-b.Line, a.Col-b.Col)
	})
}

// addCalleeContracts adds the contracts of the modules that the target reaches, or whose classes its arguments have.
func (s *Search) addCalleeContracts() error {
	p, survey, target := s.old.Module.Project, s.surveys[oldSide], &s.targets[oldSide]
	paths := []string{target.Path}
	for _, extent := range survey.Reach {
		paths = append(paths, extent.Path)
	}
	for name := range survey.Classes {
		if module, _, _ := strings.Cut(name, ":"); p.Import(module) != nil {
			paths = append(paths, p.Import(module).Path)
		}
	}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	s.watchInts(paths)
	for _, path := range paths {
		if m := p.Module(path); m == nil || !s.contracts.reader.Has(m) {
			continue
		}
		for _, callable := range p.Module(path).Callables() {
			c, err := s.contracts.reader.Of(callable)
			if err != nil {
				return err
			}
			switch {
			case callable == s.old:
			case slices.ContainsFunc(target.Contracts, func(known worker.Contract) bool { // from an earlier tier
				return known.Path == path && known.Line == callable.Node.Line
			}):
			case s.verifying == nil && len(c.Requires) > 0:
				target.Contracts = append(target.Contracts, s.contracts.preconditions(c))
			case s.verifying != nil && len(c.Requires)+len(c.Ensures)+len(c.Asserts)+len(c.Erased) > 0:
				target.Contracts = append(target.Contracts, s.contracts.encode(c, false))
			}
		}
	}
	if s.verifying == nil && len(s.contracts.clauses) == 0 { // nothing is demanded, so nothing need be checked
		target.Contracts, s.contracts = nil, nil
	}
	target.StandIns = len(s.workers[[2]int{oldSide, 0}].Supplied) > 0
	for _, survey := range s.surveys[:s.sides()] {
		for _, n := range survey.Bounds {
			s.gen.Constant(inputs.Changed, n)
		}
	}
	return nil
}

// keepNearMiss keeps an excluded case if none has come nearer to meeting the preconditions.
func (s *Search) keepNearMiss(r run) {
	k := s.contracts
	if k == nil || r.old.Status != worker.Excluded || !r.Direct || r.old.Met < k.met {
		return
	}
	if r.old.Met > k.met {
		k.met, k.nearMisses, s.lastCoverage = r.old.Met, nil, s.work
	}
	if len(k.nearMisses) < 6 {
		k.nearMisses = append(k.nearMisses, &entry{Case: r.Case, weight: 1})
	}
}

// forPreconditions makes a case that is likelier than most to meet the preconditions.
func (s *Search) forPreconditions() snippet.Case {
	g, near := s.gen, s.corpus.entries
	if len(near) == 0 || g.IntN(8) == 0 {
		near = s.contracts.nearMisses
	}
	if len(near) == 0 || g.IntN(4) == 0 {
		return g.Reshape(g.Fresh(true), true)
	}
	c := near[g.IntN(len(near))].Case
	if len(s.corpus.entries) == 0 && g.IntN(3) == 0 {
		return g.Mutate(c, c)
	}
	return g.Reshape(c, false)
}
