#lang racket
;; Dates in UTC, in each format.
(require racket/date)
(for ([seconds '(0 951825723.5 -1 4107542400 1700049600)])
  (define time (seconds->date seconds #f))
  (writeln (list time (date->seconds time #f) (date*->seconds time #f)))
  (for ([style '(american chinese german indian irish iso-8601 rfc2822)])
    (parameterize ([date-display-format style])
      (printf "~a | ~a\n" (date->string time) (date->string time #t)))))
(for/list ([day '(28 29 30)])
  (with-handlers ([exn:fail? (λ (e) 'none)]) (find-seconds 0 0 0 day 2 2024 #f)))
(match (struct-copy date (seconds->date 0 #f) [year 1999]) [(date _ _ _ day month year _ _ _ _) (list day month year)])
(<= 0 (- (date->seconds (current-date)) (current-seconds) -3601) 7202)
