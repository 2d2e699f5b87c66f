package edits

import (
	"cmp"
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file answers what the opaque parts of an encoding may reach.

// Mentions is what an encoding left opaque on one side.
type Mentions struct {
	From       *project.Module     // where the code stands, if that is known
	Lowered    []*project.Callable // whose bodies it holds
	Values     []project.Value     // called, read or handed on
	Attributes []string            // names used on unknown objects
	Accesses   []Code              // attributes, and calls such as getattr with a constant name, without what their owners reach
	Instances  []*project.Class    // classes of self and annotated parameters: their definitions and special methods
	Handed     []*project.Class    // classes whose instances went to unknown code: all their methods
	Code       []Code              // syntax left opaque, whole
}

// Join returns the mentions of both.
func (m Mentions) Join(more Mentions) Mentions {
	return Mentions{
		From: cmp.Or(more.From, m.From), Values: slices.Concat(m.Values, more.Values), Attributes: slices.Concat(m.Attributes, more.Attributes),
		Lowered: slices.Concat(m.Lowered, more.Lowered), Accesses: slices.Concat(m.Accesses, more.Accesses),
		Instances: slices.Concat(m.Instances, more.Instances),
		Handed:    slices.Concat(m.Handed, more.Handed), Code: slices.Concat(m.Code, more.Code),
	}
}

// Code is a piece of a module.
type Code struct {
	Module *project.Module
	Node   *pyast.Node
}

// Changed is something that differs between the revisions.
type Changed struct {
	Name string // PATH::QUALNAME
	Pair *Pair  // set if it is a callable
	// Direct is set if it is reached without passing through another changed callable.
	Direct bool
	// Writer is set if it is not run directly, and is reached as code that writes module or class state which is read.
	Writer bool
	// Inspected is set if the reached code may read a docstring, annotation or name of it that differs.
	Inspected bool
	// Limit names the limit for which it is not known better, if there is one.
	Limit string
	// Via names the steps of one shortest way to it.
	Via []string
}

// Reach returns the changed things that may run or be read through the mentions, in either revision.
func (c *Ledger) Reach(m Mentions) []Changed {
	c.mu.Lock()
	defer c.mu.Unlock()
	w := c.walk(c.mentioned(m), m.From, false)
	if w.reflection && w.traits&readsCaller != 0 {
		frame := Changed{Name: "the variables of a calling frame", Direct: true}
		if at := slices.IndexFunc(w.order, func(u *unit) bool { return u.traits&readsCaller != 0 }); at >= 0 {
			frame.Via = append(w.order[at].way(), w.order[at].label())
		}
		return append(w.changed(), frame)
	}
	return w.changed()
}

// ReachOf is Reach for a callable's whole definition. The callable is listed only if it reaches itself.
func (c *Ledger) ReachOf(callable *project.Callable) []Changed {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.walk(c.definition(callable), callable.Module, false).changed()
}

// ReadsMessages reports whether any project code that the mentions reach may read the message of a caught exception.
func (c *Ledger) ReadsMessages(m Mentions) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.walk(c.mentioned(m), m.From, false).traits&readsMessages != 0
}

// definition returns a root with the edges of a callable.
func (c *Ledger) definition(callable *project.Callable) links {
	return c.expand(c.unit(runs, callable, "")).links
}

func (c *Ledger) mentioned(m Mentions) links {
	s := &scan{ledger: c}
	for _, v := range m.Values {
		s.use(v, kept)
	}
	for _, name := range m.Attributes {
		s.link(inspected, nil, name)
	}
	for _, code := range m.Accesses {
		s.module = code.Module
		s.access(code.Node)
	}
	// What a method does with its receiver is plainer in its syntax than in its encoding.
	receivers, letsGo := map[*project.Class]bool{}, false
	for _, callable := range m.Lowered {
		receivers[callable.Class], letsGo = true, s.lowered(callable) || letsGo
	}
	for _, class := range m.Instances {
		if s.link(related, class, ""); !receivers[class] {
			s.link(known, class, "")
		}
	}
	for _, class := range m.Handed {
		if !receivers[class] {
			s.link(handed, class, "")
		} else if letsGo {
			s.link(loose, class, "")
		}
	}
	for _, code := range m.Code {
		part := c.newScan(code.Module, code.Node)
		part.inline = true
		part.node(code.Node)
		s.add(part.links)
	}
	return s.links
}
