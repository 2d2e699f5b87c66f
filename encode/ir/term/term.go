// Package term holds the expressions of the IR: total, effect-free and sorted.
//
// Terms are interned, so equal structure means equal pointers, and every
// constructor simplifies, so a term with constant arguments is its own value.
// The order of effects is carried by terms of sort World. What asbefore does
// not model is the application of a Python operation, a pyop.Op,
// which provers leave uninterpreted and the interpreter hands to an oracle.
package term

import (
	"cmp"
	"math/big"
	"slices"
	"sync"
	"weak"

	"asbefore/encode/ir/pyop"
)

// Sort is the type of a term.
type Sort uint8

// The sorts.
const (
	BoolSort  Sort = iota
	IntSort        // unbounded
	ValSort        // any Python object: a value of an immutable builtin type, or a reference
	SeqSort        // a finite sequence of Val; text is a sequence of boxed code points
	MapSort        // a finite map from Val to Val, without order
	WorldSort      // the history of effects, and so all mutable state
)

func (s Sort) String() string { return [...]string{"bool", "int", "val", "seq", "map", "world"}[s] }

// Op says what a term computes.
type Op uint8

// The operations, each with its printed form. Bundles store their numbers, as they do those of sorts and tags: only
// append.
const (
	OpVar     Op = iota // name
	OpBool              // true
	OpInt               // 5
	OpNot               // !a
	OpAnd               // a && b && ...
	OpIte               // c ? a : b
	OpEq                // a == b
	OpNonNeg            // a >= 0
	OpSum               // 2*a + b + 1, from Coefs and Int
	OpMul               // a * b, neither constant
	OpDiv               // a / 5, rounded down, by the positive Int
	OpMod               // a % 5
	OpBox               // Int(a): the Val with Tag and this payload
	OpIs                // a is Int
	OpUnbox             // a as Int; the payload's zero for another tag
	OpObject            // <name>: a Val distinct from every box and from objects of other names
	OpDisplay           // [a, b]
	OpConcat            // a ++ b ++ ...
	OpLen               // |a|
	OpAt                // a[i]; None out of range
	OpSlice             // a[i:j]; empty unless 0 <= i <= j <= |a|
	OpUpdate            // a[i := v]; a itself out of range
	OpNoKeys            // {}
	OpPut               // m{k := v}
	OpHas               // k in m
	OpGet               // m{k}; None where absent
	OpCall              // Find(a, b): a Function with a definition
	OpPure              // `a0.lower()`(a): its value, or the exception that it raises
	OpFails             // fails `int(a0)`(a): whether that pure operation raises
	OpEffect            // `a0(a1)`(w, f, x): the world after a dynamic operation
	OpRaised            // raised(w): whether the last operation of w raised
	OpResult            // result(w): what it returned or raised
	OpError             // KeyError(args, message): an exception that nothing has touched yet
	OpIsA               // e isa KeyError
	OpSilent            // silent(e): the exception without its message
	OpKnown             // known(v): v's form shows that it is a box; false is always a safe answer
	OpForall            // forall x, y :: body; Args holds Int variables, the body, then one trigger's terms
)

// Term is an expression. It is never changed once made.
type Term struct {
	Op    Op
	Sort  Sort
	Tag   Tag
	Args  []*Term
	Name  string
	Int   *big.Int
	Coefs []*big.Int
	Func  *Function
	// Operation is what an OpPure, OpFails or OpEffect applies. Name is then its spelling.
	Operation *pyop.Op
	// Field marks an operation that only reads or only writes one attribute. See Load.
	Field string

	hash     uint64 // of the structure, so the same in every run
	constant bool
	lo, hi   *big.Int // bounds of an int, where known
}

