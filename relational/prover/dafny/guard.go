package dafny

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	declarationWords = []string{"function", "predicate", "lemma", "const", "type", "newtype", "datatype"}
	// bannedWords can assume a fact, hide text from this guard, or declare something that it does not follow.
	bannedWords = []string{
		"assume", "expect", "free", "while", "for", "modify", "include", "import", "export", "module", "refines",
		"class", "trait", "iterator", "constructor", "codatatype", "colemma", "copredicate", "inductive",
		"least", "greatest", "twostate", "invariant", "...", `"`, "'", "@",
	}
	// allowedAttributes steer the search for a proof, and cannot weaken what is checked.
	allowedAttributes = []string{"opaque", "induction", "fuel", "trigger", "nowarn", "autotriggers", "split_here"}
	plainName         = regexp.MustCompile(`^[A-Za-z]\w*$`)
)

// refusal says why a declaration could make Dafny accept something false, or returns "".
// Abstract types, and functions with neither body nor specification, are uninterpreted symbols and assume nothing.
func refusal(d *decl) string {
	t := d.tokens
	name := t.nameIndex()
	switch {
	case !slices.Contains(modules, d.Module):
		return fmt.Sprintf("is in the unknown module %q", d.Module)
	case !plainName.MatchString(d.Name) || t.at(name) != d.Name:
		return "does not declare that name, in ASCII letters, digits and underscores"
	case !slices.Contains(declarationWords, t[0]) && (t[0] != "ghost" || t[1] != "const"):
		return "starts with " + t[0]
	case !t.balanced():
		return "has unbalanced brackets"
	}
	for i := range t {
		if problem := t.problemAt(i, i > name); problem != "" {
			return problem
		}
	}
	for i := range t {
		if t[i] == "ensures" && t.body(i) < 0 {
			return "has an ensures clause with no body to prove it"
		}
	}
	if d.isLemma() && t.at(len(t)-1) != "}" {
		return "has no body"
	}
	return ""
}

func (t tokens) problemAt(i int, afterName bool) string {
	switch w := t[i]; {
	case slices.Contains(bannedWords, w), afterName && (w == "method" || slices.Contains(declarationWords, w)):
		return "uses " + w
	case strings.Contains(w, "/*") || strings.Contains(w, "//"):
		return "has a comment that is not set off by //, after a space"
	case w == "{:" && !slices.Contains(allowedAttributes, t.at(i+1)):
		return "uses the attribute " + t.at(i+1)
	case t.at(i+1) == "*" && (w == "decreases" || w == "witness" || w == ","):
		return "uses * to skip a check"
	}
	return ""
}

// probeSuffix ends the name of a probe.
const probeSuffix = "_vacuous"

// newProbe returns a lemma with the goal's parameters and preconditions that
// claims false, or nil if the goal has no preconditions.
func newProbe(goal *decl) *decl {
	t := goal.tokens
	name := t.nameIndex()
	header := t[:t.body(t.firstOf(name, clauseWords...))]
	if header.firstOf(name, "requires") == len(header) {
		return nil
	}
	first := header.firstOf(name, clauseWords...)
	probeName := goal.Name + probeSuffix
	probe := slices.Concat(tokens{"lemma", "{:", "induction", "false", "}", probeName}, header[name+1:first])
	for i := first; i < len(header); {
		next := header.firstOf(i+1, clauseWords...)
		if header[i] == "requires" {
			probe = append(probe, header[i:next]...)
		}
		i = next
	}
	probe = append(probe, "ensures", "false", "{", "}")
	text := "// Must fail: if it verifies, nothing meets the preconditions above.\n" + strings.Join(probe, " ")
	return &decl{
		Decl:     Decl{Module: goal.Module, Name: probeName, Text: text},
		position: goal.position, tokens: probe, uses: goal.uses,
	}
}
