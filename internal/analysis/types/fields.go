package types

import (
	"slices"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file infers the type of an attribute from all that the project stores in it:
//
//	class Stack:
//	    def __init__(self, limit: int): self._limit, self._items = limit, []  # int, and list[object]
//	    def unbound(self): self._limit = None                                # now int | None

// Moment says when an attribute is read.
type Moment bool

// The moments.
const (
	OnEntry Moment = true // before the callable has had any effect
	Later   Moment = false
)

// Field returns what is certain of an attribute of a class's instances, where an instance has it.
func (in Inference) Field(class *project.Class, name string, when Moment) *Type {
	if at := classes.FieldIndex(class, name); at >= 0 && len(class.Subclasses()) == 0 {
		return in.declaredField(class, class.Fields[at], when)
	}
	stores, certain := classes.Stores(class, name)
	t := in.joinStored(NeverType, stores)
	if !certain || t.Kind != Unknown && !holdsForGood(t, name) {
		return UnknownType
	}
	annotations := declarations(class, name, stores)
	if t.Kind == Unknown && (project.IsPrivate(name) || len(annotations) > 0) {
		t = in.Premises.Written(class, name, stores)
	}
	if project.IsPrivate(name) {
		return t
	}
	open := in.assignable(annotations, t)
	if !open.Equal(t) && in.Premises.UsersLeave(class, name) {
		return t
	}
	if open.Kind != Unknown {
		in.Premises.UsersKeepToAnnotations()
	}
	return open
}

// declaredField is Field for a field of a dataclass or a named tuple.
func (in Inference) declaredField(class *project.Class, field project.Field, when Moment) *Type {
	t := in.constructed(class, field, 1)
	if class.Frozen {
		if when == Later {
			return UnknownType
		}
		return t
	}
	stores, certain := classes.Stores(class, field.Name)
	if !certain || t.Kind == Unknown {
		return UnknownType
	}
	stored := in.joinStored(NeverType, stores)
	if stored.Kind == Unknown {
		stored = in.Premises.Written(class, field.Name, stores)
	}
	if t = Join(t, stored); when == Later {
		in.Premises.UsersKeepToAnnotations()
		return t.Lasting()
	}
	return t
}

// holdsForGood reports whether the type of what the project stores in an attribute is that of every later read.
// A public attribute that only ever gets None is there for users to set.
func holdsForGood(stored *Type, name string) bool {
	isPlaceholder := stored.Kind == None && !project.IsPrivate(name)
	return !isPlaceholder && stored.Kind != Never && !stored.Has(mayChange)
}

// mayChange reports whether other code can change what a type says of a value.
func mayChange(t *Type) bool { return t.FromCaller || t.Class != nil && !t.Is(Record, Enum) }

func (in Inference) joinStored(t *Type, stores []project.Site) *Type {
	for _, site := range stores {
		t = Join(t, in.stored(site))
	}
	return t
}

// declarations returns the annotations of an attribute, and of the constructor's parameters that are stored in it.
func declarations(class *project.Class, name string, stores []project.Site) []project.Site {
	annotations := classes.Declarations(class, name)
	for _, site := range stores {
		annotation := site.Module.Parent(site.Node).Annotation()
		if param := storedParameter(site.Module, site.Node); annotation == nil && param != nil {
			annotation = param.Annotation
		}
		if annotation != nil {
			annotations = append(annotations, project.Site{Module: site.Module, Node: annotation})
		}
	}
	return annotations
}

// assignable widens the type of what the project stores in a public attribute to hold what users may store: its
// declared type or, if it has none, anything.
func (in Inference) assignable(annotations []project.Site, stored *Type) *Type {
	if len(annotations) == 0 {
		return UnknownType
	}
	for _, annotation := range annotations {
		if t := in.annotated(annotation.Module.Annotation(annotation.Node), 1); !t.Within(stored) {
			stored = Join(stored, t.Lasting())
		}
	}
	return stored
}

// made is the type of a constant, a new container or a new record, and else unknown.
func (in Inference) made(module *project.Module, value *pyast.Node) *Type {
	var callee project.Value
	if value.Is(pyast.Call) {
		callee = module.Resolve(value.Func())
	}
	class, isOwn := callee.(*project.Class)
	switch {
	case value != nil && syntax.Literal(value) != nil:
		return OfConstant(*syntax.Literal(value))
	case isOwn && in.KindOf(class) == Record:
		return in.instance(class, 1)
	case value.Is(pyast.List, pyast.ListComp) || project.IsExternal(callee, "builtins.list"):
		return Of(List, UnknownType)
	case value.Is(pyast.Set, pyast.SetComp) || project.IsExternal(callee, "builtins.set"):
		return Of(Set, UnknownType)
	case value.Is(pyast.Dict, pyast.DictComp) || project.IsExternal(callee, "builtins.dict"):
		return Of(Dict, UnknownType, UnknownType)
	}
	return UnknownType
}

// stored is the type that an assignment to an attribute surely stores. It knows constants, new containers, records
// and the annotated parameters of __init__.
func (in Inference) stored(target project.Site) *Type {
	module := target.Module
	if t := in.made(module, assignedTo(module, target.Node)); t.Kind != Unknown {
		return t
	}
	param := storedParameter(module, target.Node)
	if param == nil || param.Default != nil && syntax.IsComputed(param.Default) {
		return UnknownType
	}
	passed := Parameter{module.Defined(target.Node.In.Node), param.Name, module.Annotation(param.Annotation)}
	t := in.annotated(passed.Declared, 1)
	if t.Has(mayChange) || t.Kind == Unknown || !in.Premises.Kept(passed) {
		return UnknownType
	}
	if param.Default != nil {
		return Join(t, OfConstant(*syntax.Literal(param.Default)))
	}
	return t
}

// assignedTo returns the expression whose value a target gets, or nil if there is none.
func assignedTo(module *project.Module, target *pyast.Node) *pyast.Node {
	parent := module.Parent(target)
	if parent.Is(pyast.Assign, pyast.AnnAssign) {
		return parent.Value()
	}
	if !parent.Is(pyast.Tuple) {
		return nil
	}
	whole, targets := assignedTo(module, parent), parent.Elts()
	hasStar := slices.ContainsFunc(slices.Concat(targets, whole.Elts()), syntax.IsStarred)
	if !whole.Is(pyast.Tuple) || len(whole.Elts()) != len(targets) || hasStar {
		return nil
	}
	return whole.Elts()[slices.Index(targets, target)]
}

// storedParameter returns the parameter of a constructor that an assignment stores as it came, or nil.
func storedParameter(module *project.Module, target *pyast.Node) *pyast.Param {
	stored, def := assignedTo(module, target), target.In.Node
	if def.Name() != "__init__" || !def.Is(pyast.FunctionDef) || !stored.Is(pyast.Name) ||
		syntax.Assigns(def, stored.ID()) {
		return nil
	}
	for _, param := range def.Params() {
		if param.Name == stored.ID() && param.Kind.Stars() == "" {
			return &param
		}
	}
	return nil
}

// Attributes returns the names that the code of a class's ancestors and subclasses assigns on any object, those of
// the ancestors first. They are the attributes of which Field is worth asking.
func Attributes(class *project.Class) (names []string) {
	related := classes.Ancestors(class)
	slices.Reverse(related)
	for _, c := range append(related, class.Subclasses()...) {
		c.Node.Walk(func(n *pyast.Node) bool {
			if n.Is(pyast.Attribute) && n.Ctx() == pyast.Store && !slices.Contains(names, n.Attr()) {
				names = append(names, n.Attr())
			}
			return true
		})
	}
	return names
}
