package witness

import (
	"cmp"
	"context"
	"math"
	"slices"

	"asbefore/internal/result"
	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// This file looks for inputs on which the new version's steps grow at a higher order than the old one's. It sets the
// steps that the new one surely took against all that the old one may have taken, so that neither a builtin's early
// exit nor a library's hidden work raises an alarm.

const (
	mostModels = 3 // cases of the corpus that are scaled
	mostSeries = 3 // that are followed beyond the first two sizes
	// leastRise is how much the ratio of the two versions' steps must rise with each doubling. One order gives 2.
	leastRise = 1.6
	// leastRatio and leastSteps are for the last size. Below them, nobody would notice.
	leastRatio, leastSteps = 4, 100
)

var (
	firstSizes  = []int{12, 24}
	laterSizes  = []int{48, 96, 192}
	lesserSizes = []int{6, 3} // for code that does not finish the later ones
	scalings    = []inputs.Scaling{
		{Collections: true}, {Collections: true, Descending: true, Numbers: true}, {Numbers: true},
	}
	firstCounts, laterCounts = worker.Limits{Steps: 100_000, Seconds: 1}, worker.Limits{Steps: 800_000, Seconds: 3}
)

// series is one case at rising sizes, with the counts of those at which both versions returned the same.
type series struct {
	model  snippet.Case
	how    inputs.Scaling
	counts map[int][sides]worker.Count
	// overran means that only the new version passed the limit on steps.
	overran bool
}

func (g *series) at(size int) snippet.Case {
	c, _ := inputs.Scaled(g.model, g.how, size)
	return c
}

// rise returns the factor by which the ratio of new steps to old ones rises from half a size to that size.
func (g *series) rise(size int) float64 {
	before, measured := g.counts[size/2]
	after, finished := g.counts[size]
	if !measured || !finished {
		return 0
	}
	ratio := func(c [sides]worker.Count) float64 { return float64(c[newSide].Least+1) / float64(c[oldSide].Most+1) }
	return ratio(after) / ratio(before)
}

func (s *Search) compareGrowth(ctx context.Context) error {
	all := s.scalable()
	if err := s.measure(ctx, firstCounts, all, firstSizes...); err != nil {
		return err
	}
	promise := func(g *series) float64 {
		if g.overran {
			return leastRise
		}
		return g.rise(firstSizes[1])
	}
	all = slices.DeleteFunc(all, func(g *series) bool { return promise(g) < (1+leastRise)/2 })
	slices.SortStableFunc(all, func(a, b *series) int { return int(math.Round(promise(b)) - math.Round(promise(a))) })
	for _, g := range all[:min(len(all), mostSeries)] {
		if err := s.follow(ctx, g); err != nil || s.growth != nil {
			return err
		}
	}
	return nil
}

// scalable returns ways to scale the corpus's calls: first those that have items to go by, and then the plainest.
func (s *Search) scalable() (all []*series) {
	models := slices.DeleteFunc(slices.Clone(s.corpus.entries), func(e *entry) bool { return !e.sweepable })
	filled := func(e *entry) (count int) {
		for _, site := range e.Kids[snippet.CallAt].Sites() {
			if site.IsContainer() && len(site.Kids) > 0 || site.Is(snippet.Str) && site.Text != "" {
				count++
			}
		}
		return min(count, 2)
	}
	calls := func(e *entry) int {
		return len(slices.DeleteFunc(e.Kids[snippet.CallAt].Sites(), func(site snippet.Site) bool {
			return !site.Is(snippet.Call)
		}))
	}
	slices.SortStableFunc(models, func(a, b *entry) int {
		return cmp.Or(filled(b)-filled(a), calls(a)-calls(b), cmp.Compare(b.weight, a.weight))
	})
	seen := map[string]bool{}
	for _, e := range models {
		model := e.WithoutConsumer()
		if s.corpus.isLazy {
			model = inputs.Drained(model)
		}
		for _, how := range scalings {
			c, grew := inputs.Scaled(model, how, 1)
			if source := s.trial(c).Source; grew && !seen[source] && len(all) < mostModels*len(scalings) {
				seen[source] = true
				all = append(all, &series{model: model, how: how, counts: map[int][sides]worker.Count{}})
			}
		}
	}
	return all
}

// measure runs each series at some sizes.
func (s *Search) measure(ctx context.Context, limits worker.Limits, all []*series, sizes ...int) error {
	var trials []worker.Trial
	for _, g := range all {
		for _, size := range sizes {
			trials = append(trials, s.trial(g.at(size)))
		}
	}
	batch := s.batch
	batch.Limits = limits
	counts, err := both(ctx, s, 0, func(w *worker.Worker) ([]worker.Count, error) {
		return w.Count(ctx, batch, trials)
	})
	for i := 0; i < len(trials) && err == nil; i++ {
		g, old, next := all[i/len(sizes)], counts[oldSide][i], counts[newSide][i]
		g.overran = g.overran || old.Status == worker.Returned && next.Status == worker.Exhausted
		if old.Status == worker.Returned && next.Status == worker.Returned && old.Public == next.Public {
			g.counts[sizes[i%len(sizes)]] = [sides]worker.Count{old, next}
		}
	}
	return err
}

// follow doubles a series' size for as long as both versions finish, and judges its last three sizes.
func (s *Search) follow(ctx context.Context, g *series) error {
	last := firstSizes[0]
	for _, size := range append(firstSizes[1:], laterSizes...) {
		if _, known := g.counts[size]; !known {
			if err := s.measure(ctx, laterCounts, []*series{g}, size); err != nil {
				return err
			}
		}
		if g.rise(size) == 0 {
			break
		}
		last = size
	}
	if last < laterSizes[0] {
		if err := s.measure(ctx, firstCounts, []*series{g}, lesserSizes...); err != nil {
			return err
		}
	}
	growth := g.judge([]int{last / 4, last / 2, last})
	if growth == nil {
		return nil
	}
	// A small size is enough to tell whether such an input fits the annotations and the preconditions.
	runs, err := s.try(ctx, worker.Detailed, heavyLimits, []snippet.Case{g.at(last / 2)})
	if err == nil && runs[0].old.Status == worker.Returned && runs[0].old.Domain == worker.Inside {
		p := s.print(g.at(last), func(string) bool { return false })
		growth.Code, s.growth = p.Text(append(p.Action, p.Value)...), growth
	}
	return err
}

// judge returns the counts at three sizes, if they show a higher order.
func (g *series) judge(sizes []int) *result.Growth {
	if g.rise(sizes[1]) < leastRise || g.rise(sizes[2]) < leastRise {
		return nil
	}
	growth := &result.Growth{Sizes: sizes}
	var most, least []int
	for _, size := range sizes {
		old, next := g.counts[size][oldSide], g.counts[size][newSide]
		growth.Old.Counts, most = append(growth.Old.Counts, old.Steps), append(most, old.Most)
		growth.New.Counts, least = append(growth.New.Counts, next.Steps), append(least, next.Least)
	}
	before, after := order(growth.Old.Counts), order(growth.New.Counts)
	if order(least) <= order(most) || after <= before || least[2] < max(leastSteps, leastRatio*growth.Old.Counts[2]) {
		return nil
	}
	growth.Old.Order, growth.New.Order = orders[before], orders[after]
	return growth
}

var orders = []string{"constant", "logarithmic", "linear", "quadratic", "cubic", "more than cubic"}

// order returns the nearest of the orders for the counts at three sizes, each twice the one before. It goes by their
// differences, so that neither a constant factor nor a constant term has a say.
func order(counts []int) int {
	first, second := float64(counts[1]-counts[0]), float64(counts[2]-counts[1])
	if second <= 0 {
		return 0
	}
	power := math.Round(math.Log2(second / max(first, 1)))
	return 1 + min(max(int(power), 0), len(orders)-2)
}
