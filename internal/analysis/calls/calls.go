// Package calls says who may call a function or a class of the project, with which arguments, and what a function
// calls in turn.
//
// It reads syntax and the project's index, and runs nothing. Where finding the call sites would parse too many files,
// or a call may be made that no site shows, the usage is Hidden. Answers never change, and all functions are safe for
// concurrent use.
package calls

import (
	"slices"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// mostFiles bounds the files that are parsed to find the uses of one name.
const mostFiles = 40

// Signature is the parameters of a function or, for a class, those of its generated constructor.
type Signature struct {
	Of     project.Value // a *project.Callable or a *project.Class
	Params []pyast.Param
}

// SignatureOf returns the signature of a callable or a class.
func SignatureOf(v project.Value) Signature {
	s := Signature{Of: v}
	switch v := v.(type) {
	case *project.Callable:
		s.Params = v.Node.Params()
	case *project.Class:
		for _, field := range v.Fields {
			s.Params = append(s.Params, pyast.Param{Name: field.Name, Kind: pyast.Positional})
		}
	}
	return s
}

// Names returns the set of the parameters' names.
func (s Signature) Names() map[string]bool {
	all := map[string]bool{}
	for _, param := range s.Params {
		all[param.Name] = true
	}
	return all
}

// Implicit returns how many parameters a call through a site fills without an argument: one for self or cls.
func (s Signature) Implicit(site project.Site) int {
	c, isCallable := s.Of.(*project.Callable)
	switch n := site.Node; {
	case !isCallable || c.Class == nil:
		return 0
	case c.IsConstructor() && n.LastName() != c.Node.Binds() || c.Binding == project.ClassMethod:
		return 1
	case c.Binding == project.StaticMethod || !n.Is(pyast.Attribute) || project.GivesClass(n.Value()):
		return 0
	}
	if _, unbound := site.Module.Resolve(site.Node.Value()).(*project.Class); unbound {
		return 0
	}
	return 1
}

// Index returns the parameter that takes the argument with a keyword or, if that is "", the one at a position. It is
// -1 if none does.
func (s Signature) Index(position int, keyword string) int {
	if keyword == "" && position < len(s.Params) && s.Params[position].Kind <= pyast.Positional {
		return position
	}
	return slices.IndexFunc(s.Params, func(p pyast.Param) bool {
		if keyword == "" {
			return p.Kind == pyast.VarPositional
		}
		return p.Kind == pyast.VarKeyword ||
			p.Name == keyword && (p.Kind == pyast.Positional || p.Kind == pyast.KeywordOnly)
	})
}

// MayBind reports whether a call may fit: each argument that it spells out has a parameter, and each required
// parameter has an argument, unless a starred one could fill it.
func (s Signature) MayBind(call *pyast.Node, implicit int) bool {
	given, starred, position := map[int]bool{0: implicit > 0}, false, implicit
	for _, arg := range slices.Concat(call.Args(), call.Keywords()) {
		if syntax.IsStarred(arg) || arg.Is(pyast.Keyword) && arg.ArgName() == "" {
			starred = true
			continue
		}
		given[s.Index(position, arg.ArgName())] = true
		position++
	}
	for i, param := range s.Params {
		if !given[i] && !starred && param.Default == nil && param.Kind.Stars() == "" {
			return false
		}
	}
	return !given[-1]
}

type usageKey struct{ of project.Value }

// UsageOf returns the places that may call a callable, or make an instance of a class.
func UsageOf(v project.Value) project.Usage {
	switch v := v.(type) {
	case *project.Class:
		return project.Memo(v.Module.Project, usageKey{v}, func() project.Usage { return classUsage(v) })
	case *project.Callable:
		return project.Memo(v.Module.Project, usageKey{v}, func() project.Usage { return callableUsage(v) })
	}
	return project.Usage{Hidden: true}
}

func callableUsage(c *project.Callable) project.Usage {
	p := c.Module.Project
	var visible bool
	if c.Class != nil && project.IsSpecial(c.Node.Binds()) {
		visible = p.CountFilesWith(c.Class.Node.Binds()) <= mostFiles && (c.IsConstructor() || !mayRunImplicitly(c))
	} else {
		visible = c.Class == nil && c.Parent != nil || p.CountFilesWith(c.Node.Binds()) <= mostFiles
	}
	if !visible {
		return project.Usage{Hidden: true}
	}
	return c.Usage()
}

// classUsage also counts each call of replace or _replace that may name one of the class's fields.
func classUsage(class *project.Class) project.Usage {
	p := class.Module.Project
	if p.CountFilesWith(class.Node.Binds()) > mostFiles {
		return project.Usage{Hidden: true}
	}
	usage := class.Usage()
	usage.Sites = slices.Clone(usage.Sites)
	mayBeField := func(k *pyast.Node) bool { return k.ArgName() == "" || classes.FieldIndex(class, k.ArgName()) >= 0 }
	for _, m := range p.Modules(slices.Concat(p.FilesWith("replace"), p.FilesWith("_replace"))) {
		m.Tree.Walk(func(n *pyast.Node) bool {
			if n.Is(pyast.Call) && IsReplace(n.Func()) && slices.ContainsFunc(n.Keywords(), mayBeField) {
				usage.Sites = append(usage.Sites, project.Site{Module: m, Node: n.Func()})
			}
			return true
		})
	}
	return usage
}

// MostCallers bounds the functions that a walk up the call graph visits.
const MostCallers = 40

// IsReplace reports whether a callee may be dataclasses.replace, or a named tuple's _replace.
func IsReplace(callee *pyast.Node) bool {
	return callee.LastName() == "replace" || callee.LastName() == "_replace"
}

// At returns the call whose callee is a site, or nil.
func At(site project.Site) *pyast.Node {
	if parent := site.Module.Parent(site.Node); parent.Is(pyast.Call) && parent.Func() == site.Node {
		return parent
	}
	return nil
}

// Enclosing returns the innermost def in whose body a node stands, or the module's own code.
func Enclosing(m *project.Module, n *pyast.Node) *project.Callable {
	def := n
	for def != m.Tree && (!project.IsDef(def) || !syntax.IsInside(n.In, def.Scope)) {
		def = m.Parent(def)
	}
	return m.Defined(def).(*project.Callable)
}

// Above returns a callable and the nearest of the functions that use it, directly or not.
func Above(callable *project.Callable) []*project.Callable {
	all := []*project.Callable{callable}
	for i := 0; i < min(len(all), MostCallers); i++ { //nolint:intrange // the list grows
		for _, site := range UsageOf(all[i]).Sites {
			if caller := Enclosing(site.Module, site.Node); caller.Name != project.ModuleCode &&
				!slices.Contains(all, caller) {
				all = append(all, caller)
			}
		}
	}
	return all
}
