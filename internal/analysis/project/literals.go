package project

import (
	"errors"
	"slices"
	"strings"

	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// This file answers questions about string literals: code may use one as a name, or run it as code.

// StringLiteral returns the text of a str literal.
func StringLiteral(n *pyast.Node) (string, bool) {
	if !n.Is(pyast.Constant) || n.Literal.Kind != pyval.KindStr {
		return "", false
	}
	return string(n.Literal.Text), true
}

// HasString reports whether a string in the project, tests aside, may be a name: "size", or code such as "d['size']".
func (p *Project) HasString(name string) bool {
	return locked(p, func() bool { return p.hasString(name) })
}

func (p *Project) hasString(name string) bool {
	holdsName := func(text string) bool {
		return text == name || strings.Contains(text, "'"+name+"'") || strings.Contains(text, `"`+name+`"`)
	}
	return p.quoted.Get(name, func() bool {
		return slices.ContainsFunc(p.filesWith(name, inQuotes), func(file string) bool {
			return p.open(file).MayHaveString(holdsName)
		})
	})
}

// MayHaveString reports whether a str or bytes literal of the module passes a test, or the module does not parse.
// Each fixed part of an f-string is a literal.
func (m *Module) MayHaveString(test func(text string) bool) bool {
	return m.Err != nil || slices.ContainsFunc(m.literals, test)
}

// parseExpression parses a string that Python takes as one expression: an annotation, or the argument of eval.
func parseExpression(py *python.Interpreter, text string) *syntax {
	return parse(py, "(\n\n"+text+"\n)") // after two lines, a comment can no longer declare an encoding
}

// Unquote returns the expression in a quoted annotation, and any other annotation as it is. It is nil if the
// string holds no expression. The names in the result are globals, as they are to typing.get_type_hints.
func (m *Module) Unquote(annotation *pyast.Node) *pyast.Node {
	text, quoted := StringLiteral(annotation)
	if !quoted {
		return annotation
	}
	body := parseExpression(m.Project.Python, text).tree.Body()
	if len(body) != 1 {
		return nil
	}
	return body[0].Value()
}

// touchesOnlyItsNames reports whether some code can read and bind only the variables that it names. It may compute
// with their values, but it calls nothing, reads no attribute and stores no item.
func (s *syntax) touchesOnlyItsNames() bool {
	if s.err != nil {
		refusal, ok := errors.AsType[*python.SyntaxError](s.err)
		return ok && !refusal.Limit // Python cannot compile it either, so none of it runs
	}
	return !s.tree.Any(func(n *pyast.Node) bool {
		readsItem := n.Is(pyast.Subscript) && n.Ctx() == pyast.Load
		return !readsItem && !n.Is(selfContainedKinds...)
	})
}

var selfContainedKinds = []pyast.Kind{
	pyast.Module, pyast.Expr, pyast.Assign, pyast.AugAssign, pyast.Delete, pyast.Pass, pyast.If, pyast.While, pyast.For,
	pyast.Break, pyast.Continue, pyast.Assert, pyast.Raise, pyast.Name, pyast.Constant, pyast.BoolOp, pyast.BinOp,
	pyast.UnaryOp, pyast.Compare, pyast.IfExp, pyast.Tuple, pyast.List, pyast.Set, pyast.Dict, pyast.Slice,
	pyast.Starred, pyast.JoinedStr, pyast.FormattedValue, pyast.ListComp, pyast.SetComp, pyast.DictComp,
	pyast.Comprehension,
}

// staysLocal reports whether a call of exec, in a function, runs a literal that can bind only that function's names.
func (s *syntax) staysLocal(exec *pyast.Node) bool {
	code, literal := StringLiteral(exec.FirstArg())
	if !literal || len(exec.Keywords()) > 0 || exec.In.Kind != pyast.FunctionScope {
		return false
	}
	return parse(s.python, "\n\n"+code).touchesOnlyItsNames()
}

// evaluated returns the code that a call of eval runs, if that is a literal which reads only the names in it.
func (s *syntax) evaluated(call *pyast.Node) *syntax {
	text, literal := StringLiteral(call.FirstArg())
	if !literal || call.Func().LastName() != "eval" {
		return nil
	}
	if code := parseExpression(s.python, text); code.touchesOnlyItsNames() {
		return code
	}
	return nil
}
