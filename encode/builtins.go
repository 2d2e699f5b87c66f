package encode

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
	"asbefore/internal/term"
)

// This file holds the builtins that depend on names, classes or frames. The others are models.

// specialForm lowers the calls whose arguments are not evaluated in the usual way, and returns nil for any other.
func (l *lowerer) specialForm(call *pyast.Node) value {
	args := call.List("args")
	if len(call.List("keywords")) > 0 || slices.ContainsFunc(args, isStarred) {
		return nil
	}
	switch name := externalName(l.frame, call.Child("func")); {
	case name == "builtins.super":
		return l.super(call)
	case name == "typing.cast" && len(args) == 2:
		if !l.frame.module.IsSureType(args[0]) {
			l.expr(args[0])
		}
		return l.expr(args[1])
	case name == "builtins.isinstance" && len(args) == 2 && !l.opaque[call]:
		return l.isInstance(l.expr(args[0]), l.classOperand(args[1]))
	}
	return nil
}

// classOperand evaluates isinstance's second argument, where A | B is as good as (A, B).
func (l *lowerer) classOperand(n *pyast.Node) value {
	if !n.Is("BinOp") || n.Word("op") != "BitOr" {
		return l.expr(n)
	}
	a, b := l.classOperand(n.Child("left")), l.classOperand(n.Child("right"))
	_, isUnion := a.(compound)
	if (isUnion && n.Child("left").Is("BinOp") || l.isClass(a)) && l.isClass(b) {
		return tuple(a, b)
	}
	if isUnion && n.Child("left").Is("BinOp") {
		l.makeOpaque(l.site)
	}
	return l.binary("BitOr", a, b)
}

func (l *lowerer) isClass(v value) bool {
	named, _ := v.(static)
	class, own := named.of.(*project.Class)
	return own && class.Kind != project.OpaqueClass || l.python.Classes[builtinName(named.of)] != nil
}

// superOperands returns the class of the method being lowered and the name of its receiver, if a call of super means those.
func (l *lowerer) superOperands(call *pyast.Node) (*project.Class, string) {
	method, args := l.frame.callable, call.List("args")
	params := method.Node.Params()
	if method.Class == nil || l.frame.scope != method.Node.Scope || len(params) == 0 || params[0].Kind > pyast.Positional || len(call.List("keywords")) > 0 {
		return nil, ""
	}
	if len(args) == 0 || len(args) == 2 && l.frame.module.Resolve(args[0]) == project.Value(method.Class) && args[1].Word("id") == params[0].Name {
		return method.Class, params[0].Name
	}
	return nil, ""
}

func (l *lowerer) super(call *pyast.Node) value {
	var class, self value
	args := call.List("args")
	switch owner, receiver := l.superOperands(call); {
	case len(args) == 2:
		class, self = l.expr(args[0]), l.expr(args[1])
	case owner != nil:
		class, self = l.known(owner), l.load(l.frame.scope, receiver)
		if owner.Kind != project.PlainClass { // a decorator may have replaced the class that __class__ still names
			return l.performOn("super(a0, a1) # from __class__", l.identity(class), l.plain(self))
		}
	case len(args) == 0:
		panic(l.refusal("super() outside a method's own body"))
	default:
		return nil
	}
	return l.performOn("super(a0, a1)", l.identity(class), l.plain(self))
}

func (l *lowerer) isInstance(v, class value) value {
	if whole, ok := class.(compound); ok && whole.kind == kFixed {
		if len(whole.items) == 0 {
			return boolean(term.False)
		}
		return l.choose(l.truth(l.isInstance(v, whole.items[0])),
			func() value { return boolean(term.True) }, func() value { return l.isInstance(v, tuple(whole.items[1:]...)) })
	}
	return l.cases(v, func(v value) value {
		if named, _ := class.(static); l.sketching != nil && l.typeOf(v).kind == kError && l.isPlainException(named.of) {
			return boolean(l.catches(class, l.plain(v)))
		}
		if named, _ := class.(static); l.sketching != nil && l.typeOf(v).kind == kNone && l.isPlainException(named.of) {
			return boolean(term.False)
		}
		if answer, sure := l.surelyInstance(l.typeOf(v), class); sure {
			return boolean(term.Bool(answer))
		}
		return l.typed(l.box(l.performOn("isinstance(a0, a1)", l.plain(v), l.identity(class))).term, tBool)
	})
}

