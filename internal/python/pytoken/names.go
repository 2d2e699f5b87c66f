package pytoken

import (
	"regexp"
	"slices"
	"strings"
)

const name = `[\pL_][\pL\pN_]*`

var (
	oneName    = regexp.MustCompile(`^` + name + `$`)
	dottedName = regexp.MustCompile(`^` + name + `(\.` + name + `)*$`)
	keywords   = strings.Fields(`False None True and as assert async await break class continue def del elif else except
		finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)
)

// IsKeyword reports whether a word is reserved. Soft keywords, such as match, are not.
func IsKeyword(word string) bool {
	_, found := slices.BinarySearch(keywords, word)
	return found
}

// IsName reports whether a text is an identifier or a keyword.
func IsName(text string) bool { return oneName.MatchString(text) }

// IsDottedName reports whether a text is one name, or several with dots between them.
func IsDottedName(text string) bool { return dottedName.MatchString(text) }

// IsModuleName reports whether an import statement can spell a name. It cannot spell app.0001_initial or app.async.
func IsModuleName(text string) bool {
	isKeyword := func(part string) bool { return slices.Contains(keywords, part) }
	return IsDottedName(text) && !slices.ContainsFunc(strings.Split(text, "."), isKeyword)
}

// BareNames returns the identifiers in some code that are not attributes, in order, with those in f-strings.
// For f"{a.b!r}" + c(d=1) they are a, c and d.
func BareNames(code string) (names []string) {
	previous := ""
	for _, t := range Code(code) {
		if t.IsIdentifier() && previous != "." && previous != "!" {
			names = append(names, t.Text)
		}
		for _, field := range t.Fields() {
			names = append(names, BareNames(field)...)
		}
		previous = t.Text
	}
	return names
}
