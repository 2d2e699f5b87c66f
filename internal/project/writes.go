package project

import (
	"path"
	"slices"
	"strings"

	"asbefore/internal/pyast"
)

// The questions in this file concern the whole project. They are answered from syntax and by name,
// never by evaluation, so that the evaluator can ask them at any point.

// Site is a place in a module.
type Site struct {
	Module *Module
	Node   *pyast.Node
}

var reflectiveWrites = []string{"setattr", "delattr", "__setattr__", "__delattr__", "__dict__", "vars"}

// writing returns the files that may write an attribute of that name.
func (p *Project) writing(attr string) []string {
	paths := slices.Clone(p.holding(attr, storable))
	for _, word := range reflectiveWrites {
		paths = append(paths, p.holding(word, anywhere)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Assigns reports whether any code but tests may store or delete an attribute of that name on some object.
func (p *Project) Assigns(attr string) bool {
	return locked(p, func() bool {
		answer, known := p.assigns[attr]
		if !known {
			answer = slices.ContainsFunc(p.writing(attr), func(path string) bool {
				m := p.open(path)
				return len(m.rebinds[""]) > 0 || slices.ContainsFunc(m.writes, func(w write) bool { return w.attr == attr || w.attr == "" })
			})
			p.assigns[attr] = answer
		}
		return answer
	})
}

// Patches returns the places that may set an attribute on a module, class or function whose own name is target.
func (p *Project) Patches(target, attr string) []Site {
	return locked(p, func() []Site { return p.patches(target, attr) })
}

func (p *Project) patches(target, attr string) []Site {
	key := [2]string{target, attr}
	sites, known := p.patched[key]
	if known {
		return sites
	}
	for _, path := range p.writing(attr) {
		f := p.files[path]
		if !f.has(target, anywhere) && !f.has("__builtins__", anywhere) && !f.findsModules() && !p.escapes(target) {
			continue
		}
		m := p.open(path)
		for _, w := range m.writes {
			if (w.attr == attr || w.attr == "") && m.mayDenote(w.receiver, target) {
				sites = append(sites, Site{m, w.node})
			}
		}
	}
	p.patched[key] = sites
	return sites
}

var moduleFinders = set("modules import_module __import__")

func (f *file) findsModules() bool {
	return f.has("modules", dotted) || f.has("import_module", anywhere) || f.has("__import__", anywhere)
}

// mayDenote reports whether an expression may give the module, class or function whose own name is target.
func (m *Module) mayDenote(n *pyast.Node, target string) bool {
	switch {
	case m.denotes(n, target):
		return true
	case IsReceiver(n) || n.Is("Call") && lastName(n.Child("func")) == "super":
		return false
	}
	if finder := m.finder(n); finder != nil {
		return m.mayFind(finder, target)
	}
	return m.Project.escapes(target)
}

// denotes reports whether an expression spells the name, or an alias that an import gave it.
func (s *syntax) denotes(n *pyast.Node, target string) bool {
	name := lastName(n)
	if name == target || name == "__builtins__" && target == "builtins" {
		return !n.Is("Name") || IsGlobal(n.In, name) || s.imports(name, target) || !n.In.Owner(name).Node.Is("Lambda") && !isParameter(n)
	}
	return n.Is("Name") && s.imports(name, target)
}

func (s *syntax) imports(name, target string) bool {
	return slices.ContainsFunc(s.aliases, func(alias *pyast.Node) bool {
		full := alias.Word("name")
		return alias.Binds() == name && (full == target || alias.Word("asname") != "" && strings.HasSuffix(full, "."+target))
	})
}

func isParameter(n *pyast.Node) bool {
	def := n.In.Owner(n.Word("id")).Node
	return IsDef(def) && slices.ContainsFunc(def.Params(), func(p pyast.Param) bool { return p.Name == n.Word("id") })
}

// IsReceiver reports whether a node is the first parameter of a method: self or cls.
func IsReceiver(n *pyast.Node) bool {
	if !n.Is("Name") {
		return false
	}
	def := n.In.Owner(n.Word("id")).Node
	if !IsDef(def) || def.In.Kind != pyast.ClassScope || hasDecorator(def, "staticmethod") {
		return false
	}
	params := def.Params()
	return len(params) > 0 && params[0].Name == n.Word("id") && params[0].Kind <= pyast.Positional
}

func hasDecorator(def *pyast.Node, name string) bool {
	return slices.ContainsFunc(def.List("decorator_list"), func(d *pyast.Node) bool { return lastName(d) == name })
}

// finder returns the argument that names a module in sys.modules[...] or import_module(...),
// if the expression is such a look-up or a variable that is assigned one.
func (s *syntax) finder(n *pyast.Node) *pyast.Node {
	switch {
	case n.Is("Subscript") && moduleFinders[lastName(n.Child("value"))]:
		return n.Child("slice")
	case n.Is("Call"):
		callee := n.Child("func")
		if moduleFinders[lastName(callee)] || callee.Is("Attribute") && lastName(callee.Child("value")) == "modules" {
			return n.Child("args")
		}
	case n.Is("Name"):
		var found *pyast.Node
		n.In.Owner(n.Word("id")).Node.Walk(func(a *pyast.Node) bool {
			if a.Is("Assign") && lastName(a.Child("targets")) == n.Word("id") && !a.Child("value").Is("Name") && found == nil {
				found = s.finder(a.Child("value"))
			}
			return found == nil
		})
		return found
	}
	return nil
}

func (m *Module) mayFind(name *pyast.Node, target string) bool {
	if text, literal := StringLiteral(name); literal {
		return text == target || strings.HasSuffix(text, "."+target)
	}
	if lastName(name) == "__name__" && name.Is("Name") {
		return stem(m.Path) == target
	}
	return slices.ContainsFunc(m.Project.paths, func(path string) bool { return stem(path) == target })
}

// escapes reports whether the module, class or function of that name is kept in a variable or passed
// to a function, so that an unknown object may be it.
func (p *Project) escapes(target string) bool {
	answer, known := p.escaped[target]
	if !known {
		paths := p.holding(target, bare)
		for _, path := range p.holding(target, anywhere) {
			if source, _ := p.files[path].source(); strings.Contains(source, target+" as ") {
				paths = append(slices.Clip(paths), path)
			}
		}
		answer = slices.ContainsFunc(paths, func(path string) bool { return p.open(path).letsEscape(target) })
		p.escaped[target] = answer
	}
	return answer
}

func (s *syntax) letsEscape(target string) bool {
	var uses []*pyast.Node
	for _, alias := range s.aliases {
		if s.imports(alias.Binds(), target) {
			uses = append(uses, s.loadsOf(alias)...)
		}
	}
	for _, def := range s.scopes {
		if def.Word("name") == target {
			uses = append(uses, s.loadsOf(def)...)
		}
	}
	for _, n := range s.attrs[target] {
		if root := rootOf(n); root.Is("Name") && s.isImported(root.Word("id")) {
			uses = append(uses, n)
		}
	}
	return slices.ContainsFunc(uses, s.isKept)
}

func (s *syntax) isImported(name string) bool {
	return slices.ContainsFunc(s.aliases, func(alias *pyast.Node) bool { return alias.Binds() == name })
}

func rootOf(n *pyast.Node) *pyast.Node {
	for n.Is("Attribute") {
		n = n.Child("value")
	}
	return n
}

// loadsOf returns the Name nodes for the variable that a node binds.
func (s *syntax) loadsOf(binder *pyast.Node) (uses []*pyast.Node) {
	name := binder.Binds()
	if IsGlobal(binder.In, name) {
		return s.names[name]
	}
	binder.In.Node.Walk(func(n *pyast.Node) bool {
		if n.Is("Name") && n.Word("id") == name {
			uses = append(uses, n)
		}
		return true
	})
	return uses
}

var inspectingCalls = set("isinstance issubclass super cast getattr hasattr setattr delattr TypeVar dir")

// isKept reports whether an expression's value may end up in a variable.
func (s *syntax) isKept(n *pyast.Node) bool {
	parent := s.parents[n]
	switch parent.Kind {
	case "Call":
		return parent.Child("func") != n && !inspectingCalls[lastName(parent.Child("func"))]
	case "Tuple", "BinOp", "Subscript":
		return s.isKept(parent)
	case "AnnAssign":
		return parent.Child("value") == n
	}
	return !parent.Is("Attribute", "Compare", "ExceptHandler", "Raise", "ClassDef", "arg", "FunctionDef", "AsyncFunctionDef", "MatchClass")
}

// Rebinders returns the places, outside the module's own top-level flow, that may rebind one of its globals.
func (m *Module) Rebinders(name string) []Site {
	return locked(m.Project, func() []Site { return m.rebinders(name) })
}

func (m *Module) rebinders(name string) (sites []Site) {
	for _, n := range slices.Concat(m.rebinds[name], m.rebinds[""]) {
		sites = append(sites, Site{m, n})
	}
	return append(sites, m.Project.patches(stem(m.Path), name)...)
}

// Uses returns the expressions, in any module but tests, that may give one of the module's globals.
func (m *Module) Uses(name string) []Site {
	return locked(m.Project, func() []Site { return m.uses(name) })
}

func (m *Module) uses(name string) (sites []Site) {
	type holder struct {
		module *Module
		name   string
	}
	holders := []holder{{m, name}}
	for i := 0; i < len(holders); i++ {
		h := holders[i]
		for _, n := range slices.Concat(h.module.names[h.name], h.module.exposers, h.module.rebinds[""]) {
			sites = append(sites, Site{h.module, n})
		}
		for _, user := range h.module.importers(h.name) {
			for _, n := range user.attrs[h.name] {
				if user.mayDenote(n.Child("value"), stem(h.module.Path)) {
					sites = append(sites, Site{user, n})
				}
			}
			for _, alias := range user.aliases {
				next := holder{user, alias.Binds()}
				switch imported := alias.Word("name"); {
				case imported != "*" && imported != h.name || user.source(user.parents[alias]) != Value(h.module):
					continue
				case imported == "*":
					next.name = h.name
				case !IsGlobal(alias.In, next.name):
					for _, n := range user.loadsOf(alias) {
						sites = append(sites, Site{user, n})
					}
					continue
				}
				if !slices.Contains(holders, next) {
					holders = append(holders, next)
				}
			}
		}
	}
	return sites
}

// importers returns the modules whose text could take a name from this one.
func (m *Module) importers(name string) (modules []*Module) {
	p := m.Project
	paths := slices.Concat(p.holding(name, anywhere), p.holding("*", anywhere))
	slices.Sort(paths)
	for _, file := range slices.Compact(paths) {
		inside := m.isPackage() && strings.HasPrefix(file, path.Dir(m.Path)+"/")
		if f := p.files[file]; inside || f.has(stem(m.Path), anywhere) || f.has(name, dotted) && p.escapes(stem(m.Path)) {
			modules = append(modules, p.open(file))
		}
	}
	return modules
}

// onlyRead reports whether no code changes or keeps the container in a global.
func (m *Module) onlyRead(name string) bool {
	harmless := func(use Site) bool {
		parent := use.Module.parents[use.Node]
		assigned := use.Node.Is("Name") && use.Node.Binds() != "" && !parent.Is("AugAssign")
		return assigned || use.Node.Is("Name", "Attribute") && lastName(use.Node) != "__globals__" && use.Module.OnlyReads(use.Node)
	}
	if slices.ContainsFunc(m.names[name], func(n *pyast.Node) bool { return !harmless(Site{m, n}) }) {
		return false
	}
	return !slices.ContainsFunc(m.uses(name), func(use Site) bool { return !harmless(use) })
}
