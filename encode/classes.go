package encode

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// classType returns the type of a class's instances. A record's field types are left to the caller.
func (l *lowerer) classType(class *project.Class) *typ {
	t := &typ{kind: kInstance, class: class}
	switch {
	case class.Kind == project.Enum && len(class.Members) > 0 && derivesOnlyFrom(class, "enum.Enum"):
		t.kind = kEnum
	case (class.Kind == project.NamedTuple || class.Frozen && derivesOnlyFrom(class)) && len(class.Fields) > 0 && len(class.Subclasses()) == 0:
		t.kind = kRecord
	}
	if t.kind != kInstance && !l.actsAsValue(class) {
		t.kind = kInstance
	}
	return t
}

// counterpart returns this side's version of a class of the old side, or nil.
func (l *lowerer) counterpart(class *project.Class) *project.Class {
	own := l.subject.Module.Project
	if class.Module.Project == own {
		return class
	}
	for _, module := range slices.Concat([]*project.Module{l.subject.Module, own.Module(class.Module.Path)}, own.Defining(class.Node.Word("name"))) {
		if module == nil || module.Err != nil {
			continue
		}
		for _, candidate := range module.Classes() {
			if l.key(candidate) == l.key(class) {
				return candidate
			}
		}
	}
	return nil
}

var annotationKinds = map[project.TypeKind]kind{
	project.None: kNone, project.Bool: kBool, project.Int: kInt, project.Float: kFloat, project.Str: kStr, project.Bytes: kBytes,
	project.ByteArray: kByteArray, project.List: kList, project.Set: kSet, project.FrozenSet: kFrozenSet, project.Dict: kDict,
	project.FixedTuple: kFixed, project.VarTuple: kTuple,
}

// annotated returns the type of what the caller supplies under an annotation.
func (l *lowerer) annotated(a project.Type, depth int) *typ {
	if depth >= mostTypeDepth-1 {
		return tDynamic
	}
	t := &typ{kind: annotationKinds[a.Kind], literals: a.Literals}
	for _, arg := range a.Args {
		t.args = append(t.args, l.annotated(arg, depth+1))
	}
	switch {
	case a.Kind == project.Union:
		return joinAll(t.args)
	case a.Kind == project.Instance:
		return l.instanceType(a.Class, depth)
	case t.kind == "":
		return tDynamic
	case t.kind == kByteArray:
		t.args = []*typ{tOctet}
	}
	for want := map[kind]int{kList: 1, kSet: 1, kFrozenSet: 1, kTuple: 1, kDict: 2}[t.kind]; len(t.args) < want; {
		t.args = append(t.args, tDynamic)
	}
	t.entry = t.isMutable()
	return t
}

func (l *lowerer) instanceType(class *project.Class, depth int) *typ {
	own := l.counterpart(class)
	if own == nil {
		l.mentionInstance(class)
		return tDynamic
	}
	l.mentionInstance(own)
	t := l.classType(own)
	if t.kind == kRecord && len(own.Fields) != len(class.Fields) {
		t.kind = kInstance
	}
	if t.kind == kRecord {
		for _, field := range class.Fields {
			t.args = append(t.args, l.declared(field, depth+1))
		}
	}
	return t
}

// declared is the type of a record's field, which its default may lie outside.
func (l *lowerer) declared(field project.Field, depth int) *typ {
	t := l.annotated(field.Type, depth)
	if field.Default == nil {
		return t
	}
	return l.withDefault(t, field.Default)
}

func (l *lowerer) isTuple(whole compound) bool {
	return whole.kind == kFixed || whole.kind == kRecord && whole.class.Kind == project.NamedTuple
}

func (l *lowerer) isSequence(t *typ) bool {
	return t.is(kStr, kBytes, kTuple, kFixed, kList, kByteArray) || t.kind == kRecord && t.class.Kind == project.NamedTuple
}

