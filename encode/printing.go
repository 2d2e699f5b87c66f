package encode

import (
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/assume"
)

// printText lowers print as the text that it writes, so that calls may be merged or split. That is a condition, since a
// print that fails has written some pieces and not others. It returns nil where the call stays an effect of its own.
func (l *operations) printText(args []Argument) Value {
	if !l.options.Conventions.Printed || l.forContract() {
		return nil
	}
	texts := map[string]Value{"sep": literal(" "), "end": literal("\n")}
	var values []Argument
	for _, arg := range args {
		t := l.typeOf(arg.value)
		switch {
		case texts[arg.Keyword] != nil && t.Kind == types.Str:
			texts[arg.Keyword] = arg.value
		case arg.IsPositional() && (t.IsFrozen() || l.objectsAreOrdinary()),
			arg.Stars == 1 && len(values) == 0 && l.fits(arg.value, parseGuards("list[str] | tuple[str]"), nil):
			values = append(values, arg)
		default:
			return nil
		}
	}
	if len(values) > 1 && values[0].IsStarred() || !l.trusts(TrustPrinting, Concession{Text: assume.PrintingSucceeds}) {
		return nil
	}
	outer := l.raise
	l.raise = &label{direct: func(Value) { l.stop() }}
	var pieces []Value
	for i, arg := range values {
		if i > 0 {
			pieces = append(pieces, texts["sep"])
		}
		if arg.IsStarred() {
			pieces = append(pieces, l.callMethod(texts["sep"], "join", arg.value))
		} else {
			pieces = append(pieces, l.convert('s', arg.value))
		}
	}
	l.raise = outer
	if l.st.dead {
		return Never
	}
	l.did.Prints, l.did.Writes = true, true
	l.emit(term.Write(l.st.world, l.box(l.concatenate(append(pieces, texts["end"]))).Term), false)
	return None
}
