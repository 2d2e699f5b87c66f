package inputs

import (
	"slices"
	"strings"

	"asbefore/witness/snippet"
)

// Mutate returns a case near the given one. It may splice in a part from the other.
func (g *Generator) Mutate(c, other snippet.Case) snippet.Case {
	g.begin(g.chance(0.25))
	g.reuseLiterals(c)
	for range pick(g, []int{1, 1, 1, 2, 2, 3}) {
		switch roll := g.IntN(100); {
		case roll < 3:
			c = g.alias(c)
		case roll < 5 || roll < 12 && g.hasSetup():
			c = g.addSetup(c)
		case roll < 7 || roll < 16 && len(g.shapes) > 0:
			c = g.changeConsumer(c)
		default:
			c = g.mutateSomewhere(c, other)
		}
	}
	return c
}

func (g *Generator) mutateSomewhere(c, other snippet.Case) snippet.Case {
	sites := c.Sites()[1:]
	for range 12 {
		site := pick(g, sites)
		if changed := g.mutateNode(site.Node, other); changed != nil {
			return c.Replace(site.Path, changed)
		}
	}
	return c
}

// Splice puts the next of the Samples in place of the case's longest text. It reports false if either is lacking.
func (g *Generator) Splice(c snippet.Case) (snippet.Case, bool) {
	samples := g.Samples[0]
	if len(samples) == 0 || g.splices > 3*len(samples) && g.chance(0.6) {
		samples = g.Samples[1]
	}
	texts := slices.DeleteFunc(c.Sites(), func(s snippet.Site) bool { return !s.Is(snippet.Str) })
	if len(samples) == 0 || len(texts) == 0 {
		return c, false
	}
	size := func(s snippet.Site) int { return len(s.Text) + 20*strings.Count(s.Text, "\n") }
	longest := slices.MaxFunc(texts, func(a, b snippet.Site) int { return size(a) - size(b) })
	g.splices++
	return c.Replace(longest.Path, longest.WithText(samples[g.splices%len(samples)])), true
}

// HasUnsplicedSamples reports whether some of the samples that changed have not been through Splice twice.
func (g *Generator) HasUnsplicedSamples() bool { return g.splices < 2*len(g.Samples[0]) }

// mutateNode returns nil if it has nothing to offer for the node.
func (g *Generator) mutateNode(n *node, other snippet.Case) *node {
	if n.Type != nil && g.chance(0.1) {
		donors := slices.DeleteFunc(other.Sites(), func(s snippet.Site) bool { return s.Type != n.Type })
		if len(donors) > 0 {
			return pick(g, donors).In(n)
		}
	}
	if n.Type != nil && g.chance(0.2) {
		return g.argument(snippet.Param{Name: n.Param, Type: n.Type}, g.IntN(2)).In(n)
	}
	switch {
	case n.IsScalar():
		return g.mutateScalar(n)
	case n.Is(snippet.Code) && (n.Text == "True" || n.Text == "False"):
		return n.WithText(map[string]string{"True": "False", "False": "True"}[n.Text])
	case n.IsContainer() && len(n.Kids) > 0 && !fixedSize(n):
		return g.mutateItems(n)
	case n.Is(snippet.Call) && n.Sig != nil && g.chance(0.5):
		return g.mutateArguments(n)
	case n.Is(snippet.ClassDef):
		return g.mutateClass(n)
	case n.Is(snippet.Object):
		return g.mutateSteps(n)
	case n.Is(snippet.Function, snippet.Spy) && g.chance(0.3):
		return n.WithKids(snippet.New(snippet.Raise, g.failure()).In(n.Kids[0]))
	case n.Type != nil && len(n.Kids) == 0:
		return g.value(n.Type, 1).In(n)
	}
	return nil
}

func fixedSize(n *node) bool {
	return n.Type.Is(snippet.TupleType, snippet.RecordType)
}

func (g *Generator) mutateItems(n *node) *node {
	at, kids := g.IntN(len(n.Kids)), slices.Clone(n.Kids)
	switch g.IntN(9) {
	case 0, 1:
		return n.Without(at, at+1)
	case 2:
		to := g.IntN(len(kids))
		kids[at], kids[to] = kids[to], kids[at]
	case 3:
		kids = slices.Insert(kids, at, kids[at])
	case 4:
		if g.chance(0.3) {
			return resized(n, g.length())
		}
		slices.Reverse(kids)
	default:
		kids = slices.Insert(kids, g.IntN(len(kids)+1), g.like(kids[at]))
	}
	return n.WithKids(kids...)
}

