package pipeline

import (
	"errors"
	"fmt"

	"asbefore/cmd/internal/workspace"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

// withdrawProofs takes back the proofs that rest on something that asbefore does not know.
func (s *session) withdrawProofs(tasks []*task) {
	if s.Interpreter.IsTooNew() {
		withdraw(tasks, result.CodeUnsupported, s.tooNew()[0])
	}
	// Unlike a file with a syntax error, one past the parser's limits can run, and rebind a name or override a method.
	for _, p := range []*project.Project{s.New, s.Old} {
		for _, m := range p.Unread() {
			refusal, _ := errors.AsType[*python.SyntaxError](m.Err)
			withdraw(tasks, result.CodeUnreadable,
				fmt.Sprintf("%s may bear on it, and is not read (%v); %s", m.Path, m.Err, refusal.Remedy()))
		}
	}
}

func withdraw(tasks []*task, code result.Code, reason string) {
	for _, t := range tasks {
		if t.Standing() >= result.Conditional {
			t.setVerdict(result.Inconclusive, code, reason)
			t.Proof, t.ProvedWhen, t.Condition, t.ProvedUnless = nil, "", "", nil
		}
	}
}

// tooNew returns the note on an interpreter that is newer than the models, if this one is.
func (s *session) tooNew() []string {
	if !s.Interpreter.IsTooNew() {
		return nil
	}
	return []string{fmt.Sprintf("asbefore knows Python up to 3.%d, so nothing is proved on %s; "+
		"upgrade asbefore, or name another with --python",
		python.NewestMinor, workspace.VersionOf(s.Interpreter))}
}
