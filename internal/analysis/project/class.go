package project

import (
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// ClassKind says what builds a class.
type ClassKind int

// The kinds of class.
const (
	PlainClass ClassKind = iota
	Enum
	NamedTuple
	Dataclass
	OpaqueClass // it has a metaclass, decorator or base that is not understood
)

// Class is a class statement.
type Class struct {
	Module *Module
	Name   string // qualified
	Node   *pyast.Node
	Bases  []Value // an unknown one is a Variable
	Kind   ClassKind
	Frozen bool
	// Fields is set for a dataclass or named tuple only if it is built by the generated constructor, which stores its
	// arguments as they come. One that is not frozen may then run __post_init__.
	Fields  []Field
	Members []*Member // of an enum, without aliases

	order      []Value // the MRO; nil if it is not certain
	body       *frame
	generated  map[string]bool // attributes that a decorator, a base or __slots__ may put in the class
	slots      map[string]bool // nil unless it surely has __slots__
	members    map[string]*Member
	children   []*Class
	searched   bool
	subclasses []*Class // what Subclasses gave
}

// Field is a field of a dataclass or named tuple.
type Field struct {
	Name    string
	Type    Type
	Default Value // nil if it has none
	// Factory, if set, is the builtin class of the empty container that is its default.
	Factory string
}

// Classes returns the module's class statements that can run, nested ones too.
func (m *Module) Classes() []*Class {
	return locked(m.Project, func() []*Class {
		m.run()
		if m.runnable == nil {
			m.runnable = []*Class{}
			for _, node := range m.scopes {
				if node.Is(pyast.ClassDef) && m.mayRun(node) {
					m.runnable = append(m.runnable, m.class(node))
				}
			}
		}
		return slices.Clip(m.runnable)
	})
}

func (m *Module) class(node *pyast.Node) *Class {
	if c := m.classes[node]; c != nil {
		return c
	}
	if m.classes == nil {
		m.classes = map[*pyast.Node]*Class{}
	}
	// It stays opaque while it is being read, in case it refers to itself.
	c := &Class{
		Module: m, Name: m.qualify(node), Node: node, Kind: OpaqueClass,
		body: m.bodies[node], generated: map[string]bool{},
	}
	m.classes[node] = c
	for _, base := range node.Bases() {
		c.Bases = append(c.Bases, c.base(base))
	}
	c.order = c.linearize()
	if kind := c.kind(); c.order != nil && c.body != nil && c.body.vars != nil {
		c.Kind = kind
		c.readRecord()
	}
	return c
}

func (c *Class) base(n *pyast.Node) Value {
	generic := n.Is(pyast.Subscript)
	if generic {
		n = n.Value()
	}
	if c.isContractBase(n) {
		return External{"abc.ABC"}
	}
	switch v := c.Module.resolve(n).(type) {
	case External, Variable:
		return v
	case *Class:
		if own, _ := v.lookup("__class_getitem__"); !generic || own == nil {
			return v
		}
	}
	return Variable{Module: c.Module, Name: c.Name + ".__bases__"}
}

// Statements returns what the class body runs, in order. It is empty for a class in a function.
func (c *Class) Statements() []Statement {
	if c.body == nil {
		return nil
	}
	return c.body.statements
}

// Subclasses returns the classes of the project, tests aside, that may derive from this one, directly or not.
func (c *Class) Subclasses() []*Class { return locked(c.Module.Project, c.descendants) }

func (c *Class) descendants() []*Class {
	if c.subclasses != nil {
		return c.subclasses
	}
	all, seen := []*Class{c}, map[*Class]bool{c: true}
	for i := 0; i < len(all); i++ {
		for _, child := range all[i].directSubclasses() {
			if !seen[child] {
				all, seen[child] = append(all, child), true
			}
		}
	}
	c.subclasses = slices.Clip(all[1:])
	return c.subclasses
}

// directSubclasses searches the files that have the class's name, or any alias of it that the search turns up.
func (c *Class) directSubclasses() []*Class {
	if c.searched {
		return c.children
	}
	c.searched = true
	names := []string{c.Node.Name()}
	for i := 0; i < len(names); i++ {
		mentionsName := func(base *pyast.Node) bool { return mentions(base, names[i]) }
		modules := []*Module{c.Module}
		for _, path := range c.Module.Project.filesWith(names[i], anywhere) {
			modules = append(modules, c.Module.Project.open(path))
		}
		for _, m := range modules {
			for _, alias := range m.aliasesOf(names[i]) {
				if !slices.Contains(names, alias) {
					names = append(names, alias)
				}
			}
			for _, node := range m.scopes {
				if node.Is(pyast.ClassDef) && slices.ContainsFunc(node.Bases(), mentionsName) {
					c.addIfSubclass(m, node)
				}
			}
		}
	}
	return c.children
}

// aliasesOf returns the other names that imports and assignments give to a name.
func (s *syntax) aliasesOf(name string) (names []string) {
	for _, alias := range s.aliases {
		if alias.Name() == name && alias.AsName() != "" {
			names = append(names, alias.Binds())
		}
	}
	for _, n := range slices.Concat(s.names[name], s.attrs[name]) {
		for s.parents[n].Is(pyast.IfExp, pyast.Subscript, pyast.BoolOp) {
			n = s.parents[n]
		}
		if stmt := s.parents[n]; stmt.Is(pyast.Assign, pyast.AnnAssign) && stmt.Value() == n && !Deferred(stmt.In) {
			names = append(names, BoundBy(stmt)...)
		}
	}
	return names
}

// mentions reports whether some code has a variable or an attribute of that name.
func mentions(n *pyast.Node, name string) bool {
	return n.Any(func(part *pyast.Node) bool { return part.LastName() == name })
}

// addIfSubclass records a class whose bases mention this one's name, unless they surely mean something else.
func (c *Class) addIfSubclass(m *Module, node *pyast.Node) {
	m.run()
	if !m.mayRun(node) {
		return
	}
	child := m.class(node)
	mayBeThis := func(base Value) bool {
		_, unknown := base.(Variable)
		return unknown || base == Value(c)
	}
	if child != c && !slices.Contains(c.children, child) && slices.ContainsFunc(child.Bases, mayBeThis) {
		c.children = append(c.children, child)
	}
}

// Lookup returns what the project's classes in the MRO define under a name: (nil, true) if none of them does.
// A property gives its getter. It says nothing of the attributes of instances.
func (c *Class) Lookup(name string) (v Value, certain bool) {
	c.Module.Project.mu.Lock()
	defer c.Module.Project.mu.Unlock()
	return c.lookup(name)
}

func (c *Class) lookup(name string) (v Value, sure bool) {
	if c.Kind == OpaqueClass {
		return nil, false
	}
	hidden := false // by an outside class that comes first
	for _, entry := range c.order {
		class, ok := entry.(*Class)
		if !ok {
			hidden = hidden || c.Module.Project.defines(ExternalName(entry), name)
			continue
		}
		if class.generated[name] || len(class.patches(name)) > 0 {
			return nil, false
		}
		if b := class.body.vars[name]; b != nil {
			if hidden || b.maybe {
				return nil, false
			}
			return class.own(name, b), true
		}
	}
	return nil, true
}

// defines reports whether an outside class may have an attribute that hides those of later classes.
func (p *Project) defines(class, name string) bool {
	if class == "typing.Generic" || class == "abc.ABC" {
		return name == "__class_getitem__" || name == "__init_subclass__"
	}
	found := p.outside(class)
	return found.kind != stdlibClass || slices.Contains(found.names, name)
}

// own returns the value of a binding in the class's own body.
func (c *Class) own(name string, b *binding) Value {
	if member := c.members[name]; member != nil {
		return member
	}
	switch v := c.Module.valueOf(b).(type) {
	case *Callable:
		if v.Binding == Setter || v.Binding == Deleter {
			return c.own(name, c.Module.reads[v.Node.FirstDecorator().Value()].binding)
		}
		if v.Node.In == c.Node.Scope {
			return v
		}
	case Const, Tuple, *Class, *Member, *Module:
		return v
	}
	return Variable{Module: c.Module, Name: c.Name + "." + name, Stable: true}
}

// attribute returns what reading a name on the class itself gives, or nil.
func (c *Class) attribute(name string) Value {
	v, _ := c.lookup(name)
	switch v := v.(type) {
	case *Callable:
		if v.Binding != Method && v.Binding != StaticMethod || len(v.Decorators) > 0 {
			return nil
		}
	case Variable:
		return nil // it may be a descriptor
	}
	return v
}

// Patches returns the places that may set or delete an attribute on the class itself.
func (c *Class) Patches(name string) []Site {
	return locked(c.Module.Project, func() []Site { return c.patches(name) })
}

func (c *Class) patches(name string) []Site {
	p := c.Module.Project
	key := objectAttr{object{name: c.Module.Path + "::" + c.Name}, name}
	sites, known := p.patched[key]
	if known {
		return sites
	}
	sites = slices.Clone(p.patches(object{name: c.Node.Name()}, name))
	paths := p.filesWith(name, assignable)
	for _, entry := range c.order {
		if class, ok := entry.(*Class); ok && !slices.Contains(paths, class.Module.Path) {
			paths = append(slices.Clip(paths), class.Module.Path)
		}
	}
	for _, m := range p.Modules(paths) {
		for _, w := range m.writes {
			if (w.attr == name || w.attr == "" && c.inherits(m, w.node)) && GivesClass(w.receiver) {
				sites = append(sites, Site{m, w.node})
			}
		}
	}
	// setattr(x, k, v) counts if both may fit: the class escapes, so x may be it, and some string is the name.
	if own := (object{name: c.Node.Name()}); !IsSpecial(name) && p.hasString(name) && p.escapes(own) {
		for _, m := range p.Modules(p.filesWriting("")) {
			for _, w := range m.writes {
				if w.attr == "" && m.mayDenote(w.receiver, own) {
					sites = append(sites, Site{m, w.node})
				}
			}
		}
	}
	p.patched[key] = sites
	return sites
}

// Escapes reports whether the project may hand the class itself on, so that any variable may hold it.
func (c *Class) Escapes() bool {
	return locked(c.Module.Project, func() bool { return c.Module.Project.escapes(object{name: c.Node.Name()}) })
}

// Assignments returns the places that may assign an attribute of the class's instances. It is not certain if the
// instance may get a value in another way: from a descriptor or a hook, or from a method that assigns by a computed
// name. It leaves out the generated constructor of a dataclass with Fields and no subclass.
func (c *Class) Assignments(name string) (sites []Site, certain bool) {
	family := append([]*Class{c}, c.Subclasses()...)
	p := c.Module.Project
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, class := range family {
		for _, attr := range []string{"__getattr__", "__getattribute__", "__setattr__"} {
			if own, sure := class.lookup(attr); own != nil || !sure {
				return nil, false
			}
		}
		hasLibraryBase := slices.ContainsFunc(class.order, isLibraryClass)
		isPlain := (class.Kind == PlainClass || class.Kind == Dataclass) &&
			!slices.ContainsFunc(class.order, generatesStores) ||
			class.Kind == Dataclass && class.Fields != nil && len(family) == 1
		if _, holds := class.instanceHolds(name); !holds || !isPlain || class.InheritsFromOutside(name) ||
			hasLibraryBase {
			return nil, false
		}
	}
	for _, w := range p.instanceWrites(family, name, true) {
		if w.Node.LastName() != name {
			return nil, false
		}
		if w.Node.Ctx() == pyast.Store {
			sites = append(sites, w)
		}
	}
	return sites, true
}

// generatesStores reports whether an ancestor is a dataclass with a constructor that is not written out.
func generatesStores(ancestor Value) bool {
	class, ok := ancestor.(*Class)
	return ok && class.Kind == Dataclass && (class.generated["__init__"] || class.Frozen || class.slots != nil)
}

// isLibraryClass reports whether an ancestor is from outside the project, and may have code that sets attributes.
func isLibraryClass(ancestor Value) bool {
	isOutside := ExternalName(ancestor) != ""
	return isOutside && BuiltinName(ancestor) == "" && !IsExternal(ancestor, "typing.Generic", "abc.ABC")
}

// inherits reports whether a node lies in the class or one of its ancestors.
func (c *Class) inherits(m *Module, n *pyast.Node) bool {
	for ; n != nil; n = m.parents[n] {
		if class := m.classes[n]; class != nil && slices.Contains(c.order, Value(class)) {
			return true
		}
	}
	return false
}

// GivesClass recognises cls, type(x), x.__class__, and a variable that is assigned one of them.
func GivesClass(n *pyast.Node) bool {
	switch {
	case n.LastName() == "__class__" || n.Is(pyast.Call) && n.Func().LastName() == "type":
		return true
	case !n.Is(pyast.Name):
		return false
	}
	def := n.In.Owner(n.ID()).Node
	if IsReceiver(n) {
		takesClass := hasDecorator(def, "classmethod") || implicitBinding[def.Name()] != Plain
		return takesClass || strings.HasSuffix(n.ID(), "cls")
	}
	return def.Any(func(stmt *pyast.Node) bool {
		assignsIt := stmt.Is(pyast.Assign) && stmt.FirstTarget().LastName() == n.ID()
		return assignsIt && !stmt.Value().Is(pyast.Name) && GivesClass(stmt.Value())
	})
}

// InheritsFromOutside reports whether a base outside the project may define an attribute.
func (c *Class) InheritsFromOutside(name string) bool {
	return c.order == nil || slices.ContainsFunc(c.order, func(entry Value) bool {
		return ExternalName(entry) != "" && c.Module.Project.defines(ExternalName(entry), name)
	})
}
