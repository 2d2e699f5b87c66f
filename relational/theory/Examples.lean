import Soundness
import Programs

/-! The theorems' hypotheses can be met, and the theorems are false without them. -/

namespace IR.Examples
open Py

def w : Var := ⟨0, .world⟩
def n : Var := ⟨1, .int⟩
def i : Var := ⟨2, .int⟩
def ends (id : Nat) : List Point := .replicate 2 { vars := [⟨id, .world⟩, ⟨id, .val⟩] }
def boxed (t : Term) : Term := .app (.box .int) [t]

/-- `return value` -/
def constant (value : Int) : Machine :=
  ⟨{ next := .int 1, edges := [(1, [.var w, boxed (.int value)])] } :: ends 3⟩

/-- `i = start`, then `while i > 0: i -= stride`, then `return i` -/
def countdown (start : Term) (stride : Int) : Machine :=
  ⟨{ next := .int 1, edges := [(1, [start])] } ::
   { vars := [i], next := .ite (.le (.int 1) (.var i)) (.int 1) (.int 2),
     edges := [(1, [.app (.sum (-stride) [1]) [.var i]]), (2, [.var w, boxed (.var i)])] } :: ends 4⟩

def again : Branches → Branches := .branch 1 1 (.node 1)
def done : Branches := .branch 1 2 .ends .none

/-- The old machine returns at once, and waits while the new one counts down. -/
def proof (value : Int) (start : Term) (stride : Int) (ways := again done) (given : List Term := []) : Product where
  inputs := [w, n]
  old := constant value
  new := countdown start stride
  nodes := [
    { old := 0, new := 0, invariant := given, plan := .move true true (again .none) },
    { old := 1, new := 1, measure := [.var i], plan := .move false true ways,
      invariant := [.le (.int 0) (.var i), .eq (.var ⟨3, .world⟩) (.var w),
        .eq (.var ⟨3, .val⟩) (boxed (.int value))] }]

/-- `max(n, 0)` -/
def natural : Term := .ite (.le (.int 0) (.var n)) (.var n) (.int 0)

