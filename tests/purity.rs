//! What a search may do with the closures of a Rust host.

use std::cell::Cell;
use std::rc::Rc;

use ranked_macros::ranked;
use ranked_runtime::{Budget, Error, IntoValue, Pure, Ranking};

/// Where a walk ends. Its stride comes out of data, and is 0 or what `long` gives.
fn walk<Marker>(steps: i64, long: impl IntoValue<Marker>) -> Ranking {
    ranked! {
        (define strides (list (lambda (n) 0) {long}))
        (define (walk left at)
          (if (= left 0) at (rlet ((stride (either-of strides))) (walk (- left 1) (+ at (stride left))))))
        (walk {steps} 0)
    }
}

#[test]
fn runs_are_merged_around_a_pure_closure() -> Result<(), Error> {
    let ends = Budget::new().steps(200_000).cover(|| walk(100, Pure(|_: i64| 1)).best::<i64>())?;
    assert_eq!(ends.len(), 101);
    Ok(())
}

#[test]
fn any_other_closure_is_called_in_every_run() -> Result<(), Error> {
    let calls = Rc::new(Cell::new(0));
    let counter = calls.clone();
    let long = move |_: i64| {
        counter.set(counter.get() + 1);
        1
    };
    assert_eq!((walk(6, long).best::<i64>()?.len(), calls.get()), (7, 63));
    Ok(())
}

#[test]
fn a_long_chain_of_draws_from_a_type_is_merged() -> Result<(), Error> {
    let draws = ranked! {
        (define-type Ball (number (uniform (list 1 2))))
        (define-random (heavy ball) (flip 0.5))
        (define (count left)
          (if (= left 0) 0 (rlet* ((ball (one-of Ball)) (is (heavy ball)) (rest (count (- left 1)))) (if is (+ rest 1) rest))))
        (count {200})
    };
    assert_eq!(Budget::new().steps(5_000_000).cover(|| draws.top::<i64>(3))?.len(), 3);
    Ok(())
}
