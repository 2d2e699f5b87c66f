package encode

import (
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// plainBases are the outside classes that give their subclasses no behaviour of note.
var plainBases = []string{"builtins.object", "typing.Generic", "abc.ABC"}

// family returns a class and the project's subclasses of it.
func family(class *project.Class) []*project.Class {
	return append([]*project.Class{class}, class.Subclasses()...)
}

// defines reports whether one of the project's classes may give a class any of the names.
func defines(class *project.Class, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		found, certain := class.Lookup(name)
		return found != nil || !certain
	})
}

// derivesOnlyFrom reports whether all the outside ancestors of a class are plain, or among those named.
func derivesOnlyFrom(class *project.Class, names ...string) bool {
	mro, certain := class.MRO()
	return certain && !slices.ContainsFunc(mro, func(ancestor project.Value) bool {
		_, own := ancestor.(*project.Class)
		return !own && !project.IsExternal(ancestor, slices.Concat(names, plainBases)...)
	})
}

// isOrdinary reports whether no instance of the class, or of a subclass, has any of the names from its class.
func isOrdinary(class *project.Class, names ...string) bool {
	return !slices.ContainsFunc(family(class), func(c *project.Class) bool { return !derivesOnlyFrom(c) || defines(c, names...) })
}

// hasSpecials reports whether a class's own body binds a special method.
func hasSpecials(class *project.Class) bool {
	return slices.ContainsFunc(class.Node.Scope.Locals, func(name string) bool {
		return project.IsSpecial(name) && !slices.Contains([]string{"__str__", "__repr__", "__doc__"}, name)
	})
}

func hasOwnAncestor(class *project.Class) bool {
	return slices.ContainsFunc(class.Bases, func(base project.Value) bool { return project.ExternalName(base) == "" })
}

// classType returns the type of a class's instances. A record's field types are left to the caller.
func (l *lowerer) classType(class *project.Class) *typ {
	simple := !hasSpecials(class) && !hasOwnAncestor(class)
	switch {
	case class.Kind == project.Enum && simple && len(class.Members) > 0 && derivesOnlyFrom(class, "enum.Enum"):
		return &typ{kind: kEnum, class: class}
	case (class.Kind == project.NamedTuple || class.Frozen && derivesOnlyFrom(class)) && simple && len(class.Fields) > 0 && len(class.Subclasses()) == 0:
		return &typ{kind: kRecord, class: class}
	}
	return &typ{kind: kInstance, class: class}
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
			t.args = append(t.args, l.annotated(field.Type, depth+1))
		}
	}
	return t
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
	return l.callDynamic(l.known(class), args, "")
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

// fieldType returns what is certain of an attribute of a class's instances, in both versions.
func (l *lowerer) fieldType(class *project.Class, name string) *typ {
	if l.options.Untyped {
		return tDynamic
	}
	var agreed *typ
	for _, version := range []*project.Callable{l.pair.Old, l.pair.New} {
		viewer := *l
		viewer.subject = version
		own := viewer.counterpart(class)
		if own == nil {
			return tDynamic
		}
		t := l.declaredField(own, name)
		if agreed != nil && !agreed.equal(t) {
			return tDynamic
		}
		agreed = t
	}
	return agreed
}

// declaredField is the type of a dataclass's field, or of an attribute that only
// ever gets a constant, a display or an annotated parameter of a constructor.
func (l *lowerer) declaredField(class *project.Class, name string) *typ {
	t, fresh := tNever, l.st.world == entryWorld
	if at := slices.IndexFunc(class.Fields, func(f project.Field) bool { return f.Name == name }); at >= 0 && len(class.Subclasses()) == 0 {
		if t = l.annotated(class.Fields[at].Type, 1); fresh {
			return t
		}
	} else if class.Kind != project.PlainClass {
		return tDynamic
	}
	for _, c := range family(class) {
		if strings.Contains(c.Module.Text, "setattr") || strings.Contains(c.Module.Text, "__dict__") || strings.Contains(c.Module.Text, "vars(") {
			return tDynamic
		}
	}
	for _, module := range class.Module.Project.Mentioning(name) {
		if module.Err != nil || strings.Contains(module.Text, "setattr") {
			return tDynamic
		}
		for _, n := range module.Attributes(name) {
			if n.Word("ctx") == "Store" {
				t = join(t, l.storedType(module, n))
			}
		}
	}
	if t.kind == kNone && !project.IsPrivate(name) { // it is there for users to set
		return tDynamic
	}
	if t.kind == kNever || t.has(func(t *typ) bool { return t.entry || t.class != nil }) {
		return tDynamic
	}
	return t
}

// displayTypes gives the class that a display makes. Its contents may change at any time.
var displayTypes = map[string]*typ{
	"List": typeWith(kList, tDynamic), "ListComp": typeWith(kList, tDynamic), "Set": typeWith(kSet, tDynamic), "SetComp": typeWith(kSet, tDynamic),
	"Dict": typeWith(kDict, tDynamic, tDynamic), "DictComp": typeWith(kDict, tDynamic, tDynamic),
}

// storedType is the type that an assignment to an attribute surely stores.
func (l *lowerer) storedType(module *project.Module, target *pyast.Node) *typ {
	stmt := module.Parent(target)
	if !stmt.Is("Assign", "AnnAssign") || stmt.Child("value") == nil {
		return tDynamic
	}
	stored, def := stmt.Child("value"), target.In.Node
	if stored.Is("Constant") {
		return constantType(*stored.Value)
	}
	if made := displayTypes[stored.Kind]; made != nil {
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
