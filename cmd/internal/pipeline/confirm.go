package pipeline

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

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
func confirm(ctx context.Context, given Options, folder string, b *bundle.Bundle) error {
	if err := usable(ctx, given, b); err != nil {
		return err
	}
	within := func(names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
		return paths
	}
	options := Options{
		Python: given.Python, Timeout: given.Timeout, Jobs: 1, NoExec: true, Config: os.DevNull, Assume: b.Given.Assume,
		Overlays: within(b.Given.Overlays...), OldOverlays: within(b.Given.OldOverlays...), NewOverlays: within(b.Given.NewOverlays...),
	}
	var s *session
	var tasks []*task
	var err error
	if b.Command == bundle.Compare {
		options.Repo, options.Args = given.Repo, slices.DeleteFunc([]string{b.Old.Commit, b.New.Commit, b.ID()}, func(arg string) bool { return arg == "" })
		if s, err = open(ctx, options); err == nil {
			defer s.close()
			tasks = s.tasks
		}
	} else {
		claims := Claims{Requires: b.Given.Requires, Ensures: b.Given.Ensures, Candidates: b.Given.Candidates, All: true}
		if b.Given.Contract != "" {
			claims.File = within(b.Given.Contract)[0]
		}
		for _, selector := range append(b.Given.Selected, b.ID()) {
			options.Args = append(options.Args, filepath.Join(given.Repo, selector))
		}
		v := newVerification(ctx, options)
		defer v.close()
		var tree *history.Folder
		if tree, err = v.read(ctx, options, claims); tree != nil {
			defer tree.Close()
		}
		s, tasks = v.session, v.tasks
	}
	if err != nil {
		return bundle.Faultf(bundle.ManifestFile, "does not fit %s: %v", given.Repo, err)
	}
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return t.ID() != b.ID() || t.pair == nil || t.pair.Old == nil || t.pair.New == nil })
	if len(tasks) != 1 {
		return bundle.Faultf(bundle.ManifestFile, "is about %s, which %s does not have", b.ID(), given.Repo)
	}
	s.known = func(old, next *ir.Machine) *product.Product {
		for _, goal := range b.Goals {
			if goal.Product.SameMachines(old, next) {
				return goal.Product
			}
		}
		return nil
	}
	if err := s.prepare(ctx, tasks); err != nil {
		return bundle.Faultf(bundle.ManifestFile, "does not fit %s: %v", given.Repo, err)
	}
	return s.matches(b, tasks[0])
}

// usable tells trouble with the repository or the interpreter from trouble with a bundle.
func usable(ctx context.Context, given Options, b *bundle.Bundle) error {
	py, err := python.Start(ctx, given.Python)
	if err != nil {
		return err
	}
	py.Close()
	switch info, err := os.Stat(given.Repo); {
	case (err != nil || !info.IsDir()) && (b.Command == result.Verify || !strings.Contains(given.Repo, ":")):
		return fmt.Errorf("%s is not a folder; give --repo the project's root or, for a comparison, its URL", given.Repo)
	case b.Command == bundle.Compare && b.Old.Commit == "":
		return bundle.Faultf(bundle.ManifestFile, "is about files or folders, not commits, so no repository can confirm it")
	}
	return nil
}

// matches compares a bundle with what was built from the repository.
func (s *session) matches(b *bundle.Bundle, t *task) error {
	var basis *relational.Basis
	if t.attempt != nil {
		basis = t.attempt.Basis()
	}
	own := basis
	if own == nil { // a source that differs is the likely cause, and the more useful one to name
		own = &relational.Basis{Callables: []*project.Callable{t.pair.Old, t.pair.New}}
	}
	sources := s.sources(own)
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if kept, ok := b.Files[name]; !ok || kept != sources[name] {
			return bundle.Faultf(name, "is not what the repository has")
		}
	}
	assumed := slices.DeleteFunc(slices.Clone(b.Proof.Assumptions), func(text string) bool { return text == assumeImport || text == assumeOthers })
	switch {
	case basis == nil:
		return bundle.Faultf(bundle.ProductFile(0), "and the other products are no proof of the repository's %s; they were made by asbefore %s for Python %s, and this run has Python %s",
			b.ID(), b.Writer, b.Python, pythonVersion(s.python))
	case len(sources) != len(b.Sources) || t.Domain != b.Domain || !reflect.DeepEqual(t.Contract, b.Contract) || !slices.Equal(basis.Assumptions, assumed):
		return bundle.Faultf(bundle.ManifestFile, "gives other sources, or another domain, contract or set of assumptions, than the proof has")
	}
	for i, goal := range b.Goals {
		for _, sidecar := range goal.Product.Sidecars {
			if !s.hasSidecar(basis, sidecar.Text) {
				return bundle.Faultf(bundle.ProductFile(i), "holds a %s that is not the repository's", sidecar.Path)
			}
		}
	}
	return nil
}

func (s *session) hasSidecar(basis *relational.Basis, text string) bool {
	for _, c := range basis.Callables {
		for _, reader := range s.contracts {
			if reader.Project() != c.Module.Project {
				continue
			}
			if read, err := reader.Of(c); err == nil && (read.Sidecars["dfy"].Text == text || read.Sidecars["lean"].Text == text) {
				return true
			}
		}
	}
	return false
}
