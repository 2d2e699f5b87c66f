package dafny

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Declaration is a lemma, function or predicate of a sidecar, without its comments.
type Declaration struct {
	Name, Text string
	Line       int
	// Kind is "lemma", "function" or "predicate".
	Kind string
	// Params are each "name: type".
	Params            []string
	Returns           bool
	Requires, Ensures []string
}

// SidecarPrefix starts the name under which a product has a sidecar's declaration.
const SidecarPrefix = "User"

var (
	sidecarWords = []string{"lemma", "function", "predicate"}
	commentMark  = regexp.MustCompile(`//|/\*|\*/|\n`)
	ghostWord    = regexp.MustCompile(`\bghost(\s+(?:function|predicate)\b)`)
)

// ReadSidecar splits a user's file into its declarations. It fails at the first thing that could assume a fact, and
// names it.
func ReadSidecar(path, text string) ([]Declaration, error) {
	text = ghostWord.ReplaceAllString(withoutComments(text), "     $1")
	spans := token.FindAllStringIndex(text, -1)
	s := sidecarText{text, spans, tokenize(text)}
	refuse := func(i int, problem string) error {
		line, column := s.position(i)
		return fmt.Errorf("%s:%d:%d: the sidecar %s", path, line, column, problem)
	}
	if len(s.tokens) != len(spans) {
		return nil, fmt.Errorf("%s: the sidecar has a comment that does not end", path)
	}
	for i := range s.tokens {
		if problem := s.tokens.problemAt(i, false); problem != "" {
			if s.tokens[i] == "{:" {
				problem = "uses the attribute {:" + s.tokens.at(i+1) + "}"
			}
			return nil, refuse(i, problem+", which could assume a fact")
		}
	}
	var all []Declaration
	for start := 0; start < len(s.tokens); {
		if !slices.Contains(sidecarWords, s.tokens[start]) {
			return nil, refuse(start, "has `"+s.tokens[start]+"`; it may hold only lemmas, functions and predicates")
		}
		end := s.tokens.firstOf(s.tokens.skip(start+1), append([]string{"ghost"}, declarationWords...)...)
		if end < len(s.tokens) && s.tokens[end] == "ghost" {
			end = s.tokens.firstOf(end+1, declarationWords...)
		}
		d, problem := s.declaration(start, end)
		if problem == "" && slices.ContainsFunc(all, func(other Declaration) bool { return other.Name == d.Name }) {
			problem = "is declared twice"
		}
		if problem != "" {
			return nil, refuse(start, fmt.Sprintf("has the %s %s, which %s", d.Kind, d.Name, problem))
		}
		all, start = append(all, d), end
	}
	return all, nil
}

// withoutComments turns each comment into spaces. Block comments nest, and one that does not end stays.
func withoutComments(text string) string {
	out, depth, start, toLineEnd := []byte(text), 0, 0, false
	blank := func(end int) {
		for i := start; i < end; i++ {
			if out[i] != '\n' {
				out[i] = ' '
			}
		}
	}
	for _, at := range commentMark.FindAllStringIndex(text, -1) {
		switch mark := text[at[0]:at[1]]; {
		case toLineEnd:
			if mark == "\n" {
				toLineEnd = false
				blank(at[0])
			}
		case mark == "//" && depth == 0:
			start, toLineEnd = at[0], true
		case mark == "/*":
			depth++
			if depth == 1 {
				start = at[0]
			}
		case mark == "*/" && depth > 0:
			depth--
			if depth == 0 {
				blank(at[1])
			}
		}
	}
	if toLineEnd {
		blank(len(text))
	}
	return string(out)
}

// sidecarText is a file's tokens, with where each stands.
type sidecarText struct {
	text   string
	spans  [][]int
	tokens tokens
}

func (s sidecarText) position(i int) (line, column int) {
	before := s.text[:s.spans[i][0]]
	return strings.Count(before, "\n") + 1, len(before) - strings.LastIndexByte(before, '\n')
}

// source returns the text of some tokens.
func (s sidecarText) source(from, to int) string {
	if from >= to {
		return ""
	}
	return s.text[s.spans[from][0]:s.spans[to-1][1]]
}

