package suite

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/python/pyval"
	"asbefore/internal/result"
)

// This file writes a witness as a test file, and confirms it.

// report asserts a sighting's old outcome, and adds the witness if that test is confirmed.
func (s *Suite) report(ctx context.Context, x *sighting) (bool, error) {
	p := s.parse(x.source)
	if p == nil {
		return false, nil
	}
	old, new := x.run[oldSide].Outcome, x.run[newSide].Outcome
	var items []item
	for _, body := range p.asserting(old, new, x.test.tree.runner) {
		items = append(items, x.with(p.withBody(body), pinning))
	}
	runs, err := x.test.tree.compare(ctx, 0, items...)
	best := slices.IndexFunc(runs, func(run pair) bool {
		return run.ran() && run[oldSide].Outcome.Raises == "" &&
			(run[newSide].Outcome.Raises != "" || run[newSide].Status == failed)
	})
	if err != nil || best < 0 {
		return false, err
	}
	code := s.tidied(p)
	if slices.ContainsFunc(x.parting.edit.Witnesses, func(w Witness) bool { return w.Code == code }) {
		return true, nil
	}
	w := Witness{Failing: x.isFailing()}
	s.noteOrigin(&w, x.run)
	w.Code, w.Old, w.New = code, old.String(), new.String()
	w.Kind, w.Reason = describe(old, new)
	if w.Intent = x.intent(); w.Intent == result.IntentTested {
		w.StatedBy = x.statedBy
	}
	expected := []string{"AssertionError", "Failed", new.Raises}
	found, err := s.confirm(ctx, x.test, items[best].Source, x.parting.edit, w, x.run[newSide].Ran,
		func(a *answer) bool {
			return a.Status == failed && slices.Contains(expected, a.Error)
		})
	if found {
		for group := range x.quotas() {
			x.parting.edit.groups[group]++
		}
	}
	return found, err
}

func (o outcome) String() string {
	if o.Raises != "" {
		return "raises " + o.Raises
	}
	return o.Shown
}

func describe(old, new outcome) (kind, reason string) {
	switch {
	case old.Raises != "" && new.Raises != "":
		return "exception", "raised " + old.Raises + ", now raises " + new.Raises
	case new.Raises != "":
		return "now-raises", "returned a value, now raises " + new.Raises
	case old.Raises != "":
		return "now-returns", "raised " + old.Raises + ", now returns a value"
	}
	return "value", "a caller gets another value"
}

// tidied returns a def's body as Python itself would write it.
func (s *Suite) tidied(p *program) string {
	if text, err := s.Projects[oldSide].Python.Unparse(p.source); err == nil {
		p = cmp.Or(s.parse(text+"\n"), p)
	}
	return strings.TrimSuffix(strings.TrimSuffix(p.lines(p.def.Body()...), "\n"), "\nNone")
}

// asserting returns bodies that pass if the last expression has its old outcome, the most readable first.
func (p *program) asserting(old, new outcome, runner string) (bodies []string) {
	body := p.def.Body()
	last := body[len(body)-1]
	if old.Raises != "" {
		from := max(slices.IndexFunc(body, func(n *pyast.Node) bool { return n.EndLine >= old.Line }), 0)
		before, raising := p.lines(body[:from]...), indent(p.lines(body[from]), 4)
		name := old.Raises[strings.LastIndexByte(old.Raises, '.')+1:]
		if imports := "import pytest\n"; runner == "pytest" && name == old.Raises {
			if old.Module != "builtins" {
				imports += "from " + old.Module + " import " + name + "\n"
			}
			bodies = append(bodies, imports+before+"with pytest.raises("+name+"):\n"+raising)
		}
		raised := p.fresh("raised")
		return append(bodies, before+raised+" = None\ntry:\n"+raising+"except (Exception, SystemExit) as error:\n    "+
			raised+" = error\nassert type("+raised+").__name__ == "+pyval.Quote(name)+"\n")
	}
	before, value := p.lines(body[:len(body)-1]...), p.operand(last.Value())
	switch {
	case value == "None":
		return []string{before}
	case !old.Literal:
		return []string{before + "assert " + value + " is not None\n", before + value + "\n"}
	case old.Type == "bool" || old.Type == "NoneType":
		return []string{before + "assert " + value + " is " + old.Shown + "\n"}
	}
	bodies = []string{
		before + "assert " + value + " == " + old.Shown + "\n",
		before + "assert repr(" + value + ") == " + pyval.Quote(old.Shown) + "\n",
	}
	if new.Type != old.Type {
		bodies = append(bodies, before+"assert type("+value+") is "+old.Type+"\n")
	}
	return bodies
}

