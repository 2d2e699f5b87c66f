; CPython's Decimal, in the default context: 28 digits, ties to even, and traps for overflow, division by zero and
; invalid operations.
;
; amount gives the real that a decimal stands for, and for an infinity one beyond all others. kept gives what is left
; of a real from 0 up in 28 digits. Nothing is said of arithmetic on a NaN, or beyond 10 ** 100.
(declare-fun amount (Val) Real)
(declare-fun is-no-number (Val) Bool)
(declare-fun kept (Real) Real)

(define-fun ten-10 () Real 10000000000.0)
(define-fun ten-27 () Real 1000000000000000000000000000.0)
(define-fun ten-100 () Real (* ten-27 ten-27 ten-27 ten-10 1000000000.0))

(define-fun bulk ((a Val)) Real (unsigned (amount a)))
(define-fun is-tame ((a Val)) Bool (and (not (is-no-number a)) (<= (bulk a) ten-100)))
(define-fun is-exactly ((r Val) (x Real)) Bool (and (not (is-no-number r)) (= (amount r) x)))
(define-fun rounds ((x Real) (r Val)) Bool (is-exactly r (negated (< x 0.0) (kept (unsigned x)))))

(define-fun law-of-keeping ((x Real)) Bool
  (let ((error (+ (/ x (* 2.0 ten-27)) (/ 1.0 (* ten-100 ten-100)))))
    (=> (>= x 0.0)
        (and (>= (kept x) 0.0) (<= (- x error) (kept x) (+ x error))
             (=> (<= (* ten-10 x) (* 10.0 ten-27))
                 (<= (below (* ten-10 x)) (* ten-10 (kept x)) (above (* ten-10 x))))))))
(assert (forall ((x Real)) (! (law-of-keeping x) :pattern ((kept x)))))

(define-fun law-of-two-keepings ((x Real) (y Real)) Bool
  (=> (and (>= x 0.0) (>= y 0.0)) (and (=> (<= x y) (<= (kept x) (kept y))) (not-past x (kept x) (kept y)))))
(assert (forall ((x Real) (y Real)) (! (law-of-two-keepings x y) :pattern ((kept x) (kept y)))))

; The same of the hundredths and so on of an int that a query has, which solvers are slow to infer
(declare-fun whole (Int) Real)
(define-fun law-of-whole ((n Int)) Bool (= (whole n) (to_real (abs n))))
(assert (forall ((n Int)) (! (law-of-whole n) :pattern ((whole n)))))
(define-fun law-of-keeping-digits ((x Real) (n Int)) Bool
  (=> (and (>= x 0.0) (<= (whole n) ten-27))
      (and (not-past x (kept x) (whole n)) (not-past x (kept x) (/ (whole n) 100.0))
           (not-past x (kept x) (/ (whole n) 10.0)) (not-past x (kept x) (/ (whole n) 1000.0)))))
(assert (forall ((x Real) (n Int)) (! (law-of-keeping-digits x n) :pattern ((kept x) (whole n)))))

(define-fun decimal-of-int ((n Int) (r Val)) Bool (is-exactly r (negated (< n 0) (whole n))))
; r is so many parts, each one over a power of ten.
(define-fun counts ((r Val) (parts Int) (scale Int)) Bool
  (is-exactly r (negated (< parts 0) (over (whole parts) (to_real scale)))))
(define-fun decimal-of-digits ((n Int) (scale Int) (r Val)) Bool
  (=> (and (> scale 0) (< (to_real (abs n)) (* 10.0 ten-27))) (counts r n scale)))

