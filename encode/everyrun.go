package encode

import (
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Options.EveryRun drops what any proof assumes, but for the meaning of the builtins. The IR then has variables that
// nothing defines, so it is good only for its types.

// anything is a value of which nothing is known.
func (l *builder) anything() Scalar { return dynamic(l.newVar(term.ValSort)) }

// mayBeReplaced reports whether a name may mean something else than the source says, as when a test patches it.
func (f *frame) mayBeReplaced(name string, meaning project.Value) bool {
	return f.everyRun && (name == "" || project.BuiltinName(meaning) != name)
}

// resolve returns what a name or a chain of attributes surely means, or nil.
func (f *frame) resolve(n *pyast.Node) project.Value {
	if meaning := f.module.Resolve(n); !f.mayBeReplaced(n.ID(), meaning) {
		return meaning
	}
	return nil
}

// mayBeInterrupted sends a path to the handlers around it, with what a signal or a lack of memory may raise anywhere.
func (l *lowerer) mayBeInterrupted() {
	if l.options.EveryRun && l.symbolic == nil && !l.inModel() && l.raise != nil && l.raise.direct == nil {
		l.when(l.newVar(term.BoolSort), func() { l.throw(l.anything().Term) })
	}
}

// unlessOptimized lowers an assert statement, which python -O leaves out.
func (l *lowerer) unlessOptimized(assert func()) {
	if !l.options.EveryRun {
		assert()
		return
	}
	l.choose(l.newVar(term.BoolSort), func() Value { return None }, func() Value {
		assert()
		return None
	})
}
