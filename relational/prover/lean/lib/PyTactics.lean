import Lean
import PyLibrary
import PySimulation

/-! The tactics that printed proofs are written in. The kernel checks what they build, so none is trusted. -/

namespace Py
open Lean Meta Elab Tactic

/-- Says nothing. It offers an equation between sequences as a case to split on. -/
def Hint (_ : Prop) : Prop := True
theorem hint (b : Bool) : Hint (b = true) := trivial

namespace Hints
theorem facts (p : Prop) (_ : Hint p) : p ∨ ¬p := Classical.em p
scoped grind_pattern facts => Hint p
end Hints

/-! Machines compute with `Bool`, and `grind` reasons in `Prop`. -/

open Classical in
noncomputable def select {α : Type} (c : Prop) (a b : α) : α := if c then a else b

theorem select_cases {α : Type} {goal : α → Prop} {c a b} (yes : c → goal a) (no : ¬c → goal b) : goal (select c a b) := by
  unfold select; split <;> simp_all

namespace Plain
theorem of_cond {α : Type} (c) (a b : α) : cond c a b = select (c = true) a b := by cases c <;> simp [select]
theorem of_select : (select c a b = true) = (c ∧ a = true ∨ ¬c ∧ b = true) := by by_cases c <;> simp [select, *]
theorem of_not : ((!a) = true) = ¬a = true := by simp
theorem of_eq {α : Type} [DecidableEq α] (a b : α) : (eq a b = true) = (a = b) := by simp [eq]
theorem of_iff : (iff a b = true) = (a = true ↔ b = true) := by simp [iff]
theorem of_le : (le a b = true) = (a ≤ b) := by simp [le]
theorem of_truth : (truth p = true) = p := by simp [truth]
theorem of_isNone : (isNone v = true) = (v = .none) := by simp [isNone, eq, tag_eq_zero]
theorem of_untruth (h : truth p = false) : ¬p := by simpa [truth] using h
theorem of_bools : (Val.bool a = .bool b) = (a = true ↔ b = true) := by simp

/-! `grind` does likewise to the instances that it makes. -/
@[grind norm] theorem decide_isNone : isNone v = decide (v = .none) := by simp [isNone, eq, tag_eq_zero]
attribute [grind norm] of_truth Bool.and_eq_true Bool.not_eq_true' Bool.not_eq_false' decide_eq_true_eq
@[grind norm] theorem and_false : ((a && b) = false) = (a = false ∨ b = false) := by cases a <;> simp
@[grind norm] theorem decide_false [Decidable p] : (decide p = false) = ¬p := by simp
@[grind norm] theorem truth_false : (truth p = false) = ¬p := by simp [truth]
attribute [grind unfold] eq iff le isBool isInt isFloat isStr isBytes isTuple
end Plain

