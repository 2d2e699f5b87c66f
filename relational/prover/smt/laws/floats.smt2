; IEEE-754 doubles, and CPython's operations on them.
;
; A float is its code, an int: 0.0 is 0, each greater float has the next code, and -x has -1 minus the code of x. The
; codes beyond the infinities are NaNs. size gives the real that a code from 0 up stands for, and rounded the code of
; the float that is nearest to a real from 0 up.
(declare-fun size (Int) Real)
(declare-fun rounded (Real) Int)
(declare-fun root (Real) Real)
; Which NaN an operation gives is left open, but for this: it depends only on the NaN that went in, if any did.
(declare-fun quieted (Int) Int)
(declare-const invalid Int)

(define-fun infinity () Int 9218868437227405312)
(define-fun one () Int 4607182418800017408)
(define-fun two-53 () Real 9007199254740992.0)
(define-fun two-256 () Real 115792089237316195423570985008687907853269984665640564039457584007913129639936.0)
(define-fun two-1024 () Real (* two-256 two-256 two-256 two-256))
(define-fun least () Real (/ 1.0 (* two-1024 1125899906842624.0)))
(define-fun greatest () Real (- two-1024 (/ two-1024 two-53)))
(define-fun overflow () Real (/ (+ greatest two-1024) 2.0))

(define-fun minus ((a Int)) Bool (< a 0))
(define-fun signed ((negative Bool) (m Int)) Int (ite negative (- (- 1) m) m))
(define-fun magnitude ((a Int)) Int (signed (minus a) a))
(define-fun is-zero ((a Int)) Bool (<= (- 1) a 0))
(define-fun is-finite ((a Int)) Bool (< (magnitude a) infinity))
(define-fun is-infinite ((a Int)) Bool (= (magnitude a) infinity))
(define-fun is-nan ((a Int)) Bool (> (magnitude a) infinity))
(define-fun extent ((a Int)) Real (size (magnitude a)))
(define-fun real ((a Int)) Real (negated (minus a) (extent a)))
(define-fun nearest ((x Real)) Int (signed (< x 0.0) (rounded (unsigned x))))

(define-fun law-of-size ((m Int)) Bool
  (and (=> (= m 0) (= (size m) 0.0)) (=> (> m 0) (>= (size m) least))
       (ite (< m infinity) (<= (size m) greatest) (>= (size m) two-1024))))
(assert (forall ((m Int)) (! (law-of-size m) :pattern ((size m)))))

(define-fun law-of-two-sizes ((m Int) (n Int)) Bool (= (< m n) (< (size m) (size n))))
(assert (forall ((m Int) (n Int)) (! (law-of-two-sizes m n) :pattern ((size m) (size n)))))

(define-fun law-of-rounding ((x Real)) Bool
  (let ((m (rounded x)) (y (size (rounded x))) (error (+ (/ x two-53) (/ least 2.0))))
    (=> (>= x 0.0)
        (and (<= 0 m infinity) (= (= m 0) (<= x (/ least 2.0))) (= (= m infinity) (>= x overflow))
             (=> (< m infinity) (<= (- x error) y (+ x error)))
             (=> (<= x two-53) (<= (below x) y (above x)))))))
(assert (forall ((x Real)) (! (law-of-rounding x) :pattern ((rounded x)))))

; Rounding passes no float, nor the double of one.
(define-fun law-of-rounding-to-a-float ((x Real) (m Int)) Bool
  (=> (and (<= 0.0 x) (< x overflow) (<= 0 m) (< m infinity))
      (and (not-past x (size (rounded x)) (size m)) (not-past x (size (rounded x)) (* 2.0 (size m))))))
(assert (forall ((x Real) (m Int)) (! (law-of-rounding-to-a-float x m) :pattern ((rounded x) (size m)))))

(define-fun law-of-two-roundings ((x Real) (y Real)) Bool (=> (<= 0.0 x y) (<= (rounded x) (rounded y))))
(assert (forall ((x Real) (y Real)) (! (law-of-two-roundings x y) :pattern ((rounded x) (rounded y)))))

(define-fun law-of-root ((x Real)) Bool (=> (>= x 0.0) (and (>= (root x) 0.0) (= (times (root x) (root x)) x))))
(assert (forall ((x Real)) (! (law-of-root x) :pattern ((root x)))))

