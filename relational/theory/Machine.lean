import Term

/-! The functions and machines of `encode/ir`, as steps that `Py.run` repeats. -/

namespace IR
open Py

/-- The end of a call. `Py.World` cannot be computed with, so the world travels beside the value. -/
def finish (raises : Bool) (world value : Value) : State P :=
  .finished raises nowhere (.tuple [world.toWorld, value.toVal])

inductive Instr
  | assume (test : Term)
  | read (var : Var) (value : Term)

inductive Exit
  | jump (to : Nat) (args : List Term)
  | branch (test : Term) (yes no : Nat)
  | perform (effect : Term) (world result : Var) (next : Nat) (except : Option Nat)
  | finish (raises : Bool) (world value : Term)

structure Block where
  params : List Var
  instrs : List Instr
  exit : Exit

/-- The variables after some instructions, unless an assumption fails. -/
def Instr.run (M : Model) (env : Env) : List Instr → Option Env
  | [] => some env
  | .assume test :: rest => if test.holds M env then Instr.run M env rest else none
  | .read var value :: rest => Instr.run M (bind [var] [value.eval M env] env) rest

/-- Runs one block of a function, as `Func.Run` does. -/
def Block.step (M : Model) (blocks : Array Block) (now : Nat × Env) : State (Nat × Env) := Id.run do
  let some block := blocks[now.1]? | return .running now
  let some env := Instr.run M now.2 block.instrs | return .excluded
  match block.exit with
  | .jump to args => return .running (to, bind ((blocks[to]?.map (·.params)).getD []) (args.map (·.eval M env)) env)
  | .branch test yes no => return .running (if test.holds M env then yes else no, env)
  | .finish raises world value => return finish raises (world.eval M env) (value.eval M env)
  | .perform effect world result next except =>
    let after := effect.eval M env
    let raised := (M.apply { op := "Raised" } [after]).toBool
    let some to := if raised then except else some next | return .excluded
    return .running (to, bind [world, result] [after, M.apply { op := "Result" } [after]] env)

structure Point where
  vars : List Var := []
  assumed : Term := .app (.bool true) []
  next : Term := default
  edges : List (Nat × List Term) := []

/-- Its points are the entry, the heads of the loops, the return and the raise. -/
structure Machine where
  points : List Point

/-- The values that some variables have once they are bound. -/
def fit : List Var → List Value → List Value
  | [], _ => []
  | v :: vs, xs => (xs.headD default).as v.kind :: fit vs xs.tail

/-- A point, and the values of its variables. -/
abbrev Rest := Nat × List Value

namespace Machine
def point (m : Machine) (i : Nat) : Point := m.points.getD i {}
def isEnd (m : Machine) (i : Nat) : Bool := m.points.length ≤ i + 2
def raises (m : Machine) (i : Nat) : Bool := m.points.length ≤ i + 1

def state (m : Machine) (i : Nat) (values : List Value) : State Rest :=
  let values := fit (m.point i).vars values
  if m.isEnd i then finish (m.raises i) (values.headD default) (values.tail.headD default) else .running (i, values)

/-- A step whose `next` names no edge stays where it is, so it counts neither as an end nor as outside the domain. -/
def step (m : Machine) (M : Model) (inputs : Env) (now : Rest) : State Rest :=
  let point := m.point now.1
  let env := bind point.vars now.2 inputs
  if point.assumed.holds M env then
    let next := point.next.eval M env
    match point.edges.find? fun edge => next = .int edge.1 with
    | some (to, args) => m.state to (args.map (·.eval M env))
    | none => .running now
  else .excluded

/-- What a proof claims: for these inputs, if `old` finishes then `new` finishes alike, or leaves the domain. -/
def Agree (M : Model) (inputs : Env) (old new : Machine) : Prop :=
  Py.Agree (old.step M inputs) (new.step M inputs) (old.state 0 []) (new.state 0 [])
end Machine

end IR
