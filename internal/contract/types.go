package contract

import (
	"slices"
	"strings"
	"testing/fstest"

	"asbefore/internal/analysis/project"
	"asbefore/internal/nearest"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
)

// prelude is a module in which the usual names of types have their usual meanings.
const prelude = `from typing import Annotated, Any, Callable, Dict, FrozenSet, Iterable, Iterator, ` +
	`List, Literal, Mapping, Optional, Sequence, Set, Tuple, Union
from annotated_types import Ge, Gt, Interval, Le, Len, Lt, MaxLen, MinLen, MultipleOf
`

type preludeKey struct{}

func preludeOf(py *python.Interpreter) *project.Module {
	return python.Memo(py, preludeKey{}, func() *project.Module {
		p, _ := project.Load(fstest.MapFS{"prelude.py": {Data: []byte(prelude)}}, py) // listing these files cannot fail
		return p.Module("prelude.py")
	})
}

// parseType reads an annotation that is written as a string.
func parseType(m *project.Module, src source) (text, *pyast.Node, error) {
	src = made("(", src.at(0)).join(src).join(made(")", src.at(len(src.text))))
	if _, err := src.from(1).slice(0, len(src.text)-2).items(); err != nil {
		return text{}, nil, err
	}
	tree, _, err := m.Project.Python.Parse([]byte(src.text))
	if err != nil {
		return text{}, nil, src.problem(0, "this is not a type: %s", syntaxProblem(err))
	}
	return newText(m, src), tree.FirstOfBody().Value(), nil
}

// unknownNames returns the names in an annotation that a module does not have.
func unknownNames(m *project.Module, annotation *pyast.Node) (unknown []*pyast.Node) {
	annotation.Walk(func(n *pyast.Node) bool {
		if name := n.ID(); n.Is(pyast.Name) && !m.Tree.Scope.Has(name) && !m.Project.Python.IsBuiltin(name) &&
			!slices.Contains(m.Names(), name) {
			unknown = append(unknown, n)
		}
		return true
	})
	return unknown
}

func (r *reading) knowsTypeNames(t text, annotation *pyast.Node) {
	for _, n := range unknownNames(t.module, annotation) {
		known := append(strings.Fields("int float bool str bytes list tuple dict set"), t.module.Names()...)
		r.problems.add(t.of(n).at(0), "unknown type %q%s", n.ID(),
			nearest.Hint(n.ID(), known, "a type is a builtin, or a global of "+t.module.Path))
	}
}

// writtenType reads an overlay's type for a parameter, or for the result if that is "".
func (d *draft) writtenType(param string, src source) project.Type {
	t, n, err := parseType(d.module, src)
	if !d.problems.note(err) {
		return project.Type{}
	}
	own := n.Any(func(part *pyast.Node) bool {
		if !part.Is(pyast.Name) {
			return false
		}
		_, isClass := d.module.Global(part.ID()).(*project.Class)
		return isClass
	})
	if usual := preludeOf(d.module.Project.Python); !own && unknownNames(usual, n) == nil {
		t.module = usual
	}
	if !n.Is(pyast.Name, pyast.Attribute, pyast.Subscript, pyast.BinOp, pyast.Constant) {
		d.problems.add(src.at(0), "%q is not a type", src.text)
	}
	d.knowsTypeNames(t, n)
	d.bounds(param, t, n)
	return t.module.Annotation(n)
}
