import Py

/-! What `grind` knows of values, sequences and maps. -/

namespace Py

@[grind =] theorem tag_none : tag .none = 0 := rfl
@[grind =] theorem tag_bool : tag (.bool b) = 1 := rfl
@[grind =] theorem tag_int : tag (.int n) = 2 := rfl
@[grind =] theorem tag_float : tag (.float n) = 3 := rfl
@[grind =] theorem tag_str : tag (.str s) = 4 := rfl
@[grind =] theorem tag_bytes : tag (.bytes s) = 5 := rfl
@[grind =] theorem tag_tuple : tag (.tuple s) = 6 := rfl
@[grind =] theorem tag_object : tag (.object n) = 7 := rfl

@[grind =] theorem asBool_bool : asBool (.bool b) = b := rfl
@[grind =] theorem asInt_int : asInt (.int n) = n := rfl
@[grind =] theorem asFloat_float : asFloat (.float n) = n := rfl
@[grind =] theorem asStr_str : asStr (.str s) = s := rfl
@[grind =] theorem asBytes_bytes : asBytes (.bytes s) = s := rfl
@[grind =] theorem asTuple_tuple : asTuple (.tuple s) = s := rfl

theorem tag_eq_zero : tag v = 0 ↔ v = .none := by cases v <;> simp [tag]
theorem bool_asBool (h : tag v = 1) : v = .bool (asBool v) := by cases v <;> simp_all [tag, asBool]
theorem int_asInt (h : tag v = 2) : v = .int (asInt v) := by cases v <;> simp_all [tag, asInt]
theorem float_asFloat (h : tag v = 3) : v = .float (asFloat v) := by cases v <;> simp_all [tag, asFloat]
theorem str_asStr (h : tag v = 4) : v = .str (asStr v) := by cases v <;> simp_all [tag, asStr]
theorem bytes_asBytes (h : tag v = 5) : v = .bytes (asBytes v) := by cases v <;> simp_all [tag, asBytes]
theorem tuple_asTuple (h : tag v = 6) : v = .tuple (asTuple v) := by cases v <;> simp_all [tag, asTuple]
grind_pattern bool_asBool => asBool v where guard tag v = 1
grind_pattern int_asInt => asInt v where guard tag v = 2
grind_pattern float_asFloat => asFloat v where guard tag v = 3
grind_pattern str_asStr => asStr v where guard tag v = 4
grind_pattern bytes_asBytes => asBytes v where guard tag v = 5
grind_pattern tuple_asTuple => asTuple v where guard tag v = 6

theorem len_nonneg (s) : 0 ≤ len s := Int.natCast_nonneg _
theorem len_eq_zero : len s = 0 ↔ s = [] := by simp [len]
theorem len_nil : len [] = 0 := rfl
theorem len_cat : len (cat s t) = len s + len t := by simp [len, cat]
theorem len_update : len (update s i v) = len s := by grind [len, update]
theorem len_slice : len (slice s lo hi) = if 0 ≤ lo ∧ lo ≤ hi ∧ hi ≤ len s then hi - lo else 0 := by grind [len, slice]

theorem item_cat : item (cat s t) i = if i < len s then item s i else item t (i - len s) := by
  simp only [item, cat, len, List.getElem?_append]; grind

theorem item_slice (h : 0 ≤ i ∧ i < len (slice s lo hi)) : item (slice s lo hi) i = item s (lo + i) := by
  rw [len_slice] at h; grind [item, slice]

theorem item_update : item (update s i v) k = if k = i ∧ 0 ≤ i ∧ i < len s then v else item s k := by grind [item, update, len]

theorem items_ext {s t : Items} (sizes : len s = len t) (items : ∀ i, 0 ≤ i ∧ i < len s → item s i = item t i) : s = t :=
  List.ext_getElem (by grind [len]) fun i _ _ => by have := items i; grind [item, len]

/-- `count` and `pick` are `len` and `item` under other names, which `grind` computes at once on a display. -/
def count := len
def pick := item

@[grind norm] theorem count_nil : count [] = 0 := rfl
@[grind norm] theorem count_cons : count (v :: s) = count s + 1 := rfl
@[grind norm] theorem pick_nil : pick [] i = .none := by simp [pick, item]
@[grind norm] theorem pick_cons : pick (v :: s) i = if i = 0 then v else pick s (i - 1) := by
  simp only [pick, item, List.getElem?_cons, show (i - 1).toNat = i.toNat - 1 by omega]; grind

theorem len_display : len (v :: s) = count (v :: s) := rfl
theorem item_display : item (v :: s) i = pick (v :: s) i := rfl
theorem nil_of_len (h : len s = 0) : s = [] := len_eq_zero.mp h

