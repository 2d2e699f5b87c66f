package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/memo"
	"asbefore/internal/python/pyast"
)

// codeReader turns the public interface of some modules into what an interface file records.
type codeReader struct {
	project *project.Project
	surface *surface.Surface
	// primary gives the one name under which each definition is written out. Its other names are re-exports.
	primary    map[likely.Definition]*surface.Object
	formatters map[*project.Module]*formatter
	defs       memo.Table[*pyast.Scope, map[string][]*pyast.Node] // by the name that they bind
}

// readCode returns the records of some modules, sorted by name.
func readCode(p *project.Project, selected []*project.Module) ([]*module, error) {
	r := &codeReader{
		project: p, surface: surface.Of(p), primary: map[likely.Definition]*surface.Object{},
		formatters: map[*project.Module]*formatter{},
	}
	objects, err := r.objects(selected)
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		for _, member := range o.Members {
			if r.primary[member.Definition] == nil || !member.Reexported() {
				r.primary[member.Definition] = member
			}
		}
	}
	var modules []*module
	for _, o := range objects {
		modules = append(modules, r.module(o))
	}
	for m, s := range r.formatters {
		if s.err != nil {
			return nil, unreadable(m, s.err)
		}
	}
	return modules, nil
}

func unreadable(m *project.Module, cause error) error {
	return fmt.Errorf("cannot read %s: %w; correct it, or name a Python that can with --python", m.Path, cause)
}

