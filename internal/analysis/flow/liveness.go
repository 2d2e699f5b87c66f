package flow

import (
	"maps"
	"slices"

	"asbefore/internal/python/pyast"
)

// Point is a place in a function, next to one of its statements. Nothing is live at the zero Point.
type Point struct {
	Stmt  *pyast.Node
	Where Where
}

// Where tells the points of one statement apart.
type Where uint8

// The points of a statement.
const (
	After    Where = iota // it has ended normally; a simple statement has only its targets left to bind
	LoopHead              // a loop is about to test for another round
	Handlers              // the body of a try statement has raised
	Leaving               // it is being left by a jump or an exception, and nothing is known to be live
)

// Liveness says which of a function's variables are read on some path from a point, before they are bound again.
//
// It may miss a read: one in a nested function, a lambda or a generator expression, one that only an exception
// leads to, and one in a finally clause that is left early. So it can show that a variable is live, and never that
// it is dead.
type Liveness struct {
	scope *pyast.Scope
	live  map[Point]names
}

// names is a set that is never changed once made.
type names map[string]bool

func (s names) with(other names) names {
	if len(s) == 0 {
		return other
	}
	all := maps.Clone(s)
	maps.Copy(all, other)
	return all
}

// LivenessOf analyses a def.
func LivenessOf(def *pyast.Node) *Liveness {
	l := &Liveness{scope: def.Scope, live: map[Point]names{}}
	l.block(def.Body(), nil, loopExits{})
	return l
}

// IsLive reports whether a variable is live at a point.
func (l *Liveness) IsLive(name string, at Point) bool { return l.live[at][name] }

// loopExits are the variables that are live where break and continue lead.
type loopExits struct{ onBreak, onContinue names }

// block returns what is live before some statements, given what is live after them.
func (l *Liveness) block(list []*pyast.Node, live names, loop loopExits) names {
	for _, n := range slices.Backward(list) {
		live = l.statement(n, live, loop)
	}
	return live
}

func (l *Liveness) statement(n *pyast.Node, after names, loop loopExits) names {
	l.live[Point{n, After}] = after
	switch n.Kind {
	case pyast.Break:
		return loop.onBreak
	case pyast.Continue:
		return loop.onContinue
	case pyast.If:
		return l.before(n.Test(), l.block(n.Body(), after, loop).with(l.block(n.OrElse(), after, loop)))
	case pyast.While, pyast.For, pyast.AsyncFor:
		return l.before(n.Iter(), l.loop(n, after, loop))
	case pyast.With, pyast.AsyncWith:
		live := l.block(n.Body(), after, loop)
		for _, item := range slices.Backward(n.Items()) {
			live = l.before(item, live)
		}
		return live
	case pyast.Match:
		live := after
		for _, arm := range n.Cases() {
			live = live.with(l.before(arm.Pattern(), l.before(arm.Guard(), l.block(arm.Body(), after, loop))))
		}
		return l.before(n.Subject(), live)
	case pyast.Try, pyast.TryStar:
		return l.try(n, after, loop)
	case pyast.Return, pyast.Raise:
		after = nil
	}
	l.live[Point{n, After}] = l.without(n, after)
	return l.before(n, after)
}

// loop returns what is live at a loop's head. The second time through the body, that is already complete.
func (l *Liveness) loop(n *pyast.Node, after names, outer loopExits) (head names) {
	ended := l.block(n.OrElse(), after, outer)
	if n.Test().Is(pyast.Constant) { // while True
		ended = nil
	}
	for range 2 {
		round := l.before(n.Target(), l.block(n.Body(), head, loopExits{after, head}))
		head = l.before(n.Test(), round.with(ended))
	}
	l.live[Point{n, LoopHead}] = head
	return head
}

func (l *Liveness) try(n *pyast.Node, after names, loop loopExits) names {
	after = l.block(n.FinalBody(), after, loop)
	var handled names
	for _, handler := range n.Handlers() {
		live := maps.Clone(l.block(handler.Body(), after, loop))
		delete(live, handler.Binds())
		handled = handled.with(live)
	}
	l.live[Point{n, After}], l.live[Point{n, Handlers}] = after, handled
	return l.block(n.Body(), l.block(n.OrElse(), after, loop), loop)
}

// without drops the variables that a node may bind.
func (l *Liveness) without(n *pyast.Node, live names) names {
	live = maps.Clone(live)
	l.walk(n, func(part *pyast.Node) { delete(live, part.Binds()) })
	return live
}

// before returns what is live before a simple statement, an expression or a pattern, which may be nil.
func (l *Liveness) before(n *pyast.Node, after names) names {
	if n == nil {
		return after
	}
	read := names{}
	maps.Copy(read, l.without(n, after))
	l.walk(n, func(part *pyast.Node) {
		if part.Is(pyast.AugAssign) && part.Target().Is(pyast.Name) {
			read[part.Target().ID()] = true
		}
		if part.Is(pyast.Name) && part.Ctx() != pyast.Store {
			read[part.ID()] = true
		}
	})
	return read
}

// walk visits the nodes that run when a node does, but for the variables of other scopes.
func (l *Liveness) walk(n *pyast.Node, visit func(*pyast.Node)) {
	n.Walk(func(part *pyast.Node) bool {
		if part.In != nil && RunsLater(part.In, l.scope) {
			return false
		}
		if !part.Is(pyast.Name) || part.In.Owner(part.ID()) == l.scope {
			visit(part)
		}
		return true
	})
}
