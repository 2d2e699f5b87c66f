package contract

import (
	"asbefore/internal/analysis/project"
)

// Subject is a callable for which a contract can be proposed.
type Subject struct {
	Callable  *project.Callable
	Signature string // its def line, without comments
	Source    string // all of the def
	Intents   []Intent

	draft *draft
}

// Subjects returns a module's functions. It reads no stored contract, so one that no longer fits can be replaced.
func Subjects(m *project.Module) (subjects []Subject, err error) {
	read := newReading(m)
	read.readSource(nil)
	for _, c := range m.Callables()[1:] {
		d := read.draft(c)
		subjects = append(subjects, Subject{c, d.signature(), d.of(c.Node).text, d.intents, d})
	}
	return subjects, read.problems.Err()
}

// Reply reads what a model answered: a JSON object with two lists of clauses, and nothing else.
func (s Subject) Reply(reply string) (Stored, error) {
	stored, err := s.check("reply", []byte(reply), func(t table) {
		t.only("requires", "ensures")
		for _, key := range []string{"requires", "ensures"} {
			if list := t.fields[key]; list == nil || list.kind != listValue {
				t.problems.add(t.at(0), "%s must be a list of strings", key)
			}
		}
	})
	stored.Status, stored.Signature = Candidate.Status(), s.Signature
	return stored, err
}

// Read checks the text of a stored contract against the callable.
func (s Subject) Read(stage Stage, name string, data []byte) (Stored, error) {
	return s.check(name, data, func(t table) {
		t.versioned("version", "requires", "ensures", "status", "signature", "model").isAt(stage)
	})
}

func (s Subject) check(name string, data []byte, shape func(table)) (Stored, error) {
	root, err := parseJSON(clean(name, data))
	if err != nil {
		return Stored{}, err
	}
	trial := newReading(s.Callable.Module)
	trial.specNames = s.draft.specNames
	t := table{root, &trial.problems}
	shape(t)
	stored := t.stored()
	if trial.problems == nil {
		trial.draft(s.Callable).fromJSON(root)
	}
	if trial.problems == nil && len(stored.Requires)+len(stored.Ensures) == 0 {
		t.problems.add(root.at(0), "this contract has no clause")
	}
	return stored, trial.problems.Err()
}
