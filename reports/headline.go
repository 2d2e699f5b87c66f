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
}

func (p predicate) holds() bool { return p.count > 0 }

func predicates(s result.Standings, allowed int) []predicate {
	return []predicate{
		{s.Differs, "differs", "differ"},
		{s.Unexamined, "was not examined", "were not examined"},
		{s.Tested, "was only tested", "were only tested"},
		{allowed, "is allowed", "are allowed"},
		{s.Conditional, "is proved under a condition", "are proved under a condition"},
		{s.SafeInItself, "is safe in itself", "are safe in themselves"},
		{s.FullyProved, "is proved", "are proved"},
	}
}

func predicatesOf(results []result.Result) []predicate {
	var standings result.Standings
	allowed := 0
	for _, r := range results {
		if r.Allowed != "" {
			allowed++
		} else {
			*standings.Of(r.Standing())++
		}
	}
	return predicates(standings, allowed)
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
	case len(all) == 1 && strings.Contains(all[0].one, " not "):
		subject := "none of the " + plural(total, noun)
		if total == 2 {
			subject = "neither " + noun
		}
		return subject + " " + strings.Replace(all[0].one, " not", "", 1)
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
		clauses[0] = howTheyStand("edit", predicate{len(report.Inert), "is inert", "are inert"})
	} else {
		count(len(report.Inert), "more is inert", "more are inert")
	}
	if said := only(predicatesOf(selected), predicate.holds); len(said) == 1 {
		count(said[0].count, "unedited callable "+said[0].one, "unedited callables "+said[0].many)
	} else {
		clauses = append(clauses, howTheyStand("unedited callable", said...))
	}
	count(broken, "unedited module no longer imports", "unedited modules no longer import")
	count(unimportable, "module could not be imported", "modules could not be imported")
	if clauses = only(clauses, func(clause string) bool { return clause != "" }); len(clauses) == 0 {
		clauses = []string{"there is no edit to judge"}
	}
	if report.Release != nil {
		count(len(report.Release.Breakages), "change breaks the public interface", "changes break the public interface")
	}
	count(len(report.Settings), "setting changed", "settings changed")
	return capital(strings.Join(clauses, "; ")) + "."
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
