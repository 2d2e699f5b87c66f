package witness

import (
	"asbefore/internal/analysis/project"
	"asbefore/witness/worker"
)

// narrow adds the assumptions that apply to a callable.
func (s *Searcher) narrow(target *worker.Target, c *project.Callable) {
	target.Types = map[string]string{}
	for _, assumed := range s.assumptions.Types {
		target.Types[assumed.Param] = assumed.Source
	}
	for _, condition := range s.assumptions.ConditionsOn(c) {
		target.Conditions = append(target.Conditions, condition.Source())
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
