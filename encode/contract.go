package encode

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/history/edits"
	"asbefore/internal/analysis/effects"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// A callable meets its contract if it behaves as a function that only returns None. For that it is lowered with its
// checks in line: a run on which all of them hold ends by returning None, and any other by raising the number of
// the obligation that it broke. No dynamic operation is performed, since one may raise or never end: to come to one is to fail.

// What the proof of a contract may assume, beside what any proof may.
const (
	assumeTypes      = "the parameters have their declared types, and the standard library does what it documents"
	assumeFields     = "an instance has the attributes that its class's fields or constructor give it"
	assumeAsserts    = "assert_refined does no more than check its claim"
	assumeOutput     = "writing output succeeds"
	assumeDecorators = "a decorator that spells a clause does no more than check it"
)

// ContractUse says what the callable's own contract is to an encoding.
type ContractUse int

// The uses.
const (
	// Guide takes only hints from the contracts.
	Guide ContractUse = iota
	// Narrow also has the old version's precondition and types narrow the domain, and the new one's precondition checked.
	Narrow
	// Rely also puts the postconditions in place of each body. The encoding holds only if each version meets its contract.
	Rely
	check
)

// Contracts bring users' claims into an encoding.
type Contracts struct {
	// Of returns the contract of a callable of either version, or nil.
	Of  func(*project.Callable) *contract.Contract
	Use ContractUse
	// Measure picks what falls at a recursive call, where the contract does not say.
	Measure int
	// Guessed holds loops whose invariants may be wrong, and so are only tried.
	Guessed map[*pyast.Node]*contract.Loop
}

// Obligation is one way in which a callable may break its contract.
type Obligation struct {
	Kind, Clause string
	Pos          ir.Pos
	Why          string
}

// checking is what one pass over a callable has gathered for the proof of its contract.
type checking struct {
	// impure means that it may change something that its caller can see, and acts is as in its summary.
	impure, acts bool
	// result is the type of what it returns, and shared means that its caller may have another way to that object.
	result *types.Type
	shared bool
	// raised are the exceptions that may leave it. One is nil if its class and arguments are not constants.
	raised []*term.Term
	// chains means that one may be raised from another, or while another is handled.
	chains bool
	// measure is what must fall at a call of itself.
	measure []*term.Term
	// applying are the callees whose clauses are being lowered.
	applying []*project.Callable
	specs    map[*contract.Spec]*specFunction
	// definitions counts the assumptions that say what a symbol means.
	definitions int
	quantifiers map[*term.Term]*term.Term
	tabled      map[*term.Term]tabled
	// tables are the globals that the precondition equates with a literal.
	tables map[project.Variable]pyval.Value
}

// checks reports whether the encoding is the proof of the subject's own contract.
func (l *lowerer) checks() bool { return l.options.Contracts.Use == check }

// forContract reports whether the code at hand is a clause, or is checked against one. It can then do nothing dynamic,
// and it pays to say what each item of a sequence is.
func (l *lowerer) forContract() bool { return l.checks() || l.sketching != nil }

// checksBody reports whether the code at hand is checked against a contract, and is no clause.
func (l *lowerer) checksBody() bool { return l.checks() && l.sketching == nil }

func (j *job) contractOf(callable *project.Callable) *contract.Contract {
	if of := j.options.Contracts.Of; of != nil && callable != nil {
		if c := of(callable); c != nil {
			return c
		}
	}
	return &contract.Contract{Callable: callable}
}

// LowerContract encodes the claim that a callable meets its contract, and ends. New is the callable with its checks.
// It fails with an *UnsupportedError.
func (e *Encoder) LowerContract(callable *project.Callable, options Options) (*Encoding, error) {
	j := e.checker(callable, options, &summaries{known: map[*project.Callable]*summary{}})
	side, err := j.lowerChecked()
	if err != nil {
		return nil, err
	}
	if j.assumed.assumptions[AssumeAnnotations] { // there is no old version to speak of
		delete(j.assumed.assumptions, AssumeAnnotations)
		j.assumed.assumptions[assumeTypes] = true
	}
	returns := &ir.Block{Exit: ir.Finish{World: entryWorld, Value: term.None}, Pos: side.Func.Blocks[0].Pos}
	encoding := &Encoding{
		Old: &Side{Callable: callable, Prefix: "o", Func: ir.NewFunc("the contract", j.signature.inputs, returns, nil)},
		New: side, Inputs: j.signature.params, Messages: j.messages,
	}
	encoding.Assumptions, encoding.Conditions = j.assumed.sorted()
	return encoding, nil
}

func (e *Encoder) checker(callable *project.Callable, options Options, known *summaries) *job {
	options.Contracts.Use, options.Inline, options.Messages, options.Trust = check, InlineAll, false, TrustAll
	j := &job{Encoder: e, pair: &edits.Pair{Old: callable, New: callable}, options: options, summaries: known}
	j.adoptTypes()
	return j
}

// adoptTypes gives the parameters the types that the old version's contract names, unless the options name others.
func (j *job) adoptTypes() {
	given := map[string]project.Type{}
	maps.Copy(given, j.contractOf(j.pair.Old).Types)
	maps.Copy(given, j.options.Types)
	j.options.Types = given
}

