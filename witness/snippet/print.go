package snippet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/python/pytoken"
	"asbefore/internal/python/pyval"
)

// Program is a case as lines of Python.
type Program struct {
	Setup  []string
	Action []string // statements from the call on
	Value  string   // the expression that ends the action
	Roots  []string // the variables whose state a caller can see afterwards
	Calls  string   // the variable in which spies record their calls, if there are any

	printer *printer
}

type printer struct {
	names
	keep   func(variable string) bool
	lines  []string
	roots  []string
	vars   map[string]string
	shared map[int]string
	selves []string
	action string
	calls  string
}

// Print writes a case. An argument gets a variable if keep accepts the name, which is the same either way.
func (s *Scope) Print(c Case, keep func(variable string) bool) *Program {
	p := &printer{
		names: names{scope: s, used: map[string]bool{}, imported: map[string]string{}},
		keep:  keep, vars: map[string]string{}, shared: map[int]string{},
	}
	if s.Prelude != nil {
		p.statement(s.Prelude)
	}
	for _, statement := range c.Kids[SetupAt].Kids {
		p.statement(statement)
	}
	call := c.Kids[CallAt]
	if call.Is(Call) {
		p.action = p.call(call, p.observed)
	} else {
		p.action = p.value(call)
	}
	program := &Program{Setup: p.lines, printer: p}
	p.lines = nil
	if call.Text == Setter || call.Text == Deleter {
		p.lines, p.action = []string{p.action}, "None"
	}
	program.Roots = slices.Clone(p.roots)
	program.Value = p.value(c.Kids[ConsumerAt])
	program.Action, program.Calls = p.lines, p.calls
	if p.calls != "" {
		program.Setup = slices.Insert(program.Setup, 0, p.calls+" = []")
		program.Roots = append(program.Roots, p.calls)
	}
	return program
}

// Fresh returns a variable that neither the program nor the module uses.
func (p *Program) Fresh(wish string) string { return p.printer.fresh(wish) }

// Name returns an expression for the text of a Name.
func (p *Program) Name(reference string) string { return p.printer.reference(reference) }

// Expression prints one more node, and adds what it needs to the set-up.
func (p *Program) Expression(n *Node) string {
	p.printer.lines = nil
	text := p.printer.value(n)
	p.Setup = append(p.Setup, p.printer.lines...)
	return text
}

// Text returns the imports, the set-up, and then the given lines.
func (p *Program) Text(lines ...string) string {
	parts := strings.Split(strings.Join(slices.Concat(p.Setup, lines), "\n"), Imported)
	for i := 1; i < len(parts); i += 2 {
		parts[i] = p.Name(parts[i])
	}
	return strings.Join(append(slices.Clone(p.printer.imports), strings.Join(parts, "")), "\n")
}

// Indent moves statements one level in.
func Indent(lines ...string) string {
	return "    " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n    ")
}

func (p *printer) statement(n *Node) {
	if text := p.value(n); !n.Is(Var, Object) {
		p.lines = append(p.lines, text)
	}
}

func (p *printer) assign(variable, text string) string {
	p.lines = append(p.lines, variable+" = "+text)
	p.roots = append(p.roots, variable)
	return variable
}

// observed prints an argument of the call itself, in a variable if the call could change it.
func (p *printer) observed(n *Node) string {
	if n.Is(Code) && len(n.Kids) == 1 && strings.HasPrefix(n.Text, Gap+".") && !n.Kids[0].Is(Int, Float, List) {
		return Enclosed(p.observed(n.Kids[0])) + n.Text[1:]
	}
	text := p.value(n)
	if immutable(n) || slices.Contains(p.roots, text) {
		return text
	}
	variable := p.fresh(cmp.Or(n.Param, n.Label, wish(n)))
	if !p.keep(variable) {
		return text
	}
	return p.assign(variable, text)
}

func immutable(n *Node) bool {
	return n.Is(Int, Float, Str, Bytes, Name, Function, Spy, File, ClassDef) || n.Is(Code) && n.Text == Now ||
		n.Is(Tuple, Code) && !strings.Contains(n.Text, "(") && !strings.Contains(n.Text, "[") &&
			!slices.ContainsFunc(n.Kids, func(kid *Node) bool { return !immutable(kid) })
}

