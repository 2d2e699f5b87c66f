package inputs

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"asbefore/witness/snippet"
)

// Cost says how hard a case is to read. Shrinking only ever lowers it, and so ends.
func Cost(n *node) float64 {
	cost := 1.0
	switch n.Kind {
	case snippet.Int:
		size, _ := new(big.Int).Abs(n.Number()).Float64()
		digits := float64(len(n.Text))
		if digits > 12 { // a round one is written as a power
			digits = 12 + digits/100 + float64(len(strings.TrimRight(strings.TrimPrefix(n.Text, "1"), "0")))
		}
		cost += digits/2 + min(size, 1e6)/1e7
	case snippet.Float:
		cost += 0.5 + float64(len(n.Text))/4 + float64(strings.Count(n.Text, "n")+strings.Count(n.Text, "e"))
	case snippet.Str, snippet.Bytes:
		for _, r := range n.Text {
			cost += runeCost(r)
		}
	case snippet.Dict, snippet.Set: // a list is plainer
		cost += 0.01
	case snippet.Spy, snippet.Fake, snippet.File, snippet.Raise:
		cost += 5
	case snippet.Function, snippet.Code, snippet.Call, snippet.ClassDef:
		cost += 2
	}
	if unlikely(n) {
		cost += 4
	}
	if n.Share != 0 {
		cost += 2
	}
	if n.Label != "" {
		cost += 0.5
	}
	for _, kid := range n.Kids {
		cost += Cost(kid)
	}
	return cost
}

// HasUnlikelyValue reports whether some untyped place of a case holds a value that its use does not suggest.
func HasUnlikelyValue(c snippet.Case) bool {
	return slices.ContainsFunc(c.Sites(), func(site snippet.Site) bool { return unlikely(site.Node) })
}

// unlikely reports whether an untyped place holds a value of a sort that its use does not suggest.
func unlikely(n *node) bool {
	if !untyped(n) {
		return false
	}
	if exotic(n) {
		return !suggests(n.Type, n.Kids[0].Text)
	}
	if len(n.Type.Args) == 0 {
		return n.Is(snippet.List, snippet.Tuple, snippet.Set, snippet.Dict, snippet.Bytes)
	}
	literal := n.IsScalar() || n.IsContainer()
	return (literal || n.Text == "None") && !suggests(n.Type, string(n.Kind))
}

// exotic reports whether a node builds one of the classes that untyped places get for want of a better idea.
func exotic(n *node) bool {
	return n.Is(snippet.Call) && slices.Contains(unusualTypes, n.Kids[0].Text)
}

// suggests reports whether a type has an option of a sort, which is a kind of node or the name of a class.
func suggests(t *typ, sort string) bool {
	switch t.Kind {
	case snippet.GuessType, snippet.UnionType:
		return slices.ContainsFunc(t.Args, func(option *typ) bool { return suggests(option, sort) })
	case snippet.VarTupleType:
		return sort == string(snippet.Tuple)
	case snippet.RecordType:
		return sort == string(snippet.Dict)
	}
	return string(t.Kind) == sort || t.Name == sort
}

func runeCost(r rune) float64 {
	switch {
	case r == 'a' || r == '0':
		return 0.5
	case r == 'b':
		return 0.55
	case r > unicode.MaxASCII || !unicode.IsPrint(r) && r != '\n':
		return 2.5
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		return 0.6
	}
	return 0.8
}

