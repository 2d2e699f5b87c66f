; The answer to each of the 2 queries must be unsat.
(set-logic ALL)
; Values, and the laws of finite sequences (Items) and finite maps (Mapping) of them.
(declare-sort World 0)
(declare-sort Items 0)
(declare-sort Mapping 0)
(declare-datatypes ((Val 0)) (((VNone) (VBool (AsBool Bool)) (VInt (AsInt Int)) (VFloat (AsFloat Int))
  (VStr (AsStr Items)) (VBytes (AsBytes Items)) (VTuple (AsTuple Items)) (VObject (number Int)))))

(declare-fun len (Items) Int)
(declare-fun at (Items Int) Val)
(declare-const empty Items)
(declare-fun snoc (Items Val) Items)
(declare-fun cat (Items Items) Items)
(declare-fun cut (Items Int Int) Items)
(declare-fun upd (Items Int Val) Items)
(declare-fun same (Items Items) Bool)
(declare-fun differ (Items Items) Int)

(declare-const nokeys Mapping)
(declare-fun put (Mapping Val Val) Mapping)
(declare-fun has (Mapping Val) Bool)
(declare-fun get (Mapping Val) Val)

; shop/__init__.py::double
; A node pairs a point of the old machine with one of the new, under an invariant. The claim for each node is:
; if the old machine finishes from there, the new one finishes alike, unless a step is outside the domain.
; It follows by induction on the old machine's steps, and then on the node's measure. The first node is the pair of entries.

; Obligation 1: from the entries, no step goes a way that is not listed
(declare-fun world_world () World)
(declare-fun p0_int () Int)
(define-fun t5 () Val (VInt (+ (* 2 p0_int) 0)))
(push 1)
(assert (not true))
(check-sat)
(pop 1)

; Obligation 2: from the entries, the versions agree at a return
(push 1)
(assert (not (and (= world_world world_world) (= t5 t5))))
(check-sat)
(pop 1)
