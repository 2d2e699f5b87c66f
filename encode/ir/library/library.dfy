// The definitions that models share, and proved facts about them.
//
// Declarations are separated by blank lines. Package library reads each function's
// body and each "ensures" line, so those keep to the syntax that parse.go knows.
// A lemma's "when" line gives the terms whose presence calls for it.

// Mul keeps products of variables away from the solver's non-linear arithmetic.
function {:opaque} Mul(a: int, b: int): int
{ a * b }

// when Mul(a, b)
lemma MulUnits(a: int, b: int)
  ensures Mul(a, b) == Mul(b, a)
  ensures a == 0 ==> Mul(a, b) == 0
  ensures a == 1 ==> Mul(a, b) == b
  ensures a == -1 ==> Mul(a, b) == -b
  ensures a == 2 ==> Mul(a, b) == 2 * b
  ensures a >= 1 && b >= 0 ==> Mul(a, b) >= b
  ensures a >= 1 && b <= 0 ==> Mul(a, b) <= b
  ensures a <= -1 && b >= 0 ==> Mul(a, b) <= -b
  ensures a <= -1 && b <= 0 ==> Mul(a, b) >= -b
{
  reveal Mul();
  if a >= 1 && b >= 0 { assert (a - 1) * b >= 0; }
  if a >= 1 && b <= 0 { assert (a - 1) * (-b) >= 0; }
  if a <= -1 && b >= 0 { assert (-a - 1) * b >= 0; }
  if a <= -1 && b <= 0 { assert (-a - 1) * (-b) >= 0; }
}

// when Mul(a, c), Mul(b, c)
lemma MulOrder(a: int, b: int, c: int)
  ensures a == b + 1 ==> Mul(a, c) == Mul(b, c) + c
  ensures a == -b ==> Mul(a, c) == -Mul(b, c)
  ensures a == -b - 1 ==> Mul(a, c) == -Mul(b, c) - c
  ensures a == 1 - b ==> Mul(a, c) == c - Mul(b, c)
  ensures a == 2 * b ==> Mul(a, c) == 2 * Mul(b, c)
  ensures a > b && c >= 0 ==> Mul(a, c) >= Mul(b, c) + c
  ensures a > b + 1 && c >= 0 ==> Mul(a, c) >= Mul(b, c) + 2 * c
  ensures a > b && c <= 0 ==> Mul(a, c) <= Mul(b, c) + c
  ensures a > -b && c >= 0 ==> Mul(a, c) >= c - Mul(b, c)
  ensures a > -b && c <= 0 ==> Mul(a, c) <= c - Mul(b, c)
  ensures a < -b && c >= 0 ==> Mul(a, c) <= -c - Mul(b, c)
  ensures a < -b && c <= 0 ==> Mul(a, c) >= -c - Mul(b, c)
{
  MulSum(a, b, c);
  MulSum(a, -b, c);
  MulSum(0, b, c);
  MulUnits(0, c);
  MulUnits(a - b, c);
  MulUnits(a + b, c);
  MulUnits(c, a + b);
  MulSum(0, a + b, c);
  MulUnits(-a - b, c);
  MulUnits(-1, c);
  MulSum(a - b, 1, c);
  MulUnits(1, c);
  MulUnits(a - b - 1, c);
}

// when Mul(a, a), Mul(b, b)
lemma SquareOrder(a: int, b: int)
  ensures 0 <= a && a < b ==> Mul(a, a) + 2 * b - 1 <= Mul(b, b)
{
  MulOrder(a, b - 1, a);
  MulOrder(b - 1, a, a);
  MulOrder(b - 1, a, b - 1);
  MulUnits(a, b - 1);
  MulOrder(b, b - 1, b - 1);
  MulOrder(b, b - 1, b);
  MulUnits(b, b - 1);
}

lemma MulSum(a: int, b: int, c: int)
  ensures Mul(a, c) == Mul(b, c) + Mul(a - b, c)
{
  reveal Mul();
}

// when Mul(a, d), Mul(b, d), Mul(c, d)
lemma MulSpread(a: int, b: int, c: int, d: int)
  ensures a == b + c ==> Mul(a, d) == Mul(b, d) + Mul(c, d)
  ensures a == b + c + 1 ==> Mul(a, d) == Mul(b, d) + Mul(c, d) + d
{
  MulSum(a, b, d);
  MulOrder(c + 1, c, d);
}

