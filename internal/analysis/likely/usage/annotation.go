package usage

import (
	"regexp"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// Annotation is one that a parameter lacks, and would probably be given.
type Annotation struct {
	// Source says where the idea came from, such as "the docstring".
	Source string
	typ    project.Type
}

// Assume returns the annotation as if it were written. What is concluded from it holds only under that assumption.
func (a Annotation) Assume() project.Type { return a.typ }

// AnnotationOf returns the one best guess, in builtin types, for a parameter of a function, if there is any.
// It takes the parameter's place, and the next version of the function, which may have annotated it.
func AnnotationOf(c *project.Callable, index int, next *project.Callable) (Annotation, bool) {
	param := c.Node.Params()[index]
	for _, guess := range []Annotation{
		{"the new version's annotation", newAnnotation(next, param.Name)},
		{"the docstring", documentedType(c, param.Name)},
		{"its default", literalType(param.Default)},
		{"a call", passedType(c, param.Name, index)},
		{"how it is used", usedType(c, param.Name)},
	} {
		if guess.typ.Kind != project.Any && guess.typ.Kind != project.Instance {
			return guess, true
		}
	}
	return Annotation{}, false
}

var kindsByName = map[pyval.Kind]project.TypeKind{
	pyval.KindBool: project.Bool, pyval.KindInt: project.Int, pyval.KindFloat: project.Float,
	pyval.KindStr: project.Str, pyval.KindBytes: project.Bytes,
}

func newAnnotation(callable *project.Callable, name string) project.Type {
	for _, param := range callable.Node.Params() {
		if param.Name == name {
			return callable.Module.Annotation(param.Annotation)
		}
	}
	return project.Type{}
}

// documentedType reads the forms of Sphinx, Google and NumPy docstrings.
func documentedType(callable *project.Callable, name string) project.Type {
	first := callable.Node.FirstOfBody()
	if !first.Is(pyast.Expr) {
		return project.Type{}
	}
	doc, _ := project.StringLiteral(first.Value())
	const types = `(bool|int|float|str|bytes)`
	name = regexp.QuoteMeta(name)
	typeFirst := `:param ` + types + ` ` + name + `:`
	nameFirst := `(?::type |^\s*)` + name + `(?: \(| ?: )` + types + `(?:\)|,|\s*$)`
	m := regexp.MustCompile(`(?m)` + typeFirst + `|` + nameFirst).FindStringSubmatch(doc)
	if m == nil {
		return project.Type{}
	}
	return project.Type{Kind: kindsByName[pyval.Kind(m[1]+m[2])]}
}

func literalType(n *pyast.Node) project.Type {
	if n.Is(pyast.Constant) {
		return project.Type{Kind: kindsByName[n.Literal.Kind]}
	}
	return project.Type{}
}

// passedType is the type of a literal that some call in the module passes.
func passedType(callable *project.Callable, name string, index int) (t project.Type) {
	callable.Module.Tree.Walk(func(n *pyast.Node) bool {
		if !n.Is(pyast.Call) || callable.Class != nil || n.Func().ID() != callable.Name {
			return t.Kind == project.Any
		}
		if args := n.Args(); index < len(args) && t.Kind == project.Any {
			t = literalType(args[index])
		}
		for _, keyword := range n.Keywords() {
			if keyword.ArgName() == name && t.Kind == project.Any {
				t = literalType(keyword.Value())
			}
		}
		return true
	})
	return t
}

var strMethods = pyast.Names(`startswith endswith strip lstrip rstrip lower upper split partition encode isdigit
	splitlines zfill`)

// usedType is str for a parameter that gets a method of str, or else the type of a literal that it is compared or
// computed with.
func usedType(callable *project.Callable, name string) (t project.Type) {
	callable.Node.Walk(func(n *pyast.Node) bool {
		switch {
		case t.Kind != project.Any:
		case n.Is(pyast.Attribute) && n.Value().ID() == name && strMethods[n.Attr()]:
			t.Kind = project.Str
		case n.Is(pyast.Compare) && n.Left().ID() == name && !n.FirstOp().IsMembership():
			t = literalType(n.FirstComparator())
		case n.Is(pyast.BinOp) && n.Left().ID() == name:
			t = literalType(n.Right())
		}
		return true
	})
	return t
}
