package changes

import (
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file decides what each name, attribute and call in scanned code may reach.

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
var harmless = set("len str repr hash id bool int float abs format isinstance issubclass callable type super")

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

// instance notes a use of a variable that holds an instance of a class, or a container of them, or the class.
func (s *scan) instance(n *pyast.Node, class *project.Class) {
	parent := s.module.Parent(n)
	switch role := s.role(n); {
	case lastName(parent) == "__class__" && s.role(parent) != tested,
		parent.Is("Call") && lastName(parent.Child("func")) == "type" && s.role(parent) >= called, role == called:
		s.link(built, class, "")
		s.link(loose, class, "")
	case role == tested && project.IsReceiver(n):
		s.link(defined, class, "")
		for _, hook := range []string{"__getattr__", "__getattribute__", "__setattr__", "__delattr__"} {
			s.link(inherited, class, hook)
		}
	case role == kept || !project.IsReceiver(n) && parent.Is("Subscript", "For", "comprehension"):
		s.link(loose, class, "")
		if project.IsReceiver(n) && s.module.Defined(n.In.Owner(n.Word("id")).Node).(*project.Callable).Binding != project.Method {
			s.link(built, class, "")
		}
	default:
		s.link(known, class, "")
	}
}

// resolved prints a name or attribute whose meaning is known.
func (s *scan) resolved(n *pyast.Node, v project.Value) {
	role, parent := s.role(n), s.module.Parent(n)
	switch v := v.(type) {
	case *project.Module:
		if parent.Is("Attribute") { // of which the value is not certain
			s.write(s.changes.key(v))
			s.link(variable, project.Variable{Module: v, Name: parent.Word("attr")}, "")
			return
		}
	case *project.Class:
		if role == called && s.role(parent) < called && s.module.Parent(parent).Is("Raise", "Expr", "Compare") || parent.Is("Raise") {
			s.write(s.changes.key(v))
			s.link(built, v, "")
			return
		}
	case *project.Callable:
		if role != called {
			s.write(v.Node.Word("name"))
			role = kept
		}
	case project.External:
		s.outside(n, v.Name)
	}
	s.value(v, role)
}

func (s *scan) value(v project.Value, role role) {
	switch v := v.(type) {
	case project.Table:
		s.write("table", v.Value)
		return
	case project.Const:
		s.write(v.Value)
	default:
		s.write(s.changes.key(v))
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
		if !s.changes.old.Python.IsStdlib(v.Name) && !strings.HasPrefix(v.Name, "typing_extensions") {
			s.traits |= usesThirdParty
		}
		if findsModules[v.Name] {
			s.link(everything, nil, "")
		}
	}
}

var findsModules = set("sys.modules importlib.import_module importlib.reload builtins.__import__ pkgutil.resolve_name runpy.run_module")

// outside links what a mention of something outside the project reaches through the module around it.
func (s *scan) outside(n *pyast.Node, name string) {
	top, _, _ := strings.Cut(name, ".")
	switch args := s.module.Parent(n).List("args"); {
	case name == "builtins.globals", (name == "builtins.eval" || name == "builtins.exec") && len(args) < 2:
		s.link(namespace, s.module, "")
		s.traits |= reflects
	case top != "builtins" && top != "typing":
		s.link(settings, s.module, top)
	}
}

func traitsOfOutside(name string) trait {
	top, _, _ := strings.Cut(name, ".")
	switch {
	case top == "inspect" && !strings.HasPrefix(name, "inspect.is"), top == "pydoc", top == "doctest", top == "annotationlib", name == "builtins.help":
		return readsDocs | readsAnnotations | readsNames | readsLocals | reflects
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

var attributeTraits = map[string]trait{
	"__doc__": readsDocs, "__annotations__": readsAnnotations, "__annotate__": readsAnnotations, "__type_params__": readsAnnotations,
	"__dataclass_fields__": readsAnnotations, "__name__": readsNames, "__qualname__": readsNames, "__module__": readsNames,
	"f_locals": readsLocals, "__code__": readsLocals | readsDocs, "f_code": readsLocals | readsNames, "__closure__": readsLocals,
	"__dict__": reflects, "__subclasses__": reflects, "exception": readsMessages, "__context__": readsMessages, "__cause__": readsMessages,
}

func (s *scan) attribute(n *pyast.Node) {
	name, owner := n.Word("attr"), n.Child("value")
	load := n.Word("ctx") == "Load"
	if v := s.module.Resolve(n); v != nil && load {
		if class, ok := s.module.Resolve(owner).(*project.Class); ok {
			s.link(defined, class, "")
		}
		s.resolved(n, v)
		return
	}
	s.write("(attribute", name, n.Word("ctx"))
	s.node(owner)
	s.write(")")
	if load {
		s.traits |= attributeTraits[name]
	}
	s.member(owner, name, s.module.Parent(n).Child("func") == n)
}

// member links what an attribute of an expression may be.
func (s *scan) member(owner *pyast.Node, name string, called bool) {
	var class *project.Class
	switch v := s.module.Resolve(owner).(type) {
	case project.Const, project.Table, project.External:
		return
	case *project.Module:
		s.link(variable, project.Variable{Module: v, Name: name}, "")
		return
	case *project.Class:
		class = v
	}
	switch {
	case owner.Is("Constant", "JoinedStr"):
		return
	case project.IsReceiver(owner) && !isReassigned(owner):
		class = s.classesOf(owner)[0]
	case owner.Is("Call") && project.IsExternal(s.module.Resolve(owner.Child("func")), "builtins.super"):
		if class = s.enclosingClass(owner); class != nil && len(owner.List("args")) > 0 && s.module.Resolve(owner.Child("args")) != project.Value(class) {
			class = nil
		}
	}
	switch {
	case name == "__globals__" || name == "f_globals":
		s.link(everything, nil, "")
	case class != nil:
		s.link(inherited, class, name)
		s.link(stored, nil, name)
		if !called {
			s.link(shown, class, name)
		}
		if name == "__subclasses__" || name == "__dict__" && !project.IsReceiver(owner) {
			s.link(loose, class, "")
			s.link(built, class, "")
		}
	case called:
		s.link(attribute, nil, name)
	default:
		s.link(inspected, nil, name)
	}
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

var (
	attributeFunctions = set("getattr hasattr setattr delattr")
	// collectors take objects in, and call only their special methods.
	collectors = set(`list tuple set frozenset sorted reversed min max sum any all zip enumerate iter next range map filter
		round divmod ord chr bytes append extend add insert remove index count get pop setdefault join startswith endswith`)
)

func (s *scan) call(n *pyast.Node) {
	callee, args := n.Child("func"), n.List("args")
	v := s.module.Resolve(callee)
	name := strings.TrimPrefix(project.ExternalName(v), "builtins.")
	switch {
	case name == "super" && s.isPlainSuper(n):
		s.write("super")
		s.variable(n.In, n.In.Node.Params()[0].Name)
		s.link(defined, s.enclosingClass(n), "")
		return
	case name == "typing.cast" && len(args) == 2 && len(n.List("keywords")) == 0 && !args[1].Is("Starred") && isTypeSyntax(args[0]) && !s.module.EvaluatesBadly(args[0]) && s.isBound(args[0]):
		s.node(args[1])
		return
	case attributeFunctions[name] && len(args) > 1:
		if attr, ok := s.module.Constant(args[1]); ok {
			s.traits |= attributeTraits[string(attr.Text)]
			s.member(args[0], string(attr.Text), false)
		} else {
			s.traits |= reflects
			s.computed(args[0])
		}
	case name == "vars" || name == "dir":
		s.traits |= reflects
	case lastName(callee) == "format" || lastName(callee) == "format_map":
		s.formatFields(callee.Child("value"))
	}
	if s.handsOn(n, v, name) {
		s.traits |= hands
	}
	s.fields(n)
}

// computed links what getattr with an unknown name may give.
func (s *scan) computed(owner *pyast.Node) {
	for _, class := range s.classesOf(owner) {
		s.link(handed, class, "")
	}
}

// formatFields links the attributes that a format string such as "{0.name}" reads.
func (s *scan) formatFields(format *pyast.Node) {
	if format == nil {
		return
	}
	text, _ := s.module.Constant(format)
	for _, field := range strings.Split(string(text.Text), "{")[1:] {
		field, _, _ = strings.Cut(field, "}")
		for _, name := range strings.Split(field, ".")[1:] {
			name = name[:strings.IndexAny(name+":", ":![")]
			s.traits |= attributeTraits[name]
			s.link(inspected, nil, name)
		}
	}
}

// handsOn reports whether a call may pass an object to code that is not the project's.
func (s *scan) handsOn(call *pyast.Node, callee project.Value, name string) bool {
	switch callee.(type) {
	case *project.Callable:
		return false
	case *project.Class:
		return false // its outside bases are dealt with where it is built
	}
	if harmless[name] || collectors[name] || attributeFunctions[name] || s.changes.old.Python.Classes[name] != nil && name != "dict" ||
		callee == nil && call.Child("func").Is("Attribute") && collectors[lastName(call.Child("func"))] {
		return false
	}
	return slices.ContainsFunc(slices.Concat(call.List("args"), call.List("keywords")), func(arg *pyast.Node) bool {
		return !arg.Is("Constant", "JoinedStr", "Compare")
	})
}

// isPlainSuper recognises super(), and super(C, self) where it surely means the same.
func (s *scan) isPlainSuper(call *pyast.Node) bool {
	def, args := call.In.Node, call.List("args")
	if !project.IsDef(def) || def.In.Kind != pyast.ClassScope || len(def.Params()) == 0 || def.Params()[0].Kind > pyast.Positional {
		return false
	}
	class := s.enclosingClass(call)
	return len(call.List("keywords")) == 0 && (len(args) == 0 && lastName(call.Child("func")) == "super" ||
		len(args) == 2 && len(class.Node.List("decorator_list"))+len(class.Node.List("keywords")) == 0 &&
			s.module.Resolve(args[0]) == project.Value(class) && project.IsReceiver(args[1]))
}

func isTypeSyntax(root *pyast.Node) bool {
	plain := true
	root.Walk(func(n *pyast.Node) bool {
		plain = plain && n.Is("Name", "Attribute", "Subscript", "Tuple", "List", "Constant")
		return plain
	})
	return plain
}

// isBound reports whether every name in a type expression surely has a value.
func (s *scan) isBound(root *pyast.Node) bool {
	bound := true
	root.Walk(func(n *pyast.Node) bool {
		if !n.Is("Name", "Attribute") {
			return true
		}
		v := s.module.Resolve(n)
		variable, isVariable := v.(project.Variable)
		bound = bound && v != nil && (!isVariable || variable.Stable)
		return false
	})
	return bound
}

// observe notes what a node that prints as it stands may reach.
func (s *scan) observe(n *pyast.Node) {
	switch n.Kind {
	case "MatchClass":
		for _, name := range n.Words("kwd_attrs") {
			s.link(inspected, nil, name)
		}
		if class, ok := s.module.Resolve(n.Child("cls")).(*project.Class); ok && len(n.List("patterns")) > 0 {
			s.link(handed, class, "")
		}
	case "YieldFrom", "Await", "MatchMapping": // they call send, throw, close, keys or get
		s.traits |= hands
	case "keyword":
		if n.Word("arg") == "exc_info" {
			s.traits |= readsMessages
		} else if n.Word("arg") == "" {
			s.link(attribute, nil, "keys")
		}
	case "Dict":
		if slices.Contains(n.List("keys"), nil) {
			s.link(attribute, nil, "keys")
		}
	case "ExceptHandler":
		s.observeUses(n, n.Binds())
	}
}

func (s *scan) observeExit(def *pyast.Node) {
	for i, param := range def.Params()[1:] {
		if i > 0 || param.Kind == pyast.VarPositional {
			s.observeUses(def, param.Name)
		}
	}
}

// observeUses notes whether code may read the message of the exception in a variable.
func (s *scan) observeUses(code *pyast.Node, name string) {
	code.Walk(func(n *pyast.Node) bool {
		if n.Is("Name") && n.Word("id") == name && n.Word("ctx") == "Load" && !s.ignoresMessage(n) {
			s.traits |= readsMessages
		}
		return true
	})
}

func (s *scan) ignoresMessage(use *pyast.Node) bool {
	parent := s.module.Parent(use)
	if parent.Is("Raise") || lastName(parent) == "errno" || parent.Is("Compare") && strings.HasPrefix(parent.Word("ops"), "Is") ||
		parent.Is("Call") && (lastName(parent.Child("func")) == "isinstance" || lastName(parent.Child("func")) == "type") {
		return true
	}
	for parent.Is("FormattedValue", "JoinedStr", "BinOp", "Tuple") || parent.Is("Call") && set("str repr format")[lastName(parent.Child("func"))] {
		parent = s.module.Parent(parent)
	}
	if !parent.Is("Call") || !s.module.Parent(parent).Is("Raise") || len(parent.List("args")) != 1 {
		return false
	}
	switch class := s.module.Resolve(parent.Child("func")).(type) {
	case project.External:
		return strings.HasPrefix(class.Name, "builtins.") && strings.HasSuffix(class.Name, "Error")
	case *project.Class:
		own, certain := class.Lookup("__init__")
		return own == nil && certain
	}
	return false
}
