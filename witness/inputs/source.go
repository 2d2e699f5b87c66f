package inputs

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"asbefore/witness/snippet"
)

// A grammar gives, by the class of its node, some ways to write a piece of Python. In those, $ is an expression, and ?
// an indented block.
type grammar map[string][]string

var (
	expressions = grammar{
		"Name": {"a", "b", "_a", "self"}, "Attribute": {"a.b", "($).b", "self.a", "a.b.c"},
		"Constant": {"1", "0", "1.5", "'a'", `"b"`, "b'a'", "None", "True", "...", "1j", "0x1F", "''", `"""a"""`},
		"Call":     {"f()", "f($)", "f($, $)", "f(a=$)", "a.f($)", "f(*a, **b)", "f($,)", "f($)($)"},
		"BinOp":    {"$ + $", "$ * $", "($ - $)", "a ** b", "$ % $", "$ | $", "$ // $", "$ / $"},
		"UnaryOp":  {"-a", "(not $)", "~a", "-1"}, "BoolOp": {"($ and $)", "($ or $ or $)"},
		"Compare":   {"$ == $", "a < b <= c", "$ is None", "$ not in $", "$ != $"},
		"Subscript": {"a[$]", "a[1:]", "a[$, $]", "a[::2]"}, "IfExp": {"($ if $ else $)"},
		"List": {"[]", "[$]", "[$, $,]"}, "Tuple": {"()", "($,)", "($, $)"}, "Set": {"{$}"}, "Starred": {"[*a]"},
		"Dict": {"{}", "{$: $}", "{**a}"}, "Lambda": {"(lambda: $)", "(lambda a, b=1: $)"},
		"ListComp": {"[$ for a in b]", "[a for a in b if $]"}, "SetComp": {"{a for a in b}"},
		"DictComp": {"{a: $ for a in b}"}, "GeneratorExp": {"($ for a in b)"}, "NamedExpr": {"(a := $)"},
		"JoinedStr": {"f'{a}'", "f'a{b!r:>3}'", "f'a'"}, "Await": {"(await a)"},
		"Yield": {"(yield)", "(yield $)"}, "YieldFrom": {"(yield from a)"},
	}
	statements = grammar{
		"Expr": {"$", "$  # a", "$"}, "Assign": {"a = $", "a = b = $", "a, b = $", "a.b = $", "a[0] = $"},
		"AugAssign": {"a += $"}, "AnnAssign": {"a: int = $", "a: 'int'"}, "Return": {"return", "return $"},
		"Import":     {"import a", "import a.b", "import a as b", "import a, b"},
		"ImportFrom": {"from a import b", "from . import a", "from ..a.b import c as d", "from a import *"},
		"If":         {"if $:?", "if $:?\nelse:?", "if $:?\nelif $:?"}, "While": {"while $:?", "while $:?\nelse:?"},
		"For": {"for a in $:?", "for a, b in $:?\nelse:?"}, "AsyncFor": {"async for a in b:?"},
		"With": {"with $:?", "with $ as a, b:?"}, "AsyncWith": {"async with a as b:?"},
		"Try": {"try:?\nexcept:?", "try:?\nexcept (A, B) as e:?\nelse:?", "try:?\nfinally:?"},
		"FunctionDef": {
			"def f():?", "def f(a, b=$):?", "def _f(self, *a, **b):?", "def f(a, /, b, *, c=1):?", "@a\ndef f():?",
			"def f(a: int) -> str:?", "def f():\n    \"\"\"A.\"\"\"?",
		},
		"AsyncFunctionDef": {"async def f():?", "async def f(a):?"},
		"ClassDef":         {"class A:?", "class A(B, c=1):?", "@a\nclass A():?"},
		"Raise":            {"raise", "raise $", "raise A from $"}, "Assert": {"assert $", "assert $, 'a'"},
		"Delete": {"del a", "del a[0], b"}, "Global": {"global a"}, "Nonlocal": {"nonlocal a"},
		"Pass": {"pass"}, "Break": {"break"}, "Continue": {"continue"},
		"Match": {"match a:\n    case [1, *b] if b: pass\n    case _: pass"},
	}
	// holders names, for the nodes that are neither expressions nor statements, one that has such a node in it.
	holders = map[string]string{
		"arguments": "FunctionDef", "arg": "FunctionDef", "keyword": "Call", "alias": "Import", "Slice": "Subscript",
		"ExceptHandler": "Try", "comprehension": "ListComp", "withitem": "With", "FormattedValue": "JoinedStr",
		"match_case": "Match", "operator": "BinOp", "cmpop": "Compare", "unaryop": "UnaryOp", "boolop": "BoolOp",
	}
	gap      = regexp.MustCompile(`[$?]`)
	variable = regexp.MustCompile(`\b[a-z0-9]\b`)
)

