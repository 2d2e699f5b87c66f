package project

import (
	"slices"
	"strings"
	"sync"

	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// syntax is what a file says by itself. Equal files share it.
type syntax struct {
	python *python.Interpreter

	tree *pyast.Node // empty if err is set
	text string
	err  error

	parents        map[*pyast.Node]*pyast.Node
	names          map[string][]*pyast.Node // Name nodes that may mean a global
	attrs          map[string][]*pyast.Node // Attribute nodes
	aliases        []*pyast.Node            // what import statements bind
	aliasesBinding map[string][]*pyast.Node // the same, by the name that they bind
	scopes         []*pyast.Node            // def and class statements, in order
	literals       []string                 // the texts of the str and bytes literals
	writes         []write
	mocks          []*pyast.Node            // the dotted names given to mock.patch
	rebinds        map[string][]*pyast.Node // what binds a global from outside the module's own flow; "" may bind any
	lookups        []*pyast.Node            // what may read attributes by computed names
	globalReaders  []*pyast.Node            // what reads globals by computed names

	assigned sync.Map // remembers assignedTo, by scope
	lines    func() []string
}

// write is a store to, or deletion of, an attribute.
type write struct {
	node, receiver *pyast.Node
	attr           string // "" if it is computed
}

type syntaxKey string

func parse(py *python.Interpreter, source string) *syntax {
	return python.Memo(py, syntaxKey(source), func() *syntax {
		s := &syntax{
			python:         py,
			parents:        map[*pyast.Node]*pyast.Node{},
			names:          map[string][]*pyast.Node{},
			attrs:          map[string][]*pyast.Node{},
			rebinds:        map[string][]*pyast.Node{},
			aliasesBinding: map[string][]*pyast.Node{},
		}
		s.lines = sync.OnceValue(func() []string { return strings.Split(s.text, "\n") })
		if s.tree, s.text, s.err = py.Parse([]byte(source)); s.err != nil {
			s.tree = &pyast.Node{Kind: pyast.Module}
			pyast.Resolve(s.tree)
		}
		s.tree.Walk(func(n *pyast.Node) bool {
			for _, field := range n.Fields {
				for _, child := range field.Nodes {
					s.parents[child] = n
				}
			}
			return true
		})
		delete(s.parents, nil)
		s.tree.Walk(s.index)
		return s
	})
}

// Parent returns the node that holds a node of the module, or nil.
func (s *syntax) Parent(n *pyast.Node) *pyast.Node { return s.parents[n] }

// Lines returns the lines from first to last, counted from 1, without their ends.
func (s *syntax) Lines(first, last int) []string {
	lines := s.lines()
	return slices.Clip(lines[min(first-1, len(lines)):min(last, len(lines))])
}

// Attributes returns the module's Attribute nodes of that name.
func (s *syntax) Attributes(name string) []*pyast.Node { return s.attrs[name] }

func (s *syntax) index(n *pyast.Node) bool {
	if name := n.Binds(); name != "" && n.In != nil && n.In.Kind != pyast.ModuleScope && IsGlobal(n.In, name) {
		s.rebinds[name] = append(s.rebinds[name], n)
	}
	switch n.Kind {
	case pyast.Name:
		if id := n.ID(); n.In != nil && (IsGlobal(n.In, id) || n.In.Kind == pyast.ClassScope) {
			s.names[id] = append(s.names[id], n)
		}
	case pyast.Constant:
		if kind := n.Literal.Kind; kind == pyval.KindStr || kind == pyval.KindBytes {
			s.literals = append(s.literals, string(n.Literal.Text))
		}
	case pyast.Attribute:
		s.indexAttribute(n)
	case pyast.Call:
		s.indexCall(n)
	case pyast.NamedExpr:
		if target := n.Target(); n.In.Kind == pyast.ComprehensionScope && IsGlobal(target.In, target.ID()) {
			s.rebinds[target.ID()] = append(s.rebinds[target.ID()], target)
		}
	case pyast.Subscript: // a module that puts something else in its own place
		if n.Ctx() == pyast.Store && n.Value().LastName() == "modules" && n.Slice().LastName() == "__name__" {
			s.rebinds[""] = append(s.rebinds[""], n)
		}
	case pyast.Alias:
		s.aliases, s.aliasesBinding[n.Binds()] = append(s.aliases, n), append(s.aliasesBinding[n.Binds()], n)
	case pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef:
		s.scopes = append(s.scopes, n)
	}
	return true
}

func (s *syntax) indexAttribute(n *pyast.Node) {
	attr := n.Attr()
	s.attrs[attr] = append(s.attrs[attr], n)
	switch {
	case attr == "__dict__":
		s.lookups = append(s.lookups, n)
		s.indexNamespace(n, n.Value())
	case attr == "__globals__" || attr == "f_globals":
		// Whose globals they are is unknown, so a write counts as one to any module that is kept, and to this one.
		if parent := s.parents[n]; parent.Is(pyast.Subscript, pyast.Attribute) {
			s.indexNamespace(n, nil)
			s.indexNamespace(n, n.Value())
		}
	case n.Ctx() != pyast.Load:
		s.writes = append(s.writes, write{n, n.Value(), attr})
	}
}

func (s *syntax) indexCall(n *pyast.Node) {
	callee, args := n.Func(), n.Args()
	if _, looksUp := lookups[callee.LastName()]; looksUp {
		s.lookups = append(s.lookups, n)
	}
	switch name := callee.LastName(); {
	case slices.Contains([]string{"setattr", "delattr", "__setattr__", "__delattr__"}, name) && len(args) > 0:
		arity := 2 + strings.Count(name, "set")
		if len(args) < arity && callee.Is(pyast.Attribute) { // x.__setattr__(k, v), whose receiver is x
			args = append([]*pyast.Node{callee.Value()}, args...)
		}
		attr, _ := StringLiteral(args[min(1, len(args)-1)])
		s.writes = append(s.writes, write{n, args[0], attr})
	case name == "object" && callee.Value().LastName() == "patch" && len(args) > 1: // of unittest.mock
		attr, _ := StringLiteral(args[1])
		s.writes = append(s.writes, write{n, args[0], attr})
	case name == "patch" && len(args) > 0:
		if target, _ := StringLiteral(args[0]); strings.Contains(target, ".") {
			s.mocks = append(s.mocks, args[0])
		}
	case !callee.Is(pyast.Name):
	case name == "vars" && len(args) == 1:
		s.indexNamespace(n, args[0])
	case name == "globals", (name == "locals" || name == "vars") && n.In.Kind == pyast.ModuleScope:
		s.indexNamespace(n, nil)
	case name == "exec" && len(args) < 2 && !s.staysLocal(n):
		s.rebinds[""] = append(s.rebinds[""], n)
	case name == "eval" && len(args) < 2:
		s.globalReaders = append(s.globalReaders, n)
	}
}

// indexNamespace records a use of an object's dictionary or, if the receiver is nil, the module's.
func (s *syntax) indexNamespace(n, receiver *pyast.Node) {
	if s.parents[n].Is(pyast.Call) && s.parents[n].Func().LastName() == "__import__" {
		return
	}
	if receiver == nil {
		s.globalReaders = append(s.globalReaders, n)
	}
	if s.OnlyReads(n) {
		return
	}
	key := ""
	if parent := s.parents[n]; parent.Is(pyast.Subscript) {
		key, _ = StringLiteral(parent.Slice())
	}
	if receiver == nil {
		s.rebinds[key] = append(s.rebinds[key], n)
	} else {
		s.writes = append(s.writes, write{n, receiver, key})
	}
}

// IsGlobal reports whether a name means a global or a builtin in a scope.
func IsGlobal(scope *pyast.Scope, name string) bool {
	return scope.Owner(name).Kind == pyast.ModuleScope
}

var (
	readingMethods = pyast.Names(`get keys values items index count copy union intersection difference
		symmetric_difference issubset issuperset isdisjoint __contains__ __getitem__`)
	readingBuiltins = pyast.Names(`len sorted list tuple set frozenset dict min max sum any all enumerate zip reversed
		iter isinstance bool str repr bytes bytearray map filter print`)
	textMethods = pyast.Names(`join translate maketrans format format_map`)
)

// ImportsOf returns the aliases of import statements that bind a name, in any scope.
func (s *syntax) ImportsOf(name string) []*pyast.Node { return s.aliasesBinding[name] }

// OnlyReads reports whether an expression that gives a list, set or dict is used here in a way that neither
// changes the container nor keeps it. Its items may be taken out. An operand's reflected method is trusted not to
// change the container.
func (s *syntax) OnlyReads(n *pyast.Node) bool {
	parent := s.parents[n]
	if ctx := n.Ctx(); parent == nil || ctx != pyast.NoContext && ctx != pyast.Load {
		return false
	}
	switch parent.Kind {
	case pyast.Subscript:
		return parent.Value() == n && parent.Ctx() == pyast.Load
	case pyast.Attribute:
		return readingMethods[parent.Attr()]
	case pyast.Call:
		callee := parent.Func()
		if callee.Is(pyast.Attribute) {
			copiesIt := callee.Attr() == "update" && callee.Value().LastName() == "__dict__"
			return copiesIt || textMethods[callee.Attr()]
		}
		return callee != n && readingBuiltins[callee.LastName()] && !s.binds(callee)
	case pyast.Keyword:
		return parent.ArgName() == ""
	case pyast.Dict:
		at := slices.Index(parent.Values(), n)
		return at >= 0 && parent.Keys()[at] == nil
	case pyast.DictComp:
		return parent.Value() == nil
	case pyast.IfExp, pyast.BoolOp:
		return parent.Test() == n || s.OnlyReads(parent)
	case pyast.Assign:
		keepsIt := func(target *pyast.Node) bool { return !target.Is(pyast.Tuple, pyast.List) }
		return !slices.ContainsFunc(parent.Targets(), keepsIt)
	}
	return parent.Is(pyast.Compare, pyast.BinOp, pyast.UnaryOp, pyast.For, pyast.Comprehension, pyast.Starred,
		pyast.If, pyast.While, pyast.Assert, pyast.FormattedValue, pyast.YieldFrom, pyast.Expr)
}

// binds reports whether the module or an enclosing function gives a Name a meaning of its own.
func (s *syntax) binds(name *pyast.Node) bool {
	return name.In.Owner(name.ID()).Has(name.ID())
}

// BoundBy returns the variables of its own scope that a statement may bind or delete.
func BoundBy(stmt *pyast.Node) (names []string) {
	stmt.Walk(func(n *pyast.Node) bool {
		if name := n.Binds(); name != "" && n.In == stmt.In && !slices.Contains(names, name) {
			names = append(names, name)
		}
		return !n.Is(pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef, pyast.Lambda)
	})
	return names
}

// Targets returns the targets of an assignment of any kind: two for "a = b = 0".
func Targets(stmt *pyast.Node) []*pyast.Node {
	return slices.Concat(stmt.Targets(), stmt.List(pyast.FieldTarget))
}

// Assignment is a variable, and the expression that gives its value, or nil if there is no such expression.
type Assignment struct {
	Name  string
	Value *pyast.Node
}

// Unpack returns the variables that assigning a value to a target binds, in order.
//
//	a, b = 1, 2  # a is 1, and b is 2
//	a, b = pair  # neither has an expression of its own
func Unpack(target, value *pyast.Node) (assignments []Assignment) {
	if target.Is(pyast.Name) {
		return []Assignment{{target.ID(), value}}
	}
	if pairsUp(target, value) {
		for i, part := range target.Elts() {
			assignments = append(assignments, Unpack(part, value.Elts()[i])...)
		}
		return assignments
	}
	for _, name := range BoundBy(target) {
		assignments = append(assignments, Assignment{Name: name})
	}
	return assignments
}

// pairsUp reports whether a value is a display with exactly one item for each part of a target.
func pairsUp(target, value *pyast.Node) bool {
	if !value.Is(pyast.Tuple, pyast.List) || len(target.Elts()) != len(value.Elts()) {
		return false
	}
	isStarred := func(n *pyast.Node) bool { return n.Is(pyast.Starred) }
	return !slices.ContainsFunc(slices.Concat(target.Elts(), value.Elts()), isStarred)
}

// IsDef reports whether a node is a def statement.
func IsDef(n *pyast.Node) bool { return n.Is(pyast.FunctionDef, pyast.AsyncFunctionDef) }

// Deferred reports whether code in a scope may run after its module has been imported.
func Deferred(scope *pyast.Scope) bool {
	for ; scope != nil; scope = scope.Parent {
		if scope.Kind == pyast.FunctionScope || scope.Node.Is(pyast.GeneratorExp, pyast.TypeAlias) {
			return true
		}
	}
	return false
}
