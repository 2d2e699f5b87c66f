package guard

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyval"
)

// checker writes one function that tests values against types.
type checker struct {
	*module
	lines
	// function is the code that gives the name of the guarded callable.
	function string
	params   []string
}

// argument is a value to check: an argument, or a part of one.
type argument struct {
	project.Type
	code  string // that gives it
	place string // as a message names it
	loops int    // how many stand around it
	// unless is the code of an object that needs no check: a default, which is always in the domain.
	unless string
}

func (c *checker) py(builtin string) string { return c.builtin(builtin, c.params) }

// part is a value within another. Unless loop is "", it is the variable of that for clause.
type part struct {
	argument
	loop string
}

// parts returns what a container holds, where that is not just anything.
func (c *checker) parts(a argument) (all []part) {
	item, index := c.own(fmt.Sprint("item", a.loops)), string(rune('i'+a.loops))
	each := func(t project.Type, source, place string) {
		all = append(all, part{
			argument{Type: t, code: item, place: place, loops: a.loops + 1}, "for " + item + " in " + source,
		})
	}
	switch a.Kind {
	case project.List, project.VarTuple:
		each(a.Args[0], a.code, a.place+"["+index+"]")
	case project.Set, project.FrozenSet:
		each(a.Args[0], a.code, "an item of "+a.place)
	case project.Dict:
		each(a.Args[0], a.code, "a key of "+a.place)
		each(a.Args[1], a.code+".values()", a.place+"[key]")
	case project.FixedTuple:
		for i, t := range a.Args {
			at := fmt.Sprintf("[%d]", i)
			all = append(all, part{argument: argument{Type: t, code: a.code + at, place: a.place + at, loops: a.loops}})
		}
	}
	return slices.DeleteFunc(all, func(p part) bool { return admitsAll(p.Type) })
}

// outside returns tests of which one holds if a value is outside a type that is no union, whatever it holds.
func (c *checker) outside(a argument) []string {
	class := c.py("type") + "(" + a.code + ")"
	switch a.Kind {
	case project.None:
		return []string{a.code + " is not None"}
	case project.Instance:
		test := class + " is not " + c.class(a.Class)
		if subclasses := c.subclasses(a.Class); subclasses != "" {
			test = fmt.Sprintf("%s and not (%s(%s, %s) and %s(%s) in %s)", test, c.py("issubclass"), class,
				c.class(a.Class), c.own("name"), a.code, subclasses)
		}
		return []string{test}
	}
	tests := []string{class + " is not " + c.py(classNames[a.Kind])}
	if a.Kind == project.FixedTuple {
		tests = append(tests, fmt.Sprintf("%s(%s) != %d", c.py("len"), a.code, len(a.Args)))
	}
	if a.Literals != nil {
		tests = append(tests, a.code+" not in "+pyval.Tuple(a.Literals...).String())
	}
	return tests
}

// subclasses spells the set of the names of a class's subclasses in the project.
// By comparing names, a guard need not import their modules.
func (c *checker) subclasses(class *project.Class) string {
	var names []string
	for _, sub := range class.Subclasses() {
		names = append(names, quote(sub.Module.Name+"."+sub.Name))
	}
	if names == nil {
		return ""
	}
	return c.define(key{class, "subclasses"}, "subclasses_of_"+class.Name, func(name string) {
		c.imports.add("%s = {%s}", name, strings.Join(names, ", "))
	})
}

// misfit returns one expression that holds if a value, or anything in it, is outside its type.
func (c *checker) misfit(a argument) string {
	if a.Kind != project.Union {
		return strings.Join(c.misfits(a), " or ")
	}
	var tests []string
	for _, member := range a.Args {
		ways := c.misfits(a.as(member))
		test := strings.Join(ways, " or ")
		if len(ways) > 1 {
			test = "(" + test + ")"
		}
		tests = append(tests, test)
	}
	return strings.Join(tests, " and ")
}

// misfits returns tests of which one holds if a value, or anything in it, is outside a type that is no union.
func (c *checker) misfits(a argument) []string {
	tests := c.outside(a)
	for _, p := range c.parts(a) {
		if test := c.misfit(p.argument); p.loop == "" {
			tests = append(tests, test)
		} else {
			tests = append(tests, fmt.Sprintf("%s(%s %s)", c.py("any"), test, p.loop))
		}
	}
	return tests
}

func (a argument) as(t project.Type) argument {
	a.Type = t
	return a
}

// checkType writes statements that raise if a value is outside its type. Only a union needs more than plain loops.
func (c *checker) checkType(a argument) {
	fail := func() {
		c.add("raise %s(%s, %s, %s, %s)", c.own("mistyped"), c.function, quote(a.place), quote(a.String()), a.code)
	}
	switch sole, isOptional := optional(a.Type); {
	case a.Kind != project.Union:
		c.block("if "+strings.Join(c.outside(a), " or "), fail)
		for _, p := range c.parts(a) {
			c.block(p.loop, func() { c.checkType(p.argument) })
		}
	case isOptional && len(sole.Args) > 0:
		c.block("if "+a.code+" is not None", func() { c.checkType(a.as(sole)) })
	default:
		c.block("if "+c.misfit(a), fail)
	}
}

func (c *checker) unlessExempt(a argument, body func()) {
	if a.unless == "" {
		body()
	} else {
		c.block("if "+a.code+" is not "+a.unless, body)
	}
}

func hasFields(t project.Type) bool { return t.Kind == project.Instance && len(fieldsOf(t.Class)) > 0 }

