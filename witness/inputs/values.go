package inputs

import (
	"cmp"
	"strconv"

	"asbefore/witness/snippet"
)

func of(kind string, args ...*typ) *typ { return &typ{Kind: kind, Args: args} }

func instance(name string, args ...*typ) *typ { return &typ{Kind: "class", Name: name, Args: args} }

var (
	anything, hashable = of("any"), of("key")
	intType, floatType = of("int"), of("float")
	strType, bytesType = of("str"), of("bytes")
	none               = snippet.Source("None")
	noneType           = &typ{Kind: "choice", Values: []*node{none}}
	usualErrors        = []string{"ValueError", "KeyError", "OSError", "StopIteration", "TimeoutError", "IndexError", "SystemExit"}
	unusualTypes       = []string{
		"builtins:bytearray", "builtins:frozenset", "builtins:range", "collections:deque", "collections.abc:Iterator",
		"collections.abc:Iterator", "collections:Counter", "collections:defaultdict", "collections:OrderedDict",
		"decimal:Decimal", "fractions:Fraction", "builtins:complex", "datetime:date", "datetime:datetime", "pathlib:Path",
	}
)

// value makes a value for a place of the type.
func (g *Generator) value(t *typ, depth int) *node {
	n := *g.make(t, depth)
	n.Type = t
	return &n
}

func (g *Generator) make(t *typ, depth int) *node {
	if depth > 2*mostDepth {
		return none
	}
	switch t.Kind {
	case "bool":
		return snippet.Source(pick(g, []string{"True", "False"}))
	case "int", "float", "str", "bytes":
		if g.Near && g.chance(0.4) && (t.Kind == "int" || t.Kind == "float") {
			return g.make(map[string]*typ{"int": of("bool"), "float": intType}[t.Kind], depth)
		}
		return g.scalar(snippet.Kind(t.Kind))
	case "list", "set", "vartuple", "dict":
		return g.container(t, depth)
	case "tuple", "record":
		return g.fixed(t, depth)
	case "choice":
		if len(t.Values) > 0 {
			return pick(g, t.Values)
		}
	case "union":
		return g.make(g.option(t, depth), depth)
	case "guess", "any", "key":
		return g.make(g.settle(t, depth), depth)
	case "class":
		return g.instance(t, depth)
	case "callable":
		return g.function(t, depth)
	case "fake":
		return g.fake(t, depth)
	}
	return none
}

func (g *Generator) option(t *typ, depth int) *typ {
	return t.Args[g.Weighted(len(t.Args), func(i int) float64 {
		if depth >= 3 && t.Args[i].Kind == "choice" { // None ends a recursive type
			return 4
		}
		return cmp.Or(t.Args[i].Weight, 1)
	})]
}

// settle chooses a definite type for a place that takes anything.
func (g *Generator) settle(t *typ, depth int) *typ {
	switch {
	case t.Kind == "key" && g.flavour != nil && g.flavour.Kind == "int":
		return intType
	case t.Kind == "key":
		return pick(g, []*typ{strType, strType, strType, intType})
	case t.Kind == "guess" && len(t.Args) > 0 && (g.plain || g.chance(0.85)):
		option := g.option(t, 0)
		for _, other := range t.Args { // operands of one type mostly go together
			if other.Kind == g.flavour.Kind && len(other.Args) == 0 && other.Weight >= option.Weight && g.chance(0.6) {
				return other
			}
		}
		return option
	case t.Kind == "guess" || t.Kind == "any":
		if g.flavour != nil && g.chance(0.55) && (depth < 2 || len(g.flavour.Args) == 0) {
			return g.flavour
		}
		return g.anyType(depth)
	}
	return t
}

func (g *Generator) anyType(depth int) *typ {
	roll := g.IntN(100)
	if depth > 3 || depth > 1 && g.chance(0.5) {
		roll = g.IntN(58)
	}
	item := func() *typ { return g.anyType(depth + 1 + g.IntN(2)) }
	switch {
	case roll < 20:
		return intType
	case roll < 42:
		return strType
	case roll < 48:
		return floatType
	case roll < 52:
		return noneType
	case roll < 55:
		return of("bool")
	case roll < 58:
		return bytesType
	case roll < 72:
		return of("list", item())
	case roll < 78:
		return of("vartuple", item())
	case roll < 80:
		return of("tuple", item(), item())
	case roll < 87:
		return of("dict", hashable, item())
	case roll < 92:
		return of("set", hashable)
	case roll < 93:
		return of("callable", anything)
	}
	return instance(pick(g, unusualTypes), item())
}

