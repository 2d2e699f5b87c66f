package contract

import (
	"slices"

	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// specText is a spec function as it is written.
type specText struct {
	definition source
	decreases  []source
	// shadows means that it restates the module's function of that name.
	shadows bool
	// predicate means that it gives a bool, and does not say so.
	predicate bool
}

func (s specText) name() string {
	first, _ := pytoken.Next(s.definition.text, 0)
	return first.Text
}

// spec reads NAME(PARAMETERS) -> TYPE = EXPR.
func (r *reading) spec(written specText) {
	src, name := written.definition.trim(), written.name()
	if slices.Contains(r.specNames, name) || r.module.Tree.Scope.Has(name) && !written.shadows ||
		slices.Contains([]string{Result, "old", "raised", "ghost", "loop_index"}, name) {
		r.problems.add(src.at(0), "the name %q is taken; give the spec function another", name)
		return
	}
	r.specNames = append(r.specNames, name) // even if it is malformed, so that its uses are not errors too
	items, err := src.items()
	if !r.problems.note(err) {
		return
	}
	equals := find(items, "=")
	form, returns, fits := "spec function as name(a: int, xs: list[int]) -> int", "", equals >= 4 &&
		items[2].Text == "->"
	if written.predicate {
		form, returns, fits = "predicate as name(n: Node | None)", " -> bool", equals == 2
	}
	if !fits || !items[0].IsIdentifier() || items[1].Text != "(" {
		r.problems.add(src.at(0), "write a %s = EXPR", form)
		return
	}
	spec := &Spec{Name: name, Text: oneLine(src.text), Pos: src.at(0)}
	header := "def " + oneLine(src.text[:items[equals].At]) + returns + ": return "
	spec.Def = r.parseDef(header+"0", spec.Pos)
	if spec.Def == nil {
		return
	}
	heading := newText(r.module, made(header, spec.Pos))
	for _, p := range spec.Def.Params() {
		if p.Annotation == nil || p.Default != nil || p.Kind != pyast.Positional {
			r.problems.add(src.at(items[1].At),
				"the parameter %q of a spec function must be plain and have a type, as in %[1]s: int", p.Name)
			return
		}
		r.knowsTypeNames(heading, p.Annotation)
	}
	r.knowsTypeNames(heading, spec.Def.Returns())
	s := &scope{module: r.module, what: "a spec function", variables: paramNames(spec.Def), specs: r.specNames}
	for _, measure := range written.decreases {
		r.measure(&spec.Decreases, s, measure)
	}
	if body, err := s.expression(src.from(items[equals].End())); r.problems.note(err) {
		spec.Python = header + body.Python
		spec.Def = r.parseDef(spec.Python, spec.Pos)
		r.specs = append(r.specs, spec)
		if spec.Def != nil {
			r.describeStructure(spec, header, body.Python, written.predicate)
		}
	}
}

func (r *reading) parseDef(python string, pos Pos) *pyast.Node {
	tree, _, err := r.module.Project.Python.Parse([]byte(python))
	if err != nil {
		r.problems.add(pos, "%s", syntaxProblem(err))
		return nil
	}
	return tree.FirstOfBody()
}
