#lang racket
;; Runs the families of cases under rksc and under Racket, checks that their results agree, and prints how
;; their times compare. This driver itself needs Racket. See README.md.
(require racket/runtime-path)

(define-runtime-path folder "families")

(define rksc (make-parameter "rksc"))
(define labels (make-parameter '()))
(define all? (make-parameter #f))

;; A case is listed if it takes this many times as long as in Racket, or grows this many times as fast.
(define worst-ratio 3)

;; `growth` is how many times as long the larger size takes.
(struct timing (label microseconds growth checksums))

(define (timings . command)
  (define program (or (find-executable-path (car command)) (raise-user-error "cannot find" (car command))))
  (define output
    (with-output-to-string
      (lambda () (unless (apply system* program (cdr command)) (raise-user-error "failed:" command)))))
  (for/list ([runs (group-by car (port->list read (open-input-string output)))])
    (match-define (list (list label _ small small-sum) (list _ _ large large-sum)) runs)
    (timing label large (/ large small) (list small-sum large-sum))))

(define (ratio ours theirs) (/ (timing-microseconds ours) (timing-microseconds theirs)))

(define (figure number digits width) (~r number #:precision `(= ,digits) #:min-width width))

;; Prints the case if it stands out, and returns whether the results agree.
(define (report-case ours theirs)
  (define agree? (equal? (timing-checksums ours) (timing-checksums theirs)))
  (define faster-growth (/ (timing-growth ours) (max 10 (timing-growth theirs))))
  (when (or (all?) (not agree?) (> (max (ratio ours theirs) faster-growth) worst-ratio))
    (printf "  ~a ~a us, ratio ~a, growth ~a (Racket ~a)~a\n"
            (~a (timing-label ours) #:min-width 24)
            (figure (timing-microseconds ours) 1 10)
            (figure (ratio ours theirs) 2 6)
            (figure (timing-growth ours) 1 5)
            (figure (timing-growth theirs) 1 5)
            (if agree? "" ", DIFFERENT RESULT")))
  agree?)

(define (report-family family)
  (define file (build-path folder (path-add-extension family ".rkt")))
  (define ours (apply timings (rksc) "run" file (labels)))
  (define theirs (apply timings "racket" file (labels)))
  (define ratios (map ratio ours theirs))
  (unless (null? ratios)
    (printf "~a: ~a cases, mean ratio ~a, worst ~a (~a)\n"
            family
            (length ratios)
            (figure (exp (/ (apply + (map log ratios)) (length ratios))) 2 1)
            (figure (apply max ratios) 1 1)
            (timing-label (list-ref ours (index-of ratios (apply max ratios))))))
  (begin0 (andmap values (map report-case ours theirs))
          (flush-output)))

(define families
  (command-line
   #:once-each
   ["--rksc" path "The rksc to time" (rksc path)]
   ["--all" "List every case, and not only those that stand out" (all? #t)]
   #:multi
   ["--case" label "Run only this case" (labels (cons label (labels)))]
   #:args family
   (if (null? family) (map (lambda (file) (path-replace-extension file "")) (directory-list folder)) family)))

(exit (if (andmap values (map report-family families)) 0 1))
