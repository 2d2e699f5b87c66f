package project

import "sync"

// Memo returns what compute gives, and runs it once for each key in the life of a project. It is how the packages
// that analyse a project keep their answers, each under a key type of its own.
//
// Calls for the same key wait for each other, so compute must not ask for its own key. It may use the project.
func Memo[K comparable, V any](p *Project, key K, compute func() V) V {
	answer, known := p.derived.Load(key)
	if !known {
		answer, _ = p.derived.LoadOrStore(key, sync.OnceValue(compute))
	}
	return answer.(func() V)()
}
