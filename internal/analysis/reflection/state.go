package reflection

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file says whether a project could go through an object's attributes without naming them.

// OperatorMethods are the special methods that only syntax and the builtins call, and on a finished object.
var OperatorMethods = pyast.Names(`__repr__ __str__ __format__ __bytes__ __bool__ __len__ __length_hint__ __iter__
	__next__ __reversed__ __contains__ __getitem__ __setitem__ __delitem__ __missing__ __call__ __enter__ __exit__
	__aenter__ __aexit__ __aiter__ __anext__ __await__ __eq__ __ne__ __lt__ __le__ __gt__ __ge__ __int__ __float__
	__complex__ __index__ __round__ __abs__ __neg__ __pos__ __invert__ __fspath__ __add__ __sub__ __mul__ __matmul__
	__truediv__ __floordiv__ __mod__ __divmod__ __pow__ __lshift__ __rshift__ __and__ __or__ __xor__ __radd__ __rsub__
	__rmul__ __rmatmul__ __rtruediv__ __rfloordiv__ __rmod__ __rpow__ __rand__ __ror__ __rxor__ __iadd__ __isub__
	__imul__ __itruediv__ __ifloordiv__ __imod__ __iand__ __ior__ __ixor__`)

// What reaches no attribute but those that the code names.
var (
	plainSpecials = pyast.Names(`__init__ __post_init__ __new__ __hash__ __slots__ __match_args__ __class_getitem__
		__class__ __name__ __qualname__ __module__ __doc__ __file__ __path__ __package__ __all__ __main__ __future__
		__version__ __author__ __license__ __cause__ __context__ __traceback__ __debug__`)
	plainBuiltins = pyast.Names(`abs aiter all anext any ascii bin callable chr compile copyright credits dir divmod
		exit format getattr globals hasattr hash help hex id input isinstance issubclass iter len license locals max min
		next oct open ord pow print quit repr round setattr sorted sum True False None Ellipsis NotImplemented`)
	// plainMembers has an entry for each of the libraries below that has other members too.
	plainMembers = map[string]map[string]bool{
		"copy":        pyast.Names("copy"),
		"dataclasses": pyast.Names("dataclass field fields replace is_dataclass InitVar KW_ONLY FrozenInstanceError"),
		"functools": pyast.Names(`cache cached_property cmp_to_key lru_cache partial reduce singledispatch
			total_ordering wraps`),
	}
	// changesNothing are the standard libraries, besides those that probe nothing, that set, copy into and delete no
	// attribute of an argument.
	changesNothing = pyast.Names(`argparse array ast asyncio calendar codecs concurrent configparser contextlib
		contextvars csv datetime difflib email getpass gettext glob gzip hmac html http io ipaddress json locale logging
		mimetypes platform posixpath pprint queue reprlib secrets select shlex shutil signal socket sqlite3 ssl stat
		subprocess tarfile tempfile threading tomllib traceback urllib weakref xml zipfile zlib zoneinfo`)
)

type wholeStateKey struct{}

// namesWholeState reports whether a project has a builtin or a special name that is not known to be plain.
func namesWholeState(p *project.Project) bool {
	return project.Memo(p, wholeStateKey{}, func() bool {
		isUsed := func(name string) bool {
			return !plainBuiltins[name] && p.Python.Classes[name] == nil && name[0] != '_' && p.CountFilesWith(name) > 0
		}
		isUnknown := func(name string) bool { return !plainSpecials[name] && !OperatorMethods[name] }
		return slices.ContainsFunc(p.Python.Builtins, isUsed) || slices.ContainsFunc(p.SpecialNames(), isUnknown)
	})
}

type otherMembersKey struct{ library string }

// usesOtherMembers reports whether a project takes from a library anything but its plain members.
func usesOtherMembers(p *project.Project, library string) bool {
	return project.Memo(p, otherMembersKey{library}, func() bool {
		return slices.ContainsFunc(libraryCandidates(p), func(c candidate) bool {
			if c.library != library {
				return false
			}
			m := p.Module(c.file)
			return m.Err != nil || slices.ContainsFunc(m.Aliases(), func(alias *pyast.Node) bool {
				if from := m.Parent(alias); from.Is(pyast.ImportFrom) {
					return from.ModuleName() == library && !plainMembers[library][alias.Name()]
				}
				return alias.Name() == library && m.Tree.Any(func(n *pyast.Node) bool {
					return n.ID() == alias.Binds() && !plainMembers[library][m.Parent(n).Attr()]
				})
			})
		})
	})
}

// MayCopyIntoObjects reports whether a project could have the standard library set or delete attributes that it does
// not name. Other libraries are taken to leave private names alone.
func MayCopyIntoObjects(p *project.Project) bool {
	return usesOtherMembers(p, "functools") || ImportsLibrary(p, func(name string) bool {
		return p.Python.IsStdlib(name) && !probesNothing[name] && !changesNothing[name]
	})
}

// MayDeleteAttributes reports whether a project could delete an attribute otherwise than by a del that names it.
func MayDeleteAttributes(p *project.Project) bool { return namesWholeState(p) || MayCopyIntoObjects(p) }

// MaySeePrivateState reports whether a project could learn which private attributes an object has, or their order.
// Any library could tell it, but for those that use only the special methods of their arguments.
func MaySeePrivateState(p *project.Project) bool {
	for library := range plainMembers {
		if usesOtherMembers(p, library) {
			return true
		}
	}
	return Has(p, ProbesAttributes) || Has(p, ListsNames) || Has(p, LooksUpNames) || Has(p, ImportsByName) ||
		namesWholeState(p)
}