func (j *job) lowerChecked() (*Side, error) {
	callable := j.pair.New
	pos := ir.Pos{Path: callable.Module.Path, Line: max(callable.Node.Line, 1)}
	switch {
	case callable.Name == project.ModuleCode:
		return nil, &UnsupportedError{Construct: "code that runs on import", Pos: pos}
	case !callable.Node.Is(pyast.FunctionDef) || callable.Node.Scope.Generator:
		return nil, &UnsupportedError{Construct: "a generator or coroutine", Pos: pos}
	case !j.isPlain(callable):
		return nil, &UnsupportedError{Construct: "a function that is decorated, patched or defined twice", Pos: pos}
	}
	j.begin()
	j.signature = ownSignature(callable)
	j.summaries.within = append(j.summaries.within, callable)
	defer func() { j.summaries.within = j.summaries.within[:len(j.summaries.within)-1] }()
	side, err := j.lower(callable, "n")
	if err == nil && side.messageUse() == effects.Read {
		j.messages = true
		return j.lower(callable, "n")
	}
	return side, err
}

// isPlain reports whether a call of the callable runs its body, and at most the checks of its contract.
func (j *job) isPlain(callable *project.Callable) bool {
	own := j.contractOf(callable).Decorators
	if len(own) > 0 && j.assumed.assumptions != nil {
		j.assumed.assumptions[assumeDecorators] = true
	}
	return len(callable.Patches()) == 0 && !inheritsContracts(callable.Class) && !slices.ContainsFunc(callable.Decorators, func(n *pyast.Node) bool { return !slices.Contains(own, n) })
}

// inheritsContracts reports whether icontract's metaclass may give a class's methods the contracts of its bases.
func inheritsContracts(class *project.Class) bool {
	if class == nil || len(class.Module.Project.Mentioning("DBC"))+len(class.Module.Project.Mentioning("DBCMeta")) == 0 {
		return false
	}
	return slices.ContainsFunc(class.Node.Bases(), func(base *pyast.Node) bool { return project.ExternalName(class.Module.Resolve(base)) == "" })
}

// fail ends the path at an obligation that it breaks. Within a clause, it only makes the clause's value unknown.
func (l *lowerer) fail(kind, clause, why string) {
	if l.st.dead {
		return
	}
	if l.sketching != nil {
		l.sketching.why = cmp.Or(l.sketching.why, why)
		l.unknown()
		return
	}
	broken := Obligation{Kind: kind, Clause: clause, Pos: l.pos, Why: why}
	if !slices.Contains(l.side.Obligations, broken) {
		l.side.Obligations = append(l.side.Obligations, broken)
	}
	number := term.Int(int64(slices.Index(l.side.Obligations, broken)))
	l.end(ir.Finish{Raises: true, World: entryWorld, Value: term.Box(term.TagInt, number)})
	l.st = deadState()
}

// describeUnknown says what a dynamic operation is to the user.
func (l *lowerer) describeUnknown() string {
	if l.sketching != nil {
		return "does something that is not modelled for these types"
	}
	return fmt.Sprintf("nothing is known of what `%s` does for these types, so it may raise or not end", l.sourceOf(l.site))
}

// sourceOf returns the start of a node of the project, as it is written.
func (l *lowerer) sourceOf(n *pyast.Node) string {
	lines := strings.Split(l.module().Text, "\n")
	if n.Line < 1 || n.Line > len(lines) || n.Col > len(lines[n.Line-1]) {
		return n.Kind.String()
	}
	line := lines[n.Line-1]
	if n.EndLine == n.Line && n.EndCol <= len(line) {
		line = line[:n.EndCol]
	}
	return fmt.Sprintf("%.60s", strings.TrimSpace(line[n.Col:]))
}

// oblige goes on only with the paths on which a clause holds.
func (l *lowerer) oblige(kind string, clause *contract.Expr, why string, s sketch) {
	l.assume(s.assumed)
	if s.why != "" {
		l.when(s.unknown, func() { l.fail(kind, clause.Text, "the clause "+strings.TrimPrefix(s.why, "it ")) })
	}
	l.when(term.Not(s.returns), func() { l.fail(kind, clause.Text, why) })
}

// grant takes a clause for granted, and returns what that says. A value that is unknown says nothing.
func (l *lowerer) grant(s sketch) *term.Term {
	holds := term.And(s.assumed, term.Or(s.returns, s.unknown))
	l.assume(holds)
	return holds
}

// admit starts the subject's contract: it narrows the domain, and has each way out checked or relied on.
func (l *lowerer) admit(args map[string]Value) {
	c, use := l.contractOf(l.subject), l.options.Contracts.Use
	l.isPlain(l.subject) // for what it assumes of the decorators
	own := l.beginCall(c, args)
	if own.binding, l.frame.claims = use == check, own; own.binding {
		l.fixGlobals(c)
	}
	for _, clause := range c.Requires {
		switch {
		case use == Guide:
		case l.subject == l.pair.Old:
			s := l.holds(own, clause, own.argument)
			if s.unknown == term.True && use == check {
				panic(l.refusal(fmt.Sprintf("the precondition `%s`, which %s", clause.Text, cmp.Or(s.why, "is not modelled"))))
			}
			if len(c.Ghosts(clause)) > 0 {
				panic(l.refusal(fmt.Sprintf("the precondition `%s`, since nothing could tell whether a sidecar's predicate is contradictory", clause.Text)))
			}
			l.hint(ir.Given, "", l.grant(s))
		case l.omitsAny(clause) || !l.Restates(l.contractOf(l.pair.Old), c, clause):
			s := l.holds(own, clause, own.argument)
			l.assume(s.assumed)
			l.when(term.Not(s.returns), func() { l.finish(true, term.Object("a broken precondition")) })
		}
	}
	if own.binding {
		l.fixArguments(own)
	}
	l.remember(own)
	switch use {
	case check:
		l.checkExits(own)
	case Rely:
		l.rely(own)
	}
}

func (l *lowerer) hint(kind ir.HintKind, name string, terms ...*term.Term) {
	if !l.st.dead {
		l.st.block.Instrs = append(l.st.block.Instrs, ir.Hint{Kind: kind, Name: name, Terms: terms, Pos: l.pos})
	}
}