// FloorDiv is Python's //. Dafny's own division never leaves a negative remainder.
function {:opaque} FloorDiv(a: int, b: int): int
{ if b == 0 then 0 else if b > 0 || a % b == 0 then a / b else a / b - 1 }

// when FloorDiv(a, b)
lemma FloorDivRounds(a: int, b: int)
  ensures b > 0 ==> 0 <= a - Mul(FloorDiv(a, b), b) && a - Mul(FloorDiv(a, b), b) < b
  ensures b < 0 ==> b < a - Mul(FloorDiv(a, b), b) && a - Mul(FloorDiv(a, b), b) <= 0
{
  if b != 0 {
    Euclid(a, b);
    reveal FloorDiv();
    MulSum(a / b, a / b - 1, b);
    MulUnits(1, b);
  }
}

// when FloorDiv(a, c), FloorDiv(b, c)
lemma FloorDivNext(a: int, b: int, c: int)
  ensures c > 0 && a == b + 1 && a - Mul(FloorDiv(b, c), c) < c ==> FloorDiv(a, c) == FloorDiv(b, c)
  ensures c > 0 && a == b + 1 && a - Mul(FloorDiv(b, c), c) >= c ==> FloorDiv(a, c) == FloorDiv(b, c) + 1 && a == Mul(FloorDiv(a, c), c)
{
  FloorDivRounds(a, c);
  FloorDivRounds(b, c);
  MulOrder(FloorDiv(a, c), FloorDiv(b, c), c);
  MulOrder(FloorDiv(b, c), FloorDiv(a, c), c);
}

lemma Euclid(a: int, b: int)
  ensures b != 0 ==> a == Mul(a / b, b) + a % b
{
  reveal Mul();
}

// Pow is b ** n, and 1 for a negative n.
function {:opaque} Pow(b: int, n: int): int
  ensures n <= 0 ==> Pow(b, n) == 1
  decreases n
{ if n <= 0 then 1 else Mul(b, Pow(b, n - 1)) }

// when Pow(b, n)
lemma {:induction false} PowPositive(b: int, n: int)
  ensures b >= 1 ==> Pow(b, n) >= 1
  decreases n
{
  if n > 0 {
    PowPositive(b, n - 1);
    PowStep(b, n - 1, n);
    MulUnits(b, Pow(b, n - 1));
  }
}

// when Pow(b, m), Pow(b, n)
lemma {:induction false} PowStep(b: int, m: int, n: int)
  ensures m >= 0 && n == m + 1 ==> Pow(b, n) == Mul(b, Pow(b, m))
{
  reveal Pow();
}

// when Pow(b, m), Pow(b, n)
lemma {:induction false} PowOrder(b: int, m: int, n: int)
  ensures b >= 2 && 0 <= m && m < n ==> 2 * Pow(b, m) <= Pow(b, n)
  ensures b >= 2 && 0 <= m && m + 1 < n ==> 4 * Pow(b, m) <= Pow(b, n)
  decreases n
{
  if b >= 2 && 0 <= m && m < n {
    PowOrder(b, m, n - 1);
    PowStep(b, n - 1, n);
    PowPositive(b, n - 1);
    MulOrder(b, 1, Pow(b, n - 1));
    MulOrder(b, 0, Pow(b, n - 1));
    MulUnits(0, Pow(b, n - 1));
  }
}

// BitLength is n.bit_length(), for a natural number.
function {:opaque} BitLength(n: int): int
  ensures BitLength(n) >= 0 && (BitLength(n) == 0) == (n <= 0)
  decreases n
{ if n <= 0 then 0 else BitLength(n / 2) + 1 }

// when BitLength(n)
lemma {:induction false} BitLengthBounds(n: int)
  ensures n > 0 ==> n < Pow(2, BitLength(n)) && Pow(2, BitLength(n)) <= 2 * n
  decreases n
{
  if n > 0 {
    reveal BitLength();
    BitLengthBounds(n / 2);
    PowStep(2, BitLength(n / 2), BitLength(n));
    MulUnits(2, Pow(2, BitLength(n / 2)));
  }
}

// Gcd is the greatest common divisor of two natural numbers.
function {:opaque} Gcd(a: int, b: int): int
  ensures a >= 1 && b >= 1 ==> Gcd(a, b) >= 1
  ensures a >= 0 && (b == 0 || a == b) ==> Gcd(a, b) == a
  ensures a == 0 ==> Gcd(a, b) == b
  decreases a + b
{ if a <= 0 then b else if b <= 0 || a == b then a else if a > b then Gcd(a - b, b) else Gcd(a, b - a) }

