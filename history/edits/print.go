package edits

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file prints syntax for a fingerprint, without what cannot be observed.

func (s *scan) nodes(nodes []*pyast.Node) {
	s.write("[")
	for _, n := range nodes {
		s.node(n)
	}
	s.write("]")
}

func (s *scan) node(n *pyast.Node) {
	if n == nil {
		s.write("-")
		return
	}
	switch n.Kind {
	case "Constant":
		s.constant(*n.Value)
	case "Name":
		s.name(n)
	case "Attribute":
		s.attribute(n)
	case "BinOp", "UnaryOp", "Tuple":
		s.foldable(n)
	case "Call":
		s.call(n)
	case "FunctionDef", "AsyncFunctionDef", "ClassDef":
		s.definition(n)
	case "Lambda":
		s.function(n)
	case "Import", "ImportFrom":
		s.imports(n, "")
	case "Assign", "AnnAssign":
		s.assignment(n)
	case "Pass", "Global", "Nonlocal": // scopes are resolved already
	case "Expr":
		if !n.Child("value").Is("Constant") {
			s.fields(n)
		}
	default:
		s.observe(n)
		s.fields(n)
	}
}

func (s *scan) fields(n *pyast.Node) {
	s.write("(", n.Kind, n.Value)
	for _, field := range n.Fields {
		s.write(field.Name)
		switch {
		case (field.Name == "name" || field.Name == "rest") && n.Binds() != "":
			s.variable(n.In, n.Binds())
		case field.Words != nil:
			s.write(field.Words)
		default:
			s.nodes(field.Nodes)
		}
	}
	s.write(")")
}

// foldable prints an operation on constants as its result.
func (s *scan) foldable(n *pyast.Node) {
	if n.Word("ctx") != "Store" && n.Word("ctx") != "Del" && !s.readsShifting(n) {
		if value, ok := s.module.Constant(n); ok {
			s.constant(value.Value)
			return
		}
	}
	s.fields(n)
}

func (s *scan) readsShifting(root *pyast.Node) (found bool) {
	root.Walk(func(n *pyast.Node) bool {
		found = found || n.Is("Name") && s.module.Shifts(n.Word("id"))
		return !found
	})
	return found
}

// variable prints a function's variable as a number, and any other by its name.
func (s *scan) variable(in *pyast.Scope, name string) {
	owner := in.Owner(name)
	switch {
	case owner.Kind == pyast.ModuleScope && project.Deferred(in):
		s.write("global", s.ledger.key(project.Variable{Module: s.module, Name: name}))
		return
	case owner.Kind == pyast.ModuleScope || owner.Kind == pyast.ClassScope || owner.Kind == pyast.TypeScope:
		s.write("named", name)
		return
	}
	list, label := &s.outer, "outer"
	for n := owner.Node; n != nil; n = s.module.Parent(n) {
		if n == s.root {
			list, label = &s.inner, "local"
		}
	}
	at := slices.Index(*list, Local{owner, name})
	if at < 0 {
		at, *list = len(*list), append(*list, Local{owner, name})
		s.hidden[localNames] += name + " "
		if s.mayBeUnbound(Local{owner, name}) {
			s.hidden[unboundNames] += name + " "
		}
	}
	s.write(label, at)
	for scope := in; label == "local" && scope != owner; scope = scope.Parent { // a first mention does not show whose it is
		s.write("up")
	}
	if s.exposesLocals(owner.Function()) {
		s.write(name)
	}
}

var localsReaders = pyast.Names("locals vars dir eval exec breakpoint")

// exposesLocals reports whether a function may read its variables by their names.
func (s *scan) exposesLocals(scope *pyast.Scope) bool {
	exposes, seen := s.ledger.exposing[scope]
	if !seen {
		scope.Node.Walk(func(n *pyast.Node) bool {
			if name := n.LastName(); n.Is("Name") && localsReaders[name] && n.In != nil && project.IsGlobal(n.In, name) {
				call := s.module.Parent(n)
				exposes = exposes || name != "vars" && name != "dir" || call.Child("func") != n || len(call.List("args")) == 0
			} else if name == "f_locals" || name == "locals" && n.Is("Attribute") {
				exposes = true
			}
			return !exposes
		})
		s.ledger.exposing[scope] = exposes
	}
	return exposes
}

func (s *scan) assignment(n *pyast.Node) {
	annotation := n.Child("annotation")
	if annotation != nil && n.In.Kind != pyast.FunctionScope {
		s.annotation(annotation)
	}
	if target := n.Child("target"); n.Child("value") == nil && target.Is("Name") {
		return
	}
	s.write("assign")
	s.node(n.Child("value"))
	s.nodes(slices.Concat(n.List("targets"), n.List("target")))
}

// annotation prints an annotation that Python may evaluate. It is hidden, unless evaluating it could do something.
func (s *scan) annotation(n *pyast.Node) {
	if n == nil {
		s.hidden[annotations] += "-"
		return
	}
	postponed := s.module.Tree.Scope.Has("annotations") // by an import from __future__
	s.hidden[annotations] += fmt.Sprintln(spelling(n), s.module.Annotation(n), postponed)
	if s.module.EvaluatesBadly(n) {
		s.write("annotation", spelling(n))
	}
}

// spelling is a node's syntax, with nothing resolved or left out.
func spelling(root *pyast.Node) string {
	var text strings.Builder
	root.Walk(func(n *pyast.Node) bool {
		fmt.Fprint(&text, n.Kind, n.Value)
		for _, field := range n.Fields {
			fmt.Fprint(&text, field.Name, len(field.Nodes), field.Words)
		}
		return true
	})
	return text.String()
}

