package types

import (
	"slices"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
)

// Premises decide what an inference may rely on beyond the project's text, and learn what it did rely on.
type Premises interface {
	// Class returns the class that a type is to name in place of one that an annotation does, or nil if there is
	// none. An annotation of one revision may be applied to another.
	Class(class *project.Class) *project.Class
	// Default is told of each default, other than a constant, that a type has taken in.
	Default(v project.Value)
	// InstanceDictMayChange reports whether code may write to the __dict__ of any instance, even a frozen one.
	InstanceDictMayChange() bool
	// HasDecimals reports whether the decimal context is taken to be the default one, so that Decimal is understood.
	HasDecimals() bool
	// Kept reports whether the project's own calls keep to the annotation of a constructor's parameter.
	Kept(p Parameter) bool
	// UsersLeave reports whether code outside the project leaves an attribute as the project set it.
	UsersLeave(class *project.Class, name string) bool
	// UsersKeepToAnnotations is called when a type holds only if what outside code assigns has its declared type.
	UsersKeepToAnnotations()
	// Protocols reports whether an argument may be taken to keep to Sequence or Mapping, and be marked as Variable.
	Protocols() bool
	// Written returns the type of all that some stores put in an attribute, where their syntax alone does not show it.
	// It is Never only while that is still being worked out.
	Written(class *project.Class, name string, stores []project.Site) *Type
}

// Parameter is a parameter of a constructor.
type Parameter struct {
	Of       project.Value // an __init__, or a record's class
	Name     string
	Declared project.Type
}

// Trusting grants every premise, as the proof of a contract does.
type Trusting struct{}

// Class returns the class itself.
func (Trusting) Class(class *project.Class) *project.Class { return class }

// Default does nothing.
func (Trusting) Default(project.Value) {}

// InstanceDictMayChange is false.
func (Trusting) InstanceDictMayChange() bool { return false }

// HasDecimals is false, since only a lowering can state that premise.
func (Trusting) HasDecimals() bool { return false }

// Kept is true.
func (Trusting) Kept(Parameter) bool { return true }

// UsersLeave is true.
func (Trusting) UsersLeave(*project.Class, string) bool { return true }

// UsersKeepToAnnotations does nothing.
func (Trusting) UsersKeepToAnnotations() {}

// Protocols is false.
func (Trusting) Protocols() bool { return false }

// Written is Unknown.
func (Trusting) Written(*project.Class, string, []project.Site) *Type { return UnknownType }

// Inference finds the types that are certain under some premises.
type Inference struct{ Premises Premises }

var annotationKinds = map[project.TypeKind]Kind{
	project.None: None, project.Bool: Bool, project.Int: Int, project.Float: Float, project.Str: Str,
	project.Bytes: Bytes, project.ByteArray: ByteArray, project.List: List, project.Set: Set,
	project.FrozenSet: FrozenSet, project.Dict: Dict, project.FixedTuple: FixedTuple, project.VarTuple: Tuple,
}

// partCounts gives the number of Args that a container's type has.
var partCounts = map[Kind]int{List: 1, Set: 1, FrozenSet: 1, Tuple: 1, Dict: 2, Sequence: 1, Iterable: 1, Mapping: 2}

// protocols are those whose values can be read again and again, unlike an Iterable.
var protocols = map[string]Kind{"collections.abc.Sequence": Sequence, "collections.abc.Mapping": Mapping}

func protocol(k Kind, args []*Type) *Type {
	if len(args) != partCounts[k] {
		args = slices.Repeat([]*Type{UnknownType}, partCounts[k])
	}
	if k == Mapping && !args[0].IsKey() {
		return UnknownType
	}
	return Of(k, args...)
}

// Iterable returns the type of what a caller supplies, if that is annotated as an Iterable or an Iterator.
func (in Inference) Iterable(a project.Type) *Type {
	var args []*Type
	for _, arg := range a.Args {
		args = append(args, in.annotated(arg, 1))
	}
	return protocol(Iterable, args)
}

// BuiltinKind returns the builtin class that an annotation names, or "".
func BuiltinKind(a project.Type) Kind { return annotationKinds[a.Kind] }

// Annotated returns the type of what a caller supplies, if it keeps to an annotation.
func (in Inference) Annotated(a project.Type) *Type { return in.annotated(a, 0) }

