package edits

import (
	"cmp"
	"maps"
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file finds what importing the project does to a library's own state, such as seeding random.

// setters gives, for each module of the standard library that keeps settings, the names through which they change.
var setters = map[string]map[string]bool{
	"calendar":  pyast.Names("setfirstweekday"),
	"codecs":    pyast.Names("register register_error unregister"),
	"csv":       pyast.Names("field_size_limit register_dialect unregister_dialect"),
	"decimal":   pyast.Names("DefaultContext getcontext setcontext"),
	"gettext":   pyast.Names("bindtextdomain textdomain"),
	"locale":    pyast.Names("setlocale"),
	"logging":   pyast.Names("addLevelName basicConfig captureWarnings dictConfig disable fileConfig setLevel setLoggerClass setLogRecordFactory"),
	"mimetypes": pyast.Names("add_type init types_map"),
	"os":        pyast.Names("chdir environ environb putenv umask unsetenv"),
	"random":    pyast.Names("seed setstate"),
	"socket":    pyast.Names("setdefaulttimeout"),
	"sqlite3":   pyast.Names("register_adapter register_converter"),
	"sys":       pyast.Names("set_int_max_str_digits setrecursionlimit"),
	"time":      pyast.Names("tzset"),
	"urllib":    pyast.Names("install_opener uses_netloc uses_params uses_relative"),
	"warnings":  pyast.Names("filterwarnings resetwarnings simplefilter"),
}

// settings describes what is done on import to a library that the scanned module uses.
func (s *scan) settings(library string) {
	m := s.module
	for _, stmt := range m.Statements() {
		n := stmt.Node
		if !stmt.Script && !n.Is("Import", "ImportFrom") && n.Scope == nil && (len(stmt.Binds) == 0 || len(n.List("body")) > 0) && usesLibrary(m, n, library) {
			s.node(n)
		}
	}
	found := s.ledger.setupsOf(m.Project, library)
	for _, site := range found.statements {
		s.link(setups, site.Module, library)
	}
	if found.traits&writersUnknown != 0 {
		s.giveUp()
	}
}

// setups describes the statements of the scanned module that may set a library up.
func (s *scan) setups(library string) {
	for _, site := range s.ledger.setupsOf(s.module.Project, library).statements {
		if site.Module == s.module {
			s.onImport(site.Module, site.Node)
		}
		s.registrars = append(s.registrars, site.Module) // the last to load wins
	}
}

// setupsOf finds the statements that may set a library up on import, in any module.
func (c *Ledger) setupsOf(p *project.Project, library string) *scan {
	return c.setups.Get(nameIn{p, library}, func() *scan {
		words := []string{library}
		if p.Python.IsStdlib(library) {
			words = slices.Sorted(maps.Keys(setters[library]))
		}
		var modules []*project.Module
		for _, word := range words {
			modules = append(modules, p.Mentioning(word)...)
		}
		found, seen := c.newScan(nil, nil), trail{}
		for _, m := range distinct(modules) {
			m.Tree.Walk(func(n *pyast.Node) bool {
				if site := (project.Site{Module: m, Node: n}); setsUp(site, library) {
					found.writerOnImport(site, seen)
				}
				return true
			})
		}
		found.statements = distinct(found.statements)
		slices.SortStableFunc(found.statements, func(a, b project.Site) int { return a.Node.Line - b.Node.Line })
		return found
	})
}

// mayLoad reports whether importing a module, or calling what it defines, may load another in either revision.
func (c *Ledger) mayLoad(from, other *project.Module) bool {
	return c.loadable.Get(from, func() map[*project.Module]bool {
		loaded := map[*project.Module]bool{}
		var load func(m *project.Module)
		load = func(m *project.Module) {
			if m == nil || loaded[m] {
				return
			}
			loaded[m] = true
			load(c.otherModule(m))
			load(m.Package())
			for _, next := range c.imported.Get(m, func() []*project.Module { return importedBy(m, m.Tree, true) }) {
				load(next)
			}
		}
		load(from)
		return loaded
	})[other]
}

// setsUp reports whether a mention of a library may change its settings. Those of other libraries than the standard one
// are not known, so a statement outside any function counts if it stores into the library or drops what a call of it gives.
func setsUp(site project.Site, library string) bool {
	m, n := site.Module, site.Node
	if !n.Is("Name", "Attribute") || n.In == nil {
		return false
	}
	if m.Project.Python.IsStdlib(library) {
		name := n.LastName()
		if n.Is("Name") { // an import may have renamed it
			name = lastName(externalName(m, n))
		}
		return setters[library][name] && libraryOf(m, n) == library && !m.OnlyReads(n) && !m.Parent(n).Is("keyword")
	}
	if !n.Is("Name") || project.Deferred(n.In) || libraryOf(m, n) != library {
		return false
	}
	for parent := m.Parent(n); parent.Is("Attribute", "Subscript") && parent.Child("value") == n || parent.Child("func") == n; parent = m.Parent(n) {
		n = parent
	}
	return m.Parent(n).Is("Expr") || n.Word("ctx") == "Store" || n.Word("ctx") == "Del"
}

func usesLibrary(m *project.Module, stmt *pyast.Node, library string) (uses bool) {
	stmt.Walk(func(n *pyast.Node) bool {
		uses = uses || n.Is("Name") && n.In != nil && libraryOf(m, n) == library
		return !uses && n.Scope == nil
	})
	return uses
}

// libraryOf returns the library of a name, or of the name that starts a chain of attributes and calls.
func libraryOf(m *project.Module, n *pyast.Node) string {
	for n.Is("Attribute", "Call") {
		n = cmp.Or(n.Child("func"), n.Child("value"))
	}
	if !n.Is("Name") {
		return ""
	}
	return topName(externalName(m, n))
}

// externalName returns what a name means outside the project, if anything. An import in a function may have bound it.
func externalName(m *project.Module, name *pyast.Node) string {
	if project.IsGlobal(name.In, name.LastName()) {
		return project.ExternalName(m.Resolve(name))
	}
	for _, alias := range m.ImportsOf(name.LastName()) {
		if alias.In == name.In.Owner(name.LastName()) {
			v, _ := m.Imported(m.Parent(alias), alias)
			return project.ExternalName(v)
		}
	}
	return ""
}
