package encode

import (
	"maps"
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/python/pyast"
)

// This file sends paths to labels, and joins them there.

// pin keeps the objects in a value alive until the statement ends, although no variable may hold them.
func (l *heap) pin(v Value) {
	switch v := v.(type) {
	case ref:
		if !slices.Contains(l.pinned, v) {
			l.pinned = append(l.pinned, v)
		}
	case compound:
		for _, item := range v.items {
			l.pin(item)
		}
	}
}

// unpinDisplay lets go of a call's last argument if it is a display, so that it need not exist on the paths where the
// callee drops it. No paths may join before the callee has it.
//
//	d.setdefault(key, [])  # no list is made if the key is there
func (l *heap) unpinDisplay(args []Argument) {
	given, last := l.site.Args(), len(l.pinned)-1
	if !l.inModel() && len(given) == len(args) && len(args) > 0 && last >= 0 &&
		given[len(args)-1].Is(pyast.List, pyast.Dict, pyast.Set) && args[len(args)-1].value == Value(l.pinned[last]) {
		l.pinned = l.pinned[:last]
	}
}

// label collects the paths that go to one place, each with a value.
type label struct {
	states []*state
	frames int // how many frames there were when it was made
	pinned int // and how many pinned objects: only those outlive it
	node   *pyast.Node
	// direct, if set, takes each path at once, in place of collecting it.
	direct func(Value)
}

func (l *heap) newLabel() *label {
	return &label{frames: l.frames, pinned: len(l.pinned), node: l.node}
}

// resume joins the paths that went to a label, goes on from there, and returns their value.
func (l *heap) resume(at *label) Value {
	if len(at.states) == 0 {
		l.st = deadState()
		return Never
	}
	for _, s := range at.states {
		maps.DeleteFunc(s.vars, func(k slot, _ Value) bool {
			return k.frame != nil && k.frame.id > at.frames && !k.frame.kept
		})
	}
	l.pinned = l.pinned[:min(at.pinned, len(l.pinned))]
	l.st = l.merge(at.states, at.node)
	v := l.st.vars[slot{}]
	delete(l.st.vars, slot{})
	l.pin(v)
	return v
}

// resumeAt is resume, for a label that leads elsewhere than to the next statement.
func (l *heap) resumeAt(at *label, where flow.Where) Value {
	f, outer := l.frame, l.frame.next
	defer func() { f.next = outer }()
	f.next.Where = where
	return l.resume(at)
}

// joinPaths joins paths that carry no value.
func (l *heap) joinPaths(states ...*state) *state {
	at := l.newLabel()
	for _, l.st = range states {
		l.jump(at, None)
	}
	l.resume(at)
	return l.st
}

// choose is a conditional expression.
func (l *heap) choose(cond *term.Term, ifYes, ifNo func() Value) Value {
	yes, no := l.split(cond)
	return l.either(yes, no, ifYes, ifNo)
}

func (l *heap) either(yes, no *state, ifYes, ifNo func() Value) Value {
	after := l.newLabel()
	l.st = yes
	if !yes.dead {
		l.jump(after, ifYes())
	}
	l.st = no
	if !no.dead {
		l.jump(after, ifNo())
	}
	return l.resume(after)
}
