package witness

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// ownName returns the last part of a qualified name.
func ownName(qualname string) string { return qualname[strings.LastIndexByte(qualname, '.')+1:] }

// inheritingMethod returns, of two methods of one name, the one through whose class both can be called: in the other
// version that class inherits the other method. It returns nil if they are not such a pair.
func inheritingMethod(old, new *project.Callable) *project.Callable {
	if old.Class == nil || new.Class == nil ||
		strings.TrimPrefix(old.Name, old.Class.Name) != strings.TrimPrefix(new.Name, new.Class.Name) {
		return nil
	}
	switch {
	case inherits(new.Class, old.Class) && counterpart(new.Class, old.Module.Project) != nil:
		return new
	case counterpart(old.Class, new.Module.Project) != nil:
		return old
	case counterpart(new.Class, old.Module.Project) != nil:
		return new
	}
	return nil
}

// counterpart returns the class of the same name and file in another revision, or nil.
func counterpart(class *project.Class, other *project.Project) *project.Class {
	if m := other.Module(class.Module.Path); m != nil && m.Err == nil {
		for _, same := range m.Classes() {
			if same.Name == class.Name {
				return same
			}
		}
	}
	return nil
}

// inherits reports whether a class, as it was in the revision of a base, derives from that.
func inherits(class, base *project.Class) bool {
	same := counterpart(class, base.Module.Project)
	if same == nil {
		return false
	}
	order, certain := same.MRO()
	return !certain || slices.Contains(order, project.Value(base))
}

// added reports whether only the new version defines the target. The old one may have it from outside the project.
func (s *Search) added() bool { return s.old == nil && s.file == "" }

var absenceErrors = pyast.Names("TypeError AttributeError NameError ImportError ModuleNotFoundError")

// absent reports whether a call failed because what it calls is not there, or does not take such arguments.
func absent(failure string) bool {
	return absenceErrors[failure]
}

// namesPrivate reports whether a case calls a private target itself, and not as the method of an object that a public
// name gave it.
func (s *Search) namesPrivate(c snippet.Case) bool {
	if !c.Direct || !s.private {
		return false
	}
	class := s.subject.Class
	if class == nil || project.IsPrivate(s.subject.Node.Name()) {
		return true
	}
	return slices.ContainsFunc(c.Sites(), func(site snippet.Site) bool {
		_, qualname, _ := strings.Cut(site.Text, ":")
		return site.Is(snippet.Name) &&
			(qualname == class.Name || slices.ContainsFunc(strings.Split(qualname, "."), project.IsPrivate))
	})
}

// unbound reports whether a caller reached the old target, and failed on its way to the new one, which is gone or
// has another name or other parameters.
func (s *Search) unbound(r run) bool {
	return r.old.Entered && !r.new.Entered && r.new.Status == worker.Raised && absent(r.new.Error) &&
		(s.new == nil || s.renamed() && s.modules[oldSide].Name == s.modules[newSide].Name ||
			!slices.Equal(parameters(s.old), parameters(s.new)))
}
