package ir

import (
	"errors"
	"fmt"
	"slices"

	"asbefore/encode/ir/term"
)

// Check reports the ways in which the function breaks the rules of the IR.
func (f *Func) Check() error {
	var problems []error
	complain := func(b *Block, format string, args ...any) {
		problems = append(problems, fmt.Errorf("b%d (%s): %s", b.Index, b.Pos, fmt.Sprintf(format, args...)))
	}
	parent := f.dominators()
	dominates := func(a, b *Block) bool {
		for b.Index > a.Index {
			b = parent[b.Index]
		}
		return a == b
	}
	home := map[*term.Term]*Block{}
	for _, v := range f.Inputs {
		home[v] = f.Blocks[0]
	}
	for _, b := range f.Blocks {
		for _, v := range b.defines() {
			if home[v] != nil || v.Op != term.OpVar {
				complain(b, "%s is not a new variable", v)
			}
			home[v] = b
		}
	}
	for _, b := range f.Blocks {
		for _, v := range term.Vars(b.uses()...) {
			if home[v] == nil || !dominates(home[v], b) {
				complain(b, "%s may have no value here", v)
			}
		}
		for _, t := range term.Subterms(b.uses()...) {
			if !t.WellSorted() {
				complain(b, "%s has an argument of the wrong sort", t)
			}
		}
		for _, next := range b.Successors() {
			if next.Index <= b.Index && !dominates(next, b) {
				complain(b, "enters the loop at b%d from the side", next.Index)
			}
		}
		if problem := b.checkExit(); problem != "" {
			complain(b, "%s", problem)
		}
	}
	return errors.Join(problems...)
}

func (b *Block) checkExit() string {
	fits := true
	switch exit := b.Exit.(type) {
	case Jump:
		if !slices.EqualFunc(exit.Args, exit.To.Params, func(a, b *term.Term) bool { return a.Sort == b.Sort }) {
			return "the arguments do not fit the parameters"
		}
		return ""
	case Branch:
		fits = exit.Cond.Sort == term.BoolSort
	case Perform:
		fits = exit.Effect.Op == term.OpEffect && exit.World.Sort == term.WorldSort && exit.Result.Sort == term.ValSort
	case Finish:
		fits = exit.World.Sort == term.WorldSort && exit.Value.Sort == term.ValSort
	}
	if !fits {
		return "the exit has an operand of the wrong sort"
	}
	if slices.ContainsFunc(b.Successors(), func(next *Block) bool { return len(next.Params) > 0 || next.Loop }) {
		return "only a jump may enter a loop's head or a block with parameters"
	}
	return ""
}

// dominators returns each block's immediate dominator. One pass is enough, as loops have a single head.
func (f *Func) dominators() []*Block {
	parent := make([]*Block, len(f.Blocks))
	for _, b := range f.Blocks {
		for _, next := range b.Successors() {
			if next.Index <= b.Index {
				continue
			}
			common, other := b, parent[next.Index]
			for other != nil && common != other {
				if common.Index > other.Index {
					common = parent[common.Index]
				} else {
					other = parent[other.Index]
				}
			}
			parent[next.Index] = common
		}
	}
	return parent
}
