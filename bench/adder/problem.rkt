#lang racket
;; A ripple-carry adder of SIZE bits gets two bits of a sum wrong: the least sets of faulty gates.
(require ranked-programming "../common.rkt")
(provide inputs seen gate report)

(define inputs (map (lambda (n) (cons (odd? n) (> n 1))) (noise 5 size 4)))
(define (majority a b c) (or (and a b) (and c (or a b))))

(define seen
  (let add ([inputs inputs] [carry #f] [place 0])
    (match inputs
      ['() '()]
      [(cons (cons a b) higher)
       (define wrong? (or (= place 1) (= place (- size 1))))
       (cons (xor wrong? (xor carry (xor a b))) (add higher (majority a b carry) (+ place 1)))])))

;; A ranking over (output . faults), for a gate that ought to give `right`.
(define (gate name right faults) (nrm/exc (cons right faults) (cons (not right) (cons name faults))))

(define (report diagnoses)
  (define rows (rf->assoc (cut 0 diagnoses)))
  (printf "~a diagnoses, checksum ~a\n" (length rows) (for/sum ([row rows]) (apply + (car row)))))
