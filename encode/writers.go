package encode

import (
	"maps"
	"slices"

	"asbefore/history/edits"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// The type of an attribute is that of all that its writers store, which may depend on the attribute itself:
//
//	def __init__(self): self._count = 0
//	def add(self, n: int): self._count += n  # an int, if _count was one, and if the project passes only ints for n
//
// So the writers are lowered as a part of the check of callers, from no type at all, until no type grows.

// The limits of that inference. Past one, the attribute is any object.
const (
	mostWriters      = 8  // of one attribute
	mostWritersInAll = 40 // that one round of a check lowers
	// A contract has no other way to a type, so it gets this many times as many.
	contractsShare = 8
)

// attributeOf is an attribute of a class's instances, or a global if there is no class.
type attributeOf struct {
	class *project.Class
	name  string
	// declared means that its writers get what their annotations declare.
	declared bool
}

// takesDeclaredTypes reports whether the lowering is the proof of a contract, or finds the types for one.
func (j *job) takesDeclaredTypes() bool {
	return j.options.ContractUse() == Check || j.callerCheck != nil && j.callerCheck.declared
}

// infersFields reports whether the encoding goes to the cost of lowering the writers of attributes.
func (j *job) infersFields() bool {
	if j.callerCheck != nil {
		return j.callerCheck.written != nil
	}
	return j.options.Results || j.options.ContractUse() == Check
}

// Written implements types.Premises.
func (p typePremises) Written(class *project.Class, name string, stores []project.Site) *types.Type {
	l, of := p.l, attributeOf{class, name, p.l.takesDeclaredTypes()}
	if !l.infersFields() {
		return types.UnknownType
	}
	if l.callerCheck != nil {
		return l.callerCheck.askWriters(of, stores)
	}
	found := l.inferWritten(of, stores)
	if found.typ.Is(types.Never, types.Unknown) {
		return types.UnknownType
	}
	for _, assumption := range found.assumed {
		l.assumed.assumptions[assumption] = true
	}
	return found.typ.Rewrite(func(t types.Type) *types.Type {
		switch {
		case t.Kind == types.Union:
			return types.JoinAll(t.Args)
		case t.Class != nil: // as it is in the revision at hand
			if own := l.infer().Instance(t.Class); own.Kind == t.Kind {
				return own
			}
			return types.UnknownType
		}
		return &t
	})
}

func (j *job) inferWritten(of attributeOf, stores []project.Site) inferred {
	if known, ok := j.writtenTypes.Load(of); ok {
		return known.(inferred)
	}
	q := j.newCallerCheck()
	q.declared = of.declared
	q.written, q.assumed = map[attributeOf]*types.Type{}, map[string]bool{AssumeGlobals: true}
	q.settle(func() { q.askWriters(of, stores) })
	found := inferred{q.written[of], slices.Collect(maps.Keys(q.assumed))}
	if !isClosed(j.options.Until) {
		j.writtenTypes.Store(of, found)
	}
	return found
}

// askWriters returns the type that an attribute has so far.
func (q *callerCheck) askWriters(of attributeOf, stores []project.Site) *types.Type {
	if q.written[of] == nil {
		q.written[of] = types.NeverType
	}
	if q.asked[of] || q.written[of].Kind == types.Unknown {
		return q.written[of]
	}
	q.asked[of] = true
	writers, allFound := writersOf(stores)
	q.writers += len(writers)
	share := 1
	if q.declared {
		share = contractsShare
	}
	if !allFound || len(writers) > share*mostWriters || q.writers > share*mostWritersInAll {
		q.widen(of, types.UnknownType)
	}
	for _, writer := range writers {
		if q.written[of].Kind != types.Unknown {
			q.widen(of, q.storedBy(writer, of.class, stores))
		}
	}
	return q.written[of]
}

func (q *callerCheck) widen(of attributeOf, stored *types.Type) {
	if joined := types.Join(q.written[of], stored); !joined.Equal(q.written[of]) {
		q.written[of], q.widened = joined, true
	}
}

// writersOf returns the functions whose own statements hold some stores, constructors first.
func writersOf(stores []project.Site) (writers []*project.Callable, allFound bool) {
	for _, site := range stores {
		def := site.Node.In.Node
		if !project.IsDef(def) || syntax.HasKind(def, pyast.TryStar) { // the body of except* is not lowered
			return nil, false
		}
		writer, _ := site.Module.Defined(def).(*project.Callable)
		switch {
		case writer == nil || writer.Node != def || writer.Parent != nil:
			return nil, false
		case slices.Contains(writers, writer):
		case classes.IsInitializer(writer):
			writers = slices.Insert(writers, 0, writer)
		default:
			writers = append(writers, writer)
		}
	}
	return writers, true
}

// storedBy returns the type of what a function stores at some sites. A site that it never reaches adds nothing.
func (q *callerCheck) storedBy(writer *project.Callable, class *project.Class, stores []project.Site) *types.Type {
	j := q.jobFor(writer)
	side, err := j.lower(writer, "o")
	if err != nil {
		return types.UnknownType
	}
	maps.Copy(q.assumed, j.assumed.assumptions)
	all := types.NeverType
	for _, site := range stores {
		if stored, seen := side.stored[site.Node]; seen && stored.mayReach(class) {
			all = types.Join(all, stored.value)
		}
	}
	return all
}

func (q *callerCheck) jobFor(c *project.Callable) *job {
	options := Options{Inline: InlineAll, Until: q.until, MostBlocks: mostCallerBlocks}
	if q.declared {
		options.Trust = TrustAll
	}
	j := q.newJob(&edits.Pair{Old: c, New: c}, options)
	j.callerCheck, j.signature = q, ownSignature(c)
	return j
}

// assignAttribute stores a value in a target such as x.name, whose owner has been evaluated.
func (l *lowerer) assignAttribute(target *pyast.Node, owner, v Value) {
	l.noteStored(target, owner, v)
	l.setAttribute(owner, target.Attr(), v)
}

// store has the types of all that a target is given, and of the objects whose attribute it is.
type store struct{ owner, value *types.Type }

// noteStored records them, in a check of callers.
func (l *lowerer) noteStored(target *pyast.Node, owner, v Value) {
	if l.callerCheck != nil && !l.st.dead {
		now := store{l.typeOf(owner).Lasting(), l.typeOf(v).Lasting()}
		if before, seen := l.side.stored[target]; seen {
			now = store{types.Join(before.owner, now.owner), types.Join(before.value, now.value)}
		}
		l.side.stored[target] = now
	}
}

// mayReach reports whether the store may be to an instance of a class. Every store to a global may.
func (s store) mayReach(class *project.Class) bool {
	instance := s.owner.Member(types.Instance)
	return class == nil || instance == nil || classes.Overlap(instance.Class, class)
}

// attributeUse is what one pass has stored in the attributes of some name, and the types that it has then assumed of
// them. A revision's types follow from its own annotations, while both versions get the old one's arguments. So a
// store may belie a type, and a read that assumed it would cut off that path.
type attributeUse struct {
	stored *types.Type
	read   []*types.Type
}

// noteAttribute adds a stored type, or an assumed one, to what the pass has seen. The other is nil.
func (l *heap) noteAttribute(name string, stored, read *types.Type) {
	if l.callerCheck != nil || l.st.dead {
		return
	}
	use := l.attributes[name]
	if use.stored == nil {
		use.stored = types.NeverType
	}
	if stored != nil {
		use.stored = types.Join(use.stored, stored)
	} else if l.st.world != EntryWorld {
		use.read = append(use.read, read)
	}
	l.attributes[name] = use
	if !l.retry && slices.ContainsFunc(use.read, func(t *types.Type) bool { return !use.stored.Within(t) }) {
		l.mistyped[name], l.retry = true, true
	}
}

// assumeResults is what the types for a contract may rest on.
const assumeResults = "a function whose result the project stores in an attribute or a global returns its declared type"

// asDeclared gives the result of a call that is not in line its declared type, in the search for a contract's types.
func (l *lowerer) asDeclared(callee *project.Callable, result Value) Value {
	if !l.takesDeclaredTypes() || l.typeOf(result).Kind != types.Unknown || !callee.Node.Is(pyast.FunctionDef) {
		return result
	}
	t := l.infer().Annotated(callee.Module.Annotation(callee.Node.Returns())).Lasting()
	if t.Kind != types.Unknown {
		l.reliesOn(assumeResults)
	}
	return l.withType(l.box(result).Term, t)
}
