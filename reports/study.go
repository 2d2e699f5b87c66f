package reports

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"asbefore/internal/result"
)

// StudyFormats lists the forms of a study's report, the default first.
var StudyFormats = []string{"text", "markdown", "csv", "json", "html"}

// Study writes a study's report in one of StudyFormats.
func Study(w io.Writer, study *result.Study, format string, style Style) error {
	switch format {
	case "json":
		return writeJSON(w, study)
	case "csv":
		return studyCSV(w, study)
	}
	return studySheets(study).write(w, format, style)
}

// StudyChange writes what one study gained and lost against another, in one of StudyFormats.
func StudyChange(w io.Writer, change *result.StudyChange, format string, style Style) error {
	switch format {
	case "json":
		return writeJSON(w, change)
	case "csv":
		return changeCSV(w, change)
	}
	return changeSheets(change).write(w, format, style)
}

const (
	maxReasons = 10
	maxSlowest = 5
)

func studySheets(s *result.Study) *workbook {
	b := &workbook{Title: cmp.Or(s.Title, "Study"), Lead: studyLead(s.Total), Comparisons: s.Comparisons}
	b.add(pairSheet("Pairs by repository", "repository", s.Repositories, s.Total))
	if len(s.Steps) > 1 {
		b.add(pairSheet("Pairs by step", "step", s.Steps, s.Total))
	}
	b.add(editSheet(s))
	if s.Total.Intents.Total() > 0 {
		b.add(intentSheet(s))
	}
	b.add(verdictSheet(s))
	b.add(groupSheet("Kinds of difference", "kind", s.Kinds, len(s.Kinds), "counterexample"))
	b.add(groupSheet("Commonest reasons for no answer", "reason", s.Reasons, maxReasons, "inconclusive"))
	b.add(timeSheet(s))
	b.add(slowestSheet(s))
	failed := sheet{Title: "Failed", Header: []string{"repository", "pair", "reason"}, Prose: true}
	expected := sheet{
		Title:  "Expected verdicts",
		Header: []string{"repository", "pair", "callable", "expected", "got"},
		Prose:  true,
	}
	for _, c := range s.Comparisons {
		if c.Status == result.Failed {
			failed.row(c.Repository, pairLabel(c.PairName), c.Failure)
		}
		for _, e := range c.Expected {
			got := "as expected"
			if e.Got != e.Want {
				got = cmp.Or(string(e.Got), "no verdict")
			}
			expected.row(c.Repository, pairLabel(c.PairName), e.Callable, string(e.Want), got)
		}
	}
	b.add(failed)
	b.add(expected)
	tools := sheet{Title: "Tools", Header: []string{"tool", "version"}, Prose: true}
	for _, tool := range slices.Sorted(maps.Keys(s.Tools)) {
		tools.row(tool, strings.Join(s.Tools[tool], ", "))
	}
	b.add(tools)
	return b
}

func studyLead(t result.Tally) string {
	lead := fmt.Sprintf("A difference was found in %d of %s compared, and in a public callable in %d.",
		t.Differ, plural(t.Compared, "pair"), t.DifferInPublic)
	if edits := howTheyStand("edit", predicates(t.Edits, t.Intents, 0)...); edits != "" {
		lead = capital(edits) + ". " + lead
	}
	if t.Failed > 0 {
		lead += fmt.Sprintf(" Another %d failed.", t.Failed)
	}
	if t.Pending > 0 {
		lead += fmt.Sprintf(" The study is not complete, with %s still to compare.", plural(t.Pending, "pair"))
	}
	return lead
}

func pairLabel(p result.PairName) string {
	if p.New.Revision == "" {
		return "all"
	}
	short := func(r result.Revision) string {
		if r.Revision == r.Commit {
			return r.Commit[:min(len(r.Commit), 12)]
		}
		return r.Revision
	}
	return short(p.Old) + " → " + short(p.New)
}

func figure(n int) sheetCell { return sheetCell{Text: strconv.Itoa(n)} }

// linked is a number that leads, on the page, to the results that fit some keys and values.
func linked(n int, filter ...string) sheetCell {
	c, query := figure(n), url.Values{}
	for pair := range slices.Chunk(filter, 2) {
		query.Add(pair[0], pair[1])
	}
	if n > 0 {
		c.Filter = query.Encode()
	}
	return c
}

