package witness

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"asbefore/history/runner"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/result"
	"asbefore/witness/importer"
	"asbefore/witness/worker"
)

// Import asks for the import check of one module.
type Import struct {
	// Either may be nil: an added or a deleted module. For a deleted or renamed one, the old name is imported in both
	// revisions. New.Err may be set.
	Old, New *project.Module
	// Compare also compares what importing did and left.
	Compare bool
	// Offered says which of the old module's globals users may rely on. The others never give a witness.
	// If it is nil, they are those that are not private.
	Offered func(name string) bool
	// Script also runs the module as __main__, with no arguments.
	Script bool
	// Path names a script of both revisions that is no module, to be run in place of Old and New.
	Path string
}

// ImportOutcome is what the import check found.
type ImportOutcome struct {
	// Each is "" if that side imports or does not exist, and else the cause and what to do, in one line.
	OldProblem, NewProblem string
	// Fails means that old imports and new does not, or that an added module does not, for a cause that is not the
	// environment's. Witnesses then shows it.
	Fails     bool
	Witnesses []result.Witness
	// Reason describes the first witness.
	Reason string
	// Doubt says why the two imports cannot be called alike, though both succeed and there is no witness.
	Doubt string
	Notes []string
	// Agreed counts the observations that agreed: the import itself, each name, each class member, a script's run.
	Agreed int
	// Crash is the traceback of a failure of the check's own code.
	Crash string
	// Unsteady means that the clock or a failure had a say, so that the same check may end otherwise.
	Unsteady bool
}

func runnerOptions(interpreter *python.Interpreter, unsandboxed bool) runner.Options {
	return runner.Options{
		Python: interpreter, Script: worker.Script(), Importers: importer.Scripts(), AllowUnsandboxed: unsandboxed,
	}
}

// importCheck is one call of CheckImport.
type importCheck struct {
	Import
	out      ImportOutcome
	searcher *Searcher
	session  *importer.Session // nil until something is asked
	targets  [sides]importer.Target
	name     string
	wayIn    string   // what to import first, if even the old version cannot be the first import
	missed   []string // the absent files that either version has looked for
	// mismatched means that the imports were seen to differ in a way that no snippet shows.
	mismatched bool
}

// CheckImport imports a module in both revisions, as the first import of a fresh process. An import that ctx cuts
// short has a problem. The error is only for a failure of ours.
func (s *Searcher) CheckImport(ctx context.Context, m Import) (ImportOutcome, error) {
	c := &importCheck{Import: m, searcher: s}
	root := path.Dir(m.Path)
	if module := cmp.Or(m.Old, m.New); module != nil {
		c.name, root = module.Name, module.Root
	}
	for side, revision := range s.revisions {
		c.targets[side] = importer.Target{Revision: revision, Root: root}
	}
	if m.New != nil && m.New.Name == c.name {
		c.targets[newSide].Root = m.New.Root
	}
	if m.Old == nil && m.New != nil {
		c.targets[oldSide].Revision, c.Compare, c.Script = nil, false, false
	}
	defer func() {
		if c.session != nil {
			s.importers.Give(c.session, c.targets)
		}
	}()
	err := c.run(ctx)
	if c.mismatched && len(c.out.Witnesses) == 0 {
		c.out.Agreed = 0
	}
	c.discountAbsent()
	if c.out.Crash != "" {
		c.out.Agreed, c.out.Doubt, c.out.Unsteady = 0, "the import check failed", true
	}
	c.out.Unsteady = c.out.Unsteady || ctx.Err() != nil
	if len(c.out.Witnesses) > 0 {
		c.out.Doubt = ""
	}
	for i := range c.out.Witnesses {
		if w := &c.out.Witnesses[i]; c.wayIn != "" {
			w.Setup = strings.TrimSuffix("import "+c.wayIn+"; "+w.Setup, "; ")
		}
	}
	return c.out, err
}

