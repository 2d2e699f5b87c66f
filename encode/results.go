package encode

import (
	"slices"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// The type that an opaque call returns is found by lowering the callee, and keeping only that type.

// The limits of that inference. Past one, the result is any object.
const (
	mostResultDepth = 4    // of calls
	mostResultNodes = 1200 // of one callee's syntax
)

// resultKey is one question about a callee.
type resultKey struct {
	pair     *edits.Pair
	admitted bool
	depth    int
}

// inferred is the type of all that both versions of a callee return, and the assumptions that it rests on.
type inferred struct {
	typ     *types.Type
	assumed []string
}

// typedResult gives the result of an opaque call the type that its callee surely returns.
func (l *lowerer) typedResult(result Value, callable *project.Callable, admitted bool) Value {
	if !l.options.Results || l.st.dead {
		return result
	}
	key := resultKey{l.ledger.PairOf(callable), admitted && !l.options.Untyped, l.resultDepth + 1}
	answer, known := l.results.Load(key)
	if !known {
		answer, _ = l.results.LoadOrStore(key, l.inferResult(key))
	}
	found := answer.(inferred)
	if found.typ.Kind == types.Unknown {
		return result
	}
	for _, assumption := range found.assumed {
		l.reliesOn(assumption)
	}
	return l.withType(l.box(result).Term, found.typ)
}

func (e *Encoder) inferResult(key resultKey) inferred {
	if key.depth > mostResultDepth || slices.ContainsFunc(versions(key.pair), func(c *project.Callable) bool {
		if c == nil || !c.IsBare() || !c.Node.Is(pyast.FunctionDef) || c.Node.Scope.Generator {
			return true
		}
		return len(syntax.Nodes(c.Node)) > mostResultNodes ||
			c.Class != nil && c.Binding != project.StaticMethod && !key.admitted
	}) {
		return inferred{typ: types.UnknownType}
	}
	j := e.newJob(key.pair, Options{Untyped: !key.admitted, Results: true})
	j.resultDepth, j.argumentsChecked = key.depth, true
	encoding, err := j.lowerBoth()
	if err != nil {
		return inferred{typ: types.UnknownType}
	}
	// A function may never return. A method that only raises is there for users to override.
	if t := types.Join(encoding.Old.returns, encoding.New.returns); t.Kind != types.Never || key.pair.Old.Class == nil {
		return inferred{t, encoding.Assumptions}
	}
	return inferred{typ: types.UnknownType}
}

// passesFieldOn reports whether a property only returns an attribute, so that lowering it in line costs no more than
// calling it.
func passesFieldOn(callable *project.Callable) bool {
	isDocstring := func(n *pyast.Node) bool { return n.Is(pyast.Expr) && n.Value().Is(pyast.Constant) }
	body := slices.DeleteFunc(slices.Clone(callable.Node.Body()), isDocstring)
	return callable.Binding == project.Getter && len(body) == 1 &&
		body[0].Is(pyast.Return) && body[0].Value().Is(pyast.Attribute)
}