; A query states this for each positive finite constant that it has, with its code c and its value k. The reals from
; low to high round to it, but for the ends if c is odd.
(define-fun law-of-a-constant ((c Int) (m Int) (k Real)) Bool
  (ite (< m c) (<= (size m) (- k (/ k two-53))) (ite (= m c) (= (size m) k) (>= (size m) (+ k (/ k two-53))))))
(define-fun law-of-rounding-to-a-constant ((c Int) (x Real) (low Real) (high Real)) Bool
  (let ((even (= (mod c 2) 0)))
    (=> (>= x 0.0)
        (and (= (<= (rounded x) c) (ite even (<= x high) (< x high)))
             (= (>= (rounded x) c) (ite even (>= x low) (> x low)))))))
(define-fun law-of-a-constant-root ((x Real) (low Real) (high Real)) Bool
  (=> (>= x 0.0) (and (ordered-alike (root x) low x (* low low)) (ordered-alike (root x) high x (* high high)))))
(define-fun constant ((c Int) (k Real) (low Real) (high Real)) Bool
  (and (forall ((m Int)) (! (law-of-a-constant c m k) :pattern ((size m))))
       (forall ((x Real)) (! (law-of-rounding-to-a-constant c x low high) :pattern ((rounded x))))
       (forall ((x Real)) (! (law-of-a-constant-root x low high) :pattern ((root x))))))

(assert (factor greatest))
(assert (factor (- 1.0 (/ 1.0 two-53))))

; Each operation relates its operands to its result r, or to whether it raises.
(define-fun passes-nan ((a Int) (b Int) (r Int)) Bool
  (and (is-nan r) (=> (or (= a b) (not (is-nan b))) (= r (quieted a))) (=> (not (is-nan a)) (= r (quieted b)))))
(define-fun makes-nan ((r Int)) Bool (and (is-nan r) (= r invalid)))

; a plus b, with the sign of b replaced. Where they are within a factor of two, their difference is exact.
(define-fun adds ((a Int) (b Int) (negative Bool) (r Int)) Bool
  (let ((x (+ (real a) (negated negative (extent b)))))
    (ite (or (is-nan a) (is-nan b)) (passes-nan a b r)
    (ite (is-infinite a) (ite (and (is-infinite b) (distinct (minus a) negative)) (makes-nan r) (= r a))
    (ite (is-infinite b) (= r (signed negative infinity))
    (ite (= x 0.0) (= r (signed (and (minus a) negative) 0))
         (and (= r (nearest x)) (not (is-zero r))
              (=> (and (<= (unsigned x) (extent a)) (<= (unsigned x) (extent b))) (= (real r) x)))))))))
(define-fun float-sum ((a Int) (b Int) (r Int)) Bool (adds a b (minus b) r))
(define-fun float-difference ((a Int) (b Int) (r Int)) Bool (adds a b (not (minus b)) r))

(define-fun float-product ((a Int) (b Int) (r Int)) Bool
  (let ((negative (distinct (minus a) (minus b))))
    (ite (or (is-nan a) (is-nan b)) (passes-nan a b r)
    (ite (and (is-finite a) (is-finite b)) (= r (signed negative (rounded (times (extent a) (extent b)))))
    (ite (or (is-zero a) (is-zero b)) (makes-nan r) (= r (signed negative infinity)))))))

(define-fun float-ratio ((a Int) (b Int) (r Int)) Bool
  (let ((negative (distinct (minus a) (minus b))))
    (or (is-zero b)
        (ite (or (is-nan a) (is-nan b)) (passes-nan a b r)
        (ite (is-infinite a) (ite (is-infinite b) (makes-nan r) (= r (signed negative infinity)))
             (= r (signed negative (ite (is-infinite b) 0 (rounded (over (extent a) (extent b)))))))))))