func (g *Generator) container(t *typ, depth int) *node {
	size := pick(g, []int{0, 1, 1, 2, 2, 2, 3, 3, 4, 5})
	if depth > 2 {
		size = min(size, mostDepth-depth, 2)
	} else if !g.plain && depth < 2 && g.chance(0.03) {
		size = min(g.length(), 140)
	}
	n := snippet.New(snippet.Kind(t.Kind), "")
	if t.Kind == "vartuple" {
		n.Kind = snippet.Tuple
	}
	args, alike := append([]*typ{}, t.Args...), g.chance(0.8)
	for i, arg := range args {
		if arg.Kind == "any" && (t.Kind == "set" || t.Kind == "dict" && i == 0) {
			args[i] = hashable
		}
		if alike {
			args[i] = g.settle(args[i], depth+1)
		}
	}
	for range size {
		item := g.value(args[0], depth+1)
		if t.Kind == "dict" {
			item = snippet.New(snippet.Pair, "", item, g.value(args[1], depth+1))
		}
		n.Kids = append(n.Kids, item)
	}
	return n
}

func (g *Generator) fixed(t *typ, depth int) *node {
	n := snippet.New(snippet.Tuple, "")
	for i, arg := range t.Args {
		item := g.value(arg, depth+1)
		if t.Kind == "record" {
			item = snippet.New(snippet.Pair, "", t.Values[i], item)
		}
		n.Kids = append(n.Kids, item)
	}
	if t.Kind == "record" {
		n.Kind = snippet.Dict
	}
	return n
}

func (g *Generator) function(t *typ, depth int) *node {
	result := g.value(t.Args[0], depth+1)
	if !g.plain && g.chance(0.12) {
		result = snippet.New(snippet.Raise, g.failure()).In(result)
	}
	return snippet.New(snippet.Spy, t.Name, result)
}

// failure names an exception for a callback to raise.
func (g *Generator) failure() string {
	if len(g.Errors) > 0 && g.chance(0.6) {
		return pick(g, g.Errors)
	}
	return pick(g, usualErrors)
}

func (g *Generator) fake(t *typ, depth int) *node {
	n := snippet.New(snippet.Fake, "", none)
	if !g.plain && g.chance(0.15) { // a subclass of a builtin, which also has its behaviour
		n.Kids[0] = g.make(pick(g, []*typ{of("vartuple", intType), of("list", strType), of("dict", strType, intType)}), 2)
	}
	for i, name := range t.Values {
		if g.plain || !g.chance(0.04) {
			member := g.value(t.Args[i], depth+1)
			member.Label = name.Text
			n.Kids = append(n.Kids, member)
		}
	}
	return n
}

// instance builds an object as a caller could: by a constructor, a factory or an example, then by public methods.
func (g *Generator) instance(t *typ, depth int) *node {
	class := g.Classes[t.Name]
	if class == nil {
		return g.outside(t, depth)
	}
	var made *node
	switch {
	case len(g.built[t.Name]) > 0 && g.chance(0.7):
		made = pick(g, g.built[t.Name])
	case len(class.Examples) > 0 && (len(class.Makers) == 0 || g.chance(0.45)):
		made = pick(g, class.Examples)
	case len(class.Heirs) > 0 && (len(class.Makers) == 0 || depth > 0 && g.chance(0.4)):
		return g.instance(pick(g, class.Heirs), depth+1)
	case len(class.Makers) == 0 || depth > mostDepth:
		return none
	case g.chance(0.6):
		made = g.call(class.Makers[0], nil, depth)
	default:
		made = g.call(pick(g, class.Makers), nil, depth)
	}
	n := snippet.New(snippet.Object, snippet.Variable(t.Name), made)
	n.Sig = &snippet.Signature{Receiver: t}
	for depth < 2 && len(class.Methods) > 0 && len(n.Kids) < 5 && g.chance(0.4) {
		n.Kids = append(n.Kids, g.step(class, depth))
	}
	return n
}

func (g *Generator) step(class *snippet.Class, depth int) *node {
	method := *pick(g, class.Methods)
	method.Callee = snippet.Source("$."+method.Attribute, snippet.New(snippet.Self, ""))
	return g.call(&method, nil, depth+1)
}

func (g *Generator) between(low, high int) *node {
	return snippet.New(snippet.Int, strconv.Itoa(pick(g, []int{low, high, low + g.IntN(high-low+1)})))
}
