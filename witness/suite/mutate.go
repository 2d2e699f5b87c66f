package suite

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
)

// mutator changes one variant: its literals, its arguments, and the order and the number of its calls.
type mutator struct {
	*program
	*inputs.Generator
	suite *Suite
	edit  *Edit
	file  string

	constants, displays, calls, arguments []*pyast.Node
}

func (s *Suite) newMutator(e *Edit, v *variant) *mutator {
	m := &mutator{program: v.program, Generator: e.gen, suite: s, edit: e, file: v.test.file()}
	for _, n := range m.expressions {
		parent := m.parents[n]
		switch {
		case parent.Is(pyast.Expr) && n.Is(pyast.Constant),
			parent.Is(pyast.Compare) && m.parents[parent].Is(pyast.Expr):
			continue
		case n.Is(pyast.Constant):
			m.constants = append(m.constants, n)
		case n.Is(pyast.List, pyast.Tuple, pyast.Set, pyast.Dict):
			m.displays = append(m.displays, n)
		case n.Is(pyast.Call):
			m.calls = append(m.calls, n)
		}
		if parent.Is(pyast.Call) && parent.Func() != n || parent.Is(pyast.Keyword, pyast.List, pyast.Tuple, pyast.Dict,
			pyast.Lambda, pyast.Return, pyast.AnnAssign, pyast.Arguments) && parent.Annotation() != n ||
			parent.Is(pyast.Assign) && !n.Is(pyast.Call) {
			m.arguments = append(m.arguments, n)
		}
	}
	return m
}

func pick[T any](m *mutator, items []T) (none T) {
	if len(items) == 0 {
		return none
	}
	return items[m.IntN(len(items))]
}

// mutations are the ways to change a variant, with their weights. One that does not apply returns nothing.
var mutations = []struct {
	weight float64
	apply  func(*mutator) []splice
}{
	{40, (*mutator).changeLiteral},
	{10, (*mutator).changeType},
	{10, (*mutator).borrowArgument},
	{8, (*mutator).changeItems},
	{12, (*mutator).addArgument},
	{4, (*mutator).rearrangeArguments},
	{6, (*mutator).changeChain},
	{5, (*mutator).changeStatements},
	{5, (*mutator).addCall},
	{2, (*mutator).changeAnnotations},
	{1, (*mutator).passWildcard},
}

func (m *mutator) mutate() string {
	var splices []splice
	for wanted, tries := pick(m, []int{1, 1, 1, 1, 2, 2, 3}), 0; wanted > 0 && tries < 20; tries++ {
		chosen := mutations[m.Weighted(len(mutations), func(i int) float64 { return mutations[i].weight })]
		if more := chosen.apply(m); len(more) > 0 {
			splices, wanted = append(splices, more...), wanted-1
		}
	}
	return m.with(splices...)
}

func one(s splice) []splice { return []splice{s} }

func (m *mutator) changeLiteral() []splice {
	n := pick(m, m.constants)
	if n == nil {
		return nil
	}
	changed := m.literalNear(n)
	splices := one(m.replace(n, changed))
	if m.IntN(4) == 0 { // a name or a key that has to match elsewhere
		for _, other := range m.constants {
			if m.text(other) == m.text(n) {
				splices = append(splices, m.replace(other, changed))
			}
		}
	}
	return splices
}

func (m *mutator) literalNear(n *pyast.Node) string {
	value := inputs.Scalar(n.Literal)
	switch {
	case n.Literal.Kind == pyval.KindBool:
		return map[string]string{"True": "False", "False": "True"}[m.text(n)]
	case value == nil:
		return m.anyValue()
	case value.Is(snippet.Str, snippet.Bytes) && m.IntN(3) > 0:
		return inputs.Literal(value.WithText(m.changeText(value.Text)))
	}
	return "(" + inputs.Literal(m.Vary(value)) + ")"
}

var pieces = regexp.MustCompile(`\w+|\s+|(?s:.)`)

// changeText changes a text by its words and its punctuation, so that a document or a path keeps most of its form.
func (m *mutator) changeText(text string) string {
	all := pieces.FindAllString(text, -1)
	from := m.IntN(len(all) + 1)
	to := min(from+1+m.IntN(2)*m.IntN(6), len(all))
	head, part, tail := strings.Join(all[:from], ""), strings.Join(all[from:to], ""), strings.Join(all[to:], "")
	switch m.IntN(16) {
	case 14, 15:
		return pick(m, []string{head, head, tail})
	case 0, 1:
		return head + tail
	case 2:
		return head + part + part + tail
	case 3:
		return head + part + m.Separator() + part + tail
	case 4:
		return pick(m, []string{part, head + part, part + tail, text + m.Separator() + text})
	case 5, 6:
		return head + m.Separator() + part + tail
	case 7:
		return head + m.piece() + tail
	case 8:
		return head + pick(m, []string{" ", ""}) + m.piece() + part + tail
	case 9:
		return head + part + pick(m, []string{" ", ".", ""}) + m.piece() + tail
	case 10:
		other := pieces.FindAllString(pick(m, m.suite.donors.texts), -1)
		return head + strings.Join(other[m.IntN(len(other)+1):], "")
	case 11:
		return head + m.enclosed(part) + tail
	case 12:
		return m.repeatEnclosed(text)
	}
	return head + pick(m, []func(string) string{strings.ToUpper, strings.ToLower})(part) + tail
}

