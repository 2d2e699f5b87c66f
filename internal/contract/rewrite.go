package contract

import (
	"slices"
	"strings"

	"asbefore/internal/python/pytoken"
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

func (w *rewriter) keep(t pytoken.Token) { w.pieces = append(w.pieces, piece{t.Text, t.At, false}) }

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
			spaced := p.at > 0 && p.at != w.pieces[from+i-1].at &&
				strings.IndexByte(pytoken.Blanks, w.src.text[p.at-1]) >= 0
			if spaced && !strings.ContainsRune("([{ ", rune(end)) && !strings.ContainsRune(")]}, ", rune(p.text[0])) ||
				pytoken.IsWordByte(end) && pytoken.IsWordByte(p.text[0]) {
				out.WriteByte(' ')
			}
		}
		out.WriteString(p.text)
	}
	return out.String()
}

// startsQuantifier tells "exists x in ..." from a variable or function that is called exists.
func startsQuantifier(items []item, i int) bool {
	if word := items[i].Text; word != "forall" && word != "exists" || textAt(items, i-1) == "." || i+1 == len(items) {
		return false
	}
	return items[i+1].IsIdentifier() ||
		items[i+1].Text == "(" && textAt(items, i+2) == "in" && find(items[i:], "::") >= 0
}

// list rewrites what stands between brackets. Commas, colons and the words of a comprehension each end an expression.
func (w *rewriter) list(items []item) {
	start, binding, comprehension, target := 0, false, false, false
	for i, it := range items {
		switch {
		case startsQuantifier(items, i):
			binding = true
		case binding:
			binding = it.Text != "::"
		case slices.Contains([]string{",", ":", "::", "=", "for"}, it.Text), it.Text == "if" && comprehension,
			it.Text == "in" && target:
			w.expression(items[start:i])
			w.keep(it.Token)
			start = i + 1
			comprehension = comprehension || it.Text == "for"
			target = it.Text == "for" || target && it.Text != "in"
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
		w.fail(items[i].At, "%s needs an expression on each side", items[i].Text)
		return
	}
	for _, text := range before {
		w.add(items[0].At, text)
	}
	w.expression(items[:i])
	for _, text := range between {
		w.add(items[i].At, text)
	}
	w.expression(items[i+1:])
	w.add(items[i].At, ")")
}

func (w *rewriter) quantifier(word item, rest []item) {
	form := "write " + word.Text + " x in DOMAIN :: CLAIM"
	body := find(rest, "::")
	if body < 0 || body == len(rest)-1 {
		w.fail(word.At, "this quantifier has no claim after \"::\"; %s", form)
		return
	}
	w.add(word.At, map[string]string{"forall": "all", "exists": "any"}[word.Text])
	w.add(word.At, "((")
	w.expression(rest[body+1:])
	w.add(word.At, ")")
	for binders := rest[:body+1]; len(binders) > 0; {
		in := find(binders, "in")
		end := in + 1 + slices.IndexFunc(binders[in+1:], func(it item) bool {
			return it.Text == "," || it.Text == "::"
		})
		if in < 1 || end == in+1 {
			w.fail(binders[0].At, "this variable has no domain; %s", form)
			return
		}
		w.add(binders[0].At, " for ")
		w.plain(binders[:in])
		w.add(binders[in].At, " in (")
		w.expression(binders[in+1 : end])
		w.add(binders[end].At, ")")
		binders = binders[end+1:]
	}
	w.add(word.At, ")")
}

func (w *rewriter) plain(items []item) {
	for i := 0; i < len(items); i++ {
		it := items[i]
		free := it.Kind == pytoken.Name && textAt(items, i-1) != "."
		switch {
		case it.Text == ":=" || it.Text == "yield" || it.Text == "await":
			w.fail(it.At, "a clause may have no side effects, so it cannot use %q", it.Text)
		case free && textAt(items, i+1) == "(" && w.special(it, items[i+1]):
			i++
		case free && it.Text == "OLD" && w.scope.snapshots != nil && textAt(items, i+1) == "." && i+2 < len(items):
			i += 2
			if operand, ok := w.scope.snapshots[items[i].Text]; ok {
				w.old(it, operand)
			} else {
				w.fail(items[i].At, "no @snapshot is named %q", items[i].Text)
			}
		case it.Nesting() > 0:
			w.keep(it.Token)
			w.list(it.inner)
			w.keep(it.closer)
		case it.Kind == pytoken.Name:
			w.keep(pytoken.Token{Text: w.scope.mangle(it.Text), At: it.At})
		default:
			w.keep(it.Token)
		}
	}
}

// quotedName returns the name in a string such as "ValueError", or "".
func quotedName(t pytoken.Token) string {
	name := strings.Trim(t.Text, `"'`)
	if t.Kind == pytoken.String && len(name) == len(t.Text)-2 && pytoken.IsDottedName(name) {
		return name
	}
	return ""
}

// special rewrites a call if it is one of the special forms.
func (w *rewriter) special(name, args item) bool {
	switch name.Text {
	case "old":
		w.old(name, w.src.slice(args.End(), args.closer.At))
	case "raised":
		w.raised(name, args.inner)
	case "loop_index":
		if !w.scope.inLoop || len(args.inner) > 0 {
			w.fail(name.At, "loop_index() takes no arguments, and has a meaning only in the clauses of a loop")
		}
		w.add(name.At, Rounds)
	case "steps":
		return w.steps(name, args)
	case "ghost":
		if len(args.inner) == 0 || quotedName(args.inner[0].Token) == "" ||
			len(args.inner) > 1 && args.inner[1].Text != "," {
			w.fail(name.At,
				`ghost takes the name of a sidecar's predicate and its arguments, as in ghost("Sorted", result)`)
			break
		}
		w.add(name.At, Ghost)
		w.add(args.At, "('"+quotedName(args.inner[0].Token)+"'")
		w.list(args.inner[1:])
		w.keep(args.closer)
	case "implies", "forall", "exists":
		return w.helper(name, args)
	default:
		return false
	}
	return true
}

func (w *rewriter) old(name item, operand source) {
	if w.scope.entry == nil {
		w.fail(name.At, "old(...) has no meaning in %s", w.scope.what)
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
	w.add(name.At, OldName(i))
}

func (w *rewriter) raised(name item, args []item) {
	if !w.scope.atExit {
		w.fail(name.At, "raised(...) has a meaning only in a postcondition, not in %s", w.scope.what)
		return
	}
	if len(args) == 0 {
		w.raises = append(w.raises, "")
		for _, text := range []string{"(", Raised, " is not None)"} {
			w.add(name.At, text)
		}
		return
	}
	w.add(name.At, "isinstance")
	for _, text := range []string{"(", Raised, ", "} {
		w.add(name.At, text)
	}
	from := len(w.pieces)
	if class := quotedName(args[0].Token); class != "" && len(args) == 1 {
		w.keep(pytoken.Token{Text: class, At: args[0].At + 1})
	} else {
		w.plain(args)
	}
	class := w.python(from)
	if !pytoken.IsDottedName(class) {
		w.fail(args[0].At, "raised takes one class of exception, as in raised(ValueError)")
	} else if !w.scope.mayBeException(class) {
		w.fail(args[0].At, "%s is not a class of exception", class)
	}
	w.raises = append(w.raises, class)
	w.add(name.At, ")")
}
