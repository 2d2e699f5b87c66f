package project

import (
	"path"
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// Uses returns the expressions, in any module but tests, that may give one of the module's globals.
func (m *Module) Uses(name string) []Site {
	return locked(m.Project, func() []Site { return m.uses(name) })
}

func (m *Module) uses(name string) []Site {
	key := objectAttr{object{name: m.Path}, name}
	if _, known := m.Project.used[key]; !known {
		m.Project.used[key] = slices.Clip(m.findUses(name))
	}
	return m.Project.used[key]
}

func (m *Module) findUses(name string) (sites []Site) {
	type holder struct {
		module *Module
		name   string
	}
	holders := []holder{{m, name}}
	for i := 0; i < len(holders); i++ {
		h := holders[i]
		for _, n := range slices.Concat(h.module.names[h.name], h.module.globalReaders, h.module.rebinds[""]) {
			sites = append(sites, Site{h.module, n})
		}
		for _, user := range h.module.mayTakeName(h.name) {
			for _, n := range user.attrs[h.name] {
				if user.mayDenote(n.Value(), h.module.object()) {
					sites = append(sites, Site{user, n})
				}
			}
			for _, alias := range user.aliases {
				next := holder{user, alias.Binds()}
				switch imported := alias.Name(); {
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

// mayTakeName returns the modules whose words suggest that they may take a name from this one.
func (m *Module) mayTakeName(name string) (modules []*Module) {
	p := m.Project
	folder := path.Dir(m.Path) + "/"
	escapes := len(p.filesWith(name, dotted)) > 0 && p.escapes(m.object())
	takes := func(file string) bool {
		f := p.files[file]
		inPackage := m.IsPackage() && strings.HasPrefix(file, folder)
		return f.has(stem(m.Path), anywhere) || inPackage || escapes && f.has(name, dotted)
	}
	candidates := p.filesWith(stem(m.Path), anywhere) // the shorter of two lists, each of which holds them all
	if escapes || m.IsPackage() || len(candidates) > len(p.filesWith(name, anywhere))+len(p.filesWith("*", anywhere)) {
		candidates = merged(p.filesWith(name, anywhere), p.filesWith("*", anywhere))
	}
	for _, file := range candidates {
		if f := p.files[file]; (f.has(name, anywhere) || f.has("*", anywhere)) && takes(file) {
			modules = append(modules, p.open(file))
		}
	}
	return modules
}

// onlyRead reports whether no code changes or keeps the container in a global.
func (m *Module) onlyRead(name string) bool {
	return m.onlyReadBut(name, func(Site) bool { return false })
}

func (m *Module) onlyReadBut(name string, allowed func(Site) bool) bool {
	harmless := func(use Site) bool {
		parent := use.Module.parents[use.Node]
		assigned := use.Node.Is(pyast.Name) && use.Node.Binds() != "" && !parent.Is(pyast.AugAssign)
		named := use.Node.Is(pyast.Name, pyast.Attribute) && use.Node.LastName() != "__globals__"
		return assigned || allowed(use) || named && use.Module.OnlyReads(use.Node)
	}
	if slices.ContainsFunc(m.names[name], func(n *pyast.Node) bool { return !harmless(Site{m, n}) }) {
		return false
	}
	if name == "__all__" { // every module has its own, so a search of the project would parse them all
		return true
	}
	return !slices.ContainsFunc(m.uses(name), func(use Site) bool { return !harmless(use) })
}

// FilledOnlyOnImport reports whether the container in a global is changed only by top-level statements of its own
// module, such as TABLE.update(more).
func (m *Module) FilledOnlyOnImport(name string) bool {
	return locked(m.Project, func() bool {
		return m.onlyReadBut(name, func(use Site) bool {
			parents := use.Module.parents
			call := parents[parents[use.Node]]
			return use.Module == m && use.Node.In.Kind == pyast.ModuleScope && parents[use.Node].Is(pyast.Attribute) &&
				call.Is(pyast.Call) && call.Func() == parents[use.Node] && parents[call].Is(pyast.Expr)
		})
	})
}
