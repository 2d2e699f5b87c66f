/-! The values, operations and machines that a claim is stated in. These definitions are trusted. -/

namespace Py

/-- Any Python object. Text is a list of `int`, and a `float` holds the number that orders it. -/
inductive Val where
  | none
  | bool (b : Bool)
  | int (n : Int)
  | float (code : Int)
  | str (text : List Val)
  | bytes (octets : List Val)
  | tuple (items : List Val)
  | object (number : Int)
  deriving Inhabited

abbrev Items := List Val

mutual
def Val.same : Val → Val → Bool
  | .none, .none => true
  | .bool a, .bool b => a == b
  | .int a, .int b | .float a, .float b | .object a, .object b => a == b
  | .str a, .str b | .bytes a, .bytes b | .tuple a, .tuple b => Val.allSame a b
  | _, _ => false

def Val.allSame : List Val → List Val → Bool
  | [], [] => true
  | a :: s, b :: t => a.same b && Val.allSame s t
  | _, _ => false
end

mutual
theorem Val.same_iff (a b : Val) : a.same b ↔ a = b := by
  cases a with
  | str s | bytes s | tuple s => cases b <;> simp [Val.same, Val.allSame_iff s]
  | _ => cases b <;> simp [Val.same]

theorem Val.allSame_iff : (s t : List Val) → (Val.allSame s t ↔ s = t)
  | [], t => by cases t <;> simp [Val.allSame]
  | a :: s, t => by cases t <;> simp [Val.allSame, Val.same_iff a, Val.allSame_iff s]
end

instance : DecidableEq Val := fun a b => decidable_of_iff _ (Val.same_iff a b)

def tag : Val → Int
  | .none => 0 | .bool _ => 1 | .int _ => 2 | .float _ => 3 | .str _ => 4 | .bytes _ => 5 | .tuple _ => 6 | .object _ => 7

def eq {α : Type} [DecidableEq α] (a b : α) : Bool := decide (a = b)
def iff (a b : Bool) : Bool := a == b
def le (a b : Int) : Bool := decide (a ≤ b)

open Classical in
/-- A quantifier, or a sidecar's predicate, is the only thing that cannot be run. -/
noncomputable def truth (p : Prop) : Bool := decide p

/-! A proof that a recursion ends gets the conditions that lead to each call. -/

@[wf_preprocess] theorem cond_guards {α : Type} (c) (a b : α) : cond c a b = if _ : c = true then a else b := by cases c <;> rfl
@[wf_preprocess] theorem and_guards (a b) : (a && b) = if _ : a = true then b else false := by cases a <;> rfl

def isNone (v : Val) : Bool := eq (tag v) 0
def isBool (v : Val) : Bool := eq (tag v) 1
def isInt (v : Val) : Bool := eq (tag v) 2
def isFloat (v : Val) : Bool := eq (tag v) 3
def isStr (v : Val) : Bool := eq (tag v) 4
def isBytes (v : Val) : Bool := eq (tag v) 5
def isTuple (v : Val) : Bool := eq (tag v) 6

def asBool : Val → Bool | .bool b => b | _ => false
def asInt : Val → Int | .int n => n | _ => 0
def asFloat : Val → Int | .float n => n | _ => 0
def asStr : Val → Items | .str s => s | _ => []
def asBytes : Val → Items | .bytes s => s | _ => []
def asTuple : Val → Items | .tuple s => s | _ => []

def len (s : Items) : Int := s.length
def cat (s t : Items) : Items := s ++ t
def item (s : Items) (i : Int) : Val := if 0 ≤ i then s[i.toNat]?.getD .none else .none
def update (s : Items) (i : Int) (v : Val) : Items := if 0 ≤ i then s.set i.toNat v else s

def slice (s : Items) (lo hi : Int) : Items :=
  if 0 ≤ lo ∧ lo ≤ hi ∧ hi ≤ len s then (s.take hi.toNat).drop lo.toNat else []

