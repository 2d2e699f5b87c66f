package edits

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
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
		if len(readers) < most && pair.Old != nil && pair.New != nil && pair != e.Pair && !c.Dead && !slices.Contains(readers, pair) &&
			(c.Parent != nil || spelling(pair.Old.Node) == spelling(pair.New.Node)) {
			readers = append(readers, pair)
		}
	}
	return readers
}

func (l *Ledger) scoreCallers(pair *Pair, scores map[*project.Callable]int) {
	c := pair.Either()
	for _, nested := range c.Module.Callables() {
		if inner := l.pairOf(nested); nested.Parent != nil && isWithin(c.Module, nested.Node, c.Node) && inner.Old != nil && !l.sameCode(inner) {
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
			if caller := enclosing(site); caller != nil {
				scores[caller] = 2 + bonus(caller)
			}
		}
	}
	if c.Class != nil {
		scoreMentions(c.Module.Project, c.Class.Node.Binds(), 1, scores)
	}
}

// bonus favours what users call.
func bonus(c *project.Callable) int {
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
	for _, a := range l.actionsOf(m) {
		if loaded, ours := a.loads.(*project.Module); ours {
			near = append(near, loaded)
		}
	}
	for _, site := range l.importsOf(m, "") {
		near = append(near, site.Module)
	}
	if stem := lastName(m.Name); len(e.names) == 0 || e.Old == nil || l.isQuoted(m) || m.IsPackage() {
		near = append(near, l.new.Mentioning(stem)...)
		beside := l.new.Under(path.Dir(m.Path))
		near = append(near, l.new.Modules(beside[:min(len(beside), mostNear)])...)
		near = append(near, l.loaders(l.new)...)
	}
	near = slices.DeleteFunc(near, func(other *project.Module) bool { return other.IsTest })
	near = near[:min(len(near), mostNear)]
	for at, other := range near {
		for _, c := range outermost(other) {
			score := bonus(c) + max(0, 1-at)
			for _, name := range e.names {
				if spellsName(c.Node, name) {
					score += 4
				} else if c.Class != nil && c.Class.Node.Binds() == name {
					score += 2
				}
			}
			scores[c] = max(scores[c], score)
		}
	}
}

// mostNear bounds the modules in which readers are looked for.
const mostNear = 40

func spellsName(def *pyast.Node, name string) bool {
	return def.Any(func(n *pyast.Node) bool { return n.LastName() == name || spellsWord(n, name) && !isDocstring(def, n) })
}

func scoreMentions(p *project.Project, word string, score int, scores map[*project.Callable]int) {
	files := p.Matching(word, regexp.MustCompile(regexp.QuoteMeta(word)))
	for _, m := range p.Modules(files[:min(len(files), mostNear)]) {
		named := map[*project.Callable]bool{}
		for _, c := range outermost(m) {
			if named[c] = spellsName(c.Node, word); named[c] {
				scores[c] += 2*score + bonus(c)
			}
		}
		if !slices.Contains(slices.Collect(maps.Values(named)), true) { // so the module's own code has it
			for c := range named {
				scores[c] += score / 2
			}
		}
	}
}

func (l *Ledger) scoreOpeners(file string, scores map[*project.Callable]int) {
	base := path.Base(file)
	if declaresPackages[base] || strings.HasSuffix(base, ".lock") || strings.HasPrefix(base, "requirements") {
		return
	}
	stem, suffix := strings.TrimSuffix(base, path.Ext(base)), strings.TrimPrefix(path.Ext(base), ".")
	for word, score := range map[string]int{stem: 6, path.Base(path.Dir(file)): 4, suffix: 2} {
		if word == wordPattern.FindString(word) && word != "" {
			scoreMentions(l.new, word, score, scores)
		}
	}
}
