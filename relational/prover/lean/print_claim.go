package lean

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// side is a machine, and the namespace that holds it.
type side struct {
	name string
	*ir.Machine
}

// state prints the machine at a point, given the texts of the point's variables.
func (s side) state(point *ir.Point, values ...string) string {
	if point.IsEnd() {
		return apply("State.finished", append([]string{fmt.Sprint(point == s.Raise())}, values...)...)
	}
	return apply("State.running", apply(fmt.Sprintf("%s.Point.at%d", s.name, point.Index), values...))
}

// stateAt prints the machine at a point, with the point's own variables.
func (s side) stateAt(point *ir.Point) string {
	return s.state(point, strings.Fields(arguments(point.Vars))...)
}

func (s side) step() string { return "(" + s.name + ".step" + arguments(s.Func.Inputs) + ")" }

// addMachine declares a machine's points, what happens from each, and its step.
func (f *file) addMachine(s side) {
	for _, defined := range s.Func.Defined {
		f.define(defined)
	}
	points := slices.DeleteFunc(slices.Clone(s.Points), (*ir.Point).IsEnd)
	var constructors, cases string
	for _, point := range points {
		f.declare(point.Terms()...)
		constructors += fmt.Sprintf("\n  | at%d%s", point.Index, parameters(point.Vars))
		cases += fmt.Sprintf("\n  | .at%d%s => %s.from%[1]d%[4]s%[2]s",
			point.Index, arguments(point.Vars), s.name, arguments(s.Func.Inputs))
	}
	f.add("%s\ninductive %s.Point where%s", comment(s.Func.Name), s.name, constructors)
	for _, point := range points {
		f.add("-- line %d\ndef %s.from%d%s : State %[2]s.Point :=\n  %[5]s", point.Pos.Line, s.name, point.Index,
			parameters(slices.Concat(s.Func.Inputs, point.Vars)), strings.Join(s.choices(point), "\n  "))
	}
	f.add("def %s.step%s : %[1]s.Point → State %[1]s.Point%[3]s", s.name, parameters(s.Func.Inputs), cases)
}

// choices prints the edge that a step takes, and what it passes along it.
func (s side) choices(point *ir.Point) []string {
	lines, texts := scope{}.lets(point.Terms()...)
	lines = append(lines, "let next : Int := "+texts[1]+";")
	lines = append(lines, fmt.Sprintf("bif not %s then State.excluded else", texts[0]))
	args := texts[2:]
	for i, edge := range point.Edges {
		line := s.state(edge.To, args[:len(edge.Args)]...)
		args = args[len(edge.Args):]
		if i < len(point.Edges)-1 {
			line = fmt.Sprintf("bif eq next %d then %s else", edge.To.Index, line)
		}
		lines = append(lines, line)
	}
	return lines
}

// addClaim states the theorem, for any meaning of the sidecar's predicates.
func (f *file) addClaim(old, next side) {
	f.addMachine(old)
	f.addMachine(next)
	f.add("def Claim : Prop := %sAgree %s %s %s %s",
		forall(entryVars(old, next)), old.step(), next.step(), old.stateAt(old.Entry()), next.stateAt(next.Entry()))
}

func entryVars(old, next side) []*term.Term {
	return distinct(old.Func.Inputs, next.Func.Inputs, old.Entry().Vars, next.Entry().Vars)
}

func distinct(lists ...[]*term.Term) (vars []*term.Term) {
	for _, v := range slices.Concat(lists...) {
		if !slices.Contains(vars, v) {
			vars = append(vars, v)
		}
	}
	return vars
}

func forall(vars []*term.Term) string {
	if len(vars) == 0 {
		return ""
	}
	return "∀" + parameters(vars) + ",\n  "
}
