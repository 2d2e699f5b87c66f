package encode

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file lowers the syntax that formats text. The values go to format.go.

func (l *lowerer) fString(n *pyast.Node) Value {
	var pieces []Value
	for _, part := range n.Values() {
		if !part.Is(pyast.FormattedValue) {
			pieces = append(pieces, l.expr(part))
			continue
		}
		v := l.expr(part.Value())
		letter, _ := strconv.Atoi(part.Conversion())
		spec := part.FormatSpec()
		hasComputedSpec := spec != nil && slices.ContainsFunc(spec.Values(), syntax.IsComputed)
		if hasComputedSpec && letter > 0 && l.python.Version[1] >= 13 {
			v, letter = l.convert(rune(letter), v), 0 // the conversion now comes before the spec
		}
		how := Value(literal(""))
		if spec != nil {
			how = l.expr(spec)
		}
		pieces = append(pieces, l.formatField(v, rune(letter), how))
	}
	if len(pieces) == 1 {
		return pieces[0]
	}
	return l.concatenate(pieces)
}

var compiledField = regexp.MustCompile(`(?s)%%|%([-+ #0]*)([1-9]\d?)?(\.\d{0,2})?([sra])|[^%]+|%`)

// compiledPercent lowers `"%s %r" % (a, b)`, which CPython compiles as an f-string: each
// item is shown before the next is evaluated. It returns nil for any other operation.
func (l *lowerer) compiledPercent(n *pyast.Node) Value {
	source, isText := project.StringLiteral(n.Left())
	items := n.Right().Elts()
	if n.Op() != pyast.Mod || !isText || !n.Right().Is(pyast.Tuple) || slices.ContainsFunc(items, syntax.IsStarred) {
		return nil
	}
	parts, fields := compiledField.FindAllStringSubmatch(source, -1), 0
	for _, m := range parts {
		if m[0] == "%" {
			return nil
		}
		fields += len(m[4])
	}
	if _, exact := StringOf(l.constant(*n.Left().Literal)); fields != len(items) || !exact {
		return nil
	}
	pieces := make([]Value, len(parts))
	for i, m := range parts {
		if m[4] == "" {
			pieces[i] = literal(strings.Replace(m[0], "%%", "%", 1))
			continue
		}
		spec := m[2] + m[3]
		if m[3] == "." {
			spec += "0"
		}
		if m[2] != "" && !strings.Contains(m[1], "-") {
			spec = ">" + spec
		}
		pieces[i], items = l.formatField(l.expr(items[0]), rune(m[4][0]), literal(spec)), items[1:]
	}
	if len(pieces) == 1 {
		return pieces[0]
	}
	return l.concatenate(pieces)
}
