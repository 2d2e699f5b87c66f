lemma Unique(n: int, d: int, q: int, r: int)
  requires d > 0 && 0 <= r < d && n == q * d + r
  ensures n / d == q && n % d == r
{
  MulOrder(q, n / d, d);
  MulOrder(n / d, q, d);
  reveal MulDefined();
}

// What n leaves below wide, split at j: the digit at j, and what is below it.
lemma NextDigit(n: int, j: int, wide: int)
  requires n >= 0 && j > 0 && wide == 36 * j
  ensures PyFloorDiv(n, wide) == PyFloorDiv(n, j) / 36
  ensures PyFloorDiv(PyMod(n, wide), j) == PyFloorDiv(n, j) % 36
  ensures PyMod(PyMod(n, wide), j) == PyMod(n, j)
{
  var q, r := n / j, n % j;
  var high, digit := q / 36, q % 36;
  assert n == (36 * high + digit) * j + r;
  assert 0 <= digit * j <= 35 * j;
  Unique(n, wide, high, digit * j + r);
  Unique(digit * j + r, j, digit, r);
}

lemma Powers(n: int)
  requires n >= 0
  ensures PyPow(36, n + 1) == 36 * PyPow(36, n)
{
}
