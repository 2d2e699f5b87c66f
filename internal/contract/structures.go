package contract

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file reads the spec functions that recur along the attributes of an object:
//
//	#@ predicate linked(n: Node | None) = n is None or linked(n.next)

// The spec functions that a module with such a one gets.
const (
	// Separate holds of two structures that have no node in common.
	Separate = "separate"
	// Unshared holds of a structure in which no node is reached twice. It is a part of each predicate.
	Unshared = "__unshared__"
)

// Structure is a kind of linked list or tree. Its nodes are what the links lead to from one of them.
type Structure struct {
	Class *project.Class
	// Links are the attributes along which some spec function recurs.
	Links []string
	Specs []*Spec
}

// Structures returns those that the contract's spec functions describe.
func (c *Contract) Structures() (all []*Structure) {
	for _, spec := range c.Specs {
		if spec.Structure != nil && !slices.Contains(all, spec.Structure) {
			all = append(all, spec.Structure)
		}
	}
	return all
}

// nodeClass returns the class that an annotation names, alone or beside None. Or it is nil.
func nodeClass(m *project.Module, annotation *pyast.Node) *project.Class {
	t := m.Annotation(annotation)
	members := []project.Type{t}
	if t.Kind == project.Union {
		members = slices.DeleteFunc(slices.Clone(t.Args), func(m project.Type) bool { return m.Kind == project.None })
	}
	if len(members) != 1 || members[0].Kind != project.Instance {
		return nil
	}
	return members[0].Class
}

// linksOf returns the attributes along which a spec function recurs. It is nil unless each of its calls of itself
// takes what some attributes of its first parameter lead to.
func linksOf(def *pyast.Node) (links []string) {
	isOwn := func(n *pyast.Node) bool { return n.ID() == def.Name() && project.IsGlobal(n.In, def.Name()) }
	uses, descents := 0, 0
	def.Walk(func(n *pyast.Node) bool {
		if isOwn(n) {
			uses++
		}
		if node := n.FirstArg(); n.Is(pyast.Call) && isOwn(n.Func()) && node.Is(pyast.Attribute) {
			for ; node.Is(pyast.Attribute); node = node.Value() {
				links = append(links, node.Attr())
			}
			if node.Is(pyast.Name) && isFirstParameter(node) && node.In.Owner(node.ID()) == def.Scope {
				descents++
			}
		}
		return true
	})
	if uses != descents {
		return nil
	}
	return links
}

// describeStructure joins a spec function to the structure along which it recurs, if it does.
func (r *reading) describeStructure(spec *Spec, header, body string, isPredicate bool) {
	links, params := linksOf(spec.Def), spec.Def.Params()
	if links == nil || len(params) == 0 || nodeClass(r.module, params[0].Annotation) == nil {
		return
	}
	class := nodeClass(r.module, params[0].Annotation)
	at := slices.IndexFunc(r.structures, func(s *Structure) bool { return s.Class == class })
	if at < 0 {
		at, r.structures = len(r.structures), append(r.structures, &Structure{Class: class})
	}
	s := r.structures[at]
	s.Links, s.Specs = slices.Compact(slices.Sorted(slices.Values(append(links, s.Links...)))), append(s.Specs, spec)
	spec.Structure, spec.Predicate = s, isPredicate
	if isPredicate {
		spec.Python = fmt.Sprintf("%s%s(%s) and bool(%s)", header, Unshared, params[0].Name, body)
		spec.Def = r.parseDef(spec.Python, spec.Pos)
	}
}

// offersSeparate reports whether the module's clauses can call Separate.
func (r *reading) offersSeparate(specs []specText) bool {
	return slices.ContainsFunc(specs, func(s specText) bool { return s.predicate }) &&
		!r.module.Tree.Scope.Has(Separate) &&
		!slices.ContainsFunc(specs, func(s specText) bool { return s.name() == Separate })
}

const walkSource = `def __nodes__(root):
    from builtins import getattr, id, type
    found, waiting, repeats = {}, [root], False
    while waiting:
        node = waiting.pop()
        repeats = repeats or id(node) in found
        if node is not None and id(node) not in found:
            found[id(node)] = node
            names = [base.__name__ for base in type(node).__mro__]
            waiting += [getattr(node, link, None) for name, link in [%s] if name in names]
    return found, repeats`

// supplyWalks adds the functions that find the nodes of a structure at run time.
func (r *reading) supplyWalks() {
	if r.structures == nil && !slices.Contains(r.specNames, Separate) {
		return
	}
	var links []string
	for _, s := range r.structures {
		for _, link := range s.Links {
			links = append(links, fmt.Sprintf("(%q, %q)", s.Class.Node.Name(), link))
		}
	}
	r.supply(fmt.Sprintf(walkSource, strings.Join(links, ", ")))
	r.supply("def " + Unshared + "(root): return not __nodes__(root)[1]")
	if slices.Contains(r.specNames, Separate) && (&Contract{Specs: r.specs}).SpecNamed(Separate) == nil {
		r.supply("def " + Separate + "(a, b): return __nodes__(a)[0].keys().isdisjoint(__nodes__(b)[0])")
	}
}

// demandSource is how a clause of our own says why it fails. The worker knows it by its name.
const demandSource = `def __demand__(holds, why):
    if not holds:
        raise AssertionError(why)
    return True`

// supply adds a spec function of our own, which a proof does not lower.
func (r *reading) supply(python string) {
	if slices.ContainsFunc(r.specs, func(s *Spec) bool { return s.Python == python }) {
		return
	}
	pos := Pos{r.module.Path, 1, 1}
	if def := r.parseDef(python, pos); def != nil && (&Contract{Specs: r.specs}).SpecNamed(def.Name()) == nil {
		r.specs = append(r.specs, &Spec{Name: def.Name(), Pos: pos, Python: python, Def: def, Supplied: true})
		r.specNames = append(r.specNames, def.Name())
	}
}
