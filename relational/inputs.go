package relational

import (
	"math"
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyval"
)

// inputReader turns a model into arguments.
type inputReader struct {
	facts, watch []*term.Term
	params       map[string]func(values term.Subst) string
}

func newInputReader(inputs []encode.Input) *inputReader {
	r := &inputReader{params: map[string]func(term.Subst) string{}}
	for _, input := range inputs {
		if input.Kind.Stars() != "" {
			continue
		}
		if spell := r.reader(input.Value, input.Type); spell != nil {
			r.params[input.Name] = spell
		}
	}
	return r
}

func (r *inputReader) read(values []*term.Term) map[string]string {
	args, model := map[string]string{}, term.Bind(r.watch, values)
	for name, spell := range r.params {
		args[name] = spell(model)
	}
	return args
}

// speller writes a value as Python, given a model.
type speller = func(model term.Subst) string

// reader watches the parts of a value, and returns how to spell it. It returns nil for a value that a model cannot give.
func (r *inputReader) reader(v *term.Term, t *types.Type) speller {
	switch t.Kind {
	case types.None:
		return func(term.Subst) string { return "None" }
	case types.Bool:
		return r.scalar(v, term.TagBool)
	case types.Int:
		return r.scalar(v, term.TagInt)
	case types.Float:
		code := term.Unbox(term.TagFloat, v)
		r.facts = append(r.facts, term.Le(term.Int(math.MinInt64), code), term.Le(code, term.Int(math.MaxInt64)))
		return r.scalar(v, term.TagFloat)
	case types.Str:
		return r.text(term.Unbox(term.TagStr, v), pyval.KindStr, 0xd800)
	case types.Bytes:
		return r.text(term.Unbox(term.TagBytes, v), pyval.KindBytes, 256)
	case types.List:
		return r.sequence(encode.ItemsOnEntry(v), t.Args[0], "[", "]")
	case types.Tuple:
		return r.sequence(term.Unbox(term.TagTuple, v), t.Args[0], "(", ")")
	case types.FixedTuple:
		return r.items(term.Unbox(term.TagTuple, v), term.Int(int64(len(t.Args))), t.Args, "(", ")")
	case types.Union:
		return r.optional(v, t.Args)
	}
	return nil
}

func (r *inputReader) scalar(v *term.Term, tag term.Tag) speller {
	payload := term.Unbox(tag, v)
	r.watch = append(r.watch, payload)
	return func(model term.Subst) string { return term.Box(tag, model[payload]).String() }
}

func (r *inputReader) length(items *term.Term) *term.Term {
	n := term.Len(items)
	r.watch, r.facts = append(r.watch, n), append(r.facts, term.Le(n, term.Int(mostItems)))
	return n
}

func (r *inputReader) text(items *term.Term, kind pyval.Kind, limit int64) speller {
	n := r.length(items)
	codes := make([]*term.Term, mostItems)
	for i := range codes {
		item := term.At(items, term.Int(int64(i)))
		codes[i] = term.Unbox(term.TagInt, item)
		r.watch = append(r.watch, codes[i])
		valid := term.And(term.Is(term.TagInt, item), term.Le(term.Int(0), codes[i]), term.Lt(codes[i], term.Int(limit)))
		r.facts = append(r.facts, term.Implies(term.Lt(term.Int(int64(i)), n), valid))
	}
	return func(model term.Subst) string {
		text := pyval.Value{Kind: kind}
		for _, code := range codes[:model[n].Int.Int64()] {
			text.Text = append(text.Text, rune(model[code].Int.Int64()))
		}
		return text.String()
	}
}

func (r *inputReader) sequence(items *term.Term, item *types.Type, open, end string) speller {
	count := mostItems
	if len(item.Args) > 0 || item.Kind == types.Str || item.Kind == types.Bytes { // these have many parts each
		count = 3
	}
	n := r.length(items)
	r.facts = append(r.facts, term.Le(n, term.Int(int64(count))))
	return r.items(items, n, slices.Repeat([]*types.Type{item}, count), open, end)
}

func (r *inputReader) items(items, n *term.Term, parts []*types.Type, open, end string) speller {
	spellers := make([]speller, len(parts))
	for i, t := range parts {
		if spellers[i] = r.reader(term.At(items, term.Int(int64(i))), t); spellers[i] == nil {
			return nil
		}
	}
	return func(model term.Subst) string {
		var text strings.Builder
		for _, spell := range spellers[:model.Apply(n).Int.Int64()] {
			text.WriteString(spell(model) + ",")
		}
		return open + text.String() + end
	}
}

// optional reads a union of None and one other type.
func (r *inputReader) optional(v *term.Term, members []*types.Type) speller {
	if len(members) != 2 || members[0].Kind != types.None {
		return nil
	}
	absent, spell := term.Is(term.TagNone, v), r.reader(v, members[1])
	if spell == nil {
		return nil
	}
	r.watch = append(r.watch, absent)
	return func(model term.Subst) string {
		if model[absent] == term.True {
			return "None"
		}
		return spell(model)
	}
}
