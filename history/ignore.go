package history

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// This file has git's patterns and its ignore rules. go-git's matcher lets `!folder/` bring back every ignored file
// in the folder.

// pattern is a pattern of .gitignore or .gitattributes.
type pattern struct {
	glob                        string
	anchored, onlyFolders, fold bool
}

// toDoublestar rewrites what git's globs and doublestar's write differently.
var toDoublestar = strings.NewReplacer(
	`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
	"[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z",
	"[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t\r\n", "[:blank:]", " \t",
)

func translated(glob string) string {
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // in git it does not match the folder itself
	}
	return toDoublestar.Replace(glob)
}

func matchesGlob(glob, name string) bool { return doublestar.MatchUnvalidated(translated(glob), name) }

func parsePattern(text string, fold bool) pattern {
	if fold {
		text = strings.ToLower(text)
	}
	text, onlyFolders := strings.CutSuffix(text, "/")
	return pattern{translated(strings.TrimPrefix(text, "/")), strings.Contains(text, "/"), onlyFolders, fold}
}

// matches takes a path from the folder of the pattern's file.
func (p pattern) matches(name string, isFolder bool) bool {
	if !p.anchored {
		name = path.Base(name)
	}
	if p.fold {
		name = strings.ToLower(name)
	}
	return (isFolder || !p.onlyFolders) && doublestar.MatchUnvalidated(p.glob, name)
}

// ruleLines returns the lines of a file of patterns, less its comments.
func ruleLines(text []byte) (lines []string) {
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

type ignoreRule struct {
	pattern
	negated bool
}

// ignoreRules says which paths git would ignore. It reads each folder's rules when it first needs them.
type ignoreRules struct {
	top      string // the folder above which no .gitignore counts
	fold     bool
	general  []ignoreRule
	byFolder map[string][]ignoreRule
}

// newIgnoreRules starts from the user's own rules, and from those in the files named.
func newIgnoreRules(top string, settings config, files ...string) *ignoreRules {
	rules := &ignoreRules{top: top, fold: settings.isOn("core.ignorecase", false), byFolder: map[string][]ignoreRule{}}
	users := from(top, expandHome(cmp.Or(settings.get("core.excludesfile"), userFile("ignore"))))
	for _, file := range append([]string{users}, files...) {
		rules.general = append(rules.general, rules.read(file)...)
	}
	return rules
}

func (r *ignoreRules) read(file string) (rules []ignoreRule) {
	text, _ := os.ReadFile(file) // like git, do without rules that cannot be read
	for _, line := range ruleLines(text) {
		trimmed := strings.TrimRight(line, " ")
		if strings.HasSuffix(trimmed, `\`) && trimmed != line {
			trimmed += " "
		}
		glob, negated := strings.CutPrefix(trimmed, "!")
		rules = append(rules, ignoreRule{parsePattern(glob, r.fold), negated})
	}
	return rules
}

// of returns the rules that start at a folder.
func (r *ignoreRules) of(folder string) []ignoreRule {
	rules, known := r.byFolder[folder]
	if !known {
		rules = r.read(filepath.Join(folder, ".gitignore"))
		if folder == r.top {
			rules = slices.Concat(r.general, rules)
		}
		r.byFolder[folder] = rules
	}
	return rules
}

// admit drops the rules above a folder that ignore all of it. The others still hold: with the rules `scratch/` and
// `token.txt`, admitting scratch leaves scratch/token.txt ignored.
func (r *ignoreRules) admit(root string) {
	for folder := root; len(folder) > len(r.top); {
		folder = filepath.Dir(folder)
		anyFile := strings.TrimPrefix(root[len(folder):], "/") + "/\x00"
		r.byFolder[folder] = slices.DeleteFunc(slices.Clone(r.of(folder)), func(rule ignoreRule) bool {
			ignoresAll := rule.matches(anyFile, false) || rule.matches(anyFile, true)
			for around := range foldersOf(anyFile) {
				ignoresAll = ignoresAll || rule.matches(around, true)
			}
			return ignoresAll && !rule.negated
		})
	}
}

// match reports whether the rules ignore a path below top, whatever they say of the folders around it.
func (r *ignoreRules) match(full string, isFolder bool) bool {
	for folder := filepath.Dir(full); ; folder = filepath.Dir(folder) {
		name := strings.TrimPrefix(full[len(folder):], "/")
		for _, rule := range slices.Backward(r.of(folder)) {
			if rule.matches(name, isFolder) {
				return !rule.negated
			}
		}
		if len(folder) <= len(r.top) {
			return false
		}
	}
}

// ignore reports whether the rules ignore a path, or a folder around it.
func (r *ignoreRules) ignore(full string, isFolder bool) bool {
	return len(full) > len(r.top) && (r.ignore(filepath.Dir(full), true) || r.match(full, isFolder))
}
