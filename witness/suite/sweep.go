package suite

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"asbefore/internal/python/pyast"
	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
)

// This file makes each of the plainest changes to a variant in turn, where chance would take long to hit the right one.

const mostSwept = 120 // changes to one variant

// sweepMore sweeps the most promising of an edit's variants that has not been swept.
func (s *Suite) sweepMore(ctx context.Context, e *Edit) error {
	if _, err := s.generator(ctx, e); err != nil {
		return err
	}
	var best *variant
	for _, v := range e.corpus {
		if !v.swept && (best == nil || s.energy(e, v) > s.energy(e, best)) {
			best = v
		}
	}
	if best == nil {
		return nil
	}
	if best.swept = true; s.programOf(best) == nil {
		return nil
	}
	m := s.newMutator(e, best)
	steps := m.plainest()
	m.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	var variants []*variant
	for _, step := range steps[:min(len(steps), mostSwept)] {
		variants = append(variants, best.child(m.with(step)))
	}
	return s.try(ctx, 2*batchTime, variants)
}

// plainest returns the steps that empty one argument, leave out one option, or change one piece of a text.
func (m *mutator) plainest() (steps []splice) {
	for _, n := range m.arguments {
		steps = append(steps, m.replace(n, "None"))
	}
	for _, call := range m.calls {
		for i := range call.Keywords() {
			at := len(call.Args()) + i
			steps = append(steps, m.withItems(call, slices.Delete(m.items(call), at, at+1)))
		}
	}
	for _, n := range m.constants {
		switch value := inputs.Scalar(n.Literal); {
		case value == nil:
		case value.Is(snippet.Str, snippet.Bytes) && len(value.Text) < mostConstant:
			for _, text := range nearTexts(value.Text) {
				steps = append(steps, m.replace(n, inputs.Literal(value.WithText(text))))
			}
		case value.Is(snippet.Int, snippet.Float):
			steps = append(steps, m.replace(n, "0"), m.replace(n, "(-"+m.text(n)+")"))
		}
	}
	for _, n := range m.displays {
		if !n.Is(pyast.Tuple) {
			steps = append(steps, m.withItems(n, nil))
		}
	}
	return steps
}

// nearTexts returns a text cut short before each mark of punctuation, without each piece, and with a number for each
// word.
func nearTexts(text string) []string {
	texts := []string{""}
	for _, at := range pieces.FindAllStringIndex(text, -1) {
		head, piece, tail := text[:at[0]], text[at[0]:at[1]], text[at[1]:]
		switch {
		case strings.TrimSpace(piece) == "":
		case unicode.IsLetter(rune(piece[0])):
			texts = append(texts, head+tail, head+"1"+tail)
		default:
			texts = append(texts, head+tail, head)
		}
	}
	return texts
}
