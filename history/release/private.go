package release

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/result"
)

// standsForCallers reports whether a result is a private callable that differs, and no public caller has a result
// that shows it. Its own witnesses then say what users can see.
func (a *assessment) standsForCallers(r *result.Result) bool {
	if r.Public || len(r.Witnesses) == 0 || r.Name == result.ModuleEdit || r.Name == result.FileEdit {
		return false
	}
	id := r.ID()
	return !slices.ContainsFunc(a.Results, func(user result.Result) bool { return user.Public && user.Cause == id })
}

// asUsersSeeIt returns a private callable's result with only the witnesses that a user could write, which may be none.
func (a *assessment) asUsersSeeIt(r *result.Result) *result.Result {
	seen := *r
	seen.Witnesses = slices.DeleteFunc(slices.Clone(r.Witnesses), func(w result.Witness) bool {
		return !a.usesOnlyPublicNames(r, w)
	})
	seen.Intent = result.SharedIntent(seen.Witnesses)
	return &seen
}

// usesOnlyPublicNames reports whether a witness starts from a public name, and spells no private one.
func (a *assessment) usesOnlyPublicNames(r *result.Result, w result.Witness) bool {
	var words []string
	for _, token := range pytoken.Code(w.Code) {
		words = append(words, token.Text)
	}
	isPrivate := func(word string) bool { return len(word) > 1 && word[0] == '_' && !project.IsSpecial(word) }
	// A snippet runs in the module's namespace, unless it imports for itself.
	anywhere := w.Test != nil || slices.Contains(words, "import")
	isPublic := func(name string) bool { return a.old.offers(name, r.Path, anywhere) }
	owner, _, _ := strings.Cut(r.Name, ".")
	namesOwner := slices.Contains(pytoken.BareNames(w.Code), owner) && !a.old.offers(owner, r.Path, false)
	return !namesOwner && !slices.ContainsFunc(words, isPrivate) && slices.ContainsFunc(words, isPublic)
}

// offers reports whether a public module has a member of that name, which is defined in the file or else anywhere.
func (v *version) offers(name, path string, anywhere bool) bool {
	for _, module := range v.modules {
		for _, o := range module.Members {
			if o.ShortName() == name && (anywhere || o.Module != nil && o.Module.Path == path) {
				return true
			}
		}
	}
	return false
}
