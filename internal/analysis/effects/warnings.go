package effects

import (
	"cmp"
	"slices"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// A warning with a stacklevel above 2 names a frame further up than its issuer's caller. So it can tell whether that
// caller is a function, or a helper that has been taken out of it.

// mostWarners bounds the functions that are followed. Past it, any operation may lead to such a warning.
const mostWarners = 60

// Warners are the project's functions that may issue a warning which names a frame above their caller's.
type Warners struct {
	levels map[*project.Callable]int // how many frames above
	names  map[string]bool
	// Where no name shows it, one may run by any call if it is passed on, and by any operation if it is special.
	byAnyCall, byAnything bool
}

// MayRunAt reports whether an operation that is written as some node may run one of them.
func (w *Warners) MayRunAt(n *pyast.Node, isCall bool) bool {
	return w.byAnything || w.byAnyCall && isCall || w.names[n.LastName()] || w.names[n.Func().LastName()]
}

type warnersKey struct{}

// WarnersIn finds those of a project.
func WarnersIn(p *project.Project) *Warners {
	return project.Memo(p, warnersKey{}, func() *Warners {
		w := &Warners{levels: map[*project.Callable]int{}, names: map[string]bool{}}
		for _, path := range slices.Concat(p.FilesWith("stacklevel"), p.FilesWith("warn"), p.FilesWith("warnings")) {
			if m := p.Module(path); !w.byAnything && m.Err == nil {
				m.Tree.Walk(func(n *pyast.Node) bool {
					w.visit(project.Site{Module: m, Node: n})
					return true
				})
			}
		}
		return w
	})
}

// harmlessParts are those of the warnings module that issue no warning at a level.
var harmlessParts = pyast.Names(`catch_warnings filters filterwarnings formatwarning resetwarnings showwarning
	simplefilter warn_explicit WarningMessage deprecated`)

// visit notes a node that may issue a warning. Unless warn is only ever called by a name, any operation may run it.
func (w *Warners) visit(site project.Site) {
	m, n := site.Module, site.Node
	switch user := m.Parent(n); {
	case n.Is(pyast.Call):
		w.add(site, stackLevel(m, n)-2)
	case n.Is(pyast.Alias) && n.Name() == "warn" && n.AsName() != "":
		w.byAnything = w.byAnything || n.In.Kind != pyast.ModuleScope
		for _, use := range m.Uses(n.AsName()) {
			w.visit(use)
			w.add(use, stackLevel(use.Module, use.Module.Parent(use.Node))-2)
		}
	case project.IsExternal(m.Resolve(n), "warnings"):
		w.byAnything = w.byAnything || user.Attr() != "warn" && !harmlessParts[user.Attr()]
	case mayBeWarn(m, n) && n.Ctx() == pyast.Load && (m.Resolve(n) != nil || n.Value().LastName() == "warnings"):
		w.byAnything = w.byAnything || user.Func() != n
	}
}

// mayBeWarn reports whether an expression may give warnings.warn.
func mayBeWarn(m *project.Module, n *pyast.Node) bool {
	if !n.Is(pyast.Name, pyast.Attribute) {
		return false
	}
	meaning := m.Resolve(n)
	return project.IsExternal(meaning, "warnings.warn") || meaning == nil && n.LastName() == "warn"
}

// stackLevel returns the highest level that a node may pass, if it is a call that passes one.
func stackLevel(m *project.Module, call *pyast.Node) int {
	var level *pyast.Node
	warns := call.Func().LastName() == "warn" || mayBeWarn(m, call.Func())
	for i, arg := range call.Args() {
		if warns && level == nil && (i == 2 || syntax.IsStarred(arg)) {
			level = arg
		}
	}
	for _, keyword := range call.Keywords() {
		if keyword.ArgName() == "stacklevel" || warns && keyword.ArgName() == "" {
			level = cmp.Or(level, keyword)
		}
	}
	if level.ArgName() != "" {
		level = level.Value()
	}
	switch {
	case level == nil:
		return 0
	case level.Is(pyast.Constant) && level.Literal.Int != nil && level.Literal.Int.IsInt64():
		return int(min(level.Literal.Int.Int64(), mostWarners))
	}
	return mostWarners
}

// add notes that the function around a site may name a frame so many above its caller's.
func (w *Warners) add(site project.Site, above int) {
	if above <= 0 || w.byAnything {
		return
	}
	c := calls.OutermostAround(site)
	if c == nil || w.levels[c] >= above {
		return
	}
	w.levels[c], w.names[c.Node.Binds()] = above, true
	usage := c.Usage()
	isNested := site.Node.In.Function() != c.Node.Scope
	w.byAnyCall = w.byAnyCall || isNested || usage.Hidden
	w.byAnything = len(w.levels) > mostWarners || project.IsSpecial(c.Node.Name()) && !c.IsConstructor()
	for _, use := range usage.Sites {
		w.names[use.Node.LastName()] = true
		w.byAnyCall = w.byAnyCall || calls.At(use) == nil && c.Binding != project.Getter && !c.IsConstructor()
		w.add(use, above-1)
	}
}
