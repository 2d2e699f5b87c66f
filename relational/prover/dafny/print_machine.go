package dafny

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// side prints one machine into its own part of the program.
type side struct {
	*Program
	module, tag string
	machine     *ir.Machine
}

func (s side) qualified(name string) string { return name + s.tag }

func (s side) label(point *ir.Point) string { return fmt.Sprintf("At%d%s", point.Index, s.tag) }

func (s side) field(point *ir.Point, v *term.Term) string {
	return fmt.Sprintf("at%d_%s", point.Index, v.Name)
}

// mostBranches is how many choices and conjunctions a step may have and still be printed as one function.
const mostBranches = 6

// isChecked reports whether Dafny proves something of the term where a function's body has it:
// that a call reads no more than its caller, or that a divisor is not 0.
func isChecked(t *term.Term) bool {
	switch t.Op {
	case term.OpCall, term.OpMul, term.OpDiv, term.OpMod, term.OpUnbox,
		term.OpAt, term.OpSlice, term.OpUpdate, term.OpGet, term.OpForall:
		return true
	}
	return t.Symbol() != "" || t.Op == term.OpObject && t.Sort == term.WorldSort
}

// addStep prints what happens from a point as a function. Wrap turns an Outcome into its result.
//
// Dafny 2.3 checks a function's calls along every path through its body, which a long step cannot afford.
// So such a step is two functions: one makes the calls and has no branch, and one chooses and makes no call.
func (s side) addStep(name, title string, point *ir.Point, result, wrap string) {
	declare := func(name, title, params string, lines []string) {
		const function = "%s\nfunction %s(%s): %s\n{\n  %s\n}"
		s.add(s.module, name, fmt.Sprintf(function, comment(title), name, params, result, strings.Join(lines, "\n  ")))
	}
	params := parameters(slices.Concat(s.machine.Func.Inputs, point.Vars))
	isStraight := func(t *term.Term) bool { return t.Op != term.OpIte && t.Op != term.OpAnd }
	branches := slices.DeleteFunc(term.Subterms(point.Terms()...), isStraight)
	if len(branches) <= mostBranches {
		declare(name, title, params, s.choices(point, wrap, nil))
		return
	}
	_, computed := above(point.Terms(), func(t *term.Term) bool { return t.Op == term.OpVar || isChecked(t) })
	given, takes := map[*term.Term]string{}, make([]string, len(computed))
	for i, t := range computed {
		given[t] = fmt.Sprint("c", i)
		takes[i] = given[t] + ": " + sorts[t.Sort]
	}
	lines, texts := s.lets(layout{flat: true}, computed...)
	declare(name, title, params, append(lines, fmt.Sprintf("Choose%s(%s)", name, strings.Join(texts, ",\n    "))))
	declare("Choose"+name, "Which way "+name+" goes.", strings.Join(takes, ", "), s.choices(point, wrap, given))
}

// choices prints the edge that a step takes, and what it passes along it.
func (s side) choices(point *ir.Point, wrap string, given map[*term.Term]string) []string {
	lines, texts := s.lets(layout{given: given}, point.Terms()...)
	lines = append(lines, fmt.Sprintf("if !%s then "+wrap+" else", texts[0], "Excluded"))
	args := texts[2:]
	for i, edge := range point.Edges {
		list := strings.Join(args[:len(edge.Args)], ", ")
		args = args[len(edge.Args):]
		result := strings.TrimSuffix(s.label(edge.To)+"("+list+")", "()")
		if edge.To.IsEnd() {
			result = fmt.Sprintf(wrap, fmt.Sprintf("Finished(%t, %s)", edge.To == s.machine.Raise(), list))
		}
		if i < len(point.Edges)-1 {
			result = fmt.Sprintf("if %s == %d then %s else", texts[1], edge.To.Index, result)
		}
		lines = append(lines, result)
	}
	return lines
}

func (s side) addCall() {
	s.addStep("Call"+s.tag, s.machine.Func.Name, s.machine.Entry(), "Outcome", "%s")
}

func (s side) addMachine() {
	inputs, given := parameters(s.machine.Func.Inputs), arguments(s.machine.Func.Inputs)
	states, body := []string{fmt.Sprintf("Done%s(outcome: Outcome)", s.tag)}, ""
	for _, point := range s.machine.Points {
		if point.IsEnd() {
			continue
		}
		fields := make([]string, len(point.Vars))
		for i, v := range point.Vars {
			fields[i] = s.field(point, v) + ": " + sorts[v.Sort]
		}
		states = append(states, strings.TrimSuffix(s.label(point)+"("+strings.Join(fields, ", ")+")", "()"))
		name, passed := fmt.Sprintf("From%d%s", point.Index, s.tag), []string{given}
		for _, v := range point.Vars {
			passed = append(passed, "s."+s.field(point, v))
		}
		s.addStep(name, fmt.Sprint("line ", point.Pos.Line), point, "State"+s.tag, "Done"+s.tag+"(%s)")
		body += fmt.Sprintf("if s.%s? then %s(%s) else\n  ", s.label(point), name, strings.Join(passed, ", "))
	}
	fill := strings.NewReplacer("$T", s.tag, "$INPUTS", inputs, "$GIVEN", given).Replace
	constructors := strings.Join(states, "\n  | ")
	s.add(s.module, "State"+s.tag,
		fmt.Sprintf("%s\ndatatype State%s =\n  %s", comment(s.machine.Func.Name), s.tag, constructors))
	s.add(s.module, "Step"+s.tag, fill("function Step$T($INPUTS, s: State$T): State$T\n{\n  ")+body+"s\n}")
	const run = "if s.Done$T? then s.outcome else if fuel == 0 then Running " +
		"else Run$T(fuel - 1, $GIVEN, Step$T($GIVEN, s))"
	s.add(s.module, "Run"+s.tag, fill(`function {:opaque} Run$T(fuel: nat, $INPUTS, s: State$T): Outcome
  decreases fuel
{ `+run+` }`))
	s.add(s.module, "Unfold"+s.tag, fill(`lemma {:induction false} Unfold$T(fuel: nat, $INPUTS, s: State$T)
  ensures Run$T(fuel, $GIVEN, s) == `+run+`
{ reveal Run$T(); }`))
}

// unpack binds a point's variables from a state that is there.
func (s side) unpack(point *ir.Point, state string) (bindings []string) {
	for i, v := range point.Vars {
		field := s.field(point, v)
		if point.IsEnd() {
			field = []string{"outcome.world", "outcome.value"}[i]
		}
		bindings = append(bindings, fmt.Sprintf("var %s: %s := %s.%s;", variable(v), sorts[v.Sort], state, field))
	}
	return bindings
}

// isAt tests whether a state is at a point.
func (s side) isAt(point *ir.Point, state string) string {
	if !point.IsEnd() {
		return state + "." + s.label(point) + "?"
	}
	const hasEnded = "%[1]s.Done%[2]s? && %[1]s.outcome.Finished? && %[1]s.outcome.raises == %[3]t"
	return fmt.Sprintf(hasEnded, state, s.tag, point == s.machine.Raise())
}
