package contract

import (
	"regexp"
	"slices"
	"strings"
)

// piece is a part of a clause's plain Python.
type piece struct {
	text  string
	at    int  // in the clause
	added bool // not written by the user
}

// rewriter turns the special forms of one clause into plain Python.
type rewriter struct {
	scope *scope
	src   source

	pieces []piece
	olds   []*Expr
	// raises lists the classes that raised(...) names, with "" for a bare raised().
	raises   []string
	problems Malformed
}

func (w *rewriter) add(at int, text string) { w.pieces = append(w.pieces, piece{text, at, true}) }

func (w *rewriter) keep(t token) { w.pieces = append(w.pieces, piece{t.text, t.at, false}) }

func (w *rewriter) fail(at int, format string, args ...any) {
	w.problems.add(w.src.at(at), format, args...)
}

// python joins the pieces from an index on, on one line.
func (w *rewriter) python(from int) string {
	var out strings.Builder
	for i, p := range w.pieces[from:] {
		if i > 0 {
			last := w.pieces[from+i-1].text
			end := last[len(last)-1]
			spaced := p.at > 0 && p.at != w.pieces[from+i-1].at && strings.IndexByte(blanks, w.src.text[p.at-1]) >= 0
			if spaced && !strings.ContainsRune("([{ ", rune(end)) && !strings.ContainsRune(")]}, ", rune(p.text[0])) || isWordByte(end) && isWordByte(p.text[0]) {
				out.WriteByte(' ')
			}
		}
		out.WriteString(p.text)
	}
	return out.String()
}

// startsQuantifier tells "exists x in ..." from a variable or function that is called exists.
func startsQuantifier(items []item, i int) bool {
	if word := items[i].text; word != "forall" && word != "exists" || textAt(items, i-1) == "." || i+1 == len(items) {
		return false
	}
	return items[i+1].isIdentifier() || items[i+1].text == "(" && textAt(items, i+2) == "in" && find(items[i:], "::") >= 0
}

// list rewrites what stands between brackets. Commas, colons and the words of a comprehension each end an expression.
func (w *rewriter) list(items []item) {
	start, binding, comprehension, target := 0, false, false, false
	for i, it := range items {
		switch {
		case startsQuantifier(items, i):
			binding = true
		case binding:
			binding = it.text != "::"
		case slices.Contains([]string{",", ":", "::", "=", "for"}, it.text), it.text == "if" && comprehension, it.text == "in" && target:
			w.expression(items[start:i])
			w.keep(it.token)
			start = i + 1
			comprehension = comprehension || it.text == "for"
			target = it.text == "for" || target && it.text != "in"
		}
	}
	w.expression(items[start:])
}

func (w *rewriter) expression(items []item) {
	head := 0 // a quantifier's body takes all that follows
	for head < len(items) && !startsQuantifier(items, head) {
		head++
	}
	if i := find(items[:head], "<==>"); i >= 0 {
		w.connective(items, i, []string{"bool", "("}, []string{") == ", "bool", "("})
	} else if i := find(items[:head], "==>"); i >= 0 {
		w.connective(items, i, []string{"(not ("}, []string{")) or ("})
	} else if w.plain(items[:head]); head < len(items) {
		w.quantifier(items[head], items[head+1:])
	}
}

func (w *rewriter) connective(items []item, i int, before, between []string) {
	if i == 0 || i == len(items)-1 {
		w.fail(items[i].at, "%s needs an expression on each side", items[i].text)
		return
	}
	for _, text := range before {
		w.add(items[0].at, text)
	}
	w.expression(items[:i])
	for _, text := range between {
		w.add(items[i].at, text)
	}
	w.expression(items[i+1:])
	w.add(items[i].at, ")")
}

func (w *rewriter) quantifier(word item, rest []item) {
	form := "write " + word.text + " x in DOMAIN :: CLAIM"
	body := find(rest, "::")
	if body < 0 || body == len(rest)-1 {
		w.fail(word.at, "this quantifier has no claim after \"::\"; %s", form)
		return
	}
	w.add(word.at, map[string]string{"forall": "all", "exists": "any"}[word.text])
	w.add(word.at, "((")
	w.expression(rest[body+1:])
	w.add(word.at, ")")
	for binders := rest[:body+1]; len(binders) > 0; {
		in := find(binders, "in")
		end := in + 1 + slices.IndexFunc(binders[in+1:], func(it item) bool { return it.text == "," || it.text == "::" })
		if in < 1 || end == in+1 {
			w.fail(binders[0].at, "this variable has no domain; %s", form)
			return
		}
		w.add(binders[0].at, " for ")
		w.plain(binders[:in])
		w.add(binders[in].at, " in (")
		w.expression(binders[in+1 : end])
		w.add(binders[end].at, ")")
		binders = binders[end+1:]
	}
	w.add(word.at, ")")
}

