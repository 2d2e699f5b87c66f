package edits

import (
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file describes globals, and parameters' defaults.

// global describes a variable by all that gives it its value.
func (s *scan) global(v project.Variable) {
	m := v.Module
	if function, param, ok := strings.Cut(v.Name, "("); ok {
		s.parameterDefault(m.Callable(function), strings.TrimSuffix(param, ")"))
		return
	}
	if at := strings.LastIndexByte(v.Name, '.'); at >= 0 {
		for _, class := range classesNamed(m, v.Name[:at]) {
			s.link(member, class, v.Name[at+1:])
			s.link(defined, class, "")
		}
		return
	}
	if m.Err != nil {
		source, _ := m.Project.Source(m.Path)
		s.write(source)
		return
	}
	stateless := s.binders(v.Name)
	seen := trail{}
	for _, site := range m.Rebinders(v.Name) {
		s.writer(site, seen)
	}
	switch now := m.Global(v.Name).(type) {
	case project.Variable:
		if now.Module != m || now.Name != v.Name {
			s.use(now, kept)
		} else if !stateless && !s.isMarker(v.Name) {
			s.mutators(m.Uses(v.Name), seen)
			if changesWhenRead(m, v.Name) {
				s.backFrom(holder{module: m, name: v.Name}, seen)
			}
		}
	case project.Const:
		s.constant(now.Value)
	}
}

// isMarker recognises a global like MISSING = Missing(): its class gives it no state, and it is compared by identity.
func (s *scan) isMarker(name string) bool {
	made, compared := false, false
	for _, use := range s.module.Uses(name) {
		parent := use.Module.Parent(use.Node)
		if use.Node.Word("ctx") == "Store" && !s.makesBareInstance(use.Module, parent.Child("value")) || parent.Is("Attribute", "Subscript") && parent.Child("value") == use.Node {
			return false
		}
		made, compared = made || use.Node.Word("ctx") == "Store", compared || strings.HasPrefix(parent.Word("ops"), "Is")
	}
	return made && compared
}

func (s *scan) makesBareInstance(m *project.Module, call *pyast.Node) bool {
	if !call.Is("Call") {
		return false
	}
	class, ok := m.Resolve(call.Child("func")).(*project.Class)
	if !ok || class.Kind != project.PlainClass || slices.ContainsFunc(class.Bases, func(base project.Value) bool { return !project.IsExternal(base, "builtins.object") }) {
		return false
	}
	bare := true
	class.Node.Walk(func(n *pyast.Node) bool {
		bare = bare && (!project.IsReceiver(n) || class.Module.Parent(n).LastName() == "__class__")
		return bare
	})
	return bare
}

func (s *scan) mutators(uses []project.Site, seen trail) {
	for _, site := range uses {
		s.mutator(site, seen)
	}
}

func (s *scan) mutator(site project.Site, seen trail) {
	if plainCall.mayWrite(site) {
		s.writer(site, seen)
	} else if anyCall.mayWrite(site) {
		s.writerOnImport(site, seen)
	}
}

func (s *scan) parameterDefault(callable *project.Callable, name string) {
	if callable == nil {
		return
	}
	for _, param := range callable.Node.Params() {
		if param.Name == name && param.Default != nil {
			s.node(param.Default)
			if changesDefault(project.Site{Module: callable.Module, Node: param.Default}) != nil {
				s.callersOf(callable, trail{})
			}
		}
	}
}

// binders prints the top-level statements that bind a global, and reports whether its object holds no state.
func (s *scan) binders(name string) (stateless bool) {
	m, bound, acts := s.module, false, 0
	stateless = true
	for _, stmt := range m.Statements() {
		n := stmt.Node
		if slices.Contains(stmt.Binds, name) || slices.Contains(stmt.Binds, "*") {
			if n.Is("Import", "ImportFrom") {
				s.imports(n, name)
			} else if s.node(n); m.Shifts(name) || !m.Quiet(n) {
				s.write("after", acts) // what it computes may depend on what ran before
			}
			for _, alias := range stmt.Binds {
				if len(n.List("targets")) > 1 {
					s.link(variable, project.Variable{Module: m, Name: alias}, "")
				}
			}
			bound, stateless = true, stateless && s.isStateless(n)
		}
		if n.Is("Expr", "For", "While", "AugAssign", "Delete", "With") && !n.Child("value").Is("Constant") || n.Is("Assign") && len(stmt.Binds) == 0 ||
			!n.Is("Import", "ImportFrom") && slices.ContainsFunc(stmt.Binds, m.Shifts) {
			acts++
		}
	}
	switch {
	case name == "__doc__":
		s.write(docstring(m.Tree))
	case name == "__annotations__" || name == "__dict__":
		s.write(m.Text)
	case name == "__file__" || name == "__package__" || name == "__spec__" || name == "__path__":
		s.write(m.Name)
		s.link(data, nil, "")
	case !bound && name != "__getattr__":
		s.link(data, nil, "") // it may be an extension module, or come from one
		s.link(variable, project.Variable{Module: m, Name: "__getattr__"}, "")
		if sub := m.Project.Import(m.Name + "." + name); sub != nil {
			s.value(sub, kept)
		}
		for _, patch := range m.Project.BuiltinPatches(name) {
			s.writer(patch, trail{})
		}
	}
	return stateless
}

func (s *scan) isStateless(stmt *pyast.Node) bool {
	value := stmt.Child("value")
	switch {
	case value == nil:
		return stmt.Is("FunctionDef", "AsyncFunctionDef", "ClassDef", "AnnAssign")
	case value.Is("Name", "Attribute"):
		v := s.module.Resolve(value)
		_, unknown := v.(project.Variable)
		return v != nil && !unknown
	case value.Is("Call"):
		return project.IsStateless(s.module.Resolve(value.Child("func")))
	case value.Is("Subscript", "BinOp"):
		_, constant := s.module.Constant(value)
		return constant || s.module.Quiet(stmt) && s.module.Annotation(value).String() != "Any"
	}
	return value.Is("Constant", "JoinedStr", "Compare", "Lambda")
}
