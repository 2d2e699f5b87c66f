package contract

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// This file restates Nagini's expressions as clauses. Of a permission it keeps what a run can show: that its object is
// there, and that two whole permissions to one field are of two objects.

// noClaim is the translation of what claims nothing.
const noClaim = "True"

// permission is the whole of one, to a field of an object, or to its items if the field is "".
type permission struct{ object, field string }

type translator struct {
	*reading
	def, at *pyast.Node // the function, and the clause's statement
	// values take the place of a lambda's or a predicate's parameters, and within are the predicates being unfolded.
	values map[string]string
	within []*project.Callable
	// held are the permissions of the clauses so far, or nil where they are not compared.
	held *[]permission
	// onEntry means that it stands in an Old that reads a quantifier's variable.
	onEntry bool
}

// claim translates what stands where a permission may.
func (t *translator) claim(n *pyast.Node) string {
	if all := conjuncts(n); len(all) > 1 {
		var parts []string
		for _, part := range all {
			parts = append(parts, t.claim(part))
		}
		return allOf(parts)
	}
	if !n.Is(pyast.Call) {
		return t.value(n)
	}
	switch word, args := naginiName(t.module, n.Func()), n.Args(); {
	case word == "Acc" && arity(n) == 1:
		return t.permission(args[0])
	case (word == "Acc" || word == "Rd" || word == "Wildcard") && len(args) > 0:
		return t.unheld().permission(args[0])
	case slices.Contains(containerPredicates, word) || t.predicate(n) != nil:
		return t.permission(n)
	case word == "MayCreate" || word == "MaySet":
		return noClaim
	}
	return t.value(n)
}

var containerPredicates = []string{"list_pred", "set_pred", "dict_pred", "bytearray_pred"}

func allOf(parts []string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == noClaim })
	if len(parts) < 2 {
		return cmp.Or(strings.Join(parts, ""), noClaim)
	}
	return "(" + strings.Join(parts, ") and (") + ")"
}

func (t *translator) unheld() *translator {
	other := *t
	other.held = nil
	return &other
}

func (t *translator) permission(n *pyast.Node) string {
	var p permission
	switch {
	case n.Is(pyast.Attribute):
		p = permission{t.operand(n.Value()), n.Attr()}
	case n.Is(pyast.Name): // a global
		return noClaim
	case n.Is(pyast.Call) && t.predicate(n) != nil:
		return t.unfolded(n)
	case n.Is(pyast.Call) && len(n.Args()) == 1 && slices.Contains(containerPredicates, naginiName(t.module, n.Func())):
		p.object = t.operand(n.FirstArg())
	default:
		return t.refuse(n, "this permission is not read")
	}
	var parts []string
	if !t.isNeverNone(p.object) {
		parts = append(parts, p.object+" is not None")
	}
	if t.held != nil {
		for _, other := range *t.held {
			if other.field == p.field {
				parts = append(parts, p.object+" is not "+other.object)
			}
		}
		*t.held = append(*t.held, p)
	}
	return allOf(parts)
}

// isNeverNone reports whether some text is the receiver, or a parameter whose type has no None.
func (t *translator) isNeverNone(object string) bool {
	return slices.ContainsFunc(t.def.Params(), func(p pyast.Param) bool {
		kind := t.module.Annotation(p.Annotation).Kind
		return p.Name == object && (p.Name == receiver || kind != project.Any && kind != project.Union)
	})
}

// predicate returns the module's one @Predicate that a call names, or nil.
func (t *translator) predicate(call *pyast.Node) *project.Callable {
	named := slices.DeleteFunc(slices.Clone(t.module.Callables()[1:]), func(c *project.Callable) bool {
		return c.Node.Name() != call.Func().LastName() || (c.Class != nil) != call.Func().Is(pyast.Attribute)
	})
	if at := slices.IndexFunc(named, func(c *project.Callable) bool { return isMarked(c, "Predicate") }); at >= 0 {
		return named[at]
	}
	return nil
}

// unfolded gives the body of a predicate, for the arguments of a call.
func (t *translator) unfolded(call *pyast.Node) string {
	c, args := t.predicate(call), call.Args()
	if c.Class != nil {
		args = append([]*pyast.Node{call.Func().Value()}, args...)
	}
	body, params := withoutDocstring(c.Node), paramNames(c.Node)
	isOverridden := c.Class != nil && slices.ContainsFunc((&scope{module: t.module}).methodsNamed(c.Node.Name()),
		func(other *project.Callable) bool { return other != c })
	if isOverridden || slices.Contains(t.within, c) || len(args) != len(params) || len(body) != 1 ||
		!body[0].Is(pyast.Return) || body[0].Value() == nil {
		return t.refuse(call, "a predicate is read only if it is one return, is not overridden and is not recursive")
	}
	inner, outer := *t, slices.Concat(paramNames(t.def), t.def.Scope.Locals, []string{Result})
	inner.values, inner.within = map[string]string{}, append(slices.Clip(t.within), c)
	for i, arg := range args {
		inner.values[params[i]] = t.operand(arg)
		outer = append(outer, pytoken.BareNames(inner.values[params[i]])...)
	}
	if body[0].Any(func(n *pyast.Node) bool {
		return n.Is(pyast.Name) && n.In.Owner(n.ID()) != c.Node.Scope && slices.Contains(outer, n.ID())
	}) {
		return t.refuse(call, "this predicate uses a name that has another meaning here; rename one of them")
	}
	return inner.claim(body[0].Value())
}

