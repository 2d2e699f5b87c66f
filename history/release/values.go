package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// form is a value in normal form: constants are computed, and names give way to what they mean.
type form struct {
	kind  formKind
	head  string // a constant's text, a container's type, an object's name, or a kind of syntax
	parts []form

	syntax     pyast.Kind // of an opaque expression
	fromTyping bool       // it is a name from the typing module, or a call of one
}

// value is an expression of a module, with its form.
type value struct {
	form
	module *project.Module
	node   *pyast.Node
}

func (v *version) valueOf(m *project.Module, n *pyast.Node) value {
	return value{v.formOf(m, n, 0), m, n}
}

type formKind int

const (
	opaque     formKind = iota // an expression whose value is not known
	constant                   // with no parts
	container                  // a tuple, list, set or dict, or one of a dict's items
	named                      // a function, class, module or enum member
	private                    // a private function or class, which may only have been renamed
	thirdParty                 // a name from another library, which may be an alias
)

// maxAliasDepth bounds a chain of names that stand for names.
const maxAliasDepth = 8

func (f form) isData() bool { return f.kind == constant || f.kind == container }
func (f form) isCall() bool { return f.syntax == pyast.Call }
func (f form) isNone() bool { return f.kind == constant && f.head == "None" }

func (f form) String() string {
	if f.kind == constant {
		return f.head
	}
	return fmt.Sprint(f.head, f.parts)
}

func containerOf(kind string, parts []form) form {
	if kind == "set" || kind == "frozenset" || kind == "dict" {
		distinct := byText(parts)
		parts = nil
		for _, text := range slices.Sorted(maps.Keys(distinct)) {
			parts = append(parts, distinct[text])
		}
	}
	return form{kind: container, head: kind, parts: parts}
}

// byText keeps the first of the forms that read alike.
func byText(forms []form) map[string]form {
	distinct := map[string]form{}
	for _, f := range slices.Backward(forms) {
		distinct[f.String()] = f
	}
	return distinct
}

func constantForm(value pyval.Value) form {
	if value.Kind != pyval.KindTuple && value.Kind != pyval.KindFrozenSet {
		return form{kind: constant, head: value.String()}
	}
	var parts []form
	for _, item := range value.Items {
		parts = append(parts, constantForm(item))
	}
	return containerOf(string(value.Kind), parts)
}

func isVersion(n *pyast.Node) bool { return versionName.MatchString(n.LastName()) }

// expression is a node of a module, and how many names have been followed to get to it.
type expression struct {
	module *project.Module
	node   *pyast.Node
	depth  int
}

func (v *version) formOf(m *project.Module, n *pyast.Node, depth int) form {
	return v.forms.Get(expression{m, n, depth}, func() form { return v.readForm(m, n, depth) })
}

func (v *version) readForm(m *project.Module, n *pyast.Node, depth int) form {
	switch {
	case n == nil:
		return form{}
	case n.Is(pyast.Constant):
		return constantForm(*n.Literal)
	case isVersion(n):
		return form{head: "version"}
	case n.Is(pyast.Name, pyast.Attribute):
		if f, ok := v.nameForm(m, n, depth); ok {
			return f
		}
	}
	isDisplay := n.Is(pyast.List, pyast.Set, pyast.Dict, pyast.Tuple)
	isExpression := !n.Is(pyast.Keyword, pyast.Comprehension, pyast.Arguments, pyast.Arg)
	if isExpression && !isDisplay && !n.Any(isVersion) {
		if c, ok := m.Constant(n); ok {
			return constantForm(c.Value)
		}
	}
	forms := func(nodes []*pyast.Node) (all []form) {
		for _, part := range nodes {
			all = append(all, v.formOf(m, part, depth))
		}
		return all
	}
	unpacks := slices.ContainsFunc(n.Elts(), func(e *pyast.Node) bool { return e.Is(pyast.Starred) })
	switch {
	case n.Is(pyast.List, pyast.Tuple, pyast.Set) && !unpacks:
		return containerOf(strings.ToLower(n.Kind.String()), forms(n.Elts()))
	case n.Is(pyast.Dict) && !slices.Contains(n.Keys(), nil):
		var items []form
		for i, key := range n.Keys() {
			items = append(items, containerOf("item", forms([]*pyast.Node{key, n.Values()[i]})))
		}
		return containerOf("dict", items)
	case n.Is(pyast.Call):
		return callForm(v.formOf(m, n.Func(), depth), forms(n.Args()), forms(n.Keywords()))
	case n.Is(pyast.Keyword):
		return containerOf("item", []form{constantForm(pyval.Str(n.ArgName())), v.formOf(m, n.Value(), depth)})
	}
	f := form{head: n.Kind.String(), syntax: n.Kind}
	for _, field := range n.Fields {
		f.head += fmt.Sprint(" ", field.Name, field.Words)
		f.parts = append(f.parts, forms(field.Nodes)...)
	}
	return f
}

