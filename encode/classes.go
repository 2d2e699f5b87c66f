package encode

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
)

func (l *lowerer) isTuple(whole compound) bool {
	return whole.kind == types.FixedTuple || whole.kind == types.Record && whole.class.Kind == project.NamedTuple
}

// construct calls a class of the project.
func (l *lowerer) construct(class *project.Class, args []Argument) Value {
	if l.infer().KindOf(class) == types.Record {
		if record := l.fillRecord(class, make([]Value, len(class.Fields)), args); record != nil {
			return record
		}
	}
	return l.callDynamic(l.known(class), l.constructorArguments(class, args))
}

// fillRecord makes a record from arguments, which replace the fields given. It returns nil where they do not fit.
func (l *lowerer) fillRecord(class *project.Class, fields []Value, args []Argument) Value {
	given := make([]bool, len(fields))
	for i, arg := range args {
		if !arg.IsPositional() {
			i = slices.IndexFunc(class.Fields, func(f project.Field) bool { return f.Name == arg.Keyword })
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
	return compound{head{kind: types.Record, class: class}, fields}
}