// Function is a total function with a definition, which may be recursive.
type Function struct {
	Name   string
	Params []*Term
	Sort   Sort
	Body   *Term
	// Generated marks a function that was made for one product. Decreases falls, and is not negative, at each call in
	// its Body.
	Generated bool
	Decreases *Term
	// Sidecar marks a predicate over values that the user defines for each prover. It has no Body.
	Sidecar bool
	// Compute stands in for Body where the definition is a prover's own. It takes and returns constants.
	Compute func(args []*Term) *Term
}

// IsConst reports whether the term is a value: it has no variable and nothing left to compute.
func (t *Term) IsConst() bool { return t.constant }

var interned = struct {
	sync.Mutex
	terms   map[uint64][]weak.Pointer[Term]
	sweepAt int
}{terms: map[uint64][]weak.Pointer[Term]{}}

func intern(t Term) *Term {
	t.hash = t.structuralHash()
	interned.Lock()
	defer interned.Unlock()
	for _, pointer := range interned.terms[t.hash] {
		if known := pointer.Value(); known != nil && known.sameAs(&t) {
			return known
		}
	}
	if len(interned.terms) >= interned.sweepAt {
		sweep()
	}
	made := new(Term)
	*made = t
	made.constant = made.isValue()
	made.lo, made.hi = made.bounds()
	interned.terms[t.hash] = append(interned.terms[t.hash], weak.Make(made))
	return made
}

// sweep forgets the terms that the garbage collector has freed.
func sweep() {
	for hash, bucket := range interned.terms {
		bucket = slices.DeleteFunc(bucket, func(p weak.Pointer[Term]) bool { return p.Value() == nil })
		interned.terms[hash] = bucket
		if len(bucket) == 0 {
			delete(interned.terms, hash)
		}
	}
	interned.sweepAt = 2*len(interned.terms) + 100_000
}

func (t *Term) structuralHash() uint64 {
	h := uint64(t.Op)<<16 | uint64(t.Sort)<<8 | uint64(t.Tag)
	mix := func(x uint64) {
		h = (h ^ x) * 0x9e3779b97f4a7c15
		h ^= h >> 29
	}
	mixInt := func(n *big.Int) {
		mix(uint64(n.Sign() + 2))
		for _, word := range n.Bits() {
			mix(uint64(word))
		}
	}
	for _, b := range []byte(t.Name) {
		mix(uint64(b))
	}
	for _, arg := range t.Args {
		mix(arg.hash)
	}
	for _, coef := range t.Coefs {
		mixInt(coef)
	}
	if t.Int != nil {
		mixInt(t.Int)
	}
	return h
}

func (t *Term) sameAs(u *Term) bool {
	sameInt := func(a, b *big.Int) bool { return a == b || a != nil && b != nil && a.Cmp(b) == 0 }
	return t.Op == u.Op && t.Sort == u.Sort && t.Tag == u.Tag && t.Name == u.Name && t.Func == u.Func &&
		t.Field == u.Field && slices.Equal(t.Args, u.Args) &&
		sameInt(t.Int, u.Int) && slices.EqualFunc(t.Coefs, u.Coefs, sameInt)
}

func (t *Term) isValue() bool {
	switch t.Op {
	case OpBool, OpInt, OpBox, OpObject, OpDisplay, OpNoKeys, OpPut, OpError:
		return !slices.ContainsFunc(t.Args, func(arg *Term) bool { return !arg.constant })
	}
	return false
}

// Hash depends only on a term's structure.
func (t *Term) Hash() uint64 { return t.hash }

// Compare orders terms arbitrarily, but alike in every run.
func Compare(a, b *Term) int { return cmp.Compare(a.hash, b.hash) }

func node(op Op, sort Sort, args ...*Term) *Term {
	return intern(Term{Op: op, Sort: sort, Args: slices.Clone(args)})
}

// Var returns the variable of this name and sort.
func Var(name string, sort Sort) *Term { return intern(Term{Op: OpVar, Sort: sort, Name: name}) }

// Zero returns some constant of a sort.
func Zero(sort Sort) *Term {
	return [...]*Term{False, Int(0), None, Display(), NoKeys, Instant("start")}[sort]
}
