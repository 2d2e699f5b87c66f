package edits

import (
	"maps"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file describes a class statement, and what it binds to each name.

func (s *scan) classStatement(class *project.Class) {
	node, members := class.Node, s.ledger.members(class)
	s.write("class", node.Word("name"))
	for _, base := range node.List("bases") {
		if base.Is("Subscript") && class.Kind != project.OpaqueClass {
			s.hidden[annotations] += spelling(base)
			base = base.Child("value")
		}
		if !project.IsExternal(s.module.Resolve(base), "builtins.object") {
			s.node(base)
		}
	}
	s.nodes(node.List("keywords"))
	unknown := s.decorators(node) || class.Kind == project.OpaqueClass
	s.nodes(members[""])
	s.hidden[docs], s.hidden[ownName] = docstring(node), class.Module.Name
	for _, stmt := range node.List("body") {
		if stmt.Is("AnnAssign") {
			s.hidden[annotations] += stmt.Child("target").LastName()
			s.annotation(stmt.Child("annotation"))
		}
	}
	if unknown {
		s.write(s.hidden[annotations])
		if len(node.List("decorator_list"))+len(node.List("keywords")) > 0 {
			s.write(s.hidden[docs])
		}
	}
	s.recordFields(class)
	for _, name := range []string{"__slots__", "__init_subclass__", "__class_getitem__"} {
		s.link(member, class, name)
	}
	s.interfaceOf(class)
	for _, patch := range class.Patches("") {
		s.writer(patch, trail{})
	}
	if !isTopLevel(class) {
		return
	}
	// Other attributes that are set from outside are found by their names, when something reads them.
	for _, use := range s.module.Uses(class.Name) {
		parent := use.Module.Parent(use.Node)
		if parent.Is("Attribute") && (parent.Word("ctx") != "Load" && project.IsSpecial(parent.LastName()) || parent.LastName() == "register") ||
			parent.Child("args") == use.Node && (parent.Child("func").LastName() == "setattr" || parent.Child("func").LastName() == "delattr") {
			s.writer(use, trail{})
		}
	}
}

// interfaceOf prints the members that decide whether a class can be built, or what counts as an instance of a protocol.
func (s *scan) interfaceOf(class *project.Class) {
	members := s.ledger.members(class)
	protocol := slices.ContainsFunc(class.Bases, func(base project.Value) bool { return strings.HasSuffix(project.ExternalName(base), ".Protocol") })
	order, _ := class.MRO()
	for _, name := range slices.Sorted(maps.Keys(members)) {
		required := slices.ContainsFunc(order, func(entry project.Value) bool {
			if ancestor, ok := entry.(*project.Class); ok {
				return slices.ContainsFunc(s.ledger.members(ancestor)[name], isAbstract)
			}
			return strings.HasPrefix(project.ExternalName(entry), "collections.abc.") && class.InheritsFromOutside(name) && name != "__init__" && name != "__repr__"
		})
		if name != "" && (protocol || required) {
			s.write(name, slices.ContainsFunc(members[name], isAbstract))
		}
	}
}

func isAbstract(def *pyast.Node) bool {
	return slices.ContainsFunc(def.List("decorator_list"), func(d *pyast.Node) bool { return strings.HasPrefix(d.LastName(), "abstract") })
}

// recordFields prints the statements from which something other than Python itself builds a class.
func (s *scan) recordFields(class *project.Class) {
	if class.Kind == project.PlainClass && !s.hasSubclassHook(class) {
		return
	}
	for _, stmt := range class.Statements() {
		if n := stmt.Node; n.Is("AnnAssign") {
			text := spelling(n.Child("annotation"))
			s.write(n.Child("target").LastName(), strings.Contains(text, "ClassVar"), strings.Contains(text, "InitVar"), strings.Contains(text, "KW_ONLY"))
			s.node(n)
		} else if !project.IsDef(n) {
			s.node(n)
		} else if class.Kind == project.Enum && strings.HasPrefix(n.Binds(), "_") && strings.HasSuffix(n.Binds(), "_") {
			s.link(member, class, n.Binds())
		}
	}
}

func (s *scan) hasSubclassHook(class *project.Class) bool {
	hook, _ := class.Lookup("__init_subclass__")
	return hook != nil
}

func (s *scan) classMember(class *project.Class, name string) {
	onlyDefs := true
	for _, stmt := range s.ledger.members(class)[name] {
		if project.IsDef(stmt) {
			if def := s.module.Defined(stmt).(*project.Callable); !isOverload(stmt) {
				s.link(runs, def, "")
				// A def that was added or removed is reported as itself, unless it moved here or had another name.
				if other, ok := s.ledger.both(def)[1-s.ledger.side(s.module)].(*project.Callable); ok && (other.Class == nil || s.ledger.key(other.Class) != s.ledger.key(class) || other.Node.Binds() != name) {
					s.write("moved")
				}
			}
			continue
		}
		onlyDefs = false
		s.node(stmt)
		for _, declared := range classesIn(s.module.Annotation(stmt.Child("annotation"))) {
			s.link(known, declared, "")
		}
	}
	if v, _ := class.Lookup(name); onlyDefs || isConstant(v) || namesOperator(name) || !holdsContainer(s.ledger.members(class)[name]) {
		return
	}
	seen := trail{}
	for _, m := range s.module.Project.Mentioning(class.Node.Word("name")) {
		for _, use := range m.Attributes(name) {
			if use.Word("ctx") == "Load" {
				s.mutator(project.Site{Module: m, Node: use}, seen)
			}
		}
	}
}

// namesOperator reports whether a name is that of a special method of the builtins, so that it holds a function and no state.
func namesOperator(name string) bool {
	word, special := strings.TrimSuffix(strings.TrimPrefix(name, "__"), "__"), project.IsSpecial(name)
	return special && (operatorWords[word] || strings.ContainsAny(word[:1], "ri") && operatorWords[word[1:]])
}

var operatorWords = pyast.Names(`add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor neg pos abs invert eq ne lt le gt ge
	hash bool len iter next reversed contains getitem setitem delitem call str repr bytes format int float index enter exit`)

func holdsContainer(statements []*pyast.Node) bool {
	return slices.ContainsFunc(statements, func(n *pyast.Node) bool {
		value := n.Child("value")
		return value != nil && !value.Is("Constant", "Lambda") && (!value.Is("Call") || value.Child("func").LastName() != "field")
	})
}

func isConstant(v project.Value) bool {
	_, ok := v.(project.Const)
	return ok
}
