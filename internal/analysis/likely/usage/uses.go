package usage

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// mostCallDepth is how many calls deep an argument is followed.
const mostCallDepth = 3

// use is all that some code does with one value.
type use struct {
	votes     []ClassName   // a class stands here once for each sign of it
	constants []pyval.Value // that it is compared or computed with
	annotated []*Type       // the annotated parameters that it is passed for
	required  []*Type       // by a function that takes nothing else
	stored    []string      // the attributes that are assigned on it
	steps     []step        // the keys of parts, in the order of their first use
	parts     map[step]*use
}

// step leads from a value to another that comes of it.
type step struct {
	kind        stepKind
	name        string
	index, size int
}

type stepKind int

const (
	attributeStep stepKind = iota // x.name
	keyStep                       // x["name"]
	unpackStep                    // item number index of: a, b = x
	callStep                      // x()
	awaitStep                     // await x
	itemStep                      // x[i], or: for item in x
	asyncItemStep                 // async for item in x
)

var called, awaited = step{kind: callStep}, step{kind: awaitStep}
var anyItem, asyncItem = step{kind: itemStep}, step{kind: asyncItemStep}

func attribute(name string) step { return step{kind: attributeStep, name: name} }

func unpacked(index, size int) step { return step{kind: unpackStep, index: index, size: size} }

// part returns the use of what some steps lead to, and so records that they are taken.
func (u *use) part(steps ...step) *use {
	for _, s := range steps {
		if u.parts[s] == nil {
			u.setPart(s, &use{})
		}
		u = u.parts[s]
	}
	return u
}

// find is part, but it records nothing, and returns nil if the steps are never taken.
func (u *use) find(steps ...step) *use {
	for _, s := range steps {
		if u != nil {
			u = u.parts[s]
		}
	}
	return u
}

func (u *use) setPart(s step, part *use) {
	if u.parts == nil {
		u.parts = map[step]*use{}
	}
	if u.parts[s] == nil {
		u.steps = append(u.steps, s)
	}
	u.parts[s] = part
}

func (u *use) stepsOf(kind stepKind) []step {
	return slices.DeleteFunc(slices.Clone(u.steps), func(s step) bool { return s.kind != kind })
}

func (u *use) vote(classes ...ClassName) { u.votes = append(u.votes, classes...) }

// reader follows values through one function, in the order of its text.
type reader struct {
	program   *Program
	function  *project.Callable
	variables map[string]*use
	depth     int // of calls
}

func (g *Program) read(function *project.Callable, variables map[string]*use, depth int) {
	r := &reader{g, function, variables, depth}
	r.visitAll(function.Node.Body())
}

func (r *reader) visitAll(nodes []*pyast.Node) (uses []*use) {
	for _, n := range nodes {
		uses = append(uses, r.visit(n))
	}
	return uses
}

// visit records what a node does, and returns the use of its value. That is a new one for a value that is not followed.
func (r *reader) visit(n *pyast.Node) *use {
	switch {
	case n == nil:
	case n.Is(pyast.Name) && r.variables[n.ID()] != nil:
		return r.variables[n.ID()]
	case n.Is(pyast.Attribute):
		return r.visit(n.Value()).part(attribute(n.Attr()))
	case n.Is(pyast.Await):
		return r.visit(n.Value()).part(awaited)
	case n.Is(pyast.Subscript):
		return r.subscript(n)
	case n.Is(pyast.Call):
		return r.call(n)
	case n.Is(pyast.BoolOp):
		return r.visitAll(n.Values())[0]
	case n.Is(pyast.NamedExpr):
		value := r.visit(n.Value())
		r.bind(n.Target(), value)
		return value
	case n.Is(pyast.IfExp):
		uses := r.visitAll([]*pyast.Node{n.Test(), n.BodyExpr(), n.ElseExpr()})
		if n.BodyExpr().Is(pyast.Name) {
			return uses[1]
		}
		return uses[2]
	default:
		r.visitParts(n)
	}
	return &use{}
}

