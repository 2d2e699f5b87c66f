package store

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"asbefore/casestudies/internal/manifest"
	"asbefore/casestudies/internal/work"
	"asbefore/internal/result"
)

func open(t *testing.T, name string) *Store {
	t.Helper()
	s, err := Open(t.Context(), name, true)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func plan(t *testing.T, s *Store, pairs int, limit time.Duration) (jobs []work.Job) {
	t.Helper()
	spec := manifest.Spec{Name: "shop", Source: manifest.Source{URL: "/shop"}, Limit: limit}
	var all []work.Pair
	for i := range pairs {
		all = append(all, work.Pair{New: result.Revision{Revision: strconv.Itoa(i)}})
		jobs = append(jobs, work.Job{Spec: spec, Pair: all[i]})
	}
	m := &manifest.Manifest{Repositories: []manifest.Repository{{Spec: spec}}}
	if err := s.SetPlan(t.Context(), m, [][]work.Pair{all}); err != nil {
		t.Fatal(err)
	}
	return jobs
}

func withResults(n int) work.Outcome {
	return work.Outcome{Report: &result.Report{Results: make([]result.Result, n)}}
}

func save(t *testing.T, s *Store, job work.Job, outcome work.Outcome) bool {
	t.Helper()
	saved, err := s.Save(t.Context(), job, outcome)
	if err != nil {
		t.Error(err)
	}
	return saved
}

func execute(t *testing.T, s *Store, statement string) {
	t.Helper()
	if _, err := s.db.Exec(statement); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, s *Store, want Counts, wantResults int) {
	t.Helper()
	var results int
	if err := s.db.QueryRow(`SELECT count(*) FROM results`).Scan(&results); err != nil {
		t.Fatal(err)
	}
	if got, err := s.Count(t.Context()); got != want || results != wantResults || err != nil {
		t.Errorf("got %+v, %d results and %v; want %+v and %d", got, results, err, want, wantResults)
	}
}

func TestAnotherFileIsRefusedUntouched(t *testing.T) {
	for change, want := range map[string]string{
		"PRAGMA user_version = 2":   "schema version 2, from a later release",
		"PRAGMA application_id = 0": "is a database, but not a study",
		"":                          "is not a database",
	} {
		folder := t.TempDir()
		name := filepath.Join(folder, "study.db")
		if change != "" {
			execute(t, open(t, name), change)
		} else if err := os.WriteFile(name, []byte("[[repository]]\nurl = 'not a database'\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		before, _ := os.ReadFile(name)
		for _, create := range []bool{true, false} {
			if _, err := Open(t.Context(), name, create); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		after, _ := os.ReadFile(name)
		if files, _ := os.ReadDir(folder); !bytes.Equal(before, after) || len(files) != 1 {
			t.Errorf("after %q, the file changed or others appeared: %v", change, files)
		}
	}
}

func TestTwoWritersCountEachResultOnce(t *testing.T) {
	name := filepath.Join(t.TempDir(), "what? #1 100%.db")
	first := open(t, name)
	jobs := plan(t, first, 10, time.Minute)
	var writers sync.WaitGroup
	var saved atomic.Int32
	for _, s := range []*Store{first, open(t, name)} {
		writers.Go(func() {
			for _, job := range jobs {
				if save(t, s, job, withResults(3)) {
					saved.Add(1)
				}
			}
		})
	}
	if writers.Wait(); saved.Load() != 10 {
		t.Errorf("%d saves were said to be the first", saved.Load())
	}
	expect(t, first, Counts{Compared: 10}, 30)
}

func TestAFullDiskKeepsWhatWasFinishedAndNoPartOfTheRest(t *testing.T) {
	name := filepath.Join(t.TempDir(), "study.db")
	s := open(t, name)
	jobs := plan(t, s, 2, time.Minute)
	save(t, s, jobs[0], withResults(1))
	execute(t, s, "PRAGMA max_page_count = 20")
	saved, err := s.Save(t.Context(), jobs[1], withResults(2000))
	if saved || err == nil || !strings.Contains(err.Error(), "its disk is full") {
		t.Fatalf("got %v, %v", saved, err)
	}
	s = open(t, name)
	expect(t, s, Counts{Compared: 1, Pending: 1}, 1)
	save(t, s, jobs[1], withResults(2000))
	expect(t, s, Counts{Compared: 2}, 2001)
}

func TestANewPlanKeepsResultsAndTriesFailuresAgain(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "study.db"))
	jobs := plan(t, s, 3, time.Minute)
	save(t, s, jobs[0], work.Outcome{Failure: "too slow", Exceeded: time.Minute})
	save(t, s, jobs[1], work.Outcome{Failure: "cannot install"})
	save(t, s, jobs[2], withResults(1))
	expect(t, s, Counts{Compared: 1, Failed: 2}, 1)
	plan(t, s, 2, time.Minute)
	expect(t, s, Counts{Failed: 1, Pending: 1, Unplanned: 1}, 1)
	plan(t, s, 3, time.Hour)
	expect(t, s, Counts{Compared: 1, Pending: 2}, 1)
}

func TestResultsOfTheFirstReleaseAreToldFromTheirSources(t *testing.T) {
	var report result.Report
	text, err := os.ReadFile("../../../reports/comment/testdata/first-release.json")
	if err != nil || json.Unmarshal(text, &report) != nil {
		t.Fatal("cannot read the report", err)
	}
	s := open(t, filepath.Join(t.TempDir(), "study.db"))
	save(t, s, plan(t, s, 1, time.Minute)[0], work.Outcome{Report: &report})
	_, comparisons, err := s.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var edited []string
	for _, r := range comparisons[0].Results {
		if r.Edited {
			edited = append(edited, r.Name)
		}
	}
	if got := strings.Join(edited, " "); got != "<module> _half double run rare" {
		t.Errorf("the edits are %s", got)
	}
}
