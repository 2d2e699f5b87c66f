package relational

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/encode/contracts"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
)

// This file says what the proof of a contract lacked. It tries amendments first, since only they can be checked.

// Diagnosis is what a failed proof of a contract lacked.
type Diagnosis struct {
	// Amended, if set, has the products for the amended contract. The amendment counts once Verify has accepted them.
	Amended         *Attempt
	amendment, rest *result.Missing
}

// Missing returns the diagnosis for a result, or nil if there is nothing to add to its reason.
func (d *Diagnosis) Missing() *result.Missing {
	if d.Amended != nil && d.Amended.Accepted() {
		return d.amendment
	}
	return d.rest
}

// Diagnose looks for what an attempt at a contract lacked, until ctx ends.
func (a *Attempt) Diagnose(ctx context.Context) (*Diagnosis, error) {
	if a.best != nil || a.calls == noCall || a.own.vacuous || a.own.product != nil {
		return &Diagnosis{}, nil
	}
	m := &mender{ctx: ctx, from: a, left: mostAmendments}
	typed := m.withTypes(amended{Attempt: a})
	found := m.withPreconditions(typed)
	d := &Diagnosis{rest: typed.lack()}
	if d.rest != nil && len(typed.types) > 0 {
		d.rest.Text = "types, perhaps `" + typed.signature() + "`, and then " + d.rest.Text
	}
	switch {
	case found.best != nil:
		d.Amended, d.amendment = found.Attempt, m.describe(found)
		d.amendment.Text += "; it is proved with what follows"
	case len(found.requires) > 0 && found.lack() != nil:
		d.rest = m.describe(found)
		d.rest.Text, d.rest.Proved = d.rest.Text+" as below, and then "+found.lack().Text, false
	}
	return d, m.err
}

// lack says what a failed attempt needs, by the kind of its failure alone. It is nil if that tells nothing.
func (a amended) lack() *result.Missing {
	p := a.own
	if p.unsupported != nil {
		return &result.Missing{Kind: result.MissingModel, Text: "a model of " + p.unsupported.Construct}
	}
	if len(p.unmet) == 0 {
		return nil
	}
	if at := slices.IndexFunc(p.unmet, isUnmodelled); at >= 0 {
		return lackOfModel(p, p.unmet[at])
	}
	first, own := p.unmet[0], p.goal.claim.Callable
	loop := loopBefore(own, first)
	switch kind := contracts.Kind(first.Kind); {
	case kind == contracts.Cost && quotedCode.MatchString(first.Why):
		text := "a price in steps for " + quotedCode.FindString(first.Why)
		return &result.Missing{Kind: result.MissingModel, Text: text}
	case kind == contracts.Termination:
		const form = "a measure that falls at line %d and is never negative, in a `decreases` clause"
		return &result.Missing{Kind: result.MissingMeasure, Text: fmt.Sprintf(form, first.Line)}
	case kind == contracts.Invariant && strings.Contains(first.Why, "first round"):
		const form = "a precondition that makes `%s` hold before the loop at line %d, unless that invariant is wrong"
		return &result.Missing{Kind: result.MissingPrecondition, Text: fmt.Sprintf(form, first.Clause, first.Line)}
	case loop != nil:
		return lackOfInvariant(loop, len(p.goal.claim.Loops) > 0 && p.goal.claim.Loops[loop] != nil)
	case kind == contracts.NoException && len(own.Node.Params()) > 0:
		const form = "a precondition that rules out %s at %s, or a postcondition that allows it with `raised`"
		text := fmt.Sprintf(form, strings.TrimPrefix(first.Why, "it may raise "), lineOf(first, own))
		return &result.Missing{Kind: result.MissingPrecondition, Text: text}
	case kind == contracts.Cost:
		return nil // the bound may just be too low
	case len(p.needs) > 0:
		const form = "a stronger postcondition of %s, since a caller knows no more of it, or else a precondition"
		return &result.Missing{Kind: result.MissingPostcondition, Text: fmt.Sprintf(form, abridge(namesOf(p.needs)))}
	case takesInstance(own):
		text := "a class invariant of " + own.Class.Name + " or a precondition, if the contract is true; " + noneTried
		return &result.Missing{Kind: result.MissingClassInvariant, Text: text}
	case len(own.Node.Params()) == 0:
		return &result.Missing{Kind: result.MissingModel, Text: exacterModel + ", if the claim is true"}
	}
	text := "a precondition, or " + exacterModel + "; " + noneTried
	return &result.Missing{Kind: result.MissingPrecondition, Text: text}
}

const (
	noneTried    = "none of the usual conditions gave a proof"
	exacterModel = "a more exact model of some operation"
)

// lineOf names an obligation's line, with its file if that is not the callable's.
func lineOf(o result.Obligation, own *project.Callable) string {
	if o.Path != own.Module.Path {
		return fmt.Sprintf("%s:%d", o.Path, o.Line)
	}
	return fmt.Sprint("line ", o.Line)
}

