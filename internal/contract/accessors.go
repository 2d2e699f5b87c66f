package contract

import (
	"fmt"
	"slices"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/python/pyast"
)

// This file finds the code that can reach shared state. A proof for every schedule rests on all of it.

// Accessor is a function that names shared state, or calls a private helper that does.
type Accessor struct {
	Callable *project.Callable
	Names    []string
	// Assigns means that it may do more to one of them than read it.
	Assigns bool
}

// stores returns the targets that assign a name: for a global, all but the first. It is not certain if there may be
// others.
func (s *Sharing) stores(name string) (sites []project.Site, certain bool) {
	if s.Class != nil {
		return classes.Stores(s.Class, name)
	}
	_, sites, certain = s.Module.Assignments(name)
	return sites, certain
}

func (s *Sharing) isInConstructor(site project.Site) bool {
	return s.Class != nil && site.Node.In.Node.Name() == "__init__" && project.IsReceiver(site.Node.Value())
}

// IsAssignedLater reports whether a name may be assigned once threads can see it.
func (s *Sharing) IsAssignedLater(name string) bool {
	if _, isVariable := s.Module.Global(name).(project.Variable); s.Class == nil && !isVariable {
		return false
	}
	if s.Class != nil && len(classes.StoresTo(s.Module.Project, name)) == 0 { // a method, or a constant of the class
		return false
	}
	sites, certain := s.stores(name)
	return !certain || slices.ContainsFunc(sites, func(site project.Site) bool { return !s.isInConstructor(site) })
}

// MayBeReflected reports whether code may reach some state without a name or an attribute that spells it.
func (s *Sharing) MayBeReflected(name string) bool {
	p := s.Module.Project
	if s.Class == nil {
		named := s.mentions(name)
		return slices.ContainsFunc(s.Module.Uses(name), func(use project.Site) bool {
			return !slices.Contains(named, use.Node)
		})
	}
	return slices.ContainsFunc(p.Mentioning(name), func(m *project.Module) bool {
		return classes.MayReachUnnamed(m, name)
	}) || reflection.LooksUpNamesIn(s.Module) || reflection.MayCopyIntoObjects(p)
}

// findLock finds the one statement that makes a group's lock.
func (r *reading) findLock(s *Sharing, g *Group) {
	var targets []*pyast.Node
	if s.Class == nil {
		targets = bindersOf(r.module, g.Lock)
	} else if sites, _ := s.stores(g.Lock); len(sites) == 1 && sites[0].Module == r.module {
		targets = append(targets, sites[0].Node)
	}
	if len(targets) != 1 || s.IsAssignedLater(g.Lock) {
		return
	}
	statement := r.module.Parent(targets[0])
	maker := r.module.Resolve(statement.Value().Func())
	if statement.Is(pyast.Assign, pyast.AnnAssign) && len(statement.Targets()) <= 1 &&
		project.IsExternal(maker, "threading.Lock", "threading.RLock") && len(statement.Value().Args()) == 0 &&
		(s.Class == nil || r.module.Parent(statement) == statement.In.Node) {
		g.Made, g.Reentrant = statement, project.IsExternal(maker, "threading.RLock")
	}
}

// mentions returns the nodes of the module that may name some shared state.
func (s *Sharing) mentions(name string) (found []*pyast.Node) {
	s.Module.Tree.Walk(func(n *pyast.Node) bool {
		if s.Class == nil && n.ID() == name && project.IsGlobal(n.In, name) ||
			s.Class != nil && n.Attr() == name && !s.isOthersReceiver(n.Value()) {
			found = append(found, n)
		}
		return true
	})
	return found
}

// isOthersReceiver reports whether an expression is the receiver of a method of some unrelated class.
func (s *Sharing) isOthersReceiver(n *pyast.Node) bool {
	if !project.IsReceiver(n) {
		return false
	}
	method, _ := s.Module.Defined(n.In.Owner(n.ID()).Node).(*project.Callable)
	return method != nil && method.Class != nil && !classes.Overlap(method.Class, s.Class) && !classes.IsLent(method)
}

