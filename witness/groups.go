package witness

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"asbefore/internal/result"
	"asbefore/witness/worker"
)

// This file decides whether a difference is one that has a witness already. Two are the same if their runs part at the
// same place and in the same way. The place is the changed line whose runs most often differ, and the first line after
// a change that only one version runs. A changed line is taken to make one difference, so that a slip gets few
// witnesses however many inputs show it.

const (
	mostWitnesses = 6 // of one callable
	// mostTogether bounds the witnesses for things that differ in one and the same run.
	mostTogether = 3
	// clearlyMore is by how much the share of a line's runs that differ must exceed another's to be a cause of its own.
	clearlyMore = 0.25
)

// mark is a line of one version.
type mark struct {
	side int
	Place
}

// tally counts the inputs that ran a changed line.
type tally struct{ agreed, differed int }

// group is where and how the two runs of a witness part.
type group struct {
	way     string
	ways    []string // of all that differed in its run
	manner  manner
	changed []mark // the changed lines that ran
	forks   []mark
}

func (s *Search) groupOf(d difference) group {
	g := group{way: d.way(), manner: d.facts[0].manner(), changed: s.changedMarks(d.run), forks: s.forks(d.run)}
	for _, aspect := range s.aspects(s.judge(d.run)) {
		if aspect.relevance != nothing {
			g.ways = append(g.ways, aspect.way())
		}
	}
	return g
}

func (r run) answer(side int) *worker.Answer { return [sides]*worker.Answer{r.old, r.new}[side] }

func (r run) ran(m mark) bool { return slices.Contains(r.answer(m.side).Lines[m.Path], m.Line) }

func (s *Search) changedMarks(r run) (marks []mark) {
	for side := range sides {
		for _, place := range places(s.changedRun(side, r.answer(side))) {
			marks = append(marks, mark{side, place})
		}
	}
	return marks
}

// breadth returns how many changed lines some marks hold, in the version that has more.
func breadth(marks []mark) int {
	var counts [sides]int
	for _, m := range marks {
		counts[m.side]++
	}
	return max(counts[oldSide], counts[newSide])
}

// forks returns, for each version, the unchanged line that only it ran and that follows a changed line most closely.
func (s *Search) forks(r run) (found []mark) {
	type kept struct {
		mark
		distance int
	}
	var ran [sides]map[Place]kept // by file, and by number among its unchanged lines
	for side := range sides {
		ran[side] = map[Place]kept{}
		for path, lines := range r.answer(side).Lines {
			changed, file := s.changedIn(side, path), path
			if path == s.targets[side].Path && s.member == "" {
				file = s.targets[oldSide].Path
			}
			at, unchanged, lastChange := 0, 0, math.MinInt32
			for _, line := range lines {
				for ; at < line; at++ {
					if !changed[at+1] {
						unchanged++
					}
				}
				if changed[line] {
					lastChange = line
				} else {
					ran[side][Place{file, unchanged}] = kept{mark{side, Place{path, line}}, line - lastChange}
				}
			}
		}
	}
	for side := range sides {
		only := maps.Clone(ran[side])
		maps.DeleteFunc(only, func(at Place, _ kept) bool { return ran[1-side][at].Line > 0 })
		if len(only) > 0 {
			found = append(found, slices.MinFunc(slices.Collect(maps.Values(only)), func(a, b kept) int {
				return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.Path, b.Path), a.Line-b.Line)
			}).mark)
		}
	}
	return found
}

// count adds a run to the tallies of the changed lines that it is known to have run.
func (s *Search) count(r run) {
	if r.old.Incidental || !r.new.Status.Finished() {
		return
	}
	for _, m := range s.changedMarks(r) {
		t := s.tallies[m]
		if r.old.Public == r.new.Public {
			t.agreed++
		} else {
			t.differed++
		}
		s.tallies[m] = t
	}
}

// suspicion returns the share of a line's runs that differed, lowered while there are few.
func (s *Search) suspicion(m mark) float64 {
	t := s.tallies[m]
	return float64(t.differed) / float64(t.differed+t.agreed+1)
}

// sharesCause reports whether a run has the changed line that is most to blame for a group, and no other that is
// clearly more so.
func (s *Search) sharesCause(g group, changed []mark) bool {
	most := 0.0
	for _, m := range g.changed {
		most = max(most, s.suspicion(m))
	}
	isBlamed := func(m mark) bool { return s.suspicion(m) == most && slices.Contains(g.changed, m) }
	isRival := func(m mark) bool { return s.suspicion(m) > most+clearlyMore }
	return (len(g.changed) == 0 || slices.ContainsFunc(changed, isBlamed)) && !slices.ContainsFunc(changed, isRival)
}

