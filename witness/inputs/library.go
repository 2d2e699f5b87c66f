package inputs

import (
	"slices"
	"strconv"
	"strings"

	"asbefore/witness/snippet"
)

func name(reference string) *node { return snippet.New(snippet.Name, reference) }

func apply(reference string, args ...*node) *node {
	return snippet.New(snippet.Call, "", append([]*node{name(reference)}, args...)...)
}

func keyword(label string, n *node) *node { return n.In(&node{Label: label, Type: n.Type}) }

// libraryInstance makes an instance of a class of the standard library. For a class that it does not know, it gives
// None.
func (g *Generator) libraryInstance(t *typ, depth int) *node {
	if isTabular(t) {
		return g.tabular(t)
	}
	if class, ok := strings.CutPrefix(t.Name, "ast:"); ok {
		return g.syntaxTree(class)
	}
	class := t.Name[strings.LastIndexByte(t.Name, ':')+1:]
	args := append(slices.Clone(t.Args), anything, anything)
	families := []func(class string, args []*typ, depth int) *node{g.collection, g.mapping, g.stream, g.simple}
	for _, family := range families {
		if n := family(class, args, depth); n != nil {
			return n
		}
	}
	isException := strings.HasSuffix(class, "Error") || strings.HasSuffix(class, "Exception")
	if isException && strings.HasPrefix(t.Name, "builtins:") {
		return apply(t.Name, g.value(strType, depth))
	}
	if n := g.dateOrTime(class); n != nil {
		return n
	}
	return none
}

func (g *Generator) collection(class string, args []*typ, depth int) *node {
	items := func(kind snippet.TypeKind) *node { return g.value(of(kind, args[0]), depth) }
	switch class {
	case "Iterable":
		return g.collection(pick(g, []string{"Sequence", "Iterator"}), args, depth)
	case "Sequence", "Collection", "Container", "Sized", "Reversible":
		return items(pick(g, []snippet.TypeKind{snippet.ListType, snippet.ListType, snippet.VarTupleType}))
	case "MutableSequence":
		return items(snippet.ListType)
	case "Set", "MutableSet":
		return items(snippet.SetType)
	case "Iterator", "Generator":
		if class == "Iterator" && g.chance(0.5) {
			return apply("builtins:iter", items(snippet.ListType))
		}
		return snippet.Source("(item for item in $)", items(snippet.ListType))
	case "AsyncIterable", "AsyncIterator", "AsyncGenerator":
		produce := snippet.New(snippet.Var, "produce")
		return snippet.New(snippet.Block, "",
			snippet.Source("async def $(items):\n    for item in items:\n        yield item", produce),
			snippet.Source("$($)", produce, items(snippet.ListType)))
	case "frozenset":
		return apply("builtins:frozenset", items(snippet.SetType))
	case "deque":
		return apply("collections:deque", items(snippet.ListType))
	}
	return nil
}

func (g *Generator) mapping(class string, args []*typ, depth int) *node {
	items := func() *node { return g.value(of(snippet.DictType, args[0], args[1]), depth) }
	switch class {
	case "Mapping", "MutableMapping":
		if g.plain || g.chance(0.7) {
			return items()
		}
		return g.mapping(pick(g, []string{"defaultdict", "OrderedDict"}), args, depth)
	case "OrderedDict":
		return apply("collections:OrderedDict", items())
	case "defaultdict":
		return apply("collections:defaultdict", snippet.Source("lambda: $", g.value(args[1], depth+1)), items())
	case "Counter":
		return apply("collections:Counter", g.value(of(snippet.DictType, args[0], intType), depth))
	}
	return nil
}

func (g *Generator) stream(class string, args []*typ, depth int) *node {
	switch class {
	case "IO", "IOBase":
		if args[0].Kind == snippet.BytesType || args[0].Kind != snippet.StrType && g.chance(0.5) {
			return g.stream("BinaryIO", args, depth)
		}
		return g.stream("StringIO", args, depth)
	case "BinaryIO":
		if g.plain || g.chance(0.7) {
			return g.stream("BytesIO", args, depth)
		}
		trickle := snippet.New(snippet.Var, "Trickle") // as a socket or a pipe may, it gives less than it is asked for
		return snippet.New(snippet.Block, "",
			snippet.Source("class $($):\n    def read(self, size=-1):\n"+
				"        return super().read(size and min(size, 1))", trickle, name("io:BytesIO")),
			snippet.Source("$($)", trickle, g.value(bytesType, depth)))
	case "BytesIO", "BufferedIOBase":
		return g.buffer("io:BytesIO", g.value(bytesType, depth))
	case "StringIO", "TextIO", "TextIOBase":
		return g.buffer("io:StringIO", g.value(strType, depth))
	case "Path", "PathLike":
		return apply("pathlib:Path", g.stream("PurePath", args, depth))
	case "PurePath": // also what a guess calls the name of a file
		if g.chance(0.3) {
			return g.value(strType, depth)
		}
		if extension := g.extension(); g.chance(0.7) {
			return snippet.New(snippet.File, extension, g.document(extension))
		}
		return snippet.New(snippet.File, "", g.value(bytesType, depth))
	}
	return nil
}

