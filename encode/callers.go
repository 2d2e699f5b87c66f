package encode

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"asbefore/encode/ir"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Users are assumed to meet an annotation. The project is not, so its calls are lowered to see what they pass:
//
//	def __init__(self, name: str): ...
//	def anonymous(cls): return cls(None)

// The limits of that. Past one, the annotations in question count as broken.
const (
	mostSpread       = 40 // files that spell a callable's name
	mostCallers      = 30 // functions that call it
	mostCallersAbove = 30 // that are lowered to confirm the callers' own annotations
	mostCallerBlocks = 2000
)

// formals are the parameters of a function or, for a class, of its generated constructor.
type formals struct {
	of     project.Value
	params []pyast.Param
}

func formalsOf(v project.Value) formals {
	f := formals{of: v}
	switch v := v.(type) {
	case *project.Callable:
		f.params = v.Node.Params()
	case *project.Class:
		for _, field := range v.Fields {
			f.params = append(f.params, pyast.Param{Name: field.Name, Kind: pyast.Positional})
		}
	}
	return f
}

func (f formals) names() map[string]bool {
	all := map[string]bool{}
	for _, param := range f.params {
		all[param.Name] = true
	}
	return all
}

// usage is project.Usage, with Hidden set in its place where finding it would parse too many files.
func (f formals) usage() project.Usage {
	c, isCallable := f.of.(*project.Callable)
	class, _ := f.of.(*project.Class)
	switch {
	case !isCallable:
		if class.Module.Project.Spread(class.Node.Binds()) <= mostSpread {
			return withReplacements(class)
		}
	case c.Class != nil && project.IsSpecial(c.Node.Binds()):
		if c.Module.Project.Spread(c.Class.Node.Binds()) <= mostSpread && (c.IsConstructor() || !mayBeApplied(c)) {
			return c.Usage()
		}
	case c.Class == nil && c.Parent != nil || c.Module.Project.Spread(c.Node.Binds()) <= mostSpread:
		return c.Usage()
	}
	return project.Usage{Hidden: true}
}

// withReplacements adds to a record's usage the calls of replace and _replace that name one of its fields.
func withReplacements(class *project.Class) project.Usage {
	usage := class.Usage()
	usage.Sites = slices.Clone(usage.Sites)
	p := class.Module.Project
	for _, m := range p.Modules(slices.Concat(p.Matching("replace", replaces), p.Spelling("_replace"))) {
		m.Tree.Walk(func(n *pyast.Node) bool {
			if n.Is(pyast.Call) && isReplace(n.Func()) &&
				slices.ContainsFunc(n.Keywords(), func(k *pyast.Node) bool {
					return k.ArgName() == "" || fieldIndex(class, k.ArgName()) >= 0
				}) {
				usage.Sites = append(usage.Sites, project.Site{Module: m, Node: n.Func()})
			}
			return true
		})
	}
	return usage
}

// replaces matches a call of replace with a keyword, which that of a string has not.
var replaces = regexp.MustCompile(`(?s)replace\(.{0,400}(=|\*\*)`)

func isReplace(callee *pyast.Node) bool {
	return callee.LastName() == "replace" || callee.LastName() == "_replace"
}

// implied returns how many parameters a call through a site fills without an argument: self or cls.
func (f formals) implied(site project.Site) int {
	c, isCallable := f.of.(*project.Callable)
	switch n := site.Node; {
	case !isCallable || c.Class == nil:
		return 0
	case c.IsConstructor() && n.LastName() != c.Node.Binds() || c.Binding == project.ClassMethod:
		return 1
	case c.Binding == project.StaticMethod || !n.Is(pyast.Attribute) || project.GivesClass(n.Value()):
		return 0
	}
	if _, unbound := site.Module.Resolve(site.Node.Value()).(*project.Class); unbound {
		return 0
	}
	return 1
}

// taker returns the index of the parameter that takes the argument at a position, or else with a keyword. It is -1 if
// none does.
func (f formals) taker(position int, keyword string) int {
	if keyword == "" && position < len(f.params) && f.params[position].Kind <= pyast.Positional {
		return position
	}
	return slices.IndexFunc(f.params, func(p pyast.Param) bool {
		if keyword == "" {
			return p.Kind == pyast.VarPositional
		}
		return p.Kind == pyast.VarKeyword ||
			p.Name == keyword && (p.Kind == pyast.Positional || p.Kind == pyast.KeywordOnly)
	})
}

// callAt returns the call whose callee is a site, or nil.
func callAt(site project.Site) *pyast.Node {
	if parent := site.Module.Parent(site.Node); parent.Is(pyast.Call) && parent.Func() == site.Node {
		return parent
	}
	return nil
}

