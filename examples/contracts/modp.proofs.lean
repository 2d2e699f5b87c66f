-- For the task modp of VeriPy's benchmark. Copy it beside that task.py, as task.proofs.lean.
open Py

theorem swapped (a b : Int) : mul a b = mul b a := Int.mul_comm a b
grind_pattern swapped => mul a b
theorem remainder (a b : Int) (h : 0 < b) : 0 ≤ floorMod a b ∧ floorMod a b < b := (FloorDivRounds.facts a b).1 h
grind_pattern remainder => floorDiv a b

theorem ModMulLeft (a k p : Int) (h : 0 < p) : floorMod (k * floorMod a p) p = floorMod (k * a) p := by
  simp [floorMod_eq _ h, Int.mul_emod]

theorem PowStepTwo (i : Int) (h : 0 ≤ i) : pow 2 (i + 1) = 2 * pow 2 i := PowStep.facts 2 i _ ⟨h, rfl⟩
