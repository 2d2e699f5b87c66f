package history

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The values of an attribute that is written as `name` and as `-name`. One that is not specified is "".
const (
	set   = "\x00set"
	unset = "\x00unset"
)

type attributeRule struct {
	pattern
	states []string
}

// attributes gives the files of one revision their git attributes.
type attributes struct {
	fold        bool            // case does not count
	users, info []attributeRule // from core.attributesFile, and from .git/info/attributes
	byFolder    map[string][]attributeRule
	macros      map[string][]string
}

func (r *repository) attributesOf(files listing) *attributes {
	a := &attributes{
		fold: r.config.isOn("core.ignorecase", false), byFolder: map[string][]attributeRule{},
		macros: map[string][]string{"binary": {"-text"}},
	}
	users := from(r.workTree, expandHome(cmp.Or(r.config.get("core.attributesfile"), userFile("attributes"))))
	text, _ := os.ReadFile(users) // like git, do without rules that cannot be read
	a.users = a.parse(text, true)
	for name, file := range files {
		if path.Base(name) == ".gitattributes" && file.isGiven() && file.mode.IsRegular() {
			text, _ = file.read()
			a.byFolder[path.Dir(name)] = a.parse(text, path.Dir(name) == ".")
		}
	}
	text, _ = os.ReadFile(filepath.Join(r.common, "info", "attributes"))
	a.info = a.parse(text, true)
	return a
}

// parse reads a file of attributes. Git lets only the top-level files define macros.
func (a *attributes) parse(text []byte, mayDefineMacros bool) (rules []attributeRule) {
	for _, line := range ruleLines(text) {
		line = strings.TrimSpace(line)
		words := strings.Fields(line)
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			glob, _ := strconv.Unquote(quoted)
			words = append([]string{glob}, strings.Fields(line[len(quoted):])...)
		}
		if macro, defines := strings.CutPrefix(words[0], "[attr]"); defines && mayDefineMacros {
			a.macros[macro] = words[1:]
		} else if !defines && line[0] != '#' && line[0] != '!' {
			rules = append(rules, attributeRule{parsePattern(words[0], a.fold), words[1:]})
		}
	}
	return rules
}

// of returns a file's attributes. It goes from the rule that counts most to the one that counts least.
func (a *attributes) of(name string) map[string]string {
	found := map[string]string{}
	apply := func(rules []attributeRule, name string) {
		for _, rule := range slices.Backward(rules) {
			if rule.matches(name, false) {
				a.fill(found, rule.states)
			}
		}
	}
	apply(a.info, name)
	for folder := range foldersOf(name) {
		apply(a.byFolder[folder], name[len(folder)+1:])
	}
	apply(a.byFolder["."], name)
	apply(a.users, name)
	return found
}

// fill adds the states of one rule, and of the macros that it sets, to the attributes that are still undecided.
func (a *attributes) fill(found map[string]string, states []string) {
	for _, state := range slices.Backward(states) {
		name, value, hasValue := strings.Cut(state, "=")
		switch {
		case state[0] == '-':
			name, value = name[1:], unset
		case state[0] == '!':
			name, value = name[1:], ""
		case !hasValue:
			value = set
		}
		if _, decided := found[name]; decided {
			continue
		}
		found[name] = value
		if value == set {
			a.fill(found, a.macros[name])
		}
	}
}
