package release

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
	"asbefore/internal/pyval"
	"asbefore/internal/surface"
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
		slices.SortStableFunc(parts, func(a, b form) int { return strings.Compare(a.String(), b.String()) })
		parts = slices.CompactFunc(parts, func(a, b form) bool { return a.String() == b.String() })
	}
	return form{container, kind, parts}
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

func isVersion(n *pyast.Node) bool { return versionName.MatchString(surface.LastName(n)) }

func (v *version) formOf(m *project.Module, n *pyast.Node, depth int) form {
	switch {
	case n == nil:
		return form{}
	case n.Is("Constant"):
		return valueForm(*n.Value)
	case isVersion(n):
		return form{head: "version"}
	case n.Is("Name", "Attribute"):
		if f, ok := v.nameForm(m, n, depth); ok {
			return f
		}
	}
	if !n.Is("List", "Set", "Dict", "Tuple", "keyword", "comprehension", "arguments", "arg") && !has(n, isVersion) {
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
	case n.Is("List", "Tuple", "Set") && !slices.ContainsFunc(n.List("elts"), func(e *pyast.Node) bool { return e.Is("Starred") }):
		return containerOf(strings.ToLower(n.Kind), forms(n.List("elts")))
	case n.Is("Dict") && !slices.Contains(n.List("keys"), nil):
		var items []form
		for i, key := range n.List("keys") {
			items = append(items, containerOf("item", forms([]*pyast.Node{key, n.List("values")[i]})))
		}
		return containerOf("dict", items)
	case n.Is("Call"):
		return callForm(v.formOf(m, n.Child("func"), depth), forms(n.List("args")), forms(n.List("keywords")))
	case n.Is("keyword"):
		return containerOf("item", []form{valueForm(pyval.Str(n.Word("arg"))), v.formOf(m, n.Child("value"), depth)})
	}
	f := form{head: n.Kind}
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
	d, found := v.Resolve(m, n)
	switch {
	case !found || depth > mostDepth || d.Kind == surface.Property || d.Instance:
		return form{}, false
	case d.Kind == surface.External:
		if c, ok := m.Constant(n); ok {
			return valueForm(c.Value), true
		} else if class := v.project.StandardClass(d.Origin); class != nil {
			return form{sort: named, head: class.Ancestors[0]}, true
		}
		return form{sort: outside, head: d.Origin}, true
	case d.Kind != surface.Attribute && project.IsPrivate(lastPart(d.Origin)):
		return form{sort: private, head: lastPart(d.Origin)}, true
	case d.Kind != surface.Attribute:
		return form{sort: named, head: lastPart(d.Origin)}, true
	case isEnum(d.Node.In.Node) && n.In != d.Node.In:
		return form{sort: named, head: qualified(d)}, true
	case d.Value == nil || !settled(d):
		return form{head: lastPart(d.Origin)}, true
	}
	return v.formOf(d.Module, d.Value, depth+1), true
}

func isEnum(class *pyast.Node) bool {
	return slices.ContainsFunc(class.List("bases"), func(base *pyast.Node) bool {
		return strings.HasSuffix(surface.LastName(base), "Enum") || strings.HasSuffix(surface.LastName(base), "Flag")
	})
}

// settled reports whether the code around an attribute's assignment leaves it alone, so that its value is the one written.
func settled(d surface.Definition) bool {
	name, stores, changed := lastPart(d.Origin), 0, false
	around := d.Node.In.Node
	around.Walk(func(n *pyast.Node) bool {
		if surface.LastName(n) == name && n.Is("Attribute") == d.Instance {
			holder := d.Module.Parent(n)
			if n.Word("ctx") == "Store" && (!holder.Is("AnnAssign") || holder.Child("value") != nil) {
				stores++
			}
			call := d.Module.Parent(holder)
			changed = changed || holder.Is("Subscript", "Attribute") && holder.Child("value") == n &&
				(holder.Word("ctx") != "Load" || call.Is("Call") && d.Module.Parent(call).Is("Expr"))
		}
		return n == around || !project.IsDef(n) && !n.Is("ClassDef")
	})
	return stores <= 1 && !changed
}

