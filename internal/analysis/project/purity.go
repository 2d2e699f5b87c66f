package project

import (
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// This file says which of the code that runs on import is pure: it defines things, and has no other side effect.

var (
	// pureConstructors build an object that holds no state of interest, and do nothing else.
	pureConstructors = pyast.Names(`builtins.object builtins.frozenset builtins.tuple builtins.range builtins.property
		builtins.staticmethod builtins.classmethod builtins.type builtins.float builtins.int builtins.str
		builtins.bytes builtins.str.maketrans builtins.bytes.maketrans builtins.slice re.compile struct.Struct
		logging.getLogger collections.namedtuple typing.TypeVar typing.ParamSpec typing.NewType typing.NamedTuple
		typing.TypedDict operator.itemgetter operator.attrgetter operator.methodcaller decimal.Decimal
		fractions.Fraction datetime.timedelta datetime.date datetime.datetime datetime.timezone threading.Lock
		threading.RLock functools.partial enum.auto`)
	// containerConstructors build an empty or copied container, and do nothing else.
	containerConstructors = pyast.Names(`builtins.list builtins.dict builtins.set builtins.bytearray
		collections.OrderedDict collections.defaultdict collections.deque collections.Counter dataclasses.field`)
	// wrappers are the decorators that register nothing, and whose result acts alike whatever the docstring and
	// annotations.
	wrappers = pyast.Names(`builtins.property builtins.staticmethod builtins.classmethod functools.wraps
		functools.lru_cache functools.cache functools.cached_property functools.total_ordering
		contextlib.contextmanager contextlib.asynccontextmanager abc.abstractmethod abc.abstractproperty typing.final
		typing.override typing.overload typing.no_type_check typing.runtime_checkable enum.unique
		dataclasses.dataclass reprlib.recursive_repr`)
)

// IsWrapper reports whether a decorator is one of the standard library's that only wrap what they are given.
func (m *Module) IsWrapper(decorator *pyast.Node) bool {
	return locked(m.Project, func() bool { m.run(); return m.isWrapper(decorator) })
}

func (m *Module) isWrapper(decorator *pyast.Node) bool {
	if decorator.Is(pyast.Call) {
		decorator = decorator.Func()
	}
	def := m.parents[decorator]
	if IsDef(def) && def.FirstDecorator() == decorator && m.callable(def).Binding > Getter { // @size.setter
		return true
	}
	return wrappers[ExternalName(m.resolve(decorator))]
}

// OnlyDefines reports whether a statement that runs on import only defines things.
func (m *Module) OnlyDefines(stmt *pyast.Node) bool {
	return locked(m.Project, func() bool {
		return m.pureStatements.Get(stmt, func() bool {
			m.run()
			return assumingPure(func(seen map[*Module]bool) bool { return m.isPure(stmt, seen) })
		})
	})
}

// assumingPure asks a question about purity, and ends import cycles by taking each module that is being examined
// for pure. If the answer is yes, that held for them all, and is remembered.
func assumingPure(ask func(seen map[*Module]bool) bool) bool {
	seen := map[*Module]bool{}
	pure := ask(seen)
	for m := range seen {
		m.knownPure = m.knownPure || pure
	}
	return pure
}

func (m *Module) isPureImport(alias *pyast.Node, seen map[*Module]bool) bool {
	stmt := m.parents[alias]
	loads := m.Loads(stmt, alias)
	for _, loaded := range loads {
		module, ok := loaded.(*Module)
		if !ok {
			raises, known := m.importFailure(stmt)
			return known && raises == ""
		}
		for ; module != nil; module = module.Package() {
			if !module.isPureModule(m, seen) {
				return false
			}
		}
	}
	if len(loads) == 1 && stmt.Is(pyast.ImportFrom) && alias.Name() != "*" {
		b := loads[0].(*Module).globals[alias.Name()]
		return b != nil && !b.maybe
	}
	return len(loads) > 0
}

func (m *Module) isPureModule(importer *Module, seen map[*Module]bool) bool {
	for loaded := importer; loaded != nil; loaded = loaded.Package() {
		if loaded == m {
			return m.run() // it has been imported already
		}
	}
	if seen[m] || m.knownPure || m.knownImpure {
		return !m.knownImpure
	}
	seen[m] = true
	m.knownImpure = !m.run() || m.Err != nil || !m.isPureBlock(m.statements, seen)
	return !m.knownImpure
}

func (m *Module) isPureBlock(statements []Statement, seen map[*Module]bool) bool {
	return !slices.ContainsFunc(statements, func(s Statement) bool { return !s.Script && !m.isPure(s.Node, seen) })
}

func (m *Module) isPure(stmt *pyast.Node, seen map[*Module]bool) bool {
	isImpure := func(n *pyast.Node) bool { return !m.isPureExpr(n) }
	for _, decorator := range stmt.Decorators() {
		arguments := slices.Concat(decorator.Args(), decorator.Keywords())
		if !m.isWrapper(decorator) || slices.ContainsFunc(arguments, isImpure) {
			return false
		}
	}
	switch stmt.Kind {
	case pyast.Pass, pyast.TypeAlias, pyast.Global:
		return true
	case pyast.Import, pyast.ImportFrom:
		return !slices.ContainsFunc(stmt.Aliases(), func(alias *pyast.Node) bool {
			return m.lazyNames[alias.Binds()] || !m.isPureImport(alias, seen)
		})
	case pyast.FunctionDef, pyast.AsyncFunctionDef:
		return !slices.ContainsFunc(stmt.Params(), func(p pyast.Param) bool { return isImpure(p.Default) })
	case pyast.ClassDef:
		class := m.class(stmt)
		hook, sure := class.lookup("__init_subclass__")
		return sure && hook == nil && m.isPureBlock(class.Statements(), seen)
	case pyast.Expr, pyast.Assign, pyast.AnnAssign:
		targets := Targets(stmt)
		return !isImpure(stmt.Value()) && !slices.ContainsFunc(targets, func(t *pyast.Node) bool {
			return !t.Is(pyast.Name) || t.ID() == lazyList && m.Project.hasLazyImports()
		})
	}
	return false
}

func (m *Module) isPureExpr(n *pyast.Node) bool {
	if n == nil {
		return true
	}
	isImpure := func(part *pyast.Node) bool { return !m.isPureExpr(part) }
	parts := slices.Concat(n.Elts(), n.Keys(), n.Values(), n.Keywords())
	switch n.Kind {
	case pyast.Constant:
		return true
	case pyast.Name, pyast.Attribute:
		return stable(m.resolve(n)) != nil || n.Is(pyast.Name) && m.reads[n].binding != nil && !m.reads[n].binding.maybe
	case pyast.Keyword:
		return m.isPureExpr(n.Value())
	case pyast.Lambda:
		return !slices.ContainsFunc(n.Params(), func(p pyast.Param) bool { return !m.isPureExpr(p.Default) })
	case pyast.Tuple, pyast.List, pyast.Set, pyast.Dict:
		return !slices.ContainsFunc(parts, isImpure)
	}
	if v, container := m.evaluate(n); v != nil || container != nil {
		return true
	}
	if name := ExternalName(m.resolve(n.Func())); pureConstructors[name] || containerConstructors[name] {
		return !slices.ContainsFunc(append(parts, n.Args()...), isImpure)
	}
	return n.Is(pyast.Subscript, pyast.BinOp) && m.isTypeExpression(n)
}

// isTypeExpression recognises the right side of an alias such as Pair = tuple[int, str] | None.
func (m *Module) isTypeExpression(n *pyast.Node) bool {
	switch n.Kind {
	case pyast.BinOp:
		return n.Op() == pyast.BitOr && m.isTypeExpression(n.Left()) && m.isTypeExpression(n.Right())
	case pyast.Subscript:
		calls := n.Any(func(part *pyast.Node) bool { return part.Is(pyast.Call) })
		return !calls && m.isTypeExpression(n.Value())
	}
	switch v := m.resolve(n).(type) {
	case *Class:
		return v.Kind != OpaqueClass
	case External:
		kind := m.Project.outside(v.Name).kind
		return kind == stdlibClass || strings.HasPrefix(v.Name, "typing.")
	}
	return n.Is(pyast.Constant)
}
