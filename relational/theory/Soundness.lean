import Product
import PySimulation

/-! A product's obligations imply that its machines agree. -/

namespace IR
open Py

variable {M : Model} {env inputs : Env} {m : Machine} {P : Product} {steps o n : Bool}

@[simp] theorem allHold_append : AllHold M env (s ++ t) ↔ AllHold M env s ∧ AllHold M env t := by
  simp [AllHold, or_imp, forall_and]

/-! Binding. -/

theorem bind_other [Inhabited α] {others : Var → α} : ∀ {vars xs}, u ∉ vars → bind vars xs others u = others u
  | [], _, _ => rfl
  | _ :: _, _, h => by simp_all [bind, bind_other]

theorem read_bind_fit {a b : Env} : ∀ {vars xs}, u ∈ vars ∨ a.read u = b.read u →
    Env.read (bind vars xs a) u = Env.read (bind vars (fit vars xs) b) u
  | [], _, h => by simpa [bind, Env.read] using h
  | v :: vs, xs, h => by
    by_cases same : u = v
    · simp [bind, fit, Env.read, same]
    · simpa [bind, fit, Env.read, same] using read_bind_fit (vars := vs) (xs := xs.tail) (by simpa [same] using h)

theorem fit_read {others : Env} : ∀ {vars xs}, vars.Nodup → (∀ v ∈ vars, env v = bind vars xs others v) →
    fit vars (vars.map env.read) = fit vars xs
  | [], _, _, _ => rfl
  | v :: vs, xs, distinct, h => by
    have ⟨fresh, distinct⟩ := List.nodup_cons.mp distinct
    have rest := fit_read (others := others) (xs := xs.tail) distinct fun u hu => by
      simpa [bind, show u ≠ v from fun e => fresh (e ▸ hu)] using h u (by simp [hu])
    simp [fit, Env.read, h v, bind, rest]

/-! One machine's part in a move. -/

def Place.state (p : Place) (m : Machine) (M : Model) (env : Env) : State Rest :=
  m.state p.point (p.args.map (·.eval M env))

def advance (step : Rest → State Rest) : Bool → State Rest → State Rest
  | true, .running now => step now
  | _, state => state

/-- The variables of a node stand beside the call's inputs. -/
def Keeps (vars : List Var) (env inputs : Env) : Prop := ∀ v ∈ vars, env.read v = inputs.read v

theorem Place.eval_apply (p : Place) (formed : m.isWellFormed vars) (keeps : Keeps vars env inputs)
    (running : m.isEnd p.point = false) (own : t ∈ (m.point p.point).terms) :
    (p.apply m t).eval M env =
      t.eval M (bind (m.point p.point).vars (fit (m.point p.point).vars (p.args.map (·.eval M env))) inputs) := by
  have listed : m.point p.point ∈ m.points := by
    have : p.point < m.points.length := by simp [Machine.isEnd] at running; omega
    simp [Machine.point, this]
  simp only [Machine.isWellFormed, Bool.and_eq_true, List.all_eq_true] at formed
  rw [Place.apply, Term.eval_on]
  refine Term.within_congr (fun v hv => read_bind_fit ?_) _ t (formed.2 _ listed t own)
  exact (List.mem_append.mp hv).symm.imp_right fun h => by simpa [Env.read] using keeps v h

theorem Place.leaves (p : Place) (formed : m.isWellFormed vars) (keeps : Keeps vars env inputs)
    (running : steps → m.isEnd p.point = false) (fails : ¬AllHold M env (p.assumed m steps)) :
    advance (m.step M inputs) steps (p.state m M env) = .excluded := by
  cases steps
  · simp [assumed, AllHold] at fails
  have same := p.eval_apply (M := M) (t := (m.point p.point).assumed) formed keeps (running rfl) (.head _)
  simp [assumed, AllHold, Term.holds, same] at fails
  simp [state, Machine.state, running, advance, Machine.step, Term.holds, fails]

