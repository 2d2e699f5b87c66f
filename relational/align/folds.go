package align

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"asbefore/encode/ir/term"
)

// fold summarises a variable of a counting loop as a recursive function: of the number of rounds or, where the loop
// walks up a sequence, of the items so far. Its other arguments are the state on arrival. So total, in
//
//	for x in xs: total += x
//
// has the fold F(items, total) = F(items[:-1], total) + items[-1] if items else total.
type fold struct {
	loop     *loop
	variable *term.Term
	function *term.Function
	others   []*term.Term
	// walked is the sequence, or nil.
	walked *term.Term
}

// from returns the variable's last value, if the loop begins in the present state.
func (f *fold) from() *term.Term {
	extent := f.walked
	if extent == nil {
		extent = f.loop.roundsLeft
	}
	return term.Call(f.function, append([]*term.Term{extent}, f.others...)...)
}

// whole returns the variable's last value.
func (f *fold) whole() *term.Term { return f.loop.onArrival(f.from()) }

// over returns its value after some rounds or, for a fold over a sequence, after the items of another.
func (f *fold) over(extent *term.Term) *term.Term {
	if f.walked != nil && extent.Sort == term.IntSort {
		extent = prefix(f.walked, extent)
	}
	args := []*term.Term{extent}
	for _, other := range f.others {
		args = append(args, f.loop.onArrival(other))
	}
	return term.Call(f.function, args...)
}

// walks returns the sequence whose items the counter runs up, from the first to the last, or nil.
func (l *loop) walks() *term.Term {
	length := term.Add(l.roundsLeft, l.counter)
	if length.Op != term.OpLen || l.first[l.counter] != term.Int(0) || !l.isLoopInvariant(length) {
		return nil
	}
	return length.Args[0]
}

// sources returns the variables, counters aside, on whose earlier values a variable's next one depends, itself
// included.
func (l *loop) sources(v *term.Term) []*term.Term {
	found := []*term.Term{v}
	for i := 0; i < len(found); i++ {
		for _, used := range term.Vars(l.after[found[i]]) {
			if l.after[used] != nil && l.strides[used] == nil && !slices.Contains(found, used) {
				found = append(found, used)
			}
		}
	}
	return found
}

// isPlain reports whether a variable's next value comes from the loop's own state, with no effect and no inner loop.
func (l *loop) isPlain(v *term.Term, inputs []*term.Term) bool {
	isForeign := func(t *term.Term) bool {
		return t.Op == term.OpVar && !slices.Contains(l.point.Vars, t) && !slices.Contains(inputs, t)
	}
	return v.Sort != term.WorldSort && !hasSubterm(l.after[v], func(t *term.Term) bool {
		return isEffect(t) || isForeign(t)
	})
}

// addFolds defines a function for each variable that can have one.
func (l *loop) addFolds(inputs []*term.Term) {
	if l.counter == nil {
		return
	}
	byVariable := map[*term.Term]*fold{}
	for _, v := range l.carried {
		sources := l.sources(v)
		isComplex := func(source *term.Term) bool { return !l.isPlain(source, inputs) }
		if l.strides[v] != nil || slices.ContainsFunc(sources, isComplex) {
			continue
		}
		f := &fold{loop: l, variable: v, walked: l.walks(), function: &term.Function{Sort: v.Sort, Generated: true}}
		used := slices.Clone(sources)
		for _, source := range sources {
			used = append(used, f.round(source))
		}
		f.others = slices.DeleteFunc(term.Vars(used...), func(v *term.Term) bool { return v == f.extent() })
		f.function.Name = fmt.Sprintf("Fold_%.6x", sha256.Sum256(fmt.Append(nil, f.others, used)))
		byVariable[v], l.folds = f, append(l.folds, f)
	}
	bodies := make([]*term.Term, len(l.folds))
	for i, f := range l.folds {
		bodies[i] = f.define(byVariable)
	}
	for i, f := range l.folds {
		f.function.Body = bodies[i]
	}
}

// extent is the function's first parameter.
func (f *fold) extent() *term.Term {
	if f.walked != nil {
		return term.Var("any_items", term.SeqSort)
	}
	return term.Var("any_rounds", term.IntSort)
}

// earlier returns how many rounds come before the last, and the extent without that round.
func (f *fold) earlier() (rounds, extent *term.Term) {
	if f.walked == nil {
		rounds = term.Sub(f.extent(), term.Int(1))
		return rounds, rounds
	}
	rounds = term.Sub(term.Len(f.extent()), term.Int(1))
	return rounds, prefix(f.extent(), rounds)
}

// round returns what the last round makes of a variable, with the counters standing for their values on arrival.
func (f *fold) round(v *term.Term) *term.Term {
	rounds, _ := f.earlier()
	values := f.loop.counted(rounds)
	if f.walked != nil {
		values[f.loop.counter], values[term.At(f.walked, f.loop.counter)] = rounds, term.At(f.extent(), rounds)
	}
	return values.Apply(f.loop.after[v])
}

func (f *fold) define(byVariable map[*term.Term]*fold) *term.Term {
	rounds, shorter := f.earlier()
	previous := term.Subst{}
	for _, source := range f.loop.sources(f.variable) {
		other := byVariable[source]
		previous[source] = term.Call(other.function, append([]*term.Term{shorter}, other.others...)...)
	}
	f.function.Params = append([]*term.Term{f.extent()}, f.others...)
	f.function.Decreases = term.Add(rounds, term.Int(1))
	return term.Ite(term.Le(term.Int(0), rounds), previous.Apply(f.round(f.variable)), f.variable)
}