func (s sidecarText) declaration(start, end int) (d Declaration, problem string) {
	t := s.tokens[start:end]
	name := t.nameIndex()
	d = Declaration{Name: t.at(name), Text: s.source(start, end), Kind: t[0]}
	d.Line, _ = s.position(start)
	problem = refusal(&decl{Decl: Decl{Module: "Py", Name: d.Name, Text: d.Text}, tokens: t})
	if problem != "" {
		return d, problem
	}
	open := slices.Index(t, "(")
	first := t.firstOf(name, clauseWords...)
	body := t.firstOf(name, "{")
	if first < body {
		body = t.body(first)
	}
	if body < 0 || t.skip(body) != len(t) {
		return d, "does not end with its body"
	}
	if open > name && open < body {
		d.Params = splitList(s.source(start+open+1, start+t.skip(open)-1))
	}
	d.Returns = slices.Contains(t[:body], "returns")
	for i := first; i < body; {
		next := t[:body].firstOf(i+1, clauseWords...)
		clause := strings.TrimSuffix(s.source(start+i+1, start+next), ";")
		switch t[i] {
		case "requires":
			d.Requires = append(d.Requires, clause)
		case "ensures":
			d.Ensures = append(d.Ensures, clause)
		}
		i = next
	}
	return d, ""
}

// splitList splits parameters, or the parts of a type, at the commas that are within no brackets.
func splitList(text string) (parts []string) {
	depth, start := 0, 0
	for i, c := range text + "," {
		switch {
		case c == '(' || c == '<':
			depth++
		case c == ')' || c == '>' && !strings.HasSuffix(text[:i], "-"):
			depth--
		case c == ',' && depth == 0 && strings.TrimSpace(text[start:i]) != "":
			parts, start = append(parts, strings.Join(strings.Fields(text[start:i]), " ")), i+1
		}
	}
	return parts
}

// Type is one that a sidecar's parameter may have if Python is to give it a value.
type Type struct {
	// Name is int, nat, bool, Val, seq or tuple.
	Name string
	Args []Type
}

func (t Type) String() string {
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = arg.String()
	}
	switch t.Name {
	case "seq":
		return "seq<" + args[0] + ">"
	case "tuple":
		return "(" + strings.Join(args, ", ") + ")"
	}
	return t.Name
}

// Takes returns the types of the parameters, or says why Python cannot apply the declaration, as one of a kind, to so
// many values.
func (d Declaration) Takes(kind string, count int) (types []Type, _ error) {
	switch {
	case d.Kind != kind:
		return nil, fmt.Errorf("%s is a %s, and no %s", d.Name, d.Kind, kind)
	case len(d.Params) != count:
		return nil, fmt.Errorf("%s takes %d arguments, not %d", d.Name, len(d.Params), count)
	case d.Returns:
		return nil, fmt.Errorf("%s has results, which Python cannot name", d.Name)
	}
	for _, param := range d.Params {
		_, text, _ := strings.Cut(param, ":")
		t, ok := readType(strings.ReplaceAll(text, " ", ""))
		if !ok {
			const possible = "int, nat, bool and Val, and seqs and tuples of those"
			return nil, fmt.Errorf("%s takes `%s`, but Python can give only %s", d.Name, param, possible)
		}
		types = append(types, t)
	}
	return types, nil
}

func readType(text string) (t Type, ok bool) {
	var inner string
	switch {
	case slices.Contains([]string{"int", "nat", "bool", "Val"}, text):
		return Type{Name: text}, true
	case strings.HasPrefix(text, "seq<") && strings.HasSuffix(text, ">"):
		t.Name, inner = "seq", text[len("seq<"):len(text)-1]
	case strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")"):
		t.Name, inner = "tuple", text[1:len(text)-1]
	default:
		return t, false
	}
	for _, part := range splitList(inner) {
		arg, ok := readType(part)
		if !ok {
			return t, false
		}
		t.Args = append(t.Args, arg)
	}
	return t, len(t.Args) > 0 && (t.Name == "seq") == (len(t.Args) == 1)
}

var identifier = regexp.MustCompile(`\w[\w'?]*`)

// Rename puts a prefix before the names that a sidecar declares, wherever it has them.
func Rename(decls []Declaration, prefix string) []Declaration {
	renamed := func(text string) string {
		return identifier.ReplaceAllStringFunc(text, func(word string) string {
			name, _ := strings.CutPrefix(word, "reveal_")
			if slices.ContainsFunc(decls, func(d Declaration) bool { return d.Name == name }) {
				return strings.TrimSuffix(word, name) + prefix + name
			}
			return word
		})
	}
	each := func(texts []string) (all []string) {
		for _, text := range texts {
			all = append(all, renamed(text))
		}
		return all
	}
	all := slices.Clone(decls)
	for i, d := range decls {
		all[i].Name, all[i].Text = prefix+d.Name, renamed(d.Text)
		all[i].Params, all[i].Requires, all[i].Ensures = each(d.Params), each(d.Requires), each(d.Ensures)
	}
	return all
}