theorem Place.goes (p : Place) (formed : m.isWellFormed vars) (keeps : Keeps vars env inputs)
    (running : steps → m.isEnd p.point = false) (leads : m.leads steps p.point to)
    (inside : AllHold M env (p.assumed m steps)) (chosen : AllHold M env (p.taken m steps to)) :
    advance (m.step M inputs) steps (p.state m M env) = (p.onward m steps to).state m M env := by
  cases steps
  · simp_all [advance, onward, Machine.leads, state]
  have same := fun {t} => p.eval_apply (M := M) (t := t) formed keeps (running rfl)
  obtain ⟨⟨k, args⟩, found⟩ : ∃ e, (m.point p.point).edges.find? (·.1 = to) = some e := by
    simpa [Machine.leads, ← Option.isSome_iff_exists] using leads
  obtain rfl : k = to := by simpa using List.find?_some found
  have next : (p.apply m (m.point p.point).next).eval M env = .int k := by
    simpa [taken, AllHold, Term.holds, Term.eval, Term.eq, Term.int, Term.within, Term.each, Op.apply, Value.toBool]
      using chosen
  rw [same (by simp [Point.terms])] at next
  simp [assumed, AllHold, Term.holds, same (.head _)] at inside
  have test : (fun e : Nat × List Term => decide ((k : Int) = e.1)) = fun e => decide (e.1 = k) := by funext; grind
  conv => lhs; simp [state, Machine.state, running, advance]
  simp [Machine.step, Term.holds, inside, next, test, found, onward, state]
  exact congrArg _ (List.map_congr_left fun t ht =>
    (same (.tail _ (.tail _ (List.mem_flatMap.mpr ⟨_, List.mem_of_find?_eq_some found, ht⟩)))).symm)

/-! The nodes, as the relation of `Py.simulation`. -/

def measured (M : Model) (env : Env) (ts : List Term) : List Int := ts.map fun t => (t.eval M env).toInt

def Product.AtNode (P : Product) (M : Model) (inputs : Env) (a b : State Rest) (measure : List Int) : Prop :=
  ∃ n ∈ P.nodes, ∃ env, Keeps P.inputs env inputs ∧ AllHold M env n.invariant ∧ measure = measured M env n.measure ∧
    a = (P.old.place n.old).state P.old M env ∧ b = (P.new.place n.new).state P.new M env

theorem smaller_holds : ∀ {s t}, (Term.smaller s t).holds M env → Below (measured M env s) (measured M env t)
  | [], _, h | _ :: _, [], h => by cases h
  | a :: s, b :: t, h => by
    have later := @smaller_holds s t
    unfold Term.smaller at h
    split at h
    · simp only [Term.holds, Term.eval] at later
      simp [Term.holds, Term.eval, Term.or, Term.not, Term.le, Term.eq, Term.int, Term.within, Term.each, Term.every,
        Op.apply, show ∀ b, (Value.bool b).toBool = b from fun _ => rfl,
        show ∀ n, (Value.int n).toInt = n from fun _ => rfl] at h
      simp only [measured, List.map, Below, List.length_map, Term.eval] at later ⊢
      grind
    · cases h

structure Product.Formed (P : Product) : Prop where
  first : ∃ n ∈ P.nodes, n.old = 0 ∧ n.new = 0 ∧ n.invariant = []
  old : P.old.isWellFormed P.inputs
  new : P.new.isWellFormed P.inputs
  nodes : ∀ n ∈ P.nodes, (P.inputs ++ P.vars n).Nodup ∧ n.plan.fits P n.old n.new

theorem Product.formed (h : P.isWellFormed) : P.Formed := by
  simp only [isWellFormed, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq, Option.any_eq_true] at h
  obtain ⟨⟨⟨⟨n, first, start⟩, old⟩, new⟩, nodes⟩ := h
  exact ⟨⟨n, List.mem_of_head? first, by simpa [and_assoc] using start⟩, old, new, nodes⟩

theorem Path.reaches (p : Path) (formed : P.Formed) (keeps : Keeps P.inputs env inputs) (listed : to ∈ P.nodes)
    (atOld : to.old = p.old.point) (atNew : to.new = p.new.point)
    (invariant : AllHold M env (to.invariant.map (·.subst (p.subst P)))) :
    P.AtNode M inputs (p.old.state P.old M env) (p.new.state P.new M env)
      (measured M env (to.measure.map (·.subst (p.subst P)))) := by
  have distinct := (formed.nodes to listed).1
  simp only [Product.vars, atOld, atNew, List.nodup_append, List.mem_append] at distinct
  obtain ⟨_, ⟨olds, news, apart⟩, fresh⟩ := distinct
  have read (env : Env) : (fun t => Term.eval M env t) ∘ Term.var = env.read := rfl
  refine ⟨to, listed, fun v => (p.subst P v).eval M env, fun v input => ?_, ?_, ?_, ?_, ?_⟩
  · rw [← keeps v input, Env.read, subst, bind_other (by grind), bind_other (by grind)]
    exact Value.as_as ..
  · simpa [AllHold, Term.holds, Term.eval, Term.within_subst] using invariant
  · simp [measured, Term.eval, Term.within_subst]
  · simp only [Place.state, Machine.place, Machine.state, atOld, List.map_map, read]
    rw [fit_read olds fun v _ => eval_bind ..]
  · simp only [Place.state, Machine.place, Machine.state, atNew, List.map_map, read]
    rw [fit_read news fun v _ => by rw [subst, bind_other (by grind), eval_bind]]

