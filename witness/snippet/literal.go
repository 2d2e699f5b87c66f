package snippet

import (
	"fmt"
	"math/big"

	"asbefore/internal/python/pyval"
)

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
	return "b" + pyval.Quote(string(runes))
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
