package release

import (
	"cmp"
	"slices"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/result"
)

// The reasons for which a counterexample is allowed without asking. What else its callable does may stay undecided.
const (
	newVersion   = "a release has a new version number"
	newAttribute = "it shows only that an attribute is new"
)

// applyVerdicts adds to a release what the verdicts say of public behaviour.
func (a *assessment) applyVerdicts(release *result.Release) {
	broken, added, differs := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, b := range release.Breakages {
		broken[b.Result] = true
	}
	for _, f := range a.additions {
		added[syntax.LastPart(f.Object)] = true
	}
	for i := range a.Results {
		r := &a.Results[i]
		private := a.standsForCallers(r)
		if private {
			r = a.asUsersSeeIt(r)
		}
		switch {
		case !r.Public && !private || r.Allowed != "" || r.Verdict == result.Proved || a.old.unshipped[r.Path]:
		case slices.Contains(python2Methods, syntax.LastPart(r.Name)) || a.removedWithOwner(r) || broken[r.ID()]:
		case r.Verdict != result.Counterexample || private && len(r.Witnesses) == 0:
			a.undecided = append(a.undecided, r.ID())
		case showsOnlyAdditions(&a.Results[i], added):
			a.Results[i].Allowed = newAttribute
			a.undecided = append(a.undecided, r.ID())
		case (r.Name != project.ModuleCode || a.moduleDiffers(r)) && !r.LooksMeant():
			release.Differences = append(release.Differences, r.ID())
			differs[r.ID()] = true
		case r.Allowed == "" && (r.LooksMeant() || slices.ContainsFunc(r.Witnesses, looksMeant)):
			release.Intended = append(release.Intended, intended(r))
		}
	}
	slices.Sort(a.undecided)
	release.Undecided = slices.DeleteFunc(slices.Compact(a.undecided), func(id string) bool {
		r := a.verdicts[id]
		return differs[id] || r != nil && r.Allowed != "" && r.Allowed != newVersion && r.Allowed != newAttribute
	})
}

func looksMeant(w result.Witness) bool { return w.Intent.LooksMeant() }

func intended(r *result.Result) result.Intended {
	entry := result.Intended{Result: r.ID(), Intent: cmp.Or(r.Intent, result.IntentTested)}
	for _, w := range r.Witnesses {
		if w.Intent == result.IntentWidened {
			entry.Intent = w.Intent
		}
		if w.StatedBy != "" && !slices.Contains(entry.StatedBy, w.StatedBy) {
			entry.StatedBy = append(entry.StatedBy, w.StatedBy)
		}
	}
	return entry
}

// removedWithOwner reports whether a callable is gone, and so is its module or class, which is the breakage.
func (a *assessment) removedWithOwner(r *result.Result) bool {
	return r.NewSource.Text == "" && startsWithOne(r.ID(), a.gone)
}

// showsOnlyAdditions reports whether each witness ends by reading a new public attribute, which the old version lacks.
func showsOnlyAdditions(r *result.Result, added map[string]bool) bool {
	return len(r.Witnesses) > 0 && !slices.ContainsFunc(r.Witnesses, func(w result.Witness) bool {
		name := syntax.LastPart(w.Code)
		return w.Old != "raises AttributeError" || name == w.Code || !pytoken.IsName(name) || !added[name]
	})
}

// moduleDiffers reports whether a module's witnesses show more than a new version number, a name that is not promised,
// a known breakage, or what looks meant. If they do not, the rest of the module's own code is undecided, unless it is
// written as before.
func (a *assessment) moduleDiffers(r *result.Result) bool {
	at := slices.IndexFunc(a.new.modules, func(o *surface.Object) bool { return o.Module.Path == r.Path })
	if len(r.Witnesses) == 0 || at < 0 || a.old.module(a.new.modules[at]) == nil {
		return true
	}
	now, before := a.new.modules[at], a.old.module(a.new.modules[at])
	versionOnly := true
	for _, w := range r.Witnesses {
		name := before.Name + "." + w.Code
		at := slices.IndexFunc(before.Members, func(o *surface.Object) bool { return o.Name == name })
		member, kept := now.Member(w.Code)
		isVersioned := func() bool { return at >= 0 && a.followsVersion(before.Members[at].Definition, member) }
		isReported := slices.ContainsFunc(a.breakages, func(f finding) bool { return f.Object == name })
		switch {
		case kept && (versionName.MatchString(w.Code) || isVersioned()):
		case looksMeant(w):
			versionOnly = false
		case !pytoken.IsName(w.Code):
			return true
		case at < 0 || !a.old.promises(before.Members[at]) || isReported:
			versionOnly = false
		default:
			return true
		}
	}
	if versionOnly {
		r.Allowed = newVersion
	}
	if !slices.Equal(ownCode(before.Module), ownCode(now.Module)) {
		a.undecided = append(a.undecided, r.ID())
	}
	return false
}

// followsVersion reports whether an attribute is made from the version number, in the same way as before.
func (a *assessment) followsVersion(before, now likely.Definition) bool {
	if !before.Value.Any(isVersion) {
		return false
	}
	return compareForms(a.old.formOf(before.Module, before.Value, 0), a.new.formOf(now.Module, now.Value, 0)) == same
}

// ownCode returns a module's top-level statements, other than definitions, docstrings and its version number.
func ownCode(m *project.Module) (statements []string) {
	for _, stmt := range m.Tree.Body() {
		isAssignment := stmt.Is(pyast.Assign, pyast.AnnAssign)
		setsVersion := isAssignment && slices.ContainsFunc(project.BoundBy(stmt), versionName.MatchString)
		if stmt.Scope == nil && !setsVersion && !isDocstring(stmt) {
			statements = append(statements, m.SourceOf(stmt))
		}
	}
	return statements
}

func isDocstring(stmt *pyast.Node) bool {
	return stmt.Is(pyast.Expr) && stmt.Value().Is(pyast.Constant)
}
