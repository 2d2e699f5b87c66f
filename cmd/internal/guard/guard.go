// Package guard writes a Python module that checks, at run time, what a proof assumes of a call.
//
// Each guard has the signature of its original, and tests exact types, aliasing, preconditions and,
// by option, postconditions in code made for that one signature. The module needs only the
// standard library. Users' text reaches it as parsed expressions, string literals or
// escaped comments, and no name that it makes up is one of the users'.
package guard

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"asbefore/cmd/internal/workspace"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
	"asbefore/internal/result"
)

//go:embed support.py
var support string

// Options say what the guards check, and what a failed check does.
type Options struct {
	Postconditions bool
	AllowAliasing  bool
	// Fallback warns and goes on with the unguarded call, where a guard would raise.
	Fallback bool
	// NoVerify runs no prover, and marks every function as only guarded.
	NoVerify bool
}

// Subject is a callable to guard.
type Subject struct {
	Contract *contract.Contract
	// Result is the verifier's, or nil if that was not run.
	Result *result.Result
}

// Summary says what one guard is worth.
type Summary struct {
	Name     string // in the module
	Original string // PATH::QUALNAME
	Proved   bool
	// Status starts with "proved" or "guarded only".
	Status string
	// Unchecked are the clauses and types that no check stands for, each with the reason.
	Unchecked []string
}

// Refusal says why a callable can have no guard, or is "".
func Refusal(claimed *contract.Contract) string {
	c := claimed.Callable
	switch {
	case c.Name == project.ModuleCode || c.Parent != nil:
		return "no other module can name it"
	case c.Dead:
		return "this Python never defines it"
	}
	for _, decorator := range c.Decorators {
		if project.IsExternal(c.Module.Resolve(decorator), "functools.cached_property") {
			return "a cached property cannot be called"
		}
		hides := !c.Module.IsWrapper(decorator) && !slices.Contains(claimed.Decorators, decorator)
		hasComputedDefault := func(p pyast.Param) bool { return p.Default != nil && literal(p.Default) == "" }
		if hides && slices.ContainsFunc(c.Node.Params(), hasComputedDefault) {
			return "a decorator may hide its defaults, and not all of them are literals"
		}
	}
	return ""
}

// Write returns the text of the module. The subjects, one or more, are of one project, and none has a Refusal.
func Write(subjects []Subject, sources Sources, options Options) (string, []Summary, error) {
	m := newModule(subjects, options)
	var guards lines
	var summaries []Summary
	for i, subject := range subjects {
		w := m.wrap(subject, m.public[i])
		guards.add("\n\n%s", w.String())
		summaries = append(summaries, w.summary)
	}
	var out lines
	m.introduce(&out, summaries)
	m.checkSources(&out, sources)
	out.add("\n%s%s%s", m.imports.String(), m.helpers.String(), strings.TrimRight(guards.String(), "\n"))
	if options.Fallback {
		out.add("\n\nif CHANGED:")
		out.add("    STATUS = %s.fromkeys(STATUS, 'unguarded')", m.builtin("dict", nil))
		for i, name := range m.public {
			out.add("    %s = %s", name, m.original(subjects[i].Contract.Callable))
		}
	}
	return strings.ReplaceAll(out.String(), "\n\n\n\n", "\n\n\n"), summaries, m.err
}

// introduce writes the docstring, the shared code and the tables that a program can read.
func (m *module) introduce(out *lines, summaries []Summary) {
	out.add("%s\n\nEach function checks a call, and then calls its original.", workspace.GuardMark)
	if m.Fallback {
		out.add("A failed check gives a GuardWarning, and the call goes ahead unguarded.")
	} else {
		out.add("A failed check raises a GuardError.")
	}
	version := m.python.Version
	out.add("STATUS says whether each was proved, for Python %d.%d, or is only guarded.\n\"\"\"\n", version[0],
		version[1])
	for _, s := range summaries {
		out.comment(s.Name + ": " + s.Status)
	}
	_, shared, _ := strings.Cut(support, "\"\"\"\n\n") // all after the docstring
	shared = privateName.ReplaceAllString(strings.ReplaceAll(shared, "  # noqa: F401", ""), m.prefix+"$1")
	out.add("\n%s\n", m.rewrite(shared, func(n *pyast.Node) string {
		if name := n.ID(); isGlobal(n) && m.python.IsBuiltin(name) {
			return m.builtin(name, nil)
		}
		return ""
	}))
	var names []string
	for _, name := range slices.Concat(m.public, exported) {
		names = append(names, quote(name))
	}
	out.add("__all__ = [\n    %s,\n]\n\nSTATUS = {", strings.Join(names, ",\n    "))
	for _, s := range summaries {
		out.add("    %s: %s,", quote(s.Name), map[bool]string{true: "'proved'", false: "'guarded'"}[s.Proved])
	}
	out.add("}\n\nUNCHECKED = {")
	for _, s := range summaries {
		var items []pyval.Value
		for _, text := range s.Unchecked {
			items = append(items, pyval.Str(text))
		}
		out.add("    %s: %s,", quote(s.Name), pyval.Value{Kind: pyval.KindList, Items: items})
	}
	out.add("}")
}

func status(r *result.Result) string {
	switch {
	case r == nil:
		return "guarded only: the verifier was not run"
	case r.Verdict == result.Proved:
		return "proved by " + r.Proof.By
	}
	return fmt.Sprintf("guarded only, not proved (%s): %s", r.Verdict, cmp.Or(r.Reason, "no reason was given"))
}
