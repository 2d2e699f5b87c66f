package quantifiers

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
)

// Table returns the sequence of what a term is for each k below a count.
func (b *Builder) Table(k, count, item *term.Term) *term.Term {
	if n, ok := count.Small(); ok && n <= mostListed {
		return term.Display(instances(k, item, 0, n)...)
	}
	name, args := Abstract(k, item)
	made, zero := term.Pure(pyop.Other("table "+name), term.SeqSort, append(args, count)...), term.Int(0)
	each := b.Forall(k, term.Implies(InRange(k, zero, count), term.Eq(term.At(made, k), item)), term.At(made, k))
	b.tables[made] = tabled{k, count, item}
	b.Define(term.And(term.Eq(term.Len(made), b.Length(made)), each))
	return made
}

// tabled is what a table was made from. It holds on every path.
type tabled struct{ k, count, item *term.Term }

// ItemAt returns the item at a position that is in range. It looks through tables and slices.
func (b *Builder) ItemAt(items, i *term.Term) *term.Term {
	if items.Op == term.OpSlice {
		return b.ItemAt(items.Args[0], term.Add(items.Args[1], i))
	}
	isOpaque := func(part *term.Term) bool { return part.Op == term.OpForall || part.Op == term.OpPure }
	if t, ok := b.tables[items]; ok && !slices.ContainsFunc(term.Subterms(t.item), isOpaque) {
		return term.Subst{t.k: i}.Apply(t.item)
	}
	return term.At(items, i)
}

// Length returns the length of a sequence. It looks through tables and slices.
func (b *Builder) Length(items *term.Term) *term.Term {
	if items.Op == term.OpSlice {
		start, stop := items.Args[1], items.Args[2]
		atMost := func(x, y *term.Term) *term.Term { return b.path.Decided(term.Le(x, y)) }
		fits := term.And(atMost(term.Int(0), start), atMost(start, stop), atMost(stop, b.Length(items.Args[0])))
		return term.Ite(fits, term.Sub(stop, start), term.Int(0))
	}
	if t, ok := b.tables[items]; ok {
		return term.Ite(b.path.Decided(term.Le(term.Int(0), t.count)), t.count, term.Int(0))
	}
	return term.Len(items)
}

// Equal states that two sequences are equal. A slice is compared with a short display item by item.
func (b *Builder) Equal(x, y *term.Term) *term.Term {
	if x.Op == term.OpDisplay {
		x, y = y, x
	}
	if x.Op != term.OpSlice || y.Op != term.OpDisplay || len(y.Args) > mostListed {
		return term.Eq(x, y)
	}
	same := term.Eq(b.Length(x), term.Len(y))
	for i, item := range y.Args {
		same = term.And(same, term.Eq(b.ItemAt(x, term.Int(int64(i))), item))
	}
	return same
}

// Abstract names a term as a function of k and of its largest parts that do not depend on k, which it returns.
// Terms with one name are the same function.
func Abstract(k, t *term.Term) (name string, args []*term.Term) {
	names := anonymous(t, k)
	k, t = names.Apply(k), names.Apply(t)
	open, number := term.Open(term.Forall([]*term.Term{k}, t)), map[*term.Term]int{}
	sum := sha256.New()
	var visit func(*term.Term) int
	visit = func(part *term.Term) int {
		if number[part] > 0 {
			return number[part]
		}
		var line string
		switch {
		case part.IsConst():
			line = fmt.Sprintf("constant %s %q", part.Sort, part)
		case !open[part]:
			line, args = "argument "+part.Sort.String(), append(args, part)
		case part.Op == term.OpVar:
			line = fmt.Sprint("index ", part == k, part.Sort)
		default:
			line = fmt.Sprintf("%d %s %d %q %q %v %v",
				part.Op, part.Sort, part.Tag, part.Name, part.Field, part.Int, part.Coefs)
			for _, arg := range part.Args {
				line += fmt.Sprint(" ", visit(arg))
			}
		}
		sum.Write([]byte(line + "\n"))
		number[part] = len(number) + 1
		return number[part]
	}
	visit(t)
	return fmt.Sprintf("%.12x", sum.Sum(nil)), slices.Clip(args)
}

// anonymous renames the variables that are bound where some index is free, and that index, in the order in which they
// were made.
func anonymous(t, k *term.Term) term.Subst {
	bound, open := []*term.Term{k}, term.Open(term.Forall([]*term.Term{k}, term.Pure(pyop.Other(""), term.BoolSort, t)))
	for _, part := range term.Subterms(t) {
		if part.Op == term.OpForall && open[part] {
			vars, _, _ := part.Quantified()
			bound = append(bound, vars...)
		}
	}
	slices.SortFunc(bound, func(a, b *term.Term) int {
		return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
	})
	names := term.Subst{}
	for i, v := range slices.Compact(bound) {
		names[v] = term.Var(fmt.Sprint("anonymous", i), v.Sort)
	}
	return names
}
