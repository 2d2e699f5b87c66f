package snippet

// Type says which values can stand in a place. The kinds are:
//
//	bool int float str bytes  the builtin
//	list set vartuple         of Args[0]
//	dict                      from Args[0] to Args[1]
//	tuple                     of Args, one each
//	record                    a dict with the keys Values, of the types Args
//	choice                    one of Values
//	union                     one of Args, by Weight
//	class                     an instance of Name, whose parameters are Args
//	callable                  a function that returns Args[0]; Name is "async" or ""
//	fake                      any object with the attributes Values, of the types Args
//	guess                     anything, and most likely one of Args
//	any, key                  anything; anything hashable
//	unknown                   an annotation that could not be read
type Type struct {
	Kind   string
	Name   string
	Args   []*Type
	Values []*Node
	Weight float64
}

// Style says how a Call is written.
const (
	Getter  = "getter"  // the callee alone
	Setter  = "setter"  // callee = argument
	Deleter = "deleter" // del callee
)

// Signature is a way to call something: a Callee, or an Attribute of a Receiver.
type Signature struct {
	Callee    *Node
	Receiver  *Type
	Attribute string
	Style     string
	Params    []Param
	// Operations, if there are any, stand for a call of a special method: see inputs.Operations.
	Operations []string `json:"-"`
}

// Param is a parameter. Its Kind is the name that Python's inspect gives it, in lower case.
type Param struct {
	Name     string
	Kind     string
	Optional bool
	Flipped  string // the opposite of a default that is True or False
	Type     *Type
}

// Positional reports whether an argument can be passed to it by position.
func (p Param) Positional() bool {
	return p.Kind == "positional_only" || p.Kind == "positional_or_keyword"
}

// Named reports whether an argument can be passed to it by keyword.
func (p Param) Named() bool { return p.Kind == "keyword_only" || p.Kind == "positional_or_keyword" }

// Class says how callers get instances of one of the project's classes, and what they do to them.
type Class struct {
	Makers   []*Signature
	Methods  []*Signature
	Heirs    []*Type
	Examples []*Node
}
