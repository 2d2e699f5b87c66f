// Package encode lowers the two versions of a callable from Python to the IR.
//
// The input is a pair of callables, or one with its contract. The output is an Encoding: two functions of the IR over
// the same inputs, and the assumptions under which they are faithful.
//
// Python's semantics are decided here, once. An operation is exact where its operands' types are certain and it has a
// model, and pure where it is listed in models/pure.py. Any other is dynamic: an unknown function of the world, the
// same in both versions. So an encoding judges one edit, on the premise that the other edits make no difference. Reach
// says which of those it can run.
//
// What is known of the project comes from internal/analysis, and what users claim comes through the Contracts
// interface. To read the package, start with lowerer.go, which lists its layers, and decisions.go, which says why a
// callable may be lowered more than once.
//
// It does not model memory, the stack, threads, garbage collection, tracebacks, python -O, or the identity of immutable
// objects.
package encode

import (
	"maps"
	"sync"

	"asbefore/encode/ir"
	"asbefore/history/edits"
	"asbefore/internal/analysis/effects"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/assume"
	"asbefore/internal/memo"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
)

// What a proof may assume. An encoding lists those that it used.
const (
	AssumeAnnotations = "the old version's parameter annotations hold, and the standard library does what it documents"
	AssumeGlobals     = "nobody outside the project rebinds its globals or the builtins, or touches its private names"
	AssumeDeclared    = "users assign public attributes only within their declared types"
	AssumeOutside     = "code outside the project, and objects passed in, act alike under both versions"
	AssumeMessages    = "showing an object in an exception's message has no effect and does not raise"
	AssumeConstructed = "users get each object from its constructor, run that once, and delete none of its attributes"
	AssumeResources   = "memory and stack suffice"
)

// Inlining says which of the project's functions are lowered in line.
type Inlining int

// The policies.
const (
	InlineChanged Inlining = iota // those that were added, removed or changed, and private ones that call such
	InlineAll                     // and small unchanged ones too
	InlineAdded                   // only those for which no proof of their own could stand in
)

// Abstraction says which statements that both versions have are left opaque.
type Abstraction int

// The policies.
const (
	AbstractNothing Abstraction = iota
	AbstractLoops
	AbstractTail // those after the last difference, so that what leads up to it keeps its types
	AbstractAll
)

// Excerpt says how much of the code around the changes is lowered. See excerpts.go.
type Excerpt int

// The policies.
const (
	WholeBody    Excerpt = iota
	ExcerptHunks         // each changed run of statements, or changed test, by itself
	ExcerptSpan          // all from the first change to the last, in the innermost block that has them all
)

// Options choose among encodings. Each is sound; they differ in what can be proved, and how quickly.
type Options struct {
	// FewFacts has a contract's encoding say no more of sums, filters and text than their definitions do.
	FewFacts bool
	Inline   Inlining
	Abstract Abstraction
	Excerpt  Excerpt
	// Untyped ignores the annotations, so that the result holds for any arguments.
	Untyped bool
	// EveryRun also assumes nothing of self, of globals or of the standard library. Only TypesOf takes it.
	EveryRun bool
	// Cases has every truth test of an unknown object ask first whether it is None or a bool.
	Cases bool
	// Forks lowers what follows a changed if statement once for each branch, so that what the branches set stays
	// constant.
	Forks bool
	// Results summarises the project's functions, where their calls stay opaque, and infers the types that they store
	// in attributes.
	Results bool
	// Unwind turns a changed function's recursion into a loop or a definition.
	Unwind bool
	// Messages has exceptions' messages count, as they do anyway where some code may read one.
	Messages bool
	// Trust is what the encoding may rely on, at the price of a condition.
	Trust Trust
	// Alone lowers only the old version, with all on trust, for those who study one callable. The encoding's New is
	// then nil.
	Alone bool
	// MostBlocks, if set, lowers the limit on the size of each side.
	MostBlocks int
	// Width, if it is not 0, is the bits that each int must fit. It is only for LowerChecked. See width.go.
	Width int
	// Until gives up the lowering, as unsupported, once it is closed.
	Until <-chan struct{}
	// Types replace parameters' annotations, and Conditions narrow the domain further.
	Types      map[string]project.Type
	Conditions []Condition
	Contracts  Contracts
	// Values guesses the builtin types of some expressions, which hold under TrustValues.
	Values map[*pyast.Node]project.Type
	// Conventions are those that the edit seems to rely on, which hold under TrustConventions and TrustReads.
	Conventions assume.Conventions
	// Relation, if set, takes the place of equal private states. The pair must be among its methods.
	Relation *Relation
}

