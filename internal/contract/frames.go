package contract

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file reads modifies clauses:
//
//	#@ modifies self.balance, history, nodes(head)

// Frame is all that a callable may change, beside the objects that it makes.
type Frame struct {
	Text    string
	Pos     Pos
	Targets []Target
}

// Target is one part of a frame. It has Of, Name or both.
type Target struct {
	// Of is computed on entry. Alone, it is a parameter, and gives a container or an instance with all its attributes.
	Of *Expr
	// Name is an attribute of that, or else a global. A container in it may change too.
	Name string
	// Nodes means that the target is, in place of that, every node of the structure that it gives.
	Nodes bool
}

const frameForms = "modifies takes parameters, globals, attributes such as self.size, nodes(head), or the word nothing"

func (d *draft) modifies(src source) {
	src = src.trim()
	items, err := src.items()
	if !d.problems.note(err) {
		return
	}
	if d.Frame == nil {
		d.Frame = &Frame{Text: oneLine(src.text), Pos: src.at(0)}
	} else {
		d.Frame.Text += ", " + oneLine(src.text)
	}
	if len(items) == 1 && items[0].Text == "nothing" && !slices.Contains(paramNames(d.Callable.Node), "nothing") {
		return
	}
	for _, part := range splitAtCommas(items) {
		d.target(src, part, false)
	}
}

func splitAtCommas(items []item) (parts [][]item) {
	for at := find(items, ","); at >= 0; at = find(items, ",") {
		parts, items = append(parts, items[:at]), items[at+1:]
	}
	return append(parts, items)
}

// dottedName returns the parts of a name such as self.head.next, or nil if the items are something else.
func dottedName(items []item) (parts []string) {
	for i, it := range items {
		if len(items)%2 == 0 || i%2 == 0 && !it.IsIdentifier() || i%2 == 1 && it.Text != "." {
			return nil
		} else if i%2 == 0 {
			parts = append(parts, it.Text)
		}
	}
	return parts
}

func (d *draft) target(src source, items []item, nodes bool) {
	if len(items) == 2 && items[0].Text == "nodes" && items[1].Text == "(" && !nodes {
		if d.structures == nil {
			d.problems.add(src.at(items[0].At), "nodes(...) needs a predicate that says which attributes are links")
		}
		d.target(src, items[1].inner, true)
		return
	}
	parts, s := dottedName(items), d.onEntry("a modifies clause")
	if parts == nil {
		d.problems.add(src.at(0), frameForms)
		return
	}
	last := len(items) - 1
	target, owner := Target{Nodes: nodes}, src.slice(items[0].At, items[last].End())
	_, isVariable := d.module.Global(parts[0]).(project.Variable)
	switch {
	case len(parts) > 1:
		target.Name, owner = s.mangle(parts[len(parts)-1]), src.slice(items[0].At, items[last-2].End())
	case !slices.Contains(s.variables, parts[0]) && s.hasGlobal(parts[0]) && isVariable:
		d.Frame.Targets = append(d.Frame.Targets, Target{Name: parts[0], Nodes: nodes})
		return
	case !slices.Contains(s.variables, parts[0]) && s.hasGlobal(parts[0]):
		d.problems.add(owner.at(0), "nothing changes %q, so it is no part of a frame", parts[0])
		return
	}
	var err error
	if target.Of, err = s.expression(owner); d.problems.note(err) {
		d.Frame.Targets = append(d.Frame.Targets, target)
	}
}

// outsideSource describes, by the way to each, the parts of some objects that lie outside a frame.
const outsideSource = `def __outside__(roots, wholes, attributes, nodes):
    from builtins import any, bytearray, dict, enumerate, getattr, id, isinstance, list, repr, set, tuple, type
    spared = {id(part) for part in wholes + [getattr(owner, name, None) for owner, name in attributes]
              if isinstance(part, (list, dict, set, bytearray))}
    for whole in wholes:
        attributes = attributes + [(whole, name) for name in getattr(whole, "__dict__", ())]
        spared |= {id(whole)}
    spared |= {at for root in nodes for at in __nodes__(root)[0]}
    state, seen, waiting = {}, set(), list(roots.items())
    while waiting:
        way, part = waiting.pop(0)
        plain = type(part).__name__ in ("NoneType", "bool", "int", "float", "str", "bytes")
        state[way] = repr(part) if plain and type(part).__module__ == "builtins" else type(part).__name__
        if id(part) in spared or id(part) in seen or isinstance(part, type):
            continue
        seen.add(id(part))
        if type(part) in (list, tuple, dict, set, bytearray):
            state["len(" + way + ")"] = part.__len__()
            inner = {} if type(part) is set else part.values() if type(part) is dict else part
            waiting += [(f"{way}[{at}]", item) for at, item in enumerate(inner)]
        elif type(part).__module__ == __name__:
            waiting += [(f"{way}.{name}", item) for name, item in getattr(part, "__dict__", {}).items()
                        if not any(owner is part and name == own for owner, own in attributes)]
    return state`

const keptSource = `def __kept__(was, now):
    changed = [way for way in was if now.get(way, was[way]) != was[way]]
    return __demand__(not changed, "it changes " + ", ".join(changed[:3]))`

// checkFrame adds the postcondition by which a run shows that it has left the frame. It misses some changes.
func (d *draft) checkFrame() {
	if d.Frame == nil {
		return
	}
	d.supply(outsideSource)
	var roots, wholes, attributes, nodes []string
	for _, name := range d.frameRoots() {
		roots = append(roots, fmt.Sprintf("%q: %s", name, name))
	}
	for _, t := range d.Frame.Targets {
		whole := t.Name
		if t.Of != nil {
			whole = strings.TrimSuffix(t.Of.Python+"."+t.Name, ".")
		}
		switch {
		case t.Nodes:
			nodes = append(nodes, whole)
		case t.Of != nil && t.Name != "":
			attributes = append(attributes, fmt.Sprintf("(%s, %q)", t.Of.Python, t.Name))
		default:
			wholes = append(wholes, whole)
		}
	}
	state := fmt.Sprintf("__outside__({%s}, [%s], [%s], [%s])", strings.Join(roots, ", "), strings.Join(wholes, ", "),
		strings.Join(attributes, ", "), strings.Join(nodes, ", "))
	d.supply(demandSource)
	d.supply(keptSource)
	if c, err := d.after().claim(made("__kept__(old("+state+"), "+state+")", d.Frame.Pos)); err == nil {
		c.Text, c.RunOnly = "modifies "+d.Frame.Text, true
		d.Ensures = append(d.Ensures, c.Expr)
	}
}

// frameRoots returns the parameters, and the globals outside the frame that the callable names and that are bound.
func (d *draft) frameRoots() []string {
	roots := paramNames(d.Callable.Node)
	if constructors[d.Callable.Node.Name()] && d.takesInstance() {
		roots = roots[1:]
	}
	d.Callable.Node.Walk(func(n *pyast.Node) bool {
		name := n.ID()
		isTarget := func(t Target) bool { return t.Of == nil && t.Name == name && !t.Nodes }
		if !n.Is(pyast.Name) || !project.IsGlobal(n.In, name) || slices.Contains(roots, name) {
			return true
		}
		_, isVariable := d.module.Global(name).(project.Variable)
		if isVariable && len(bindersOf(d.module, name)) > 0 && !slices.ContainsFunc(d.Frame.Targets, isTarget) {
			roots = append(roots, name)
		}
		return true
	})
	return roots
}
