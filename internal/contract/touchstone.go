package contract

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file has what is particular to files for Touchstone, which reads @require and @ensure from the source alone.

// isUndefined reports whether a decorator's name is one that nothing binds.
func (r *reading) isUndefined(name *pyast.Node) bool {
	return name.Is(pyast.Name) && project.IsGlobal(name.In, name.ID()) &&
		!(&scope{module: r.module}).hasGlobal(name.ID()) && !r.module.Project.Python.IsBuiltin(name.ID()) &&
		r.module.ImportsOf("*") == nil
}

// assumeInts takes the untyped parameters of such a function for ints, unless it uses them as no int can be used.
func (d *draft) assumeInts() {
	isTouchstones := func(call *pyast.Node) bool {
		_, from := spelling(d.module, call.Func())
		return call.Is(pyast.Call) && (from == "touchstone" || d.isUndefined(call.Func()))
	}
	if d.lenient || !slices.ContainsFunc(d.spelt, isTouchstones) {
		return
	}
	for i, p := range d.Callable.Node.Params() {
		_, given := d.Types[p.Name]
		isReceiver := i == 0 && d.Callable.Class != nil && d.Callable.Binding != project.StaticMethod
		if !given && !isReceiver && p.Annotation == nil && p.Kind.Stars() == "" && !d.usesAsObject(p.Name) {
			d.Types[p.Name] = project.Type{Kind: project.Int}
		}
	}
}

var takeCollections = pyast.Names(`len sum sorted reversed enumerate zip list tuple set dict iter any all ord`)

func (d *draft) usesAsObject(param string) bool {
	isIt := func(n *pyast.Node) bool { return n.Is(pyast.Name) && n.ID() == param }
	uses := func(n *pyast.Node) bool {
		switch n.Kind {
		case pyast.Subscript, pyast.Starred:
			return isIt(n.Value())
		case pyast.Attribute:
			return isIt(n.Value()) && n.Attr() != "bit_length" && n.Attr() != "bit_count"
		case pyast.For, pyast.Comprehension:
			return isIt(n.Iter())
		case pyast.Compare:
			return (n.Ops()[0] == pyast.In || n.Ops()[0] == pyast.NotIn) && isIt(n.FirstComparator())
		case pyast.Call:
			name := n.Func().ID()
			takesOne := (name == "min" || name == "max") && len(n.Args()) == 1
			return isIt(n.Func()) || (takeCollections[name] || takesOne) && isIt(n.FirstArg())
		}
		return false
	}
	return d.Callable.Node.Any(uses) ||
		slices.ContainsFunc(d.Clauses(), func(e *Expr) bool { return e.Lambda.Any(uses) })
}
