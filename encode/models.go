package encode

import (
	"embed"
	"fmt"
	"slices"
	"sync"

	"asbefore/encode/ir/pyop"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
)

//go:embed models/*.py
var modelFiles embed.FS

// modelOrder is the order in which the files' models are tried: the exact ones first.
var modelOrder = []string{
	"numeric", "text", "sequences", "mappings", "iteration", "combinators", "ordering", "objects", "regexes",
	"paths", "pure", "signatures", "facts", "itemwise", "protocols",
}

// models holds the functions of models/, which share one namespace. See intrinsics.py for how they read.
type models struct {
	defs        map[string]*pyast.Node
	byOperation map[pyop.Selector][]*pyast.Node
	// itemwise are the models of itemwise.py and protocols.py, which byOperation lacks.
	itemwise   map[pyop.Selector][]*pyast.Node
	signatures map[pyop.Selector]*pyast.Node
	// operations gives what each def stands for, and spelled remembers the operations that bodies spell out.
	operations map[*pyast.Node][]pyop.Op
	spelled    sync.Map
}

// loadModels reads the models once for each interpreter.
func loadModels(py *python.Interpreter) (*models, error) {
	type key struct{}
	return python.Memo(py, key{}, func() func() (*models, error) {
		return sync.OnceValues(func() (*models, error) { return readModels(py) })
	})()
}

func readModels(py *python.Interpreter) (*models, error) {
	m := &models{
		defs: map[string]*pyast.Node{}, operations: map[*pyast.Node][]pyop.Op{},
		byOperation: map[pyop.Selector][]*pyast.Node{}, signatures: map[pyop.Selector]*pyast.Node{},
		itemwise: map[pyop.Selector][]*pyast.Node{},
	}
	for _, name := range modelOrder {
		source, err := modelFiles.ReadFile("models/" + name + ".py")
		if err != nil {
			return nil, err
		}
		tree, _, err := py.Parse(source)
		if err != nil {
			return nil, fmt.Errorf("reading the models of %s: %w", name, err)
		}
		for _, def := range tree.Body() {
			if !def.Is(pyast.FunctionDef) {
				continue
			}
			if m.defs[def.Name()] != nil {
				return nil, fmt.Errorf("two models are called %s", def.Name())
			}
			m.defs[def.Name()], m.operations[def] = def, operationsOf(def)
			for _, op := range m.operations[def] {
				switch name {
				case "signatures":
					m.signatures[op.Selector] = def
				case "itemwise", "protocols":
					m.itemwise[op.Selector] = append(m.itemwise[op.Selector], def)
				default:
					m.byOperation[op.Selector] = append(m.byOperation[op.Selector], def)
				}
			}
		}
	}
	return m, nil
}

func operationsOf(def *pyast.Node) (operations []pyop.Op) {
	for _, decorator := range def.Decorators() {
		for _, arg := range decorator.Args() {
			operations = append(operations, pyop.ParseCallee(string(arg.Literal.Text)))
		}
	}
	return operations
}

// operation reads one that a model's body spells out, as in dynamic("iter(a0)", x).
func (m *models) operation(spelling Value) pyop.Op {
	op, known := m.spelled.Load(word(spelling))
	if !known {
		op, _ = m.spelled.LoadOrStore(word(spelling), pyop.Parse(word(spelling)))
	}
	return op.(pyop.Op)
}

func (m *models) has(op pyop.Op) bool { return len(m.byOperation[op.Selector]) > 0 }

// modelsOf returns those that may apply here, in order.
func (l *operations) modelsOf(op pyop.Op) []*pyast.Node {
	if l.forContract() {
		return slices.Concat(l.models.itemwise[op.Selector], l.models.byOperation[op.Selector])
	}
	return l.models.byOperation[op.Selector]
}

func isPure(def *pyast.Node) bool {
	decorator := def.FirstDecorator()
	return decorator != nil && decorator.Func().ID() == "pure"
}

func (l *operations) modelGlobal(name string) Value {
	if def := l.models.defs[name]; def != nil {
		return closure{node: def}
	}
	if intrinsics[intrinsic(name)] != nil {
		return intrinsic(name)
	}
	builtin := project.External{Name: "builtins." + name}
	return static{l.key(builtin), builtin}
}

// callModel calls a function of the models by its name.
func (l *operations) callModel(name string, args ...Value) Value {
	if l.st.dead {
		return Never
	}
	def := l.models.defs[name]
	bound, _ := l.bind(def, positional(args...))
	return l.runModel(def, byName, bound)
}

// applyModel does an operation by the first model that fits, on each member of a union if need be. It returns nil if
// none does.
func (l *operations) applyModel(op pyop.Op, args []Argument) Value {
	if l.st.dead {
		return Never
	}
	if l.opaque[l.site] && !l.inModel() {
		return nil
	}
	args = slices.Clone(args)
	for i := range args {
		args[i].value = l.resolve(args[i].value)
		if !op.Is(dictOperations...) && (!op.Is(pyop.Method("update")) || i == 0) {
			l.observeClass(args[i].value)
		}
	}
	for _, def := range l.modelsOf(op) {
		if bound, ok := l.bind(def, args); ok && l.fitsAll(def, bound) {
			return l.runModel(def, op, bound)
		}
	}
	at := slices.IndexFunc(args, func(arg Argument) bool { return l.typeOf(arg.value).Kind == types.Union })
	if at < 0 || !l.anyMemberFits(op, args, at) {
		return nil
	}
	return l.cases(args[at].value, func(member Value) Value {
		narrow := slices.Clone(args)
		narrow[at].value = member
		if result := l.applyModel(op, narrow); result != nil {
			return result
		}
		shape, values := unzip(narrow)
		return l.perform(op.On(shape), values...)
	})
}

// anyMemberFits reports whether splitting the unions from an argument on can lead to a model.
func (l *operations) anyMemberFits(op pyop.Op, args []Argument, from int) bool {
	for at := from; at < len(args); at++ {
		if s, ok := args[at].value.(Scalar); ok && s.Type.Kind == types.Union {
			return slices.ContainsFunc(s.Type.Args, func(member *types.Type) bool {
				narrow := slices.Clone(args)
				narrow[at].value = Scalar{member, s.Term}
				return !member.Is(types.FixedTuple, types.Record) && l.anyMemberFits(op, narrow, at+1)
			})
		}
	}
	return slices.ContainsFunc(l.modelsOf(op), func(def *pyast.Node) bool {
		bound, ok := l.bind(def, args)
		return ok && l.fitsAll(def, bound)
	})
}

// byName stands for the operation of a model that is called by its own name.
var byName = pyop.Other("")

// runModel lowers a model on bound arguments, for one of its operations.
func (l *operations) runModel(def *pyast.Node, op pyop.Op, bound map[string]Value) Value {
	for _, param := range def.Params() {
		if bound[param.Name] == nil && param.Default.Is(pyast.Tuple) {
			bound[param.Name] = Tuple()
		} else if bound[param.Name] == nil {
			bound[param.Name] = l.constant(*syntax.Literal(param.Default))
		}
	}
	l.usesModel(def, op)
	if isPure(def) {
		if op.Is(byName) {
			op = l.models.operations[def][0]
		}
		return l.applyPure(def, op, bound)
	}
	f := l.newFrame(def.Scope, nil)
	if l.messages {
		f.wording = l.wordingOf(def, op, bound)
	}
	return l.runModelBody(f, bound)
}
