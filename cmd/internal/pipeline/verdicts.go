package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"asbefore/cmd/internal/failsafe"
	"asbefore/encode"
	"asbefore/internal/result"
	"asbefore/witness/suite"
)

// This file turns the outcomes of the jobs into verdicts.

// AssumeImport is what a proof assumes under --no-exec.
const AssumeImport = "both versions import"

// mostListed bounds the edits that ProvedUnless names one by one.
const mostListed = 100

// judge gives the tasks their verdicts, and returns those that are reported.
func (s *session) judge() []*task {
	s.shareOut()
	open := s.openTasks()
	s.listObstacles(open)
	var readers []*task
	for _, t := range s.tasks {
		if t.Verdict == "" && (t.listed || slices.Contains(open, t)) {
			readers = append(readers, s.judgeAlone(t)...)
			s.noteUpgrades(t)
			s.withholdProof(t)
			s.applyAllowance(t)
		}
	}
	for _, t := range listedOf(s.tasks) {
		if s.Claims == nil && (t.Verdict == result.Proved || t.ProvedWhen != "") {
			s.qualify(t, s.obstaclesTo(t, open))
		} else if t.Verdict == result.Counterexample && t.hasProof() {
			s.blame(t, s.obstaclesTo(t, open))
		}
	}
	reported := slices.DeleteFunc(listedOf(s.tasks), func(t *task) bool {
		return t.placeholder && t.Verdict == result.Proved
	})
	for _, reader := range readers {
		reader.Allowed = reader.owner.Allowed
		selected := s.Selectors().Takes(reader.Path, reader.Name) && !s.LeftOut(reader.Path, reader.Name)
		hasResult := func(t *task) bool { return t.ID() == reader.ID() }
		if isUpgrade(reader.owner) && slices.ContainsFunc(reported, hasResult) {
			continue
		}
		if selected && !reader.listed && !s.EditedOnly {
			reported = append(reported, reader)
		}
	}
	return reported
}

// listObstacles gives a result to each unedited module that blocks a proof, which the report would otherwise omit.
func (s *session) listObstacles(open []*task) {
	failureListed := slices.ContainsFunc(open, func(t *task) bool {
		return t.listed && t.imported != nil && t.imported.Fails
	})
	for _, t := range open {
		relevant := s.Selectors().Takes(t.Path, t.Name) || s.hasListedIn(t)
		if t.Edited || !relevant || s.LeftOut(t.Path, t.Name) {
			continue
		}
		switch {
		case t.refuted(): // one failure is enough, since it usually takes the whole package with it
			t.listed = t.listed || !failureListed
			failureListed = true
		case t.imported != nil && (t.imported.OldProblem == "" || s.hasListedIn(t)):
			t.listed = true
		}
	}
}

// hasListedIn reports whether a task that gets a result needs a module to import.
func (s *session) hasListedIn(module *task) bool {
	return slices.ContainsFunc(s.tasks, func(t *task) bool {
		return t.listed && (t.module == module || slices.Contains(t.cycle, module))
	})
}

// judgeAlone gives a task the verdict that it would have as the only edit.
// It returns its readers that have a witness.
func (s *session) judgeAlone(t *task) (readers []*task) {
	t.Seconds = seconds(*t.clock)
	s.recordSearch(t)
	discharged := t.identical || s.isDischarged(t)
	witnesses, reason := t.witnesses(), t.found.Reason
	// A direct call of a private callable counts only if its callers are unedited, and are not all proved.
	if direct := t.callWitnesses(); !discharged && len(witnesses) == 0 && len(direct) > 0 {
		if t.adapted {
			t.Notes = append(t.Notes,
				"a direct call differs, but it is private and its users were edited too: "+direct[0].Code)
		} else {
			witnesses = direct
		}
	}
	if t.imported != nil {
		reason = cmp.Or(t.imported.Reason, reason)
	}
	for _, w := range witnesses {
		t.Witnesses = append(t.Witnesses, s.withSetup(t, w))
	}
	for _, reader := range t.readers {
		if found := s.witnessesFor(reader); len(found) > 0 {
			s.judgeReader(reader, found)
			readers = append(readers, reader)
		}
	}
	if isUpgrade(t) {
		t.Witnesses = append(witnessesOfReaders(t, readers), t.Witnesses...)
		slices.SortStableFunc(t.Witnesses, failuresFirst)
	} else if len(t.witnesses()) == 0 && len(readers) > 0 {
		t.Witnesses = append(witnessesOfReaders(t, readers), t.Witnesses...)
	}
	switch {
	case len(t.Witnesses) > 0:
		s.recordWitnesses(t, reason)
	case discharged:
		s.recordProof(t)
	default:
		s.recordUndecided(t)
	}
	t.recordTraceback()
	return readers
}