// binds reports whether the arguments that a call spells out fit, and leave no parameter empty that stars cannot fill.
func (f formals) binds(call *pyast.Node, position int) bool {
	given, starred := map[int]bool{0: position > 0}, false
	for _, arg := range slices.Concat(call.Args(), call.Keywords()) {
		if isStarred(arg) || arg.Is(pyast.Keyword) && arg.ArgName() == "" {
			starred = true
			continue
		}
		given[f.taker(position, arg.ArgName())] = true
		position++
	}
	for i, param := range f.params {
		if !given[i] && !starred && param.Default == nil && param.Kind.Stars() == "" {
			return false
		}
	}
	return !given[-1]
}

// newlyBinds names a place in the old project that may make a call which only the new signature takes, or returns "".
func newlyBinds(pair *edits.Pair) string {
	old, next := formalsOf(pair.Old), formalsOf(pair.New)
	if slices.EqualFunc(old.params, next.params, func(a, b pyast.Param) bool {
		return a.Kind == b.Kind && (a.Default == nil) == (b.Default == nil) &&
			(a.Name == b.Name || a.Kind != pyast.Positional && a.Kind != pyast.KeywordOnly)
	}) {
		return ""
	}
	for _, site := range pair.Old.Usage().Sites {
		call, implied := callAt(site), old.implied(site)
		switch {
		case call == nil && !pair.Old.IsConstructor():
			return fmt.Sprintf("it is passed on at %s:%d, and takes more calls than it did", site.Module.Path, site.Node.Line)
		case call != nil && !old.binds(call, implied) && next.binds(call, implied):
			return fmt.Sprintf("the call at %s:%d binds only to the new version", site.Module.Path, call.Line)
		}
	}
	return ""
}

