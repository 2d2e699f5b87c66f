package encode

import (
	"slices"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/quantifiers"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// intrinsic is one of the functions that models/intrinsics.py declares and describes.
type intrinsic string

var intrinsics map[intrinsic]func(l *operations, a []Value) Value

func init() { // the table and the lowerer refer to each other
	intrinsics = map[intrinsic]func(l *operations, a []Value) Value{
		"items_of": func(l *operations, a []Value) Value { return l.items(a[0]) },
		"size":     func(l *operations, a []Value) Value { return Int(l.size(a[0])) },
		"at": func(l *operations, a []Value) Value {
			items := l.items(a[0])
			if runs := quantifiers.RunsOf(payload(items)); runs != nil && l.forContract() && !intOf(a[1]).IsConst() {
				return Int(runs.At(intOf(a[1])))
			}
			return l.withType(l.itemAt(payload(items), intOf(a[1])), items.Type.Item())
		},
		"cut": func(l *operations, a []Value) Value {
			items := l.items(a[0])
			return Sequence(items.Type.Item(), term.Slice(payload(items), intOf(a[1]), intOf(a[2])))
		},
		"put": func(l *operations, a []Value) Value {
			items, item := l.items(a[0]), l.box(a[2])
			updated := term.Update(payload(items), intOf(a[1]), item.Term)
			return Sequence(types.Join(items.Type.Item(), item.Type), updated)
		},
		"itemwise":    func(l *operations, _ []Value) Value { return Bool(term.Bool(l.forContract())) },
		"checked":     func(l *operations, _ []Value) Value { return Bool(term.Bool(l.checksBody())) },
		"all_between": (*operations).allBetween,
		"fails": func(l *operations, a []Value) Value {
			return Bool(term.Fails(l.models.operation(a[0]), l.boxAll(a[1:]...)...))
		},
		"strided": (*operations).strided,
		"keys_of": (*operations).keysOf,
		"chain":   (*operations).chain,
		"like": func(l *operations, a []Value) Value {
			return l.sequenceLike(l.typeOf(a[0]).Kind, l.items(a[1]))
		},
		"new_bytearray": func(l *operations, a []Value) Value { return l.sequenceLike(types.ByteArray, l.items(a[0])) },
		"refill":        (*operations).refill,
		"part": func(_ *operations, a []Value) Value {
			i, _ := smallOf(a[1])
			return a[0].(compound).items[i]
		},
		"make_range": func(_ *operations, a []Value) Value { return compound{head{kind: types.Range}, a} },
		"copy_into": func(l *operations, a []Value) Value {
			o := l.contents(a[1])
			l.update(a[0], o.fields, o.typ.Args...)
			return None
		},
		"reordered": func(l *operations, a []Value) Value { return l.withType(l.box(a[1]).Term, l.items(a[0]).Type) },
		"throw":     func(l *operations, a []Value) Value { l.throw(l.box(a[0]).Term); return Never },
		"thorough":  func(l *operations, _ []Value) Value { return Bool(term.Bool(l.options.Cases)) },
		"ordinary": func(l *operations, _ []Value) Value {
			return Bool(term.Bool((l.options.Cases || l.takesOverLoop()) && l.objectsAreOrdinary()))
		},
		"callable_by_attribute": func(l *operations, _ []Value) Value {
			return Bool(term.Bool(l.keepsTo(l.options.Conventions.Callable, callableByDef)))
		},
		"codec_name": func(_ *operations, a []Value) Value { return literal(codecOf(a[0])) },
		"view_name":  func(_ *operations, a []Value) Value { return literal(a[0].(compound).name) },
		"has":        func(l *operations, a []Value) Value { return Bool(l.hasKey(a[0], a[1])) },
		"get": func(l *operations, a []Value) Value {
			o := l.contents(a[0])
			return l.withType(term.Get(o.fields[1], l.plain(a[1])), o.typ.Args[1])
		},
		"replaces_loop": func(l *operations, _ []Value) Value {
			return Bool(term.Bool(l.options.Cases && l.replacesLoop()))
		},
		"takes_over_loop": func(l *operations, _ []Value) Value {
			return Bool(term.Bool(l.options.Cases && l.takesOverLoop()))
		},
		"other_has": func(l *operations, a []Value) Value {
			name := word(a[0])
			spells := func(n *pyast.Node) bool { return n.ID() == name || n.Is(pyast.Keyword) && n.ArgName() == name }
			return Bool(term.Bool(l.options.Cases && l.surplus(spells) < 0))
		},
		"new_defaulting": (*operations).newDefaulting,
		"factory_of":     func(l *operations, a []Value) Value { return l.defaultingOf(a[0]).factory },
		"store":          func(l *operations, a []Value) Value { l.storeEntry(a[0], a[1], a[2]); return None },
		"drop":           (*operations).dropEntry,
		"combine":        (*operations).combine,
		"new_set":        func(l *operations, _ []Value) Value { return l.newSet("by add") },
		"same_items": func(l *operations, a []Value) Value {
			return Bool(l.sameItems(payload(l.items(a[0])), payload(l.items(a[1]))))
		},
		"library": (*operations).library,
		"total": func(l *operations, a []Value) Value {
			return l.pure(l.typeOf(a[0]).WithoutLiterals(), l.models.operation(a[1]), "", a[2:])
		},
		"dynamic": func(l *operations, a []Value) Value { return l.perform(l.models.operation(a[0]), a[1:]...) },
		"output": func(l *operations, a []Value) Value {
			args := l.boxAll(a[1:]...)
			l.reliesOn(AssumeAnnotations)
			if l.checks() {
				l.reliesOn(AssumeOutput)
				l.did.Prints = true
			}
			l.emit(term.Allocate(l.models.operation(a[0]), l.st.world, args...), !l.checks())
			return None
		},
		"typed": func(l *operations, a []Value) Value {
			l.reliesOn(AssumeAnnotations)
			t := l.typeOf(a[0]).WithoutLiterals()
			switch t.Kind {
			case types.Tuple:
				t = types.Of(types.Tuple, types.UnknownType)
			case types.FixedTuple:
				t = types.Of(types.FixedTuple, slices.Repeat([]*types.Type{types.UnknownType}, len(t.Args))...)
			}
			return l.withType(l.box(a[1]).Term, t)
		},
		"define": func(l *operations, a []Value) Value { l.quantifiers.Define(l.truth(a[0])); return None },
		"each":   (*operations).each,
		"gather": func(l *operations, a []Value) Value {
			if len(a) == 1 {
				return l.gather(l.items(a[0]), itself, nil)
			}
			return l.gather(l.items(a[0]), itself, func(Value) Value { return a[1] })
		},
		"as_builtin":       func(l *operations, a []Value) Value { return l.asBuiltin(a[0]) },
		"as_sequence":      (*operations).asSequence,
		"compares_objects": (*operations).comparesObjects,
		"sum_each":         func(l *operations, a []Value) Value { return l.total(l.tabulate(l.mapped(a))) },
		"wants_facts":      func(l *operations, _ []Value) Value { return Bool(term.Bool(l.wantsFacts())) },
		"each_member":      (*operations).eachMember,
		"same_entries":     (*operations).sameEntries,
		"count_equal":      (*operations).countEqual,
		"permutes":         (*operations).permutes,
		"ascends":          func(l *operations, a []Value) Value { l.ascends(l.items(a[0])); return None },
		"assume":           func(l *operations, a []Value) Value { l.assume(l.truth(a[0])); return None },
		"fits": func(l *operations, a []Value) Value {
			return Bool(term.Bool(l.fits(a[0], parseGuards(word(a[1])), a[len(a)-1])))
		},
		"is_constant": func(_ *operations, a []Value) Value { _, ok := constantOf(a[0]); return Bool(term.Bool(ok)) },
		"unchanged":   func(l *operations, a []Value) Value { return Bool(term.Bool(l.plain(a[0]) == l.plain(a[1]))) },
		"float_code":  func(_ *operations, a []Value) Value { return Int(payload(a[0])) },
		"from_code":   func(_ *operations, a []Value) Value { return float(payload(a[0])) },
		"digit_limit": func(*operations, []Value) Value { return Int(term.Pure(pyop.DigitLimit, term.IntSort)) },
		"version":     func(l *operations, _ []Value) Value { return Int(term.Int(int64(l.python.Version[1]))) },
		"decline": func(l *operations, _ []Value) Value {
			l.makeOpaque(l.site)
			l.stop()
			return Never
		},
	}
}

// word is the text of a constant that a model passes.
func word(v Value) string {
	s, _ := StringOf(v)
	return s
}

func (l *operations) chain(parts []Value) Value {
	item, seqs := types.NeverType, make([]*term.Term, len(parts))
	for i, part := range parts {
		items := l.items(part)
		item, seqs[i] = types.Join(item, items.Type.Item()), payload(items)
	}
	return Sequence(item, term.Concat(seqs...))
}

func (l *operations) keysOf(a []Value) Value {
	keys := l.items(a[0])
	count, known := term.Len(payload(keys)).Small()
	if !known || count > mostUnrolled {
		return keys
	}
	whole := Tuple()
	for i := range count {
		whole.items = append(whole.items, l.withType(term.At(payload(keys), term.Int(int64(i))), keys.Type.Item()))
	}
	return whole
}

func (l *operations) refill(a []Value) Value {
	items := l.items(a[1])
	switch {
	case l.isHeld(a[0]):
		l.update(a[0], []*term.Term{payload(items)}, items.Type.Item())
	case l.typeOf(a[0]).Kind == types.List:
		l.storeItems(l.box(a[0]), items)
	default:
		l.performOn(pyop.Refill.Of(2), l.box(a[0]).Term, payload(items))
	}
	return None
}

func (l *operations) hasKey(container, key Value) *term.Term {
	o := l.contents(container)
	found := holdsKey(o.fields[1], l.plain(key))
	if o.fields[1].Op == term.OpPure || l.checks() && o.fields[1].Op == term.OpVar {
		size := l.lengthOf(o.fields[0])
		if o.typ.Kind != types.Dict {
			size = l.countKeys(o.fields[1])
		}
		l.assume(term.Implies(found, term.Lt(term.Int(0), size)))
	}
	return found
}

func combination(sign string) pyop.Op {
	return pyop.Function("dict.fromkeys").Then("(a0.keys() %s a1.keys())", sign)
}

// holdsKey looks for a key in a table, and in the parts of one that combines two sets.
func holdsKey(table, key *term.Term) *term.Term {
	if table.Op == term.OpPure && len(table.Args) == 2 {
		switch table.Operation.String() {
		case combination("|").String():
			return term.Or(holdsKey(table.Args[0], key), holdsKey(table.Args[1], key))
		case combination("&").String():
			return term.And(holdsKey(table.Args[0], key), holdsKey(table.Args[1], key))
		case combination("-").String():
			return term.And(holdsKey(table.Args[0], key), term.Not(holdsKey(table.Args[1], key)))
		}
	}
	return term.Has(table, key)
}

func (l *operations) storeEntry(container, key, v Value) {
	k, item := l.box(key), l.box(v)
	if !l.isHeld(container) { // it was the value, and has just escaped
		l.perform(pyop.SetItem, container, k, item)
		return
	}
	o := l.contents(container)
	keys, added := term.Concat(o.fields[0], term.Display(k.Term)), []*types.Type{k.Type}
	if o.typ.Kind == types.Dict {
		added = append(added, item.Type)
	}
	keys = term.Ite(l.decided(term.Has(o.fields[1], k.Term)), o.fields[0], keys)
	table := term.Put(o.fields[1], k.Term, item.Term)
	l.update(container, []*term.Term{keys, table}, added...)
	l.noteEntry(l.typeOf(container), o.fields[1], table, k.Term, true)
}

var withoutKey = pyop.Other("{k: v for k, v in a0.items() if k != a1}")

func (l *operations) dropEntry(a []Value) Value {
	o, k := l.contents(a[0]), l.plain(a[1])
	keys := term.Concat(o.fields[0], term.Display(literal("without").Term, k))
	if o.typ.Kind == types.Dict {
		at := library.Call("IndexOf", o.fields[0], k, term.Int(0))
		after := term.Slice(o.fields[0], term.Add(at, term.Int(1)), term.Len(o.fields[0]))
		keys = term.Concat(term.Slice(o.fields[0], term.Int(0), at), after)
	}
	table := term.Pure(withoutKey, term.MapSort, o.fields[1], k)
	if l.forContract() {
		if o.typ.Kind == types.Dict {
			l.orderedKeys(a[0])
		}
		l.noteDropped(o.fields[1], table, k)
		l.noteEntry(o.typ, o.fields[1], table, k, false)
	}
	l.update(a[0], []*term.Term{keys, table})
	return None
}

func (l *operations) combine(a []Value) Value {
	sign, left, right := word(a[0]), l.contents(a[1]), l.contents(a[2])
	tables := []*term.Term{left.fields[1], right.fields[1]}
	if sign != "-" {
		slices.SortFunc(tables, term.Compare)
	}
	now := unknownMessage("now", l.st.world)
	history := term.Display(literal(sign).Term, l.textSource(a[1]), l.textSource(a[2]), now)
	table := term.Pure(combination(sign), term.MapSort, tables...)
	if l.forContract() {
		l.noteCombined(sign, table)
	}
	return l.allocate(object{
		typ:    types.Of(types.Set, types.Join(left.typ.Args[0], right.typ.Args[0])),
		fields: []*term.Term{history, table},
	})
}

func (l *operations) library(a []Value) Value {
	name := word(a[1])
	args := make([]*term.Term, len(a)-2)
	for i, param := range library.Named(name).Params {
		args[i] = l.box(a[2+i]).Term
		if param.Sort != term.ValSort {
			args[i] = payload(l.box(a[2+i]))
		}
	}
	if name == "IndexOf" && l.forContract() && args[2] == term.Int(0) && quantifiers.RunsOf(args[0]) != nil {
		return Int(quantifiers.RunsOf(args[0]).IndexOf(args[1]))
	}
	if name == "IndexOf" && l.wantsFacts() && l.typeOf(a[2]).Item().IsKey() {
		l.typeItems(l.items(a[2]))
		l.quantifiers.Expose(args[0])
	}
	t := l.typeOf(a[0])
	return Scalar{t, term.Box(tags[t.Kind], library.Call(name, args...))}
}

// unrolled returns the items of a short tuple or constant list.
func (l *operations) unrolled(v Value) []Value {
	named, ok := v.(static)
	if !ok {
		return v.(compound).items
	}
	var items []Value
	for _, item := range named.of.(project.Table).Items {
		items = append(items, l.constant(item))
	}
	return items
}

func (l *operations) allBetween(a []Value) Value {
	items, k := payload(l.items(a[0])), l.newVar(term.IntSort)
	item := term.Unbox(term.TagInt, l.itemAt(items, k))
	isBetween := term.And(term.Le(intOf(a[1]), item), term.Le(item, intOf(a[2])))
	return Bool(l.quantifiers.Each(k, term.Int(0), l.lengthOf(items), isBetween))
}

// strided is items[start:stop:step], for a positive constant step, a start that is not negative, and a stop that is in
// range.
func (l *operations) strided(a []Value) Value {
	items, start, stop, step := l.items(a[0]), intOf(a[1]), intOf(a[2]), intOf(a[3])
	k, count := l.newVar(term.IntSort), term.Neg(library.FloorDiv(term.Sub(start, stop), step))
	item := l.itemAt(payload(items), term.Add(start, term.Mul(k, step)))
	if items.Type.Item().Kind == types.Int {
		item = term.Box(term.TagInt, term.Unbox(term.TagInt, item))
	}
	return Sequence(items.Type.Item(), l.quantifiers.Table(k, count, item))
}

func (l *operations) asList(items Value) Value {
	if l.st.dead {
		return Never
	}
	return l.sequenceLike(types.List, l.items(items))
}
