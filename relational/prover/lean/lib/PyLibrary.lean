import PyValues

/-!
The facts of library.dfy, under the same names. A function's own facts always apply.
A lemma applies where its namespace is open, so a proof gets only those that it asks for.
-/

namespace Py

theorem mul_signs (a b : Int) : (0 ≤ a → 0 ≤ b → 0 ≤ a * b) ∧ (0 ≤ a → b ≤ 0 → a * b ≤ 0) :=
  ⟨Int.mul_nonneg, Int.mul_nonpos_of_nonneg_of_nonpos⟩

namespace MulUnits
theorem facts (a b : Int) :
    mul a b = mul b a ∧ (a = 0 → mul a b = 0) ∧ (a = 1 → mul a b = b) ∧ (a = -1 → mul a b = -b) ∧ (a = 2 → mul a b = 2 * b) ∧
    (a ≥ 1 ∧ b ≥ 0 → mul a b ≥ b) ∧ (a ≥ 1 ∧ b ≤ 0 → mul a b ≤ b) ∧
    (a ≤ -1 ∧ b ≥ 0 → mul a b ≤ -b) ∧ (a ≤ -1 ∧ b ≤ 0 → mul a b ≥ -b) := by
  have := mul_signs (a - 1) b
  have := mul_signs (-a - 1) b
  simp only [mul, Int.sub_mul, Int.neg_mul] at *
  and_intros <;> grind
scoped grind_pattern facts => mul a b
end MulUnits

namespace MulOrder
theorem facts (a b c : Int) :
    (a = b + 1 → mul a c = mul b c + c) ∧ (a = -b → mul a c = -mul b c) ∧ (a = -b - 1 → mul a c = -mul b c - c) ∧
    (a = 1 - b → mul a c = c - mul b c) ∧ (a = 2 * b → mul a c = 2 * mul b c) ∧
    (a > b ∧ c ≥ 0 → mul a c ≥ mul b c + c) ∧ (a > b + 1 ∧ c ≥ 0 → mul a c ≥ mul b c + 2 * c) ∧
    (a > b ∧ c ≤ 0 → mul a c ≤ mul b c + c) ∧ (a > -b ∧ c ≥ 0 → mul a c ≥ c - mul b c) ∧
    (a > -b ∧ c ≤ 0 → mul a c ≤ c - mul b c) ∧ (a < -b ∧ c ≥ 0 → mul a c ≤ -c - mul b c) ∧
    (a < -b ∧ c ≤ 0 → mul a c ≥ -c - mul b c) := by
  have := mul_signs (a - b - 1) c
  have := (mul_signs (a - b - 2) c).1
  have := mul_signs (a + b - 1) c
  have := mul_signs (-a - b - 1) c
  simp only [mul, Int.sub_mul, Int.add_mul, Int.neg_mul] at *
  and_intros <;> first | (rintro rfl; simp only [Int.sub_mul, Int.add_mul, Int.neg_mul, Int.mul_assoc, Int.one_mul]) | lia
scoped grind_pattern facts => mul a c, mul b c where a =/= b
end MulOrder

namespace SquareOrder
theorem facts (a b : Int) : 0 ≤ a ∧ a < b → mul a a + 2 * b - 1 ≤ mul b b := fun h => by
  have := @Int.mul_le_mul a a (b - 1) (b - 1) (by omega) (by omega) (by omega) (by omega)
  grind [mul]
scoped grind_pattern facts => mul a a, mul b b where a =/= b
end SquareOrder

namespace MulSpread
theorem facts (a b c d : Int) : (a = b + c → mul a d = mul b d + mul c d) ∧ (a = b + c + 1 → mul a d = mul b d + mul c d + d) := by
  grind [mul]
scoped grind_pattern facts => mul a d, mul b d, mul c d
end MulSpread

theorem fmod_eq (a b : Int) : a.fmod b = a - mul (floorDiv a b) b := by rw [Int.fmod_def, Int.mul_comm]; rfl

/-! Lean's own operators for the library's, which a ring needs and a sidecar may use. -/
namespace Operators
theorem products (a b : Int) : mul a b = a * b := rfl
theorem quotients (a b : Int) (h : 0 < b) : floorDiv a b = a / b ∧ a - mul (floorDiv a b) b = a % b := by
  rw [← fmod_eq, floorDiv, Int.fdiv_eq_ediv_of_nonneg _ (by omega), Int.fmod_eq_emod_of_nonneg _ (by omega)]; trivial
