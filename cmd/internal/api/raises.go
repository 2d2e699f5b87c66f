package api

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// exceptions maps the name under which each exception is listed to the names of its class and its known ancestors.
type exceptions map[string][]string

// raiser finds what leaves a def through raise statements: its own, and those of the private functions that it calls,
// so that moving a check into a helper changes nothing.
type raiser struct {
	module  *project.Module
	def     *pyast.Node
	helpers map[*pyast.Node]exceptions // those already read for this def
}

func raisedBy(m *project.Module, def *pyast.Node) []string {
	r := raiser{module: m, def: def, helpers: map[*pyast.Node]exceptions{def: nil}}
	return slices.Sorted(maps.Keys(r.escaping(def.List("body"), handler{})))
}

// handler is the except clause around some statements.
type handler struct {
	name   string
	caught exceptions
}

func (r raiser) escaping(statements []*pyast.Node, around handler) exceptions {
	found := exceptions{}
	for _, stmt := range statements {
		stmt.Walk(func(n *pyast.Node) bool {
			switch exc := n.Child("exc"); {
			case n.Is("FunctionDef", "AsyncFunctionDef", "ClassDef", "Lambda"):
				return false
			case n.Is("Try", "TryStar"):
				maps.Copy(found, r.try(n, around))
				return false
			case n.Is("Call"):
				maps.Copy(found, r.helper(n.Child("func")))
			case !n.Is("Raise"):
			case exc == nil || exc.Is("Name") && exc.Word("id") == around.name:
				maps.Copy(found, around.caught)
			default:
				maps.Copy(found, r.classes(exc))
			}
			return true
		})
	}
	return found
}

func (r raiser) try(n *pyast.Node, around handler) exceptions {
	pending := r.escaping(n.List("body"), around)
	found := r.escaping(slices.Concat(n.List("orelse"), n.List("finalbody")), around)
	for _, clause := range n.List("handlers") {
		caught := r.classes(clause.Child("type"))
		everything := clause.Child("type") == nil || caught["Exception"] != nil || caught["BaseException"] != nil
		named := slices.Collect(maps.Keys(caught))
		delete(caught, "Exception") // to clean up and raise again says nothing about what is raised
		delete(caught, "BaseException")
		for name, lineage := range pending {
			if everything && !slices.Contains(lineage, "BaseException") || clause.Child("type") == nil ||
				slices.ContainsFunc(lineage, func(ancestor string) bool { return slices.Contains(named, ancestor) }) {
				caught[name] = lineage
				delete(pending, name)
			}
		}
		maps.Copy(found, r.escaping(clause.List("body"), handler{clause.Word("name"), caught}))
	}
	maps.Copy(found, pending)
	return found
}

// callee returns the project's def that an expression names, as a global or as a method of self or cls, or nil.
func (r raiser) callee(n *pyast.Node) *project.Callable {
	value := project.Value(nil)
	if own := r.def.Params(); n.Is("Attribute") && r.def.In.Kind == pyast.ClassScope && len(own) > 0 &&
		n.Child("value").Is("Name") && n.Child("value").Word("id") == own[0].Name && slices.Contains([]string{"self", "cls"}, own[0].Name) {
		value, _ = r.module.Defined(r.def.In.Node).(*project.Class).Lookup(n.Word("attr"))
	} else if n.Is("Name", "Attribute") {
		value = r.module.Resolve(n)
	}
	callable, _ := value.(*project.Callable)
	return callable
}

func (r raiser) helper(callee *pyast.Node) exceptions {
	if !project.IsPrivate(callee.Word("id") + callee.Word("attr")) {
		return nil
	}
	c := r.callee(callee)
	if c == nil {
		return nil
	}
	if _, seen := r.helpers[c.Node]; !seen {
		r.helpers[c.Node] = nil // a recursive call adds nothing
		r.module, r.def = c.Module, c.Node
		r.helpers[c.Node] = r.escaping(c.Node.List("body"), handler{})
	}
	return r.helpers[c.Node]
}

// classes returns the exception classes that an expression names or makes an instance of, as far as its text shows.
func (r raiser) classes(n *pyast.Node) exceptions {
	switch {
	case n.Is("Tuple"):
		found := exceptions{}
		for _, item := range n.List("elts") {
			maps.Copy(found, r.classes(item))
		}
		return found
	case n.Is("Call") && n.Child("func").Word("attr") == "with_traceback":
		return r.classes(n.Child("func").Child("value"))
	case n.Is("Call"):
		if factory := r.callee(n.Child("func")); factory != nil {
			r.module = factory.Module
			return r.class(factory.Node.Child("returns"))
		}
		return r.class(n.Child("func"))
	}
	return r.class(n)
}

func (r raiser) class(n *pyast.Node) exceptions {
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
	if last := []rune(surface.LastPart(written)); unicode.IsUpper(last[0]) && strings.ContainsFunc(string(last), unicode.IsLower) ||
		strings.HasSuffix(written, ".error") && project.ExternalName(r.module.Resolve(n)) != "" {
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
	case n.Is("Name"):
		return n.Word("id")
	case n.Is("Attribute") && dotted(n.Child("value")) != "":
		return dotted(n.Child("value")) + "." + n.Word("attr")
	}
	return ""
}
