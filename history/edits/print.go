package edits

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// A fingerprint is code as text, with each global resolved to its key, and without what cannot be observed.
// Code with equal fingerprints acts alike, as long as what it calls and reads does.

// SameCode reports whether a pair has both versions, with equal fingerprints: signature, defaults, decorators, body,
// and what the names in them mean.
func (l *Ledger) SameCode(p *Pair) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sameCode(p)
}

func (l *Ledger) sameCode(p *Pair) bool {
	return p.Old != nil && p.New != nil && l.fingerprint(p.Old) == l.fingerprint(p.New)
}

// SameSurface reports whether the two callables have the same docstrings and annotations.
func (l *Ledger) SameSurface(p *Pair) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return docstring(p.Old.Node) == docstring(p.New.Node) && l.sameAnnotations(p)
}

func (l *Ledger) sameAnnotations(p *Pair) bool {
	var texts [2]string
	for side, c := range [2]*project.Callable{p.Old, p.New} {
		printer := l.newPrinter(c.Module, c.Node)
		printer.annotations(c.Node)
		texts[side] = printer.text.String()
	}
	return texts[0] == texts[1]
}

// SameWording reports whether two callables with the same code give the same messages. They may not where a variable
// that can be unbound was renamed, since CPython names it in the UnboundLocalError.
func (l *Ledger) SameWording(p *Pair) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Equal(l.printCallable(p.Old).unbound, l.printCallable(p.New).unbound)
}

// Print returns the fingerprint of a statement or expression inside a function, and the variables of enclosing
// functions that it uses, in the order in which it numbers them.
func (l *Ledger) Print(m *project.Module, n *pyast.Node) (fingerprint string, outer []flow.Variable) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.newPrinter(m, n)
	p.bodies, p.descriptions = true, true
	p.sequence([]*pyast.Node{n})
	p.write(p.unbound)
	return p.text.String(), p.outer
}

// printOnImport returns the fingerprint of code that runs on import. A key stands for each def that can be an edit.
func (l *Ledger) printOnImport(m *project.Module, nodes ...*pyast.Node) string {
	var text strings.Builder
	for _, n := range nodes {
		p := l.newPrinter(m, n)
		p.node(n)
		text.WriteString(p.text.String())
	}
	return text.String()
}

func (l *Ledger) fingerprint(c *project.Callable) string {
	return l.fingerprints.Get(c, func() string { return Digest(l.printCallable(c).text.String()) })
}

// printCallable prints a def, with whatever else decides what its name means.
func (l *Ledger) printCallable(c *project.Callable) *printer {
	p := l.newPrinter(c.Module, c.Node)
	p.bodies = true
	p.write(c.Dead)
	if c.Name == project.ModuleCode {
		p.nodes(c.Node.Body())
		return p
	}
	p.function(c.Node, false)
	for _, decorator := range c.Decorators {
		if !slices.Contains(c.Node.Decorators(), decorator) { // it is on another def of the same name
			p.node(decorator)
		}
	}
	return p
}

type printer struct {
	ledger *Ledger
	module *project.Module
	root   *pyast.Node
	// bodies prints the defs of modules and classes in full, not as keys.
	bodies bool
	// descriptions prints the docstrings and annotations of every def.
	descriptions bool

	text         strings.Builder
	inner, outer []flow.Variable
	unbound      []string // the variables that may be read when they have no value
}

func (l *Ledger) newPrinter(m *project.Module, root *pyast.Node) *printer {
	return &printer{ledger: l, module: m, root: root}
}

func (p *printer) write(parts ...any) { fmt.Fprintln(&p.text, parts...) }

func (p *printer) nodes(nodes []*pyast.Node) {
	p.write("[")
	p.sequence(nodes)
	p.write("]")
}

