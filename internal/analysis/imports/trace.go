package imports

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// Action is one thing that importing a module does, beyond defining names.
type Action struct {
	// Loads is a *project.Module or a project.External. It is nil for a statement that may run any code.
	Loads project.Value
	// lazily holds what a lazy import loads, now or when its name is first read.
	lazily []project.Value
}

type (
	actionsKey struct{ module *project.Module }
	traceKey   struct{ module *project.Module }
	mayLoadKey struct{ module *project.Module }
)

// Actions returns what a module's own statements do on import, in order.
func Actions(m *project.Module) []Action {
	return project.Memo(m.Project, actionsKey{m}, func() (actions []Action) {
		for _, stmt := range m.Statements() {
			if stmt.Node.Is(pyast.Import, pyast.ImportFrom) {
				for _, alias := range stmt.Node.Aliases() {
					actions = append(actions, actionsOfAlias(m, alias)...)
				}
			} else if !stmt.Script && !OnlyDefines(m, stmt.Node) {
				actions = append(actions, Action{})
			}
		}
		return slices.Clip(actions)
	})
}

func actionsOfAlias(m *project.Module, alias *pyast.Node) (actions []Action) {
	if m.MayBeLazy(m.Parent(alias)) {
		return []Action{{lazily: loadsOf(m, alias)}}
	}
	for _, loaded := range loadsOf(m, alias) {
		actions = append(actions, Action{Loads: loaded})
	}
	if m.TakesLazyName(alias) {
		actions = append(actions, Action{})
	}
	return actions
}

// loadsOf adds to Module.Loads that `from library import name` may load the submodule library.name.
func loadsOf(m *project.Module, alias *pyast.Node) []project.Value {
	stmt := m.Parent(alias)
	loads := m.Loads(stmt, alias)
	if len(loads) == 0 {
		return []project.Value{project.External{Name: "." + stmt.ModuleName()}}
	}
	library := project.ExternalName(loads[0])
	looksLikeModule := stmt.Is(pyast.ImportFrom) && alias.Name() == strings.ToLower(alias.Name())
	if library != "" && looksLikeModule && !IsStandard(m, alias) {
		return append(loads, project.External{Name: library + "." + alias.Name()})
	}
	return loads
}

// standardWithEffects holds the standard modules that do something when they are imported.
var standardWithEffects = pyast.Names(
	"this antigravity readline rlcompleter site idlelib turtledemo __hello__ __phello__")

// IsEffectFree reports whether a value is a module outside the project whose import only defines things.
func IsEffectFree(p *project.Project, module project.Value) bool {
	name := project.ExternalName(module)
	top := syntax.FirstPart(name)
	return name != "" && p.Python.IsStdlib(name) && !standardWithEffects[top] || top == "typing_extensions"
}

// Trace is what happens when a module is the first to be imported.
type Trace struct {
	Loaded  []project.Value // modules of the project and outside it, in order
	Effects []Effect        // in order
}

// Effect is the import of a library, or a statement of the project that may run any code.
type Effect struct {
	Module project.Value
	Number int // among such statements of the module, from 1; 0 for a library
}

// Loads reports whether the trace loads a module.
func (t Trace) Loads(module project.Value) bool { return slices.Contains(t.Loaded, module) }

// TraceOf follows the import of a module, as if no lazily imported name were read.
func TraceOf(m *project.Module) Trace {
	return project.Memo(m.Project, traceKey{m}, func() Trace { return follow(m, false) })
}

// mayLoad returns what importing a module loads, if each lazily imported name is read.
func mayLoad(m *project.Module) []project.Value {
	return project.Memo(m.Project, mayLoadKey{m}, func() []project.Value { return follow(m, true).Loaded })
}

func follow(first *project.Module, withLazy bool) Trace {
	t := tracer{project: first.Project, withLazy: withLazy, seen: map[project.Value]bool{}}
	t.load(first)
	return t.Trace
}

type tracer struct {
	Trace
	project  *project.Project
	withLazy bool
	seen     map[project.Value]bool
}

func (t *tracer) load(v project.Value) {
	m, isOurs := v.(*project.Module)
	if isOurs && m.Package() != nil {
		t.load(m.Package())
	}
	if t.seen[v] {
		return
	}
	t.seen[v] = true
	t.Loaded = append(t.Loaded, v)
	if isOurs {
		t.run(m)
	} else if !IsEffectFree(t.project, v) {
		t.Effects = append(t.Effects, Effect{Module: v})
	}
}

func (t *tracer) run(m *project.Module) {
	number := 0
	for _, action := range Actions(m) {
		if t.withLazy {
			for _, loaded := range action.lazily {
				t.load(loaded)
			}
		}
		if action.Loads != nil {
			t.load(action.Loads)
			continue
		}
		number++
		t.Effects = append(t.Effects, Effect{m, number})
	}
}
