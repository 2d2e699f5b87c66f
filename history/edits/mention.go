package edits

import (
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file decides what each name in scanned code may reach.

// role is what the surrounding code does with a value.
type role int

const (
	tested    role = iota // as the class in isinstance or except, or only for one of its attributes
	operated              // by an operator, a raise, or a builtin that calls only special methods
	called                // where the result may be kept
	decorated             // by a decorator that is not a known wrapper
	kept                  // anything else: stored, returned or passed on
)

// harmless builtins call only special methods of their arguments, and do not keep them.
var harmless = pyast.Names("len str repr hash id bool int float abs format isinstance issubclass callable type super")

func (s *scan) role(n *pyast.Node) role {
	parent := s.module.Parent(n)
	switch parent.Kind {
	case "Tuple":
		if s.role(parent) == tested {
			return tested
		}
	case "ExceptHandler", "MatchClass", "ClassDef", "Attribute":
		return tested
	case "Call":
		name := strings.TrimPrefix(project.ExternalName(s.module.Resolve(parent.Child("func"))), "builtins.")
		switch {
		case parent.Child("func") == n:
			return called
		case (name == "isinstance" || name == "issubclass") && parent.Child("args") != n, name == "super", name == "typing.cast" && parent.Child("args") == n:
			return tested
		case harmless[name], parent.Child("args") == n && len(parent.List("args")) > 1 && parent.List("args")[1].Is("Constant") && attributeFunctions[name]:
			return operated
		}
	case "Compare", "UnaryOp", "FormattedValue", "If", "While", "Assert", "Raise", "Expr", "Subscript", "For", "comprehension":
		return operated
	}
	return kept
}

func (s *scan) name(n *pyast.Node) {
	name := n.Word("id")
	if n.Word("ctx") != "Load" {
		s.write(n.Word("ctx"))
		s.variable(n.In, name)
		if s.module.Parent(n).Is("AugAssign") && project.IsGlobal(n.In, name) {
			s.link(variable, project.Variable{Module: s.module, Name: name}, "")
		}
		return
	}
	if project.IsGlobal(n.In, name) && s.module.Shifts(name) {
		s.link(variable, project.Variable{Module: s.module, Name: name}, "")
	}
	if v := s.module.Resolve(n); v != nil {
		s.resolved(n, v)
		return
	}
	s.variable(n.In, name)
	if n.In.Owner(name).Kind == pyast.ClassScope && name != "__class__" { // it may fall back on the global
		s.value(s.module.Global(name), kept)
	}
	for _, class := range s.classesOf(n) {
		s.instance(n, class)
	}
}

// classesOf returns the project classes of which a local variable is known to be an instance, or the class itself.
func (s *scan) classesOf(n *pyast.Node) (classes []*project.Class) {
	if !n.Is("Name") {
		return nil
	}
	owner := n.In.Owner(n.Word("id"))
	switch {
	case n.Word("id") == "__class__" && owner.Kind == pyast.ClassScope:
		return []*project.Class{s.module.Defined(owner.Node).(*project.Class)}
	case project.IsReceiver(n):
		return []*project.Class{s.module.Defined(owner.Node.In.Node).(*project.Class)}
	case project.IsDef(owner.Node) && owner.Kind == pyast.FunctionScope:
		for _, param := range owner.Node.Params() {
			if param.Name == n.Word("id") {
				classes = classesIn(s.module.Annotation(param.Annotation))
			}
		}
	}
	return classes
}

func classesIn(t project.Type) (classes []*project.Class) {
	if t.Class != nil {
		classes = append(classes, t.Class)
	}
	for _, arg := range t.Args {
		classes = append(classes, classesIn(arg)...)
	}
	return classes
}

// resolved prints a name or attribute whose meaning is known.
func (s *scan) resolved(n *pyast.Node, v project.Value) {
	role, parent := s.role(n), s.module.Parent(n)
	if s.readsOnImport(n, v) {
		s.position(n)
	}
	switch v := v.(type) {
	case *project.Module:
		if parent.Is("Attribute") { // of which the value is not certain
			s.write(s.ledger.key(v))
			s.link(variable, project.Variable{Module: v, Name: parent.Word("attr")}, "")
			return
		}
	case *project.Class:
		if role == called && s.role(parent) < called && s.module.Parent(parent).Is("Raise", "Expr", "Compare") || parent.Is("Raise") {
			s.write(s.ledger.key(v))
			s.link(built, v, "")
			if parent.Is("Raise") || s.module.Parent(parent).Is("Raise") { // whoever catches it can read its attributes
				s.link(handed, v, "")
			}
			return
		}
	case *project.Callable:
		if role != called {
			s.write(v.Node.Word("name"))
			role = kept
		}
	case project.Variable:
		if n.Is("Name") && s.module.MayBeBuiltin(n) {
			s.outside(n, "builtins."+n.Word("id"))
			s.use(project.External{Name: "builtins." + n.Word("id")}, role)
		}
	case project.External:
		s.outside(n, v.Name)
		if name, ok := s.moduleAskedFor(n); ok && findsModules[v.Name] {
			s.write(v.Name)
			if m := s.module.Project.Import(name); m != nil {
				s.use(m, kept)
				s.link(effects, m, "")
			}
			return
		}
	}
	s.value(v, role)
}

func (s *scan) value(v project.Value, role role) {
	switch v := v.(type) {
	case project.Table:
		s.write("table")
		s.constant(v.Value)
		return
	case project.Const:
		s.constant(v.Value)
	default:
		s.write(s.ledger.key(v))
	}
	s.use(v, role)
}

// use links what using a value may reach.
func (s *scan) use(v project.Value, role role) {
	switch v := v.(type) {
	case project.Tuple:
		for _, item := range v.Items {
			s.use(item, role)
		}
	case project.Table:
		s.link(variable, v.Variable, "")
	case project.Variable:
		s.link(variable, v, "")
	case *project.Member:
		s.link(known, v.Class, "")
	case *project.Module:
		s.link(namespace, v, "")
	case *project.Callable:
		if role == called {
			s.link(runs, v, "")
		} else {
			s.link(exposed, v, "")
		}
	case *project.Class:
		if role == tested || role == decorated {
			s.link(defined, v, "")
		} else {
			s.link(built, v, "")
			s.link(loose, v, "")
		}
	case project.External:
		s.traits |= traitsOfOutside(v.Name)
		if !s.ledger.old.Python.IsStdlib(v.Name) && !strings.HasPrefix(v.Name, "typing_extensions") {
			s.traits |= usesThirdParty
		}
		if findsModules[v.Name] {
			s.link(everything, nil, "")
		}
		s.filesReadBy(v.Name)
	}
}

var findsModules = pyast.Names("sys.modules importlib.import_module importlib.reload builtins.__import__ pkgutil.resolve_name runpy.run_module")

// moduleAskedFor returns the constant name in sys.modules[name] or import_module(name). A test for presence asks for none.
func (s *scan) moduleAskedFor(finder *pyast.Node) (name string, ok bool) {
	parent := s.module.Parent(finder)
	if parent.LastName() == "get" {
		finder, parent = parent, s.module.Parent(parent)
	}
	argument := parent.Child("slice")
	if parent.Child("func") == finder && len(parent.List("args")) == 1 {
		argument = parent.Child("args")
	}
	if argument == nil {
		return "", parent.Is("Compare")
	}
	value, constant := s.module.Constant(argument)
	name = string(value.Text)
	return name, constant && !strings.HasPrefix(name, ".") && (finder.LastName() != "__import__" || !strings.Contains(name, "."))
}

// outside links what a mention of something outside the project reaches through the module around it.
func (s *scan) outside(n *pyast.Node, name string) {
	top := topName(name)
	switch args := s.module.Parent(n).List("args"); {
	case name == "builtins.globals" && s.module.Parent(s.module.Parent(n)).Child("func").LastName() != "__import__", (name == "builtins.eval" || name == "builtins.exec") && len(args) < 2:
		s.link(namespace, s.module, "")
		s.traits |= reflects
	case top != "builtins" && top != "typing":
		s.link(settings, s.module, top)
	}
}

func traitsOfOutside(name string) trait {
	top := topName(name)
	switch {
	case name == "inspect.getargvalues":
		return readsLocals | readsCaller
	case top == "inspect" && (strings.HasPrefix(name, "inspect.getsource") || strings.HasSuffix(name, "vars") || strings.HasSuffix(name, "locals")):
		return readsDocs | readsAnnotations | readsNames | readsLocals
	case top == "inspect" && !strings.HasPrefix(name, "inspect.is"), top == "pydoc", top == "doctest", top == "annotationlib", name == "builtins.help":
		return readsDocs | readsAnnotations | readsNames | reflects
	case top == "cmd" || top == "xmlrpc":
		return readsDocs
	case strings.HasSuffix(name, ".get_type_hints"), strings.HasPrefix(name, "functools.singledispatch"), name == "dataclasses.fields":
		return readsAnnotations
	case top == "traceback" || name == "sys.exc_info" || name == "sys.exception" || name == "logging.exception":
		return readsMessages
	case top == "pickle":
		return readsNames
	case name == "operator.attrgetter" || name == "operator.methodcaller":
		return reflects
	}
	return 0
}
