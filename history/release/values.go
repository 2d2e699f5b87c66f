package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// form is a value without its spelling: constants are computed, and names give way to what they mean.
type form struct {
	sort  sort
	head  string // a constant's text, a container's type, an object's name, or a kind of syntax
	parts []form
}

type sort int

const (
	opaque    sort = iota // an expression whose value is not known
	constant              // with no parts
	container             // a tuple, list, set or dict, or one of a dict's items
	named                 // a function, class, module or enum member
	private               // a private function or class, which may only have been renamed
	outside               // a name from another library, which may be an alias
)

// mostDepth bounds a chain of names that stand for names.
const mostDepth = 8

func (f form) isData() bool { return f.sort == constant || f.sort == container }

func (f form) String() string {
	if f.sort == constant {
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
	return form{container, kind, parts}
}

// byText keeps the first of the forms that read alike.
func byText(forms []form) map[string]form {
	distinct := map[string]form{}
	for _, f := range slices.Backward(forms) {
		distinct[f.String()] = f
	}
	return distinct
}

func valueForm(value pyval.Value) form {
	if value.Kind != pyval.KindTuple && value.Kind != pyval.KindFrozenSet {
		return form{sort: constant, head: value.String()}
	}
	var parts []form
	for _, item := range value.Items {
		parts = append(parts, valueForm(item))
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
		return valueForm(*n.Literal)
	case isVersion(n):
		return form{head: "version"}
	case n.Is(pyast.Name, pyast.Attribute):
		if f, ok := v.nameForm(m, n, depth); ok {
			return f
		}
	}
	if !n.Is(pyast.List, pyast.Set, pyast.Dict, pyast.Tuple, pyast.Keyword, pyast.Comprehension, pyast.Arguments, pyast.Arg) && !n.Any(isVersion) {
		if c, ok := m.Constant(n); ok {
			return valueForm(c.Value)
		}
	}
	forms := func(nodes []*pyast.Node) (all []form) {
		for _, part := range nodes {
			all = append(all, v.formOf(m, part, depth))
		}
		return all
	}
	switch {
	case n.Is(pyast.List, pyast.Tuple, pyast.Set) && !slices.ContainsFunc(n.Elts(), func(e *pyast.Node) bool { return e.Is(pyast.Starred) }):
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
		return containerOf("item", []form{valueForm(pyval.Str(n.ArgName())), v.formOf(m, n.Value(), depth)})
	}
	f := form{head: n.Kind.String()}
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
	case args[0].sort == container && args[0].head != "dict":
		return containerOf(kind, slices.Clone(args[0].parts))
	}
	keywords = slices.DeleteFunc(keywords, func(item form) bool { return item.parts[0].head == "'doc'" })
	return form{head: "call " + callee.String(), parts: append(args, containerOf("dict", keywords).parts...)}
}

func (v *version) nameForm(m *project.Module, n *pyast.Node, depth int) (form, bool) {
	d, found := likely.Resolve(m, n)
	switch {
	case !found || depth > mostDepth || d.Kind == likely.Property || d.Instance:
		return form{}, false
	case d.Kind == likely.External:
		if c, ok := m.Constant(n); ok {
			return valueForm(c.Value), true
		} else if class := v.project.StandardClass(d.Origin); class != nil {
			return form{sort: named, head: class.Ancestors[0]}, true
		}
		return form{sort: outside, head: d.Origin}, true
	case d.Kind != likely.Attribute && project.IsPrivate(d.Name()):
		return form{sort: private, head: d.Name()}, true
	case d.Kind != likely.Attribute:
		return form{sort: named, head: d.Name()}, true
	case d.IsEnumMember() && n.In != d.Node.In:
		return form{sort: named, head: qualified(d)}, true
	case d.Value == nil || !d.KeepsValue():
		return form{head: d.Name()}, true
	}
	return v.formOf(d.Module, d.Value, depth+1), true
}

type relation int

const (
	same relation = iota
	unknown
	different
)

// relate compares two values. Two calls of one function differ if their arguments do.
func relate(a, b form) relation {
	if a.sort == b.sort && a.head == b.head && len(a.parts) == len(b.parts) {
		found := same
		for i := range a.parts {
			found = max(found, relate(a.parts[i], b.parts[i]))
		}
		if found == different && (a.sort == opaque && !strings.HasPrefix(a.head, "call ") || a.isUnordered() && (!a.isKnown() || !b.isKnown())) {
			return unknown
		}
		return found
	}
	isNone, isMade := func(f form) bool { return f.head == "None" }, func(f form) bool { return strings.HasPrefix(f.head, "call ") }
	switch {
	case isNone(a) && (isMade(b) || b.sort == outside) || isNone(b) && (isMade(a) || a.sort == outside):
		return different
	case a.sort == outside && b.sort == outside && ownerOf(a.head) == ownerOf(b.head):
		return different
	case a.sort == opaque || b.sort == opaque || a.sort == outside || b.sort == outside || a.sort == private && !b.isData():
		return unknown
	}
	return different
}

// ownerOf returns what a dotted name is an attribute of.
func ownerOf(dotted string) string { return strings.TrimSuffix(dotted, likely.LastPart(dotted)) }

func (f form) isUnordered() bool { return f.head == "set" || f.head == "frozenset" }

func (f form) isKnown() bool {
	return (f.isData() || f.sort == named) && !slices.ContainsFunc(f.parts, func(part form) bool { return !part.isKnown() })
}

// grew reports whether a set or dict has only gained items.
func grew(before, after form) bool {
	if before.head != after.head || before.sort != container || !before.isUnordered() && before.head != "dict" {
		return false
	}
	items := byText(after.parts)
	return !slices.ContainsFunc(before.parts, func(item form) bool { return relate(item, items[item.String()]) != same })
}
