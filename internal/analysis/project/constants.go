package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// This file folds constants. CPython does the computing, on an expression that is rebuilt from safe parts.

// maxTemplateBytes bounds an expression, with the constants that it reads written out.
const maxTemplateBytes = 1 << 18

// Constant returns the value of an expression that gives the same immutable value every time, without effect.
func (m *Module) Constant(n *pyast.Node) (Const, bool) {
	c, ok := locked(m.Project, func() Value { m.run(); v, _ := m.evaluate(n); return v }).(Const)
	return c, ok
}

// Literal returns the value of an expression that reads no name: a constant, or a list, set or dict of them.
func (m *Module) Literal(n *pyast.Node) (value pyval.Value, ok bool) {
	if n.Any(func(part *pyast.Node) bool { return part.Is(pyast.Name) }) {
		return value, false
	}
	folded := locked(m.Project, func() *pyval.Value { return m.fold("%s", n) })
	if folded == nil || !folded.Immutable() && !pyval.Tuple(folded.Items...).Immutable() {
		return value, false
	}
	return *folded, true
}

// evaluate returns an expression's certain value or, if it makes a new list, set or dict of constants, that container.
func (m *Module) evaluate(n *pyast.Node) (v Value, container *pyval.Value) {
	switch n.Kind {
	case pyast.Constant:
		return Const{*n.Literal}, nil
	case pyast.Name, pyast.Attribute:
		return certain(m.resolve(n)), nil
	case pyast.Tuple:
		if v := m.tuple(n.Elts()); v != nil {
			return v, nil
		}
	case pyast.IfExp:
		if holds, known := m.truth(n.Test()); known && holds {
			return m.evaluate(n.BodyExpr())
		} else if known {
			return m.evaluate(n.ElseExpr())
		}
	}
	switch value := m.fold("%s", n); {
	case value == nil:
	case value.Immutable():
		return Const{*value}, nil
	case value.Kind != pyval.KindTuple && pyval.Tuple(value.Items...).Immutable() && !n.Is(pyast.AugAssign):
		return nil, value
	}
	return nil, nil
}

func (m *Module) tuple(parts []*pyast.Node) Value {
	var items []Value
	var constants []pyval.Value
	for _, part := range parts {
		item, _ := m.evaluate(part)
		if item == nil {
			return nil
		}
		if c, ok := item.(Const); ok {
			constants = append(constants, c.Value)
		}
		items = append(items, item)
	}
	if len(constants) == len(items) {
		return Const{pyval.Tuple(constants...)}
	}
	return Tuple{items}
}

// truth returns whether a test holds, if that is certain.
func (m *Module) truth(test *pyast.Node) (holds, known bool) {
	if test.Is(pyast.BoolOp) { // the first operands may decide it, whatever follows
		for _, operand := range test.Values() {
			holds, known = m.truth(operand)
			if !known || holds == (test.Op() == pyast.Or) {
				break
			}
		}
		return holds, known
	}
	value := m.fold("bool(%s)", test)
	return value != nil && value.Int.Sign() != 0, value != nil
}

// fold has CPython compute an expression, if it can be written with allowed operations on constants alone.
func (m *Module) fold(format string, n *pyast.Node) *pyval.Value {
	t := &template{module: m, locals: map[*pyast.Scope]bool{}}
	text := t.expr(n)
	if t.failed {
		return nil
	}
	return m.Project.compute(fmt.Sprintf(format, text))
}

type computeKey string

// compute returns an expression's value, or nil.
func (p *Project) compute(expression string) *pyval.Value {
	if len(expression) > maxTemplateBytes {
		return nil
	}
	return python.Memo(p.Python, computeKey(expression), func() *pyval.Value {
		value, err := p.Python.Eval(expression)
		if err != nil {
			return nil
		}
		sortSets(value)
		return &value
	})
}

// sortSets gives a fixed order to the sets whose order changes from one process to the next.
func sortSets(v pyval.Value) {
	for _, item := range v.Items {
		sortSets(item)
	}
	if (v.Kind == pyval.KindSet || v.Kind == pyval.KindFrozenSet) && slices.ContainsFunc(v.Items, hashesAtRandom) {
		slices.SortFunc(v.Items, func(a, b pyval.Value) int { return cmp.Compare(a.String(), b.String()) })
	}
}

func hashesAtRandom(v pyval.Value) bool {
	isRandom := v.Kind == pyval.KindStr || v.Kind == pyval.KindBytes || v.Kind == pyval.KindNone
	return isRandom || slices.ContainsFunc(v.Items, hashesAtRandom)
}

