package pyval

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// String returns an ASCII Python expression for the value. Two values have the
// same text only if they have the same types and contents, in the same order.
func (v Value) String() string {
	switch v.Kind {
	case KindNone:
		return "None"
	case KindEllipsis:
		return "..."
	case KindBool:
		if v.Int.Sign() != 0 {
			return "True"
		}
		return "False"
	case KindInt:
		if v.Int.BitLen() > 2000 { // CPython refuses very long decimal literals
			return fmt.Sprintf("%#x", v.Int)
		}
		return v.Int.String()
	case KindFloat:
		return floatText(v.Float)
	case KindStr:
		return canonicalQuote(v.Text)
	case KindBytes:
		return "b" + canonicalQuote(v.Text)
	}
	return v.containerText()
}

func (v Value) containerText() string {
	parts := make([]string, 0, len(v.Items))
	for i, item := range v.Items {
		if v.Kind == KindDict && i%2 == 1 {
			parts[len(parts)-1] += ": " + item.String()
		} else {
			parts = append(parts, item.String())
		}
	}
	items := strings.Join(parts, ", ")
	switch v.Kind {
	case KindTuple:
		if len(parts) == 1 {
			items += ","
		}
		return "(" + items + ")"
	case KindList:
		return "[" + items + "]"
	case KindDict:
		return "{" + items + "}"
	case KindSet, KindFrozenSet:
		return string(v.Kind) + "([" + items + "])"
	case KindPattern:
		return "re.compile(" + items + ")"
	}
	return string(v.Kind) + "(" + items + ")"
}

func floatText(f float64) string {
	switch {
	case math.IsNaN(f) && math.Signbit(f):
		return "float('-nan')"
	case math.IsNaN(f):
		return "float('nan')"
	case math.IsInf(f, 1):
		return "float('inf')"
	case math.IsInf(f, -1):
		return "float('-inf')"
	}
	text := strconv.FormatFloat(f, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// Quote writes a text as Python's ascii() does, so that no character hides or passes for another.
func Quote(text string) string {
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	return quote([]rune(text), mark, "\n\r\t")
}

// canonicalQuote is the form in String. Fingerprints and saved proofs hold it, so it may not change.
func canonicalQuote(text []rune) string { return quote(text, '\'', "\n") }

var shortEscapes = map[rune]string{'\n': `\n`, '\r': `\r`, '\t': `\t`}

// quote writes a literal in ASCII between two marks. The control characters in short get their short escapes.
func quote(text []rune, mark rune, short string) string {
	var b strings.Builder
	b.WriteRune(mark)
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			b.WriteString(`\` + string(r))
		case r >= ' ' && r < 0x7f:
			b.WriteRune(r)
		case strings.ContainsRune(short, r):
			b.WriteString(shortEscapes[r])
		case r < 0x100:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r < 0x10000:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	b.WriteRune(mark)
	return b.String()
}
