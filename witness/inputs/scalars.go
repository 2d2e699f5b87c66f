package inputs

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"asbefore/witness/snippet"
)

// Tier says how likely a constant is to matter.
type Tier int

// The tiers, most likely first.
const (
	Changed   Tier = iota // only one version has it
	Own                   // in the target, or compared with something in a run
	Reached               // in what the target calls
	Mentioned             // in the project's examples
	tiers
)

// pool holds the constants of one tier, by kind.
type pool map[snippet.Kind][]string

// Constant adds a number or text to those that values are made from.
func (g *Generator) Constant(tier Tier, n *node) {
	if g.constants[tier] == nil {
		g.constants[tier] = pool{}
	}
	kind := n.Kind
	if kind == snippet.Bytes {
		kind = snippet.Str
	}
	if known := g.constants[tier][kind]; len(known) < 1500 && !slices.Contains(known, n.Text) {
		g.constants[tier][kind] = append(known, n.Text)
	}
}

func (g *Generator) constant(kind snippet.Kind, otherwise string) string {
	weights := [tiers]float64{4, 4, 2, 3}
	tier := g.Weighted(int(tiers), func(i int) float64 {
		return weights[i] * float64(min(len(g.constants[i][kind]), 3))
	})
	if known := g.constants[tier][kind]; len(known) > 0 {
		return pick(g, known)
	}
	return otherwise
}

var (
	words       = []string{"a", "b", "a", "", "c", "ab", "A", "x", "1", "a b", "abc", "0", "Hello", "12"}
	punctuation = strings.Split(" |  |\n|\t|\r\n|\r|.|,|-|_|/|:|;|=|'|\"|\\|<|>|&|%|"+
		"%s|{}|{|#|(|)|[|]|*|+|?|@|!|$|..|\x00", "|")
	// Case mappings that change length or depend on neighbours, digits and spaces beyond ASCII, and other line ends.
	unusualCharacters = []string{
		"\u00df", "\u03a3", "a\u03a3", "\u0130", "\u0131", "\ufb01", "\u01c5", "\u017f", "\u212a", "\u00e9", "e\u0301",
		"\u00c9", "\u00b2", "\u0663", "\u00bd", "\uff11", "\u00a0", "\u2003", "\u200b", "\ufeff", "\u2028",
		"\u0085", "\x1c", "\x1f", "\x0b", "\x0c", "\x7f", "\u00ff", "\u4e2d", "\U0001f600",
	}
	formats = strings.Split("-1|+1|1.5|1e3|1_000|1,000| 1|007|0x1f|nan|inf|-0|"+
		"1.0.0|1.2.3.4|true|None|2020-01-31|a=b|a.b|a/b|"+
		"/|/a/|a.txt|.a|a.tar.gz|https://a.example/b?c=d#e|a@b.example|utf-8|a,b|a\nb\n|a  b|aB_c|x = 1\n", "|")
	floats = []string{
		"0.0", "1.0", "0.5", "-1.0", "2.0", "0.1", "0.2", "0.3", "1.5", "2.5", "-0.5", "10.0", "0.7", "100.0",
	}
	oddFloats = []string{
		"nan", "nan", "inf", "-inf", "-0.0", "1e+308", "-1e+308", "1e+200", "5e-324", "1e-09", "1e+16", "2.675",
		"0.995", "9007199254740992.0", "999.95", "-2.5",
	}
	identifier = regexp.MustCompile(`^[a-z][a-z_0-9]{2,20}$`)
)

func (g *Generator) keyword() string {
	if len(g.Keywords) > 0 && g.chance(0.3) {
		return pick(g, g.Keywords)
	}
	for range 4 {
		if text := g.constant(snippet.Str, ""); identifier.MatchString(text) {
			return text
		}
	}
	return "extra"
}

