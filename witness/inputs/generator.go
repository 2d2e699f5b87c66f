// Package inputs makes candidate witnesses: from types, by mutation, from the operands of comparisons, and by
// shrinking. It runs nothing, and all its choices follow from one seed.
//
// It tries to respect annotations, but nothing depends on that: the worker checks each difference's domain.
package inputs

import (
	"math/rand/v2"
	"slices"

	"asbefore/witness/snippet"
)

type (
	node = snippet.Node
	typ  = snippet.Type
)

// mostDepth bounds the nesting of generated values.
const mostDepth = 6

// Generator makes and mutates cases for one callable.
type Generator struct {
	Target   *snippet.Signature
	Entries  []*snippet.Signature // public callers of the target
	Setters  []*snippet.Signature // functions that share a global with it
	Settings []*snippet.Signature // calls on, and assignments to, the public objects that it finds in a module
	Topics   []snippet.Topic
	Syntax   []string // the classes of ast that it names
	Environ  []string // variables that it may read
	Errors   []string // exceptions that its handlers may tell apart
	Keywords []string // names that **kwargs may collide with
	Classes  map[string]*snippet.Class
	// Samples are texts from the tests' data files: those that changed, and others.
	Samples [2][]string
	// Near lets a value stray just outside its annotation, as an int does for a float.
	Near bool
	// SmallNumbers keeps numbers small, for code whose time grows with them.
	SmallNumbers bool

	*rand.Rand
	constants  [tiers]pool
	examples   map[string][]*node // arguments that the project passes, by parameter
	built      map[string][]*node // constructions that are known to work, by class
	shapes     []snippet.Shape    // the shapes that results have had
	recent     []*node            // the leaves of the case being made, for the next to repeat
	commonType *typ               // what most of its untyped values are
	plain      bool               // it keeps to ordinary values
	record     *node              // its latest invented class
	rows       int                // of its arrays and tables, or -1
	arrays     bool               // it passes an array wherever one is likely
	supplied   map[string]int     // how often each variable and file has been supplied
	aliases    int
	splices    int
}

// NewGenerator returns a generator with no knowledge of a project yet.
func NewGenerator(seed uint64) *Generator {
	return &Generator{
		Rand:     rand.New(rand.NewPCG(seed, 0)),
		examples: map[string][]*node{}, built: map[string][]*node{}, supplied: map[string]int{},
	}
}

func (g *Generator) about(topic snippet.Topic) bool { return slices.Contains(g.Topics, topic) }

// hasSetup reports whether something is known that an earlier statement could change.
func (g *Generator) hasSetup() bool { return len(g.Setters)+len(g.Settings)+len(g.Environ) > 0 }

func (g *Generator) chance(p float64) bool { return g.Float64() < p }

func pick[T any](g *Generator, items []T) T { return items[g.IntN(len(items))] }

// Weighted returns an index below n, each with a chance in proportion to its weight.
func (g *Generator) Weighted(n int, weight func(int) float64) int {
	total := 0.0
	for i := range n {
		total += weight(i)
	}
	at := g.Float64() * total
	for i := range n - 1 {
		at -= weight(i)
		if at < 0 {
			return i
		}
	}
	return n - 1
}

func (g *Generator) begin(plain bool) {
	g.recent, g.plain, g.commonType = g.recent[:0], plain, nil
	g.record, g.rows, g.arrays = nil, -1, !g.arrays
	g.commonType = g.anyType(1)
}

// Fresh makes a case from nothing. A plain one has only ordinary values.
func (g *Generator) Fresh(plain bool) snippet.Case {
	g.begin(plain)
	if descriptorUses[g.Target.Attribute] != nil && g.chance(0.8) {
		return g.described()
	}
	c := snippet.NewCase(nil, g.call(g.Target, nil, 0), true)
	if !plain && g.chance(0.15) {
		c = g.alias(c)
	}
	if g.chance(0.08) || g.hasSetup() && g.chance(0.3) {
		c = g.addSetup(c)
	}
	if g.chance(0.06) || len(g.shapes) > 0 && g.chance(0.6) || g.record != nil && g.chance(0.3) {
		c = g.changeConsumer(c)
	}
	return c
}

// Indirect makes a case that calls one of the target's public callers.
func (g *Generator) Indirect(entry *snippet.Signature) snippet.Case {
	g.begin(g.chance(0.5))
	return snippet.NewCase(nil, g.call(entry, nil, 0), false)
}

// Calling makes a call with the given arguments, by parameter. An optional parameter that has none is left out.
func (g *Generator) Calling(sig *snippet.Signature, args map[string]*node) snippet.Case {
	g.begin(true)
	return snippet.NewCase(nil, g.call(sig, args, 0), sig == g.Target)
}

// Through returns calls of the target's callers that pass on the arguments of a direct call, by name or in order.
func (g *Generator) Through(c snippet.Case) (cases []snippet.Case) {
	call := c.Kids[snippet.CallAt]
	if !call.Is(snippet.Call) {
		return nil
	}
	for _, entry := range g.Entries {
		named, ordered := map[string]*node{}, map[string]*node{}
		if callee := call.Kids[0]; entry.Receiver != nil && g.Target.Receiver != nil && len(callee.Kids) == 1 {
			named["self"], ordered["self"] = callee.Kids[0], callee.Kids[0]
		}
		for i, arg := range call.Kids[1:] {
			named[arg.Param] = arg
			if i < len(entry.Params) && entry.Params[i].Positional() {
				ordered[entry.Params[i].Name] = arg
			}
		}
		for _, args := range []map[string]*node{named, ordered, named, ordered} {
			through := g.Calling(entry, args)
			cases = append(cases, through.Replace([]int{snippet.SetupAt}, c.Kids[snippet.SetupAt]))
		}
	}
	return cases
}