// Simpler returns cases that cost less than the given one, the cheapest first.
func Simpler(c snippet.Case) []snippet.Case {
	type priced struct {
		snippet.Case
		cost float64
	}
	var found []priced
	limit := Cost(c.Node)
	add := func(root *node) {
		if cost := Cost(root); cost < limit-1e-9 {
			found = append(found, priced{c.Replace(nil, root), cost})
		}
	}
	sites := c.Sites()[1:]
	together := map[string]bool{}
	for _, site := range sites[:min(len(sites), 120)] {
		simpler := simplerNodes(site, exotic(site.Node) && withinUntyped(c.Node, site.Path))
		for _, n := range simpler {
			add(c.With(site.Path, n))
		}
		// Equal literals often have to stay equal, as a key and its lookup do.
		if key := string(site.Kind) + site.Text; len(site.Kids) == 0 && !together[key] && len(site.Text) < 100 {
			together[key] = true
			for _, n := range simpler {
				add(c.Map(func(other *node) *node {
					if other.Kind == site.Kind && other.Text == site.Text && len(other.Kids) == 0 {
						return n.In(other)
					}
					return other
				}))
			}
		}
	}
	add(c.Map(func(n *node) *node { n.Share = 0; return n }))
	slices.SortStableFunc(found, func(a, b priced) int { return int(1e9*a.cost - 1e9*b.cost) })
	cases := make([]snippet.Case, len(found))
	for i, p := range found {
		cases[i] = p.Case
	}
	return cases
}

// withinUntyped reports whether the path leads to a part of a literal that stands in an untyped place.
func withinUntyped(n *node, path []int) (within bool) {
	for _, at := range path {
		within = (n.IsContainer() || n.Is(snippet.Pair)) && (within || untyped(n))
		n = n.Kids[at]
	}
	return within
}

// simplerNodes returns what could take a site's place. A free site may get a value of any type.
func simplerNodes(site snippet.Site, free bool) (simpler []*node) {
	n := site.Node
	if len(site.Path) == 1 && site.Path[0] == snippet.ConsumerAt {
		simpler = append(simpler, action, apply("builtins:list", action))
	}
	if free || untyped(n) || n.Type.Is(snippet.UnionType) {
		one, text, list := snippet.New(snippet.Int, "1"), snippet.New(snippet.Str, "a"), snippet.New(snippet.List, "")
		for _, plain := range []*node{one, text, list, none} {
			simpler = append(simpler, plain.In(n))
		}
		if n.Is(snippet.Call, snippet.Code) && len(n.Kids) > 0 { // list for deque(list), and so on
			simpler = append(simpler, n.Kids[len(n.Kids)-1].In(n))
		}
	}
	for _, text := range simplerTexts(n) {
		simpler = append(simpler, n.WithText(text))
	}
	switch n.Kind {
	case snippet.List, snippet.Tuple, snippet.Set, snippet.Dict:
		simpler = append(simpler, withoutSpans(n, 0, len(n.Kids))...)
		if len(n.Kids) > 5 && n.Is(snippet.List) {
			simpler = append(simpler, n.WithKids(slices.Repeat([]*node{snippet.New(snippet.Int, "1")}, len(n.Kids))...))
		}
	case snippet.Block:
		simpler = append(simpler, withoutSpans(n, 0, len(n.Kids)-min(len(site.Path)-1+site.Path[0], 1))...)
	case snippet.Object, snippet.Fake:
		simpler = append(simpler, withoutSpans(n, 1, len(n.Kids))...)
		simpler = append(simpler, n.With([]int{0}, none))
	case snippet.ClassDef:
		simpler = append(simpler, withoutSpans(n, snippet.FieldsAt, len(n.Kids))...)
		simpler = append(simpler, n.With([]int{snippet.BaseAt}, none),
			n.With([]int{snippet.DecoratorAt}, name("dataclasses:dataclass")))
	case snippet.Field:
		simpler = append(simpler, n.WithKids(n.Kids[0]))
		for _, part := range n.Kids[0].Kids { // int for "int" or for int | None
			simpler = append(simpler, n.With([]int{0}, part))
		}
	case snippet.Call:
		simpler = append(simpler, simplerCalls(n)...)
	case snippet.Spy:
		unrecorded := *n
		unrecorded.Kind = snippet.Function
		simpler = append(simpler, &unrecorded)
	}
	return simpler
}

