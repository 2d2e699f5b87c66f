package edits

import (
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

var (
	// queries are the methods of strings and regexes, which change nothing.
	queries = pyast.Names(`match search fullmatch sub subn findall finditer split format join startswith endswith lower upper
		strip encode decode replace pack unpack unpack_from _replace _asdict`)
	mutations = pyast.Names("append extend insert add update pop popitem remove discard clear sort reverse setdefault appendleft popleft")
)

// evidence says which calls are taken to change a part of an object that they are given.
type evidence bool

const (
	plainCall evidence = false // one of the project's functions that is given the part itself, or a known one of the standard library
	anyCall   evidence = true  // all but those known to change nothing
)

// mayWrite reports whether an expression's object, or something inside it, may be changed here or wherever it goes.
func (e evidence) mayWrite(site project.Site) bool {
	m, n := site.Module, site.Node
	parent := m.Parent(n)
	switch {
	case n.Is("Name") && n.Word("ctx") != "Load":
		return parent.Is("AugAssign") // any other only binds the name
	case !n.Is("Name", "Attribute"):
		return true // globals() or eval
	case parent.Is("Attribute") && m.Parent(parent).Child("func") == parent:
		return !queries[parent.Word("attr")] && (!m.OnlyReads(n) || e.changesPart(m, m.Parent(parent)))
	case parent.Is("Attribute") && (mutations[parent.Word("attr")] || !project.Deferred(n.In) || slices.Contains(m.Parent(parent).List("decorator_list"), parent)):
		return true // a bound method is taken, to be called later
	case parent.Is("Attribute") || parent.Is("Subscript") && parent.Child("value") == n:
		return e.changesPart(m, parent)
	case parent.Is("Assign") && len(parent.List("targets")) == 1 && isOwnVariable(parent.Child("targets")) && !isOwnVariable(n):
		return e.writesThrough(m, parent.Child("targets"))
	case parent.Is("For", "comprehension"):
		return e.changesVariables(m, parent.Child("target"))
	}
	return !m.OnlyReads(n) && !parent.Is("Subscript")
}

func isOwnVariable(n *pyast.Node) bool {
	return n.Is("Name") && n.In.Kind == pyast.FunctionScope && n.In.Has(n.Word("id"))
}

// writesThrough reports whether a function may change the object in one of its variables.
func (e evidence) writesThrough(m *project.Module, variable *pyast.Node) (writes bool) {
	variable.In.Node.Walk(func(n *pyast.Node) bool {
		if n.Is("Name") && n.Word("id") == variable.Word("id") {
			parent := m.Parent(n)
			writes = writes || parent.Is("AugAssign") || parent.Is("Assign") && n.Word("ctx") == "Load" || e.mayWrite(project.Site{Module: m, Node: n})
		}
		return !writes
	})
	return writes
}

// changesPart reports whether something taken out of an object is assigned or changed, here or through a variable.
func (e evidence) changesPart(m *project.Module, part *pyast.Node) bool {
	parent := m.Parent(part)
	switch {
	case part.Word("ctx") == "Store" || part.Word("ctx") == "Del":
		return true
	case parent.Is("Attribute") && mutations[parent.Word("attr")]:
		return true
	case parent.Is("Expr") && !project.Deferred(part.In): // it is there for its effect
		return true
	case parent.Is("Attribute", "Subscript") && parent.Child("value") == part, parent.Child("func") == part, parent.Is("BoolOp", "IfExp"):
		return e.changesPart(m, parent)
	case parent.Is("keyword"):
		return e.mayChangeArgument(m, part)
	case parent.Is("Call"):
		_, ours := m.Resolve(parent.Child("func")).(*project.Callable)
		return ours || e.mayChangeArgument(m, part)
	case parent.Is("Return", "Yield"):
		return true
	case parent.Is("Assign", "NamedExpr", "AnnAssign", "For", "comprehension"):
		return slices.ContainsFunc(slices.Concat(parent.List("targets"), parent.List("target")), func(t *pyast.Node) bool { return e.changesVariables(m, t) })
	}
	return false
}

// changesArguments holds the functions of the standard library that change a container which they are given.
var changesArguments = pyast.Names(`heapify heappop heappush heappushpop heapreplace insort insort_left insort_right shuffle
	setitem delitem iadd iconcat ior iand isub ixor imul setattr delattr next pack_into partial update_wrapper`)

// mayChangeArgument reports whether an expression is an argument of a call that may change its object.
func (e evidence) mayChangeArgument(m *project.Module, argument *pyast.Node) bool {
	call := m.Parent(argument)
	if call.Is("keyword") && call.Word("arg") != "" {
		call = m.Parent(call)
	}
	callee := call.Child("func")
	if callee == nil || callee == argument {
		return false
	}
	if name := project.ExternalName(m.Resolve(callee)); name != "" && m.Project.Python.IsStdlib(name) {
		return changesArguments[lastName(name)] || mutations[lastName(name)]
	}
	reads := callee.Is("Attribute") && (queries[callee.LastName()] || mutations[callee.LastName()] || m.OnlyReads(callee.Child("value")))
	return e == anyCall && !reads
}

var readingChanges = pyast.Names("iter map filter zip enumerate reversed count cycle chain islice defaultdict")

// changesWhenRead reports whether a global is bound to an iterator or a defaultdict.
func changesWhenRead(m *project.Module, name string) bool {
	return slices.ContainsFunc(m.Statements(), func(stmt project.Statement) bool {
		value := stmt.Node.Child("value")
		return slices.Contains(stmt.Binds, name) && (value.Is("GeneratorExp") || value.Is("Call") && readingChanges[value.Child("func").LastName()])
	})
}

// changesDefault returns the def that has an expression as a default and changes that parameter's object, or nil.
func changesDefault(site project.Site) *project.Callable {
	params := site.Module.Parent(site.Node)
	if !params.Is("arguments") || !project.IsDef(site.Module.Parent(params)) {
		return nil
	}
	def := site.Module.Parent(params)
	for _, param := range def.Params() {
		if param.Default == site.Node && anyCall.changesNames(site.Module, def, []string{param.Name}) {
			return site.Module.Defined(def).(*project.Callable)
		}
	}
	return nil
}

func (e evidence) changesVariables(m *project.Module, target *pyast.Node) bool {
	return e.changesNames(m, target.In.Node, project.BoundBy(target))
}

func (e evidence) changesNames(m *project.Module, code *pyast.Node, names []string) (changes bool) {
	code.Walk(func(n *pyast.Node) bool {
		if parent := m.Parent(n); n.Is("Name") && slices.Contains(names, n.Word("id")) {
			changes = changes || parent.Is("AugAssign") && parent.Child("target") == n && !parent.Child("value").Is("Constant", "JoinedStr") ||
				parent.Is("Attribute", "Subscript") && parent.Child("value") == n && (parent.Word("ctx") != "Load" || mutations[parent.Word("attr")]) ||
				e.mayChangeArgument(m, n)
		}
		return !changes
	})
	return changes
}
