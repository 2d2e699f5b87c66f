package reports

import (
	"fmt"
	"strings"

	"asbefore/internal/result"
)

// predicate is what a sentence says of some things.
type predicate struct {
	count     int
	one, many string
	// afterNone, if set, is the positive form of a negative predicate, as in "none of the 3 edits was examined".
	afterNone string
}

func (p predicate) holds() bool { return p.count > 0 }

// predicates takes counts in which s.Differs includes those that look meant.
func predicates(s result.Standings, meant result.Intents, allowed int) []predicate {
	differs := predicate{count: s.Differs - meant.Total(), one: "differs", many: "differ"}
	if meant.Total() > 0 {
		differs.one, differs.many = "differs unexpectedly", "differ unexpectedly"
	}
	tested, widened := intentWords[result.IntentTested], intentWords[result.IntentWidened]
	return []predicate{
		differs,
		{count: meant.Tested, one: tested.one, many: tested.many},
		{count: meant.Widened, one: widened.one, many: widened.many},
		{count: s.Unexamined, one: "was not examined", many: "were not examined", afterNone: "was examined"},
		{count: s.Tested, one: "was only tested", many: "were only tested"},
		{count: allowed, one: "is allowed", many: "are allowed"},
		{count: s.Conditional, one: "is proved under a condition", many: "are proved under a condition"},
		{count: s.SafeInItself, one: "is safe in itself", many: "are safe in themselves"},
		{count: s.FullyProved, one: "is proved", many: "are proved"},
	}
}

func predicatesOf(results []result.Result) []predicate {
	var standings result.Standings
	var meant result.Intents
	allowed := 0
	for _, r := range results {
		if r.Allowed != "" {
			allowed++
		} else {
			*standings.Of(r.Standing())++
			meant.Add(&r)
		}
	}
	return predicates(standings, meant, allowed)
}

// howTheyStand is a clause such as "of 3 edits, 1 differs and 2 are proved", or "" if there are no such things.
func howTheyStand(noun string, all ...predicate) string {
	all = only(all, predicate.holds)
	total := 0
	for _, p := range all {
		total += p.count
	}
	switch {
	case total == 0:
		return ""
	case total == 1:
		return "the one " + noun + " " + all[0].one
	case len(all) == 1 && all[0].afterNone != "":
		subject := "none of the " + plural(total, noun)
		if total == 2 {
			subject = "neither " + noun
		}
		return subject + " " + all[0].afterNone
	case len(all) == 1 && total == 2:
		return "both " + noun + "s " + all[0].many
	case len(all) == 1:
		return "all " + plural(total, noun) + " " + all[0].many
	}
	parts := mapped(all, func(p predicate) string { return result.Counted(p.count, p.one, p.many) })
	last := len(parts) - 1
	return "of " + plural(total, noun) + ", " + strings.Join(parts[:last], ", ") + " and " + parts[last]
}

// headline is the whole report in one sentence, of our own words only.
func headline(report *result.Report, o outline) string {
	if verifies(report) {
		return contractHeadline(o)
	}
	var edits, selected []result.Result
	var unimportable, broken int
	for _, r := range o.results() {
		switch {
		case r.Edited:
			edits = append(edits, r)
		case r.Name == result.ModuleEdit && r.Code == result.CodeUnimportable:
			unimportable++
		case r.Code == result.CodeImportFails:
			broken++
		default:
			selected = append(selected, r)
		}
	}
	clauses := []string{howTheyStand("edit", predicatesOf(edits)...)}
	count := func(n int, one, many string) {
		if n > 0 {
			clauses = append(clauses, result.Counted(n, one, many))
		}
	}
	if edits == nil {
		clauses[0] = howTheyStand("edit", predicate{count: len(report.Inert), one: "is inert", many: "are inert"})
	} else {
		count(len(report.Inert), "more is inert", "more are inert")
	}
	for _, group := range groupBy(selected, uneditedNoun) {
		noun := uneditedNoun(group[0])
		if said := only(predicatesOf(group), predicate.holds); len(said) == 1 {
			count(said[0].count, noun+" "+said[0].one, noun+"s "+said[0].many)
		} else {
			clauses = append(clauses, howTheyStand(noun, said...))
		}
	}
	count(broken, "unedited module no longer imports", "unedited modules no longer import")
	count(unimportable, "module could not be imported", "modules could not be imported")
	clauses = only(clauses, func(clause string) bool { return clause != "" })
	if len(clauses) == 0 {
		clauses = []string{"there is no edit to judge"}
	}
	if report.Release != nil {
		count(len(report.Release.Breakages), "change breaks the public interface", "changes break the public interface")
	}
	count(len(report.Settings), "setting changed", "settings changed")
	return capital(strings.Join(clauses, "; ")) + "."
}

func uneditedNoun(r result.Result) string {
	switch r.Name {
	case result.ModuleEdit:
		return "unedited module"
	case result.FileEdit:
		return "unedited file"
	}
	return "unedited callable"
}

func contractHeadline(o outline) string {
	var counts []string
	if len(o.Differences) > 0 {
		counts = append(counts, plural(len(o.Differences), "counterexample"))
	}
	if len(o.Undecided) > 0 {
		counts = append(counts, fmt.Sprintf("%d undecided", len(o.Undecided)))
	}
	if len(o.Proved) > 0 || counts == nil {
		counts = append(counts, fmt.Sprintf("%d proved", len(o.Proved)))
	}
	return strings.Join(counts, ", ")
}