func wish(n *Node) string {
	if n.Is(Call) && n.Kids[0].Is(Name) {
		return Variable(n.Kids[0].Text)
	}
	return "value"
}

func (p *printer) value(n *Node) string {
	if n.Share == 0 {
		return p.unshared(n)
	}
	if p.shared[n.Share] == "" {
		text := p.unshared(n)
		if !slices.Contains(p.roots, text) {
			text = p.assign(p.fresh(cmp.Or(n.Param, "shared")), text)
		}
		p.shared[n.Share] = text
	}
	return p.shared[n.Share]
}

func (p *printer) unshared(n *Node) string {
	switch n.Kind {
	case Int:
		return integer(n)
	case Float:
		if strings.Contains(n.Text, "n") {
			return p.reference("builtins:float") + "('" + n.Text + "')"
		}
		return n.Text
	case Str:
		return pyval.Quote(n.Text)
	case Bytes:
		return quoteBytes(n.Text)
	case List, Tuple, Set, Dict:
		return p.display(n)
	case Pair:
		return p.value(n.Kids[0]) + ": " + p.value(n.Kids[1])
	case Code:
		return p.code(n)
	case Name:
		return p.reference(n.Text)
	case Var:
		return p.variable(n.Text)
	case Call:
		return p.call(n, p.value)
	case Block:
		for _, statement := range n.Kids[:len(n.Kids)-1] {
			p.statement(statement)
		}
		return p.value(n.Kids[len(n.Kids)-1])
	case Object:
		return p.object(n)
	case Self:
		return p.selves[len(p.selves)-1]
	case Function, Spy:
		return p.function(n)
	case Fake:
		return p.fake(n)
	case ClassDef:
		return p.class(n)
	case File:
		return p.file(n)
	case Action:
		return p.action
	}
	return "None"
}

func (p *printer) variable(name string) string {
	if p.vars[name] == "" {
		p.vars[name] = p.fresh(name)
		p.roots = append(p.roots, p.vars[name])
	}
	return p.vars[name]
}

func (p *printer) code(n *Node) string {
	var b strings.Builder
	for i, part := range strings.Split(n.Text, Gap) {
		if i > 0 {
			kid := n.Kids[i-1]
			text := p.value(kid)
			if kid.Is(Int, Float, List) && strings.Contains(text, "*") && !strings.HasSuffix(b.String(), "= ") ||
				kid.Is(Function) || kid.Is(Int) && strings.HasPrefix(part, ".") {
				text = "(" + text + ")"
			} else if strings.HasPrefix(part, ".") {
				text = Enclosed(text)
			}
			b.WriteString(text)
		}
		b.WriteString(part)
	}
	return b.String()
}

// Enclosed puts an expression in parentheses if it has an operator outside all brackets and quotes.
func Enclosed(text string) string {
	depth, end := 0, 0
	for _, t := range pytoken.All(text) {
		isSigned := t.Kind == pytoken.Symbol && strings.ContainsAny(t.Text, "-~")
		if depth == 0 && (t.At > end || isSigned) { // a binary operator has spaces around it
			return "(" + text + ")"
		}
		depth, end = depth+t.Nesting(), t.End()
	}
	return text
}

func (p *printer) display(n *Node) string {
	items := make([]string, len(n.Kids))
	for i, kid := range n.Kids {
		items[i] = p.value(kid)
	}
	text, alike := strings.Join(items, ", "), 0
	for alike < len(items) && items[alike] == items[0] {
		alike++
	}
	switch {
	case n.Is(List) && alike > 5 && immutable(n.Kids[0]):
		rest := " + [" + strings.Join(items[alike:], ", ") + "]"
		return fmt.Sprintf("[%s] * %d%s", items[0], alike, strings.TrimSuffix(rest, " + []"))
	case n.Is(List):
		return "[" + text + "]"
	case n.Is(Tuple) && len(items) == 1:
		return "(" + text + ",)"
	case n.Is(Tuple):
		return "(" + text + ")"
	case n.Is(Set) && len(items) == 0:
		return p.reference("builtins:set") + "()"
	}
	return "{" + text + "}"
}