// outermost returns the function of the module or of a class in which a node lies, or nil if it runs on import.
func outermost(n *pyast.Node) (def *pyast.Node) {
	for scope := n.In; scope != nil; scope = scope.Parent {
		if scope.Kind == pyast.FunctionScope || scope.Node.Is(pyast.Lambda) {
			def = scope.Node
		}
	}
	return def
}

func (r *reading) findAccessors(s *Sharing) {
	for _, g := range s.Groups {
		for _, name := range g.Names {
			r.checkExposure(s, name)
			for _, n := range s.mentions(name) {
				r.claimLock(s, g, n)
				r.addAccess(s, n, Accessor{Names: []string{name}, Assigns: n.Ctx() != pyast.Load}, 0)
			}
		}
	}
	if s.Class != nil {
		r.addConstructors(s)
	}
	for _, accessor := range s.Accessors {
		d := r.draft(accessor.Callable)
		d.Verified = true
		d.lockInvariants(s)
	}
}

// addConstructors makes accessors of those that must set up a class's state.
func (r *reading) addConstructors(s *Sharing) {
	for _, class := range classes.Family(s.Class) {
		construction := classes.Construction(class)
		hasOwnSharing := class != s.Class &&
			slices.ContainsFunc(r.shared, func(o *Sharing) bool { return o.Class == class })
		switch {
		case construction == nil:
			s.Exposed = "other code may get a " + class.Name + " before its constructor has finished"
		case construction[0].Module != r.module || hasOwnSharing ||
			!slices.Contains(classes.Ancestors(construction[0].Class), s.Class):
			s.Exposed = class.Name + " has its constructor elsewhere, or clauses of its own about threads"
		default:
			s.add(construction[0], Accessor{Assigns: true})
		}
	}
	for _, g := range s.Groups {
		for _, name := range append(slices.Clip(g.Names), g.Lock) {
			if name != "" && !classes.FamilySets(s.Class, name) {
				s.Exposed = "the constructor may not set " + name
			}
		}
	}
}

func (s *Sharing) add(c *project.Callable, access Accessor) {
	at := slices.IndexFunc(s.Accessors, func(a Accessor) bool { return a.Callable == c })
	if at < 0 {
		at, s.Accessors = len(s.Accessors), append(s.Accessors, Accessor{Callable: c})
	}
	own := &s.Accessors[at]
	own.Names, own.Assigns = append(own.Names, access.Names...), own.Assigns || access.Assigns
}

// isHarmlessOnImport reports whether code that runs on import only gives shared state its first value, or looks at it.
func (r *reading) isHarmlessOnImport(s *Sharing, n *pyast.Node) bool {
	user := r.module.Parent(n)
	if n.Ctx() != pyast.Load {
		return s.Class == nil && user.Is(pyast.Assign, pyast.AnnAssign)
	}
	return user.Is(pyast.Compare, pyast.FormattedValue) ||
		project.IsExternal(r.module.Resolve(user.Func()), "builtins.print", "builtins.len")
}

func (r *reading) checkExposure(s *Sharing, name string) {
	sites, certain := s.stores(name)
	isElsewhere := func(site project.Site) bool { return site.Module != r.module }
	if s.Class == nil {
		sites, certain = append(sites, r.module.Uses(name)...), certain && len(bindersOf(r.module, name)) == 1
	} else {
		for _, m := range r.module.Project.Mentioning(name) {
			if m != r.module && (m.Err != nil || len((&Sharing{Module: m, Class: s.Class}).mentions(name)) > 0) {
				sites = append(sites, project.Site{Module: m})
			}
		}
	}
	if at := slices.IndexFunc(sites, isElsewhere); at >= 0 {
		s.Exposed = fmt.Sprintf("%s may use %s too", sites[at].Module.Path, name)
	} else if !certain {
		s.Exposed = "not every assignment of " + name + " is known"
	}
}

// mostHelpers bounds a chain of private helpers.
const mostHelpers = 4

