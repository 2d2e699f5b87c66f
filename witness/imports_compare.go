package witness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/result"
	"asbefore/witness/importer"
	"asbefore/witness/worker"
)

const (
	mostImportWitnesses = 3
	mostImportReplays   = 30
)

// mismatch is an observation that the two revisions do not share.
type mismatch struct {
	importer.Observation
	unpaired bool // one revision lacks it, which only running its code can judge
}

// compare looks for witnesses among the observations that differ, and differ alike in another interpreter.
func (c *importCheck) compare(ctx context.Context) error {
	first, ok, err := c.observe(ctx, 0)
	if !ok {
		return err
	}
	found, agreed := c.mismatches(first)
	c.out.Agreed += agreed
	if len(found) == 0 {
		return nil
	}
	second, ok, err := c.observe(ctx, 1)
	if !ok {
		return err
	}
	for side := range sides {
		once, again := byKey(first[side]), byKey(second[side])
		found = slices.DeleteFunc(found, func(m mismatch) bool { return once[m.Key].Seen != again[m.Key].Seen })
	}
	slices.SortStableFunc(found, func(a, b mismatch) int { return cmp.Compare(a.rank(), b.rank()) })
	shown, replays, doubt := map[string]bool{}, 0, c.out.Doubt
	for _, m := range found {
		about := cmp.Or(m.Name, m.Subject)
		if shown[about] || shown[m.Subject] || len(c.out.Witnesses) == mostImportWitnesses {
			continue
		}
		replays++
		if replays > mostImportReplays {
			c.out.Doubt = m.Subject + " may differ, among too many others to try"
			break
		}
		ok, err := c.show(ctx, m)
		if err != nil {
			return err
		}
		shown[about], shown[m.Subject] = ok, ok
	}
	c.mismatched = c.out.Doubt != doubt
	return nil
}

func (c *importCheck) observe(ctx context.Context, seed int) (answers [sides]importer.Answer, ok bool, err error) {
	answers, err = c.ask(ctx, seed, importer.Request{Do: "observe"})
	ok = err == nil && answers[oldSide].Status == worker.Returned && answers[newSide].Status == worker.Returned
	if !ok {
		c.out.Doubt, c.out.Unsteady = "reading the imported module did not finish", true
	}
	return answers, ok, err
}

func byKey(answer importer.Answer) map[string]importer.Observation {
	all := map[string]importer.Observation{}
	for _, o := range answer.Observations {
		all[o.Key] = o
	}
	return all
}

func (c *importCheck) mismatches(answers [sides]importer.Answer) (found []mismatch, agreed int) {
	olds, news := byKey(answers[oldSide]), byKey(answers[newSide])
	// An import that starts again for a stand-in repeats its effects.
	fair := slices.Equal(answers[oldSide].Supplied, answers[newSide].Supplied)
	counted := map[string]bool{}
	for _, old := range answers[oldSide].Observations {
		new, paired := news[old.Key]
		// A method or a property is compared as an edit of its own, and so is data that has become one.
		isCode := old.Sort == importer.Code ||
			old.Sort == importer.Data && news[old.Module+" "+old.Subject].Sort == importer.Code
		switch {
		case !c.concerns(old, new, answers) || old.Sort == importer.Setting && !fair:
		case !paired && !isCode:
			found = append(found, mismatch{old, true})
		case paired && conflict(old, new, answers):
			if new.Sort == importer.Data {
				old.Code, old.Sort = new.Code, new.Sort
			}
			for _, code := range new.Code { // only the version that has an effect knows how to show it
				if new.Sort == importer.Effect && !slices.Contains(old.Code, code) {
					old.Code = append(old.Code, code)
				}
			}
			found = append(found, mismatch{old, false})
		case old.Module == c.name:
			counted[old.Subject] = true
		}
	}
	for _, new := range answers[newSide].Observations {
		if _, paired := olds[new.Key]; !paired && new.Sort == importer.Setting && fair {
			found = append(found, mismatch{new, true})
		}
	}
	return found, len(counted)
}

// concerns reports whether users may rely on an observation, and a difference in it may be this module's doing.
func (c *importCheck) concerns(old, new importer.Observation, answers [sides]importer.Answer) bool {
	switch {
	case old.File != "":
		before, _ := c.searcher.options.Old.Source(old.File)
		after, _ := c.searcher.options.New.Source(old.File)
		return before == after && slices.Contains(answers[newSide].Loaded, old.Module) &&
			(old.Near || new.Near || !slices.Equal(answers[oldSide].Loaded, answers[newSide].Loaded))
	case old.Name == "":
		return true
	case c.Offered == nil:
		return !project.IsPrivate(old.Name)
	}
	return c.Offered(old.Name)
}

