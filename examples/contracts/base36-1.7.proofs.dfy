lemma Quotient(n: int, d: int, q: int)
  requires d > 0 && 0 <= n - Mul(q, d) < d
  ensures FloorDiv(n, d) == q
{
  FloorDivRounds(n, d);
  MulOrder(q, FloorDiv(n, d), d);
  MulOrder(FloorDiv(n, d), q, d);
}

lemma Spread(high: int, digit: int, j: int)
  requires 0 <= digit < 36 && j > 0
  ensures Mul(36 * high + digit, j) == Mul(high, 36 * j) + Mul(digit, j)
  ensures 0 <= Mul(digit, j) <= 35 * j
{
  ProductIsPythons(36 * high + digit, j);
  ProductIsPythons(high, 36 * j);
  ProductIsPythons(digit, j);
}

// What n leaves below wide, split at j: the digit at j, and what is below that.
lemma NextDigit(n: int, j: int, wide: int)
  requires j > 0 && wide == 36 * j
  ensures PyFloorDiv(n, wide) == PyFloorDiv(n, j) / 36
  ensures PyFloorDiv(PyMod(n, wide), j) == PyFloorDiv(n, j) % 36
  ensures PyMod(PyMod(n, wide), j) == PyMod(n, j)
{
  var q, rest := FloorDiv(n, j), PyMod(n, wide);
  DivisionIsPythons(n, j);
  DivisionIsPythons(n, wide);
  DivisionIsPythons(rest, j);
  FloorDivRounds(n, j);
  Spread(q / 36, q % 36, j);
  Quotient(n, wide, q / 36);
  Quotient(rest, j, q % 36);
}

lemma Powers(n: int)
  requires n >= 0
  ensures PyPow(36, n + 1) == 36 * PyPow(36, n)
{
}
