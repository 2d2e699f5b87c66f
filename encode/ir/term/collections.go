package term

import "slices"

// Display is the sequence of these items.
func Display(items ...*Term) *Term { return node(OpDisplay, SeqSort, items...) }

// Text is the sequence of these code points or octets.
func Text(text []rune) *Term {
	items := make([]*Term, len(text))
	for i, r := range text {
		items[i] = Box(TagInt, Int(int64(r)))
	}
	return Display(items...)
}

// Runes returns the contents of a constant Text.
func (t *Term) Runes() ([]rune, bool) {
	if t.Op != OpDisplay {
		return nil, false
	}
	text := make([]rune, len(t.Args))
	for i, item := range t.Args {
		if item.Op != OpBox || item.Tag != TagInt {
			return nil, false
		}
		code, ok := item.Args[0].Small()
		if !ok || code < 0 || code > 0x10ffff {
			return nil, false
		}
		text[i] = rune(code)
	}
	return text, true
}

// Concat joins sequences.
func Concat(seqs ...*Term) *Term {
	var parts []*Term
	for _, s := range seqs {
		pieces := []*Term{s}
		if s.Op == OpConcat {
			pieces = s.Args
		}
		for _, piece := range pieces {
			switch last := len(parts) - 1; {
			case piece.Op == OpDisplay && last >= 0 && parts[last].Op == OpDisplay:
				parts[last] = Display(slices.Concat(parts[last].Args, piece.Args)...)
			case piece.Op != OpDisplay || len(piece.Args) > 0:
				parts = append(parts, piece)
			}
		}
	}
	switch len(parts) {
	case 0:
		return Display()
	case 1:
		return parts[0]
	}
	return node(OpConcat, SeqSort, parts...)
}

// Len is a sequence's length.
func Len(s *Term) *Term {
	switch s.Op {
	case OpDisplay:
		return Int(int64(len(s.Args)))
	case OpUpdate:
		return Len(s.Args[0])
	case OpConcat:
		total := Int(0)
		for _, part := range s.Args {
			total = Add(total, Len(part))
		}
		return total
	}
	return node(OpLen, IntSort, s)
}

// position returns a constant index as an int, or -1 where it is outside 0..limit.
func position(i *Term, limit int) int {
	if n, ok := i.Small(); ok && n >= 0 && n <= limit {
		return n
	}
	return -1
}

// At is the item at an index.
func At(s, i *Term) *Term {
	if s.Op != OpDisplay || !i.constant {
		return node(OpAt, ValSort, s, i)
	}
	if n := position(i, len(s.Args)-1); n >= 0 {
		return s.Args[n]
	}
	return None
}

// Slice is the items from index lo up to hi.
func Slice(s, lo, hi *Term) *Term {
	switch {
	case lo == Int(0) && hi == Len(s):
		return s
	case Le(hi, lo) == True:
		return Display()
	case s.Op != OpDisplay || !lo.constant || !hi.constant:
		return node(OpSlice, SeqSort, s, lo, hi)
	}
	if from, to := position(lo, len(s.Args)), position(hi, len(s.Args)); from >= 0 && to >= 0 {
		return Display(s.Args[from:to]...)
	}
	return Display()
}

// Update replaces the item at an index.
func Update(s, i, v *Term) *Term {
	if s.Op != OpDisplay || !i.constant {
		return node(OpUpdate, SeqSort, s, i, v)
	}
	items := slices.Clone(s.Args)
	if n := position(i, len(items)-1); n >= 0 {
		items[n] = v
	}
	return Display(items...)
}

// NoKeys is the empty map.
var NoKeys = node(OpNoKeys, MapSort)

// Put maps a key to a value.
func Put(m, k, v *Term) *Term {
	const mostCases = 3
	return node(OpPut, MapSort, beforePut(m, k, mostCases), k, v)
}

// beforePut takes back the last change to a map, in each case where it was to a key that is about to be written again.
func beforePut(m, k *Term, depth int) *Term {
	switch {
	case m.Op == OpPut && m.Args[1] == k:
		return m.Args[0]
	case m.Op == OpIte && depth > 0:
		return Ite(m.Args[0], beforePut(m.Args[1], k, depth-1), beforePut(m.Args[2], k, depth-1))
	}
	return m
}

// Has tests for a key.
func Has(m, k *Term) *Term {
	var tests []*Term
	for ; m.Op == OpPut; m = m.Args[0] {
		tests = append(tests, Eq(k, m.Args[1]))
	}
	if m != NoKeys {
		tests = append(tests, node(OpHas, BoolSort, m, k))
	}
	return Or(tests...)
}

// Get is the value at a key.
func Get(m, k *Term) *Term {
	switch m.Op {
	case OpNoKeys:
		return None
	case OpPut:
		return Ite(Eq(k, m.Args[1]), m.Args[2], Get(m.Args[0], k))
	}
	return node(OpGet, ValSort, m, k)
}

// Keys returns the distinct keys of a constant map.
func (t *Term) Keys() []*Term {
	if t.Op != OpPut {
		return nil
	}
	keys := t.Args[0].Keys()
	if !slices.Contains(keys, t.Args[1]) {
		keys = append(keys, t.Args[1])
	}
	return keys
}

func submap(a, b *Term) bool {
	return !slices.ContainsFunc(a.Keys(), func(k *Term) bool { return Has(b, k) != True || Get(a, k) != Get(b, k) })
}
