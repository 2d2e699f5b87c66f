package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
)

// In the proof of a contract, a container in an attribute or a global is copied in like an argument:
//
//	def push(self, n: int): self._items.append(n)

// What the proof of a contract may assume of such containers.
const (
	assumeItems = "a container in an attribute or a global has items of its declared types on entry, and is no " +
		"object's __dict__"
	assumeOwned = "users do not put one container in two attributes or globals that the project gives new ones"
)

// reachedContainer is what a place holds on entry.
type reachedContainer struct {
	Scalar
	at    Place
	owned bool
}

// IsOwned reports whether the project gives a field only new containers, which no other field gets.
func (f Field) IsOwned() bool {
	if f.Class != nil {
		return types.IsOwned(f.Class, f.Name)
	}
	return types.IsOwnedGlobal(f.Module, f.Name)
}

// noteReached comes with each value that is read from a place and known on entry.
func (l *heap) noteReached(at Place, v Scalar) {
	for _, k := range byValueKinds {
		t := v.Type.Member(k)
		if t == nil || !t.FromCaller {
			continue
		}
		l.reliesOn(assumeItems)
		onEntry, _ := l.onEntry(at)
		if l.mutated[k] && v.Term == onEntry && l.reachedAs(v.Term) == nil {
			l.reached = append(l.reached, reachedContainer{Scalar{t, v.Term}, at, at.IsOwned()})
			l.retry, l.provisional = true, true
		}
	}
}

func (l *heap) reachedAs(container *term.Term) *reachedContainer {
	if at := slices.IndexFunc(l.reached, func(r reachedContainer) bool { return r.Term == container }); at >= 0 {
		return &l.reached[at]
	}
	return nil
}

// mostOwned bounds the containers of one kind that are copied in and cannot be each other.
const mostOwned = 6

// withReached adds to some arguments the containers of their kind that the callable reads, as far as there is room.
func (l *heap) withReached(k types.Kind, args []Scalar) []Scalar {
	var owned []reachedContainer
	shared := len(args)
	for _, r := range l.reached {
		switch {
		case r.Type.Kind != k:
		case r.owned && len(owned) < mostOwned:
			for _, other := range owned {
				l.reliesOn(assumeOwned)
				samePlace := term.And(term.Bool(r.at.MayBe(other.at.Field)), term.Eq(r.at.Owner, other.at.Owner))
				l.assume(term.Implies(term.Eq(r.Term, other.Term), samePlace))
			}
			owned, args = append(owned, r), append(args, r.Scalar)
		case !r.owned && shared < mostAliases:
			shared, args = shared+1, append(args, r.Scalar)
		}
	}
	return args
}

// strayItems names a container in a place that may now have items which its declared type does not admit.
func (l *lowerer) strayItems() string {
	describe := func(p Place, has, wants *types.Type) string {
		return fmt.Sprintf("%s, which is declared as %s, may become %s", p.Name, wants, has)
	}
	for _, copied := range l.copies {
		for _, name := range copied.names {
			if r, o := l.reachedAs(name), l.st.objects[copied.ref]; r != nil && l.st.clean && o.used &&
				!o.typ.Within(r.Type) {
				return describe(r.at, o.typ, r.Type)
			}
		}
	}
	for i, p := range l.assigned {
		_, held, _ := l.variable(i)
		if r, isHeld := l.resolve(held).(ref); isHeld {
			if t := l.typeAt(p.Field).Member(l.typeOf(r).Kind); t != nil && !l.hasType(r, t) {
				return describe(p, l.typeOf(r), t)
			}
		}
	}
	return ""
}

// keepsTypes reports whether every place, and every container of the caller's, surely has the type that it had.
func (l *lowerer) keepsTypes() bool {
	widened := func(copied argumentCopy) bool { return !l.st.objects[copied.ref].typ.Within(copied.declared) }
	return l.st.clean && l.constructing == 0 && l.storage.stray == "" && l.strayItems() == "" &&
		!slices.ContainsFunc(l.copies, widened)
}

// refillAnyhow gives a container that is held by value any contents of a type.
func (l *heap) refillAnyhow(container Value, t *types.Type) {
	some := l.tick()
	fields := []*term.Term{itemsIn(l.st.world, some)}
	if len(l.contents(container).fields) > 1 {
		fields = append(fields, term.Pure(pyop.Table.Of(1), term.MapSort, l.st.world, some))
	}
	l.update(container, fields, t.Args...)
}
