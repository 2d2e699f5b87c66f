package edits

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/imports"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file suggests where to look for a witness of an edit that cannot be called. Nothing is proved from it.

// Readers returns the unedited callables most likely to show what an edit of a module or a file does, the likeliest
// first. For a private helper they are its callers, and for any callable its edited nested functions come first.
func (l *Ledger) Readers(e *Edit, most int) (readers []*Pair) {
	l.mu.Lock()
	defer l.mu.Unlock()
	scores := map[*project.Callable]int{}
	switch {
	case e.Pair != nil:
		l.scoreCallers(e.Pair, scores)
	case e.New != nil:
		l.scoreUsers(e, scores)
	case e.Old == nil:
		l.scoreOpeners(e.Path, scores)
	}
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b *project.Callable) int {
		return cmp.Or(scores[b]-scores[a], cmp.Compare(a.String(), b.String()))
	})
	for _, c := range ranked {
		pair := l.pairOf(c)
		canRun := pair.Old != nil && pair.New != nil && !c.Dead
		isWanted := len(readers) < most && pair != e.Pair && !slices.Contains(readers, pair)
		if canRun && isWanted && (c.Parent != nil || l.sameSyntax(pair)) {
			readers = append(readers, pair)
		}
	}
	return readers
}

func (l *Ledger) scoreCallers(pair *Pair, scores map[*project.Callable]int) {
	c := pair.Either()
	for _, nested := range c.Module.Callables() {
		isNested := nested.Parent != nil && calls.IsWithin(c.Module, nested.Node, c.Node)
		if inner := l.pairOf(nested); isNested && inner.Old != nil && !l.sameCode(inner) {
			scores[nested] = 100
		}
	}
	if pair.Old != nil && pair.New != nil && !c.Private() && Binds(pair) == "" {
		return
	}
	for _, version := range []*project.Callable{pair.Old, pair.New} {
		if version == nil {
			continue
		}
		for _, site := range version.Usage().Sites {
			if caller := calls.OutermostAround(site); caller != nil {
				scores[caller] = 2 + publicBonus(caller)
			}
		}
	}
	if c.Class != nil {
		scoreMentions(c.Module.Project, c.Class.Node.Binds(), 1, scores)
	}
}

// publicBonus favours what users call.
func publicBonus(c *project.Callable) int {
	if c.Private() {
		return 0
	}
	return 1
}

func (l *Ledger) scoreUsers(e *Edit, scores map[*project.Callable]int) {
	m := e.New
	if m.Err != nil {
		return
	}
	near := []*project.Module{m}
	for _, action := range imports.Actions(m) {
		if loaded, isOurs := action.Loads.(*project.Module); isOurs {
			near = append(near, loaded)
		}
	}
	for _, site := range imports.Of(m) {
		near = append(near, site.Module)
	}
	if len(e.names) == 0 || e.Old == nil || reflection.StringNamesModule(m) || m.IsPackage() {
		near = append(near, l.new.Mentioning(syntax.LastPart(m.Name))...)
		beside := l.new.Under(path.Dir(m.Path))
		near = append(near, l.new.Modules(beside[:min(len(beside), maxNearModules)])...)
		near = append(near, reflection.ModulesWith(l.new, reflection.ImportsByName)...)
	}
	near = slices.DeleteFunc(near, func(other *project.Module) bool { return other.IsTest })
	near = near[:min(len(near), maxNearModules)]
	for at, other := range near {
		for _, c := range calls.Outermost(other) {
			score := publicBonus(c) + max(0, 1-at)
			for _, name := range e.names {
				if Mentions(c.Node, name) {
					score += 4
				} else if c.Class != nil && c.Class.Node.Binds() == name {
					score += 2
				}
			}
			scores[c] = max(scores[c], score)
		}
	}
}

// maxNearModules bounds the modules in which readers are looked for.
const maxNearModules = 40

// Mentions reports whether a def has a name as a variable, an attribute or a word of a string.
func Mentions(def *pyast.Node, name string) bool {
	return def.Any(func(n *pyast.Node) bool { return n.LastName() == name || syntax.StringHasWord(n, name) })
}

func scoreMentions(p *project.Project, word string, score int, scores map[*project.Callable]int) {
	files := p.FilesWith(word)
	for _, m := range p.Modules(files[:min(len(files), maxNearModules)]) {
		isInDef := false
		for _, c := range calls.Outermost(m) {
			if Mentions(c.Node, word) {
				isInDef = true
				scores[c] += 2*score + publicBonus(c)
			}
		}
		if !isInDef { // so the module's own code has it, and any def may use the result
			for _, c := range calls.Outermost(m) {
				scores[c] += score / 2
			}
		}
	}
}

func (l *Ledger) scoreOpeners(file string, scores map[*project.Callable]int) {
	if decidesInstallation(file) {
		return
	}
	base := path.Base(file)
	stem, suffix := strings.TrimSuffix(base, path.Ext(base)), strings.TrimPrefix(path.Ext(base), ".")
	for word, score := range map[string]int{stem: 6, path.Base(path.Dir(file)): 4, suffix: 2} {
		if word == wordPattern.FindString(word) && word != "" {
			scoreMentions(l.new, word, score, scores)
		}
	}
}
