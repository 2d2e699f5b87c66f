package inputs

import (
	"cmp"
	"slices"
	"strconv"

	"asbefore/witness/snippet"
)

func of(kind snippet.TypeKind, args ...*typ) *typ { return &typ{Kind: kind, Args: args} }

func instance(name string, args ...*typ) *typ {
	return &typ{Kind: snippet.ClassType, Name: name, Args: args}
}

var (
	anything, hashable = of(snippet.AnyType), of(snippet.KeyType)
	intType, floatType = of(snippet.IntType), of(snippet.FloatType)
	strType, bytesType = of(snippet.StrType), of(snippet.BytesType)
	none               = snippet.Source("None")
	noneType           = &typ{Kind: snippet.ChoiceType, Values: []*node{none}}
	usualErrors        = []string{
		"ValueError", "KeyError", "OSError", "StopIteration", "TimeoutError", "IndexError", "SystemExit",
	}
	unusualTypes = []string{
		"builtins:bytearray", "builtins:frozenset", "builtins:range", "collections:deque", "collections.abc:Iterator",
		"collections.abc:Iterator", "collections:Counter", "collections:defaultdict", "collections:OrderedDict",
		"decimal:Decimal", "fractions:Fraction", "builtins:complex", "datetime:date", "datetime:datetime",
		"pathlib:Path",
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
	case snippet.BoolType:
		return snippet.Source(pick(g, []string{"True", "False"}))
	case snippet.IntType, snippet.FloatType, snippet.StrType, snippet.BytesType:
		stray := g.Near && g.chance(0.4)
		if stray && t.Is(snippet.IntType) {
			return g.make(of(snippet.BoolType), depth)
		}
		if stray && t.Is(snippet.FloatType) {
			return g.make(intType, depth)
		}
		return g.scalar(snippet.Kind(t.Kind))
	case snippet.ListType, snippet.SetType, snippet.VarTupleType, snippet.DictType:
		return g.container(t, depth)
	case snippet.TupleType, snippet.RecordType:
		return g.fixed(t, depth)
	case snippet.ChoiceType:
		if len(t.Values) > 0 {
			return pick(g, t.Values)
		}
	case snippet.UnionType:
		return g.make(g.option(t, depth), depth)
	case snippet.GuessType, snippet.AnyType, snippet.KeyType:
		return g.make(g.concreteType(t, depth), depth)
	case snippet.ClassType:
		return g.instance(t, depth)
	case snippet.CallableType:
		return g.function(t, depth)
	case snippet.DataclassType:
		return g.dataclassInstance(depth)
	case snippet.FakeType:
		return g.fake(t, depth)
	}
	return none
}

func (g *Generator) option(t *typ, depth int) *typ {
	if at := slices.IndexFunc(t.Args, isTabular); at >= 0 && g.arrays && g.chance(0.8) {
		return t.Args[at]
	}
	return t.Args[g.Weighted(len(t.Args), func(i int) float64 {
		if depth >= 3 && t.Args[i].Kind == snippet.ChoiceType { // None ends a recursive type
			return 4
		}
		return cmp.Or(t.Args[i].Weight, 1)
	})]
}

// concreteType chooses a definite type for a place that takes anything.
func (g *Generator) concreteType(t *typ, depth int) *typ {
	switch {
	case t.Kind == snippet.KeyType && g.commonType != nil && g.commonType.Kind == snippet.IntType:
		return intType
	case t.Kind == snippet.KeyType:
		return pick(g, []*typ{strType, strType, strType, intType})
	case t.Kind == snippet.GuessType && len(t.Args) > 0 && (g.plain || g.chance(0.85)):
		option := g.option(t, 0)
		for _, other := range t.Args { // operands of one type mostly go together
			if other.Kind == g.commonType.Kind && len(other.Args) == 0 && other.Weight >= option.Weight &&
				g.chance(0.6) {
				return other
			}
		}
		return option
	case t.Is(snippet.GuessType, snippet.AnyType):
		if g.commonType != nil && g.chance(0.55) && (depth < 2 || len(g.commonType.Args) == 0) {
			return g.commonType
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
		return of(snippet.BoolType)
	case roll < 58:
		return bytesType
	case roll < 72:
		return of(snippet.ListType, item())
	case roll < 78:
		return of(snippet.VarTupleType, item())
	case roll < 80:
		return of(snippet.TupleType, item(), item())
	case roll < 87:
		return of(snippet.DictType, hashable, item())
	case roll < 92:
		return of(snippet.SetType, hashable)
	case roll < 93:
		return of(snippet.CallableType, anything)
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
	if t.Kind == snippet.VarTupleType {
		n.Kind = snippet.Tuple
	}
	args, alike := append([]*typ{}, t.Args...), g.chance(0.8)
	for i, arg := range args {
		if arg.Kind == snippet.AnyType && (t.Kind == snippet.SetType || t.Kind == snippet.DictType && i == 0) {
			args[i] = hashable
		}
		if alike {
			args[i] = g.concreteType(args[i], depth+1)
		}
	}
	for range size {
		item := g.value(args[0], depth+1)
		if t.Kind == snippet.DictType {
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
		if t.Kind == snippet.RecordType {
			item = snippet.New(snippet.Pair, "", t.Values[i], item)
		}
		n.Kids = append(n.Kids, item)
	}
	if t.Kind == snippet.RecordType {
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
		n.Kids[0] = g.make(pick(g, []*typ{
			of(snippet.VarTupleType, intType), of(snippet.ListType, strType), of(snippet.DictType, strType, intType),
		}), 2)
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
		return g.libraryInstance(t, depth)
	}
	var made *node
	switch {
	case len(g.built[t.Name]) > 0 && g.chance(0.7):
		made = pick(g, g.built[t.Name])
	case len(class.Examples) > 0 && (len(class.Constructors) == 0 || g.chance(0.45)):
		made = pick(g, class.Examples)
	case len(class.Subclasses) > 0 && (len(class.Constructors) == 0 || depth > 0 && g.chance(0.4)):
		return g.instance(pick(g, class.Subclasses), depth+1)
	case len(class.Constructors) == 0 || depth > mostDepth:
		return none
	case g.chance(0.6):
		made = g.call(class.Constructors[0], nil, depth)
	default:
		made = g.call(pick(g, class.Constructors), nil, depth)
	}
	n := snippet.New(snippet.Object, snippet.Variable(t.Name), made)
	n.Sig = &snippet.Signature{Receiver: t}
	for depth < 2 && len(class.Methods)+len(class.Attributes) > 0 && len(n.Kids) < 5 && g.chance(0.4) {
		n.Kids = append(n.Kids, g.step(class, depth))
	}
	return n
}

func (g *Generator) step(class *snippet.Class, depth int) *node {
	steps := class.Methods
	if len(steps) == 0 || len(class.Attributes) > 0 && g.chance(0.25) {
		steps = class.Attributes
	}
	method := *pick(g, steps)
	method.Callee = snippet.Source("$."+method.Attribute, snippet.New(snippet.Self, ""))
	return g.call(&method, nil, depth+1)
}

func (g *Generator) between(low, high int) *node {
	return snippet.New(snippet.Int, strconv.Itoa(pick(g, []int{low, high, low + g.IntN(high-low+1)})))
}
