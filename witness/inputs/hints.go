package inputs

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"asbefore/witness/snippet"
)

// Hinted returns up to most cases in which some literal is changed so that a comparison may come out the other way.
// Each pair is a value that a run of the case met, and one that it was compared with.
func (g *Generator) Hinted(c snippet.Case, pairs [][2]*node, most int) []snippet.Case {
	var sure, possible []snippet.Case
	sites := c.Sites()[1:]
	sites = sites[:min(len(sites), 40)]
	for _, pair := range pairs {
		met, wanted := pair[0], pair[1]
		if len(wanted.Text) < 100 {
			g.Constant(Reached, wanted)
		}
		for _, site := range sites {
			for _, n := range substituted(site.Node, met, wanted) {
				sure = append(sure, c.Replace(site.Path, n))
			}
			for _, n := range shifted(site.Node, met, wanted) {
				possible = append(possible, c.Replace(site.Path, n))
			}
		}
	}
	sure = g.sample(sure, most*2/3)
	return append(sure, g.sample(possible, most-len(sure))...)
}

func (g *Generator) sample(cases []snippet.Case, most int) []snippet.Case {
	g.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return cases[:min(len(cases), most)]
}

// substituted handles a value that came straight from the node: as itself, its length or a part of its text.
func substituted(n, met, wanted *node) (changed []*node) {
	isText := n.Is(snippet.Str, snippet.Bytes)
	if !isText && n.Kind == met.Kind && n.Text == met.Text && wanted.Kind != n.Kind {
		changed = append(changed, wanted.In(n))
	}
	for _, text := range around(wanted) {
		length, err := strconv.Atoi(text)
		size := len(n.Kids)
		if isText {
			size = utf8.RuneCountInString(n.Text)
		}
		sized := isText || n.Is(snippet.List, snippet.Tuple) && !fixedSize(n)
		wasItsLength := sized && met.Is(snippet.Int) && met.Text == strconv.Itoa(size)
		if wasItsLength && err == nil && length >= 0 && length <= 1100 {
			changed = append(changed, resized(n, length))
		}
		switch at := strings.LastIndex(n.Text, met.Text); {
		case n.Kind == wanted.Kind && n.Text == met.Text:
			changed = append(changed, n.WithText(text))
		case isText && len(met.Text) == 1 && len(n.Text) <= 16:
			for i := range len(n.Text) {
				if n.Text[i] == met.Text[0] {
					changed = append(changed, n.WithText(n.Text[:i]+text+n.Text[i+1:]))
				}
			}
		case isText && at >= 0 && met.Text != "":
			changed = append(changed, n.WithText(strings.Replace(n.Text, met.Text, text, 1)))
			if at != strings.Index(n.Text, met.Text) {
				changed = append(changed, n.WithText(n.Text[:at]+text+n.Text[at+len(met.Text):]))
			}
		}
	}
	return changed
}

func around(n *node) []string {
	if !n.Is(snippet.Int) {
		return []string{n.Text}
	}
	one := big.NewInt(1)
	return []string{n.Text, new(big.Int).Add(n.Number(), one).String(), new(big.Int).Sub(n.Number(), one).String()}
}

