package witness

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"asbefore/history/runner"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/python/pyval"
	"asbefore/witness/importer"
	"asbefore/witness/worker"
)

// This file has what a search does besides, where each side runs in an environment of its own.

// Origin says what a witness owes to the environments.
type Origin struct {
	// Modules are those whose code it ran, on either side.
	Modules []string
	// OfEdits means that the new revision shows the same in the old environment, so that no upgrade is needed for it.
	// OfUpgrades means that it behaves as the old revision there.
	OfEdits, OfUpgrades bool
	// Reason is the witness's own, which the cache does not keep with it.
	Reason string
}

// mostFollowed bounds the changed modules of packages whose lines guide the search.
const mostFollowed = 500

// follow chooses those modules. A package with compiled code is too large to gain from it.
func (s *Searcher) follow() {
	s.followed = map[string][2]string{}
	for _, u := range s.options.Upgrades.Open() {
		if !u.Compiled && len(s.followed)+len(u.Sources) <= mostFollowed {
			maps.Copy(s.followed, u.Sources)
		}
	}
}

// followedLines returns the changed lines of a module that is followed, which a worker calls <MODULE>.
func (s *Searcher) followedLines(file string) (_ changedLines, isFollowed bool) {
	paths, isFollowed := s.followed[strings.Trim(file, "<>")]
	if !isFollowed || !strings.HasPrefix(file, "<") {
		return changedLines{}, false
	}
	known, ok := s.changed.Load(file)
	if !ok {
		old, _ := os.ReadFile(paths[oldSide]) // a file that is absent has no lines
		new, _ := os.ReadFile(paths[newSide])
		known = diffLines(string(old), string(new))
		s.changed.Store(file, known)
	}
	return known.(changedLines), true
}

// confirmWithOrigin is confirm. It sets aside a difference that any two environments would show.
func (s *Search) confirmWithOrigin(ctx context.Context, d difference) (*finding, error) {
	found, err := s.confirm(ctx, d)
	upgrades := s.searcher.options.Upgrades
	if found == nil || upgrades == nil {
		return found, err
	}
	if found.trace.Reason = found.reason; d.kind == kindHang {
		return found, err
	}
	isOfOnePython := func(name string) bool {
		return upgrades.Side(oldSide).Python.IsBuiltin(name) != upgrades.Side(newSide).Python.IsBuiltin(name)
	}
	if slices.ContainsFunc(pytoken.BareNames(found.Code), isOfOnePython) { // the snippet differs by itself
		return nil, nil
	}
	asked := "__import__('asbefore_script.upgrades').upgrades.origins(" + pyval.Quote(found.Code) + ", globals())"
	runs, err := s.replay(ctx, 0, replayLimits, asked, found.Code)
	if err != nil {
		return nil, err
	}
	var messages [sides][]string
	for side, answer := range runs[0] {
		var said struct{ Modules, Messages []string }
		text, _ := hex.DecodeString(strings.Trim(answer.Shown, "'"))
		_ = json.Unmarshal(text, &said) // a side that crashes says nothing
		found.trace.Modules, messages[side] = append(found.trace.Modules, said.Modules...), said.Messages
	}
	found.trace.Modules = slices.Compact(slices.Sorted(slices.Values(found.trace.Modules)))
	if what := upgrades.Incidental([sides]string{found.Old, found.New}, messages); what != "" {
		s.incidental = fmt.Sprintf("%s can differ in %s, which does not count", s.subject.Name, what)
		s.note("%s", s.incidental)
		s.ignore(d.facts)
		return nil, nil
	}
	seen := runs[1]
	found.trace.OfUpgrades = s.searcher.control == nil
	if control, ok := s.inOldEnvironment(ctx, found.Code); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if ok {
		found.trace.OfEdits = seen.equals(replayed{seen[oldSide], control})
		found.trace.OfUpgrades = seen.equals(replayed{control, seen[newSide]})
	}
	return found, nil
}

// inOldEnvironment replays a snippet on the new revision in the old environment, if it is edited and imports there.
func (s *Search) inOldEnvironment(ctx context.Context, code string) (_ worker.Answer, ok bool) {
	if s.searcher.control == nil {
		return worker.Answer{}, false
	}
	key := worker.Key{Revision: s.searcher.control, Module: s.modules[newSide]}
	w, err := s.searcher.pool.Take(ctx, key, s.targets[newSide])
	if err != nil {
		return worker.Answer{}, false
	}
	defer s.searcher.pool.Give(w)
	answers, err := w.Replay(ctx, replayLimits, code)
	if err != nil {
		return worker.Answer{}, false
	}
	return answers[0], true
}

// onlyReworded reports whether two environments give the same categories of warning.
func (s *Search) onlyReworded(channel worker.Channel, old, new string) bool {
	categories := func(text string) string { return strings.Join(warningCategory.FindAllString(text, -1), "") }
	return s.searcher.options.Upgrades != nil && channel == worker.Warning && categories(old) != "" &&
		categories(old) == categories(new) && !s.edit.any
}

var (
	warningCategory = regexp.MustCompile(`(?m)^\w*Warning `)
	standIn         = regexp.MustCompile(`^a stand-in for (\w+),`)
	quotedModule    = regexp.MustCompile(`'(\w+)[\w.]*'`)
)

// failureIn says how the new side fails to import in its own environment, where the old side imports in its. With one
// environment, what that lacks is not the change's fault. With two it is.
func (c *importCheck) failureIn(old, new importer.Answer) importer.Answer {
	isStandIn := func(supplied string) bool { return strings.HasPrefix(supplied, "a stand-in") }
	if c.searcher.options.Upgrades == nil || c.Old == nil || slices.ContainsFunc(old.Supplied, isStandIn) {
		return new
	}
	if at := slices.IndexFunc(new.Supplied, isStandIn); at >= 0 {
		if name := standIn.FindStringSubmatch(new.Supplied[at]); name != nil {
			new.Error, new.Blame = "ModuleNotFoundError", importer.BlameCode
			new.Cause = fmt.Sprintf("%s (No module named '%s')", new.Error, name[1])
			new.Problem, new.Supplied = new.Cause, old.Supplied
		}
		return new
	}
	// The project's own extension was built for one Python, and the sandbox may refuse what a package does.
	name := quotedModule.FindStringSubmatch(new.Cause)
	isOwn := name != nil && c.searcher.options.New.Import(name[1]) != nil
	lacking := []string{"ImportError", "ModuleNotFoundError", "AttributeError", "SyntaxError"}
	if !isOwn && slices.Contains(lacking, new.Error) && slices.Equal(old.Supplied, new.Supplied) {
		new.Blame = importer.BlameCode
	}
	return new
}

// startRunners starts one for both sides or, if each has its own environment, one for each.
func (s *Searcher) startRunners(ctx context.Context) error {
	options := s.options
	for side := range sides {
		running := runnerOptions(options.Python, options.Unsandboxed)
		running.Environment = options.Environment
		if options.Upgrades != nil {
			own := options.Upgrades.Side(side)
			running.Python, running.Environment = own.Python, own.Environment
		} else if side == newSide {
			break
		}
		run, err := runner.New(ctx, running)
		if err != nil {
			s.Close()
			return err
		}
		s.runners = append(s.runners, run)
	}
	s.revisions[oldSide] = s.runners[0].Revision("old", options.Old, nil)
	s.revisions[newSide] = s.runners[len(s.runners)-1].Revision("new", options.New, s.revisions[oldSide])
	if options.Upgrades != nil {
		s.follow()
		if options.Edited {
			s.control = s.runners[0].Revision("control", options.New, s.revisions[oldSide])
		}
	}
	return nil
}