// construct calls a class of the project.
func (l *lowerer) construct(class *project.Class, args []argument) value {
	if l.classType(class).kind == kRecord {
		if record := l.fillRecord(class, make([]value, len(class.Fields)), args); record != nil {
			return record
		}
	}
	return l.callDynamic(l.known(class), l.constructorArguments(class, args), "")
}

// fillRecord makes a record from arguments, which replace the fields given. It returns nil where they do not fit.
func (l *lowerer) fillRecord(class *project.Class, fields []value, args []argument) value {
	given := make([]bool, len(fields))
	for i, arg := range args {
		if arg.prefix != "" {
			i = slices.IndexFunc(class.Fields, func(f project.Field) bool { return f.Name+"=" == arg.prefix })
		}
		if i < 0 || i >= len(fields) || given[i] {
			return nil
		}
		fields[i], given[i] = arg.value, true
	}
	for i, field := range class.Fields {
		if fields[i] == nil && field.Default == nil {
			return nil
		} else if fields[i] == nil {
			fields[i] = l.known(field.Default)
		}
	}
	l.mentionInstance(class)
	return compound{head{kind: kRecord, class: class}, fields}
}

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
			l.mentionInstance(part.class)
		}
		return false
	})
	return t
}

func (l *lowerer) agreedField(q fieldQuestion) (agreed *typ) {
	for _, version := range []*project.Callable{l.pair.Old, l.pair.New} {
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
	if at := slices.IndexFunc(class.Fields, func(f project.Field) bool { return f.Name == name }); at >= 0 && len(class.Subclasses()) == 0 {
		t, sites, certain = l.declared(class.Fields[at], 1), storesTo(class.Module.Project, name), !class.Frozen && !setsByName(class, name)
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
	if !certain || t.kind == kNever || t.has(func(t *typ) bool { return t.entry || t.class != nil && !t.is(kRecord, kEnum) }) {
		return tDynamic
	}
	return t
}

// storesTo returns the assignments to an attribute of any object.
func storesTo(p *project.Project, name string) (sites []project.Site) {
	for _, module := range p.Accessing(name) {
		for _, n := range module.Attributes(name) {
			if n.Word("ctx") == "Store" {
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
	if parent.Is("Assign", "AnnAssign") {
		return parent.Child("value")
	}
	if !parent.Is("Tuple") {
		return nil
	}
	whole, targets := assignedTo(module, parent), parent.List("elts")
	if !whole.Is("Tuple") || len(whole.List("elts")) != len(targets) || slices.ContainsFunc(slices.Concat(targets, whole.List("elts")), isStarred) {
		return nil
	}
	return whole.List("elts")[slices.Index(targets, target)]
}

// storedType is the type that an assignment to an attribute surely stores.
func (l *lowerer) storedType(module *project.Module, target *pyast.Node) *typ {
	stored, def := assignedTo(module, target), target.In.Node
	if stored == nil {
		return tDynamic
	}
	if stored.Is("Constant") {
		return constantType(*stored.Value)
	}
	maker := stored.Kind
	if stored.Is("Call") {
		callee := module.Resolve(stored.Child("func"))
		if class, ok := callee.(*project.Class); ok && l.classType(class).kind == kRecord {
			return l.instanceType(class, 1)
		}
		maker = project.ExternalName(callee)
	}
	if made := displayTypes[maker]; made != nil {
		return made
	}
	if def.Word("name") != "__init__" || !def.Is("FunctionDef") || !stored.Is("Name") || assigns(def, stored.Word("id")) {
		return tDynamic
	}
	for _, param := range def.Params() {
		if param.Name == stored.Word("id") && param.Kind != pyast.VarPositional && param.Kind != pyast.VarKeyword {
			t := l.annotated(module.Annotation(param.Annotation), 1)
			if c := literalOf(param.Default); c != nil {
				return join(t, constantType(*c))
			} else if param.Default == nil {
				return t
			}
		}
	}
	return tDynamic
}
