package changes

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file describes state: globals, what is stored in attributes, and the code that writes them.

// mostWriters bounds the functions followed backwards from one variable. Past it, the variable reaches everything.
const mostWriters = 300

// global describes a variable by all that gives it its value.
func (s *scan) global(v project.Variable) {
	m := v.Module
	if function, param, ok := strings.Cut(v.Name, "("); ok {
		s.parameterDefault(m.Callable(function), strings.TrimSuffix(param, ")"))
		return
	}
	if at := strings.LastIndexByte(v.Name, '.'); at >= 0 {
		for _, class := range classesNamed(m, v.Name[:at]) {
			s.link(member, class, v.Name[at+1:])
			s.link(defined, class, "")
		}
		return
	}
	if m.Err != nil {
		source, _ := m.Project.Source(m.Path)
		s.write(source)
		return
	}
	stateless := s.binders(v.Name)
	seen := map[*project.Callable]bool{}
	for _, site := range m.Rebinders(v.Name) {
		s.writer(site, seen)
	}
	switch now := m.Global(v.Name).(type) {
	case project.Variable:
		if now.Module != m || now.Name != v.Name {
			s.use(now, kept)
		} else if !stateless && !s.isMarker(v.Name) {
			s.mutators(m.Uses(v.Name), seen)
			if changesWhenRead(m, v.Name) {
				s.usesOnImport(m, v.Name, map[*pyast.Node]bool{})
			}
		}
	case project.Const:
		s.constant(now.Value)
	}
}

// isMarker recognises a global like MISSING = Missing(): its class gives it no state, and it is compared by identity.
func (s *scan) isMarker(name string) bool {
	made, compared := false, false
	for _, use := range s.module.Uses(name) {
		parent := use.Module.Parent(use.Node)
		if use.Node.Word("ctx") == "Store" && !s.makesBareInstance(use.Module, parent.Child("value")) || parent.Is("Attribute", "Subscript") && parent.Child("value") == use.Node {
			return false
		}
		made, compared = made || use.Node.Word("ctx") == "Store", compared || strings.HasPrefix(parent.Word("ops"), "Is")
	}
	return made && compared
}

func (s *scan) makesBareInstance(m *project.Module, call *pyast.Node) bool {
	if !call.Is("Call") {
		return false
	}
	class, ok := m.Resolve(call.Child("func")).(*project.Class)
	if !ok || class.Kind != project.PlainClass || slices.ContainsFunc(class.Bases, func(base project.Value) bool { return !project.IsExternal(base, "builtins.object") }) {
		return false
	}
	bare := true
	class.Node.Walk(func(n *pyast.Node) bool {
		bare = bare && (!project.IsReceiver(n) || class.Module.Parent(n).LastName() == "__class__")
		return bare
	})
	return bare
}

func (s *scan) mutators(uses []project.Site, seen map[*project.Callable]bool) {
	for _, site := range uses {
		if mayWrite(site) {
			s.writer(site, seen)
		}
	}
}

func (s *scan) parameterDefault(callable *project.Callable, name string) {
	if callable == nil {
		return
	}
	for _, param := range callable.Node.Params() {
		if param.Name == name && param.Default != nil {
			s.node(param.Default)
			if changesDefault(project.Site{Module: callable.Module, Node: param.Default}) != nil {
				s.callersOf(callable, map[*project.Callable]bool{})
			}
		}
	}
}

