import Py

/-! The terms of `encode/ir/term`, and their values. -/

namespace IR
open Py

/-- A term's sort. -/
inductive Kind | bool | int | val | seq | map | world
  deriving DecidableEq

/-- A world is any value that stands for a history of effects. Only a `Model` looks into one. -/
inductive Value
  | bool (b : Bool) | int (n : Int) | val (v : Val) | seq (s : Items) | map (m : Table) | world (history : Val)
  deriving DecidableEq

instance : Inhabited Value := ⟨.bool false⟩

namespace Value
def toBool : Value → Bool | .bool b => b | _ => false
def toInt : Value → Int | .int n => n | _ => 0
def toVal : Value → Val | .val v => v | _ => .none
def toSeq : Value → Items | .seq s => s | _ => []
def toMap : Value → Table | .map m => m | _ => noKeys
def toWorld : Value → Val | .world w => w | _ => .none

/-- The value itself, if it has this sort. So a variable ranges over its own sort only, as it does for a solver. -/
def as (x : Value) : Kind → Value
  | .bool => .bool x.toBool | .int => .int x.toInt | .val => .val x.toVal
  | .seq => .seq x.toSeq | .map => .map x.toMap | .world => .world x.toWorld

@[simp] theorem as_as (x : Value) (k : Kind) : (x.as k).as k = x.as k := by cases k <;> rfl
end Value

inductive Tag | none | bool | int | float | str | bytes | tuple
  deriving DecidableEq

def Tag.box (x : Value) : Tag → Val
  | .none => .none | .bool => .bool x.toBool | .int => .int x.toInt | .float => .float x.toInt
  | .str => .str x.toSeq | .bytes => .bytes x.toSeq | .tuple => .tuple x.toSeq

def Tag.is (v : Val) : Tag → Bool
  | .none => isNone v | .bool => isBool v | .int => isInt v | .float => isFloat v
  | .str => isStr v | .bytes => isBytes v | .tuple => isTuple v

def Tag.unbox (v : Val) : Tag → Value
  | .none | .bool => .bool (asBool v) | .int => .int (asInt v) | .float => .int (asFloat v)
  | .str => .seq (asStr v) | .bytes => .seq (asBytes v) | .tuple => .seq (asTuple v)

/-- A function whose meaning is the model's: the IR's operation, and which one of that kind. -/
structure Symbol where
  op : String
  name : String := ""
  deriving DecidableEq

/-- The meaning of all that the IR leaves open. The theorems hold for every model. -/
structure Model where
  apply : Symbol → List Value → Value
  /-- Decides `∀` over the ints. It is the one part that no program can compute. -/
  all : (Int → Bool) → Bool

/-- The operations that need all their arguments. -/
inductive Op
  | bool (b : Bool) | int (n : Int) | not | eq | nonNeg
  | sum (constant : Int) (coefs : List Int) | mul | div (d : Int) | mod (d : Int)
  | box (tag : Tag) | is (tag : Tag) | unbox (tag : Tag) | object (number : Int) | instant (number : Int) | known
  | display | concat | len | item | slice | update | noKeys | put | has | get
  | symbol (symbol : Symbol) (result : Kind)
  deriving DecidableEq

def Op.apply (M : Model) (op : Op) (args : List Value) : Value :=
  let a := args.headD default
  let b := args.tail.headD default
  let c := args.tail.tail.headD default
  match op with
  | .bool b => .bool b
  | .int n => .int n
  | .not => .bool !a.toBool
  | .eq => .bool (a = b)
  | .nonNeg => .bool (0 ≤ a.toInt)
  | .sum constant coefs => .int (constant + (coefs.zipWith (· * ·.toInt) args).sum)
  | .mul => .int (a.toInt * b.toInt)
  | .div d => .int (a.toInt / d)
  | .mod d => .int (a.toInt % d)
  | .box tag => .val (tag.box a)
  | .is tag => .bool (tag.is a.toVal)
  | .unbox tag => tag.unbox a.toVal
  | .object number => .val (.object number)
  | .instant number => .world (.object number)
  | .known => .bool !(a.toVal matches .object _)
  | .display => .seq (args.map (·.toVal))
  | .concat => .seq (args.flatMap (·.toSeq))
  | .len => .int (Py.len a.toSeq)
  | .item => .val (Py.item a.toSeq b.toInt)
  | .slice => .seq (Py.slice a.toSeq b.toInt c.toInt)
  | .update => .seq (Py.update a.toSeq b.toInt c.toVal)
  | .noKeys => .map Py.noKeys
  | .put => .map (Py.put a.toMap b.toVal c.toVal)
  | .has => .bool (Py.has a.toMap b.toVal)
  | .get => .val (Py.get a.toMap b.toVal)
  | .symbol which result => (M.apply which args).as result

structure Var where
  id : Nat
  kind : Kind
  deriving DecidableEq

inductive Term
  | var (v : Var)
  | app (op : Op) (args : List Term)
  | ite (test yes no : Term)
  | and (parts : List Term)
  | all (id : Nat) (body : Term)
  | bound (id : Nat)
  /-- Marks what was substituted for a variable. It is the term itself, if that has the sort and no loose `bound`. -/
  | put (kind : Kind) (term : Term)

instance : Inhabited Term := ⟨.app (.bool false) []⟩

abbrev Env := Var → Value

def Env.read (env : Env) (v : Var) : Value := (env v).as v.kind

