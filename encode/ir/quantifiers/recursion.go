package quantifiers

import (
	"fmt"
	"slices"
	"sync"

	"asbefore/encode/ir/term"
)

// fold says how a sum or a concatenation is made: its value for no parts, and what one more adds.
type fold struct {
	name  string
	empty *term.Term
	add   func(before, part *term.Term) *term.Term
	// ofItems is the fold of a sequence whose items are the parts, boxed.
	ofItems *term.Function
}

var (
	summing = newFold("SumOf", term.TagInt, term.Int(0), term.Add)
	joining = newFold("Flattened", term.TagTuple, term.Display(), func(a, b *term.Term) *term.Term {
		return term.Concat(a, b)
	})
)

func newFold(name string, tag term.Tag, empty *term.Term, add func(before, part *term.Term) *term.Term) fold {
	items := term.Var("any_items", term.SeqSort)
	f := &term.Function{Name: name, Params: []*term.Term{items}, Sort: empty.Sort, Generated: true}
	f.Decreases = term.Len(items)
	last := term.Sub(term.Len(items), term.Int(1))
	before := term.Call(f, term.Slice(items, term.Int(0), last))
	f.Body = term.Ite(term.Le(term.Int(0), last), add(before, term.Unbox(tag, term.At(items, last))), empty)
	return fold{name, empty, add, f}
}

// byCount holds the functions that upTo has defined, by name. A name fixes its definition.
var byCount sync.Map

// upTo folds what a term is for each k below a count, by recursion on the count. So the same function says what a loop
// has made of the items so far, and the search can guess that invariant. It is nil unless the parts are the same
// throughout the function.
func (b *Builder) upTo(how fold, k, count, part *term.Term) *term.Term {
	if !b.isSteady(part, k) || slices.ContainsFunc(term.Subterms(part), isQuantifier) {
		return nil
	}
	name, args := Abstract(k, part)
	n := term.Var("any_count", term.IntSort)
	f := &term.Function{
		Name: how.name + "_" + name, Params: []*term.Term{n}, Sort: how.empty.Sort, Generated: true, Decreases: n,
	}
	last := term.Sub(n, term.Int(1))
	general := term.Subst{k: last}
	for i, arg := range args {
		general[arg] = term.Var(fmt.Sprint("any_part", i), arg.Sort)
		f.Params = append(f.Params, general[arg])
	}
	before := term.Call(f, slices.Concat([]*term.Term{last}, f.Params[1:])...)
	f.Body = term.Ite(term.Le(term.Int(0), last), how.add(before, general.Apply(part)), how.empty)
	known, _ := byCount.LoadOrStore(f.Name, f)
	return term.Call(known.(*term.Function), slices.Concat([]*term.Term{count}, args)...)
}

// isSteady reports whether a term depends only on the function's inputs, and on k.
func (b *Builder) isSteady(t, k *term.Term) bool {
	return !slices.ContainsFunc(term.Vars(t), func(v *term.Term) bool { return v != k && !b.path.IsInput(v) })
}

func isQuantifier(t *term.Term) bool { return t.Op == term.OpForall }
