package snippet

import (
	"fmt"
	"math/big"
	"strings"
)

// Quote writes a text as a Python literal in ASCII, so that no character hides or passes for another.
func Quote(text string) string {
	quote := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = '"'
	}
	var b strings.Builder
	b.WriteRune(quote)
	for _, r := range text {
		switch at := strings.IndexRune("\n\r\t", r); {
		case at >= 0:
			b.WriteString(`\` + "nrt"[at:at+1])
		case r == quote || r == '\\':
			b.WriteString(`\` + string(r))
		case r >= ' ' && r <= '~':
			b.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	b.WriteRune(quote)
	return b.String()
}

// quoteBytes writes a rune that is too large for a byte as its UTF-8.
func quoteBytes(text string) string {
	var runes []rune
	for _, r := range text {
		if r <= 0xff {
			runes = append(runes, r)
			continue
		}
		for _, b := range []byte(string(r)) {
			runes = append(runes, rune(b))
		}
	}
	return "b" + Quote(string(runes))
}

// integer writes a long number near a power of ten or two as that power.
func integer(n *Node) string {
	if len(n.Text) < 13 {
		return n.Text
	}
	value := n.Number()
	size := new(big.Int).Abs(value)
	digits, bits := int64(len(size.String())), int64(size.BitLen())
	for _, power := range [][2]int64{{10, digits - 1}, {10, digits}, {2, bits - 1}, {2, bits}} {
		near := new(big.Int).Exp(big.NewInt(power[0]), big.NewInt(power[1]), nil)
		text := fmt.Sprintf("%d**%d", power[0], power[1])
		if value.Sign() < 0 {
			near, text = near.Neg(near), "-"+text
		}
		if off := near.Sub(value, near); off.Sign() == 0 {
			return text
		} else if off.BitLen() < 4 {
			return fmt.Sprintf("%s %c %d", text, "- +"[off.Sign()+1], off.Abs(off))
		}
	}
	return n.Text
}
