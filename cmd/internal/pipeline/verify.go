package pipeline

import (
	"fmt"
	"io/fs"
	"slices"

	"asbefore/cmd/internal/workspace"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/result"
)

// This file has what is particular to checking callables against their contracts.

// addSubjects makes a task for each subject, in order.
func (s *session) addSubjects(subjects []workspace.Subject) (err error) {
	if s.ledger, err = edits.Compare(s.New, s.New); err != nil {
		return err
	}
	for _, subject := range subjects {
		switch c := subject.Contract; {
		case c == nil:
			s.addTask(workspace.Unreadable(subject.Module), nil, nil).listed = true
		case subject.Faults() != nil:
			r := result.Result{Path: subject.Module.Path, Name: c.Callable.Name, Line: c.Callable.Node.Line}
			r.Verdict, r.Code, r.Reason = result.Unsupported, result.CodeMalformed, subject.Faults().Err().Error()
			s.addTask(r, nil, nil).listed = true
		default:
			s.addClaim(c)
		}
	}
	return nil
}

func (s *session) addClaim(c *contract.Contract) {
	pair := &edits.Pair{Old: c.Callable, New: c.Callable}
	t := s.addTask(s.describe(pair), nil, pair)
	t.listed = true
	t.Contract, t.Domain, t.OldSource = workspace.Clauses(c), typedDomain(c, s.Assume), result.Source{}
	t.Contract.Width = s.Claims.Width
	hasOnlyCandidate := s.isStored(c.Callable, contract.Candidate) && !s.isStored(c.Callable, contract.Accepted)
	if c.Unaccepted {
		t.Notes = append(t.Notes, "its contract is a candidate that nobody has accepted")
	} else if !s.Claims.Candidates && hasOnlyCandidate {
		t.Notes = append(t.Notes, "its candidate contract was not used; review it, and run `asbefore accept`")
	}
}

func (s *session) isStored(c *project.Callable, stage contract.Stage) bool {
	_, err := fs.Stat(s.New.FS, stage.Path(c))
	return err == nil
}

// describeVerification marks a report as one of contracts, and says what was left out of it.
func (s *session) describeVerification(report *result.Report) {
	report.Command = result.Verify
	if s.omitted > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf(
			"functions that have no contract or are trusted were left out (%d); --all takes them too", s.omitted))
	}
	if s.Claims.Candidates {
		report.Notes = append(report.Notes,
			"--candidates reads contracts that nobody has accepted, so this run does not pass")
	}
}

// violated lists each obligation once, as the first witness that breaks it does.
func violated(witnesses []result.Witness) (all []result.Obligation) {
	for _, w := range witnesses {
		for _, o := range w.Violates {
			if !slices.ContainsFunc(all, func(known result.Obligation) bool {
				return known.Kind == o.Kind && known.Clause == o.Clause && known.Line == o.Line
			}) {
				all = append(all, o)
			}
		}
	}
	return all
}