// setOnClass reports whether its module assigns a class attribute again, on cls or by the class's name.
func setOnClass(d surface.Definition) bool {
	class := d.Node.In.Node
	return class.Is("ClassDef") && assignsOnClass(d.Module, class, lastPart(d.Origin))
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
func ownerOf(dotted string) string { return strings.TrimSuffix(dotted, lastPart(dotted)) }

func (f form) isUnordered() bool { return f.head == "set" || f.head == "frozenset" }

func (f form) isKnown() bool {
	return (f.isData() || f.sort == named) && !slices.ContainsFunc(f.parts, func(part form) bool { return !part.isKnown() })
}

// grew reports whether a set or dict has only gained items.
func grew(before, after form) bool {
	return before.head == after.head && (before.isUnordered() || before.head == "dict") && before.sort == container &&
		!slices.ContainsFunc(before.parts, func(item form) bool {
			return !slices.ContainsFunc(after.parts, func(other form) bool { return relate(item, other) == same })
		})
}

func (a *assessment) compareValues(o *surface.Object, now surface.Definition) {
	if o.Value == nil || now.Value == nil || versionName.MatchString(lastPart(o.Name)) || isField(o.Definition) ||
		o.Parent.Kind == surface.Module && project.IsSpecial(lastPart(o.Name)) {
		return
	}
	before, after := a.old.formOf(o.Module, o.Value, 0), a.new.formOf(now.Module, now.Value, 0)
	found := relate(before, after)
	switch plain := settled(o.Definition) && settled(now) && !setOnClass(o.Definition) && !setOnClass(now); {
	case found == same || isType(before) || isType(after):
	case (o.Instance || now.Instance) && (!plain || !before.isKnown() || !after.isKnown()): // the constructor's verdict speaks for it
	case found == unknown || !plain:
		a.doubts(now)
	case grew(before, after):
		a.adds(o, "[...]")
	default:
		a.breaks(o, now, attributeValue, "its value %s", change(o.Module, o.Value, now.Module, now.Value, before, after))
	}
}

// isType recognises a type alias or a type variable.
func isType(f form) bool {
	if f.sort == opaque && !strings.HasPrefix(f.head, "call ") && len(f.parts) > 0 {
		return slices.ContainsFunc(f.parts, isType) || strings.HasPrefix(f.head, "Subscript") && f.parts[0].sort == named
	}
	return strings.HasPrefix(strings.TrimPrefix(f.head, "call "), "typing")
}

// mostShown is how many characters of a value are quoted.
const mostShown = 60

// change says how a value changed: as it is written, or else as it is computed.
func change(oldModule *project.Module, oldNode *pyast.Node, newModule *project.Module, newNode *pyast.Node, before, after form) string {
	was, is := written(oldModule, oldNode), written(newModule, newNode)
	if before.sort == constant && after.sort == constant && (was == is || oldNode.Is("Name", "Attribute") || newNode.Is("Name", "Attribute")) {
		was, is = before.head, after.head
	}
	if was == is {
		return "is still " + short(was, 0) + ", which now means something else"
	}
	shared := 0
	for old, next := []rune(was), []rune(is); shared < min(len(old), len(next)) && old[shared] == next[shared]; {
		shared++
	}
	from := 0
	if shared > mostShown*2/3 {
		from = shared - mostShown/3
	}
	return fmt.Sprintf("was %s, and is now %s", short(was, from), short(is, from))
}

func short(text string, from int) string {
	runes := []rune(text)
	text = string(runes[from:min(len(runes), from+mostShown)])
	if from > 0 {
		text = "…" + text
	}
	if len(runes) > from+mostShown {
		text += "…"
	}
	return text
}

// written returns an expression's source, on one line.
func written(m *project.Module, n *pyast.Node) string {
	lines := slices.Clone(strings.Split(m.Text, "\n")[n.Line-1 : n.EndLine])
	last := len(lines) - 1
	lines[last] = lines[last][:min(n.EndCol, len(lines[last]))]
	lines[0] = lines[0][min(n.Col, len(lines[0])):]
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return strings.Join(lines, " ")
}
