package likely

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// exceptions maps the name under which each exception is listed to the names of its class and its known ancestors.
type exceptions map[string][]string

// raiseFinder finds what leaves a def through raise statements: its own, and those of the private functions that it
// calls, so that moving a check into a helper changes nothing.
type raiseFinder struct {
	module  *project.Module
	def     *pyast.Node
	helpers map[*pyast.Node]exceptions // those already read for this def
}

// Raises returns the names of the exceptions that a def can raise by a raise statement, sorted.
func Raises(m *project.Module, def *pyast.Node) []string {
	r := raiseFinder{module: m, def: def, helpers: map[*pyast.Node]exceptions{def: nil}}
	return slices.Sorted(maps.Keys(r.escaping(def.Body(), handler{})))
}

// handler is the except clause around some statements.
type handler struct {
	name   string
	caught exceptions
}

func (r raiseFinder) escaping(statements []*pyast.Node, around handler) exceptions {
	found := exceptions{}
	for _, stmt := range statements {
		stmt.Walk(func(n *pyast.Node) bool {
			exc := n.Exc()
			reraises := exc == nil || exc.Is(pyast.Name) && exc.ID() == around.name
			switch {
			case n.Is(pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef, pyast.Lambda):
				return false
			case n.Is(pyast.Try, pyast.TryStar):
				maps.Copy(found, r.try(n, around))
				return false
			case n.Is(pyast.Call):
				maps.Copy(found, r.helper(n.Func()))
			case !n.Is(pyast.Raise):
			case reraises:
				maps.Copy(found, around.caught)
			default:
				maps.Copy(found, r.classes(exc))
			}
			return true
		})
	}
	return found
}

func (r raiseFinder) try(n *pyast.Node, around handler) exceptions {
	pending := r.escaping(n.Body(), around)
	found := r.escaping(slices.Concat(n.OrElse(), n.FinalBody()), around)
	for _, clause := range n.Handlers() {
		caught := r.classes(clause.Type())
		everything := clause.Type() == nil || caught["Exception"] != nil || caught["BaseException"] != nil
		named := slices.Collect(maps.Keys(caught))
		delete(caught, "Exception") // to clean up and raise again says nothing about what is raised
		delete(caught, "BaseException")
		for name, lineage := range pending {
			byName := slices.ContainsFunc(lineage, func(class string) bool { return slices.Contains(named, class) })
			// An ancestry that ends in BaseException is fully known, so the names decide. Any other is an Exception.
			unknownAncestry := !slices.Contains(lineage, "BaseException")
			if byName || clause.Type() == nil || everything && unknownAncestry {
				caught[name] = lineage
				delete(pending, name)
			}
		}
		maps.Copy(found, r.escaping(clause.Body(), handler{clause.Name(), caught}))
	}
	maps.Copy(found, pending)
	return found
}

// callee returns the project's def that an expression names, as a global or as a method of self or cls, or nil.
func (r raiseFinder) callee(n *pyast.Node) *project.Callable {
	value := r.module.Resolve(n)
	if n.Is(pyast.Attribute) && r.isReceiver(n.Value()) {
		value, _ = r.module.Defined(r.def.In.Node).(*project.Class).Lookup(n.Attr())
	}
	callable, _ := value.(*project.Callable)
	return callable
}

// isReceiver reports whether an expression is the self or cls of the def that is being read.
func (r raiseFinder) isReceiver(n *pyast.Node) bool {
	params := r.def.Params()
	isMethod := r.def.In.Kind == pyast.ClassScope && len(params) > 0
	return isMethod && n.ID() == params[0].Name && (n.ID() == "self" || n.ID() == "cls")
}

// helper returns what a call raises, if it is of a private function of the project.
func (r raiseFinder) helper(callee *pyast.Node) exceptions {
	if !project.IsPrivate(callee.LastName()) {
		return nil
	}
	c := r.callee(callee)
	if c == nil {
		return nil
	}
	if _, seen := r.helpers[c.Node]; !seen {
		r.helpers[c.Node] = nil // a recursive call adds nothing
		r.module, r.def = c.Module, c.Node
		r.helpers[c.Node] = r.escaping(c.Node.Body(), handler{})
	}
	return r.helpers[c.Node]
}

// classes returns the exception classes that an expression names or makes an instance of, as far as its syntax shows.
func (r raiseFinder) classes(n *pyast.Node) exceptions {
	switch {
	case n.Is(pyast.Tuple):
		found := exceptions{}
		for _, item := range n.Elts() {
			maps.Copy(found, r.classes(item))
		}
		return found
	case n.Is(pyast.Call) && n.Func().Attr() == "with_traceback":
		return r.classes(n.Func().Value())
	case n.Is(pyast.Call):
		if factory := r.callee(n.Func()); factory != nil {
			r.module = factory.Module
			return r.class(factory.Node.Returns())
		}
		return r.class(n.Func())
	}
	return r.class(n)
}

func (r raiseFinder) class(n *pyast.Node) exceptions {
	written := dotted(n)
	if written == "" {
		return exceptions{}
	}
	switch v := r.module.Resolve(n).(type) {
	case *project.Class:
		lineage := []string{className(v)}
		ancestors, _ := v.MRO()
		for _, ancestor := range ancestors {
			if class, ok := ancestor.(*project.Class); ok {
				lineage = append(lineage, className(class))
			} else {
				lineage = append(lineage, strings.TrimPrefix(project.ExternalName(ancestor), "builtins."))
			}
		}
		return exceptions{className(v): lineage}
	case project.External:
		name := strings.TrimPrefix(v.Name, "builtins.")
		if lineage := r.module.Project.Python.Classes[name]; lineage != nil {
			return exceptions{lineage[0]: lineage}
		}
		written = name
	}
	// What is left may be a variable that holds an exception. Only a name tells it from a class.
	last := syntax.LastPart(written)
	isCamelCase := unicode.IsUpper([]rune(last)[0]) && strings.ContainsFunc(last, unicode.IsLower)
	isLibraryError := strings.HasSuffix(written, ".error") && project.ExternalName(r.module.Resolve(n)) != ""
	if isCamelCase || isLibraryError {
		return exceptions{written: {written}}
	}
	return exceptions{}
}

// className is the qualified name of a class, less the function that it may be in.
func className(c *project.Class) string {
	parts := strings.Split(c.Name, "<locals>.")
	return parts[len(parts)-1]
}

// dotted returns a name or a chain of attributes on one as text, and "" for anything else.
func dotted(n *pyast.Node) string {
	switch {
	case n.Is(pyast.Name):
		return n.ID()
	case n.Is(pyast.Attribute) && dotted(n.Value()) != "":
		return dotted(n.Value()) + "." + n.Attr()
	}
	return ""
}
