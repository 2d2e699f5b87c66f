package contract

import (
	"encoding/json"
	"errors"
	"strings"

	"asbefore/internal/python/pytoken"
)

// parseJSON reads an object.
func parseJSON(src source) (*value, error) {
	if err := json.Unmarshal([]byte(src.text), new(json.RawMessage)); err != nil {
		offset := 0
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = max(int(syntax.Offset)-1, 0)
		}
		return nil, src.problem(offset, "%s; correct the JSON", err)
	}
	r := jsonReader{src: src, Decoder: json.NewDecoder(strings.NewReader(src.text))}
	r.UseNumber()
	root := r.value()
	if root.kind != tableValue {
		r.problems.add(root.at(0),
			`a contract is an object, such as {"requires": ["n > 0"], "ensures": ["result > 0"]}`)
	}
	spellTrees(root, &r.problems)
	return root, r.problems.Err()
}

// jsonReader walks text that is known to be valid.
type jsonReader struct {
	*json.Decoder
	src      source
	problems Malformed
}

func (r *jsonReader) value() *value {
	start := len(r.src.text) - len(strings.TrimLeft(r.src.text[r.InputOffset():], pytoken.Blanks+",:"))
	first, _ := r.Token()
	v := newTable(r.src.slice(start, int(r.InputOffset())))
	switch first {
	case json.Delim('['):
		for v.kind = listValue; r.More(); {
			v.items = append(v.items, r.value())
		}
	case json.Delim('{'):
		for r.More() {
			key, field := r.value(), r.value()
			field.key = key.source
			if v.fields[key.text] != nil {
				r.problems.add(key.at(0), "the key %q is given twice", key.text)
			}
			v.fields[key.text] = field
		}
	default:
		v.kind = otherValue
		if _, ok := first.(json.Number); ok {
			v.kind = numberValue
		}
		if text, ok := first.(string); ok {
			v.kind, v.source = textValue, v.literal(text)
		}
		return v
	}
	_, _ = r.Token() // the closing bracket
	return v
}
