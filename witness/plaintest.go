package witness

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/python/pyval"
	"asbefore/witness/snippet"
)

// This file writes a witness as a person would write a test, and as Ruff's default rules want it.

const raisesMark = "raises "

// plainTest is a witness, taken apart.
type plainTest struct {
	searcher *Searcher
	module   *project.Module
	globals  []string // the module's names that it may use
	prefix   string   // what stands before each of those, if they are not imported one by one

	imports       []string // one for each name
	statements    []string
	last          string
	importsItself bool // the statements import the module
}

var (
	temporaryFolder = regexp.MustCompile(`^\w+\.chdir\(\w+\.mkdtemp\(\)\)$`)
	blindHandler    = regexp.MustCompile(`(?m)^( *except Exception( as \w+)?:)(\n +pass$)?`)
)

func newPlainTest(
	s *Searcher, module *project.Module, code string, globals []string, qualified bool,
) (t plainTest, ok bool) {
	t = plainTest{searcher: s, module: module, globals: globals}
	tree, _, err := s.options.Python.Parse([]byte(code))
	if err != nil || slices.Contains(pytoken.BareNames(code), "globals") {
		return t, false
	}
	if qualified {
		t.prefix = module.Name + "."
	}
	lines, body := strings.Split(code, "\n"), tree.Body()
	for i, n := range body {
		if i > 0 && body[i-1].EndLine == n.Line {
			return t, false
		}
		text := strings.Join(lines[syntax.FirstLine(n)-1:n.EndLine], "\n")
		target, value, _ := strings.Cut(text, " = ")
		uses := slices.DeleteFunc(pytoken.BareNames(code), func(name string) bool { return name != target })
		switch {
		case n.Is(pyast.Import, pyast.ImportFrom) && len(t.statements) == 0 && !strings.ContainsAny(text, "(*#"):
			t.addImports(text)
		case i == len(body)-1:
			t.last = t.qualify(text)
		case temporaryFolder.MatchString(text):
			t.statements = append(t.statements, "monkeypatch.chdir(tmp_path)")
		case n.Is(pyast.Expr):
			t.statements = append(t.statements, discarded(t.qualify(text)))
		case n.Is(pyast.Assign) && len(uses) == 1 && !slices.Contains(globals, target):
			t.statements = append(t.statements, discarded(t.qualify(value)))
		default:
			t.statements = append(t.statements, blindHandler.ReplaceAllStringFunc(t.qualify(text), excused))
		}
	}
	return t, t.last != ""
}

// addImports adds the names of an import statement. The witness then has them from there, and not from the module.
func (t *plainTest) addImports(statement string) {
	head, names, _ := strings.Cut(statement, "import ")
	for name := range strings.SplitSeq(names, ",") {
		line := head + "import " + strings.TrimSpace(name)
		t.imports = append(t.imports, line)
		t.globals = slices.DeleteFunc(slices.Clone(t.globals), func(name string) bool { return name == boundBy(line) })
	}
}

// boundBy returns the name that an import of one thing binds.
func boundBy(line string) string { return word.FindString(line[strings.LastIndexByte(line, ' ')+1:]) }

// qualify writes the prefix before each of the module's names.
func (t *plainTest) qualify(code string) string {
	tokens, depth := pytoken.Code(code), 0
	for i := len(tokens) - 1; i >= 0; i-- {
		token := tokens[i]
		depth -= token.Nesting()
		isAttribute := i > 0 && tokens[i-1].Text == "."
		isKeyword := depth > 0 && i+1 < len(tokens) && tokens[i+1].Text == "="
		if token.Kind == pytoken.Name && slices.Contains(t.globals, token.Text) && !isAttribute && !isKeyword {
			code = code[:token.At] + t.prefix + code[token.At:]
		}
	}
	return code
}

// discarded returns a statement that evaluates an expression.
func discarded(expression string) string {
	if strings.HasSuffix(expression, ")") && expression[0] != '(' && snippet.Enclosed(expression) == expression {
		return expression
	}
	return "_ = " + expression
}

func excused(handler string) string {
	if first, rest, passes := strings.Cut(handler, "\n"); passes {
		return first + "  # noqa: BLE001, S110\n" + rest
	}
	return handler + "  # noqa: BLE001"
}

// check is one way to assert an outcome: by a comparison, or by the class that is raised.
type check struct {
	left, operator, right string

	raises string
	exact  string // a condition on the class
}

var (
	iteratorShown = regexp.MustCompile(`^<iterator: (.*)>$`)
	objectShown   = regexp.MustCompile(`^<\S*?(\w+) object>$`)
)

