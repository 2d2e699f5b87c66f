package project

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"asbefore/internal/pyast"
	"asbefore/internal/python"
	"asbefore/internal/pyval"
)

// syntax is what a file says by itself. Equal files share it.
type syntax struct {
	tree *pyast.Node // empty if err is set
	text string
	err  error

	parents        map[*pyast.Node]*pyast.Node
	names          map[string][]*pyast.Node // Name nodes that may mean a global
	attrs          map[string][]*pyast.Node // Attribute nodes
	aliases        []*pyast.Node            // what import statements bind
	aliasesBinding map[string][]*pyast.Node // the same, by the name that they bind
	scopes         []*pyast.Node            // def and class statements, in order
	writes         []write
	mocks          []*pyast.Node            // the dotted names given to mock.patch
	rebinds        map[string][]*pyast.Node // what binds a global from outside the module's own flow; "" may bind any
	lookups        []*pyast.Node            // what may read attributes by computed names
	exposers       []*pyast.Node            // what reads globals by computed names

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
			parents: map[*pyast.Node]*pyast.Node{}, names: map[string][]*pyast.Node{},
			attrs: map[string][]*pyast.Node{}, rebinds: map[string][]*pyast.Node{}, aliasesBinding: map[string][]*pyast.Node{},
		}
		s.lines = sync.OnceValue(func() []string { return strings.Split(s.text, "\n") })
		if s.tree, s.text, s.err = py.Parse([]byte(source)); s.err != nil {
			s.tree = &pyast.Node{Kind: "Module"}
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
	case "Name":
		if id := n.Word("id"); n.In != nil && (IsGlobal(n.In, id) || n.In.Kind == pyast.ClassScope) {
			s.names[id] = append(s.names[id], n)
		}
	case "Attribute":
		s.indexAttribute(n)
	case "Call":
		s.indexCall(n)
	case "NamedExpr":
		if target := n.Child("target"); n.In.Kind == pyast.ComprehensionScope && IsGlobal(target.In, target.Word("id")) {
			s.rebinds[target.Word("id")] = append(s.rebinds[target.Word("id")], target)
		}
	case "Subscript": // a module that puts something else in its own place
		if n.Word("ctx") == "Store" && n.Child("value").LastName() == "modules" && n.Child("slice").LastName() == "__name__" {
			s.rebinds[""] = append(s.rebinds[""], n)
		}
	case "alias":
		s.aliases, s.aliasesBinding[n.Binds()] = append(s.aliases, n), append(s.aliasesBinding[n.Binds()], n)
	case "FunctionDef", "AsyncFunctionDef", "ClassDef":
		s.scopes = append(s.scopes, n)
	}
	return true
}

func (s *syntax) indexAttribute(n *pyast.Node) {
	attr := n.Word("attr")
	s.attrs[attr] = append(s.attrs[attr], n)
	switch {
	case attr == "__dict__":
		s.lookups = append(s.lookups, n)
		s.indexNamespace(n, n.Child("value"))
	case attr == "__globals__" || attr == "f_globals":
		// Whose globals they are is unknown, so a write counts as one to any module that is kept, and to this one.
		if parent := s.parents[n]; parent.Is("Subscript", "Attribute") {
			s.indexNamespace(n, nil)
			s.indexNamespace(n, n.Child("value"))
		}
	case n.Word("ctx") != "Load":
		s.writes = append(s.writes, write{n, n.Child("value"), attr})
	}
}

func (s *syntax) indexCall(n *pyast.Node) {
	callee, args := n.Child("func"), n.List("args")
	if _, looksUp := lookups[callee.LastName()]; looksUp {
		s.lookups = append(s.lookups, n)
	}
	switch name := callee.LastName(); {
	case slices.Contains([]string{"setattr", "delattr", "__setattr__", "__delattr__"}, name) && len(args) > 0:
		if whole := 2 + strings.Count(name, "set"); len(args) < whole && callee.Is("Attribute") {
			args = append([]*pyast.Node{callee.Child("value")}, args...)
		}
		attr, _ := StringLiteral(args[min(1, len(args)-1)])
		s.writes = append(s.writes, write{n, args[0], attr})
	case name == "object" && callee.Child("value").LastName() == "patch" && len(args) > 1: // of unittest.mock
		attr, _ := StringLiteral(args[1])
		s.writes = append(s.writes, write{n, args[0], attr})
	case name == "patch" && len(args) > 0:
		if target, _ := StringLiteral(args[0]); strings.Contains(target, ".") {
			s.mocks = append(s.mocks, args[0])
		}
	case !callee.Is("Name"):
	case name == "vars" && len(args) == 1:
		s.indexNamespace(n, args[0])
	case name == "globals", (name == "locals" || name == "vars") && n.In.Kind == pyast.ModuleScope:
		s.indexNamespace(n, nil)
	case name == "exec" && len(args) < 2 && !staysLocal(n):
		s.rebinds[""] = append(s.rebinds[""], n)
	case name == "eval" && len(args) < 2:
		s.exposers = append(s.exposers, n)
	}
}

