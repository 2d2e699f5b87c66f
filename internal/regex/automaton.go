package regex

import "slices"

// automaton runs all the ways through a program at once, in the order in which re would try them.
type automaton struct {
	*program
	method Method
	group  int
}

// The symbols that are no character. A line break that ends the text is a symbol of its own, since $ can tell it.
const (
	edge      rune = -1 // what lies before and after the text
	lastBreak rune = -2
)

// unset is the place of a group that has not opened or closed. Other places are only names, which are equal just if
// the places are.
const unset = -1

type span [2]int

type thread struct {
	step int
	span span
}

// state is an automaton between two symbols.
type state struct {
	threads []thread
	// matched means that a match was found, with this span. Each thread that is left would outrank it.
	matched bool
	span    span
}

func initial() state { return state{span: span{unset, unset}} }

// advance reads the symbol after the place here. At the first place, a thread starts whatever the method.
func (a automaton) advance(from state, isFirst bool, before, after rune, here int) state {
	to, seen := state{matched: from.matched, span: from.span}, make([]bool, len(a.steps))
	var follow func(t thread) (accepts bool)
	follow = func(t thread) bool {
		if seen[t.step] {
			return false
		}
		seen[t.step] = true
		s := a.steps[t.step]
		t.step = s.next
		switch s.kind {
		case "accept":
			if a.method == FullMatch && after != edge {
				return false
			}
			to.matched, to.span = true, t.span
			return true
		case "set":
			if s.set.has(character(after)) {
				to.threads = append(to.threads, t)
			}
			return false
		case "choice":
			return follow(t) || follow(thread{s.other, t.span})
		case "open", "close":
			if s.other == a.group && s.kind == "open" {
				t.span[0] = here
			} else if s.other == a.group {
				t.span[1] = here
			}
			return follow(t)
		}
		return s.holds(before, after) && follow(t)
	}
	if !slices.ContainsFunc(from.threads, follow) && (isFirst || a.method == Search && !from.matched) {
		follow(thread{a.entry, span{unset, unset}})
	}
	return to
}

// character returns what a symbol stands for. No set holds the edge.
func character(symbol rune) rune {
	if symbol == lastBreak {
		return '\n'
	}
	return symbol
}

// holds tests an anchor between two symbols.
func (s step) holds(before, after rune) bool {
	switch s.kind {
	case "start":
		return before == edge
	case "line start":
		return before == edge || character(before) == '\n'
	case "end":
		return after == edge
	case "line end":
		return after == edge || character(after) == '\n'
	case "last line end":
		return after == edge || after == lastBreak
	}
	return s.set.has(character(before)) != s.set.has(character(after))
}