theorem powers (b n : Int) : pow b n = b ^ n.toNat := rfl
scoped grind_pattern products => mul a b
scoped grind_pattern quotients => floorDiv a b
scoped grind_pattern powers => pow b n
end Operators

/-- Python's `%`, as a product spells it. -/
@[grind unfold] def floorMod (a b : Int) : Int := a - mul (floorDiv a b) b

theorem floorMod_eq (a : Int) (h : 0 < b) : floorMod a b = a % b := (Operators.quotients a b h).2

namespace FloorDivRounds
theorem facts (a b : Int) :
    (b > 0 → 0 ≤ a - mul (floorDiv a b) b ∧ a - mul (floorDiv a b) b < b) ∧
    (b < 0 → b < a - mul (floorDiv a b) b ∧ a - mul (floorDiv a b) b ≤ 0) := by
  have := @Int.emod_nonneg a b
  have := @Int.emod_lt a b
  simp only [← fmod_eq, Int.fmod_eq_emod, Int.dvd_iff_emod_eq_zero]
  omega
scoped grind_pattern facts => floorDiv a b
end FloorDivRounds

theorem floorDiv_unique (q : Int) (h : 0 ≤ a - q * c ∧ a - q * c < c) : floorDiv a c = q :=
  ((Int.fdiv_fmod_unique (r := a - q * c) (by omega)).mpr (by grind)).1

namespace FloorDivNext
theorem facts (a b c : Int) (h : c > 0 ∧ a = b + 1) :
    (a - mul (floorDiv b c) c < c → floorDiv a c = floorDiv b c) ∧
    (a - mul (floorDiv b c) c ≥ c → floorDiv a c = floorDiv b c + 1 ∧ a = mul (floorDiv a c) c) := by
  have := (FloorDivRounds.facts b c).1 h.1
  unfold mul at *
  refine ⟨fun _ => floorDiv_unique _ (by omega), fun _ => ?_⟩
  rw [floorDiv_unique (a := a) (floorDiv b c + 1)] <;> rw [Int.add_mul] <;> omega
scoped grind_pattern facts => floorDiv a c, floorDiv b c where a =/= b
end FloorDivNext

theorem Pow.facts (b n : Int) (h : n ≤ 0) : pow b n = 1 := by simp [pow, Int.toNat_of_nonpos h]
grind_pattern Pow.facts => pow b n

namespace PowPositive
theorem facts (b n : Int) (h : b ≥ 1) : pow b n ≥ 1 := Int.pow_pos h
scoped grind_pattern facts => pow b n
end PowPositive

