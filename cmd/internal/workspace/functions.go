package workspace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"asbefore/internal/analysis/project"
)

// Functions returns all that the arguments select in a folder that has been loaded, nested ones too, and the selected
// modules that cannot be read. It reads no contract, and fails if nothing is selected.
func (w *Workspace) Functions() (functions []*project.Callable, unreadable []*project.Module, _ error) {
	whole, named, err := w.resolveSelectors()
	if err != nil {
		return nil, nil, err
	}
	byPath := func(a, b *project.Module) int { return cmp.Compare(a.Path, b.Path) }
	for _, m := range slices.SortedFunc(maps.Keys(whole), byPath) {
		if m.Err != nil {
			unreadable = append(unreadable, m)
			continue
		}
		for _, c := range m.Callables()[1:] {
			if named[c] || whole[m] && !c.Dead && !w.LeftOut(m.Path, c.Name) {
				functions = append(functions, c)
			}
		}
	}
	if len(functions)+len(unreadable) == 0 {
		return nil, nil, fmt.Errorf("there is no function in %s; "+
			"name a file that has some, or that the settings do not leave out", w.Revisions.New.Name)
	}
	return functions, unreadable, nil
}
