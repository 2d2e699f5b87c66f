package project

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// This file finds the code that may come by a definition through a name that is data.

// lookups gives, for each function that takes an attribute by name, the position of that name among its arguments.
// It is -1 for one that takes all the attributes.
var lookups = map[string]int{
	"getattr": 1, "getattr_static": 1, "__getattribute__": 0, "methodcaller": 0, "attrgetter": 0,
	"vars": -1, "getmembers": -1,
}

func (f *file) looksUpNames() bool {
	for word := range lookups {
		if f.has(word, anywhere) {
			return true
		}
	}
	return f.has("__dict__", anywhere)
}

// passingModule returns the modules that look attributes up by name, and may do so on this one.
func (m *Module) passingModule() (users []*Module) {
	p, name := m.Project, stem(m.Path)
	for _, path := range p.filesWith(name, anywhere) {
		f := p.files[path]
		mayPass := f.has(name, bare|renamed) || f.has("__dict__", dotted)
		if mayPass && f.looksUpNames() && p.open(path).usesAsValue(name) {
			users = append(users, p.open(path))
		}
	}
	return users
}

// usesAsValue reports whether the module may do more with an imported name than read fixed attributes of it.
func (m *Module) usesAsValue(name string) bool {
	uses := m.attrs[name]
	for _, alias := range m.aliases {
		if m.imports(alias.Binds(), name) {
			uses = slices.Concat(uses, m.loadsOf(alias))
		}
	}
	return m.Err != nil || slices.ContainsFunc(slices.Concat(uses, m.names[name]), func(n *pyast.Node) bool {
		parent := m.parents[n]
		return !parent.Is(pyast.Attribute) || parent.Attr() == "__dict__"
	})
}

// pattern is what is known of a computed name.
type pattern struct {
	prefix, suffix string
	whole          bool    // the prefix is all of it
	readBy         *syntax // if it is set, the name is one that this code reads
}

func (p pattern) fits(name string) bool {
	if p.whole {
		return name == p.prefix
	}
	if p.readBy != nil {
		return len(p.readBy.names[name]) > 0
	}
	return strings.HasPrefix(name, p.prefix) && strings.HasSuffix(name, p.suffix)
}

// placeholders matches a template from its first field to its last.
var placeholders = regexp.MustCompile(`(?s)[%{].*(\}|%[^a-zA-Z]*[a-zA-Z])|%[a-zA-Z]|\{\}`)

// patternOf returns what is known of the string that an expression gives: f"do_{verb}" starts with "do_".
func (s *syntax) patternOf(n *pyast.Node) pattern {
	if text, literal := StringLiteral(n); literal {
		return pattern{prefix: text, suffix: text, whole: true}
	}
	template := (*pyast.Node)(nil)
	switch {
	case n.Is(pyast.JoinedStr) && len(n.Values()) > 1:
		parts := n.Values()
		return pattern{prefix: s.patternOf(parts[0]).prefix, suffix: s.patternOf(parts[len(parts)-1]).suffix}
	case n.Is(pyast.BinOp) && n.Op() == pyast.Add:
		return pattern{prefix: s.patternOf(n.Left()).prefix, suffix: s.patternOf(n.Right()).suffix}
	case n.Is(pyast.BinOp) && n.Op() == pyast.Mod:
		template = n.Left()
	case n.Is(pyast.Call) && n.Func().Attr() == "format":
		template = n.Func().Value()
	case n.Is(pyast.Call) && n.Func().Attr() == "lower":
		p := s.patternOf(n.Func().Value())
		return pattern{prefix: strings.ToLower(p.prefix), suffix: strings.ToLower(p.suffix), whole: p.whole}
	case n.Is(pyast.Name):
		if value := s.onlyValue(n); value != nil &&
			!value.Any(func(part *pyast.Node) bool { return s.onlyValue(part) != nil }) {
			return s.patternOf(value)
		}
	}
	text, _ := StringLiteral(template)
	if at := placeholders.FindStringIndex(text); at != nil && !strings.Contains(text, "%(") {
		return pattern{prefix: text[:at[0]], suffix: text[at[1]:]}
	}
	return pattern{}
}

// onlyValue returns what a function's variable is assigned, if that is text which is built in one place, and else nil.
func (s *syntax) onlyValue(n *pyast.Node) (value *pyast.Node) {
	if !n.Is(pyast.Name) || n.In.Owner(n.ID()).Kind != pyast.FunctionScope {
		return nil
	}
	name, bindings := n.ID(), 0
	def := n.In.Owner(name).Node
	def.Walk(func(part *pyast.Node) bool {
		if part.Binds() == name || part.Is(pyast.Arg) && part.ArgName() == name {
			bindings++
			if s.parents[part].Is(pyast.Assign) {
				value = s.parents[part].Value()
			}
		}
		return true
	})
	buildsText := value.Is(pyast.JoinedStr, pyast.BinOp) || value.Is(pyast.Call) && value.Func().Attr() == "format"
	if bindings != 1 || !buildsText {
		return nil
	}
	return value
}

