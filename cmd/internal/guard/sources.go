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

// SourcesOf returns the modules that the subjects and their contracts name, directly or not, and the other files from
// which
// those contracts come. The project lies in the folder root, and the reader was given the files in given.
func SourcesOf(subjects []Subject, reader *contract.Reader, root string, given []string) Sources {
	t := &tracer{
		reader: reader, modules: map[*project.Module]bool{}, files: map[string]bool{}, seen: map[visited]bool{},
	}
	for _, subject := range subjects {
		c := subject.Contract.Callable
		t.code(c.Module, c.Node)
		if c.Class != nil {
			t.code(c.Module, c.Class.Node)
		}
	}
	first := subjects[0].Contract.Callable.Module
	sources := Sources{modules: []*project.Module{first}, files: map[string]string{}}
	for _, m := range slices.SortedFunc(maps.Keys(t.modules),
		func(a, b *project.Module) int { return strings.Compare(a.Path, b.Path) }) {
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

// tracer follows names to their definitions. Unlike the graph of changes, it passes through each module
// that only re-exports a name, a constant or a type, and guesses nothing from the name of a method.
type tracer struct {
	reader  *contract.Reader
	modules map[*project.Module]bool
	files   map[string]bool // as the reader names them
	seen    map[visited]bool
}

// visited is a global of a module, or a piece of its code.
type visited struct {
	module *project.Module
	name   string
	node   *pyast.Node
}

func (t *tracer) isNew(at visited) bool {
	was := t.seen[at]
	t.seen[at], t.modules[at.module] = true, true
	return !was && at.module.Err == nil
}

func (t *tracer) code(m *project.Module, code *pyast.Node) {
	code.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef) && !t.definition(m, n) {
			return false
		}
		switch text, isText := project.StringLiteral(n); {
		case isText: // it may be an annotation
			for _, word := range notInName.Split(text, -1) {
				t.global(m, word)
			}
		case n.Is(pyast.Alias):
			t.imports(m, n, n.Name())
		default:
			t.reference(m, n)
		}
		return !n.Is(pyast.Expr) || !n.Value().Is(pyast.Constant)
	})
}

// reference follows a global name, or an attribute of a module, and returns what it means.
func (t *tracer) reference(m *project.Module, n *pyast.Node) project.Value {
	if isGlobal(n) {
		t.global(m, n.ID())
		return m.Global(n.ID())
	}
	if n.Is(pyast.Attribute) {
		if owner, ok := t.reference(m, n.Value()).(*project.Module); ok {
			t.global(owner, n.Attr())
			value, _ := project.Attr(owner, n.Attr())
			return value
		}
	}
	return nil
}

// definition follows a def's contract, or a class's subclasses. It reports whether it was met for the first time.
func (t *tracer) definition(m *project.Module, n *pyast.Node) bool {
	if !t.isNew(visited{module: m, node: n}) {
		return false
	}
	switch defined := m.Defined(n).(type) {
	case *project.Class:
		for _, sub := range defined.Subclasses() {
			t.code(sub.Module, sub.Node)
		}
	case *project.Callable:
		if c, err := t.reader.Of(defined); err == nil { // no proof rests on a malformed one
			t.contract(c)
		}
	}
	return true
}

func (t *tracer) contract(c *contract.Contract) {
	m := c.Callable.Module
	for _, clause := range c.Clauses() {
		if m.Project.Module(clause.Pos.Path) == nil {
			t.files[clause.Pos.Path] = true
		}
		c.Walk(clause, func(n *pyast.Node) { t.reference(m, n) })
	}
	for _, sidecar := range c.Sidecars {
		t.files[sidecar.Path] = true
	}
	for _, given := range c.Types {
		has(given, func(part project.Type) bool {
			if part.Class != nil {
				t.code(part.Class.Module, part.Class.Node)
			}
			return false
		})
	}
}

// global follows each statement that may bind a global, even one that only type checkers read.
func (t *tracer) global(m *project.Module, name string) {
	if !t.isNew(visited{module: m, name: name}) || name == "" || m.Tree == nil {
		return
	}
	for _, statement := range m.Tree.Body() {
		statement.Walk(func(n *pyast.Node) bool {
			switch {
			case n.Is(pyast.Alias) && n.Name() == "*":
				t.imports(m, n, name)
			case n.Binds() != name:
			case n.Is(pyast.Alias):
				t.imports(m, n, n.Name())
			default:
				t.code(m, statement)
			}
			return n.Scope == nil
		})
	}
}

func (t *tracer) imports(m *project.Module, alias *pyast.Node, name string) {
	for _, loaded := range m.Loads(m.Parent(alias), alias) {
		if source, ok := loaded.(*project.Module); ok &&
			(alias.Name() != "*" || slices.Contains(source.Names(), name)) {
			t.global(source, name)
		}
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