// hangSeconds is how long a witness of a hang waits.
const hangSeconds = 5

// reportHang reports a variant that the old version finishes at once, and the new does not in a hundred times as long.
func (s *Suite) reportHang(ctx context.Context, v *variant, run pair) error {
	edits := s.probes.editsIn(run[newSide].Ran, true)
	if len(edits) == 0 && v.test.failing {
		edits = v.test.tree.reachedBy(run[oldSide])
	}
	isQuick := run[oldSide].Seconds*100 < hangSeconds || v.test.failing
	if len(edits) == 0 || !edits[0].Wanted || !isQuick || edits[0].groups["hang"] > 1 || s.programOf(v) == nil ||
		slices.ContainsFunc(run[oldSide].Observations, isIncidental) {
		return nil
	}
	e, p := edits[0], v.program
	e.groups["hang"]++
	again := v.item(observing)
	again.Alone, again.Seconds = true, testLimit/2
	if run[newSide].Seconds == 0 && v.parent != nil { // its first limit was short
		if answers, err := v.test.tree.run(ctx, newSide, 0, again); err != nil || answers[0].Status != hung {
			e.groups["hang"]--
			return err
		}
	}
	body := ""
	for _, statement := range p.def.Body() {
		raises := func(o observation) bool { return o.Place == place(statement) && o.Outcome.Raises != "" }
		if slices.ContainsFunc(run[oldSide].Observations, raises) {
			body += "try:\n" + indent(p.lines(statement), 4) + "except Exception:\n    pass\n"
		} else {
			body += p.lines(statement)
		}
	}
	w := Witness{Failing: v.test.failing && v.parent == nil}
	w.Reason = "finished, and now does not"
	w.Kind, w.Code, w.Old, w.New = "hang", s.tidied(p), "finishes", "does not finish"
	source := p.withBody(fmt.Sprintf("import signal\nsignal.alarm(%d)\n%ssignal.alarm(0)\n", hangSeconds, body))
	found, err := s.confirm(ctx, v.test, source, e, w, run[newSide].Ran, func(a *answer) bool {
		return a.Status == hung || a.Status == ended
	})
	if found {
		e.groups["hang"]++
	}
	return err
}

// reportWhole reports a test that the change breaks as it stands, since no part of it shows the difference.
func (s *Suite) reportWhole(ctx context.Context, one *test) error {
	var items []item
	for seed := range 3 {
		items = append(items, item{Test: one.name, Seconds: testLimit, Alone: true, Seed: seed + 1})
	}
	items[0].Trace = tracingCalls
	if one.first.Status == hung {
		items = items[:1]
	}
	runs, err := one.tree.compare(ctx, 0, items...)
	if err != nil || slices.ContainsFunc(runs, func(run pair) bool {
		return run[oldSide].Status != passed || run[newSide].Status != one.first.Status
	}) {
		return err
	}
	partings := s.partings(one.tree, runs[0], "", true)
	if s.failsByItself(one, runs[0], partings) || len(partings) == 0 || !partings[0].edit.Wanted {
		return nil
	}
	w := Witness{Failing: true}
	s.noteOrigin(&w, runs[0])
	w.Reason = "breaks the test " + one.title()
	w.Kind, w.Code, w.Old, w.New = "value", "# "+one.title(), "passes", "fails"
	if failure := one.first.Error; failure != "" && failure != "AssertionError" && failure != "Failed" {
		w.Kind, w.New = "now-raises", "raises "+failure
	} else if one.first.Status == hung {
		w.Kind, w.New = "hang", "does not finish"
	}
	_, err = s.confirm(ctx, one, "", partings[0].edit, w, runs[0][newSide].Ran, func(a *answer) bool {
		return a.Status != passed && a.Status != "skipped"
	})
	return err
}

