package recheck

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"asbefore/cmd/internal/pipeline"
	"asbefore/cmd/internal/workspace"
	"asbefore/encode/ir"
	"asbefore/history"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/relational/bundle"
	"asbefore/relational/product"
)

// confirm lowers a bundle's callable again from the repository, with the bundle's products in place of the search.
// It returns a bundle.Fault unless that gives the same sources, the same claim, and all of a proof.
func confirm(ctx context.Context, given workspace.Options, folder string, b *bundle.Bundle) error {
	if err := checkRepository(ctx, given, b); err != nil {
		return err
	}
	misfit := func(err error) error {
		return bundle.Faultf(bundle.ManifestFile, "does not fit %s: %v", given.Repo, err)
	}
	w, err := reopen(ctx, given, folder, b)
	if err != nil {
		return misfit(err)
	}
	defer w.Close()
	known := func(old, next *ir.Machine) *product.Product {
		for _, goal := range b.Goals {
			if goal.Product.SameMachines(old, next) {
				return goal.Product
			}
		}
		return nil
	}
	found, err := pipeline.Align(ctx, w, pipeline.AlignOptions{Only: b.ID(), Known: known})
	if err != nil {
		return misfit(err)
	}
	found = slices.DeleteFunc(found, func(a pipeline.Alignment) bool {
		return a.Pair == nil || a.Pair.Old == nil || a.Pair.New == nil
	})
	if len(found) != 1 {
		return bundle.Faultf(bundle.ManifestFile, "is about %s, which %s does not have", b.ID(), given.Repo)
	}
	return matches(w, b, found[0])
}

// reopen opens the repository as the run that made a bundle did, with the bundle's copies of the contract files.
func reopen(
	ctx context.Context, given workspace.Options, folder string, b *bundle.Bundle,
) (*workspace.Workspace, error) {
	options := workspace.Options{
		Python: given.Python, Timeout: given.Timeout, Jobs: 1, NoExec: true, Config: os.DevNull, Assume: b.Given.Assume,
		Overlays:    joinEach(folder, b.Given.Overlays),
		OldOverlays: joinEach(folder, b.Given.OldOverlays),
		NewOverlays: joinEach(folder, b.Given.NewOverlays),
	}
	if b.Command == bundle.Compare {
		options.Repo = given.Repo
		options.Args = []string{b.Old.Commit, b.New.Commit, b.ID()}
		if b.New.Commit == "" { // the working tree, or the index
			options.Args, options.Staged = []string{b.Old.Commit, b.ID()}, b.New.Revision == history.Index
		}
		return workspace.OpenRevisions(ctx, options)
	}
	claims := workspace.Claims{
		Requires: b.Given.Requires, Ensures: b.Given.Ensures, Candidates: b.Given.Candidates, All: true,
	}
	if b.Contract != nil {
		claims.Width = max(b.Contract.Width, 0)
	}
	if b.Given.Contract != "" {
		claims.File = filepath.Join(folder, b.Given.Contract)
	}
	options.Args = joinEach(given.Repo, append(b.Given.Selected, b.ID()))
	return workspace.OpenFolder(ctx, options, claims)
}

func joinEach(folder string, names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

// checkRepository fails with a plain error if the repository or the interpreter cannot be used,
// so that the bundle is not blamed for that.
func checkRepository(ctx context.Context, given workspace.Options, b *bundle.Bundle) error {
	py, err := python.Start(ctx, given.Python)
	if err != nil {
		return err
	}
	py.Close()
	info, err := os.Stat(given.Repo)
	isFolder := err == nil && info.IsDir()
	mayBeURL := b.Command != result.Verify && strings.Contains(given.Repo, ":")
	switch {
	case !isFolder && !mayBeURL:
		return fmt.Errorf("%s is not a folder; "+
			"give --repo the project's root or, for a comparison, its URL", given.Repo)
	case b.Command == bundle.Compare && b.Old.Commit == "":
		return bundle.Faultf(bundle.ManifestFile,
			"is about files or folders, not commits, so no repository can confirm it")
	}
	return nil
}

// matches compares a bundle with what was built from the repository.
func matches(w *workspace.Workspace, b *bundle.Bundle, built pipeline.Alignment) error {
	var basis *relational.Basis
	if built.Attempt != nil {
		basis = built.Attempt.Basis()
	}
	// If there is no proof, a source that differs is the likely cause, and the more useful one to name.
	ownFiles := &relational.Basis{Callables: []*project.Callable{built.Pair.Old, built.Pair.New}}
	sources := pipeline.BundleSources(w, cmp.Or(basis, ownFiles))
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if kept, ok := b.Files[name]; !ok || kept != sources[name] {
			return bundle.Faultf(name, "is not what the repository has")
		}
	}
	if basis == nil {
		return bundle.Faultf(bundle.ProductFile(0), "and the other products are no proof of the repository's %s; "+
			"they were made by asbefore %s for Python %s, and this run has Python %s",
			b.ID(), b.Writer, b.Python, workspace.VersionOf(w.Interpreter))
	}
	// The run adds these two assumptions to those of the proof itself.
	assumed := slices.DeleteFunc(slices.Clone(b.Proof.Assumptions), func(assumption string) bool {
		return assumption == pipeline.AssumeImport || assumption == pipeline.AssumeOthers
	})
	sameClaim := built.Domain == b.Domain && reflect.DeepEqual(built.Contract, b.Contract)
	if len(sources) != len(b.Sources) || !sameClaim || !slices.Equal(basis.Assumptions, assumed) {
		return bundle.Faultf(bundle.ManifestFile,
			"gives other sources, or another domain, contract or set of assumptions, than the proof has")
	}
	for i, goal := range b.Goals {
		for _, sidecar := range goal.Product.Sidecars {
			if !hasSidecar(w, basis, sidecar.Text) {
				return bundle.Faultf(bundle.ProductFile(i), "holds a %s that is not the repository's", sidecar.Path)
			}
		}
	}
	return nil
}

// hasSidecar reports whether one of a proof's callables has a sidecar with just this text.
func hasSidecar(w *workspace.Workspace, basis *relational.Basis, text string) bool {
	for _, c := range basis.Callables {
		for _, reader := range w.Contracts {
			if reader.Project() != c.Module.Project {
				continue
			}
			read, err := reader.Of(c)
			if err == nil && (read.Sidecars["dfy"].Text == text || read.Sidecars["lean"].Text == text) {
				return true
			}
		}
	}
	return false
}
