package edits

import (
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file decides which of its class's methods a use of an instance may run.

// instance notes a use of a variable that holds an instance of a class, or a container of them, or the class.
func (s *scan) instance(n *pyast.Node, class *project.Class) {
	parent, receiver := s.module.Parent(n), project.IsReceiver(n)
	specials, exact := s.specialsFor(n)
	switch role := s.role(n); {
	case parent.LastName() == "__class__" && s.role(parent) != tested,
		parent.Is("Call") && parent.Child("func").LastName() == "type" && s.role(parent) >= called, role == called:
		s.link(built, class, "")
		s.link(loose, class, "")
	case role == tested && receiver:
		s.link(defined, class, "")
		for _, hook := range attributeHooks {
			s.link(inherited, class, hook)
		}
	case exact && receiver && !isReassigned(n):
		s.link(related, class, "")
		for name := range strings.FieldsSeq(specials) {
			if name != "__getitem__" || !strings.HasSuffix(specials, iterating) || !hasIterator(class) {
				s.link(inherited, class, name)
			}
		}
	case role == kept || !receiver && parent.Is("Subscript", "For", "comprehension"):
		s.link(loose, class, "")
		if receiver && s.module.Defined(n.In.Owner(n.Word("id")).Node).(*project.Callable).Binding != project.Method {
			s.link(built, class, "")
		}
	default:
		s.link(known, class, "")
	}
}

const (
	testing   = "__bool__ __len__"
	iterating = "__iter__ __getitem__ __len__ __length_hint__"
)

var (
	subscripting = map[string]string{"Load": "__getitem__", "Store": "__getitem__ __setitem__", "Del": "__delitem__"}
	// firstArguments gives the special methods that a builtin calls on its first argument.
	firstArguments = map[string]string{
		"id": "", "type": "", "callable": "", "len": "__len__", "bool": testing, "repr": "__repr__", "hash": "__hash__",
		"list": iterating, "tuple": iterating, "set": iterating, "frozenset": iterating, "sorted": iterating, "iter": iterating,
		"enumerate": iterating, "any": iterating, "all": iterating, "sum": iterating, "reversed": iterating + " __reversed__",
	}
)

// hasIterator reports whether a class surely defines __iter__, so that iterating never falls back on __getitem__.
func hasIterator(class *project.Class) bool {
	method, certain := class.Lookup("__iter__")
	return certain && method != nil
}

// specialsFor returns the special methods that the code around an expression calls on it, if it does nothing else with it.
func (s *scan) specialsFor(n *pyast.Node) (names string, exact bool) {
	parent := s.module.Parent(n)
	switch ops := strings.Join(parent.Words("ops"), " "); {
	case parent.Is("Subscript") && parent.Child("value") == n:
		return subscripting[parent.Word("ctx")], true
	case parent.Child("test") == n || parent.Word("op") == "Not":
		return testing, true
	case parent.Child("iter") == n && !parent.Is("AsyncFor") && parent.Word("is_async") != "1":
		return iterating, true
	case ops == "Is" || ops == "IsNot":
		return "", true
	case (ops == "In" || ops == "NotIn") && parent.Child("left") != n:
		return "__contains__ " + iterating, true
	case parent.Is("Call") && parent.Child("args") == n:
		name, _ := strings.CutPrefix(project.ExternalName(s.module.Resolve(parent.Child("func"))), "builtins.")
		names, exact = firstArguments[name]
		return names, exact && (len(parent.List("args")) == 1 || name == "enumerate" || name == "sum") && (name != "type" || s.role(parent) < called)
	}
	return "", false
}

// selfContained holds the methods of the builtin containers that call none of their own object's.
var selfContained = pyast.Names(`__setitem__ __delitem__ __contains__ __len__ __iter__ __reversed__ get pop popitem setdefault clear keys values
	items append insert remove index count add discard`)

// outsideMember notes what a method that a class takes from outside the project may call on the instance.
// Only super() finds one that the project overrides.
func (s *scan) outsideMember(class *project.Class, name string, bySuper bool) {
	if slices.Contains(attributeHooks, name) || classData[name] {
		return
	}
	for _, heir := range append([]*project.Class{class}, class.Subclasses()...) {
		if own, _ := heir.Lookup(name); own != nil && !bySuper || !heir.InheritsFromOutside(name) {
			continue
		}
		order, certain := heir.MRO()
		plain := certain && !slices.ContainsFunc(order, func(entry project.Value) bool {
			return project.ExternalName(entry) != "" &&
				!project.IsExternal(entry, "builtins.object", "builtins.dict", "builtins.list", "builtins.set", "builtins.tuple", "typing.Generic")
		})
		switch {
		case plain && name == "__getitem__":
			s.link(inherited, class, "__missing__")
		case slices.ContainsFunc(s.ledger.family(heir), callsBack):
			s.link(handed, class, "")
		case !constructors[name] && (!plain || !selfContained[name]):
			s.link(known, class, "")
		}
	}
}

// relatives links the statements of the classes that make up an instance, and the hooks that any attribute may meet.
func (s *scan) relatives(class *project.Class) {
	for _, relative := range s.sharedFamily(class) {
		s.link(defined, relative, "")
		if relative.Kind == project.OpaqueClass { // any special method may be another name for any other
			s.link(known, class, "")
		}
	}
	for _, hook := range attributeHooks {
		s.link(inherited, class, hook)
	}
}

// sharedFamily leaves out the relatives that only one side has. Their instances are reached where they are built.
func (s *scan) sharedFamily(class *project.Class) []*project.Class {
	return slices.DeleteFunc(slices.Clone(s.ledger.family(class)), func(relative *project.Class) bool {
		return relative != class && s.ledger.both(relative)[1-s.ledger.side(relative.Module)] == nil
	})
}

// lends notes the arguments of a call to unknown code that are fields of the receiver.
func (s *scan) lends(call *pyast.Node) {
	for _, arg := range slices.Concat(call.List("args"), call.List("keywords")) {
		if arg.Is("keyword") {
			arg = arg.Child("value")
		}
		if arg.Is("Attribute") && project.IsReceiver(arg.Child("value")) {
			s.link(lent, s.classesOf(arg.Child("value"))[0], arg.Word("attr"))
		}
	}
}

// lentField links all the methods of the instances that a class keeps under a name.
func (s *scan) lentField(class *project.Class, name string) {
	held := s.ledger.newScan(s.module, nil)
	for _, relative := range s.ledger.family(class) {
		held.storedUnder(relative, name)
		for _, stmt := range s.ledger.members(relative)[name] {
			for _, declared := range classesIn(relative.Module.Annotation(stmt.Child("annotation"))) {
				held.link(known, declared, "")
			}
		}
	}
	for _, u := range held.edges {
		if u.kind == known {
			s.link(handed, u.subject(), "")
		}
	}
}

// lowered links what a callable reaches in ways that an encoding of its body does not show: through what its
// receiver meets, through the libraries that its module has set up, and through what extends it.
// It reports whether the callable lets any instance go.
func (s *scan) lowered(callable *project.Callable) (letsGo bool) {
	body := s.ledger.scanOf(callable)
	s.traits |= body.traits
	for _, u := range body.edges {
		switch u.kind {
		case loose, handed:
			letsGo = true
			s.link(known, u.subject(), "")
		case inherited:
			if project.IsSpecial(u.name) {
				s.edges = append(s.edges, u)
			}
		case known, related, lent, settings, extended, spelled:
			s.edges = append(s.edges, u)
		}
	}
	return letsGo
}
