package witness

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pytoken"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// relevance says whether a difference may be reported and, if not, why. A later one is better.
type relevance int

const (
	nothing     relevance = iota
	wrongType             // the old version failed on an untyped argument of a type that it was never meant for
	misuse                // both refuse a made-up call of a private callable, the new one by an assertion
	inSetup               // the versions differed before the call
	inCaller              // it arose in a caller of the target
	privateOnly           // only private state differs, so far
	caveat                // the input is just outside the domain, as an int is for a float
	reportable            // it is a witness, once fresh processes confirm it
)

// The channels that only a comparison of two runs has.
const (
	hangChannel    worker.Channel = "hang"
	outcomeChannel worker.Channel = "outcome"      // one returns and the other raises, or they raise different classes
	callsChannel   worker.Channel = "calls"        // the calls that a callback recorded
	ending         worker.Channel = "ending"       // the new version exits or crashes, and so shows nothing else
	refusalChannel worker.Channel = "precondition" // the new version's precondition refuses the call
)

// channels are in the order in which a reader would want their facts shown.
var channels = []worker.Channel{
	hangChannel, outcomeChannel, worker.Value, worker.ErrorValue, worker.ErrorBases, worker.State, worker.Global,
	worker.Shared, callsChannel, worker.Stdout, worker.Stderr, worker.Log, worker.Warning, worker.WarningFrame,
	worker.Files, worker.Environ, worker.PrivateState,
}

// The kinds of witness, as reports name them.
const (
	kindValue      = "value"
	kindException  = "exception"
	kindNowRaises  = "now-raises"
	kindNowReturns = "now-returns"
	kindState      = "state"
	kindEffect     = "effect"
	kindSignature  = "signature"
	kindHang       = "hang"
)

// fact is one thing that two runs may disagree on.
type fact struct {
	channel worker.Channel
	view    string // an expression that shows it, over $result, $error and the snippet's variables
	key     worker.FactKey
	oneSide bool // the other run has no such thing
	added   bool // it is of an attribute that only the new version has

	old, new string
	field    string // set for the first fact of a difference
}

var raisedClass = worker.FactKey{Channel: worker.Raises}

// difference is how the two runs of a case disagree.
type difference struct {
	run
	relevance relevance
	kind      string // as reported
	facts     []fact // of one channel, the most telling first
	others    []fact // all but the first that differ in the run, of any channel
	private   bool   // the case calls a private target by its own name
	secondary bool   // something more telling differs in the same run
	isolated  bool   // a control shows that the target's edit is the cause
}

// class is the same for differences that a reader would call the same.
func (d *difference) class() string { return fmt.Sprint(d.kind, " ", d.facts[0].channel, d.private) }

// isWrongType reports whether old failed only because an untyped parameter got the wrong sort of thing.
func (s *Search) isWrongType(r run) bool {
	return r.old.Incidental && r.old.Untyped && !r.FromProject &&
		(r.new.Status != worker.Returned || !s.isNewlyAccepted(r.Case))
}

// isMisuse reports whether both versions refuse a call of a private callable that the project does not make, the
// new one by an assertion. If a public caller can get there, that call is a witness.
func (s *Search) isMisuse(r run) bool {
	return project.IsPrivate(ownName(s.targets[oldSide].Qualname)) && r.Direct && !r.FromProject &&
		r.old.Status == worker.Raised && r.new.Error == "AssertionError"
}

// isNewlyAccepted reports whether an argument is of a class that only the new version tests for, and so was meant to
// work.
func (s *Search) isNewlyAccepted(c snippet.Case) bool {
	oldTested, newTested := s.surveys[oldSide].Tested, s.surveys[newSide].Tested
	return c.Direct && slices.ContainsFunc(c.Kids[snippet.CallAt].Kids, func(arg *snippet.Node) bool {
		class := "builtins:" + string(arg.Kind)
		if arg.Is(snippet.Call) {
			class = arg.Kids[0].Text
		}
		return arg.Param != "" && slices.Contains(newTested, class) && !slices.Contains(oldTested, class)
	})
}

func hangs(r run) bool { return r.old.Status.Finished() && r.new.Status == worker.Exhausted }

