package usage

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// InChangedLines guesses the builtin types of the expressions in the statements that only one version of a def has:
//
//	names + [last]   # names is a list,
//	[*names, last]   # and so it is here
//
// An expression whose uses there suggest two types gets none.
func InChangedLines(old, next *pyast.Node) map[*pyast.Node]project.Type {
	changed := slices.Concat(expressionsOnlyIn(old, next), expressionsOnlyIn(next, old))
	kinds := map[string][]project.TypeKind{}
	for _, n := range changed {
		for operand, kind := range suggestedBy(n) {
			if key := spelling(operand); !slices.Contains(kinds[key], kind) {
				kinds[key] = append(kinds[key], kind)
			}
		}
	}
	guessed := map[*pyast.Node]project.Type{}
	for _, n := range changed {
		if n.Is(pyast.Name, pyast.Attribute, pyast.Subscript, pyast.Call) && len(kinds[spelling(n)]) == 1 {
			guessed[n] = typeOfKind(kinds[spelling(n)][0])
		}
	}
	return guessed
}

// typeOfKind lets an int stand wherever a float is suggested.
func typeOfKind(kind project.TypeKind) project.Type {
	if kind == project.Float {
		return project.Type{Kind: project.Union, Args: []project.Type{{Kind: project.Int}, {Kind: project.Float}}}
	}
	return project.Type{Kind: kind}
}

// expressionsOnlyIn returns the nodes of those statements of a def that another lacks, nested statements aside.
func expressionsOnlyIn(def, other *pyast.Node) (nodes []*pyast.Node) {
	shared := spellingsIn(other)
	for _, own := range ownNodesOfStatements(def) {
		if !shared[spellAll(own)] {
			nodes = append(nodes, own...)
		}
	}
	return nodes
}

func spellingsIn(def *pyast.Node) map[string]bool {
	spellings := map[string]bool{}
	for _, own := range ownNodesOfStatements(def) {
		spellings[spellAll(own)] = true
	}
	return spellings
}

func ownNodesOfStatements(def *pyast.Node) (all [][]*pyast.Node) {
	statements := slices.Concat(syntax.Blocks(def)...)
	for _, statement := range statements {
		var own []*pyast.Node
		statement.Walk(func(n *pyast.Node) bool {
			isOwn := n == statement || !slices.Contains(statements, n)
			if isOwn {
				own = append(own, n)
			}
			return isOwn
		})
		all = append(all, own)
	}
	return all
}

// spelling is equal for two expressions that are written alike.
func spelling(n *pyast.Node) string { return spellAll(syntax.Nodes(n)) }

func spellAll(nodes []*pyast.Node) string {
	var text strings.Builder
	for _, n := range nodes {
		fmt.Fprintf(&text, "%v %s %v %d\n", n.Kind, n.LastName(), n.Literal, n.Ops())
	}
	return text.String()
}

var (
	affixMethods = pyast.Names("startswith endswith removeprefix removesuffix")
	splitMethods = pyast.Names("partition rpartition split rsplit find rfind")
)

// suggestedBy returns the types that one operation suggests for its operands.
func suggestedBy(n *pyast.Node) map[*pyast.Node]project.TypeKind {
	suggested := map[*pyast.Node]project.TypeKind{}
	all := func(kind project.TypeKind, operands ...*pyast.Node) {
		for _, operand := range operands {
			suggested[operand] = kind
		}
	}
	method := ""
	if n.Is(pyast.Call) {
		method = n.Func().Attr()
	}
	switch args := n.Args(); {
	case affixMethods[method] && len(args) == 1:
		kind := project.Str
		if args[0].Any(func(part *pyast.Node) bool { return kindWritten(part) == project.Bytes }) {
			kind = project.Bytes
		}
		all(kind, n.Func().Value(), args[0])
	case splitMethods[method] && len(args) > 0 && kindWritten(args[0]) == project.Str:
		all(project.Str, n.Func().Value())
	case method == "join" && len(args) == 1 && kindWritten(n.Func().Value()) == project.Str:
		all(project.Str, args[0].Elts()...)
	case (method == "keys" || method == "values") && len(args) == 0:
		all(project.Dict, n.Func().Value())
	case n.Is(pyast.BinOp) && n.Op() == pyast.Add:
		if kind := kindWritten(n); kind != project.Any {
			all(kind, n.Left(), n.Right())
		}
	case n.Is(pyast.BinOp) && n.Op() == pyast.Mod:
		return numbersFormatted(n)
	case n.Is(pyast.BoolOp) && n.Op() == pyast.Or && len(n.Values()) == 2 && n.Values()[1].Is(pyast.List):
		all(project.List, n.Values()[0])
	case n.Is(pyast.Compare) && len(n.Ops()) == 1 && n.FirstOp().IsMembership():
		items := n.FirstComparator().Elts()
		isNoText := func(item *pyast.Node) bool { return kindWritten(item) != project.Str }
		if len(items) > 0 && !slices.ContainsFunc(items, isNoText) {
			all(project.Str, n.Left())
		}
	}
	return suggested
}

var percentField = regexp.MustCompile(`%[-+ #0-9.]*[^%]`)

// numbersFormatted returns the operands of % that its template shows as numbers.
func numbersFormatted(n *pyast.Node) map[*pyast.Node]project.TypeKind {
	template, _ := project.StringLiteral(n.Left())
	fields, operands := percentField.FindAllString(strings.ReplaceAll(template, "%%", ""), -1), n.Right().Elts()
	if !n.Right().Is(pyast.Tuple) {
		operands = []*pyast.Node{n.Right()}
	}
	suggested := map[*pyast.Node]project.TypeKind{}
	for i, field := range fields[:min(len(fields), len(operands))] {
		if letter := field[len(field)-1:]; strings.ContainsAny(letter, "dixXo") {
			suggested[operands[i]] = project.Int
		} else if strings.ContainsAny(letter, "efg") {
			suggested[operands[i]] = project.Float
		}
	}
	return suggested
}

// kindWritten returns the type of a display or a text, or of a sum that has one.
func kindWritten(n *pyast.Node) project.TypeKind {
	switch {
	case n.Is(pyast.List, pyast.ListComp):
		return project.List
	case n.Is(pyast.Tuple):
		return project.VarTuple
	case n.Is(pyast.JoinedStr) || n.Is(pyast.Constant) && n.Literal.Kind == pyval.KindStr:
		return project.Str
	case n.Is(pyast.Constant) && n.Literal.Kind == pyval.KindBytes:
		return project.Bytes
	case !n.Is(pyast.BinOp) || n.Op() != pyast.Add:
		return project.Any
	}
	if left := kindWritten(n.Left()); left != project.Any {
		return left
	}
	return kindWritten(n.Right())
}
