package project

import (
	"asbefore/internal/python/pyast"
)

// This file finds the functions whose variables a callee may read, so that even their names matter:
//
//	def fill(text): return text.format(**sys._getframe(1).f_locals)

var (
	frameVariables = pyast.Names("f_locals getargvalues")
	frameFinders   = pyast.Names("_getframe f_back stack getouterframes")
)

// maxFramesUp bounds the calls between a function and the code that reads its variables.
const maxFramesUp = 3

// ShowsLocals reports whether a def names, directly or through a few calls, a function of the project that reads
// the variables of a calling frame.
func (m *Module) ShowsLocals(def *pyast.Node) bool {
	p := m.Project
	return locked(p, func() bool { return len(p.frameReaders()) > 0 && m.showsLocals(def, maxFramesUp) })
}

// frameReaders returns the names of the functions that read a calling frame's variables. A constructor's is its
// class's.
func (p *Project) frameReaders() map[string]bool {
	if p.readers != nil {
		return p.readers
	}
	p.readers = map[string]bool{}
	for word := range frameVariables {
		for _, m := range p.Modules(p.filesWith(word, anywhere)) {
			for _, def := range m.scopes {
				if !IsDef(def) || !readsCallers(def) {
					continue
				}
				name := def.Binds()
				if IsSpecial(name) && def.In.Kind == pyast.ClassScope {
					name = def.In.Node.Binds()
				}
				p.readers[name] = true
			}
		}
	}
	return p.readers
}

func readsCallers(def *pyast.Node) bool {
	has := func(names map[string]bool) bool {
		return def.Any(func(n *pyast.Node) bool { return names[n.LastName()] })
	}
	return has(frameVariables) && has(frameFinders)
}

// frameQuestion asks whether a def shows its variables to code at most so many calls away.
type frameQuestion struct {
	Site
	calls int
}

func (m *Module) showsLocals(def *pyast.Node, calls int) bool {
	p := m.Project
	return p.showing.Get(frameQuestion{Site{m, def}, calls}, func() bool {
		m.run()
		return def.Any(func(n *pyast.Node) bool {
			if !n.Is(pyast.Name, pyast.Attribute) || n.In == nil {
				return false
			}
			if p.readers[n.LastName()] {
				return true
			}
			callee := m.resolve(n)
			if owner := n.Value(); IsReceiver(owner) {
				callee, _ = m.class(owner.In.Owner(owner.ID()).Node.In.Node).lookup(n.Attr())
			}
			c, ours := callee.(*Callable)
			return ours && (readsCallers(c.Node) || calls > 1 && c.Module.showsLocals(c.Node, calls-1))
		})
	})
}
