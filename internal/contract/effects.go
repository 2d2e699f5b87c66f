package contract

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/internal/analysis/effects"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

var (
	safeBuiltins = strings.Fields(`
		abs all any ascii bin bool bytearray bytes callable chr complex dict divmod enumerate filter float format
		frozenset hasattr hash hex int isinstance issubclass len list map max min object oct ord pow range repr
		reversed round set slice sorted str sum tuple type zip Ellipsis NotImplemented`)
	pureMethods = pyast.Names(`
		capitalize casefold center count decode encode endswith expandtabs find format hex fromhex index isalnum
		isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join
		ljust lower lstrip maketrans partition removeprefix removesuffix replace rfind rindex rjust rpartition
		rsplit rstrip split splitlines startswith strip swapcase title translate upper zfill copy get items keys
		values fromkeys difference intersection isdisjoint issubset issuperset symmetric_difference union
		as_integer_ratio bit_count bit_length conjugate from_bytes to_bytes is_integer match fullmatch search
		findall group groups start end span _replace _asdict quantize is_finite is_nan`)
	pureModules   = pyast.Names(`math cmath unicodedata`)
	pureFunctions = pyast.Names(`
		re.match re.fullmatch re.search re.findall re.split re.escape collections.Counter fractions.Fraction
		itertools.pairwise itertools.product itertools.combinations itertools.permutations itertools.accumulate
		decimal.Decimal itertools.chain numpy.all numpy.any numpy.min numpy.max numpy.sum numpy.ptp numpy.allclose
		numpy.array_equal`)
)

func (s *scope) isSafeBuiltin(name string) bool {
	return slices.Contains(safeBuiltins, name) ||
		slices.Contains(s.module.Project.Python.Classes[name], "BaseException")
}

// mayBeException is false for a dotted name that surely is no class of exception.
func (s *scope) mayBeException(name string) bool {
	first, _, dotted := strings.Cut(name, ".")
	if first == Result || slices.Contains(s.variables, first) || slices.Contains(s.specs, first) {
		return false
	} else if dotted {
		return true
	}
	switch v := s.module.Global(name).(type) {
	case project.External:
		builtin, ok := strings.CutPrefix(v.Name, "builtins.")
		return !ok || slices.Contains(s.module.Project.Python.Classes[builtin], "BaseException")
	case project.Const, *project.Callable, *project.Module:
		return false
	}
	return true
}

// call refuses a call, or a function that is handed to a builtin, that may have side effects.
func (c *checker) call(n *pyast.Node) {
	callee := n.Func()
	c.function(callee)
	isNumpy := strings.HasPrefix(project.ExternalName(c.value(callee)), "numpy.")
	writes := func(keyword *pyast.Node) bool { return keyword.ArgName() == "out" || keyword.ArgName() == "" }
	if isNumpy && (len(n.Args()) > 2 || slices.ContainsFunc(n.Keywords(), writes)) {
		c.fail(c.pieceOn(n.EndLine).at, "a clause may have no side effects, and this call may write to an array")
	}
	takesFunction := callee.ID() == "map" || callee.ID() == "filter"
	if takesFunction && n.FirstArg() != nil && !n.FirstArg().Is(pyast.Constant) {
		c.function(n.FirstArg())
	}
	for _, keyword := range n.Keywords() {
		if keyword.ArgName() == "key" && slices.Contains([]string{"sorted", "min", "max"}, callee.ID()) {
			c.function(keyword.Value())
		}
	}
}

func (c *checker) function(n *pyast.Node) {
	name, at := cmp.Or(n.ID(), n.Attr(), "a computed function"), c.pieceOn(n.EndLine).at
	if !c.isPure(n) {
		c.fail(at, "a clause may have no side effects, and a call of %s may have some", name)
	} else if effect := c.effectOf(n); effect != nil {
		c.fail(at, "a clause may have no side effects, and %s has one at %s:%d", name, effect.Path, effect.Line)
	}
}

func (c *checker) isPure(n *pyast.Node) bool {
	s, name := c.scope, n.ID()
	switch {
	case n.Is(pyast.Lambda):
		return true
	case n.Is(pyast.Call): // type(x)(...) builds an instance, as a call of its class does
		return n.Func().ID() == "type" && c.isGlobal(n.Func()) && !s.hasGlobal("type")
	case n.Is(pyast.Name) && !c.isGlobal(n):
		return project.IsGlobal(n.In, name) && !slices.Contains(s.variables, name) && name != Result
	case n.Is(pyast.Name) && !s.hasGlobal(name):
		return true // it is judged as a name
	}
	switch v := c.value(n).(type) {
	case *project.Callable, *project.Class:
		return true
	case project.External:
		module, rest, _ := strings.Cut(v.Name, ".")
		if module == "builtins" {
			class, method, _ := strings.Cut(rest, ".")
			return s.isSafeBuiltin(class) && (method == "" || pureMethods[method])
		}
		return pureModules[module] || pureFunctions[v.Name]
	case project.Variable:
		if v.Module != nil && v.Module.Callable(v.Name) != nil { // a decorated function
			return true
		}
	}
	method := n.Attr()
	if !n.Is(pyast.Attribute) || effects.IsMutatingMethod(method) {
		return false
	}
	return pureMethods[method] || s.methodsNamed(method) != nil
}

// value is what a global, or a chain of attributes on one, means. It is nil if that is not known.
func (c *checker) value(n *pyast.Node) project.Value {
	root := n
	for root.Is(pyast.Attribute) {
		root = root.Value()
	}
	if !root.Is(pyast.Name) || !c.isGlobal(root) {
		return nil
	}
	return c.scope.module.AsGlobal(n)
}

func (s *scope) methodsNamed(name string) (found []*project.Callable) {
	for _, m := range append([]*project.Module{s.module}, s.module.Project.Defining(name)...) {
		for _, c := range m.Callables() {
			if c.Class != nil && c.Node.Binds() == name {
				found = append(found, c)
			}
		}
	}
	return found
}

// effectOf returns where a function that a clause calls has an effect, or nil. A method is known by its name alone,
// so it has one only if all of that name do.
func (c *checker) effectOf(callee *pyast.Node) (found *Pos) {
	called, known := c.value(callee).(*project.Callable)
	all := []*project.Callable{called}
	if !known {
		if !callee.Is(pyast.Attribute) || pureMethods[callee.Attr()] {
			return nil
		}
		all = c.scope.methodsNamed(callee.Attr())
	}
	for _, one := range all {
		site, ok := effects.FirstSideEffect(one)
		if !ok {
			return nil
		}
		found = &Pos{Path: site.Module.Path, Line: site.Node.Line}
	}
	return found
}
