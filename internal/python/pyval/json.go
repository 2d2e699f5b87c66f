package pyval

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
)

// wire is a Value as JSON. Numbers travel as text, since JSON has no huge ints or NaN.
type wire struct {
	Kind   Kind    `json:"k"`
	Number string  `json:"n,omitempty"` // hexadecimal: an int, or a float's bits
	ASCII  string  `json:"a,omitempty"`
	Codes  []rune  `json:"c,omitempty"`
	Items  []Value `json:"i,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	w := wire{Kind: v.Kind, Codes: v.Text, Items: v.Items}
	if v.Int != nil {
		w.Number = v.Int.Text(16)
	} else if v.Kind == KindFloat {
		w.Number = fmt.Sprintf("%x", math.Float64bits(v.Float))
	}
	return json.Marshal(w)
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) error {
	var w wire
	if err := json.Unmarshal(data, &w); err != nil {
		return err
	}
	*v = Value{Kind: w.Kind, Text: append(w.Codes, []rune(w.ASCII)...), Items: w.Items}
	if w.Number == "" {
		return nil
	}
	n, ok := new(big.Int).SetString(w.Number, 16)
	if !ok {
		return fmt.Errorf("%q is not a hexadecimal number", w.Number)
	}
	if v.Kind == KindFloat {
		v.Float = math.Float64frombits(n.Uint64())
	} else {
		v.Int = n
	}
	return nil
}
