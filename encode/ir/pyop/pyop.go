// Package pyop describes the Python operations that the IR applies without modelling them.
//
// An Op has a kind, a name and the shape of its arguments, and code decides by those. Its spelling is derived from
// them: a Python expression over the operands a0, a1 and so on.
//
//	Method("split").With(Arg{}, Arg{Keyword: "maxsplit"})    a0.split(a1, maxsplit=a2)
//
// Two operations are the same if they are spelled alike. Provers name a function after the spelling, the interpreter
// has CPython evaluate it, and bundles store it, so a spelling must never change. Parse is the way back, for the two
// places where an operation arrives as text: a bundle, and a model's source.
package pyop

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Kind is the form of an operation.
type Kind uint8

// The kinds. Where there is a form, the table forms gives it.
const (
	KindOther    Kind = iota // a constant, an uninterpreted symbol or another expression; Name is its spelling
	KindFunction             // len(a0): a builtin, or a function of the standard library
	KindHelper               // _refill(a0, a1): a function that the interpreter supplies, for what has no syntax
	KindMethod               // a0.append(a1)
	KindCall                 // a0(a1)
	KindAttribute
	KindSetAttribute
	KindBinary
	KindUnary
	KindInPlace
	KindItem
	KindSetItem
	KindDeleteItem
	KindContains
	KindYield
	KindYieldFrom
	KindAwait
	KindNewList
	KindNewDict
	KindItemOfCopy
	KindGetFromCopy
)

// forms spells the kinds that take no list of arguments. The name goes in place of $.
var forms = map[Kind]string{
	KindOther: "$", KindAttribute: "a0.$", KindSetAttribute: "a0.$ = a1",
	KindBinary: "a0 $ a1", KindUnary: "$a0", KindInPlace: "operator.i$(a0, a1)",
	KindItem: "a0[a1]", KindSetItem: "a0[a1] = a2", KindDeleteItem: "del a0[a1]", KindContains: "a1 in a0",
	KindYield: "yield a0", KindYieldFrom: "yield from a0", KindAwait: "await a0",
	KindNewList: "list()", KindNewDict: "{k: a1[k] for k in a0}",
	KindItemOfCopy: "{k: a1[k] for k in a0}[a2]", KindGetFromCopy: "{k: a1[k] for k in a0}.get(a2, a3)",
}

// Selector says which operation is meant, whatever its arguments. A model is found by it.
type Selector struct {
	Kind Kind
	Name string
}

// Op is an operation. It is never changed once made.
type Op struct {
	Selector
	// Args are the arguments in the parentheses of a call. They are nil for a callee that has not been applied.
	Args []Arg
	// Tail is all that follows the callee, where that is more than a list of operands: "(None, a1)".
	Tail string
	// Contexts tell apart operations that are written alike and may act differently, as a warning does in two frames.
	Contexts []string
	// InHandler means that the operand with the number Handled is the exception that is being handled.
	InHandler bool
	Handled   int
}

// Arg says how one argument is passed. The zero Arg is by position.
type Arg struct {
	Keyword string
	Stars   int // 1 for *a, and 2 for **a
}

// IsPositional reports whether the argument has neither a keyword nor a star.
func (a Arg) IsPositional() bool { return a == Arg{} }

// IsStarred reports whether the argument is *a or **a.
func (a Arg) IsStarred() bool { return a.Stars > 0 }

func named(kind Kind, name string) Op { return Op{Selector: Selector{kind, name}} }

// Other returns an operation of which only its spelling is known.
func Other(spelling string) Op { return named(KindOther, spelling) }

// Function returns a builtin, or a function of the standard library by its dotted name, not yet applied.
func Function(name string) Op { return named(KindFunction, name) }

// Method returns a method of a0, not yet applied.
func Method(name string) Op { return named(KindMethod, name) }

// Attribute returns the read of an attribute.
func Attribute(name string) Op { return named(KindAttribute, name) }