func (p *printer) call(n *Node, operand func(*Node) string) string {
	callee := operand(n.Kids[0])
	var args []string
	for _, arg := range n.Kids[1:] {
		label := arg.Label
		if label != "" && label[0] != '*' {
			label += "="
		}
		args = append(args, label+operand(arg))
	}
	switch n.Text {
	case Getter:
		return callee
	case Setter:
		return callee + " = " + strings.Join(args, ", ")
	case Deleter:
		return "del " + callee
	}
	return callee + "(" + strings.Join(args, ", ") + ")"
}

func (p *printer) object(n *Node) string {
	text := p.value(n.Kids[0])
	if len(n.Kids) == 1 && (n.Kids[0].Is(Name) || slices.Contains(p.roots, text)) {
		return text
	}
	variable := p.fresh(n.Text)
	if len(n.Kids) == 1 && !n.Kids[0].Is(Block) && !p.keep(variable) {
		return text
	}
	p.selves = append(p.selves, p.assign(variable, text))
	for _, step := range n.Kids[1:] {
		p.statement(step)
	}
	p.selves = p.selves[:len(p.selves)-1]
	return variable
}

func (p *printer) file(n *Node) string {
	name := pyval.Quote(p.fresh("data") + cmp.Or(n.Text, ".txt"))
	write := ".write_text("
	if n.Kids[0].Is(Bytes) {
		write = ".write_bytes("
	}
	p.lines = append(p.lines, p.reference("pathlib:Path")+"("+name+")"+write+p.value(n.Kids[0])+")")
	return name
}

func (p *printer) function(n *Node) string {
	if n.Is(Function) && n.Text == "" && !n.Kids[0].Is(Raise) {
		return "lambda *args, **kwargs: " + p.value(n.Kids[0])
	}
	name := p.fresh(cmp.Or(n.Param, "callback"))
	def := p.def(n, name, "")
	p.lines = append(p.lines, def)
	return name
}

func (p *printer) def(n *Node, name, self string) string {
	var body []string
	if n.Is(Spy) {
		if p.calls == "" {
			p.calls = p.fresh("calls")
		}
		record := ", args, kwargs))"
		if name == "__exit__" {
			record = ", args[0]))"
		}
		body = append(body, p.calls+".append(("+pyval.Quote(name)+record)
	}
	if result := n.Kids[0]; result.Is(Raise) {
		body = append(body, "raise "+result.Text)
	} else if text := p.value(result); text != "None" || body == nil {
		body = append(body, "return "+text)
	}
	return strings.TrimSpace(n.Text+" def ") + " " + name + "(" + self + "*args, **kwargs):\n" + Indent(body...)
}

func (p *printer) class(n *Node) string {
	var body []string
	for _, field := range n.Kids[FieldsAt:] {
		line := field.Text + ": " + p.value(field.Kids[0])
		if len(field.Kids) > 1 {
			line += " = " + p.value(field.Kids[1])
		}
		body = append(body, line)
	}
	name := p.fresh(n.Text)
	head := "class " + name
	if base := p.value(n.Kids[BaseAt]); base != "None" {
		head += "(" + base + ")"
	}
	if decorator := p.value(n.Kids[DecoratorAt]); decorator != "None" {
		head = "@" + decorator + "\n" + head
	}
	p.lines = append(p.lines, head+":\n"+Indent(cmp.Or(strings.Join(body, "\n"), "pass")))
	return name
}

func (p *printer) fake(n *Node) string {
	var methods, fields []string
	for _, member := range n.Kids[1:] {
		if member.Is(Function, Spy) {
			methods = append(methods, p.def(member, member.Label, "self, "))
		} else {
			fields = append(fields, member.Label+"="+p.value(member))
		}
	}
	base, args := "types:SimpleNamespace", strings.Join(fields, ", ")
	if content := n.Kids[0]; content.Is(List, Tuple, Dict, Str, Int) {
		base, args, methods = "builtins:"+string(content.Kind), p.value(content), append(methods, fields...)
		if len(methods) == 0 {
			methods = []string{"pass"}
		}
	}
	class := p.reference(base)
	if len(methods) > 0 {
		name := p.fresh(cmp.Or(className(cmp.Or(n.Param, n.Label)), "Fake"))
		p.lines, class = append(p.lines, "class "+name+"("+class+"):\n"+Indent(methods...)), name
	}
	return class + "(" + args + ")"
}
