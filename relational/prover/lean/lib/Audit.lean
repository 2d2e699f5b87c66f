import Lean.Replay
import Lean.Util.Path

/-!
Decides whether the compiled modules prove the claim. It runs none of their code and loads none of their syntax:
it reads their declarations as data, and has the kernel check each again, the claim's first.
-/

open Lean

def allowed : List Name := [``propext, ``Classical.choice, ``Quot.sound]

def refuse (why : String) : IO α := throw (.userError why)

/-- Fails if one of the declarations rests on an axiom that is not allowed. -/
def checkAxioms (find : Name → Option ConstantInfo) (roots : Array Name) : IO Unit := do
  let mut seen : Std.HashSet Name := {}
  for root in roots do
    let mut pending := #[root]
    repeat
      let some name := pending.back? | break
      pending := pending.pop
      if seen.contains name then continue
      seen := seen.insert name
      let some info := find name | refuse s!"{root} rests on {name}, which is not declared"
      if info matches .axiomInfo _ && !allowed.contains name then
        refuse s!"{root} rests on the axiom {name}, which is not allowed"
      pending := pending ++ info.type.getUsedConstants
      if let some value := info.value? (allowOpaque := true) then pending := pending ++ value.getUsedConstants
      if let .inductInfo type := info then pending := pending ++ type.ctors ++ type.all

/-- Adds a module's declarations. The kernel refuses any name that is taken, so none can replace an earlier one. -/
def admit (before : Environment × Array Name) (file : String) : IO (Environment × Array Name) := do
  let (env, names) := before
  let (module, _) ← readModuleData file
  let safe := module.constants.filter fun info => !info.isUnsafe && !info.isPartial
  return (← env.replay (.ofList (safe.toList.map fun info => (info.name, info))), names ++ safe.map (·.name))

def audit (claim : String) (others : List String) : IO Unit := do
  initSearchPath (← getBuildDir)
  let (env, names) ← admit (← importModules #[{ module := `PyTactics }] {}, #[]) claim
  unless (env.toKernelEnv.find? `Claim).isSome do refuse s!"{claim} states no claim"
  let (env, names) ← others.foldlM admit (env, names)
  checkAxioms env.toKernelEnv.find? names
  let some (.thmInfo proof) := env.toKernelEnv.find? `Proof.holds | refuse "there is no theorem Proof.holds"
  -- The claim's only arguments are the sidecar's predicates.
  unless proof.type.getAppFn.isConstOf `Claim do refuse "Proof.holds states something other than the claim"

def main (files : List String) : IO UInt32 := do
  try
    let claim :: others := files | refuse "usage: Audit CLAIM.olean [SIDECAR.olean] PROOF.olean"
    audit claim others
    IO.println "audited: the claim holds"
    return 0
  catch failure =>
    IO.println s!"refused: {failure}"
    return 1
