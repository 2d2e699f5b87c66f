// The functions by which a sidecar speaks of Python's operations. Each lemma ties some of them to the library's.

function PyFloorDiv(a: int, b: int): int
  requires b != 0
{ if b > 0 || a % b == 0 then a / b else a / b - 1 }

function PyMod(a: int, b: int): int
  requires b != 0
{ if b > 0 || a % b == 0 then a % b else a % b + b }

lemma {:induction false} DivisionIsPythons(a: int, b: int)
  ensures b != 0 ==> PyFloorDiv(a, b) == FloorDiv(a, b) && PyMod(a, b) == a - Mul(FloorDiv(a, b), b)
{
  if b != 0 {
    Euclid(a, b);
    reveal FloorDivDefined();
    MulSum(a / b, a / b - 1, b);
    MulUnits(1, b);
  }
}

function PyPow(b: int, n: int): int
  requires n >= 0
{ if n == 0 then 1 else b * PyPow(b, n - 1) }

lemma {:induction false} PowerIsPythons(b: int, n: int)
  ensures n >= 0 ==> PyPow(b, n) == Pow(b, n)
  decreases n
{
  reveal PowDefined();
  reveal MulDefined();
  if n > 0 { PowerIsPythons(b, n - 1); }
}

lemma {:induction false} ProductIsPythons(a: int, b: int)
  ensures Mul(a, b) == a * b
{ reveal MulDefined(); }

function PyMin(a: int, b: int): int
{ if b < a then b else a }

function PyMax(a: int, b: int): int
{ if b > a then b else a }

function PyAbs(a: int): int
{ PyMax(a, -a) }

function PyIndex(i: int, n: int): int
  requires -n <= i < n
{ if i < 0 then n + i else i }

function PyBound(i: int, n: nat): nat
{ if i < 0 then PyMax(n + i, 0) else PyMin(i, n) }

function PySlice<T>(s: seq<T>, from: int, to: int): seq<T>
{ s[PyBound(from, |s|)..PyMax(PyBound(from, |s|), PyBound(to, |s|))] }

function PySum(s: seq<int>): int
{ if s == [] then 0 else PySum(s[..|s| - 1]) + s[|s| - 1] }

function PySeqMax(s: seq<int>): int
  requires |s| >= 1
{ if |s| == 1 then s[0] else PyMax(PySeqMax(s[..|s| - 1]), s[|s| - 1]) }

function PySeqMin(s: seq<int>): int
  requires |s| >= 1
{ if |s| == 1 then s[0] else PyMin(PySeqMin(s[..|s| - 1]), s[|s| - 1]) }

// ItemsOf is what a tuple, a str or a bytes holds.
function ItemsOf(v: Val): seq<Val>
{ if v.Tuple? then v.items else if v.Str? then v.str else AsBytes(v) }