// piece returns a constant of the edit, or a few pieces of another test's text.
func (m *mutator) piece() string {
	text := m.Mentioned()
	if text == "" || m.IntN(2) == 0 {
		text = pick(m, m.suite.donors.texts)
	} else if len(text) < 16 {
		return text
	}
	all := pieces.FindAllString(text, -1)
	from := m.IntN(len(all) + 1)
	return strings.Join(all[from:min(from+1+m.IntN(3), len(all))], "")
}

func (m *mutator) enclosed(text string) string {
	pair := pick(m, []string{"  ", "()", "[]", "{}", `""`, "''", "\n\n", "<>", "**"})
	return pair[:1] + text + pair[1:]
}

var bracketed = regexp.MustCompile(`\S?\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|[^\n]*\n`)

// repeatEnclosed repeats a line, or what stands in one pair of brackets.
func (m *mutator) repeatEnclosed(text string) string {
	found := pick(m, bracketed.FindAllStringIndex(text, -1))
	if found == nil {
		return text + text
	}
	return text[:found[1]] + pick(m, []string{"", m.Separator()}) + text[found[0]:]
}

var plainValues = strings.Fields(`None None None '' 0 [] {} () True False 1 -1 0.5 b''`)

func (m *mutator) anyValue() string {
	if m.IntN(2) == 0 {
		return "(" + pick(m, plainValues) + ")"
	}
	return "(" + inputs.Literal(m.Any(pick(m, []snippet.Kind{snippet.Str, snippet.Int}))) + ")"
}

// changeType passes another kind of thing: None, a float for an int, a tuple for a list, or a part for the whole.
func (m *mutator) changeType() []splice {
	n := pick(m, m.arguments)
	if n == nil {
		return nil
	}
	text := m.operand(n)
	options := []string{m.anyValue(), "None", "[" + text + "]", pick(m, m.variables())}
	switch value := inputs.Scalar(n.Literal); {
	case value != nil && value.Is(snippet.Int):
		options = append(options, value.Text+".0", value.Text+".5", value.Text+".5", pyval.Quote(value.Text))
	case value != nil && value.Is(snippet.Str, snippet.Bytes):
		conversions := map[snippet.Kind]string{snippet.Str: ".encode()", snippet.Bytes: ".decode()"}
		options = append(options, "''", text+conversions[value.Kind])
	case n.Is(pyast.List, pyast.Tuple, pyast.Set):
		items := strings.Join(m.items(n), ", ")
		options = append(options, "["+items+"]", "tuple(["+items+"])", "iter(["+items+"])", pick(m, m.items(n)))
	case n.Is(pyast.BinOp):
		options = []string{m.operand(n.Left()), m.operand(n.Right())}
	case n.Is(pyast.Name):
		options = append(options, m.partsOf(n.ID())...)
	case n.Is(pyast.Call) && len(n.Args()) > 0:
		options = append(options, m.items(n)[0])
	}
	if changed := pick(m, options); changed != "" && changed != "self" {
		return one(m.replace(n, changed))
	}
	return nil
}

// passWildcard passes an object that equals anything, where a changed line has or had an "is".
func (m *mutator) passWildcard() []splice {
	testsIdentity := slices.ContainsFunc(m.edit.changed, func(number int) bool {
		return slices.ContainsFunc(m.suite.probes.byNumber[number].node[:], func(n *pyast.Node) bool {
			return n != nil && n.Any(func(one *pyast.Node) bool {
				return one.Is(pyast.Compare) && slices.ContainsFunc(one.Ops(), pyast.Operator.IsIdentity)
			})
		})
	})
	n, start := pick(m, m.arguments), m.starts[firstLine(m.def.FirstOfBody())]
	if n == nil || !testsIdentity {
		return nil
	}
	return []splice{m.replace(n, "ANY"), {start, start, "    from unittest.mock import ANY\n"}}
}

