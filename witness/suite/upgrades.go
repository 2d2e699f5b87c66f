package suite

import (
	"slices"

	"asbefore/internal/result"
)

// This file has the edit that stands for the upgrades. A test may differ by itself between two environments, as when it
// calls a package directly. So a difference counts only where a function of the project took the same and gave
// something else.

func isUpgrade(e *Edit) bool { return e.Name == result.UpgradeEdit }

// EditsInUpgrades is how many edits the upgrades count as, in the time that they get.
const EditsInUpgrades = 4

// mostProbedUsers is how many of its readers have their statements probed, which guides the variants.
const mostProbedUsers = 200

// addUsers probes the readers that no other edit does.
func (p *probes) addUsers(e *Edit) {
	e.Entered = map[string]bool{}
	for at, reader := range e.Readers {
		own := reader[newSide]
		switch file := p.files[newSide][own.Module.Path]; {
		case file != nil && file.Entries[own.Node.Line] != 0:
			continue
		case at < mostProbedUsers:
			p.addCallable(e, reader)
		default:
			p.hunks++
			p.addEntry(e, reader, true)
		}
		p.byNumber[p.in(newSide, own).Entries[own.Node.Line]].reader = own
	}
}

// countTest records that a test ran the probe.
func (p *probe) countTest() {
	if p.tests++; p.tests == 1 && p.reader != nil && isUpgrade(p.edit) {
		p.edit.Entered[p.reader.String()] = true
	}
}

// partingOfUpgrade returns the first call to end, of a reader of the upgrades, that took the same and gave something
// else. One that raises otherwise comes before the rest. The parting has no edit if there is none.
func (s *Suite) partingOfUpgrade(run pair) (parting, [sides]call) {
	all := matchedCalls(run)
	raising := slices.DeleteFunc(slices.Clone(all), func(c [sides]call) bool {
		return c[oldSide].Raises == c[newSide].Raises
	})
	for _, calls := range append(raising, all...) {
		old, new := calls[oldSide], calls[newSide]
		entry := s.probes.byNumber[old.Entry]
		// A package's own state may be held in another form.
		givesOther := old.Gives[""] != new.Gives[""] || old.Leaves[""] != new.Leaves[""] || old.Raises != new.Raises
		if isUpgrade(entry.edit) && entry.reader != nil && old.Takes[""] == new.Takes[""] && givesOther {
			return parting{entry.edit, entry.reader.String() + " " + old.Raises + ">" + new.Raises}, calls
		}
	}
	return parting{}, [sides]call{}
}

// noteOrigin says where a traced run met an upgrade, if it did.
func (s *Suite) noteOrigin(w *Witness, run pair) {
	if found, calls := s.partingOfUpgrade(run); found.edit != nil {
		w.Through = s.probes.byNumber[calls[oldSide].Entry].reader.String()
		w.Modules = slices.Concat(calls[oldSide].Modules, calls[newSide].Modules)
	}
}

// isIncidental reports whether a pinned run differs only as any two environments would.
func (s *Suite) isIncidental(run pair, e *Edit) bool {
	if s.Upgrades == nil {
		return false
	}
	old, new := run[oldSide], run[newSide]
	what := s.Upgrades.Incidental([sides]string{old.Outcome.String(), new.Outcome.String()},
		[sides][]string{old.Messages, new.Messages})
	if what != "" {
		e.note("a test differs in %s, which does not count", what)
	}
	return what != ""
}

// failsByItself reports whether a test may fail in the new environment for a cause that is not the project's code.
// It then says so in the summary.
func (s *Suite) failsByItself(one *test, run pair, partings []parting) bool {
	const only = "%s passes only in the old environment, "
	switch old, new := run[oldSide].Messages, run[newSide].Messages; {
	case s.Upgrades == nil:
		return false
	case len(partings) == 0:
		s.problem(only+"though the project's code was not seen to differ in it", one.title())
	case s.Upgrades.PythonDiffers() && len(old) == len(new) && !slices.Equal(old, new):
		s.problem(only+"where Python words an error otherwise", one.title())
	default:
		return false
	}
	return true
}
