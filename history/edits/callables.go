package edits

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/project"
	"asbefore/internal/result"
)

// callableEdits returns the edits of the functions and methods in two versions of a module, of which one may be nil.
// A nested function belongs to the one around it. What came or went with its class or its module belongs to the module.
func (l *Ledger) callableEdits(old, new *project.Module) (all []*Edit) {
	for _, c := range calls.Outermost(new) {
		switch pair := l.pairOf(c); {
		case pair.Old != nil:
			all = append(all, l.pairedEdit(pair))
		case l.hasOwnerInBoth(c):
			all = append(all, l.addedEdit(c))
		}
	}
	for _, c := range calls.Outermost(old) {
		if l.pairOf(c).New == nil && l.hasOwnerInBoth(c) {
			all = append(all, l.removedEdit(c))
		}
	}
	all = slices.DeleteFunc(all, func(e *Edit) bool { return e == nil })
	for _, e := range all {
		e.Fingerprints = Fingerprints(e.Pair)
	}
	return all
}

func (l *Ledger) hasOwnerInBoth(c *project.Callable) bool {
	if c.Class != nil {
		return l.otherClass(c.Class) != nil
	}
	return l.otherModule(c.Module) != nil
}

// otherClass returns a class's counterpart, or nil.
func (l *Ledger) otherClass(class *project.Class) *project.Class {
	other, _ := l.versions(class)[1-l.side(class.Module)].(*project.Class)
	return other
}

// newEdit returns the edit of a pair, in the place and under the name of one callable.
func (l *Ledger) newEdit(c *project.Callable, pair *Pair) *Edit {
	modules := [2]*project.Module{}
	modules[l.side(c.Module)], modules[1-l.side(c.Module)] = c.Module, l.otherModule(c.Module)
	return &Edit{Path: c.Module.Path, Name: c.Name, Pair: pair, Old: modules[0], New: modules[1]}
}

// pairedEdit returns nil if the callable is as it was, or if the difference belongs to its module's edit.
func (l *Ledger) pairedEdit(pair *Pair) *Edit {
	e := l.newEdit(pair.New, pair)
	switch {
	case markerDecorators(pair.Old) != markerDecorators(pair.New):
		e.obstruct(result.CodeSignature, "its decorators changed")
		return e
	case l.showsOtherName(pair):
		e.obstruct(result.CodeSignature, frameNameShown)
		return e
	case l.sameNamed(pair.Old) != project.Value(pair.New):
		l.checkRenamed(e)
		return e
	case pair.Old.Module.Path != e.Path && !l.sameCode(pair): // its names may mean something else in the moved file
		return e
	case Source(pair.Old).Text == Source(pair.New).Text:
		return nil
	}
	e.Inert = l.inertCallable(pair)
	if e.Inert == Descriptions && l.descriptionsRead(pair) != "" {
		return nil
	}
	return e
}

// checkRenamed adds the obstacles of a callable that has another name, class or module now.
func (l *Ledger) checkRenamed(e *Edit) {
	l.checkSuper(e)
	if old := e.Pair.Old; old.Private() && l.isNamedAsText(old.Module, old.Node.Binds()) {
		e.obstruct(result.CodeGone, "a string or a file in the project spells its old name")
	}
}

// markerDecorators lists the decorators that leave calls as they are, so that no proof sees them, yet have an effect.
func markerDecorators(c *project.Callable) (names string) {
	for _, decorator := range c.Node.Decorators() {
		if v := c.Module.Resolve(decorator); project.IsExternal(v, "abc.abstractmethod", "typing.no_type_check") {
			names += project.ExternalName(v)
		}
	}
	return names
}

// Source returns the lines of a def, with its decorators, and the number of the first.
func Source(c *project.Callable) (text result.Source) {
	text.Line = c.Node.Line
	if decorator := c.Node.FirstDecorator(); decorator != nil {
		text.Line = decorator.Line
	}
	text.Text = strings.Join(c.Module.Lines(text.Line, c.Node.EndLine), "\n") + "\n"
	return text
}

// addedEdit returns nil for a def that belongs to its module's edit: one that takes over a name that the module bound
// in another way, or whose decorators or defaults run code.
func (l *Ledger) addedEdit(c *project.Callable) *Edit {
	e, name := l.newEdit(c, l.pairOf(c)), c.Node.Binds()
	if hidden := l.inheritedInPlaceOf(c); hidden != nil {
		e.Pair = &Pair{Old: hidden, New: c}
		l.checkOverride(e, c)
		return e
	}
	var hides string
	switch {
	case c.Dead:
	case c.Class != nil:
		hides = l.memberHides(c.Class, name, c)
		if hides == "" {
			e.discoverable = l.memberDiscoverable(c.Class, name, c)
		}
	case slices.Contains(e.Old.Names(), name) || !c.Module.OnlyDefines(c.Node):
		return nil
	default:
		hides = l.globalHides(e.Old, c.Module, name)
		if hides == "" {
			e.discoverable = l.globalDiscoverable(c.Module, name, c.Node)
		}
	}
	if hides == "" && e.discoverable == "" && !c.Dead && l.showsNewName(c) {
		e.discoverable = frameNameShown
	}
	if hides == "" {
		e.Inert = Addition
	} else {
		e.obstruct(result.CodeAdded, "it is new, and %s", hides)
	}
	return e
}

func (l *Ledger) removedEdit(c *project.Callable) *Edit {
	if c.Dead {
		return nil
	}
	e := l.newEdit(c, l.pairOf(c))
	switch inherited := l.inheritedInPlaceOf(c); {
	case inherited != nil:
		e.Pair = &Pair{Old: c, New: inherited}
		l.checkOverride(e, c)
	case c.Class == nil && slices.Contains(e.New.Names(), c.Node.Binds()):
		e.obstruct(result.CodeGone, "its def is gone, and the name now means something else")
	default:
		e.obstruct(result.CodeGone, "it is gone from the new version")
	}
	return e
}