// Using makes a call of a method on a receiver, or of a function.
func (g *Generator) Using(sig *snippet.Signature, receiver *node, like snippet.Case) *node {
	g.begin(true)
	g.reuseLiterals(like)
	return g.call(sig, map[string]*node{"self": receiver}, 2)
}

func (g *Generator) reuseLiterals(c snippet.Case) {
	for _, site := range c.Sites() {
		if site.IsScalar() && len(g.recent) < 40 {
			g.recent = append(g.recent, site.Node)
		}
	}
}

func (g *Generator) callee(sig *snippet.Signature, receiver *node, depth int) *node {
	if sig.Callee != nil {
		return sig.Callee
	}
	if receiver == nil {
		receiver = g.value(sig.Receiver, depth)
	}
	return snippet.Source("$."+sig.Attribute, receiver)
}

func (g *Generator) call(sig *snippet.Signature, given map[string]*node, depth int) *node {
	if len(sig.Operations) > 0 {
		return g.operate(sig, given["self"], depth)
	}
	callee := g.callee(sig, given["self"], depth)
	often := pick(g, []float64{0, 0.3, 0.3, 0.9}) / float64(1+depth/2+len(sig.Params)/6)
	if given != nil {
		often = 0
	}
	args := map[string][]*node{}
	for _, p := range sig.Params {
		switch arg := given[p.Name]; {
		case p.Kind == snippet.VarPositional && arg != nil:
			args[p.Name] = arg.Kids
		case p.Kind == snippet.VarPositional:
			for range g.IntN(4) {
				args[p.Name] = append(args[p.Name], g.starred(p, depth))
			}
		case p.Kind == snippet.VarKeyword:
			if g.chance(often) {
				args[p.Name] = []*node{g.starred(p, depth)}
			}
		case arg != nil:
			args[p.Name] = []*node{arg}
		case !p.Optional || g.chance(often):
			args[p.Name] = []*node{g.argument(p, depth)}
		}
	}
	byName := len(sig.Params)
	if sig == g.Target && given == nil && sig.Style == "" && g.chance(0.15) {
		byName = g.IntN(len(sig.Params) + 1)
	}
	return g.bind(sig, callee, args, byName)
}

// starred makes one of the values that *args or **kwargs collects. A guess is about the collection.
func (g *Generator) starred(p snippet.Param, depth int) *node {
	if p.Type.Kind == snippet.GuessType {
		p.Type = anything
	}
	return g.value(p.Type, depth+1)
}

// bind writes a call that passes by keyword from the parameter numbered byName, or from the first that is left out.
func (g *Generator) bind(sig *snippet.Signature, callee *node, args map[string][]*node, byName int) *node {
	call := snippet.New(snippet.Call, sig.Style, callee)
	call.Sig = sig
	inOrder := true
	for i, p := range sig.Params {
		inOrder = inOrder && len(args[p.Name]) > 0 && (i < byName || !p.Named())
		for _, arg := range args[p.Name] {
			place := &node{Param: p.Name, Type: p.Type}
			switch {
			case p.Kind == snippet.VarKeyword:
				place.Label, place.Type = g.keyword(), arg.Type
			case p.Kind == snippet.VarPositional && inOrder:
				place.Type = arg.Type
			case p.Positional() && inOrder:
			case p.Named():
				place.Label = p.Name
			default:
				continue
			}
			call.Kids = append(call.Kids, arg.In(place))
		}
	}
	return call
}

func (g *Generator) argument(p snippet.Param, depth int) *node {
	if examples := g.examples[p.Name]; len(examples) > 0 && g.chance(0.3) {
		return pick(g, examples)
	}
	if g.record != nil && takesFields(p.Type) && g.chance(0.8) {
		return g.make(g.fieldsOf(g.record), depth+1).In(&node{Type: p.Type})
	}
	return g.value(p.Type, depth+1)
}

// FromExample makes a case of a block from the project's own examples, and fills its holes.
func (g *Generator) FromExample(block *node, direct bool) snippet.Case {
	g.begin(true)
	last := len(block.Kids) - 1
	call, whole := block.Kids[last], true
	if direct && g.Target != nil {
		call, whole = g.fillCall(call, last == 0)
	}
	c := snippet.NewCase(block.Kids[:last], call, direct)
	c.FromProject = whole
	return c
}

func (g *Generator) fillCall(call *node, closed bool) (adopted *node, whole bool) {
	kids, whole := slices.Clone(call.Kids), true
	if kids[0].Is(snippet.Hole) {
		kids[0], whole = g.callee(g.Target, nil, 0), false
	}
	for i, arg := range kids[1:] {
		at := slices.IndexFunc(g.Target.Params, func(p snippet.Param) bool { return p.Name == arg.Label })
		if arg.Label == "" && i < len(g.Target.Params) && g.Target.Params[i].Positional() {
			at = i
		}
		p := snippet.Param{Type: anything}
		if at >= 0 {
			p = g.Target.Params[at]
		}
		place := &node{Label: arg.Label, Param: p.Name, Type: p.Type}
		if arg.Is(snippet.Hole) {
			arg, whole = g.value(p.Type, 1), false
		} else if at >= 0 && closed {
			g.Example(p.Name, arg)
		}
		kids[i+1] = arg.In(place)
	}
	adopted = call.WithKids(kids...)
	adopted.Sig = g.Target
	return adopted, whole
}

// Example remembers an argument that the project passes for a parameter.
func (g *Generator) Example(param string, arg *node) {
	if len(g.examples[param]) < 200 {
		g.examples[param] = append(g.examples[param], arg)
	}
}