// template writes an expression anew, from literals and allowed operations. No identifier of the project gets into it.
type template struct {
	module *Module
	locals map[*pyast.Scope]bool // the comprehensions within the expression
	failed bool
}

var (
	operators = map[pyast.Operator]string{
		pyast.Add: "(%s + %s)", pyast.Sub: "(%s - %s)", pyast.Div: "(%s / %s)", pyast.FloorDiv: "(%s // %s)",
		pyast.RShift: "(%s >> %s)", pyast.BitOr: "(%s | %s)", pyast.BitAnd: "(%s & %s)", pyast.BitXor: "(%s ^ %s)",
		// These can make a huge value from small ones, so the probe checks their operands first.
		pyast.Mult: "probe.times(%s, %s)", pyast.Pow: "probe.power(%s, %s)",
		pyast.LShift: "probe.shift(%s, %s)", pyast.Mod: "probe.modulo(%s, %s)",
	}
	symbols = map[pyast.Operator]string{
		pyast.Not: "not", pyast.USub: "-", pyast.UAdd: "+", pyast.Invert: "~", pyast.And: "and", pyast.Or: "or",
		pyast.Eq: "==", pyast.NotEq: "!=", pyast.Lt: "<", pyast.LtE: "<=", pyast.Gt: ">", pyast.GtE: ">=",
		pyast.In: "in", pyast.NotIn: "not in",
	}
	// functions gives the guard for the arguments of each function that may be called.
	functions = map[string]string{
		"len": "", "set": "", "frozenset": "", "bool": "", "abs": "", "ord": "", "chr": "", "int": "", "float": "",
		"hex": "", "bin": "", "oct": "", "divmod": "", "range": "", "sorted": "",
		"tuple": "ordered", "list": "ordered", "dict": "ordered", "zip": "ordered", "enumerate": "ordered",
		"reversed": "ordered", "min": "ordered", "max": "ordered", "sum": "ordered", "any": "", "all": "",
		"str": "scalar", "repr": "scalar", "dict.fromkeys": "ordered", "str.maketrans": "", "bytes.maketrans": "",
		"bytes.fromhex": "", "re.compile": "", "re.escape": "", "math.sqrt": "", "math.log": "", "math.log2": "",
		"math.log10": "", "math.floor": "", "math.ceil": "",
	}
	methods = pyast.Names(`lower upper strip lstrip rstrip split rsplit splitlines partition rpartition startswith
		endswith encode title capitalize casefold keys values items get index count union intersection difference copy`)
	regexFlags = pyast.Names(`re.I re.IGNORECASE re.M re.MULTILINE re.S re.DOTALL re.X re.VERBOSE re.A re.ASCII re.U
		re.UNICODE`)
)

func (t *template) fail() string {
	t.failed = true
	return ""
}

func (t *template) expr(n *pyast.Node) string {
	if t.failed || n == nil {
		return ""
	}
	switch n.Kind {
	case pyast.Constant:
		return "(" + n.Literal.String() + ")"
	case pyast.Name, pyast.Attribute:
		return t.name(n)
	case pyast.Tuple:
		return "(" + t.list(n.Elts(), "") + ")"
	case pyast.List:
		return "[" + t.list(n.Elts(), "") + "]"
	case pyast.Set:
		return "{" + t.list(n.Elts(), "") + "}"
	case pyast.Dict:
		return t.dict(n)
	case pyast.Starred:
		return "*probe.ordered(" + t.expr(n.Value()) + ")"
	case pyast.Subscript:
		return t.operand(n.Value()) + "[" + t.expr(n.Slice()) + "]"
	case pyast.Slice:
		return t.expr(n.Lower()) + ":" + t.expr(n.Upper()) + ":" + t.expr(n.Step())
	case pyast.Call:
		return t.call(n)
	case pyast.ListComp, pyast.SetComp, pyast.DictComp, pyast.GeneratorExp:
		return t.comprehension(n)
	case pyast.JoinedStr:
		return "''.join([" + t.list(n.Values(), "") + "])"
	case pyast.FormattedValue:
		if n.Conversion() == "-1" && n.FormatSpec() == nil {
			return "format(probe.scalar(" + t.expr(n.Value()) + "))"
		}
	}
	return t.operation(n)
}