// explaining returns the index of the finding that accounts for a difference, or -1.
func (s *Search) explaining(d difference) int {
	class := d.class()
	ofClass := func(f finding) bool { return f.class == class && f.widens == d.widens() }
	first := slices.IndexFunc(s.found, ofClass)
	switch {
	case first < 0 && (!d.secondary || d.widens()):
		return -1
	case first >= 0 && (d.widens() || d.facts[0].key.Channel == "" && d.facts[0].channel != outcomeChannel ||
		d.relevance != reportable || s.found[first].relevance != reportable):
		return first // one of these is enough
	}
	changed, way, manner := s.changedMarks(d.run), d.way(), d.facts[0].manner()
	var related []int
	peers, seenBefore, seenTogether := 0, false, false
	for i, f := range s.found {
		if f.relevance != reportable || f.trace.Direct != d.private || f.widens {
			continue
		}
		peers++
		if !d.secondary && f.class != class || !s.sharesCause(f.group, changed) {
			continue
		}
		missesFork := slices.ContainsFunc(f.forks, func(m mark) bool { return !d.ran(m) })
		if f.way == way && f.manner&^manner == 0 && !missesFork && (len(f.forks) > 0 || len(s.forks(d.run)) == 0) {
			return i
		}
		related = append(related, i)
		seenBefore = seenBefore || f.way == way
		seenTogether = seenTogether || slices.Contains(f.ways, way)
	}
	room := max(breadth(changed), 1)
	switch {
	case seenBefore || seenTogether:
		room = min(room, mostTogether)
	case !d.secondary: // even one line may differ in two ways, such as in what it accepts and in what it refuses
		room++
	}
	switch {
	case len(related) >= room:
		return related[max(slices.IndexFunc(related, func(i int) bool { return s.found[i].way == way }), 0)]
	case peers >= mostWitnesses:
		return first
	}
	return -1
}

// widens reports whether, to judge by its trial, the new version only accepts more or has another attribute.
func (d *difference) widens() bool { return d.kind == kindNowReturns || d.facts[0].added }

// intentOf returns the intent that a confirmed snippet shows by itself.
func intentOf(d difference, seen replayed) result.Intent {
	old, new := seen[oldSide], seen[newSide]
	first := d.facts[0]
	lazily := first.channel == worker.Value && d.new.Status == worker.Returned && d.old.RaisesLazily()
	if old.Status == worker.Raised && new.Status == worker.Returned &&
		(d.kind == kindNowReturns || lazily || first.added && old.Error == "AttributeError") {
		return result.IntentWidened
	}
	return ""
}

// unexplained reports whether the edit has several lines, and one of them has been run by too few inputs. An input
// that differs in a known way tells less than one that agrees.
func (s *Search) unexplained() bool {
	if s.verifying != nil || s.stopped || !s.isBroad() {
		return false
	}
	for side, lines := range s.edit.lines {
		for _, line := range lines {
			if t := s.tallies[mark{side, Place{s.targets[side].Path, line}}]; t.agreed+t.differed/4 < s.budget.tried {
				return true
			}
		}
	}
	return false
}

// isBroad reports whether several lines of a callable that both versions have were edited.
func (s *Search) isBroad() bool {
	return s.old != nil && s.new != nil && max(len(s.edit.lines[oldSide]), len(s.edit.lines[newSide])) > 1
}

// settled reports whether there is a witness, and no reason to look hard for another.
func (s *Search) settled() bool { return s.refuted() && !s.unexplained() }

// trim drops the least readable witnesses beyond mostWitnesses, but leaves one of each class.
func (f *findings) trim() {
	ranked := slices.DeleteFunc(f.ranked(), func(one finding) bool { return one.relevance != reportable })
	for at := len(ranked) - 1; at > 0 && len(ranked) > mostWitnesses; at-- {
		last := ranked[at]
		if slices.ContainsFunc(ranked[:at], func(other finding) bool { return other.class == last.class }) {
			f.found = slices.DeleteFunc(f.found, func(other finding) bool { return other.Code == last.Code })
			ranked = slices.Delete(ranked, at, at+1)
		}
	}
}
