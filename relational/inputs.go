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
	// facts keep the arguments small and valid, and wanted lists the terms whose values the model must give.
	facts, wanted []*term.Term
	params        map[string]func(values term.Subst) string
}

func newInputReader(inputs []encode.Input) *inputReader {
	r := &inputReader{params: map[string]func(term.Subst) string{}}
	for _, input := range inputs {
		if input.Kind.Stars() != "" {
			continue
		}
		if format := r.reader(input.Value, input.Type); format != nil {
			r.params[input.Name] = format
		}
	}
	return r
}

func (r *inputReader) read(values []*term.Term) map[string]string {
	args, model := map[string]string{}, term.Bind(r.wanted, values)
	for name, format := range r.params {
		args[name] = format(model)
	}
	return args
}

// formatter writes a value as Python, given a model.
type formatter = func(model term.Subst) string

// reader asks for the parts of a value, and returns how to write it. It is nil for a value that no model can give.
func (r *inputReader) reader(v *term.Term, t *types.Type) formatter {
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
	case types.Dict, types.Mapping, types.Set:
		return r.keyed(v, t)
	case types.List, types.Sequence, types.Iterable:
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

func (r *inputReader) scalar(v *term.Term, tag term.Tag) formatter {
	payload := term.Unbox(tag, v)
	r.wanted = append(r.wanted, payload)
	return func(model term.Subst) string { return term.Box(tag, model[payload]).String() }
}

func (r *inputReader) length(items *term.Term) *term.Term {
	n := term.Len(items)
	r.wanted, r.facts = append(r.wanted, n), append(r.facts, term.Le(n, term.Int(mostItems)))
	return n
}

func (r *inputReader) text(items *term.Term, kind pyval.Kind, limit int64) formatter {
	n := r.length(items)
	codes := make([]*term.Term, mostItems)
	for i := range codes {
		item := term.At(items, term.Int(int64(i)))
		codes[i] = term.Unbox(term.TagInt, item)
		r.wanted = append(r.wanted, codes[i])
		atLeast, below := term.Le(term.Int(0), codes[i]), term.Lt(codes[i], term.Int(limit))
		valid := term.And(term.Is(term.TagInt, item), atLeast, below)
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

func (r *inputReader) sequence(items *term.Term, item *types.Type, open, end string) formatter {
	count := mostItems
	if len(item.Args) > 0 || item.Kind == types.Str || item.Kind == types.Bytes { // these have many parts each
		count = 3
	}
	n := r.length(items)
	r.facts = append(r.facts, term.Le(n, term.Int(int64(count))))
	return r.items(items, n, slices.Repeat([]*types.Type{item}, count), open, end)
}

func (r *inputReader) items(items, n *term.Term, parts []*types.Type, open, end string) formatter {
	formatters := make([]formatter, len(parts))
	for i, t := range parts {
		formatters[i] = r.reader(term.At(items, term.Int(int64(i))), t)
		if formatters[i] == nil {
			return nil
		}
	}
	return func(model term.Subst) string {
		var text strings.Builder
		for _, format := range formatters[:model.Apply(n).Int.Int64()] {
			text.WriteString(format(model) + ",")
		}
		return open + text.String() + end
	}
}

// keyed reads a dict or a set of one entry at most, so that no two keys need to differ.
func (r *inputReader) keyed(v *term.Term, t *types.Type) formatter {
	keys, table := encode.ItemsOnEntry(v), encode.TableOnEntry(v)
	key, entry, empty := term.At(keys, term.Int(0)), term.None, "set()"
	formats := []formatter{r.reader(key, t.Args[0])}
	if t.Kind != types.Set {
		entry, empty = term.Get(table, key), "{}"
		formats = append(formats, r.reader(entry, t.Args[1]))
	}
	if !t.Args[0].IsKey() || slices.ContainsFunc(formats, func(f formatter) bool { return f == nil }) {
		return nil
	}
	n := r.length(keys)
	r.facts = append(r.facts, term.Le(n, term.Int(1)),
		term.Eq(table, term.Ite(term.Eq(n, term.Int(0)), term.NoKeys, term.Put(term.NoKeys, key, entry))))
	return func(model term.Subst) string {
		if model[n] == term.Int(0) {
			return empty
		}
		var parts []string
		for _, format := range formats {
			parts = append(parts, format(model))
		}
		return "{" + strings.Join(parts, ": ") + "}"
	}
}

// optional reads a union of None and one other type.
func (r *inputReader) optional(v *term.Term, members []*types.Type) formatter {
	if len(members) != 2 || members[0].Kind != types.None {
		return nil
	}
	absent, format := term.Is(term.TagNone, v), r.reader(v, members[1])
	if format == nil {
		return nil
	}
	r.wanted = append(r.wanted, absent)
	return func(model term.Subst) string {
		if model[absent] == term.True {
			return "None"
		}
		return format(model)
	}
}
