package suite

import (
	"context"
	"slices"
	"strings"
	"time"

	"asbefore/internal/python/pyast"
	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
)

const (
	mostRounds     = 7
	mostReductions = 50 // in one round
	reductionTime  = 1500 * time.Millisecond
	leastToShorten = 24 // a shorter text is left as its test wrote it
)

// reduce returns a shorter def whose last expression differs in the same way.
func (s *Suite) reduce(ctx context.Context, v *variant, source string, first pair) (string, error) {
	holds := func(run pair) bool {
		for side, a := range run {
			was, is := first[side].Outcome, a.Outcome
			if was.Raises != is.Raises || was.Type != is.Type || was.Literal != is.Literal ||
				was.Incidental != is.Incidental {
				return false
			}
		}
		return differs(run)
	}
	end := time.Now().Add(reductionTime)
	for range mostRounds {
		p := s.parse(source)
		if p == nil || time.Now().After(end) {
			break
		}
		steps := p.reductions()
		items := make([]item, len(steps))
		for i, step := range steps {
			items[i] = v.with(p.with(step...), pinning)
		}
		runs, err := v.test.tree.compare(ctx, time.Until(end)+time.Millisecond, items...)
		if err != nil {
			return "", err
		}
		var good [][]splice
		for i, run := range runs {
			if holds(run) {
				good = append(good, steps[i])
			}
		}
		if len(good) == 0 {
			break
		}
		// Steps that work alone mostly work together: take as many of the largest as do.
		source, items = p.with(good[0]...), nil
		for count := len(good); count > 1; count = count * 2 / 3 {
			items = append(items, v.with(p.with(slices.Concat(good[:count]...)...), pinning))
		}
		if runs, err = v.test.tree.compare(ctx, 0, items...); err != nil {
			return "", err
		}
		if i := slices.IndexFunc(runs, holds); i >= 0 {
			source = items[i].Source
		}
	}
	return source, nil
}

// reductions returns the steps that would make a def shorter, the largest first.
func (p *program) reductions() (steps [][]splice) {
	last := p.def.Body()[len(p.def.Body())-1]
	for _, n := range p.statements {
		if n == last || n.Is(pyast.Pass) && len(p.block(n)) == 1 || p.isElif(n) {
			continue
		}
		steps = append(steps, one(p.replaceStatement(n, "")))
		if n.Is(pyast.If, pyast.With, pyast.Try) {
			steps = append(steps, one(p.replaceStatement(n, p.lines(n.Body()...))))
		}
		if others := n.OrElse(); n.Is(pyast.If) && len(others) > 0 && !p.isElif(others[0]) {
			steps = append(steps, one(p.replaceStatement(n, p.lines(others...))))
		}
		if step := p.inlined(n); step != nil {
			steps = append(steps, step)
		}
	}
	for _, n := range p.expressions {
		items := p.items(n)
		if len(items) > 4 && !n.Is(pyast.Call) {
			steps = append(steps, one(p.withItems(n, items[:len(items)/2])), one(p.withItems(n, items[len(items)/2:])))
			continue
		}
		for i := range items {
			if !n.Is(pyast.Call) || i >= len(n.Args()) || i > 0 && i == len(items)-1 {
				steps = append(steps, one(p.withItems(n, slices.Delete(slices.Clone(items), i, i+1))))
			}
		}
		if n.Is(pyast.Call) && n.Func().Is(pyast.Attribute) && n != last.Value() && !n.Func().Value().Is(pyast.Name) {
			steps = append(steps, one(p.replace(n, p.operand(n.Func().Value()))))
		}
		if value := inputs.Scalar(n.Literal); value != nil && value.Is(snippet.Str, snippet.Bytes) {
			for _, text := range shorter(value.Text) {
				steps = append(steps, one(p.replace(n, inputs.Literal(value.WithText(text)))))
			}
		}
	}
	saved := func(step []splice) (size int) {
		for _, one := range step {
			size += one.to - one.from - len(one.text)
		}
		return size
	}
	slices.SortStableFunc(steps, func(a, b []splice) int { return saved(b) - saved(a) })
	return steps[:min(len(steps), mostReductions)]
}

// inlined returns the step that puts a short value in the one place where its variable is used, if there is one.
func (p *program) inlined(n *pyast.Node) []splice {
	const mostInlined = 60
	if !n.Is(pyast.Assign) || !n.FirstTarget().Is(pyast.Name) ||
		!n.Value().Is(pyast.Constant, pyast.Name, pyast.Dict, pyast.List) ||
		len(p.text(n)) > mostInlined {
		return nil
	}
	uses := slices.DeleteFunc(slices.Clone(p.expressions), func(use *pyast.Node) bool {
		return use.ID() != n.FirstTarget().ID()
	})
	if len(uses) != 1 || uses[0].Line <= n.Line {
		return nil
	}
	return []splice{p.replaceStatement(n, ""), p.replace(uses[0], p.operand(n.Value()))}
}

// shorter returns a long text without some of its lines or, if it has few, of its words.
func shorter(text string) (all []string) {
	const mostParts = 6
	if len(text) < leastToShorten {
		return nil
	}
	parts := slices.Collect(strings.Lines(text))
	if len(parts) < 3 {
		parts = strings.SplitAfter(text, " ")
	}
	for _, size := range slices.Compact([]int{(len(parts) + 1) / 2, (len(parts) + mostParts - 1) / mostParts}) {
		for from := 0; from < len(parts) && len(parts) > 1; from += size {
			all = append(all, strings.Join(slices.Concat(parts[:from], parts[min(from+size, len(parts)):]), ""))
		}
	}
	return all
}