; CPython takes fmod, which is exact, and adds the divisor if their signs differ.
(define-fun wholes ((a Int) (b Int)) Real (below (over (extent a) (extent b))))
(define-fun rest ((a Int) (b Int)) Real (- (extent a) (times (wholes a b) (extent b))))
(define-fun float-remainder ((a Int) (b Int) (r Int)) Bool
  (let ((alike (= (minus a) (minus b))))
    (or (is-zero b)
        (ite (or (is-nan b) (not (is-finite a))) (is-nan r)
        (ite (is-infinite b) (= r (ite (is-zero a) (signed (minus b) 0) (ite alike a b)))
             (and (= (minus r) (minus b)) (<= 0.0 (rest a b)) (< (rest a b) (extent b))
                  (= (is-zero r) (= (rest a b) 0.0))
                  (ite (or alike (is-zero r)) (= (extent r) (rest a b))
                       (= (magnitude r) (rounded (- (extent b) (rest a b)))))))))))

; Its quotient is rounded on the way, and so is the true floor only up to 2 ** 49.
(define-fun float-quotient ((a Int) (b Int) (r Int)) Bool
  (let ((negative (distinct (minus a) (minus b))) (q (over (extent a) (extent b))) (exact (/ two-53 16.0)))
    (or (is-zero b)
        (ite (or (is-nan b) (not (is-finite a))) (is-nan r)
        (ite (is-infinite b) (= r (signed negative (ite (and negative (not (is-zero a))) one 0)))
             (and (= (minus r) negative) (not (is-nan r)) (=> (<= q (/ greatest 2.0)) (is-finite r))
                  (ite (<= q exact) (= (extent r) (ite negative (above q) (below q)))
                       (=> (is-finite r) (<= (unsigned (- (extent r) q)) (/ (* 4.0 q) exact))))))))))

(define-fun int-to-float-fails ((n Int) (fails Bool)) Bool (= fails (>= (unsigned (to_real n)) overflow)))
(define-fun int-to-float ((n Int) (r Int)) Bool
  (and (= r (nearest (to_real n))) (=> (<= (unsigned (to_real n)) two-53) (= (real r) (to_real n)))))

(declare-fun proportion (Int Int) Real)
(define-fun law-of-proportion ((m Int) (n Int)) Bool
  (or (= n 0) (= (proportion m n) (over (to_real (abs m)) (to_real (abs n))))))
(assert (forall ((m Int) (n Int)) (! (law-of-proportion m n) :pattern ((proportion m n)))))
; A query states this for each constant k by which it divides an int. Solvers are slow to find it.
(define-fun law-of-a-divisor ((k Int) (m Int) (n Int)) Bool
  (=> (and (> k 0) (= (abs n) k))
      (and (= (to_int (proportion m n)) (div (abs m) k)) (= (to_int (- (proportion m n))) (div (- (abs m)) k)))))
(define-fun divisor ((k Int)) Bool (forall ((m Int) (n Int)) (! (law-of-a-divisor k m n) :pattern ((proportion m n)))))
(define-fun int-ratio-fails ((m Int) (n Int) (fails Bool)) Bool (or (= n 0) (= fails (>= (proportion m n) overflow))))
(define-fun int-ratio ((m Int) (n Int) (r Int)) Bool
  (or (= n 0) (= r (signed (distinct (< m 0) (< n 0)) (rounded (proportion m n))))))

(define-fun float-floor ((a Int) (n Int)) Bool (=> (is-finite a) (= n (to_int (real a)))))
(define-fun float-ceiling ((a Int) (n Int)) Bool (=> (is-finite a) (= (- n) (to_int (- (real a))))))
(define-fun float-to-int ((a Int) (n Int)) Bool (ite (minus a) (float-ceiling a n) (float-floor a n)))
(define-fun float-round ((a Int) (n Int)) Bool (=> (is-finite a) (= n (half-even (real a)))))
(define-fun float-is-integer ((a Int) (r Bool)) Bool (= r (and (is-finite a) (= (below (extent a)) (extent a)))))

; round(x, n) rounds the exact value to n decimals, and takes the nearest float.
(define-fun to-places ((a Int) (scale Real) (r Int)) Bool
  (= r (signed (minus a) (rounded (/ (to_real (half-even (* scale (extent a)))) scale)))))
(define-fun float-round-to-fails ((a Int) (n Int) (fails Bool)) Bool (=> (>= n 0) (not fails)))
(define-fun float-round-to ((a Int) (n Int) (r Int)) Bool
  (ite (is-nan a) (is-nan r)
  (ite (is-infinite a) (= r a)
       (and (= (minus r) (minus a)) (is-finite r)
            (=> (>= n 0) (<= (below (extent a)) (extent r) (above (extent a))))
            (=> (= n 0) (to-places a 1.0 r)) (=> (= n 1) (to-places a 10.0 r)) (=> (= n 2) (to-places a 100.0 r))
            (=> (= n 3) (to-places a 1000.0 r)) (=> (= n 4) (to-places a 10000.0 r))))))

