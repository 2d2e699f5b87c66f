package regex

import (
	"slices"

	"asbefore/internal/python"
	"asbefore/internal/python/pyval"
)

// mostSteps bounds a program, in which counted repeats are written out.
const mostSteps = 1000

// program is a pattern as a graph of steps, which has no cycle that reads nothing.
type program struct {
	steps      []step
	entry      int
	mayBeEmpty bool
}

// step is one instruction. The kinds that a tree names keep their names; see probe.regex_tree.
type step struct {
	kind string
	next int
	// other is where a choice goes if next fails, or the group that opens or closes.
	other int
	// set holds the characters that are read or, for a boundary, those of a word.
	set characters
}

// characters is a set of code points, as the ascending places at which membership changes.
type characters []rune

func (c characters) has(r rune) bool {
	at, isChange := slices.BinarySearch(c, r)
	return (at%2 == 1) != isChange
}

type compiler struct {
	program
	python  *python.Interpreter
	pattern pyval.Value
	failed  bool
}

// compile returns nil for a pattern that is not understood.
func compile(py *python.Interpreter, pattern pyval.Value) *program {
	type key string
	return python.Memo(py, key(pattern.String()), func() *program {
		tree, err := py.Eval("probe.regex_tree(a0)", pattern)
		if err != nil {
			return nil
		}
		c := &compiler{python: py, pattern: pattern}
		c.entry, c.mayBeEmpty = c.node(tree, c.add(step{kind: "accept"})), mayBeEmpty(tree)
		if c.failed {
			return nil
		}
		return &c.program
	})
}

func (c *compiler) add(s step) int {
	c.steps = append(c.steps, s)
	c.failed = c.failed || len(c.steps) > mostSteps
	return len(c.steps) - 1
}

func number(v pyval.Value) int { return int(v.Int.Int64()) }

// node adds the steps of a tree, and returns the first. The last ones lead to next.
func (c *compiler) node(tree pyval.Value, next int) int {
	kind, parts := string(tree.Items[0].Text), tree.Items[1:]
	if c.failed {
		return next
	}
	switch kind {
	case "sequence":
		for _, part := range slices.Backward(parts) {
			next = c.node(part, next)
		}
		return next
	case "branch":
		first := c.node(parts[len(parts)-1], next)
		for _, part := range slices.Backward(parts[:len(parts)-1]) {
			first = c.add(step{kind: "choice", next: c.node(part, next), other: first})
		}
		return first
	case "group":
		body := c.node(parts[1], c.add(step{kind: "close", next: next, other: number(parts[0])}))
		return c.add(step{kind: "open", next: body, other: number(parts[0])})
	case "greedy", "lazy":
		return c.repeat(kind == "lazy", number(parts[0]), number(parts[1]), parts[2], next)
	case "set", "boundary":
		return c.add(step{kind: kind, next: next, set: c.members(parts[0])})
	case "start", "line start", "end", "line end", "last line end":
		return c.add(step{kind: kind, next: next})
	}
	c.failed = true
	return next
}

// repeat takes a most of -1 for no bound.
func (c *compiler) repeat(lazy bool, least, most int, body pyval.Value, after int) int {
	// How re ends a repeat whose round has read nothing is its own affair.
	if max(least, most) > mostSteps || most != 1 && mayBeEmpty(body) {
		c.failed = true
		return after
	}
	choice := func(round int) step {
		if lazy {
			return step{kind: "choice", next: after, other: round}
		}
		return step{kind: "choice", next: round, other: after}
	}
	next := after
	if most < 0 {
		next = c.add(step{})
		head := choice(c.node(body, next))
		c.steps[next] = head
	}
	for range most - least {
		next = c.add(choice(c.node(body, next)))
	}
	for range least {
		next = c.node(body, next)
	}
	return next
}

func mayBeEmpty(tree pyval.Value) bool {
	switch parts := tree.Items[1:]; string(tree.Items[0].Text) {
	case "set":
		return false
	case "sequence":
		return !slices.ContainsFunc(parts, func(part pyval.Value) bool { return !mayBeEmpty(part) })
	case "branch":
		return slices.ContainsFunc(parts, mayBeEmpty)
	case "group":
		return mayBeEmpty(parts[1])
	case "greedy", "lazy":
		return number(parts[0]) == 0 || mayBeEmpty(parts[2])
	}
	return true
}

// members asks CPython for the characters of a set, under the pattern's flags.
func (c *compiler) members(set pyval.Value) characters {
	type key struct{ set, flags string }
	type answer struct {
		characters
		err error
	}
	flags := c.pattern.Items[1]
	found := python.Memo(c.python, key{set.String(), flags.String()}, func() (found answer) {
		changes, err := c.python.Eval("probe.regex_members(a0, a1)", set, flags)
		for _, at := range changes.Items {
			found.characters = append(found.characters, rune(number(at)))
		}
		found.err = err
		return found
	})
	c.failed = c.failed || found.err != nil
	return found.characters
}