open Plain in
macro "py_plain" place:(Parser.Tactic.location)? : tactic => `(tactic|
  simp -failIfUnchanged (maxSteps := 10000000) only [of_cond, of_select, of_not, of_eq, of_iff, of_le, of_truth, of_isNone, of_bools,
    Val.str.injEq, Val.bytes.injEq, Val.tuple.injEq, List.cons.injEq,
    isBool, isInt, isFloat, isStr, isBytes, isTuple, Bool.and_eq_true, Bool.false_eq_true, and_self, Below, List.length] $[$place]?)

/-- Unfolds the definition at the head of a term, and its `let`s. -/
def opened (e : Expr) : MetaM Expr := do whnfCore (← unfoldDefinition e)

/-- Gives a goal for each way that the state in this place of `Leads` can go. -/
partial def branches (place : Nat) (goal : MVarId) : MetaM (List MVarId) := goal.withContext do
  let target := (← instantiateMVars (← goal.getType)).consumeMData
  let args := target.getAppArgs
  let_expr select type c a b := args[place]! | return [goal]
  let at' (state : Expr) := mkAppN target.getAppFn (args.set! place state)
  let yes ← mkFreshExprSyntheticOpaqueMVar (← mkArrow c (at' a))
  let no ← mkFreshExprSyntheticOpaqueMVar (← mkArrow (mkNot c) (at' b))
  goal.assign (mkAppN (mkConst ``select_cases) #[type, .lam `state type (at' (.bvar 0)) .default, c, a, b, yes, no])
  return (← yes.mvarId!.intro1).2 :: (← branches place (← no.mvarId!.intro1).2)

def step (place : Nat) (rule excluded : Name) : TacticM Unit := do
  liftMetaTactic1 fun goal => do
    let [goal] ← withReducible (goal.applyConst rule) | throwError "the machine cannot step"
    let target ← instantiateMVars (← goal.getType)
    let args := target.getAppArgs
    goal.replaceTargetDefEq (mkAppN target.getAppFn (args.set! place (← opened (← opened args[place]!))))
  evalTactic (← `(tactic| py_plain))
  liftMetaTactic fun goal => do
    let outside :: edges ← branches place goal | unreachable!
    discard <| withReducible (outside.applyConst excluded)
    return edges

/-- Steps a machine, and leaves a goal for each edge of its point. -/
elab "py_old" : tactic => step 7 ``Leads.oldStep ``Leads.oldExcluded
@[inherit_doc tacticPy_old] elab "py_new" : tactic => step 8 ``Leads.newStep ``Leads.newExcluded

/-- Opens the invariant in `invariant … = true`. -/
def openInvariant (claim : Expr) : MetaM Expr := do
  let_expr Eq _ invariant _ := (← instantiateMVars claim).consumeMData | return claim
  mkEq (← opened invariant) (toExpr true)

/-- Assumes a node's invariant, and removes each variable that it defines. -/
elab "py_assume" : tactic => do
  liftMetaTactic1 fun goal => do
    let (invariant, goal) ← goal.intro1
    goal.withContext do goal.replaceLocalDeclDefEq invariant (← openInvariant (← invariant.getType))
  evalTactic (← `(tactic| py_plain at *))
  liftMetaTactic1 fun goal => do substVars (← goal.casesAnd)

/-- Runs a tactic that must close the goal within so many thousands of heartbeats. -/
def attempt (heartbeats : Nat) (tactic : TSyntax `tactic) : TacticM Bool := do
  let saved ← saveState
  let start ← IO.getNumHeartbeats
  let closed ← tryCatchRuntimeEx
    (withTheReader Core.Context ({ · with maxHeartbeats := heartbeats * 1000, initHeartbeats := start }) do
      withoutRecover (evalTactic tactic)
      return true)
    fun _ => do saved.restore; return false
  return closed

/-- Turns each `select` into the `if` that `grind` splits on, in the goal and its hypotheses. -/
def revealChoices (goal : MVarId) : MetaM MVarId := goal.withContext do
  let (_, goal) ← goal.revert (← goal.getNondepPropHyps)
  goal.replaceTargetDefEq <| ← Core.transform (← instantiateMVars (← goal.getType)) (post := fun e => do
    let_expr select type c a b := e | return .continue
    return .done (mkApp5 (mkConst ``ite [1]) type c (mkApp (mkConst ``Classical.propDecidable) c) a b))

macro "py_grind" : tactic => `(tactic|
  grind -verbose -linarith -order -funext -inj -funCC (splits := 200) (ematch := 10) (gen := 8) (instances := 5000))

/-- Tries `grind` with each set of rules that fits the goal: briefly, and then at length if it was only short of heartbeats. -/
def solve : TacticM Bool := do
  let target ← getMainTarget
  let names (wanted : List Name) := (target.find? fun e => wanted.any e.isConstOf).isSome
  let mut tactics := #[← `(tactic| py_grind)]
  if names [``Hint] then tactics := tactics.push (← `(tactic| open Py.Hints in py_grind))
  if names [``mul, ``floorDiv, ``pow] then tactics := tactics.push (← `(tactic| open Py.Operators in py_grind))
  for heartbeats in if tactics.size > 1 then [3000, 40000] else [40000] do
    let mut unfinished := #[]
    for tactic in tactics do
      let start ← IO.getNumHeartbeats
      if ← attempt heartbeats tactic then return true
      if (← IO.getNumHeartbeats) - start ≥ heartbeats * 1000 then unfinished := unfinished.push tactic
    tactics := unfinished
  return false

/-- Closes a first-order goal, or fails with the words that say what it is. -/
elab "py_solve" what:str : tactic => focus do
  evalTactic (← `(tactic| py_plain))
  if (← getGoals).isEmpty then return
  liftMetaTactic1 (revealChoices ·)
  unless ← solve do throwError "could not show that {what.getString}"

/-- Shows an invariant. -/
elab "py_keeps" what:str : tactic => do
  liftMetaTactic1 fun goal => do goal.replaceTargetDefEq (← openInvariant (← goal.getType))
  evalTactic (← `(tactic| py_solve $what))

/-- Shows a `Bool` without variables to be true, by having the kernel compute it. -/
elab "py_compute" : tactic => liftMetaFinishingTactic fun goal => do
  let claim ← instantiateMVars (← goal.getType)
  let computed := !claim.hasFVar && Kernel.isDefEqGuarded (← getEnv) {} claim (← inferType reflBoolTrue)
  unless computed do throwError "it does not compute to true"
  goal.assign (mkExpectedPropHint reflBoolTrue claim)

/-- Adds a fact that is true of all values, if it can be proved. -/
elab "py_fact" claim:term : tactic => do
  discard <| attempt 5000 <| ← `(tactic|
    have : ($claim) = true := by first | py_compute | (py_plain <;> (try simp only [mul, select]) <;> grind -verbose))

/-- Adds what a sidecar's lemma says of some values. -/
elab "py_use" lemma:str fact:term : tactic => do
  unless ← attempt 5000 (← `(tactic| have := $fact)) do
    throwError "could not apply {lemma.getString}: its first parameters must be the values given, each an Int, Nat, Bool, Val or List"

/-- Shows that a recursive call's measure falls. -/
macro "py_falls" : tactic => `(tactic|
  all_goals ((try simp +zetaDelta only [← Bool.not_eq_true] at *) <;> py_plain at * <;> py_solve "a recursion ends"))

end Py