func (g *Generator) scalar(kind snippet.Kind) *node {
	if len(g.recent) > 0 && g.chance(0.3) {
		if earlier := pick(g, g.recent); earlier.Kind == kind {
			return snippet.New(kind, earlier.Text)
		}
	}
	n := snippet.New(kind, "")
	switch kind {
	case snippet.Int:
		n.Text = g.integer().String()
	case snippet.Float:
		n.Text = g.float()
	default:
		n.Text = g.text()
	}
	g.recent = append(g.recent, n)
	return n
}

func (g *Generator) integer() *big.Int {
	n := big.NewInt(int64(pick(g, []int{0, 1, 1, 2, 2, 3, 4, 5, 10, -1})))
	switch roll := g.IntN(100); {
	case roll < 40 || g.plain && roll < 80:
		return n
	case roll < 50:
		return n.SetInt64(g.Int64N(24) - 10)
	case roll < 60:
		return n.SetInt64(g.Int64N(130))
	case roll < 66:
		n.SetInt64(g.Int64N(int64(math.Pow10(3 + g.IntN(4)))))
	case roll < 72:
		n = power(2, pick(g, []int{7, 8, 10, 15, 16, 20, 31, 32, 53, 63, 64, 1024}))
	case roll < 80:
		n = power(10, pick(g, []int{2, 3, 4, 6, 9, 12, 15, 16, 18, 21, 24, 27, 30, 33, 100, 400}))
	case roll < 81: // a square that a float cannot tell from its neighbours
		n = power(10, pick(g, []int{8, 9, 16, 17}))
		n.Add(n, big.NewInt(1)).Mul(n, n)
	default:
		n = snippet.New(snippet.Int, g.constant(snippet.Int, "7")).Number()
		if g.chance(0.15) {
			n.Mul(n, snippet.New(snippet.Int, g.constant(snippet.Int, "2")).Number())
		}
	}
	n.Add(n, big.NewInt(pick(g, []int64{0, 0, 1, -1})))
	if g.SmallNumbers && n.BitLen() > 11 && g.chance(0.93) {
		n.SetInt64(g.Int64N(70))
	}
	if g.chance(0.12) {
		n.Neg(n)
	}
	return n
}

func power(base int64, exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(base), big.NewInt(int64(exponent)), nil)
}

func (g *Generator) float() string {
	switch roll := g.IntN(100); {
	case roll < 40 || g.plain:
		return pick(g, floats)
	case roll < 65:
		return pick(g, oddFloats)
	case roll < 75:
		return g.constant(snippet.Float, "0.25")
	case roll < 88:
		return floatText(float64(g.IntN(2000)-300) / math.Pow10(1+g.IntN(3)))
	}
	whole, _ := g.integer().Float64()
	return floatText(whole + pick(g, []float64{0, 0, 0.5, -0.01}))
}

func floatText(value float64) string {
	text := strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(value, 'g', -1, 64)), "+")
	if size := math.Abs(value); size >= 1e-4 && size < 1e16 {
		text = strconv.FormatFloat(value, 'f', -1, 64)
	}
	if !strings.ContainsAny(text, ".en") {
		text += ".0"
	}
	return text
}

func (g *Generator) text() string {
	switch roll := g.IntN(100); {
	case len(g.Samples[0]) > 0 && g.chance(0.1):
		return pick(g, g.Samples[0])
	case g.about(snippet.Python) && g.chance(0.4):
		return g.program()
	case g.about(snippet.Numbers) && g.chance(0.3), roll == 99:
		return g.delimited()
	case roll < 25 || g.plain && roll < 55:
		return pick(g, words)
	case roll < 50 || g.plain:
		return g.constant(snippet.Str, "b")
	case roll < 57:
		return pick(g, formats)
	case roll < 60:
		return g.integer().String()
	}
	text := ""
	for range 1 + g.IntN(4) {
		text += g.token()
	}
	return text
}

// token returns a piece of a text.
func (g *Generator) token() string {
	switch roll := g.IntN(100); {
	case roll < 25:
		return pick(g, words)
	case roll < 42:
		return pick(g, punctuation)
	case roll < 62:
		return pick(g, unusualCharacters)
	case roll < 65:
		return string(rune(g.IntN(256)))
	}
	text := []rune(g.constant(snippet.Str, pick(g, punctuation)))
	if len(text) > 24 || len(text) > 1 && g.chance(0.25) {
		from := g.IntN(len(text))
		text = text[from:min(from+1+g.IntN(4), len(text))]
	}
	return string(text)
}

