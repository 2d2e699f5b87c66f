// Package usage guesses, from how a project's source uses them, the likely types of parameters that have no
// annotation, and what a function likely calls and is called by.
//
// Any answer may be wrong or incomplete. It may choose the inputs that a search tries, or an assumption that a report
// then states, but no proof may rest on it. That is why a Type here is not a types.Type, and cannot be made into one.
//
// Each answer is computed on demand and once, and is safe for concurrent use.
package usage

import (
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyval"
)

// Kind is the form of a Type.
type Kind int

// The kinds of type.
const (
	Any           Kind = iota // nothing is known
	Hashable                  // any key of a dict
	OneOf                     // probably one of Args, by their Weight; it may have none
	Instance                  // of Class
	Annotated                 // whatever the annotation of Callee's parameter Names[0] says
	Constant                  // one of Values
	List                      // of Args[0]
	Set                       // likewise
	VarTuple                  // likewise
	Iterable                  // likewise
	AsyncIterable             // likewise
	Dict                      // from Args[0] to Args[1]
	Tuple                     // with one item for each of Args
	Record                    // a dict with the keys Names, whose values are Args
	Function                  // that returns Args[0]
	AsyncFunction             // likewise
	Object                    // of any class, with the attributes Names, whose values are Args
	OwnObject                 // of one of the project's classes that has the attributes Names
	Subclass                  // the class Class itself, or one that derives from it
	Dataclass                 // an instance of any dataclass
)

// Type is what a value probably is. It is never changed once it has been returned.
type Type struct {
	Kind   Kind
	Args   []*Type
	Names  []string
	Values []pyval.Value
	Class  ClassName
	Callee *project.Callable
	// Weight says how likely it is beside the other alternatives of a OneOf.
	Weight float64
}

// ClassName is an expression in a module, such as Decimal in decimal. It may also name a tuple of classes.
type ClassName struct{ Module, Name string }

// String returns MODULE:NAME.
func (c ClassName) String() string { return c.Module + ":" + c.Name }

func of(kind Kind, args ...*Type) *Type { return &Type{Kind: kind, Args: args, Weight: 1} }

func (t *Type) weighing(weight float64) *Type {
	t.Weight = weight
	return t
}