// Encoding is the two versions of a callable, over the same inputs.
type Encoding struct {
	Old, New *Side
	Inputs   []Input
	// Narrowed means that it holds only under the options' Types or Conditions, or under annotations that are taken on
	// trust.
	Narrowed bool
	// Messages means that exceptions' messages count.
	Messages    bool
	Assumptions []string
	// Conditions say what it took on trust.
	Conditions []Concession
	// Trusted is the trust that it used, and MissingTrust what it lacked and would have used.
	Trusted, MissingTrust Trust
	// Texts are Python expressions for strings on which two of the versions' regexes differ.
	Texts []string
}

// Side is one version.
type Side struct {
	Callable *project.Callable
	Func     *ir.Func
	Prefix   string // of its variables' names
	Calls    []Call
	Inlined  []*project.Callable
	// Closures are the changed nested functions that it treats as one in both versions. Each needs its own proof, for
	// any arguments.
	Closures []*project.Callable
	// Recurs means that a function's call of itself was left opaque.
	Recurs bool
	// Limits names each limit that kept a changed function from being lowered in line.
	Limits []string
	// Models names each model that was used, as "def operation".
	Models []string
	// Objects gives what each named object in the IR stands for.
	Objects map[string]project.Value
	// Types gives the type that was inferred at each assignment.
	Types map[*pyast.Node]string
	// Untyped are the operands that have none, in the order of evaluation.
	Untyped []Untyped

	// Attributes are the types of this version's attributes of the Relation.
	Attributes []*types.Type
	// Passes is how often the callable had to be lowered.
	Passes int

	mentions  mentions
	passed    passedArguments
	stored    map[*pyast.Node]store  // by target, in a check of callers
	held      map[string]*types.Type // by variable, for TypesOf
	returns   *types.Type
	entries   map[*pyast.Node]entryTypes
	mayNotEnd bool // in a callee that is known by its summary
}

// Call is a call of one of the project's functions that was left opaque.
type Call struct {
	Callee *project.Callable
	// Admitted means that the arguments surely have the types that the callee's annotations give.
	Admitted bool
	inDomain bool // see isInDomain
}

// IncomparableError says why the two versions do not take the same calls.
type IncomparableError struct{ Why string }

func (e *IncomparableError) Error() string { return e.Why }

// Encoder lowers the callables of two revisions. It is safe for concurrent use.
type Encoder struct {
	python            *python.Interpreter
	ledger            *edits.Ledger
	models            *models
	summaries         sync.Map // by summaryKey
	brokenAnnotations sync.Map // remembers checkCallers
	writtenTypes      sync.Map // remembers inferWritten
	representations   sync.Map // by constructor
	liveness          sync.Map // remembers flow.LivenessOf, by scope
	calling           sync.Map // remembers callsChange
}

// New returns an encoder with the semantics of an interpreter.
func New(py *python.Interpreter, c *edits.Ledger) (*Encoder, error) {
	loaded, err := loadModels(py)
	return &Encoder{python: py, ledger: c, models: loaded}, err
}

// job is the state of one encoding, which both its sides use.
type job struct {
	*Encoder
	pair             *edits.Pair
	options          Options
	signature        *signature
	diff             *diff                // nil where the whole body is lowered
	watched          map[*pyast.Node]bool // where the types of variables are wanted, for an excerpt
	regions          map[*pyast.Node]int
	forks            map[*pyast.Node]bool
	messages         bool
	missingTrust     Trust
	trusted          Trust
	trustsArguments  bool         // whether a parameter has its annotation only on trust
	argumentsChecked bool         // whether the arguments are known to meet the annotations
	callerCheck      *callerCheck // these two are set where it only looks at the arguments of some calls
	callSites        *callSites
	reachability     *reachability // set where it only looks for what can run
	notesTypes       bool          // set where it only looks at the types of variables
	resultDepth      int           // how many inferences of a result are waiting for this one
	assumed          premises
	checker          Checker // nil without contracts
	regexes          regexUses
	// The rest saves asking the project twice.
	classKeys  memo.Table[*project.Class, string]
	fieldTypes memo.Table[fieldRead, *types.Type]
}