// shifted handles a value that was computed from the node: it closes the gap, or adds the wanted text.
func shifted(n, met, wanted *node) (changed []*node) {
	switch {
	case n.Is(snippet.Int) && met.Is(snippet.Int) && wanted.Is(snippet.Int):
		for _, text := range around(wanted) {
			gap := new(big.Int).Sub(wanted.WithText(text).Number(), met.Number())
			changed = append(changed, n.WithText(new(big.Int).Add(n.Number(), gap).String()),
				n.WithText(new(big.Int).Sub(n.Number(), gap).String()))
		}
		for _, slope := range []int64{2, 3, 4, 5, 7, 8, 10, 12, 60, 100, -2, -3} {
			gap := new(big.Int).Sub(wanted.Number(), met.Number())
			if step, rest := gap.QuoRem(gap, big.NewInt(slope), new(big.Int)); rest.Sign() == 0 {
				changed = append(changed, n.WithText(step.Add(step, n.Number()).String()))
			}
		}
		if met.Number().Sign() != 0 {
			scaled := new(big.Int).Mul(n.Number(), wanted.Number())
			changed = append(changed, n.WithText(scaled.Quo(scaled, met.Number()).String()))
		}
	case n.Is(snippet.Float) && wanted.Is(snippet.Int, snippet.Float):
		value, _ := strconv.ParseFloat(n.Text, 64)
		from, _ := strconv.ParseFloat(met.Text, 64)
		to, _ := strconv.ParseFloat(wanted.Text, 64)
		changed = append(changed, n.WithText(floatText(value+to-from)), n.WithText(floatText(value-to+from)))
	case n.Is(snippet.Str, snippet.Bytes) && wanted.Is(snippet.Str, snippet.Bytes):
		changed = append(changed, n.WithText(wanted.Text), n.WithText(wanted.Text+n.Text),
			n.WithText(n.Text+wanted.Text),
			n.WithText(n.Text+met.Text))
	}
	return changed
}

// Digits returns the case with each other digit in each of the last places of its longest number-like text.
// One of those mends a check digit that a mutation broke.
func Digits(c snippet.Case, last int) (cases []snippet.Case) {
	var best snippet.Site
	var places []int
	for _, site := range c.Sites() {
		var found []int
		for i, r := range site.Text {
			if site.Is(snippet.Str) && r >= '0' && r <= '9' {
				found = append(found, i)
			}
		}
		if len(found) > max(len(places), 4) && len(site.Text) <= min(2*len(found), 40) {
			best, places = site, found
		}
	}
	for _, at := range places[max(len(places)-last, 0):] {
		for digit := range 10 {
			text := best.Text[:at] + strconv.Itoa(digit) + best.Text[at+1:]
			cases = append(cases, c.Replace(best.Path, best.WithText(text)))
		}
	}
	return cases
}

// Flags returns the case with each boolean option flipped that one of its calls leaves at its default.
func (g *Generator) Flags(c snippet.Case) (cases []snippet.Case) {
	for _, site := range c.Sites() {
		if !site.Is(snippet.Call) {
			continue
		}
		sig := site.Sig
		if class := g.Classes[site.Kids[0].Text]; sig == nil && class != nil && len(class.Constructors) > 0 {
			sig = class.Constructors[0]
		}
		if sig == nil {
			continue
		}
		for i, p := range sig.Params {
			passed := i+1 < len(site.Kids) && site.Kids[i+1].Label == "" ||
				slices.ContainsFunc(site.Kids, func(arg *node) bool { return arg.Label == p.Name })
			if p.Flipped != "" && p.Named() && !passed {
				flag := snippet.Source(p.Flipped).In(&node{Label: p.Name, Param: p.Name, Type: p.Type})
				cases = append(cases, c.Replace(site.Path, site.WithKids(append(slices.Clone(site.Kids), flag)...)))
			}
		}
	}
	return g.sample(cases, 16)
}

// UnusualCharacters returns the case with each unusual character in its first texts: alone, within a word, and before
// each of a few separators that the code mentions.
func (g *Generator) UnusualCharacters(c snippet.Case) (cases []snippet.Case) {
	tails := []string{""}
	for _, text := range slices.Concat(g.constants[Changed][snippet.Str], g.constants[Own][snippet.Str]) {
		if len(text) == 1 && slices.Contains(punctuation, text) && !slices.Contains(tails, text) && len(tails) < 5 {
			tails = append(tails, text)
		}
	}
	texts := slices.DeleteFunc(c.Sites(), func(site snippet.Site) bool { return !site.Is(snippet.Str) })
	for _, site := range texts[:min(len(texts), 2)] {
		for _, character := range unusualCharacters {
			cases = append(cases, c.Replace(site.Path, site.WithText(character)))
			for _, tail := range tails {
				cases = append(cases, c.Replace(site.Path, site.WithText("a"+character+tail+"a")))
			}
		}
	}
	return cases
}