/-- Spells out a product's queries, and decides them. -/
macro "queries" : tactic => `(tactic| (
  simp [proof, natural, constant, countdown, ends, again, done, boxed, w, n, i, Product.obligations, Plan.obligations,
    Branches.obligations, Branches.ways, Path.arrive, Path.ends, Path.taken, Path.subst, Place.assumed, Place.taken,
    Place.onward, Place.apply, Machine.place, Machine.point, Machine.raises, Term.on, Term.smaller, Obligation.Valid,
    AllHold, Term.holds, Term.eval, Term.subst, Term.substEach, bind, Term.within, Term.each, Term.every, Term.int,
    Term.le, Term.eq, Term.or, Term.not, Op.apply, Env.read, Value.as, Tag.box, List.replicate,
    show ∀ b, (Value.bool b).toBool = b from fun _ => rfl, show ∀ n, (Value.int n).toInt = n from fun _ => rfl,
    show ∀ v, (Value.val v).toVal = v from fun _ => rfl, show ∀ v, (Value.world v).toWorld = v from fun _ => rfl,
    show ∀ c [Decidable c] a b, (if c then Value.int a else .int b) = .int (if c then a else b) by grind]
  <;> grind))

theorem countdown_agrees (M inputs) : Machine.Agree M inputs (constant 0) (countdown natural 1) :=
  (proof 0 natural 1).sound M (by decide) (by simp [proof, AllHold]) (by queries) inputs

variable (M : Model) (inputs : Env)

/-- A countdown that starts at its end returns its start. -/
theorem other_value (value start : Int) (differs : value ≠ start)
    (stops : (countdown (.int start) 1).step M inputs (1, [.int start]) =
      finish false (inputs.read w) (.val (.int start))) :
    ¬Machine.Agree M inputs (constant value) (countdown (.int start) 1) := fun agree => by
  obtain ⟨steps, h⟩ := agree 1 false nowhere (.tuple [(inputs w).toWorld, .int value]) rfl
  match steps, h with
  | 0, h | 1, h => rcases h with h | h <;> cases h
  | k + 2, h =>
    change run _ k ((countdown (.int start) 1).step M inputs (1, [.int start])) = _ ∨
      run _ k ((countdown (.int start) 1).step M inputs (1, [.int start])) = _ at h
    simp [stops, finish, run, Value.toVal, differs.symm] at h

/-- The product has the right form, and all its queries hold but for those of one purpose. Yet its machines differ. -/
def Needed (purpose : Purpose) (P : Product) : Prop :=
  P.isWellFormed ∧ (∀ o ∈ P.obligations, o.purpose ≠ purpose → o.Valid M) ∧ ¬Machine.Agree M inputs P.old P.new

theorem agreement_is_needed : Needed M inputs .agreement (proof 5 (.int 0) 1) :=
  ⟨by decide, by queries, other_value M inputs 5 0 (by decide) rfl⟩

theorem exhaustive_is_needed : Needed M inputs .exhaustive (proof 5 (.int 0) 1 (again .none)) :=
  ⟨by decide, by queries, other_value M inputs 5 0 (by decide) rfl⟩

theorem invariant_is_needed : Needed M inputs .invariant (proof 0 (.int (-1)) 1) :=
  ⟨by decide, by queries, other_value M inputs 0 (-1) (by decide) rfl⟩

/-- A loop that takes 0 from 1 never ends. -/
theorem measure_is_needed : Needed M inputs .measure (proof 0 (.int 1) 0) := by
  refine ⟨by decide, by queries, fun agree => ?_⟩
  have stays : ∀ k, run ((countdown (.int 1) 0).step M inputs) k (.running (1, [.int 1])) = .running (1, [.int 1]) :=
    fun k => by induction k with | zero => rfl | succ _ same => exact same
  obtain ⟨_ | k, h⟩ := agree 1 false nowhere (.tuple [(inputs w).toWorld, .int 0]) rfl
  · rcases h with h | h <;> cases h
  · rcases h with h | h <;> cases (stays k).symm.trans h

/-- With an invariant on the first node, which nothing establishes, every query holds. -/
theorem form_is_needed : let P := proof 0 (.int (-1)) 1 (given := [.app (.bool false) []])
    (∀ o ∈ P.obligations, o.Valid M) ∧ ¬Machine.Agree M inputs P.old P.new :=
  ⟨by queries, other_value M inputs 0 (-1) (by decide) rfl⟩

end IR.Examples

namespace Programs.Examples

/-- The programs below have two callables, `main` and `helper`, from an int to an int. -/
inductive Name | main | helper

def returns (f : Int → Int) : Body Name Int Int := ⟨Int, id, fun x => .finish (f x)⟩

/-- `return f(helper(argument(x)))` -/
def calls (argument f : Int → Int) : Body Name Int Int :=
  ⟨Int ⊕ Int, .inl, fun | .inl x => .call (.helper, argument x) .inr | .inr y => .finish (f y)⟩

def program (main helper : Body Name Int Int) : Revision Name Int Int | .main => main | .helper => helper

theorem finishes {body : Body Name Int Int} {s : body.State} (step : body.step s = .finish value) :
    body.Runs A s made out ↔ made = [] ∧ out = value :=
  ⟨fun run => by cases run <;> simp_all, fun ⟨a, b⟩ => a ▸ b ▸ .finish step⟩

theorem runs_returns : (returns f).Runs A ((returns f).start x) made out ↔ made = [] ∧ out = f x := finishes rfl

theorem runs_calls : (calls g f).Runs A ((calls g f).start x) made out ↔
    made = [(.helper, g x)] ∧ ∃ y, A (.helper, g x) y ∧ out = f y := by
  refine ⟨fun run => ?_, fun ⟨a, _, got, b⟩ => a ▸ b ▸ .call rfl got (.finish rfl)⟩
  cases run with
  | goOn step | finish step => cases step
  | call step got rest =>
    cases step
    obtain ⟨rfl, same⟩ := (finishes rfl).mp rest
    exact ⟨rfl, _, got, same⟩

theorem returns_agrees (h : f x = g x) : (returns f).Agrees (returns g) x :=
  fun _ _ _ run => runs_returns.mpr (h ▸ runs_returns.mp run)

def positive (c : Call Name Int) : Prop := 0 ≤ c.2

/-- `helper` drops an `abs`, which is safe for the arguments that `main` gives it. -/
theorem edit_agrees : ∀ depth c out, positive c → Ends (program (calls (· + 1) id) (returns (·.natAbs))) depth c out →
    Ends (program (calls (· + 1) id) (returns id)) depth c out := by
  refine agree (fun _ f x made _ inside run => ?_) fun f x inside => ?_
  · cases f
    · simp [(runs_calls.mp run).1, positive] at inside ⊢; omega
    · simp [(runs_returns.mp run).1]
  · cases f
    · exact .inl rfl
    · exact .inr (returns_agrees (by simp [positive] at inside ⊢; omega))

/-- The same edit agrees on the domain, but `main` now calls it outside. -/
theorem closed_is_needed :
    (∀ x, positive (.helper, x) → (returns (·.natAbs)).Agrees (returns id) x) ∧
    Ends (program (calls (· - 1) id) (returns (·.natAbs))) 2 (.main, 0) 1 ∧
    ∀ depth, ¬Ends (program (calls (· - 1) id) (returns id)) depth (.main, 0) 1 := by
  refine ⟨fun x inside => returns_agrees (by simp [positive] at inside ⊢; omega),
    ⟨_, runs_calls.mpr ⟨rfl, 1, ⟨_, runs_returns.mpr ⟨rfl, rfl⟩⟩, rfl⟩⟩, fun | depth + 1, ⟨_, run⟩ => ?_⟩
  obtain ⟨_, _, ended, rfl⟩ := runs_calls.mp run
  match depth, ended with | _ + 1, ⟨_, run⟩ => cases (runs_returns.mp run).2

/-- Equal outcomes are not enough, which is why worlds must be equal too: the new `main` returns what the old one did
under any unknown step, but first calls a `helper` that never ends. -/
theorem same_calls_are_needed :
    (∀ (unknown : Call Name Int → Int) x, ∃ made, (calls id fun _ => 0).Runs (unknown · = ·) (.inl x) made 0) ∧
    Ends (program (returns fun _ => 0) (calls id id)) 1 (.main, 0) 0 ∧
    ∀ depth c out, ¬Ends (program (calls id fun _ => 0) (calls id id)) depth c out := by
  refine ⟨fun _ _ => ⟨_, .call rfl rfl (.finish rfl)⟩, ⟨_, .finish rfl⟩, fun depth => ?_⟩
  induction depth with
  | zero => exact fun _ _ => id
  | succ _ never =>
    rintro ⟨_ | _, x⟩ out ⟨_, run⟩ <;> obtain ⟨_, _, ended, _⟩ := runs_calls.mp run <;> exact never _ _ ended

end Programs.Examples
