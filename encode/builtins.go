package encode

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// This file holds the builtins that depend on names, classes or frames. The others are models.

// specialForm lowers the calls whose arguments are not evaluated in the usual way, and returns nil for any other.
func (l *lowerer) specialForm(call *pyast.Node) Value {
	args := call.Args()
	if l.isPathMethod(call) {
		return l.pathMethod(call)
	}
	if !hasPlainArguments(call) {
		return nil
	}
	switch name := externalName(l.frame, call.Func()); {
	case name == "builtins.super":
		return l.super(call)
	case name == "typing.cast" && len(args) == 2:
		if !l.frame.module.IsSafeType(args[0]) {
			l.expr(args[0])
		}
		return l.expr(args[1])
	case name == "builtins.isinstance" && len(args) == 2 && !l.opaque[call]:
		return l.isInstance(l.expr(args[0]), l.classOperand(args[1]))
	}
	return nil
}

// superOperands returns the class of the method being lowered and the name of its receiver, if a call of super means
// those.
func (l *lowerer) superOperands(call *pyast.Node) (*project.Class, string) {
	method, args := l.frame.callable, call.Args()
	params := method.Node.Params()
	hasReceiver := method.Class != nil && len(params) > 0 && params[0].Kind <= pyast.Positional
	if !hasReceiver || l.frame.scope != method.Node.Scope || len(call.Keywords()) > 0 {
		return nil, ""
	}
	spellsThemOut := len(args) == 2 && // super(C, self)
		l.frame.module.Resolve(args[0]) == project.Value(method.Class) && args[1].ID() == params[0].Name
	if len(args) == 0 || spellsThemOut {
		return method.Class, params[0].Name
	}
	return nil, ""
}

func (l *lowerer) super(call *pyast.Node) Value {
	var class, self Value
	args := call.Args()
	switch owner, receiver := l.superOperands(call); {
	case len(args) == 2:
		class, self = l.expr(args[0]), l.expr(args[1])
	case owner != nil:
		class, self = l.known(owner), l.load(l.frame.scope, receiver)
		if owner.Kind != project.PlainClass { // a decorator may have replaced the class that __class__ still names
			return l.performOn(pyop.Function("super").Of(2).In("from __class__"), l.identity(class), l.plain(self))
		}
	case len(args) == 0:
		panic(l.refusal("super() outside a method's own body"))
	default:
		return nil
	}
	return l.performOn(pyop.Function("super").Of(2), l.identity(class), l.plain(self))
}

// resultTypes gives the documented result of builtins that run the argument's own code.
var resultTypes = map[string]*types.Type{
	"int": types.IntType, "float": types.FloatType,
	"tuple":  types.Of(types.Tuple, types.UnknownType),
	"sorted": types.Of(types.List, types.UnknownType),
	"set":    types.Of(types.Set, types.UnknownType),
	"dict":   types.Of(types.Dict, types.UnknownType, types.UnknownType),
	"chr":    types.StrType, "len": types.IntType, "hash": types.IntType, "ord": types.IntType,
	"isinstance": types.BoolType, "issubclass": types.BoolType, "hasattr": types.BoolType,
	"callable":   types.BoolType,
	"os.urandom": types.BytesType, "os.getpid": types.IntType, "os.getcwd": types.StrType,
	"time.time": types.FloatType, "time.monotonic": types.FloatType, "socket.gethostname": types.StrType,
}

// constantQueries take no argument, and give the same text for as long as the process lives.
var constantQueries = strings.Fields(`platform.system platform.machine platform.release
	platform.python_implementation platform.python_version`)

// computedNames are the builtins that reach attributes or globals by a name that is data.
var computedNames = strings.Fields("getattr setattr delattr hasattr vars dir globals eval exec __import__ help")

// looksUpNames are the libraries that do the same.
var looksUpNames = pyast.Names("importlib importlib_metadata importlib_resources operator")

// seesModule names the functions whose result depends on the module that calls them.
var seesModule = strings.Fields(`globals __import__ collections.namedtuple
	typing.NamedTuple typing.TypedDict typing.TypeVar typing.NewType
	typing.ParamSpec typing.TypeVarTuple typing.TypeAliasType dataclasses.make_dataclass abc.ABCMeta
	enum.Enum enum.IntEnum enum.StrEnum enum.Flag enum.IntFlag`)

