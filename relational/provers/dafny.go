package provers

import (
	"context"
	"fmt"
	"regexp"

	"asbefore/internal/cache"
	"asbefore/internal/result"
	"asbefore/relational/product"
	"asbefore/relational/provers/backend"
	"asbefore/relational/provers/dafny"
	"asbefore/relational/provers/dafny/dafnyprint"
)

// dafnyBackend joins Dafny's printer to its driver.
type dafnyBackend struct{ *dafny.Dafny }

func findDafny(ctx context.Context, options Options) (backend.Backend, error) {
	d, err := locateDafny(ctx, options)
	if err != nil {
		return nil, err
	}
	if d.Z3 = options.Z3; options.Cache != nil {
		d.Native = options.Cache.Folder(nativeFolder)
	}
	return dafnyBackend{d}, nil
}

// locateDafny starts Dafny to ask for its version, unless the cache knows it.
func locateDafny(ctx context.Context, options Options) (*dafny.Dafny, error) {
	if options.Cache == nil {
		return dafny.Find(ctx, options.Dafny)
	}
	files, _ := cache.Installed(Files(options)...)
	key := cache.NewKey("the version of Dafny", files)
	var known struct{ Executable, Version string }
	if options.Cache.Get(key, &known) {
		return dafny.At(known.Executable, known.Version)
	}
	d, err := dafny.Find(ctx, options.Dafny)
	if err == nil {
		known.Executable, known.Version = d.Executable, d.Version
		options.Cache.Put(key, known)
	}
	return d, err
}

// nativeFolder holds Dafny's machine code, within the cache.
const nativeFolder = "dafny-native"

// Prepare does in options.Cache the one-time work that makes Dafny start sooner, and reports whether there was any.
func Prepare(ctx context.Context, options Options) (bool, error) {
	d, err := locateDafny(ctx, options)
	if err != nil && options.DafnyIsOptional() {
		return false, nil
	} else if err != nil || !d.RunsOnMono() {
		return false, err
	}
	return true, options.Cache.PutFolder(nativeFolder, func(folder string) error { return d.CompileNative(ctx, folder) })
}

func (dafnyBackend) Name() string { return backend.Dafny }

func (d dafnyBackend) Print(goal backend.Goal) backend.Evidence {
	program := dafnyprint.NewProgram()
	lemma := program.Add("1", goal.Title, goal.Product)
	return backend.Evidence{
		Files:   map[string]string{dafny.ProductFile: dafny.Render(program.Decls, lemma)},
		Command: "dafny " + d.Options(dafny.Limits{Plain: hasSidecar(goal)}) + " " + dafny.ProductFile,
		Expect:  "0 errors, with no time out and nothing out of resource",
	}
}

func hasSidecar(goal backend.Goal) bool {
	_, has := goal.Product.Sidecars["dfy"]
	return has
}

// Check takes the goals that have a sidecar apart from the rest, since their options differ.
func (d dafnyBackend) Check(ctx context.Context, goals []backend.Goal, limits backend.Limits) ([]backend.Outcome, error) {
	outcomes := make([]backend.Outcome, len(goals))
	for _, plain := range []bool{false, true} {
		program, lemmas, places := dafnyprint.NewProgram(), []string{}, []int{}
		for i, goal := range goals {
			if hasSidecar(goal) == plain {
				lemmas, places = append(lemmas, program.Add(fmt.Sprint(i+1), goal.Title, goal.Product)), append(places, i)
			}
		}
		own := dafny.Limits{PerGoal: limits.PerGoal, Jobs: limits.Jobs, Out: limits.Out, Sandbox: limits.Sandbox, Plain: plain}
		own.Done = func(string) { limits.Finished() }
		verified, err := d.Verify(ctx, program.Decls, lemmas, own)
		if err != nil {
			return outcomes, err
		}
		for k, i := range places {
			v := verified[lemmas[k]]
			outcomes[i] = backend.Outcome{Proved: v.Proved, Why: v.Why, TimedOut: v.TimedOut, Malformed: v.Malformed, Seconds: v.Seconds}
			if v.Proved {
				outcomes[i].Provers = []result.Prover{{Name: "dafny", Version: d.Version, Options: d.Options(own)}}
			} else if hasSidecar(goals[i]) {
				outcomes[i] = blameSidecar(outcomes[i], v.Failed, goals[i].Product.Sidecars["dfy"])
			}
		}
	}
	return outcomes, nil
}

var sidecarName = regexp.MustCompile(`\b` + dafny.SidecarPrefix + `[0-9a-f]+_`)

// blameSidecar words a failure in the user's own declaration as such, with its place.
func blameSidecar(outcome backend.Outcome, failed string, file product.Sidecar) backend.Outcome {
	decls, _ := dafny.ReadSidecar(file.Path, file.Text)
	for _, d := range decls {
		if failed != d.Name && sidecarName.ReplaceAllString(failed, "") == d.Name {
			outcome.Why = fmt.Sprintf("%s:%d: %s", file.Path, d.Line, sidecarName.ReplaceAllString(outcome.Why, ""))
			outcome.Malformed = false
		}
	}
	return outcome
}