func className(t *typ) string {
	switch {
	case t.kind == kFixed:
		return "tuple"
	case t.kind == kNone:
		return "object"
	case t.is(kBool, kInt, kFloat, kStr, kBytes, kTuple, kList, kByteArray, kDict, kSet, kFrozenSet, kRange):
		return string(t.kind)
	}
	return ""
}

func (l *lowerer) surelyInstance(t *typ, class value) (answer, sure bool) {
	if !l.isClass(class) {
		return false, false
	}
	named := class.(static)
	own, isOwn := named.of.(*project.Class)
	if isOwn {
		l.mentionInstance(own)
	}
	if mro := l.python.Classes[className(t)]; mro != nil {
		noRegistry := isOwn && len(own.Node.List("keywords")) == 0 &&
			!slices.ContainsFunc(own.Bases, func(base project.Value) bool { return !project.IsExternal(base, "builtins.object") })
		return !isOwn && slices.Contains(mro, builtinName(named.of)), !isOwn || noRegistry
	}
	if t.class == nil || !isOwn || t.kind == kClassOf {
		return false, false
	}
	mro, certain := t.class.MRO()
	return true, certain && slices.ContainsFunc(mro, func(ancestor project.Value) bool { return ancestor == project.Value(own) })
}

// resultTypes gives the documented result of builtins that run the argument's own code.
var resultTypes = map[string]*typ{
	"int": tInt, "float": tFloat, "tuple": typeWith(kTuple, tDynamic), "sorted": typeWith(kList, tDynamic), "set": typeWith(kSet, tDynamic),
	"dict": typeWith(kDict, tDynamic, tDynamic), "chr": tStr, "len": tInt, "hash": tInt, "ord": tInt, "isinstance": tBool, "issubclass": tBool, "hasattr": tBool, "callable": tBool,
	"os.urandom": tBytes, "os.getpid": tInt, "os.getcwd": tStr, "time.time": tFloat, "time.monotonic": tFloat, "socket.gethostname": tStr,
}

// steadyQueries take no argument, and give the same text for as long as the process lives.
var steadyQueries = strings.Fields("platform.system platform.machine platform.release platform.python_implementation platform.python_version")

// computedNames are the builtins that reach attributes or globals by a name that is data.
var computedNames = []string{"getattr", "setattr", "delattr", "hasattr", "vars", "dir", "globals", "eval", "exec", "__import__", "help"}

// seesModule names the functions whose result depends on the module that calls them.
var seesModule = strings.Fields(`globals __import__ collections.namedtuple typing.NamedTuple typing.TypedDict typing.TypeVar typing.NewType
	typing.ParamSpec typing.TypeVarTuple typing.TypeAliasType dataclasses.make_dataclass abc.ABCMeta
	enum.Enum enum.IntEnum enum.StrEnum enum.Flag enum.IntFlag`)

func (l *lowerer) callExternal(f project.External, args []argument) value {
	name, args := l.respell(strings.TrimPrefix(f.Name, "builtins."), args)
	if l.python.IsBuiltin(name) && strings.Contains(f.Name, ".") {
		f.Name = "builtins." + name
	}
	if values, plain := plainValues(args); plain && len(values) > 0 {
		if result := l.builtin(name, values); result != nil {
			l.uses[AssumeAnnotations] = true
			return result
		}
	}
	if name == "dataclasses.replace" && len(args) > 0 && l.typeOf(args[0].value).kind == kRecord && l.typeOf(args[0].value).class.Kind == project.Dataclass {
		if replaced := l.replace(args[0].value, args[1:]); replaced != nil {
			return replaced
		}
	}
	if class, method, _ := strings.Cut(name, "."); len(args) > 0 && args[0].prefix == "" && (class == "str" || class == "bytes") {
		if t := l.typeOf(args[0].value); string(t.kind) == class && l.hasMethod(t.kind, method) && method != "maketrans" && method != "fromhex" {
			return l.callBuiltinMethod(args[0].value, method, args[1:])
		}
	}
	if name == "iter" && len(args) == 1 && args[0].prefix == "" && !l.inModel() && !l.fits(args[0].value, parseGuards("Known"), nil) {
		return l.perform("iter(a0)", args[0].value) // what it gives may not be iterable in its turn
	}
	if result := l.applyModel(name, args); result != nil {
		return result
	}
	if len(args) == 0 && slices.Contains(steadyQueries, name) {
		return l.pure(tStr, "a0()", "", []value{l.known(f)})
	}
	if slices.Contains(computedNames, name) || strings.HasPrefix(name, "importlib") || strings.HasPrefix(name, "operator") {
		l.mentionCode(l.site)
	}
	remark := ""
	if strings.HasSuffix(name, ".warn") || slices.ContainsFunc(args, func(arg argument) bool { return arg.prefix == "stacklevel=" }) {
		args, remark = l.fromSubject(args)
		_, args = l.respell(name, args)
	}
	if slices.Contains(seesModule, name) || name == "type" && len(args) != 1 {
		remark += " # in " + l.key(l.module())
	}
	result := l.callDynamic(l.known(f), args, remark)
	if t := resultTypes[name]; t != nil {
		l.uses[AssumeAnnotations] = true
		return l.typed(l.box(result).term, t)
	}
	return result
}