// mutateScalar returns a number or text near the given one.
func (g *Generator) mutateScalar(n *node) *node {
	switch {
	case g.chance(0.2):
		return g.scalar(n.Kind).In(n)
	case n.Is(snippet.Int):
		return n.WithText(g.mutateInteger(n.Number()).String())
	case n.Is(snippet.Float):
		value, _ := strconv.ParseFloat(n.Text, 64)
		return n.WithText(floatText(pick(g, []float64{
			-value, value + 1, value - 1, value * 10, value / 10, value + 0.5, math.Trunc(value),
			math.Nextafter(value, math.Inf(1)), math.Nextafter(value, math.Inf(-1)),
		})))
	case g.about(snippet.Python) && g.chance(0.5):
		return n.WithText(g.mutateProgram(n.Text))
	case digitRun.MatchString(n.Text) && g.chance(0.25):
		return n.WithText(g.mutateNumbers(n.Text))
	}
	return n.WithText(g.mutateText([]rune(n.Text)))
}

func (g *Generator) mutateInteger(n *big.Int) *big.Int {
	switch g.IntN(9) {
	case 8: // a multiple of one of the code's constants
		if step := snippet.New(snippet.Int, g.constant(snippet.Int, "10")).Number(); step.Sign() != 0 {
			return n.Sub(n, new(big.Int).Rem(n, step))
		}
	case 0:
		return n.Neg(n)
	case 1:
		return n.Mul(n, big.NewInt(pick(g, []int64{2, 2, 10})))
	case 2:
		return n.Quo(n, big.NewInt(pick(g, []int64{2, 10})))
	case 3:
		return n.Add(n, g.integer())
	}
	return n.Add(n, big.NewInt(pick(g, []int64{1, -1, 1, -1, 2, -2, 3})))
}

func (g *Generator) mutateText(text []rune) string {
	if len(text) == 0 {
		return g.text()
	}
	at := g.IntN(len(text))
	end := min(at+1+g.IntN(3)*g.IntN(3), len(text))
	head, part, tail := string(text[:at]), string(text[at:end]), string(text[end:])
	switch g.IntN(14) {
	case 0, 1, 2:
		return head + g.token() + part + tail
	case 3:
		return string(text) + pick(g, []string{g.token(), g.token(), "\n"})
	case 4:
		return g.token() + string(text)
	case 5:
		return head + tail
	case 6:
		return head + g.token() + tail
	case 7:
		return head + part + part + tail
	case 8:
		return pick(g, []string{head, tail, strings.ToUpper(string(text)), head + strings.ToUpper(part) + tail})
	case 9:
		other := []rune(g.constant(snippet.Str, "a"))
		return head + string(other[g.IntN(len(other)+1):])
	case 10:
		return head + string(pick(g, text)) + part + tail
	case 11:
		if length := g.length(); len(text) < 5 {
			return strings.Repeat(string(text), length)
		}
	}
	for i := at; i < end; i++ {
		text[i] = g.sibling(text[i])
	}
	return string(text)
}

// sibling returns a character of the same class.
func (g *Generator) sibling(r rune) rune {
	for _, class := range [][2]rune{{'0', '9'}, {'a', 'z'}, {'A', 'Z'}} {
		if r >= class[0] && r <= class[1] {
			return class[0] + g.Int32N(class[1]-class[0]+1)
		}
	}
	return []rune(pick(g, punctuation))[0]
}

// length returns a size that is worth reaching: near a constant, or past a usual threshold.
func (g *Generator) length() int {
	if n, err := strconv.Atoi(g.constant(snippet.Int, "")); err == nil && n > 2 && n <= 1100 && g.chance(0.7) {
		return n + pick(g, []int{0, 1, 1, 2, -1})
	}
	return pick(g, []int{6, 9, 12, 17, 33, 70})
}
