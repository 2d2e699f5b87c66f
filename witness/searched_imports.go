package witness

import (
	"io/fs"
	"slices"

	"asbefore/history/runner"
	"asbefore/internal/analysis/project"
	"asbefore/witness/importer"
	"asbefore/witness/worker"
)

// importedBySearch answers a check that only asks whether both versions import, if a search has seen that they do.
// A worker's module is the first import of a fresh process too.
func (c *importCheck) importedBySearch() (answers [sides]importer.Answer, known bool) {
	if c.Compare || c.Script {
		return answers, false
	}
	for side, m := range [sides]*project.Module{c.Old, c.New} {
		if m == nil || m.Name != c.name || hidesStdlib(m) {
			return answers, false
		}
		seen, imported := c.searcher.pool.Imported(worker.Key{
			Revision: c.targets[side].Revision, Module: runner.Module{Name: c.name, Root: c.targets[side].Root},
		})
		if !imported {
			return answers, false
		}
		answers[side] = importer.Answer{Supplied: seen.Supplied, Missed: seen.Missed}
	}
	return answers, true
}

// hidesStdlib reports whether a module's root has a name of the standard library, which a worker may have loaded for
// its own use.
func hidesStdlib(m *project.Module) bool {
	entries, err := fs.ReadDir(m.Project.FS, m.Root)
	return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return m.Project.Python.IsStdlib(entry.Name())
	})
}
