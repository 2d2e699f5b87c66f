package assume

import "asbefore/internal/python/pyast"

// Conventions are the customs of Python's objects on which an edit seems to rely. The language enforces none of them.
type Conventions struct {
	Mirrored bool // a > b is b < a
	Negated  bool // a != b is not a == b
	Callable bool // callable(x) is hasattr(x, "__call__")
	FromZero bool // xs[0:n] is xs[:n]
	Iterated bool // yield from is a loop
	Printed  bool // only the text of print counts
	Members  bool // x in (a, b) is x == a or b == x
	// Gets are the calls of get that may stand for a test and a read, and Sized the operands whose truth may stand for
	// their length.
	Gets, Sized map[*pyast.Node]bool
	// Paths are the calls of methods that one version has more often than the other, which may be those of a Path.
	Paths map[*pyast.Node]bool
	// Reads are the attributes and items in the old version's changed lines, which may now be read in another order.
	Reads map[*pyast.Node]bool
	// Consumers are the calls in the changed lines of the version that has fewer loops, such as list(xs).
	Consumers map[*pyast.Node]bool
}