// binders prints the top-level statements that bind a global, and reports whether its object holds no state.
func (s *scan) binders(name string) (stateless bool) {
	m, bound, acts := s.module, false, 0
	stateless = true
	for _, stmt := range m.Statements() {
		n := stmt.Node
		if slices.Contains(stmt.Binds, name) || slices.Contains(stmt.Binds, "*") {
			if n.Is("Import", "ImportFrom") {
				s.imports(n, name)
			} else if s.node(n); m.Shifts(name) || !m.Quiet(n) {
				s.write("after", acts) // what it computes may depend on what ran before
			}
			for _, alias := range stmt.Binds {
				if len(n.List("targets")) > 1 {
					s.link(variable, project.Variable{Module: m, Name: alias}, "")
				}
			}
			bound, stateless = true, stateless && s.isStateless(n)
		}
		if n.Is("Expr", "For", "While", "AugAssign", "Delete", "With") && !n.Child("value").Is("Constant") || n.Is("Assign") && len(stmt.Binds) == 0 ||
			!n.Is("Import", "ImportFrom") && slices.ContainsFunc(stmt.Binds, m.Shifts) {
			acts++
		}
	}
	switch {
	case name == "__doc__":
		s.write(docstring(m.Tree))
	case name == "__annotations__" || name == "__dict__":
		s.write(m.Text)
	case name == "__file__" || name == "__package__" || name == "__spec__" || name == "__path__":
		s.write(m.Name)
		s.link(data, nil, "")
	case !bound && name != "__getattr__":
		s.link(data, nil, "") // it may be an extension module, or come from one
		s.link(variable, project.Variable{Module: m, Name: "__getattr__"}, "")
		if sub := m.Project.Import(m.Name + "." + name); sub != nil {
			s.value(sub, kept)
		}
		for _, patch := range m.Project.BuiltinPatches(name) {
			s.writer(patch, map[*project.Callable]bool{})
		}
	}
	return stateless
}

func (s *scan) isStateless(stmt *pyast.Node) bool {
	value := stmt.Child("value")
	switch {
	case value == nil:
		return stmt.Is("FunctionDef", "AsyncFunctionDef", "ClassDef", "AnnAssign")
	case value.Is("Name", "Attribute"):
		v := s.module.Resolve(value)
		_, unknown := v.(project.Variable)
		return v != nil && !unknown
	case value.Is("Call"):
		return project.IsStateless(s.module.Resolve(value.Child("func")))
	case value.Is("Subscript", "BinOp"):
		_, constant := s.module.Constant(value)
		return constant || s.module.Quiet(stmt) && s.module.Annotation(value).String() != "Any"
	}
	return value.Is("Constant", "JoinedStr", "Compare", "Lambda")
}

// enclosing returns the outermost def whose body holds a node, or else the statement that runs it on import.
func enclosing(site project.Site) (def *project.Callable, stmt *pyast.Node) {
	m := site.Module
	for n := site.Node; m.Parent(n) != nil; n = m.Parent(n) {
		if parent := m.Parent(n); project.IsDef(parent) && isInBody(parent, n) {
			def = m.Defined(parent).(*project.Callable)
		}
		if def == nil && m.RunsOnImport(n) {
			return nil, n
		}
	}
	return def, nil
}

// isInBody reports whether a child of a def is one of its statements.
func isInBody(def, child *pyast.Node) bool {
	return !slices.ContainsFunc(def.Fields, func(f pyast.Field) bool { return f.Name != "body" && slices.Contains(f.Nodes, child) })
}

// writer notes a place that writes the state being described. A statement that runs on import becomes part of the
// description. A function is linked, and so is whatever calls it on import, or gives it a function to keep.
func (s *scan) writer(site project.Site, seen map[*project.Callable]bool) {
	def, stmt := enclosing(site)
	if def == nil {
		def = changesDefault(site)
	}
	if def != nil {
		s.writers = append(s.writers, s.changes.unit(runs, def, ""))
		s.link(results, def, "") // what it stores may run
		s.callersOf(def, seen)
	}
	s.onImport(site.Module, stmt)
	// The object may now go by another name.
	if def == nil && stmt.Is("Assign", "AnnAssign", "For") && site.Node.Word("ctx") == "Load" {
		for _, alias := range project.BoundBy(stmt) {
			s.link(variable, project.Variable{Module: site.Module, Name: alias}, "")
		}
	}
}