var reachesOut = regexp.MustCompile(`[(.\[@]|global|import|[^\x00-\x7f]`)

// staysLocal reports whether a call of exec runs, within a function, a literal that can bind only that function's names.
func staysLocal(exec *pyast.Node) bool {
	code, literal := StringLiteral(exec.Child("args"))
	return literal && len(exec.List("keywords")) == 0 && exec.In.Kind == pyast.FunctionScope && !reachesOut.MatchString(code)
}

// indexNamespace notes a use of an object's dictionary or, if the receiver is nil, the module's.
func (s *syntax) indexNamespace(n, receiver *pyast.Node) {
	if s.parents[n].Is("Call") && s.parents[n].Child("func").LastName() == "__import__" {
		return
	}
	if receiver == nil {
		s.exposers = append(s.exposers, n)
	}
	if s.OnlyReads(n) {
		return
	}
	key := ""
	if parent := s.parents[n]; parent.Is("Subscript") {
		key, _ = StringLiteral(parent.Child("slice"))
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

// StringLiteral returns the text of a str literal.
func StringLiteral(n *pyast.Node) (string, bool) {
	if !n.Is("Constant") || n.Value.Kind != pyval.KindStr {
		return "", false
	}
	return string(n.Value.Text), true
}

var (
	readingMethods = pyast.Names(`get keys values items index count copy union intersection difference symmetric_difference
		issubset issuperset isdisjoint __contains__ __getitem__`)
	readingBuiltins = pyast.Names(`len sorted list tuple set frozenset dict min max sum any all enumerate zip reversed iter
		isinstance bool str repr bytes bytearray map filter print`)
	textMethods = pyast.Names(`join translate maketrans format format_map`)
)

// ImportsOf returns the aliases of import statements that bind a name, in any scope.
func (s *syntax) ImportsOf(name string) []*pyast.Node { return s.aliasesBinding[name] }

// OnlyReads reports whether an expression that gives a list, set or dict is used here in a way that neither
// changes the container nor keeps it. Its items may be taken out. An operand's reflected method is trusted not to
// change the container.
func (s *syntax) OnlyReads(n *pyast.Node) bool {
	parent := s.parents[n]
	if ctx := n.Word("ctx"); parent == nil || ctx != "" && ctx != "Load" {
		return false
	}
	switch parent.Kind {
	case "Subscript":
		return parent.Child("value") == n && parent.Word("ctx") == "Load"
	case "Attribute":
		return readingMethods[parent.Word("attr")]
	case "Call":
		callee := parent.Child("func")
		if callee.Is("Attribute") {
			return textMethods[callee.LastName()] || callee.LastName() == "update" && callee.Child("value").LastName() == "__dict__"
		}
		return callee != n && readingBuiltins[callee.LastName()] && !s.binds(callee)
	case "keyword":
		return parent.Word("arg") == ""
	case "Dict":
		at := slices.Index(parent.List("values"), n)
		return at >= 0 && parent.List("keys")[at] == nil
	case "DictComp":
		return parent.Child("value") == nil
	case "IfExp", "BoolOp":
		return parent.Child("test") == n || s.OnlyReads(parent)
	case "Assign":
		return !slices.ContainsFunc(parent.List("targets"), func(t *pyast.Node) bool { return !t.Is("Tuple", "List") })
	}
	return parent.Is("Compare", "BinOp", "UnaryOp", "For", "comprehension", "Starred", "If", "While", "Assert",
		"FormattedValue", "YieldFrom", "Expr")
}

// binds reports whether the module or an enclosing function gives a Name a meaning of its own.
func (s *syntax) binds(name *pyast.Node) bool {
	return name.In.Owner(name.Word("id")).Has(name.Word("id"))
}

// BoundBy returns the variables of its own scope that a statement may bind or delete.
func BoundBy(stmt *pyast.Node) (names []string) {
	stmt.Walk(func(n *pyast.Node) bool {
		if name := n.Binds(); name != "" && n.In == stmt.In && !slices.Contains(names, name) {
			names = append(names, name)
		}
		return !n.Is("FunctionDef", "AsyncFunctionDef", "ClassDef", "Lambda")
	})
	return names
}

// IsDef reports whether a node is a def statement.
func IsDef(n *pyast.Node) bool { return n.Is("FunctionDef", "AsyncFunctionDef") }

// Deferred reports whether code in a scope may run after its module has been imported.
func Deferred(scope *pyast.Scope) bool {
	for ; scope != nil; scope = scope.Parent {
		if scope.Kind == pyast.FunctionScope || scope.Node.Is("GeneratorExp", "TypeAlias") {
			return true
		}
	}
	return false
}