func (t *template) operation(n *pyast.Node) string {
	op := n.Op()
	switch {
	case n.Is(pyast.BinOp) && operators[op] != "":
		return fmt.Sprintf(operators[op], t.operand(n.Left()), t.operand(n.Right()))
	case n.Is(pyast.AugAssign) && operators[op] != "":
		return fmt.Sprintf(operators[op], t.expr(n.Target()), t.operand(n.Value()))
	case n.Is(pyast.UnaryOp):
		return "(" + symbols[op] + " " + t.operand(n.Operand()) + ")"
	case n.Is(pyast.BoolOp):
		var operands []string
		for _, operand := range n.Values() {
			operands = append(operands, t.expr(operand))
		}
		return "(" + strings.Join(operands, " "+symbols[op]+" ") + ")"
	case n.Is(pyast.IfExp):
		return "(" + t.expr(n.BodyExpr()) + " if " + t.operand(n.Test()) + " else " + t.expr(n.ElseExpr()) + ")"
	case n.Is(pyast.Compare):
		text := t.operand(n.Left())
		for i, op := range n.Ops() {
			if symbols[op] == "" {
				return t.fail()
			}
			text += " " + symbols[op] + " " + t.operand(n.Comparators()[i])
		}
		return "(" + text + ")"
	}
	return t.fail()
}

// operand is expr in a place that only reads, where a table may stand.
func (t *template) operand(n *pyast.Node) string {
	if table, ok := t.module.resolve(n).(Table); ok {
		return table.String()
	}
	return t.expr(n)
}

func (t *template) name(n *pyast.Node) string {
	if id := n.ID(); n.Is(pyast.Name) && n.In != nil && t.locals[n.In.Owner(id)] {
		return fmt.Sprintf("v%x", id)
	}
	switch v := t.module.resolve(n).(type) {
	case Const:
		// A generator expression may run before a later assignment, or after it.
		_, onImport := t.module.reads[n]
		if onImport || !n.Is(pyast.Name) || n.In == nil || n.In.Function().Kind == pyast.FunctionScope {
			return "(" + v.String() + ")"
		}
	case External:
		if v.Name == "sys.version_info" || regexFlags[v.Name] {
			return v.Name
		}
	}
	return t.fail()
}

func (t *template) list(items []*pyast.Node, guard string) string {
	var text strings.Builder
	for _, item := range items {
		if guard == "" {
			text.WriteString(t.expr(item) + ",")
		} else {
			text.WriteString("probe." + guard + "(" + t.operand(item) + "),")
		}
	}
	return text.String()
}

func (t *template) dict(n *pyast.Node) string {
	var text strings.Builder
	for i, value := range n.Values() {
		if key := n.Keys()[i]; key != nil {
			text.WriteString(t.expr(key) + ":" + t.expr(value) + ",")
		} else {
			text.WriteString("**" + t.operand(value) + ",")
		}
	}
	return "{" + text.String() + "}"
}

func (t *template) call(n *pyast.Node) string {
	callee, args := n.Func(), n.Args()
	name := strings.TrimPrefix(ExternalName(t.module.resolve(callee)), "builtins.")
	guard, allowed := functions[name]
	method := callee.Attr()
	switch {
	case slices.ContainsFunc(args, func(arg *pyast.Node) bool { return arg.Is(pyast.Starred) }):
		return t.fail()
	case allowed:
	case name == "" && (method == "join" || method == "replace"):
		return "probe." + method + "(" + t.expr(callee.Value()) + "," + t.list(args, "small") + t.keywords(n) + ")"
	case name == "" && methods[method]:
		name = t.operand(callee.Value()) + "." + method
	default:
		return t.fail()
	}
	return "probe.small(" + name + "(" + t.list(args, cmp.Or(guard, "small")) + t.keywords(n) + "))"
}

func (t *template) keywords(call *pyast.Node) (text string) {
	for _, keyword := range call.Keywords() {
		if keyword.ArgName() == "" {
			return t.fail()
		}
		text += "**{" + pyval.Str(keyword.ArgName()).String() + ":" + t.expr(keyword.Value()) + "},"
	}
	return text
}

func (t *template) comprehension(n *pyast.Node) string {
	t.locals[n.Scope] = true
	text := t.expr(n.Elt())
	if n.Is(pyast.DictComp) && n.Value() == nil {
		text = "**" + t.operand(n.Key())
	} else if n.Is(pyast.DictComp) {
		text = t.expr(n.Key()) + ":" + t.expr(n.Value())
	}
	clauses := n.Generators()
	if len(clauses) > 2 {
		return t.fail()
	}
	for _, clause := range clauses {
		if clause.IsAsync() {
			return t.fail()
		}
		text += " for " + t.expr(clause.Target()) + " in probe.ordered(" + t.operand(clause.Iter()) + ")"
		for _, test := range clause.Ifs() {
			text += " if " + t.operand(test)
		}
	}
	switch n.Kind {
	case pyast.ListComp:
		return "[" + text + "]"
	case pyast.GeneratorExp:
		return "(" + text + ")"
	}
	return "{" + text + "}"
}