// partsOf returns what a variable was made from.
func (m *mutator) partsOf(name string) (texts []string) {
	for _, n := range m.statements {
		if value := n.Value(); n.Is(pyast.Assign) && n.FirstTarget().ID() == name && value.Is(pyast.BinOp) {
			texts = append(texts, m.operand(value.Left()), m.operand(value.Right()))
		} else if n.Is(pyast.Assign) && n.FirstTarget().ID() == name && value.FirstArg() != nil {
			texts = append(texts, m.items(value)[0])
		}
	}
	return texts
}

// borrowArgument passes what another test passes in the same place.
func (m *mutator) borrowArgument() []splice {
	call := pick(m, m.calls)
	if call == nil || len(parts(call)) == 0 {
		return nil
	}
	position := m.IntN(len(parts(call)))
	argument := parts(call)[position][0]
	if argument.Is(pyast.Keyword) {
		argument = argument.Value()
	}
	if text := pick(m, m.suite.donors.usable(slotOf(call, position), m.file)); text != "" {
		return one(m.replace(argument, text))
	}
	return nil
}

func (m *mutator) changeItems() []splice {
	n := pick(m, m.displays)
	if n == nil {
		return nil
	}
	items, added := m.items(n), pyval.Quote(m.piece())
	if m.IntN(3) == 0 {
		added = m.anyValue()
	}
	if n.Is(pyast.Dict) {
		added += ": " + m.anyValue()
	}
	if len(items) == 0 {
		return one(m.withItems(n, []string{added}))
	}
	i, j := m.IntN(len(items)), m.IntN(len(items))
	if like := parts(n)[i][1]; like.Is(pyast.Constant) && !n.Is(pyast.Dict) && m.IntN(2) == 0 {
		added = m.literalNear(like)
	}
	switch m.IntN(7) {
	case 0:
		items = slices.Delete(items, i, i+1)
	case 1:
		items = items[i : i+m.IntN(2)]
	case 2:
		items[i], items[j] = items[j], items[i]
	case 3:
		items = slices.Insert(items, j, items[i])
	default:
		items = slices.Insert(items, m.IntN(len(items)+1), added)
	}
	return one(m.withItems(n, items))
}

// addArgument passes an option that the call leaves at its default.
func (m *mutator) addArgument() []splice {
	call := pick(m, m.calls)
	if call == nil {
		return nil
	}
	name := call.Func().LastName()
	parameter := pyast.Param{Name: pick(m, m.suite.donors.keywords[name])}
	if callee := pick(m, callablesNamed(m.suite.Projects[oldSide], name)); callee != nil && m.IntN(4) > 0 {
		optional := slices.DeleteFunc(callee.Node.Params(), func(p pyast.Param) bool {
			return p.Default == nil || project.IsPrivate(p.Name)
		})
		// Those that the edit mentions are likelier to matter.
		for range 4 {
			if parameter = pick(m, optional); m.edit.mentions(parameter.Name) {
				break
			}
		}
	}
	isGiven := slices.ContainsFunc(call.Keywords(), func(k *pyast.Node) bool { return k.ArgName() == parameter.Name })
	if parameter.Name == "" || isGiven {
		return nil
	}
	return one(m.withItems(call, append(m.items(call), parameter.Name+"="+m.valueFor(parameter))))
}

func (e *Edit) mentions(name string) bool {
	return slices.ContainsFunc(slices.Concat(e.code(oldSide), e.code(newSide)), func(root *pyast.Node) bool {
		return root.Any(func(n *pyast.Node) bool { return n.LastName() == name })
	})
}

func (m *mutator) valueFor(p pyast.Param) string {
	if text := pick(m, m.suite.donors.usable(slot(p.Name), m.file)); text != "" && m.IntN(4) > 0 {
		return text
	}
	switch value := p.Default; {
	case value.Is(pyast.Constant) && value.Literal.Kind == pyval.KindBool:
		return pyval.Bool(value.Literal.Int.Sign() == 0).String()
	case value.Is(pyast.Constant) && inputs.Scalar(value.Literal) != nil:
		return "(" + inputs.Literal(m.Vary(inputs.Scalar(value.Literal))) + ")"
	}
	options := []string{m.anyValue(), m.anyValue(), "[" + pyval.Quote(m.piece()) + "]", pyval.Quote(m.piece())}
	if other := pick(m, m.arguments); other != nil {
		options = append(options, m.operand(other), m.operand(other))
	}
	return pick(m, options)
}

// rearrangeArguments leaves one out, swaps two, or passes a keyword's value by position.
func (m *mutator) rearrangeArguments() []splice {
	call := pick(m, m.calls)
	if call == nil || len(parts(call)) == 0 {
		return nil
	}
	items, positional := m.items(call), len(call.Args())
	switch i := m.IntN(len(items)); {
	case m.IntN(2) == 0:
		items = slices.Delete(items, i, i+1)
	case i == positional:
		items[i] = m.operand(call.FirstKeyword().Value())
	case i < positional && m.IntN(2) == 0:
		items = slices.Insert(items, i, items[i])
	case i < positional:
		items[0], items[i] = items[i], items[0]
	}
	return one(m.withItems(call, items))
}

