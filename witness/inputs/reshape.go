package inputs

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"asbefore/witness/snippet"
)

const digits = "0123456789"

var alphabets = []string{
	digits, digits, digits, "01", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", digits + "abcdef",
	digits + "abcdefghijklmnopqrstuvwxyz", digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ab",
}

// constraint is what a precondition might ask of all the parts of one argument.
type constraint struct {
	low, high *big.Int
	alphabet  []rune
	separator string // if set, a text is numbers with this between them
	length    int    // of a text or a list; below 0 it is left to chance
	ordered   bool
	distinct  bool
}

// Reshape redraws one argument of a case, or all of them, in a form that preconditions often ask for: numbers between
// two of the Changed constants, texts over one alphabet, lists that are sorted or of one length.
func (g *Generator) Reshape(c snippet.Case, all bool) snippet.Case {
	g.begin(true)
	call := c.Kids[snippet.CallAt]
	if len(call.Kids) == 0 {
		return c
	}
	only, s := len(call.Kids)-1-g.IntN(max(len(call.Kids)-g.IntN(2), 1)), g.constraint()
	kids, alike := slices.Clone(call.Kids), g.chance(0.5)
	for i, kid := range kids {
		if !alike {
			s = g.constraint()
		}
		if all || i == only {
			kids[i] = g.reshaped(kid, s, true)
		}
	}
	return c.Replace([]int{snippet.CallAt}, call.WithKids(kids...))
}

func (g *Generator) constraint() constraint {
	bound := func() *big.Int {
		known := slices.Concat(g.constants[Changed][snippet.Int], []string{"0", "1", "9", "20"})
		if g.chance(0.2) {
			return g.integer()
		}
		return snippet.New(snippet.Int, pick(g, known)).Number()
	}
	s := constraint{
		low: bound(), high: bound(), alphabet: []rune(pick(g, alphabets)), length: -1, ordered: g.chance(0.4),
		distinct: g.chance(0.5),
	}
	if s.low.Cmp(s.high) > 0 {
		s.low, s.high = s.high, s.low
	}
	texts := slices.Concat(g.constants[Changed][snippet.Str], g.constants[Own][snippet.Str])
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" || len(text) > 100 })
	switch roll := g.IntN(100); {
	case len(texts) == 0 || roll < 45:
	case roll < 70:
		s.alphabet = []rune(pick(g, texts) + pick(g, []string{"", "", pick(g, texts)}))
	default:
		s.separator = pick(g, texts)
	}
	named := append([]string{"2"}, g.constants[Changed][snippet.Int]...)
	if length, err := strconv.Atoi(pick(g, named)); err == nil && length >= 0 && length <= 70 && g.chance(0.4) {
		s.length = length
	} else if g.chance(0.5) {
		s.length = g.IntN(9)
	}
	return s
}

func (g *Generator) reshaped(n *node, s constraint, outermost bool) *node {
	switch {
	case n.Type.Is(snippet.ChoiceType):
		return n
	case n.Is(snippet.Int):
		return n.WithText(g.inRange(s).String())
	case n.Is(snippet.Float):
		whole, _ := g.inRange(s).Float64()
		return n.WithText(floatText(whole + pick(g, []float64{0, 0, 0.5, -0.25})))
	case n.Is(snippet.Str, snippet.Bytes):
		return n.WithText(g.spelled(s, n))
	}
	sequence := n.Is(snippet.List, snippet.Tuple) && !fixedSize(n)
	if sequence && outermost && s.length >= 0 {
		n = resized(n, s.length)
	}
	kids := make([]*node, len(n.Kids))
	for i, kid := range n.Kids {
		kids[i] = g.reshaped(kid, s, outermost && !sequence)
	}
	if s.ordered && n.Is(snippet.List, snippet.Tuple) {
		slices.SortStableFunc(kids, ascending)
		for i := 1; i < len(kids) && s.distinct; i++ {
			before := kids[i-1]
			if before.Is(snippet.Int) && kids[i].Is(snippet.Int) && ascending(before, kids[i]) >= 0 {
				kids[i] = kids[i].WithText(new(big.Int).Add(before.Number(), big.NewInt(1)).String())
			}
		}
	}
	return n.WithKids(kids...)
}

func ascending(a, b *node) int {
	switch {
	case a.Kind != b.Kind:
		return 0
	case a.Is(snippet.Int):
		return a.Number().Cmp(b.Number())
	case a.Is(snippet.Tuple, snippet.List):
		return slices.CompareFunc(a.Kids, b.Kids, ascending)
	}
	return strings.Compare(a.Text, b.Text)
}

// inRange returns a number within a shape's bounds, and often one of them or a multiple of a constant.
func (g *Generator) inRange(s constraint) *big.Int {
	span := new(big.Int).Sub(s.high, s.low)
	switch roll := g.IntN(100); {
	case roll < 8:
		return s.low
	case roll < 16:
		return s.high
	}
	span.Mul(span.Add(span, big.NewInt(1)), big.NewInt(g.Int64N(1<<40)))
	n := span.Add(span.Rsh(span, 40), s.low)
	unit := snippet.New(snippet.Int, g.constant(snippet.Int, "0")).Number()
	if unit.Sign() > 0 && unit.Cmp(n) < 0 && g.chance(0.4) {
		n.Mul(n.Quo(n, unit), unit)
	}
	return n
}

// spelled returns a text of the shape, or one with the characters and the length of the given one.
func (g *Generator) spelled(s constraint, like *node) string {
	if like.Text != "" && g.chance(0.25) {
		s.alphabet, s.separator, s.length = []rune(like.Text), "", len([]rune(like.Text))
	}
	if s.separator != "" && like.Is(snippet.Str) {
		numbers := make([]string, pick(g, []int{2, 2, 2, 3, 4}))
		for i := range numbers {
			numbers[i] = strconv.Itoa(g.IntN(pick(g, []int{4, 13, 300})))
		}
		return strings.Join(numbers, s.separator)
	}
	if s.length < 0 {
		s.length = 1 + g.IntN(pick(g, []int{3, 6, 20}))
	}
	text := make([]rune, s.length)
	for i := range text {
		text[i] = pick(g, s.alphabet)
		if like.Is(snippet.Bytes) {
			text[i] %= 256
		}
	}
	return string(text)
}
