package inputs

import (
	"slices"
	"strconv"

	"asbefore/witness/snippet"
)

// A sweep changes one good case in every way of a fixed list, where chance would need too long.

// arguments returns the places of a case's call that hold a value of a known type, outermost first.
func arguments(c snippet.Case, most int, wanted func(*node) bool) (found []snippet.Site) {
	for _, site := range c.Sites()[1:] {
		isArgument := site.Path[0] == snippet.CallAt && site.Type != nil && len(site.Path) <= 5
		if isArgument && wanted(site.Node) && len(found) < most {
			found = append(found, site)
		}
	}
	return found
}

func untyped(n *node) bool { return n.Type.Is(snippet.AnyType, snippet.GuessType) }

// Instances returns the case with an instance of each class, and of a subclass, in each untyped place, and in all the
// arguments at once.
func (g *Generator) Instances(c snippet.Case, classes []string) []snippet.Case {
	values := g.instancesOf(classes)
	for pair := range slices.Chunk(slices.Clone(values), 2) {
		if derived := subclassed(pair[0]); derived != nil {
			values = append(values, derived)
		}
	}
	return placed(c, values)
}

// instancesOf makes two instances of each class.
func (g *Generator) instancesOf(classes []string) (values []*node) {
	g.begin(true)
	for _, class := range classes {
		t := instance(class)
		if kind, ok := builtinKinds[class]; ok {
			t = kind
		}
		values = append(values, g.make(t, 1), g.make(t, 1))
	}
	return values
}

var builtinKinds = map[string]*typ{
	"builtins:bool":  of(snippet.BoolType),
	"builtins:int":   intType,
	"builtins:float": floatType,
	"builtins:str":   strType,
	"builtins:bytes": bytesType,
	"builtins:list":  of(snippet.ListType, anything),
	"builtins:tuple": of(snippet.VarTupleType, anything),
	"builtins:set":   of(snippet.SetType, hashable),
	"builtins:dict":  of(snippet.DictType, hashable, anything),
}

func placed(c snippet.Case, values []*node) (cases []snippet.Case) {
	sites := arguments(c, 4, untyped)
	for _, value := range values {
		all := c
		for _, site := range sites {
			cases = append(cases, c.Replace(site.Path, value.In(site.Node)))
			if len(site.Path) == 2 {
				all = all.Replace(site.Path, value.In(site.Node))
			}
		}
		cases = append(cases, all)
	}
	return cases
}

// Unusual returns the case with each untyped argument replaced by extreme numbers and by objects that only resemble
// the builtins, and each text by one that cannot be encoded.
func (g *Generator) Unusual(c snippet.Case) []snippet.Case {
	cases := placed(c, g.instancesOf(slices.Concat(unusualTypes, []string{
		"collections.abc:Generator", "builtins:memoryview", "builtins:bool",
	})))
	one, text := snippet.New(snippet.Int, "1"), snippet.New(snippet.Str, "a")
	list := snippet.New(snippet.List, "", one)
	dict := snippet.New(snippet.Dict, "", snippet.New(snippet.Pair, "", text, one))
	with := func(base *node, methods ...string) *node {
		fake := snippet.New(snippet.Fake, "", base)
		for pair := range slices.Chunk(methods, 2) {
			fake.Kids = append(fake.Kids, keyword(pair[0], snippet.New(snippet.Function, "", snippet.Source(pair[1]))))
		}
		return fake
	}
	alike := placed(c, []*node{
		none, snippet.New(snippet.Float, "nan"), snippet.New(snippet.Tuple, ""), snippet.New(snippet.Tuple, "", one),
		snippet.New(snippet.Int, power(10, 400).String()), snippet.New(snippet.Float, "inf"),
		snippet.New(snippet.Float, "-0.0"),
		apply("collections:UserList", list), apply("collections:UserDict", dict), apply("collections:ChainMap", dict),
		apply("types:MappingProxyType", dict), snippet.Source("$.keys()", dict), apply("builtins:object"),
		snippet.Source("$('Point', 'x y')(1, 2)", name("collections:namedtuple")),
		with(text), with(one), with(list), with(dict), with(snippet.New(snippet.Tuple, "", one)),
		with(none, "__eq__", "True"), with(none, "__eq__", "False", "__ne__", "False"),
		with(none, "__len__", "0", "__call__", "1"), with(none, "__len__", "0", "__bool__", "True"),
	})
	for _, other := range alike {
		other.NoMutation = true
		cases = append(cases, other)
	}
	for _, site := range arguments(c, 2, func(n *node) bool { return n.Is(snippet.Str) }) {
		cases = append(cases, c.Replace(site.Path, snippet.Source(`'\ud800'`).In(site.Node)))
	}
	return cases
}

