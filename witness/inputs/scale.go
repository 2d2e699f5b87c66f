package inputs

import (
	"slices"
	"strconv"

	"asbefore/witness/snippet"
)

// Scaling says which arguments of a call grow, and how.
type Scaling struct {
	Collections, Numbers bool
	// Descending puts the items in falling order, which is the worst for many sorts and searches.
	Descending bool
}

var (
	sizeVar  = snippet.New(snippet.Var, "size")
	indexVar = snippet.New(snippet.Var, "i")
)

func builtin(name string) *node { return snippet.New(snippet.Name, "builtins:"+name) }

// Scaled returns the case with arguments of a given size, and reports whether it has any that can grow. It draws no
// random number, so the search goes on as it would have.
func Scaled(c snippet.Case, how Scaling, size int) (_ snippet.Case, grew bool) {
	indices := snippet.Source("$($)", builtin("range"), sizeVar)
	if how.Descending {
		indices = snippet.Source("$($, 0, -1)", builtin("range"), sizeVar)
	}
	var grow func(n *node) *node
	grow = func(n *node) *node {
		made := sizeVar
		switch {
		case how.Collections && (n.IsContainer() || n.Is(snippet.Str, snippet.Bytes)) && !n.Type.Is(snippet.TupleType):
			made = collectionLike(n, indices)
		case how.Numbers && n.Is(snippet.Int):
		case n.Is(snippet.Call, snippet.Object, snippet.Code):
			kids := slices.Clone(n.Kids)
			for i, kid := range kids {
				kids[i] = grow(kid)
			}
			return n.WithKids(kids...)
		default:
			return n
		}
		grew = true
		return made.In(n)
	}
	setup := []*node{snippet.Source("$ = "+strconv.Itoa(size), sizeVar)}
	isVariable := func(site snippet.Site) bool { return site.Is(snippet.Var) }
	if slices.ContainsFunc(c.Kids[snippet.CallAt].Sites(), isVariable) {
		setup = append(setup, c.Kids[snippet.SetupAt].Kids...)
	}
	c = c.Replace([]int{snippet.CallAt}, grow(c.Kids[snippet.CallAt]))
	return c.Replace([]int{snippet.SetupAt}, snippet.New(snippet.Block, "", setup...)), grew
}

// Drained returns the case that makes a list of the call's result.
func Drained(c snippet.Case) snippet.Case {
	listed := snippet.Source("$($)", builtin("list"), snippet.New(snippet.Action, ""))
	return c.Replace([]int{snippet.ConsumerAt}, listed)
}

// collectionLike returns one of the same kind, whose items are like its first and differ from each other.
func collectionLike(n, indices *node) *node {
	if n.Is(snippet.Str, snippet.Bytes) {
		if text := []rune(n.Text); len(text) < 2 || len(text) > 20 {
			n = n.WithText("ab ")
		}
		return snippet.Source("$ * $", snippet.New(n.Kind, n.Text), sizeVar)
	}
	item := indexVar
	if len(n.Kids) > 0 {
		item = numbered(n.Kids[0])
	}
	switch {
	case n.Is(snippet.Dict) && len(n.Kids) == 0:
		return snippet.Source("{$: $ for $ in $}", item, item, indexVar, indices)
	case n.Is(snippet.Dict, snippet.Set):
		return snippet.Source("{$ for $ in $}", item, indexVar, indices)
	case n.Is(snippet.Tuple):
		return snippet.Source("$($ for $ in $)", builtin("tuple"), item, indexVar, indices)
	case item.Is(snippet.Var):
		return snippet.Source("$($)", builtin("list"), indices)
	}
	return snippet.Source("[$ for $ in $]", item, indexVar, indices)
}

// numbered puts the index in place of an item's numbers and texts.
func numbered(item *node) *node {
	return item.Map(func(n *node) *node {
		switch n.Share = 0; n.Kind {
		case snippet.Int:
			return indexVar.In(n)
		case snippet.Float, snippet.Str:
			return snippet.Source("$($)", builtin(string(n.Kind)), indexVar).In(n)
		}
		return n
	})
}