// annotationHolds reports whether the annotation of a parameter of the old version, or of a record's field, can be
// relied on.
func (j *job) annotationHolds(of project.Value, name, condition string) bool {
	var broken map[string]bool
	switch known, ok := j.broken.Load(of); {
	case j.inquiry != nil:
		broken = j.inquiry.ask(of)
	case j.options.Alone || j.options.Contracts.Use == check: // these are about the calls that meet the annotations
	case ok:
		broken = known.(map[string]bool)
	default:
		if broken = j.inquire(of); !isClosed(j.options.Until) {
			j.broken.Store(of, broken)
		}
	}
	return !broken[name] || j.grants(TrustAnnotations, condition)
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// inquiry finds the parameters to which the project may pass what their annotations do not admit. It starts from none,
// and goes round until no more turn up, since a function may be among the callers of its own callers.
type inquiry struct {
	*Encoder
	until          <-chan struct{}
	broken         map[project.Value]map[string]bool
	asked, pending map[project.Value]bool
	// reused holds those whose answer was used before it was complete, and stale means that it has grown since.
	reused map[project.Value]bool
	stale  bool
	above  int // callers of callers that were lowered
}

func (j *job) inquire(of project.Value) map[string]bool {
	q := &inquiry{Encoder: j.Encoder, until: j.options.Until, broken: map[project.Value]map[string]bool{}, stale: true}
	for q.stale {
		q.asked, q.pending, q.reused = map[project.Value]bool{}, map[project.Value]bool{}, map[project.Value]bool{}
		q.stale = false
		q.ask(of)
	}
	return q.broken[of]
}

func (q *inquiry) ask(of project.Value) map[string]bool {
	if q.asked[of] {
		q.reused[of] = q.reused[of] || q.pending[of]
		return q.broken[of]
	}
	q.asked[of], q.pending[of] = true, true
	found := q.search(formalsOf(of))
	maps.Copy(found, q.broken[of])
	q.stale = q.stale || q.reused[of] && len(found) > len(q.broken[of])
	q.broken[of] = found
	delete(q.pending, of)
	return found
}

func (q *inquiry) search(f formals) map[string]bool {
	isAbove := len(q.pending) > 1
	if isAbove && q.above >= mostCallersAbove {
		return f.names()
	}
	usage := f.usage()
	var watches []*watch
	for _, site := range usage.Sites {
		call := callAt(site)
		if call == nil {
			return f.names()
		}
		caller := holderOf(site.Module, call)
		if q.standsAlone(site.Module, call) { // the code around it need not be lowered
			caller = holderOf(site.Module, site.Module.Tree)
		}
		at := slices.IndexFunc(watches, func(w *watch) bool { return w.caller == caller })
		if at < 0 {
			at = len(watches)
			watches = append(watches, &watch{formals: f, caller: caller, calls: map[*pyast.Node]int{}})
		}
		watches[at].calls[call] = f.implied(site)
	}
	c, isCallable := f.of.(*project.Callable)
	byLibrary := usage.Outside && isCallable && !project.IsSpecial(c.Node.Binds()) // with what the project had it pass
	if usage.Hidden || byLibrary || len(watches) > mostCallers {
		return f.names()
	}
	if isAbove {
		q.above += len(watches)
	}
	broken := map[string]bool{}
	for _, w := range watches {
		j := &job{Encoder: q.Encoder, pair: &edits.Pair{Old: w.caller, New: w.caller}, inquiry: q, watch: w}
		j.options = Options{Inline: InlineAll, Until: q.until, MostBlocks: mostCallerBlocks}
		j.begin()
		j.signature = ownSignature(w.caller)
		side, err := j.lower(w.caller, "o")
		if err != nil || len(side.watched.calls) < len(w.calls) {
			return f.names()
		}
		maps.Copy(broken, side.watched.broken)
	}
	return broken
}

// holderOf returns the innermost def in whose body a node stands, or the module's own code.
func holderOf(m *project.Module, n *pyast.Node) *project.Callable {
	def := n
	for def != m.Tree && (!project.IsDef(def) || !isInside(n.In, def.Scope)) {
		def = m.Parent(def)
	}
	return m.Defined(def).(*project.Callable)
}

func isInside(scope, outer *pyast.Scope) bool {
	for scope != nil && scope != outer {
		scope = scope.Parent
	}
	return scope != nil
}

// standsAlone reports whether a call's arguments read only globals, with the meaning that they keep after import.
func (e *Encoder) standsAlone(m *project.Module, call *pyast.Node) bool {
	return !slices.ContainsFunc(slices.Concat(call.Args(), call.Keywords()), func(arg *pyast.Node) bool {
		return arg.Any(func(n *pyast.Node) bool {
			name := n.ID()
			return n.Scope != nil || n.Is(pyast.NamedExpr, pyast.Yield, pyast.YieldFrom, pyast.Await) || n.Is(pyast.Name) &&
				(name == "super" || !project.IsGlobal(n.In, name) ||
					e.ledger.Key(m.Resolve(n)) != e.ledger.Key(m.Global(name)))
		})
	})
}

// watch is some calls in one caller, each with the number of parameters that it fills without an argument.
type watch struct {
	formals
	caller *project.Callable
	calls  map[*pyast.Node]int
}

// watched is what one pass has seen of them.
type watched struct {
	calls  map[*pyast.Node]bool
	broken map[string]bool
}

// lowerArguments lowers, in place of a module's code, the arguments of the calls that are watched in it.
func (l *lowerer) lowerArguments() {
	l.raise = &label{direct: func(value) { l.stop() }}
	for _, call := range nodesIn(l.subject.Node) {
		if _, isWatched := l.watch.calls[call]; isWatched && l.standsAlone(l.subject.Module, call) {
			l.see(call, nil, l.arguments(call))
		}
	}
	l.end(ir.Finish{World: l.st.world, Value: none.term})
}

// see notes the parameters to which a call, if it is watched, passes what their annotations may not admit.
func (l *lowerer) see(call *pyast.Node, callee value, args []argument) {
	w, seen := l.watch, &l.side.watched
	if w == nil || l.st.dead || l.frame.module != w.caller.Module {
		return
	}
	position, isWatched := w.calls[call]
	if !isWatched {
		return
	}
	if seen.calls == nil {
		*seen = watched{map[*pyast.Node]bool{}, map[string]bool{}}
	}
	seen.calls[call] = true
	_, isRecord := w.of.(*project.Class)
	if method, _ := callee.(compound); method.kind == kMethod && !isRecord && project.Value(method.callable) != w.of {
		return // a namesake
	}
	given := map[int]bool{}
	for _, arg := range args {
		switch at := w.taker(position, strings.TrimSuffix(arg.prefix, "=")); {
		case isRecord && isReplace(call.Func()) && arg.prefix == "":
		case arg.isStarred():
			for i, param := range w.params {
				seen.broken[param.Name] = seen.broken[param.Name] || !given[i] || param.Kind.Stars() != ""
			}
		case at >= 0:
			given[at], position = true, position+1
			if !l.current(l.typeOf(arg.value)).within(l.admitted(w.formals, at)) {
				seen.broken[w.params[at].Name] = true
			}
		}
	}
	maps.DeleteFunc(seen.broken, func(_ string, broken bool) bool { return !broken })
}

// admitted is the type of one argument that a parameter's annotation admits.
func (l *lowerer) admitted(f formals, index int) *typ {
	if class, ok := f.of.(*project.Class); ok {
		return l.annotatedField(class.Fields[index], 1)
	}
	c, param := f.of.(*project.Callable), f.params[index]
	t := l.annotated(c.Module.Annotation(param.Annotation), 0)
	if param.Default != nil {
		return l.withDefault(t, c.Default(param.Name))
	}
	return t
}
