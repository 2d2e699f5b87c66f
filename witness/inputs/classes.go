package inputs

import (
	"slices"

	"asbefore/witness/snippet"
)

// Invented classes are for code that takes a class and reads its fields: loaders, validators and decorators.

// fieldNames are also among the words that texts are made of, so that a key often names a field.
var fieldNames = []string{"a", "b", "c", "x"}

// classObject makes a value for a place that takes a class.
func (g *Generator) classObject(depth int) *node {
	if g.chance(0.3) || g.about(snippet.Classes) && g.chance(0.8) {
		return g.invented("Record", g.chance(0.35) || g.about(snippet.Classes) && g.chance(0.7), depth)
	}
	return builtinClass(g)
}

func builtinClass(g *Generator) *node {
	return name("builtins:" + pick(g, []string{"int", "str", "list", "dict", "ValueError"}))
}

// invented makes a dataclass or, if that is not asked for, another class with annotated fields.
func (g *Generator) invented(wish string, dataclass bool, depth int) *node {
	class := snippet.New(snippet.ClassDef, wish, none, none)
	switch roll := g.IntN(100); {
	case dataclass && roll < 15:
		option := keyword(pick(g, []string{"frozen", "slots", "kw_only"}), snippet.Source("True"))
		class.Kids[snippet.DecoratorAt] = apply("dataclasses:dataclass", option)
	case dataclass:
		class.Kids[snippet.DecoratorAt] = name("dataclasses:dataclass")
	case roll < 20:
		class.Kids[snippet.BaseAt] = name(pick(g, []string{"typing:NamedTuple", "typing:TypedDict"}))
	}
	names := fieldNames[:pick(g, []int{1, 1, 2, 2, 3})]
	if class.Kids[snippet.BaseAt] == none && depth < 2 && g.chance(0.12) {
		class.Kids[snippet.BaseAt], names = g.invented("Base", dataclass, 3), []string{pick(g, fieldNames)}
	}
	var required, optional []*node
	for _, label := range names {
		if field := g.field(label, dataclass, depth); len(field.Kids) == 1 {
			required = append(required, field)
		} else {
			optional = append(optional, field)
		}
	}
	class.Kids = slices.Concat(class.Kids, required, optional)
	g.record = class
	return class
}

// field makes a field, whose Sig says which values it takes.
func (g *Generator) field(label string, dataclass bool, depth int) *node {
	annotation, t := g.annotation(depth + 1)
	if g.chance(0.25) {
		annotation = snippet.Source(`"$"`, annotation)
	}
	field := snippet.New(snippet.Field, label, annotation)
	field.Sig = &snippet.Signature{Receiver: t}
	mutable := t.Is(snippet.ListType, snippet.DictType, snippet.SetType, snippet.RecordType)
	with := func(options ...*node) *node { return apply("dataclasses:field", options...) }
	switch roll := g.IntN(100); {
	case roll < 35:
	case roll < 42:
		field.Kids = append(field.Kids, none)
	case roll < 52:
		field.Kids = append(field.Kids, ambiguous)
	case dataclass && mutable && roll < 85 && !t.Is(snippet.RecordType):
		field.Kids = append(field.Kids, with(keyword("default_factory", name("builtins:"+string(t.Kind)))))
	case dataclass && (mutable || roll < 60):
		field.Kids = append(field.Kids, with(keyword("default_factory", snippet.Source("lambda: $", g.value(t, 3)))))
	case dataclass && roll < 70:
		option := keyword(pick(g, []string{"init", "init", "repr", "compare"}), snippet.Source("False"))
		field.Kids = append(field.Kids, with(keyword("default", g.value(t, 3)), option))
	default:
		field.Kids = append(field.Kids, g.value(t, 3))
	}
	return field
}

// ambiguous is an object that compares item by item, as an array does, and so has no truth value.
var ambiguous = snippet.New(snippet.Block, "",
	snippet.Source("class $:\n    __eq__ = __ne__ = lambda self, other: self\n    __hash__ = object.__hash__\n"+
		"    def __bool__(self):\n        raise ValueError", snippet.New(snippet.Var, "Vector")),
	snippet.Source("$()", snippet.New(snippet.Var, "Vector")))

// annotation makes an annotation, and returns the type of the plain data that suits it.
func (g *Generator) annotation(depth int) (*node, *typ) {
	roll := g.IntN(100)
	if depth > 2 {
		roll = g.IntN(45)
	}
	if roll < 45 {
		t := pick(g, []*typ{intType, intType, strType, strType, floatType, of(snippet.BoolType)})
		return name("builtins:" + string(t.Kind)), t
	}
	inner, t := g.annotation(depth + 1 + g.IntN(2))
	switch {
	case roll < 53:
		return name("builtins:list"), of(snippet.ListType, t)
	case roll < 65:
		return snippet.Source("list[$]", inner), of(snippet.ListType, t)
	case roll < 71:
		return snippet.Source("dict[str, $]", inner), of(snippet.DictType, strType, t)
	case roll < 75:
		return snippet.Source("tuple[$, ...]", inner), of(snippet.VarTupleType, t)
	case roll < 81:
		return snippet.Source("$ | None", inner), of(snippet.UnionType, t, noneType)
	case roll < 86:
		return snippet.Source("$[$]", name("typing:Optional"), inner), of(snippet.UnionType, t, noneType)
	case roll < 89:
		return snippet.Source("$[$, str]", name("typing:Union"), inner), of(snippet.UnionType, t, strType)
	case roll < 92:
		return snippet.Source("$[$, 0]", name("typing:Annotated"), inner), t
	case roll < 95:
		return name("typing:Any"), anything
	}
	nested := g.invented("Inner", true, 3)
	return nested, g.fieldsOf(nested)
}

