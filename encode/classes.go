package encode

import (
	"slices"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
)

// construct calls a class of the project.
func (l *lowerer) construct(class *project.Class, args []Argument) Value {
	if l.infer().KindOf(class) == types.Record {
		if record := l.fillRecord(class, make([]Value, len(class.Fields)), args); record != nil {
			return record
		}
	}
	return l.callDynamic(l.known(class), l.constructorArguments(class, args))
}

// constructorArguments spells the arguments of a call of a class as its __init__ takes them.
func (l *lowerer) constructorArguments(class *project.Class, args []Argument) []Argument {
	found, certain := class.Lookup("__init__")
	init, ok := found.(*project.Callable)
	if !certain || !ok || class.Kind != project.PlainClass {
		return args
	}
	if classes.Defines(class, "__new__") || !classes.DerivesOnlyFrom(class) {
		return args
	}
	spelt, _ := l.canonical(init, slices.Concat(positional(None), args))
	return spelt[1:]
}