// checks yields the ways to assert an outcome, the plainest first. Evaluate shows a snippet's value in the old version.
func (t *plainTest) checks(e expectation, now string, evaluate func(code string) string) iter.Seq[check] {
	value := snippet.Enclosed(t.last)
	argument := func(function string) string { // a bare tuple needs its parentheses
		if slices.ContainsFunc(topLevel(t.last), func(token pytoken.Token) bool { return token.Text == "," }) {
			return function + "(" + value + ")"
		}
		return function + "(" + t.last + ")"
	}
	var all []check
	class, raises := strings.CutPrefix(e.Shown, raisesMark)
	switch items, object := iteratorShown.FindStringSubmatch(e.Shown), objectShown.FindStringSubmatch(e.Shown); {
	case raises:
		named := t.qualify(class)
		if t.searcher.options.Python.IsBuiltin(class) || slices.Contains(t.globals, word.FindString(class)) {
			all = append(all, check{raises: named, exact: "raised.type is " + named})
			if !strings.HasPrefix(now, raisesMark) && class != "Exception" {
				all[0].exact = ""
			}
		}
		all = append(all, check{raises: "Exception", exact: "raised.type.__name__ == " + pyval.Quote(ownName(class))})
	case e.Shown == "None" || e.Shown == "True" || e.Shown == "False":
		all = append(all, check{left: value, operator: "is", right: e.Shown})
	case isLiteral(e.Shown):
		all = append(all, check{left: value, operator: "==", right: e.Shown})
	case items != nil && isLiteral(items[1]):
		all = append(all, check{left: argument("list"), operator: "==", right: "[" + items[1] + "]"})
	case object != nil:
		all = append(all, check{left: argument("type") + ".__name__", operator: "==", right: pyval.Quote(object[1])})
	}
	return func(yield func(check) bool) {
		if slices.ContainsFunc(all, func(c check) bool { return !yield(c) }) || raises {
			return
		}
		code := slices.Concat(t.imports, []string{"import " + t.module.Name}, t.statements, []string{argument("repr")})
		if text := evaluate(t.runnable(code)); isLiteral(text) && text != "" {
			yield(check{left: argument("repr"), operator: "==", right: text})
		}
	}
}

// runnable returns lines of the test as a snippet, which runs in a folder of its own without being told to.
func (t *plainTest) runnable(lines []string) string {
	lines = slices.DeleteFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "monkeypatch.") || t.prefix == "" && line == "import "+t.module.Name
	})
	return strings.Join(lines, "\n")
}

