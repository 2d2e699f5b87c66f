package upgrades

import (
	"cmp"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/history/edits"
	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file suggests where to look for a witness of an upgrade, and which upgrade a witness comes from.

// topImport matches the imports that a module is sure to run.
var topImport = regexp.MustCompile(`(?m)^(?:from|import) +(\w+)`)

// neededBy returns the top-level names that a package imports as it loads, or that its distribution requires.
func (d *Difference) neededBy(top string) []string {
	if needs, known := d.needs[top]; known {
		return needs
	}
	found := map[string]bool{}
	for _, have := range d.inventories {
		for _, provider := range have.providers[top] {
			for _, required := range have.distributions[provider].requires {
				for _, other := range cmp.Or(have.distributions[required], &distribution{}).tops {
					found[other] = true
				}
			}
		}
		if len(have.providers[top]) > 0 && len(found) > 0 { // it says what it needs, which saves reading it
			continue
		}
		for _, name := range have.byTop[top] {
			if path.Ext(name) == ".py" && !strings.Contains(name, "test") {
				text, _ := os.ReadFile(have.files[name]) // what cannot be read suggests nothing
				for _, match := range topImport.FindAllSubmatch(text, -1) {
					found[string(match[1])] = true
				}
			}
		}
	}
	d.needs[top] = slices.Sorted(maps.Keys(found))
	return d.needs[top]
}

// leadsFromName returns the open upgrades of packages that importing a dotted name is likely to load, the nearest
// first.
func (d *Difference) leadsFromName(dotted string) (found []*Upgrade) {
	open := d.Open()
	for tops, i := []string{topName(dotted)}, 0; i < len(tops); i++ {
		for _, u := range open {
			if u.Holds(tops[i]) && !slices.Contains(found, u) {
				found = append(found, u)
			}
		}
		if len(found) < len(open) {
			tops = union(tops, d.neededBy(tops[i]))
		}
	}
	return found
}

func union[T comparable](all, more []T) []T {
	for _, item := range more {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// LeadsFrom returns the open upgrades of packages that a module's own imports lead to.
func (d *Difference) LeadsFrom(m *project.Module) []*Upgrade {
	found, known := d.leads[m]
	if !known && m.Err == nil {
		for _, one := range m.Imports() {
			found = union(found, d.leadsFromName(project.ExternalName(one.Target())))
		}
		d.leads[m] = found
	}
	return found
}

// User is a callable of the new revision in which an upgrade may show.
type User struct {
	*project.Callable
	// Leads are the upgrades of packages that it is likely to meet, the nearest first.
	Leads []*Upgrade
	score int
}

// Users returns the modules whose own imports lead to an upgrade, and the callables that may meet one, the likeliest
// first. Where Python differs, or no import leads to some upgrade, any code may meet it.
func (d *Difference) Users() (modules []*project.Module, users []User) {
	p := d.sides[1].Project
	own := slices.DeleteFunc(slices.Clone(p.Paths()), p.IsTest)
	all := slices.DeleteFunc(p.Modules(own), func(m *project.Module) bool { return m.IsExample() })
	var met []*Upgrade
	through := map[*project.Module][]*Upgrade{} // by way of the project's other modules too
	for _, m := range all {
		if leads := d.LeadsFrom(m); len(leads) > 0 {
			modules, met, through[m] = append(modules, m), union(met, leads), slices.Clone(leads)
		}
	}
	for waiting := slices.Clone(modules); len(waiting) > 0; waiting = waiting[1:] {
		for _, importer := range waiting[0].Importers() {
			if before := len(through[importer]); len(union(through[importer], through[waiting[0]])) > before {
				through[importer], waiting = union(through[importer], through[waiting[0]]), append(waiting, importer)
			}
		}
	}
	anywhere := len(met) < len(d.Open())
	for _, m := range all {
		if anywhere && !slices.Contains(modules, m) {
			modules = append(modules, m)
		}
		if m.Err == nil && (anywhere || len(through[m]) > 0) {
			users = append(users, d.usersIn(m, through[m])...)
		}
	}
	slices.SortStableFunc(users, func(a, b User) int { return b.score - a.score })
	return union(slices.DeleteFunc(slices.Clone(modules), d.keepsItsImports), modules), users
}

// keepsItsImports is false for a module that imports something which only the old environment has.
func (d *Difference) keepsItsImports(m *project.Module) bool {
	return m.Err == nil && !slices.ContainsFunc(m.Imports(), func(one project.Import) bool {
		top := topName(project.ExternalName(one.Target()))
		return top != "" && d.has(0, top) && !d.has(1, top)
	})
}

// The scores of a callable, which add up. Each further callable of a module scores a point less, so that the modules
// take turns.
const (
	namesChanged  = 400 // it names something of a package whose source differs
	namesPackage  = 200
	namesUser     = 100 // it names a definition of its module that does
	inModule      = 50  // its module imports the package
	isPublic      = 30
	isFunction    = 10
	leadsToByWay  = 20 // its module imports another that does
	mostForItsUse = 20 // a point for each call that it makes
)

func (d *Difference) usersIn(m *project.Module, through []*Upgrade) (users []User) {
	imported := map[string]project.Import{} // by the variable that holds it
	for _, one := range m.Imports() {
		if len(d.leadsFromName(project.ExternalName(one.Target()))) > 0 {
			imported[cmp.Or(one.Alias.AsName(), topName(one.Alias.Name()))] = one
		}
	}
	var derived []string // the module's own names whose definitions name those
	for _, statement := range m.Tree.Body() {
		isUser := statement.Any(func(n *pyast.Node) bool { return imported[n.ID()].Alias != nil })
		if isUser {
			derived = append(derived, project.BoundBy(statement)...)
		}
	}
	for _, c := range calls.Outermost(m) {
		if c.Dead {
			continue
		}
		user, made := User{Callable: c}, 0
		c.Node.Walk(func(n *pyast.Node) bool {
			if one := imported[n.ID()]; one.Alias != nil {
				source := project.ExternalName(one.Target())
				user.Leads = union(user.Leads, d.leadsFromName(source))
				user.score = max(user.score, namesPackage)
				if slices.ContainsFunc(user.Leads, func(u *Upgrade) bool { return u.changes(source) }) {
					user.score = namesChanged
				}
			} else if n.Is(pyast.Call) {
				made++
			}
			return true
		})
		mentions := func(name string) bool { return edits.Mentions(c.Node, name) }
		for _, part := range []struct {
			holds  bool
			points int
		}{
			{slices.ContainsFunc(derived, mentions), namesUser}, {len(imported) > 0, inModule},
			{len(through) > 0, leadsToByWay}, {!c.Private(), isPublic}, {c.Class == nil, isFunction},
		} {
			if part.holds {
				user.score += part.points
			}
		}
		user.score += min(made, mostForItsUse)
		user.Leads = union(user.Leads, through)
		users = append(users, user)
	}
	slices.SortStableFunc(users, func(a, b User) int { return b.score - a.score })
	for i := range users {
		users[i].score -= i
	}
	return users
}

// changes reports whether a module's own source differs, or something beside it that is not source.
func (u *Upgrade) changes(module string) bool {
	_, differs := u.Sources[module]
	return differs || u.Holds(module) && (u.Compiled || u.Data)
}

// Causes returns the open upgrades that a difference may come from, the likeliest first. Ran names the modules whose
// code ran in it, leads are the upgrades that the project's code is likely to meet there, and shown is its outcomes.
func (d *Difference) Causes(ran []string, leads []*Upgrade, shown string) (causes []*Upgrade) {
	open := union(slices.Clone(leads), d.Open())
	for _, test := range []func(*Upgrade) bool{
		func(u *Upgrade) bool { return slices.ContainsFunc(ran, u.changes) },
		// What differs may have run on import, or without a frame of its own.
		func(u *Upgrade) bool {
			return len(causes) == 0 && slices.ContainsFunc(ran, u.Holds) || u.Compiled && slices.Contains(leads, u)
		},
		func(u *Upgrade) bool { return len(causes) == 0 && slices.Contains(leads, u) },
		func(u *Upgrade) bool { return u.IsPython() || u.OnStart },
		func(*Upgrade) bool { return len(causes) == 0 },
	} {
		causes = union(causes, slices.DeleteFunc(slices.Clone(open), func(u *Upgrade) bool { return !test(u) }))
	}
	shown = strings.ToLower(shown)
	isNamed := func(top string) bool { return strings.Contains(shown, strings.ToLower(top)) }
	named := slices.DeleteFunc(slices.Clone(causes), func(u *Upgrade) bool {
		return !slices.ContainsFunc(u.tops, isNamed)
	})
	return union(named, causes) // as by the class of an exception, or by a logger
}
