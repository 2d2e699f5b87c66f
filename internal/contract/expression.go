package contract

import (
	"errors"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/nearest"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// scope says what a clause may mention where it stands.
type scope struct {
	module *project.Module
	what   string // "a precondition"
	// variables are the callable's that have a value here, and later those that have one only in its body.
	variables, later []string
	specs            []string
	class            string // whose private names are mangled

	entry          *scope // of the operand of old(...), or nil
	atExit, inLoop bool
	exception      bool              // it may name the exception itself
	snapshots      map[string]source // icontract's OLD
}

func (s *scope) mangle(name string) string {
	owner := strings.TrimLeft(s.class, "_")
	if owner != "" && strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__") {
		return "_" + owner + name
	}
	return name
}

// clause is an expression with the exceptions that it speaks of, as rewriter.raises lists them.
type clause struct {
	*Expr
	raises []string
}

func (s *scope) expression(src source) (*Expr, error) {
	c, err := s.read(src)
	return c.Expr, err
}

// claim reads an expression that is to be true.
func (s *scope) claim(src source) (clause, error) {
	c, err := s.read(src)
	if err == nil && c.Lambda.BodyExpr().Is(pyast.Tuple, pyast.GeneratorExp, pyast.Lambda) {
		return clause{}, problemAt(c.Pos,
			"this is a tuple, a generator or a lambda, not a claim; join claims with \"and\" or all(...)")
	}
	return c, err
}

func (s *scope) read(src source) (clause, error) {
	src = src.trim()
	items, err := src.items()
	if err != nil {
		return clause{}, err
	} else if len(items) == 0 {
		return clause{}, src.problem(0, "an expression is missing")
	}
	last := items[len(items)-1]
	w := &rewriter{scope: s, src: src.slice(0, max(last.End(), last.closer.End()))}
	w.list(items)
	if w.problems != nil {
		return clause{}, w.problems
	}
	tree, pieces, err := w.parse()
	if err != nil {
		return clause{}, err
	}
	e := &Expr{Text: oneLine(w.src.text), Pos: src.at(0), Python: w.python(0), Olds: w.olds}
	if body := tree.FirstOfBody(); body.Is(pyast.Tuple, pyast.GeneratorExp) && body.Line == 1 {
		e.Python = "(" + e.Python + ")"
	}
	check := checker{rewriter: w, lines: pieces}
	tree.Walk(check.visit)
	if w.problems != nil {
		return clause{}, w.problems
	}
	e.Names = check.names
	return clause{e, w.raises}, e.parse(s.module.Project.Python)
}

// oneLine drops the line breaks and the comments between tokens.
func oneLine(text string) string {
	var out strings.Builder
	end := 0
	for _, t := range pytoken.Code(text) {
		gap := text[end:t.At]
		if strings.Contains(gap, "\n") {
			gap = " "
		}
		out.WriteString(gap + t.Text)
		end = t.End()
	}
	return out.String()
}

func (e *Expr) parse(py *python.Interpreter) error {
	tree, _, err := py.Parse([]byte("lambda " + strings.Join(e.Names, ", ") + ": " + e.Python))
	if err != nil {
		return problemAt(e.Pos, "%s", syntaxProblem(err))
	}
	e.Lambda = tree.FirstOfBody().Value()
	return nil
}

func syntaxProblem(err error) string {
	if syntax, ok := errors.AsType[*python.SyntaxError](err); ok {
		problem, _, _ := strings.Cut(syntax.Problem, " (detected at")
		return strings.Replace(problem, ". Perhaps you forgot a comma?",
			"; an operator or a comma is missing after the expression that starts here", 1)
	}
	return err.Error()
}

// parse gives CPython each piece on a line of its own, so that the line of a node or an error tells its piece.
func (w *rewriter) parse() (lambda *pyast.Node, lines []piece, err error) {
	text := []string{"lambda: ("}
	lines = []piece{{}, {}}
	for _, p := range w.pieces {
		text = append(text, p.text)
		lines = append(lines, slices.Repeat([]piece{p}, 1+strings.Count(p.text, "\n"))...)
	}
	lines = append(lines, piece{at: len(w.src.text)})
	tree, _, err := w.scope.module.Project.Python.Parse([]byte(strings.Join(append(text, ")"), "\n")))
	if syntax, ok := errors.AsType[*python.SyntaxError](err); ok {
		return nil, nil, w.src.problem(lines[min(syntax.Line, len(lines)-1)].at, "%s", syntaxProblem(err))
	} else if err != nil {
		return nil, nil, w.src.problem(0, "%s", err)
	}
	return tree.FirstOfBody().Value(), lines, nil
}

