package guard

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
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
			if !slices.ContainsFunc(all, func(m project.Type) bool { return m.Class == member.Class && m.String() == member.String() }) {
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
	return test(t) || t.Kind != project.Any && slices.ContainsFunc(t.Args, func(arg project.Type) bool { return has(arg, test) })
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
	return t.Kind == project.Instance && !t.Class.Frozen && t.Class.Kind != project.Enum && t.Class.Kind != project.NamedTuple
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
	own := project.Type{Kind: scalarKind(constant.Value)}
	for _, member := range members(t) {
		switch {
		case member.Kind != own.Kind:
		case member.Literals == nil || slices.ContainsFunc(member.Literals, func(v pyval.Value) bool { return v.String() == constant.String() }):
			return t, true
		default:
			own.Literals = []pyval.Value{constant.Value}
		}
	}
	return unionOf(t, own), true
}

// fieldsOf returns the attributes of a class's instances whose types proofs may take on trust.
func fieldsOf(class *project.Class) (fields []project.Field) {
	fields = slices.Clone(class.Fields)
	ancestors, _ := class.MRO()
	index := func(name string) int {
		return slices.IndexFunc(fields, func(f project.Field) bool { return f.Name == name })
	}
	for _, ancestor := range slices.Backward(ancestors) {
		own, ok := ancestor.(*project.Class)
		if !ok {
			continue
		}
		own.Node.Walk(func(n *pyast.Node) bool {
			switch name := n.Attr(); {
			case n.Is(pyast.AnnAssign) && n.In == own.Node.Scope && own.Kind != project.PlainClass:
				// By now a quoted annotation resolves, which may name this class or a later one.
				if at := index(n.Target().ID()); at >= 0 {
					fields[at].Type = own.Module.Annotation(n.Annotation())
				}
			case class.Kind == project.PlainClass && n.Is(pyast.Attribute) && n.Ctx() == pyast.Store && index(name) < 0:
				fields = append(fields, project.Field{Name: name, Type: attributeType(class, name)})
			}
			return true
		})
	}
	return slices.DeleteFunc(fields, func(f project.Field) bool { return admitsAll(f.Type) })
}

// attributeType is the type of all that the project stores in an attribute.
func attributeType(class *project.Class, name string) project.Type {
	sites, certain := class.Assignments(name)
	if !certain || len(sites) == 0 {
		return project.Type{}
	}
	var stored []project.Type
	for _, site := range sites {
		stored = append(stored, storedType(site.Module, site.Node))
	}
	if t := unionOf(stored...); t.Kind != project.None { // an attribute that is only ever None is there for users to set
		return t
	}
	return project.Type{}
}

// storedType knows constants, displays, records, and the parameters of __init__ that hold nothing mutable.
func storedType(m *project.Module, target *pyast.Node) project.Type {
	stmt, def := m.Parent(target), target.In.Node
	value := stmt.Value()
	if targets := stmt.Elts(); stmt.Is(pyast.Tuple) {
		stmt = m.Parent(stmt)
		if values := stmt.Value(); stmt.Is(pyast.Assign) && values.Is(pyast.Tuple) && len(values.Elts()) == len(targets) {
			value = values.Elts()[slices.Index(targets, target)]
		}
	}
	if !stmt.Is(pyast.Assign, pyast.AnnAssign) || value == nil {
		return project.Type{}
	}
	maker := strings.ToLower(strings.TrimSuffix(value.Kind.String(), "Comp"))
	if value.Is(pyast.Call) {
		callee := m.Resolve(value.Func())
		if class, ok := callee.(*project.Class); ok && len(class.Fields) > 0 {
			return project.Type{Kind: project.Instance, Class: class}
		}
		maker = strings.TrimPrefix(project.ExternalName(callee), "builtins.")
	}
	switch {
	case value.Is(pyast.Constant):
		return project.Type{Kind: scalarKind(*value.Literal)}
	case maker == "list" || maker == "set":
		return project.Type{Kind: map[string]project.TypeKind{"list": project.List, "set": project.Set}[maker], Args: make([]project.Type, 1)}
	case maker == "dict":
		return project.Type{Kind: project.Dict, Args: make([]project.Type, 2)}
	case value.Is(pyast.Name) && def.Is(pyast.FunctionDef) && def.Name() == "__init__":
		return parameterType(m, def, value.ID())
	}
	return project.Type{}
}

// parameterType is the type of a parameter that its function never assigns, if no code can change what is in it.
func parameterType(m *project.Module, def *pyast.Node, name string) (t project.Type) {
	for _, param := range def.Params() {
		if param.Name != name || param.Kind.Stars() != "" {
			continue
		}
		holdsDefault := true
		if t = m.Annotation(param.Annotation); param.Default != nil {
			t, holdsDefault = withDefault(t, m.Defined(def).(*project.Callable).Default(name))
		}
		isAssigned := def.Any(func(n *pyast.Node) bool { return n.Binds() == name })
		if !holdsDefault || isAssigned || has(t, isContainer) || has(t, isMutableInstance) {
			return project.Type{}
		}
	}
	return t
}
