package suite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// parting is where, and in what way, the two versions of an edit first act differently in a call.
type parting struct {
	edit *Edit
	key  string
}

// partings returns those of a traced run that best explain a difference.
//
// A call that takes the same and gives something else explains most, unless a call inside it does so too. Failing
// that, a call that takes another path does, and failing that, the last that ran changed code. The first call that
// raises otherwise always counts, or a constructor that differs as meant would hide it.
// Source is what ran, if that is known. MustBlame asks for an answer even where several modules may be to blame.
func (s *Suite) partings(t *tree, run pair, source string, mustBlame bool) []parting {
	var ranked [4][]parting
	var inner []call
	var raising []parting
	for _, calls := range matchedCalls(run) {
		old, new := calls[oldSide], calls[newSide]
		hunk, way := s.divergence(old, new)
		if hunk == 0 || isUpgrade(s.probes.byNumber[old.Entry].edit) {
			continue
		}
		givesOther := old.Gives.differs(new.Gives) || old.Leaves.differs(new.Leaves) || old.Raises != new.Raises
		found := parting{s.probes.byNumber[old.Entry].edit,
			fmt.Sprint(hunk, " ", way, " ", old.Raises, ">", new.Raises)}
		holdsOne := slices.ContainsFunc(inner, func(c call) bool { return old.Start < c.Start && c.End < old.End })
		if old.Raises != new.Raises && len(raising) == 0 {
			raising = []parting{found}
		}
		rank := 3
		switch {
		case !old.Takes.differs(new.Takes) && givesOther && !holdsOne:
			rank, inner = 0, append(inner, old)
		case !old.Takes.differs(new.Takes) && way != "" && !holdsOne:
			rank = 1
		case givesOther:
			rank = 2
		}
		if rank == 3 {
			ranked[rank] = []parting{found}
		} else if !slices.Contains(ranked[rank], found) && (rank < 2 || len(ranked[rank]) == 0) {
			ranked[rank] = append(ranked[rank], found)
		}
	}
	for _, number := range run.probes() { // a file that was opened, or a def that only one version has
		one := s.probes.byNumber[number]
		isOneSided := one.edit.Name != result.ModuleEdit && !isUpgrade(one.edit) &&
			(one.edit.Versions[oldSide] == nil || one.edit.Versions[newSide] == nil)
		if isChanged(number) && isOneSided && len(ranked[2]) == 0 {
			ranked[2] = []parting{{one.edit, one.edit.id()}}
		}
	}
	// An upgrade is to blame unless it only passes on what an edit gave it.
	if found, _ := s.partingOfUpgrade(run); found.edit != nil && len(ranked[0]) == 0 {
		return []parting{found}
	}
	if best := slices.IndexFunc(ranked[:3], func(some []parting) bool { return len(some) > 0 }); best >= 0 {
		return slices.Concat(raising, ranked[best])
	}
	// No call of an edit shows anything, so the cause may be what ran on import.
	imported := slices.DeleteFunc(t.reachedBy(&answer{}), isUpgrade)
	named := slices.DeleteFunc(slices.Clone(imported), func(e *Edit) bool {
		return !slices.ContainsFunc(word.FindAllString(source, -1), func(name string) bool {
			return slices.Contains(e.Names, name)
		})
	})
	ran := slices.DeleteFunc(s.probes.editsIn(run.probes(), true), isUpgrade)
	switch {
	case len(named) > 0:
		return []parting{{named[0], ""}}
	case len(ranked[3]) > 0:
		return ranked[3]
	case len(ran) > 0:
		return []parting{{ran[0], ""}}
	case len(imported) == 1 || len(imported) > 1 && mustBlame:
		return []parting{{imported[0], ""}}
	}
	return nil
}

// matchedCalls pairs the nth call of each function in one run with that in the other, in the order of their ends.
func matchedCalls(run pair) (all [][sides]call) {
	others := map[int][]call{}
	for _, c := range run[newSide].Calls {
		others[c.Entry] = append(others[c.Entry], c)
	}
	for _, c := range run[oldSide].Calls {
		if rest := others[c.Entry]; len(rest) > 0 {
			all, others[c.Entry] = append(all, [sides]call{c, rest[0]}), rest[1:]
		}
	}
	slices.SortStableFunc(all, func(a, b [sides]call) int { return a[oldSide].End - b[oldSide].End })
	return all
}