func (t *translator) refuse(n *pyast.Node, why string) string {
	t.problems.add(t.of(n).at(0), "%s", why)
	return noClaim
}

func (t *translator) operand(n *pyast.Node) string {
	text := t.value(n)
	if n.Is(pyast.Name, pyast.Attribute, pyast.Subscript, pyast.Call) {
		return text
	}
	return "(" + text + ")"
}

// value copies an expression, with each of Nagini's forms translated.
func (t *translator) value(root *pyast.Node) string {
	type edit struct {
		from, to int
		text     string
	}
	var edits []edit
	root.Walk(func(n *pyast.Node) bool {
		text := t.form(n)
		if text != "" {
			edits = append(edits, edit{t.start(n), t.end(n), text})
		}
		return text == ""
	})
	slices.SortFunc(edits, func(a, b edit) int { return a.from - b.from })
	out, at := "", t.start(root)
	for _, e := range edits {
		out, at = out+t.text.text[at:e.from]+e.text, e.to
	}
	return oneLine(out + t.text.text[at:t.end(root)])
}

// form translates one node, or gives "" if it stays.
func (t *translator) form(n *pyast.Node) string {
	switch {
	case n.Is(pyast.JoinedStr):
		return t.refuse(n, "a formatted string is not read in a clause of Nagini's")
	case n.Is(pyast.Lambda, pyast.ListComp, pyast.SetComp, pyast.DictComp, pyast.GeneratorExp) && len(t.values) > 0:
		return t.refuse(n, "this is not read within a predicate, or a lambda for the result")
	case t.onEntry && n.Is(pyast.Name, pyast.Attribute, pyast.Subscript, pyast.Call) && !n.Any(t.isQuantified) &&
		t.module.Parent(n).Func() != n:
		now := *t
		now.onEntry = false
		return "old(" + now.value(n) + ")"
	case n.Is(pyast.Name) && t.values[n.ID()] != "":
		return t.values[n.ID()]
	case n.Is(pyast.Name) && n.ID() == Result && t.at != nil &&
		slices.Contains([]string{"Requires", "Ensures", "Exsures"}, t.naginiWord(t.at)):
		return t.refuse(n, `"result" is what is returned, to asbefore; rename the variable`)
	case !n.Is(pyast.Call):
		return ""
	case project.IsExternal(t.module.AsGlobal(n.Func()), "typing.cast") && len(n.Args()) == 2:
		return t.operand(n.Args()[1])
	case t.predicate(n) != nil:
		return "(" + t.unheld().claim(n) + ")"
	}
	if word := naginiName(t.module, n.Func()); word != "" {
		return t.unheld().call(word, n)
	}
	return ""
}

func (t *translator) call(word string, n *pyast.Node) string {
	args := n.Args()
	switch count := arity(n); {
	case word == "Result" && count == 0, word == "ResultT" && count == 1:
		return Result
	case word == "RaisedException" && count == 0:
		return Raised
	case word == "Old" && count == 1 && args[0].Any(t.isQuantified): // Old(xs[i]) is old(xs)[i]
		then := *t
		then.onEntry = true
		return then.operand(args[0])
	case word == "Old" && count == 1:
		return "old(" + t.value(args[0]) + ")"
	case word == "Implies" && count == 2:
		return "(" + t.operand(args[0]) + " ==> (" + t.claim(args[1]) + "))"
	case word == "Unfolding" && count == 2, word == "Reveal" && count == 1:
		return t.operand(args[count-1])
	case word == "ToSeq" && count == 1:
		return "list(" + t.value(args[0]) + ")"
	case word == "isNaN" && count == 1:
		return "(" + t.operand(args[0]) + " != " + t.operand(args[0]) + ")"
	case word == "Previous" && count == 1:
		return t.previous(n)
	case (word == "Exists" || strings.HasPrefix(word, "Forall")) && count > 1:
		return t.quantifier(n, word == "Exists")
	case slices.Contains([]string{"Acc", "Rd", "Wildcard"}, word) && len(args) > 0,
		slices.Contains(containerPredicates, word), word == "MayCreate", word == "MaySet":
		return "(" + t.claim(n) + ")"
	}
	return t.refuse(n, "this use of Nagini's "+word+" is not read")
}

func (t *translator) isQuantified(n *pyast.Node) bool {
	return n.Is(pyast.Name) && n.In.Owner(n.ID()).Node.Is(pyast.Lambda) && t.values[n.ID()] == ""
}

// previous gives the items of the rounds that the clause's own loop has completed.
func (t *translator) previous(call *pyast.Node) string {
	if t.at != nil {
		loop, item := t.loopOf(t.at), call.FirstArg().ID()
		if loop.Is(pyast.For) && item != "" && loop.Target().ID() == item && !mayChange(loop) {
			return "list(" + t.value(loop.Iter()) + ")[:loop_index()]"
		}
	}
	return t.refuse(call, "Previous is read only of the loop's own variable, where what it runs over stays the same")
}

// mayChange reports whether a for statement assigns a variable of its iterable.
func mayChange(loop *pyast.Node) bool {
	return loop.Iter().Any(func(read *pyast.Node) bool {
		return read.Is(pyast.Name) && loop.Any(func(n *pyast.Node) bool { return n.Binds() == read.ID() })
	})
}
