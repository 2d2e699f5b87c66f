package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"asbefore/history/edits"
	"asbefore/internal/project"
	"asbefore/internal/pyast"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

// describe fills in all of a result that does not depend on its verdict.
func (s *session) describe(pair *edits.Pair) result.Result {
	c := cmp.Or(pair.New, pair.Old)
	r := result.Result{
		Path: c.Module.Path, Name: c.Name, Line: max(c.Node.Line, 1), Public: s.public(cmp.Or(pair.Old, pair.New)),
		Domain: domain(cmp.Or(pair.Old, pair.New), s.Assume), OldSource: source(pair.Old), NewSource: source(pair.New),
	}
	if pair.Old != nil && pair.Old.String() != c.String() {
		r.Notes = []string{"was " + pair.Old.String()}
	}
	return r
}

func (s *session) public(c *project.Callable) bool { return s.surfaces[c.Module.Project].Public(c) }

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

// source returns a definition with its decorators. For a module's own code it is the whole file.
func source(c *project.Callable) result.Source {
	if c == nil {
		return result.Source{}
	}
	if !project.IsDef(c.Node) {
		return result.Source{Line: 1, Text: strings.TrimSuffix(c.Module.Text, "\n") + "\n"}
	}
	first := cmp.Or(c.Node.Child("decorator_list"), c.Node).Line
	return result.Source{Line: first, Text: strings.Join(c.Module.Lines(first, c.Node.EndLine), "\n") + "\n"}
}

var (
	// bareName finds names other than attributes, and literal the strings, whose words are names only after an f.
	literal    = regexp.MustCompile(`(\bf)?('(\\.|[^'\\\n])*'|"(\\.|[^"\\\n])*")`)
	bareName   = regexp.MustCompile(`(?:^|[^.\pL\pN_])([\pL_][\pL\pN_]*)`)
	importable = regexp.MustCompile(`^[\pL_][\pL\pN_.]*$`)
)

// setup returns the line that lets a witness be pasted into an interpreter. An
// import would copy a variable that the witness expects to see change, so then it is a comment.
func setup(pair *edits.Pair, code string) string {
	module := pair.Old.Module
	comment := fmt.Sprintf("# In the namespace of %s:", module.Path)
	if !importable.MatchString(module.Name) || pair.New != nil && pair.New.Module.Name != module.Name || strings.Contains(code, "globals()") {
		return comment
	}
	code = literal.ReplaceAllStringFunc(code, func(text string) string {
		if text[0] == 'f' {
			return text
		}
		return "''"
	})
	var names []string
	for _, match := range bareName.FindAllStringSubmatch(code, -1) {
		if name := match[1]; module.Tree.Scope.Has(name) && !slices.Contains(names, name) {
			if variable, ok := module.Global(name).(project.Variable); ok && !variable.Stable && module.Callable(name) == nil {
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

func listed(callables []*project.Callable) []result.Callable {
	var all []result.Callable
	for _, c := range callables {
		all = append(all, result.Callable{Path: c.Module.Path, Name: c.Name, Line: max(c.Node.Line, 1)})
	}
	return all
}

// brokenFiles gives an unproved result for each file that cannot be read or parsed.
func (s *session) brokenFiles() []result.Result {
	var results []result.Result
	for _, module := range s.selection.Broken {
		side := "new"
		if module.Project == s.old {
			side = "old"
		}
		r := result.Result{Path: module.Path, Name: project.ModuleCode, Line: 1, Verdict: result.Unsupported}
		r.Reason = fmt.Sprintf("the %s version cannot be read: %v", side, module.Err)
		if syntax, ok := errors.AsType[*python.SyntaxError](module.Err); ok {
			r.Line = max(syntax.Line, 1)
			r.Reason = fmt.Sprintf("the %s version does not parse: %v; correct it, or name a newer Python with --python", side, syntax)
			if syntax.Limit {
				r.Reason = fmt.Sprintf("the %s version is not read: %s; split the file", side, syntax.Problem)
			}
		}
		if i := slices.IndexFunc(results, func(other result.Result) bool { return other.Path == r.Path }); i >= 0 {
			results[i].Notes = append(results[i].Notes, r.Reason)
		} else {
			results = append(results, r)
		}
	}
	return results
}