mutual
/-- The value of a term, given those of its free variables and of the bound ones around it. -/
def Term.within (M : Model) (env : Env) (bound : Nat → Int) : Term → Value
  | .var v => env.read v
  | .app op args => op.apply M (Term.each M env bound args)
  | .ite test yes no => if (test.within M env bound).toBool then yes.within M env bound else no.within M env bound
  | .and parts => .bool (Term.every M env bound parts)
  | .all id body => .bool (M.all fun n => (body.within M env fun k => if k = id then n else bound k).toBool)
  | .bound id => .int (bound id)
  | .put kind term => (term.within M env fun _ => 0).as kind

def Term.each (M : Model) (env : Env) (bound : Nat → Int) : List Term → List Value
  | [] => []
  | t :: ts => t.within M env bound :: Term.each M env bound ts

def Term.every (M : Model) (env : Env) (bound : Nat → Int) : List Term → Bool
  | [] => true
  | t :: ts => (t.within M env bound).toBool && Term.every M env bound ts
end

def Term.eval (M : Model) (env : Env) (t : Term) : Value := t.within M env fun _ => 0
def Term.holds (M : Model) (env : Env) (t : Term) : Bool := (t.eval M env).toBool

/-- Gives variables their values, or their terms, and leaves the others as they were. -/
def bind [Inhabited α] : List Var → List α → (Var → α) → Var → α
  | [], _, others, u => others u
  | v :: vs, xs, others, u => if u = v then xs.headD default else bind vs xs.tail others u

mutual
def Term.subst (σ : Var → Term) : Term → Term
  | .var v => .put v.kind (σ v)
  | .app op args => .app op (Term.substEach σ args)
  | .ite test yes no => .ite (test.subst σ) (yes.subst σ) (no.subst σ)
  | .and parts => .and (Term.substEach σ parts)
  | .all id body => .all id (body.subst σ)
  | .bound id => .bound id
  | .put kind term => .put kind (term.subst σ)

def Term.substEach (σ : Var → Term) : List Term → List Term
  | [] => []
  | t :: ts => t.subst σ :: Term.substEach σ ts
end

mutual
/-- Whether the term has no free variable but these. -/
def Term.isOver (vars : List Var) : Term → Bool
  | .var v => v ∈ vars
  | .app _ ts | .and ts => Term.areOver vars ts
  | .ite test yes no => test.isOver vars && yes.isOver vars && no.isOver vars
  | .all _ t | .put _ t => t.isOver vars
  | .bound _ => true

def Term.areOver (vars : List Var) : List Term → Bool
  | [] => true
  | t :: ts => t.isOver vars && Term.areOver vars ts
end

variable {M : Model}

mutual
theorem Term.within_subst (σ : Var → Term) (env : Env) (bound : Nat → Int) :
    (t : Term) → (t.subst σ).within M env bound = t.within M (fun v => (σ v).eval M env) bound
  | .var _ | .bound _ => by simp [subst, within, Env.read, eval]
  | .app _ ts | .and ts => by simp [subst, within, each_subst σ env bound ts]
  | .ite a b c => by simp [subst, within, within_subst σ env _ a, within_subst σ env _ b, within_subst σ env _ c]
  | .all _ t | .put _ t => by simp [subst, within, fun bound => within_subst σ env bound t]

theorem Term.each_subst (σ : Var → Term) (env : Env) (bound : Nat → Int) : (ts : List Term) →
    each M env bound (substEach σ ts) = each M (fun v => (σ v).eval M env) bound ts ∧
    every M env bound (substEach σ ts) = every M (fun v => (σ v).eval M env) bound ts
  | [] => by simp [substEach, each, every]
  | t :: ts => by simp [substEach, each, every, within_subst σ env bound t, each_subst σ env bound ts]
end

mutual
theorem Term.within_congr {vars} {a b : Env} (same : ∀ v ∈ vars, a.read v = b.read v) (bound : Nat → Int) :
    (t : Term) → t.isOver vars → t.within M a bound = t.within M b bound
  | .var v, h => by simp_all [within, isOver]
  | .bound _, _ => by simp [within]
  | .app _ ts, h | .and ts, h => by simp [within, each_congr same bound ts (by simpa [isOver] using h)]
  | .ite x y z, h => by
    simp only [isOver, Bool.and_eq_true] at h
    simp [within, within_congr same _ x h.1.1, within_congr same _ y h.1.2, within_congr same _ z h.2]
  | .all _ t, h | .put _ t, h => by simp [within, fun bound => within_congr same bound t (by simpa [isOver] using h)]

theorem Term.each_congr {vars} {a b : Env} (same : ∀ v ∈ vars, a.read v = b.read v) (bound : Nat → Int) :
    (ts : List Term) → areOver vars ts →
      each M a bound ts = each M b bound ts ∧ every M a bound ts = every M b bound ts
  | [], _ => by simp [each, every]
  | t :: ts, h => by
    simp only [areOver, Bool.and_eq_true] at h
    simp [each, every, within_congr same bound t h.1, each_congr same bound ts h.2]
end

/-- `term.Bind(vars, args).Apply(t)`, without simplifying. -/
def Term.on (vars : List Var) (args : List Term) (t : Term) : Term := t.subst (bind vars args .var)

theorem eval_bind (env : Env) (others : Var → Term) (u : Var) : ∀ (vars : List Var) (args : List Term),
    (bind vars args others u).eval M env = bind vars (args.map (·.eval M env)) (fun v => (others v).eval M env) u
  | [], _ => rfl
  | v :: vs, args => by
    simp only [bind]
    split
    · cases args <;> rfl
    · simpa using eval_bind env others u vs args.tail

theorem Term.eval_on (env : Env) (vars : List Var) (args : List Term) (t : Term) :
    (t.on vars args).eval M env = t.eval M (bind vars (args.map (·.eval M env)) env.read) := by
  rw [on, eval, within_subst]
  exact congrArg (t.within M · _) (funext fun u => eval_bind env .var u vars args)

end IR
