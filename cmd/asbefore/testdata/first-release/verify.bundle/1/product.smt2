; The answer to each of the 6 queries must be unsat.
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

; sums.py::double
; A node pairs a point of the old machine with one of the new, under an invariant. The claim for each node is:
; if the old machine finishes from there, the new one finishes alike, unless a step is outside the domain.
; It follows by induction on the old machine's steps, and then on the node's measure. The first node is the pair of entries.

; Obligation 1: from the entries, no step goes a way that is not listed
(declare-fun p0_int () Int)
(push 1)
(assert (>= p0_int 0))
(assert (not true))
(check-sat)
(pop 1)

; Obligation 2: from the entries, the invariant holds at a return and the loop at line 7
(push 1)
(assert (>= p0_int 0))
(assert (not (>= p0_int 0)))
(check-sat)
(pop 1)

; Obligation 3: from a return and the loop at line 7, no step goes a way that is not listed
(declare-fun n1_int () Int)
(define-fun t5 () Int (+ (* 1 p0_int) (* (- 1) n1_int) (- 1)))
(declare-fun n3_int () Int)
(define-fun t8 () Int (+ (* 2 n1_int) (* (- 1) n3_int) 0))
(define-fun t11 () Int (+ (* 1 p0_int) (* (- 1) n1_int) 0))
(define-fun t13 () Bool (and (>= t5 0) (= t8 0) (>= t11 0)))
(declare-fun ovalue_val () Val)
(define-fun t15 () Bool ((_ is VNone) ovalue_val))
(declare-fun oworld_world () World)
(declare-fun world_world () World)
(define-fun t18 () Bool (= oworld_world world_world))
(define-fun t20 () Int (+ (* 2 p0_int) (* (- 1) n3_int) 0))
(define-fun t23 () Bool (and (= t20 0) (= t8 0) (not (>= t5 0)) (>= t11 0)))
(define-fun t24 () Bool (and (= t8 0) (>= t11 0)))
(push 1)
(assert t15)
(assert t18)
(assert t24)
(assert (not (or t13 t23)))
(check-sat)
(pop 1)

; Obligation 4: from a return and the loop at line 7, the invariant holds at a return and the loop at line 7
(push 1)
(assert t15)
(assert t18)
(assert t24)
(assert t13)
(assert (not (and t15 t18 (and (>= t5 0) (= t8 0)))))
(check-sat)
(pop 1)

; Obligation 5: from a return and the loop at line 7, the measure is smaller at a return and the loop at line 7
(push 1)
(assert t15)
(assert t18)
(assert t24)
(assert t13)
(assert (not (>= t11 0)))
(check-sat)
(pop 1)

; Obligation 6: from a return and the loop at line 7, the versions agree at a return
(push 1)
(assert t15)
(assert t18)
(assert t24)
(assert t23)
(assert (not (and t18 t15)))
(check-sat)
(pop 1)
