package encode

import (
	"fmt"
	"strings"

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
	mostPasses    = 40              // passes over the callable
)

// EntryWorld is the world at the start of the call.
var EntryWorld = term.Var("world", term.WorldSort)

// A pass over one version of a callable is made by a stack of layers. Each embeds the one below it, and knows nothing
// of those above:
//
//	lowerer     walks the syntax: statements, expressions, variables and calls
//	operations  does Python's operators and builtins on values, exactly or through models
//	heap        holds values and objects, performs effects, and joins paths
//	symbols     names what belongs to the project, infers types, and records what was used
//	builder     makes blocks, and follows the facts of a path
//	pass        knows where the lowering stands

// lowerer runs one version of a callable abstractly, and leaves IR behind.
type lowerer struct {
	*operations
	defined     []*term.Function
	cellNumbers map[flow.Variable]int
	meter       *meter // nil unless steps are counted
}

// pass is one attempt to lower one version.
type pass struct {
	*job
	*decisions
	context

	side    *Side
	subject *project.Callable
	node    *pyast.Node // being lowered, in the project or in a model
	frames  int
	uses    premises
	did     Effects
	retry   bool
	// constructing counts the constructors that are being run in line.
	constructing int
	// provisional means that the next pass will know more variables, or hold more arguments by value,
	// so that what cannot run in line now may do so then.
	provisional bool
}

func (j *job) newLowerer(callable *project.Callable, prefix string, learnt *decisions) *lowerer {
	p := &pass{job: j, decisions: learnt, subject: callable, node: callable.Node, uses: newPremises()}
	p.context = context{pos: posOf(callable), site: callable.Node}
	p.side = &Side{
		Callable: callable, Prefix: prefix, returns: types.NeverType,
		Objects: map[string]project.Value{}, Types: map[*pyast.Node]string{},
		stored: map[*pyast.Node]store{}, held: map[string]*types.Type{},
	}
	b := &builder{pass: p, names: map[*term.Term]string{}}
	b.quantifiers = quantifiers.New(currentPath{b})
	s := &symbols{builder: b, mentioned: map[event]bool{}}
	h := &heap{symbols: s, constants: map[*term.Term]pyval.Value{}, attributes: map[string]attributeUse{}}
	l := &lowerer{operations: &operations{heap: h}, cellNumbers: map[flow.Variable]int{}}
	l.runModelBody, l.bySpecial = l.run, l.bySpecialMethod
	return l
}

func posOf(c *project.Callable) ir.Pos { return ir.Pos{Path: c.Module.Path, Line: c.Node.Line} }

// context is where the code being lowered stands.
type context struct {
	exits
	frame         *frame
	pos           ir.Pos
	site          *pyast.Node // the project's own node that is being lowered
	handling      *term.Term  // the exception that a handler is dealing with, or nil
	consume       func(Value) // what yield does in a generator that runs in line
	generatorSite *pyast.Node // the site of that generator
	message       bool        // whether the text being formatted is only an exception's message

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
	everyRun bool              // as in Options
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
func (l *pass) newFrame(scope *pyast.Scope, parent *frame) *frame {
	l.frames++
	f := &frame{id: l.frames, scope: scope, parent: parent, caller: l.frame, everyRun: l.options.EveryRun}
	if parent != nil {
		f.module, f.callable, f.supplied = parent.module, parent.callable, parent.supplied
	}
	if l.frame != nil {
		f.depth = l.frame.depth
	}
	return f
}

func (l *pass) inModel() bool { return l.frame.module == nil }

// visiting makes n the node being lowered, until the function that it returns is called.
func (l *pass) visiting(n *pyast.Node) func() {
	node, pos, site := l.node, l.pos, l.site
	l.node = n
	if !l.inModel() {
		l.site = n
		if l.frame.supplied == nil {
			l.pos = ir.Pos{Path: l.frame.module.Path, Line: n.Line}
		}
	}
	return func() { l.node, l.pos, l.site = node, pos, site }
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
func (l *pass) refusal(construct string) *UnsupportedError {
	return &UnsupportedError{Construct: construct, Pos: l.pos}
}

// lower makes passes over one version until one needs no new decision.
func (j *job) lower(callable *project.Callable, prefix string) (*Side, error) {
	learnt := j.newDecisions(callable)
	for round := range mostPasses {
		l := j.newLowerer(callable, prefix, learnt)
		entry, refusal := l.tryPass()
		switch {
		case refusal != nil && len(learnt.expected) == 0:
			return nil, refusal
		case refusal != nil: // it may come of a wrong expectation
			l.dropExpectations()
		case !l.retry:
			l.side.Func = ir.NewFunc(callable.Name, j.signature.inputs, entry, l.names)
			l.side.Func.Defined, l.side.Passes = l.defined, round+1
			j.assumed.add(l.uses)
			return l.side, nil
		}
	}
	construct := fmt.Sprintf("code that needs more than %d passes to lower", mostPasses)
	return nil, &UnsupportedError{Construct: construct, Pos: posOf(callable)}
}

// tryPass makes one pass, and catches its refusal.
func (l *lowerer) tryPass() (entry *ir.Block, refusal *UnsupportedError) {
	defer func() {
		failure := recover()
		refusal, _ = failure.(*UnsupportedError)
		if refusal == nil && failure != nil {
			panic(failure)
		}
	}()
	return l.lowerSubject(), nil
}

// projectFrame returns the frame of the project's code that is being lowered, or that called the model which is.
func (l *pass) projectFrame() *frame {
	f := l.frame
	for f.module == nil {
		f = f.caller
	}
	return f
}

func (l *pass) module() *project.Module { return l.projectFrame().module }

// describeUnknown says what a dynamic operation is to the user.
func (l *pass) describeUnknown() string {
	if l.symbolic != nil {
		return "does something that is not modelled for these types"
	}
	return fmt.Sprintf("nothing is known of what `%s` does for these types, so it may raise or not end",
		l.sourceOf(l.site))
}

// sourceOf returns the start of a node of the project, as it is written.
func (l *pass) sourceOf(n *pyast.Node) string {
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
