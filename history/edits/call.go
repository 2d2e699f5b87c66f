package edits

import (
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file decides what calls and handlers may reach besides the names in them.

var (
	attributeFunctions = pyast.Names("getattr hasattr setattr delattr")
	// collectors take objects in, and call only their special methods.
	collectors = pyast.Names(`list tuple set frozenset sorted reversed min max sum any all zip enumerate iter next range map filter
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
	case name == "typing.cast" && len(args) == 2 && len(n.List("keywords")) == 0 && !args[1].Is("Starred") && s.module.IsSureType(args[0]):
		s.node(args[1])
		return
	case attributeFunctions[name] && len(args) > 1:
		if _, ok := s.module.Constant(args[1]); ok {
			s.access(n)
		} else {
			s.traits |= reflects
			s.computed(args[0])
		}
	case name == "vars" || name == "dir":
		s.traits |= reflects
	case callee.LastName() == "format" || callee.LastName() == "format_map":
		s.formatFields(callee.Child("value"))
	}
	if s.handsOn(n, v, name) {
		s.traits |= hands
		s.lends(n)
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
	if harmless[name] || collectors[name] || attributeFunctions[name] || s.ledger.old.Python.Classes[name] != nil && name != "dict" ||
		callee == nil && call.Child("func").Is("Attribute") && collectors[call.Child("func").LastName()] {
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
	return len(call.List("keywords")) == 0 && (len(args) == 0 && call.Child("func").LastName() == "super" ||
		len(args) == 2 && len(class.Node.List("decorator_list"))+len(class.Node.List("keywords")) == 0 &&
			s.module.Resolve(args[0]) == project.Value(class) && project.IsReceiver(args[1]))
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
	case "Set":
		if !s.module.Parent(n).Is("Compare") { // it decides the order
			s.write(n.IsFolded())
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
	if parent.Is("Raise") || parent.LastName() == "errno" || parent.Is("Compare") && strings.HasPrefix(parent.Word("ops"), "Is") ||
		parent.Is("Call") && (parent.Child("func").LastName() == "isinstance" || parent.Child("func").LastName() == "type") {
		return true
	}
	for parent.Is("FormattedValue", "JoinedStr", "BinOp", "Tuple") || parent.Is("Call") && pyast.Names("str repr format")[parent.Child("func").LastName()] {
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
