package encode

import (
	"cmp"
	"fmt"
	"slices"

	"asbefore/internal/analysis/project"
)

// classType returns the type of a class's instances. A record's field types are left to the caller.
func (l *lowerer) classType(class *project.Class) *typ {
	t := &typ{kind: kInstance, class: class}
	switch {
	case class.Kind == project.Enum && len(class.Members) > 0 && derivesOnlyFrom(class, "enum.Enum"):
		t.kind = kEnum
	case (class.Kind == project.NamedTuple || class.Frozen && derivesOnlyFrom(class) && !l.changesDict) && len(class.Fields) > 0 && len(class.Subclasses()) == 0:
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
	for _, module := range slices.Concat([]*project.Module{l.subject.Module, own.Module(class.Module.Path)}, own.Defining(class.Node.Name())) {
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
		l.noteClass(class)
		return tDynamic
	}
	l.noteClass(own)
	t := l.classType(own)
	if t.kind == kRecord && len(own.Fields) != len(class.Fields) {
		t.kind = kInstance
	}
	if t.kind == kRecord {
		for _, field := range class.Fields {
			t.args = append(t.args, l.declared(class, field, depth+1))
		}
	}
	return t
}

// fieldIndex returns the position of a record's field, or -1.
func fieldIndex(class *project.Class, name string) int {
	return slices.IndexFunc(class.Fields, func(f project.Field) bool { return f.Name == name })
}

// declared is the type of a record's field, if the project's own code keeps to it.
func (l *lowerer) declared(class *project.Class, field project.Field, depth int) *typ {
	t := l.annotatedField(field, depth)
	if t.kind == kDynamic ||
		!l.annotationHolds(l.inOld(class), field.Name, passesOnly(class.Name, field.Name, field.Type)) {
		return tDynamic
	}
	return t
}

// inOld returns the old version of a class, if there is one.
func (l *lowerer) inOld(class *project.Class) *project.Class {
	viewer := *l
	viewer.subject = l.pair.Old
	return cmp.Or(viewer.counterpart(class), class)
}

func passesOnly(class, param string, t project.Type) string {
	return fmt.Sprintf("the project passes %s only %s for %s", class, t, param)
}

// annotatedField is what a field's annotation admits, and its default, which may lie outside.
func (l *lowerer) annotatedField(field project.Field, depth int) *typ {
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
	l.noteClass(class)
	return compound{head{kind: kRecord, class: class}, fields}
}