// changeChain repeats a method's call on its own result, leaves it out, or calls another method in its place.
func (m *mutator) changeChain() []splice {
	call := pick(m, m.calls)
	if call == nil || !call.Func().Is(pyast.Attribute) {
		return nil
	}
	receiver, arguments := call.Func().Value(), "("+strings.Join(m.items(call), ", ")+")"
	switch sibling := pick(m, m.siblings(call.Func().Attr())); {
	case sibling != nil && m.IntN(2) == 0:
		return one(m.replace(call, m.operand(receiver)+"."+sibling.Node.Name()+arguments))
	case m.IntN(3) == 0:
		return one(m.replace(call, m.operand(receiver)))
	}
	return one(m.replace(call, m.text(call)+"."+call.Func().Attr()+arguments))
}

// siblings returns the public methods of the classes that have a method or a constructor of a name.
func (m *mutator) siblings(name string) (methods []*project.Callable) {
	c := pick(m, callablesNamed(m.suite.Projects[oldSide], name))
	if c == nil || c.Class == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Module.Callables()), func(other *project.Callable) bool {
		return other.Class != c.Class || other.Binding > project.StaticMethod || other.Node.Name()[0] == '_'
	})
}

// addCall calls a method on one of the variables, or on what a call gives. It favours the edit itself.
func (m *mutator) addCall() []splice {
	call := pick(m, m.calls)
	if call == nil {
		return nil
	}
	method := pick(m, m.siblings(call.Func().LastName()))
	if own := m.edit.Versions[oldSide]; own != nil && own.Class != nil && own.Node.Name()[0] != '_' && m.IntN(2) == 0 {
		method = own
	}
	if method == nil {
		return nil
	}
	var arguments []string
	for position, p := range method.Node.Params()[min(1, len(method.Node.Params())):] {
		if p.Default == nil && p.Kind <= pyast.Positional {
			usual := pick(m, m.suite.donors.usable(slot(method.Node.Name()+" "+string(rune('0'+position))), m.file))
			arguments = append(arguments, pick(m, []string{usual, usual, ""}))
			if last := &arguments[len(arguments)-1]; *last == "" {
				*last = m.valueFor(p)
			}
		}
	}
	added := "." + method.Node.Name() + "(" + strings.Join(arguments, ", ") + ")"
	statement := m.parents[call]
	switch {
	case statement.Is(pyast.Assign) && statement.FirstTarget().Is(pyast.Name) && m.IntN(3) > 0:
		return one(m.insertAfter(statement, statement.FirstTarget().ID()+added+"\n"))
	case statement.Is(pyast.Expr) && call.Func().Is(pyast.Attribute):
		return one(m.insertAfter(statement, m.operand(call.Func().Value())+added+"\n"))
	}
	return one(m.replace(call, m.text(call)+added))
}

// changeStatements leaves one out, repeats it, swaps it with the next, or keeps the results of two equal calls.
func (m *mutator) changeStatements() []splice {
	n := pick(m, m.statements)
	if n == nil || m.isElif(n) || n.Is(pyast.Import, pyast.ImportFrom) {
		return nil
	}
	block := m.block(n)
	switch next := slices.Index(block, n) + 1; m.IntN(5) {
	case 0:
		return one(m.replaceStatement(n, ""))
	case 1:
		if next < len(block) {
			return []splice{m.replaceStatement(n, m.lines(block[next])), m.replaceStatement(block[next], m.lines(n))}
		}
	case 2, 3:
		if n.Is(pyast.Assign, pyast.Expr) && n.Value().Is(pyast.Call) {
			value := " = " + m.text(n.Value()) + "\n"
			return one(m.insertAfter(n, m.fresh("first")+value+m.fresh("second")+value))
		}
	}
	return one(m.insertAfter(pick(m, block[slices.Index(block, n):]), m.lines(n)))
}

// changeAnnotations quotes an annotation, as a forward reference is, or changes the type that it names.
func (m *mutator) changeAnnotations() []splice {
	n := pick(m, slices.DeleteFunc(slices.Clone(m.expressions), func(n *pyast.Node) bool {
		return m.parents[n].Annotation() != n
	}))
	if n == nil {
		return nil
	}
	text := m.text(n)
	return one(m.replace(n, pick(m, []string{pyval.Quote(text), pyval.Quote(text), "list[" + text + "]",
		text + " | None"})))
}
