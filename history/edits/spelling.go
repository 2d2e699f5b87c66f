package edits

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// A spelling is syntax as text, with no name resolved. It is the same under every Python that parses the source.

// omission says whether a child is left out of a spelling.
type omission func(parent *pyast.Node, field pyast.FieldKind, child *pyast.Node) bool

func spelling(root *pyast.Node) string { return spell(root, nil) }

func spell(root *pyast.Node, omit omission) string {
	s := speller{omit: omit}
	s.node(root)
	return s.text.String()
}

type speller struct {
	text strings.Builder
	omit omission
	// numbered, if it is not nil, gives each local variable a number in place of its name.
	numbered map[Local]int
}

func (s *speller) node(n *pyast.Node) {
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
			local := Local{n.In.Owner(n.ID()), n.ID()}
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

func (s *speller) children(n *pyast.Node, field pyast.Field) {
	for _, child := range field.Nodes {
		text, isText := project.StringLiteral(child)
		if s.omit != nil && s.omit(n, field.Name, child) || n.Is(pyast.JoinedStr) && isText && text == "" { // 3.12 adds those
			continue
		}
		s.text.WriteString(" " + field.Name.String() + ":")
		if isDocstring(n, child) {
			fmt.Fprintf(&s.text, "%q", docstring(n))
		} else {
			s.node(child)
		}
	}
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

func isDocstring(owner, stmt *pyast.Node) bool {
	if !stmt.Is(pyast.Expr) || !owner.Is(pyast.Module, pyast.ClassDef, pyast.FunctionDef, pyast.AsyncFunctionDef) || owner.FirstOfBody() != stmt {
		return false
	}
	_, isText := project.StringLiteral(stmt.Value())
	return isText
}

// docstring returns the docstring of a module, class or def, or "-". It is without the margins, which formatters
// change and which Python itself drops from 3.13 on.
func docstring(n *pyast.Node) string {
	if !isDocstring(n, n.FirstOfBody()) {
		return "-"
	}
	text, _ := project.StringLiteral(n.FirstOfBody().Value())
	first, rest, _ := strings.Cut(text, "\n")
	lines, margin := strings.Split(rest, "\n"), len(rest)
	for i, line := range lines {
		if lines[i] = strings.TrimRightFunc(line, unicode.IsSpace); lines[i] != "" {
			margin = min(margin, len(line)-len(strings.TrimLeft(line, " ")))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(margin, len(line)):]
	}
	return "=" + strings.TrimSpace(strings.TrimSpace(first)+"\n"+strings.Join(lines, "\n"))
}

// withoutDescriptions leaves out a def's own docstring and annotations, and those of its variables.
func withoutDescriptions(def *pyast.Node) omission {
	own := map[*pyast.Node]bool{}
	for _, annotation := range annotationsOf(def) {
		own[annotation] = true
	}
	return func(parent *pyast.Node, field pyast.FieldKind, child *pyast.Node) bool {
		return own[child] || parent == def && isDocstring(def, child) ||
			field == pyast.FieldAnnotation && parent.Is(pyast.AnnAssign) && parent.In.Kind == pyast.FunctionScope
	}
}

// annotationsOf returns the annotations of a def's parameters and of its result. One that is absent is nil.
func annotationsOf(def *pyast.Node) (all []*pyast.Node) {
	for _, param := range def.Params() {
		all = append(all, param.Annotation)
	}
	return append(all, def.Returns())
}

// Fingerprints digests the two versions of a callable for an allowance, without docstrings and local names.
func Fingerprints(p *Pair) [2]string { return [2]string{callableDigest(p.Old), callableDigest(p.New)} }

func callableDigest(c *project.Callable) string {
	if c == nil {
		return Digest()
	}
	s := speller{numbered: map[Local]int{}, omit: func(parent *pyast.Node, _ pyast.FieldKind, n *pyast.Node) bool {
		return parent == c.Node && isDocstring(parent, n)
	}}
	s.node(c.Node)
	return Digest(s.text.String())
}

// moduleDigests are the fingerprints of a module's edit. They leave out the statements that both versions have, in the
// same order, so that they stay as they are when other changes reach the file.
func moduleDigests(module *Edit, callables []*Edit) (digests [2]string) {
	both := [2][]string{statementsOutside(module.Old, callables), statementsOutside(module.New, callables)}
	var own, shared [2][]string
	for side, statements := range both {
		others := map[string]int{}
		for _, text := range both[1-side] {
			others[text]++
		}
		for _, text := range statements {
			if others[text]--; others[text] < 0 {
				own[side] = append(own[side], text)
			} else {
				shared[side] = append(shared[side], text)
			}
		}
	}
	for side, m := range [2]*project.Module{module.Old, module.New} {
		for i, text := range shared[side] {
			if text != shared[1-side][i] {
				own[side] = append(own[side], "moved "+text)
			}
		}
		for _, e := range callables {
			if c := [2]*project.Callable{e.Pair.Old, e.Pair.New}[side]; c != nil && slices.Contains(module.names, c.Node.Binds()) {
				own[side] = append(own[side], spelling(c.Node)) // its docstring, annotations or decorators are read
			}
		}
		if digests[side] = Digest(); m != nil {
			digests[side] = Digest(append(own[side], m.Path)...)
		}
	}
	return digests
}

// Digest returns the short hash of some texts, of which fingerprints are made.
func Digest(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
