package suite

import (
	"slices"
	"strconv"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// donors holds the arguments and the texts of the tests that were observed, for use in the others.
type donors struct {
	arguments map[slot][]donor
	keywords  map[string][]string // by the callee's last name
	texts     []string
}

// slot is a parameter: a keyword, or a position in the calls of one name.
type slot string

func slotOf(call *pyast.Node, position int) slot {
	if position >= len(call.Args()) {
		return slot(call.Keywords()[position-len(call.Args())].ArgName())
	}
	return slot(call.Func().LastName() + " " + strconv.Itoa(position))
}

type donor struct {
	text string
	file string // to whose globals it refers, or "" if to none
}

const (
	mostDonors    = 200 // for one slot
	mostTexts     = 3000
	mostDonorText = 400
)

func (d *donors) add(v *variant) {
	if d.arguments == nil {
		d.arguments, d.keywords = map[slot][]donor{}, map[string][]string{}
	}
	p := v.program
	variables := p.variables()
	for _, n := range p.expressions {
		if n.Literal != nil && n.Literal.Kind == pyval.KindStr && len(d.texts) < mostTexts && len(n.Literal.Text) > 0 {
			d.texts = append(d.texts, string(n.Literal.Text))
		}
		if !n.Is(pyast.Call) {
			continue
		}
		for position, argument := range slices.Concat(n.Args(), n.Keywords()) {
			callee, value := n.Func().LastName(), argument
			if argument.Is(pyast.Keyword) {
				if value = argument.Value(); argument.ArgName() != "" &&
					!slices.Contains(d.keywords[callee], argument.ArgName()) {
					d.keywords[callee] = append(d.keywords[callee], argument.ArgName())
				}
			}
			names := namesIn(value)
			if value.Is(pyast.Starred) || slices.ContainsFunc(variables,
				func(name string) bool { return names[name] }) {
				continue
			}
			one, where := donor{text: p.operand(value)}, slotOf(n, position)
			if len(names) > 0 {
				one.file = v.test.file()
			}
			if known := d.arguments[where]; len(known) < mostDonors && len(one.text) < mostDonorText &&
				!slices.Contains(known, one) {
				d.arguments[where] = append(known, one)
			}
		}
	}
}

// usable returns the arguments for a slot that a test of a file can be given.
func (d *donors) usable(where slot, file string) (texts []string) {
	for _, one := range d.arguments[where] {
		if one.file == "" || one.file == file {
			texts = append(texts, one.text)
		}
	}
	return texts
}

type callableKey string

// callablesNamed returns the old version's public functions and methods of a name, and the constructors of such
// classes.
func callablesNamed(p *project.Project, name string) []*project.Callable {
	return project.Memo(p, callableKey(name), func() (found []*project.Callable) {
		const mostModules = 8
		if name == "" || project.IsPrivate(name) {
			return nil
		}
		modules := slices.DeleteFunc(slices.Clone(p.Defining(name)), func(m *project.Module) bool { return m.IsTest })
		for _, m := range modules[:min(len(modules), mostModules)] {
			for _, c := range m.Callables()[1:] {
				if c.Parent == nil && (c.Node.Name() == name || c.IsConstructor() && c.Class.Node.Name() == name) {
					found = append(found, c)
				}
			}
		}
		return found
	})
}