// conflict reports whether two observations of one thing differ in a way that counts.
func conflict(old, new importer.Observation, answers [sides]importer.Answer) bool {
	if old.Sort != new.Sort {
		sorts := []importer.Sort{old.Sort, new.Sort}
		return slices.Contains(sorts, importer.Data) && !slices.Contains(sorts, importer.Code)
	}
	switch old.Sort {
	case importer.Effect:
		return old.Seen != new.Seen && old.Share != new.Share
	case importer.Prefix:
		return old.Seen != "" && !strings.HasPrefix(new.Seen+" ", old.Seen+" ")
	case importer.Order:
		names := strings.Fields(old.Seen)
		isAdded := func(name string) bool { return !slices.Contains(names, name) }
		kept := slices.DeleteFunc(strings.Fields(new.Seen), isAdded)
		return !slices.Equal(names, kept)
	case importer.Own:
		// What was renamed or moved is still the same thing. Two that both revisions define are not.
		apart := func(title string, other int) bool {
			_, name, _ := strings.Cut(title, ":")
			isPublic := !slices.ContainsFunc(strings.Split(name, "."), project.IsPrivate)
			return isPublic && slices.Contains(answers[other].Defined, title)
		}
		return old.Seen != new.Seen && apart(old.Seen, newSide) && apart(new.Seen, oldSide)
	}
	return old.Seen != new.Seen
}

// rank puts the plainest first. A digest stands for a long value.
func (m mismatch) rank() int {
	rank := len(m.Subject)
	if !m.unpaired {
		rank += (len(m.Code[0]) + len(m.Seen)) / 2
	}
	if m.File != "" || m.Module == "" && m.Name != "" { // another module's, or what a star import gives
		rank += 1000
	}
	return rank
}

// show adds a witness for a mismatch, if one of its snippets shows it.
func (c *importCheck) show(ctx context.Context, m mismatch) (bool, error) {
	for _, code := range m.Code {
		w, reason := c.draft(m, code)
		request := importer.Request{Code: w.Code, Reimports: m.Sort == importer.Effect}
		seen, err := c.replay(ctx, 0, request)
		if err != nil {
			return false, err
		}
		old, new := seen[oldSide], seen[newSide]
		if old.Status != worker.Returned || !new.Status.Finished() {
			c.out.Doubt = "cannot compare " + m.Subject
			continue
		}
		// An object that a module's __getattr__ now gives, say, need only be there.
		byValue := !m.unpaired || slices.Contains([]importer.Sort{importer.Data, importer.Setting}, m.Sort)
		if m.unpaired && new.Status == worker.Returned && (!byValue || old.Shown == new.Shown) {
			return false, nil
		}
		if !seen.differs() {
			c.out.Doubt = m.Subject + " differs, and no snippet shows it"
			continue
		}
		if new.Status == worker.Raised {
			reason = m.Subject + " now " + new.Shown
			if m.Module != "" && m.Subject == m.Name && new.Error == "ImportError" {
				w.Kind, reason = kindSignature, m.Name+" is gone from the new version"
			} else if m.Module != "" {
				reason = w.Code[strings.LastIndexByte(w.Code, '\n')+1:] + " now " + new.Shown
			}
		}
		return c.confirm(ctx, request, w, seen, reason)
	}
	return false, nil
}

func (c *importCheck) draft(m mismatch, code string) (w result.Witness, reason string) {
	w, reason = result.Witness{Kind: kindValue, Code: code}, m.Subject+" differs"
	if m.unpaired && (m.Sort == importer.Own || m.Sort == importer.Outside || m.Sort == importer.Exists) {
		w.Code = "callable(" + m.Subject + ")" // whatever it now is, it has no address to show
	}
	imports := fmt.Sprintf("from %s import %s", m.Module, m.Name)
	switch {
	case m.Sort == importer.Effect || m.Sort == importer.Setting:
		w.Kind, reason = kindEffect, "there is a change in "+m.Subject
		w.Setup = "import " + c.name
		if !pytoken.IsDottedName(c.name) {
			w.Setup = "# After importing " + c.Old.Path + ":"
		}
	case m.Module == "":
		reason = m.Subject + " no longer gives " + m.Name
	case m.File != "":
		w.Kind, reason = kindState, fmt.Sprintf("importing it leaves %s.%s in another state", m.Module, m.Name)
		w.Setup, w.Code = "import "+c.name, imports+"\n"+w.Code
	case !pytoken.IsDottedName(m.Module):
		w.Setup = "# In the namespace of " + c.Old.Path + ":"
	case m.unpaired:
		w.Code = imports + "\n" + w.Code
	default:
		w.Setup = imports
	}
	return w, reason
}
