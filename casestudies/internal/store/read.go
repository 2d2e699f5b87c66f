package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"

	"asbefore/casestudies/internal/work"
	"asbefore/internal/result"
)

// Read returns the title and the plan's comparisons as they are at one moment. Results come without their source text.
func (s *Store) Read(ctx context.Context) (title string, all []result.Comparison, err error) {
	all = []result.Comparison{}
	err = s.read(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRow(`SELECT title FROM study`).Scan(&title); err != nil {
			return err
		}
		return each(tx, func(rows *sql.Rows) error {
			c, err := scanComparison(tx, rows)
			all = append(all, c)
			return err
		}, `SELECT key, pair, expect, spec ->> 'name',
				coalesce(source, spec ->> '$.source.url', spec ->> '$.source.package', spec ->> '$.source.folder'),
				ifnull(old_commit, ''), ifnull(new_commit, ''), options, tools, installed, notes,
				ifnull(failure, ''), ifnull(seconds, 0), ifnull(finished, '')
			FROM plan JOIN repositories ON id = plan.repository LEFT JOIN comparisons USING (key) ORDER BY position`)
	})
	return title, all, err
}

func scanComparison(tx *sql.Tx, row *sql.Rows) (result.Comparison, error) {
	var (
		c      = result.Comparison{Results: []result.Result{}}
		key    string
		pair   work.Pair
		expect map[string]result.Verdict
	)
	err := row.Scan(&key, fromJSON{&pair}, fromJSON{&expect}, &c.Repository, &c.Source, &c.Old.Commit, &c.New.Commit,
		fromJSON{&c.Options}, fromJSON{&c.Tools}, fromJSON{&c.Installed}, fromJSON{&c.Notes},
		&c.Failure, &c.Seconds, &c.Finished)
	if err != nil {
		return c, err
	}
	c.Old = result.Revision{Revision: pair.Old.Revision, Commit: cmp.Or(c.Old.Commit, pair.Old.Commit)}
	c.New = result.Revision{Revision: pair.New.Revision, Commit: cmp.Or(c.New.Commit, pair.New.Commit)}
	c.Subject, c.Step, c.Failure = pair.Subject, pair.Step(), cmp.Or(pair.Problem, c.Failure)
	switch {
	case c.Failure != "":
		c.Status = result.Failed
	case c.Finished != "":
		c.Status = result.Compared
	default:
		c.Status = result.Pending
		return c, nil
	}
	got := map[string]result.Verdict{}
	err = each(tx, func(rows *sql.Rows) error {
		var r result.Result
		err := rows.Scan(fromJSON{&r})
		r.Upgrade()
		r.OldSource, r.NewSource = result.Source{}, result.Source{}
		c.Results = append(c.Results, r)
		got[r.ID()] = r.Verdict
		return err
	}, `SELECT result FROM results WHERE comparison = ? ORDER BY position`, key)
	for _, id := range slices.Sorted(maps.Keys(expect)) {
		c.Expected = append(c.Expected, result.Expectation{Callable: id, Want: expect[id], Got: got[id]})
	}
	return c, err
}