// buffer makes a stream. Some give up on a reader that never notices their end, whose run would otherwise show nothing.
func (g *Generator) buffer(class string, content *node) *node {
	if g.plain || g.chance(0.8) {
		return apply(class, content)
	}
	impatient := snippet.New(snippet.Var, "Impatient")
	return snippet.New(snippet.Block, "",
		snippet.Source("class $($):\n    _idle = 0\n    def read(self, size=-1):\n        data = super().read(size)\n"+
			"        self._idle += not data\n        if self._idle > 50:\n            raise TimeoutError\n"+
			"        return data", impatient, name(class)),
		snippet.Source("$($)", impatient, content))
}

func (g *Generator) simple(class string, args []*typ, depth int) *node {
	switch class {
	case "bytearray", "memoryview":
		return apply("builtins:"+class, g.value(bytesType, depth))
	case "range", "slice":
		return apply("builtins:"+class, g.between(0, 2), g.between(0, 6))
	case "complex":
		return apply("builtins:complex", g.between(-1, 2), g.between(0, 2))
	case "Decimal":
		return apply("decimal:Decimal", snippet.New(snippet.Str, g.float()))
	case "Fraction":
		return apply("fractions:Fraction", g.value(intType, depth), g.between(1, 7))
	case "Number", "Real", "SupportsFloat", "SupportsAbs", "SupportsInt":
		return g.make(pick(g, []*typ{intType, floatType}), depth)
	case "Integral", "SupportsIndex":
		return g.make(intType, depth)
	case "Hashable":
		return g.make(hashable, depth)
	case "type":
		return g.classObject(depth)
	case "UnionType":
		return snippet.Source("($ | None)", builtinClass(g))
	case "GenericAlias":
		return snippet.Source("$[$]", name("builtins:list"), builtinClass(g))
	case "module":
		return name(pick(g, []string{"math:", "string:"}))
	case "partial":
		return apply("functools:partial", snippet.Source("lambda a, b=1: a"), g.value(anything, depth+1))
	case "Pattern":
		return apply("re:compile", snippet.New(snippet.Str, pick(g, []string{"a", `\w+`, "(a)|(b)", ""})))
	case "Match":
		return apply("re:match", snippet.New(snippet.Str, pick(g, []string{".*", "(?P<a>.?)(.*)"})),
			g.value(strType, depth))
	case "Random":
		return apply("random:Random", g.between(0, 9))
	case "UUID":
		return apply("uuid:UUID", keyword("int", g.between(0, 1<<30)))
	case "Awaitable", "Coroutine":
		return apply("asyncio:sleep", snippet.Source("0"), g.value(args[0], depth+1))
	}
	return nil
}

// dateOrTime makes dates, times and spans.
func (g *Generator) dateOrTime(class string) *node {
	years := []int{2020, 2020, 2021, 2000, 1999, 1970, 1900, 2100, 999, 1, 9999}
	year := snippet.New(snippet.Int, strconv.Itoa(pick(g, years)))
	day := []*node{year, g.between(1, 12), g.between(1, pick(g, []int{28, 31}))}
	clock := []*node{g.between(0, 23), g.between(0, 59), g.between(0, 59), g.between(0, 999999)}[:g.IntN(5)]
	switch class {
	case "date":
		return apply("datetime:date", day...)
	case "time":
		return apply("datetime:time", clock...)
	case "datetime":
		args := slices.Concat(day, clock)
		if g.chance(0.3) {
			args = append(args, keyword("tzinfo", g.dateOrTime("timezone")))
		}
		if g.chance(0.1) { // for code that compares with today
			return snippet.New(snippet.Code, snippet.Now, name("datetime:datetime"), pick(g, []*node{
				none, g.dateOrTime("timezone"),
			}))
		}
		return apply("datetime:datetime", args...)
	case "timezone", "tzinfo":
		return apply("datetime:timezone", apply("datetime:timedelta", keyword("hours", g.between(-23, 23))))
	case "timedelta":
		unit := pick(g, []string{"days", "seconds", "seconds", "microseconds"})
		return apply("datetime:timedelta", keyword(unit, g.value(intType, 2)))
	}
	return nil
}
