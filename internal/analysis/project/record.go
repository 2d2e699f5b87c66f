package project

import (
	"maps"
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// This file reads what the standard library makes of a class statement: enums, dataclasses and named tuples.

var (
	comparisons      = pyast.Names("__lt__ __le__ __gt__ __ge__")
	dataclassMethods = pyast.Names("__init__ __repr__ __eq__ __match_args__ __replace__")
	tupleMethods     = pyast.Names(`__new__ __repr__ __getnewargs__ __match_args__ _make _replace _asdict _fields
		_field_defaults`)
	inertOnClasses = pyast.Names(`typing.final typing.runtime_checkable enum.unique mypy_extensions.trait
		mypy_extensions.mypyc_attr`)
)

func (c *Class) kind() ClassKind {
	m, kind := c.Module, PlainClass
	for _, keyword := range c.Node.Keywords() {
		isPlain := IsExternal(m.resolve(keyword.Value()), "abc.ABCMeta", "builtins.type")
		if keyword.ArgName() != "metaclass" || !isPlain && !c.isContractBase(keyword.Value()) {
			return OpaqueClass
		}
	}
	for _, base := range c.Bases {
		kind = max(kind, c.kindFrom(base))
	}
	for _, decorator := range c.Node.Decorators() {
		callee := decorator
		if decorator.Is(pyast.Call) {
			callee = decorator.Func()
		}
		switch name := ExternalName(m.resolve(callee)); {
		case inertOnClasses[name] || c.isInvariant(decorator):
		case name == "functools.total_ordering":
			c.generateMissing(comparisons)
		case name == "dataclasses.dataclass" && kind == PlainClass && c.body != nil:
			kind = c.readOptions(decorator)
		default:
			return OpaqueClass
		}
	}
	if slices.ContainsFunc(m.exposing(), func(n *pyast.Node) bool { return n.In == c.Node.Scope }) ||
		!c.readInvariants(kind) {
		return OpaqueClass
	}
	return kind
}

// exposing returns the module's mentions of the builtins that can write to a class body's variables.
func (s *syntax) exposing() []*pyast.Node {
	return slices.Concat(s.names["locals"], s.names["vars"], s.names["exec"])
}

func (c *Class) kindFrom(base Value) ClassKind {
	if class, ok := base.(*Class); ok {
		if class.Kind == Enum || class.Kind == OpaqueClass {
			return class.Kind
		}
		return PlainClass
	}
	switch name := ExternalName(base); {
	case name == "typing.NamedTuple":
		return NamedTuple
	case name == "enum.Enum" || name == "enum.IntEnum" || name == "enum.StrEnum":
		return Enum
	case name == "typing.Protocol" || name != "builtins.type" && c.Module.Project.outside(name).kind == stdlibClass:
		return PlainClass
	}
	return OpaqueClass
}

func (c *Class) generateMissing(names map[string]bool) {
	for name := range names {
		if c.body != nil && c.body.vars[name] == nil {
			c.generated[name] = true
		}
	}
}

// readOptions reads the arguments of @dataclass.
func (c *Class) readOptions(decorator *pyast.Node) ClassKind {
	c.generateMissing(dataclassMethods)
	c.generated["__hash__"] = true
	for _, keyword := range decorator.Keywords() {
		on, known := c.Module.truth(keyword.Value())
		switch option := keyword.ArgName(); {
		case !known || option == "":
			return OpaqueClass
		case option == "frozen" && on:
			c.Frozen, c.generated["__setattr__"], c.generated["__delattr__"] = true, true, true
		case option == "order" && on:
			maps.Copy(c.generated, comparisons)
		case option == "slots" && on:
			// The class is built a second time, and methods that name their own class keep the first.
			if mentions(c.Node, "super") || mentions(c.Node, "__class__") {
				return OpaqueClass
			}
			c.slots = map[string]bool{}
			for _, stmt := range c.annotated() {
				name := stmt.Target().LastName()
				c.generated[name], c.slots[name] = true, c.Module.FieldMarker(stmt.Annotation()) == NoMarker
			}
		case option == "init" && !on, option == "kw_only" && on:
			c.generated["__post_init__"] = true // the constructor is not the usual one
		}
	}
	return Dataclass
}

func (c *Class) annotated() (statements []*pyast.Node) {
	for _, s := range c.body.statements {
		if s.Node.Is(pyast.AnnAssign) && s.Node.Target().Is(pyast.Name) && !mentions(s.Node.Annotation(), "ClassVar") {
			statements = append(statements, s.Node)
		}
	}
	return statements
}

func (c *Class) readRecord() {
	if slots := c.body.vars["__slots__"]; slots != nil {
		c.readSlots(slots)
	}
	if c.body.vars["__eq__"] != nil {
		c.generateMissing(pyast.Names("__hash__"))
	}
	switch c.Kind {
	case Enum:
		if !c.readMembers() {
			c.Kind, c.Members, c.members = OpaqueClass, nil, nil
		}
	case NamedTuple:
		c.Frozen = true
		c.generateMissing(tupleMethods)
		c.readFields()
	case Dataclass:
		c.readFields()
	}
}

func (c *Class) readSlots(slots *binding) {
	var names *pyval.Value
	if v, ok := c.Module.valueOf(slots).(Const); ok {
		names = &v.Value
	} else if names = slots.container; names == nil {
		return // a slot only hides an inherited attribute by an instance's own, which Shadows covers
	}
	c.slots = map[string]bool{}
	for _, name := range append(texts(*names), string(names.Text)) {
		c.generated[name], c.slots[name] = true, !slots.maybe && !slots.shared &&
			!strings.HasPrefix(name, "__") // which is mangled
	}
}

// readFields sets Fields, if the generated constructor does nothing but store its arguments in them.
func (c *Class) readFields() {
	usual := !c.generated["__post_init__"] && c.body.vars["__init__"] == nil
	var fields []Field
	for _, entry := range slices.Backward(c.order) {
		class, ok := entry.(*Class)
		if !ok {
			usual = usual && IsExternal(entry, "builtins.object", "builtins.tuple", "typing.Generic", "abc.ABC")
			continue
		}
		for _, hook := range []string{"__new__", "__setattr__", "__getattribute__"} {
			usual = usual && class.body.vars[hook] == nil
		}
		usual = usual && (!c.Frozen || class.body.vars["__post_init__"] == nil)
		if class != c && class.Kind == Dataclass {
			usual = usual && class.Fields != nil && len(c.Bases) == 1
			fields = slices.Clone(class.Fields)
		}
	}
	for _, stmt := range c.annotated() {
		field, plain := c.field(stmt)
		usual = usual && plain
		if at := slices.IndexFunc(fields, func(f Field) bool { return f.Name == field.Name }); at >= 0 {
			usual = usual && field.Default != nil
			fields[at] = field
		} else {
			fields = append(fields, field)
		}
	}
	isCompound := func(s Statement) bool { return len(s.Node.Body()) > 0 && s.Node.Scope == nil }
	if usual && !slices.ContainsFunc(c.body.statements, isCompound) {
		c.Fields = fields
	}
}

// FieldMarker is a type that makes an annotated statement of a dataclass something other than a field.
type FieldMarker string

// The markers.
const (
	NoMarker    FieldMarker = ""
	ClassVar    FieldMarker = "ClassVar"
	InitVar     FieldMarker = "InitVar"
	KeywordOnly FieldMarker = "KW_ONLY"
)

// FieldMarker returns the marker in an annotation, be it quoted or imported under another name.
func (m *Module) FieldMarker(annotation *pyast.Node) FieldMarker {
	annotation = m.Unquote(annotation)
	for _, marker := range []FieldMarker{ClassVar, InitVar, KeywordOnly} {
		name := string(marker)
		if annotation.Any(func(n *pyast.Node) bool { return n.LastName() == name || m.imports(n.ID(), name) }) {
			return marker
		}
	}
	return NoMarker
}

// field reads an annotated statement, and reports whether it declares a field in the plain way.
func (c *Class) field(stmt *pyast.Node) (field Field, plain bool) {
	annotation := stmt.Annotation()
	field = Field{Name: stmt.Target().LastName(), Type: c.Module.annotation(annotation, 0)}
	plain = c.Module.FieldMarker(annotation) == NoMarker
	if b := c.body.vars[field.Name]; b != nil && !c.Frozen && b.node == stmt.Value() && c.makesEmpty(b.node, field) {
		c.generated[field.Name], field.Factory = true, containerFactories[field.Type.Kind]
	} else if b != nil {
		field.Default = c.Module.valueOf(b)
		plain = plain && field.Default != nil && b.node == stmt.Value()
		c.generated[field.Name] = c.generated[field.Name] || field.Default == nil
	} else {
		plain = plain && !slices.ContainsFunc(c.order[1:], func(entry Value) bool {
			class, ok := entry.(*Class)
			return ok && class.body.vars[field.Name] != nil
		})
	}
	if c.Kind == NamedTuple {
		c.generated[field.Name] = true
	}
	return field, plain
}

var containerFactories = map[TypeKind]string{List: "builtins.list", Dict: "builtins.dict", Set: "builtins.set"}

// makesEmpty recognises field(default_factory=list), and the like, for a field that is declared as such a container.
// Its annotation then admits its default.
func (c *Class) makesEmpty(call *pyast.Node, field Field) bool {
	factory, isContainer := containerFactories[field.Type.Kind]
	return isContainer && call.Is(pyast.Call) && IsExternal(c.Module.resolve(call.Func()), "dataclasses.field") &&
		len(call.Args()) == 0 && len(call.Keywords()) == 1 && call.FirstKeyword().ArgName() == "default_factory" &&
		IsExternal(c.Module.resolve(call.FirstKeyword().Value()), factory)
}

// enumHooks are the names through which an enum decides for itself what its members are.
var enumHooks = []string{"__new__", "__init__", "_generate_next_value_", "_ignore_"}

// binds reports whether the class's own body may bind a name.
func (c *Class) binds(name string) bool { return c.body.vars[name] != nil }

// readMembers reads an enum, and reports whether all its members are certain.
func (c *Class) readMembers() bool {
	for _, entry := range c.order {
		if class, ok := entry.(*Class); ok && slices.ContainsFunc(enumHooks, class.binds) {
			return false
		}
	}
	c.members = map[string]*Member{}
	for _, s := range c.body.statements {
		for _, name := range s.Binds {
			b := c.body.vars[name]
			if b == nil || IsDef(b.node) || IsSpecial(name) {
				continue
			}
			value, ok := c.memberValue(name, b)
			if !ok || name[0] == '_' {
				return false
			}
			sameValue := func(m *Member) bool { return m.Value.(Const).String() == value.String() }
			at := slices.IndexFunc(c.Members, sameValue)
			if at < 0 {
				at, c.Members = len(c.Members), append(c.Members, &Member{c, name, value})
			}
			c.members[name] = c.Members[at]
		}
	}
	return true
}

func (c *Class) memberValue(name string, b *binding) (Const, bool) {
	has := func(base string) bool { return slices.Contains(c.order, Value(External{base})) }
	value, ok := c.Module.valueOf(b).(Const)
	if b.node.Is(pyast.Call) && IsExternal(c.Module.resolve(b.node.Func()), "enum.auto") && !b.shared {
		value, ok = Const{pyval.Int(int64(len(c.Members) + 1))}, true
		for i, member := range c.Members {
			ok = ok && member.Value.(Const).String() == pyval.Int(int64(i+1)).String()
		}
		if has("enum.StrEnum") {
			value, ok = Const{pyval.Str(strings.ToLower(name))}, true
		}
	}
	// Other kinds may equal one another, as 1 and 1.0 do, or be converted by a mixed-in type.
	switch value.Kind {
	case pyval.KindInt:
		return value, ok && !has("builtins.str") && !has("builtins.float") && !has("builtins.bytes")
	case pyval.KindStr:
		return value, ok && !has("builtins.int") && !has("builtins.float")
	}
	return value, false
}