// simplerCalls drops an argument, or the keyword of the first one that is next in order.
func simplerCalls(n *node) (simpler []*node) {
	for i := 1; i < len(n.Kids) && n.Text == ""; i++ {
		arg := n.Kids[i]
		if arg.Label != "" || i == len(n.Kids)-1 || n.Kids[i+1].Label != "" {
			simpler = append(simpler, n.Without(i, i+1))
		} else if n.Sig != nil && i < len(n.Sig.Params) && n.Sig.Params[i-1].Optional {
			kids := slices.Clone(n.Kids[:i])
			for _, later := range n.Kids[i+1:] {
				kids = append(kids, later.In(&node{Label: later.Param, Param: later.Param, Type: later.Type}))
			}
			simpler = append(simpler, n.WithKids(kids...))
		}
		if n.Sig != nil && i <= len(n.Sig.Params) && arg.Label == n.Sig.Params[i-1].Name && n.Kids[i-1].Label == "" {
			simpler = append(simpler, n.With([]int{i}, arg.In(&node{Param: arg.Param, Type: arg.Type})))
		}
	}
	return simpler
}

// spans yields ranges to cut: all, then halves, quarters and so on, up to a fixed number.
func spans(from, to int) (found [][2]int) {
	for size := to - from; size > 0 && len(found) < 70; size /= 2 {
		for at := from; at < to; at += size {
			found = append(found, [2]int{at, min(at+size, to)})
		}
	}
	return found
}

func withoutSpans(n *node, from, to int) (simpler []*node) {
	for _, span := range spans(from, to) {
		simpler = append(simpler, n.Without(span[0], span[1]))
	}
	return simpler
}

func simplerTexts(n *node) (texts []string) {
	switch n.Kind {
	case snippet.Int:
		value := n.Number()
		texts = []string{
			"0", "1", "2", "-1", new(big.Int).Abs(value).String(), "1" + strings.Repeat("0", len(n.Text)-1),
		}
		texts = append(texts, "1"+strings.Repeat("0", len(n.Text)))
		for _, divisor := range []int64{1e9, 10, 2} {
			texts = append(texts, new(big.Int).Quo(value, big.NewInt(divisor)).String())
		}
		for shift := 2; shift <= min(value.BitLen(), 16); shift++ {
			step := new(big.Int).Quo(value, power(2, shift-1))
			texts = append(texts, step.Sub(value, step).String())
		}
	case snippet.Float:
		value, _ := strconv.ParseFloat(n.Text, 64)
		texts = []string{"0.0", "1.0", "0.5", "0.1", "-1.0", strings.TrimPrefix(n.Text, "-")}
		for digits := range 4 {
			rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits, 64), 64)
			texts = append(texts, floatText(rounded))
		}
	case snippet.Str, snippet.Bytes:
		return simplerStrings(n.Text)
	}
	return texts
}

func simplerStrings(text string) []string {
	texts, runes := []string{"a", "b"}, []rune(text)
	if lines := strings.SplitAfter(text, "\n"); len(lines) > 2 {
		for _, span := range spans(0, len(lines)) {
			texts = append(texts, strings.Join(slices.Concat(lines[:span[0]], lines[span[1]:]), ""))
		}
	}
	for _, span := range spans(0, len(runes)) {
		texts = append(texts, string(runes[:span[0]])+string(runes[span[1]:]))
	}
	for i, r := range runes {
		if r > unicode.MaxASCII && unicode.IsSpace(r) {
			texts = append(texts, string(runes[:i])+" "+string(runes[i+1:]))
		}
		if len(runes) <= 24 && !unicode.IsDigit(r) {
			texts = append(texts, string(runes[:i])+"a"+string(runes[i+1:]))
		} else if len(runes) <= 24 {
			texts = append(texts, string(runes[:i])+"0"+string(runes[i+1:]))
		}
	}
	return texts
}
