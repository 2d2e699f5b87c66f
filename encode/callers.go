package encode

import (
	"fmt"
	"maps"
	"slices"

	"asbefore/encode/ir"
	"asbefore/history/edits"
	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// A proof assumes that users keep to a function's annotations. It cannot assume that of the project, whose own calls
// may be the ones that matter. So those calls are lowered, to see what they pass:
//
//	def __init__(self, name: str): ...
//	def anonymous(cls): return cls(None)  # name is then any object

// The limits of that. Past one, the annotations in question count as broken.
const (
	mostCallers      = 30 // functions that call it
	mostCallersAbove = 30 // that are lowered to confirm the callers' own annotations
	mostCallerBlocks = 2000
)

// newlyBinds names a place in the old project that may make a call which only the new signature takes, or returns "".
func newlyBinds(pair *edits.Pair) string {
	old, next := calls.SignatureOf(pair.Old), calls.SignatureOf(pair.New)
	if slices.EqualFunc(old.Params, next.Params, func(a, b pyast.Param) bool {
		return a.Kind == b.Kind && (a.Default == nil) == (b.Default == nil) &&
			(a.Name == b.Name || a.Kind != pyast.Positional && a.Kind != pyast.KeywordOnly)
	}) {
		return ""
	}
	for _, site := range pair.Old.Usage().Sites {
		call, implied := calls.At(site), old.Implicit(site)
		switch {
		case call == nil && !pair.Old.IsConstructor():
			return fmt.Sprintf("it is passed on at %s:%d, and takes more calls than it did",
				site.Module.Path, site.Node.Line)
		case call != nil && !old.MayBind(call, implied) && next.MayBind(call, implied):
			return fmt.Sprintf("the call at %s:%d binds only to the new version", site.Module.Path, call.Line)
		}
	}
	return ""
}

// annotationHolds reports whether the annotation of a parameter of the old version, or of a record's field, can be
// relied on.
func (j *job) annotationHolds(of project.Value, name string, condition Concession) bool {
	var broken map[string]bool
	switch known, ok := j.brokenAnnotations.Load(of); {
	case j.callerCheck != nil && j.callerCheck.declared:
		return !j.callerCheck.ask(of)[name]
	case j.callerCheck != nil:
		broken = j.callerCheck.ask(of)
	case j.options.Alone || j.options.ContractUse() == Check: // these are about the calls that meet the annotations
	case ok:
		broken = known.(map[string]bool)
	default:
		broken = j.checkCallers(of)
		if !isClosed(j.options.Until) {
			j.brokenAnnotations.Store(of, broken)
		}
	}
	return !broken[name] || j.trusts(TrustAnnotations, condition)
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// callerCheck finds the parameters to which the project may pass what their annotations do not admit. It starts from
// none, and repeats until no more turn up, since a function may be among the callers of its own callers.
type callerCheck struct {
	*Encoder
	until   <-chan struct{}
	broken  map[project.Value]map[string]bool
	asked   map[any]bool // callables, classes and attributes
	pending map[project.Value]bool
	// reused holds those whose answer was used before it was complete, and stale means that it has grown since.
	reused map[project.Value]bool
	stale  bool
	above  int // callers of callers that were lowered

	// The rest is for the types of attributes, which are inferred only if written is set. See writers.go.
	written  map[attributeOf]*types.Type
	widened  bool
	declared bool // as in attributeOf
	writers  int  // that were lowered
	assumed  map[string]bool
}

func (j *job) checkCallers(of project.Value) map[string]bool {
	q := j.newCallerCheck()
	q.settle(func() { q.ask(of) })
	return q.broken[of]
}

func (j *job) newCallerCheck() *callerCheck {
	return &callerCheck{Encoder: j.Encoder, until: j.options.Until, broken: map[project.Value]map[string]bool{}}
}

// settle repeats a question until no answer changes.
func (q *callerCheck) settle(ask func()) {
	for q.stale = true; q.stale || q.widened; {
		if q.widened { // a call that was out of reach under the narrower types counted as breaking its annotations
			clear(q.broken)
			q.above = 0
		}
		q.asked, q.pending, q.reused = map[any]bool{}, map[project.Value]bool{}, map[project.Value]bool{}
		q.stale, q.widened, q.writers = false, false, 0
		ask()
	}
}

func (q *callerCheck) ask(of project.Value) map[string]bool {
	if q.asked[of] {
		q.reused[of] = q.reused[of] || q.pending[of]
		return q.broken[of]
	}
	q.asked[of], q.pending[of] = true, true
	found := q.search(calls.SignatureOf(of))
	maps.Copy(found, q.broken[of])
	q.stale = q.stale || q.reused[of] && len(found) > len(q.broken[of])
	q.broken[of] = found
	delete(q.pending, of)
	return found
}

func (q *callerCheck) search(f calls.Signature) map[string]bool {
	isAbove := len(q.pending) > 1
	if isAbove && q.above >= mostCallersAbove {
		return q.unchecked(f)
	}
	usage := calls.UsageOf(f.Of)
	var groups []*callSites
	for _, site := range usage.Sites {
		call := calls.At(site)
		if call == nil {
			return q.unchecked(f)
		}
		caller := calls.Enclosing(site.Module, call)
		if q.standsAlone(site.Module, call) { // the code around it need not be lowered
			caller = calls.Enclosing(site.Module, site.Module.Tree)
		}
		at := slices.IndexFunc(groups, func(w *callSites) bool { return w.caller == caller })
		if at < 0 {
			at = len(groups)
			groups = append(groups, &callSites{Signature: f, caller: caller, calls: map[*pyast.Node]int{}})
		}
		groups[at].calls[call] = f.Implicit(site)
	}
	c, isCallable := f.Of.(*project.Callable)
	byLibrary := usage.Outside && isCallable && !project.IsSpecial(c.Node.Binds()) // with what the project had it pass
	if usage.Hidden || byLibrary || len(groups) > mostCallers {
		return q.unchecked(f)
	}
	if isAbove {
		q.above += len(groups)
	}
	broken := map[string]bool{}
	for _, w := range groups {
		j := q.jobFor(w.caller)
		j.callSites = w
		side, err := j.lower(w.caller, "o")
		if err != nil || len(side.passed.calls) < len(w.calls) {
			return q.unchecked(f)
		}
		maps.Copy(broken, side.passed.broken)
	}
	return broken
}

// unchecked returns the parameters that count as broken where the calls cannot all be lowered.
func (q *callerCheck) unchecked(f calls.Signature) map[string]bool {
	if q.declared {
		return map[string]bool{}
	}
	return f.Names()
}

// breaks reports whether an argument counts as breaking an annotation. For the types in a contract, it does only if it
// is known to be of another type, and is not just an int for a float.
func (q *callerCheck) breaks(passed, admitted *types.Type) bool {
	if !q.declared {
		return !passed.Within(admitted)
	}
	isNumber := func(t *types.Type) bool { return t.Is(types.Bool, types.Int, types.Float) }
	return slices.ContainsFunc(passed.Members(), func(m *types.Type) bool {
		isPromoted := m.Kind != types.Float && isNumber(m) && slices.ContainsFunc(admitted.Members(), isNumber)
		return m.IsFrozen() && !isPromoted && !m.Within(admitted)
	})
}

// standsAlone reports whether a call's arguments can be lowered without the code around them. They must read only
// globals, with the meaning that those keep after import.
func (e *Encoder) standsAlone(m *project.Module, call *pyast.Node) bool {
	return !slices.ContainsFunc(slices.Concat(call.Args(), call.Keywords()), func(arg *pyast.Node) bool {
		return arg.Any(func(n *pyast.Node) bool {
			name := n.ID()
			if n.Scope != nil || n.Is(pyast.NamedExpr, pyast.Yield, pyast.YieldFrom, pyast.Await) {
				return true
			}
			return n.Is(pyast.Name) &&
				(name == "super" || !project.IsGlobal(n.In, name) ||
					e.ledger.Key(m.Resolve(n)) != e.ledger.Key(m.Global(name)))
		})
	})
}

// callSites are the calls of one function in one caller, each with the number of parameters that it fills without an
// argument.
type callSites struct {
	calls.Signature
	caller *project.Callable
	calls  map[*pyast.Node]int
}

// passedArguments is what one pass has seen of such calls: which it has reached, and which parameters they may break.
type passedArguments struct {
	calls  map[*pyast.Node]bool
	broken map[string]bool
}

// admitted is the type of one argument that a parameter's annotation admits.
func (l *symbols) admitted(f calls.Signature, index int) *types.Type {
	if class, ok := f.Of.(*project.Class); ok {
		return l.infer().Admitted(class.Fields[index])
	}
	c, param := f.Of.(*project.Callable), f.Params[index]
	t := l.infer().Annotated(c.Module.Annotation(param.Annotation))
	if param.Default != nil {
		return l.infer().WithDefault(t, c.Default(param.Name))
	}
	return t
}

// checkArguments notes the parameters to which a call, if it is one of the call sites, passes what their annotations
// may not admit.
func (w *callSites) checkArguments(l *heap, call *pyast.Node, callee Value, args []Argument) {
	seen := &l.side.passed
	if w == nil || l.st.dead || l.frame.module != w.caller.Module {
		return
	}
	position, isChecked := w.calls[call]
	if !isChecked {
		return
	}
	if seen.calls == nil {
		*seen = passedArguments{map[*pyast.Node]bool{}, map[string]bool{}}
	}
	seen.calls[call] = true
	_, isRecord := w.Of.(*project.Class)
	method, _ := callee.(compound)
	if method.kind == types.Method && !isRecord && project.Value(method.callable) != w.Of {
		return // a namesake
	}
	given := map[int]bool{}
	for _, arg := range args {
		switch at := w.Index(position, arg.Keyword); {
		case isRecord && calls.IsReplace(call.Func()) && arg.IsPositional():
		case arg.IsStarred() && l.callerCheck.declared:
			return
		case arg.IsStarred():
			for i, param := range w.Params {
				seen.broken[param.Name] = seen.broken[param.Name] || !given[i] || param.Kind.Stars() != ""
			}
		case at >= 0:
			given[at], position = true, position+1
			if l.callerCheck.breaks(l.current(l.typeOf(arg.value)), l.admitted(w.Signature, at)) {
				seen.broken[w.Params[at].Name] = true
			}
		}
	}
	maps.DeleteFunc(seen.broken, func(_ string, broken bool) bool { return !broken })
}

// lowerArguments lowers only the arguments of the call sites in a module's own code, which is never lowered whole.
func (w *callSites) lowerArguments(l *lowerer) {
	l.raise = &label{direct: func(Value) { l.stop() }}
	for _, call := range syntax.Nodes(l.subject.Node) {
		if _, isChecked := w.calls[call]; isChecked && l.standsAlone(l.subject.Module, call) {
			w.checkArguments(l.heap, call, nil, l.arguments(call))
		}
	}
	l.end(ir.Finish{World: l.st.world, Value: None.Term})
}
