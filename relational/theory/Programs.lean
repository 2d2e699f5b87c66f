import Machine

/-! Agreeing edits make agreeing programs. -/

namespace Programs

variable {Name In Out : Type}

/-- A callable's name, and all that it starts from: its arguments and the state of every object. -/
abbrev Call (Name In : Type) := Name × In

/-- What a body does next. `Out` is a result or an exception, with the state that it leaves. -/
inductive Action (Name In Out State : Type)
  | goOn (next : State)
  | call (callee : Call Name In) (resume : Out → State)
  | finish (outcome : Out)

/-- One version of a callable. It may compute its callees, as a method call or a callback does. -/
structure Body (Name In Out : Type) where
  State : Type
  start : In → State
  step : State → Action Name In Out State

/-- The body ends with this outcome after making these calls, each of which ends as `callees` allows. -/
inductive Body.Runs (body : Body Name In Out) (callees : Call Name In → Out → Prop) :
    body.State → List (Call Name In) → Out → Prop
  | goOn {s next calls out} : body.step s = .goOn next →
      body.Runs callees next calls out → body.Runs callees s calls out
  | call {s c resume got calls out} : body.step s = .call c resume → callees c got →
      body.Runs callees (resume got) calls out → body.Runs callees s (c :: calls) out
  | finish {s out} : body.step s = .finish out → body.Runs callees s [] out

/-- What each name is bound to after importing. That both revisions have one `Name` is the import check's part. -/
abbrev Revision (Name In Out : Type) := Name → Body Name In Out

/-- A call of the whole program ends with this outcome, and its calls nest no deeper than `depth`. -/
def Ends (program : Revision Name In Out) : (depth : Nat) → Call Name In → Out → Prop
  | 0, _, _ => False
  | depth + 1, (f, x), out => ∃ calls, (program f).Runs (Ends program depth) ((program f).start x) calls out

/-- What is proved of one edit: whatever unknown step stands for a call, the same outcome after the same calls. -/
def Body.Agrees (old new : Body Name In Out) (x : In) : Prop :=
  ∀ (unknown : Call Name In → Out) calls out,
    old.Runs (unknown · = ·) (old.start x) calls out → new.Runs (unknown · = ·) (new.start x) calls out

/-- From within the domain, the old program's own calls stay within it. -/
def Closed (old : Revision Name In Out) (domain : Call Name In → Prop) : Prop :=
  ∀ depth f x calls out, domain (f, x) → (old f).Runs (Ends old depth) ((old f).start x) calls out →
    ∀ c ∈ calls, domain c

variable {body : Body Name In Out} {A B : Call Name In → Out → Prop}

theorem Body.Runs.weaken (run : body.Runs A s calls out) (h : ∀ c ∈ calls, ∀ got, A c got → B c got) :
    body.Runs B s calls out := by
  induction run with
  | goOn step _ rest => exact .goOn step (rest h)
  | call step got _ rest => exact .call step (h _ (.head _) _ got) (rest fun c hc => h c (.tail _ hc))
  | finish step => exact .finish step

theorem Body.Runs.calleesEnd (run : body.Runs A s calls out) : ∀ c ∈ calls, ∃ got, A c got := by
  induction run <;> grind

theorem Body.Runs.unique (one : ∀ c a b, A c a → A c b → a = b) (first : body.Runs A s calls out)
    (second : body.Runs A s calls' out') : out = out' := by
  induction first generalizing calls' <;> cases second <;> grind

theorem Ends.unique {program : Revision Name In Out} : ∀ {depth} c a b,
    Ends program depth c a → Ends program depth c b → a = b
  | _ + 1, (_, _), _, _, ⟨_, first⟩, ⟨_, second⟩ => first.unique Ends.unique second

/-- If every edited callable agrees on the domain, then each call in it that ends in the old program ends alike in
the new one. Nothing is asked of what calls what. -/
theorem agree {old new : Revision Name In Out} {domain : Call Name In → Prop} (closed : Closed old domain)
    (edits : ∀ f x, domain (f, x) → old f = new f ∨ (old f).Agrees (new f) x) :
    ∀ depth c out, domain c → Ends old depth c out → Ends new depth c out
  | depth + 1, (f, x), out, inside, ⟨calls, run⟩ => by
    have : Nonempty Out := ⟨out⟩
    let unknown c := Classical.epsilon (Ends old depth c)
    have known c got (h : Ends old depth c got) : unknown c = got :=
      Ends.unique c _ _ (Classical.epsilon_spec ⟨got, h⟩) h
    have agrees : (old f).Agrees (new f) x := (edits f x inside).elim (fun same => same ▸ fun _ _ _ h => h) id
    refine ⟨calls, (agrees unknown calls out (run.weaken fun c _ => known c)).weaken fun c made got same => ?_⟩
    obtain ⟨_, ended⟩ := run.calleesEnd c made
    exact agree closed edits depth c got (closed depth f x calls out inside run c made)
      (same ▸ known c _ ended ▸ ended)

/-! What joins the two theorems is the lowering, which is trusted to do this. -/

open IR Py in
/-- Under a model, a machine ends just as the body does under an unknown step, and stays within its domain. `ending`
says how a world and a value hold the calls that were made and the outcome. -/
structure Lowers (machine : Machine) (M : Model) (inputs : Env) (body : Body Name In Out) (x : In)
    (unknown : Call Name In → Out) (ending : List (Call Name In) → Out → Bool × Val) : Prop where
  ends : ∀ calls out, body.Runs (unknown · = ·) (body.start x) calls out ↔ ∃ fuel,
    run (machine.step M inputs) fuel (machine.state 0 []) = .finished (ending calls out).1 nowhere (ending calls out).2
  inside : ∀ fuel, run (machine.step M inputs) fuel (machine.state 0 []) ≠ .excluded

open IR in
theorem agrees_of_machines {old new : Body Name In Out} {a b : Machine}
    (lowered : ∀ unknown, ∃ M inputs ending, Machine.Agree M inputs a b ∧
      Lowers a M inputs old x unknown ending ∧ Lowers b M inputs new x unknown ending) : old.Agrees new x := by
  intro unknown calls out run
  obtain ⟨M, inputs, ending, proved, first, second⟩ := lowered unknown
  obtain ⟨fuel, ended⟩ := (first.ends calls out).mp run
  obtain ⟨steps, alike⟩ := proved fuel _ _ _ ended
  exact (second.ends calls out).mpr ⟨steps, alike.resolve_right (second.inside steps)⟩

end Programs