func (s *scan) onImport(m *project.Module, stmt *pyast.Node) {
	if stmt == nil {
		return
	}
	part := s.changes.importRuns.Get(project.Site{Module: m, Node: stmt}, func() *scan {
		part := s.changes.newScan(m, stmt)
		part.node(stmt)
		part.position(stmt)
		return part
	})
	s.write(s.changes.key(m), s.quote(part))
	if m != s.module {
		s.registrars = append(s.registrars, m)
	}
	s.addOnce(part)
}

func (s *scan) callersOf(def *project.Callable, seen map[*project.Callable]bool) {
	if seen[def] {
		return
	}
	if seen[def] = true; len(seen) > mostWriters {
		s.traits |= writersUnknown
		s.link(everything, nil, "")
		return
	}
	for _, call := range s.changes.calls.Get(def, func() []call { return s.callsOf(def) }) {
		switch caller := call.caller; {
		case caller == nil:
			s.onImport(call.module, call.stmt)
			s.aliasUses(call.module, call.stmt, map[*pyast.Node]bool{call.stmt: true})
		case def.Class == nil:
			s.addOnce(call.gives)
			s.callersOf(caller, seen)
		default:
			if s.addOnce(call.gives); call.namesMethod {
				s.usesOnImport(caller.Module, caller.Name, map[*pyast.Node]bool{})
			}
		}
	}
}

// call is a place that may call a def: in a function, or else in a statement that runs on import.
type call struct {
	caller      *project.Callable
	gives       *scan // the functions and instances that the caller passes
	namesMethod bool  // the def is a method, and the caller is a function that has its name

	module *project.Module
	stmt   *pyast.Node
}

func (s *scan) callsOf(def *project.Callable) (calls []call) {
	name, _, _ := strings.Cut(def.Name, ".")
	for _, use := range s.usesOf(def, name) {
		n := use.Module.Parent(use.Node)
		for n.Is("Attribute") {
			n = use.Module.Parent(n)
		}
		switch caller, stmt := enclosing(use); {
		case caller != nil && (n.Is("Call") || project.IsDef(n)):
			calls = append(calls, call{
				caller: caller, gives: s.changes.passedBy(caller, n),
				namesMethod: def.Class != nil && caller.Class == nil && callsMethod(caller.Node, def.Node.Word("name")),
			})
		case stmt != nil && !isAnnotation(use):
			if def.Node.Word("name") != "__set_name__" { // no other call in a class's body is given the class
				stmt = innermost(use, stmt)
			}
			calls = append(calls, call{module: use.Module, stmt: stmt})
		}
	}
	return calls
}

// passedBy links what a function gives away in a call, or by decorating a nested def.
func (c *Changes) passedBy(caller *project.Callable, n *pyast.Node) *scan {
	m := caller.Module
	return c.passed.Get(project.Site{Module: m, Node: n}, func() *scan {
		s := c.newScan(m, nil)
		if project.IsDef(n) || project.IsDef(m.Parent(n)) && !isInBody(m.Parent(n), n) {
			s.link(results, caller, "") // it decorates a nested def
		}
		for _, argument := range slices.Concat(n.List("keywords"), n.List("args")) {
			if n.Is("Call") {
				s.given(project.Site{Module: m, Node: argument})
			}
		}
		return s
	})
}

// innermost narrows a class statement to the statement of its body that holds a node, if one does.
func innermost(site project.Site, stmt *pyast.Node) *pyast.Node {
	for n := site.Node; n != stmt && stmt.Is("ClassDef"); n = site.Module.Parent(n) {
		if slices.Contains(stmt.List("body"), n) {
			return innermost(site, n)
		}
	}
	return stmt
}