// confirm writes a def, or with none the test as it stands, as a file in the old revision's tests. It adds the witness
// if that passes on the old version and fails as expected on the new, each time.
func (s *Suite) confirm(
	ctx context.Context, from *test, source string, e *Edit, w Witness, ran []int, isExpected func(*answer) bool,
) (bool, error) {
	stem := strings.ToLower(strings.Trim(notInAName.ReplaceAllString(e.Name, "_"), "_"))
	if e.Name == result.ModuleEdit || e.Name == result.FileEdit || isUpgrade(e) {
		stem = notInAName.ReplaceAllString(strings.TrimSuffix(path.Base(e.Path), ".py"), "_")
	}
	name := "test_" + strings.Trim(stem, "_") + "_as_before"
	written, err := from.tree.ask(ctx, from.tree.tests,
		map[string]any{"do": "write", "test": from.name, "source": source, "name": name})
	if err != nil || written.Text == "" {
		return false, err
	}
	if word := s.forbiddenName(e, &w, written.Text); word != "" {
		e.note("a test shows a difference, but only through the private name %s", word)
		return false, nil
	}
	if s.names[name]++; s.names[name] > 1 {
		name += fmt.Sprint("_", s.names[name])
	}
	w.Test = &result.Test{Path: path.Join(s.folderFor(from.file()), name+".py"), Text: written.Text}
	if confirmed, err := s.Replay(ctx, w.Test, isExpected); err != nil || !confirmed {
		return false, err
	}
	for _, number := range ran {
		if one := s.probes.byNumber[number]; one.edit == e && isChanged(number) && one.line[0] > 0 {
			w.Lines = append(w.Lines, one.line[0])
		}
	}
	if source == "" {
		w.Code = written.Code
	} else if written.Plain && w.Kind != "hang" {
		w.Snippet = written.Prelude + w.Code
	}
	e.Witnesses, e.stale = append(e.Witnesses, w), 0
	rank := func(w Witness) int {
		return slices.Index([]bool{w.Failing, w.Intent == "" && !w.Direct, w.Intent == "", true}, true)
	}
	slices.SortStableFunc(e.Witnesses, func(a, b Witness) int { return rank(a) - rank(b) })
	return true, nil
}

// Replay reports whether a test passes on the old version, and ends as expected on the new, twice each.
func (s *Suite) Replay(ctx context.Context, file *result.Test, isExpected func(*answer) bool) (bool, error) {
	t := s.confirmer
	if err := t.open(ctx); err != nil {
		return false, err
	}
	for seed := range 2 {
		check := map[string]any{"path": file.Path, "text": file.Text, "seed": seed + 3, "seconds": 2 * hangSeconds}
		replies, err := both(t, func(side int) (*reply, error) {
			return t.ask(ctx, side, map[string]any{"do": "check", "items": []any{check}})
		})
		if err != nil {
			return false, err
		}
		old, new := replies[oldSide].Answers[0], replies[newSide].Answers[0]
		if old.Status != passed || !isExpected(new) || old.Unfair || new.Unfair {
			return false, nil
		}
		if new.Status == hung || new.Status == ended { // it has been seen to several times, at length
			break
		}
	}
	return true, nil
}

// folderFor returns the nearest folder to a test's own that both revisions have.
func (s *Suite) folderFor(file string) string {
	folder := path.Dir(file)
	for folder != "." && slices.ContainsFunc(s.Projects[:], func(p *project.Project) bool {
		_, err := fs.Stat(p.FS, folder)
		return err != nil
	}) {
		folder = path.Dir(folder)
	}
	return folder
}

var word = regexp.MustCompile(`\w+`)

// forbiddenName returns a private name in a test that makes its difference none that callers could see, or "".
// A test may use the edit's own name, which makes the witness direct, and private code that the change leaves alone.
func (s *Suite) forbiddenName(e *Edit, w *Witness, text string) string {
	if w.Failing {
		return ""
	}
	own := word.FindAllString(e.Name+" "+e.Path, -1)
	last := w.Code[strings.LastIndexByte(w.Code, '\n')+1:]
	for _, name := range word.FindAllString(text, -1) {
		if !slices.ContainsFunc(s.Projects[:], func(p *project.Project) bool { return isPrivateWord(p, name) }) {
			continue
		}
		tokens := pytoken.Code(last)
		isShown := slices.ContainsFunc(tokens, func(t pytoken.Token) bool {
			return t.Text == name && t.At > 0 && last[t.At-1] == '.' && !strings.HasPrefix(last[t.End():], "(")
		})
		switch {
		case slices.Contains(own, name):
			w.Direct = true
		case isShown || s.isTouched(name):
			return name
		}
	}
	return ""
}

// isTouched reports whether a name is in a changed line, or is an edit's.
func (s *Suite) isTouched(name string) bool {
	if slices.ContainsFunc(s.Projects[:], func(p *project.Project) bool { return !isPrivateWord(p, name) }) {
		return true
	}
	for number, one := range s.probes.byNumber {
		mentions := func(n *pyast.Node) bool {
			return n.Any(func(part *pyast.Node) bool { return part.LastName() == name })
		}
		isOwn := slices.Contains(strings.Split(one.edit.Name, "."), name)
		if isOwn || isChanged(number) && slices.ContainsFunc(one.node[:],
			func(n *pyast.Node) bool { return n != nil && mentions(n) }) {
			return true
		}
	}
	return false
}