func (in Inference) annotated(a project.Type, depth int) *Type {
	if depth >= mostDepth-1 {
		return UnknownType
	}
	t := &Type{Kind: BuiltinKind(a), Literals: a.Literals}
	for _, arg := range a.Args {
		t.Args = append(t.Args, in.annotated(arg, depth+1))
	}
	switch {
	case a.Kind == project.Union:
		return JoinAll(t.Args)
	case a.Kind == project.Instance:
		return in.instance(a.Class, depth)
	case a.Variable && in.Premises.Protocols():
		return &Type{Kind: Unknown, Variable: true}
	case protocols[a.Name] != "" && in.Premises.Protocols():
		return protocol(protocols[a.Name], t.Args)
	case a.Name == "decimal.Decimal" && in.Premises.HasDecimals():
		return DecimalType
	case t.Kind == "":
		return UnknownType
	case t.Kind == ByteArray:
		t.Args = []*Type{OctetType}
	}
	for len(t.Args) < partCounts[t.Kind] {
		t.Args = append(t.Args, UnknownType)
	}
	t.FromCaller = t.IsMutable()
	return t
}

// KindOf returns the kind of a class's instances: Enum, Record or Instance.
func (in Inference) KindOf(class *project.Class) Kind {
	switch {
	case classes.IsPlainEnum(class):
		return Enum
	case classes.IsRecord(class) && (class.Kind == project.NamedTuple || !in.Premises.InstanceDictMayChange()):
		return Record
	}
	return Instance
}

// Instance returns the type of a class's instances.
func (in Inference) Instance(class *project.Class) *Type { return in.instance(class, 0) }

func (in Inference) instance(class *project.Class, depth int) *Type {
	own := in.Premises.Class(class)
	if own == nil {
		return UnknownType
	}
	t := &Type{Kind: in.KindOf(own), Class: own}
	if t.Kind == Record && len(own.Fields) != len(class.Fields) {
		t.Kind = Instance
	}
	if t.Kind == Record {
		for _, field := range class.Fields {
			t.Args = append(t.Args, in.constructed(class, field, depth+1))
		}
	}
	return t
}

// constructed is the type that a generated constructor gives a field.
func (in Inference) constructed(class *project.Class, field project.Field, depth int) *Type {
	t := in.admitted(field, depth)
	if t.Kind == Unknown || !in.Premises.Kept(Parameter{class, field.Name, field.Type}) {
		return UnknownType
	}
	return t
}

// Admitted is what the annotation of a record's field admits, together with its default.
func (in Inference) Admitted(field project.Field) *Type { return in.admitted(field, 1) }

func (in Inference) admitted(field project.Field, depth int) *Type {
	return in.WithDefault(in.annotated(field.Type, depth), field.Default)
}

// WithDefault widens a parameter's type to hold its default, which is nil if there is none:
//
//	def find(start: int = None): ...
func (in Inference) WithDefault(t *Type, usual project.Value) *Type {
	if usual == nil {
		return t
	}
	if c, ok := usual.(project.Const); ok {
		if constant := OfConstant(c.Value); !constant.Within(t) {
			return Join(t, constant)
		}
		return t
	}
	in.Premises.Default(usual)
	member, isMember := usual.(*project.Member)
	holdsMember := func(m *Type) bool { return m.Class != nil && m.Class == in.Premises.Class(member.Class) }
	if isMember && slices.ContainsFunc(t.Members(), holdsMember) {
		return t
	}
	return UnknownType
}

// Annotation returns the annotation that says as much as the type.
func (t *Type) Annotation() project.Type {
	if t.Is(Record, Enum, Instance) {
		return project.Type{Kind: project.Instance, Class: t.Class}
	}
	a := project.Type{Literals: t.Literals}
	for declared, kind := range annotationKinds {
		if kind == t.Kind {
			a.Kind = declared
		}
	}
	if t.Kind == Union {
		a.Kind = project.Union
	}
	if a.Kind == project.Any || a.Kind == project.ByteArray {
		return a
	}
	for _, arg := range t.Args {
		a.Args = append(a.Args, arg.Annotation())
	}
	if t.Kind == Union && t.Args[0].Kind == None { // people write "int | None"
		a.Args = append(a.Args[1:], a.Args[0])
	}
	return a
}
