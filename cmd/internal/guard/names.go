package guard

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
)

var (
	privateName = regexp.MustCompile(`\b_([A-Za-z]\w*)`)
	notInName   = regexp.MustCompile(`[^\pL\pN_]+`)
	// exported are the module's own public names.
	exported = strings.Fields(`STATUS UNCHECKED CHANGED GuardError ArgumentTypeError AliasError PreconditionError
		PostconditionError SourceChangedError GuardWarning`)
	// locals are the private variables of guards, less the numbers that some of them end in.
	locals = strings.Fields("clause error field function item old pending raised result seen value")
)

// module holds the names of the module that is being written, and the definitions that its guards share.
type module struct {
	Options
	python *python.Interpreter
	public []string // of each subject's guard
	// prefix starts every private name, and none of the users'.
	prefix string
	named  map[key]string
	taken  map[string]bool

	imports, helpers lines
	err              error
}

func newModule(subjects []Subject, options Options) *module {
	m := &module{
		Options: options, python: subjects[0].Contract.Callable.Module.Project.Python,
		public: publicNames(subjects), prefix: "_", named: map[key]string{}, taken: map[string]bool{},
	}
	theirs := slices.Clone(m.public)
	for _, subject := range subjects {
		theirs = append(theirs, variables(subject.Contract)...)
	}
	for n := 1; slices.ContainsFunc(theirs, func(name string) bool { return strings.HasPrefix(name, m.prefix) }); n++ {
		m.prefix = "_" + strings.Repeat("g", n) + "_"
	}
	for _, match := range privateName.FindAllStringSubmatch(support, -1) {
		m.taken[match[1]] = true
	}
	return m
}

// publicNames calls the guard of Cart.total Cart_total. Where two would get one name, their modules' names come first.
func publicNames(subjects []Subject) (names []string) {
	count := map[string]int{}
	short := func(s Subject) string { return identifier(s.Contract.Callable.Name) }
	for _, name := range exported {
		count[name]++
	}
	for _, subject := range subjects {
		count[short(subject)]++
	}
	for _, subject := range subjects {
		name := short(subject)
		if count[name] > 1 || project.IsSpecial(name) { // a module's __getattr__ is not an ordinary function
			for name = identifier(subject.Contract.Callable.Module.Name + "_" + name); count[name] > 0; {
				name += "_"
			}
			count[name]++
		}
		names = append(names, name)
	}
	return names
}

func identifier(text string) string {
	text = notInName.ReplaceAllString(text, "_")
	if text[0] >= '0' && text[0] <= '9' {
		return "m" + text
	}
	return text
}

// variables returns the names that a guard takes over from the user: parameters, and those that its clauses bind.
func variables(c *contract.Contract) (names []string) {
	for _, param := range c.Callable.Node.Params() {
		names = append(names, param.Name)
	}
	bound := func(n *pyast.Node) bool {
		if name := cmp.Or(n.Binds(), n.ArgName()); name != "" && !project.IsSpecial(name) {
			names = append(names, name)
		}
		return true
	}
	for _, clause := range slices.Concat(c.Requires, c.Ensures) {
		clause.Lambda.Walk(bound)
		for _, old := range clause.Olds {
			old.Lambda.Walk(bound)
		}
	}
	for _, spec := range c.Specs {
		spec.Def.Walk(bound)
	}
	return names
}

// own spells a name of support.py, or one of the locals.
func (m *module) own(name string) string { return m.prefix + name }

// key is something that gets a private name: a module, class or callable, or a part of one.
type key struct {
	owner project.Value
	part  string
}

// define returns the private global that stands for a thing. The first time, it makes up the name and has it written.
func (m *module) define(thing key, hint string, write func(name string)) string {
	if m.named[thing] == "" {
		hint = strings.TrimLeft(identifier(hint), "_")
		for hint == "" || m.taken[hint] || slices.Contains(locals, strings.TrimRight(hint, "0123456789")) {
			hint = cmp.Or(hint, "x") + "_"
		}
		m.taken[hint], m.named[thing] = true, m.own(hint)
		write(m.own(hint))
	}
	return m.named[thing]
}

// builtin spells a builtin, which a guard's name or one of some parameters may hide.
func (m *module) builtin(name string, params []string) string {
	if slices.Contains(m.public, name) || slices.Contains(params, name) {
		return m.own("builtins.") + name
	}
	return name
}

func (m *module) imported(source *project.Module) string {
	return m.define(key{owner: source}, source.Name, func(name string) {
		m.imports.add("%s = %s(%s)", name, m.own("import"), quote(source.Name))
	})
}

func (m *module) class(c *project.Class) string { return m.imported(c.Module) + "." + c.Name }

// original names the function as it was on import. That of a method takes self or cls first.
func (m *module) original(c *project.Callable) string {
	return m.define(key{owner: c}, "original_"+c.Name, func(name string) {
		owner := m.imported(c.Module)
		if c.Class != nil {
			owner = m.class(c.Class)
		}
		part := map[project.Binding]string{
			project.ClassMethod: ".__func__", project.Getter: ".fget", project.Setter: ".fset",
			project.Deleter: ".fdel",
		}
		m.imports.add("%s = %s.%s%s", name, owner, c.Node.Binds(), part[c.Binding])
	})
}

func isGlobal(n *pyast.Node) bool { return n.Is(pyast.Name) && project.IsGlobal(n.In, n.ID()) }

// rewrite returns source with other text for each name, or name of an attribute, for which spell gives some.
func (m *module) rewrite(source string, spell func(*pyast.Node) string) string {
	tree, _, err := m.python.Parse([]byte(source))
	if err != nil {
		m.err = cmp.Or(m.err, fmt.Errorf("cannot write a check for `%s`: %w; spell it another way", source, err))
		return source
	}
	var found []*pyast.Node
	tree.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.Name, pyast.Attribute) {
			found = append(found, n)
		}
		return true
	})
	slices.SortFunc(found, func(a, b *pyast.Node) int { return b.EndCol - a.EndCol })
	rows := strings.Split(source, "\n")
	for _, n := range found {
		name, text := n.ID()+n.Attr(), spell(n)
		if text == "" || text == name {
			continue
		}
		row := rows[n.EndLine-1]
		before, fits := strings.CutSuffix(row[:min(n.EndCol, len(row))], name)
		if !fits { // before Python 3.12, a name in an f-string may have a wrong position
			m.err = cmp.Or(m.err,
				fmt.Errorf("cannot write a check for `%s`; take %s out of the f-string", source, name))
			continue
		}
		rows[n.EndLine-1] = before + text + row[len(before+name):]
	}
	return strings.Join(rows, "\n")
}
