import Product
import Lean.Data.Json

/-! Answers the questions of this folder's tests, one JSON object a line. No theorem rests on it. -/

namespace IR.Harness
open Py Lean

/-- The operations whose meaning is a model's. Go's interpreter computes `Call`, `Error`, `IsA` and `Silent`, and so
does `Program.apply`. For the others it asks an oracle, whose answers come with the question. -/
def uninterpreted := ["Call", "Pure", "Fails", "Effect", "Raised", "Result", "Error", "IsA", "Silent"]

abbrev Read := Except String

def field (j : Json) (key : String) : Json := j.getObjValD key
def nat (j : Json) : Nat := j.getNat?.toOption.getD 0
def int (j : Json) : Int := j.getInt?.toOption.getD 0
def text (j : Json) : String := j.getStr?.toOption.getD ""
def list (j : Json) : List Json := (j.getArr?.toOption.getD #[]).toList

def named (what : String) (names : List (String × α)) (j : Json) : Read α :=
  (names.lookup (text j)).elim (throw s!"the {what} {j} has no case") pure

def kind := named "sort"
  [("bool", Kind.bool), ("int", .int), ("val", .val), ("seq", .seq), ("map", .map), ("world", .world)]

def tag := named "tag" [("None", Tag.none), ("Bool", .bool), ("Int", .int), ("Float", .float), ("Str", .str),
  ("Bytes", .bytes), ("Tuple", .tuple)]

def operation (j : Json) : Read Op := do
  let (op, n, name) := (text (field j "op"), int (field j "int"), text (field j "name"))
  let (kind, tag) := (← kind (field j "sort"), ← tag (field j "tag"))
  if op ∈ uninterpreted then return .symbol ⟨op, name⟩ kind
  named "operation" (j := op) [
    ("Bool", .bool (name == "true")), ("Int", .int n), ("Not", .not), ("Eq", .eq), ("NonNeg", .nonNeg),
    ("Sum", .sum n ((list (field j "coefs")).map int)), ("Mul", .mul), ("Div", .div n), ("Mod", .mod n),
    ("Box", .box tag), ("Is", .is tag), ("Unbox", .unbox tag), ("Known", .known),
    ("Object", if kind = .world then .instant n else .object n),
    ("Display", .display), ("Concat", .concat), ("Len", .len), ("At", .item), ("Slice", .slice), ("Update", .update),
    ("NoKeys", .noKeys), ("Put", .put), ("Has", .has), ("Get", .get)]

/-- Each term of a question names its arguments by their places in the table, which are before its own. -/
abbrev Terms := Array Term

def Terms.one (ts : Terms) (j : Json) : Term := ts[nat j]!
def Terms.all (ts : Terms) (j : Json) : List Term := (list j).map ts.one
def Terms.var (ts : Terms) (j : Json) : Var := match ts.one j with | .var v => v | _ => ⟨0, .bool⟩
def Terms.vars (ts : Terms) (j : Json) : List Var := (list j).map ts.var

def Terms.add (ts : Terms) (j : Json) : Read Terms := ts.push <$> do
  let args := ts.all (field j "args")
  match text (field j "op") with
  | "Var" => return .var ⟨ts.size, ← kind (field j "sort")⟩
  | "Ite" => return .ite args[0]! args[1]! args[2]!
  | "And" => return .and args
  | "Forall" =>
    let vars := (ts.vars (field j "args")).take (nat (field j "int"))
    return vars.foldr (.all ·.id ·) (args[vars.length]!.subst fun v => if v ∈ vars then .bound v.id else .var v)
  | _ => return .app (← operation j) args

def Terms.block (ts : Terms) (j : Json) : Read Block := do
  let (uses, to) := (ts.all (field j "uses"), (list (field j "to")).map nat)
  let instrs := (list (field j "instrs")).map fun i => match list i with
    | [var, value] => .read (ts.var var) (ts.one value)
    | parts => .assume (ts.one parts[0]!)
  let defined (i : Nat) := ts.var (list (field j "defines"))[i]!
  return ⟨ts.vars (field j "params"), instrs, ← match text (field j "exit") with
    | "jump" => pure (.jump to[0]! uses)
    | "branch" => pure (.branch uses[0]! to[0]! to[1]!)
    | "perform" => pure (.perform uses[0]! (defined 0) (defined 1) to[0]! to[1]?)
    | "return" => pure (.finish false uses[0]! uses[1]!)
    | "raise" => pure (.finish true uses[0]! uses[1]!)
    | other => throw s!"the exit {other} has no case"⟩

def Terms.machine (ts : Terms) (j : Json) : Machine := .mk <| (list j).map fun p =>
  let vars := ts.vars (field p "vars")
  match ts.all (field p "step"), list (field p "edges") with
  | [assumed, next], edges => ⟨vars, assumed, next, edges.map fun e => (nat (field e "to"), ts.all (field e "args"))⟩
  | _, _ => { vars }

/-! Running. -/

structure Program where
  functions : List (String × List Var × Term)
  /-- Each class of exception, with those that it derives from on further lines. -/
  lineages : List String
  answers : List ((Symbol × List Value) × Value) := []

partial def digest : Val → UInt64
  | v@(.str s) | v@(.bytes s) | v@(.tuple s) => s.foldl (mixHash · <| digest ·) (hash (Py.tag v))
  | v@(.int n) | v@(.float n) | v@(.object n) => mixHash (hash (Py.tag v)) (hash (toString n))
  | v => mixHash (hash (Py.tag v)) (hash (asBool v))

/-- An exception is an object with a negative number, whose digits stand for its class, arguments and message. -/
def error (lineage args message : UInt64) : Value :=
  .val (.object (.negSucc (lineage.toNat + 2^64 * (args.toNat + 2^64 * message.toNat))))

partial def Program.apply (p : Program) (symbol : Symbol) (args : List Value) : Value :=
  match symbol.op, args, p.functions.lookup symbol.name with
  | "Call", _, some (params, body) => body.eval ⟨p.apply, default⟩ (bind params args default)
  | "Error", [.seq items, .val message], _ => error (hash symbol.name) (digest (.tuple items)) (digest message)
  | "Silent", [.val (.object (.negSucc n))], _ => error n.toUInt64 (n / 2^64).toUInt64 (digest .none)
  | "Silent", [other], _ => other
  | "IsA", [.val (.object (.negSucc n))], _ =>
    .bool (p.lineages.any fun lineage => hash lineage == n.toUInt64 && symbol.name ∈ lineage.splitOn "\n")
  | _, _, _ => match symbol, args with
    | ⟨"Call", "/"⟩, [.int a, .int b] => .int (a / b)
    | _, _ => (p.answers.lookup (symbol, args)).getD default

def Program.model (p : Program) : Model := ⟨p.apply, default⟩

def outcome : State P → Option (Option (Bool × Val))
  | .finished raises _ value => some (some (raises, value))
  | .excluded => some none
  | .running _ => none

/-- Whether a run ends as it did in Go. -/
def agrees (ts : Terms) (p : Program) (q j : Json) (blocks : Array Block) : Bool :=
  let constant (t : Term) := t.eval p.model default
  let answers := (list (field j "answers")).filterMap fun pair => match ts.all pair with
    | [.app (.symbol symbol _) args, answer] => some ((symbol, args.map constant), constant answer)
    | _ => none
  let M := { p with answers }.model
  let inputs := bind (ts.vars (field q "inputs")) ((ts.all (field j "inputs")).map constant) default
  let m := ts.machine (field q "machine")
  let fuel := nat (field q "fuel")
  let got := if field j "cut" == true then outcome (run (m.step M inputs) fuel (m.state 0 []))
    else outcome (run (Block.step M blocks) fuel (.running (0, inputs)))
  got == outcome (P := Unit) (match ts.all (field j "end") with
    | [world, value] => finish (field j "raises" == true) (constant world) (constant value)
    | _ => .excluded)

def runs (ts : Terms) (q : Json) : Read Json := do
  let blocks ← (list (field q "blocks")).toArray.mapM ts.block
  let functions := (list (field q "functions")).map fun f =>
    (text (field f "name"), ts.vars (field f "params"), ts.one (field f "body"))
  let lineages := ts.toList.filterMap fun | .app (.symbol ⟨"Error", name⟩ _) _ => some name | _ => none
  return toJson ((list (field q "runs")).map (agrees ts { functions, lineages } q · blocks))

/-! Queries. -/

instance : Inhabited Plan := ⟨.ends⟩

partial def plan (j : Json) : Plan :=
  if field j "node" != .null then .node (nat (field j "node")) else
  if field j "branches" == .null then .ends else
  .move (field j "old" == true) (field j "new" == true) <| (list (field j "branches")).foldr (init := .none)
    fun b => .branch (nat (field b "old")) (nat (field b "new")) (plan (field b "then"))

/-- Writes a term for Go to build: an operation by its name, or as `like` a term of the table. -/
partial def write (ts : Terms) : Term → Json
  | .var v => json% {like: $(v.id)}
  | .put _ t => write ts t
  | .ite a b c => json% {op: "Ite", args: $([a, b, c].map (write ts))}
  | .and parts => json% {op: "And", args: $(parts.map (write ts))}
  | .all .. | .bound _ => json% {op: "Forall"}
  | .app op args => Json.mergeObj (json% {args: $(args.map (write ts))}) <| match op with
    | .bool b => json% {op: "Bool", name: $(toString b)}
    | .int n => json% {op: "Int", int: $n}
    | .not => json% {op: "Not"}
    | .eq => json% {op: "Eq"}
    | .nonNeg => json% {op: "NonNeg"}
    | .sum n coefs => json% {op: "Sum", int: $n, coefs: $coefs}
    | _ => json% {like: $(ts.findIdx fun | .app other _ => other = op | _ => false)}

def queries (ts : Terms) (q : Json) : Json :=
  let nodes := (list (field q "nodes")).map fun n => Node.mk (nat (field n "old")) (nat (field n "new"))
    (ts.all (field n "invariant")) (ts.all (field n "help")) (ts.all (field n "measure")) (plan (field n "move"))
  let P := Product.mk (ts.vars (field q "inputs")) (ts.machine (field q "old")) (ts.machine (field q "new")) nodes
  let each := P.obligations.map fun o =>
    json% {ends: $(decide (o.purpose = .agreement)), facts: $(o.facts.map (write ts)),
      ways: $(o.ways.map (·.map (write ts)))}
  json% {wellFormed: $(P.isWellFormed), queries: $each}

def answer (line : String) : Read Json := do
  let q ← Json.parse line
  let ts ← (list (field q "terms")).foldlM Terms.add #[]
  if field q "nodes" == .null then runs ts q else return queries ts q

end IR.Harness

def main : IO Unit := do
  for line in ← (← IO.getStdin).lines do
    IO.println (match IR.Harness.answer line with | .ok answer => answer | .error why => .str why).compress