// addAccess adds what a node does to the function around it or, for a private helper, to its callers.
func (r *reading) addAccess(s *Sharing, n *pyast.Node, access Accessor, depth int) {
	def := outermost(n)
	if def == nil {
		if !r.isHarmlessOnImport(s, n) {
			s.Exposed = fmt.Sprintf("line %d may change %s on import", n.Line, access.Names[0])
		}
		return
	}
	c, _ := r.module.Defined(def).(*project.Callable)
	if c == nil || c.Node != def || isInClosure(n, def) {
		s.Exposed = fmt.Sprintf("line %d uses %s in a function that cannot be verified", n.Line, access.Names[0])
		return
	}
	if calls := r.callsOfHelper(c); calls != nil && depth < mostHelpers {
		for _, call := range calls {
			r.addAccess(s, call, access, depth+1)
		}
		return
	}
	s.add(c, access)
}

// isInClosure reports whether a node of a def lies in a function, a class or a generator within it, which may run at
// any later time.
func isInClosure(n, def *pyast.Node) bool {
	scope := n.In
	for scope.Kind == pyast.ComprehensionScope && !scope.Node.Is(pyast.GeneratorExp) {
		scope = scope.Parent
	}
	return scope != def.Scope
}

// callsOfHelper returns the calls of a private function, if the module's functions only ever call it. Or it is nil.
func (r *reading) callsOfHelper(c *project.Callable) (calls []*pyast.Node) {
	name, p := c.Node.Binds(), r.module.Project
	if !project.IsPrivate(name) || len(c.Decorators) > 0 || p.CountFilesWith(c.Node.Name()) > 1 || p.HasString(name) {
		return nil
	}
	isOtherUse := r.module.Tree.Any(func(n *pyast.Node) bool {
		if !n.Is(pyast.Name, pyast.Attribute) || n.LastName() != name {
			return false
		}
		calls = append(calls, n)
		return r.module.Parent(n).Func() != n || outermost(n) == nil
	})
	if isOtherUse {
		return nil
	}
	return calls
}

// lockInvariants has a run check the invariants of the locks, and the proof of a constructor set them up.
func (d *draft) lockInvariants(s *Sharing) {
	subjects, isConstructor := map[string]string{}, classes.IsInitializer(d.Callable) && s.Class != nil
	if s.Class != nil {
		if !d.takesInstance() || !slices.Contains(classes.Ancestors(d.Callable.Class), s.Class) {
			return
		}
		subjects[receiver] = d.Callable.Node.Params()[0].Name
	}
	for _, g := range s.Groups {
		for _, invariant := range g.Invariants {
			claim, err := d.moved(invariant, d.reading, subjects)
			if !d.problems.note(err) {
				continue
			}
			claim.Text, claim.RunOnly = "lock invariant "+invariant.Text, !isConstructor
			if d.Ensures = append(d.Ensures, claim); !isConstructor {
				d.Requires = append(d.Requires, new(*claim))
			}
		}
	}
}

// claimLock has a run test the lock before a statement that uses guarded state, unless that use depends on a test.
func (r *reading) claimLock(s *Sharing, g *Group, use *pyast.Node) {
	c, _ := r.module.Defined(use.In.Node).(*project.Callable)
	if c == nil || g.Lock == "" || s.Class != nil && (classes.IsInitializer(c) || !project.IsReceiver(use.Value())) {
		return
	}
	statement := r.module.Parent(use)
	for statement.Is(pyast.Attribute, pyast.Subscript, pyast.BinOp, pyast.UnaryOp, pyast.Call, pyast.Tuple) ||
		statement.Is(pyast.Compare) && len(statement.Ops()) == 1 {
		statement = r.module.Parent(statement)
	}
	if !statement.Is(pyast.Assign, pyast.AugAssign, pyast.Expr, pyast.Return, pyast.If) {
		return
	}
	held := &Expr{Text: g.Lock + " guards " + use.LastName(), Pos: r.of(use).at(0), Python: g.Lock + ".locked()"}
	if g.Reentrant {
		held.Python = g.Lock + "._is_owned()"
	}
	if s.Class != nil {
		held.Python, held.Names = use.Value().ID()+"."+held.Python, []string{use.Value().ID()}
	}
	r.supply(demandSource)
	held.Python = "__demand__(" + held.Python + `, "the lock is not held")`
	if d := r.draft(c); r.problems.note(held.parse(r.module.Project.Python)) {
		d.Accesses[statement] = held
	}
}
