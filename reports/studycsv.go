package reports

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"asbefore/internal/result"
)

// studyCSV writes a row for each result of each pair, and one for a pair that failed.
func studyCSV(w io.Writer, study *result.Study) error {
	rows := [][]string{{
		"repository", "old", "new", "path", "name",
		"verdict", "kind", "proved_by", "public", "expected", "reason",
		"witness", "old_outcome", "new_outcome", "step", "old_commit", "new_commit",
		"seconds", "edited", "standing", "code", "intent", "stated_by", "test",
	}}
	for _, c := range study.Comparisons {
		results := c.Results
		if c.Status == result.Failed {
			results = []result.Result{{Verdict: result.Verdict(result.Failed), Reason: c.Failure, Seconds: c.Seconds}}
		}
		for _, r := range results {
			var witness result.Witness
			var by, public, edited, standing, expected, test string
			if r.Witness != nil {
				witness = *r.Witness
			}
			if witness.Test != nil {
				test = witness.Test.Path
			}
			if r.Proof != nil {
				by = r.Proof.By
			}
			if c.Status != result.Failed {
				public, edited = strconv.FormatBool(r.Public), strconv.FormatBool(r.Edited)
				standing = r.Standing().String()
			}
			isOwn := func(e result.Expectation) bool { return e.Callable == r.ID() }
			if i := slices.IndexFunc(c.Expected, isOwn); i >= 0 {
				expected = string(c.Expected[i].Want)
			}
			rows = append(rows, []string{
				c.Repository, c.Old.Revision, c.New.Revision, r.Path, r.Name,
				string(r.Verdict), witness.Kind, by, public, expected, r.Reason,
				witness.Code, witness.Old, witness.New, c.Step, c.Old.Commit, c.New.Commit,
				strconv.FormatFloat(r.Seconds, 'f', -1, 64), edited, standing, string(r.Code),
				string(r.Intent), strings.Join(statedBy(r), "\n"), test,
			})
		}
	}
	return writeCSV(w, rows)
}

func changeCSV(w io.Writer, change *result.StudyChange) error {
	rows := [][]string{{"repository", "old", "new", "path", "name", "change", "before", "after", "reason"}}
	for _, m := range change.Moves {
		rows = append(rows, []string{
			m.Repository, m.Old.Revision, m.New.Revision, m.Path, m.Name,
			m.Change, string(m.Before), string(m.After), m.Reason,
		})
	}
	return writeCSV(w, rows)
}

// writeCSV puts an apostrophe before a cell that a spreadsheet would take for a formula.
func writeCSV(w io.Writer, rows [][]string) error {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = block(cell)
			if strings.IndexAny(strings.TrimLeft(row[i], " "), "=+-@\t\n＝＋－＠") == 0 {
				row[i] = "'" + row[i]
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