// SetAttribute returns the assignment to an attribute.
func SetAttribute(name string) Op { return named(KindSetAttribute, name) }

// Binary returns an arithmetic operator or a comparison, by its sign.
func Binary(sign string) Op { return named(KindBinary, sign) }

// Unary returns +, - or ~.
func Unary(sign string) Op { return named(KindUnary, sign) }

// InPlace returns an augmented assignment's operator, by its name in the operator module: "add" for +=.
func InPlace(name string) Op { return named(KindInPlace, name) }

// With applies a callee to arguments. An operation that has a fixed form stays as it is.
func (op Op) With(args ...Arg) Op {
	if _, fixed := forms[op.Kind]; !fixed {
		op.Args = append([]Arg{}, args...)
	}
	return op
}

// Of applies a callee to a number of positional arguments.
func (op Op) Of(count int) Op { return op.With(make([]Arg, count)...) }

// On is With, given the shape of every operand, a method's receiver included.
func (op Op) On(operands []Arg) Op { return op.With(operands[op.firstArg():]...) }

// Then completes a callee with Python that holds constants or further operations.
func (op Op) Then(format string, constants ...any) Op {
	op.Tail = fmt.Sprintf(format, constants...)
	return op
}

// In adds contexts to an operation.
func (op Op) In(contexts ...string) Op {
	op.Contexts = slices.Concat(op.Contexts, contexts)
	return op
}

// WhileHandling marks an operand as the exception that is being handled.
func (op Op) WhileHandling(operand int) Op {
	op.InHandler, op.Handled = true, operand
	return op
}

// AsTuple returns the operation that gives the items of this one's result.
func (op Op) AsTuple() Op { return Function("tuple").Then("(%s)", op) }

// Is reports whether an operation has the selector of any of some others.
func (op Op) Is(others ...Op) bool {
	return slices.ContainsFunc(others, func(other Op) bool { return op.Selector == other.Selector })
}

// firstArg is the number of the first operand that stands in the parentheses.
func (op Op) firstArg() int {
	if op.Kind == KindMethod || op.Kind == KindCall {
		return 1
	}
	return 0
}

// Code spells the operation without its contexts. A method that has not been applied is spelled ".name".
func (op Op) Code() string {
	if form, fixed := forms[op.Kind]; fixed {
		before, after, _ := strings.Cut(form, "$")
		return before + op.Name + after
	}
	callee := op.Name
	if op.Kind == KindMethod {
		callee = "." + callee
	}
	if op.Args == nil && op.Tail == "" {
		return callee
	}
	if op.firstArg() > 0 {
		callee = "a0" + callee
	}
	if op.Tail != "" {
		return callee + op.Tail
	}
	list := make([]string, len(op.Args))
	for i, arg := range op.Args {
		list[i] = strings.Repeat("*", arg.Stars) + "a" + strconv.Itoa(op.firstArg()+i)
		if arg.Keyword != "" {
			list[i] = arg.Keyword + "=" + list[i]
		}
	}
	return callee + "(" + strings.Join(list, ", ") + ")"
}

// A context is spelled as a comment.
const (
	contextMark = " # "
	handlerMark = "while handling a"
)

// String returns the spelling.
func (op Op) String() string {
	spelling := op.Code()
	for _, context := range op.Contexts {
		spelling += contextMark + context
	}
	if op.InHandler {
		spelling += contextMark + handlerMark + strconv.Itoa(op.Handled)
	}
	return spelling
}

var placeholder = regexp.MustCompile(`\ba\d+\b`)

// Show writes the code for people, with some text for each of a number of operands.
func (op Op) Show(count int, operand func(i int) string) string {
	return placeholder.ReplaceAllStringFunc(op.Code(), func(word string) string {
		if i, err := strconv.Atoi(word[1:]); err == nil && i < count {
			return operand(i)
		}
		return word
	})
}