func (s *session) recordSearch(t *task) {
	t.Agreed, t.Unreached = t.found.Agreed, t.unreached()
	notes := t.found.Notes
	if t.cached != nil {
		t.Agreed, notes = t.cached.Agreed, t.cached.Notes
	}
	if t.imported != nil {
		t.Agreed, notes = t.Agreed+t.imported.Agreed, t.imported.Notes
	}
	t.Agreed += t.tested.Agreed
	if t.tested.Agreed+len(t.tested.Witnesses) > 0 && t.found.Agreed == 0 && t.imported == nil {
		notes = nil // they say why the search did not get there
	}
	t.Notes = slices.Concat(t.Notes, notes, t.tested.Notes)
	for _, w := range t.found.Caveats {
		t.Caveats = append(t.Caveats, s.withSetup(t, w))
	}
	if t.found.Growth != nil {
		t.Growth = new(*t.found.Growth)
		t.Growth.Setup = setup(t.pair, t.Growth.Code)
	}
	for _, reader := range t.readers {
		if t.Name == result.FileEdit && slices.Contains(reader.found.Opened, t.Path) {
			t.Agreed += reader.found.Agreed
		}
	}
}

func (s *session) withSetup(t *task, w result.Witness) result.Witness {
	isFromTests := slices.ContainsFunc(t.tested.Witnesses, func(own suite.Witness) bool { return own.Code == w.Code })
	if t.pair != nil && !isFromTests { // those have their own imports
		w.Setup = setup(t.pair, w.Code)
	}
	return s.withIntent(w)
}

func (s *session) judgeReader(reader *task, found []result.Witness) {
	reader.Witnesses, reader.Cause = nil, reader.owner.ID()
	for _, w := range found {
		reader.Witnesses = append(reader.Witnesses, s.withSetup(reader, w))
	}
	reason := reader.found.Reason
	if reader.imported != nil {
		reason = reader.imported.Reason
	}
	s.recordWitnesses(reader, reason)
}

// witnessesOfReaders returns the first witness of each reader, written so that it runs where the edit is.
func witnessesOfReaders(t *task, readers []*task) (witnesses []result.Witness) {
	for _, reader := range readers {
		w := reader.Witnesses[0]
		w.Lines, w.Reason = nil, fmt.Sprintf("%s: %s", reader.Name, reader.Reason)
		if reader.Path != t.Path {
			w.Code, w.Setup = selfContained(reader, w), ""
		}
		witnesses = append(witnesses, w)
	}
	return witnesses
}

func (t *task) setVerdict(verdict result.Verdict, code result.Code, reason string) {
	t.Verdict, t.Code, t.Reason = verdict, code, reason
}

func (s *session) recordWitnesses(t *task, reason string) {
	rank := func(w result.Witness) int { // a snippet is easier to try than a test
		return 2*slices.Index([]result.Intent{"", result.IntentTested, result.IntentWidened}, w.Intent) +
			slices.Index([]bool{true, false}, w.Test == nil)
	}
	slices.SortStableFunc(t.Witnesses, func(a, b result.Witness) int { return rank(a) - rank(b) })
	t.Witness, t.Intent = &t.Witnesses[0], result.SharedIntent(t.Witnesses)
	t.setVerdict(result.Counterexample, result.CodeDiffers, cmp.Or(t.Witness.Reason, reason))
	if t.imported != nil && t.imported.Fails {
		t.Code = result.CodeImportFails
	}
	if s.Claims != nil {
		t.Obligations = violated(t.Witnesses)
	}
}

