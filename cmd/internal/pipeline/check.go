package pipeline

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"asbefore/cmd/internal/pyright"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python"
	"asbefore/internal/result"
	"asbefore/relational/prover/backend"
)

// Gate says how Check looks at types.
type Gate struct {
	Off          bool
	Basedpyright string // the executable; by default the one on PATH or beside the interpreter
}

// Check reads the contracts that Verify would, runs the type checker, and says what each back end admits. It starts no prover.
// If only the type checker could not be run, it returns the rest of the report with the error.
func Check(ctx context.Context, options Options, claims Claims, gate Gate) (*result.Inspection, error) {
	v := newVerification(ctx, options)
	defer v.close()
	tree, err := v.read(ctx, options, claims)
	if tree != nil {
		defer tree.Close()
	}
	malformed, isMalformed := errors.AsType[contract.Malformed](err)
	if err != nil && !isMalformed {
		return nil, cmp.Or(ctx.Err(), err)
	}
	files, _, err := v.selection(tree)
	if err != nil {
		return nil, err
	}
	modules := slices.SortedFunc(maps.Keys(files), func(a, b *project.Module) int { return cmp.Compare(a.Path, b.Path) })
	report := &result.Inspection{Schema: result.Schema, Python: pythonVersion(v.python), Problems: v.problems(modules, malformed)}
	if report.Results, err = v.admissions(ctx); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if !gate.Off {
		err = v.checkTypes(ctx, gate, tree.Root, modules, report)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	slices.SortStableFunc(report.Problems, func(a, b result.Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column)
	})
	report.Problems = slices.Compact(report.Problems)
	return report, err
}

// problems adds, to the malformed contracts at which reading stopped, those of the other modules, and their syntax errors.
func (v *verification) problems(modules []*project.Module, malformed contract.Malformed) []result.Problem {
	all := []result.Problem{}
	for _, m := range modules {
		if syntax, ok := errors.AsType[*python.SyntaxError](m.Err); ok {
			all = append(all, result.Problem{Kind: result.SyntaxError, Path: m.Path, Line: max(syntax.Line, 1), Column: 1, Message: syntax.Problem})
		} else if m.Err != nil {
			all = append(all, result.Problem{Kind: result.SyntaxError, Path: m.Path, Line: 1, Column: 1, Message: m.Err.Error()})
		}
		if reader := v.contracts[1]; reader != nil {
			more, _ := errors.AsType[contract.Malformed](reader.Check(m))
			malformed = slices.Concat(malformed, slices.DeleteFunc(more, func(p *contract.Problem) bool { return slices.Contains(malformed, p) }))
		}
	}
	for _, p := range malformed {
		all = append(all, result.Problem{Kind: result.MalformedContract, Path: p.Pos.Path, Line: p.Pos.Line, Column: p.Pos.Col, Message: p.Message})
	}
	return all
}

func (v *verification) checkTypes(ctx context.Context, gate Gate, root string, modules []*project.Module, report *result.Inspection) error {
	executable, err := pyright.Find(gate.Basedpyright, v.python.Executable)
	if err != nil {
		return err
	}
	var files []string
	for _, m := range modules {
		files = append(files, m.Path)
	}
	v.Progress("checking types", 0, 0)
	found, err := pyright.Run(ctx, executable, v.python.Executable, root, files)
	if err == nil {
		report.TypeChecker, report.Problems, report.Notes = found.Checker, append(report.Problems, found.Errors...), found.Notes
	}
	return err
}

func (v *verification) admissions(ctx context.Context) ([]result.Admission, error) {
	tasks := slices.DeleteFunc(slices.Clone(v.tasks), func(t *task) bool { return t.pair == nil })
	refusals := map[*task]string{}
	for _, t := range tasks {
		submit(v.session, t, firstTier, true, always, func(ctx context.Context) (refusal error, _ error) {
			prover, err := v.prover()
			if err != nil {
				return nil, err
			}
			return prover.Admits(ctx, t.pair.New), nil
		}, func(refusal error) {
			if refusal = cmp.Or(refusal, t.trouble); refusal != nil {
				refusals[t] = refusal.Error()
			}
		})
	}
	err := v.queue.run(ctx)
	all := []result.Admission{}
	for _, t := range tasks {
		admission := result.Admission{Callable: result.Callable{Path: t.Path, Name: t.Name, Line: t.Line}, Contract: t.Contract}
		for _, name := range backend.Names {
			if len(v.Backends) == 0 || slices.Contains(v.Backends, name) {
				admission.Backends = append(admission.Backends, answerOf(name, v.claimOf(t), refusals[t]))
			}
		}
		all = append(all, admission)
	}
	return all, err
}

// sidecarKinds gives the language of each back end that reads sidecars.
var sidecarKinds = map[string]string{"dafny": "dfy", "lean": "lean"}

// answerOf says whether a back end admits a contract. The refusal is why it does not lower, or "".
func answerOf(name string, c *contract.Contract, refusal string) result.Answer {
	kind := sidecarKinds[name]
	sidecar, hasSidecar := c.Sidecars[kind]
	isDefined := func(word string) bool {
		return regexp.MustCompile(`\b(predicate|function|lemma|theorem|def|abbrev)\s+(method\s+|\{:[^}]*\}\s*)*` + regexp.QuoteMeta(word) + `([^\w']|$)`).MatchString(sidecar.Text)
	}
	predicates, lemmas := sidecarUses(c)
	missing := strings.Join(slices.DeleteFunc(predicates, isDefined), ", ")
	switch {
	case refusal != "":
	case missing == "":
		answer := result.Answer{Backend: name, Admits: true}
		answer.Ignores = append(answer.Ignores, slices.DeleteFunc(lemmas, isDefined)...)
		return answer
	case kind == "":
		refusal = "ghost() needs " + missing + " from a sidecar, and this back end reads none"
	case hasSidecar:
		refusal = "ghost() needs " + missing + ", which " + sidecar.Path + " does not define"
	default:
		refusal = "ghost() needs " + missing + ", and there is no " + strings.TrimSuffix(c.Callable.Module.Path, ".py") + ".proofs." + kind
	}
	return result.Answer{Backend: name, Reason: refusal}
}

// sidecarUses returns the predicates and the lemmas that a contract names.
func sidecarUses(c *contract.Contract) (predicates, lemmas []string) {
	for _, clause := range c.Clauses() {
		predicates = append(predicates, c.Ghosts(clause)...)
	}
	for _, proof := range c.Proofs() {
		lemmas = append(lemmas, proof.Lemma)
	}
	return slices.Compact(slices.Sorted(slices.Values(predicates))), slices.Compact(slices.Sorted(slices.Values(lemmas)))
}
