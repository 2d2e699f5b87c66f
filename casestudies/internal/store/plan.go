package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"asbefore/casestudies/internal/manifest"
	"asbefore/casestudies/internal/work"
	"asbefore/internal/result"
)

// idOf is the same for two tables that ask for the same pairs, compared in the same way.
func idOf(r manifest.Repository) string { return work.Digest(r.Name, r.Source, r.Options, r.Series) }

// Planned returns the pairs that the plan has for a repository, unless none of them could be compared.
func (s *Store) Planned(ctx context.Context, r manifest.Repository) (pairs []work.Pair, err error) {
	err = s.read(ctx, func(tx *sql.Tx) error {
		return each(tx, func(rows *sql.Rows) error {
			pairs = append(pairs, work.Pair{})
			return rows.Scan(fromJSON{&pairs[len(pairs)-1]})
		}, `SELECT pair FROM plan
			WHERE repository = ?1 AND EXISTS (SELECT 1 FROM plan WHERE repository = ?1 AND problem = '')
			ORDER BY position`, idOf(r))
	})
	return pairs, err
}

// SetPlan replaces the plan with the pairs of each repository. A pair that failed will be compared
// again, unless it ran into a limit that has not been raised since.
func (s *Store) SetPlan(ctx context.Context, m *manifest.Manifest, pairs [][]work.Pair) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		const reset = `DELETE FROM plan; DELETE FROM repositories; UPDATE study SET title = ?`
		if _, err := tx.Exec(reset, m.Title); err != nil {
			return err
		}
		for i, r := range m.Repositories {
			if err := addRepository(tx, r, pairs[i]); err != nil {
				return err
			}
		}
		_, err := tx.Exec(`DELETE FROM comparisons WHERE failure != '' AND exceeded <
			(SELECT spec ->> 'limit' FROM plan JOIN repositories ON id = plan.repository
				WHERE plan.key = comparisons.key)`)
		return err
	})
}

func addRepository(tx *sql.Tx, r manifest.Repository, pairs []work.Pair) error {
	id, expect := idOf(r), "{}"
	if r.Expect != nil {
		expect = toJSON(r.Expect)
	}
	if _, err := tx.Exec(`INSERT OR IGNORE INTO repositories VALUES (?, ?)`, id, toJSON(r.Spec)); err != nil {
		return err
	}
	for _, pair := range pairs {
		key := work.Job{Spec: r.Spec, Pair: pair}.Key()
		if pair.Problem != "" {
			key = work.Digest(key, pair.Problem)
		}
		const insert = `INSERT INTO plan VALUES (NULL, ?, ?, ?, ?, ?)
			ON CONFLICT (key) DO UPDATE SET expect = json_patch(expect, excluded.expect)`
		if _, err := tx.Exec(insert, key, id, toJSON(pair), pair.Problem, expect); err != nil {
			return err
		}
	}
	return nil
}

// Cursor is a place in one of several lanes, among which the plan's jobs are dealt out in turn.
type Cursor struct{ Lane, Lanes, After int }

// Next returns the lane's next job that has no outcome, and moves the cursor past it. At the end it returns nil.
func (s *Store) Next(ctx context.Context, at *Cursor) (*work.Job, error) {
	job := &work.Job{}
	err := s.read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRow(`SELECT position, spec, pair FROM plan JOIN repositories ON id = repository
			WHERE position > ? AND position % ? = ? AND problem = ''
				AND NOT EXISTS (SELECT 1 FROM comparisons WHERE key = plan.key)
			ORDER BY position LIMIT 1`, at.After, at.Lanes, at.Lane).
			Scan(&at.After, fromJSON{&job.Spec}, fromJSON{&job.Pair})
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return job, err
}

// Save stores a job's outcome, and reports whether the job had none before.
func (s *Store) Save(ctx context.Context, job work.Job, outcome work.Outcome) (saved bool, err error) {
	report, key := outcome.Report, job.Key()
	if report == nil {
		report = &result.Report{Old: job.Pair.Old, New: job.Pair.New}
	}
	err = s.write(ctx, func(tx *sql.Tx) error {
		inserted, err := tx.Exec(
			`INSERT OR IGNORE INTO comparisons VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			key, job.Spec.Name, job.Spec.Source.String(),
			report.Old.Revision, report.Old.Commit, report.New.Revision, report.New.Commit,
			toJSON(job.Spec.Options), toJSON(outcome.Tools), toJSON(outcome.Installed), toJSON(report.AllNotes()),
			outcome.Failure, int64(outcome.Exceeded), outcome.Seconds, time.Now().UTC().Format(time.RFC3339))
		if err != nil {
			return err
		}
		if rows, err := inserted.RowsAffected(); rows == 0 {
			return err
		}
		for i, r := range report.Results {
			const insert = `INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)`
			if _, err := tx.Exec(insert, key, i, r.Path, r.Name, string(r.Verdict), toJSON(r)); err != nil {
				return err
			}
		}
		saved = true
		return nil
	})
	return saved && err == nil, err
}

// Counts says how far a study has come.
type Counts struct {
	Compared, Failed, Pending int
	// Missed counts the expected verdicts that have not been given.
	Missed int
	// Unplanned counts the comparisons that are stored, but that the plan no longer has.
	Unplanned int
}

// Count goes through the plan.
func (s *Store) Count(ctx context.Context) (c Counts, err error) {
	err = s.read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRow(`SELECT
			count(*) FILTER (WHERE failure = ''),
			count(*) FILTER (WHERE failure != '' OR problem != ''),
			count(*) FILTER (WHERE failure IS NULL AND problem = ''),
			(SELECT count(*) FROM plan AS p, json_each(p.expect) AS e WHERE NOT EXISTS
				(SELECT 1 FROM results WHERE comparison = p.key
					AND results.path || '::' || name = e.key AND verdict = e.value)),
			(SELECT count(*) FROM comparisons WHERE failure = '' AND key NOT IN (SELECT key FROM plan))
			FROM plan LEFT JOIN comparisons USING (key)`).
			Scan(&c.Compared, &c.Failed, &c.Pending, &c.Missed, &c.Unplanned)
	})
	return c, err
}
