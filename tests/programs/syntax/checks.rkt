#lang racket
;; Checks that pass are silent, one that fails ends only its test case, and a suite counts both.
(require rackunit rackunit/text-ui)
(define-simple-check (check-short text) (< (string-length text) 4))
(define-check (check-sorted numbers) (unless (apply < numbers) (fail-check "out of order")))
(check-equal? '(1) (list 1))
(check-within (list 1.0 (vector 2)) (list 1.01 (vector 2)) 0.1)
(check-match '(1 2) (list a b) (< a b))
(for-each check-short '("a" "bc"))
(define-test-suite passing
  (check-exn #rx"boom" (lambda () (error "boom")))
  (test-case "several" (check-= 1 1.05 0.1) (check-not-exn void) (check < 1 2) (check-sorted '(1 2)))
  (test-suite "inner" (test-true "truth" #t)))
(run-tests passing)
(parameterize ([current-error-port (open-output-string)])
  (run-tests (test-suite "failing"
               (test-case "stops" (displayln "before") (check-short "long") (displayln "after"))
               (test-case "raises" (car '()))
               (test-case "unsorted" (check-sorted '(2 1)))
               (test-equal? "passes" 1 1))))
