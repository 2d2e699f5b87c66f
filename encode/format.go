package encode

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyval"
)

// f-strings, % and str.format all come down to convert and format. So the three ways to write a text give one term.

// convert is str, repr or ascii, by the letter of the conversion.
func (l *operations) convert(letter rune, v Value) Value {
	function := map[rune]string{'s': "str", 'r': "repr", 'a': "ascii"}[letter]
	if l.message && (letter != 's' || l.typeOf(v).Kind != types.Str) {
		return l.messageText(function, v)
	}
	return l.cases(v, func(v Value) Value {
		function := function // each member of a union has its own
		switch t := l.typeOf(v); {
		case t.Kind == types.Str && letter == 's':
			return v
		case t.Is(types.None, types.Bool, types.Int):
			return l.callModel("spell", v)
		case t.Kind == types.Float || t.IsFrozen() && !t.Is(types.Str, types.Bytes) && letter == 's':
			function = "repr"
		}
		if result := l.applyModel(pyop.Function(function), positional(v)); result != nil {
			return result
		}
		return l.show(pyop.Function(function).Of(1), v)
	})
}

// messageText is the text of a value in an exception's message. Showing the value is assumed to do nothing else.
func (l *operations) messageText(how string, v Value) Value {
	l.reliesOn(AssumeMessages)
	return text(term.Unbox(term.TagStr, unknownMessage(how, l.st.world, l.textSource(v))))
}

// textSource returns a term that determines a value's text. Unlike box, it lets nothing escape.
func (l *operations) textSource(v Value) *term.Term {
	v = l.resolve(v)
	var parts []*term.Term
	if r, ok := l.holder(v); ok {
		return unknownMessage(string(l.st.objects[r].typ.Kind), l.st.objects[r].fields...)
	}
	switch v := v.(type) {
	case Scalar:
		return v.Term
	case static:
		return l.object(v.of)
	case compound:
		for _, item := range v.items {
			parts = append(parts, l.textSource(item))
		}
		return unknownMessage(string(v.kind)+v.name, parts...)
	}
	return l.box(v).Term
}

var (
	idleZero = regexp.MustCompile(`^0\.\d+[efg]$`) // padding with zeros, to no width
	intSpec  = regexp.MustCompile(`^(0?)([1-9]\d{0,3})?d?$`)
	strSpec  = regexp.MustCompile(`^(?:([ -z|~]?)([<>]))?([1-9]\d{0,3})?s?$`)
)

// format is the builtin of that name.
func (l *operations) format(v, spec Value) Value {
	how, constant := StringOf(spec)
	if constant && how == "" && l.message && l.typeOf(v).Kind != types.Str {
		return l.messageText("format", v)
	}
	return l.cases(v, func(v Value) Value {
		t := l.typeOf(v)
		padded := func(v Value, method, width string, fill ...Value) Value {
			if n, err := strconv.Atoi(width); err == nil {
				return l.callMethod(v, method, slices.Concat([]Value{Int(term.Int(int64(n)))}, fill)...)
			}
			return v
		}
		if m := intSpec.FindStringSubmatch(how); constant && m != nil && t.Kind == types.Int {
			return padded(l.convert('s', v), map[string]string{"": "rjust", "0": "zfill"}[m[1]], m[2])
		}
		if m := strSpec.FindStringSubmatch(how); constant && m != nil && t.Kind == types.Str {
			fill, method := literal((m[1] + " ")[:1]), "ljust"
			if m[2] == ">" {
				method = "rjust"
			}
			return padded(v, method, m[3], fill)
		}
		if constant && how == "" && (t.IsFrozen() || l.objectsAreOrdinary()) {
			return l.convert('s', v)
		}
		if constant && idleZero.MatchString(how) && t.Is(types.Int, types.Float) {
			return l.format(v, literal(how[1:]))
		}
		if result := l.applyModel(pyop.Function("format"), positional(v, spec)); result != nil {
			return result
		}
		return l.show(pyop.Function("format").Of(2), v, spec)
	})
}

var codePoints = pyop.Function("tuple").Then("(map(ord, str.__str__(a0)))")

// asText returns the characters of a str, or of what formatting an object gave, which may be of a subclass.
func (l *operations) asText(v Value) Scalar {
	if s := l.box(v); s.Type.Kind != types.Str {
		l.reliesOn(AssumeAnnotations)
		return text(term.Pure(codePoints, term.SeqSort, s.Term))
	}
	return l.box(v)
}

func (l *operations) concatenate(pieces []Value) Value {
	seqs := make([]*term.Term, len(pieces))
	for i, piece := range pieces {
		seqs[i] = payload(l.asText(piece))
	}
	return text(term.Concat(seqs...))
}

// formatField formats one replacement field. A letter above 0 is its conversion.
func (l *operations) formatField(v Value, letter rune, spec Value) Value {
	if letter > 0 {
		v = l.convert(letter, v)
	}
	return l.format(v, spec) // a subclass of str may have a __format__ of its own
}

// piece is literal text, or a value with how to show it.
type piece struct {
	text   string
	value  Value
	letter rune
	spec   string
	// percent marks a conversion by %, which takes the characters of the result as they are.
	percent bool
}

