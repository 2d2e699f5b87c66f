package likely

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Signature is what a caller can pass: the receiver of a method is not in it.
type Signature struct {
	At     Definition // the def, or the class whose fields make its constructor
	Params []Parameter
}

// Parameter is a parameter of a def, or a field that a generated constructor takes.
type Parameter struct {
	pyast.Param
	Module *project.Module // in which its default is written
}

// IsPositional reports whether an argument can be passed by position.
func (p Parameter) IsPositional() bool { return p.Kind <= pyast.Positional }

// IsNamed reports whether an argument can be passed by keyword.
func (p Parameter) IsNamed() bool { return p.Kind == pyast.Positional || p.Kind == pyast.KeywordOnly }

// IsVariadic reports whether it is *args or **kwargs.
func (p Parameter) IsVariadic() bool {
	return p.Kind == pyast.VarPositional || p.Kind == pyast.VarKeyword
}

// IsRequired reports whether every call must pass it.
func (p Parameter) IsRequired() bool { return p.Default == nil && !p.IsVariadic() }

func (p Parameter) String() string { return p.Kind.Stars() + p.Name }

var takesKeywords = pyast.Names("__init__ __new__ __call__ __init_subclass__")

// IsOperator recognises the special methods that Python calls with operands alone, and never by keyword.
func IsOperator(name string) bool { return project.IsSpecial(name) && !takesKeywords[name] }

// Signature returns the parameters of a def, or of a lambda that is an attribute's value. Anything else has none.
func (d Definition) Signature() Signature {
	s, def := Signature{At: d}, cmp.Or(d.Value, d.Node)
	if !def.Is(pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.Lambda) {
		return s
	}
	for i, p := range def.Params() {
		if i == 0 && p.Kind <= pyast.Positional && d.takesReceiver() {
			continue
		}
		// A name such as __x is the older way to write a positional-only parameter. In a class it arrives mangled.
		byConvention := project.IsPrivate(p.Name) && strings.Contains(p.Name, "__")
		if p.Kind == pyast.Positional && (byConvention || IsOperator(def.Name())) {
			p.Kind = pyast.PositionalOnly
		}
		s.Params = append(s.Params, Parameter{p, d.Module})
	}
	return s
}

func (d Definition) takesReceiver() bool {
	inClass := d.Kind == Method || d.Kind == Attribute && d.Node.In.Kind == pyast.ClassScope
	return inClass && (!Decorated(d.Node, "staticmethod") || d.Node.Name() == "__new__")
}

// Has reports whether some parameter is of a kind.
func (s Signature) Has(kind pyast.ParamKind) bool {
	return slices.ContainsFunc(s.Params, func(p Parameter) bool { return p.Kind == kind })
}

// Index returns the position of the parameter with a name, or -1. It is never *args or **kwargs.
func (s Signature) Index(name string) int {
	return slices.IndexFunc(s.Params, func(p Parameter) bool { return p.Name == name && !p.IsVariadic() })
}

// Absorbs reports whether *args and **kwargs take another signature's parameter, in every way that it can be passed.
func (s Signature) Absorbs(p Parameter) bool {
	byPosition := !p.IsPositional() || s.Has(pyast.VarPositional)
	byKeyword := !p.IsNamed() || s.Has(pyast.VarKeyword)
	return !p.IsVariadic() && byPosition && byKeyword
}
