package changes

import (
	"slices"
	"strings"

	"asbefore/internal/project"
)

// suppliers writes, for each class of an edited file, the ancestors in which it looks for a name, in order. With other
// bases it may find another member, although no member changed. A class that one side lacks is left to its members.
func (s *scan) suppliers(p *project.Project, name string) {
	c := s.changes
	var lines []string
	for _, file := range c.edited[slices.Index([]*project.Project{c.old, c.new}, p)] {
		if p.IsTest(file) {
			continue
		}
		for _, class := range p.Module(file).Classes() {
			order, _ := class.MRO()
			var keys []string
			for _, ancestor := range order {
				if ancestor != project.Value(class) && c.supplies(ancestor, name) {
					keys = append(keys, c.key(ancestor))
				}
			}
			if both := c.both(class); len(keys) > 0 && both[0] != nil && both[1] != nil {
				lines = append(lines, c.key(class)+": "+strings.Join(keys, ", "))
			}
		}
	}
	slices.Sort(lines)
	s.write(lines)
}

// supplies reports whether both sides have a class, and either binds a name in it.
func (c *Changes) supplies(v project.Value, name string) bool {
	if _, ok := v.(*project.Class); !ok {
		return false
	}
	both := c.both(v)
	old, inOld := both[0].(*project.Class)
	new, inNew := both[1].(*project.Class)
	return inOld && inNew && (c.members(old)[name] != nil || c.members(new)[name] != nil)
}
