// Package analysis holds no code. Its packages are the one place where questions about a revision's Python source
// are answered: what a name means, which classes derive from which, who may call a function, what type a value has.
// Pairing, lowering, releases and the interface file ask here, rather than walk the syntax themselves.
//
// # The contract
//
//   - The project's code is never run. CPython parses it, folds its constants, and describes the standard library.
//   - Each answer is computed when it is first asked for, and never changes. One that searches the project is kept
//     with it, by project.Memo. All functions are safe for concurrent use.
//   - Work grows with the question, not the project. An index of words chooses the files to parse, and their syntax
//     decides.
//   - An answer is certain, or says that it is not. Where a question asks what may happen, doubt means yes. It trusts
//     that no code outside the project, and no test, rebinds the project's names.
//   - The packages under likely are the exception: they guess, so no proof may rest on them. Their answers have types
//     of their own, and no other package here imports them.
//
// # The packages
//
// The first two serve all the others.
//
//	syntax        plain questions about a tree, with no knowledge of what names mean
//	project       files and modules, the import graph, the values of globals, classes and their MROs, annotations,
//	              and the places that use or patch a definition
//	imports       what runs when a module is imported, in what order, and what of it can fail
//	reflection    the ways in which the code may inspect itself, or find things by computed names
//	flow          control flow and live variables within a function
//	escape        where a function's closures and generators go, and which arguments it changes
//	classes       what holds of every instance of a class, whichever subclass it has
//	calls         the call graph: call sites, their arguments, and callees
//	effects       what a function can observe beyond its arguments: stack frames, and the messages of exceptions
//	types         the types that are certain, which proofs may use
//	likely        what a name probably means where project cannot tell, for describing a public interface
//	likely/usage  the probable types of parameters without annotations, for choosing inputs and assumptions
package analysis
