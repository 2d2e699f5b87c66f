import Machine

/-! The products of `relational/product`, and the queries that `relational/prover/smt` makes of one. -/

namespace IR

mutual
/-- What follows on a branch. Leads and strides are moves within moves, in which one machine steps or both. -/
inductive Plan
  | move (old new : Bool) (branches : Branches)
  | node (index : Nat)
  | ends

inductive Branches
  | none
  | branch (old new : Nat) (plan : Plan) (others : Branches)
end

structure Node where
  old : Nat
  new : Nat
  invariant : List Term := []
  /-- Facts that are true anyway: lemmas, unfolded definitions and arithmetic. -/
  help : List Term := []
  measure : List Term := []
  plan : Plan

structure Product where
  inputs : List Var
  old : Machine
  new : Machine
  nodes : List Node

/-! The form that `Product.Check` demands. -/

def Point.terms (p : Point) : List Term := p.assumed :: p.next :: p.edges.flatMap (·.2)

def Machine.isWellFormed (m : Machine) (inputs : List Var) : Bool :=
  (m.point 0).vars.isEmpty && m.points.all fun p => p.terms.all (·.isOver (inputs ++ p.vars))

/-- Whether a machine gets from one point to another, by one step or by none. -/
def Machine.leads (m : Machine) (steps : Bool) (i to : Nat) : Bool :=
  if steps then (m.point i).edges.any (·.1 = to) else i = to

def Machine.endsAt (m : Machine) (i : Nat) : Bool := m.isEnd i && (m.point i).vars.map (·.kind) = [.world, .val]

mutual
def Plan.fits (P : Product) (i j : Nat) : Plan → Bool
  | .move old new branches => !(old && P.old.isEnd i) && !(new && P.new.isEnd j) && branches.fit P old new i j
  | .node k => P.nodes[k]?.any fun to => to.old = i && to.new = j
  | .ends => P.old.endsAt i && P.new.endsAt j

def Branches.fit (P : Product) (old new : Bool) (i j : Nat) : Branches → Bool
  | .none => true
  | .branch i' j' plan others =>
    P.old.leads old i i' && P.new.leads new j j' && plan.fits P i' j' && others.fit P old new i j
end

def Product.vars (P : Product) (n : Node) : List Var := (P.old.point n.old).vars ++ (P.new.point n.new).vars

def Product.isWellFormed (P : Product) : Bool :=
  P.nodes.head?.any (fun first => first.old = 0 && first.new = 0 && first.invariant.isEmpty) &&
  P.old.isWellFormed P.inputs && P.new.isWellFormed P.inputs &&
  P.nodes.all fun n => (P.inputs ++ P.vars n).Nodup && n.plan.fits P n.old n.new

/-! The queries. -/

namespace Term
def int (n : Int) : Term := .app (.int n) []
def not (a : Term) : Term := .app .not [a]
def eq (a b : Term) : Term := .app .eq [a, b]
def le (a b : Term) : Term := .app .nonNeg [.app (.sum 0 [1, -1]) [b, a]]
def or (a b : Term) : Term := (Term.and [a.not, b.not]).not

/-- `term.Below`. -/
def smaller : List Term → List Term → Term
  | a :: s, b :: t =>
    if s.length = t.length then or (.and [(le b a).not, le (int 0) b]) (.and [eq a b, smaller s t]) else default
  | _, _ => default
end Term

inductive Purpose | exhaustive | invariant | measure | agreement
  deriving DecidableEq

/-- The claim that, where all the facts hold, so does all of some way. -/
structure Obligation where
  purpose : Purpose
  facts : List Term
  ways : List (List Term)

/-- Where a machine is on a path, in terms of the node's variables. -/
structure Place where
  point : Nat
  args : List Term

namespace Place
def apply (p : Place) (m : Machine) (t : Term) : Term := t.on (m.point p.point).vars p.args

def assumed (p : Place) (m : Machine) (steps : Bool) : List Term :=
  if steps then [p.apply m (m.point p.point).assumed] else []

def taken (p : Place) (m : Machine) (steps : Bool) (to : Nat) : List Term :=
  if steps then [.eq (p.apply m (m.point p.point).next) (.int to)] else []

def onward (p : Place) (m : Machine) (steps : Bool) (to : Nat) : Place :=
  if steps then ⟨to, ((((m.point p.point).edges.find? (·.1 = to)).map (·.2)).getD []).map (p.apply m)⟩ else ⟨to, p.args⟩
end Place

structure Path where
  old : Place
  new : Place
  facts : List Term
  /-- Whether the old machine has stepped, and so used up fuel. -/
  advanced : Bool

/-- Gives a node's variables their terms at the end of a path. A variable that is only kept stays as it is. -/
def Path.subst (p : Path) (P : Product) : Var → Term :=
  bind (P.old.point p.old.point).vars p.old.args (bind (P.new.point p.new.point).vars p.new.args .var)

def Path.arrive (p : Path) (P : Product) (source to : Node) : List Obligation :=
  (if to.invariant.isEmpty then [] else [⟨.invariant, p.facts, [to.invariant.map (·.subst (p.subst P))]⟩]) ++
  (if p.advanced then [] else [⟨.measure, p.facts, [[.smaller (to.measure.map (·.subst (p.subst P))) source.measure]]⟩])

def Path.ends (p : Path) (P : Product) : Obligation :=
  let same (a b : List Term) : Term := .eq (a.headD default) (b.headD default)
  ⟨.agreement, p.facts, if P.old.raises p.old.point = P.new.raises p.new.point
    then [[same p.old.args p.new.args, same p.old.args.tail p.new.args.tail]] else []⟩

def Path.taken (p : Path) (P : Product) (old new : Bool) (i j : Nat) : List Term :=
  p.old.taken P.old old i ++ p.new.taken P.new new j

def Branches.ways (P : Product) (old new : Bool) (p : Path) : Branches → List (List Term)
  | .none => []
  | .branch i j _ others => p.taken P old new i j :: others.ways P old new p

mutual
def Plan.obligations (P : Product) (source : Node) (p : Path) : Plan → List Obligation
  | .move old new branches =>
    let facts := p.facts ++ (p.old.assumed P.old old ++ p.new.assumed P.new new)
    let p := { p with facts, advanced := p.advanced || old }
    ⟨.exhaustive, facts, branches.ways P old new p⟩ :: branches.obligations P source old new p
  | .node k => (P.nodes[k]?.map (p.arrive P source)).getD []
  | .ends => [p.ends P]

def Branches.obligations (P : Product) (source : Node) (old new : Bool) (p : Path) : Branches → List Obligation
  | .none => []
  | .branch i j plan others =>
    let onward := ⟨p.old.onward P.old old i, p.new.onward P.new new j, p.facts ++ p.taken P old new i j, p.advanced⟩
    plan.obligations P source onward ++ others.obligations P source old new p
end

def Machine.place (m : Machine) (i : Nat) : Place := ⟨i, (m.point i).vars.map .var⟩

def Product.obligations (P : Product) : List Obligation :=
  P.nodes.flatMap fun n => n.plan.obligations P n ⟨P.old.place n.old, P.new.place n.new, n.invariant ++ n.help, false⟩

def AllHold (M : Model) (env : Env) (ts : List Term) : Prop := ∀ t ∈ ts, t.holds M env

/-- What a solver's `unsat` says of a query. -/
def Obligation.Valid (M : Model) (o : Obligation) : Prop :=
  ∀ env, AllHold M env o.facts → ∃ way ∈ o.ways, AllHold M env way

end IR