// Huge returns the case with each of its first ints replaced by one that no float can hold.
func Huge(c snippet.Case) (cases []snippet.Case) {
	for _, site := range arguments(c, 2, func(n *node) bool { return n.Is(snippet.Int) }) {
		cases = append(cases, c.Replace(site.Path, snippet.New(snippet.Int, power(10, 400).String()).In(site.Node)))
	}
	return cases
}

// MostSize bounds the values that Large makes.
const MostSize = 10_000

// sizes returns lengths just past the numbers in the code, which may be limits, and past the usual limits.
func (g *Generator) sizes() []*node {
	lengths := []int{}
	for _, text := range slices.Concat(g.constants[Changed][snippet.Int], g.constants[Own][snippet.Int]) {
		n, err := strconv.Atoi(text)
		if err == nil && n > 4 && n < MostSize && len(lengths) < 6 && !slices.Contains(lengths, n+1) {
			lengths = append(lengths, n, n+1)
		}
	}
	var sizes []*node
	for _, n := range append(lengths, 300) {
		sizes = append(sizes, snippet.New(snippet.Int, strconv.Itoa(n)))
	}
	return sizes
}

// Large returns the case with long texts and containers, of equal items and of distinct ones, and with its call
// repeated.
func (g *Generator) Large(c snippet.Case) (cases []snippet.Case) {
	sites := arguments(c, 3, func(n *node) bool {
		return n.Is(snippet.Str, snippet.Bytes) || n.IsContainer() && len(n.Kids) > 0 && !fixedSize(n)
	})
	for _, size := range g.sizes() {
		for _, site := range sites {
			for _, long := range g.lengthened(site.Node, size) {
				cases = append(cases, c.Replace(site.Path, long.In(site.Node)))
			}
		}
		style := c.Kids[snippet.CallAt].Text
		if c.Kids[snippet.ConsumerAt].Is(snippet.Action) && style != snippet.Setter && style != snippet.Deleter {
			cases = append(cases, c.Replace([]int{snippet.ConsumerAt},
				snippet.Source("[$ for _ in range($)][-1]", action, size)))
		}
	}
	return cases
}

func (g *Generator) lengthened(n, size *node) (long []*node) {
	if n.Is(snippet.Str, snippet.Bytes) {
		units := slices.Concat([]string{n.Text}, g.constants[Changed][snippet.Str], g.constants[Own][snippet.Str])
		units = slices.DeleteFunc(units, func(unit string) bool { return unit == "" || len(unit) > 12 })
		for _, unit := range units[:min(len(units), 3)] {
			text, filler := snippet.New(n.Kind, unit), snippet.New(n.Kind, "x")
			long = append(long, snippet.Source("$ * $", text, size),
				snippet.Source("$ * ($ - 1) + $", filler, size, text))
		}
		return long
	}
	item := n.Kids[0]
	if n.Is(snippet.List, snippet.Tuple) && len(item.Kids) == 0 {
		long = append(long, snippet.Source("$ * $", snippet.New(n.Kind, "", item), size))
	}
	// The first number or text within an item is replaced by its index.
	parts := item.Sites()
	indices := map[snippet.Kind]string{snippet.Int: "i", snippet.Float: "i / 10", snippet.Str: "f'{i}'"}
	if at := slices.IndexFunc(parts, func(part snippet.Site) bool { return indices[part.Kind] != "" }); at >= 0 {
		indexed := item.With(parts[at].Path, snippet.Source(indices[parts[at].Kind]).In(parts[at].Node))
		form := map[snippet.Kind]string{
			snippet.List: "[$ for i in range($)]", snippet.Tuple: "(*($ for i in range($)),)",
		}[n.Kind]
		if form == "" {
			form = "{$ for i in range($)}"
		}
		long = append(long, snippet.Source(form, indexed, size))
	}
	return long
}