// written writes a node of a class, or with "" of any class in the grammar: often one that the code names.
func (g *Generator) written(from grammar, class string, depth int) string {
	if class == "" {
		classes := slices.Sorted(maps.Keys(from))
		named := slices.DeleteFunc(slices.Clone(g.Syntax), func(class string) bool { return from[class] == nil })
		if len(named) > 0 && g.chance(0.5) {
			classes = named
		}
		class = pick(g, classes)
	}
	return gap.ReplaceAllStringFunc(pick(g, from[class]), func(mark string) string {
		switch simple := g.IntN(3) <= depth; {
		case mark == "?" && simple:
			return "\n    pass"
		case mark == "?":
			return "\n" + snippet.Indent(g.written(statements, "", depth+1))
		case simple:
			return g.written(expressions, pick(g, []string{"Name", "Constant"}), depth)
		}
		return g.written(expressions, "", depth+1)
	})
}

// program writes a few statements, or one expression.
func (g *Generator) program() (text string) {
	if g.chance(0.2) {
		return g.written(expressions, "", 0)
	}
	for range pick(g, []int{1, 1, 2, 3}) {
		text += g.written(statements, "", 0) + pick(g, []string{"\n", "\n", "\n", "\n\n", "\n# a\n"})
	}
	return text
}

// mutateProgram adds statements to a text, indents it in a block, or puts an expression in place of a name or a digit.
func (g *Generator) mutateProgram(text string) string {
	names := variable.FindAllStringIndex(text, -1)
	switch roll := g.IntN(10); {
	case roll < 6 && len(names) > 0:
		at := pick(g, names)
		return text[:at[0]] + g.written(expressions, "", 1) + text[at[1]:]
	case roll < 8:
		return strings.TrimSuffix(text, "\n") + "\n" + g.program()
	}
	head := pick(g, []string{"def f():", "async def f():", "class A:", "if a:", "for a in b:"})
	return head + "\n" + snippet.Indent(strings.TrimSuffix(text, "\n")) + "\n"
}

// syntaxTree makes a node of a class of the module ast, by parsing.
func (g *Generator) syntaxTree(class string) *node {
	parsed := func(text string, options ...*node) *node {
		return apply("ast:parse", append([]*node{snippet.New(snippet.Str, text)}, options...)...)
	}
	if class == "AST" {
		class = pick(g, []string{"Module", "Module", "stmt", "expr"})
	}
	var text string
	holder := class
	if holders[class] != "" {
		holder = holders[class]
	}
	switch {
	case class == "Module" || class == "mod":
		return parsed(g.program())
	case class == "Expression":
		return parsed(g.written(expressions, "", 0), keyword("mode", snippet.Source("'eval'")))
	case class == "expr":
		return snippet.Source("$.body", g.syntaxTree("Expression"))
	case class == "stmt":
		return snippet.Source("$.body[0]", parsed(g.written(statements, "", 0)))
	case statements[holder] != nil:
		text = g.written(statements, holder, 0)
	case expressions[holder] != nil:
		text = g.written(expressions, holder, 0)
	default:
		return apply("ast:" + class)
	}
	// It is found by its class, and not by its place, so that it keeps that class when the text changes.
	return snippet.Source("next(n for n in $ if isinstance(n, $))", apply("ast:walk", parsed(text)), name("ast:"+class))
}
