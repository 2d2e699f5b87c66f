package contract

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file gives a method the clauses of those that it overrides, as PEP 316, icontract and deal do.

// overridden reads the decorators and the docstring of each method that the callable overrides, the remotest first.
// Their snapshots become the callable's.
func (d *draft) overridden() (bases []*draft) {
	if d.Callable.Class == nil || d.Callable.IsConstructor() {
		return nil
	}
	for _, class := range slices.Backward(classes.WithNamedBases(d.Callable.Class)[1:]) {
		method := d.namesake(class)
		if method == nil {
			continue
		}
		trial := newReading(class.Module)
		trial.specNames = d.homeOf(class.Module).specNames
		base := trial.draft(method)
		if class.Module == d.module && slices.Equal(paramNames(method.Node), paramNames(d.Callable.Node)) {
			base.snapshots = d.snapshots
		}
		if d.inheritsDecorators(method) {
			base.decorators()
			base.refuseOtherDecorators()
		}
		base.docClauses()
		base.documentedRaises()
		bases = append(bases, base)
	}
	return bases
}

// inheritsDecorators reports whether a method's decorators also hold of the callable. Those of deal need its
// inherit. Without icontract's metaclass, the callable's own take their place.
func (d *draft) inheritsDecorators(method *project.Callable) bool {
	if hasDecorator(method.Module, method.Node, "deal.") {
		return d.inheritsByDeal()
	}
	isLibrary := func(_, from string) bool { return libraries[from] }
	return hasDecorator(method.Module, method.Node, "") && (!hasDecorator(d.module, d.Callable.Node, "") ||
		derivesFrom(classes.WithNamedBases(d.Callable.Class), isLibrary))
}

func (d *draft) inheritsByDeal() bool {
	return hasDecorator(d.module, d.Callable.Node, "deal.inherit") ||
		hasDecorator(d.module, d.Callable.Class.Node, "deal.inherit")
}

// hasDecorator reports whether a def or a class has a contract library's decorator whose name starts in some way.
func hasDecorator(m *project.Module, owner *pyast.Node, prefix string) bool {
	return slices.ContainsFunc(owner.Decorators(), func(n *pyast.Node) bool {
		name := contractDecorator(m, n, 0)
		return name != "" && strings.HasPrefix(name, prefix)
	})
}

// inherit adds the clauses of the overridden methods. All the postconditions hold, and the preconditions of any one
// method admit a call. Under deal, all the preconditions must hold.
func (d *draft) inherit() {
	var choices [][]*Expr
	for _, base := range d.bases {
		d.problems = append(d.problems, base.problems...)
		if len(base.Requires)+len(base.Ensures) == 0 {
			continue
		}
		d.documents = true
		d.raises = append(d.raises, base.raises...)
		d.Ensures = append(d.Ensures, d.movedFrom(base, base.Ensures)...)
		d.Snapshots = append(d.Snapshots, d.movedFrom(base, base.Snapshots)...)
		if requires := d.movedFrom(base, base.Requires); requires != nil {
			choices = append(choices, requires)
		}
	}
	if choices == nil {
		return
	}
	if own := slices.Clone(d.Requires[d.bounded:]); len(own) > 0 {
		choices = append(choices, own)
	}
	d.Requires = d.Requires[:d.bounded]
	if len(choices) == 1 || d.inheritsByDeal() {
		d.Requires = append(d.Requires, slices.Concat(choices...)...)
	} else if either := anyOf(choices); d.problems.note(either.parse(d.module.Project.Python)) {
		d.Requires = append(d.Requires, either)
	}
}

// movedFrom restates some clauses of an overridden method. Its parameters are the callable's by place or else by name.
func (d *draft) movedFrom(base *draft, clauses []*Expr) (all []*Expr) {
	own, subjects := d.Callable.Node.Params(), map[string]string{}
	var lacking []string
	for i, p := range base.Callable.Node.Params() {
		if i < len(own) && max(p.Kind, own[i].Kind) <= pyast.Positional {
			subjects[p.Name] = own[i].Name
		} else if !slices.ContainsFunc(own, func(q pyast.Param) bool { return q.Name == p.Name && q.Kind == p.Kind }) {
			lacking = append(lacking, p.Name)
		}
	}
	readsLacking := func(e *Expr) bool {
		return slices.ContainsFunc(e.Names, func(name string) bool { return slices.Contains(lacking, name) })
	}
	for _, e := range clauses {
		if readsLacking(e) || slices.ContainsFunc(e.Olds, readsLacking) {
			d.problems.add(e.Pos, "%s inherits this clause, and lacks a parameter that it reads", d.Callable)
		} else if moved, err := d.moved(e, d.homeOf(base.module), subjects); d.problems.note(err) {
			all = append(all, moved)
		}
	}
	return all
}

// anyOf makes the clause that holds where all those of some one list do.
func anyOf(choices [][]*Expr) *Expr {
	either := &Expr{Pos: choices[0][0].Pos}
	var texts, pythons []string
	for _, clauses := range choices {
		var text, python []string
		for _, e := range clauses {
			text, python = append(text, "("+e.Text+")"), append(python, "("+e.Python+")")
			either.Names = append(either.Names, e.Names...)
		}
		texts, pythons = append(texts, strings.Join(text, " and ")), append(pythons, strings.Join(python, " and "))
	}
	either.Names = slices.Compact(slices.Sorted(slices.Values(either.Names)))
	either.Text, either.Python = strings.Join(texts, " or "), strings.Join(pythons, " or ")
	return either
}

// isAbstract reports whether a function only stands for its overrides, or for code that is elsewhere.
func isAbstract(c *project.Callable) bool {
	isMark := func(n *pyast.Node) bool { return project.IsExternal(c.Module.AsGlobal(n), "abc.abstractmethod") }
	isStub := !slices.ContainsFunc(withoutDocstring(c.Node), func(n *pyast.Node) bool {
		return !n.Is(pyast.Pass, pyast.Raise) && (!n.Is(pyast.Expr) || !n.Value().Is(pyast.Constant))
	})
	return isStub && slices.ContainsFunc(c.Node.Decorators(), isMark) || isMarked(c, "ContractOnly")
}
