package upgrades

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/python/pyval"
)

// This file tells a difference in behaviour from one that any two environments have.

// spellings are the texts by which an environment only says which one it is.
type spellings struct {
	// paths replaces the folders of each side, and versions matches those of both.
	paths    [2]*strings.Replacer
	versions *regexp.Regexp
}

func (d *Difference) findSpellings() (s spellings) {
	versions := []string{"\x00"}
	for side, contents := range d.contents {
		paths := slices.Concat(contents.Prefixes, contents.Folders, []string{d.sides[side].Python.Executable})
		slices.SortFunc(paths, func(a, b string) int { return len(b) - len(a) })
		var pairs []string
		for _, path := range paths {
			if len(path) > 1 {
				pairs = append(pairs, path, "<environment>")
			}
		}
		s.paths[side] = strings.NewReplacer(pairs...)
		if !d.PythonDiffers() {
			continue
		}
		if whole, err := d.sides[side].Python.Eval("sys.version"); err == nil {
			versions = append(versions, strings.Trim(whole.String(), "'"))
		}
		parts := strings.Split(d.sides[side].Version, ".")
		for _, separator := range []string{".", ", ", ""} {
			versions = append(versions, strings.Join(parts, separator), strings.Join(parts[:2], separator))
		}
	}
	for _, u := range d.Upgrades {
		if u.Old != u.New && u.Old != "" && u.New != "" {
			versions = append(versions, u.Old, u.New)
		}
	}
	slices.SortFunc(versions, func(a, b string) int { return len(b) - len(a) })
	for i := range versions {
		versions[i] = regexp.QuoteMeta(versions[i])
	}
	s.versions = regexp.MustCompile(`(^|[^\d.])(?:` + strings.Join(versions, "|") + `)($|\D)`)
	return s
}

// unescaped makes a text read alike however often it has been quoted.
var unescaped = strings.NewReplacer(`\`, "", `'`, "", `"`, "")

var quotes = regexp.MustCompile(`(\\\\|['"])+`)

// anyQuoting matches a message as a repr shows it, however often that was quoted.
func anyQuoting(message string) *regexp.Regexp {
	shown := pyval.Quote(message)
	return regexp.MustCompile(quotes.ReplaceAllLiteralString(regexp.QuoteMeta(shown[1:len(shown)-1]), `[\\'"]+`))
}

// Incidental says how two outcomes differ, if that is only in what any two environments would: their paths, their
// version numbers, or the wording of Python's own errors. Otherwise it returns "".
// Messages are those of the errors that Python raised on each side. It is safe for concurrent use.
func (d *Difference) Incidental(outcomes [2]string, messages [2][]string) string {
	isText := strings.ContainsAny(outcomes[0], `'"`) // or a result of 2.0 would pass for a version
	for _, erase := range []struct {
		what string
		from func(side int, text string) string
	}{
		{"the paths of the environments", func(side int, text string) string {
			return d.spellings.paths[side].Replace(text)
		}},
		{"the wording of Python's own messages", func(side int, text string) string {
			longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
			for _, message := range slices.SortedFunc(slices.Values(messages[side]), longestFirst) {
				if d.PythonDiffers() && strings.Contains(message, " ") {
					text = anyQuoting(message).ReplaceAllLiteralString(text, "<message>")
				}
			}
			if strings.Contains(text, "<message>") { // which quotes a repr takes depends on the message
				return unescaped.Replace(text)
			}
			return text
		}},
		{"version numbers", func(_ int, text string) string {
			if !isText && !strings.HasPrefix(text, "(3, ") {
				return text
			}
			return d.spellings.versions.ReplaceAllString(text, "$1<version>$2")
		}},
	} {
		if outcomes = [2]string{erase.from(0, outcomes[0]), erase.from(1, outcomes[1])}; outcomes[0] == outcomes[1] {
			return erase.what
		}
	}
	return ""
}
