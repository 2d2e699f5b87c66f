package edits

import (
	"slices"

	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/imports"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
)

// An override that was added or removed is proved against the inherited method that the other version calls.

// isOverride reports whether an edit pairs a method that only one version has with the one that the other inherits.
func isOverride(e *Edit) bool {
	old, new := e.Pair.Old, e.Pair.New
	if old == nil || new == nil || old.Class == nil || new.Class == nil {
		return false
	}
	return old.Class.Name != new.Class.Name && old.Node.Binds() == new.Node.Binds()
}

// inheritedInPlaceOf returns the method that the other version of a class inherits under a method's name, or nil.
func (l *Ledger) inheritedInPlaceOf(c *project.Callable) *project.Callable {
	if c.Class == nil {
		return nil
	}
	other := l.otherClass(c.Class)
	found, _ := other.Lookup(c.Node.Binds())
	if inherited, ok := found.(*project.Callable); ok && inherited.Class != other && inherited.Binding == c.Binding {
		return inherited
	}
	return nil
}

// checkOverride adds what keeps an override from being proved against the method that it hides.
func (l *Ledger) checkOverride(e *Edit, override *project.Callable) {
	l.checkSuper(e)
	hasSeveralBases := func(class *project.Class) bool { return len(class.Bases) > 1 }
	hasOwnDefault := func(p pyast.Param) bool {
		return p.Default != nil && imports.CertainValue(override.Module, p.Default) == nil
	}
	switch code := result.CodeAdded; {
	case override.Binding >= project.Getter:
		e.obstruct(code, "a property hides the setter and the deleter of the one that it overrides")
	case override.Node.Binds() == "__eq__":
		e.obstruct(code, "a class that defines __eq__ does not inherit __hash__")
	case markerDecorators(e.Pair.Old) != markerDecorators(e.Pair.New):
		e.obstruct(code, "only one of the two methods is abstract")
	case slices.ContainsFunc(override.Node.Params(), hasOwnDefault):
		e.obstruct(code, "each of the two methods has a default object of its own")
	case override.Binding == project.Method && slices.ContainsFunc(override.Usage().Sites, escape.At):
		e.obstruct(code, "the project takes the method as a value, and so may tell the two apart")
	case slices.ContainsFunc(override.Class.Subclasses(), hasSeveralBases):
		e.obstruct(code, "in a subclass with several bases it may hide another method")
	case l.listsMembers(override.Class):
		e.obstruct(code, "the project lists the members of its class")
	}
}

// checkSuper refuses a method that is now in another class, if it uses super() or __class__.
func (l *Ledger) checkSuper(e *Edit) {
	old, new := e.Pair.Old, e.Pair.New
	if old.Class == nil || l.otherClass(old.Class) == new.Class {
		return
	}
	namesClass := func(n *pyast.Node) bool { return n.ID() == "super" || n.ID() == "__class__" }
	if old.Node.Any(namesClass) || new.Node.Any(namesClass) {
		e.obstruct(result.CodeAdded, "the two versions are in different classes, so super() does not mean the same")
	}
}