; A comparison with an int is exact, however large the int.
(define-fun is-less ((a Int) (n Int)) Bool (ite (is-finite a) (< (real a) (to_real n)) (= a (signed true infinity))))
(define-fun is-more ((a Int) (n Int)) Bool (ite (is-finite a) (> (real a) (to_real n)) (= a infinity)))
(define-fun float-equals-int ((a Int) (n Int) (r Bool)) Bool (= r (and (is-finite a) (= (real a) (to_real n)))))
(define-fun int-equals-float ((n Int) (a Int) (r Bool)) Bool (float-equals-int a n r))
(define-fun float-below-int ((a Int) (n Int) (r Bool)) Bool (= r (is-less a n)))
(define-fun int-below-float ((n Int) (a Int) (r Bool)) Bool (= r (is-more a n)))
(define-fun float-up-to-int ((a Int) (n Int) (r Bool)) Bool (= r (not (or (is-nan a) (is-more a n)))))
(define-fun int-up-to-float ((n Int) (a Int) (r Bool)) Bool (= r (not (or (is-nan a) (is-less a n)))))

(define-fun square-root ((a Int) (r Int)) Bool
  (ite (is-nan a) (is-nan r)
  (ite (or (is-zero a) (= a infinity)) (= r a) (or (minus a) (= r (rounded (root (extent a))))))))

; The rest holds of a C library whose result is one of the two floats around the true value, or that value itself.
(define-fun sine ((a Int) (r Int)) Bool
  (ite (is-nan a) (is-nan r)
       (=> (is-finite a) (and (<= (magnitude r) one) (<= (magnitude r) (magnitude a)) (=> (is-zero a) (= r a))))))
(define-fun cosine ((a Int) (r Int)) Bool
  (ite (is-nan a) (is-nan r) (=> (is-finite a) (and (<= (magnitude r) one) (=> (is-zero a) (= r one))))))

; The code is that of 709.782712893384, the greatest float whose exponential is finite.
(define-fun exponential-fails ((a Int) (fails Bool)) Bool (= fails (< 4649454530587146735 a infinity)))
(define-fun exponential ((a Int) (r Int)) Bool
  (ite (is-nan a) (is-nan r)
  (ite (is-infinite a) (= r (ite (minus a) 0 infinity))
       (and (<= 0 r) (< r infinity) (=> (<= a 0) (<= r one)) (=> (>= a (- 1)) (>= r one))
            (=> (>= (real a) (- 708.0)) (> r 0)) (>= (extent r) (real a))))))

(define-fun logarithm-of ((x Real) (r Int)) Bool
  (and (is-finite r) (ordered-alike x 1.0 (real r) 0.0) (=> (= x 1.0) (= r 0)) (<= (- 745.0) (real r) x)))
(define-fun logarithm ((a Int) (r Int)) Bool
  (ite (is-nan a) (is-nan r)
  (ite (= a infinity) (= r a) (=> (> a 0) (and (logarithm-of (extent a) r) (<= (real r) 710.0))))))
(define-fun int-logarithm ((n Int) (r Int)) Bool (=> (> n 0) (logarithm-of (to_real n) r)))

; x ** 2, of all the powers. It is pow's, and so may be a step away from x * x.
(define-fun square ((a Int)) Real (times (extent a) (extent a)))
(define-fun float-power-fails ((a Int) (n Int) (fails Bool)) Bool
  (=> (and (= n 2) fails) (and (is-finite a) (> (square a) greatest))))
(define-fun float-power ((a Int) (n Int) (r Int)) Bool
  (=> (= n 2)
      (ite (is-nan a) (is-nan r)
      (ite (is-infinite a) (= r infinity)
           (and (<= 0 r) (< r infinity) (<= (- 1) (- r (rounded (square a))) 1)
                (=> (= (size (rounded (square a))) (square a)) (= r (rounded (square a))))
                (not-past (square a) (size r) 1.0))))))