// usesOf returns the uses of the global that leads to a def. For a method, they include those of the classes that inherit
// it or have its class as their metaclass, since defining or calling any of them may run it.
func (s *scan) usesOf(def *project.Callable, name string) []project.Site {
	uses := def.Module.Uses(name) // it has no room to spare, so appending copies it
	if def.Class == nil {
		return uses
	}
	seen := map[project.Site]bool{}
	for i := 0; i < len(uses); i++ {
		m, class := uses[i].Module, uses[i].Module.Parent(uses[i].Node)
		if class.Is("keyword", "Subscript") {
			class = m.Parent(class)
		}
		if site := (project.Site{Module: m, Node: class}); class.Is("ClassDef") && class.In.Kind == pyast.ModuleScope && !seen[site] {
			seen[site], uses = true, append(uses, m.Uses(class.Binds())...)
		}
	}
	return uses
}

func isAnnotation(site project.Site) bool {
	for n := site.Node; site.Module.Parent(n) != nil; n = site.Module.Parent(n) {
		if parent := site.Module.Parent(n); parent.Child("annotation") == n || parent.Child("returns") == n {
			return true
		}
	}
	return false
}

// given links the functions and instances that an expression may hold, following the variables of its function.
func (s *scan) given(site project.Site) {
	part := s.changes.newScan(site.Module, site.Node)
	sources := []*pyast.Node{site.Node}
	for i := 0; i < len(sources); i++ {
		part.node(sources[i])
		sources[i].Walk(func(n *pyast.Node) bool {
			if n.Is("Name") && n.In != nil && n.Word("ctx") == "Load" && !project.IsGlobal(n.In, n.Word("id")) {
				for _, source := range sourcesOf(n) {
					if !slices.Contains(sources, source) {
						sources = append(sources, source)
					}
				}
			}
			return true
		})
	}
	found := s.changes.newScan(site.Module, nil)
	found.products(part.links, sources...)
	s.add(found.links)
}

// sourcesOf returns the defaults, assigned values and defs that give a local variable its values.
func sourcesOf(name *pyast.Node) (sources []*pyast.Node) {
	id := name.Word("id")
	def := name.In.Owner(id).Node
	if project.IsDef(def) {
		for _, param := range def.Params() {
			if param.Name == id && param.Default != nil {
				sources = append(sources, param.Default)
			}
		}
	}
	def.Walk(func(n *pyast.Node) bool {
		if n.Is("Assign", "AnnAssign", "NamedExpr") && n.Child("value") != nil && assigns(n, id) {
			sources = append(sources, n.Child("value"))
		} else if n != def && n.Scope != nil && n.Binds() == id {
			sources = append(sources, n)
		}
		return true
	})
	return sources
}

func assigns(assignment *pyast.Node, name string) bool {
	target := cmp.Or(assignment.Child("target"), assignment.Child("targets"))
	if target.Is("Name") && len(assignment.List("targets")) < 2 {
		return target.Word("id") == name
	}
	return slices.Contains(project.BoundBy(assignment), name)
}

// products links the functions and instances that code with these links may make or pass on, but not the code itself.
func (s *scan) products(l links, code ...*pyast.Node) {
	for _, u := range l.edges {
		switch u.kind {
		case exposed, spelled:
			s.edges = append(s.edges, u)
		case loose:
			s.link(known, u.subject(), "")
		case shown:
			s.link(inherited, u.subject(), u.name)
		case runs:
			s.link(results, u.subject(), "")
		}
	}
	for _, root := range code {
		root.Walk(func(n *pyast.Node) bool {
			closure := n.Is("Lambda", "GeneratorExp") && !s.isConsumed(n) || project.IsDef(n) && project.Deferred(n.In)
			if closure {
				if def, _ := enclosing(project.Site{Module: s.module, Node: n}); def != nil {
					s.link(runs, def, "") // the closure's code is part of it
				}
			}
			return true
		})
	}
}

// isConsumed recognises a lambda or generator expression that a builtin runs and drops.
func (s *scan) isConsumed(n *pyast.Node) bool {
	if n.Is("Lambda") {
		return s.isPassedByPosition(n, 0)
	}
	parent := s.module.Parent(n)
	return parent.Is("Call") && consumers[parent.Child("func").LastName()] || parent.Is("For", "comprehension", "Starred")
}