func isUnmodelled(o result.Obligation) bool {
	return contracts.Obligation{Kind: contracts.Kind(o.Kind), Clause: o.Clause, Why: o.Why}.IsUnmodelled()
}

var quotedCode = regexp.MustCompile("`.+`")

// lackOfModel tells an operand that has no type from an operation that has no model.
func lackOfModel(p *plan, o result.Obligation) *result.Missing {
	code, own := quotedCode.FindString(o.Why), p.goal.claim.Callable
	if o.Clause != "" {
		return &result.Missing{Kind: result.MissingModel, Text: "a model of what `" + o.Clause + "` uses"}
	}
	if hidden := hiddenBuiltin(own.Module, o, code); hidden != "" {
		return &result.Missing{Kind: result.MissingModel, Text: hidden}
	}
	if operand := untypedIn(p.encoding, o, code); operand != "" {
		const form = "a type for `%s` at %s, in builtin classes or the project's own"
		return &result.Missing{Kind: result.MissingTypes, Text: fmt.Sprintf(form, operand, lineOf(o, own))}
	}
	if code == "" {
		code = "the step"
	}
	const form = "a model of %s at %s; move it into a function, and give that a trusted contract in an overlay"
	return &result.Missing{Kind: result.MissingModel, Text: fmt.Sprintf(form, code, lineOf(o, own))}
}

// untypedIn returns an operand of some code that may be any object, or "".
func untypedIn(encoding *encode.Encoding, o result.Obligation, code string) string {
	for _, operand := range encoding.New.Untyped {
		if operand.Pos.Path == o.Path && operand.Pos.Line == o.Line && strings.Contains(code, operand.Text) {
			return operand.Text
		}
	}
	own := encoding.New.Callable
	for _, input := range encoding.Inputs {
		isOperand := func(n *pyast.Node) bool { return n.Line == o.Line && n.ID() == input.Name }
		isUnknown := func(t *types.Type) bool { return t.Kind == types.Unknown }
		if input.Type.Has(isUnknown) && o.Path == own.Module.Path && own.Node.Any(isOperand) &&
			strings.Contains(code, input.Name) {
			return input.Name
		}
	}
	return ""
}

// hiddenBuiltin says why the model of a builtin that some code calls was not used, or returns "".
func hiddenBuiltin(m *project.Module, o result.Obligation, code string) string {
	for _, n := range syntax.Nodes(m.Tree) {
		name := n.Func().ID()
		if m.Path != o.Path || n.Line != o.Line || !strings.HasPrefix(code, "`"+name+"(") || name == "" ||
			!m.MayBeBuiltin(n.Func()) {
			continue
		}
		cause := "an `import *` may hide it"
		if sites := m.Rebinders(name); len(sites) > 0 {
			cause = fmt.Sprintf("%s:%d may rebind it", sites[0].Module.Path, sites[0].Node.Line)
		}
		return fmt.Sprintf("a model of `%s` at line %d, which may not be the builtin: %s", name, o.Line, cause)
	}
	return ""
}

// loopBefore returns the innermost loop around an obligation, or else the last one before it, or nil.
func loopBefore(c *project.Callable, o result.Obligation) (loop *pyast.Node) {
	if o.Path != c.Module.Path || o.Line > c.Node.EndLine {
		return nil
	}
	isAround := func(n *pyast.Node) bool { return n != nil && n.EndLine >= o.Line }
	c.Node.Walk(func(n *pyast.Node) bool {
		isEarlier := n.Is(pyast.For, pyast.While) && n.Line <= o.Line
		if isEarlier && (loop == nil || isAround(n) || !isAround(loop) && n.Line > loop.EndLine) {
			loop = n
		}
		return true
	})
	return loop
}

func lackOfInvariant(loop *pyast.Node, hasOne bool) *result.Missing {
	var changed []string
	for _, statement := range loop.Body() {
		statement.Walk(func(n *pyast.Node) bool {
			name := n.Binds()
			if n.Is(pyast.Expr) && n.Value().Is(pyast.Call) { // as xs.append(x)
				name = n.Value().Func().Value().ID()
			} else if n.Is(pyast.Subscript) && n.Ctx() == pyast.Store {
				name = n.Value().ID()
			}
			if name != "" && n.In == loop.In && !slices.Contains(changed, "`"+name+"`") {
				changed = append(changed, "`"+name+"`")
			}
			return true
		})
	}
	text := fmt.Sprintf("a loop invariant for line %d", loop.Line)
	if hasOne {
		text = fmt.Sprintf("a stronger loop invariant for line %d", loop.Line)
	}
	about := "the rounds so far"
	if len(changed) > 0 {
		about = abridge(changed)
	}
	text += ": say what holds of " + about + " before each round, in an `invariant` clause at the top of its body"
	return &result.Missing{Kind: result.MissingLoopInvariant, Text: text}
}
