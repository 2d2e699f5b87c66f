// Package release says what a comparison means for a version number.
//
// It walks the old version's public interface, looks each name up in the new version, and reports what can break a
// user's code. It compares meanings rather than text, and where it cannot tell it says so: such an object is
// undecided, and never a breakage. The comparison's verdicts then add the changes of behaviour.
package release

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/result"
)

// Options say what to assess.
type Options struct {
	Old, New *project.Project
	// Results are the verdicts on the callables that changed. One that shows only a new version number, or a new
	// attribute, is marked as allowed.
	Results []result.Result
	// Removed are the old callables that got no verdict.
	Removed []result.Callable
	// Unedited means that both have the same Python files, and so the same surface.
	Unedited bool
	// Covers, if set, says whether the report speaks of a definition, by its file and qualified name.
	Covers func(path, name string) bool
}

// assessment is the two surfaces, and what has been found so far.
type assessment struct {
	Options
	old, new *version
	verdicts map[string]*result.Result
	// unpaired holds the old defs that got no verdict, since nothing in the new version stands for them.
	unpaired map[string]bool

	breakages []finding
	additions []finding
	undecided []string
	gone      map[string]bool // what was removed, as the start of the IDs within it
}

// finding is a breakage or an addition under one name. Those that differ only in the name are one.
type finding struct {
	result.Breakage
	origin    string
	inherited bool
}

// Assess compares two public interfaces, and gives the smallest bump that they and the results allow.
func Assess(options Options) *result.Release {
	a := &assessment{
		Options: options, old: read(options.Old), new: read(options.New),
		verdicts: map[string]*result.Result{}, unpaired: map[string]bool{}, gone: map[string]bool{},
	}
	for i := range a.Results {
		a.verdicts[a.Results[i].ID()] = &a.Results[i]
	}
	for _, c := range a.Removed {
		a.unpaired[c.Path+"::"+c.Name] = true
	}
	if !options.Unedited {
		a.compareModules()
	}
	release := &result.Release{Breakages: deduplicate(a.breakages)}
	for _, addition := range deduplicate(a.additions) {
		release.Additions = append(release.Additions, addition.Object)
	}
	a.applyVerdicts(release)
	release.Bump, release.Why = bump(release)
	return release
}

func bump(r *result.Release) (level, why string) {
	var reasons []string
	if len(r.Breakages) > 0 {
		reasons = append(reasons, result.Counted(len(r.Breakages), "breakage", "breakages")+" of the public interface")
	}
	if len(r.Differences) > 0 {
		callables := result.Counted(len(r.Differences), "public callable behaves", "public callables behave")
		reasons = append(reasons, callables+" differently")
	}
	if len(reasons) > 0 {
		return "major", strings.Join(reasons, ", and ")
	}
	additions := len(r.Additions)
	for _, difference := range r.Intended {
		if difference.Intent == result.IntentWidened {
			additions++
		}
	}
	level, why = "patch", "no addition to the public interface"
	if additions > 0 {
		level, why = "minor", result.Counted(additions, "addition", "additions")+" to the public interface"
	}
	if len(r.Undecided) > 0 {
		undecided := result.Counted(len(r.Undecided), "undecided change", "undecided changes")
		why += ", and no breakage found; " + undecided + " could raise it"
	} else {
		why += ", and no breakage"
	}
	if len(r.Intended) > 0 {
		differences := result.Counted(len(r.Intended), "difference that looks", "differences that look")
		why += "; review " + differences + " meant"
	}
	return level, why
}

// deduplicate gives each finding once, under its best name: the shortest, unless that is only inherited.
func deduplicate(findings []finding) (all []result.Breakage) {
	rank := func(f finding) int {
		if f.inherited {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(findings, func(a, b finding) int {
		return cmp.Or(rank(a)-rank(b), strings.Count(a.Object, ".")-strings.Count(b.Object, "."))
	})
	places := map[[3]string]int{}
	for _, f := range findings {
		key := [3]string{f.origin, f.Kind, f.Detail}
		if at, seen := places[key]; seen {
			all[at].Also = append(all[at].Also, f.Object)
		} else {
			places[key], all = len(all), append(all, f.Breakage)
		}
	}
	slices.SortStableFunc(all, func(a, b result.Breakage) int { return strings.Compare(a.Object, b.Object) })
	return all
}

// qualified returns a definition's name within its file.
func qualified(d likely.Definition) string {
	if name, found := strings.CutPrefix(d.Origin, d.Module.Name+"."); found && d.Kind != likely.Module {
		return name
	}
	return project.ModuleCode
}

func id(d likely.Definition) string { return d.Module.Path + "::" + qualified(d) }

// idPrefix returns how the IDs of the callables in a package, a module or a class start.
func idPrefix(d likely.Definition) string {
	switch {
	case d.Kind != likely.Module:
		return id(d) + "."
	case d.Module.IsPackage():
		return path.Dir(d.Module.Path) + "/"
	}
	return d.Module.Path + "::"
}

// startsWithOne reports whether a name starts with one of some prefixes.
func startsWithOne(name string, prefixes map[string]bool) bool {
	for end := range len(name) {
		if prefixes[name[:end]] {
			return true
		}
	}
	return false
}

func (a *assessment) covers(d likely.Definition) bool {
	return a.Covers == nil || a.Covers(d.Module.Path, qualified(d))
}

// addBreakage records a breakage of an old object, at the place of a definition.
func (a *assessment) addBreakage(o *surface.Object, at likely.Definition, kind, format string, args ...any) {
	if !a.covers(at) {
		return
	}
	detail := fmt.Sprintf(format, args...)
	b := result.Breakage{Object: o.Name, Kind: kind, Detail: detail, Path: at.Module.Path, Line: 1}
	if at.Node != nil {
		b.Line = max(at.Node.Line, 1)
	}
	if r := a.verdicts[id(at)]; r != nil && (at.Kind == likely.Module || project.IsDef(at.Node)) {
		b.Result, b.Allowed = r.ID(), r.Allowed
	}
	if kind == objectRemoved {
		a.gone[idPrefix(at)] = true
	}
	a.breakages = append(a.breakages, finding{b, o.Origin, o.Inherited})
}

// addAddition records a new public object or, with a suffix, a new part of an old one.
func (a *assessment) addAddition(o *surface.Object, suffix string) {
	if a.covers(o.Definition) {
		addition := finding{result.Breakage{Object: o.Name + suffix}, o.Origin + suffix, o.Inherited}
		a.additions = append(a.additions, addition)
	}
}

// addUndecided records that a change may or may not break something.
func (a *assessment) addUndecided(at likely.Definition) {
	if a.covers(at) && !a.proved(at) {
		a.undecided = append(a.undecided, id(at))
	}
}

// proved reports whether a def is known to behave as before, with its defaults.
func (a *assessment) proved(d likely.Definition) bool {
	r := a.verdicts[id(d)]
	return r != nil && r.Verdict == result.Proved && project.IsDef(d.Node)
}
