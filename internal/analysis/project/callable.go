package project

import (
	"slices"
	"strings"

	"asbefore/internal/memo"
	"asbefore/internal/python/pyast"
)

// ModuleCode is the name of the callable that stands for the code that runs on import.
const ModuleCode = "<module>"

// Binding says how a def is reached from its class.
type Binding int

// The bindings.
const (
	Plain Binding = iota
	Method
	ClassMethod
	StaticMethod
	Getter
	Setter
	Deleter
)

// Callable is a def statement, or a module's top level.
type Callable struct {
	Module *Module
	Name   string      // qualified: "Cart.total", "Cart.total.setter", "outer.<locals>.inner" or "<module>"
	Node   *pyast.Node // for "<module>", the Module node
	Class  *Class      // whose body holds the def
	Parent *Callable   // the enclosing function

	Binding Binding
	// Decorators holds those that Binding does not explain and that are not known to do nothing. After them come the
	// other statements that may give the name its value, such as f = wrap(f) or a def in another branch.
	// If it is empty, calling the name runs exactly Node's body.
	Decorators []*pyast.Node
	// Wrapper, if set, is among them. It is the part of the class's header for which icontract checks each call.
	Wrapper *pyast.Node
	// Dead marks a def in a branch that this interpreter never takes.
	Dead bool
}

// definitions holds a module's callables and classes, each made when it is first needed.
type definitions struct {
	callables      map[*pyast.Node]*Callable
	classes        map[*pyast.Node]*Class
	listed         []*Callable
	places         map[string]int                // in listed, by name
	runnable       []*Class                      // what Classes gave
	pureStatements memo.Table[*pyast.Node, bool] // remembers OnlyDefines

	knownPure, knownImpure bool // whether importing the module has side effects; both false until that is known
}

// Callables returns "<module>" and then one callable for each qualified name, in order.
// Of several defs with one name it takes the last that can run.
func (m *Module) Callables() []*Callable {
	return locked(m.Project, func() []*Callable {
		if m.listed != nil || m.Err != nil {
			return m.listed
		}
		m.run()
		m.listed = []*Callable{m.callable(m.tree)}
		m.places = map[string]int{ModuleCode: 0}
		for _, node := range m.scopes {
			if !IsDef(node) {
				continue
			}
			c := m.callable(node)
			if at, seen := m.places[c.Name]; !seen {
				m.places[c.Name] = len(m.listed)
				m.listed = append(m.listed, c)
			} else if !c.Dead || m.listed[at].Dead {
				m.listed[at] = c
			}
		}
		return m.listed
	})
}

// Callable returns the callable with a qualified name, or nil.
func (m *Module) Callable(name string) *Callable {
	listed := m.Callables()
	if at, found := m.places[name]; found { // it does not change once they are listed
		return listed[at]
	}
	return nil
}

// Defined returns the *Callable or *Class that a def or class statement makes.
func (m *Module) Defined(stmt *pyast.Node) Value {
	return locked(m.Project, func() Value {
		m.run()
		if stmt.Is(pyast.ClassDef) {
			return m.class(stmt)
		}
		return m.callable(stmt)
	})
}

// qualify returns the qualified name of a def or class.
func (m *Module) qualify(def *pyast.Node) string {
	name := def.Name()
	if role := accessor(def); role == "setter" || role == "deleter" {
		name += "." + role
	}
	switch outer := def.In.Node; {
	case outer.Is(pyast.ClassDef):
		return m.qualify(outer) + "." + name
	case IsDef(outer):
		return m.qualify(outer) + ".<locals>." + name
	}
	return name
}

// accessor returns "setter" for a def x under @x.setter, and likewise for other attributes of x.
func accessor(def *pyast.Node) string {
	if d := def.FirstDecorator(); d.Is(pyast.Attribute) && d.Value().LastName() == def.Binds() {
		return d.Attr()
	}
	return ""
}

var (
	inertDecorators = pyast.Names("typing.final typing.override typing.no_type_check abc.abstractmethod")
	bindings        = map[string]Binding{
		"builtins.classmethod": ClassMethod, "builtins.staticmethod": StaticMethod, "builtins.property": Getter,
	}
	// implicitBinding gives the methods that Python binds in that way without a decorator.
	implicitBinding = map[string]Binding{
		"__new__": StaticMethod, "__init_subclass__": ClassMethod, "__class_getitem__": ClassMethod,
	}
)

func (m *Module) callable(def *pyast.Node) *Callable {
	if c := m.callables[def]; c != nil {
		return c
	}
	if m.callables == nil {
		m.callables = map[*pyast.Node]*Callable{}
	}
	c := &Callable{Module: m, Name: ModuleCode, Node: def}
	m.callables[def] = c
	if def == m.tree {
		return c
	}
	c.Name, c.Dead = m.qualify(def), !m.mayRun(def)
	if def.In.Kind == pyast.ClassScope {
		c.Binding = max(Method, implicitBinding[def.Name()])
	}
	c.readDecorators()
	if def.In.Kind == pyast.ClassScope {
		c.Class = m.class(def.In.Node)
	}
	for scope := def.In; scope != nil && c.Parent == nil; scope = scope.Parent {
		if IsDef(scope.Node) && scope.Kind == pyast.FunctionScope {
			c.Parent = m.callable(scope.Node)
		}
	}
	if c.Wrapper = c.contractWrapper(); c.Wrapper != nil {
		c.Decorators = append(c.Decorators, c.Wrapper)
	}
	c.Decorators = append(c.Decorators, c.otherBinders()...)
	return c
}

