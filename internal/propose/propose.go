// Package propose asks a model for contracts, and lets the user accept them.
//
// A model sees a function's signature and its intent and equation lines, and the body only on request. Its reply is
// read like any contract and saved as a candidate, which no verdict rests on until it is accepted. No file is
// overwritten but an accepted contract, on request. The project's code is never run.
package propose

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"asbefore/history"
	"asbefore/internal/contract"
	"asbefore/internal/nearest"
	"asbefore/internal/project"
	"asbefore/internal/python"
)

// Outcome is what became of one function, or of a file that cannot be read.
type Outcome struct {
	Callable string // PATH::QUALNAME
	File     string // that holds the contract
	// Contract is set if the file was written. If it is not, and Err is nil, the file was already there.
	Contract *contract.Stored
	Err      error
}

// Selection is some functions of a project on disk.
type Selection struct {
	folder    *history.Folder
	project   *project.Project
	selectors []string
}

// Select reads the project around the arguments PATH[::QUALNAME].
func Select(ctx context.Context, py *python.Interpreter, args []string) (*Selection, error) {
	folder, selectors, err := history.Local(ctx, args)
	if err != nil {
		return nil, err
	}
	p, err := project.Load(folder.FS, py)
	if err != nil {
		folder.Close()
		return nil, err
	}
	return &Selection{folder, p, selectors}, nil
}

// Close releases the project.
func (s *Selection) Close() { s.folder.Close() }

// onDisk is a path of the project as the user would type it.
func (s *Selection) onDisk(name string) string {
	full := filepath.Join(s.folder.Root, name)
	if here, err := os.Getwd(); err == nil {
		if near, err := filepath.Rel(here, full); err == nil && filepath.IsLocal(near) {
			return near
		}
	}
	return full
}

// target is a selected function.
type target struct {
	contract.Subject
	// named says that the user asked for this very function.
	named bool
}

// targets lists the selected functions. It parses only the files that are named or that seem to be of interest.
func (s *Selection) targets(interesting func(file string) bool, report func(Outcome)) (targets []target, err error) {
	for _, selector := range s.selectors {
		place, name, _ := strings.Cut(selector, "::")
		var others []string
		found := false
		for _, file := range s.project.Paths() {
			if file != place && (place != "." && !strings.HasPrefix(file, place+"/") || !interesting(file)) {
				continue
			}
			subjects, err := s.subjects(file)
			if err != nil {
				found = true
				report(Outcome{Err: err})
				continue
			}
			for _, subject := range subjects {
				have := subject.Callable.Name
				if others = append(others, have); name != "" && have != name && !strings.HasPrefix(have, name+".") {
					continue
				}
				found = true
				if at := slices.IndexFunc(targets, func(t target) bool { return t.Callable == subject.Callable }); at >= 0 {
					targets[at].named = targets[at].named || have == name
				} else {
					targets = append(targets, target{subject, have == name})
				}
			}
		}
		if name != "" && !found {
			return nil, fmt.Errorf("%s has no function %q%s", s.onDisk(place), name, nearest.Hint(name, others, "name one as PATH::QUALNAME"))
		}
	}
	return targets, nil
}

func (s *Selection) subjects(file string) ([]contract.Subject, error) {
	m := s.project.Module(file)
	if m.Err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; correct the file", s.onDisk(file), m.Err)
	}
	return contract.Subjects(m)
}

func (s *Selection) outcome(t target, stage contract.Stage) Outcome {
	return Outcome{Callable: s.onDisk(t.Callable.Module.Path) + "::" + t.Callable.Name, File: s.onDisk(stage.Path(t.Callable))}
}

// counting wraps report, and tells whether it was ever called.
func counting(report func(Outcome)) (func(Outcome), *bool) {
	called := false
	return func(o Outcome) { called = true; report(o) }, &called
}

