package propose

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"asbefore/history"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/nearest"
	"asbefore/internal/python"
)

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
			if file != place && (!s.folder.Selects(place, file) || !interesting(file)) {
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
				others = append(others, have)
				if name != "" && have != name && !strings.HasPrefix(have, name+".") {
					continue
				}
				found = true
				same := func(t target) bool { return t.Callable == subject.Callable }
				if at := slices.IndexFunc(targets, same); at >= 0 {
					targets[at].named = targets[at].named || have == name
				} else {
					targets = append(targets, target{subject, have == name})
				}
			}
		}
		if name != "" && !found {
			hint := nearest.Hint(name, others, "name one as PATH::QUALNAME")
			return nil, fmt.Errorf("%s has no function %q%s", s.onDisk(place), name, hint)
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
