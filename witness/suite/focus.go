package suite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"asbefore/internal/python/pyast"
)

// This file rewrites a variant so that its last statement is an expression that shows one difference, and no other.

// focused returns such defs, the most readable first. Not all of them work.
func (p *program) focused(run pair, d difference) (sources []string) {
	raised := map[string]bool{}
	for _, a := range run {
		for _, o := range a.Observations {
			raised[o.Place] = raised[o.Place] || o.Outcome.Raises != ""
		}
	}
	body := p.def.Body()
	top, value := len(body), (*pyast.Node)(nil)
	switch d.Kind {
	case ofStatement:
		top = slices.Index(body, at(body, d.Place))
	case ofValue:
		if value = at(p.expressions, d.Place); value == nil {
			return nil
		}
		around := p.ancestors(value)
		top = slices.Index(body, around[len(around)-1])
	}
	if top < 0 {
		return nil
	}
	// A statement that raised is left out or, in case it had an effect, is kept from ending the test.
	var without, guarded string
	for _, statement := range body[:top] {
		if raised[place(statement)] {
			guarded += "try:\n" + indent(p.lines(statement), 4) + "except Exception:\n    pass\n"
		} else {
			without, guarded = without+p.lines(statement), guarded+p.lines(statement)
		}
	}
	for _, before := range slices.Compact([]string{without, guarded}) {
		for _, ending := range p.endings(d, top, value) {
			sources = append(sources, p.withBody(before+ending))
		}
	}
	return sources
}

func (p *program) endings(d difference, top int, value *pyast.Node) (all []string) {
	if d.Kind == ofStatement && d.view == "" {
		statement := p.def.Body()[top]
		if statement.Is(pyast.Assign, pyast.Expr) {
			all = append(all, p.text(statement.Value())+"\n", "type("+p.text(statement.Value())+").__name__\n")
		}
		return append(all, p.lines(statement)+"None\n")
	}
	for _, view := range views(d) {
		switch d.Kind {
		case ofVariable:
			all = append(all, view+"\n")
		case ofStatement:
			raised := p.fresh("raised")
			all = append(all, "try:\n"+indent(p.lines(p.def.Body()[top]), 4)+"except Exception as error:\n    "+raised+
				" = error\n"+strings.ReplaceAll(view, "$error", raised)+"\n")
		default:
			all = append(all, p.showing(value, d.Visit, view)...)
		}
	}
	return all
}

var attributeByKey = regexp.MustCompile(`vars\(([$\w]+)\)\['(\w+)'\]`)

// views returns expressions that may show a difference as a literal.
func views(d difference) (all []string) {
	if strings.Contains(d.view, " is ") {
		return []string{d.view}
	}
	for _, path := range slices.Compact([]string{d.view + d.rest, d.view}) {
		path = attributeByKey.ReplaceAllString(path, "$1.$2")
		all = append(all, path)
		for _, function := range []string{"list", "len", "repr", "str"} {
			all = append(all, function+"("+path+")")
		}
		all = append(all, "type("+path+").__name__")
		if holder, name, found := cutLast(path, "."); found && !strings.ContainsAny(name, "[)") {
			all = append(all, "hasattr("+holder+", '"+name+"')")
		}
	}
	return all
}

func cutLast(text, separator string) (before, after string, found bool) {
	if i := strings.LastIndex(text, separator); i >= 0 {
		return text[:i], text[i+len(separator):], true
	}
	return text, "", false
}

// showing returns endings that give a view of an expression's value, from the top-level statement that holds it.
func (p *program) showing(value *pyast.Node, visit int, view string) (all []string) {
	around := p.ancestors(value)
	top := around[len(around)-1]
	statement := around[slices.IndexFunc(around, func(n *pyast.Node) bool { return slices.Contains(p.statements, n) })]
	repeats := slices.ContainsFunc(around, func(n *pyast.Node) bool {
		return n.Is(pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef, pyast.For, pyast.AsyncFor, pyast.While)
	})
	seen := p.fresh("seen")
	shown, named := strings.ReplaceAll(view, "$", p.operand(value)), ""
	if strings.Count(view, "$") > 1 {
		named, shown = seen+" = "+p.text(value)+"\n", strings.ReplaceAll(view, "$", seen)
	}
	// rewritten returns the top-level statement after some splices within it.
	rewritten := func(splices ...splice) string {
		from, to := p.starts[firstLine(top)], p.starts[top.EndLine+1]
		source := p.with(splices...)
		lines := ""
		for line := range strings.Lines(source[from : len(source)-(len(p.source)-to)]) {
			lines += strings.TrimPrefix(line, "    ")
		}
		return lines
	}
	switch {
	case statement == top && len(top.Body()) == 0:
		return []string{named + shown + "\n"}
	case !repeats && len(statement.Body()) == 0:
		splices := one(p.replaceStatement(statement, named+seen+" = "+shown+"\n"))
		block := p.block(statement)
		for _, later := range block[slices.Index(block, statement)+1:] {
			splices = append(splices, p.replaceStatement(later, ""))
		}
		all = append(all, rewritten(splices...)+seen+"\n")
	}
	keep := p.fresh("keep")
	keeping := seen + " = []\ndef " + keep + "(value):\n    " + seen + ".append(" +
		strings.ReplaceAll(view, "$", "value") +
		")\n    return value\n"
	rest := p.def.Body()[slices.Index(p.def.Body(), top)+1:]
	if !top.Is(pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef) {
		rest = nil
	}
	return append(all, keeping+rewritten(p.replace(value, keep+"("+p.text(value)+")"))+p.lines(rest...)+
		seen+"["+strconv.Itoa(visit)+"]\n")
}
