package edits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
)

// This file compares what two versions of a module load on import, and finds the imports of a module.

// action is a step of an import: it loads a *Module or an External, or it runs code if that is nil.
type action struct {
	loads project.Value
	line  int
	// later holds what a lazy import loads, now or when its name is read.
	later []project.Value
}

func (l *Ledger) actionsOf(m *project.Module) []action {
	return l.actions.Get(m, func() (actions []action) {
		for _, stmt := range m.Statements() {
			n := stmt.Node
			if !n.Is(pyast.Import, pyast.ImportFrom) {
				if !stmt.Script && !l.isQuiet(m, n) {
					actions = append(actions, action{line: n.Line})
				}
				continue
			}
			for _, alias := range n.Aliases() {
				if m.MayBeLazy(n) {
					actions = append(actions, action{line: n.Line, later: loadsOf(m, alias)})
					continue
				}
				for _, loaded := range loadsOf(m, alias) {
					actions = append(actions, action{loads: loaded, line: n.Line})
				}
				if m.TakesLazyName(alias) {
					actions = append(actions, action{line: n.Line})
				}
			}
		}
		return actions
	})
}

// loadsOf is Module.Loads, with each name that is taken from a library as a module that it may be.
func loadsOf(m *project.Module, alias *pyast.Node) []project.Value {
	stmt := m.Parent(alias)
	loads := m.Loads(stmt, alias)
	if len(loads) == 0 {
		return []project.Value{project.External{Name: "." + stmt.ModuleName()}}
	}
	if name := project.ExternalName(loads[0]); name != "" && stmt.Is(pyast.ImportFrom) && isLower(alias.Name()) && !isStandard(m, alias) {
		return append(loads, project.External{Name: name + "." + alias.Name()})
	}
	return loads
}

func isLower(name string) bool { return name == strings.ToLower(name) }

// trace is what happens when a module is the first to be imported, as far as the text shows.
type trace struct {
	loaded []project.Value
	// effects name, in order, the statements that run code and the libraries that are loaded.
	effects []string
}

// loudStandard holds the standard modules that do something when they are imported.
var loudStandard = pyast.Names("this antigravity readline rlcompleter site idlelib turtledemo __hello__ __phello__")

// isSilent reports whether importing a module outside the project does nothing but define things.
func isSilent(p *project.Project, name string) bool {
	return p.Python.IsStdlib(name) && !loudStandard[topName(name)] || topName(name) == "typing_extensions"
}

// loudActions returns the keys of a module's own actions, without the loads that are silent.
func (l *Ledger) loudActions(m *project.Module) (keys []string) {
	for _, a := range l.actionsOf(m) {
		if name := project.ExternalName(a.loads); name == "" || !isSilent(m.Project, name) {
			keys = append(keys, l.key(a.loads))
		}
	}
	return keys
}

func (l *Ledger) trace(first *project.Module) trace { return l.follow(first, false) }

// mayLoad returns what importing a module loads, if it also reads each name that is imported lazily.
func (l *Ledger) mayLoad(first *project.Module) []project.Value { return l.follow(first, true).loaded }

func (l *Ledger) follow(first *project.Module, lazyToo bool) (t trace) {
	seen := map[project.Value]bool{}
	var load func(v project.Value)
	load = func(v project.Value) {
		m, ours := v.(*project.Module)
		if ours && m.Package() != nil {
			load(m.Package())
		}
		if seen[v] {
			return
		}
		seen[v], t.loaded = true, append(t.loaded, v)
		if name := project.ExternalName(v); !ours {
			if !isSilent(first.Project, name) {
				t.effects = append(t.effects, name)
			}
			return
		}
		count := 0
		for _, a := range l.actionsOf(m) {
			if lazyToo {
				for _, later := range a.later {
					load(later)
				}
			}
			if a.loads != nil {
				load(a.loads)
			} else {
				count++
				t.effects = append(t.effects, fmt.Sprint(l.key(m), count))
			}
		}
	}
	load(first)
	return t
}

