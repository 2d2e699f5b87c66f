; Products and quotients of reals that are not negative. They are unknown functions with linear laws, since solvers
; answer those quickly, and alike in every run.
(declare-fun times (Real Real) Real)
(declare-fun over (Real Real) Real)

(define-fun unsigned ((x Real)) Real (ite (< x 0.0) (- x) x))
(define-fun negated ((minus Bool) (x Real)) Real (ite minus (- x) x))
(define-fun below ((x Real)) Real (to_real (to_int x)))
(define-fun above ((x Real)) Real (- (below (- x))))
(define-fun half-even ((x Real)) Int
  (let ((n (to_int (+ x 0.5)))) (ite (and (= (to_real n) (+ x 0.5)) (= (mod n 2) 1)) (- n 1) n)))
(define-fun ordered-alike ((x Real) (y Real) (u Real) (v Real)) Bool (and (= (< x y) (< u v)) (= (> x y) (> u v))))
(define-fun not-past ((x Real) (y Real) (bound Real)) Bool
  (and (=> (<= x bound) (<= y bound)) (=> (>= x bound) (>= y bound))))

(define-fun law-of-times ((x Real) (y Real)) Bool
  (=> (and (>= x 0.0) (>= y 0.0)) (and (>= (times x y) 0.0) (= (> (times x y) 0.0) (and (> x 0.0) (> y 0.0))))))
(assert (forall ((x Real) (y Real)) (! (law-of-times x y) :pattern ((times x y)))))

(define-fun grows ((x Real) (y Real) (u Real) (v Real) (less Real) (more Real)) Bool
  (=> (and (<= 0.0 x u) (<= 0.0 y v))
      (and (<= less more) (=> (and (> u 0.0) (> v 0.0) (or (< x u) (< y v))) (< less more)))))
(define-fun law-of-two-times ((x Real) (y Real) (u Real) (v Real)) Bool
  (and (grows x y u v (times x y) (times u v)) (grows x y v u (times x y) (times u v))))
(assert (forall ((x Real) (y Real) (u Real) (v Real))
  (! (law-of-two-times x y u v) :pattern ((times x y) (times u v)))))

(define-fun law-of-over ((x Real) (y Real)) Bool
  (=> (and (>= x 0.0) (> y 0.0)) (and (>= (over x y) 0.0) (= (times (over x y) y) x))))
(assert (forall ((x Real) (y Real)) (! (law-of-over x y) :pattern ((over x y)))))

; A query states this for each positive constant k that it has. With k a numeral, it is linear.
(define-fun law-of-a-factor ((k Real) (x Real) (y Real)) Bool
  (=> (and (> k 0.0) (> x 0.0) (> y 0.0))
      (and (ordered-alike x k (times x y) (* k y)) (ordered-alike y k (times x y) (* k x)))))
(define-fun factor ((k Real)) Bool
  (forall ((x Real) (y Real)) (! (law-of-a-factor k x y) :pattern ((times x y)))))