namespace PowStep
theorem facts (b m n : Int) (h : m ≥ 0 ∧ n = m + 1) : pow b n = mul b (pow b m) := by
  rw [pow, show n.toNat = m.toNat + 1 by omega, Int.pow_succ']; rfl
scoped grind_pattern facts => pow b m, pow b n where m =/= n
end PowStep

theorem pow_doubles (b m n : Int) (h : b ≥ 2 ∧ 0 ≤ m ∧ m < n) : 2 * pow b m ≤ pow b n := by
  have positive := PowPositive.facts b (n - 1) (by omega)
  have : 2 * pow b (n - 1) ≤ pow b n :=
    PowStep.facts b (n - 1) n (by omega) ▸ Int.mul_le_mul_of_nonneg_right h.1 (by omega)
  if last : m = n - 1 then rwa [last] else have := pow_doubles b m (n - 1) (by omega); omega
termination_by n.toNat
decreasing_by omega

namespace PowOrder
theorem facts (b m n : Int) (h : b ≥ 2 ∧ 0 ≤ m ∧ m < n) : 2 * pow b m ≤ pow b n ∧ (m + 1 < n → 4 * pow b m ≤ pow b n) := by
  have := pow_doubles b m n
  have := pow_doubles b m (m + 1)
  have := pow_doubles b (m + 1) n
  omega
scoped grind_pattern facts => pow b m, pow b n where m =/= n
end PowOrder

theorem BitLength.facts (n : Int) : bitLength n ≥ 0 ∧ (bitLength n = 0 ↔ n ≤ 0) := by fun_induction bitLength n <;> omega
grind_pattern BitLength.facts => bitLength n

namespace BitLengthBounds
theorem facts (n : Int) (h : n > 0) : n < pow 2 (bitLength n) ∧ pow 2 (bitLength n) ≤ 2 * n := by
  fun_induction bitLength n with
  | case1 => omega
  | case2 n => rw [PowStep.facts 2 (bitLength (n / 2)) _ (by grind), mul]; grind
scoped grind_pattern facts => bitLength n
end BitLengthBounds

theorem gcd_eq (ha : 0 ≤ a) (hb : 0 ≤ b) : gcd a b = a.gcd b := by
  unfold gcd
  split
  · rw [show a = 0 by omega, Int.gcd_zero_left]; omega
  split
  · rw [show b = 0 by omega, Int.gcd_zero_right]; omega
  · rfl

theorem Gcd.facts (a b : Int) :
    (a ≥ 1 ∧ b ≥ 1 → gcd a b ≥ 1) ∧ (a ≥ 0 ∧ (b = 0 ∨ a = b) → gcd a b = a) ∧ (a = 0 → gcd a b = b) := by
  have := @Int.gcd_pos_of_ne_zero_left a b
  have := @Int.gcd_self a
  grind [gcd]
grind_pattern Gcd.facts => gcd a b

namespace GcdSteps
theorem facts (a b c d : Int)
    (h : a ≥ 0 ∧ b ≥ 0 ∧ c = b ∧ d = a ∨ a ≥ b ∧ b ≥ 1 ∧ c = a - b ∧ d = b ∨ b ≥ a ∧ a ≥ 1 ∧ c = a ∧ d = b - a ∨
      a ≥ 0 ∧ b ≥ 1 ∧ c = b ∧ d = a - mul (floorDiv a b) b) : gcd c d = gcd a b := by
  have := (FloorDivRounds.facts a b).1
  rw [gcd_eq (by omega) (by omega), gcd_eq (by omega) (by omega)]
  rcases h with ⟨_, _, rfl, rfl⟩ | ⟨_, _, rfl, rfl⟩ | ⟨_, _, rfl, rfl⟩ | ⟨_, _, rfl, rfl⟩ <;> first | exact congrArg _ (Int.gcd_comm ..) | simp [mul] <;> exact congrArg _ (Int.gcd_comm ..)
scoped grind_pattern facts => gcd a b, gcd c d
end GcdSteps

theorem BitAnd.facts (a b : Int) :
    (a ≥ 0 → 0 ≤ bitAnd a b ∧ bitAnd a b ≤ a) ∧ (b ≥ 0 → 0 ≤ bitAnd a b ∧ bitAnd a b ≤ b) := by
  fun_induction bitAnd a b <;> omega
grind_pattern BitAnd.facts => bitAnd a b

theorem bitAnd_ends (a : Int) : bitAnd a 0 = 0 ∧ bitAnd a (-1) = a := by
  refine ⟨by grind, ?_⟩
  generalize h : -1 = b
  fun_induction bitAnd a b <;> omega

namespace BitAndSwapped
theorem facts (a b : Int) : bitAnd a b = bitAnd b a := by
  fun_induction bitAnd a b with
  | case1 b => exact (bitAnd_ends b).1.symm
  | case2 b => exact (bitAnd_ends b).2.symm
  | case3 a b _ _ halves =>
    have := bitAnd_ends (a / 2)
    have := bitAnd.eq_1 0 (a / 2)
    have := bitAnd.eq_1 (-1) (a / 2)
    rw [halves, bitAnd.eq_1 b a]
    grind
scoped grind_pattern facts => bitAnd a b
end BitAndSwapped

theorem digits_first (n : Int) :
    len (digits n) ≥ 1 ∧ tag (item (digits n) 0) = 2 ∧ asInt (item (digits n) 0) ≥ 48 ∧ asInt (item (digits n) 0) ≤ 57 := by
  fun_induction digits n <;> grind

theorem Digits.facts (n : Int) :
    (0 ≤ n ∧ n < 10 → digits n = [.int (48 + n)]) ∧ (n ≥ 10 → len (digits n) ≥ 2) ∧
    (10 ≤ n ∧ n < 100 → digits n = [.int (48 + n / 10), .int (48 + n % 10)]) ∧ (n ≥ 100 → len (digits n) ≥ 3) := by
  have := (digits_first (n / 10 / 10)).1
  rw [digits, digits.eq_1 (n / 10)]
  refine ⟨?_, ?_, fun _ => ?_, ?_⟩
  case refine_3 => rw [if_neg (by omega), if_pos (by omega), show n / 10 % 10 = n / 10 by omega]; rfl
  all_goals grind
grind_pattern digits_first => digits n
grind_pattern Digits.facts => digits n

theorem Copies.facts (v n) : len (copies v n) = if n ≤ 0 then 0 else n := by grind [len, copies]
@[grind =] theorem item_copies (h : 0 ≤ i ∧ i < n) : item (copies v n) i = v := by grind [item, copies]
grind_pattern Copies.facts => copies v n

theorem Repeat.facts (s n) : (n ≤ 0 → Py.repeat s n = []) ∧ (n = 1 → Py.repeat s n = s) := by
  rw [Py.repeat, Py.repeat]; grind
grind_pattern Repeat.facts => Py.repeat s n

namespace RepeatStep
theorem facts (s m n) (h : m ≥ 0 ∧ n = m + 1) : Py.repeat s n = cat (Py.repeat s m) s := by rw [Py.repeat]; grind
scoped grind_pattern facts => Py.repeat s m, Py.repeat s n where m =/= n
end RepeatStep

theorem Reverse.facts (s) : len (reverse s) = len s := by simp [len, reverse]
@[grind =] theorem item_reverse (h : 0 ≤ i ∧ i < len s) : item (reverse s) i = item s (len s - 1 - i) := by
  unfold len at *
  rw [item, item, reverse, List.getElem?_reverse (by omega), if_pos h.1, if_pos (by omega)]
  congr 2; omega
grind_pattern Reverse.facts => reverse s

theorem IndexOf.facts (s v start) : indexOf s v start = -1 ∨
    0 ≤ start ∧ start ≤ indexOf s v start ∧ indexOf s v start < len s ∧ item s (indexOf s v start) = v := by
  fun_induction indexOf s v start <;> grind

theorem indexOf_first (s v start i) (h : 0 ≤ start ∧ start ≤ i ∧ i < len s ∧ item s i = v) :
    0 ≤ indexOf s v start ∧ indexOf s v start ≤ i := by
  fun_induction indexOf s v start <;> grind
grind_pattern IndexOf.facts => indexOf s v start
grind_pattern indexOf_first => indexOf s v start, item s i

namespace IndexOfAppended
theorem facts (s t v) (h : len t = len s + 1 ∧ slice t 0 (len s) = s) :
    indexOf t v 0 ≥ 0 ↔ indexOf s v 0 ≥ 0 ∨ item t (len s) = v := by
  have := @item_slice (indexOf t v 0) t 0 (len s)
  grind (splits := 30)
scoped grind_pattern facts => indexOf s v 0, indexOf t v 0 where s =/= t
end IndexOfAppended

theorem Find.facts (s part start) :
    (find s part start = -1 ∨ 0 ≤ start ∧ start ≤ find s part start ∧ find s part start + len part ≤ len s ∧
      slice s (find s part start) (find s part start + len part) = part) ∧
    (0 ≤ start ∧ start + len part ≤ len s ∧ slice s start (start + len part) = part → find s part start = start) := by
  fun_induction find s part start <;> grind -ext
grind_pattern Find.facts => find s part start

theorem FindLast.facts (s part upto) : findLast s part upto = -1 ∨ 0 ≤ findLast s part upto ∧
    findLast s part upto + len part ≤ len s ∧ slice s (findLast s part upto) (findLast s part upto + len part) = part := by
  fun_induction findLast s part upto <;> grind -ext
grind_pattern FindLast.facts => findLast s part upto

theorem Join.facts (sep items) :
    (len items = 0 → join sep items = []) ∧ (len items = 1 → join sep items = asStr (item items 0)) := by
  rw [join]; grind
grind_pattern Join.facts => join sep items

namespace JoinAppended
theorem facts (sep s t) (h : len s ≥ 1 ∧ len t = len s + 1 ∧ slice t 0 (len s) = s) :
    join sep t = cat (cat (join sep s) sep) (asStr (item t (len s))) := by
  rw [join, if_neg (by omega), if_neg (by omega), show len t - 1 = len s by omega, h.2.2]
scoped grind_pattern facts => join sep s, join sep t where s =/= t
end JoinAppended

end Py
