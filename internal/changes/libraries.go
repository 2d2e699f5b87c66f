package changes

import (
	"maps"
	"slices"
	"strings"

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
	"logging":   pyast.Names("addLevelName basicConfig captureWarnings dictConfig disable fileConfig setLoggerClass setLogRecordFactory"),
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
	for _, by := range s.changes.setups.Get(nameIn{m.Project, library}, func() []setup { return s.changes.setupsOf(m.Project, library) }) {
		if topName(by.module.Name) == topName(m.Name) || s.changes.loadedWith(m)[by.module] > 0 {
			s.write(s.quote(by.part))
			s.addOnce(by.part)
			s.registrars = append(s.registrars, by.part.registrars...)
		}
	}
}

// setup is the code that sets a library up on import, through one module's statements or functions.
type setup struct {
	module *project.Module
	part   *scan
}

func (c *Changes) setupsOf(p *project.Project, library string) (all []setup) {
	words := []string{library}
	if p.Python.IsStdlib(library) {
		words = slices.Collect(maps.Keys(setters[library]))
	}
	modules := map[string]*project.Module{}
	for _, word := range words {
		for _, m := range p.Mentioning(word) {
			modules[c.key(m)] = m
		}
	}
	for _, key := range slices.Sorted(maps.Keys(modules)) {
		if part := c.setupBy(modules[key], library); part.text.Len() > 0 || len(part.edges) > 0 {
			all = append(all, setup{modules[key], part})
		}
	}
	return all
}

func (c *Changes) setupBy(m *project.Module, library string) *scan {
	part, seen := c.newScan(nil, nil), trail{}
	part.brief = true
	if m.Err != nil {
		return part
	}
	m.Tree.Walk(func(n *pyast.Node) bool {
		if site := (project.Site{Module: m, Node: n}); setsUp(site, library) {
			part.writerOnImport(site, seen)
			if _, stmt := enclosing(site); stmt != nil {
				for _, alias := range c.boundBy(m, stmt) {
					part.mutators(m.Uses(alias), seen)
				}
			}
		}
		return true
	})
	return part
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
			name = lastName(project.ExternalName(m.Resolve(n)))
		}
		return setters[library][name] && libraryOf(m, n) == library && anyCall.mayWrite(site)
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

// libraryOf returns the library in which a name, or the name that starts a chain of attributes, lies.
func libraryOf(m *project.Module, n *pyast.Node) string {
	for n.Is("Attribute") {
		n = n.Child("value")
	}
	if !n.Is("Name") {
		return ""
	}
	return topName(project.ExternalName(m.Resolve(n)))
}

// topName returns the first part of a dotted name.
func topName(dotted string) string {
	top, _, _ := strings.Cut(dotted, ".")
	return top
}

// lastName returns the last part of a dotted name.
func lastName(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }
