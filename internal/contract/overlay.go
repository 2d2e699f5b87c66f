package contract

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/nearest"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// overlay is a file of contracts for code that cannot be edited.
type overlay struct {
	path    string
	specs   []specText
	entries []entry
}

// entry is one [[function]] table.
type entry struct {
	*value
	callable *project.Callable
}

func readOverlay(p *project.Project, name string) (*overlay, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the overlay: %w; correct its path", err)
	}
	root, err := parseTOML(clean(name, data))
	if err != nil {
		return nil, err
	}
	var problems Malformed
	o, top := &overlay{path: name}, table{root, &problems}.versioned("version", "specs", "spec", "function")
	for _, definition := range top.texts("specs") {
		o.specs = append(o.specs, specText{definition: definition})
	}
	for _, t := range top.tables("spec") {
		if definition, ok := t.only("text", "decreases").needed("text"); ok {
			o.specs = append(o.specs, specText{definition: definition, decreases: t.optional("decreases")})
		}
	}
	for _, t := range top.tables("function") {
		if name, ok := t.needed("name"); ok {
			if c, err := locate(p, name); problems.note(err) {
				o.entries = append(o.entries, entry{t.value, c})
			}
		}
	}
	if len(o.entries) == 0 && problems == nil {
		problems.add(root.at(0), "this overlay is attached to nothing; it needs a [[function]] table")
	}
	return o, problems.Err()
}

// locate finds PATH::QUALNAME.
func locate(p *project.Project, name source) (*project.Callable, error) {
	wanted, qualified, ok := strings.Cut(name.text, "::")
	if !ok {
		return nil, name.problem(0, "write the name as PATH::QUALNAME, such as pkg/text.py::wrap")
	}
	wanted = path.Clean(wanted)
	paths := slices.DeleteFunc(slices.Clone(p.Paths()), func(have string) bool {
		return len(p.Paths()) > 1 && !strings.HasSuffix("/"+have, "/"+wanted) && !strings.HasSuffix(wanted, "/"+have)
	})
	if slices.Contains(paths, wanted) {
		paths = []string{wanted}
	} else if len(paths) == 0 {
		return nil, name.problem(0, "there is no file %s%s", wanted,
			nearest.Hint(wanted, p.Paths(), "the overlay does not fit this project"))
	}
	var found []*project.Callable
	var names []string
	for _, candidate := range paths {
		m := p.Module(candidate)
		if m.Err != nil {
			return nil, name.problem(0, "cannot read %s: %s", m.Path, m.Err)
		}
		for _, c := range m.Callables()[1:] {
			names = append(names, c.Name)
			if c.Name == qualified {
				found = append(found, c)
			}
		}
	}
	switch len(found) {
	case 0:
		return nil, name.problem(0, "%s has no function %q%s", paths[0], qualified,
			nearest.Hint(qualified, names, "the overlay no longer fits"))
	case 1:
		return found[0], nil
	}
	return nil, name.problem(0, "this name fits both %s and %s; give more of the path", found[0], found[1])
}

// mentions adds the words in a value's strings to a set.
func (v *value) mentions(set map[string]bool) {
	if v.kind == textValue {
		mention(set, v.source)
	}
	for _, part := range slices.AppendSeq(slices.Clone(v.items), maps.Values(v.fields)) {
		part.mentions(set)
	}
}

func mention(set map[string]bool, sources ...source) {
	for _, src := range sources {
		for _, t := range pytoken.All(src.text) {
			set[t.Text] = true
		}
	}
}

// specsFor leaves out the spec functions that only other modules use, since they may read those modules' globals.
func (o *overlay) specsFor(m *project.Module) []specText {
	here, anywhere := map[string]bool{}, map[string]bool{}
	for _, e := range o.entries {
		e.mentions(anywhere)
		if e.callable.Module == m {
			e.mentions(here)
		}
	}
	for _, spec := range slices.Backward(o.specs) {
		if !anywhere[spec.name()] && o.entries[0].callable.Module == m {
			here[spec.name()] = true
		}
		for _, set := range []map[string]bool{here, anywhere} {
			if set[spec.name()] {
				mention(set, append([]source{spec.definition}, spec.decreases...)...)
			}
		}
		mention(anywhere, spec.definition)
	}
	return slices.DeleteFunc(slices.Clone(o.specs), func(spec specText) bool { return !here[spec.name()] })
}

func (o *overlay) covers(m *project.Module) bool {
	return slices.ContainsFunc(o.entries, func(e entry) bool { return e.callable.Module == m })
}

// clauses adds the lists that overlays and JSON files have in common.
func (d *draft) clauses(t table) {
	for _, src := range t.texts("requires") {
		d.require(d.before(), src)
	}
	for _, src := range t.texts("ensures") {
		d.ensure(d.after(), src)
	}
	for _, src := range t.optional("decreases") {
		d.decreases(src)
	}
}

func (d *draft) overlay(v *value) {
	t := table{v, &d.problems}.only("name", "types", "returns", "requires", "ensures", "decreases", "trusted", "loop",
		"proof")
	d.Trusted = t.flag("trusted") || d.Trusted
	params := paramNames(d.Callable.Node)
	for _, types := range t.tables("types") {
		for _, name := range slices.Sorted(maps.Keys(types.fields)) {
			if !slices.Contains(params, name) {
				d.problems.add(types.fields[name].key.at(0), "%s has no parameter %q%s", d.Callable.Name, name,
					nearest.Hint(name, params, "the overlay no longer fits"))
			} else if src, ok := types.needed(name); ok {
				d.Types[name] = d.writtenType(name, src)
			}
		}
	}
	for _, src := range t.optional("returns") {
		d.Returns = new(d.writtenType("", src))
	}
	d.clauses(t)
	for _, l := range t.tables("loop") {
		if loop := d.statement(l.only("at", "nth", "invariants", "decreases"), "at"); loop != nil {
			for _, src := range l.texts("invariants") {
				d.invariant(loop, src)
			}
			for _, src := range l.optional("decreases") {
				d.loopDecreases(loop, src)
			}
		}
	}
	for _, p := range t.tables("proof") {
		d.overlayProof(p.only("before", "after", "nth", "use"))
	}
}

func (d *draft) overlayProof(t table) {
	key := "before"
	if t.fields["after"] != nil {
		key = "after"
	}
	if t.fields["use"] == nil || key == "after" && t.fields["before"] != nil {
		d.problems.add(t.at(0), `a proof takes "use", and either "before" or "after"`)
		return
	}
	at := anchor{statement: d.statement(t, key)}
	if at.statement == nil {
		return
	} else if key == "after" {
		at = d.following(at.statement)
	}
	for _, src := range t.texts("use") {
		d.proof(at, src)
	}
}

// statement finds the statement that a key quotes. Under "at" it is a loop.
func (d *draft) statement(t table, key string) *pyast.Node {
	src, ok := t.needed(key)
	if !ok {
		return nil
	}
	kind := map[bool]string{true: "loop", false: "statement"}[key == "at"]
	wanted := d.normal(src.text)
	var found []*pyast.Node
	var lines []string
	statements(d.Callable.Node, func(n *pyast.Node) {
		if n.In != d.Callable.Node.Scope || kind == "loop" && !isLoop(n) {
			return
		}
		head := d.header(n)
		line, _, _ := strings.Cut(head, "\n")
		lines = append(lines, strings.TrimSuffix(oneLine(line), ":"))
		if d.normal(head) == wanted || line != head && d.normal(line) == wanted {
			found = append(found, n)
		}
	})
	slices.SortFunc(found, func(a, b *pyast.Node) int { return d.start(a) - d.start(b) })
	switch nth := t.count("nth"); {
	case len(found) == 0:
		d.problems.add(src.at(0), "%s has no %s %q%s", d.Callable.Name, kind, src.text,
			nearest.Hint(src.text, lines, "the overlay no longer fits"))
	case nth == 0 && len(found) > 1:
		d.problems.add(src.at(0), "%s has this %s %d times; pick one with nth = 1", d.Callable.Name, kind, len(found))
	case nth > len(found):
		d.problems.add(t.fields["nth"].at(0), "nth is %d, but %s has only %d of this %s", nth, d.Callable.Name,
			len(found), kind)
	default:
		return found[max(nth, 1)-1]
	}
	return nil
}
