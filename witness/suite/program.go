package suite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// program is the source of a def, with one statement to a line, that is changed by splicing its text.
type program struct {
	source  string
	def     *pyast.Node
	starts  []int // of the lines
	parents map[*pyast.Node]*pyast.Node
	// statements and expressions are all those in its body, outside f-strings.
	statements, expressions []*pyast.Node
}

// parse returns nil for a source that does not parse, as a mutated one may not.
func (s *Suite) parse(source string) *program {
	tree, err := s.Projects[oldSide].Python.ParseOnce(source)
	if err != nil || len(tree.Body()) != 1 {
		return nil
	}
	p := &program{source: source, def: tree.FirstOfBody(), starts: []int{0, 0}, parents: map[*pyast.Node]*pyast.Node{}}
	for line := range strings.Lines(source) {
		p.starts = append(p.starts, p.starts[len(p.starts)-1]+len(line))
	}
	p.def.Walk(func(n *pyast.Node) bool {
		switch {
		case n == p.def:
		case n.Kind >= pyast.FunctionDef && n.Kind <= pyast.Continue:
			p.statements = append(p.statements, n)
		case n.Kind >= pyast.BoolOp && n.Kind <= pyast.Tuple && n.Ctx() <= pyast.Load && !n.Is(pyast.Starred):
			p.expressions = append(p.expressions, n)
		}
		for _, field := range n.Fields {
			for _, child := range field.Nodes {
				p.parents[child] = n
			}
		}
		return !n.Is(pyast.JoinedStr, pyast.TemplateStr)
	})
	return p
}

// splice puts a text in place of some bytes.
type splice struct {
	from, to int
	text     string
}

func (p *program) span(n *pyast.Node) (from, to int) {
	return p.starts[n.Line] + n.Col, p.starts[n.EndLine] + n.EndCol
}

func (p *program) text(n *pyast.Node) string {
	from, to := p.span(n)
	return p.source[from:to]
}

// operand returns the text of an expression, in parentheses unless it can do without them anywhere.
func (p *program) operand(n *pyast.Node) string {
	isAtom := n.Is(pyast.Name, pyast.Call, pyast.Attribute, pyast.Subscript, pyast.List, pyast.Dict, pyast.Set) ||
		n.Is(pyast.Constant) && !strings.ContainsAny(p.text(n)[:1], "0123456789")
	if isAtom {
		return p.text(n)
	}
	return "(" + p.text(n) + ")"
}

func (p *program) replace(n *pyast.Node, text string) splice {
	from, to := p.span(n)
	return splice{from, to, text}
}

func firstLine(n *pyast.Node) int {
	return cmp.Or(n.FirstDecorator(), n).Line
}

// lines returns the whole lines of some statements of one block, without the block's indentation.
func (p *program) lines(statements ...*pyast.Node) (text string) {
	for _, n := range statements {
		for line := range strings.Lines(p.source[p.starts[firstLine(n)]:p.starts[n.EndLine+1]]) {
			text += strings.TrimPrefix(line, strings.Repeat(" ", n.Col))
		}
	}
	return text
}

func indent(text string, columns int) (indented string) {
	for line := range strings.Lines(text) {
		indented += strings.Repeat(" ", columns) + line
	}
	return indented
}

// replaceStatement puts whole lines, or none, in place of a statement.
func (p *program) replaceStatement(n *pyast.Node, lines string) splice {
	if lines == "" && len(p.block(n)) == 1 {
		lines = "pass\n"
	}
	return splice{p.starts[firstLine(n)], p.starts[n.EndLine+1], indent(lines, n.Col)}
}

func (p *program) insertAfter(n *pyast.Node, lines string) splice {
	return splice{p.starts[n.EndLine+1], p.starts[n.EndLine+1], indent(lines, n.Col)}
}

// block returns the statements among which one stands.
func (p *program) block(n *pyast.Node) []*pyast.Node {
	for _, field := range pyast.Blocks {
		if list := p.parents[n].List(field); slices.Contains(list, n) {
			return list
		}
	}
	return nil
}

// isElif reports whether a statement is spelt as a part of the one around it.
func (p *program) isElif(n *pyast.Node) bool { return strings.HasPrefix(p.text(n), "elif ") }