// fromSubject restates a warning's stack level as if the subject had issued it, where it names the subject or a caller.
func (l *lowerer) fromSubject(args []argument) ([]argument, string) {
	depth := l.frame.depth
	if depth == 0 && l.frame.scope.Kind != pyast.ComprehensionScope {
		return args, ""
	}
	at := slices.IndexFunc(args, func(arg argument) bool { return arg.prefix == "stacklevel=" })
	if at >= 0 && l.frame.scope.Kind != pyast.ComprehensionScope {
		if level, ok := smallOf(args[at].value); ok && level > depth {
			args = slices.Clone(args)
			args[at].value = integer(term.Int(int64(level - depth)))
			return args, ""
		}
	}
	return args, fmt.Sprintf(" # from %s %s, %d calls down", l.frame.scope.Node.Kind, l.key(l.frame.callable), depth)
}

// builtin returns nil where there is nothing special about the call.
func (l *lowerer) builtin(name string, args []value) value {
	v := args[0]
	attr, named := stringOf(args[min(1, len(args)-1)])
	named = named && isIdentifier(attr)
	switch fmt.Sprint(name, "/", len(args)) {
	case "bool/1":
		return boolean(l.truth(v))
	case "str/1":
		return l.convert('s', v)
	case "repr/1":
		return l.convert('r', v)
	case "format/1":
		return l.format(v, literal(""))
	case "format/2":
		return l.format(v, args[1])
	case "type/1":
		l.showsClass(v)
		if l.hasPlainClass(l.typeOf(v)) {
			return l.classOf(l.resolve(v).(scalar))
		}
		if class := className(l.typeOf(v)); class != "" && class != "object" {
			return l.known(project.External{Name: "builtins." + class})
		}
	case "frozenset/1":
		return l.frozenSetOf(v)
	case "operator.itemgetter/1", "operator.attrgetter/1":
		if _, constant := constantOf(v); constant && (named || name == "operator.itemgetter") && !l.opaque[l.site] {
			return compound{head{kind: kMethod, name: name, site: l.site}, []value{v}}
		}
	case "getattr/2":
		if named {
			return l.attribute(v, attr)
		}
	case "setattr/3":
		if named {
			l.setAttribute(v, attr, args[2])
			return none
		}
	}
	return nil
}

var (
	isWord        = regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString
	reservedWords = strings.Fields(`False None True and as assert async await break class continue def del elif else except finally
		for from global if import in is lambda nonlocal not or pass raise return try while with yield`)
)

func isIdentifier(s string) bool { return isWord(s) && !slices.Contains(reservedWords, s) }

// builtinMethod returns nil where a method of a builtin class is dynamic.
func (l *lowerer) builtinMethod(receiver value, name string, args []argument) value {
	receiver = l.resolve(receiver)
	switch t := l.typeOf(receiver); {
	case t.kind == kRecord:
		return l.replace(receiver, args)
	case t.kind == kDict && name == "setdefault":
		l.release(args)
	case t.kind == kStr && name == "format":
		return l.braceFormat(receiver, args)
	case t.kind == kDict && len(args) == 0 && slices.Contains([]string{"keys", "values", "items"}, name) && !l.opaque[l.site]:
		return compound{head{kind: kView, name: name, site: l.site}, []value{receiver}}
	}
	return l.applyModel("."+name, slices.Concat(positional(receiver), args))
}

// replace is dataclasses.replace, or a named tuple's _replace.
func (l *lowerer) replace(v value, args []argument) value {
	record, ok := l.resolve(v).(compound)
	if !ok || slices.ContainsFunc(args, func(arg argument) bool { return !strings.HasSuffix(arg.prefix, "=") }) {
		return nil
	}
	return l.fillRecord(record.class, slices.Clone(record.items), args)
}
