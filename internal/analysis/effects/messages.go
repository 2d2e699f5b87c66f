package effects

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// An exception's message is data if some code can get at the exception. A handler can, and so can whoever calls a
// library that hands it back:
//
//	[str(r) for r in await asyncio.gather(job(), return_exceptions=True)]

// mostScannedBytes bounds a project that is read whole. In a larger one, any message may be read.
const mostScannedBytes = 300_000

// MessagesRead reports whether the project may read the message of an exception that a callable raises, in the
// callable itself or in those above it.
func MessagesRead(callable *project.Callable) bool {
	own := MessageUseIn(callable)
	return own == Read || own == Exposed && !IgnoresMessages(callable.Module.Project) || CallersReadMessages(callable)
}

// MessageUseIn returns the most that the handlers and with statements in some callables do with messages.
func MessageUseIn(callables ...*project.Callable) (most MessageUse) {
	for _, callable := range callables {
		callable.Node.Walk(func(n *pyast.Node) bool {
			most = max(most, useOf(callable.Module, n))
			return true
		})
	}
	return most
}

type callersKey struct{ callable *project.Callable }

// CallersReadMessages reports whether the project may read the message of an exception that leaves a callable.
func CallersReadMessages(callable *project.Callable) bool {
	p := callable.Module.Project
	return project.Memo(p, callersKey{callable}, func() bool {
		return !callersIgnoreMessages(callable) && !IgnoresMessages(p)
	})
}

type ignoresKey struct{}

// IgnoresMessages reports whether a project has no code that could get an exception as a value, and read it.
func IgnoresMessages(p *project.Project) bool {
	return project.Memo(p, ignoresKey{}, func() bool {
		paths, size := slices.DeleteFunc(slices.Clone(p.Paths()), p.IsTest), 0
		for _, path := range paths {
			source, _ := p.Source(path) // a file that cannot be read gives a module with an error
			size += len(source)
			if size > mostScannedBytes {
				return false
			}
		}
		return !slices.ContainsFunc(p.Modules(paths), func(m *project.Module) bool {
			return m.Err != nil || m.Tree.Any(func(n *pyast.Node) bool { return mayRead(m, n) })
		})
	})
}

// harmlessLibraries neither give an exception back as a value, nor show the one that is being handled.
var harmlessLibraries = pyast.Names(`__future__ abc array base64 binascii bisect calendar cmath collections
	colorsys copy csv dataclasses datetime decimal difflib enum errno fnmatch fractions functools glob hashlib heapq
	hmac html io ipaddress itertools json keyword math numbers operator os pathlib platform posixpath pprint random re
	secrets shlex stat statistics string struct tempfile textwrap time typing typing_extensions unicodedata urllib
	uuid warnings zlib`)

// harmlessNames are harmless in the same way, though the rest of their libraries may not be.
var harmlessNames = pyast.Names(`sys.argv sys.byteorder sys.exit sys.float_info sys.maxsize sys.maxunicode
	sys.platform sys.stderr sys.stdin sys.stdout sys.version_info contextlib.closing contextlib.contextmanager
	contextlib.nullcontext contextlib.suppress threading.Lock threading.RLock`)

func isHarmless(name string) bool {
	library, rest, _ := strings.Cut(name, ".")
	first, _, _ := strings.Cut(rest, ".")
	return library == "builtins" || harmlessLibraries[library] || harmlessNames[library+"."+first]
}

// callersIgnoreMessages reports whether what a callable raises only passes up through its callers, or is caught
// unread.
func callersIgnoreMessages(callable *project.Callable) bool {
	callables := []*project.Callable{callable}
	for i := 0; i < len(callables); i++ {
		usage := calls.UsageOf(callables[i])
		if usage.Hidden || usage.Outside || i >= calls.MostCallers {
			return false
		}
		for _, site := range usage.Sites {
			def := passesUp(site.Module, runAt(callables[i], site))
			if def == nil {
				return false
			}
			if caller := site.Module.Defined(def).(*project.Callable); def != site.Module.Tree &&
				!slices.Contains(callables, caller) {
				callables = append(callables, caller)
			}
		}
	}
	return true
}

// runAt returns the expression during which a use of a callable runs all its body, or nil.
func runAt(c *project.Callable, site project.Site) *pyast.Node {
	run := calls.At(site)
	if c.Binding >= project.Getter {
		run = site.Node
	}
	switch {
	case run == nil || c.Node.Scope.Generator && (!c.Node.Is(pyast.FunctionDef) || !isDrained(site.Module, run)):
		return nil
	case c.Node.Is(pyast.AsyncFunctionDef) && !site.Module.Parent(run).Is(pyast.Await):
		return nil
	}
	return run
}

// isDrained reports whether a generator is only iterated over, right where it is made.
func isDrained(m *project.Module, made *pyast.Node) bool {
	user := m.Parent(made)
	if user.Is(pyast.Call) && user.FirstArg() == made {
		return escape.OnlyIterates(m.Resolve(user.Func())) ||
			user.Func().Attr() == "join" && user.Func().Value().Is(pyast.Constant)
	}
	return user.Is(pyast.YieldFrom) || user.Iter() == made
}

