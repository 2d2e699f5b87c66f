package python

import "sync"

// Memo returns what compute gave the first time that it ran for this key and interpreter.
// Two revisions share their parse trees and constants this way. Give each use a key type of its own.
func Memo[K comparable, V any](p *Interpreter, key K, compute func() V) V {
	once, found := p.memo.Load(key)
	if !found {
		once, _ = p.memo.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() V)()
}
