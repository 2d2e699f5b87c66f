package encode

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// Code that is not lowered is one dynamic operation. It is named by its fingerprint, and its operands are the local
// variables that it uses. So equal code on equal values acts alike in both versions, whatever it does.

var unbound = term.Object("unbound")

// definition evaluates a nested def, lambda or class.
func (l *lowerer) definition(n *pyast.Node) Value {
	simple := !n.Is(pyast.ClassDef) && len(n.TypeParams()) == 0 &&
		!slices.ContainsFunc(n.Params(), func(p pyast.Param) bool {
			return p.Default != nil && syntax.Literal(p.Default) == nil || l.evaluatesBadly(p.Annotation)
		}) && !l.evaluatesBadly(n.Returns())
	if key := l.keyToCompare(n); simple && len(n.Decorators()) == 0 && (!l.opaque[n] || key != nil) {
		for f := l.frame; f != nil; f = f.parent {
			f.kept = true
		}
		return closure{n, l.frame, key}
	}
	if simple && n.Is(pyast.Lambda) && l.comparesBody(n) {
		return l.comparedFunction(n, "lambda "+l.ledger.PrintParameters(l.frame.module, n))
	}
	if nested, ok := l.frame.module.Defined(n).(*project.Callable); ok && simple {
		pair := l.ledger.PairOf(nested)
		isEdited := pair.Old != nil && pair.New != nil && !l.ledger.SameCode(pair)
		if isEdited && Summarises(l.ledger, pair) && l.ledger.SameSurface(pair) {
			decorators := l.exprs(n.Decorators())
			made := l.changedClosure(nested)
			for _, decorator := range slices.Backward(decorators) {
				made = l.callDynamic(decorator, positional(made))
			}
			return made
		}
	}
	return l.opaqueCode(n)
}

func (l *lowerer) evaluatesBadly(annotation *pyast.Node) bool {
	return annotation != nil && !l.inModel() && l.frame.module.AnnotationMayFail(annotation)
}

// changedClosure makes a nested function whose code has changed. Its own proof must show that it acts alike on equally
// named variables.
func (l *lowerer) changedClosure(nested *project.Callable) Value {
	code := l.inspect(nested.Node)
	slices.SortFunc(code.variables, func(a, b flow.Variable) int { return cmp.Compare(a.Name, b.Name) })
	code.name = l.key(nested)
	for _, v := range code.variables {
		code.name += " " + v.Name
	}
	l.side.Closures = append(l.side.Closures, nested)
	return l.performCode(code)
}

func (l *lowerer) opaqueCode(n *pyast.Node, args ...Value) Value {
	if !l.inModel() && l.frame.module.Parent(n) == nil { // in a clause or a condition, which this ends
		return l.perform(pyop.OpaqueCode)
	}
	l.mentionCode(n)
	return l.performCode(l.inspect(n), args...)
}

// code is what the rest of a function needs to know of a piece of it.
type code struct {
	name      string
	variables []flow.Variable // of the functions around it
	assigned  map[flow.Variable]bool
	read      map[flow.Variable]bool
	deleted   bool
}

