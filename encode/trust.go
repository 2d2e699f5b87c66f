package encode

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Trust is a set of things that no proof may assume. An encoding that relies on one gives a proof under a condition.
type Trust uint16

// What can be taken on trust.
const (
	TrustAnnotations Trust = 1 << iota // they hold though the project's own calls may break them
	TrustUsers                         // they assign no public attribute, and change no public table
	TrustMessages                      // unknown code reads no exception's message

	TrustObjects    // see assume.OrdinaryObjects
	TrustPercent    // see assume.NoTupleAfterPercent
	TrustGenerators // see assume.NoStopIteration
	TrustValues     // expressions have the types of Options.Values

	TrustConventions // objects keep to those of Options.Conventions
	TrustReads       // its Reads do not raise
	TrustPrinting    // see assume.PrintingSucceeds

	// TrustAll is what a contract takes for granted, and TrustOrdinary what only a comparison may add to that.
	TrustAll      = TrustAnnotations | TrustUsers | TrustMessages
	TrustOrdinary = TrustObjects | TrustPercent | TrustGenerators | TrustValues |
		TrustConventions | TrustReads | TrustPrinting
)

// Concession is one thing that an encoding took on trust.
type Concession struct {
	// Text is a parameter's type, as "x: int", or else a sentence.
	Text string
	// Param names the parameter, if Text gives its type.
	Param string
	// OfValue means that Text gives the type of an expression in the changed lines.
	OfValue bool
}

// Compare orders concessions by their text.
func (c Concession) Compare(other Concession) int { return cmp.Compare(c.Text, other.Text) }

// trusts reports whether something may be taken on trust. It notes the condition if so, and else that the trust was
// missing.
func (j *job) trusts(trust Trust, condition Concession) bool {
	if j.options.Trust&trust == 0 {
		j.missingTrust |= trust
		return false
	}
	j.trusted, j.assumed.conditions[condition] = j.trusted|trust, true
	return true
}

// usersLeaveTable reports whether users leave a table as the project made it.
func (j *job) usersLeaveTable(table project.Table) bool {
	renames := func(m *project.Module) bool { // from tables import _UNITS as UNITS
		return m.Err != nil || slices.ContainsFunc(m.Aliases(), func(alias *pyast.Node) bool {
			return alias.Name() == table.Name && alias.AsName() != ""
		})
	}
	return j.isNewName(table.Name) && !slices.ContainsFunc(table.Module.Project.Mentioning(table.Name), renames) ||
		j.trusts(TrustUsers, Concession{Text: "users do not change " + table.Name})
}

// isNewName reports whether the old revision nowhere spells a name, so that its users cannot know of it.
func (j *job) isNewName(name string) bool { return j.pair.Old.Module.Project.CountFilesWith(name) == 0 }

// usersLeave reports whether users leave an attribute of a class, or of its instances, as the project set it.
func (j *job) usersLeave(class *project.Class, name string) bool {
	return strings.HasPrefix(name, "_") || classes.IsFinal(class, name) || j.isNewName(name) ||
		j.trusts(TrustUsers, Concession{Text: "users do not assign " + class.Name + "." + name})
}

// premises are what an encoding rests on. An assumption is one that any proof may make, and a condition is what was
// taken on trust.
type premises struct {
	assumptions map[string]bool
	conditions  map[Concession]bool
}

func newPremises() premises { return premises{map[string]bool{}, map[Concession]bool{}} }

func (p premises) add(other premises) {
	maps.Copy(p.assumptions, other.assumptions)
	maps.Copy(p.conditions, other.conditions)
}

func (p premises) sorted() (assumptions []string, conditions []Concession) {
	return slices.Sorted(maps.Keys(p.assumptions)), slices.SortedFunc(maps.Keys(p.conditions), Concession.Compare)
}

// reliesOn notes an assumption of this pass.
func (l *pass) reliesOn(assumption string) { l.uses.assumptions[assumption] = true }

func (l *pass) restsOn(other *Encoding) {
	for _, assumption := range other.Assumptions {
		l.reliesOn(assumption)
	}
	for _, condition := range other.Conditions {
		l.uses.conditions[condition] = true
	}
}
