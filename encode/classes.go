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
	made := l.callDynamic(l.known(class), l.constructorArguments(class, args))
	if t := l.infer().Instance(class); l.infersFields() && t.Kind == types.Instance && l.givesInstance(class) {
		return l.withType(l.box(made).Term, t)
	}
	return made
}

// givesInstance reports whether calling a class makes an instance of it, in both revisions.
func (j *job) givesInstance(class *project.Class) bool {
	return !slices.ContainsFunc(versions(j.pair), func(version *project.Callable) bool {
		own := j.counterpart(class, version)
		return own == nil || !buildsPlainly(own)
	})
}

func buildsPlainly(class *project.Class) bool {
	return class.Kind == project.PlainClass && !classes.Defines(class, "__new__") && classes.DerivesOnlyFrom(class)
}

// constructorArguments spells the arguments of a call of a class as its __init__ takes them.
func (l *lowerer) constructorArguments(class *project.Class, args []Argument) []Argument {
	found, certain := class.Lookup("__init__")
	init, ok := found.(*project.Callable)
	if !certain || !ok || !buildsPlainly(class) {
		return args
	}
	spelt, _ := l.canonical(init, slices.Concat(positional(None), args))
	return spelt[1:]
}