// objects returns the selected modules, and the private ones that they offer under a public name.
func (r *codeReader) objects(selected []*project.Module) (objects []*surface.Object, err error) {
	for _, m := range selected {
		if err := r.parses(m, map[*project.Module]bool{}); err != nil {
			return nil, err
		}
		objects = append(objects, r.surface.Module(m))
	}
	for i := 0; i < len(objects); i++ {
		for _, member := range objects[i].Members {
			if member.Kind == likely.Module && len(member.Members) > 0 && !slices.Contains(selected, member.Module) {
				objects = append(objects, member)
			}
		}
	}
	slices.SortStableFunc(objects, func(a, b *surface.Object) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(objects); i++ {
		if a, b := objects[i-1], objects[i]; a.Name == b.Name {
			return nil, fmt.Errorf("%s and %s are both module %s; record them in separate files, with --output",
				a.Module.Path, b.Module.Path, a.Name)
		}
	}
	return objects, nil
}

// parses fails if a module does not parse, or a private one that it imports, whose names would then go missing.
func (r *codeReader) parses(m *project.Module, seen map[*project.Module]bool) error {
	seen[m] = true
	if m.Err != nil {
		return unreadable(m, m.Err)
	}
	for _, imported := range m.Dependencies() {
		if other, ok := imported.(*project.Module); ok && !seen[other] && !surface.IsPublic(other) && !other.IsTest {
			if err := r.parses(other, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *codeReader) module(o *surface.Object) *module {
	m := &module{name: o.Name, summary: summary(o.Node)}
	for _, imported := range o.Module.Dependencies() {
		m.imports = append(m.imports, project.ModuleName(imported))
	}
	for _, user := range o.Module.Importers() {
		// "from shop import cart" loads both, and is recorded only as an import of shop.cart.
		if !user.IsExample() && slices.Contains(user.Dependencies(), project.Value(o.Module)) {
			m.importers = append(m.importers, user.Name)
		}
	}
	m.imports, m.importers = sortedSet(m.imports), sortedSet(m.importers)
	for _, member := range o.Members {
		m.entries = append(m.entries, r.global(member)...)
	}
	sortEntries(m.entries)
	return m
}

func (r *codeReader) formatter(m *project.Module) *formatter {
	if r.formatters[m] == nil {
		r.formatters[m] = newFormatter(r.project.Python, m.Text)
	}
	return r.formatters[m]
}

// global returns the entry for a member of a module, or none for one that is not recorded, such as a constant.
func (r *codeReader) global(o *surface.Object) []*entry {
	name, primary := o.ShortName(), r.primary[o.Definition]
	switch {
	case o.Kind == likely.External && project.IsSpecial(name):
		return nil
	case o.Kind == likely.External && o.Node.Is(pyast.ImportFrom):
		return r.export(o.Module.AbsoluteName(o.Node)+"."+o.OriginName(), name)
	case o.Kind == likely.External && o.Node.Is(pyast.Module): // it is in __all__, and made at run time
		return r.export(o.Origin, name)
	case o.Kind == likely.External, o.Kind == likely.Module, o.Kind == likely.Property,
		o.Kind == likely.Attribute && !likely.MakesClass(o.Value):
		return nil
	}
	if primary != o {
		if export := r.export(primary.Name, name); export != nil {
			return export
		}
	}
	switch o.Kind {
	case likely.Class:
		return []*entry{r.class(o)}
	case likely.Attribute:
		text := r.formatter(o.Module).declaration(name, nil, o.Value, true)
		return []*entry{{name: name, kind: kindType, statements: []statement{{open: text}}}}
	}
	return r.function(o, false)
}

// export returns the entry that takes a name from elsewhere, or none if no import statement can say that.
func (r *codeReader) export(origin, name string) []*entry {
	f := exportStatement(strings.TrimSuffix(origin, "."+syntax.LastPart(origin)), syntax.LastPart(origin), name)
	parsed, _ := r.project.Python.Unparse(f.open) // an error gives ""
	if parsed != f.open || strings.ContainsAny(origin+name, "\n,*") || origin[0] == '.' {
		return nil
	}
	return []*entry{{name: name, kind: kindExport, statements: []statement{f}}}
}

// sameNamedDefs returns the defs of one name in one scope, in order.
func (r *codeReader) sameNamedDefs(def *pyast.Node) []*pyast.Node {
	return r.defs.Get(def.In, func() map[string][]*pyast.Node {
		defs := map[string][]*pyast.Node{}
		def.In.Node.Walk(func(n *pyast.Node) bool {
			if project.IsDef(n) {
				defs[n.Binds()] = append(defs[n.Binds()], n)
			}
			return n == def.In.Node || !n.Is(pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef)
		})
		return defs
	})[def.Binds()]
}

// function returns the entry of a def with its overloads, followed by a property's setter and deleter.
func (r *codeReader) function(o *surface.Object, inClass bool) (entries []*entry) {
	name, s := o.ShortName(), r.formatter(o.Module)
	var overloads []statement
	for _, def := range r.sameNamedDefs(o.Node) {
		switch {
		case def.Line < o.Node.Line && likely.Decorated(def, "overload"):
			f := s.definition(def, name)
			f.summary = ""
			overloads = append(overloads, f)
		case def.Line < o.Node.Line:
			overloads = nil
		case def == o.Node || def.Line > o.Node.Line && inClass && likely.Decorated(def, "setter", "deleter"):
			f := s.definition(def, name)
			f.raises = likely.Raises(o.Module, def)
			e := &entry{statements: append(overloads, f)}
			e.kind, e.name = role(def, name, inClass)
			if !slices.ContainsFunc(entries, func(other *entry) bool { return other.name == e.name }) {
				entries = append(entries, e)
			}
			overloads = nil
		}
	}
	return entries
}

func (r *codeReader) class(o *surface.Object) *entry {
	e := &entry{name: o.ShortName(), kind: kindClass}
	e.statements = []statement{r.formatter(o.Module).definition(o.Node, e.name)}
	// What it inherits is listed only if no ancestor that has an entry of its own shows it.
	var shown []likely.Definition
	mro := o.MRO()
	for _, ancestor := range mro[1:] {
		if ancestor.Kind == likely.Class && r.primary[ancestor] != nil {
			shown = append(shown, ancestor.MRO()...)
		}
	}
	var own []likely.Definition
	for _, ancestor := range mro {
		if ancestor.Kind == likely.Class && (ancestor == o.Definition || !slices.Contains(shown, ancestor)) {
			own = append(own, ancestor)
		}
	}
	for _, member := range o.Members {
		name := member.ShortName()
		switch {
		case member.Inherited && slices.ContainsFunc(shown, func(ancestor likely.Definition) bool {
			found, _ := ancestor.Member(name)
			return found == member.Definition
		}):
		case project.IsDef(member.Node) && (member.Node.In.Kind == pyast.ClassScope || !declares(own, name)):
			e.members = append(e.members, r.function(member, true)...)
		case member.Kind == likely.Class && member.Node.In.Kind == pyast.ClassScope:
			e.members = append(e.members, r.class(member))
		}
	}
	r.addFields(e, own, o.Style())
	sortEntries(e.members)
	return e
}

// addFields adds what some class bodies declare, nearest class first, unless a def has taken the name.
func (r *codeReader) addFields(class *entry, bodies []likely.Definition, style likely.Style) {
	var fields []*entry
	for _, body := range slices.Backward(bodies) {
		for _, stmt := range body.Node.Body() {
			name := assigned(stmt)
			text := formatField(r.formatter(body.Module), style, stmt)
			if text == "" || slices.ContainsFunc(class.members, func(e *entry) bool { return e.name == name }) {
				continue
			}
			field := &entry{name: name, kind: kindField, statements: []statement{{open: text}}}
			if at := slices.IndexFunc(fields, func(e *entry) bool { return e.name == name }); at >= 0 {
				fields[at] = field
			} else {
				fields = append(fields, field)
			}
		}
	}
	class.ordered = style == likely.Record || style == likely.Enum
	if !class.ordered {
		slices.SortFunc(fields, func(a, b *entry) int { return cmp.Compare(a.name, b.name) })
	}
	class.members = append(class.members, fields...)
}
