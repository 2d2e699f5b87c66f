package python

import (
	"crypto/sha256"
	"encoding/json"
	"sync/atomic"

	"asbefore/internal/cache"
	"asbefore/internal/proc"
)

// mostCached bounds the bytes that one run adds to the cache, so that a large project does not evict the verdicts.
const mostCached = 16 << 20

// replyCache holds the helpers' syntax trees and compiled code between runs.
type replyCache struct {
	store *cache.Cache // nil if there is no cache
	scope cache.Key    // all but the source that a reply depends on
	added atomic.Int64 // bytes, in this run
}

// UseCache makes Parse and Compile use a cache. Call it before either.
func (p *Interpreter) UseCache(store *cache.Cache) {
	program, _ := cache.Installed(p.Executable)
	p.replies.store = store
	p.replies.scope = cache.NewKey(program, p.Version, helperSource, grammarSource, WireSource)
}

// askCached asks a helper to do something with a source, unless the cache has the reply.
// A new reply is cached if cacheable, which is called once it is decoded, says so.
func (p *Interpreter) askCached(do string, source []byte, reply any, cacheable func() bool) error {
	c := &p.replies
	request := map[string]any{"do": do, "source": source}
	key := cache.NewKey(c.scope, do, sha256.Sum256(source))
	if c.store != nil && c.store.Get(key, reply) {
		return nil
	}
	var raw proc.Line // decoded here, while the helper is free for the next
	if err := p.askAny(request, len(source), &raw); err != nil {
		return err
	}
	if err := json.Unmarshal(raw, reply); err != nil {
		return err
	}
	if c.store != nil && cacheable() && c.added.Add(int64(len(raw))) <= mostCached {
		c.store.PutJSON(key, raw)
	}
	return nil
}
