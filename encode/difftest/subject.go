package difftest

import (
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// subject tells the script what to run. Its domains come from the annotations
// and not from the encoding, whose reading of them is under test.
type subject struct {
	Path    string // the qualified name
	Name    string // as its code object has it
	Line    int
	Params  []param
	Objects map[string]place
	// LogsFormatting makes str, repr and format of a mock object count as side effects.
	LogsFormatting bool
	// Padding is how many rounds of objects to allocate first, which moves the addresses of later ones.
	Padding int
}

// place is where the script finds an object: by a name in a module, or without a module by a dotted name.
type place struct {
	Module, Name string
	Distinct     bool // whether the IR takes it to differ from the objects of other names
}

type param struct {
	Name   string
	Passed string // "", "=", "*" or "**"
	Domain domain
}

// domain is the set of values from which the script draws an argument.
type domain struct {
	Kind     string
	Parts    []domain `json:",omitempty"`
	Literals []string `json:",omitempty"`
	Classes  []recipe `json:",omitempty"`
}

// recipe is a class, and how to call it.
type recipe struct {
	Place  place
	Params []param
}

func newSubject(callable *project.Callable, encodings []*encode.Encoding) subject {
	s := subject{
		Path: callable.Name, Name: callable.Node.Name(), Line: callable.Node.Line,
		Params: paramsOf(callable, 0), Objects: map[string]place{}, LogsFormatting: true,
	}
	if first := callable.Node.FirstDecorator(); first != nil {
		s.Line = first.Line
	}
	takesReceiver := callable.Class != nil && callable.Binding != project.StaticMethod
	if takesReceiver && len(s.Params) > 0 && s.Params[0].Passed == "" {
		s.Params[0].Domain = receiver(callable)
	}
	for _, encoding := range encodings {
		s.LogsFormatting = s.LogsFormatting && !slices.Contains(encoding.Assumptions, encode.AssumeMessages)
		for key, value := range encoding.Old.Objects {
			s.Objects[key] = placeOf(value)
		}
	}
	return s
}

func receiver(method *project.Callable) domain {
	d, name := instances(method.Class, 0), method.Node.Name()
	takesClass := slices.Contains([]string{"__new__", "__init_subclass__", "__class_getitem__"}, name)
	switch {
	case method.Binding == project.ClassMethod || takesClass:
		d.Kind = "class"
	case name == "__init__":
		d.Kind = "blank" // made by __new__ alone
	}
	return d
}

func placeOf(v project.Value) place {
	switch v := v.(type) {
	case *project.Module:
		return place{v.Name, "", true}
	case *project.Class:
		return place{v.Module.Name, v.Name, v.Kind != project.OpaqueClass}
	case *project.Callable:
		return place{v.Module.Name, v.Name, len(v.Decorators) == 0}
	case *project.Member:
		return place{v.Class.Module.Name, v.Class.Name + "." + v.Name, true}
	case project.Table:
		return placeOf(v.Variable)
	case project.Variable:
		return place{v.Module.Name, v.Name, false}
	}
	name := project.ExternalName(v)
	if builtin, ok := strings.CutPrefix(name, "builtins."); ok && !strings.Contains(builtin, ".") {
		return place{"builtins", builtin, true}
	}
	return place{Name: name}
}

func paramsOf(callable *project.Callable, depth int) []param {
	params := []param{}
	for _, p := range callable.Node.Params() {
		made := param{Name: p.Name, Domain: domainOf(callable.Module.Annotation(p.Annotation), depth)}
		switch p.Kind {
		case pyast.KeywordOnly:
			made.Passed = "="
		case pyast.VarPositional:
			made.Passed, made.Domain = "*", domain{Kind: "tuple", Parts: []domain{made.Domain}}
		case pyast.VarKeyword:
			keys := domain{Kind: "str", Literals: []string{"'a'", "'b'", "'key'"}}
			made.Passed, made.Domain = "**", domain{Kind: "dict", Parts: []domain{keys, made.Domain}}
		}
		params = append(params, made)
	}
	return params
}

var kinds = map[project.TypeKind]string{
	project.Any: "Any", project.None: "None", project.Bool: "bool", project.Int: "int", project.Float: "float",
	project.Complex: "complex", project.Str: "str", project.Bytes: "bytes", project.ByteArray: "bytearray",
	project.List: "list", project.Set: "set", project.FrozenSet: "frozenset", project.Dict: "dict",
	project.FixedTuple: "fixed", project.VarTuple: "tuple", project.Union: "union",
}

func domainOf(t project.Type, depth int) domain {
	if t.Kind == project.Instance {
		return instances(t.Class, depth)
	}
	d := domain{Kind: kinds[t.Kind]}
	for _, arg := range t.Args {
		d.Parts = append(d.Parts, domainOf(arg, depth))
	}
	for _, literal := range t.Literals {
		d.Literals = append(d.Literals, literal.String())
	}
	return d
}

// The limits on building instances: how deeply constructors nest, and how many classes are tried for one annotation.
const (
	mostNesting    = 3
	mostSubclasses = 4
)

func instances(class *project.Class, depth int) domain {
	d := domain{Kind: "instance"}
	family := append([]*project.Class{class}, class.Subclasses()...)
	for _, c := range family[:min(len(family), mostSubclasses)] {
		if depth < mostNesting {
			d.Classes = append(d.Classes, recipe{placeOf(c), constructorParams(c, depth+1)})
		}
	}
	return d
}

func constructorParams(class *project.Class, depth int) []param {
	params := []param{}
	for _, field := range class.Fields {
		d := domainOf(field.Type, depth)
		if usual, ok := field.Default.(project.Const); ok {
			d = domain{Kind: "union", Parts: []domain{d, d, {Literals: []string{usual.String()}}}}
		}
		params = append(params, param{field.Name, "=", d})
	}
	for _, name := range []string{"__init__", "__new__"} {
		found, _ := class.Lookup(name)
		if method, ok := found.(*project.Callable); ok && len(method.Node.Params()) > 0 {
			return paramsOf(method, depth)[1:]
		}
	}
	return params
}