attribute [grind =] len_nil len_update len_display item_display item_cat item_slice item_update
attribute [ext (iff := false), grind ext] items_ext
grind_pattern len_nonneg => len s
grind_pattern nil_of_len => len s where guard len s = 0
grind_pattern len_cat => cat s t
grind_pattern len_slice => slice s lo hi

theorem slice_whole (h : lo = 0 ∧ hi = len s) : slice s lo hi = s := items_ext (by grind) (by grind)

theorem slice_slice (h : 0 ≤ a ∧ b ≤ len s ∧ 0 ≤ c ∧ c ≤ d ∧ d ≤ b - a) : slice (slice s a b) c d = slice s (a + c) (a + d) :=
  items_ext (by grind) (by grind)

grind_pattern slice_whole => slice s lo hi
grind_pattern slice_slice => slice (slice s a b) c d

@[grind =] theorem cat_nil : cat s [] = s := List.append_nil s
@[grind =] theorem nil_cat : cat [] s = s := rfl
theorem cat_assoc : cat (cat s t) u = cat s (cat t u) := List.append_assoc ..
instance : Std.Associative cat := ⟨fun _ _ _ => cat_assoc⟩
instance : Std.LawfulIdentity cat [] where
  left_id _ := nil_cat
  right_id _ := cat_nil

@[grind =] theorem has_noKeys : has noKeys k = false := rfl
@[grind =] theorem get_noKeys : get noKeys k = .none := rfl
@[grind =] theorem has_put : has (put m k v) x = if x = k then true else has m x := by grind [has, put]
@[grind =] theorem get_put : get (put m k v) x = if x = k then v else get m x := by grind [get, put]

@[ext (iff := false), grind ext] theorem table_ext {a b : Table} (h : ∀ k, has a k = has b k ∧ (has a k → get a k = get b k)) : a = b :=
  Table.same fun k => by have := h k; cases ha : a.find k <;> cases hb : b.find k <;> simp_all [has, get]

/-- Reads a value as the type that a sidecar's lemma or predicate takes. -/
class FromVal (α : Type) where
  fromVal : Val → α
  /-- Whether the value is of that type. -/
  fits : Val → Prop

export FromVal (fromVal)

/-- The items of a text, of bytes, or of a tuple or list. -/
def itemsOf : Val → Items | .str s | .bytes s | .tuple s => s | _ => []

instance : FromVal Val := ⟨id, fun _ => True⟩
instance : FromVal Int := ⟨asInt, (tag · = 2)⟩
instance : FromVal Nat := ⟨fun v => (asInt v).toNat, fun v => tag v = 2 ∧ 0 ≤ asInt v⟩
instance : FromVal Bool := ⟨asBool, (tag · = 1)⟩

instance [FromVal α] : FromVal (List α) :=
  ⟨fun v => (itemsOf v).map fromVal, fun v => 4 ≤ tag v ∧ tag v ≤ 6 ∧ ∀ i, 0 ≤ i ∧ i < len (itemsOf v) → FromVal.fits α (item (itemsOf v) i)⟩

/-- Applies a predicate to a value. It is false of a value of another type. -/
def given {α : Type} [FromVal α] (v : Val) (p : α → Prop) : Prop := FromVal.fits α v ∧ p (fromVal v)

@[grind norm] theorem given_val : given v p = p v := by simp [given, FromVal.fits, fromVal]
@[grind norm] theorem given_int : given v p = (tag v = 2 ∧ p (asInt v)) := rfl
@[grind norm] theorem given_nat : given v p = ((tag v = 2 ∧ 0 ≤ asInt v) ∧ p (asInt v).toNat) := rfl
@[grind norm] theorem given_bool : given v p = (tag v = 1 ∧ p (asBool v)) := rfl
@[grind norm] theorem given_items : given v p = (4 ≤ tag v ∧ tag v ≤ 6 ∧ p (itemsOf v)) := by
  simp [given, FromVal.fits, fromVal, and_assoc]

@[grind norm] theorem fromVal_val : fromVal v = v := rfl
@[grind norm] theorem fromVal_int : fromVal v = asInt v := rfl
@[grind norm] theorem fromVal_nat : fromVal v = (asInt v).toNat := rfl
@[grind norm] theorem fromVal_bool : fromVal v = asBool v := rfl
@[grind norm] theorem fromVal_items : fromVal v = itemsOf v := List.map_id _
@[grind =] theorem itemsOf_str : itemsOf (.str s) = s := rfl
@[grind =] theorem itemsOf_bytes : itemsOf (.bytes s) = s := rfl
@[grind =] theorem itemsOf_tuple : itemsOf (.tuple s) = s := rfl

end Py