// render shows the pieces of a template. It returns nil if Python might hand back its last field, of a subclass of str
// as it is.
func (l *operations) render(pieces []piece) Value {
	hasText := slices.ContainsFunc(pieces, func(p piece) bool { return p.text != "" })
	last := len(pieces) - 1
	endsInObject := last >= 0 && pieces[last].value != nil && !l.typeOf(pieces[last].value).IsFrozen()
	if endsInObject && !hasText && !l.message && !l.objectsAreOrdinary() {
		return nil
	}
	shown := make([]Value, len(pieces))
	for i, p := range pieces {
		shown[i] = literal(p.text)
		switch {
		case p.percent:
			shown[i] = l.format(l.asText(l.convert(p.letter, p.value)), literal(p.spec))
		case p.letter == 'c':
			l.when(term.Not(term.Eq(l.size(p.value), term.Int(1))), func() { l.raiseBuiltin("TypeError", "%c") })
			shown[i] = p.value
		case p.value != nil:
			shown[i] = l.formatField(p.value, p.letter, literal(p.spec))
		}
	}
	return l.concatenate(shown)
}

// loneField matches a template that shows one object.
var loneField = regexp.MustCompile(`^([^%]|%%)*%[sr]([^%]|%%)*$`)

var percentField = regexp.MustCompile(`(?s)%%|%([-0]?)([1-9]\d{0,3})?(\.\d{1,2})?([a-zX])|[^%]+|%`)

// percentFormat is template % operand. It returns nil where that is no concatenation of simple fields.
func (l *operations) percentFormat(template, operand Value) Value {
	source, ok := StringOf(template)
	if !ok {
		return nil
	}
	hasField := strings.Contains(strings.ReplaceAll(source, "%%", ""), "%")
	args := []Value{operand}
	if whole, isCompound := operand.(compound); isCompound && whole.isTuple() {
		args = whole.items
	} else if t := l.typeOf(operand); !hasField || t.Is(types.Tuple, types.Dict) ||
		className(t) == "" && (!loneField.MatchString(source) || !l.fillsOneField(t)) {
		return l.percentMessage(source, operand)
	}
	var pieces []piece
	for _, m := range percentField.FindAllStringSubmatch(source, -1) {
		switch {
		case m[0] == "%%" || m[0][0] != '%':
			pieces = append(pieces, piece{text: strings.Replace(m[0], "%%", "%", 1)})
			continue
		case m[0] == "%" || len(args) == 0:
			return nil
		}
		p, ok := percentPiece(args[0], l.typeOf(args[0]), m[1], m[2], m[3], m[4])
		if !ok || p.letter == 'c' && l.messages { // from 3.14, its error tells of the text, and from 3.15 of its place
			return l.percentMessage(source, operand)
		}
		pieces, args = append(pieces, p), args[1:]
	}
	if len(args) > 0 {
		return nil
	}
	return l.render(pieces)
}

// percentPiece restates a % field as a format spec, where the two agree for the type.
func percentPiece(v Value, t *types.Type, flag, width, precision, letter string) (piece, bool) {
	align := map[string]string{"-": "<", "0": "0"}[flag]
	if width == "" {
		align = ""
	}
	switch {
	case strings.ContainsAny(letter, "sra") && precision == "" && flag != "0":
		if width != "" && flag == "" {
			align = ">"
		}
		return piece{value: v, letter: rune(letter[0]), spec: align + width, percent: true}, true
	case strings.ContainsAny(letter, "dixXo") && precision == "" && t.Is(types.Int, types.Bool):
		return piece{value: promote(v), spec: align + width + strings.Replace(letter, "i", "d", 1)}, true
	case letter == "c" && width+precision == "" && t.Kind == types.Str:
		return piece{value: v, letter: 'c'}, true
	case strings.ContainsAny(letter, "efg") && t.Within(types.Join(types.IntType, types.FloatType)):
		return piece{value: v, spec: align + width + precision + letter}, true
	}
	return piece{}, false
}

// percentMessage lowers % in a message for an operand that may not fit. Only the fields decide whether it raises.
func (l *operations) percentMessage(source string, operand Value) Value {
	if !l.message {
		return nil
	}
	var fields []string
	for _, m := range percentField.FindAllString(source, -1) {
		if m == "%" {
			return nil
		} else if m[0] == '%' && m != "%%" {
			fields = append(fields, m)
		}
	}
	filled := l.perform(pyop.Other(pyval.Str(strings.Join(fields, " ")).String()+" % a0"), operand)
	return l.messageText(source, filled)
}

var braceField = regexp.MustCompile(`(?s)\{\{|\}\}|\{(\d{0,3}|[A-Za-z_]\w*)(?:!([sra]))?(?::([^{}]*))?\}|[^{}]+|.`)

// braceFormat is str.format. It returns nil unless the template is a constant with simple fields.
func (l *operations) braceFormat(template Value, args []Argument) Value {
	source, ok := StringOf(template)
	if !ok || slices.ContainsFunc(args, Argument.IsStarred) {
		return nil
	}
	var pieces []piece
	automatic, manual := 0, false
	for _, m := range braceField.FindAllStringSubmatch(source, -1) {
		if m[0] == "{{" || m[0] == "}}" {
			pieces = append(pieces, piece{text: m[0][:1]})
			continue
		} else if !strings.ContainsAny(m[0], "{}") {
			pieces = append(pieces, piece{text: m[0]})
			continue
		}
		at, err := strconv.Atoi(m[1])
		manual = manual || err == nil
		if m[1] == "" {
			at, automatic = automatic, automatic+1
		} else if err != nil {
			at = slices.IndexFunc(args, func(arg Argument) bool { return arg.Keyword == m[1] })
		}
		if len(m[0]) == 1 || at < 0 || at >= len(args) || manual && automatic > 0 {
			return nil
		}
		if !args[at].IsPositional() && args[at].Keyword != m[1] {
			return nil
		}
		pieces = append(pieces, piece{value: args[at].value, letter: rune((m[2] + "\x00")[0]), spec: m[3]})
	}
	return l.render(pieces)
}