// mayRun reports whether a def or class statement may be executed.
func (m *Module) mayRun(def *pyast.Node) bool {
	if Deferred(def.In) {
		return m.mayRun(def.In.Node)
	}
	return m.live[def]
}

func (c *Callable) readDecorators() {
	outermost := c.Node.In.Kind == pyast.ClassScope
	for i, decorator := range c.Node.Decorators() {
		name := ExternalName(c.Module.resolve(decorator))
		switch role := accessor(c.Node); {
		case inertDecorators[name] || isNaginiMark(name) ||
			IsExternal(c.Module.resolve(decorator.Func()), "mypy_extensions.mypyc_attr"):
			continue
		case outermost && bindings[name] != Plain:
			c.Binding = bindings[name]
		case outermost && i == 0 && role == "setter" && c.extendsProperty(decorator):
			c.Binding = Setter
		case outermost && i == 0 && role == "deleter" && c.extendsProperty(decorator):
			c.Binding = Deleter
		default:
			c.Decorators = append(c.Decorators, decorator)
		}
		outermost = false
	}
}

func (c *Callable) extendsProperty(decorator *pyast.Node) bool {
	b := c.Module.reads[decorator.Value()].binding
	return b != nil && IsDef(b.node) && c.Module.callable(b.node).Binding >= Getter
}

// otherBinders returns the other statements of the def's scope that may decide what its name means.
func (c *Callable) otherBinders() (binders []*pyast.Node) {
	m, name := c.Module, c.Node.Binds()
	if c.Dead {
		return nil
	}
	if Deferred(c.Node.In) {
		for _, other := range m.scopes {
			sameName := other != c.Node && other.In == c.Node.In && m.qualify(other) == c.Name
			if sameName && !hasDecorator(other, "overload") {
				binders = append(binders, other)
			}
		}
		return binders
	}
	statements := m.statements
	if body := m.bodies[c.Node.In.Node]; body != nil {
		statements = body.statements
	}
	for _, s := range statements {
		switch {
		case s.Node == c.Node:
			binders = nil // what came before is overwritten
			if name == "_" || accessor(c.Node) == "register" {
				return c.sameNamedDefs(statements)
			}
		case !slices.Contains(s.Binds, name) && !slices.Contains(s.Binds, "*") || s.Node.Is(pyast.Delete):
		case IsDef(s.Node) && m.qualify(s.Node) != c.Name: // another part of the same property
		case s.Node.Is(pyast.AnnAssign) && s.Node.Value() == nil:
		default:
			binders = append(binders, s.Node)
		}
	}
	return binders
}

// sameNamedDefs returns the other defs of the same name. Under @f.register, each "def _" lives on in the registry.
func (c *Callable) sameNamedDefs(statements []Statement) (defs []*pyast.Node) {
	for _, s := range statements {
		if s.Node != c.Node && IsDef(s.Node) && s.Node.Binds() == c.Node.Binds() {
			defs = append(defs, s.Node)
		}
	}
	return defs
}

// Default returns a parameter's default as it was when the def ran, or nil if it has none.
// One that is uncertain or mutable is a Variable.
func (c *Callable) Default(param string) Value {
	m := c.Module
	if c.Name == ModuleCode {
		return nil
	}
	params := c.Node.Params()
	at := slices.IndexFunc(params, func(p pyast.Param) bool { return p.Name == param })
	if at < 0 || params[at].Default == nil {
		return nil
	}
	return locked(m.Project, func() Value {
		own := Variable{Module: m, Name: c.Name + "(" + param + ")"}
		if len(c.patches()) > 0 {
			return own
		}
		if v, _ := m.evaluate(params[at].Default); v != nil {
			return v
		}
		if v, ok := m.resolve(params[at].Default).(Variable); ok && v.Stable {
			return v
		}
		own.Stable = c.Parent == nil
		return own
	})
}

// IsBare reports whether a function has neither a decorator nor a patch, so that calling its name runs its def.
func (c *Callable) IsBare() bool { return len(c.Decorators)+len(c.Patches()) == 0 }

// Patches returns the places that assign the function's code or defaults.
func (c *Callable) Patches() []Site { return locked(c.Module.Project, c.patches) }

func (c *Callable) patches() (sites []Site) {
	p := c.Module.Project
	for _, attr := range []string{"__defaults__", "__kwdefaults__", "__code__"} {
		for _, m := range p.Modules(p.filesWith(attr, assignable)) {
			for _, w := range m.writes {
				if w.attr == attr && (w.receiver.LastName() == c.Node.Name() || m.denotes(w.receiver, c.Node.Name())) {
					sites = append(sites, Site{m, w.node})
				}
			}
		}
	}
	return sites
}

// Private reports whether a name in the callable's qualified name or its module's starts with an underscore,
// special names aside, or it is nested in a function.
func (c *Callable) Private() bool {
	return c.Parent != nil || slices.ContainsFunc(strings.Split(c.Module.Name+"."+c.Name, "."), IsPrivate)
}

// IsPrivate reports whether an identifier starts with an underscore and is not a special name.
func IsPrivate(name string) bool { return strings.HasPrefix(name, "_") && !IsSpecial(name) }

// IsSpecial reports whether an identifier has the form __name__.
func IsSpecial(name string) bool {
	return len(name) > 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// String returns PATH::NAME.
func (c *Callable) String() string { return c.Module.Path + "::" + c.Name }