/-- A finite map. Two are equal if they have the same entries, in whatever order those were put. -/
structure Table where
  find : Val → Option Val
  keys : Squash { keys : Items // ∀ k, k ∉ keys → find k = .none }

theorem Table.same {a b : Table} (h : ∀ k, a.find k = b.find k) : a = b := by
  cases a; cases b; cases funext h; congr; exact Subsingleton.elim ..

instance : DecidableEq Table := fun a b =>
  a.keys.lift fun s => b.keys.lift fun t =>
    decidable_of_iff (∀ k ∈ s.1 ++ t.1, a.find k = b.find k)
      ⟨fun h => Table.same fun k => by have := s.2 k; have := t.2 k; grind, fun h _ _ => by rw [h]⟩

def noKeys : Table := ⟨fun _ => .none, .mk ⟨[], fun _ _ => rfl⟩⟩
def has (m : Table) (k : Val) : Bool := (m.find k).isSome
def get (m : Table) (k : Val) : Val := (m.find k).getD .none

def put (m : Table) (k v : Val) : Table :=
  ⟨fun x => if x = k then some v else m.find x, m.keys.lift fun s => .mk ⟨k :: s.1, fun x => by have := s.2 x; grind⟩⟩

instance : Inhabited Table := ⟨noKeys⟩

structure Worlds where
  type : Type
  nowhere : type
  decide : DecidableEq type

/-- No proof can look into this, so what is proved holds for every notion of a world. -/
opaque worlds : Worlds := ⟨Unit, (), inferInstance⟩

/-- The history of effects. -/
def World : Type := worlds.type
def nowhere : World := worlds.nowhere
instance : Inhabited World := ⟨nowhere⟩
instance : DecidableEq World := worlds.decide

/-! The functions of library.dfy. -/

def mul (a b : Int) : Int := a * b
def floorDiv (a b : Int) : Int := a.fdiv b
def pow (b n : Int) : Int := b ^ n.toNat

def bitLength (n : Int) : Int := if n ≤ 0 then 0 else bitLength (n / 2) + 1
termination_by n.toNat
decreasing_by omega

def gcd (a b : Int) : Int := if a ≤ 0 then b else if b ≤ 0 then a else a.gcd b

def bitAnd (a b : Int) : Int :=
  if a = 0 then 0 else if a = -1 then b else 2 * bitAnd (a / 2) (b / 2) + if a % 2 = 1 then b % 2 else 0
termination_by a.natAbs
decreasing_by omega

def digits (n : Int) : Items := if n < 10 then [.int (48 + n % 10)] else cat (digits (n / 10)) [.int (48 + n % 10)]
termination_by n.toNat
decreasing_by omega

def copies (v : Val) (n : Int) : Items := List.replicate n.toNat v

def «repeat» (s : Items) (n : Int) : Items := if n ≤ 0 then [] else cat («repeat» s (n - 1)) s
termination_by n.toNat
decreasing_by omega

def reverse (s : Items) : Items := List.reverse s

def indexOf (s : Items) (v : Val) (start : Int) : Int :=
  if start < 0 ∨ len s ≤ start then -1 else if item s start = v then start else indexOf s v (start + 1)
termination_by (len s - start).toNat
decreasing_by omega

def find (s part : Items) (start : Int) : Int :=
  if start < 0 ∨ len s < start + len part then -1
  else if slice s start (start + len part) = part then start else find s part (start + 1)
termination_by (len s + 1 - start).toNat
decreasing_by unfold len at *; omega

def findLast (s part : Items) (upto : Int) : Int :=
  if upto < 0 ∨ len s < upto + len part then -1
  else if slice s upto (upto + len part) = part then upto else findLast s part (upto - 1)
termination_by (upto + 1).toNat
decreasing_by omega

def join (sep items : Items) : Items :=
  if len items = 0 then [] else if len items = 1 then asStr (item items 0)
  else cat (cat (join sep (slice items 0 (len items - 1))) sep) (asStr (item items (len items - 1)))
termination_by items.length
decreasing_by grind [slice, len]

/-! Machines. -/

/-- Where a call is: at one of its machine's points, at its end, or outside the domain. -/
inductive State (Point : Type) where
  | running (point : Point)
  | finished (raises : Bool) (world : World) (value : Val)
  | excluded

def run {P : Type} (step : P → State P) : Nat → State P → State P
  | fuel + 1, .running point => run step fuel (step point)
  | _, state => state

/-- If the old machine finishes, then in some number of steps the new one finishes alike or leaves the domain. -/
def Agree {P Q : Type} (old : P → State P) (new : Q → State Q) (a : State P) (b : State Q) : Prop :=
  ∀ fuel raises world value, run old fuel a = .finished raises world value →
    ∃ steps, run new steps b = .finished raises world value ∨ run new steps b = .excluded

end Py