func withoutDocstring(body []*pyast.Node) []*pyast.Node {
	if len(body) > 0 && body[0].Is("Expr") && body[0].Child("value").Is("Constant") {
		return body[1:]
	}
	return body
}

func docstring(n *pyast.Node) string {
	if body := n.List("body"); len(withoutDocstring(body)) < len(body) {
		return body[0].Child("value").Value.String()
	}
	return "-"
}

// definition prints a def or class statement.
func (s *scan) definition(n *pyast.Node) {
	local := project.Deferred(n.In)
	if !local && (!s.inline || n.Is("ClassDef")) {
		s.write(n.Kind, s.ledger.key(s.module.Defined(n)))
		s.use(s.module.Defined(n), kept)
		return
	}
	s.variable(n.In, n.Binds())
	if !local || n.Is("ClassDef") || len(n.List("decorator_list")) > 0 || s.isKept(n) {
		s.traits |= makesFunctions
		s.write(n.Word("name")) // whoever gets the object can read its name
	}
	if n.Is("ClassDef") {
		s.write(docstring(n))
		n.Walk(func(part *pyast.Node) bool {
			if part.Is("AnnAssign") {
				s.write(spelling(part.Child("target")), spelling(part.Child("annotation")))
			}
			return true
		})
		s.fields(n)
		return
	}
	s.function(n)
}

// isKept reports whether a nested function is used other than by calling it.
func (s *scan) isKept(def *pyast.Node) (kept bool) {
	def.In.Node.Walk(func(n *pyast.Node) bool {
		kept = kept || n.Is("Name") && n.Word("id") == def.Binds() && s.module.Parent(n).Child("func") != n
		return !kept
	})
	return kept
}

// function prints a def or lambda, without its name.
func (s *scan) function(n *pyast.Node) {
	before := s.hidden
	s.write("(", n.Kind, n.Scope.Generator)
	params := n.Params()
	for i, param := range params {
		s.write(param.Kind)
		s.variable(n.Scope, param.Name)
		if (param.Kind == pyast.Positional || param.Kind == pyast.KeywordOnly) && !s.isPassedByPosition(n, i) {
			s.write(param.Name)
		}
		s.node(param.Default)
		s.annotation(param.Annotation)
	}
	s.annotation(n.Child("returns"))
	for _, param := range n.List("type_params") {
		s.hidden[annotations] += spelling(param)
	}
	if project.IsDef(n) {
		s.hidden[docs] += docstring(n)
	}
	if s.decorators(n) {
		s.write(s.hidden[docs][len(before[docs]):], s.hidden[annotations][len(before[annotations]):], n.Word("name"))
	}
	if name := n.Word("name"); (name == "__exit__" || name == "__aexit__") && len(params) > 1 {
		s.observeExit(n)
	}
	s.nodes(n.List("body"))
	s.write(")")
}

// isPassedByPosition recognises a method's receiver, and the parameters of a lambda that a builtin calls.
func (s *scan) isPassedByPosition(def *pyast.Node, position int) bool {
	if hasKind(def.Params(), pyast.VarKeyword) {
		return false
	}
	if project.IsDef(def) {
		return isReceiver(s.module.Defined(def).(*project.Callable), position)
	}
	call := s.module.Parent(def)
	if call.Is("keyword") && call.Word("arg") == "key" {
		call = s.module.Parent(call)
	} else if call.Child("args") != def {
		return false
	}
	return call.Is("Call") && project.IsExternal(s.module.Resolve(call.Child("func")),
		"builtins.sorted", "builtins.min", "builtins.max", "builtins.map", "builtins.filter", "functools.reduce")
}

// decorators prints them, and reports whether one is unknown, so that it may read anything of what it decorates.
func (s *scan) decorators(def *pyast.Node) (unknown bool) {
	for _, decorator := range def.List("decorator_list") {
		callee := decorator
		if decorator.Is("Call") {
			callee = decorator.Child("func")
		}
		v := s.module.Resolve(callee)
		switch {
		case project.IsExternal(v, "typing.final", "typing.override"):
			continue
		case !s.module.IsWrapper(decorator):
			_, isCallable := v.(*project.Callable)
			_, isClass := v.(*project.Class)
			unknown = unknown || !isCallable && !isClass
			if def == s.root || !project.Deferred(def.In) {
				s.use(s.module.Defined(def), decorated)
			}
		case callee.Is("Attribute") && v == nil: // x.setter
			s.write("@", callee.Word("attr"))
			continue
		}
		s.write("@")
		s.node(decorator)
	}
	return unknown
}

// imports prints what an import statement binds: all its names, or only one.
func (s *scan) imports(stmt *pyast.Node, only string) {
	for _, alias := range stmt.List("names") {
		star := alias.Word("name") == "*"
		if only != "" && alias.Binds() != only && !star {
			continue
		}
		s.write("import")
		for _, loaded := range s.module.Loads(stmt, alias) {
			s.write(s.ledger.key(loaded))
			if library := topName(project.ExternalName(loaded)); library != "" && project.Deferred(stmt.In) {
				s.link(settings, s.module, library)
			}
			if m, ok := loaded.(*project.Module); ok && star {
				s.use(m.Global(only), kept)
				s.write(s.ledger.key(m.Global(only)))
			} else if ok && project.Deferred(stmt.In) && m != s.module {
				s.link(effects, m, "")
			}
		}
		if !star {
			v, _ := s.module.Imported(stmt, alias)
			if _, unknown := v.(project.Variable); unknown {
				s.link(stored, nil, alias.Word("name"))
				s.link(injected, nil, alias.Word("name"))
			}
			s.value(v, kept)
			s.variable(stmt.In, alias.Binds())
		}
	}
}
