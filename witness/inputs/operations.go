package inputs

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/witness/snippet"
)

// Each operation is Python in which $ is the object, ? any value, # the name of an attribute, and @ starts a Name.
var (
	truth      = []string{"@builtins:bool($)"}
	equality   = []string{"$ == $", "$ != $", "$ == ?", "@builtins:len({$, $})"}
	text       = []string{"@builtins:str($)", "@builtins:format($)"}
	iteration  = []string{"@builtins:list($)", "? in $"}
	copying    = []string{"@copy:copy($)", "@copy:deepcopy($)"}
	reading    = []string{"@builtins:hasattr($, #)", "@builtins:getattr($, #, None)"}
	operations = map[string][]string{
		"bool": truth, "len": append([]string{"@builtins:len($)"}, truth...),
		"eq": equality, "ne": equality, "hash": equality,
		"lt": {"$ < $"}, "le": {"$ <= $"}, "gt": {"$ > $"}, "ge": {"$ >= $"},
		"str": text, "format": text, "repr": append([]string{"@builtins:repr($)"}, text...),
		"iter": iteration, "contains": {"? in $"}, "reversed": {"@builtins:list(@builtins:reversed($))"},
		"getitem": append([]string{"$[?]"}, iteration...), "missing": {"$[?]"},
		"getattr": reading, "getattribute": reading,
		"setattr": {"@builtins:setattr($, #, ?)"}, "delattr": {"@builtins:delattr($, #)"},
		"int": {"@builtins:int($)"}, "float": {"@builtins:float($)"}, "index": {"@builtins:int($)"},
		"bytes": {"@builtins:bytes($)"},
		"copy":  copying, "deepcopy": copying, "reduce": copying, "reduce_ex": copying,
		"getstate": copying, "setstate": copying,
	}
	symbols = map[string]string{
		"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**",
		"and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>",
	}
	placeholder = regexp.MustCompile(`[$?#]|@\w+:\w+`)
)

// descriptorUses says how each method of a descriptor is used, on the attributes a and b of an object $.
var descriptorUses = map[string][]string{
	"__get__":    {"$.a", "($.a, $.b)", "($.a, $.b)", "($.a, $.a)", "type($).a"},
	"__set__":    {"(setattr($, 'a', 1), $.a)", "(setattr($, 'a', 1), setattr($, 'b', 2), $.a)"},
	"__delete__": {"($.a, delattr($, 'a'), $.a)", "(setattr($, 'a', 1), delattr($, 'a'), $.a)"},
}

// described uses a target that is a method of a descriptor as Python does. The class gets its descriptors in its body,
// or afterwards, when __set_name__ is not called.
func (g *Generator) described() snippet.Case {
	class, owner := snippet.New(snippet.Var, "Owner"), snippet.New(snippet.Var, "owner")
	a, b := g.value(g.Target.Receiver, 1), g.value(g.Target.Receiver, 1)
	setup := []*node{snippet.Source("class $:\n    a = $\n    b = $", class, a, b)}
	if g.chance(0.4) {
		setup = []*node{
			snippet.Source("class $:\n    pass", class), snippet.Source("$.a = $", class, a),
			snippet.Source("$.b = $", class, b),
		}
	}
	use := pick(g, descriptorUses[g.Target.Attribute])
	return snippet.NewCase(append(setup, snippet.Source("$ = $()", owner, class)),
		snippet.Source(use, slices.Repeat([]*node{owner}, strings.Count(use, "$"))...), true)
}

// Operations returns what makes Python call a special method, and does something else for a class that lacks it:
// bool(x) for __len__, which without one is True. For any other attribute it returns nil.
func Operations(attribute string) []string {
	name, special := strings.CutPrefix(strings.TrimSuffix(attribute, "__"), "__")
	switch {
	case !special || name == "":
		return nil
	case symbols[name] != "":
		return []string{"$ " + symbols[name] + " $", "$ " + symbols[name] + " (?)"}
	case name[0] == 'r' && symbols[name[1:]] != "":
		return []string{"(?) " + symbols[name[1:]] + " $"}
	case name[0] == 'i' && symbols[name[1:]] != "":
		return []string{"@operator:" + name + "($, $)", "@operator:" + name + "($, ?)"}
	}
	return operations[name]
}

// operate applies one of a signature's operations. Where it takes two objects, they are often built alike.
func (g *Generator) operate(sig *snippet.Signature, receiver *node, depth int) *node {
	var kids []*node
	source := placeholder.ReplaceAllStringFunc(pick(g, sig.Operations), func(mark string) string {
		switch mark {
		case "$":
			if receiver == nil || len(kids) > 0 && kids[len(kids)-1] == receiver && g.chance(0.4) {
				receiver = g.value(sig.Receiver, depth)
			}
			kids = append(kids, receiver)
		case "?":
			kids = append(kids, g.value(anything, depth+1))
		case "#":
			kids = append(kids, g.value(strType, depth+1))
		default:
			kids = append(kids, name(mark[1:]))
		}
		return "$"
	})
	return snippet.Source(source, kids...)
}
