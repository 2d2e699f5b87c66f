package contract

import (
	"slices"

	"asbefore/internal/python/pytoken"
)

// item is a token, or an opening bracket with all up to its partner.
type item struct {
	pytoken.Token
	inner  []item
	closer pytoken.Token
}

// mostNesting is below the depth at which CPython's parser gives up.
const mostNesting = 100

// items reads a source as a tree of brackets.
func (s source) items() ([]item, error) {
	open := []item{{}}
	for _, t := range pytoken.Code(s.text) {
		next := item{Token: t}
		switch top := open[len(open)-1]; {
		case t.Nesting() > 0 && len(open) > mostNesting:
			return nil, s.problem(t.At, "the brackets are nested too deeply")
		case t.Nesting() > 0:
			open = append(open, next)
			continue
		case t.Nesting() < 0 && !slices.Contains([]string{"()", "[]", "{}"}, top.Text+t.Text):
			return nil, s.problem(t.At, "this %q closes nothing", t.Text)
		case t.Nesting() < 0:
			next, open = item{top.Token, top.inner, t}, open[:len(open)-1]
		}
		open[len(open)-1].inner = append(open[len(open)-1].inner, next)
	}
	if top := open[len(open)-1]; len(open) > 1 {
		return nil, s.problem(top.At, "this %q is never closed", top.Text)
	}
	return open[0].inner, nil
}

func find(items []item, text string) int {
	return slices.IndexFunc(items, func(it item) bool { return it.Text == text })
}

// textAt is the text of an item that may be absent.
func textAt(items []item, i int) string {
	if i < 0 || i >= len(items) {
		return ""
	}
	return items[i].Text
}
