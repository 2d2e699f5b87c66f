package encode

import (
	"maps"
	"slices"
	"strings"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Trust is a set of things that no proof may assume. An encoding that relies on one gives a proof under a condition.
type Trust uint8

// What can be taken on trust.
const (
	TrustAnnotations Trust = 1 << iota // they hold though the project's own calls may break them
	TrustUsers                         // they assign no public attribute, and change no public table
	TrustMessages                      // unknown code reads no exception's message

	TrustAll = TrustAnnotations | TrustUsers | TrustMessages
)

// A condition is kept among the assumptions, behind this mark, so that it goes wherever they do.
const conditionMark = "when "

// grants reports whether something may be taken on trust. It notes the condition if so, and else the doubt.
func (j *job) grants(trust Trust, condition string) bool {
	if j.options.Trust&trust == 0 {
		j.doubts |= trust
		return false
	}
	j.trusted, j.assumed[conditionMark+condition] = j.trusted|trust, true
	return true
}

// premises returns the assumptions that were used, and the conditions.
func (j *job) premises() (assumptions, conditions []string) {
	for _, premise := range slices.Sorted(maps.Keys(j.assumed)) {
		if condition, marked := strings.CutPrefix(premise, conditionMark); marked {
			conditions = append(conditions, condition)
		} else {
			assumptions = append(assumptions, premise)
		}
	}
	return assumptions, conditions
}

// staysAsFilled reports whether users leave a table as the project made it.
func (j *job) staysAsFilled(table project.Table) bool {
	renames := func(m *project.Module) bool { // from tables import _UNITS as UNITS
		return m.Err != nil || slices.ContainsFunc(m.Aliases(), func(alias *pyast.Node) bool {
			return alias.Name() == table.Name && alias.AsName() != ""
		})
	}
	return j.isNews(table.Name) && !slices.ContainsFunc(table.Module.Project.Mentioning(table.Name), renames) ||
		j.grants(TrustUsers, "users do not change "+table.Name)
}

// isNews reports whether the old revision nowhere spells a name, so that its users cannot know of it.
func (j *job) isNews(name string) bool { return j.pair.Old.Module.Project.Spread(name) == 0 }

// usersLeave reports whether users leave an attribute of a class, or of its instances, as the project set it.
func (j *job) usersLeave(class *project.Class, name string) bool {
	return strings.HasPrefix(name, "_") || classes.IsFinal(class, name) || j.isNews(name) ||
		j.grants(TrustUsers, "users do not assign "+class.Name+"."+name)
}
