// Package api records a project's public interface in a Markdown file, checks the file against the code,
// and makes pytest files from it. It never runs the project's code.
//
// Both sides become the same modules and entries: the code through packages surface and likely, and the file by parsing
// the Python stubs in it. CPython formats every expression of either side, so layout never counts as a difference.
// A file's other text belongs to the user, and is carried over whenever the file is written again.
package api

import (
	"slices"
	"strings"
)

// module is what is recorded of one module.
type module struct {
	name               string
	summary            string
	imports, importers []string // sorted
	entries            []*entry
}

// kind says what an entry is, in the words of the report.
type kind string

const (
	kindModule   kind = "module"
	kindFunction kind = "function"
	kindClass    kind = "class"
	kindMethod   kind = "method"
	kindProperty kind = "property"
	kindField    kind = "field"
	kindType     kind = "type" // a class that a call makes, as namedtuple does
	kindExport   kind = "re-export"
)

// isSimple reports whether an entry is a statement without a body.
func (k kind) isSimple() bool { return k == kindField || k == kindType || k == kindExport }

// entry is one public name of a module or a class.
type entry struct {
	name       string // a property's other halves are "total.setter" and "total.deleter"
	kind       kind
	statements []statement // a function's overloads come before its implementation
	members    []*entry
	// ordered marks a class of the code whose fields have an order that users see, such as a dataclass.
	ordered bool
}

// statement is one statement of a stub. For a def or class its head is open, then the items in parentheses, then end.
// Any other statement is all in open.
type statement struct {
	isDef      bool
	decorators []string
	open       string // "async def fetch", "class Cart"
	items      []string
	end        string // " -> int"
	summary    string
	raises     []string // sorted
}

// head returns the statement on one line, without its decorators, colon or body.
func (f statement) head() string {
	if len(f.items) == 0 && !f.isDef {
		return f.open
	}
	return f.open + "(" + strings.Join(f.items, ", ") + ")" + f.end
}

// signature returns all that the entry's statements say outside their bodies, on one line.
func (e *entry) signature() string {
	var heads []string
	for _, f := range e.statements {
		var line strings.Builder
		for _, decorator := range f.decorators {
			line.WriteString("@" + decorator + " ")
		}
		heads = append(heads, line.String()+f.head())
	}
	return strings.Join(heads, "; ")
}

// last returns the statement that gives the name its value.
func (e *entry) last() statement { return e.statements[len(e.statements)-1] }

// fields returns the names of a class's fields, in order.
func (e *entry) fields() (names []string) {
	for _, member := range e.members {
		if member.kind == kindField {
			names = append(names, member.name)
		}
	}
	return names
}

// sortEntries puts entries in the order of a stub: fields as they come, re-exports by their source, and the rest by
// name, with a constructor first.
func sortEntries(entries []*entry) {
	rank := func(e *entry) int {
		switch {
		case e.kind == kindField || e.kind == kindExport:
			return 0
		case e.kind == kindType || e.name == "__new__" || e.name == "__init__":
			return 1
		case strings.HasPrefix(e.name, "__"):
			return 3
		}
		return 2
	}
	slices.SortStableFunc(entries, func(a, b *entry) int {
		if rank(a) != rank(b) || a.kind == kindField {
			return rank(a) - rank(b)
		}
		if a.kind == kindExport {
			return strings.Compare(a.signature(), b.signature())
		}
		return strings.Compare(a.name, b.name)
	})
}

// count returns the number of entries, members included.
func count(entries []*entry) int {
	n := len(entries)
	for _, e := range entries {
		n += count(e.members)
	}
	return n
}

func sortedSet(words []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(words)))
}
