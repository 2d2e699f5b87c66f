package edits

import (
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file follows a def back through the globals that lead to it, as far as the statements that run on import.

const (
	// mostWriters bounds the functions, classes and globals that lead to a def. Past it, what the def writes reaches everything.
	mostWriters = 1000
	// nearestWriters is how many of them are then still described.
	nearestWriters = 20
)

// holder is a global by which code can come to run a def: the def itself, its class, or anything made from those.
type holder struct {
	module *project.Module
	name   string
	// given means that the arguments of a call of it may be what the def keeps.
	given bool
	// named means that the def is __set_name__, which is given the whole class whose body binds an instance.
	named bool
	// awaits means that it is a class, and that making an instance or a subclass does not run the def.
	awaits bool
	// keeps means that it is a container, so that putting more into it runs nothing.
	keeps bool
}

// trail holds what has been followed back from one piece of state.
type trail map[holder]bool

func (c *Ledger) holderOf(def *project.Callable) holder {
	return holder{module: def.Module, name: topName(def.Name), given: true, named: def.Node.Word("name") == "__set_name__", awaits: c.awaitsCall(def)}
}

// backFrom describes the statements that may run a holder on import, and links what its callers give it.
func (s *scan) backFrom(first holder, seen trail) {
	if seen[first] {
		return
	}
	leading := s.ledger.leadingTo(first)
	if leading.tooMany {
		s.giveUp()
	}
	for _, h := range leading.holders {
		if seen[h] {
			continue
		}
		seen[h] = true
		for _, u := range s.ledger.usesOf(h) {
			if s.onImport(u.module, u.stmt); u.gives != nil {
				s.addOnce(u.gives)
			}
		}
	}
}

// leading holds the holders that lead to one, itself and the nearest first.
type leading struct {
	holders []holder
	tooMany bool
}

func (c *Ledger) leadingTo(first holder) leading {
	return c.leading.Get(first, func() leading {
		all, seen := []holder{first}, trail{first: true}
		for i := 0; i < len(all); i++ {
			if len(all) > mostWriters {
				return leading{slices.Clone(all[:nearestWriters]), true}
			}
			for _, u := range c.usesOf(all[i]) {
				for _, next := range u.next {
					if !seen[next] {
						seen[next], all = true, append(all, next)
					}
				}
			}
		}
		return leading{holders: all}
	})
}

// giveUp makes the state reach everything.
func (s *scan) giveUp() {
	s.traits |= writersUnknown
	s.link(everything, nil, "")
}

// holderUse is a place that may call a holder or pass it on: in a function, or else in a statement that runs on import.
type holderUse struct {
	module *project.Module
	stmt   *pyast.Node // nil in a function, and where it cannot run the def
	gives  *scan       // the functions and instances that a function passes to it
	next   []holder    // the function, or the globals that the statement binds
}

func (c *Ledger) usesOf(h holder) []holderUse {
	return c.holderUses.Get(h, func() []holderUse { return c.findUses(h) })
}

func (c *Ledger) findUses(h holder) (uses []holderUse) {
	if def, ok := h.module.Global(h.name).(*project.Callable); ok {
		for _, decorator := range def.Node.List("decorator_list") {
			uses = append(uses, holderUse{next: keepersIn(h.module, decorator)})
		}
	}
	for _, use := range h.module.Uses(h.name) {
		parent := use.Module.Parent(use.Node)
		if use.Node.Is("Name") && use.Node.Word("ctx") != "Load" && !parent.Is("AugAssign") || isAnnotation(use) || h.keeps && isFilled(use.Module, use.Node) {
			continue
		}
		var found holderUse
		if caller, stmt := enclosing(use); caller != nil && !c.isOnlyTested(use) {
			found = c.useInFunction(h, use, caller)
		} else if stmt != nil {
			found = c.useOnImport(h, use, stmt)
		} else {
			continue
		}
		found.next = append(found.next, keepersOf(use)...)
		uses = append(uses, found)
	}
	return uses
}

func (c *Ledger) useInFunction(h holder, use project.Site, caller *project.Callable) (found holderUse) {
	n := use.Module.Parent(use.Node)
	for n.Is("Attribute") {
		n = use.Module.Parent(n)
	}
	if h.given && (n.Is("Call") || project.IsDef(n)) {
		found.gives = c.passedBy(caller, n)
	}
	next := c.holderOf(caller)
	_, isClass := h.module.Global(h.name).(*project.Class)
	next.given = found.gives != nil && !isClass
	found.next = []holder{next}
	return found
}

func (c *Ledger) useOnImport(h holder, use project.Site, stmt *pyast.Node) holderUse {
	found := holderUse{module: use.Module, stmt: stmt}
	if !h.named {
		found.stmt = innermost(use, stmt)
	}
	makes := onlyMakes(use, found.stmt)
	for _, name := range c.boundBy(use.Module, stmt) {
		next := holder{}
		if makes && found.stmt == stmt && stmt.Is("ClassDef") || slices.Contains(stmt.List("keywords"), use.Module.Parent(use.Node)) {
			next, next.awaits = h, h.awaits && makes // a subclass, or a class that has it as its metaclass
		}
		next.module, next.name = use.Module, name
		found.next = append(found.next, next)
	}
	if makes && h.awaits && isLeftAlone(found.stmt, stmt) {
		found.stmt = nil
	}
	return found
}

// isOnlyTested recognises a class in isinstance, issubclass or except.
func (c *Ledger) isOnlyTested(site project.Site) bool {
	parent := site.Module.Parent(site.Node)
	return parent != nil && !parent.Is("Attribute", "ClassDef") && parent.Child("func").LastName() != "super" && c.newScan(site.Module, nil).role(site.Node) == tested
}

// innermost narrows a class statement to the statement of its body that holds a node, if one does.
func innermost(site project.Site, stmt *pyast.Node) *pyast.Node {
	for n := site.Node; n != stmt && stmt.Is("ClassDef"); n = site.Module.Parent(n) {
		if slices.Contains(stmt.List("body"), n) {
			return innermost(site, n)
		}
	}
	return stmt
}

func isAnnotation(site project.Site) bool {
	for n := site.Node; site.Module.Parent(n) != nil; n = site.Module.Parent(n) {
		if parent := site.Module.Parent(n); parent.Child("annotation") == n || parent.Child("returns") == n {
			return true
		}
	}
	return false
}
