package project

import (
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// The questions in this file concern the whole project. They are answered from syntax and by name,
// never by evaluation, so that the evaluator can ask them at any point.

// Site is a place in a module.
type Site struct {
	Module *Module
	Node   *pyast.Node
}

var reflectiveWrites = []string{"setattr", "delattr", "__setattr__", "__delattr__", "__dict__", "vars", "patch"}

// filesWriting returns the files that may write an attribute of that name. For "", it is by a computed name.
func (p *Project) filesWriting(attr string) []string {
	return p.writers.Get(attr, func() (paths []string) {
		if attr == "" {
			for _, word := range reflectiveWrites {
				paths = merged(paths, p.filesWith(word, anywhere))
			}
			return paths
		}
		return slices.DeleteFunc(slices.Clone(p.filesWith(attr, anywhere)), func(path string) bool {
			_, reflects := slices.BinarySearch(p.filesWriting(""), path)
			return !reflects && !p.files[path].has(attr, assignable)
		})
	})
}

// Shadows reports whether any code but tests may store or delete an attribute of that name on an instance of the class.
func (c *Class) Shadows(attr string) bool {
	family, p := append([]*Class{c}, c.Subclasses()...), c.Module.Project
	return locked(p, func() bool {
		key := objectAttr{object{name: c.Module.Path + "::" + c.Name}, attr}
		answer, known := p.shadowed[key]
		if !known {
			answer = slices.ContainsFunc(p.instanceWrites(family, attr, false), func(w Site) bool {
				restores := w.Node.In.Node.Name() == "__setstate__" // it gives a copy no name that the original lacked
				return !restores || w.Node.LastName() == attr
			})
			p.shadowed[key] = answer
		}
		return answer
	})
}

// instanceWrites returns the places that may store or delete an attribute on an instance of one of the classes.
//
// The hard case is setattr(x, k, v). Users may supply any public name as k, and a private one that is a string in the
// project may get there too, so for those the write always counts. For any other name, and for __class__, it counts
// only in a definition that mentions one of the classes or an ancestor. If isField is set, instances are known to have
// the attribute, so k may come from a saved copy of one, or be put together, and every such write counts.
func (p *Project) instanceWrites(classes []*Class, attr string, isField bool) (sites []Site) {
	mayBeComputed := attr[0] != '_' || attr != "__class__" && p.hasString(attr)
	var names []string
	for _, class := range classes {
		for _, entry := range append([]Value{class}, class.order...) {
			if ancestor, ours := entry.(*Class); ours {
				names = append(names, ancestor.Node.Name())
			}
		}
	}
	writers := merged(p.filesWriting(attr), p.filesWriting(""))
	paths := slices.DeleteFunc(slices.Concat(writers, p.filesWith("exec", anywhere)), func(path string) bool {
		has := func(word string) bool { return p.files[path].has(word, anywhere) }
		return !isField && !mayBeComputed && !has(attr) && !slices.ContainsFunc(names, has)
	})
	for _, m := range p.Modules(paths) {
		for _, w := range m.writes {
			computed := w.attr == "" && (mayBeComputed || isField || m.definitionNames(w.node, names))
			if (w.attr == attr || computed) && m.mayBeInstance(w.receiver, classes) {
				sites = append(sites, Site{m, w.node})
			}
		}
		for _, n := range m.rebinds[""] {
			if n.Is(pyast.Call) && n.Func().LastName() == "exec" {
				sites = append(sites, Site{m, n})
			}
		}
	}
	return sites
}

// definitionNames reports whether the top-level def or class around a node, or else its module, has one of the names in
// it.
func (m *Module) definitionNames(n *pyast.Node, names []string) bool {
	for m.parents[n] != nil && (m.parents[n] != m.tree || n.Scope == nil) {
		n = m.parents[n]
	}
	return n.Any(func(part *pyast.Node) bool {
		return slices.Contains(names, part.LastName()) || slices.Contains(names, part.Name())
	})
}

// mayBeInstance reports whether an expression may give an instance of one of the classes.
func (m *Module) mayBeInstance(n *pyast.Node, classes []*Class) bool {
	m.run()
	if IsReceiver(n) {
		return slices.ContainsFunc(classes, func(class *Class) bool {
			return class.order == nil || class.inherits(m, n)
		})
	}
	if receiver := m.madeLike(n); receiver != nil {
		return m.mayBeInstance(receiver, classes)
	}
	if holders, certain := m.descriptorOwners(n); certain {
		return slices.ContainsFunc(classes, func(class *Class) bool {
			return slices.ContainsFunc(holders, class.mayTakeFrom)
		})
	}
	switch v := m.resolve(n).(type) {
	case *Module, *Callable:
		return false
	case Variable:
		if b := v.Module.globals[v.Name]; v.Stable && b != nil && b.node.Is(pyast.Call) {
			made, ok := v.Module.resolve(b.node.Func()).(*Class)
			if ok {
				hook, sure := made.lookup("__new__")
				return hook != nil || !sure || slices.Contains(classes, made)
			}
		}
	}
	return true
}

// madeLike returns the receiver of a method, if a variable of it only ever holds a new instance of that one's class:
//
//	new = self.__class__()
func (m *Module) madeLike(n *pyast.Node) *pyast.Node {
	if !n.Is(pyast.Name) || !IsDef(n.In.Node) || n.In.Owner(n.ID()) != n.In || n.In.Node.In.Kind != pyast.ClassScope {
		return nil
	}
	def := n.In.Node
	var binders []*pyast.Node
	def.Walk(func(part *pyast.Node) bool {
		if part.Binds() == n.ID() || part.Is(pyast.Arg) && part.ArgName() == n.ID() {
			binders = append(binders, part)
		}
		return true
	})
	if len(binders) != 1 || !m.parents[binders[0]].Is(pyast.Assign) {
		return nil
	}
	class := m.parents[binders[0]].Value().Func()
	receiver := class.Value()
	if class.Is(pyast.Call) && IsExternal(m.resolve(class.Func()), "builtins.type") && len(class.Args()) == 1 {
		receiver = class.FirstArg()
	} else if class.Attr() != "__class__" {
		return nil
	}
	isRebound := func(part *pyast.Node) bool { return part.Is(pyast.Name) && part.Binds() == receiver.ID() }
	mayMakeOther := func(heir *Class) bool { // one base and a plain body leave it as that base is
		node := heir.Node
		return len(node.Bases()) != 1 || len(node.Keywords())+len(node.Decorators()) > 0 ||
			node.Scope.Has("__new__") || node.Scope.Has("__class__") || len(heir.patches("__new__")) > 0
	}
	owner := m.class(def.In.Node)
	hook, sure := owner.lookup("__new__")
	if !IsReceiver(receiver) || GivesClass(receiver) || def.Any(isRebound) || hook != nil || !sure ||
		owner.Node.Scope.Has("__class__") || slices.ContainsFunc(owner.descendants(), mayMakeOther) {
		return nil
	}
	return receiver
}

// object is a module, or else a class or function, by the last part of its name.
type object struct {
	name   string
	module bool
}

func (m *Module) object() object { return object{stem(m.Path), true} }

var builtins = object{"builtins", true}

// objectAttr is an attribute of an object.
type objectAttr struct {
	object
	attr string
}

// patches returns the places that may set an attribute on an object.
func (p *Project) patches(target object, attr string) []Site {
	key := objectAttr{target, attr}
	sites, known := p.patched[key]
	if known {
		return sites
	}
	if attr != "" {
		sites = slices.Clone(p.patches(target, ""))
	}
	cannotName := func(path string) bool {
		f := p.files[path]
		return !f.findsModules() && !f.has(target.name, anywhere) && !p.escapes(target)
	}
	for _, m := range p.Modules(slices.DeleteFunc(slices.Clone(p.filesWriting(attr)), cannotName)) {
		for _, mock := range m.mocks {
			if dotted, _ := StringLiteral(mock); strings.HasSuffix("."+dotted, "."+target.name+"."+attr) {
				sites = append(sites, Site{m, m.parents[mock]})
			}
		}
		for _, w := range m.writes {
			if w.attr == attr && m.mayWriteTo(w, target) {
				sites = append(sites, Site{m, w.node})
			}
		}
	}
	p.patched[key] = sites
	return sites
}

// mayWriteTo reports whether the receiver of a write may be an object. A computed name would hide every attribute of
// every object that escapes, so such a write needs more evidence.
func (m *Module) mayWriteTo(w write, target object) bool {
	if !m.mayDenote(w.receiver, target) {
		return false
	}
	if w.attr != "" {
		return true
	}
	return m.namesObject(w.receiver, target) || m.moduleLookup(w.receiver) != nil || m.mayHold(w.receiver, target)
}

var moduleFinders = pyast.Names("modules import_module __import__")

// mayFindModules reports whether a file may come by a module without naming it.
func (f *file) mayFindModules() bool {
	return f.has("__builtins__", anywhere) || f.has("modules", dotted) ||
		f.has("import_module", anywhere) || f.has("__import__", anywhere)
}

// mayDenote reports whether an expression may give an object.
func (m *Module) mayDenote(n *pyast.Node, target object) bool {
	switch {
	case m.namesObject(n, target):
		return true
	case IsReceiver(n) || n.Is(pyast.Call) && n.Func().LastName() == "super":
		return false
	}
	if lookup := m.moduleLookup(n); lookup != nil {
		return target.module && m.mayFind(lookup, target.name)
	}
	return m.Project.escapes(target)
}

func (s *syntax) namesObject(n *pyast.Node, target object) bool {
	return s.denotes(n, target.name) && (!target.module || !s.holdsInstance(rootOf(n)))
}

// holdsInstance reports whether a name is a global that is only ever assigned what some call gives, other than a
// module.
func (s *syntax) holdsInstance(n *pyast.Node) bool {
	name := n.LastName()
	if !n.Is(pyast.Name) || s.isImported(name) || !s.tree.Scope.Has(name) || s.moduleLookup(n) != nil {
		return false
	}
	return !slices.ContainsFunc(s.names[name], func(use *pyast.Node) bool {
		return use.Binds() != "" && !s.parents[use].Value().Is(pyast.Call)
	})
}

// denotes reports whether an expression is the name, or an alias that an import gave it.
func (s *syntax) denotes(n *pyast.Node, target string) bool {
	name := n.LastName()
	if name == target || name == "__builtins__" && target == "builtins" {
		if n.Is(pyast.Attribute) {
			root := rootOf(n)
			return root.Is(pyast.Name) && IsGlobal(n.In, root.ID()) || s.isImported(root.LastName())
		}
		definesIt := func(def *pyast.Node) bool { return def.Binds() == name && def.In == n.In.Owner(name) }
		if IsGlobal(n.In, name) || slices.ContainsFunc(s.scopes, definesIt) {
			return true
		}
	}
	return n.Is(pyast.Name) && s.imports(name, target)
}

func (s *syntax) imports(name, target string) bool {
	return slices.ContainsFunc(s.aliasesBinding[name], func(alias *pyast.Node) bool {
		full := alias.Name()
		return full == target || alias.AsName() != "" && strings.HasSuffix(full, "."+target)
	})
}

// IsReceiver reports whether a node is the first parameter of a method: self or cls.
func IsReceiver(n *pyast.Node) bool {
	if !n.Is(pyast.Name) {
		return false
	}
	def := n.In.Owner(n.ID()).Node
	if !IsDef(def) || def.In.Kind != pyast.ClassScope || hasDecorator(def, "staticmethod") {
		return false
	}
	params := def.Params()
	return len(params) > 0 && params[0].Name == n.ID() && params[0].Kind <= pyast.Positional
}

func hasDecorator(def *pyast.Node, name string) bool {
	return slices.ContainsFunc(def.Decorators(), func(d *pyast.Node) bool { return d.LastName() == name })
}

// moduleLookup returns the argument that names a module in sys.modules[...] or import_module(...),
// if the expression is such a look-up or a variable that is assigned one.
func (s *syntax) moduleLookup(n *pyast.Node) *pyast.Node {
	switch {
	case n.Is(pyast.Subscript) && moduleFinders[n.Value().LastName()]:
		return n.Slice()
	case n.Is(pyast.Call):
		callee := n.Func()
		if moduleFinders[callee.LastName()] || callee.Is(pyast.Attribute) && callee.Value().LastName() == "modules" {
			return n.FirstArg()
		}
	case n.Is(pyast.Name):
		for _, value := range s.assignedTo(n) {
			if found := s.moduleLookup(value); found != nil {
				return found
			}
		}
	}
	return nil
}

// assignedTo returns the values, other than names, that are assigned to something of a variable's name within its
// scope.
func (s *syntax) assignedTo(name *pyast.Node) []*pyast.Node {
	owner := name.In.Owner(name.ID())
	known, found := s.assigned.Load(owner)
	if !found {
		values := map[string][]*pyast.Node{}
		owner.Node.Walk(func(a *pyast.Node) bool {
			if a.Is(pyast.Assign) && !a.Value().Is(pyast.Name) {
				target := a.FirstTarget().LastName()
				values[target] = append(values[target], a.Value())
			}
			return true
		})
		known, _ = s.assigned.LoadOrStore(owner, values)
	}
	return known.(map[string][]*pyast.Node)[name.ID()]
}

func (m *Module) mayFind(name *pyast.Node, target string) bool {
	if text, literal := StringLiteral(name); literal {
		return text == target || strings.HasSuffix(text, "."+target)
	}
	if name.LastName() == "__name__" && name.Is(pyast.Name) {
		return stem(m.Path) == target
	}
	return m.Project.stems[target]
}

// escapes reports whether an object is kept in a variable or passed
// to a function, so that an unknown object may be it.
func (p *Project) escapes(target object) bool {
	answer, known := p.escaped[target]
	if !known {
		paths := p.filesWith(target.name, bare|renamed)
		answer = slices.ContainsFunc(paths, func(path string) bool { return p.open(path).letsEscape(target) })
		p.escaped[target] = answer
	}
	return answer
}

func (m *Module) letsEscape(target object) bool {
	var uses []*pyast.Node
	for _, alias := range m.aliases {
		if m.imports(alias.Binds(), target.name) {
			uses = append(uses, m.loadsOf(alias)...)
		}
	}
	for _, def := range m.scopes {
		if !target.module && def.Name() == target.name && (def.Is(pyast.ClassDef) || def.In.Kind != pyast.ClassScope) {
			uses = append(uses, m.loadsOf(def)...)
		}
	}
	stdlib := m.Project.Python.IsStdlib
	for _, n := range m.attrs[target.name] {
		root := rootOf(n).LastName()
		if !m.isImported(root) {
			continue
		}
		if !stdlib(root) || m.Project.outside(root+"."+target.name).kind == stdlibSubmodule {
			uses = append(uses, n)
		}
	}
	return slices.ContainsFunc(uses, func(n *pyast.Node) bool {
		iterated := target.module && m.parents[n].Iter() == n // a module cannot be, so this is something else
		return n.Ctx() == pyast.Load && !iterated && m.isStored(n)
	})
}

func (s *syntax) isImported(name string) bool {
	return len(s.aliasesBinding[name]) > 0
}

func rootOf(n *pyast.Node) *pyast.Node {
	for n.Is(pyast.Attribute) {
		n = n.Value()
	}
	return n
}

// loadsOf returns the Name nodes for the variable that a node binds.
func (s *syntax) loadsOf(binder *pyast.Node) (uses []*pyast.Node) {
	name := binder.Binds()
	if IsGlobal(binder.In, name) {
		return s.names[name]
	}
	binder.In.Node.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.Name) && n.ID() == name {
			uses = append(uses, n)
		}
		return true
	})
	return uses
}

var inspectingCalls = pyast.Names("isinstance issubclass super cast getattr hasattr setattr delattr TypeVar dir")

// isStored reports whether an expression's value may end up in a variable.
func (s *syntax) isStored(n *pyast.Node) bool {
	parent := s.parents[n]
	switch parent.Kind {
	case pyast.Call:
		return parent.Func() != n && !inspectingCalls[parent.Func().LastName()]
	case pyast.Tuple, pyast.BinOp, pyast.Subscript:
		return s.isStored(parent)
	case pyast.AnnAssign:
		return parent.Value() == n
	}
	return !parent.Is(pyast.Attribute, pyast.Compare, pyast.ExceptHandler, pyast.Raise, pyast.ClassDef,
		pyast.Arg, pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.MatchClass)
}

// rebinders returns the places, outside the module's own top-level flow, that may rebind one of its globals.
func (m *Module) rebinders(name string) (sites []Site) {
	for _, n := range slices.Concat(m.rebinds[name], m.rebinds[""]) {
		sites = append(sites, Site{m, n})
	}
	return append(sites, m.Project.patches(m.object(), name)...)
}
