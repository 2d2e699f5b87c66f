// Package contracts turns users' claims into obligations and facts in the IR.
//
// It implements encode.Contracts. Lowering tells it of each entry, exit, call, statement and loop, and it answers
// through an encode.Lowering. A clause is Python and is lowered like any other code, so no rule of Python is
// written here.
//
// A callable meets its contract if it behaves as a function that only returns None. Lower puts the checks in line:
// a run on which all of them hold returns None, and any other raises the number of the obligation that it broke.
// No dynamic operation is performed, since one may raise or never end. To reach one is to fail.
package contracts

import (
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/effects"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// What the proof of a contract may assume, beside what any proof may.
const (
	assumeTypes      = "the parameters have their declared types, and the standard library does what it documents"
	assumeAsserts    = "assert_refined does no more than check its claim"
	assumeDecorators = "a decorator that spells a clause does no more than check it"
	assumeLiterals   = "a global that a precondition equates with a literal has the literal's types"
)

// Claims are the contracts for an encoding, and what it is to do with them.
type Claims struct {
	// Of returns the contract of a callable of either version, or nil.
	Of  func(*project.Callable) *contract.Contract
	Use encode.ContractUse
	// Measure picks what falls at a recursive call, where the contract does not say.
	Measure int
	// Guessed holds loops whose invariants may be wrong, and so are only tried.
	Guessed map[*pyast.Node]*contract.Loop
}

// Role implements encode.Contracts.
func (c Claims) Role() encode.ContractUse { return c.Use }

// ParameterTypes implements encode.Contracts.
func (c Claims) ParameterTypes(callable *project.Callable) map[string]project.Type {
	return c.contractOf(callable).Types
}

// DecoratorsOnlyCheck implements encode.Contracts. A postcondition is known to hold only where it is relied on.
func (c Claims) DecoratorsOnlyCheck(callable *project.Callable) bool {
	own := c.contractOf(callable)
	mayFail := c.Use != encode.Rely && len(callable.Decorators) > 0 && len(own.Ensures)+len(own.Snapshots) > 0
	return c.isPlain(callable) && !mayFail
}

// NewChecker implements encode.Contracts.
func (c Claims) NewChecker() encode.Checker { return c.newChecker(newSummaries()) }

func (c Claims) contractOf(callable *project.Callable) *contract.Contract {
	if c.Of != nil && callable != nil {
		if found := c.Of(callable); found != nil {
			return found
		}
	}
	return &contract.Contract{Callable: callable}
}

// isPlain reports whether a call of the callable runs its body, and at most the checks of its contract.
func (c Claims) isPlain(callable *project.Callable) bool {
	isForeign := func(n *pyast.Node) bool { return !slices.Contains(c.contractOf(callable).Decorators, n) }
	return len(callable.Patches()) == 0 && !inheritsContracts(callable.Class) &&
		!slices.ContainsFunc(callable.Decorators, isForeign)
}

// inheritsContracts reports whether icontract's metaclass may give a class's methods the contracts of its bases.
func inheritsContracts(class *project.Class) bool {
	if class == nil || class.Kind != project.OpaqueClass { // then each such method has a Wrapper
		return false
	}
	if p := class.Module.Project; len(p.Mentioning("DBC"))+len(p.Mentioning("DBCMeta")) == 0 {
		return false
	}
	return slices.ContainsFunc(class.Node.Bases(), func(base *pyast.Node) bool {
		return project.ExternalName(class.Module.Resolve(base)) == ""
	})
}

// Kind says which part of a contract an obligation is for. Reports show these names.
type Kind string

// The kinds.
const (
	NoException   Kind = "exception"
	Precondition  Kind = "requires" // of a callee
	Postcondition Kind = "ensures"
	Invariant     Kind = "invariant"
	Termination   Kind = "decreases"
	Assertion     Kind = "assert"
	Width         Kind = "width"
	LemmaUse      Kind = "proof"
)

// Obligation is one way in which a callable may break its contract.
type Obligation struct {
	Kind   Kind
	Clause string
	Pos    ir.Pos
	Why    string
}

// Encoding is the claim that a callable meets its contract, and ends. Old only returns None, and New is the callable
// with its checks.
type Encoding struct {
	*encode.Encoding
	// Obligations are the ways in which New may fail, by the number that it then raises.
	Obligations []Obligation
	// Needs are the callees whose contracts it takes for granted.
	Needs []*project.Callable
	// Measures is how many there are for Claims.Measure to pick from.
	Measures int
}

// Lower encodes a callable's contract. It fails with an *encode.UnsupportedError.
func Lower(e *encode.Encoder, callable *project.Callable, claims Claims, options encode.Options) (*Encoding, error) {
	encoding, c, err := claims.lowerChecked(callable, newSummaries(), options, e.LowerChecked)
	if err != nil {
		return nil, err
	}
	if at := slices.Index(encoding.Assumptions, encode.AssumeAnnotations); at >= 0 {
		encoding.Assumptions[at] = assumeTypes // there is no old version to speak of
		slices.Sort(encoding.Assumptions)
	}
	checked := encoding.New.Func
	returns := &ir.Block{Exit: ir.Finish{World: encode.EntryWorld, Value: term.None}, Pos: checked.Blocks[0].Pos}
	ideal := ir.NewFunc("the contract", checked.Inputs, returns, nil)
	encoding.Old, encoding.New.Recurs = &encode.Side{Callable: callable, Prefix: "o", Func: ideal}, c.recurs
	return &Encoding{Encoding: encoding, Obligations: c.obligations, Needs: c.needs, Measures: c.measures}, nil
}

// lowering is Encoder.LowerChecked, or the same from within another lowering.
type lowering func(*project.Callable, encode.Options) (*encode.Encoding, error)

// lowerChecked lowers a callable with its checks, and returns the checker as the last pass left it.
func (c Claims) lowerChecked(
	callable *project.Callable, known *summaries, options encode.Options, lower lowering,
) (*encode.Encoding, *checker, error) {
	if construct := c.unsupported(callable); construct != "" {
		pos := ir.Pos{Path: callable.Module.Path, Line: max(callable.Node.Line, 1)}
		return nil, nil, &encode.UnsupportedError{Construct: construct, Pos: pos}
	}
	known.pending = append(known.pending, callable)
	defer func() { known.pending = known.pending[:len(known.pending)-1] }()

	c.Use = encode.Check
	own := c.newChecker(known)
	options.Contracts, options.Messages = own, false
	encoding, err := lower(callable, options)
	if err == nil && encoding.New.MessageUse() == effects.Read {
		options.Messages = true
		encoding, err = lower(callable, options)
	}
	if err == nil && slices.Contains(encoding.Assumptions, encode.AssumeOutput) &&
		c.contractOf(callable).ForbidsOutput() {
		pos := ir.Pos{Path: callable.Module.Path, Line: callable.Node.Line}
		return nil, nil, &encode.UnsupportedError{Construct: "output, which its decorator does not allow", Pos: pos}
	}
	if callable.Node.Scope.Generator { // its contract speaks of a list, which a call does not give
		own.summary = nil
		if err == nil && own.recurs {
			pos := ir.Pos{Path: callable.Module.Path, Line: callable.Node.Line}
			return nil, nil, &encode.UnsupportedError{Construct: "a generator that calls itself", Pos: pos}
		}
	}
	return encoding, own, err
}

func (c Claims) unsupported(callable *project.Callable) string {
	switch {
	case callable.Name == project.ModuleCode:
		return "code that runs on import"
	case !callable.Node.Is(pyast.FunctionDef):
		return "a coroutine"
	case !c.isPlain(callable):
		return "a function that is decorated, patched or defined twice"
	}
	return ""
}
