package contract

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// This file reads the conditions of PEP 316, with the additions of CrossHair.

var conditionStart = regexp.MustCompile(`^([ \t]*):?(pre|post|inv|raises)[ \t]*(?:\[[\w\s.,]*\][ \t]*)?::?`)

// docCondition is one expression after "pre:", "post:", "inv:" or "raises:".
type docCondition struct {
	word string
	text source
}

// docstring returns that of a module, a class or a def. It is empty if there is none.
func (t text) docstring(owner *pyast.Node) source {
	if first := owner.FirstOfBody(); first.Is(pyast.Expr) {
		if value, ok := project.StringLiteral(first.Value()); ok {
			return t.of(first).literal(value)
		}
	}
	return made("", Pos{})
}

// docConditions finds the conditions in a docstring. One stands after its word, or several stand indented below it.
func (t text) docConditions(owner *pyast.Node) (found []docCondition) {
	doc, offset := t.docstring(owner), 0
	word, margin := "", 0
	for whole := range strings.Lines(doc.text) {
		line := doc.slice(offset, offset+len(strings.TrimRight(whole, pytoken.Blanks)))
		indent := len(line.text) - len(strings.TrimLeft(line.text, " \t"))
		if offset == 0 { // it starts at the quotes
			indent = doc.at(0).Col - len(`"""`) - 1
		}
		offset += len(whole)
		match, last := conditionStart.FindStringSubmatch(line.text), len(found)-1
		switch {
		case line.text == "" || strings.HasPrefix(line.trim().text, "#"):
		case word != "" && last >= 0 && hasOpenBracket(found[last].text.text):
			found[last].text = found[last].text.join(line)
		case match != nil && (!project.IsDef(owner) || !slices.Contains(paramNames(owner), match[2])):
			word, margin = match[2], indent
			if len(pytoken.Code(line.text[len(match[0]):])) > 0 {
				found = append(found, docCondition{word, line.from(len(match[0])).trim()})
			}
		case word != "" && indent > margin:
			found = append(found, docCondition{word, line.trim()})
		default:
			word = ""
		}
	}
	return found
}

// docClauses reads a function's docstring.
func (d *draft) docClauses() {
	for _, c := range d.docConditions(d.Callable.Node) {
		switch d.documents = d.documents || c.word != "raises"; c.word {
		case "pre":
			d.require(d.before(), c.text)
		case "post":
			d.ensure(d.after(), respelt(c.text))
		case "inv":
			d.problems.add(c.text.at(0), "an inv: line is not read; write pre: and post: lines")
		}
	}
}

// sphinxRaises matches ":raises ValueError: if it is empty", and leadingName the class in "ValueError if it is empty".
var (
	sphinxRaises = regexp.MustCompile(`(?m)^[ \t]*:raises?[ \t]+([\w., \t]+):`)
	leadingName  = regexp.MustCompile(`^\s*([\pL_][\pL\d_]*(?:\.[\pL_][\pL\d_]*)*)`)
)

// documentedRaises allows the exceptions that the docstring lists. Beside a def's own comments alone,
// that is ordinary documentation. A word that names no exception allows none.
func (d *draft) documentedRaises() {
	if !d.documents {
		return
	}
	var lists []source
	for _, c := range d.docConditions(d.Callable.Node) {
		if c.word == "raises" {
			lists = append(lists, c.text)
		}
	}
	doc := d.docstring(d.Callable.Node)
	for _, at := range sphinxRaises.FindAllStringSubmatchIndex(doc.text, -1) {
		lists = append(lists, doc.slice(at[2], at[3]))
	}
	for _, list := range lists {
		for part := range strings.SplitSeq(list.text, ",") {
			if class := leadingName.FindStringSubmatch(part); class != nil {
				claim := made("raised("+class[1]+") ==> True", list.at(0))
				if _, err := d.after().claim(claim); err == nil {
					d.ensure(d.after(), claim)
				}
			}
		}
	}
}

// respelt turns __return__ and _ into result, and __old__.a.b into old(a.b).
func respelt(src source) source {
	var out strings.Builder
	tokens, end := pytoken.Code(src.text), 0
	at := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return ""
		}
		return tokens[i].Text
	}
	for i := 0; i < len(tokens); i++ {
		out.WriteString(src.text[end:tokens[i].At])
		switch word := at(i); {
		case at(i-1) != "." && (word == "__return__" || word == "_"):
			out.WriteString(Result)
		case word == "__old__" && at(i+1) == "." && at(i+2) != "":
			first := i + 2
			for i = first; at(i+1) == "." && at(i+2) != "" && at(i+3) != "("; {
				i += 2
			}
			out.WriteString("old(" + src.text[tokens[first].At:tokens[i].End()] + ")")
		default:
			out.WriteString(word)
		}
		end = tokens[i].End()
	}
	return made(out.String(), src.at(0))
}

// helper rewrites implies(a, b), implies(a, b, otherwise), forall(xs, test) and exists(xs, test), which PEP 316
// supplies. It reports false where the name has a meaning of its own.
func (w *rewriter) helper(name, call item) bool {
	s, at := w.scope, name.At
	if s.hasGlobal(name.Text) || slices.Contains(slices.Concat(s.variables, s.specs), name.Text) {
		return false
	}
	args := splitAtCommas(call.inner)
	if last := len(args) - 1; len(args[last]) == 0 {
		args = args[:last]
	}
	// write adds texts, and the user's own items.
	write := func(parts ...any) {
		for _, part := range parts {
			if text, ok := part.(string); ok {
				w.add(at, text)
			} else {
				w.list(part.([]item))
			}
		}
	}
	builtin := map[string]string{"forall": "all", "exists": "any"}[name.Text]
	switch {
	case builtin == "" && len(args) == 2:
		write("((not (", args[0], ")) or (", args[1], "))")
	case builtin == "" && len(args) == 3:
		write("((", args[1], ") if (", args[0], ") else (", args[2], "))")
	case builtin != "" && len(args) == 1:
		write(builtin, "(", args[0], ")")
	case builtin != "" && len(args) == 2 && textAt(args[1], 0) == "lambda" && textAt(args[1], 2) == ":":
		write(builtin, "((", args[1][3:], ") for ", args[1][1:2], " in (", args[0], "))")
	case builtin != "" && len(args) == 2:
		write(builtin, "(", "map", "(", args[1], ", ", args[0], "))")
	default:
		w.fail(at, "write implies(A, B), forall(XS, lambda x: P) or exists(XS, lambda x: P)")
	}
	return true
}