// keyOf returns the names that code takes from the namespace which an expression gives.
func (s *syntax) keyOf(namespace *pyast.Node) pattern {
	if code := s.evaluated(namespace); code != nil {
		return pattern{readBy: code}
	}
	switch parent := s.parents[namespace]; {
	case namespace.Is(pyast.Call) && len(namespace.Args()) > 0 && namespace.Func().LastName() != "vars":
	case parent.Is(pyast.Subscript) && parent.Value() == namespace:
		return s.patternOf(parent.Slice())
	case parent.Attr() == "get":
		return s.patternOf(s.parents[parent].FirstArg())
	}
	return pattern{}
}

// lookup returns the object from which a node takes attributes by name, or nil for any, and which names.
func (s *syntax) lookup(n *pyast.Node) (owner *pyast.Node, names pattern, ok bool) {
	if n.Is(pyast.Attribute) && n.Attr() == "__dict__" {
		return n.Value(), s.keyOf(n), !IsReceiver(n.Value()) || GivesClass(n.Value())
	}
	if !n.Is(pyast.Call) {
		return nil, pattern{}, false
	}
	at, known := lookups[n.Func().LastName()]
	switch args := n.Args(); {
	case !known || len(args) == 0:
		return nil, pattern{}, false
	case at < 0 || at >= len(args):
		return args[0], s.keyOf(n), true
	case at == 0:
		return nil, s.patternOf(args[len(args)-1]), true
	default:
		return args[0], s.patternOf(args[at]), true
	}
}

// addLookups marks the usage as hidden if some look-up by a computed name may find the name.
//
// getattr(x, "do_" + verb) counts anywhere in the project. getattr(x, k) fits every name, so it counts only in the
// modules that are near the definition.
func (u *Usage) addLookups(p *Project, name string, near []*Module, mayOwn func(*Module, *pyast.Node) bool) {
	modules := slices.Clone(near)
	for i := 1; i < len(name) && !u.Hidden; i++ {
		prefix, suffix := name[:i], name[i:]
		pieces := []string{prefix, suffix, "s" + suffix} // in "%s_size", the s is a part of the word
		for _, piece := range pieces {
			for _, path := range p.filesWith(piece, inQuotes|inTemplate) {
				if p.files[path].looksUpNames() {
					modules = append(modules, p.open(path))
				}
			}
		}
	}
	for i, m := range modules {
		if u.Hidden || slices.Index(modules, m) != i || p.files[m.Path] == nil || !p.files[m.Path].looksUpNames() {
			continue
		}
		u.Hidden = m.Err != nil || slices.ContainsFunc(m.lookups, func(n *pyast.Node) bool {
			owner, names, ok := m.lookup(n)
			return ok && names.fits(name) && (i < len(near) || names != pattern{}) && mayOwn(m, owner)
		})
	}
}

// addStrings records the literals that hold a name: alone, in a dotted path, or as an attribute in a template or in
// code.
func (u *Usage) addStrings(p *Project, name string) {
	word := regexp.QuoteMeta(name)
	holds := regexp.MustCompile(`^([\w.]*[.:])?` + word + `(\.[\w.]*)?$|\w\.` + word + `\b[^{}]*\}`)
	code := regexp.MustCompile(`\b` + word + `\b`)
	for _, m := range p.Modules(p.filesWith(name, anywhere)) {
		u.Hidden = u.Hidden || m.Err != nil
		runsText := len(m.names["eval"])+len(m.names["exec"]) > 0
		m.tree.Walk(func(n *pyast.Node) bool {
			if n.Is(pyast.MatchClass) && slices.Contains(n.KwdAttrs(), name) {
				u.Outside = true
			}
			text, _ := StringLiteral(n)
			switch {
			case !strings.Contains(text, name) || m.parents[n].Is(pyast.Expr) || m.inAnnotation(n):
			case !holds.MatchString(text) && (!runsText || !code.MatchString(text)):
			case m.isExport(n):
				u.Exported = true
			case runsText || p.looksUpNames():
				u.Hidden = true
			default:
				u.Outside = true
			}
			return true
		})
	}
}

// isExport reports whether a literal is an item of __all__.
func (s *syntax) isExport(n *pyast.Node) bool {
	for s.parents[n].Is(pyast.List, pyast.Tuple, pyast.BinOp) {
		n = s.parents[n]
	}
	stmt := s.parents[n]
	return stmt.Is(pyast.Assign, pyast.AugAssign, pyast.AnnAssign) && slices.Contains(BoundBy(stmt), "__all__")
}

// looksUpNames reports whether any code may turn a string into what it names.
func (p *Project) looksUpNames() bool {
	for word := range lookups {
		if len(p.filesWith(word, anywhere)) > 0 {
			return true
		}
	}
	return len(p.filesWith("globals", anywhere))+len(p.filesWith("__dict__", anywhere)) > 0
}
