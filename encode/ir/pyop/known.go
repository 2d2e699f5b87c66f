package pyop

// The operations that are syntax.
var (
	Call       = named(KindCall, "")
	Item       = named(KindItem, "")
	SetItem    = named(KindSetItem, "")
	DeleteItem = named(KindDeleteItem, "")
	Contains   = named(KindContains, "")
	Yield      = named(KindYield, "")
	YieldFrom  = named(KindYieldFrom, "")
	Await      = named(KindAwait, "")
	Spread     = Other("(*a0,)")
)

// The operations that make or read a container. A dict or a set is given as its keys in order, and its table.
var (
	NewList      = named(KindNewList, "")
	NewDict      = named(KindNewDict, "")
	NewSet       = helper("_set").Of(2)
	NewByteArray = Function("bytearray").Of(1)
	NewCell      = Function("types.CellType").Of(0)
	ItemOfCopy   = named(KindItemOfCopy, "")
	GetFromCopy  = named(KindGetFromCopy, "")
	Items        = Function("tuple").Then("(a0 or ())")
	Table        = helper("_table")
	Refill       = helper("_refill") // replaces the contents of a0
	Unpack       = helper("_unpack")
)

// The helpers for exceptions and context managers.
var (
	Message    = helper("_message")         // a message whose text is not modelled
	Exception  = helper("_exception").Of(1) // what "raise a0" raises
	Caught     = helper("_caught").Of(1)    // gives an exception an identity
	Catches    = helper("_catches")
	Chain      = helper("_chain").Of(2)      // raise a0 from a1
	InContext  = helper("_in_context").Of(2) // raise a0, while a1 is being handled
	Reraise    = helper("_reraise").Of(0)
	Suppress   = helper("_suppress").Of(2)
	Enter      = helper("_enter").Of(1)
	Exit       = helper("_exit")
	AsyncEnter = helper("_async_enter").Of(1)
	AsyncExit  = helper("_async_exit")
)

// The helpers for patterns. MatchKeys and MatchClass give a tuple of what the parts are to match, or None.
var (
	IsSequence = helper("_is_sequence").Of(1)
	IsMapping  = helper("_is_mapping").Of(1)
	MatchKeys  = helper("_match_keys").Of(2)
	MatchClass = helper("_match_class")
)

// The other helpers.
var (
	Global     = helper("_global")
	Free       = helper("_free") // a variable of a function around the callable
	Cell       = helper("_cell")
	Import     = helper("_import")
	DigitLimit = helper("_digit_limit").Of(0)
	// OpaqueCode runs code that was not lowered, and is known by its fingerprint. No interpreter can perform it.
	OpaqueCode = helper("_code")
)

func helper(name string) Op { return named(KindHelper, name) }

// MayAddToDict reports whether the operation, if a0 is a dict, may give it an entry.
func (op Op) MayAddToDict() bool {
	return op.Is(SetItem, InPlace("or"), Method("update"), Method("setdefault"), Method("__setitem__"))
}

// OfNodes is a function of a linked list or a tree, which its first constant names.
var OfNodes = Function("_of_nodes")