// when Gcd(a, b), Gcd(c, d)
lemma {:induction false} GcdSteps(a: int, b: int, c: int, d: int)
  ensures a >= 0 && b >= 0 && c == b && d == a ==> Gcd(c, d) == Gcd(a, b)
  ensures a >= b && b >= 1 && c == a - b && d == b ==> Gcd(c, d) == Gcd(a, b)
  ensures b >= a && a >= 1 && c == a && d == b - a ==> Gcd(c, d) == Gcd(a, b)
  ensures a >= 0 && b >= 1 && c == b && d == a - Mul(FloorDiv(a, b), b) ==> Gcd(c, d) == Gcd(a, b)
{
  reveal Gcd();
  if a >= 0 && b >= 0 { GcdSwapped(a, b); }
  if a >= 0 && b >= 1 {
    FloorDivRounds(a, b);
    MulUnits(FloorDiv(a, b), b);
    GcdReduced(a, b, FloorDiv(a, b));
    GcdSwapped(b, a - Mul(FloorDiv(a, b), b));
  }
}

lemma {:induction false} GcdSwapped(a: int, b: int)
  ensures a >= 0 && b >= 0 ==> Gcd(a, b) == Gcd(b, a)
  decreases a + b
{
  reveal Gcd();
  if a > b && b >= 1 { GcdSwapped(a - b, b); }
  if b > a && a >= 1 { GcdSwapped(a, b - a); }
}

lemma {:induction false} GcdReduced(a: int, b: int, times: int)
  ensures b >= 1 && times >= 0 && a >= Mul(times, b) ==> Gcd(a - Mul(times, b), b) == Gcd(a, b)
  decreases times
{
  reveal Gcd();
  MulUnits(times, b);
  if b >= 1 && times >= 1 {
    MulOrder(times, times - 1, b);
    GcdReduced(a, b, times - 1);
  }
}

// BitAnd is Python's &, on two's complement of unbounded width.
function {:opaque} BitAnd(a: int, b: int): int
  ensures a >= 0 ==> 0 <= BitAnd(a, b) && BitAnd(a, b) <= a
  ensures b >= 0 ==> 0 <= BitAnd(a, b) && BitAnd(a, b) <= b
  decreases if a < 0 then -a else a
{ if a == 0 then 0 else if a == -1 then b else 2 * BitAnd(a / 2, b / 2) + (if a % 2 == 1 then b % 2 else 0) }

// when BitAnd(a, b)
lemma {:induction false} BitAndSwapped(a: int, b: int)
  ensures BitAnd(a, b) == BitAnd(b, a)
  decreases (if a < 0 then -a - 1 else a) + (if b < 0 then -b - 1 else b)
{
  reveal BitAnd();
  if a < -1 || a > 0 || b < -1 || b > 0 { BitAndSwapped(a / 2, b / 2); }
}

// Digits spells a natural number in decimal.
function {:opaque} Digits(n: int): seq<Val>
  ensures |Digits(n)| >= 1 && Digits(n)[0].Int? && AsInt(Digits(n)[0]) >= 48 && AsInt(Digits(n)[0]) <= 57
  ensures 0 <= n && n < 10 ==> Digits(n) == [Int(48 + n)]
  ensures n >= 10 ==> |Digits(n)| >= 2
  ensures 10 <= n && n < 100 ==> Digits(n) == [Int(48 + n / 10), Int(48 + n % 10)]
  ensures n >= 100 ==> |Digits(n)| >= 3
  decreases n
{ if n < 10 then [Int(48 + n % 10)] else Digits(n / 10) + [Int(48 + n % 10)] }

// Copies is [v] * n.
function {:opaque} Copies(v: Val, n: int): seq<Val>
  ensures |Copies(v, n)| == (if n <= 0 then 0 else n)
  ensures forall i: int {:trigger Copies(v, n)[i]} :: 0 <= i && i < n ==> Copies(v, n)[i] == v
  decreases n
{ if n <= 0 then [] else Copies(v, n - 1) + [v] }

