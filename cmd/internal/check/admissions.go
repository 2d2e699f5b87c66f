package check

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"asbefore/cmd/internal/failsafe"
	"asbefore/cmd/internal/workspace"
	"asbefore/history/edits"
	"asbefore/internal/contract"
	"asbefore/internal/result"
	"asbefore/relational/prover/backend"
)

// admissions lowers each callable with its contract, and says which back ends could check the outcome.
func admissions(ctx context.Context, w *workspace.Workspace, subjects []workspace.Subject) ([]result.Admission, error) {
	subjects = slices.DeleteFunc(slices.Clone(subjects), func(s workspace.Subject) bool { return s.Contract == nil })
	all := make([]result.Admission, len(subjects))
	if len(subjects) == 0 {
		return all, nil
	}
	ledger, err := edits.Compare(w.New, w.New)
	if err != nil {
		return nil, err
	}
	prover, err := w.NewProver(ledger, nil)
	if err != nil {
		return nil, err
	}
	return all, w.InParallel(ctx, "reading contracts", len(subjects), func(ctx context.Context, i int) error {
		ctx, cancel := context.WithTimeout(ctx, w.Timeout)
		defer cancel()
		c := subjects[i].Contract
		_, refusal := failsafe.Within(ctx, func() (any, error) { return nil, prover.Admits(ctx, c.Callable) })
		all[i] = admission(c, refusal, w.Backends)
		return nil
	})
}

// admission has an answer for each of the back ends that were named, or else for all.
// The refusal is why the contract does not lower, or nil.
func admission(c *contract.Contract, refusal error, named []string) result.Admission {
	callable := result.Callable{Path: c.Callable.Module.Path, Name: c.Callable.Name, Line: max(c.Callable.Node.Line, 1)}
	a := result.Admission{Callable: callable, Contract: workspace.Clauses(c)}
	for _, name := range backend.Names {
		switch {
		case len(named) > 0 && !slices.Contains(named, name):
		case refusal != nil:
			a.Backends = append(a.Backends, result.Answer{Backend: name, Reason: refusal.Error()})
		default:
			a.Backends = append(a.Backends, answerOf(name, c))
		}
	}
	return a
}

// sidecarKinds gives the language of each back end that reads sidecars.
var sidecarKinds = map[string]string{"dafny": "dfy", "lean": "lean"}

// declaration matches the head of a declaration in Dafny or Lean, and captures its name. This only forecasts what the
// prover will find when it reads the sidecar: no verdict rests on it.
var declaration = regexp.MustCompile(
	`\b(?:predicate|function|lemma|theorem|def|abbrev)\s+(?:method\s+|\{:[^}]*\}\s*)*([\pL\pN_']+)`)

// answerOf says whether a back end's sidecar defines what a contract needs.
func answerOf(name string, c *contract.Contract) result.Answer {
	kind := sidecarKinds[name]
	sidecar, hasSidecar := c.Sidecars[kind]
	declared := map[string]bool{}
	for _, match := range declaration.FindAllStringSubmatch(sidecar.Text, -1) {
		declared[match[1]] = true
	}
	isDeclared := func(name string) bool { return declared[name] }
	predicates, lemmas := sidecarUses(c)
	missing := slices.DeleteFunc(predicates, isDeclared)
	needs := "ghost() needs " + strings.Join(missing, ", ")
	answer := result.Answer{Backend: name}
	switch {
	case len(missing) == 0:
		answer.Admits = true
		answer.Ignores = append(answer.Ignores, slices.DeleteFunc(lemmas, isDeclared)...)
	case kind == "":
		answer.Reason = needs + " from a sidecar, and this back end reads none"
	case hasSidecar:
		answer.Reason = needs + ", which " + sidecar.Path + " does not define"
	default:
		stem := strings.TrimSuffix(c.Callable.Module.Path, ".py")
		answer.Reason = needs + ", and there is no " + stem + ".proofs." + kind
	}
	return answer
}

// sidecarUses returns the predicates and the lemmas that a contract names.
func sidecarUses(c *contract.Contract) (predicates, lemmas []string) {
	for _, clause := range c.Clauses() {
		predicates = append(predicates, c.Ghosts(clause)...)
	}
	for _, proof := range c.Proofs() {
		lemmas = append(lemmas, proof.Lemma)
	}
	slices.Sort(predicates)
	slices.Sort(lemmas)
	return slices.Compact(predicates), slices.Compact(lemmas)
}