func (w *rewriter) plain(items []item) {
	for i := 0; i < len(items); i++ {
		it := items[i]
		free := it.kind == nameToken && textAt(items, i-1) != "."
		switch {
		case it.text == ":=" || it.text == "yield" || it.text == "await":
			w.fail(it.at, "a clause may have no side effects, so it cannot use %q", it.text)
		case free && textAt(items, i+1) == "(" && w.special(it, items[i+1]):
			i++
		case free && it.text == "OLD" && w.scope.snapshots != nil && textAt(items, i+1) == "." && i+2 < len(items):
			i += 2
			if operand, ok := w.scope.snapshots[items[i].text]; ok {
				w.old(it, operand)
			} else {
				w.fail(items[i].at, "no @snapshot is named %q", items[i].text)
			}
		case it.nesting() > 0:
			w.keep(it.token)
			w.list(it.inner)
			w.keep(it.closer)
		case it.kind == nameToken:
			w.keep(token{text: w.scope.mangle(it.text), at: it.at})
		default:
			w.keep(it.token)
		}
	}
}

var dottedName = regexp.MustCompile(`^[\pL_][\pL\pN_]*(\.[\pL_][\pL\pN_]*)*$`)

// quotedName returns the name in a string such as "ValueError", or "".
func quotedName(t token) string {
	if name := strings.Trim(t.text, `"'`); t.kind == stringToken && len(name) == len(t.text)-2 && dottedName.MatchString(name) {
		return name
	}
	return ""
}

// special rewrites a call if it is one of the special forms.
func (w *rewriter) special(name, args item) bool {
	switch name.text {
	case "old":
		w.old(name, w.src.slice(args.end(), args.closer.at))
	case "raised":
		w.raised(name, args.inner)
	case "loop_index":
		if !w.scope.inLoop || len(args.inner) > 0 {
			w.fail(name.at, "loop_index() takes no arguments, and has a meaning only in the clauses of a loop")
		}
		w.add(name.at, Rounds)
	case "ghost":
		if len(args.inner) == 0 || quotedName(args.inner[0].token) == "" || len(args.inner) > 1 && args.inner[1].text != "," {
			w.fail(name.at, `ghost takes the name of a sidecar's predicate and its arguments, as in ghost("Sorted", result)`)
			break
		}
		w.add(name.at, Ghost)
		w.add(args.at, "('"+quotedName(args.inner[0].token)+"'")
		w.list(args.inner[1:])
		w.keep(args.closer)
	default:
		return false
	}
	return true
}

func (w *rewriter) old(name item, operand source) {
	if w.scope.entry == nil {
		w.fail(name.at, "old(...) has no meaning in %s", w.scope.what)
		return
	}
	e, err := w.scope.entry.expression(operand)
	if !w.problems.note(err) {
		return
	}
	i := slices.IndexFunc(w.olds, func(other *Expr) bool { return other.Python == e.Python })
	if i < 0 {
		i, w.olds = len(w.olds), append(w.olds, e)
	}
	w.add(name.at, OldName(i))
}

func (w *rewriter) raised(name item, args []item) {
	if !w.scope.atExit {
		w.fail(name.at, "raised(...) has a meaning only in a postcondition, not in %s", w.scope.what)
		return
	}
	if len(args) == 0 {
		w.raises = append(w.raises, "")
		for _, text := range []string{"(", Raised, " is not None)"} {
			w.add(name.at, text)
		}
		return
	}
	w.add(name.at, "isinstance")
	for _, text := range []string{"(", Raised, ", "} {
		w.add(name.at, text)
	}
	from := len(w.pieces)
	if class := quotedName(args[0].token); class != "" && len(args) == 1 {
		w.keep(token{text: class, at: args[0].at + 1})
	} else {
		w.plain(args)
	}
	class := w.python(from)
	if !dottedName.MatchString(class) {
		w.fail(args[0].at, "raised takes one class of exception, as in raised(ValueError)")
	} else if !w.scope.mayBeException(class) {
		w.fail(args[0].at, "%s is not a class of exception", class)
	}
	w.raises = append(w.raises, class)
	w.add(name.at, ")")
}