// linker is linked, with the filter narrowed to one row of a sheet.
type linker func(n int, filter ...string) sheetCell

// tallyRows adds a row for each tally, and a footer for the total.
func (s *sheet) tallyRows(
	by string, tallies []result.Tally, total result.Tally, row func(t result.Tally, count linker) sheetRow,
) {
	for _, t := range tallies {
		inRow := func(n int, filter ...string) sheetCell { return linked(n, append(filter, by, t.Name)...) }
		s.Rows = append(s.Rows, row(t, inRow))
	}
	if len(tallies) > 1 {
		s.Footer = row(total, linked).Cells
	}
}

func pairSheet(title, by string, tallies []result.Tally, total result.Tally) sheet {
	s := sheet{Title: title, Header: []string{by, "compared", "differ", "in public", "failed", "seconds"}}
	s.tallyRows(by, tallies, total, func(t result.Tally, count linker) sheetRow {
		return sheetRow{
			Cells: []sheetCell{
				{Text: t.Name},
				figure(t.Compared),
				count(t.Differ, "verdict", "counterexample"),
				count(t.DifferInPublic, "verdict", "counterexample", "public", "true"),
				count(t.Failed, "verdict", "failed"),
				{Text: fmt.Sprintf("%.0f", t.Seconds)},
			},
			Bar: []segment{
				{"counterexample", "differ", t.Differ},
				{"inconclusive", "undecided", t.Compared - t.Differ - t.AllProved},
				{"proved", "proved", t.AllProved},
				{"unanswered", "failed", t.Failed},
			},
		}
	})
	return s
}

func editSheet(study *result.Study) sheet {
	s := sheet{Title: "Edits by repository", Header: []string{"repository"}}
	for standing := range result.FullyProved + 1 {
		s.Header = append(s.Header, standing.String())
	}
	s.tallyRows("repository", study.Repositories, study.Total, func(t result.Tally, count linker) sheetRow {
		row := sheetRow{Cells: []sheetCell{{Text: t.Name}}}
		for standing := range result.FullyProved + 1 {
			name, edits := standing.String(), *t.Edits.Of(standing)
			row.Cells = append(row.Cells, count(edits, "edit", name))
			row.Bar = append(row.Bar, segment{name, name, edits})
		}
		return row
	})
	return s
}

// noIntent stands in a table and in a filter for a result that has none.
const noIntent = "none"

func intentSheet(study *result.Study) sheet {
	s := sheet{Title: "Edits that differ, by intent",
		Header: []string{"repository", noIntent, string(result.IntentTested), string(result.IntentWidened)}}
	s.tallyRows("repository", study.Repositories, study.Total, func(t result.Tally, count linker) sheetRow {
		row := sheetRow{Cells: []sheetCell{{Text: t.Name}}, Bar: []segment{
			{"differs", s.Header[1], t.Edits.Differs - t.Intents.Total()},
			{"expected", s.Header[2], t.Intents.Tested},
			{"widened", s.Header[3], t.Intents.Widened},
		}}
		for _, part := range row.Bar {
			row.Cells = append(row.Cells, count(part.Size, "edit", result.Differs.String(), "intent", part.Label))
		}
		return row
	})
	return s
}

func verdictSheet(study *result.Study) sheet {
	s := sheet{Title: "Verdicts by repository",
		Header: []string{"repository", "counterexample", "inconclusive", "unsupported", "proved", "(identical)"}}
	s.tallyRows("repository", study.Repositories, study.Total, func(t result.Tally, count linker) sheetRow {
		row := sheetRow{Cells: []sheetCell{{Text: t.Name}}, Bar: verdictBar(t)}
		for _, part := range row.Bar {
			row.Cells = append(row.Cells, count(part.Size, "verdict", part.Label))
		}
		row.Cells = append(row.Cells, count(t.Identical, "by", result.Identical))
		return row
	})
	return s
}

func verdictBar(t result.Tally) (bar []segment) {
	for i, n := range []int{t.Counterexample, t.Inconclusive, t.Unsupported, t.Proved} {
		bar = append(bar, segment{string(result.Verdicts[i]), string(result.Verdicts[i]), n})
	}
	return bar
}

