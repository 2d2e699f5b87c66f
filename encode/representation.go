package encode

import (
	"slices"

	"asbefore/history/edits"
	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/python/pyast"
)

// Representation is the private state of a class's instances, in both revisions, and the code that can reach it.
type Representation struct {
	// Attributes are those that only the class's methods can reach, in the old revision and in the new.
	Attributes [2][]string
	// Methods must all keep a relation between the two states. The constructor comes first.
	Methods []*edits.Pair

	classes [2]*project.Class
	helpers []*edits.Pair              // reach the state too, and are only ever run in line
	owned   [2]map[string]project.Type // the lists that are held by value, with their annotations
	owning  *Representation
}

// Changed reports whether the revisions have different attributes. If not, they must have equal values in them.
func (r *Representation) Changed() bool { return !slices.Equal(r.Attributes[0], r.Attributes[1]) }

// Covers reports whether a method is among those that reach the state.
func (r *Representation) Covers(method *edits.Pair) bool {
	return slices.Contains(r.Methods, method) || slices.Contains(r.helpers, method)
}

// RepresentationOf returns that of a method's class, or nil if the class keeps no state to itself.
func (e *Encoder) RepresentationOf(method *project.Callable) *Representation {
	if method.Class == nil || classes.Construction(method.Class) == nil {
		return nil
	}
	constructor := e.ledger.PairOf(classes.Construction(method.Class)[0])
	found, known := e.representations.Load(constructor)
	if !known {
		found, _ = e.representations.LoadOrStore(constructor, e.findRepresentation(constructor))
	}
	return found.(*Representation)
}

func (e *Encoder) findRepresentation(constructor *edits.Pair) *Representation {
	r := &Representation{Methods: []*edits.Pair{constructor}}
	for side, c := range versions(constructor) {
		if c == nil || c.Class == nil || slices.Index(classes.Construction(c.Class), c) != 0 {
			return nil
		}
		r.classes[side] = c.Class
	}
	isShared := func(name string) bool { // in either revision
		return !classes.Encapsulates(r.classes[0], name) || !classes.Encapsulates(r.classes[1], name)
	}
	for side, class := range r.classes {
		r.Attributes[side] = slices.DeleteFunc(classes.PrivateAttributes(class), isShared)
		if !all(r.Attributes[side], func(name string) bool { return classes.StoresPlainly(class, name) }) {
			return nil
		}
	}
	if len(r.Attributes[0])+len(r.Attributes[1]) == 0 || !e.findMethods(r) {
		return nil
	}
	r.findOwned()
	return r
}

// findMethods sorts the methods that can reach the state. It reports false if one is neither paired nor a helper.
func (e *Encoder) findMethods(r *Representation) bool {
	names := slices.Concat(r.Attributes[0], r.Attributes[1])
	reaches := func(n *pyast.Node) bool { return slices.Contains(names, n.Attr()) }
	for grown := true; grown; {
		grown = false
		for _, class := range r.classes {
			for _, c := range class.Module.Callables() {
				if !classes.TakesInstance(c, class) {
					continue
				}
				pair := e.ledger.PairOf(c)
				// The proof of an edited method may have had others in line, on the premise of equal states.
				isInvolved := c.Node.Any(reaches) || r.Changed() && e.isChanged(pair)
				switch {
				case !isInvolved || r.Covers(pair):
				case r.isHelper(pair):
					r.helpers, grown = append(r.helpers, pair), true
					names = append(names, nameOf(pair.Old), nameOf(pair.New))
				case pair.Old != nil && pair.New != nil &&
					classes.TakesInstance(pair.Old, r.classes[0]) && classes.TakesInstance(pair.New, r.classes[1]):
					r.Methods = append(r.Methods, pair)
				default:
					return false
				}
			}
		}
	}
	return !slices.ContainsFunc(r.classes[:], func(class *project.Class) bool {
		return class.Node.Any(func(n *pyast.Node) bool {
			return project.IsDef(n) && n.In == class.Node.Scope && n.Any(reaches) && !r.owns(n)
		})
	})
}

// owns reports whether a def is that of a covered method, which only ever gets instances of the class. One that a later
// def of the same name hides is not, and may still run.
func (r *Representation) owns(def *pyast.Node) bool {
	return slices.ContainsFunc(slices.Concat(r.Methods, r.helpers), func(pair *edits.Pair) bool {
		return slices.ContainsFunc(versions(pair), func(c *project.Callable) bool {
			return c != nil && c.Node == def && !classes.IsLent(c)
		})
	})
}

// nameOf returns the name of a def, or one that no attribute has.
func nameOf(c *project.Callable) string {
	if c == nil {
		return "-"
	}
	return c.Node.Binds()
}

// isHelper reports whether a method is private or new, and only the class's other methods use it.
func (r *Representation) isHelper(pair *edits.Pair) bool {
	if pair.Old != nil && !project.IsPrivate(pair.Old.Node.Name()) {
		return false
	}
	for side, c := range versions(pair) {
		if c == nil {
			continue
		}
		isOutside := func(site project.Site) bool {
			user := calls.OutermostAround(site)
			return user == nil || !classes.TakesInstance(user, r.classes[side]) || !calls.IsInBody(site, user)
		}
		usage := c.Usage()
		if c.Class != r.classes[side] || usage.Hidden || usage.Outside || slices.ContainsFunc(usage.Sites, isOutside) {
			return false
		}
	}
	return true
}

// mayBeListed reports whether the project could tell the two sets of attributes apart, or the order in which they were
// set, as vars() and pickle can.
func (e *Encoder) mayBeListed(r *Representation) bool {
	isEdited := func(c *project.Callable) bool { return e.isChanged(e.ledger.PairOf(c)) }
	if r.owned[0] == nil && !r.Changed() && !slices.ContainsFunc(classes.Construction(r.classes[0]), isEdited) {
		return false
	}
	return slices.ContainsFunc(r.classes[:], func(class *project.Class) bool {
		return reflection.MaySeePrivateState(class.Module.Project)
	})
}

// hidesState reports whether a method must stay opaque, since its two versions read states that are only related.
func (l *pass) hidesState(method *project.Callable) bool {
	if l.pair.Old == l.pair.New || method.Class == nil || classes.TakesInstance(l.subject, method.Class) {
		return false
	}
	r := l.RepresentationOf(method)
	return r != nil && r.Changed()
}
