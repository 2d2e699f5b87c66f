package edits

import (
	"fmt"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file checks the ledger against the syntax, so that a mistake in classifying edits cannot lose one.

func unowned(what string) error {
	return fmt.Errorf("internal error: no edit accounts for %s; please report it", what)
}

// checkPaths fails if a changed file has no edit.
func (l *Ledger) checkPaths(all []*Edit, changed []string) error {
	owned := map[string]bool{}
	for _, e := range all {
		owned[e.Path], owned[l.renamed[0][e.Path]], owned[l.renamed[1][e.Path]] = true, true, true
	}
	for _, file := range changed {
		if !owned[file] {
			return unowned(file)
		}
	}
	return nil
}

// checkStatements fails if a module's statements differ, and neither its own edit nor that of a def accounts for it.
// An edit of layout accounts for no statement.
func (l *Ledger) checkStatements(module *Edit, all []*Edit) error {
	if slices.Contains(all, module) && module.Inert != Layout {
		return nil
	}
	all = slices.DeleteFunc(slices.Clone(all), func(e *Edit) bool { return e.Inert == Layout })
	if !slices.Equal(statementsOutside(module.Old, all), statementsOutside(module.New, all)) {
		return unowned("a statement of " + module.Path)
	}
	return nil
}

// editedDefs returns the defs of a module whose text belongs to one of the edits. That of an inherited method does not
// belong to the edit of its override.
func editedDefs(m *project.Module, all []*Edit) (defs []*project.Callable) {
	for _, e := range all {
		if e.Pair == nil {
			continue
		}
		for _, c := range []*project.Callable{e.Pair.Old, e.Pair.New} {
			if c != nil && c.Module == m && (c.Name == e.Name || !isOverride(e)) {
				defs = append(defs, c)
			}
		}
	}
	return defs
}

// statementsOutside dumps each statement of a module, and of its classes, without the defs that have an edit.
func statementsOutside(m *project.Module, all []*Edit) (statements []string) {
	if m == nil {
		return nil
	}
	owned := map[*pyast.Node]bool{}
	for _, c := range editedDefs(m, all) {
		owned[c.Node] = true
	}
	var list func(body []*pyast.Node, within string)
	list = func(body []*pyast.Node, within string) {
		for _, stmt := range body {
			isClass := stmt.Is(pyast.ClassDef)
			isListedApart := func(parent *pyast.Node, field pyast.FieldKind, n *pyast.Node) bool {
				return owned[n] || isClass && parent == stmt && field == pyast.FieldBody
			}
			if !owned[stmt] {
				statements = append(statements, within+dumpWithout(stmt, isListedApart))
			}
			if isClass {
				list(stmt.Body(), within+stmt.Name()+".")
			}
		}
	}
	list(m.Tree.Body(), "")
	return statements
}