// fieldsOf returns the type of a dict with an item for each required field of a class, and for some of the others.
func (g *Generator) fieldsOf(class *node) *typ {
	record := of(snippet.RecordType)
	if base := class.Kids[snippet.BaseAt]; base.Is(snippet.ClassDef) {
		record = g.fieldsOf(base)
	}
	for _, field := range class.Kids[snippet.FieldsAt:] {
		known := slices.ContainsFunc(record.Values, func(key *node) bool { return key.Text == field.Text })
		if !known && (len(field.Kids) == 1 || g.chance(0.3)) {
			record.Values = append(record.Values, snippet.New(snippet.Str, field.Text))
			record.Args = append(record.Args, field.Sig.Receiver)
		}
	}
	return record
}

// TellingClasses returns calls of a target that takes a class, each with a dataclass whose one field is of a sort that
// such code often mishandles. Each call is made twice, which shows a default that is shared.
func (g *Generator) TellingClasses() (cases []snippet.Case) {
	at := slices.IndexFunc(g.Target.Params, func(p snippet.Param) bool { return suggests(p.Type, "builtins:type") })
	if at < 0 {
		return nil
	}
	list, number := name("builtins:list"), name("builtins:int")
	with := func(options ...*node) *node { return apply("dataclasses:field", options...) }
	one, no := snippet.New(snippet.Int, "1"), snippet.Source("False")
	for _, parts := range [][]*node{
		{list, with(keyword("default_factory", list))}, {snippet.Source(`"$"`, number)},
		{snippet.Source("$ | None", number)}, {snippet.Source("$[$]", name("typing:Optional"), number), none},
		{number, with(keyword("default", one), keyword("init", no))}, {name("builtins:object"), ambiguous},
	} {
		field := snippet.New(snippet.Field, fieldNames[0], parts...)
		field.Sig = &snippet.Signature{Receiver: intType}
		if parts[0] == list {
			field.Sig.Receiver = of(snippet.ListType, intType)
		}
		for _, decorator := range []*node{name("dataclasses:dataclass"), name("dataclasses:dataclass"), none} {
			if decorator == none && parts[len(parts)-1].Is(snippet.Call) {
				continue
			}
			g.begin(true)
			g.record = snippet.New(snippet.ClassDef, "Record", decorator, none, field)
			c := snippet.NewCase(nil, g.call(g.Target, map[string]*node{g.Target.Params[at].Name: g.record}, 0), true)
			cases = append(append(cases, c.Replace([]int{snippet.ConsumerAt}, twice)), g.Flags(c)...)
		}
	}
	return cases
}

// dataclassInstance makes an instance of an invented dataclass.
func (g *Generator) dataclassInstance(depth int) *node {
	class := g.invented("Record", true, depth)
	call, fields := snippet.New(snippet.Call, "", class), g.fieldsOf(class)
	for i, key := range fields.Values {
		call.Kids = append(call.Kids, keyword(key.Text, g.value(fields.Args[i], depth+1)))
	}
	return call
}

// takesFields reports whether a parameter could take the data for an instance of an invented class.
func takesFields(t *typ) bool {
	if t.Is(snippet.GuessType, snippet.UnionType) && len(t.Args) > 0 {
		return slices.ContainsFunc(t.Args, takesFields)
	}
	return t.Is(snippet.DictType, snippet.GuessType, snippet.AnyType, snippet.UnknownType) ||
		t.Name == "collections.abc:Mapping" || t.Name == "collections.abc:MutableMapping"
}

// mutateClass redraws one field of an invented class, or adds one.
func (g *Generator) mutateClass(class *node) *node {
	kids, dataclass := slices.Clone(class.Kids), class.Kids[snippet.DecoratorAt].Text != none.Text
	if at := snippet.FieldsAt + g.IntN(len(kids)-snippet.FieldsAt+1); at < len(kids) {
		kids[at] = g.field(kids[at].Text, dataclass, 1)
	} else {
		kids = append(kids, g.field(pick(g, fieldNames), dataclass, 1))
	}
	return class.WithKids(kids...)
}

// subclassed returns a value like the given one, of a subclass that adds nothing. It returns nil if it cannot.
func subclassed(n *node) *node {
	if n.Is(snippet.Object) {
		n = n.Kids[0]
	}
	switch {
	case n.Is(snippet.List, snippet.Tuple, snippet.Dict, snippet.Str, snippet.Int):
		return snippet.New(snippet.Fake, "", n)
	case n.Is(snippet.Float, snippet.Bytes, snippet.Set):
		return subclassed(apply("builtins:"+string(n.Kind), n))
	case n.Is(snippet.Call) && n.Kids[0].Is(snippet.Name):
		return n.With([]int{0}, snippet.New(snippet.ClassDef, "Subclass", none, n.Kids[0]))
	}
	return nil
}