// visitParts handles the nodes whose own value, if they have one, is not followed.
func (r *reader) visitParts(n *pyast.Node) {
	switch n.Kind {
	case pyast.Assign:
		value := r.visit(n.Value())
		for _, target := range n.Targets() {
			r.bind(target, value)
		}
	case pyast.For, pyast.AsyncFor, pyast.Comprehension:
		item := anyItem
		if n.Is(pyast.AsyncFor) || n.IsAsync() {
			item = asyncItem
		}
		r.bind(n.Target(), r.visit(n.Iter()).part(item))
		r.visitAll(slices.Concat(n.Ifs(), n.Body(), n.OrElse()))
	case pyast.ListComp, pyast.SetComp, pyast.GeneratorExp, pyast.DictComp:
		r.visitAll(slices.Concat(n.Generators(), []*pyast.Node{n.Elt(), n.Key(), n.Value()}))
	case pyast.YieldFrom:
		r.visit(n.Value()).part(anyItem)
	case pyast.WithItem:
		manager := r.visit(n.ContextExpr())
		manager.part(attribute("__exit__"), called)
		r.bind(n.OptionalVars(), manager.part(attribute("__enter__"), called))
	case pyast.BinOp:
		r.operation(n.Left(), n.Op(), n.Right())
	case pyast.AugAssign:
		r.operation(n.Target(), n.Op(), n.Value())
	case pyast.Compare:
		r.comparison(n)
	default:
		for _, field := range n.Fields {
			r.visitAll(field.Nodes)
		}
	}
}

func (r *reader) bind(target *pyast.Node, value *use) {
	self := r.variables["self"]
	switch {
	case target.Is(pyast.Name):
		r.variables[target.ID()] = value
	case target.Is(pyast.Tuple, pyast.List):
		for i, item := range target.Elts() {
			r.bind(item, value.part(unpacked(i, len(target.Elts()))))
		}
	case target.Is(pyast.Attribute) && target.Value().ID() == "self" && self != nil:
		if field := attribute(target.Attr()); self.find(field) == nil {
			self.setPart(field, value)
		}
	case target.Is(pyast.Attribute):
		owner := r.visit(target.Value())
		owner.stored = append(owner.stored, target.Attr())
	case target.Is(pyast.Subscript):
		r.visit(target)
	}
}

func (r *reader) subscript(n *pyast.Node) *use {
	container, index := r.visit(n.Value()), n.Slice()
	if index.Is(pyast.Slice) {
		container.vote(strClass, listClass)
		r.visit(index.Lower()).vote(intClass, intClass)
		r.visit(index.Upper()).vote(intClass, intClass)
		return container
	}
	if key, ok := project.StringLiteral(index); ok {
		return container.part(step{kind: keyStep, name: key})
	}
	r.visit(index).vote(intClass, strClass)
	container.vote(listClass)
	if !index.Is(pyast.Constant, pyast.UnaryOp, pyast.BinOp) {
		container.vote(dictClass)
	}
	return container.part(anyItem)
}

func (r *reader) operation(left *pyast.Node, op pyast.Operator, right *pyast.Node) {
	uses := r.operands(left, right)
	_, isFormat := project.StringLiteral(left)
	switch {
	case op != pyast.Add && op != pyast.Mod:
		uses[0].vote(intClass, intClass, floatClass)
		uses[1].vote(intClass, intClass, floatClass)
	case op == pyast.Mod && isFormat:
		uses[1].vote(tupleClass) // "%s" % x unpacks a tuple
	}
}

func (r *reader) comparison(n *pyast.Node) {
	uses := r.operands(append([]*pyast.Node{n.Left()}, n.Comparators()...)...)
	switch n.FirstOp() {
	case pyast.In, pyast.NotIn:
		uses[1].vote(listClass, dictClass, setClass, strClass)
	case pyast.Lt, pyast.LtE, pyast.Gt, pyast.GtE:
		for _, u := range uses {
			u.vote(intClass, floatClass)
		}
	}
}