(define-fun are-tame ((a Val) (b Val)) Bool (and (is-tame a) (is-tame b)))
(define-fun unlike ((a Val) (b Val)) Bool (distinct (< (amount a) 0.0) (< (amount b) 0.0)))
(define-fun decimal-sum-fails ((a Val) (b Val) (fails Bool)) Bool (=> (are-tame a b) (not fails)))
(define-fun decimal-sum ((a Val) (b Val) (r Val)) Bool (=> (are-tame a b) (rounds (+ (amount a) (amount b)) r)))
(define-fun decimal-difference-fails ((a Val) (b Val) (fails Bool)) Bool (decimal-sum-fails a b fails))
(define-fun decimal-difference ((a Val) (b Val) (r Val)) Bool (=> (are-tame a b) (rounds (- (amount a) (amount b)) r)))
(define-fun decimal-product-fails ((a Val) (b Val) (fails Bool)) Bool (decimal-sum-fails a b fails))
(define-fun decimal-product ((a Val) (b Val) (r Val)) Bool
  (=> (are-tame a b) (is-exactly r (negated (unlike a b) (kept (times (bulk a) (bulk b)))))))
(define-fun divides-tamely ((a Val) (b Val)) Bool
  (and (are-tame a b) (> (bulk b) 0.0) (<= (bulk a) (* ten-100 (bulk b)))))
(define-fun decimal-ratio-fails ((a Val) (b Val) (fails Bool)) Bool (=> (divides-tamely a b) (not fails)))
(define-fun decimal-ratio ((a Val) (b Val) (r Val)) Bool
  (=> (divides-tamely a b) (is-exactly r (negated (unlike a b) (kept (over (bulk a) (bulk b)))))))

; Even these round.
(define-fun decimal-plus-fails ((a Val) (fails Bool)) Bool (=> (is-tame a) (not fails)))
(define-fun decimal-plus ((a Val) (r Val)) Bool (=> (is-tame a) (rounds (amount a) r)))
(define-fun decimal-minus-fails ((a Val) (fails Bool)) Bool (decimal-plus-fails a fails))
(define-fun decimal-minus ((a Val) (r Val)) Bool (=> (is-tame a) (rounds (- (amount a)) r)))
(define-fun decimal-abs-fails ((a Val) (fails Bool)) Bool (decimal-plus-fails a fails))
(define-fun decimal-abs ((a Val) (r Val)) Bool (=> (is-tame a) (rounds (bulk a) r)))

(define-fun are-numbers ((a Val) (b Val)) Bool (not (or (is-no-number a) (is-no-number b))))
(define-fun decimal-equals-fails ((a Val) (b Val) (fails Bool)) Bool (=> (are-numbers a b) (not fails)))
(define-fun decimal-equals ((a Val) (b Val) (r Bool)) Bool (= r (and (are-numbers a b) (= (amount a) (amount b)))))
(define-fun decimal-below-fails ((a Val) (b Val) (fails Bool)) Bool (= fails (not (are-numbers a b))))
(define-fun decimal-below ((a Val) (b Val) (r Bool)) Bool (= r (< (amount a) (amount b))))
(define-fun decimal-up-to-fails ((a Val) (b Val) (fails Bool)) Bool (decimal-below-fails a b fails))
(define-fun decimal-up-to ((a Val) (b Val) (r Bool)) Bool (= r (<= (amount a) (amount b))))
(define-fun decimal-truth ((a Val) (r Bool)) Bool (= r (not (is-exactly a 0.0))))
(define-fun decimal-is-nan ((a Val) (r Bool)) Bool (= r (is-no-number a)))
(define-fun decimal-is-finite ((a Val) (r Bool)) Bool (ite r (not (is-no-number a)) (not (is-tame a))))

; The ways to round a real to an int, by the names of the decimal module
(define-fun away ((x Real) (n Int)) Int (ite (< x 0.0) (- n) n))
(define-fun ROUND_FLOOR ((x Real)) Int (to_int x))
(define-fun ROUND_CEILING ((x Real)) Int (- (to_int (- x))))
(define-fun ROUND_DOWN ((x Real)) Int (away x (ROUND_FLOOR (unsigned x))))
(define-fun ROUND_UP ((x Real)) Int (away x (ROUND_CEILING (unsigned x))))
(define-fun ROUND_HALF_UP ((x Real)) Int (away x (ROUND_FLOOR (+ (unsigned x) 0.5))))
(define-fun ROUND_HALF_DOWN ((x Real)) Int (away x (ROUND_CEILING (- (unsigned x) 0.5))))
(define-fun ROUND_HALF_EVEN ((x Real)) Int (half-even x))