// checker finds the names that a clause reads, and refuses those that it may not.
type checker struct {
	*rewriter
	lines []piece
	names []string
}

func (c *checker) pieceOn(line int) piece { return c.lines[min(line, len(c.lines)-1)] }

func (c *checker) visit(n *pyast.Node) bool {
	switch n.Kind {
	case pyast.Name:
		c.name(n, c.pieceOn(n.Line))
	case pyast.Call:
		c.call(n)
	case pyast.NamedExpr, pyast.Yield, pyast.YieldFrom, pyast.Await: // in an f-string
		c.fail(c.pieceOn(n.Line).at, "a clause may have no side effects")
	}
	return true
}

func (c *checker) use(name string) {
	if !slices.Contains(c.names, name) {
		c.names = append(c.names, name)
	}
}

// isGlobal reports whether a Name means one of the module's globals or a builtin.
func (c *checker) isGlobal(n *pyast.Node) bool {
	name := n.ID()
	return project.IsGlobal(n.In, name) && !slices.Contains(c.scope.variables, name) &&
		!slices.Contains(c.scope.specs, name) &&
		(name != Result || !c.scope.atExit)
}

func (c *checker) name(n *pyast.Node, p piece) {
	s, name := c.scope, n.ID()
	switch {
	case p.added && project.IsSpecial(name):
		c.use(name)
		c.checkOld(n, p)
	case p.added:
		if !c.isGlobal(n) || s.module.Tree.Scope.Has(name) {
			c.fail(p.at, "this form needs the builtin %q, which is hidden here by another of that name", name)
		}
	case name == Raised && s.exception:
		c.use(name)
	case name == Raised || name == Rounds || name == Steps || name == Ghost || strings.HasPrefix(name, "__old"):
		c.fail(p.at, "the name %q is reserved", name)
	case !project.IsGlobal(n.In, name):
	case name == Result && s.atExit && slices.Contains(s.variables, name):
		c.fail(p.at, `"result" is both a parameter and what is returned; rename the parameter`)
	case name == Result && s.atExit, slices.Contains(s.variables, name):
		c.use(name)
	case slices.Contains(s.specs, name):
	case name == Result:
		c.fail(p.at, `"result" has a meaning only in a postcondition, not in %s`, s.what)
	case s.hasGlobal(name):
	case slices.Contains(s.later, name):
		c.fail(p.at, "%q is a local variable, which has no value in %s", name, s.what)
	case s.module.Project.Python.IsBuiltin(name):
		if !s.isSafeBuiltin(name) {
			c.fail(p.at, "a clause may have no side effects, so it cannot use %q", name)
		}
	default:
		c.fail(p.at, "unknown name %q%s", name, s.hint(name))
	}
}

const boundInOld = "old(...) is computed on entry, where a quantifier's variable has no value; write old(xs)[i], " +
	"not old(xs[i])"

// checkOld refuses an operand of old(...) in which a name seems to be a quantifier's.
func (c *checker) checkOld(n *pyast.Node, p piece) {
	for i, old := range c.olds {
		if n.ID() != OldName(i) {
			continue
		}
		old.Lambda.Walk(func(part *pyast.Node) bool {
			name := part.ID()
			if part.Is(pyast.Name) && (project.IsGlobal(part.In, name) || part.In.Owner(name) == old.Lambda.Scope) &&
				!project.IsGlobal(n.In, name) {
				c.fail(p.at, boundInOld)
			}
			return true
		})
	}
}

// hasGlobal reports whether the module binds a name, perhaps by a star import of another of the project's.
func (s *scope) hasGlobal(name string) bool {
	return s.module.Tree.Scope.Has(name) || slices.Contains(s.module.Names(), name)
}

func (s *scope) hint(name string) string {
	known := slices.Concat(s.variables, s.specs, s.module.Names(), safeBuiltins)
	if s.atExit {
		known = append(known, Result)
	}
	if s.what == inOld {
		return nearest.Hint(name, known, boundInOld)
	}
	return nearest.Hint(name, known,
		"a clause reads its function's variables, the module's globals, and spec functions defined before it")
}
