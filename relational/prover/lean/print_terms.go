package lean

import (
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"asbefore/encode/ir/term"
)

var sorts = [...]string{"Bool", "Int", "Val", "Items", "Table", "World"}

// heads name the operations that are a function of Py.lean applied to their arguments.
var heads = map[term.Op]string{
	term.OpNot: "not", term.OpIte: "cond", term.OpMul: "mul",
	term.OpLen: "len", term.OpAt: "item", term.OpSlice: "slice", term.OpUpdate: "update",
	term.OpNoKeys: "noKeys", term.OpPut: "put", term.OpHas: "has", term.OpGet: "Py.get",
}

var unusual = regexp.MustCompile(`[^A-Za-z0-9_]`)

// identifier spells any name in letters, digits, underscores and primes, and different names differently.
func identifier(prefix, name string) string {
	return prefix + unusual.ReplaceAllStringFunc(name, func(char string) string { return fmt.Sprintf("'%x'", char) })
}

// comment quotes text from the user's code so that it stays within one line of a comment.
func comment(text string) string {
	return "-- " + strings.Trim(strconv.QuoteToASCII(fmt.Sprintf("%.100s", text)), `"`)
}

func variable(v *term.Term) string { return identifier("v_", v.Name) }

// parameters and arguments give each variable a space before it.
func parameters(vars []*term.Term) (text string) {
	for _, v := range vars {
		text += fmt.Sprintf(" (%s : %s)", variable(v), sorts[v.Sort])
	}
	return text
}

func arguments(vars []*term.Term) (text string) {
	for _, v := range vars {
		text += " " + variable(v)
	}
	return text
}

func apply(head string, args ...string) string {
	if len(args) == 0 {
		return head
	}
	return "(" + head + " " + strings.Join(args, " ") + ")"
}

// scope prints terms, with a "let" for each subterm that they share.
type scope struct {
	// names are the subterms that have a name already.
	names map[*term.Term]string
	// recurs tells which subterms call the function being defined. They stay under the conditions that lead to them. It
	// may be nil.
	recurs func(*term.Term) bool
	// flat means that nothing gets a "let".
	flat bool
}

// lets returns the bindings that the roots need, and the text of each root.
func (s scope) lets(roots ...*term.Term) (bindings, texts []string) {
	uses, names := map[*term.Term]int{}, map[*term.Term]string{}
	var count func(*term.Term)
	count = func(t *term.Term) {
		uses[t]++
		if uses[t] == 1 && s.names[t] == "" && !s.inLine(t) {
			for _, arg := range operands(t) {
				count(arg)
			}
		}
	}
	for _, root := range roots {
		count(root)
	}
	maps.Copy(names, s.names)
	var text func(*term.Term) string
	text = func(t *term.Term) string {
		if names[t] != "" {
			return names[t]
		}
		if s.inLine(t) {
			vars, body, _ := t.Quantified()
			return holdsForAll(vars, s.expression(body))
		}
		var args []string
		for _, arg := range operands(t) {
			args = append(args, text(arg))
		}
		names[t] = form(t, args)
		const longest, longestShared = 400, 24
		size := len(names[t])
		isWorthAName := len(t.Args) > 0 && (size > longest || uses[t] > 1 && size > longestShared)
		if isWorthAName && !s.flat && (s.recurs == nil || !s.recurs(t)) {
			name := fmt.Sprint("t", len(bindings))
			bindings = append(bindings, fmt.Sprintf("let %s : %s := %s;", name, sorts[t.Sort], names[t]))
			names[t] = name
		}
		return names[t]
	}
	for _, root := range roots {
		texts = append(texts, text(root))
	}
	return bindings, texts
}

// inLine reports whether a term is a quantifier that calls the function being defined, and so can have no definition
// before it.
func (s scope) inLine(t *term.Term) bool {
	return t.Op == term.OpForall && s.recurs != nil && s.recurs(t)
}

// around prints some terms, and what use makes of their texts, as one expression.
func (s scope) around(terms []*term.Term, use func(texts []string) string) string {
	bindings, texts := s.lets(terms...)
	if len(bindings) == 0 {
		return use(texts)
	}
	return "(" + strings.Join(append(bindings, use(texts)), " ") + ")"
}

func (s scope) expression(t *term.Term) string {
	return s.around([]*term.Term{t}, func(texts []string) string { return texts[0] })
}

// form prints an operation on the given arguments, in brackets unless it is one word.
func form(t *term.Term, a []string) string {
	switch t.Op {
	case term.OpVar:
		return variable(t)
	case term.OpBool:
		return strconv.FormatBool(t == term.True)
	case term.OpInt:
		return fmt.Sprintf("(%s : Int)", t.Int)
	case term.OpAnd:
		return "(" + strings.Join(a, " && ") + ")"
	case term.OpEq:
		if t.Args[0].Sort == term.BoolSort {
			return apply("iff", a...)
		}
		return apply("eq", a...)
	case term.OpNonNeg:
		return apply("le", "0", a[0])
	case term.OpSum:
		return "(" + t.FormatSum(a) + ")"
	case term.OpDiv: // by a positive number, so Lean rounds down
		return fmt.Sprintf("(%s / %s)", a[0], t.Int)
	case term.OpMod:
		return fmt.Sprintf("(%s %% %s)", a[0], t.Int)
	case term.OpBox:
		return apply("Val."+strings.ToLower(t.Tag.String()), a...)
	case term.OpIs:
		return apply("is"+t.Tag.String(), a...)
	case term.OpUnbox:
		return apply("as"+t.Tag.String(), a...)
	case term.OpObject:
		if t.Sort == term.WorldSort {
			return "nowhere"
		}
		return fmt.Sprintf("(Val.object %d)", t.ObjectNumber())
	case term.OpDisplay:
		return "([" + strings.Join(a, ", ") + "] : Items)"
	case term.OpConcat:
		return strings.Repeat("(cat ", len(a)-1) + a[0] + " " + strings.Join(a[1:], ") ") + ")"
	case term.OpCall:
		return apply(function(t.Func), a...)
	case term.OpForall:
		return apply(named(t).name, a...)
	}
	if symbol := t.Symbol(); symbol != "" {
		return apply("Op."+symbol, a...)
	}
	if heads[t.Op] == "" {
		panic(fmt.Sprintf("lean: no form for %s", t))
	}
	return apply(heads[t.Op], a...)
}

// function returns the name by which a function is called.
func function(f *term.Function) string {
	switch {
	case f.Sidecar:
		return ghost(f) + ".holds"
	case f.Generated:
		return identifier("Defined.f_", f.Name)
	}
	return identifier("Py.", strings.ToLower(f.Name[:1])+f.Name[1:])
}

// ghost names the class that stands for a sidecar's predicate in a claim.
func ghost(f *term.Function) string { return identifier("Ghost.p_", f.Name) }