// callForm reads dict(a=1), set([1]) and the like as displays.
func callForm(callee form, args, keywords []form) form {
	kind, builtin := strings.CutPrefix(callee.head, "builtins.")
	spread := slices.ContainsFunc(keywords, func(item form) bool { return item.parts[0].head == "''" })
	switch {
	case !builtin || spread:
	case kind == "dict" && len(args) == 0:
		return containerOf(kind, keywords)
	case !slices.Contains([]string{"list", "tuple", "set", "frozenset"}, kind):
	case len(args) == 0:
		return containerOf(kind, nil)
	case args[0].kind == container && args[0].head != "dict":
		return containerOf(kind, slices.Clone(args[0].parts))
	}
	keywords = slices.DeleteFunc(keywords, func(item form) bool { return item.parts[0].head == "'doc'" })
	return form{
		head: "call " + callee.String(), parts: append(args, containerOf("dict", keywords).parts...),
		syntax: pyast.Call, fromTyping: callee.fromTyping && !callee.isCall(),
	}
}

func (v *version) nameForm(m *project.Module, n *pyast.Node, depth int) (form, bool) {
	d, found := likely.Resolve(m, n)
	switch {
	case !found || depth > maxAliasDepth || d.Kind == likely.Property || d.Instance:
		return form{}, false
	case d.Kind == likely.External:
		return v.externalForm(m, n, d.Origin), true
	case d.Kind != likely.Attribute && project.IsPrivate(d.OriginName()):
		return form{kind: private, head: d.OriginName()}, true
	case d.Kind != likely.Attribute:
		return form{kind: named, head: d.OriginName()}, true
	case d.IsEnumMember() && n.In != d.Node.In:
		return form{kind: named, head: qualified(d)}, true
	case d.Value == nil || !d.KeepsValue():
		return form{head: d.OriginName()}, true
	}
	return v.formOf(d.Module, d.Value, depth+1), true
}

// externalForm returns the form of a name from outside the project.
func (v *version) externalForm(m *project.Module, n *pyast.Node, origin string) form {
	if c, ok := m.Constant(n); ok {
		return constantForm(c.Value)
	}
	f := form{kind: thirdParty, head: origin}
	if class := v.project.StandardClass(origin); class != nil {
		f = form{kind: named, head: class.Ancestors[0]}
	}
	library, _, _ := strings.Cut(f.head, ".")
	f.fromTyping = library == "typing" || library == "typing_extensions"
	return f
}

type relation int

const (
	same relation = iota
	unknown
	different
)

// compareForms compares two values. Two calls of one function differ if their arguments do.
func compareForms(a, b form) relation {
	if a.kind == b.kind && a.head == b.head && len(a.parts) == len(b.parts) {
		found := same
		for i := range a.parts {
			found = max(found, compareForms(a.parts[i], b.parts[i]))
		}
		// x + 1 and y + 2 may be equal, and so may two sets whose unknown items are in another order.
		isOperation := a.kind == opaque && !a.isCall()
		hasUnknownOrder := a.isUnordered() && (!a.isKnown() || !b.isKnown())
		if found == different && (isOperation || hasUnknownOrder) {
			return unknown
		}
		return found
	}
	isObject := func(f form) bool { return f.isCall() || f.kind == thirdParty }
	mayBeAnything := func(f form) bool { return f.kind == opaque || f.kind == thirdParty }
	switch {
	case a.isNone() && isObject(b) || b.isNone() && isObject(a):
		return different
	case a.kind == thirdParty && b.kind == thirdParty && ownerOf(a.head) == ownerOf(b.head):
		return different
	case mayBeAnything(a) || mayBeAnything(b) || a.kind == private && !b.isData():
		return unknown
	}
	return different
}

// ownerOf returns what a dotted name is an attribute of.
func ownerOf(dotted string) string { return strings.TrimSuffix(dotted, syntax.LastPart(dotted)) }

func (f form) isUnordered() bool { return f.head == "set" || f.head == "frozenset" }

func (f form) isKnown() bool {
	isUnknown := func(part form) bool { return !part.isKnown() }
	return (f.isData() || f.kind == named) && !slices.ContainsFunc(f.parts, isUnknown)
}

// onlyGainedItems reports whether a set or dict has only gained items.
func onlyGainedItems(before, after form) bool {
	if before.head != after.head || before.kind != container || !before.isUnordered() && before.head != "dict" {
		return false
	}
	items := byText(after.parts)
	isLost := func(item form) bool { return compareForms(item, items[item.String()]) != same }
	return !slices.ContainsFunc(before.parts, isLost)
}