func (s *session) recordProof(t *task) {
	t.Verdict, t.Unreached = result.Proved, nil
	switch {
	case t.identical:
		t.Code, t.Reason = result.CodeIdentical, "its code is identical in all that can be observed"
		t.Proof = &result.Proof{By: result.Identical, Assumptions: []string{}}
	case t.cached != nil:
		t.Code, t.Reason, t.Proof = result.CodeVerified, t.cached.Reason, t.cached.Proof
		s.proverNotes = t.cached.ProverNotes
	case t.proved():
		t.attempt.Record(&t.Result)
	case t.helper && len(t.callers) == 0:
		t.Code, t.Reason = result.CodeCallers, "it is private, and nothing uses it"
		t.Proof, t.Domain = s.proofThrough(t), "no calls"
	case t.helper:
		t.Code, t.Reason = result.CodeCallers, "it is private, and its callers are proved with it in line"
		t.Proof, t.Domain = s.proofThrough(t), "the calls in "+namesOf(t.callers)
	default: // a module
		t.Code, t.Reason = result.CodeImports, "importing runs the same code, and leaves the same public names"
		t.Proof = s.proofThrough(t)
		if len(t.callers) > 0 {
			t.Reason += "; what it changed is private, and " + namesOf(t.callers) + " proved with it"
		}
	}
	if s.Claims == nil && s.NoExec {
		proof := *t.Proof
		proof.Assumptions = append(slices.Clip(proof.Assumptions), AssumeImport)
		t.Proof = &proof
	}
}

// proofThrough sums up the proofs of a task's callers.
func (s *session) proofThrough(t *task) *result.Proof {
	proof := &result.Proof{By: result.Identical, Assumptions: []string{}}
	for _, caller := range t.callers {
		var own result.Result
		if caller.cached != nil {
			own.Proof = caller.cached.Proof
		} else if caller.attempt != nil {
			caller.attempt.Record(&own)
		}
		if own.Proof != nil {
			proof.By, proof.Backends, proof.Provers = own.Proof.By, own.Proof.Backends, own.Proof.Provers
			proof.Assumptions = append(proof.Assumptions, own.Proof.Assumptions...)
		}
	}
	proof.Assumptions = append(proof.Assumptions, encode.AssumeGlobals, assumeOwnImports)
	slices.Sort(proof.Assumptions)
	proof.Assumptions = slices.Compact(proof.Assumptions)
	return proof
}

const assumeOwnImports = "what a module imports for its own use is private"

func namesOf(tasks []*task) string {
	var names []string
	for _, t := range tasks {
		names = append(names, t.Name)
	}
	return abridged(names)
}