// groupSheet gives a row to each of the first groups, and one to all the rest.
func groupSheet(title, by string, groups []result.GroupCount, most int, hue string) sheet {
	s, rest := sheet{Title: title, Header: []string{by, "results"}}, 0
	for i, group := range groups {
		if i >= most {
			rest += group.Count
			continue
		}
		s.Rows = append(s.Rows, sheetRow{
			Cells: []sheetCell{{Text: group.Name}, linked(group.Count, "group", group.Name)},
			Bar:   []segment{{hue, "", group.Count}},
		})
	}
	if rest > 0 {
		s.row(plural(len(groups)-most, "other "+by), strconv.Itoa(rest))
	}
	return s
}

func timeSheet(study *result.Study) sheet {
	s := sheet{
		Title:  "Seconds on the wall clock",
		Header: []string{"for each", "count", "median", "90th percentile", "longest", "total"},
	}
	for i, t := range []result.Times{study.PairTimes, study.CallableTimes} {
		if t.Count > 0 {
			unit := []string{"pair", "callable"}[i]
			s.row(unit, strconv.Itoa(t.Count), tenths(t.Median), tenths(t.P90), tenths(t.Longest), tenths(t.Total))
		}
	}
	return s
}

func tenths(seconds float64) string { return fmt.Sprintf("%.1f", seconds) }

func slowestSheet(study *result.Study) sheet {
	s := sheet{Title: "Slowest pairs", Header: []string{"pair", "results", "seconds"}}
	compared := only(study.Comparisons, func(c result.Comparison) bool { return c.Status == result.Compared })
	if len(compared) <= maxSlowest {
		return s
	}
	slices.SortStableFunc(compared, func(a, b result.Comparison) int { return cmp.Compare(b.Seconds, a.Seconds) })
	for _, c := range compared[:maxSlowest] {
		pair := pairLabel(c.PairName)
		s.Rows = append(s.Rows, sheetRow{
			Cells: []sheetCell{
				{Text: c.Repository + " " + pair},
				linked(len(c.Results), "repository", c.Repository, "pair", pair),
				{Text: tenths(c.Seconds)},
			},
			Bar: []segment{{"allowed", "", int(c.Seconds * 1000)}},
		})
	}
	return s
}

func changeSheets(change *result.StudyChange) *workbook {
	moves := map[string][]result.Move{}
	for _, m := range change.Moves {
		moves[m.Change] = append(moves[m.Change], m)
	}
	pairs := plural(change.After.Compared+change.After.Failed, "pair")
	lead := fmt.Sprintf("Over the %s in both, answers were gained for %s, lost for %d and contradicted for %d.",
		pairs, plural(len(moves["gained"]), "callable"), len(moves["lost"]), len(moves["contradicted"]))
	lead += fmt.Sprintf(" The verdict is the same for %d.", change.Same)
	b := &workbook{Title: "Two studies compared", Lead: lead}
	totals := sheet{
		Title:  "Verdicts",
		Header: []string{"study", "counterexample", "inconclusive", "unsupported", "proved", "failed pairs", "seconds"},
	}
	for _, t := range []result.Tally{change.Before, change.After} {
		row := sheetRow{Cells: []sheetCell{{Text: t.Name}}, Bar: verdictBar(t)}
		for _, part := range row.Bar {
			row.Cells = append(row.Cells, figure(part.Size))
		}
		row.Cells = append(row.Cells, figure(t.Failed), sheetCell{Text: tenths(t.Seconds)})
		totals.Rows = append(totals.Rows, row)
	}
	b.add(totals)
	titles := []string{
		"Contradicted: proved in one study, and refuted in the other", "Lost", "Gained", "Undecided in both",
	}
	for i, kind := range result.Changes {
		s := sheet{Title: titles[i], Header: []string{"repository", "pair", "callable", "before", "after"}, Prose: true}
		for _, m := range moves[kind] {
			s.row(m.Repository, pairLabel(m.PairName), m.Path+"::"+m.Name, string(m.Before), string(m.After))
		}
		b.add(s)
	}
	alone := sheet{
		Title:  "Left out: pairs that only one study has",
		Header: []string{"repository", "pair", "study"},
		Prose:  true,
	}
	for i, pairs := range [][]result.PairName{change.OnlyBefore, change.OnlyAfter} {
		for _, p := range pairs {
			alone.row(p.Repository, pairLabel(p), []string{"before", "after"}[i])
		}
	}
	b.add(alone)
	return b
}
