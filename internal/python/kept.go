package python

import (
	"crypto/sha256"
	"encoding/json"
	"sync/atomic"

	"asbefore/internal/cache"
)

// mostKept bounds the bytes that one run adds to the cache, so that a large project does not push the verdicts out.
const mostKept = 16 << 20

// kept is where an interpreter's answers about source last between runs.
type kept struct {
	store *cache.Cache // nil if they do not
	means cache.Key
	added atomic.Int64
}

// Keep makes Parse and Compile use a cache. Call it before either.
func (p *Interpreter) Keep(store *cache.Cache) {
	program, _ := cache.Installed(p.Executable)
	p.kept.store, p.kept.means = store, cache.NewKey(program, p.Version, helperSource, grammarSource, WireSource)
}

// about asks a helper to do something with a source, unless the cache has its reply. A reply is kept if it is complete.
func (p *Interpreter) about(do string, source []byte, reply any, complete func() bool) error {
	k, request := &p.kept, map[string]any{"do": do, "source": source}
	if k.store == nil {
		return p.askAny(request, len(source), reply)
	}
	key := cache.NewKey(k.means, do, sha256.Sum256(source))
	if k.store.Get(key, reply) {
		return nil
	}
	var said json.RawMessage
	if err := p.askAny(request, len(source), &said); err != nil {
		return err
	}
	if err := json.Unmarshal(said, reply); err != nil {
		return err
	}
	if complete() && k.added.Add(int64(len(said))) <= mostKept {
		k.store.Put(key, said)
	}
	return nil
}
