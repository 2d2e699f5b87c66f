package guard

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"asbefore/cmd/internal/workspace"
	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// Sources are the files whose change makes a guard module stale.
type Sources struct {
	modules []*project.Module // that of a subject first
	// files are overlays, sidecars and the like: their bytes, by their paths from the first module's folder.
	files map[string]string
}

// SourcesOf returns the modules that the subjects and their contracts name, directly or not,
// and the other files from which those contracts come.
// The project lies in the folder root, and the reader was given the files in given.
func SourcesOf(subjects []Subject, reader *contract.Reader, root string, given []string) Sources {
	t := &tracer{reader: reader, files: map[string]bool{}}
	t.Tracer = calls.NewTracer(t.followContract)
	for _, subject := range subjects {
		c := subject.Contract.Callable
		t.Code(c.Module, c.Node)
		if c.Class != nil {
			t.Code(c.Module, c.Class.Node)
		}
	}
	first := subjects[0].Contract.Callable.Module
	sources := Sources{modules: []*project.Module{first}, files: map[string]string{}}
	byPath := func(a, b *project.Module) int { return strings.Compare(a.Path, b.Path) }
	for _, m := range slices.SortedFunc(maps.Keys(t.Modules), byPath) {
		if isFile := m.Project.Module(m.Path) != nil; isFile && m != first && !workspace.IsGuardModule(m.Text) {
			sources.modules = append(sources.modules, m)
		}
	}
	for _, name := range slices.AppendSeq(slices.Clone(given), maps.Keys(t.files)) {
		if _, err := fs.Stat(first.Project.FS, name); err == nil && !slices.Contains(given, name) {
			name = filepath.Join(root, name)
		}
		name, _ = filepath.Abs(name)
		name, _ = filepath.EvalSymlinks(name)
		if data, err := os.ReadFile(name); err == nil { // a clause may also come from a flag
			relative, _ := filepath.Rel(filepath.Join(root, path.Dir(first.Path)), name) // both are absolute
			sources.files[filepath.ToSlash(relative)] = string(data)
		}
	}
	return sources
}

// tracer also follows the contract of each function that it reaches.
type tracer struct {
	*calls.Tracer
	reader *contract.Reader
	files  map[string]bool // as the reader names them
}

func (t *tracer) followContract(callable *project.Callable) {
	c, err := t.reader.Of(callable)
	if err != nil { // no proof rests on a malformed one
		return
	}
	m := c.Callable.Module
	for _, clause := range c.Clauses() {
		if m.Project.Module(clause.Pos.Path) == nil {
			t.files[clause.Pos.Path] = true
		}
		c.Walk(clause, func(n *pyast.Node) { t.Reference(m, n) })
	}
	for _, sidecar := range c.Sidecars {
		t.files[sidecar.Path] = true
	}
	for _, given := range c.Types {
		has(given, func(part project.Type) bool {
			if part.Class != nil {
				t.Code(part.Class.Module, part.Class.Node)
			}
			return false
		})
	}
}

// digest is that of support.py: a byte order mark, the kind of line ending and those at the very end do not count.
func digest(data string) string {
	data = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(data, "\ufeff"))
	return fmt.Sprintf("'%x'", sha256.Sum256([]byte(strings.TrimRight(data, "\n"))))
}

func (m *module) checkSources(out *lines, sources Sources) {
	out.add("\nCHANGED = %s(\n    modules={", m.own("changed"))
	for _, source := range sources.modules {
		data, err := source.Project.Source(source.Path)
		if err != nil && m.err == nil {
			m.err = fmt.Errorf("cannot read %s: %w; check its permissions", source.Path, err)
		}
		out.add("        %s: %s,", quote(source.Name), digest(data))
	}
	out.add("    },\n    files={")
	for _, name := range slices.Sorted(maps.Keys(sources.files)) {
		out.add("        %s: %s,", quote(name), digest(sources.files[name]))
	}
	out.add("    },\n)\nif CHANGED:")
	if m.Fallback {
		out.add("    %s(%s(CHANGED))", m.own("warn"), m.own("stale"))
	} else {
		out.add("    raise %s(CHANGED)", m.own("stale"))
	}
}