// discountAbsent drops the agreements and the witnesses of code that has looked for an absent file.
func (c *importCheck) discountAbsent() {
	if len(c.missed) == 0 {
		return
	}
	why := "importing reads " + c.missed[0] + ", which both sides go without"
	if len(c.out.Witnesses) > 0 {
		c.out.Doubt = why
	}
	c.out.Agreed, c.out.Witnesses, c.out.Fails, c.out.Reason = 0, nil, false, ""
	c.out.Notes = append(c.out.Notes, why)
}

func (c *importCheck) ask(ctx context.Context, seed int, request importer.Request) ([sides]importer.Answer, error) {
	request.Name = c.name
	if c.wayIn != "" {
		request.Name, request.Then = c.wayIn, c.name
	}
	if c.session == nil {
		c.session = c.searcher.importers.Take(ctx)
	}
	answers, err := c.session.Ask(ctx, c.targets, seed, request)
	c.out.Crash = cmp.Or(c.out.Crash, answers[oldSide].Crash, answers[newSide].Crash)
	c.missed = slices.Concat(c.missed, answers[oldSide].Missed, answers[newSide].Missed)
	return answers, err
}

// enter imports the module. One whose old version is caught in a cycle is reached as its users must reach it.
func (c *importCheck) enter(ctx context.Context) ([sides]importer.Answer, error) {
	if answers, known := c.importedBySearch(); known {
		c.missed = slices.Concat(answers[oldSide].Missed, answers[newSide].Missed)
		return answers, nil
	}
	first, err := c.ask(ctx, 0, importer.Request{Do: "import"})
	c.wayIn = first[oldSide].WayIn
	if err != nil || c.wayIn == "" {
		return first, err
	}
	second, err := c.ask(ctx, 0, importer.Request{Do: "import"})
	if second[oldSide].Problem != "" {
		c.wayIn = ""
		return first, err
	}
	note := fmt.Sprintf("the old %s imports only after %s, because of a cycle", c.name, c.wayIn)
	c.out.Notes = append(c.out.Notes, note)
	return second, err
}

func (c *importCheck) run(ctx context.Context) error {
	if c.name == "" {
		return c.runScript(ctx, fmt.Sprintf("runpy.run_path(%q, run_name=\"__main__\")", c.Path))
	}
	first, err := c.enter(ctx)
	if err != nil {
		return err
	}
	old, new := first[oldSide], c.failureIn(first[oldSide], first[newSide])
	c.out.OldProblem, c.out.NewProblem = old.Problem, new.Problem
	for _, supplied := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Supplied, new.Supplied)))) {
		c.out.Notes = append(c.out.Notes, fmt.Sprintf("to import %s, asbefore supplied %s", c.name, supplied))
		if c.Old != nil && old.Problem == "" && !slices.Contains(old.Supplied, supplied) {
			c.out.Doubt = "only the new version needs " + supplied
		}
	}
	switch {
	case old.Problem == "" && new.Problem != "":
		return c.confirmFailure(ctx, new)
	case old.Problem == "" && c.Compare:
		c.out.Agreed++
		if err := c.compare(ctx); err != nil {
			return err
		}
	}
	if !c.Script || old.Problem != "" {
		return nil
	}
	return c.runScript(ctx, fmt.Sprintf("runpy.run_module(%q, run_name=\"__main__\")", c.name))
}

// importedMark is the last expression of a witness that only imports.
const importedMark = `"imported"`