func (l *lowerer) callExternal(f project.External, args []Argument) Value {
	if result := l.decimalFunction(strings.TrimPrefix(f.Name, "builtins."), args); result != nil {
		return result
	}
	function, args := l.normalize(pyop.Function(strings.TrimPrefix(f.Name, "builtins.")), args)
	name := function.Name
	if l.python.IsBuiltin(name) && strings.Contains(f.Name, ".") {
		f.Name = "builtins." + name
	}
	if values, plain := PlainValues(args); plain && len(values) > 0 {
		if result := l.builtin(name, values); result != nil {
			l.reliesOn(AssumeAnnotations)
			return result
		}
	}
	if values, plain := PlainValues(args); plain && name == "len" && len(values) == 1 {
		if result := l.bySpecial(lengthOf, values); result != nil {
			return result
		}
	}
	if name == "print" {
		if result := l.printText(args); result != nil {
			return result
		}
	}
	if name == "dataclasses.replace" && len(args) > 0 && isDataclassRecord(l.typeOf(args[0].value)) {
		if replaced := l.replace(args[0].value, args[1:]); replaced != nil {
			return replaced
		}
	}
	hasReceiver := len(args) > 0 && args[0].IsPositional()
	if class, method, _ := strings.Cut(name, "."); hasReceiver && (class == "str" || class == "bytes") { // str.lower(s)
		isStatic := method == "maketrans" || method == "fromhex"
		if t := l.typeOf(args[0].value); string(t.Kind) == class && !isStatic && l.hasMethod(t.Kind, method) {
			return l.callBuiltinMethod(args[0].value, method, args[1:])
		}
	}
	isIter := name == "iter" && len(args) == 1 && hasReceiver
	if isIter && !l.inModel() && !l.fits(args[0].value, guardsNamed("Known"), nil) {
		return l.perform(pyop.Function("iter").Of(1), args[0].value) // what it gives may not be iterable in its turn
	}
	if result := l.applyModel(function, args); result != nil {
		return result
	}
	if len(args) == 0 && slices.Contains(constantQueries, name) {
		return l.pure(types.StrType, pyop.Call.Of(0), "", []Value{l.known(f)})
	}
	if library, _, _ := strings.Cut(name, "."); slices.Contains(computedNames, name) || looksUpNames[library] {
		l.mentionCode(l.site)
	}
	var contexts []string
	isStackLevel := func(arg Argument) bool { return arg.Keyword == "stacklevel" }
	if strings.HasSuffix(name, ".warn") || slices.ContainsFunc(args, isStackLevel) {
		args, contexts = l.fromSubject(args)
		_, args = l.normalize(function, args)
	}
	if slices.Contains(seesModule, name) || name == "type" && len(args) != 1 {
		contexts = append(contexts, "in "+l.key(l.module()))
	}
	result := l.callDynamic(l.known(f), l.byLibrarySignature(name, args), contexts...)
	if t := resultTypes[name]; t != nil {
		l.reliesOn(AssumeAnnotations)
		return l.withType(l.box(result).Term, t)
	}
	return result
}

// builtin returns nil where there is nothing special about the call.
func (l *lowerer) builtin(name string, args []Value) Value {
	v := args[0]
	attr, named := StringOf(args[min(1, len(args)-1)])
	named = named && syntax.IsIdentifier(attr)
	isConstant := func(v Value) bool { _, ok := constantOf(v); return ok }
	isFunction := isStatic(v) && l.isSurelyCallable(v.(static))
	if !l.opaque[l.site] && (name == "functools.partial" && isFunction ||
		name == "operator.itemgetter" && len(args) > 1 && isConstant(Tuple(args...))) {
		return compound{head{kind: types.Method, name: name, site: l.site}, args}
	}
	switch fmt.Sprint(name, "/", len(args)) {
	case "bool/1":
		return Bool(l.truth(v))
	case "str/1":
		return l.convert('s', v)
	case "repr/1":
		return l.convert('r', v)
	case "format/1":
		return l.format(v, literal(""))
	case "format/2":
		return l.format(v, args[1])
	case "type/1":
		l.observeClass(v)
		if hasPlainClass(l.typeOf(v)) {
			return l.classOf(l.resolve(v).(Scalar))
		}
		if class := className(l.typeOf(v)); class != "" && class != "object" {
			return l.known(project.External{Name: "builtins." + class})
		}
	case "frozenset/1":
		return l.frozenSetOf(v)
	case "operator.itemgetter/1", "operator.attrgetter/1":
		if _, constant := constantOf(v); constant && (named || name == "operator.itemgetter") && !l.opaque[l.site] {
			return compound{head{kind: types.Method, name: name, site: l.site}, []Value{v}}
		}
	case "getattr/2":
		if named {
			return l.attribute(v, attr)
		}
	case "setattr/3":
		if named {
			l.setAttribute(v, attr, args[2])
			return None
		}
	}
	return nil
}

func (l *lowerer) isSurelyCallable(v static) bool {
	def, _ := v.of.(*project.Callable)
	return def != nil && len(def.Decorators) == 0 || l.models.has(pyop.Function(project.BuiltinName(v.of)))
}

// classOperand evaluates isinstance's second argument, where A | B is as good as (A, B).
func (l *lowerer) classOperand(n *pyast.Node) Value {
	if !n.Is(pyast.BinOp) || n.Op() != pyast.BitOr {
		return l.expr(n)
	}
	a, b := l.classOperand(n.Left()), l.classOperand(n.Right())
	_, isUnion := a.(compound)
	if (isUnion && n.Left().Is(pyast.BinOp) || l.isClass(a)) && l.isClass(b) {
		return Tuple(a, b)
	}
	if isUnion && n.Left().Is(pyast.BinOp) {
		l.makeOpaque(l.site)
	}
	return l.binary(pyast.BitOr, a, b)
}

func isDataclassRecord(t *types.Type) bool {
	return t.Kind == types.Record && t.Class.Kind == project.Dataclass
}