// like returns another item for the container that holds this one.
func (g *Generator) like(item *node) *node {
	if item.Type != nil {
		return g.value(item.Type, 2)
	}
	return item.Map(func(n *node) *node {
		if n.IsScalar() && g.chance(0.7) {
			return g.mutateScalar(n)
		}
		return n
	})
}

// resized cuts a text or container to a length, or repeats it up to that.
func resized(n *node, length int) *node {
	if n.Is(snippet.Str, snippet.Bytes) {
		return n.WithText(string(cycled(append([]rune(n.Text), 'a')[:max(len([]rune(n.Text)), 1)], length)))
	}
	if len(n.Sites()) > 40 {
		length = min(length, len(n.Kids)+2)
	}
	return n.WithKids(cycled(n.Kids, length)...)
}

func cycled[T any](items []T, length int) []T {
	if len(items) == 0 {
		return nil
	}
	return slices.Repeat(items, length/len(items)+1)[:length]
}

// mutateArguments passes an optional argument, stops passing one, or passes some by keyword.
func (g *Generator) mutateArguments(n *node) *node {
	if len(n.Sig.Params) == 0 || slices.ContainsFunc(n.Kids[1:], func(arg *node) bool { return arg.Param == "" }) {
		return nil
	}
	args := map[string][]*node{}
	for _, arg := range n.Kids[1:] {
		args[arg.Param] = append(args[arg.Param], arg)
	}
	byName := len(n.Sig.Params)
	switch p := pick(g, n.Sig.Params); {
	case p.Kind == snippet.VarPositional || p.Kind == snippet.VarKeyword && len(args[p.Name]) == 0:
		args[p.Name] = append(args[p.Name][:g.IntN(len(args[p.Name])+1)], g.starred(p, 1))
	case len(args[p.Name]) == 0:
		args[p.Name] = []*node{g.argument(p, 1)}
	case p.Optional:
		delete(args, p.Name)
	case n.Sig == g.Target && n.Text == "" && g.chance(0.3):
		byName = g.IntN(byName)
	default:
		return nil
	}
	return g.bind(n.Sig, n.Kids[0], args, byName).In(n)
}

func (g *Generator) mutateSteps(n *node) *node {
	class := g.Classes[n.Sig.Receiver.Name]
	at := 1 + g.IntN(len(n.Kids))
	switch {
	case at < len(n.Kids) && g.chance(0.4):
		return n.Without(at, at+1)
	case len(class.Methods)+len(class.Attributes) == 0 || len(n.Kids) > 8:
		return nil
	case at < len(n.Kids) && g.chance(0.3):
		return n.WithKids(slices.Insert(slices.Clone(n.Kids), at, n.Kids[at])...)
	}
	return n.WithKids(slices.Insert(slices.Clone(n.Kids), at, g.step(class, 0))...)
}

// alias makes two places hold one object.
func (g *Generator) alias(c snippet.Case) snippet.Case {
	sites := slices.DeleteFunc(c.Sites()[1:], func(s snippet.Site) bool {
		hasIdentity := s.Is(snippet.List, snippet.Dict, snippet.Set, snippet.Object, snippet.Fake, snippet.Call)
		return s.Type == nil || !hasIdentity && !s.Is(snippet.Float)
	})
	for range min(len(sites), 6) {
		a, b := pick(g, sites), pick(g, sites)
		shorter := min(len(a.Path), len(b.Path))
		if nested := slices.Equal(a.Path[:shorter], b.Path[:shorter]); nested || a.Kind != b.Kind {
			continue
		}
		shared := a.In(a.Node)
		if shared.Is(snippet.Float) {
			shared.Text = "nan" // the one immutable whose identity shows
		}
		g.aliases++
		shared.Share = g.aliases
		return c.Replace(a.Path, shared).Replace(b.Path, shared.In(b.Node))
	}
	return c
}

// addSetup adds an earlier statement that may change what the call finds: a setter, a variable, or another call.
func (g *Generator) addSetup(c snippet.Case) snippet.Case {
	setup, step := c.Kids[snippet.SetupAt], c.Kids[snippet.CallAt]
	switch {
	case len(setup.Kids) > 8:
		return c
	case len(g.Environ) > 0 && g.chance(0.6):
		step = setVariable(pick(g, g.Environ), g.value(strType, 1))
	case len(g.Settings) > 0 && g.chance(0.6):
		step = g.call(pick(g, g.Settings), nil, 0)
	case len(g.Setters) > 0 && g.chance(0.8):
		step = g.call(pick(g, g.Setters), nil, 0)
	case g.chance(0.6):
		step = g.mutateSomewhere(snippet.NewCase(nil, step, true), c).Kids[snippet.CallAt]
	}
	return withSetup(c, step)
}
