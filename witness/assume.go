package witness

import (
	"asbefore/internal/analysis/project"
	"asbefore/witness/worker"
)

// narrow adds the assumptions that apply to a callable.
func (s *Searcher) narrow(aim *worker.Aim, c *project.Callable) {
	aim.Types = map[string]string{}
	for _, assumed := range s.assumptions.Types {
		aim.Types[assumed.Param] = assumed.Source
	}
	for _, condition := range s.assumptions.ConditionsOn(c) {
		aim.Conditions = append(aim.Conditions, condition.Source())
	}
}

func parameters(c *project.Callable) (names []string) {
	if c != nil {
		for _, p := range c.Node.Params() {
			names = append(names, p.Name)
		}
	}
	return names
}
