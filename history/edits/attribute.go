package edits

import (
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file decides what an attribute may reach, from what is known of its owner.

var attributeTraits = map[string]trait{
	"__doc__": readsDocs, "__annotations__": readsAnnotations, "__annotate__": readsAnnotations, "__type_params__": readsAnnotations,
	"__dataclass_fields__": readsAnnotations, "__name__": readsNames, "__qualname__": readsNames, "__module__": readsNames,
	"f_locals": readsLocals, "__code__": readsLocals | readsDocs, "f_code": readsNames, "co_varnames": readsLocals, "__closure__": readsLocals,
	"__dict__": reflects, "__subclasses__": reflects, "exception": readsMessages, "__context__": readsMessages, "__cause__": readsMessages,
}

func (s *scan) attribute(n *pyast.Node) {
	name, owner := n.Word("attr"), n.Child("value")
	if v := s.module.Resolve(n); v != nil && n.Word("ctx") == "Load" {
		if class, ok := s.module.Resolve(owner).(*project.Class); ok {
			s.link(defined, class, "")
		}
		s.resolved(n, v)
		return
	}
	s.write("(attribute", name, n.Word("ctx"))
	s.node(owner)
	s.write(")")
	if name == "f_locals" && climbsFrames(n.In.Function().Node) {
		s.traits |= readsCaller
	}
	s.access(n)
}

// access links what an Attribute node, or a call such as getattr with a constant name, may find.
func (s *scan) access(n *pyast.Node) {
	owner, name, how := n.Child("value"), n.Word("attr"), inspected
	if n.Is("Call") {
		text, _ := s.module.Constant(n.List("args")[1])
		if owner, name = n.Child("args"), string(text.Text); n.Child("func").LastName() == "hasattr" {
			how = probed
		}
	} else if s.module.Parent(n).Child("func") == n {
		how = attribute
	}
	if n.Is("Call") || n.Word("ctx") == "Load" {
		s.traits |= attributeTraits[name]
	}
	s.member(owner, name, how)
}

var frameFinders = pyast.Names("_getframe f_back stack getouterframes")

func climbsFrames(code *pyast.Node) (found bool) {
	code.Walk(func(n *pyast.Node) bool {
		found = found || frameFinders[n.LastName()]
		return !found
	})
	return found
}

// member links what an attribute of an expression may be, when it is called, inspected or probed.
func (s *scan) member(owner *pyast.Node, name string, how kind) {
	var class *project.Class
	switch v := s.module.Resolve(owner).(type) {
	case project.Const, project.Table:
		return
	case project.Variable:
		if constructors[name] { // it is one of the classes that the variable's own description builds
			return
		}
	case project.External:
		s.link(stored, nil, name)
		s.link(injected, nil, name)
		return
	case *project.Module:
		s.link(variable, project.Variable{Module: v, Name: name}, "")
		return
	case *project.Class:
		class = v
	}
	switch {
	case s.isBuiltin(owner, 0):
		return
	case project.IsReceiver(owner) && !isReassigned(owner):
		class = s.classesOf(owner)[0]
	case owner.Is("Call") && project.IsExternal(s.module.Resolve(owner.Child("func")), "builtins.super"):
		if class = s.enclosingClass(owner); class != nil && len(owner.List("args")) > 0 && s.module.Resolve(owner.Child("args")) != project.Value(class) {
			class = nil
		} else if class != nil {
			s.link(overridden, class, name)
			return
		}
	case class == nil:
		class = s.declaredClass(owner)
	}
	switch {
	case name == "__subclasses__":
		s.link(everything, nil, "")
	case name == "__globals__" || name == "f_globals":
		if !s.readsModuleName(s.module.Parent(owner)) {
			s.link(everything, nil, "")
		}
	case class != nil:
		s.memberOf(class, name, how == attribute)
		if name == "__dict__" && !project.IsReceiver(owner) {
			s.link(loose, class, "")
			s.link(built, class, "")
		}
	default:
		s.link(how, nil, name)
	}
}

// memberOf links what an attribute of a class, or of one of its instances, may be.
func (s *scan) memberOf(class *project.Class, name string, called bool) {
	s.link(inherited, class, name)
	s.link(stored, nil, name)
	if !called {
		s.link(shown, class, name)
	}
}

// readsModuleName recognises the globals in frame.f_globals["__name__"].
func (s *scan) readsModuleName(globals *pyast.Node) bool {
	use := s.module.Parent(globals)
	key := use.Child("slice")
	if use.LastName() == "get" {
		key = s.module.Parent(use).Child("args")
	}
	name, _ := project.StringLiteral(key)
	return name == "__name__"
}

var (
	builtinMakers = pyast.Names("list set dict tuple sorted bytearray frozenset chr hex bin")
	textMethods   = pyast.Names("strip lstrip rstrip lower upper replace join split splitlines zfill")
)

// isBuiltin reports whether an expression surely gives an object of a builtin type, whose attributes are not the project's.
func (s *scan) isBuiltin(n *pyast.Node, depth int) bool {
	switch {
	case n.Is("Constant", "JoinedStr", "List", "Dict", "Set", "Tuple", "ListComp", "DictComp", "SetComp"):
		return true
	case n.Is("Call"):
		callee := n.Child("func")
		name, _ := strings.CutPrefix(project.ExternalName(s.module.Resolve(callee)), "builtins.")
		return builtinMakers[name] || callee.Is("Attribute") && textMethods[callee.LastName()] && s.isBuiltin(callee.Child("value"), depth)
	case n.Is("Attribute") && project.IsReceiver(n.Child("value")) && !isReassigned(n.Child("value")):
		return depth == 0 && s.ledger.holdsBuiltin(s.classesOf(n.Child("value"))[0], n.Word("attr"))
	case !n.Is("Name") || depth > 2 || n.In.Owner(n.Word("id")).Kind != pyast.FunctionScope:
		return false
	}
	name, def, builtin := n.Word("id"), n.In.Owner(n.Word("id")).Node, true
	def.Walk(func(binder *pyast.Node) bool {
		if binder.Binds() == name {
			stmt := s.module.Parent(binder)
			builtin = builtin && stmt.Is("Assign", "AnnAssign") && stmt.Child("value") != nil && s.isBuiltin(stmt.Child("value"), depth+1)
		}
		return builtin
	})
	return builtin && !slices.ContainsFunc(def.Params(), func(p pyast.Param) bool { return p.Name == name && !s.isDeclaredBuiltin(def, p) })
}

// isDeclaredBuiltin reports whether a parameter is of a builtin type by the old version's annotation, which alone is trusted.
func (s *scan) isDeclaredBuiltin(def *pyast.Node, param pyast.Param) bool {
	if param.Kind == pyast.VarPositional || param.Kind == pyast.VarKeyword {
		return true
	}
	if !project.IsDef(def) || param.Default != nil && !param.Default.Is("Constant") {
		return false
	}
	old, ok := s.ledger.both(s.module.Defined(def))[0].(*project.Callable)
	return ok && slices.ContainsFunc(old.Node.Params(), func(p pyast.Param) bool {
		t := old.Module.Annotation(p.Annotation)
		members := []project.Type{t}
		if t.Kind == project.Union {
			members = t.Args
		}
		return p.Name == param.Name && !slices.ContainsFunc(members, func(t project.Type) bool { return t.Kind == project.Any || t.Kind == project.Instance })
	})
}

// declaredClass returns the one class of which a parameter is an instance, if it is not None, by the old version's annotation.
func (s *scan) declaredClass(n *pyast.Node) *project.Class {
	if !n.Is("Name") || !project.IsDef(n.In.Owner(n.Word("id")).Node) || isReassigned(n) {
		return nil
	}
	def := n.In.Owner(n.Word("id")).Node
	old, ok := s.ledger.both(s.module.Defined(def))[0].(*project.Callable)
	at := slices.IndexFunc(def.Params(), func(p pyast.Param) bool { return p.Name == n.Word("id") })
	if !ok || at < 0 || at >= len(old.Node.Params()) {
		return nil
	}
	param, declared := def.Params()[at], old.Node.Params()[at]
	t := old.Module.Annotation(declared.Annotation)
	if members := slices.DeleteFunc(slices.Clone(t.Args), func(t project.Type) bool { return t.Kind == project.None }); t.Kind == project.Union && len(members) == 1 {
		t = members[0]
	}
	if t.Kind != project.Instance || declared.Name != param.Name || param.Kind == pyast.VarPositional || param.Kind == pyast.VarKeyword ||
		param.Default != nil && !param.Default.Is("Constant") {
		return nil
	}
	class, _ := s.ledger.both(t.Class)[s.ledger.side(s.module)].(*project.Class)
	return class
}

// holdsBuiltin reports whether the project gives an attribute of a class's instances nothing but objects of builtin types.
func (c *Ledger) holdsBuiltin(class *project.Class, name string) bool {
	sites, certain := class.Assignments(name)
	return certain && len(sites) > 0 && !slices.ContainsFunc(sites, func(site project.Site) bool {
		stmt := site.Module.Parent(site.Node)
		return !stmt.Is("Assign", "AnnAssign") || stmt.Child("value") == nil || !c.newScan(site.Module, nil).isBuiltin(stmt.Child("value"), 1)
	})
}

func isReassigned(name *pyast.Node) (found bool) {
	name.In.Owner(name.Word("id")).Node.Walk(func(n *pyast.Node) bool {
		found = found || n.Binds() == name.Word("id")
		return !found
	})
	return found
}

func (s *scan) enclosingClass(n *pyast.Node) *project.Class {
	for scope := n.In; scope != nil; scope = scope.Parent {
		if scope.Kind == pyast.ClassScope {
			return s.module.Defined(scope.Node).(*project.Class)
		}
	}
	return nil
}