// operands visits the operands of one operator, and takes each to be like the constants among them.
func (r *reader) operands(operands ...*pyast.Node) []*use {
	var literals, globals []pyval.Value
	for _, operand := range operands {
		for _, n := range append([]*pyast.Node{operand}, operand.Elts()...) {
			if n.Is(pyast.Constant) {
				literals = append(literals, *n.Literal)
			}
			if !n.Is(pyast.Name) || n.ID() != strings.ToUpper(n.ID()) {
				continue
			}
			if constant, ok := global(r.function.Module, n.ID()).(project.Const); ok {
				globals = append(globals, constant.Value)
			}
		}
	}
	constants := slices.DeleteFunc(append(literals, globals...), func(v pyval.Value) bool {
		return !slices.Contains(scalarKinds, v.Kind)
	})
	uses := r.visitAll(operands)
	for _, u := range uses {
		u.constants = append(u.constants, constants...)
	}
	return uses
}

func (r *reader) call(n *pyast.Node) *use {
	callee, args, keywords := r.visit(n.Func()), r.visitAll(n.Args()), map[string]*use{}
	for _, keyword := range n.Keywords() {
		if value := r.visit(keyword.Value()); keyword.ArgName() != "" {
			keywords[keyword.ArgName()] = value
		}
	}
	if r.follow(n.Func(), args, keywords) {
		return &use{}
	}
	name := n.Func().LastName()
	switch {
	case len(args) == 0:
	case name == "enumerate":
		callee.part(called, anyItem).setItems(&use{}, args[0].part(anyItem))
	case name == "zip":
		var items []*use
		for _, arg := range args {
			items = append(items, arg.part(anyItem))
		}
		callee.part(called, anyItem).setItems(items...)
	case iterating[name] && len(args) == 1:
		callee.part(called).setPart(anyItem, args[0].part(anyItem))
		args[0].part(anyItem).vote(takesItems[name]...)
	case name == "issubclass" && len(args) == 2:
		args[0].required = append(args[0].required, anyClass)
		for _, base := range classesIn(r.function.Module, n.Args()[1]) {
			args[0].required = append(args[0].required, &Type{Kind: Subclass, Class: base, Weight: weightOfShape})
		}
	case reflected[name] != nil && (name != "replace" || globalName(n.Func()) != "" && len(args) == 1):
		args[0].required = append(args[0].required, reflected[name]...)
	case name == "isinstance" && len(args) == 2:
		args[0].vote(slices.Repeat(classesIn(r.function.Module, n.Args()[1]), 2)...)
	case (name == "getattr" || name == "hasattr") && len(args) > 1:
		if attr, ok := project.StringLiteral(n.Args()[1]); ok {
			return args[0].part(attribute(attr))
		}
	case name == "callable":
		args[0].part(called)
	}
	for _, arg := range args {
		arg.vote(takes[name]...)
	}
	return callee.part(called)
}

func (u *use) setItems(items ...*use) {
	for i, item := range items {
		u.setPart(unpacked(i, len(items)), item)
	}
}

// follow goes on into the function of the project that a call names, and reports whether there is one.
func (r *reader) follow(function *pyast.Node, args []*use, variables map[string]*use) bool {
	name := function.LastName()
	if name == "" || r.variables[name] != nil || r.depth >= mostCallDepth {
		return false
	}
	if function.Is(pyast.Attribute) {
		owner := function.Value()
		if !owner.Is(pyast.Name) || r.variables[owner.ID()] != nil && !isReceiver(owner.ID()) {
			return false // the call says something about its owner, whose class is what we are guessing
		}
	}
	callees := r.program.meanings(outermost(r.function), name)
	if len(callees) == 0 {
		return false
	}
	callee := callees[0]
	params := slices.DeleteFunc(callee.Node.Params(), func(p pyast.Param) bool {
		return callee.Class != nil && isReceiver(p.Name)
	})
	for i, param := range params {
		if i < len(args) && variables[param.Name] == nil {
			variables[param.Name] = args[i]
		}
		if arg := variables[param.Name]; arg != nil && param.Annotation != nil {
			arg.annotated = append(arg.annotated, &Type{Kind: Annotated, Callee: callee, Names: []string{param.Name}})
		}
	}
	if self := r.variables["self"]; self != nil && callee.Class != nil {
		variables["self"] = self
		if callee.Node.Name() == "__init__" {
			variables["self"] = &use{}
		}
	}
	r.program.read(callee, variables, r.depth+1)
	return true
}

func isReceiver(name string) bool { return name == "self" || name == "cls" }