func (s *Search) judgeBehaviour(r run) difference {
	d := difference{run: r, private: s.namesPrivate(r.Case)}
	if !s.admitted(r) {
		return d
	}
	switch {
	case hangs(r) && r.old.Steps < usualLimits.Steps/10:
		d.kind, d.facts = kindHang, []fact{{channel: hangChannel, view: "$result"}}
	case r.new.Status == worker.Ended && r.Direct:
		d.kind, d.facts = outcomeKind(r), []fact{{channel: ending, view: "$result"}}
	case !r.new.Status.Finished():
		return d
	case r.old.Facts[raisedClass] != r.new.Facts[raisedClass]:
		d.kind, d.facts = outcomeKind(r), []fact{{channel: outcomeChannel, view: outcomeView(r)}}
		d.isolated = r.restores(raisedClass)
	default:
		all := s.differing(r)
		if len(all) == 0 {
			return d
		}
		own := slices.DeleteFunc(slices.Clone(all), func(f fact) bool { return !r.restores(f.key) })
		if d.isolated = len(own) > 0 && own[0].channel != worker.PrivateState; d.isolated {
			all = own
		}
		all[0].field = s.fieldOf(r, all[0].key)
		d.facts = slices.DeleteFunc(slices.Clone(all), func(f fact) bool { return f.channel != all[0].channel })
		d.kind, d.others = kindOf(all[0].channel), all[1:]
	}
	d.relevance = s.relevanceOf(d)
	return d
}

// outcomeView shows that a call returns or raises. Of one of the project's objects that was returned and no longer is,
// it shows only the class, since the rest is beside the point.
func outcomeView(r run) string {
	for key := range r.old.Facts {
		isField := key.Channel == worker.Value && strings.HasPrefix(key.View, "$result.")
		if isField || key.Channel == worker.PrivateState && key.View == "$result" {
			return classView
		}
	}
	return "$result"
}

const classView = "type($result).__name__"

// admitted reports whether a run is a call of the target that the old version accepts and finishes.
func (s *Search) admitted(r run) bool {
	return r.old.Domain != worker.Outside && r.old.Status.Finished() && s.entered(r) &&
		(!s.added() || !absent(r.old.Error))
}

// entered reports whether the target ran. One that was added may also stop a call from binding, as __eq__ does hash().
func (s *Search) entered(r run) bool {
	return s.file != "" || r.old.Entered || r.new.Entered || s.added() && r.Direct && r.new.Error == "TypeError"
}

// kindOf returns the kind of a witness that shows a fact of the channel.
func kindOf(channel worker.Channel) string {
	switch channel {
	case worker.Value, worker.Shared:
		return kindValue
	case worker.ErrorValue, worker.ErrorBases:
		return kindException
	case worker.State, worker.Global, worker.PrivateState:
		return kindState
	}
	return kindEffect
}

func outcomeKind(r run) string {
	ranNothing := !r.new.Entered && len(r.new.Lines) == 0
	switch {
	case r.Direct && ranNothing && r.new.Status == worker.Raised && absent(r.new.Error):
		return kindSignature
	case r.old.Status == worker.Returned:
		return kindNowRaises
	case r.new.Status == worker.Returned:
		return kindNowReturns
	}
	return kindException
}

func (s *Search) relevanceOf(d difference) relevance {
	switch {
	case d.private && (d.kind == kindSignature || s.unbound(d.run)): // only its callers can tell
		return nothing
	case s.isWrongType(d.run):
		return wrongType
	case s.isMisuse(d.run):
		return misuse
	case !d.isolated && differedBefore(d.run):
		return inSetup
	case !d.isolated && !d.Direct && d.kind != kindHang && !aroseInside(d.run) && !s.unbound(d.run):
		return inCaller
	case d.facts[0].channel == worker.PrivateState:
		return privateOnly
	case d.old.Domain == worker.Near:
		return caveat
	}
	return reportable
}

// differing returns the facts on which the runs disagree, the most telling first.
func (s *Search) differing(r run) (found []fact) {
	calls := s.scope.Print(r.Case, everything).Calls
	all := maps.Clone(r.old.Facts)
	maps.Copy(all, r.new.Facts)
	for key := range all {
		old, inOld := r.old.Facts[key]
		new, inNew := r.new.Facts[key]
		if old == new || s.onlyReworded(key.Channel, old, new) {
			continue
		}
		_, known := r.old.Before[key]
		f := fact{channel: key.Channel, view: key.View, key: key, oneSide: inOld != inNew && !known}
		f.old, f.new = cmp.Or(old, r.old.Before[key]), cmp.Or(new, r.new.Before[key])
		f.added = f.oneSide && inNew && isAttribute(key)
		if f.channel == worker.Global && !s.inBoth(f.view) {
			continue
		}
		if key.IsClassData() && !inOld { // a constant that was added hides nothing
			s.ignore([]fact{f})
			continue
		}
		if calls != "" && f.channel == worker.State && mentions(f.view, calls) {
			f.channel, f.view = callsChannel, calls
		}
		found = append(found, f)
	}
	var added []string
	for _, f := range found {
		if f.added && len(added) < mostAspects {
			added = append(added, f.view)
		}
	}
	found = slices.DeleteFunc(found, func(f fact) bool { // what a new attribute shares is new too
		return f.channel == worker.Shared && slices.ContainsFunc(added, func(view string) bool {
			return strings.Contains(f.view, view)
		})
	})
	rank := func(f fact) int {
		if f.added {
			return 2*slices.Index(channels, worker.PrivateState) - 1
		}
		return 2 * slices.Index(channels, f.channel)
	}
	slices.SortFunc(found, func(a, b fact) int {
		return cmp.Or(rank(a)-rank(b), compareBools(a.oneSide, b.oneSide), len(a.view)-len(b.view),
			strings.Compare(a.key.String(), b.key.String()))
	})
	return found
}

