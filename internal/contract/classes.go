package contract

import (
	"slices"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file has what the annotations of a class's fields claim of its instances.

// derivesFrom reports whether a base or the metaclass of any of some classes passes a test of its spelling.
func derivesFrom(family []*project.Class, test func(name, from string) bool) bool {
	return slices.ContainsFunc(family, func(c *project.Class) bool {
		parents := slices.Concat(c.Node.Bases(), c.Node.Keywords())
		return slices.ContainsFunc(parents, func(n *pyast.Node) bool {
			if n.Is(pyast.Keyword) {
				n = n.Value()
			}
			return test(spelling(c.Module, n))
		})
	})
}

// fields returns the claims that the bounds on a class's fields make of an instance.
func (r refinement) fields(class *project.Class, subject string) (claims []source) {
	if slices.Contains(*r.within, class) {
		r.met[class] = true
		return nil
	}
	if r.unbounded[class] {
		return nil
	}
	*r.within, r.met[class] = append(*r.within, class), false
	defer func() { *r.within = (*r.within)[:len(*r.within)-1] }()
	family, seen := classes.WithNamedBases(class), map[string]bool{}
	for _, c := range family {
		own := r
		own.text, own.depth = textOf(c.Module), 0
		for _, statement := range c.Node.Body() {
			if !statement.Is(pyast.AnnAssign) {
				continue
			}
			if name := statement.Target().ID(); name != "" && !seen[name] {
				seen[name] = true
				claims = append(claims, own.annotation(statement.Annotation(), subject+"."+name)...)
			}
		}
	}
	if r.invariants != nil {
		claims = append(claims, r.invariants(class, subject)...)
	}
	r.unbounded[class] = claims == nil
	isDict := func(name, _ string) bool { return name == "TypedDict" }
	if claims != nil && r.invariants == nil && (r.met[class] || derivesFrom(family, isDict)) {
		r.problems.add(claims[0].at(0), "a bound on a field of a recursive class or a TypedDict cannot be checked; "+
			"write a requires or ensures clause")
		return nil
	}
	return claims
}

// constructors are the methods whose instance need not be complete.
var constructors = pyast.Names(`__init__ __new__ __post_init__ __setattr__ __setstate__ __getattr__ __getattribute__`)

// fromClass adds the bounds on the fields of a method's class.
func (d *draft) fromClass() {
	class, def := d.Callable.Class, d.Callable.Node
	params, binding := def.Params(), d.Callable.Binding
	if len(params) == 0 || params[0].Annotation != nil ||
		binding == project.ClassMethod || binding == project.StaticMethod {
		return
	}
	for _, claim := range d.refinement(d.text).fields(class, params[0].Name) {
		if !constructors[def.Binds()] {
			d.require(d.before(), claim)
		}
		if !constructors[def.Binds()] || def.Binds() == "__init__" || def.Binds() == "__post_init__" {
			d.ensure(d.after(), claim)
		}
	}
}

// refuseInvariants refuses those in the docstring of a module.
func (d *draft) refuseInvariants(t text, owner *pyast.Node) {
	for _, c := range t.docConditions(owner) {
		if c.word == "inv" {
			d.problems.add(c.text.at(0),
				"an inv: line is not read; write pre: and post: lines on each function in its place")
		}
	}
}

// refuseInnerBounds refuses the bounds that a body declares, or that are on what it builds, if no clause checks them.
func (d *draft) refuseInnerBounds() {
	def, r := d.Callable.Node, d.refinement(d.text)
	r.problems, r.doubtful = new(Malformed), new(Malformed)
	checksResult := len(r.annotation(def.Returns(), Result)) > 0
	def.Walk(func(n *pyast.Node) bool {
		switch {
		case !n.Is(pyast.AnnAssign, pyast.Call) || n.In.Function() != def.Scope:
		case n.Is(pyast.AnnAssign) && r.annotation(n.Annotation(), "value") != nil:
			d.problems.add(d.of(n).at(0), "a bound on a variable is not checked; write an assert in its place")
		case n.Is(pyast.Call) && !checksResult:
			if class := classes.Named(d.module, n.Func()); class != nil && r.fields(class, "value") != nil {
				d.problems.add(d.of(n).at(0), "the bounds on the fields of %s are checked only on a parameter "+
					"or the result; annotate the result", class.Name)
			}
		}
		return true
	})
}
