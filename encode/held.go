package encode

import (
	"asbefore/history/edits"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// Held gives the types of all that a callable takes, keeps and returns. That of a mutable container's items may leave
// out what is put in it later.
type Held struct {
	// Parameters are the arguments' types, and Variables those of all that is ever bound to each local name.
	Parameters, Variables map[string]*types.Type
	Result                *types.Type
}

// TypesOf lowers a callable by itself, only to see its types. It fails with an *UnsupportedError.
func (e *Encoder) TypesOf(callable *project.Callable, options Options) (*Held, error) {
	options.Alone, options.Untyped = true, options.Untyped || options.EveryRun
	j := e.newJob(&edits.Pair{Old: callable, New: callable}, options)
	j.signature, j.messages, j.notesTypes = ownSignature(callable), true, true
	side, err := j.lower(callable, "o")
	if err != nil {
		return nil, err
	}
	held := &Held{Parameters: map[string]*types.Type{}, Variables: side.held, Result: types.NeverType}
	for _, input := range j.signature.params {
		held.Parameters[input.Name] = input.Type
	}
	if result, returns := side.held[returnedName]; returns {
		held.Result = result
		delete(side.held, returnedName)
	}
	for _, opaque := range side.mentions.code {
		opaque.Node.Walk(func(n *pyast.Node) bool {
			if name := n.Binds(); name != "" && n.In != nil && n.In.Owner(name) == callable.Node.Scope {
				held.Variables[name] = types.UnknownType
			}
			return true
		})
	}
	return held, nil
}

// returnedName stands for the result among the variables, none of which can have a keyword's name.
const returnedName = "return"

// noteHeld records a value of one of the subject's own variables.
func (l *lowerer) noteHeld(v flow.Variable, value Value) {
	if !l.notesTypes || l.st.dead || v.Scope != l.subject.Node.Scope {
		return
	}
	t := l.typeOf(value).Rewrite(func(t types.Type) *types.Type {
		switch t.Kind {
		case types.Union:
			return types.JoinAll(t.Args)
		case types.Method, types.View, types.Generator, types.ClassOf:
			return types.UnknownType
		case types.Range, types.Slice, types.Record:
			t.Args = nil
		}
		return &types.Type{Kind: t.Kind, Args: t.Args, Class: t.Class}
	})
	if before := l.side.held[v.Name]; before != nil {
		t = types.Join(before, t)
	}
	l.side.held[v.Name] = t
}

// noteFilled records what a variable's container holds when it is read, if no other code can have changed that.
func (l *lowerer) noteFilled(v flow.Variable, value Value) {
	if _, isOwn := afterEscape(l.st, value).(ref); isOwn {
		l.noteHeld(v, value)
	}
}
