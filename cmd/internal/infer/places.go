package infer

import (
	"context"
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/internal/analysis/likely/usage"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
)

// What a likely type may rest on, beside the sources of a guess for a parameter.
const (
	itsAnnotation = "its annotation"
	itsClass      = "the method's class"
	theCode       = "the code as written"
	theAnnotated  = "the parameters' annotations"
	theGuessed    = "the parameters' likely types"
)

// function is one whose types are being found.
type function struct {
	*project.Callable
	encoder *encode.Encoder
	until   <-chan struct{}
	places  []result.Place // the parameters, the variables and the result, in that order
}

func newFunction(ctx context.Context, encoder *encode.Encoder, c *project.Callable) *function {
	f := &function{Callable: c, encoder: encoder, until: ctx.Done()}
	for i, name := range c.Node.Scope.Locals {
		kind := result.VariablePlace
		if i < len(c.Node.Params()) {
			kind = result.ParameterPlace
		}
		f.places = append(f.places, result.Place{Kind: kind, Name: name})
	}
	f.places = append(f.places, result.Place{Kind: result.ResultPlace, Name: "return"})
	return f
}

// lower returns a type for each place.
func (f *function) lower(options encode.Options) ([]*types.Type, error) {
	options.Until = f.until
	held, err := f.encoder.TypesOf(f.Callable, options)
	if err != nil {
		return nil, err
	}
	all := make([]*types.Type, len(f.places))
	for i, place := range f.places {
		switch t := held.Variables[place.Name]; {
		case place.Kind == result.ParameterPlace:
			all[i] = held.Parameters[place.Name]
		case place.Kind == result.ResultPlace && !f.Node.Scope.Generator:
			all[i] = held.Result
		case t == nil: // no run binds it
			all[i] = types.UnknownType
		default:
			all[i] = t
		}
	}
	return all, nil
}

func (f *function) findCertain() error {
	if last := &f.places[len(f.places)-1]; f.Node.Scope.Generator && f.Node.Is(pyast.AsyncFunctionDef) {
		last.Certain = "AsyncGenerator"
	} else if f.Node.Scope.Generator {
		last.Certain = "Generator"
	}
	found, err := f.lower(encode.Options{EveryRun: true})
	for i, t := range found {
		if t.Kind != types.Unknown {
			f.places[i].Certain = spell(withoutItems(t))
		}
	}
	return err
}

// findLikely gives places their annotations, and then the types that follow under more and more assumptions.
func (f *function) findLikely(lowers bool) {
	f.takeAnnotations()
	isAnnotated := slices.ContainsFunc(f.Node.Params(), func(p pyast.Param) bool { return p.Annotation != nil })
	guesses := f.guessParameters()
	if !lowers {
		return
	}
	f.takeLowered(theCode, encode.Options{Untyped: isAnnotated})
	if isAnnotated {
		f.takeLowered(theAnnotated, encode.Options{})
	}
	if len(guesses) > 0 {
		f.takeLowered(theGuessed, encode.Options{Types: guesses})
	}
}

// suggest gives a place a likely type, unless it has one or that is no news.
func (f *function) suggest(at int, likely, basis string) {
	if place := &f.places[at]; place.Likely == "" && likely != place.Certain {
		place.Likely, place.Basis = likely, basis
	}
}

func (f *function) takeAnnotations() {
	declare := func(at int, annotation *pyast.Node, form string) {
		if annotation != nil {
			f.suggest(at, strings.Replace(form, "T", sourceOf(f.Module, annotation), 1), itsAnnotation)
		}
	}
	for i, param := range f.Node.Params() {
		declare(i, param.Annotation, collected[param.Kind.Stars()])
	}
	f.Node.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.AnnAssign) && n.In == f.Node.Scope {
			if at := slices.Index(n.In.Locals, n.Target().ID()); at >= 0 {
				declare(at, n.Annotation(), "T")
			}
		}
		return true
	})
	declare(len(f.places)-1, f.Node.Returns(), "T")
}

// collected gives, by its stars, the type of a parameter whose annotation is T.
var collected = map[string]string{"": "T", "*": "tuple[T, ...]", "**": "dict[str, T]"}

// guessParameters suggests types for those that have no annotation, and returns them.
func (f *function) guessParameters() map[string]project.Type {
	guesses := map[string]project.Type{}
	for i, param := range f.Node.Params() {
		switch {
		case param.Annotation != nil || param.Kind.Stars() != "":
		case encode.TakesClass(f.Callable, i):
			f.suggest(i, "type["+f.Class.Name+"]", itsClass)
		case encode.IsReceiver(f.Callable, i):
			f.suggest(i, f.Class.Name, itsClass)
		default:
			if guess, found := usage.Likeliest(f.Callable, i); found {
				guesses[param.Name] = guess.Assume()
				f.suggest(i, spellGuess(guess.Assume(), f.Default(param.Name)), guess.Source)
			}
		}
	}
	return guesses
}

// takeLowered suggests the types of one more lowering, if they may still be news.
func (f *function) takeLowered(basis string, options encode.Options) {
	first := len(f.Node.Params())
	if !slices.ContainsFunc(f.places[first:], isOpen) {
		return
	}
	options.Inline, options.Results, options.Trust = encode.InlineAll, true, encode.TrustAll|encode.TrustObjects
	found, _ := f.lower(options) // with its callees in line it may be too large, and then this has nothing to add
	for i, t := range found {
		if i >= first && t.Kind != types.Unknown && t.Kind != types.Never && isOpen(f.places[i]) {
			f.suggest(i, spell(t), basis)
		}
	}
}

// isOpen reports whether a place has no type yet, or only that of a container with no word of its items.
func isOpen(p result.Place) bool {
	return p.Likely == "" && slices.Contains([]string{"", "list", "dict", "set", "tuple"}, p.Certain)
}