func topLevel(code string) (tokens []pytoken.Token) {
	depth := 0
	for _, token := range pytoken.Code(code) {
		if depth += token.Nesting(); depth == 0 {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// isLiteral reports whether a text has only constants and brackets.
func isLiteral(text string) bool {
	return !strings.Contains(text, "\n") && !slices.ContainsFunc(pytoken.All(text), func(t pytoken.Token) bool {
		switch t.Kind {
		case pytoken.Name:
			return !slices.Contains([]string{"None", "True", "False", "set"}, t.Text)
		case pytoken.String:
			return !strings.ContainsAny(t.Text[:1], `'"b`)
		}
		return t.Kind == pytoken.Comment || strings.ContainsAny(t.Text, "<>=;") || t.Text == "..."
	})
}

// body returns the statements of a test that passes while the outcome is the expected one.
func (t *plainTest) body(c check, e expectation) []string {
	var lines []string
	switch {
	case c.raises != "" && c.exact == "":
		lines = []string{"with pytest.raises(" + c.raises + "):", snippet.Indent(t.negated(c)...)}
	case c.raises != "":
		with := "with pytest.raises(" + c.raises + ") as raised:"
		lines = []string{with, snippet.Indent(t.negated(c)...), "assert " + c.exact}
	case t.last == "None":
		lines = slices.Clone(t.statements)
	default:
		lines = append(slices.Clone(t.statements), "assert "+c.left+" "+c.operator+" "+c.right)
	}
	if e.Prints {
		lines = append(lines, "assert capsys.readouterr().out == "+pyval.Quote(e.Printed))
	}
	return lines
}

// negated returns the statements of a test that fails while a check holds.
func (t *plainTest) negated(c check) []string {
	switch {
	case c.raises == "":
		opposite := map[string]string{"is": "is not", "==": "!="}[c.operator]
		return append(slices.Clone(t.statements), "assert "+c.left+" "+opposite+" "+c.right)
	case t.last == "None" && len(t.statements) > 0:
		return t.statements
	}
	return append(slices.Clone(t.statements), discarded(t.last))
}

// text returns the whole file for a test's statements.
func (t *plainTest) text(body []string, violation bool) string {
	code, variables := strings.Join(body, "\n"), t.searcher.SetVariables()
	names := pytoken.BareNames(code)
	imports := slices.Concat(t.imports, []string{"import pytest", "import " + t.module.Name})
	for _, name := range t.globals {
		if t.prefix == "" {
			imports = append(imports, "from "+t.module.Name+" import "+name)
		}
	}
	if t.prefix == "" {
		imports = slices.Delete(imports, len(t.imports)+1, len(t.imports)+2)
	}
	imports = slices.DeleteFunc(imports, func(line string) bool { return !slices.Contains(names, boundBy(line)) })
	if !t.importsItself && !slices.ContainsFunc(imports,
		func(line string) bool { return sourceOf(line) == t.module.Name }) {
		imports = append(imports, "import "+t.module.Name+"  # noqa: F401")
	}
	head := "def test_behaves_as_before("
	about := "It passes on the old version, and fails on the new."
	if violation {
		head, about = "def test_has_another_outcome(", "It fails while the outcome is the one that broke the contract."
	}
	fixtures := slices.DeleteFunc([]string{"capsys", "monkeypatch", "tmp_path"}, func(name string) bool {
		return !slices.Contains(names, name)
	})
	head += strings.Join(fixtures, ", ") + "):\n"
	if strings.Contains(code, "environ") {
		imports, head = append(imports, "import os", "from unittest import mock"), "@mock.patch.dict(os.environ)\n"+head
	}
	if variables != "" {
		imports = append(imports, "import os")
	}
	return `"""Written by asbefore. ` + about + `"""` + "\n\n" +
		t.importBlock(imports, strings.TrimPrefix(variables, "import os; ")) + "\n\n\n" + head +
		snippet.Indent(body...) + "\n"
}

// sourceOf returns the module that an import statement names.
func sourceOf(line string) string { return strings.Fields(line)[1] }

// importBlock sorts imports as isort does. A statement, if there is one, runs before any but the standard library's.
func (t *plainTest) importBlock(imports []string, statement string) string {
	var standard, others, own []string
	for _, line := range imports {
		switch top := word.FindString(sourceOf(line)); {
		case top == word.FindString(t.module.Name):
			own = append(own, line)
		case t.searcher.options.Python.IsStdlib(top):
			standard = append(standard, line)
		default:
			others = append(others, line)
		}
	}
	sections := []string{sortedImports(standard), statement, sortedImports(others), sortedImports(own)}
	if len(others) > 0 && len(own) > 0 { // whether the project counts as first-party depends on where the file is put
		sections[3] = "# isort: split\n" + sections[3]
	}
	return strings.Join(slices.DeleteFunc(sections, func(section string) bool { return section == "" }), "\n\n")
}

func sortedImports(imports []string) string {
	byName := func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
	}
	var lines []string
	members := map[string][]string{}
	for _, line := range slices.Compact(slices.SortedFunc(slices.Values(imports), byName)) {
		if head, name, isFrom := strings.Cut(line, " import "); isFrom {
			members[head] = append(members[head], name)
		} else {
			lines = append(lines, line)
		}
	}
	for _, head := range slices.SortedFunc(maps.Keys(members), byName) {
		names := members[head]
		slices.SortStableFunc(names, func(a, b string) int { return caseRank(a) - caseRank(b) })
		isAlias := func(name string) bool { return strings.Contains(name, " as ") }
		plain := slices.DeleteFunc(slices.Clone(names), isAlias)
		for _, name := range names {
			if isAlias(name) {
				lines = append(lines, head+" import "+name)
			} else if line := head + " import " + strings.Join(plain, ", "); name == plain[0] && len(line) < 80 {
				lines = append(lines, line)
			} else if name == plain[0] {
				lines = append(lines, head+" import (\n"+snippet.Indent(strings.Join(plain, ",\n"))+",\n)")
			}
		}
	}
	return strings.Join(lines, "\n")
}

// caseRank puts constants before classes, and classes before the rest.
func caseRank(member string) int {
	switch name := word.FindString(member); {
	case len(name) > 1 && name == strings.ToUpper(name) && name != strings.ToLower(name):
		return 0
	case strings.IndexFunc(name, unicode.IsUpper) == 0:
		return 1
	}
	return 2
}
