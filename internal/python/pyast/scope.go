package pyast

import "slices"

// ScopeKind says what opens a scope.
type ScopeKind int

// The kinds of scope.
const (
	ModuleScope ScopeKind = iota
	FunctionScope
	ClassScope
	ComprehensionScope
	TypeScope // holds the type parameters of a generic def, class or alias
)

// Scope is a block of Python code with variables of its own.
type Scope struct {
	Kind   ScopeKind
	Node   *Node
	Parent *Scope
	// Locals lists the scope's variables: parameters first, then in order of first binding.
	// A module's include those that its functions bind through a global statement.
	Locals []string
	// Generator is set where a def or lambda holds a yield.
	Generator bool

	locals   map[string]bool
	declared map[string]Kind // Global or Nonlocal
}

// Owner returns the scope whose variable a name means here. It is the module for
// a global or a builtin, and the class for the implicit __class__ of a method.
// A class body that reads one of its own variables before binding it falls back on the global.
func (s *Scope) Owner(name string) *Scope {
	for at := s; ; at = at.Parent {
		// A class's variables are visible only in its own body, and to the type parameters directly in that.
		seesClass := at == s || s.Kind == TypeScope && s.Parent == at
		if at.Kind == ClassScope && !seesClass {
			if name == "__class__" {
				return at
			}
			continue
		}
		if at.declared[name] == Global {
			return s.Module()
		}
		if at.locals[name] || at.Parent == nil {
			return at
		}
	}
}

// Module returns the outermost scope.
func (s *Scope) Module() *Scope {
	for s.Parent != nil {
		s = s.Parent
	}
	return s
}

// Function returns the scope itself or, for a comprehension, the nearest enclosing scope of another kind.
func (s *Scope) Function() *Scope {
	for s.Kind == ComprehensionScope {
		s = s.Parent
	}
	return s
}

// Has reports whether the name is one of the scope's own variables.
func (s *Scope) Has(name string) bool { return s.locals[name] }

// Resolve sets Scope and In throughout a module's tree.
func Resolve(module *Node) {
	module.Scope = newScope(ModuleScope, module, nil)
	module.In = module.Scope
	module.Scope.resolve(module.Body()...)
}

func newScope(kind ScopeKind, node *Node, parent *Scope) *Scope {
	return &Scope{Kind: kind, Node: node, Parent: parent, locals: map[string]bool{}, declared: map[string]Kind{}}
}

func (s *Scope) bind(name string) {
	if s.declared[name] == Global {
		s = s.Module()
	} else if s.declared[name] != NoKind {
		return
	}
	if name != "" && !s.locals[name] {
		s.locals[name] = true
		s.Locals = append(s.Locals, name)
	}
}

func (s *Scope) resolve(nodes ...*Node) {
	for _, n := range nodes {
		n.Walk(s.visit)
	}
}

// visit places one node, and reports whether its children belong to the same scope.
func (s *Scope) visit(n *Node) bool {
	n.In = s
	s.bind(n.Binds())
	switch n.Kind {
	case Global, Nonlocal:
		for _, name := range n.Names() {
			s.declared[name] = n.Kind
		}
	case Yield, YieldFrom:
		s.Function().Generator = true
	case NamedExpr:
		s.resolve(n.Value())
		s.Function().resolve(n.Target())
		return false
	case FunctionDef, AsyncFunctionDef, Lambda:
		s.resolveFunction(n)
		return false
	case ClassDef:
		s.resolve(n.Decorators()...)
		outer := s.withTypeParams(n)
		outer.resolve(slices.Concat(n.Bases(), n.Keywords())...)
		n.Scope = newScope(ClassScope, n, outer)
		n.Scope.resolve(n.Body()...)
		return false
	case TypeAlias:
		s.resolve(n.AliasName())
		s.withTypeParams(n).resolve(n.Value())
		return false
	case ListComp, SetComp, DictComp, GeneratorExp:
		s.resolveComprehension(n)
		return false
	}
	return true
}

func (s *Scope) withTypeParams(n *Node) *Scope {
	if len(n.TypeParams()) == 0 {
		return s
	}
	inner := newScope(TypeScope, n, s)
	inner.resolve(n.TypeParams()...)
	return inner
}

func (s *Scope) resolveFunction(n *Node) {
	s.resolve(n.Decorators()...)
	outer := s.withTypeParams(n)
	n.Scope = newScope(FunctionScope, n, outer)
	for _, param := range n.Params() {
		s.resolve(param.Default)
		outer.resolve(param.Annotation)
		n.Scope.bind(param.Name)
	}
	outer.resolve(n.Returns())
	n.Scope.resolve(n.Body()...)
}

func (s *Scope) resolveComprehension(n *Node) {
	n.Scope = newScope(ComprehensionScope, n, s)
	for i, clause := range n.Generators() {
		clause.In = n.Scope
		if i == 0 {
			s.resolve(clause.Iter())
		} else {
			n.Scope.resolve(clause.Iter())
		}
		n.Scope.resolve(clause.Target())
		n.Scope.resolve(clause.Ifs()...)
	}
	n.Scope.resolve(n.Elt(), n.Key(), n.Value())
}
