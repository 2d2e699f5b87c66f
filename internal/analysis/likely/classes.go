package likely

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Bases returns a class's direct bases, without their type arguments. One that cannot be followed is an External
// with no Origin.
func (d Definition) Bases() []Definition {
	return ask(d.Module, func(r *resolver) []Definition { return r.bases(d) })
}

func (r *resolver) bases(class Definition) (bases []Definition) {
	written := class.Node.Bases()
	if len(written) == 1 && written[0].Func().LastName() == "with_metaclass" && written[0].FirstArg() != nil {
		written = written[0].Args()[1:] // six.with_metaclass(Meta, *bases)
	}
	for _, n := range written {
		if n.Is(pyast.Subscript) {
			n = n.Value()
		}
		base := r.resolve(class.Module, n)
		if base.Kind == Attribute {
			base = r.resolve(base.Module, base.Value)
		}
		if base.Kind != Class && base.Kind != External || base == class {
			base = Definition{Kind: External, Module: class.Module, Node: n}
		}
		bases = append(bases, base)
	}
	return bases
}

// MRO returns a class and its ancestors, in the order of look-up. The ancestors of an External are not in it.
func (d Definition) MRO() []Definition {
	return ask(d.Module, func(r *resolver) []Definition { return r.mro(d) })
}

func (r *resolver) mro(class Definition) []Definition {
	if class.Kind != Class {
		return []Definition{class}
	}
	key := class.site()
	if known := r.mros[key]; known != nil {
		return known
	}
	r.mros[key] = []Definition{class} // what a class that derives from itself sees
	var chains [][]Definition
	for _, base := range r.bases(class) {
		chains = append(chains, r.mro(base))
	}
	ancestors, _ := project.Linearize(chains) // where Python would refuse the bases, any order will do
	order := slices.Clip(slices.Insert(ancestors, 0, class))
	r.mros[key] = order
	if r.reading != nil { // a base may be among the names that are not bound yet
		delete(r.mros, key)
	}
	return order
}

// StandardClass returns what the standard library says of a base class, or nil if it is not from there.
// An alias in typing, such as typing.Dict, gives the class that it stands for.
func (d Definition) StandardClass() *project.StandardClass {
	names := []string{d.Origin}
	if module, name, _ := strings.Cut(d.Origin, "."); module == "typing" || module == "typing_extensions" {
		if name == "NamedTuple" {
			name = "Tuple"
		}
		lower := strings.ToLower(name)
		names = []string{
			"builtins." + lower, "collections.abc." + strings.TrimPrefix(name, "Abstract"), "collections." + name,
			"collections." + lower, "contextlib.Abstract" + name, "typing." + name,
		}
	}
	for _, name := range names {
		if class := d.Module.Project.StandardClass(name); class != nil {
			return class
		}
	}
	return nil
}

// IsMarkerBase recognises, by their dotted names, the standard bases that give no behaviour to instances.
func IsMarkerBase(name string) bool { return markerBases[name] }

var (
	markerBases = pyast.Names("builtins.object abc.ABC typing.Protocol typing.Generic enum.ReprEnum")
	orderings   = pyast.Names("__lt__ __le__ __gt__ __ge__")
)

// GetsFromStandardLibrary reports whether a class gets a member from a standard base or decorator.
// The comparisons that object has do not count.
func (d Definition) GetsFromStandardLibrary(name string) bool {
	isComparison := orderings[name] || name == "__eq__"
	if !isComparison && slices.Contains(d.Module.Project.StandardClass("builtins.object").Attributes, name) {
		return true
	}
	return slices.ContainsFunc(d.MRO(), func(ancestor Definition) bool {
		if ancestor.Kind == Class {
			return isGenerated(ancestor.Node, name)
		}
		base := ancestor.StandardClass()
		if base == nil || !slices.Contains(base.Attributes, name) {
			return false
		}
		comparesAsObject := IsMarkerBase(base.Ancestors[0]) || slices.Contains(base.Ancestors, "builtins.BaseException")
		return !isComparison || !comparesAsObject
	})
}

// isGenerated reports whether a class's decorator makes the comparison of that name.
func isGenerated(class *pyast.Node, name string) bool {
	if orderings[name] {
		return Decorated(class, "total_ordering") || option(class, "order") == "True"
	}
	return name == "__eq__" && hasRecordDecorator(class)
}

// IsGeneric reports whether a class lets its subclasses be subscripted. An unknown base may.
func (d Definition) IsGeneric() bool {
	if d.Kind == Class {
		_, hasHook := d.Member("__class_getitem__")
		return hasHook || d.Node.FirstTypeParam() != nil
	}
	base := d.StandardClass()
	return base == nil || slices.Contains(base.Attributes, "__class_getitem__")
}