theorem Place.ended (p : Place) (ends : m.endsAt p.point) : p.state m M env =
    finish (m.raises p.point) ((p.args.headD default).eval M env) ((p.args.tail.headD default).eval M env) := by
  simp only [Machine.endsAt, Bool.and_eq_true, decide_eq_true_eq, List.map_eq_cons_iff] at ends
  obtain ⟨isEnd, w, _, vars, world, v, _, rfl, value, _⟩ := ends
  simp only [state, Machine.state, isEnd, vars, fit, world, value]
  rcases p.args with _ | ⟨_, _ | _⟩ <;> rfl

theorem leads_advance {old new : Rest → State Rest} {node measure moved} {a b : Place}
    (oldRuns : o → P.old.isEnd a.point = false) (newRuns : n → P.new.isEnd b.point = false)
    (h : Leads old new node measure (moved || o) (advance old o (a.state P.old M env))
      (advance new n (b.state P.new M env))) :
    Leads old new node measure moved (a.state P.old M env) (b.state P.new M env) := by
  cases o <;> cases n <;> simp [Place.state, Machine.state, advance, oldRuns, newRuns] at h ⊢
  · exact h
  · exact .newStep h
  · exact .oldStep h
  · exact .oldStep (.newStep h)

/-- From these states, the move of a node comes to a good end. -/
abbrev Good (P : Product) (M : Model) (inputs env : Env) (source : Node) :=
  Leads (P.old.step M inputs) (P.new.step M inputs) (P.AtNode M inputs) (measured M env source.measure)

theorem Path.arrives (p : Path) (formed : P.Formed) (keeps : Keeps P.inputs env inputs) (listed : to ∈ P.nodes)
    (atOld : to.old = p.old.point) (atNew : to.new = p.new.point) (facts : AllHold M env p.facts)
    (valid : ∀ o ∈ p.arrive P source to, o.Valid M) :
    Good P M inputs env source p.advanced (p.old.state P.old M env) (p.new.state P.new M env) := by
  have reached := p.reaches (M := M) formed keeps listed atOld atNew (by
    by_cases empty : to.invariant = []
    · simp [empty, AllHold]
    · simpa using valid ⟨.invariant, p.facts, [to.invariant.map (·.subst (p.subst P))]⟩ (by simp [arrive, empty])
        env facts)
  cases moved : p.advanced
  · refine .waits reached (smaller_holds ?_)
    simpa [AllHold] using valid ⟨.measure, p.facts, [[.smaller (to.measure.map (·.subst (p.subst P))) source.measure]]⟩
      (by simp [arrive, moved]) env facts
  · exact .advances reached

