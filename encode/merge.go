package encode

import (
	"cmp"
	"maps"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// joinedVariable is one variable at one place where paths join.
type joinedVariable struct {
	at    *pyast.Node
	scope *pyast.Scope
	name  string
}

// junction is a place where paths join. Its header is a state that is general enough for all of them. A term on which
// they differ becomes a block parameter, and a value whose form differs is boxed.
type junction struct {
	*heap
	at     *pyast.Node
	header *state
	params []*term.Term
	signed map[*term.Term]bool // the int parameters that some path may make negative
	roots  []ref
	cyclic bool // whether paths come back to it, and so hold its parameters
	// widened records a change to the header, and coerced one to a path.
	widened, coerced bool

	// The rest is about the path being accepted.
	args    term.Subst
	matches map[ref]ref // from the header's objects to the path's
	name    string
}

func (l *heap) newJunction(first *state, at *pyast.Node) *junction {
	return &junction{
		heap: l, at: at, header: l.fork(first), signed: map[*term.Term]bool{}, roots: slices.Clone(l.pinned),
	}
}

func (l *heap) merge(states []*state, at *pyast.Node) *state {
	if len(states) == 1 {
		return states[0]
	}
	j := l.newJunction(states[0], at)
	for _, s := range states {
		j.header.facts = commonFacts(j.header.facts, s.facts)
		j.roots = slices.DeleteFunc(j.roots, func(r ref) bool { return s.objects[r].typ == nil })
	}
	j.connect(states, j.fit(states))
	j.learnSigns(j.header, j.header.block.Params)
	return j.header
}

// learnSigns tells a state which parameters no path makes negative. Then xs[i] needs no case for an index from the end.
func (j *junction) learnSigns(s *state, params []*term.Term) {
	for _, param := range params {
		if param.Sort == term.IntSort && !j.signed[param] {
			s.learn(term.Le(term.Int(0), param))
		}
	}
}

// loop lowers a loop. The body starts at its head, and sends to again the paths that go round.
// It runs until the head is general enough, so each run must start afresh.
func (l *heap) loop(body func(again *label)) {
	if l.st.dead {
		return
	}
	entry, pos, saved := l.st, l.pos, l.checkpoint()
	j := l.newJunction(entry, l.node)
	j.cyclic = true
	j.roots = slices.DeleteFunc(j.roots, func(r ref) bool { return entry.objects[r].typ == nil })
	for range mostWidenings {
		again := l.newLabel()
		l.st = l.fork(j.header)
		j.header.block.Exit = ir.Jump{To: l.st.block}
		j.learnSigns(l.st, j.params)
		body(again)
		for _, s := range again.states {
			maps.DeleteFunc(s.vars, func(k slot, _ Value) bool { return k.frame == nil || k.frame.id > again.frames })
		}
		states := append([]*state{entry}, again.states...)
		l.pos, j.widened = pos, false
		if args := j.fit(states); !j.widened {
			j.connect(states, args)
			l.st = deadState()
			return
		}
		saved()
	}
	panic(l.refusal("a loop whose variables do not settle on a type"))
}

func commonFacts(a, b *fact) *fact {
	for a != b {
		switch {
		case a == nil || b == nil:
			return nil
		case a.depth > b.depth:
			a = a.parent
		default:
			b = b.parent
		}
	}
	return a
}

// fit generalises the header, and boxes values on the paths, until they all agree. It returns each path's block
// arguments.
func (j *junction) fit(states []*state) []term.Subst {
	args := make([]term.Subst, len(states))
	widened := false
	for j.coerced = true; j.coerced || j.widened; {
		j.coerced, j.widened = false, false
		for i, s := range states {
			j.st = s
			j.accept()
			args[i] = j.args
		}
		widened = widened || j.widened
	}
	j.widened = widened
	return args
}

func (j *junction) connect(states []*state, args []term.Subst) {
	for _, param := range j.params {
		if slices.ContainsFunc(args, func(a term.Subst) bool { return a[param] != nil }) {
			j.header.block.Params = append(j.header.block.Params, param)
		}
	}
	for i, s := range states {
		jump := ir.Jump{To: j.header.block}
		for _, param := range j.header.block.Params {
			jump.Args = append(jump.Args, cmp.Or(args[i][param], term.Zero(param.Sort)))
		}
		j.st = s
		j.end(jump)
	}
}

// accept makes the header and the current path agree.
func (j *junction) accept() {
	j.args, j.matches = term.Subst{}, map[ref]ref{}
	h := j.header
	if h.clean && !j.st.clean {
		h.clean, j.widened = false, true
	} else if !h.clean {
		j.havoc()
	}
	j.name = ""
	if h.clean {
		for _, copied := range j.copies {
			j.object(copied.ref, copied.ref)
		}
	}
	for _, r := range j.roots {
		j.root(r)
	}
	for _, k := range j.differing() {
		j.name = k.name
		if k.frame == nil || k.frame.module == nil {
			j.name = ""
		}
		h.vars[k] = j.slot(k, h.vars[k], j.st.vars[k])
	}
	j.name = ""
	h.world = j.term(h.world, j.st.world)
}

// differing returns in order the slots on which the header and the current path may not agree.
func (j *junction) differing() (slots []slot) {
	for k, h := range j.header.vars {
		_, poisoned := h.(poison)
		if s, ok := h.(Scalar); !poisoned && (!ok || j.st.vars[k] != Value(s) || j.cyclic && j.owns(s.Term)) {
			slots = append(slots, k)
		}
	}
	for k := range j.st.vars {
		if _, shared := j.header.vars[k]; !shared {
			slots = append(slots, k)
		}
	}
	slices.SortFunc(slots, func(a, b slot) int {
		return cmp.Or(a.frame.number()-b.frame.number(), cmp.Compare(a.name, b.name))
	})
	return slots
}

// owns reports whether a term of the header is one of its parameters, boxed or not.
func (j *junction) owns(t *term.Term) bool {
	return slices.Contains(j.params, t) || t.Op == term.OpBox && t != term.None && slices.Contains(j.params, t.Args[0])
}

// term returns the term that the header has in place of h, given that the current path has v there.
func (j *junction) term(h, v *term.Term) *term.Term {
	owned := slices.Contains(j.params, h)
	if !owned && h == v {
		return h
	}
	if !owned || j.args[h] != nil {
		h = j.param(h.Sort)
	}
	if h.Sort == term.IntSort && !j.signed[h] && j.decided(term.Le(term.Int(0), v)) != term.True {
		j.signed[h], j.widened = true, true
	}
	j.args[h] = v
	return h
}

func (j *junction) param(sort term.Sort) *term.Term {
	param := j.newVar(sort)
	j.params, j.widened, j.names[param] = append(j.params, param), true, j.name
	return param
}

// root joins an object that no variable holds, but an unfinished expression does.
func (j *junction) root(r ref) {
	h, v := j.header.objects[r], j.st.objects[r]
	if h.escaped == nil && v.escaped == nil {
		j.object(r, r)
		return
	}
	boxed := j.boxed(r)
	if h.escaped == nil {
		h.escaped, j.widened = &Scalar{types.NeverType, j.param(term.ValSort)}, true
	}
	j.header.objects[r] = object{typ: h.typ, escaped: new(j.scalar(*h.escaped, boxed))}
}

func (j *junction) slot(k slot, h, v Value) Value {
	if _, poisoned := h.(poison); poisoned {
		return h
	}
	if _, poisoned := v.(poison); poisoned {
		j.widened = true
		return v
	}
	if k.frame != nil && !j.alike(h, v, maps.Clone(j.matches)) {
		if here := (joinedVariable{j.at, k.frame.scope, k.name}); !j.needed[here] && !j.isLive(k) {
			j.widened = true
			return poison{here}
		}
	}
	_, hMaybe := h.(maybe)
	if _, vMaybe := v.(maybe); h != nil && v != nil && !hMaybe && !vMaybe {
		return j.value(h, v)
	}
	if !hMaybe {
		h, j.widened = maybe{Scalar{types.NeverType, j.param(term.ValSort)}, j.param(term.BoolSort)}, true
	}
	joined, bound := h.(maybe), term.Bool(v != nil)
	if partly, ok := v.(maybe); ok {
		v, bound = partly.Scalar, partly.bound
	}
	if v != nil {
		joined.Scalar = j.scalar(joined.Scalar, j.boxed(v))
	} else if !j.owns(joined.Term) { // it may have been computed on another path alone
		joined.Scalar = Scalar{types.NeverType, j.param(term.ValSort)}
	}
	joined.bound = j.term(joined.bound, bound)
	return joined
}

// afterEscape replaces a ref to an object that has escaped by its scalar.
func afterEscape(s *state, v Value) Value {
	if r, ok := v.(ref); ok && s.objects[r].escaped != nil {
		return *s.objects[r].escaped
	}
	return v
}

// alike reports whether two values join without boxing. It adds to matches the objects that it pairs.
func (j *junction) alike(h, v Value, matches map[ref]ref) bool {
	v = afterEscape(j.st, v)
	switch h := afterEscape(j.header, h).(type) {
	case Scalar:
		_, ok := v.(Scalar)
		return ok
	case compound:
		other, ok := v.(compound)
		return ok && h.head == other.head &&
			slices.EqualFunc(h.items, other.items, func(a, b Value) bool { return j.alike(a, b, matches) })
	case static:
		other, ok := v.(static)
		return ok && h.key == other.key
	case closure:
		other, ok := v.(closure)
		return ok && h == other
	case ref:
		other, ok := v.(ref)
		if match, matched := matches[h]; !ok || matched {
			return ok && match == other
		}
		a, b := j.header.objects[h], j.st.objects[other]
		taken := slices.Contains(slices.Collect(maps.Values(matches)), other)
		matches[h] = other
		return !taken && a.typ.Kind == b.typ.Kind && a.generator == b.generator && a.defaulting == b.defaulting
	}
	return false
}

func (j *junction) value(h, v Value) Value {
	h, v = afterEscape(j.header, h), afterEscape(j.st, v)
	whole, isCompound := h.(compound)
	if other, ok := v.(compound); isCompound && ok && whole.head == other.head && len(whole.items) == len(other.items) {
		whole.items = slices.Clone(whole.items)
		for i := range whole.items {
			whole.items[i] = j.value(whole.items[i], other.items[i])
		}
		return whole
	}
	s, isScalar := h.(Scalar)
	switch {
	case isScalar:
		return j.scalar(s, j.boxed(v))
	case !j.alike(h, v, maps.Clone(j.matches)):
		return j.scalar(Scalar{types.NeverType, j.param(term.ValSort)}, j.boxed(v))
	}
	if r, ok := h.(ref); ok {
		j.object(r, v.(ref))
	}
	return h
}

// boxed boxes a value on the path, which may change the form of other variables there.
func (j *junction) boxed(v Value) Scalar {
	if s, ok := v.(Scalar); ok {
		return s
	}
	world := j.st.world
	s := j.box(v)
	j.coerced = j.coerced || j.st.world != world
	return s
}

func (j *junction) scalar(h, v Scalar) Scalar {
	owned := j.owns(h.Term)
	same := !owned && h.Term == v.Term
	if !same {
		v.Type = j.narrowed(v)
	}
	t := types.Join(h.Type, v.Type)
	if !same && !owned {
		t = v.Type // the other paths add theirs in the next round
	}
	if t.Kind == types.Unknown {
		j.noteEscape(v.Type)
	}
	j.widened = j.widened || !t.Equal(h.Type)
	tag, tagged := tags[t.Kind]
	switch {
	case same:
		return Scalar{t, h.Term}
	case !tagged || t.Is(types.None, types.FixedTuple):
		return Scalar{t, j.term(h.Term, v.Term)}
	case h.Term.Op != term.OpBox || h.Term.Tag != tag:
		h.Term = term.Box(tag, j.param(tag.Payload()))
	}
	return Scalar{t, term.Box(tag, j.term(h.Term.Args[0], term.Unbox(tag, v.Term)))}
}

func (j *junction) object(h, v ref) {
	if _, done := j.matches[h]; done {
		return
	}
	j.matches[h] = v
	joined, other := j.header.objects[h], j.st.objects[v]
	t := &types.Type{Kind: joined.typ.Kind}
	for i, arg := range joined.typ.Args {
		t.Args = append(t.Args, types.Join(arg, other.typ.Args[i]))
	}
	j.widened = j.widened || !t.Equal(joined.typ) || other.used && !joined.used
	joined.typ, joined.used, joined.fields = t, joined.used || other.used, slices.Clone(joined.fields)
	for i := range joined.fields {
		joined.fields[i] = j.term(joined.fields[i], other.fields[i])
	}
	j.header.objects[h] = joined
}