// Repeat is s * n.
function {:opaque} Repeat(s: seq<Val>, n: int): seq<Val>
  ensures n <= 0 ==> Repeat(s, n) == []
  ensures n == 1 ==> Repeat(s, n) == s
  decreases n
{ if n <= 0 then [] else Repeat(s, n - 1) + s }

// when Repeat(s, m), Repeat(s, n)
lemma {:induction false} RepeatStep(s: seq<Val>, m: int, n: int)
  ensures m >= 0 && n == m + 1 ==> Repeat(s, n) == Repeat(s, m) + s
{
  reveal Repeat();
}

// Reverse is s[::-1].
function {:opaque} Reverse(s: seq<Val>): seq<Val>
  ensures |Reverse(s)| == |s|
  ensures forall i: int {:trigger Reverse(s)[i]} :: 0 <= i && i < |s| ==> Reverse(s)[i] == s[|s| - 1 - i]
  decreases |s|
{ if |s| == 0 then [] else Reverse(s[1..]) + [s[0]] }

// IndexOf is the first position of v in s from a position on, or -1.
function {:opaque} IndexOf(s: seq<Val>, v: Val, from: int): int
  ensures IndexOf(s, v, from) == -1 || (0 <= from && from <= IndexOf(s, v, from) && IndexOf(s, v, from) < |s| && s[IndexOf(s, v, from)] == v)
  ensures forall i: int {:trigger s[i]} :: 0 <= from && from <= i && i < |s| && s[i] == v ==> 0 <= IndexOf(s, v, from) && IndexOf(s, v, from) <= i
  decreases |s| - from
{ if from < 0 || from >= |s| then -1 else if s[from] == v then from else IndexOf(s, v, from + 1) }

// when IndexOf(s, v, 0), IndexOf(t, v, 0)
lemma IndexOfAppended(s: seq<Val>, t: seq<Val>, v: Val)
  ensures |t| == |s| + 1 && t[..|s|] == s ==> (IndexOf(t, v, 0) >= 0) == (IndexOf(s, v, 0) >= 0 || t[|s|] == v)
{
  if |t| == |s| + 1 && t[..|s|] == s {
    if IndexOf(s, v, 0) >= 0 { assert t[IndexOf(s, v, 0)] == v; }
    if 0 <= IndexOf(t, v, 0) && IndexOf(t, v, 0) < |s| { assert s[IndexOf(t, v, 0)] == v; }
  }
}

// Find is the first position of part in s from a position on, or -1.
function {:opaque} Find(s: seq<Val>, part: seq<Val>, from: int): int
  ensures Find(s, part, from) == -1 || (0 <= from && from <= Find(s, part, from) && Find(s, part, from) + |part| <= |s| && s[Find(s, part, from)..Find(s, part, from) + |part|] == part)
  ensures 0 <= from && from + |part| <= |s| && s[from..from + |part|] == part ==> Find(s, part, from) == from
  decreases |s| - from
{ if from < 0 || from + |part| > |s| then -1 else if s[from..from + |part|] == part then from else Find(s, part, from + 1) }

// FindLast is the last position of part in s up to a position, or -1.
function {:opaque} FindLast(s: seq<Val>, part: seq<Val>, upto: int): int
  ensures FindLast(s, part, upto) == -1 || (0 <= FindLast(s, part, upto) && FindLast(s, part, upto) + |part| <= |s| && s[FindLast(s, part, upto)..FindLast(s, part, upto) + |part|] == part)
  decreases upto + 1
{ if upto < 0 || upto + |part| > |s| then -1 else if s[upto..upto + |part|] == part then upto else FindLast(s, part, upto - 1) }

// Join is sep.join(items), for items that are all str.
function {:opaque} Join(sep: seq<Val>, items: seq<Val>): seq<Val>
  ensures |items| == 0 ==> Join(sep, items) == []
  ensures |items| == 1 ==> Join(sep, items) == AsStr(items[0])
  decreases |items|
{ if |items| == 0 then [] else if |items| == 1 then AsStr(items[0]) else Join(sep, items[..|items| - 1]) + sep + AsStr(items[|items| - 1]) }

// when Join(sep, s), Join(sep, t)
lemma {:induction false} JoinAppended(sep: seq<Val>, s: seq<Val>, t: seq<Val>)
  ensures |s| >= 1 && |t| == |s| + 1 && t[..|s|] == s ==> Join(sep, t) == Join(sep, s) + sep + AsStr(t[|s|])
{
  reveal Join();
}
