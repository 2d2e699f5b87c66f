package guard

import (
	"slices"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyval"
)

// classNames gives the builtin class of each kind of type that has one.
var classNames = map[project.TypeKind]string{
	project.Bool: "bool", project.Int: "int", project.Float: "float", project.Complex: "complex", project.Str: "str",
	project.Bytes: "bytes", project.ByteArray: "bytearray", project.List: "list", project.Set: "set",
	project.FrozenSet: "frozenset", project.Dict: "dict", project.FixedTuple: "tuple", project.VarTuple: "tuple",
}

func members(t project.Type) []project.Type {
	if t.Kind == project.Union {
		return t.Args
	}
	return []project.Type{t}
}

// optional returns the T of T | None.
func optional(t project.Type) (project.Type, bool) {
	at := slices.IndexFunc(t.Args, func(m project.Type) bool { return m.Kind == project.None })
	if t.Kind != project.Union || len(t.Args) != 2 || at < 0 {
		return t, false
	}
	return t.Args[1-at], true
}

func unionOf(types ...project.Type) project.Type {
	var all []project.Type
	for _, t := range types {
		for _, member := range members(t) {
			isSame := func(m project.Type) bool { return m.Class == member.Class && m.String() == member.String() }
			if !slices.ContainsFunc(all, isSame) {
				all = append(all, member)
			}
		}
	}
	if len(all) == 1 {
		return all[0]
	}
	return project.Type{Kind: project.Union, Args: all}
}

// has reports whether the test holds of a type, or of one within it that a check can reach.
func has(t project.Type, test func(project.Type) bool) bool {
	return test(t) ||
		t.Kind != project.Any && slices.ContainsFunc(t.Args, func(arg project.Type) bool { return has(arg, test) })
}

func admitsAll(t project.Type) bool {
	return slices.ContainsFunc(members(t), func(m project.Type) bool { return m.Kind == project.Any })
}

// isContainer reports whether a type is a builtin one that can be changed.
func isContainer(t project.Type) bool {
	return t.Kind == project.List || t.Kind == project.Set || t.Kind == project.Dict || t.Kind == project.ByteArray
}

func isFrozen(t project.Type) bool {
	return !has(t, func(t project.Type) bool {
		return isContainer(t) || t.Kind == project.Any || t.Kind == project.Instance
	})
}

func isMutableInstance(t project.Type) bool {
	return t.Kind == project.Instance && !t.Class.Frozen &&
		t.Class.Kind != project.Enum && t.Class.Kind != project.NamedTuple
}

// scalarKind returns the kind of a constant that has no parts, and else Any.
func scalarKind(v pyval.Value) project.TypeKind {
	return map[pyval.Kind]project.TypeKind{
		pyval.KindNone: project.None, pyval.KindBool: project.Bool, pyval.KindInt: project.Int,
		pyval.KindFloat: project.Float, pyval.KindStr: project.Str, pyval.KindBytes: project.Bytes,
	}[v.Kind]
}

// withDefault widens a type to hold a default, as proofs do, if that is a scalar constant.
func withDefault(t project.Type, usual project.Value) (widened project.Type, holdsIt bool) {
	constant, ok := usual.(project.Const)
	if admitsAll(t) || !ok || scalarKind(constant.Value) == project.Any {
		return t, admitsAll(t)
	}
	isDefault := func(v pyval.Value) bool { return v.String() == constant.String() }
	own := project.Type{Kind: scalarKind(constant.Value)}
	for _, member := range members(t) {
		switch {
		case member.Kind != own.Kind:
		case member.Literals == nil || slices.ContainsFunc(member.Literals, isDefault):
			return t, true
		default:
			own.Literals = []pyval.Value{constant.Value}
		}
	}
	return unionOf(t, own), true
}

// fieldsOf returns the attributes of a class's instances that a guard checks: the declared fields of a dataclass or a
// named tuple, and each other attribute of which the proof of a contract assumes a type.
func fieldsOf(class *project.Class) []project.Field {
	fields := classes.DeclaredFields(class)
	proofs := types.Inference{Premises: types.Trusting{}}
	for _, name := range types.Attributes(class) {
		if classes.FieldIndex(class, name) < 0 {
			assumed := proofs.Field(class, name, types.OnEntry)
			fields = append(fields, project.Field{Name: name, Type: assumed.Annotation()})
		}
	}
	return slices.DeleteFunc(fields, func(f project.Field) bool { return admitsAll(f.Type) })
}
