package encode

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file infers the type of an attribute from all that the project stores in it.

// fieldQuestion asks for the type of an attribute of a class's instances.
type fieldQuestion struct {
	class *project.Class
	name  string
	fresh bool // whether nothing has had an effect yet
}

// fieldType returns what is certain of an attribute of a class's instances, in both versions.
func (l *lowerer) fieldType(class *project.Class, name string) *typ {
	question := fieldQuestion{class, name, l.st.world == entryWorld}
	if l.fieldTypes[question] == nil && !l.options.Untyped {
		l.fieldTypes[question] = l.agreedField(question)
	}
	t := cmp.Or(l.fieldTypes[question], tDynamic)
	t.has(func(part *typ) bool {
		if part.class != nil {
			l.noteClass(part.class)
		}
		return false
	})
	return t
}

func (l *lowerer) agreedField(q fieldQuestion) (agreed *typ) {
	for _, version := range versions(l.pair) {
		viewer := *l
		viewer.subject = version
		own := viewer.counterpart(q.class)
		if own == nil {
			return tDynamic
		}
		t := l.declaredField(own, q.name, q.fresh)
		if agreed != nil && !agreed.equal(t) {
			return tDynamic
		}
		agreed = t
	}
	return agreed
}

// declaredField is the type of a dataclass's field, or of an attribute that only
// ever gets a constant, a display, a record or an annotated parameter of a constructor.
func (l *lowerer) declaredField(class *project.Class, name string, fresh bool) *typ {
	t := tNever
	sites, certain := class.Assignments(name)
	if at := fieldIndex(class, name); at >= 0 && len(class.Subclasses()) == 0 {
		t, sites, certain = l.declared(class, class.Fields[at], 1), storesTo(class.Module.Project, name),
			!class.Frozen && !setsByName(class, name)
		if fresh { // the annotation holds on entry, unless the project plainly breaks it
			for _, site := range sites {
				if stored := l.storedType(site.Module, site.Node); stored.isFrozen() && !stored.within(t) {
					t = join(t, stored)
				}
			}
			return t
		}
	}
	for _, site := range sites {
		t = join(t, l.storedType(site.Module, site.Node))
	}
	if t.kind == kNone && !project.IsPrivate(name) { // it is there for users to set
		return tDynamic
	}
	if !certain || t.kind == kNever || t.has(isUnsteady) {
		return tDynamic
	}
	if fieldIndex(class, name) >= 0 {
		return t
	}
	open, declared := l.assignable(class, name, sites, t)
	if open.equal(t) || !l.staysAsSet(class, name) {
		if declared {
			l.assumed[AssumeDeclared] = true
		}
		return open
	}
	return t
}

// assignable widens the type of what the project stores in an attribute to hold what users may: the declared type, or
// anything.
func (l *lowerer) assignable(class *project.Class, name string, sites []project.Site, stored *typ) (*typ, bool) {
	if project.IsPrivate(name) {
		return stored, false
	}
	annotations := declarations(class, name)
	for _, site := range sites {
		annotation := site.Module.Parent(site.Node).Annotation()
		if param := storedParameter(site.Module, site.Node); annotation == nil && param != nil {
			annotation = param.Annotation
		}
		if annotation != nil {
			annotations = append(annotations, project.Site{Module: site.Module, Node: annotation})
		}
	}
	for _, annotation := range annotations {
		if t := l.annotated(annotation.Module.Annotation(annotation.Node), 1); !t.within(stored) {
			stored = join(stored, t.lasting())
		}
	}
	if len(annotations) == 0 || stored.kind == kDynamic {
		return tDynamic, false
	}
	return stored, true
}

// storesTo returns the assignments to an attribute of any object.
func storesTo(p *project.Project, name string) (sites []project.Site) {
	for _, module := range p.Accessing(name) {
		for _, n := range module.Attributes(name) {
			if n.Ctx() == pyast.Store {
				sites = append(sites, project.Site{Module: module, Node: n})
			}
		}
	}
	return sites
}

// setsByName reports whether code that knows of a field may set attributes through their names.
func setsByName(class *project.Class, name string) bool {
	return slices.ContainsFunc(class.Module.Project.Mentioning(name), func(m *project.Module) bool {
		return m.Err != nil || strings.Contains(m.Text, "setattr") || strings.Contains(m.Text, "__dict__") || strings.Contains(m.Text, "vars(")
	})
}

// displayTypes gives the class that a display or a call makes. Its contents may change at any time.
var displayTypes = map[string]*typ{
	"List": typeWith(kList, tDynamic), "ListComp": typeWith(kList, tDynamic), "Set": typeWith(kSet, tDynamic), "SetComp": typeWith(kSet, tDynamic),
	"Dict": typeWith(kDict, tDynamic, tDynamic), "DictComp": typeWith(kDict, tDynamic, tDynamic),
	"builtins.list": typeWith(kList, tDynamic), "builtins.set": typeWith(kSet, tDynamic), "builtins.dict": typeWith(kDict, tDynamic, tDynamic),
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
	if !whole.Is(pyast.Tuple) || len(whole.Elts()) != len(targets) || slices.ContainsFunc(slices.Concat(targets, whole.Elts()), isStarred) {
		return nil
	}
	return whole.Elts()[slices.Index(targets, target)]
}

// storedType is the type that an assignment to an attribute surely stores.
func (l *lowerer) storedType(module *project.Module, target *pyast.Node) *typ {
	stored := assignedTo(module, target)
	if stored == nil {
		return tDynamic
	}
	if stored.Is(pyast.Constant) {
		return constantType(*stored.Literal)
	}
	maker := stored.Kind.String()
	if stored.Is(pyast.Call) {
		callee := module.Resolve(stored.Func())
		if class, ok := callee.(*project.Class); ok && l.classType(class).kind == kRecord {
			return l.instanceType(class, 1)
		}
		maker = project.ExternalName(callee)
	}
	if made := displayTypes[maker]; made != nil {
		return made
	}
	param := storedParameter(module, target)
	if param == nil || param.Default != nil && literalOf(param.Default) == nil {
		return tDynamic
	}
	annotation, init := module.Annotation(param.Annotation), module.Defined(target.In.Node).(*project.Callable)
	t := l.annotated(annotation, 1)
	isOld := module.Project == l.pair.Old.Module.Project
	condition := passesOnly(strings.TrimSuffix(init.Name, ".__init__"), param.Name, annotation)
	if t.has(isUnsteady) || t.kind == kDynamic || isOld && !l.annotationHolds(init, param.Name, condition) {
		return tDynamic
	}
	if param.Default != nil {
		return join(t, constantType(*literalOf(param.Default)))
	}
	return t
}

// isUnsteady reports whether other code can change what a type says of a value.
func isUnsteady(t *typ) bool { return t.entry || t.class != nil && !t.is(kRecord, kEnum) }

// storedParameter returns the parameter of a constructor that an assignment stores as it came, or nil.
func storedParameter(module *project.Module, target *pyast.Node) *pyast.Param {
	stored, def := assignedTo(module, target), target.In.Node
	if def.Name() != "__init__" || !def.Is(pyast.FunctionDef) || !stored.Is(pyast.Name) ||
		assigns(def, stored.ID()) {
		return nil
	}
	for _, param := range def.Params() {
		if param.Name == stored.ID() && param.Kind.Stars() == "" {
			return &param
		}
	}
	return nil
}
