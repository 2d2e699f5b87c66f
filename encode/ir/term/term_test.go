package term_test

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
)

// sample is a term, with the value that its unsimplified form has. That value is computed here, and by no constructor:
// it is a bool, a *big.Int, a []any, a box, or an object's name.
type sample struct {
	term  *term.Term
	value any
}

type box struct {
	tag     term.Tag
	payload any
}

// maker builds random terms over variables whose values it chooses.
type maker struct {
	*rand.Rand
	values term.Subst
	made   map[term.Sort][]sample
}

func constantOf(value any) *term.Term {
	switch v := value.(type) {
	case bool:
		return term.Bool(v)
	case *big.Int:
		return term.BigInt(v)
	case string:
		return term.Object(v)
	case box:
		if v.tag == term.TagNone {
			return term.None
		}
		return term.Box(v.tag, constantOf(v.payload))
	}
	var items []*term.Term
	for _, item := range value.([]any) {
		items = append(items, constantOf(item))
	}
	return term.Display(items...)
}

func (m *maker) constant(sort term.Sort) any {
	switch sort {
	case term.BoolSort:
		return m.IntN(2) == 0
	case term.IntSort:
		return big.NewInt([]int64{0, 1, -1, 2, 3, -7, 12, 255}[m.IntN(8)])
	case term.SeqSort:
		items := []any{}
		for range m.IntN(4) {
			items = append(items, box{term.TagInt, big.NewInt(m.Int64N(2))})
		}
		return items
	}
	return []any{
		box{tag: term.TagNone}, "a", "b", box{term.TagBool, m.constant(term.BoolSort)},
		box{term.TagInt, m.constant(term.IntSort)}, box{term.TagTuple, m.constant(term.SeqSort)},
	}[m.IntN(6)]
}

var sorts = []term.Sort{term.BoolSort, term.IntSort, term.SeqSort, term.ValSort}

// pick returns a new leaf or, more often, an earlier term, so that terms share their parts as real ones do.
func (m *maker) pick(sort term.Sort) sample {
	if made := m.made[sort]; len(made) > 0 && m.IntN(4) > 0 {
		return made[len(made)-1-m.IntN(min(len(made), 8))]
	}
	value := m.constant(sort)
	leaf := sample{constantOf(value), value}
	if m.IntN(2) == 0 {
		v := term.Var(fmt.Sprint("v", len(m.values)), sort)
		m.values[v], leaf.term = leaf.term, v
	}
	m.made[sort] = append(m.made[sort], leaf)
	return leaf
}

func same(a, b any) bool { return constantOf(a) == constantOf(b) }

func (m *maker) logic() sample {
	a, b, c := m.pick(term.BoolSort), m.pick(term.BoolSort), m.pick(term.BoolSort)
	p, q, r := a.value.(bool), b.value.(bool), c.value.(bool)
	sort := sorts[m.IntN(len(sorts))]
	x, y := m.pick(sort), m.pick(sort)
	return []sample{
		{term.Not(a.term), !p}, {term.And(a.term, b.term, c.term), p && q && r}, {term.Or(a.term, b.term), p || q},
		{term.Implies(a.term, b.term), !p || q}, {term.Eq(x.term, y.term), same(x.value, y.value)},
		{term.Ite(a.term, x.term, y.term), map[bool]any{true: x.value, false: y.value}[p]},
	}[m.IntN(6)]
}

func (m *maker) arithmetic() sample {
	a, b := m.pick(term.IntSort), m.pick(term.IntSort)
	x, y, d := a.value.(*big.Int), b.value.(*big.Int), big.NewInt([]int64{1, 2, 3, 4, 6, 12}[m.IntN(6)])
	if x.BitLen() < 64 && len(term.Subterms(a.term, b.term)) < 30 && m.IntN(5) == 0 {
		return sample{term.Mul(a.term, b.term), new(big.Int).Mul(x, y)}
	}
	return []sample{
		{term.Add(a.term, b.term), new(big.Int).Add(x, y)}, {term.Sub(a.term, b.term), new(big.Int).Sub(x, y)},
		{term.Neg(a.term), new(big.Int).Neg(x)},
		{term.Div(a.term, d), new(big.Int).Div(x, d)},
		{term.Mod(a.term, d), new(big.Int).Mod(x, d)},
		{term.Le(a.term, b.term), x.Cmp(y) <= 0}, {term.Lt(a.term, b.term), x.Cmp(y) < 0},
	}[m.IntN(7)]
}

func (m *maker) boxes() sample {
	tag := []term.Tag{term.TagBool, term.TagInt, term.TagTuple}[m.IntN(3)]
	v, payload := m.pick(term.ValSort), m.pick(tag.Payload())
	held, isBox := v.value.(box)
	has := isBox && held.tag == tag
	if !has {
		held.payload = map[term.Tag]any{term.TagBool: false, term.TagInt: new(big.Int), term.TagTuple: []any{}}[tag]
	}
	return []sample{
		{term.Box(tag, payload.term), box{tag, payload.value}},
		{term.Is(tag, v.term), has},
		{term.Unbox(tag, v.term), held.payload},
	}[m.IntN(3)]
}

