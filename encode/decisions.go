package encode

import (
	"cmp"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// Lowering is optimistic. It holds containers by value, runs closures and generators in line, and drops a variable
// that two paths leave in different forms. Each exception to that is a decision.
//
// The analysis layer supplies most decisions beforehand. A pass that finds one missing adds it, and the callable is
// lowered again. Every decision is sound whether or not it is needed, so the analyses need not be complete.

// decisions hold for all the passes over one version of a callable.
type decisions struct {
	opaque map[*pyast.Node]bool    // calls, closures and loops that are not to be run in line
	needed map[joinedVariable]bool // variables that are read after paths join, where liveness does not show that
	cells  map[flow.Variable]bool  // variables that opaque code shares with the callable
	// mutated are the kinds of argument that the callable changes before it runs any unknown code. Those that are
	// also expected come from the analysis, and no pass has yet seen the change.
	mutated, expected map[types.Kind]bool
	// itemTypes gives the type of the items of the lists that enter the world at each allocation site.
	itemTypes map[*pyast.Node]*types.Type
	// mistyped are the attributes in which it stores what their inferred types do not admit.
	mistyped map[string]bool
	// In the proof of a contract: the places that it assigns and that are known on entry, the fields that it assigns
	// in other objects, and the containers in places that it reads, if it changes any of their kind.
	assigned []Place
	tabled   []Field
	reached  []reachedContainer
	// changesDict means that it changes a dict of the caller's, which may be the __dict__ of an instance.
	changesDict lateFact
	causes      lateFact // whether it reads an exception's cause
}

func (j *job) newDecisions(callable *project.Callable) *decisions {
	return &decisions{
		opaque: map[*pyast.Node]bool{}, needed: map[joinedVariable]bool{}, cells: map[flow.Variable]bool{},
		mutated: map[types.Kind]bool{}, itemTypes: map[*pyast.Node]*types.Type{}, mistyped: map[string]bool{},
		causes: lateFact{holds: j.messages && len(callable.Module.Project.Mentioning("__context__")) > 0},
	}
}

// lateFact is false until a pass finds it true. That costs another pass only if something has relied on the old answer.
type lateFact struct{ holds, asked bool }

func (f *lateFact) get() bool {
	f.asked = true
	return f.holds
}

// set makes the fact true, and reports whether the pass is now wrong.
func (f *lateFact) set() (stale bool) {
	stale = !f.holds && f.asked
	f.holds = true
	return stale
}

// isLive reports whether the analysis shows that a variable is read after the point that its frame has reached.
func (e *Encoder) isLive(k slot) bool {
	if k.frame.next.Stmt == nil {
		return false
	}
	found, known := e.liveness.Load(k.frame.scope)
	if !known {
		found, _ = e.liveness.LoadOrStore(k.frame.scope, flow.LivenessOf(k.frame.scope.Node))
	}
	return found.(*flow.Liveness).IsLive(k.name, k.frame.next)
}

// expectMutations starts the first pass with the arguments that the subject seems to change.
func (l *lowerer) expectMutations(args map[string]Value) {
	if l.expected != nil {
		return
	}
	l.expected = map[types.Kind]bool{}
	for name := range escape.MutatedParameters(l.subject) {
		arg, _ := args[name].(Scalar)
		for _, k := range byValueKinds {
			if arg.Type != nil && arg.Type.Member(k) != nil && l.st.clean && !l.mutated[k] {
				l.mutated[k], l.expected[k] = true, true
			}
		}
	}
}

// dropExpectations takes back each mutation that did not come, since holding an argument by value has a price: the
// body is copied for each way in which the arguments may alias.
func (l *pass) dropExpectations() {
	for k := range l.expected {
		delete(l.expected, k)
		delete(l.mutated, k)
		l.retry = true
	}
}

// expectEscapes makes opaque the closures that the current frame hands to unknown code, and gives them their cells.
func (l *lowerer) expectEscapes() {
	f := l.frame
	if l.inModel() || l.forContract() || !project.IsDef(f.scope.Node) {
		return
	}
	for _, c := range escape.Closures(f.module, f.scope.Node) {
		leaves := c.Stored || c.Returned && f.caller == nil || slices.ContainsFunc(c.PassedTo, l.staysOpaque)
		if !leaves && !c.Recursive {
			continue
		}
		l.opaque[c.Node] = true
		for _, v := range c.Shared {
			l.cells[v] = true
		}
	}
}

// staysOpaque reports whether a call in the current frame is surely neither modelled nor inlined.
func (l *lowerer) staysOpaque(call *pyast.Node) bool {
	callee := call.Func()
	switch v := l.frame.module.Resolve(callee).(type) {
	case project.External:
		name := cmp.Or(project.BuiltinName(v), v.Name)
		return !l.models.has(pyop.Function(name)) && !l.python.IsBuiltin(name) && name != "typing.cast"
	case *project.Callable:
		return !l.inlines(v)
	case *project.Class:
		return len(v.Fields) == 0
	}
	if callee.Is(pyast.Attribute) {
		return !l.models.has(pyop.Method(callee.Attr())) && l.isUntypedArgument(callee.Value())
	}
	return l.isUntypedArgument(callee)
}

// isUntypedArgument reports whether an expression is a parameter of the subject that may be any object.
func (l *lowerer) isUntypedArgument(n *pyast.Node) bool {
	if l.frame.caller != nil || project.IsReceiver(n) {
		return false
	}
	return slices.ContainsFunc(l.signature.params, func(in Input) bool {
		return in.Name == n.ID() && in.Type.Kind == types.Unknown
	})
}