mutual
theorem Plan.good (formed : P.Formed) (keeps : Keeps P.inputs env inputs) : (plan : Plan) → (p : Path) →
    plan.fits P p.old.point p.new.point → AllHold M env p.facts → (∀ o ∈ plan.obligations P source p, o.Valid M) →
    Good P M inputs env source p.advanced (p.old.state P.old M env) (p.new.state P.new M env)
  | .node k, p, fits, facts, valid => by
    simp only [Plan.fits, Option.any_eq_true, Bool.and_eq_true, decide_eq_true_eq] at fits
    obtain ⟨to, found, atOld, atNew⟩ := fits
    exact p.arrives formed keeps (List.mem_of_getElem? found) atOld atNew facts
      (by simpa [Plan.obligations, found] using valid)
  | .ends, p, fits, facts, valid => by
    simp only [Plan.fits, Bool.and_eq_true] at fits
    obtain ⟨way, listed, same⟩ := valid (p.ends P) (by simp [Plan.obligations]) env facts
    simp only [Path.ends, List.mem_ite_nil_right, List.mem_singleton] at listed
    have equal {a b : Term} (h : (Term.eq a b).holds M env) : a.eval M env = b.eval M env := of_decide_eq_true h
    rw [listed.2] at same
    rw [p.old.ended fits.1, p.new.ended fits.2, listed.1, equal (same _ (.head _)), equal (same _ (.tail _ (.head _)))]
    exact .ends ⟨rfl, rfl⟩
  | .move o n branches, p, fits, facts, valid => by
    simp only [Plan.fits, Bool.and_eq_true] at fits
    have oldRuns : o → P.old.isEnd p.old.point = false := by grind
    have newRuns : n → P.new.isEnd p.new.point = false := by grind
    simp only [Plan.obligations, List.forall_mem_cons] at valid
    apply leads_advance oldRuns newRuns
    by_cases oldInside : AllHold M env (p.old.assumed P.old o)
    case neg => exact p.old.leaves formed.old keeps oldRuns oldInside ▸ .oldExcluded
    by_cases newInside : AllHold M env (p.new.assumed P.new n)
    case neg => exact p.new.leaves formed.new keeps newRuns newInside ▸ .newExcluded
    have facts := allHold_append.mpr ⟨facts, allHold_append.mpr ⟨oldInside, newInside⟩⟩
    obtain ⟨i, j, oldLeads, newLeads, taken, good⟩ :=
      Branches.good formed keeps branches
        ⟨p.old, p.new, p.facts ++ (p.old.assumed P.old o ++ p.new.assumed P.new n), p.advanced || o⟩
        fits.2 facts valid.2 (valid.1 env facts)
    have ⟨oldTaken, newTaken⟩ := allHold_append.mp taken
    rw [p.old.goes formed.old keeps oldRuns oldLeads oldInside oldTaken,
      p.new.goes formed.new keeps newRuns newLeads newInside newTaken]
    exact good

theorem Branches.good {o n} (formed : P.Formed) (keeps : Keeps P.inputs env inputs) :
    (branches : Branches) → (p : Path) →
    branches.fit P o n p.old.point p.new.point → AllHold M env p.facts →
    (∀ x ∈ branches.obligations P source o n p, x.Valid M) → (∃ way ∈ branches.ways P o n p, AllHold M env way) →
    ∃ i j, P.old.leads o p.old.point i ∧ P.new.leads n p.new.point j ∧ AllHold M env (p.taken P o n i j) ∧
      Good P M inputs env source p.advanced ((p.old.onward P.old o i).state P.old M env)
        ((p.new.onward P.new n j).state P.new M env)
  | .none, _, _, _, _, one => by simp [Branches.ways] at one
  | .branch i j plan others, p, fits, facts, valid, ⟨way, listed, taken⟩ => by
    simp only [Branches.fit, Bool.and_eq_true] at fits
    simp only [Branches.obligations, List.forall_mem_append] at valid
    obtain rfl | later := List.mem_cons.mp listed
    · refine ⟨i, j, fits.1.1.1, fits.1.1.2, taken, ?_⟩
      exact Plan.good formed keeps plan ⟨_, _, _, _⟩ (by cases o <;> cases n <;> exact fits.1.2)
        (allHold_append.mpr ⟨facts, taken⟩) valid.1
    · exact Branches.good formed keeps others p fits.2 facts valid.2 ⟨way, later, taken⟩
end

/-- A product of the right form whose help is true, and whose queries all hold, proves that its machines agree. -/
theorem Product.sound (P : Product) (M : Model) (form : P.isWellFormed)
    (help : ∀ n ∈ P.nodes, ∀ env, AllHold M env n.help) (valid : ∀ o ∈ P.obligations, o.Valid M) (inputs : Env) :
    Machine.Agree M inputs P.old P.new := by
  have formed := P.formed form
  obtain ⟨first, listed, oldEntry, newEntry, free⟩ := formed.first
  have entry {m : Machine} (h : m.isWellFormed P.inputs) : m.state 0 [] = (m.place 0).state m M inputs := by
    simp_all [Machine.isWellFormed, Machine.place, Place.state]
  refine simulation (node := P.AtNode M inputs) ?_ ⟨first, listed, inputs, fun _ _ => rfl, by simp [free, AllHold], rfl,
    oldEntry ▸ entry formed.old, newEntry ▸ entry formed.new⟩
  rintro _ _ _ ⟨n, listed, env, keeps, invariant, rfl, rfl, rfl⟩
  exact Plan.good formed keeps n.plan ⟨P.old.place n.old, P.new.place n.new, _, false⟩ (formed.nodes n listed).2
    (allHold_append.mpr ⟨invariant, help n listed env⟩) fun o ho => valid o (List.mem_flatMap.mpr ⟨n, listed, ho⟩)

end IR