func (m *maker) sequences() sample {
	s, other, v := m.pick(term.SeqSort), m.pick(term.SeqSort), m.pick(term.ValSort)
	from, to := m.pick(term.IntSort), m.pick(term.IntSort)
	items := s.value.([]any)
	index := func(n sample) int {
		if n.value.(*big.Int).BitLen() > 30 {
			return -1
		}
		return int(n.value.(*big.Int).Int64())
	}
	i, j := index(from), index(to)
	item, updated, cut := any(box{tag: term.TagNone}), slices.Clone(items), []any{}
	if 0 <= i && i < len(items) {
		item, updated[i] = items[i], v.value
	}
	if 0 <= i && i <= j && j <= len(items) {
		cut = items[i:j]
	}
	return []sample{
		{term.Len(s.term), big.NewInt(int64(len(items)))},
		{term.At(s.term, from.term), item},
		{term.Slice(s.term, from.term, to.term), cut},
		{term.Update(s.term, from.term, v.term), updated},
		{term.Concat(s.term, other.term), append(slices.Clone(items), other.value.([]any)...)},
		{term.Display(v.term), []any{v.value}},
	}[m.IntN(6)]
}

func (m *maker) tables() sample {
	table, key := term.NoKeys, m.pick(term.ValSort)
	has, got := false, any(box{tag: term.TagNone})
	for range m.IntN(4) {
		k, v := m.pick(term.ValSort), m.pick(term.ValSort)
		table = term.Put(table, k.term, v.term)
		if same(k.value, key.value) {
			has, got = true, v.value
		}
	}
	return []sample{{term.Has(table, key.term), has}, {term.Get(table, key.term), got}}[m.IntN(2)]
}

func TestSimplifyingKeepsTheValue(t *testing.T) {
	for seed := range uint64(600) {
		m := &maker{rand.New(rand.NewPCG(seed, 0)), term.Subst{}, map[term.Sort][]sample{}}
		for range 40 {
			makers := []func() sample{m.logic, m.logic, m.arithmetic, m.arithmetic, m.boxes, m.sequences, m.tables}
			s := makers[m.IntN(7)]()
			m.made[s.term.Sort] = append(m.made[s.term.Sort], s)
			want := constantOf(s.value)
			evaluated, err := (&term.Evaluator{Steps: 1 << 30}).Eval(s.term, maps.Clone(m.values))
			substituted := maps.Clone(m.values).Apply(s.term)
			if err != nil || evaluated != want || substituted != want {
				t.Fatalf("seed %d: %s should be %s under %v; evaluating gives %v, %v and substituting %s",
					seed, s.term, want, m.values, evaluated, err, substituted)
			}
			if !s.term.WellSorted() {
				t.Fatalf("seed %d: %s is ill sorted", seed, s.term)
			}
		}
	}
}

func TestALoadSeesTheLastStore(t *testing.T) {
	type place struct {
		field  string
		object *term.Term
	}
	for seed := range uint64(500) {
		m := &maker{rand.New(rand.NewPCG(seed, 1)), term.Subst{}, map[term.Sort][]sample{}}
		world, stored := term.Var("world", term.WorldSort), map[place]*term.Term{}
		objects := []sample{m.pick(term.ValSort), m.pick(term.ValSort)}
		for step := range 8 {
			at := m.IntN(len(objects))
			field, object := fmt.Sprint(m.IntN(2)), objects[at]
			value, taken := term.Object(fmt.Sprint("value", step)), m.pick(term.BoolSort)
			next, name := world, constantOf(object.value)
			if m.IntN(3) == 0 {
				next = term.Allocate(pyop.Parse(fmt.Sprint("new", step)), world)
				object = sample{term.Result(next), fmt.Sprint("new", step)}
				name, objects = constantOf(object.value), append(objects, object)
			}
			world = term.Ite(taken.term, term.Store(field, pyop.Other("set"), next, object.term, value), world)
			if taken.value.(bool) {
				stored[place{field, name}] = value
			}
		}
		for _, object := range objects {
			value, missing := term.Load("0", pyop.Other("get"), world, object.term)
			for _, part := range term.Subterms(value, missing) {
				if part.Op == term.OpResult {
					m.values[part] = term.Object(part.Args[0].Name)
				}
			}
			value, missing = maps.Clone(m.values).Apply(value), maps.Clone(m.values).Apply(missing)
			want := stored[place{"0", constantOf(object.value)}]
			if want != nil && (value != want || missing != term.False) || want == nil && value.Op != term.OpPure {
				t.Fatalf("seed %d: read %s (missing: %s), but the last store was %v", seed, value, missing, want)
			}
		}
	}
}

func TestALoadStopsAtADynamicOperation(t *testing.T) {
	object := term.Var("x", term.ValSort)
	stored := term.Store("f", pyop.Other("set"), term.Var("world", term.WorldSort), object, term.None)
	called := term.Effect(pyop.Call.Of(0), stored, object)
	value, _ := term.Load("f", pyop.Other("get"), called, object)
	if value.Op != term.OpPure || value.Args[0] != called {
		t.Errorf("read %s", value)
	}
}

func TestFloatCodesKeepTheOrder(t *testing.T) {
	floats := []float64{
		math.Inf(-1), -1e300, -1, -5e-324, math.Copysign(0, -1), 0, 5e-324, 0.5, math.MaxFloat64, math.Inf(1),
	}
	for i, f := range floats {
		code := term.FloatCode(f)
		if math.Float64bits(term.FloatOf(code)) != math.Float64bits(f) || i > 0 && term.FloatCode(floats[i-1]) >= code {
			t.Errorf("%g has the code %d", f, code)
		}
	}
}
