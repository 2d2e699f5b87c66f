import Py

/-! The one induction that every product needs. -/

namespace Py

/-- The lexicographic order on measures, in which the part that falls was not negative. -/
def Below : List Int → List Int → Prop
  | a :: s, b :: t => a < b ∧ 0 ≤ b ∧ s.length = t.length ∨ a = b ∧ Below s t
  | _, _ => False

theorem Below.length : ∀ {s t}, Below s t → s.length = t.length
  | _ :: _, _ :: _, .inl h => congrArg (· + 1) h.2.2
  | _ :: _, _ :: _, .inr h => congrArg (· + 1) h.2.length

theorem Below.acc (m : List Int) : Acc Below m := by
  induction hn : m.length generalizing m with
  | zero => exact ⟨_, fun s h => by cases m <;> simp_all [Below]⟩
  | succ n shorter =>
    obtain _ | ⟨b, t⟩ := m
    · cases hn
    replace hn : t.length = n := by simpa using hn
    induction hk : (b + 1).toNat using Nat.strongRecOn generalizing b t with | _ k lower
    induction shorter t hn with | intro t _ later
    refine ⟨_, fun | a :: s, .inl h => ?_ | a :: s, .inr h => ?_⟩
    · exact lower _ (by omega) a s (by omega) rfl
    · exact h.1 ▸ later s h.2 (h.2.length.trans hn)

variable {P Q : Type} {old : P → State P} {new : Q → State Q} {node : State P → State Q → List Int → Prop}

/-- A move from a node of measure `m` comes to a good end. The flag says whether the old machine has stepped in it. -/
inductive Leads (old : P → State P) (new : Q → State Q) (node : State P → State Q → List Int → Prop) (m : List Int) :
    Bool → State P → State Q → Prop
  | oldStep {moved p b} : Leads old new node m true (old p) b → Leads old new node m moved (.running p) b
  | newStep {moved a q} : Leads old new node m moved a (new q) → Leads old new node m moved a (.running q)
  | oldExcluded {moved b} : Leads old new node m moved .excluded b
  | newExcluded {moved a} : Leads old new node m moved a .excluded
  | ends {moved raises w w' v v'} : w = w' ∧ v = v' → Leads old new node m moved (.finished raises w v) (.finished raises w' v')
  | advances {a b m'} : node a b m' → Leads old new node m true a b
  | waits {a b m'} : node a b m' → Below m' m → Leads old new node m false a b

/-- The machines agree from every node, if each node's move comes to a good end. -/
theorem simulation (moves : ∀ a b m, node a b m → Leads old new node m false a b) {a b m} (start : node a b m) :
    Agree old new a b := by
  intro fuel
  induction fuel using Nat.strongRecOn generalizing a b m with | _ fuel sooner
  induction Below.acc m generalizing a b with | intro m _ lower
  suffices ∀ moved a b, Leads old new node m moved a b → ∀ left, (if moved then left < fuel else left = fuel) →
      ∀ raises w v, run old left a = .finished raises w v →
      ∃ steps, run new steps b = .finished raises w v ∨ run new steps b = .excluded from
    this _ _ _ (moves _ _ _ start) fuel rfl
  intro moved a b leads
  induction leads with intro left within raises w v ended
  | oldStep _ rest =>
    cases left with
    | zero => simp [run] at ended
    | succ left => exact rest left (by grind) raises w v ended
  | newStep _ rest => exact (rest left within raises w v ended).elim fun steps h => ⟨steps + 1, h⟩
  | oldExcluded => simp [run] at ended
  | newExcluded => exact ⟨0, .inr rfl⟩
  | ends same => exact ⟨0, .inl (by simp_all [run])⟩
  | advances next => exact sooner left within next raises w v ended
  | waits next falls => exact lower _ falls next raises w v (within ▸ ended)

end Py
