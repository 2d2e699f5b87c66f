package dafny

import (
	"fmt"
	"regexp"
	"strings"

	"asbefore/encode/ir/library"
)

// definedSuffix ends the name of the opaque function behind one of the library's.
const definedSuffix = "Defined"

var reveal = regexp.MustCompile(`\b(reveal \w+)\(`)

// addEntry declares a function or a lemma of the library.
//
// Dafny gives an opaque function a hidden argument, its fuel, which differs between what is assumed and what is to be
// shown. A trigger that names two calls would then miss most pairs. So each such function stands behind a plain one.
func (p *Program) addEntry(entry *library.Entry) {
	if entry.Func == nil {
		p.add("Py", entry.Name, reveal.ReplaceAllString(entry.Text, "${1}"+definedSuffix+"("))
		return
	}
	hidden := entry.Name + definedSuffix
	p.add("Py", hidden, regexp.MustCompile(`\b`+entry.Name+`\(`).ReplaceAllString(entry.Text, hidden+"("))
	p.add("Py", entry.Name, fmt.Sprintf("function %s(%s): %s\n{ %s(%s) }",
		entry.Name, parameters(entry.Params), sorts[entry.Func.Sort], hidden, arguments(entry.Params)))
}

// lemmaStatements returns the statements that bring in some of the library's lemmas.
func lemmaStatements(entries []*library.Entry) (statements []string) {
	for _, entry := range entries {
		if entry.Func != nil {
			continue
		}
		var params, names []string
		for _, param := range entry.Params {
			name := strings.TrimPrefix(param.Name, "any_")
			params, names = append(params, name+": "+sorts[param.Sort]), append(names, name)
		}
		ensures := strings.Join(entry.FactsText, ")\n      && (")
		statements = append(statements, fmt.Sprintf("forall %s {:trigger %s}\n    ensures (%s)\n  { %s(%s); }",
			strings.Join(params, ", "), entry.WhenText, ensures, entry.Name, strings.Join(names, ", ")))
	}
	return statements
}