// passesUp returns the def or module around a node, if nothing on the way there may read what the node raises, and
// else nil.
func passesUp(m *project.Module, n *pyast.Node) *pyast.Node {
	for from := n; n != nil; n = m.Parent(n) {
		switch {
		case n == m.Tree || project.IsDef(n) && syntax.IsInside(from.In, n.Scope):
			return n
		case n.Is(pyast.Lambda) || n.Is(pyast.GeneratorExp) && !isDrained(m, n) || useOf(m, n) != Ignored:
			return nil
		}
	}
	return nil
}

// MessageUse is what a piece of code does with the messages of the exceptions that reach it.
type MessageUse int

// The uses, from the least to the most.
const (
	Ignored MessageUse = iota
	// Exposed means that it runs other code meanwhile, which could ask for the exception.
	Exposed
	Read
)

// useOf judges a try or with statement. Any other node ignores messages.
func useOf(m *project.Module, stmt *pyast.Node) (most MessageUse) {
	for _, item := range stmt.Items() {
		if made := item.ContextExpr(); !made.Is(pyast.Call) ||
			!isHarmless(project.ExternalName(m.Resolve(made.Func()))) {
			most = Exposed
		}
	}
	runsOtherCode := func(block *pyast.Node) bool {
		return block.Any(func(n *pyast.Node) bool { return n.Is(pyast.Call) && !callsHarmlessly(m, n) })
	}
	if slices.ContainsFunc(stmt.FinalBody(), runsOtherCode) {
		most = Exposed
	}
	for _, handler := range stmt.Handlers() {
		if readsVariable(m, handler, handler.Binds()) {
			return Read
		}
		if runsOtherCode(handler) {
			most = Exposed
		}
	}
	return most
}

// containerMethods are taken for those of the builtin classes.
var containerMethods = pyast.Names(`append add extend update get setdefault pop join format strip lower upper
	split items`)

func callsHarmlessly(m *project.Module, call *pyast.Node) bool {
	callee := m.Resolve(call.Func())
	return isHarmless(project.ExternalName(callee)) || isBareException(m, callee) ||
		callee == nil && containerMethods[call.Func().Attr()]
}

// isBareException reports whether a value is an exception class with no constructor of the project's.
func isBareException(m *project.Module, v project.Value) bool {
	if class, ok := v.(*project.Class); ok {
		mro, _ := class.MRO()
		return !classes.Defines(class, "__init__", "__new__") &&
			slices.Contains(mro, project.Value(project.External{Name: "builtins.BaseException"}))
	}
	return slices.Contains(m.Project.Python.Classes[project.BuiltinName(v)], "Exception")
}

// readsVariable reports whether code may read the message of the exception in a variable.
func readsVariable(m *project.Module, code *pyast.Node, name string) bool {
	return name != "" && code.Any(func(n *pyast.Node) bool {
		return n.Is(pyast.Name) && n.ID() == name && n.Ctx() == pyast.Load && !leavesMessage(m, n)
	})
}

// leavesMessage reports whether a use of an exception only raises it, tests its class, or words another from it.
func leavesMessage(m *project.Module, use *pyast.Node) bool {
	user := m.Parent(use)
	isCallOf := func(names ...string) bool {
		return user.Is(pyast.Call) && slices.Contains(names, user.Func().LastName())
	}
	if user.Is(pyast.Raise) || user.LastName() == "errno" || isCallOf("isinstance", "type") ||
		user.Is(pyast.Compare) && user.FirstOp().IsIdentity() {
		return true
	}
	for user.Is(pyast.FormattedValue, pyast.JoinedStr, pyast.BinOp, pyast.Tuple) || isCallOf("str", "repr", "format") {
		user = m.Parent(user)
	}
	return user.Is(pyast.Call) && m.Parent(user).Is(pyast.Raise) && len(user.Args()) == 1 &&
		isBareException(m, m.Resolve(user.Func()))
}

// mayRead reports whether a node may read a message, or bring in a library that could hand an exception over.
func mayRead(m *project.Module, n *pyast.Node) bool {
	switch n.Kind {
	case pyast.ExceptHandler:
		return readsVariable(m, n, n.Binds())
	case pyast.FunctionDef, pyast.AsyncFunctionDef:
		params := n.Params()
		return strings.HasSuffix(n.Name(), "exit__") &&
			slices.ContainsFunc(params[min(1, len(params)):], func(p pyast.Param) bool {
				return (p != params[1] || p.Kind == pyast.VarPositional) && readsVariable(m, n, p.Name)
			})
	case pyast.Alias:
		return importsReader(m, n)
	}
	return waysToExceptions[n.LastName()] || n.ArgName() == "exc_info"
}

// waysToExceptions lead to one with no import: through an object that was passed in, or through code that is data.
var waysToExceptions = pyast.Names("__context__ __cause__ exception exceptions __import__ eval exec")

func importsReader(m *project.Module, alias *pyast.Node) bool {
	stmt := m.Parent(alias)
	loads := m.Loads(stmt, alias)
	if len(loads) == 0 {
		return true
	}
	library := project.ExternalName(loads[0])
	switch {
	case library == "" || isHarmless(library):
		return false
	case stmt.Is(pyast.ImportFrom):
		return !isHarmless(library + "." + alias.Name())
	}
	return m.Tree.Any(func(n *pyast.Node) bool {
		return n.ID() == alias.Binds() && !isHarmless(library+"."+m.Parent(n).Attr())
	})
}
