package propose

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
)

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

// candidates lists a module's candidate files. It reads the disk, since git may ignore them.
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
		o.Err = fmt.Errorf("%s already has another accepted contract, in %s; give --replace to replace it",
			o.Callable, o.File)
	}
}
