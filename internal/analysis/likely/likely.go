// Package likely says what a name most likely means, as a reader of the source would take it.
//
// Package project answers only what is certain, which is too little to describe a public interface:
//
//	try:
//	    from ._speedups import escape  # to project, escape is a Variable
//	except ImportError:
//	    from ._native import escape    # here, it is this function
//
// So this package reads on where project gives up. It starts from project's statements, resolved imports and C3
// algorithm, and adds only the guesses: which branch of an undecided statement counts, that nothing is patched, and
// that a decorator or a base does what its name suggests. Names that code makes at run time are not seen.
//
// No proof may rest on these answers. They have a type of their own, Definition, which is no project.Value.
// They are computed on demand, kept with the project, and never changed. All functions are safe for concurrent use.
package likely

import (
	"sync"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/memo"
	"asbefore/internal/python/pyast"
)

// Kind says what an object is.
type Kind string

// The kinds of object.
const (
	Module    Kind = "module"
	Function  Kind = "function"
	Class     Kind = "class"
	Method    Kind = "method"
	Property  Kind = "property"
	Attribute Kind = "attribute"
	// External is a name that the project's Python source does not define, such as a re-export from a dependency.
	External Kind = "external"
)

// Definition is what a name means, once imports and aliases have been followed.
type Definition struct {
	Kind Kind
	// Origin is the dotted name of the place of definition, such as "shop._cart.Cart.total" or "os.path.join".
	Origin string
	Module *project.Module
	// Node is the def, class or assignment statement, or a module's tree. It is a property's getter, the last def
	// after overloads, and the import of an External. It is nil for a module that does not parse.
	Node *pyast.Node
	// Value is what an attribute is assigned, or nil.
	Value *pyast.Node
	// Instance marks an attribute that methods assign to self, and the class body does not bind.
	Instance bool
	// Writable marks a property with a setter, or a cached one.
	Writable bool
}

// ModuleOf returns the definition of a module.
func ModuleOf(m *project.Module) Definition {
	d := Definition{Kind: Module, Origin: m.Name, Module: m}
	if m.Err == nil {
		d.Node = m.Tree
	}
	return d
}

// ClassOf returns the definition that a class statement makes.
func ClassOf(m *project.Module, stmt *pyast.Node) Definition {
	name := m.Defined(stmt).(*project.Class).Name
	return Definition{Kind: Class, Origin: m.Name + "." + name, Module: m, Node: stmt}
}

// OriginName returns the last part of the origin.
func (d Definition) OriginName() string { return syntax.LastPart(d.Origin) }

// site identifies a module or a class. Equal files share their nodes, so a node alone does not.
func (d Definition) site() project.Site { return project.Site{Module: d.Module, Node: d.Node} }

// resolver holds the answers for one project. Its methods expect the lock to be held.
type resolver struct {
	mu         sync.Mutex
	namespaces map[project.Site]*Namespace
	mros       map[project.Site][]Definition
	reflective memo.Table[*pyast.Node, bool] // whether a module's code mentions globals

	// The rest describes the question that is being answered, and is empty between questions.
	reading   *Namespace                  // the innermost that is being read
	partial   map[project.Site]*Namespace // those being read, and those that were read within an import cycle
	cycles    int                         // counts the uses of a partial namespace by another
	following map[*Binding]bool           // to meet one of these again is a cycle of aliases
}

type resolverKey struct{}

// ask runs a question under the lock of a module's resolver.
func ask[T any](m *project.Module, question func(*resolver) T) T {
	r := project.Memo(m.Project, resolverKey{}, func() *resolver {
		return &resolver{
			namespaces: map[project.Site]*Namespace{},
			mros:       map[project.Site][]Definition{},
			partial:    map[project.Site]*Namespace{},
			following:  map[*Binding]bool{},
		}
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	return question(r)
}
