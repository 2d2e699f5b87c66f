package pipeline

import (
	"fmt"

	"asbefore/internal/analysis/project"
	"asbefore/internal/result"
)

// withdrawProofs takes back the proofs of a run that needed a file past the parser's limits. Unlike a file with a syntax
// error, it can run, and it may rebind a name or override a method on which they rest.
func (s *session) withdrawProofs(tasks []*task) {
	for _, p := range []*project.Project{s.new, s.old} {
		for _, m := range p.Unread() {
			for _, t := range tasks {
				if t.Verdict == result.Proved {
					t.Verdict, t.Code, t.Proof = result.Inconclusive, result.CodeUnreadable, nil
					t.Reason = fmt.Sprintf("%s may bear on it, and is not read (%v); split that file", m.Path, m.Err)
				}
			}
		}
	}
}