func (c *importCheck) confirmFailure(ctx context.Context, failure importer.Answer) error {
	if failure.Blame == importer.BlameEnvironment || c.Old == nil && failure.Blame != importer.BlameCode {
		return nil
	}
	again, err := c.ask(ctx, 1, importer.Request{Do: "import"})
	again[newSide] = c.failureIn(again[oldSide], again[newSide])
	if err != nil || again[oldSide].Problem != "" || again[newSide].Problem == "" ||
		again[newSide].Error != failure.Error || again[newSide].Blame != failure.Blame {
		c.out.Unsteady = true
		return err
	}
	w := result.Witness{
		Kind: kindNowRaises, Code: "import " + c.name + "\n" + importedMark, Old: "'imported'",
		New: "raises " + failure.Error,
	}
	if !pytoken.IsDottedName(c.name) {
		w.Code = fmt.Sprintf("import importlib\nimportlib.import_module(%q)\n%s", c.name, importedMark)
	}
	if failure.Error == "" {
		w.New = "ends the process"
	}
	cause := cmp.Or(failure.Cause, failure.Problem)
	c.out.Reason = "it no longer imports: " + cause
	switch {
	case c.Old == nil:
		w.Old, c.out.Reason = "raises ModuleNotFoundError", "it was added, and does not import: "+cause
	case c.New == nil || c.New.Name != c.name:
		w.Kind, c.out.Reason = kindSignature, "it is gone from the new version"
	}
	c.out.Fails, c.out.Witnesses = true, []result.Witness{w}
	return nil
}

func (c *importCheck) runScript(ctx context.Context, run string) error {
	code := "import runpy, sys\nsys.argv[1:], status = [], 0\ntry:\n    " + run +
		"\nexcept SystemExit as stop:\n    status = 1 if isinstance(stop.code, str) else stop.code or 0\nstatus"
	request := importer.Request{Code: code, Script: true}
	seen, err := c.replay(ctx, 0, request)
	switch old, new := seen[oldSide], seen[newSide]; {
	case err != nil:
		return err
	case old.Status != worker.Returned || !new.Status.Finished():
		const note = "run as a script with no arguments, it fails, runs long, or reaches outside the sandbox"
		c.out.Notes = append(c.out.Notes, note)
	case !seen.differs():
		c.out.Agreed++
	default:
		const reason = "run as a script, it ends otherwise or prints other text"
		_, err = c.confirm(ctx, request, result.Witness{Kind: kindEffect, Code: code}, seen, reason)
	}
	return err
}

// snippetRun is one snippet's answers from the two sides.
type snippetRun [sides]snippetAnswer

type snippetAnswer struct {
	Status                worker.Status
	Error, Shown, Printed string
}

func (r snippetRun) differs() bool { return r[oldSide] != r[newSide] }

func (c *importCheck) replay(ctx context.Context, seed int, request importer.Request) (run snippetRun, _ error) {
	request.Do = "replay"
	answers, err := c.ask(ctx, seed, request)
	for side, answer := range answers {
		run[side] = snippetAnswer{answer.Status, answer.Error, answer.Shown, answer.Printed}
		c.out.Unsteady = c.out.Unsteady || answer.Status == worker.Killed
	}
	return run, err
}

// confirm adds a witness if each side repeats itself in other interpreters.
func (c *importCheck) confirm(
	ctx context.Context, request importer.Request, w result.Witness, seen snippetRun, reason string,
) (bool, error) {
	old, new := seen[oldSide], seen[newSide]
	outcomes := [sides]string{old.Shown + old.Printed, new.Shown + new.Printed}
	if apart := c.searcher.options.Upgrades; apart != nil && apart.Incidental(outcomes, [sides][]string{}) != "" {
		return false, nil
	}
	letters := func(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }
	seeds := 1
	if slices.Equal(letters(old.Shown+old.Printed), letters(new.Shown+new.Printed)) {
		seeds = 6 // it may be the order of a set
	}
	for seed := 1; seed <= seeds; seed++ {
		if again, err := c.replay(ctx, seed, request); err != nil || again != seen {
			return false, err
		}
	}
	w.Old, w.New = old.Shown, new.Shown
	if old.Printed != new.Printed {
		w.Old += printsMark + fmt.Sprintf("%+q", old.Printed)
		w.New += printsMark + fmt.Sprintf("%+q", new.Printed)
	}
	if new.Status == worker.Raised && w.Kind != kindSignature {
		w.Kind = kindNowRaises
	}
	c.out.Witnesses, c.out.Reason = append(c.out.Witnesses, w), cmp.Or(c.out.Reason, reason)
	return true, nil
}
