package contract

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// This file finds comments and docstring lines that a reader would take for clauses, and that are not read.

const (
	claimWord = `pre|post|(?:pre|post)-?conditions?|requires?|ensures?|invariants?`
	// claimTest tells a claim from prose such as "Requires: a database".
	claimTest = `.*(?:[<>]|[=!]=|__return__|\bresult is (?:not )?None\b)`
)

var (
	// claimInDocstring matches "Precondition: n > 0" and Doxygen's "@post result > 0".
	claimInDocstring = regexp.MustCompile(
		`(?im)^[ \t]*(?::?(` + claimWord + `):|[@\\](` + claimWord + `)\b)\s*` + claimTest)
	// markedClaim matches "# @ post result > 0", and unmarkedClaim "# ensures: result > 0".
	markedClaim   = regexp.MustCompile(`(?i)^#\s*@\s*(?:` + claimWord + `|assert)\b` + claimTest)
	unmarkedClaim = regexp.MustCompile(`(?i)^#\s*(?:(?:` + claimWord + `):|(?-i:requires|ensures) )` + claimTest)
	// continuation matches what would go on with the clause above it.
	continuation = regexp.MustCompile(`^#[\s@]*(?:(?:and|or)\b` + claimTest + `|<?==>)`)
	// disabledDecorator matches "# @ensure(lambda result: result > 0)".
	disabledDecorator = regexp.MustCompile(`^#\s*@\w+\(\s*(?:lambda\b|["'])`)
)

// doubtDocstring records the lines of a function's docstring that look like clauses, other than those that were read.
func (d *draft) doubtDocstring() {
	doc := d.docstring(d.Callable.Node)
	for _, at := range claimInDocstring.FindAllStringSubmatchIndex(doc.text, -1) {
		start, end := max(at[2], at[4]), max(at[3], at[5])
		isParameter := slices.Contains(paramNames(d.Callable.Node), doc.text[start:end])
		if !isParameter && !conditionStart.MatchString(doc.text[at[0]:]) {
			d.Doubtful.add(doc.at(start),
				"this line may be a contract, and is not read; begin it with pre: or post:, or reword it")
		}
	}
}

// doubtComments records the comments above a def that look like clauses, and those in a def that have a clause's mark.
func (r *reading) doubtComments(clauses []comment) {
	var unread []comment
	var before pytoken.Token
	waiting := 0 // the first comment whose next is not yet known
	for _, t := range pytoken.All(r.text.text) {
		if t.Kind != pytoken.Comment {
			for before = t; waiting < len(unread); waiting++ {
				unread[waiting].next = t
			}
		} else if r.isUnreadClaim(t, clauses) {
			unread = append(unread, comment{pos: r.at(t.At), start: t.At, end: t.End(), before: before})
		}
	}
	if len(unread) == 0 {
		return
	}
	p := r.findPlaces()
	for _, c := range unread {
		def := r.defBelow(p, c)
		if def == nil && !unmarkedClaim.MatchString(r.text.text[c.start:c.end]) {
			def = r.defAround(p, c)
		}
		if def != nil {
			r.draftOf(def).Doubtful.add(c.pos, "this comment may be a contract, and is not read; "+
				"begin a clause with #@, put brackets around one of several lines, or reword it")
		}
	}
}

func (r *reading) isUnreadClaim(t pytoken.Token, clauses []comment) bool {
	holdsIt := func(c comment) bool { return c.start <= t.At && t.At < c.end }
	endsAbove := func(c comment) bool { return c.end < t.At && strings.TrimSpace(r.text.text[c.end:t.At]) == "" }
	switch {
	case slices.ContainsFunc(clauses, holdsIt) || disabledDecorator.MatchString(t.Text):
		return false
	case continuation.MatchString(t.Text):
		return slices.ContainsFunc(clauses, func(c comment) bool { return !c.isProse() && endsAbove(c) })
	}
	return markedClaim.MatchString(t.Text) || unmarkedClaim.MatchString(t.Text)
}

// defAround returns the def in whose body a comment stands, or nil.
func (r *reading) defAround(p places, c comment) *pyast.Node {
	if statement := r.anchorOf(p, c).statement; statement != nil && project.IsDef(statement.In.Node) {
		return statement.In.Node
	}
	return nil
}

// doubtOverloads records the bounds on the results of a function's overloads.
func (d *draft) doubtOverloads() {
	def, r := d.Callable.Node, d.refinement(d.text)
	r.problems, r.doubtful = new(Malformed), new(Malformed)
	isOverload := func(n *pyast.Node) bool {
		name, _ := spelling(d.module, n)
		return name == "overload"
	}
	for _, other := range d.block(def) {
		isTwin := project.IsDef(other) && other.Binds() == def.Binds()
		if !isTwin || !slices.ContainsFunc(other.Decorators(), isOverload) {
			continue
		}
		if bounds := r.annotation(other.Returns(), Result); bounds != nil {
			d.Doubtful.add(bounds[0].at(0), "a bound on an overload is not read; write an ensures clause in its place")
		}
	}
}

// doubtRebound records an alias that is bound more than once, if one of its values has bounds.
func (r refinement) doubtRebound(n *pyast.Node) {
	variable, ok := r.module.AsGlobal(n).(project.Variable)
	if !ok || r.doubtful == nil || variable.Module == nil || variable.Module.Err != nil {
		return
	}
	m := variable.Module
	binders := bindersOf(m, variable.Name)
	hasBounds := func(binder *pyast.Node) bool {
		statement, plain := m.Parent(binder), refinement{text: textOf(m), problems: new(Malformed)}
		return statement.Is(pyast.Assign, pyast.AnnAssign, pyast.TypeAlias) &&
			plain.annotation(statement.Value(), "value") != nil
	}
	if len(binders) > 1 && slices.ContainsFunc(binders, hasBounds) {
		r.doubt(n)
	}
}
