package api

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"asbefore/internal/analysis/likely"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
	"asbefore/reports"
)

const (
	width  = 100
	indent = "    "
)

// stub returns a module's summary and entries as lines of Python.
// No text of the project starts a line, so none can close the Markdown fence around them.
func (m *module) stub() []string { return body(m.summary, nil, m.entries, "") }

// body returns the lines inside a module, class or def.
func body(summary string, raises []string, entries []*entry, margin string) (lines []string) {
	if summary != "" {
		lines = append(lines, margin+tripleQuoted(summary))
	}
	for _, name := range raises {
		lines = append(lines, margin+"raise "+name)
	}
	for i, e := range entries {
		simple := e.kind.isSimple()
		if len(lines) > 0 && (!simple || i == 0 || entries[i-1].kind != e.kind) {
			lines = append(lines, "")
		}
		for _, f := range e.statements {
			if simple {
				lines = append(lines, margin+f.open)
			} else {
				lines = append(lines, f.lines(margin, body(f.summary, f.raises, e.members, margin+indent))...)
			}
		}
	}
	return lines
}

// lines returns a def or class statement. A head that is too long gets a line for each item.
func (f statement) lines(margin string, inside []string) []string {
	lines, colon := f.decoratorLines(margin), ":"
	if len(inside) == 0 {
		colon = ": ..."
	}
	if whole := margin + f.head() + colon; utf8.RuneCountInString(whole) <= width || len(f.items) == 0 {
		return slices.Concat(lines, []string{whole}, inside)
	}
	lines = append(lines, margin+f.open+"(")
	for _, item := range f.items {
		lines = append(lines, margin+indent+item+",")
	}
	return slices.Concat(lines, []string{margin + ")" + f.end + colon}, inside)
}

func (f statement) decoratorLines(margin string) (lines []string) {
	for _, decorator := range f.decorators {
		lines = append(lines, margin+"@"+decorator)
	}
	return lines
}

// tripleQuoted formats text as a docstring on one line.
func tripleQuoted(text string) string {
	text = strings.ReplaceAll(text, `\`, `\\`)
	if strings.Contains(text, `"""`) || strings.HasSuffix(text, `"`) {
		text = strings.ReplaceAll(text, `"`, `\"`)
	}
	return `"""` + reports.Line(text) + `"""`
}

// stubReader reads what stub writes, in any layout.
type stubReader struct {
	*formatter
	// userLine is the first line of something that a person added and that writing the stub again would lose, or 0.
	userLine int
}

// readStub sets a module's summary and entries. Line numbers, in a *python.SyntaxError too, count from the stub's
// start.
func readStub(py *python.Interpreter, m *module, source string) (userLine int, err error) {
	tree, text, err := py.Parse([]byte(source))
	if err != nil {
		return 0, err
	}
	r := stubReader{formatter: newFormatter(py, text)}
	if comment, found := pytoken.FirstComment(text); found {
		r.markUserLine(1 + strings.Count(text[:comment.At], "\n"))
	}
	m.summary, m.entries = summary(tree), r.entries(tree)
	return r.userLine, r.err
}

func (r *stubReader) markUserLine(line int) {
	if r.userLine == 0 || line < r.userLine {
		r.userLine = line
	}
}

// statements returns the body of a module, class or def without its docstring and its placeholders.
func (r *stubReader) statements(n *pyast.Node) (statements []*pyast.Node) {
	for i, stmt := range n.Body() {
		if text, found := docstring(stmt); found && i == 0 {
			if strings.Contains(strings.TrimSpace(text), "\n") {
				r.markUserLine(stmt.Line)
			}
		} else if !stmt.Is(pyast.Pass) && r.written(stmt) != "..." {
			statements = append(statements, stmt)
		}
	}
	return statements
}

func (r *stubReader) entries(owner *pyast.Node) (entries []*entry) {
	add := func(line int, name string, k kind, f statement, members []*entry) {
		at := slices.IndexFunc(entries, func(e *entry) bool { return e.name == name })
		switch {
		case at < 0:
			entries = append(entries, &entry{name: name, kind: k, statements: []statement{f}, members: members})
		case f.isDef && entries[at].last().isDef:
			entries[at].statements = append(entries[at].statements, f)
		case r.err == nil:
			r.err = &python.SyntaxError{Line: line, Problem: name + " is listed twice"}
		}
	}
	for _, stmt := range r.statements(owner) {
		switch name := stmt.Name(); {
		case stmt.Is(pyast.ClassDef):
			add(stmt.Line, name, kindClass, r.definition(stmt, name), r.entries(stmt))
		case stmt.Is(pyast.FunctionDef, pyast.AsyncFunctionDef):
			f := r.definition(stmt, name)
			f.raises = r.raises(stmt)
			k, name := role(stmt, name, owner.Is(pyast.ClassDef))
			add(stmt.Line, name, k, f, nil)
		case stmt.Is(pyast.ImportFrom) && stmt.Level() == "0" && owner.Is(pyast.Module):
			for _, alias := range stmt.Aliases() {
				export := exportStatement(stmt.ModuleName(), alias.Name(), alias.Binds())
				add(stmt.Line, alias.Binds(), kindExport, export, nil)
			}
		case assigned(stmt) != "" && (owner.Is(pyast.ClassDef) || likely.MakesClass(stmt.Value())):
			f := statement{open: r.declaration(assigned(stmt), stmt.Annotation(), stmt.Value(), true)}
			k := kindType
			if owner.Is(pyast.ClassDef) {
				k = kindField
			}
			add(stmt.Line, assigned(stmt), k, f, nil)
		default:
			r.markUserLine(stmt.Line)
		}
	}
	return entries
}

func (r *stubReader) raises(def *pyast.Node) (names []string) {
	for _, stmt := range r.statements(def) {
		if stmt.Is(pyast.Raise) && stmt.Exc().Is(pyast.Name, pyast.Attribute) && stmt.Cause() == nil {
			names = append(names, r.expression(stmt.Exc()))
		} else {
			r.markUserLine(stmt.Line)
		}
	}
	return sortedSet(names)
}

// assigned returns the name in "name = value", "name: type" or "name: type = value", or "".
func assigned(stmt *pyast.Node) string {
	target := stmt.Target()
	if stmt.Is(pyast.Assign) && len(stmt.Targets()) == 1 {
		target = stmt.FirstTarget()
	}
	if !stmt.Is(pyast.Assign, pyast.AnnAssign) || !target.Is(pyast.Name) {
		return ""
	}
	return unmangled(target.ID(), stmt.In)
}

func exportStatement(from, name, as string) statement {
	if name != as {
		name += " as " + as
	}
	return statement{open: fmt.Sprintf("from %s import %s", from, name)}
}

// shifted moves the line of a stub's syntax error to its place in the file.
func shifted(err error, by int) error {
	if syntax, ok := errors.AsType[*python.SyntaxError](err); ok {
		return &python.SyntaxError{Line: syntax.Line + by, Problem: syntax.Problem}
	}
	return err
}