// divergence follows two calls along their unchanged statements, until they go different ways or their variables
// differ. It returns the last hunk that ran by then, or 0, and how they part, or "" if only their ends can tell.
func (s *Suite) divergence(old, new call) (hunk int, way string) {
	if isChanged(old.Entry) {
		hunk = s.probes.byNumber[old.Entry].hunk
	}
	calls, at := [sides]call{old, new}, [sides]int{}
	for {
		var next [sides]int
		for side, c := range calls {
			for ; at[side] < len(c.Path) && isChanged(c.Path[at[side]]); at[side]++ {
				hunk = s.probes.byNumber[c.Path[at[side]]].hunk
			}
			if at[side] < len(c.Path) {
				next[side] = c.Path[at[side]]
			}
		}
		switch {
		case next[oldSide] != next[newSide]:
			return hunk, fmt.Sprint("goes to ", next)
		case next[oldSide] == 0:
			return hunk, ""
		}
		for _, name := range sortedKeys(old.States[at[oldSide]]) {
			if value, inBoth := new.States[at[newSide]][name]; inBoth && value.differs(old.States[at[oldSide]][name]) &&
				hunk != 0 {
				return hunk, "sets " + name
			}
		}
		at[oldSide], at[newSide] = at[oldSide]+1, at[newSide]+1
	}
}

// mostStating bounds the cases of one parametrized test whose partings are traced.
const mostStating = 12

// noteIntent records where a test that the change mends parts from the old version.
func (s *Suite) noteIntent(ctx context.Context, one *test) error {
	key := "stating " + one.function()
	if s.tried[key]++; s.tried[key] > mostStating {
		return nil
	}
	// It ends at its first failure on the old version, and its form with no assertions goes on to the others.
	items := []item{original(one.name)}
	forms, err := s.formsOf(ctx, one)
	if len(forms) > 0 {
		items = append(items, item{Test: one.name, Source: forms[len(forms)-1], Mode: observing, Seconds: testLimit})
	}
	for i := range items {
		items[i].Trace = tracingCalls
	}
	if err != nil {
		return err
	}
	runs, err := one.tree.compare(ctx, 0, items...)
	for _, run := range runs {
		source := items[len(items)-1].Source
		for _, p := range s.partings(one.tree, run, source, false) {
			keys := []string{p.key}
			for _, o := range run[newSide].Observations {
				keys = append(keys, raisesKey+o.Outcome.Raises)
			}
			for _, c := range run[newSide].Calls {
				keys = append(keys, raisesKey+c.Raises)
			}
			for _, name := range p.edit.Names {
				isRead := func(number int) bool { return s.probes.byNumber[number].reads(name) }
				if slices.Contains(word.FindAllString(source, -1), name) || slices.ContainsFunc(run.probes(), isRead) {
					keys = append(keys, p.edit.Path+" "+name)
				}
			}
			for _, key := range keys {
				if key != "" && s.stated[key] == "" {
					s.stated[key] = one.title()
				}
			}
		}
	}
	return err
}

// raisesKey starts the key of an exception that the new version raises in a test which states an intent.
const raisesKey = "raises "

// raisesUnstated reports whether a pinned run now ends in an exception that no such test meets.
func (s *Suite) raisesUnstated(run pair) bool {
	raises := run[newSide].Outcome.Raises
	return raises != "" && raises != run[oldSide].Outcome.Raises && s.stated[raisesKey+raises] == ""
}

// title names a test for people. One that was made from examples is named after their file.
func (t *test) title() string {
	for _, f := range t.tree.suite.layout.files[t.tree.tests] {
		if f.path == t.file() && f.origin != "" {
			return f.origin + t.name[len(f.path):]
		}
	}
	return t.name
}

// blame returns the edit of the first parting that no test states or, if each is stated, the test that states the
// first.
func (s *Suite) blame(partings []parting) (p parting, statedBy string) {
	for _, p := range partings {
		if s.stated[p.key] == "" {
			return p, ""
		}
	}
	return partings[0], s.stated[partings[0].key]
}

// statedName returns a test that states as an intent the change of a module's name which some code ends in, or "".
func (s *Suite) statedName(e *Edit, code string) string {
	code = strings.TrimSpace(code)
	for _, name := range word.FindAllString(code[strings.LastIndexByte(code, '\n')+1:], -1) {
		if by := s.stated[e.Path+" "+name]; by != "" && slices.Contains(e.Names, name) {
			return by
		}
	}
	return ""
}

// StatedBy returns the test that states as an intent what a witness of an edit shows, or "".
// The witness is a snippet that runs in a module.
func (s *Suite) StatedBy(ctx context.Context, e *Edit, module, code string) string {
	if by := s.statedName(e, code); by != "" || len(s.stated) == 0 {
		return by
	}
	t := s.trees[len(s.trees)-1]
	runs, err := t.compare(ctx, 0, item{Module: module, Source: code, Trace: tracingCalls, Seconds: testLimit})
	if !s.absorb(ctx, err) || err != nil || !runs[0].ran() {
		return ""
	}
	if partings := s.partings(t, runs[0], code, false); len(partings) > 0 {
		_, statedBy := s.blame(partings)
		return statedBy
	}
	return ""
}
