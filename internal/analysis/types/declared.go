package types

import (
	"slices"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/python/pyast"
)

// The proof of a contract takes an attribute or a global as it takes a parameter. Its class is that of all that the
// project stores in it, and a container there has items of the declared types when the call starts.

// Attribute returns the type of an attribute when a call starts.
func (in Inference) Attribute(class *project.Class, name string) *Type {
	stores, certain := classes.Stores(class, name)
	if !certain || class.Frozen {
		return in.Field(class, name, OnEntry)
	}
	declared := in.declaredBy(declarations(class, name, stores))
	if at := classes.FieldIndex(class, name); at >= 0 {
		field, own := class.Fields[at], classes.Declarations(class, name)[0]
		field.Type = own.Module.Annotation(own.Node) // which may name the class itself
		declared = in.admitted(field, 1)
	}
	stored := in.joinStored(NeverType, stores)
	if stored.Kind == Unknown {
		stored = in.Premises.Written(class, name, stores)
	}
	switch {
	case project.IsPrivate(name):
	case declared.Kind != Never:
		in.Premises.UsersKeepToAnnotations()
	case stored.Is(None, Never, Unknown) || !in.Premises.UsersLeave(class, name):
		return UnknownType
	}
	return asDeclared(stored, declared)
}

// Global returns the type of a global when a call starts.
func (in Inference) Global(m *project.Module, name string) *Type {
	first, later, certain := m.Assignments(name)
	if !certain {
		return UnknownType
	}
	var annotations []project.Site
	if annotation := m.Parent(first).Annotation(); annotation != nil {
		annotations = append(annotations, project.Site{Module: m, Node: annotation})
	}
	stored := in.made(m, first)
	if class, ok := m.Resolve(first.Func()).(*project.Class); ok && classes.BuildsPlainly(class) {
		stored = in.instance(class, 1)
	}
	if len(later) > 0 && stored.Kind != Unknown {
		stored = Join(stored, in.Premises.Written(nil, m.Path+":"+name, later))
	}
	return asDeclared(stored, in.declaredBy(annotations))
}

// declaredBy joins the types of some annotations, as far as they name any.
func (in Inference) declaredBy(annotations []project.Site) *Type {
	t := NeverType
	for _, annotation := range annotations {
		if own := in.annotated(annotation.Module.Annotation(annotation.Node), 1); own.Kind != Unknown {
			t = Join(t, own)
		}
	}
	return t
}

// asDeclared joins what is stored with what is declared, and gives each container the items that are declared for it.
func asDeclared(stored, declared *Type) *Type {
	all := declared
	for _, m := range stored.Members() {
		switch {
		case !m.IsMutable():
			all = Join(all, m)
		case declared.Member(m.Kind) == nil:
			m = m.Erased()
			m.FromCaller = true
			all = Join(all, m)
		}
	}
	if all.Kind == Never {
		return UnknownType
	}
	return all
}

// IsOwned reports whether all that the project stores in an attribute is a new container, which no other attribute
// gets. A field of a dataclass is not, since its constructor takes one. A shallow copy would share it too.
func IsOwned(class *project.Class, name string) bool {
	stores, certain := classes.Stores(class, name)
	mayBeShared := func(site project.Site) bool {
		statement := site.Module.Parent(site.Node)
		return !statement.Is(pyast.AugAssign) && !isNewContainer(site.Module, statement)
	}
	copies := reflection.ImportsLibrary(class.Module.Project, func(library string) bool { return library == "copy" })
	return certain && !copies && classes.FieldIndex(class, name) < 0 && !slices.ContainsFunc(stores, mayBeShared)
}

// IsOwnedGlobal is IsOwned for a global.
func IsOwnedGlobal(m *project.Module, name string) bool {
	first, later, certain := m.Assignments(name)
	mayBeShared := func(site project.Site) bool { return !isNewContainer(m, m.Parent(site.Node)) }
	return certain && isNewContainer(m, m.Parent(first)) && !slices.ContainsFunc(later, mayBeShared)
}

// isNewContainer reports whether a statement assigns a new container to one target.
func isNewContainer(m *project.Module, statement *pyast.Node) bool {
	return statement.Is(pyast.Assign, pyast.AnnAssign) && len(statement.Targets()) <= 1 &&
		Inference{Trusting{}}.made(m, statement.Value()).IsMutable()
}

// HasNoContainer reports whether the values are frozen, but for instances of the project's classes among their parts.
func (t *Type) HasNoContainer() bool {
	return !t.Has(func(part *Type) bool { return !part.Is(Instance, Enum, Record) && !Of(part.Kind).IsFrozen() })
}
