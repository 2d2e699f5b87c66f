package edits

import (
	"slices"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/python/pyast"
)

// Fingerprints and proofs leave out the name of the function in which code runs. Yet a project may show it:
//
//	logging.basicConfig(format="%(funcName)s: %(message)s")
//	def _load(): logging.info("loading")
//
// Then it is a change to rename _load, to inline it, or to extract it from another function.

const frameNameShown = "a log format or code that reads the stack may show the name of the function"

// mayShowName reports whether the name of a def may be seen on the stack while it runs.
func (l *Ledger) mayShowName(m *project.Module, def *pyast.Node) bool {
	if !reflection.Has(m.Project, reflection.ReadsFrameNames) && !l.inData(reflection.LogFunctionField) {
		return false
	}
	return def.Any(func(n *pyast.Node) bool { return n.Is(pyast.Call) && !reflection.IgnoresStack(m, n.Func()) })
}

// showsOtherName reports whether a callable, or a def within it, is renamed or gone and may have shown its name.
func (l *Ledger) showsOtherName(pair *Pair) bool {
	if pair.New != nil && slices.Equal(defNames(pair.Old.Node), defNames(pair.New.Node)) {
		return false
	}
	return l.mayShowName(pair.Old.Module, pair.Old.Node)
}

// defNames returns the names of a def and of those within it.
func defNames(def *pyast.Node) (names []string) {
	def.Walk(func(n *pyast.Node) bool {
		if project.IsDef(n) {
			names = append(names, n.Name())
		}
		return true
	})
	return names
}

// showsNewName reports whether an added def may show its name, when it is called by code that was there before.
func (l *Ledger) showsNewName(added *project.Callable) bool {
	isInOldCode := func(site project.Site) bool {
		caller := calls.OutermostAround(site)
		return caller != nil && l.pairOf(caller).Old != nil
	}
	return l.mayShowName(added.Module, added.Node) && slices.ContainsFunc(added.Usage().Sites, isInOldCode)
}