// containers counts the mutable builtins that a value may be or hold, up to the two that it takes for aliasing.
func containers(t project.Type) (count int) {
	for _, arg := range t.Args {
		switch inner := containers(arg); t.Kind {
		case project.Any:
		case project.Union:
			count = max(count, inner)
		case project.FixedTuple:
			count += inner
		default:
			count += 2 * inner
		}
	}
	if isContainer(t) {
		count++
	}
	if hasFields(t) {
		count = 2
	}
	return min(count, 2)
}

// mayAlias reports whether aliasing is to be checked, and the arguments' types leave room for it.
func (c *checker) mayAlias(arguments []argument) bool {
	count := 0
	for _, a := range arguments {
		own := containers(a.Type)
		if admitsAll(a.Type) || slices.ContainsFunc(members(a.Type), isMutableInstance) {
			own = max(own, 1)
		}
		count += own
	}
	return !c.AllowAliasing && count > 1
}

// checkArguments writes the checks of types and, if asked, of aliasing.
func (c *checker) checkArguments(arguments []argument, aliasing bool) {
	for _, a := range arguments {
		if !admitsAll(a.Type) {
			c.unlessExempt(a, func() { c.checkType(a) })
		}
	}
	records := slices.ContainsFunc(arguments, func(a argument) bool {
		return !admitsAll(a.Type) && has(a.Type, hasFields)
	})
	if aliasing || records {
		c.add("%s = {}", c.own("seen"))
	}
	if records {
		c.add("%s = []", c.own("pending"))
	}
	for _, a := range arguments {
		if admitsAll(a.Type) {
			if aliasing {
				c.block(fmt.Sprintf("if %s(%s) in %s", c.py("type"), a.code, c.own("MUTABLE")), func() { c.claim(a) })
			}
			continue
		}
		claimed := aliasing && slices.ContainsFunc(members(a.Type), isMutableInstance)
		if claimed || needsVisit(a.Type, aliasing) {
			c.unlessExempt(a, func() { c.visit(a, aliasing, claimed) })
		}
	}
	if records {
		c.add("%s(%s, %s, %s)", c.own("check_fields"), c.function, c.own("pending"), c.own("seen"))
	}
}

func (c *checker) claim(a argument) {
	c.add("%s(%s, %s, %s, %s)", c.own("claim"), c.function, quote(a.place), a.code, c.own("seen"))
}

// needsVisit reports whether visit has anything to do in a value.
func needsVisit(t project.Type, aliasing bool) bool {
	if admitsAll(t) {
		return false
	}
	inPart := slices.ContainsFunc(t.Args, func(arg project.Type) bool { return needsVisit(arg, aliasing) })
	return hasFields(t) || aliasing && isContainer(t) || inPart
}

// visit goes through a value whose type has been checked. It queues each instance that has fields and,
// if aliasing is set, claims each mutable container.
// With instances, it claims the value itself if that is a mutable one.
func (c *checker) visit(a argument, aliasing, instances bool) {
	opening := "if "
	for _, member := range members(a.Type) {
		claimed := aliasing && isContainer(member) || instances && isMutableInstance(member)
		if !claimed && !needsVisit(member, aliasing) {
			continue
		}
		header := ""
		if _, isOptional := optional(a.Type); isOptional {
			header = "if " + a.code + " is not None"
		} else if a.Kind == project.Union {
			header, opening = opening+"not ("+c.misfit(a.as(member))+")", "elif "
		}
		c.block(header, func() {
			if claimed {
				c.claim(a)
			}
			if hasFields(member) {
				c.add("%s.append((%s, %s))", c.own("pending"), c.fieldChecker(member.Class), a.code)
			}
			for _, p := range c.parts(a.as(member)) {
				if needsVisit(p.Type, aliasing) {
					c.block(p.loop, func() { c.visit(p.argument, aliasing, false) })
				}
			}
		})
	}
}

// fieldChecker names the function that checks the fields of one instance.
func (m *module) fieldChecker(class *project.Class) string {
	return m.define(key{class, "fields"}, "fields_of_"+class.Name, func(name string) {
		c := &checker{module: m, function: m.own("function")}
		params := []string{c.function, m.own("value"), m.own("pending"), m.own("seen")}
		c.block(fmt.Sprintf("def %s(%s)", name, strings.Join(params, ", ")), func() {
			if len(class.Fields) > 0 && len(class.Subclasses()) > 0 {
				c.block(fmt.Sprintf("if %s(%s) is not %s", c.py("type"), m.own("value"), m.class(class)), func() {
					c.add("return  # a subclass may declare other types")
				})
			}
			for _, field := range fieldsOf(class) {
				c.checkField(class, field)
			}
		})
		m.helpers.add("\n\n%s", strings.TrimSpace(c.String()))
	})
}

func (c *checker) checkField(class *project.Class, field project.Field) {
	a := argument{Type: field.Type, code: c.own("field"), place: class.Name + "." + field.Name, unless: c.own("UNSET")}
	if field.Default != nil {
		var holdsDefault bool
		a.Type, holdsDefault = withDefault(a.Type, field.Default)
		if !holdsDefault {
			a.unless += fmt.Sprintf(" and %s is not %s(%s, %s)", a.code, c.own("field_default"), c.class(class),
				quote(field.Name))
		}
	}
	c.add("%s = %s(%s, %s, %s)", a.code, c.py("getattr"), c.own("value"), quote(field.Name), c.own("UNSET"))
	c.unlessExempt(a, func() {
		c.checkType(a)
		if needsVisit(a.Type, !c.AllowAliasing) {
			c.visit(a, !c.AllowAliasing, false)
		}
	})
}