var consumers = pyast.Names("list tuple set frozenset dict sorted sum min max any all next join extend update bytes bytearray")

// storedUnder describes what a class's methods assign to an attribute of their instance.
func (s *scan) storedUnder(class *project.Class, name string) {
	for _, site := range s.changes.stores(class.Module.Project, name) {
		if site.Module == class.Module && ownerOfField(site) == class {
			s.store(site)
		}
	}
}

// stores returns the places that assign an attribute of that name, or put something in the container that it holds.
func (c *Changes) stores(p *project.Project, name string) []project.Site {
	return c.storesOf.Get(nameIn{p, name}, func() (sites []project.Site) {
		for _, m := range p.Accessing(name) {
			for _, n := range m.Attributes(name) {
				if storedValue(m, n) != nil {
					sites = append(sites, project.Site{Module: m, Node: n})
				}
			}
		}
		return sites
	})
}

// ownerOfField returns the class whose method stores on its own instance here, or nil.
func ownerOfField(site project.Site) *project.Class {
	owner := site.Node.Child("value")
	if !project.IsReceiver(owner) || isReassigned(owner) || project.GivesClass(owner) {
		return nil
	}
	if class := site.Module.Defined(owner.In.Owner(owner.Word("id")).Node.In.Node).(*project.Class); class.Kind != project.OpaqueClass {
		return class
	}
	return nil
}

// isOnModule reports whether an attribute surely belongs to a module, as in os.environ.
func isOnModule(site project.Site) bool {
	owner := site.Module.Resolve(site.Node.Child("value"))
	_, ours := owner.(*project.Module)
	return ours || project.ExternalName(owner) != "" && !strings.Contains(project.ExternalName(owner), ".")
}

// storedValue returns what is assigned to an attribute, or put in the container that it holds, or nil.
func storedValue(m *project.Module, n *pyast.Node) *pyast.Node {
	parent := m.Parent(n)
	if parent.Is("Attribute") && mutations[parent.Word("attr")] && m.Parent(parent).Is("Call") {
		return m.Parent(parent)
	}
	if n.Word("ctx") == "Load" && (!parent.Is("Subscript") || parent.Word("ctx") == "Load") {
		return nil
	}
	for parent.Is("Subscript", "Tuple", "List") {
		parent = m.Parent(parent)
	}
	if parent.Is("Assign", "AnnAssign", "AugAssign") {
		return parent.Child("value")
	}
	return n
}

func (s *scan) store(site project.Site) {
	def, stmt := enclosing(site)
	owner := site.Node.Child("value")
	switch v := site.Module.Resolve(owner); {
	case def == nil:
		s.onImport(site.Module, stmt)
	case site.Node.LastName() == "__class__" && v == nil: // any object may be of any class, as it is
	case attributeTraits[site.Node.LastName()]&(readsNames|readsDocs) != 0 && v == nil: // a decorator copies a name
	case v != nil || project.GivesClass(owner): // the object outlives the call
		s.writer(site, map[*project.Callable]bool{})
	default:
		value := storedValue(site.Module, site.Node)
		s.given(project.Site{Module: site.Module, Node: value})
		if value.Is("Attribute") && value != site.Node && s.changes.isCalled(site.Module.Project, site.Node.LastName()) { // it may be a bound method
			part := s.changes.newScan(site.Module, nil)
			part.member(value.Child("value"), value.LastName(), attribute)
			s.add(part.links)
		}
	}
}

// isCalled reports whether the project calls an attribute of that name.
func (c *Changes) isCalled(p *project.Project, name string) bool {
	return c.calledIn.Get(nameIn{p, name}, func() bool {
		return slices.ContainsFunc(p.Mentioning(name), func(m *project.Module) bool {
			return slices.ContainsFunc(m.Attributes(name), func(n *pyast.Node) bool { return m.Parent(n).Child("func") == n })
		})
	})
}
