package edits

import (
	"maps"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// suppliers writes, for each class of an edited file, the ancestors in which it looks for a name, in order. With other
// bases it may find another member, although no member changed. A class that one side lacks is left to its members.
func (s *scan) suppliers(p *project.Project, name string) {
	s.write(s.ledger.supplied.Get(p, func() map[string][]string { return s.ledger.allSuppliers(p) })[name])
}

func (c *Ledger) allSuppliers(p *project.Project) map[string][]string {
	lines := map[string][]string{}
	for _, file := range c.edited[slices.Index([]*project.Project{c.old, c.new}, p)] {
		if p.IsTest(file) {
			continue
		}
		for _, class := range p.Module(file).Classes() {
			if both := c.both(class); both[0] == nil || both[1] == nil {
				continue
			}
			order, _ := class.MRO()
			keys := map[string][]string{}
			for _, ancestor := range order {
				if ancestor != project.Value(class) {
					for name := range c.supplies(ancestor) {
						keys[name] = append(keys[name], c.key(ancestor))
					}
				}
			}
			for name := range keys {
				lines[name] = append(lines[name], c.key(class)+": "+strings.Join(keys[name], ", "))
			}
		}
	}
	for name := range lines {
		slices.Sort(lines[name])
	}
	return lines
}

// supplies returns the members of a class on either side, if both have the class.
func (c *Ledger) supplies(v project.Value) map[string][]*pyast.Node {
	if _, ok := v.(*project.Class); !ok {
		return nil
	}
	both := c.both(v)
	old, inOld := both[0].(*project.Class)
	new, inNew := both[1].(*project.Class)
	if !inOld || !inNew {
		return nil
	}
	members := maps.Clone(c.members(old))
	maps.Copy(members, c.members(new))
	return members
}