// isAttribute reports whether a fact is of a public attribute of the result, the exception or an argument.
func isAttribute(key worker.FactKey) bool {
	return slices.Contains([]worker.Channel{worker.Value, worker.ErrorValue, worker.State}, key.Channel) &&
		strings.Contains(key.View, ".") && !strings.Contains(key.View, ".args[")
}

func compareBools(a, b bool) int {
	return strings.Compare(strconv.FormatBool(a), strconv.FormatBool(b))
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

// mentions reports whether an expression has a name, outside its strings.
func mentions(expression, variable string) bool {
	return slices.ContainsFunc(pytoken.Code(expression), func(t pytoken.Token) bool {
		return t.Kind == pytoken.Name && t.Text == variable
	})
}

// inBoth reports whether both versions of the module have the global that a view starts from.
func (s *Search) inBoth(view string) bool {
	_, inOld := s.surveys[oldSide].Names[word.FindString(view)]
	_, inNew := s.surveys[newSide].Names[word.FindString(view)]
	return inOld && inNew || strings.HasPrefix(view, snippet.Imported) // only what both have is watched elsewhere
}

// differedBefore reports whether the set-up left the versions in unequal states. An attribute that only one has,
// or a private one that changed its type, is another representation and not another state.
func differedBefore(r run) bool {
	for key, old := range r.old.Before {
		new, ok := r.new.Before[key]
		if !ok || old == new || key.Channel.IsOutput() {
			continue
		}
		if key.Channel != worker.PrivateState || sameSort(old, new) {
			return true
		}
	}
	return false
}

var sortOf = regexp.MustCompile(`^[A-Za-z_]*`)

// sameSort reports whether two facts are of one class. A fact starts with its class, unless it is a plain literal.
func sameSort(a, b string) bool {
	plain := strings.NewReplacer("True", "", "False", "")
	return sortOf.FindString(plain.Replace(a)) == sortOf.FindString(plain.Replace(b))
}

// aroseInside reports whether, in a call of something else, the target was given the same and gave back otherwise.
// Private state counts where both versions have it, and it was equal on the way in. Where the set-up is known to
// differ, unequal private state is taken for the cause.
func aroseInside(r run) bool {
	old, new := r.old.Crossings, r.new.Crossings
	for i := 0; i+1 < min(len(old), len(new)); i += 2 {
		if old[i].Public != new[i].Public {
			return false
		}
		if old[i+1].Public != new[i+1].Public {
			return !r.WithSetup || agreeWhereBothHave(old[i].Private, new[i].Private)
		}
		for path, left := range old[i+1].Private {
			other, inBoth := new[i+1].Private[path]
			if inBoth && other != left && old[i].Private[path] == new[i].Private[path] {
				return true
			}
		}
	}
	return false
}

func agreeWhereBothHave(old, new map[uint32]uint32) bool {
	for path, sum := range old {
		if other, ok := new[path]; ok && other != sum {
			return false
		}
	}
	return true
}

// isSmall reports whether a case's numbers and sizes are so small that slowness cannot pass for a hang.
func isSmall(c snippet.Case) bool {
	return !slices.ContainsFunc(c.Sites(), func(site snippet.Site) bool {
		value, _ := strconv.ParseFloat(site.Text, 64)
		size := math.Abs(value)
		switch site.Kind {
		case snippet.Int:
			return size > 1000
		case snippet.Float:
			return size > 1000 && !math.IsInf(size, 0) || size > 0 && size < 0.001
		case snippet.Str, snippet.Bytes:
			return len(site.Text) > 100 || size > 1000 && !math.IsInf(size, 0)
		}
		return len(site.Kids) > 20
	})
}