(define-fun decimal-to-int-fails ((a Val) (fails Bool)) Bool (decimal-plus-fails a fails))
(define-fun decimal-to-int ((a Val) (n Int)) Bool (=> (is-tame a) (= n (ROUND_DOWN (amount a)))))
(define-fun decimal-floor-fails ((a Val) (fails Bool)) Bool (decimal-plus-fails a fails))
(define-fun decimal-floor ((a Val) (n Int)) Bool (=> (is-tame a) (= n (ROUND_FLOOR (amount a)))))
(define-fun decimal-ceiling-fails ((a Val) (fails Bool)) Bool (decimal-plus-fails a fails))
(define-fun decimal-ceiling ((a Val) (n Int)) Bool (=> (is-tame a) (= n (ROUND_CEILING (amount a)))))
(define-fun decimal-round-fails ((a Val) (fails Bool)) Bool (decimal-plus-fails a fails))
(define-fun decimal-round ((a Val) (n Int)) Bool (=> (is-tame a) (= n (ROUND_HALF_EVEN (amount a)))))

; quantize raises where its result would have more than 28 digits.
(define-fun scaled ((a Val) (scale Int)) Real (negated (< (amount a) 0.0) (times (bulk a) (to_real scale))))
(define-fun quantize-fails ((a Val) (scale Int) (fails Bool)) Bool
  (=> (and (is-tame a) (> scale 0) (<= (unsigned (scaled a scale)) ten-27)) (not fails)))
(define-fun quantize-ROUND_HALF_EVEN-fails ((a Val) (n Int) (fails Bool)) Bool (quantize-fails a n fails))
(define-fun quantize-ROUND_HALF_EVEN ((a Val) (scale Int) (r Val)) Bool
  (=> (and (is-tame a) (> scale 0)) (counts r (ROUND_HALF_EVEN (scaled a scale)) scale)))
(define-fun quantize-ROUND_HALF_UP-fails ((a Val) (n Int) (fails Bool)) Bool (quantize-fails a n fails))
(define-fun quantize-ROUND_HALF_UP ((a Val) (scale Int) (r Val)) Bool
  (=> (and (is-tame a) (> scale 0)) (counts r (ROUND_HALF_UP (scaled a scale)) scale)))
(define-fun quantize-ROUND_HALF_DOWN-fails ((a Val) (n Int) (fails Bool)) Bool (quantize-fails a n fails))
(define-fun quantize-ROUND_HALF_DOWN ((a Val) (scale Int) (r Val)) Bool
  (=> (and (is-tame a) (> scale 0)) (counts r (ROUND_HALF_DOWN (scaled a scale)) scale)))
(define-fun quantize-ROUND_UP-fails ((a Val) (n Int) (fails Bool)) Bool (quantize-fails a n fails))
(define-fun quantize-ROUND_UP ((a Val) (scale Int) (r Val)) Bool
  (=> (and (is-tame a) (> scale 0)) (counts r (ROUND_UP (scaled a scale)) scale)))
(define-fun quantize-ROUND_DOWN-fails ((a Val) (n Int) (fails Bool)) Bool (quantize-fails a n fails))
(define-fun quantize-ROUND_DOWN ((a Val) (scale Int) (r Val)) Bool
  (=> (and (is-tame a) (> scale 0)) (counts r (ROUND_DOWN (scaled a scale)) scale)))
(define-fun quantize-ROUND_CEILING-fails ((a Val) (n Int) (fails Bool)) Bool (quantize-fails a n fails))
(define-fun quantize-ROUND_CEILING ((a Val) (scale Int) (r Val)) Bool
  (=> (and (is-tame a) (> scale 0)) (counts r (ROUND_CEILING (scaled a scale)) scale)))
(define-fun quantize-ROUND_FLOOR-fails ((a Val) (n Int) (fails Bool)) Bool (quantize-fails a n fails))
(define-fun quantize-ROUND_FLOOR ((a Val) (scale Int) (r Val)) Bool
  (=> (and (is-tame a) (> scale 0)) (counts r (ROUND_FLOOR (scaled a scale)) scale)))