// with returns the source after some splices. Of two that overlap, the first counts.
func (p *program) with(splices ...splice) string {
	var kept []splice
	for _, one := range splices {
		if !slices.ContainsFunc(kept, func(other splice) bool {
			return one.from <= other.to && other.from <= one.to &&
				(one.from < other.to && other.from < one.to || one.from == other.from)
		}) {
			kept = append(kept, one)
		}
	}
	slices.SortFunc(kept, func(a, b splice) int { return b.from - a.from })
	source := p.source
	for _, one := range kept {
		source = source[:one.from] + one.text + source[one.to:]
	}
	return source
}

// withBody returns the def with other lines for its body.
func (p *program) withBody(lines string) string {
	return p.source[:p.starts[firstLine(p.def.FirstOfBody())]] + indent(lines, 4)
}

func place(n *pyast.Node) string {
	return fmt.Sprintf("%d:%d:%d:%d", n.Line, n.Col, n.EndLine, n.EndCol)
}

// at returns the outermost of some nodes that has a place, or nil.
func at(nodes []*pyast.Node, wanted string) *pyast.Node {
	if i := slices.IndexFunc(nodes, func(n *pyast.Node) bool { return place(n) == wanted }); i >= 0 {
		return nodes[i]
	}
	return nil
}

// ancestors returns the nodes around one, from the nearest to a statement at the top of the def.
func (p *program) ancestors(n *pyast.Node) (all []*pyast.Node) {
	for n = p.parents[n]; n != p.def && n != nil; n = p.parents[n] {
		all = append(all, n)
	}
	return all
}

// parts returns the items of a display or the arguments of a call, each as its first and its last node.
func parts(n *pyast.Node) (all [][2]*pyast.Node) {
	if n.Is(pyast.Dict) {
		if slices.Contains(n.Keys(), nil) {
			return nil
		}
		for i, key := range n.Keys() {
			all = append(all, [2]*pyast.Node{key, n.Values()[i]})
		}
	}
	for _, one := range slices.Concat(n.Elts(), n.Args(), n.Keywords()) {
		all = append(all, [2]*pyast.Node{one, one})
	}
	return all
}

// items returns the texts of the parts of a display or a call.
func (p *program) items(n *pyast.Node) (texts []string) {
	for _, part := range parts(n) {
		switch one := part[1]; {
		case part[0] != one:
			texts = append(texts, p.operand(part[0])+": "+p.operand(one))
		case one.Is(pyast.Keyword, pyast.Starred, pyast.Constant):
			texts = append(texts, p.text(one))
		default:
			texts = append(texts, p.operand(one))
		}
	}
	return texts
}

// withItems returns a display or a call with other parts.
func (p *program) withItems(n *pyast.Node, items []string) splice {
	list := strings.Join(items, ", ")
	switch {
	case n.Is(pyast.Call):
		return p.replace(n, p.operand(n.Func())+"("+list+")")
	case n.Is(pyast.List):
		return p.replace(n, "["+list+"]")
	case n.Is(pyast.Tuple) && len(items) == 1:
		return p.replace(n, "("+list+",)")
	case n.Is(pyast.Tuple):
		return p.replace(n, "("+list+")")
	case n.Is(pyast.Set) && len(items) == 0:
		return p.replace(n, "set()")
	}
	return p.replace(n, "{"+list+"}")
}

// namesIn returns the variables that code mentions. An attribute of self counts as a variable of its own.
func namesIn(n *pyast.Node) map[string]bool {
	names := map[string]bool{}
	n.Walk(func(one *pyast.Node) bool {
		if one.Is(pyast.Attribute) && one.Value().ID() == "self" {
			names["self."+one.Attr()] = true
			return false
		}
		if name := cmp.Or(one.ID(), one.Binds()); name != "" {
			names[name] = true
		}
		return true
	})
	return names
}

// variables returns the names that the def takes or assigns.
func (p *program) variables() (names []string) {
	for _, parameter := range p.def.Params() {
		names = append(names, parameter.Name)
	}
	p.def.Walk(func(n *pyast.Node) bool {
		if n != p.def && n.Binds() != "" && n.In == p.def.Scope && !slices.Contains(names, n.Binds()) {
			names = append(names, n.Binds())
		}
		return true
	})
	return names
}

// fresh returns a name that the source does not have.
func (p *program) fresh(name string) string {
	for names := namesIn(p.def); names[name]; {
		name += "_"
	}
	return name
}
