package regex

import (
	"cmp"
	"encoding/binary"
	"slices"
	"unicode"

	"asbefore/internal/python/pyval"
)

// mostMoves bounds a comparison, which takes about a microsecond for each.
const mostMoves = 300_000

// situation is two automata that have read the same text.
type situation struct {
	states [2]state
	before rune
	places int // how many names of places are in use
	from   *situation
}

// explore visits each situation that some text leads to, those of shorter texts first.
func explore(pair [2]automaton) Outcome {
	letters := alphabet(pair)
	contexts := []rune{edge}
	if pair[0].method == Scan {
		contexts = append(contexts, letters...)
	}
	var queue []*situation
	for _, before := range contexts {
		queue = append(queue, &situation{states: [2]state{initial(), initial()}, before: before})
	}
	seen := map[string]bool{}
	for i := 0; i < len(queue); i++ {
		if i*len(letters) > mostMoves {
			return Outcome{}
		}
		at := queue[i]
		for _, end := range []*situation{at, at.read(pair, lastBreak)} {
			if end.before != '\n' && !end.read(pair, edge).agrees() {
				return Outcome{Text: end.text()}
			}
		}
		for _, letter := range letters {
			next := at.read(pair, letter)
			if key := next.key(pair); !seen[key] {
				seen[key], queue = true, append(queue, next)
			}
		}
	}
	return Outcome{Same: true}
}

// read moves both automata, and names the places that they hold in the order of their first use.
func (s *situation) read(pair [2]automaton, symbol rune) *situation {
	next, names := &situation{before: symbol, from: s}, []int{unset}
	rename := func(places *span) {
		for i, place := range places {
			if !slices.Contains(names, place) {
				names = append(names, place)
			}
			places[i] = slices.Index(names, place) - 1
		}
	}
	for side, a := range pair {
		moved := a.advance(s.states[side], s.from == nil, s.before, symbol, s.places)
		rename(&moved.span)
		for i := range moved.threads {
			rename(&moved.threads[i].span)
		}
		next.states[side] = moved
	}
	next.places = len(names) - 1
	return next
}

func (s *situation) agrees() bool {
	return s.states[0].matched == s.states[1].matched && s.states[0].span == s.states[1].span
}

// key is equal for two situations that no further text can tell apart.
func (s *situation) key(pair [2]automaton) string {
	var key []byte
	add := func(numbers ...int) {
		for _, n := range numbers {
			key = binary.AppendVarint(key, int64(n))
		}
	}
	flag := func(holds bool) {
		if holds {
			add(1)
		} else {
			add(0)
		}
	}
	flag(s.before == '\n')
	for side, state := range s.states {
		isBoundary := func(s step) bool { return s.kind == "boundary" }
		at := slices.IndexFunc(pair[side].steps, isBoundary) // all of a pattern's have one set
		flag(at >= 0 && pair[side].steps[at].set.has(s.before))
		flag(state.matched)
		add(state.span[0], state.span[1], len(state.threads))
		for _, t := range state.threads {
			add(t.step, t.span[0], t.span[1])
		}
	}
	return string(key)
}

func (s *situation) text() *pyval.Value {
	text := pyval.Str("")
	for ; s != nil && s.before != edge; s = s.from {
		text.Text = append(text.Text, character(s.before))
	}
	slices.Reverse(text.Text)
	return &text
}

// alphabet returns one of each class of characters that neither program tells apart, the plainest first.
func alphabet(pair [2]automaton) (letters []rune) {
	sets := []characters{{'\n', '\n' + 1}}
	for _, s := range slices.Concat(pair[0].steps, pair[1].steps) {
		if !slices.ContainsFunc(sets, func(set characters) bool { return slices.Equal(set, s.set) }) {
			sets = append(sets, s.set)
		}
	}
	starts := slices.Concat(slices.Concat(sets...), characters{0, ' ', '0', 'A', 'a'})
	slices.SortFunc(starts, func(a, b rune) int { return cmp.Or(oddness(a)-oddness(b), cmp.Compare(a, b)) })
	seen := map[string]bool{}
	for _, r := range slices.Compact(starts) {
		class := make([]byte, len(sets))
		for i, set := range sets {
			if set.has(r) {
				class[i] = 1
			}
		}
		if r <= unicode.MaxRune && !seen[string(class)] {
			seen[string(class)], letters = true, append(letters, r)
		}
	}
	return letters
}

func oddness(r rune) int {
	switch {
	case r <= unicode.MaxASCII && unicode.IsLower(r):
		return 0
	case unicode.IsPrint(r):
		return 1
	}
	return 2
}