// compareLoads judges imports that were added, removed or moved.
func (c *comparison) compareLoads(old, new *project.Module) {
	if slices.EqualFunc(c.actionsOf(old), c.actionsOf(new), func(a, b action) bool { return c.key(a.loads) == c.key(b.loads) }) {
		return
	}
	before, after := c.trace(old), c.trace(new)
	if !slices.Equal(c.loudActions(old), c.loudActions(new)) && !slices.Equal(before.effects, after.effects) && len(c.edit.Obstacles) == 0 {
		c.reportLoads(old, new)
	}
	keys := map[string]bool{}
	for _, v := range after.loaded {
		keys[c.key(v)] = true
	}
	for _, v := range after.loaded {
		if m, ours := v.(*project.Module); ours && c.replacesAttribute(m) && !slices.Contains(before.loaded, project.Value(c.otherModule(m))) {
			c.edit.names = append(c.edit.names, lastName(m.Name))
			c.differs("it now loads %s, which takes the place of its package's attribute of that name", m.Name)
		}
	}
	for _, v := range before.loaded {
		if name := project.ExternalName(v); name != "" && !keys[name] && new.Tree.Any(new.MayBeUnloaded) {
			c.differs("it no longer loads %s, which may have loaded a submodule that it uses", name)
		}
		if name := loadedName(v); !keys[c.key(v)] && strings.Contains(name, ".") && c.mayBeMissed(new, v, name) {
			c.edit.names = append(c.edit.names, lastName(name))
			c.differs("it no longer loads %s, which code may expect as an attribute of its package", name)
		}
	}
}

// replacesAttribute reports whether a submodule's package binds its name to something else.
func (l *Ledger) replacesAttribute(m *project.Module) bool {
	name, pack := lastName(m.Name), m.Package()
	return pack != nil && slices.Contains(pack.Names(), name) && pack.Global(name) != project.Value(m)
}

func loadedName(v project.Value) string {
	if m, ok := v.(*project.Module); ok {
		return m.Name
	}
	return project.ExternalName(v)
}

// reportLoads names a module that only one version loads, if there is one.
func (c *comparison) reportLoads(old, new *project.Module) {
	only := func(m, other *project.Module) string {
		for _, a := range c.actionsOf(m) {
			target, ours := a.loads.(*project.Module)
			loud := ours && len(c.trace(target).effects) > 0 || !ours && a.loads != nil && !m.Project.Python.IsStdlib(loadedName(a.loads))
			if loud && !slices.ContainsFunc(c.actionsOf(other), func(b action) bool { return c.key(a.loads) == c.key(b.loads) }) {
				return loadedName(a.loads)
			}
		}
		return ""
	}
	switch added, dropped := only(new, old), only(old, new); {
	case added != "":
		c.differs("it now imports %s, which may run code", added)
	case dropped != "":
		c.differs("it no longer imports %s, which may run code", dropped)
	default:
		c.differs("its imports run code in another order")
	}
}

// mayBeMissed reports whether code may count on a submodule that a module no longer loads.
func (c *comparison) mayBeMissed(importer *project.Module, submodule project.Value, name string) bool {
	if m, ours := submodule.(*project.Module); ours {
		now := c.otherModule(m)
		if now == nil {
			return false // its own edit says so
		}
		wasLoaded := m.Package() != nil && slices.Contains(c.trace(m.Package()).loaded, submodule)
		if wasLoaded && !isPrivateModule(m) && now.Package() != nil && !slices.Contains(c.trace(now.Package()).loaded, project.Value(now)) {
			return true
		}
	}
	// A library's submodule may have loaded its neighbours too.
	parent, isLibrary := name[:strings.LastIndexByte(name, '.')], project.ExternalName(submodule) != ""
	return slices.ContainsFunc(importer.Project.Mentioning(lastName(parent)), func(m *project.Module) bool {
		isUnknown := func(n *pyast.Node) bool {
			owner := n.Value()
			return n.Is(pyast.Attribute) && owner.Is(pyast.Name, pyast.Attribute) &&
				lastName(cmp.Or(loadedName(m.Resolve(owner)), owner.LastName())) == lastName(parent) && m.Resolve(n) == nil
		}
		return m.Err != nil || slices.ContainsFunc(m.Attributes(lastName(name)), isUnknown) ||
			isLibrary && m.Tree.Any(isUnknown)
	})
}

