package encode

import (
	"fmt"

	"asbefore/encode/ir/term"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// This file is all that lowering knows of contracts. Package encode/contracts implements it.

// What lowering may assume in the proof of a contract, beside what any proof may.
const (
	assumeFields = "an instance has the attributes that its class's fields or constructor give it"
	// AssumeOutput is what a proof assumes if the callable may print.
	AssumeOutput = "writing output succeeds"
)

// ContractUse says what the callable's own contract is to an encoding.
type ContractUse int

// The uses.
const (
	// Guide takes only hints from the contracts.
	Guide ContractUse = iota
	// Narrow also has the old version's preconditions and types narrow the domain, and checks the new one's.
	Narrow
	// Rely also puts the postconditions in place of each body. The encoding holds only if each version meets them.
	Rely
	// Check is the proof of the contract itself. Only LowerChecked takes it.
	Check
)

// Contracts bring users' claims into an encoding.
type Contracts interface {
	Role() ContractUse
	// ParameterTypes returns the types that a callable's contract puts in place of its annotations.
	ParameterTypes(callable *project.Callable) map[string]project.Type
	// DecoratorsOnlyCheck reports whether a callable's decorators only check clauses that hold throughout the domain.
	DecoratorsOnlyCheck(callable *project.Callable) bool
	// NewChecker starts one encoding.
	NewChecker() Checker
}

// Checker is told of each point of a lowering at which a contract may have something to say.
type Checker interface {
	// BeginPass starts a pass over one version. All that follows, up to the next, is about that Lowering.
	BeginPass(l Lowering)
	// Enter comes before the subject's body, with its arguments by name.
	Enter(args map[string]Value) Activation
	// Inline comes before the body of a callee that is lowered in line. It returns nil if that has no clauses.
	Inline(callee *project.Callable, args map[string]Value) Activation
	// ValueOf returns the value that a precondition gives a global, if one does.
	ValueOf(global project.Variable) (pyval.Value, bool)
	EndPass()

	// The rest is called only under Check.

	// Call lowers a call of one of the project's functions.
	Call(callee *project.Callable, args []Argument) Value
	// Reads comes before the code or a clause reads a place.
	Reads(at Place)
	// Writes surrounds the assignment of a value to a place.
	Writes(at Place, v Value, write func())
	// Made comes once an instance is allocated, before its constructor runs.
	Made(instance Scalar)
	// MayFail ends a path on which the callable may raise, or never end.
	MayFail(why string)
	// AssertFails ends a path on which an assert statement fails.
	AssertFails(test string)
	// Overflows ends a path on which the value of an expression does not fit the width.
	Overflows(expression, why string)
}

// Activation is one call of a function that has a contract.
type Activation interface {
	// Statement surrounds the lowering of one of the function's statements, or replaces it.
	Statement(n *pyast.Node, lower func())
	// HasInvariants reports whether the user has given clauses for a loop.
	HasInvariants(loop *pyast.Node) bool
	// Loop comes before a for or while statement. It returns nil if that has no clauses.
	Loop(n *pyast.Node, progress Progress) Loop
}

// Progress tells how far a loop has come, at the point where it is asked.
type Progress struct {
	// Rounds gives the number of rounds that are complete.
	Rounds func() Value
	// Counter is the target that range or enumerate counts, or "". Next gives its value in the coming round.
	Counter string
	Next    func() Value
}

// Loop is a loop that has clauses. Its body may be lowered several times.
type Loop interface {
	// Head comes before each test for another round. A loop that is unrolled has none.
	Head()
	// Round comes once a for statement has its next item.
	Round()
	// BackEdge comes just before the head is reached again.
	BackEdge()
	// Exit comes after the last round.
	Exit()
}

// ContractUse returns what the contracts are to the encoding. With none, they only guide it.
func (o Options) ContractUse() ContractUse {
	if o.Contracts == nil {
		return Guide
	}
	return o.Contracts.Role()
}

// checks reports whether the encoding is the proof of the subject's own contract.
func (l *pass) checks() bool { return l.options.ContractUse() == Check }

// forContract reports whether the code at hand is a clause, or is checked against one. It can then do nothing dynamic,
// and it pays to say what each item of a sequence is.
func (l *pass) forContract() bool { return l.checks() || l.symbolic != nil }

// checksBody reports whether the code at hand is checked against a contract, and is no clause.
func (l *pass) checksBody() bool { return l.checks() && l.symbolic == nil }

// LowerChecked lowers one callable, as the encoding's New, for contracts whose use is Check. All is taken on trust,
// and every callee is inlined unless the checker has its contract stand for it. It fails with an *UnsupportedError.
func (e *Encoder) LowerChecked(callable *project.Callable, options Options) (*Encoding, error) {
	return e.lowerChecked(callable, options, nil)
}

func (e *Encoder) lowerChecked(callable *project.Callable, options Options, w *reachability) (_ *Encoding, err error) {
	options.Inline, options.Trust = InlineAll, TrustAll
	j := e.newJob(&edits.Pair{Old: callable, New: callable}, options)
	j.signature, j.messages, j.reachability = ownSignature(callable), options.Messages, w
	encoding := &Encoding{Inputs: j.signature.params, Messages: j.messages}
	if encoding.New, err = j.lower(callable, "n"); err != nil {
		return nil, err
	}
	encoding.Assumptions, encoding.Conditions = j.assumed.sorted()
	return encoding, nil
}

// claimedLoop is a loop that has clauses, with the hidden variable that counts its rounds.
type claimedLoop struct {
	Loop
	rounds slot
}

// claimLoop tells the checker of a while statement, or of a for statement and its iterator. It returns nil if the
// loop has no clauses.
func (l *lowerer) claimLoop(n *pyast.Node, iterator Value) *claimedLoop {
	if l.frame.claims == nil {
		return nil
	}
	rounds := slot{l.frame, fmt.Sprint("rounds at line ", n.Line)}
	counter, next := l.counterOf(n.Target(), iterator)
	loop := l.frame.claims.Loop(n, Progress{
		Rounds:  func() Value { return l.content(rounds) },
		Counter: counter,
		Next:    func() Value { return l.content(next) },
	})
	if loop == nil {
		return nil
	}
	l.st.vars[rounds] = Int(term.Int(0))
	return &claimedLoop{loop, rounds}
}

// counterOf returns the target that the model of range or enumerate counts, and the model's own variable for it.
func (l *lowerer) counterOf(target *pyast.Node, iterator Value) (name string, next slot) {
	r, _ := l.resolve(iterator).(ref)
	g := l.st.objects[r].generator
	if g == nil || g.frame.module != nil {
		return "", slot{}
	}
	switch model := g.frame.scope.Node.Name(); {
	case model == "iterate_range":
		return target.ID(), slot{g.frame, "i"}
	case model == "step_numbered" && len(target.Elts()) == 2:
		return target.FirstElt().ID(), slot{g.frame, "number"}
	}
	return "", slot{}
}

// enterRound comes once a for statement has its next item.
func (l *lowerer) enterRound(loop *claimedLoop, item Value) {
	if l.inModel() {
		return
	}
	l.entering = nil
	if l.checks() && l.typeOf(item).Kind == types.Int {
		n := payload(l.resolve(item))
		l.landmarks = []*term.Term{n, term.Add(n, term.Int(1))}
	}
	if loop != nil {
		loop.Round()
	}
}

// countRound comes at the end of a loop's body.
func (l *lowerer) countRound(loop *claimedLoop) {
	if loop != nil && !l.st.dead && !l.inModel() {
		l.st.vars[loop.rounds] = Int(term.Add(payload(l.content(loop.rounds)), term.Int(1)))
	}
}