// Propose saves a candidate for each selected function that has an intent and no candidate yet.
// A bad reply fails only its own function, and a failure of the endpoint ends the run.
func (s *Selection) Propose(ctx context.Context, model *Model, withBody bool, report func(Outcome)) error {
	report, reported := counting(report)
	targets, err := s.targets(func(file string) bool {
		text, err := s.project.Source(file)
		return err != nil || strings.Contains(text, "#@") || strings.Contains(text, "proofside")
	}, report)
	if err != nil {
		return err
	}
	for _, t := range targets {
		o := s.outcome(t, contract.Candidate)
		_, err := os.Lstat(o.File)
		switch exists := err == nil; {
		case t.Intents == nil && !t.named:
			continue
		case t.Intents == nil && !withBody:
			o.Err = fmt.Errorf("%s has no `#@ intent` or `#@ equation` line; write one above it, or send its body with --body", o.Callable)
		case exists && t.named:
			o.Err = fmt.Errorf("%s is already there, and is never overwritten; delete it to ask again", o.File)
		case !exists:
			reply, err := model.ask(ctx, instructions, prompt(t.Subject, withBody))
			if err != nil {
				return err
			}
			o.save(t, model, reply)
		}
		report(o)
	}
	if !*reported {
		return errors.New("no function there has an `#@ intent` or `#@ equation` line; write one directly above a def")
	}
	return nil
}

func (o *Outcome) save(t target, model *Model, reply string) {
	stored, err := t.Reply(reply)
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		o.Err = fmt.Errorf("the model's reply for %s is refused: %s; it was %q, and nothing was saved", o.Callable, first, model.quote(reply))
		return
	}
	stored.Model = model.name
	o.write(stored, false)
}

// write makes a new file, which must not be there yet, or puts a whole file in the place of one.
func (o *Outcome) write(stored contract.Stored, replace bool) {
	name := o.File
	if replace {
		name += "." + rand.Text()
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		encoder := json.NewEncoder(file)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err = cmp.Or(encoder.Encode(stored), file.Close()); err == nil && replace {
			err = os.Rename(name, o.File)
		}
		if err != nil {
			_ = os.Remove(name)
		}
	}
	if err != nil {
		o.Err = fmt.Errorf("cannot write %s: %w; check the folder", o.File, errors.Unwrap(err))
		return
	}
	o.Contract = &stored
}

// candidates lists a module's on disk, where git may ignore them.
func (s *Selection) candidates(file string) (found []string) {
	entries, _ := os.ReadDir(s.onDisk(path.Dir(file))) // loading the project has listed it
	for _, entry := range entries {
		name := path.Join(path.Dir(file), entry.Name())
		if owner, _ := contract.Candidate.Owner(s.project, name); owner == file {
			found = append(found, name)
		}
	}
	return found
}

// Accept checks the candidate of each selected function, and saves it as the accepted contract.
func (s *Selection) Accept(replace bool, report func(Outcome)) error {
	report, reported := counting(report)
	targets, err := s.targets(func(file string) bool { return s.candidates(file) != nil }, report)
	if err != nil {
		return err
	}
	var modules []*project.Module
	for _, t := range targets {
		if m := t.Callable.Module; !t.named && !slices.Contains(modules, m) {
			modules = append(modules, m)
			for _, name := range s.candidates(m.Path) {
				if _, err := contract.Candidate.Find(m, name); err != nil {
					report(Outcome{Err: err})
				}
			}
		}
		o, candidate := s.outcome(t, contract.Accepted), s.outcome(t, contract.Candidate).File
		switch data, err := os.ReadFile(candidate); {
		case errors.Is(err, fs.ErrNotExist) && !t.named:
			continue
		case errors.Is(err, fs.ErrNotExist):
			o.Err = fmt.Errorf("%s has no candidate; ask for one with `asbefore propose`", o.Callable)
		case err != nil:
			o.Err = fmt.Errorf("cannot read %s: %w; check its permissions", candidate, errors.Unwrap(err))
		default:
			o.accept(t, candidate, data, replace)
		}
		report(o)
	}
	if !*reported {
		return errors.New("no function there has a candidate; ask for one with `asbefore propose`")
	}
	return nil
}

func (o *Outcome) accept(t target, candidate string, data []byte, replace bool) {
	stored, err := t.Read(contract.Candidate, candidate, data)
	if err != nil {
		o.Err = err
		return
	}
	stored.Status = contract.Accepted.Status()
	present, err := os.ReadFile(o.File)
	if errors.Is(err, fs.ErrNotExist) {
		o.write(stored, false)
	} else if before, err := t.Read(contract.Accepted, o.File, present); err == nil && before.SameClauses(stored) {
		return
	} else if replace {
		o.write(stored, true)
	} else {
		o.Err = fmt.Errorf("%s already has another accepted contract, in %s; give --replace to replace it", o.Callable, o.File)
	}
}
