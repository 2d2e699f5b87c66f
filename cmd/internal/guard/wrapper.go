package guard

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
	"asbefore/internal/result"
)

// wrapper writes the guard of one callable.
type wrapper struct {
	checker
	contract *contract.Contract
	callable *project.Callable
	received []argument
	summary  Summary
	// olds gives the variable that holds each operand of old(), by its Python.
	olds map[string]string
}

func (m *module) wrap(subject Subject, name string) *wrapper {
	c := subject.Contract.Callable
	w := &wrapper{
		checker: checker{module: m, function: quote(c.Name)}, contract: subject.Contract, callable: c,
		olds:    map[string]string{},
		summary: Summary{Name: name, Original: c.String(), Status: status(subject.Result)},
	}
	for _, param := range c.Node.Params() {
		w.params = append(w.params, param.Name)
	}
	w.received = w.arguments()
	requires, ensures := w.runnable("requires", w.contract.Requires), w.postconditions()
	w.comment(c.String() + ": " + w.summary.Status)
	if r := subject.Result; r != nil && r.Verdict == result.Proved {
		w.summary.Proved = true
		for _, assumption := range r.Proof.Assumptions {
			w.comment("Assumed: " + assumption)
		}
	}
	for _, text := range w.summary.Unchecked {
		w.comment("Not checked: " + text)
	}

	def, call := "def", m.original(c)+"("+w.forwarded()+")"
	if c.Node.Is(pyast.AsyncFunctionDef) && !c.Node.Scope.Generator {
		def, call = "async def", "await "+call
	}
	w.add("@%s(%s)", m.own("like"), m.original(c))
	w.block(fmt.Sprintf("%s %s(%s)", def, name, w.signature()), func() {
		w.admit(requires, call)
		w.finish(ensures, call)
	})
	return w
}

// arguments gives each parameter the domain that proofs give it.
func (w *wrapper) arguments() (all []argument) {
	c := w.callable
	for i, param := range c.Node.Params() {
		t, adopted := w.contract.Types[param.Name]
		if !adopted {
			t = c.Module.Annotation(param.Annotation)
		}
		a := argument{code: param.Name, place: param.Name}
		switch isFirst := i == 0 && c.Class != nil && param.Kind <= pyast.Positional; {
		case isFirst && (c.Binding == project.ClassMethod || c.Node.Name() == "__new__"):
			t = project.Type{}
		case isFirst && c.Binding != project.StaticMethod:
			t = project.Type{Kind: project.Instance, Class: c.Class}
		case has(t, func(t project.Type) bool { return t.Kind == project.Any && t.Name != "" }):
			w.uncheck(fmt.Sprintf("%s: %s", param.Name, t), "only builtin types and the project's classes are tested")
		}
		switch {
		case param.Kind == pyast.VarPositional && !admitsAll(t):
			t = project.Type{Kind: project.VarTuple, Args: []project.Type{t}}
		case param.Kind == pyast.VarKeyword && !admitsAll(t):
			t = project.Type{Kind: project.Dict, Args: []project.Type{{}, t}}
		case param.Default != nil:
			var isWithin bool
			t, isWithin = withDefault(t, c.Default(param.Name))
			if !isWithin {
				a.unless = w.defaultOf(param)
			}
		}
		a.Type = t
		all = append(all, a)
	}
	return all
}

func (w *wrapper) uncheck(what, why string) {
	w.summary.Unchecked = append(w.summary.Unchecked, fmt.Sprintf("`%s`: %s", what, why))
}

// defaultOf spells a parameter's default. All but a literal is the original's own object.
func (w *wrapper) defaultOf(param pyast.Param) string {
	if text := literal(param.Default); text != "" && len(w.callable.Patches()) == 0 {
		return text
	}
	return w.define(key{w.callable, param.Name}, "default_"+param.Name, func(name string) {
		original := w.original(w.callable)
		w.imports.add("%s = %s(%s, %s)", name, w.own("default"), original, quote(param.Name))
	})
}