// Lower encodes a pair that has both versions. It fails with an *UnsupportedError or an *IncomparableError.
func (e *Encoder) Lower(pair *edits.Pair, options Options) (*Encoding, error) {
	if options.Alone {
		options.Trust = TrustAll
	}
	return e.lowerPair(pair, options, nil)
}

const unreadMessages = "nothing reads the messages of its exceptions"

func (e *Encoder) lowerPair(pair *edits.Pair, options Options, w *reachability) (*Encoding, error) {
	if pair.Old.Name == project.ModuleCode {
		pos := ir.Pos{Path: pair.New.Module.Path, Line: 1}
		return nil, &UnsupportedError{Construct: "code that runs on import", Pos: pos}
	}
	trusting := options.Trust&TrustMessages != 0
	unknown := !options.Alone && effects.CallersReadMessages(pair.Old) // whether code that is not at hand may read one
	lower := func(messages bool) (*Encoding, error) {
		j := e.newJob(pair, options)
		j.messages, j.reachability = messages, w
		return j.lowerBoth()
	}
	encoding, err := lower(options.Messages || unknown && !trusting)
	if err != nil {
		return nil, err
	}
	own := encoding.Old.MessageUse()
	if !options.Alone {
		own = max(own, encoding.New.MessageUse())
		unknown = unknown || own == effects.Exposed && !effects.IgnoresMessages(pair.Old.Module.Project)
	}
	if !encoding.Messages && (own == effects.Read || unknown && !trusting) {
		if encoding, err = lower(true); err != nil {
			return nil, err
		}
	}
	switch {
	case !unknown || own == effects.Read || options.Messages:
	case trusting:
		encoding.Trusted |= TrustMessages
		encoding.Conditions = append(encoding.Conditions, Concession{Text: unreadMessages})
	default:
		encoding.MissingTrust |= TrustMessages
	}
	return encoding, nil
}

func (e *Encoder) newJob(pair *edits.Pair, options Options) *job {
	j := &job{Encoder: e, pair: pair, options: options, assumed: newPremises()}
	j.assumed.assumptions[AssumeResources] = true
	if options.Contracts != nil {
		j.checker = options.Contracts.NewChecker()
	}
	if options.ContractUse() != Guide { // the old contract's types hold, unless the options name others
		j.options.Types = map[string]project.Type{}
		maps.Copy(j.options.Types, options.Contracts.ParameterTypes(pair.Old))
		maps.Copy(j.options.Types, options.Types)
	}
	return j
}

func (j *job) lowerBoth() (_ *Encoding, err error) {
	pair, options, messages := j.pair, j.options, j.messages
	if j.signature, err = j.newSignature(); err != nil {
		return nil, err
	}
	if options.Excerpt != WholeBody {
		if j.diff, err = j.findHunks(); err != nil {
			return nil, err
		}
	}
	j.regions, j.forks = j.findRegions(), j.findForks()
	narrowed := len(options.Types)+len(options.Conditions) > 0 || options.ContractUse() != Guide
	encoding := &Encoding{Messages: messages, Narrowed: narrowed}
	if encoding.Old, err = j.lower(pair.Old, "o"); err != nil {
		return nil, err
	}
	if !options.Alone {
		if encoding.New, err = j.lower(pair.New, "n"); err != nil {
			return nil, err
		}
	}
	encoding.Inputs, encoding.Trusted, encoding.MissingTrust = j.signature.params, j.trusted, j.missingTrust
	encoding.Narrowed = encoding.Narrowed || j.trustsArguments
	encoding.Texts = j.regexes.texts
	encoding.Assumptions, encoding.Conditions = j.assumed.sorted()
	return encoding, j.checkHelpers(encoding)
}
