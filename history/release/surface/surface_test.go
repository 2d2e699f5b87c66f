package surface

import (
	"slices"
	"strings"
	"testing"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
)

const shop = `-- shop/__init__.py --
import os
from decimal import Decimal
from json import dumps as dumps
from ._cart import Cart, _total as total
from ._tax import *
from . import _money as money, util
try:
    from ._speedups import quick
except ImportError:
    from ._cart import quick
-- shop/_cart.py --
class _Base:
    def clear(self): ...
    def size(self): ...
class Cart(_Base):
    LIMIT: int = 3
    def __init__(self):
        self.items, self._seen = [], set()
    @property
    def size(self): ...
    @size.setter
    def size(self, n): ...
    def _add(self): ...
    add = _add
    def _check(self): ...
    class Line:
        def price(self):
            def inner(): ...
def _total(): ...
def quick(): ...
def unused(): ...
-- shop/_tax.py --
__all__ = ["rate"]
__all__ += ["ZONES"]
ZONES = ()
def rate(): ...
def table(): ...
-- shop/_money.py --
def cents(): ...
-- shop/util.py --
import sys
from typing import TYPE_CHECKING
from ._cart import unused
if TYPE_CHECKING:
    Hint = int
if sys.platform == "plan9":
    def mount(): ...
if sys.version_info < (3,):
    def text(): ...
for each in (1, 2): pass
gone = 1
del gone
async def fetch(): ...
if __name__ == "__main__":
    args = sys.argv
-- shop/listed.py --
from . import _tax
from ._tax import *
__all__ = ["_odd", *_tax.__all__]
def _odd(): ...
def helper(): ...
-- shop/__main__.py --
def main(): ...
-- tests/test_shop.py --
def test_it(): ...
-- scripts/upload.py --
def upload(): ...
-- setup.py --
def build(): ...
`

// withMembers follows each object by its members, and theirs.
func withMembers(objects []*Object) (all []*Object) {
	for _, o := range objects {
		all = append(append(all, o), withMembers(o.Members)...)
	}
	return all
}

func list(t *testing.T, text string) string {
	t.Helper()
	var lines []string
	for _, o := range withMembers(Of(projecttest.Load(t, text)).Modules()) {
		line := o.Name + " " + string(o.Kind)
		if o.Reexported() {
			line += " " + o.Origin
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestEveryPublicNameIsListed(t *testing.T) {
	want := `shop module
shop.Cart class shop._cart.Cart
shop.Cart.LIMIT attribute shop._cart.Cart.LIMIT
shop.Cart.Line class shop._cart.Cart.Line
shop.Cart.Line.price method shop._cart.Cart.Line.price
shop.Cart.__init__ method shop._cart.Cart.__init__
shop.Cart.add method shop._cart.Cart._add
shop.Cart.clear method shop._cart._Base.clear
shop.Cart.items attribute shop._cart.Cart.items
shop.Cart.size property shop._cart.Cart.size
shop.ZONES attribute shop._tax.ZONES
shop.dumps external json.dumps
shop.money module shop._money
shop.money.cents function shop._money.cents
shop.quick function shop._cart.quick
shop.rate function shop._tax.rate
shop.total function shop._cart._total
shop.listed module
shop.listed.ZONES attribute shop._tax.ZONES
shop.listed._odd function
shop.listed.rate function shop._tax.rate
shop.util module
shop.util.fetch function
shop.util.mount function`
	if got := list(t, shop); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPublicAgreesWithTheList(t *testing.T) {
	p := projecttest.Load(t, shop)
	all := withMembers(Of(p).Modules())
	for _, file := range p.Paths() {
		for _, c := range p.Module(file).Callables() {
			want := slices.ContainsFunc(all, func(o *Object) bool {
				return o.Module == c.Module && (o.Node == c.Node || c.Binding == project.Setter && o.Writable)
			})
			if got := Of(p).Public(c); got != want && !c.Dead {
				t.Errorf("%s: got %v, want %v", c, got, want)
			}
		}
	}
}

func TestAnAliasIsFoundHoweverItsLineEnds(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "  # the old name\n"} {
		p := projecttest.Load(t, "import _n\ng = _n.f"+end+"-- _n.py --\ndef f(): ...\n")
		if !Of(p).Public(p.Module("_n.py").Callable("f")) {
			t.Errorf("f is not public where the line ends in %q", end)
		}
	}
}

func TestAReexportIsFollowedThroughPrivateModules(t *testing.T) {
	p := projecttest.Load(t, `-- p/__init__.py --
from ._outer import f
-- p/_outer.py --
from ._inner import f, g
-- p/_inner.py --
def f(): ...
def g(): ...
`)
	for name, want := range map[string]bool{"f": true, "g": false} {
		if got := Of(p).Public(p.Module("p/_inner.py").Callable(name)); got != want {
			t.Errorf("%s is public: %t", name, got)
		}
	}
}

func TestCyclesEnd(t *testing.T) {
	got := list(t, `-- p/__init__.py --
from .a import *
from .a import x
-- p/a.py --
from . import *
from . import x
class A(B):
    inner = A
class B(A): ...
y = z
z = y
-- p/broken.py --
def (
`)
	for _, want := range []string{
		"p.A class p.a.A", "p.a.B.inner class p.a.A", "p.a.y attribute", "p.x external", "p.broken module",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestLookUpFollowsTheMRO(t *testing.T) {
	got := list(t, "import other\nclass A(other.Base):\n  def f(s): ...\nclass B(A): ...\nclass C(A):\n"+
		"  def f(s): ...\nclass D(B, C): ...\n")
	if !strings.Contains(got, "m.D.f method m.C.f") {
		t.Errorf("got\n%s", got)
	}
}
