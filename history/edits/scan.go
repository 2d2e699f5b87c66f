package edits

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// aspect is something that a fingerprint leaves out, and that counts only if code reads it.
type aspect int

const (
	docs aspect = iota
	annotations
	ownName
	localNames
	unboundNames
	aspects
)

// scan reads a piece of code once, for its fingerprint and for what it may reach.
type scan struct {
	ledger *Ledger
	module *project.Module
	root   *pyast.Node
	inline bool // print the bodies of top-level defs and methods, where otherwise a key stands for them

	text   strings.Builder
	brief  bool   // print a digest in place of each remembered part
	elided int    // the bytes that this has saved
	digest string // of the text, once it has been quoted
	hidden [aspects]string
	links
	linked  map[*unit]bool // the edges, once there are many
	indexed int            // how many edges linked has taken in
	added   map[*scan]bool // the remembered parts whose links it has

	inner, outer []Local
	statements   []project.Site    // those that write it on import
	registrars   []*project.Module // the other modules that write the state being described when they are imported
}

func (c *Ledger) newScan(m *project.Module, root *pyast.Node) *scan {
	return &scan{ledger: c, module: m, root: root}
}

func (s *scan) write(parts ...any) { fmt.Fprintln(&s.text, parts...) }

// quote returns the text of a remembered part. In a large project, some are part of thousands of units.
func (s *scan) quote(part *scan) string {
	if !s.brief || part.text.Len() == 0 {
		return part.text.String()
	}
	if part.digest == "" {
		part.digest = fmt.Sprintf("%x", sha256.Sum256([]byte(part.text.String())))
	}
	s.elided += part.text.Len() - len(part.digest)
	return part.digest
}

// scanOf reads a def, with whatever else decides what its name means.
func (c *Ledger) scanOf(callable *project.Callable) *scan {
	if s := c.scans[callable]; s != nil {
		return s
	}
	s := c.newScan(callable.Module, callable.Node)
	c.scans[callable], s.inline = s, true
	s.write(callable.Dead)
	s.function(callable.Node)
	for _, rival := range callable.Decorators {
		if !slices.Contains(callable.Node.List("decorator_list"), rival) {
			s.node(rival)
		}
	}
	s.link(extended, callable, "")
	for _, param := range callable.Node.Params() {
		if param.Default.Is("List", "Dict", "Set", "Call") && changesDefault(project.Site{Module: callable.Module, Node: param.Default}) != nil {
			s.use(callable.Default(param.Name), kept) // it is state
		}
	}
	s.hidden[ownName] += callable.Module.Name + "." + callable.Name
	if len(s.outer) > 0 && callable.Parent != nil {
		s.link(runs, callable.Parent, "") // it decides what the closure holds
	}
	if callable.Class != nil {
		s.link(defined, callable.Class, "")
	}
	return s
}

// extensions notes the code that patches a def, or changes what a decorator made of it, as @f.register does.
func (s *scan) extensions(callable *project.Callable) {
	for _, patch := range callable.Patches() {
		s.writer(patch, trail{})
	}
	if len(callable.Decorators) == 0 || callable.Parent != nil {
		return
	}
	extends := func(use *pyast.Node, m *project.Module) bool {
		attr := m.Parent(use)
		return attr.Is("Attribute") && !project.IsSpecial(attr.LastName()) && !strings.HasPrefix(attr.LastName(), "cache_")
	}
	if callable.Class == nil {
		for _, use := range callable.Module.Uses(callable.Name) {
			if extends(use.Node, use.Module) {
				s.writer(use, trail{})
			}
		}
		return
	}
	for _, stmt := range callable.Class.Statements() {
		for _, decorator := range stmt.Node.List("decorator_list") {
			decorator.Walk(func(n *pyast.Node) bool {
				if n.Is("Name") && n.LastName() == callable.Node.Binds() && extends(n, s.module) && stmt.Node.Binds() != callable.Node.Binds() {
					s.node(stmt.Node)
				}
				return true
			})
		}
	}
}
