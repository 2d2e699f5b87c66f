package relate

import (
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
)

// part is an attribute, or an item of a tuple that one holds.
type part struct {
	value *term.Term // over the placeholders
	typ   *types.Type
	// kept means that the other revision has the attribute too, with the same type.
	kept bool
}

// view is one revision's state, in the terms that equations are made of.
type view struct {
	parts []part
	// initial gives each placeholder the value that the constructor leaves in it.
	initial term.Subst
}

// mostNumbers bounds the ints that invariants order, since there is a candidate for each two.
const mostNumbers = 6

// candidates returns the equations that must hold, and those that may.
func candidates(
	state *encode.Representation, constructor *encode.Encoding, first method,
) (required, optional []encode.Equation) {
	declared := [2][]*types.Type{constructor.Old.Attributes, constructor.New.Attributes}
	var views [2]view
	for side := range views {
		views[side] = viewOf(state, side, declared, first)
	}
	var same []encode.Equation
	for i, name := range state.Attributes[0] {
		if at := slices.Index(state.Attributes[1], name); at >= 0 {
			same = append(same, encode.Equation{state.Placeholders(0)[i], state.Placeholders(1)[at]})
		}
	}
	if !state.Changed() {
		return same, views[0].invariants()
	}
	optional = slices.Concat(same, views[0].invariants(), views[0].derive(views[1]))
	for _, e := range views[1].derive(views[0]) {
		if mirrored := (encode.Equation{e[1], e[0]}); !slices.Contains(optional, mirrored) {
			optional = append(optional, mirrored)
		}
	}
	return nil, optional
}

func viewOf(state *encode.Representation, side int, declared [2][]*types.Type, constructor method) view {
	v, placeholders := view{initial: term.Subst{}}, state.Placeholders(side)
	if exits := constructor.hints(side, ir.Leaves); len(exits) > 0 {
		v.initial = term.Bind(placeholders, exits[len(exits)-1].Terms)
	}
	for i, t := range declared[side] {
		at := slices.Index(state.Attributes[1-side], state.Attributes[side][i])
		kept := at >= 0 && declared[1-side][at].String() == t.String()
		v.parts = append(v.parts, part{placeholders[i], t, kept})
		for k := 0; t.Kind == types.FixedTuple && k < len(t.Args); k++ {
			item := term.At(term.Unbox(term.TagTuple, placeholders[i]), term.Int(int64(k)))
			v.parts = append(v.parts, part{item, t.Args[k], kept})
		}
	}
	return v
}

var sequenceTags = map[types.Kind]term.Tag{types.Str: term.TagStr, types.Bytes: term.TagBytes,
	types.Tuple: term.TagTuple}

// numbers returns the ints of the state, and the lengths of what it holds.
func (v view) numbers() (all []*term.Term) {
	for _, p := range v.parts {
		if tag, isSequence := sequenceTags[p.typ.Kind]; isSequence {
			all = append(all, term.Len(term.Unbox(tag, p.value)))
			if p.typ.Kind == types.Tuple && p.typ.Item().Kind == types.Int {
				all = append(all, encode.SumOf(term.Unbox(tag, p.value)))
			}
		} else if p.typ.Kind == types.Int {
			all = append(all, term.Unbox(term.TagInt, p.value))
		}
	}
	return all[:min(len(all), mostNumbers)]
}

// tests returns the flags of the state, and whether each optional part is there; each also negated.
func (v view) tests() (all []*term.Term) {
	for _, p := range v.parts {
		test := term.Is(term.TagNone, p.value)
		if p.typ.Kind == types.Bool {
			test = term.Unbox(term.TagBool, p.value)
		}
		if p.typ.Kind == types.Bool || p.isOptional() {
			all = append(all, test, term.Not(test))
		}
	}
	return all
}

func (p part) isOptional() bool { return p.typ.Kind == types.Union && p.typ.Member(types.None) != nil }

// invariants returns facts that may hold of the old state alone.
func (v view) invariants() (all []encode.Equation) {
	add := func(fact *term.Term) {
		if e := (encode.Equation{fact, term.True}); !fact.IsConst() && !slices.Contains(all, e) {
			all = append(all, e)
		}
	}
	numbers, tests := v.numbers(), v.tests()
	for _, a := range numbers {
		add(term.Le(term.Int(0), a))
		add(term.Lt(term.Int(0), a))
		for _, b := range numbers {
			add(term.Le(a, b))
		}
	}
	for i, a := range tests {
		for _, b := range tests[i+2-i%2:] {
			add(term.Or(a, b))
		}
	}
	return all
}

// derive returns equations that give each of the other state's own parts in terms of this state.
func (v view) derive(other view) (all []encode.Equation) {
	for _, target := range other.parts {
		if target.kept {
			continue
		}
		for _, e := range v.sources(target, other.initial.Apply(target.value)) {
			if !slices.Contains(all, e) {
				all = append(all, e)
			}
		}
	}
	return all
}

// sources returns what a part of the other state may be: a renamed part, a flag the other way round, a count from
// another origin or in the other direction, an optional that replaces a flag, or what its constructor computes.
func (v view) sources(target part, initial *term.Term) (all []encode.Equation) {
	for _, p := range v.parts {
		if p.typ.Kind == target.typ.Kind || p.typ.Kind == types.Unknown || target.typ.Kind == types.Unknown {
			all = append(all, encode.Equation{p.value, target.value})
		}
		if target.isOptional() || target.typ.Kind == types.Unknown {
			for _, test := range v.tests() {
				all = append(all, encode.Equation{term.Ite(test, p.value, term.None), target.value})
			}
		}
	}
	switch target.typ.Kind {
	case types.Bool:
		for _, test := range v.tests() {
			all = append(all, encode.Equation{test, term.Unbox(term.TagBool, target.value)})
		}
	case types.Int:
		for _, n := range v.numbers() {
			for _, signed := range []*term.Term{n, term.Neg(n)} {
				offset := term.Sub(term.Unbox(term.TagInt, initial), v.initial.Apply(signed))
				if own, ok := v.inOwnTerms(offset); ok {
					all = append(all, encode.Equation{term.Add(signed, own), term.Unbox(term.TagInt, target.value)})
				}
			}
		}
	}
	if own, ok := v.inOwnTerms(initial); ok {
		all = append(all, encode.Equation{own, target.value})
	}
	return all
}

// inOwnTerms restates a term over the constructor's arguments by the parts that the constructor stores them in.
func (v view) inOwnTerms(t *term.Term) (_ *term.Term, ok bool) {
	holders := term.Subst{}
	for _, p := range v.parts {
		switch stored := v.initial.Apply(p.value); {
		case stored.Op == term.OpVar:
			holders[stored] = p.value
		case stored.Op == term.OpBox && stored != term.None && stored.Args[0].Op == term.OpVar:
			holders[stored.Args[0]] = term.Unbox(stored.Tag, p.value)
		}
	}
	isFree := func(variable *term.Term) bool { return holders[variable] == nil }
	return holders.Apply(t), !slices.ContainsFunc(term.Vars(t), isFree)
}
