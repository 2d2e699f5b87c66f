package contracts

import (
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
)

// summary is what lowering a function shows of all its calls. Only a function that changes nothing, or nothing
// outside its frame, has one.
type summary struct {
	result *types.Type
	// raises lists its exceptions, without their messages. It is nil unless all are constants.
	raises []*term.Term
	// withMessages lists the same with their messages. It is nil if one may have a cause or a context.
	withMessages []*term.Term
	// acts means that it prints or calls assert_refined. Its caller's contract can ignore that, and a comparison
	// cannot.
	acts bool
	// makes means that it may make an instance, or return one. It is confined to some structures.
	makes    bool
	confined map[*contract.Structure]bool
	// needs are the functions whose contracts the summary rests on, and basis is the encoding that it comes from.
	needs []*project.Callable
	basis *encode.Encoding
}

// summaries are those of the callees of one proof.
type summaries struct {
	known map[*project.Callable]*summary // nil for a function that has none
	// pending are the functions that are being lowered, the outermost first.
	pending []*project.Callable
}

func newSummaries() *summaries { return &summaries{known: map[*project.Callable]*summary{}} }

func (c *checker) summaryOf(callee *project.Callable) *summary {
	all := c.summaries
	if slices.Contains(all.pending, callee) { // the function that began the cycle will lower the others in line
		c.l.Refuse("mutual recursion")
	}
	if found, known := all.known[callee]; known {
		return found
	}
	all.known[callee] = nil
	options := encode.Options{Width: c.subject.Options.Width}
	encoding, inner, err := Claims{Of: c.Of}.lowerChecked(callee, all, options, c.l.LowerChecked)
	if err != nil || inner.summary == nil {
		return nil
	}
	inner.summary.needs, inner.summary.basis = append(slices.Clip(inner.needs), callee), encoding
	all.known[callee] = inner.summary
	return inner.summary
}

// adopt takes on all that a summary rests on.
func (c *checker) adopt(known *summary) {
	c.acts = c.acts || known.acts
	for _, need := range known.needs {
		if !slices.Contains(c.needs, need) {
			c.needs = append(c.needs, need)
		}
	}
	c.l.RestsOn(known.basis)
}

// EndPass makes the subject's own summary. If the subject has relied on that for its calls of itself, and it has
// grown, there is another pass.
func (c *checker) EndPass() {
	if !c.proves() {
		return
	}
	c.summary = c.summarize(c.l.Effects())
	if !c.recurs || c.l.WillRestart() {
		return
	}
	if c.summary == nil {
		c.l.Refuse("a recursive function that changes something and has no modifies clause, that stores a " +
			"container, or that returns one which others may hold")
	}
	if wider := types.Join(c.recursiveResult, c.result); !wider.Equal(c.recursiveResult) {
		c.recursiveResult = wider
		c.l.Restart()
	}
}

func (c *checker) summarize(did encode.Effects) *summary {
	isPlain := isInstanceOrFrozen(c.result) || c.result.Kind == types.List
	if did.Writes && c.own.Frame == nil || c.aliased || !isPlain || c.strays || c.shares || c.l.KeepsContainer() ||
		classes.IsInitializer(c.subject.Callable) {
		return nil
	}
	made := c.ownSummary()
	made.result, made.acts = c.result, c.acts || did.Prints || made.makes || c.own.Frame != nil
	if slices.Contains(c.raised, nil) {
		return made
	}
	made.raises = distinct(c.raised, term.Silent)
	if !did.ChainsExceptions {
		made.withMessages = distinct(c.raised, func(e *term.Term) *term.Term { return e })
	}
	return made
}

// ownSummary returns what the passes so far have shown of the subject.
func (c *checker) ownSummary() *summary {
	made := &summary{result: c.recursiveResult, makes: c.learnt.makes, confined: map[*contract.Structure]bool{}}
	made.makes = made.makes || types.Join(c.result, c.recursiveResult).Member(types.Instance) != nil
	for _, s := range c.learnt.structures {
		made.confined[s] = !c.learnt.loose[s]
	}
	return made
}

// distinct returns the forms of some terms, each once and in order. It is not nil.
func distinct(terms []*term.Term, form func(*term.Term) *term.Term) []*term.Term {
	all := []*term.Term{}
	for _, t := range terms {
		if !slices.Contains(all, form(t)) {
			all = append(all, form(t))
		}
	}
	return all
}
