package witness

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/witness/snippet"
)

// This file lets one snippet call a callable whose name changed. A direct call starts by giving the new version's
// callable its old name. A call through anything else does not, so that a caller that still uses that name fails.

// renamed reports whether the two versions of the target have different names, and no class offers both under one.
func (s *Search) renamed() bool {
	return s.old != nil && s.new != nil && s.old.Name != s.new.Name && inheritingMethod(s.old, s.new) == nil
}

// aliases returns statements that bind the old names where they are missing.
func (s *Search) aliases() (statements []*snippet.Node) {
	old, new := strings.Split(s.targets[oldSide].Qualname, "."), strings.Split(s.targets[newSide].Qualname, ".")
	if !s.renamed() || s.nested() || len(old) != len(new) {
		return nil
	}
	for i, name := range old {
		holder := strings.Join(old[:i], ".")
		test, binding := fmt.Sprintf("'%s' not in globals()", name), name+" = "+new[i]
		switch {
		case name == new[i]:
			continue
		case i > 0:
			test = fmt.Sprintf("not hasattr(%s, '%s')", holder, name)
			binding = fmt.Sprintf("%s.%s = vars(%[1]s)['%[3]s']", holder, name, new[i])
		case s.modules[newSide].Name != s.new.Module.Name:
			binding = fmt.Sprintf("from %s import %s as %s", s.new.Module.Name, new[i], name)
		}
		statements = append(statements, snippet.Source("if "+test+":\n"+snippet.Indent(binding)))
	}
	return statements
}

// print writes a case as Python.
func (s *Search) print(c snippet.Case, keep func(variable string) bool) *snippet.Program {
	if setup := c.Kids[snippet.SetupAt]; c.Direct && len(s.aliasing) > 0 {
		c.Node = c.With([]int{snippet.SetupAt}, setup.WithKids(slices.Concat(s.aliasing, setup.Kids)...))
	}
	return s.scope.Print(c, keep)
}