func abridged(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// recordUndecided says why a task has neither a proof nor a witness.
func (s *session) recordUndecided(t *task) {
	_, crashed := errors.AsType[*failsafe.Crash](t.jobError)
	switch obstacles := t.obstacles(); {
	case crashed:
		t.setVerdict(result.Unsupported, result.CodeInternal, t.jobError.Error())
	case t.imported != nil && t.imported.OldProblem != "":
		t.setVerdict(result.Inconclusive, result.CodeUnimportable,
			"the old version does not import: "+t.imported.OldProblem)
		t.Notes = append(t.Notes, obstacles...)
	case len(obstacles) > 0 && t.edit.Code != result.CodeBudget:
		t.setVerdict(result.Unsupported, t.edit.Code, strings.Join(obstacles[:min(len(obstacles), 2)], "; "))
		if len(obstacles) > 2 {
			t.Reason += fmt.Sprintf("; and %d more", len(obstacles)-2)
		}
		if t.imported != nil && t.imported.Doubt != "" && t.imported.Agreed == 0 &&
			!slices.Contains(t.Notes, t.imported.Doubt) {
			t.Notes = append(t.Notes, t.imported.Doubt)
		}
	case !t.tried && (t.pending > 0 || len(obstacles) > 0):
		t.setVerdict(result.Inconclusive, result.CodeBudget,
			"the budget ran out before it was examined; raise --budget, or select it")
	case t.pair == nil:
		t.setVerdict(result.Inconclusive, result.CodeImportTime, s.whyModuleIsOpen(t))
	case t.pair.Old == nil:
		t.setVerdict(result.Unsupported, result.CodeAdded, "it is new, so there is nothing to compare it with")
	case t.pair.New == nil:
		t.setVerdict(result.Unsupported, result.CodeGone, "it is gone from the new version")
	case len(t.callWitnesses()) > 0:
		t.setVerdict(result.Inconclusive, result.CodeNoProduct,
			"it differs by itself, and not all that uses it is proved")
	case t.mayBeVacuous():
		t.setVerdict(result.Inconclusive, result.CodeNoProduct,
			"no call is known to meet the precondition, so it may be contradictory")
		if s.NoExec {
			t.Reason += "; a run without --no-exec looks for one"
		}
	case t.attempt == nil && t.reuse.failure != nil:
		t.reuse.failure.record(t)
	case t.attempt != nil:
		t.Verdict = result.Inconclusive
		t.attempt.Record(&t.Result)
		if param := t.attempt.BrokenBy(t.tested.Types); param != "" && t.ProvedWhen != "" {
			t.Notes = append(t.Notes, fmt.Sprintf("it holds when %s, but the tests pass other types for %s",
				t.ProvedWhen, param))
			t.Code, t.ProvedWhen, t.Condition = result.CodeNoProduct, "", ""
		}
	default:
		t.setVerdict(result.Inconclusive, result.CodeTimeout, "the time ran out before it was encoded")
	}
	if unproved := slices.DeleteFunc(slices.Clone(t.callers), (*task).proved); t.helper && len(unproved) > 0 {
		t.Notes = append(t.Notes, "it is private, but not all its callers are proved: "+namesOf(unproved))
	}
	if t.tried && t.pending > 0 {
		t.Notes = append(t.Notes, "the time ran out before its second tries")
	}
}

func (s *session) whyModuleIsOpen(t *task) string {
	unproved := slices.DeleteFunc(slices.Clone(t.callers), (*task).proved)
	failing := slices.IndexFunc(t.cycle, func(way *task) bool { return !s.imports(way) })
	switch found := t.imported; {
	case len(unproved) > 0:
		return "a private name means something else, and what reads it is not proved: " + namesOf(unproved)
	case s.NoExec:
		return "importing may fail at " + t.edit.MayFail + ", which only a run without --no-exec can tell"
	case found != nil && found.NewProblem != "":
		return "the new version does not import here: " + found.NewProblem
	case found != nil && found.Doubt != "":
		return found.Doubt
	case failing >= 0:
		return "it is in a cycle with " + t.cycle[failing].Path + ", which is not known to import"
	}
	return "the time ran out before it was imported"
}

// qualify makes a proof rest on the open edits that stand in its way.
func (s *session) qualify(t *task, obstacles []*task) {
	if len(obstacles) == 0 {
		return
	}
	for _, other := range obstacles {
		t.ProvedUnless = append(t.ProvedUnless, other.ID())
	}
	slices.Sort(t.ProvedUnless)
	if t.ProvedWhen == "" {
		t.setVerdict(result.Inconclusive, result.CodeOtherEdits,
			"it is safe in itself, but may be affected by "+abridged(t.ProvedUnless))
		t.Proof = nil
		inheritAllowance(t, obstacles)
	}
	if len(obstacles) > mostListed {
		t.ProvedUnless = []string{result.EveryOpenEdit}
	}
}

func inheritAllowance(t *task, obstacles []*task) {
	if t.Allowed == "" && !slices.ContainsFunc(obstacles, func(other *task) bool { return other.Allowed == "" }) {
		t.Allowed = fmt.Sprintf("%s (by way of %s)", obstacles[0].Allowed, obstacles[0].ID())
	}
}

// blame deals with a callable that is proved on its own and has a witness, which another edit must then explain.
func (s *session) blame(t *task, obstacles []*task) {
	if t.attempt != nil && t.attempt.RestsOnAdopted() {
		t.Notes = append(t.Notes, "it is proved under a condition that --assume adopts, which the witness may break")
		return
	}
	if len(obstacles) == 0 {
		t.Notes = append(t.Notes, "internal error: it also has a proof; please report it")
		return
	}
	inheritAllowance(t, obstacles)
	ran := slices.DeleteFunc(slices.Clone(obstacles), func(other *task) bool {
		return len(t.found.Traces) == 0 || !ranIn(other.pair, t.found.Traces[0])
	})
	if len(ran) > 0 || len(obstacles) == 1 {
		if cause := append(ran, obstacles...)[0]; !t.Edited {
			t.Cause = cause.ID()
		} else {
			t.Notes = append(t.Notes, "its own edit is proved, so the difference comes from "+cause.ID())
		}
	}
}

func byPlace(a, b result.Result) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Name, b.Name))
}
