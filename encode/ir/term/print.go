package term

import (
	"fmt"
	"strings"
)

func (t *Term) String() string { return t.Format(func(*Term) string { return "" }) }

// Format prints the term, using any name that named gives for a subterm.
func (t *Term) Format(named func(*Term) string) string {
	a := make([]string, len(t.Args))
	for i, arg := range t.Args {
		a[i] = named(arg)
		if a[i] == "" {
			a[i] = arg.Format(named)
		}
	}
	list := strings.Join(a, ", ")
	switch t.Op {
	case OpVar, OpBool:
		return t.Name
	case OpInt:
		return t.Int.String()
	case OpSum:
		return "(" + t.FormatSum(a) + ")"
	case OpAnd:
		return "(" + strings.Join(a, " && ") + ")"
	case OpConcat:
		return "(" + strings.Join(a, " ++ ") + ")"
	case OpDiv:
		return fmt.Sprintf("(%s / %s)", a[0], t.Int)
	case OpMod:
		return fmt.Sprintf("(%s %% %s)", a[0], t.Int)
	case OpBox:
		if value, ok := t.Python(); ok {
			return value.String()
		}
		return fmt.Sprintf("%s(%s)", t.Tag, list)
	case OpIs:
		return fmt.Sprintf("(%s is %s)", list, t.Tag)
	case OpUnbox:
		return fmt.Sprintf("(%s as %s)", list, t.Tag)
	case OpObject:
		return "<" + t.Name + ">"
	case OpDisplay:
		return "[" + list + "]"
	case OpCall:
		return t.Name + "(" + list + ")"
	case OpPure, OpEffect:
		return "`" + t.Name + "`(" + list + ")"
	case OpFails:
		return "fails `" + t.Name + "`(" + list + ")"
	case OpError:
		return t.Lineage()[0] + "(" + list + ")"
	case OpIsA:
		return fmt.Sprintf("(%s isa %s)", list, t.Name)
	case OpForall:
		n := t.Int.Int64()
		return fmt.Sprintf("(forall %s :: %s)", strings.Join(a[:n], ", "), a[n])
	}
	return Fill(forms[t.Op], a)
}

var forms = map[Op]string{
	OpNot: "!$0", OpIte: "($0 ? $1 : $2)", OpEq: "($0 == $1)", OpNonNeg: "($0 >= 0)", OpMul: "($0 * $1)",
	OpLen: "|$0|", OpAt: "$0[$1]", OpSlice: "$0[$1:$2]", OpUpdate: "$0[$1 := $2]",
	OpNoKeys: "{}", OpPut: "$0{$1 := $2}", OpHas: "($1 in $0)", OpGet: "$0{$1}",
	OpRaised: "raised($0)", OpResult: "result($0)", OpSilent: "silent($0)", OpKnown: "known($0)",
}

// Fill puts args in the places $0, $1 and $2 of a printed form.
func Fill(form string, args []string) string {
	var pairs []string
	for i, arg := range args {
		pairs = append(pairs, fmt.Sprintf("$%d", i), arg)
	}
	return strings.NewReplacer(pairs...).Replace(form)
}

// FormatSum prints a Sum in infix form, given the text of its atoms.
func (t *Term) FormatSum(atoms []string) string {
	var plus, minus []string
	add := func(sign int, text string) {
		if sign > 0 {
			plus = append(plus, text)
		} else if sign < 0 {
			minus = append(minus, text)
		}
	}
	for i, coef := range t.Coefs {
		if coef.CmpAbs(one) == 0 {
			add(coef.Sign(), atoms[i])
		} else {
			add(coef.Sign(), strings.TrimPrefix(coef.String(), "-")+" * "+atoms[i])
		}
	}
	add(t.Int.Sign(), strings.TrimPrefix(t.Int.String(), "-"))
	if len(plus) == 0 {
		plus = []string{"0"}
	}
	return strings.Join(append([]string{strings.Join(plus, " + ")}, minus...), " - ")
}
