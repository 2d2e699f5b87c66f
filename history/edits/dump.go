package edits

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// A dump is a syntax tree as text, like Python's ast.dump, with no name resolved. It is the same under every Python
// that parses the source. Allowances in users' settings are digests of dumps, so the format must not change.

// omission says whether a child is left out of a dump.
type omission func(parent *pyast.Node, field pyast.FieldKind, child *pyast.Node) bool

func dump(root *pyast.Node) string { return dumpWithout(root, nil) }

func dumpWithout(root *pyast.Node, omit omission) string {
	s := dumper{omit: omit}
	s.node(root)
	return s.text.String()
}

// dumpWithoutDescriptions leaves out a def's own docstring and annotations, and those of its variables.
func dumpWithoutDescriptions(def *pyast.Node) string {
	own := syntax.Annotations(def)
	return dumpWithout(def, func(parent *pyast.Node, field pyast.FieldKind, child *pyast.Node) bool {
		if parent.Is(pyast.AnnAssign) {
			return field == pyast.FieldAnnotation && parent.In.Kind == pyast.FunctionScope
		}
		return child != nil && slices.Contains(own, child) || parent == def && syntax.IsDocstring(def, child)
	})
}

type dumper struct {
	text strings.Builder
	omit omission
	// numbered, if it is not nil, gives each local variable a number in place of its name.
	numbered map[flow.Variable]int
}

func (s *dumper) node(n *pyast.Node) {
	if n == nil {
		s.text.WriteString("-")
		return
	}
	s.text.WriteString("(" + n.Kind.String())
	if n.Literal != nil {
		s.text.WriteString(" " + n.Literal.String())
	}
	for _, field := range n.Fields {
		switch {
		case field.Name == pyast.FieldID && s.numbered != nil && isLocal(n):
			local := flow.VariableOf(n.In, n.ID())
			if s.numbered[local] == 0 {
				s.numbered[local] = len(s.numbered) + 1
			}
			fmt.Fprint(&s.text, " #", s.numbered[local])
		case field.Words != nil:
			s.text.WriteString(" " + field.Name.String() + "=" + strings.Join(field.Words, ","))
		default:
			s.children(n, field)
		}
	}
	s.text.WriteString(")")
}

func (s *dumper) children(n *pyast.Node, field pyast.Field) {
	for _, child := range field.Nodes {
		if s.omit != nil && s.omit(n, field.Name, child) || n.Is(pyast.JoinedStr) && isEmptyString(child) {
			continue
		}
		s.text.WriteString(" " + field.Name.String() + ":")
		if syntax.IsDocstring(n, child) {
			fmt.Fprintf(&s.text, "%q", docstring(n))
		} else {
			s.node(child)
		}
	}
}

// isEmptyString recognises the parts that Python 3.12 adds to some f-strings.
func isEmptyString(n *pyast.Node) bool {
	text, isText := syntax.Text(n)
	return isText && len(text) == 0
}

// docstring prints the docstring of a module, class or def, so that an empty one differs from none.
func docstring(n *pyast.Node) string {
	if text, found := syntax.Docstring(n); found {
		return "=" + text
	}
	return "-"
}

// isLocal reports whether a Name is a function's variable, other than a parameter.
func isLocal(n *pyast.Node) bool {
	if n.In == nil {
		return false
	}
	owner := n.In.Owner(n.ID())
	return owner.Kind == pyast.ComprehensionScope || owner.Kind == pyast.FunctionScope &&
		!slices.ContainsFunc(owner.Node.Params(), func(p pyast.Param) bool { return p.Name == n.ID() })
}
