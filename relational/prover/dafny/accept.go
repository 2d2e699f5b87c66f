package dafny

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// transcript is all that one run of Dafny left behind.
type transcript struct {
	status int    // -1 if it was killed
	output string // standard output and error
	log    []byte
	limit  time.Duration // on each check
	// stalled means that one check outlasted the limit for a goal, and overran that the batch outlasted all of theirs.
	stalled, overran bool
}

// crashed reports whether Dafny ended by itself, with neither a complete log nor a complaint about the program.
func (t transcript) crashed(d dialect, printed []*decl, owners map[int]*decl) bool {
	return !t.stalled && !t.overran && readLog(d, t, printed) == nil && len(rejected(t, owners)) == 0
}

var (
	summaryLine = regexp.MustCompile(`(?m)^Dafny program verifier finished with \d+ verified`)
	noSolver    = regexp.MustCompile(`Z3 not found|Cannot find prover|Cannot find specified z3|Z3 is not found`)
	errorLine   = regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(ProductFile) + `\((\d+),\d+\): Error: (.*)`)
	// unchecked matches the notices of a module that was skipped, and of a statement that was taken on trust.
	unchecked = regexp.MustCompile(
		`(?i)internal translation error|internal error occurred|fatal|has no body|body-?less`)
	// harmlessWarning matches those about layout and triggers. Dafny 2.3 marks the latter with /!\.
	harmlessWarning = regexp.MustCompile(`Warning: (/!\\ |Could not find a trigger|unusual indentation)`)
)

// mayHaveSkippedChecks reports whether a diagnostic may mean that something went unchecked. Lines of progress are
// skipped: they hold words of the user's code.
func mayHaveSkippedChecks(d dialect, output string) bool {
	for line := range strings.Lines(output) {
		if name, _ := d.progress(strings.TrimSpace(line)); name != "" {
			continue
		}
		if unchecked.MatchString(line) || strings.Contains(line, "Warning: ") && !harmlessWarning.MatchString(line) {
			return true
		}
	}
	return false
}

// errNoSolver ends a whole verification, since no other batch can do better.
var errNoSolver = unusable(errors.New("cannot prove anything, because Dafny finds no Z3"),
	"install it with `apt-get install z3` or `brew install z3`, or name one with --z3")

// checkLog is the checks of a complete log, by declaration.
type checkLog map[string][]check

// readLog returns nil unless Dafny checked the whole program and the log accounts for its exit status.
func readLog(d dialect, t transcript, printed []*decl) checkLog {
	checks, err := d.checks(t.log)
	finished := (t.status == 0 || t.status == 4) && summaryLine.MatchString(t.output) // 4: some check failed
	if err != nil || !finished || mayHaveSkippedChecks(d, t.output) {
		return nil
	}
	found, failed := checkLog{}, false
	for _, c := range checks {
		if c.outcome == "timedout" && c.seconds < 0.9*t.limit.Seconds() {
			c.outcome = "outofresource" // given both limits, Dafny 2.3 names the wrong one
		}
		found[c.name] = append(found[c.name], c)
		if c.outcome == "correct" {
			continue
		}
		failed = true
		if !slices.ContainsFunc(printed, func(d *decl) bool { return d.Name == c.name }) {
			return nil // anything may rest on it
		}
	}
	if t.status == 4 && !failed {
		return nil
	}
	return found
}

var failures = map[string]string{
	"errors":        "Dafny could not verify %s",
	"outofresource": "Dafny used up its resource limit on %s",
	"timedout":      "Dafny ran out of time on %s",
}

// fault returns what is wrong with one declaration, or nil.
func (e checkLog) fault(d *decl) *Outcome {
	listed := false
	for _, c := range e[d.Name] {
		if c.outcome != "correct" {
			why, known := failures[c.outcome]
			if !known {
				why = "the solver gave no answer on %s"
			}
			timedOut := c.outcome == "timedout"
			return &Outcome{Why: fmt.Sprintf(why, d.Name), Failed: d.Name, TimedOut: timedOut, exhausted: !timedOut}
		}
		listed = listed || c.body || !d.isLemma()
	}
	if !listed && d.mustBeListed() {
		return &Outcome{Why: "Dafny did not check " + d.Name, Failed: d.Name}
	}
	return nil
}

// judge returns the outcomes that the log decides.
//
// A lemma that failed harms only its callers. A function, constant or type
// that failed still became an axiom, which may be false and is in force
// everywhere. So nothing from that run is proved, and the goals that do not
// rest on it are left to be run again.
func (e checkLog) judge(goals, printed []*decl) map[*decl]Outcome {
	tainted := slices.ContainsFunc(printed, func(d *decl) bool { return !d.isLemma() && e.fault(d) != nil })
	decided := map[*decl]Outcome{}
	for _, goal := range goals {
		if outcome := e.outcome(goal); !outcome.Proved || !tainted {
			decided[goal] = outcome
		}
	}
	return decided
}

func (e checkLog) outcome(goal *decl) Outcome {
	outcome, seconds := Outcome{Proved: true}, 0.0
	for _, d := range closure(goal) {
		if fault := e.fault(d); fault != nil && outcome.Proved {
			outcome = *fault
		}
		for _, c := range e[d.Name] {
			seconds += c.seconds
		}
	}
	if outcome.Proved && goal.probe != nil && e.fault(goal.probe) == nil {
		outcome = Outcome{Why: "no input meets the preconditions of " + goal.Name, Failed: goal.Name}
	}
	outcome.Seconds = seconds
	return outcome
}

// rejected returns the declarations that do not parse or type-check, each with Dafny's first complaint.
func rejected(t transcript, owners map[int]*decl) map[*decl]Outcome {
	if t.status != 2 {
		return nil
	}
	found := map[*decl]Outcome{}
	for _, match := range slices.Backward(errorLine.FindAllStringSubmatch(t.output, -1)) {
		line, _ := strconv.Atoi(match[1])
		if d := owners[line]; d != nil {
			why := fmt.Sprintf("Dafny rejects %s: %s", d.Name, strings.TrimSpace(match[2]))
			found[d] = Outcome{Why: why, Failed: d.Name, Malformed: true}
		}
	}
	return found
}

// suspects returns the declarations, one of which was being checked when a run stopped short.
func suspects(d dialect, t transcript, printed []*decl) []*decl {
	last, lastLine := "", ""
	for line := range strings.Lines(t.output) {
		if name, _ := d.progress(strings.TrimSpace(line)); name != "" {
			last, lastLine = name, line
		}
	}
	i := slices.IndexFunc(printed, func(d *decl) bool { return d.Name == last })
	if d.announces() {
		return printed[max(i, 0) : i+1]
	}
	// Only finished checks are named, in order. A lemma's well-formedness comes before its proof.
	if i >= 0 && printed[i].isLemma() && !strings.Contains(lastLine, "Impl$$") {
		i--
	}
	rest := printed[i+1:]
	if sure := slices.IndexFunc(rest, (*decl).mustBeListed); sure >= 0 {
		rest = rest[:sure+1]
	}
	return rest
}
