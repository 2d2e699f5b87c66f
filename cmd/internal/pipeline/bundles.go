package pipeline

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"asbefore/cmd/internal/workspace"
	"asbefore/internal/analysis/project"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/relational/bundle"
	"asbefore/relational/prover/backend"
)

// bundlesFolder is where the bundles go, within Options.Out.
const bundlesFolder = "proofs"

// AssumeOthers is what a bundle leaves to the run that made it, since it holds the proof of one edit.
const AssumeOthers = "the other edits that it may run make no difference"

// writeBundles saves each proof that the back ends gave, if Out asks for the evidence.
func (s *session) writeBundles(tasks []*task) error {
	for _, t := range tasks {
		if s.Out == "" || t.Verdict != result.Proved || t.Code != result.CodeVerified {
			continue
		}
		b, err := s.bundleOf(t, t.attempt.Basis())
		if err != nil {
			return err
		}
		name, err := b.Write(filepath.Join(s.Out, bundlesFolder), s.checkersOf(t.Proof))
		if fault, ok := errors.AsType[*bundle.Fault](err); ok {
			t.Notes = append(t.Notes,
				fmt.Sprintf("internal error: the proof has no bundle, since %v; please report it", fault))
		} else if err != nil {
			return fmt.Errorf("cannot write a bundle: %w; name another folder with --out", err)
		} else {
			t.Proof.Bundle = path.Join(bundlesFolder, name)
		}
	}
	return nil
}

// checkersOf returns the back ends that a proof names. They have been found, since they checked it.
func (s *session) checkersOf(proof *result.Proof) (checkers []backend.Backend) {
	found, _ := s.backends()
	if standIns := s.standIns.Load(); standIns != nil {
		found.all = slices.Concat(found.all, *standIns)
	}
	for _, name := range proof.Backends {
		if at := slices.IndexFunc(found.all, func(b backend.Backend) bool { return b.Name() == name }); at >= 0 {
			checkers = append(checkers, found.all[at])
		} else {
			spare, _ := found.spare()
			checkers = append(checkers, spare)
		}
	}
	return checkers
}

func (s *session) bundleOf(t *task, basis *relational.Basis) (*bundle.Bundle, error) {
	b := &bundle.Bundle{Goals: basis.Goals, Files: BundleSources(s.Workspace, basis)}
	b.Manifest = bundle.Manifest{
		Command: bundle.Compare, Path: t.Path, Name: t.Name, Python: workspace.VersionOf(s.Interpreter),
		Domain: t.Domain, Contract: t.Contract,
		Proof: *t.Proof, Sources: slices.Sorted(maps.Keys(b.Files)), Given: bundle.Given{Assume: s.Assume},
	}
	files := contractFiles{files: b.Files}
	b.Given.Overlays = files.keep(s.Overlays...)
	b.Given.OldOverlays = files.keep(s.OldOverlays...)
	b.Given.NewOverlays = files.keep(s.NewOverlays...)
	if s.Claims == nil {
		if slices.ContainsFunc(s.tasks, func(other *task) bool { return other != t && other.Edited }) {
			b.Proof.Assumptions = append(slices.Clip(b.Proof.Assumptions), AssumeOthers)
		}
		b.Old = result.Revision{Revision: s.Revisions.Old.Name, Commit: s.Revisions.Old.Commit}
		b.New = result.Revision{Revision: s.Revisions.New.Name, Commit: s.Revisions.New.Commit}
		return b, files.err
	}
	b.Command, b.Given.Candidates = result.Verify, s.Claims.Candidates
	b.Given.Requires, b.Given.Ensures = s.Claims.Requires, s.Claims.Ensures
	if s.Claims.File != "" {
		b.Given.Contract = files.keep(s.Claims.File)[0]
	}
	if len(b.Given.Requires)+len(b.Given.Ensures)+len(b.Given.Contract) > 0 {
		b.Given.Selected = s.Revisions.Selectors
	}
	return b, files.err
}

// contractFiles copies files of contracts into a bundle, each with the sidecars beside it.
type contractFiles struct {
	files map[string]string
	count int
	err   error
}

func (k *contractFiles) keep(names ...string) (kept []string) {
	for _, name := range names {
		k.count++
		kept = append(kept, bundle.ContractFile(k.count, filepath.Base(name)))
		stem := strings.TrimSuffix(name, filepath.Ext(name))
		for _, file := range []string{name, stem + ".proofs.dfy", stem + ".proofs.lean"} {
			if data, err := os.ReadFile(file); err == nil {
				k.files[bundle.ContractFile(k.count, filepath.Base(file))] = string(data)
			} else if file == name {
				k.err = fmt.Errorf("cannot copy a contract into its bundle: %w; run the command again", err)
			}
		}
	}
	return kept
}

// consulted returns the modules of a proof's callables, and all of the project's that those import.
func consulted(basis *relational.Basis) (modules []*project.Module) {
	add := func(m *project.Module) {
		if m != nil && m.Err == nil && !slices.Contains(modules, m) {
			modules = append(modules, m)
		}
	}
	for _, c := range basis.Callables {
		add(c.Module)
	}
	for i := 0; i < len(modules); i++ { //nolint:intrange // the list grows
		m := modules[i]
		add(m.Package())
		for _, name := range m.Imports() {
			for _, loaded := range m.Loads(name.Statement, name.Alias) {
				imported, _ := loaded.(*project.Module)
				add(imported)
			}
		}
	}
	return modules
}

// companion is what follows a module's name in the files of its stored contracts and its lemmas.
var companion = regexp.MustCompile(`^(proofs\.(dfy|lean)|.+\.json)$`)

// BundleSources returns the text of the consulted modules and of their companions, by their names in a bundle.
func BundleSources(w *workspace.Workspace, basis *relational.Basis) map[string]string {
	files := map[string]string{}
	for _, m := range consulted(basis) {
		side := "old"
		if m.Project == w.New {
			side = "new"
		}
		if m.Project.Module(m.Path) != nil { // a namespace package has no file
			files[bundle.SourceFile(side, m.Path)] = m.Text
		}
		beside, _ := fs.ReadDir(m.Project.FS, path.Dir(m.Path))
		for _, entry := range beside {
			name := path.Join(path.Dir(m.Path), entry.Name())
			rest, ok := strings.CutPrefix(name, strings.TrimSuffix(m.Path, "py"))
			if ok && companion.MatchString(rest) {
				if data, err := fs.ReadFile(m.Project.FS, name); err == nil {
					files[bundle.SourceFile(side, name)] = strings.ReplaceAll(string(data), "\r\n", "\n")
				}
			}
		}
	}
	return files
}