// inspect fingerprints some nodes, and finds the variables that they use. One that they may use later, after it has
// been bound again, becomes a cell:
//
//	f = lambda: n; n += 1
func (l *lowerer) inspect(nodes ...*pyast.Node) code {
	l.refusePrivateState(nodes)
	c := code{assigned: map[flow.Variable]bool{}, read: map[flow.Variable]bool{}}
	c.name, c.variables = l.fingerprint(l.frame.module, nodes)
	isClosure := nodes[0].Is(pyast.Lambda, pyast.GeneratorExp, pyast.ClassDef) || project.IsDef(nodes[0])
	isStatement := nodes[0].In == l.frame.scope && !isClosure && isStatementOrPattern(nodes[0])
	for _, root := range nodes {
		if root.Scope != nil {
			c.name += " " + root.Name()
		}
		root.Walk(func(n *pyast.Node) bool {
			name := cmp.Or(n.Binds(), n.ID())
			c.deleted = c.deleted || n.Ctx() == pyast.Del || n.Is(pyast.ExceptHandler) && name != ""
			// A fingerprint leaves annotations out.
			if n.Is(pyast.Name) && n.In != nil && flow.AnnotatesDef(l.frame.module, n, root) {
				if v := flow.VariableOf(n.In, name); l.isOuter(v) && !slices.Contains(c.variables, v) {
					c.variables = append(c.variables, v)
				}
			}
			if name == "" || n.In == nil || !slices.Contains(c.variables, flow.VariableOf(n.In, name)) {
				return true
			}
			v, writes := flow.VariableOf(n.In, name), n.Binds() != ""
			c.assigned[v], c.read[v] = c.assigned[v] || writes, c.read[v] || n.Is(pyast.Name)
			late := flow.RunsLater(n.In, root.In) || flow.IsLazy(l.frame.module, n, root)
			if writes && n != root && (late || !isStatement) || late && flow.MayBeRebound(v, nodes[0]) {
				l.makeCell(v)
			}
			return true
		})
		if name := root.Binds(); root.Scope != nil && !c.read[flow.VariableOf(root.In, name)] {
			isOwnName := func(v flow.Variable) bool { return v == flow.VariableOf(root.In, name) && len(nodes) == 1 }
			c.variables = slices.DeleteFunc(c.variables, isOwnName)
		}
	}
	if self := l.implicitSelf(nodes); self != nil {
		c.name, c.variables = c.name+" with self", append(c.variables, *self)
	}
	return c
}

func isStatementOrPattern(n *pyast.Node) bool {
	return !n.Is(pyast.Set, pyast.Dict, pyast.TemplateStr)
}

// implicitSelf returns the parameter that a bare super() in the nodes reads, or nil.
func (l *lowerer) implicitSelf(nodes []*pyast.Node) *flow.Variable {
	def := l.frame.scope.Function()
	hasSuper := func(n *pyast.Node) bool { return syntax.HasName(n, "super") }
	if slices.ContainsFunc(nodes, hasSuper) && len(def.Node.Params()) > 0 {
		return &flow.Variable{Scope: def, Name: def.Node.Params()[0].Name}
	}
	return nil
}

// fingerprint names a run of nodes, and lists the outer variables that the name numbers.
func (j *job) fingerprint(module *project.Module, nodes []*pyast.Node) (string, []flow.Variable) {
	var name strings.Builder
	var variables []flow.Variable
	for _, n := range nodes {
		printed, outer := j.ledger.Print(module, n)
		name.WriteString(printed)
		for _, local := range outer {
			v := flow.Variable{Scope: local.Scope, Name: local.Name}
			if !slices.Contains(variables, v) {
				variables = append(variables, v)
			}
			fmt.Fprint(&name, ",", slices.Index(variables, v))
		}
		for i, part := range syntax.Nodes(n) {
			if setting, ok := module.Setting(part); ok {
				fmt.Fprint(&name, ",", i, j.ledger.Key(setting))
			}
		}
		name.WriteString(";")
	}
	return digest(name.String()), variables
}

// isOuter reports whether a variable belongs to the function being lowered, or to one around it.
func (l *lowerer) isOuter(v flow.Variable) bool {
	scope := l.frame.scope
	for scope != nil && scope != v.Scope {
		scope = scope.Parent
	}
	return scope != nil && (scope.Kind == pyast.FunctionScope || scope.Kind == pyast.ComprehensionScope)
}

func (l *lowerer) makeCell(v flow.Variable) {
	if !l.cells[v] && l.slotOf(v).frame != nil && !l.st.dead {
		l.cells[v], l.retry = true, true
	}
}

// performCode performs opaque code on its variables. For one that lives in the world, the operand is its owner and not
// its value.
func (l *lowerer) performCode(c code, args ...Value) Value {
	terms := l.boxAll(args...)
	for _, v := range c.variables {
		if at, ok := l.placeOf(v); ok {
			c.name, terms = c.name+" "+at.field, append(terms, at.owner)
			continue
		}
		c.name += " value"
		switch held := l.content(l.slotOf(v)).(type) {
		case nil:
			terms = append(terms, unbound)
		case maybe:
			terms = append(terms, term.Ite(held.bound, l.box(held.Scalar).Term, unbound))
		default:
			terms = append(terms, l.box(held).Term)
		}
	}
	return l.performOn(pyop.OpaqueCode.Then("(%q, %d)", digest(c.name), l.frame.depth), terms...)
}

func digest(s string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(s))) }
