package encode

import (
	"fmt"

	"asbefore/encode/ir"
	"asbefore/encode/ir/quantifiers"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// The limits of lowering. Past one, a call stays opaque or the callable is unsupported.
const (
	mostBlocks    = 20_000
	mostDepth     = 6               // of inlined calls
	mostUnrolled  = types.MostFixed // items of a tuple
	mostWidenings = 30              // passes over one loop
	mostRounds    = 40              // passes over the callable
)

// EntryWorld is the world at the start of the call.
var EntryWorld = term.Var("world", term.WorldSort)

// lowerer runs one version of a callable abstractly, and leaves IR behind.
type lowerer struct {
	*job
	*decisions
	context

	side        *Side
	subject     *project.Callable
	st          *state
	node        *pyast.Node // being lowered, in the project or in a model
	pinned      []ref
	jumps       []*label // in order, for a checkpoint to take back
	loans       []loan
	defined     []*term.Function
	retry       bool
	did         Effects
	quantifiers *quantifiers.Builder
	// learnsMore means that the next pass will know more variables, or hold more arguments by value,
	// so that what cannot run in line now may do so then.
	learnsMore bool
	// takesNamespace means that a dict of the caller's may be that of an instance or a module.
	takesNamespace bool

	blocks, vars, frames, refs int
	names                      map[*term.Term]string
	constants                  map[*term.Term]pyval.Value
	cellNumbers                map[flow.Variable]int
	mentioned                  map[event]bool
	uses                       premises
}

// context is where the code being lowered stands.
type context struct {
	exits
	frame    *frame
	pos      ir.Pos
	site     *pyast.Node // the project's own node that is being lowered
	handling *term.Term  // the exception that a handler is dealing with, or nil
	consume  func(Value) // what yield does in a generator that runs in line
	drained  *pyast.Node // the site of that generator
	message  bool        // whether the text being formatted is only an exception's message

	symbolic  *symbolicRun // the innermost, or nil
	unfolded  *pyast.Node  // an expression that is to be lowered as a loop, though it could be a term
	entering  *claimedLoop // the for statement whose iterator's loop comes next
	landmarks []*term.Term // indices at which a quantifier may be worth trying
}

// exits are where the statements that leave a block go.
type exits struct{ raise, ret, brk, cont *label }

// frame is one activation of a function, comprehension or model.
type frame struct {
	id       int
	scope    *pyast.Scope
	parent   *frame            // the activation of the enclosing scope
	caller   *frame            // for a call
	module   *project.Module   // nil in a model
	callable *project.Callable // the outermost def around the code
	depth    int               // how many of the project's calls lie between the subject and here
	kept     bool              // whether a closure or generator may need its variables after it returns
	next     flow.Point        // where its function goes on after the paths that are now being joined
	recur    selfCall          // set while its function's recursion is being unwound
	claims   Activation        // its function's contract, if contracts are read
	wording  string            // in a model, where messages count: its operation, and the classes that it is on
	// supplied is set in a clause. It gives the functions that the checker puts before the globals.
	supplied func(name string) Callee
}

func (f *frame) suppliedAs(name string) Callee {
	if f.supplied == nil {
		return nil
	}
	return f.supplied(name)
}

func (f *frame) number() int {
	if f == nil {
		return 0
	}
	return f.id
}

// newFrame makes an activation of a scope that stands within parent.
func (l *lowerer) newFrame(scope *pyast.Scope, parent *frame) *frame {
	l.frames++
	f := &frame{id: l.frames, scope: scope, parent: parent, caller: l.frame}
	if parent != nil {
		f.module, f.callable, f.supplied = parent.module, parent.callable, parent.supplied
	}
	if l.frame != nil {
		f.depth = l.frame.depth
	}
	return f
}

func (l *lowerer) inModel() bool { return l.frame.module == nil }

// visiting makes n the node being lowered, until the function that it returns is called.
func (l *lowerer) visiting(n *pyast.Node) func() {
	node, pos, site := l.node, l.pos, l.site
	if l.node = n; !l.inModel() {
		if l.site = n; l.frame.supplied == nil {
			l.pos = ir.Pos{Path: l.frame.module.Path, Line: n.Line}
		}
	}
	return func() { l.node, l.pos, l.site = node, pos, site }
}

// makeOpaque gives up on running a node in line.
func (l *lowerer) makeOpaque(n *pyast.Node) {
	if !l.st.dead && !l.learnsMore {
		l.opaque[n], l.retry = true, true
	}
}

// UnsupportedError names a construct for which there is no IR.
type UnsupportedError struct {
	Construct string
	Pos       ir.Pos
	// TooLarge means that it is only past Options.MostBlocks.
	TooLarge bool
}

func (e *UnsupportedError) Error() string { return fmt.Sprintf("%s (%s)", e.Construct, e.Pos) }

// refusal is what lowering panics with where it cannot go on.
func (l *lowerer) refusal(construct string) *UnsupportedError {
	return &UnsupportedError{Construct: construct, Pos: l.pos}
}

// lower makes passes over one version until one needs no new decision.
func (j *job) lower(callable *project.Callable, prefix string) (*Side, error) {
	learnt := j.newDecisions(callable)
	pos := ir.Pos{Path: callable.Module.Path, Line: callable.Node.Line}
	for pass := range mostRounds {
		l := &lowerer{
			job: j, decisions: learnt, subject: callable, node: callable.Node, context: context{pos: pos, site: callable.Node},
			side:  &Side{Callable: callable, Prefix: prefix, returns: types.NeverType, Objects: map[string]project.Value{}, Types: map[*pyast.Node]string{}},
			names: map[*term.Term]string{}, constants: map[*term.Term]pyval.Value{}, cellNumbers: map[flow.Variable]int{},
			mentioned: map[event]bool{}, uses: newPremises(),
		}
		l.quantifiers = quantifiers.New(currentPath{l})
		entry, refusal := l.tryPass()
		switch {
		case refusal != nil && len(learnt.expected) == 0:
			return nil, refusal
		case refusal != nil: // it may come of a wrong expectation
			l.dropExpectations()
		case !l.retry:
			l.side.Func = ir.NewFunc(callable.Name, j.signature.inputs, entry, l.names)
			l.side.Func.Defined, l.side.Passes = l.defined, pass+1
			j.assumed.add(l.uses)
			return l.side, nil
		}
	}
	construct := fmt.Sprintf("code that needs more than %d passes to lower", mostRounds)
	return nil, &UnsupportedError{Construct: construct, Pos: pos}
}

// tryPass makes one pass, and catches its refusal.
func (l *lowerer) tryPass() (entry *ir.Block, refusal *UnsupportedError) {
	defer func() {
		failure := recover()
		if refusal, _ = failure.(*UnsupportedError); refusal == nil && failure != nil {
			panic(failure)
		}
	}()
	return l.lowerSubject(), nil
}
