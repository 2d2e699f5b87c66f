package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/result"
)

// describe fills in all of a result that does not depend on its verdict.
func (s *session) describe(pair *edits.Pair) result.Result {
	c := cmp.Or(pair.New, pair.Old)
	r := result.Result{
		Path: c.Module.Path, Name: c.Name, Line: max(c.Node.Line, 1),
		Public: s.ledger.Public(cmp.Or(pair.Old, pair.New)),
		Domain: domain(cmp.Or(pair.Old, pair.New), s.Assume), OldSource: source(pair.Old), NewSource: source(pair.New),
	}
	if pair.Old != nil && pair.Old.String() != c.String() && s.ledger.PairOf(pair.Old) == pair {
		r.Notes = []string{"was " + pair.Old.String()}
	}
	return r
}

// describeEdit is describe for any edit.
func (s *session) describeEdit(e *edits.Edit) result.Result {
	if e.Pair != nil {
		r := s.describe(e.Pair)
		if r.ID() != e.ID() { // an override that is gone
			r.Path, r.Name, r.Line = e.Path, e.Name, e.Pair.Old.Node.Line
		}
		return r
	}
	r := result.Result{Path: e.Path, Name: e.Name, Line: 1, Public: true}
	r.OldSource, r.NewSource = fileSource(s.Old, e.Path, e.Old), fileSource(s.New, e.Path, e.New)
	r.OldSource.Functions, r.NewSource.Functions = functionLines(e.Old, e.New)
	for _, m := range []*project.Module{e.Old, e.New} {
		if m == nil {
			continue
		}
		if syntax, ok := errors.AsType[*python.SyntaxError](m.Err); ok {
			r.Line = max(syntax.Line, 1)
		}
	}
	if m := cmp.Or(e.Old, e.New); m != nil && m.Err == nil {
		r.Public = s.ledger.Public(m.Callables()[0])
	}
	return r
}

// mostFileSource bounds the text of a file that is not Python in a report.
const mostFileSource = 64 << 10

func fileSource(p *project.Project, file string, m *project.Module) result.Source {
	text := ""
	if m != nil {
		text = m.Text
	} else if isShown(file) {
		data, err := fs.ReadFile(p.FS, file)
		if err == nil && len(data) <= mostFileSource && utf8.Valid(data) {
			text = strings.ReplaceAll(string(data), "\r\n", "\n")
		}
	}
	if text == "" || strings.ContainsRune(text, 0) {
		return result.Source{}
	}
	return result.Source{Line: 1, Text: strings.TrimSuffix(text, "\n") + "\n"}
}

// shownSuffixes are those of the files whose text a report may hold. Any other may hold secrets, as .env does.
var shownSuffixes = pyast.Names(".py .pyi .pyx .pxd .c .h .cpp .rs .html .jinja .jinja2 .j2 .md .rst .sql .css .js .po")

func isShown(file string) bool {
	base := path.Base(file)
	return shownSuffixes[path.Ext(base)] || base == "pyproject.toml" || base == "setup.cfg"
}

var stars = map[pyast.ParamKind]string{pyast.VarPositional: "*", pyast.VarKeyword: "**"}

// domain lists the parameters, with the types over which they range.
func domain(c *project.Callable, assume []string) string {
	if !project.IsDef(c.Node) {
		return ""
	}
	var params []string
	for _, param := range c.Node.Params() {
		text := stars[param.Kind] + param.Name
		if param.Annotation != nil {
			text += ": " + c.Module.Annotation(param.Annotation).String()
		}
		params = append(params, text)
	}
	if len(assume) > 0 {
		return strings.Join(params, ", ") + " where " + strings.Join(assume, " and ")
	}
	return strings.Join(params, ", ")
}

func source(c *project.Callable) result.Source {
	if c == nil {
		return result.Source{}
	}
	return edits.Source(c)
}

// setup returns the line that lets a witness be pasted into an interpreter. An
// import would copy a variable that the witness expects to see change, so then it is a comment.
func setup(pair *edits.Pair, code string) string {
	module := cmp.Or(pair.Old, pair.New).Module
	renamed := pair.Old != nil && pair.New != nil && pair.Old.Name != pair.New.Name
	if renamed && pair.New.Class != nil && len(pair.New.Class.Bases) > 0 {
		module = pair.New.Module // an added override is called through its own class
	}
	comment := fmt.Sprintf("# In the namespace of %s:", module.Path)
	moved := pair.New != nil && pair.New.Module.Name != module.Name
	usesGlobals := slices.Contains(pytoken.BareNames(code), "globals")
	if !pytoken.IsModuleName(module.Name) || moved || usesGlobals {
		return comment
	}
	var names []string
	for _, name := range pytoken.BareNames(code) {
		if module.Tree.Scope.Has(name) && !slices.Contains(names, name) {
			variable, ok := module.Global(name).(project.Variable)
			if ok && !variable.Stable && module.Callable(name) == nil {
				return comment
			}
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return comment
	}
	return fmt.Sprintf("from %s import %s", module.Name, strings.Join(names, ", "))
}

// selfContained returns a reader's witness with the imports that let it run in any namespace.
func selfContained(reader *task, w result.Witness) string {
	if strings.HasPrefix(w.Setup, "from ") || strings.HasPrefix(w.Setup, "import ") {
		return w.Setup + "\n" + w.Code
	}
	if reader.pair == nil {
		return w.Code
	}
	return fmt.Sprintf("import importlib\nglobals().update(vars(importlib.import_module(%q)))\n%s",
		reader.pair.Old.Module.Name, w.Code)
}

// typedDomain lists the parameters, with the types that the contract gives in place of their annotations.
func typedDomain(c *contract.Contract, assume []string) string {
	var params []string
	for _, param := range c.Callable.Node.Params() {
		text := stars[param.Kind] + param.Name
		if given, ok := c.Types[param.Name]; ok {
			text += ": " + given.String()
		} else if param.Annotation != nil {
			text += ": " + c.Callable.Module.Annotation(param.Annotation).String()
		}
		params = append(params, text)
	}
	return strings.TrimSuffix(strings.Join(params, ", ")+" where "+strings.Join(assume, " and "), " where ")
}

// setVariables makes each witness start by setting the variables that it ran with.
func setVariables(statement string, r *result.Result) {
	for _, witnesses := range [][]result.Witness{r.Witnesses, r.Caveats} {
		for i := range witnesses {
			witnesses[i].Setup = startingWith(statement, witnesses[i].Setup)
		}
	}
	if r.Growth != nil {
		r.Growth.Setup = startingWith(statement, r.Growth.Setup)
	}
}

func startingWith(statement, setup string) string {
	switch {
	case strings.HasPrefix(setup, statement):
		return setup
	case setup == "":
		return statement
	case strings.HasPrefix(setup, "#"):
		return statement + "  " + setup
	}
	return statement + "; " + setup
}