// importsOf returns the names in import statements, in any module but tests, that take a name from a module or take
// all of its names. For the name "", it returns each that loads the module.
func (l *Ledger) importsOf(m *project.Module, name string) []project.Site {
	all := l.importedBy.Get(m, func() (sites []project.Site) {
		for _, user := range m.Importers() {
			for _, alias := range user.Aliases() {
				if user != m && slices.Contains(user.Loads(user.Parent(alias), alias), project.Value(m)) {
					sites = append(sites, project.Site{Module: user, Node: alias})
				}
			}
		}
		return sites
	})
	return slices.DeleteFunc(slices.Clone(all), func(site project.Site) bool {
		stmt, taken := site.Module.Parent(site.Node), site.Node.Name()
		fromIt := stmt.Is(pyast.ImportFrom) && site.Module.Loads(stmt, site.Node)[0] == project.Value(m)
		return name != "" && (!fromIt || taken != name && (taken != "*" || project.IsPrivate(name)))
	})
}

// stillImported reports whether the new version spells an import that found an old module.
func (l *Ledger) stillImported(old *project.Module) bool {
	return slices.ContainsFunc(l.importsOf(old, ""), func(site project.Site) bool {
		now := l.otherModule(site.Module)
		return now != nil && (now.Err != nil || slices.ContainsFunc(now.Aliases(), func(alias *pyast.Node) bool {
			return importSpelling(project.Site{Module: now, Node: alias}) == importSpelling(site)
		}))
	})
}

// Importers returns, by path, the other modules whose import the edit of a module may break. Those in a cycle with it
// are the other ways into it: it may import by itself, and fail by way of one of them. The rest import it.
func (l *Ledger) Importers(e *Edit) (cycle, rest []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	add := func(list *[]string, m *project.Module) {
		inBoth := has(l.old.Paths(), m.Path) && has(l.new.Paths(), m.Path)
		runs := strings.HasSuffix(m.Path, "__main__.py") || m.Package() == nil && !m.IsPackage() && !surface.IsPublic(m) && !isPrivateModule(m)
		if inBoth && m.Path != e.Path && !runs && !slices.Contains(*list, m.Path) {
			*list = append(*list, m.Path)
		}
	}
	if e.New != nil && e.New.Err == nil && e.MayFail != "" {
		byPackage := trace{}
		if e.New.Package() != nil {
			byPackage = l.trace(e.New.Package())
		}
		for _, v := range l.mayLoad(e.New) {
			m, ours := v.(*project.Module)
			if ours && !slices.Contains(byPackage.loaded, v) && slices.Contains(l.mayLoad(m), project.Value(e.New)) {
				add(&cycle, m)
			}
		}
	}
	for _, m := range []*project.Module{e.Old, e.New} {
		if m == nil {
			continue
		}
		for _, site := range l.importsOf(m, "") {
			if !slices.Contains(cycle, site.Module.Path) {
				add(&rest, site.Module)
			}
		}
	}
	return cycle, rest
}

// UserOf returns one of some files whose code may use an edit: it imports the edit's module, be it through others,
// or the edit is a file that lies in a package or that code names.
func (l *Ledger) UserOf(e *Edit, among func(file string) bool) (file string, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	modules := slices.DeleteFunc([]*project.Module{e.New, e.Old}, func(m *project.Module) bool { return m == nil })
	if len(modules) == 0 {
		at := slices.IndexFunc(l.new.Paths(), func(file string) bool { return among(file) && !l.new.IsTest(file) })
		if at < 0 || !l.new.InPackage(e.Path) && !l.isNamed(e.Path) && e.Code != result.CodeBudget {
			return "", false
		}
		return l.new.Paths()[at], true
	}
	for i := 0; i < len(modules); i++ {
		if among(modules[i].Path) {
			return modules[i].Path, true
		}
		for _, site := range l.importsOf(modules[i], "") {
			if !slices.Contains(modules, site.Module) {
				modules = append(modules, site.Module)
			}
		}
	}
	return "", false
}