// literal spells a scalar literal, perhaps negated, and gives "" for any other expression.
func literal(n *pyast.Node) string {
	sign := ""
	if n.Is(pyast.UnaryOp) && n.Op() == pyast.USub {
		sign, n = "-", n.Operand()
	}
	if !n.Is(pyast.Constant) || scalarKind(*n.Literal) == project.Any {
		return ""
	}
	if v := n.Literal; v.Kind == pyval.KindFloat && (math.IsInf(v.Float, 0) || math.IsNaN(v.Float)) {
		return "" // 1e999 would be printed as a call of float
	}
	return sign + n.Literal.String()
}

func (w *wrapper) signature() string {
	var parts []string
	params := w.callable.Node.Params()
	for i, param := range params {
		text, equals := param.Kind.Stars()+param.Name, "="
		if t := w.received[i].Type; param.Kind.Stars() == "" && !has(t, func(t project.Type) bool {
			return t.Kind == project.Any || t.Kind == project.Instance || t.Literals != nil
		}) {
			text, equals = text+": "+t.String(), " = "
		}
		if param.Default != nil {
			text += equals + w.defaultOf(param)
		}
		if param.Kind == pyast.KeywordOnly && (i == 0 || params[i-1].Kind < pyast.VarPositional) {
			parts = append(parts, "*")
		}
		parts = append(parts, text)
		if param.Kind == pyast.PositionalOnly && (i+1 == len(params) || params[i+1].Kind != pyast.PositionalOnly) {
			parts = append(parts, "/")
		}
	}
	return strings.Join(parts, ", ")
}

func (w *wrapper) forwarded() string {
	var parts []string
	for _, param := range w.callable.Node.Params() {
		if param.Kind == pyast.KeywordOnly {
			parts = append(parts, param.Name+"="+param.Name)
		} else {
			parts = append(parts, param.Kind.Stars()+param.Name)
		}
	}
	return strings.Join(parts, ", ")
}

// admit writes all that is checked before the call.
func (w *wrapper) admit(requires []*contract.Expr, call string) {
	aliasing := w.mayAlias(w.received)
	checks := func() {
		w.checkArguments(w.received, aliasing)
		w.checkClauses("requires", requires, "raise %s")
	}
	hasTypes := slices.ContainsFunc(w.received, func(a argument) bool { return !admitsAll(a.Type) })
	mayFail := aliasing || hasTypes || len(requires) > 0
	if !w.Fallback || !mayFail {
		checks()
		return
	}
	// The call stands outside the handler, so that its own exception is chained to nothing.
	w.add("%s = None", w.own("raised"))
	w.block("try", checks)
	w.block("except "+w.exported("GuardError")+" as "+w.own("error"), func() {
		w.add("%s = %s", w.own("raised"), w.own("error"))
	})
	w.block("if "+w.own("raised")+" is not None", func() {
		w.add("%s(%s)", w.own("warn"), w.own("raised"))
		w.add("return %s", call)
	})
}

// exported spells one of the module's public classes, which a parameter may hide.
func (w *wrapper) exported(class string) string {
	if !slices.Contains(w.params, class) {
		return class
	}
	return w.define(key{part: class}, class, func(name string) { w.imports.add("%s = %s", name, class) })
}

// finish writes the call, and all that is checked after it.
func (w *wrapper) finish(ensures []*contract.Expr, call string) {
	if len(ensures) == 0 {
		w.add("return %s", call)
		return
	}
	w.takeOlds(ensures)
	fail := "raise %s"
	if w.Fallback {
		fail = w.own("warn") + "(%s)"
	}
	run := func() { w.add("%s = %s", w.own("result"), call) }
	exceptional := slices.DeleteFunc(slices.Clone(ensures), func(e *contract.Expr) bool {
		return !slices.Contains(e.Names, contract.Raised)
	})
	if len(exceptional) == 0 {
		run()
	} else {
		w.block("try", run)
		w.block(fmt.Sprintf("except (%s, %s) as %s", w.py("Exception"), w.py("SystemExit"), w.own("raised")), func() {
			w.checkClauses("ensures", exceptional, fail)
			w.add("raise")
		})
		w.add("%s = None", w.own("raised"))
	}
	w.checkClauses("ensures", ensures, fail)
	w.add("return %s", w.own("result"))
}