func (p *printer) node(n *pyast.Node) {
	if n == nil {
		p.write("-")
		return
	}
	switch n.Kind {
	case pyast.Constant:
		p.write(*n.Literal)
	case pyast.Name:
		p.name(n)
	case pyast.Attribute:
		p.attribute(n)
	case pyast.BinOp, pyast.UnaryOp, pyast.Tuple:
		p.foldable(n)
	case pyast.Call:
		if !p.table(n) {
			p.call(n)
		}
	case pyast.FormattedValue:
		p.field(n)
	case pyast.Dict:
		if !p.table(n) {
			p.fields(n)
		}
	case pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef:
		p.definition(n)
	case pyast.Lambda:
		p.function(n, false)
	case pyast.Import, pyast.ImportFrom:
		p.importStatement(n)
	case pyast.Assign, pyast.AnnAssign:
		p.assignment(n)
	case pyast.Pass, pyast.Global, pyast.Nonlocal: // scopes are resolved already
	case pyast.Expr:
		if !n.Value().Is(pyast.Constant) {
			p.fields(n)
		}
	case pyast.Set:
		if !p.module.Parent(n).Is(pyast.Compare) { // a set that CPython folds may iterate in another order
			p.write(n.IsFolded())
		}
		p.fields(n)
	default:
		p.fields(n)
	}
}

func (p *printer) fields(n *pyast.Node) {
	p.write("(", n.Kind, n.Literal)
	for _, field := range n.Fields {
		p.write(field.Name)
		holdsName := field.Name == pyast.FieldName || field.Name == pyast.FieldRest
		switch {
		case holdsName && field.Words != nil && n.Binds() != "":
			p.variable(n.In, n.Binds())
		case field.Words != nil:
			p.write(field.Words)
		default:
			p.nodes(field.Nodes)
		}
	}
	p.write(")")
}

// foldable prints an operation on constants as its result.
func (p *printer) foldable(n *pyast.Node) {
	changes := func(part *pyast.Node) bool { return part.Is(pyast.Name) && p.module.ChangesDuringImport(part.ID()) }
	if n.Ctx() != pyast.Store && n.Ctx() != pyast.Del && !n.Any(changes) {
		if value, ok := p.module.Constant(n); ok {
			p.write(value.Value)
			return
		}
	}
	p.fields(n)
}

func (p *printer) call(n *pyast.Node) {
	switch name := project.ExternalName(p.module.Resolve(n.Func())); {
	case name == "builtins.super" && p.isPlainSuper(n):
		method := n.In.Node
		p.write("super", p.ledger.key(p.module.Defined(method.In.Node)))
		p.variable(n.In, method.Params()[0].Name)
	case name == "typing.cast" && p.isPlainCast(n):
		p.node(n.Args()[1])
	default:
		p.fields(n)
	}
}

// isPlainCast recognises cast(T, x) where evaluating T does nothing, so that it is just x.
func (p *printer) isPlainCast(call *pyast.Node) bool {
	args := call.Args()
	return len(args) == 2 && call.FirstKeyword() == nil && !args[1].Is(pyast.Starred) && p.module.IsSafeType(args[0])
}

// isPlainSuper recognises super(), and super(C, self) where it surely means the same.
func (p *printer) isPlainSuper(call *pyast.Node) bool {
	def, args := call.In.Node, call.Args()
	if !project.IsDef(def) || def.In.Kind != pyast.ClassScope || call.FirstKeyword() != nil ||
		len(def.Params()) == 0 || def.Params()[0].Kind > pyast.Positional {
		return false
	}
	if len(args) == 0 {
		return call.Func().LastName() == "super"
	}
	class := def.In.Node
	return len(args) == 2 && class.FirstDecorator() == nil && class.FirstKeyword() == nil &&
		p.module.Resolve(args[0]) == p.module.Defined(class) && project.IsReceiver(args[1])
}

func (p *printer) assignment(n *pyast.Node) {
	inLocalClass := n.In.Kind != pyast.FunctionScope && project.Deferred(n.In)
	if inLocalClass && n.Annotation() != nil {
		p.annotation(n.Annotation())
	}
	if n.Value() == nil && n.Target().Is(pyast.Name) { // x: int
		return
	}
	p.write("assign")
	p.node(n.Value())
	p.nodes(project.Targets(n))
}

// importStatement prints what an import statement loads and binds.
func (p *printer) importStatement(stmt *pyast.Node) {
	if p.module.MayBeLazy(stmt) {
		p.write("lazy", dump(stmt))
	}
	for _, alias := range stmt.Aliases() {
		p.write("import")
		for _, loaded := range p.module.Loads(stmt, alias) {
			p.write(p.ledger.key(loaded))
		}
		if alias.Name() != "*" {
			v, _ := p.module.Imported(stmt, alias)
			p.value(v)
			p.variable(stmt.In, alias.Binds())
		}
	}
}
