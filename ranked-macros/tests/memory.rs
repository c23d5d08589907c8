//! A host that lives long does not grow. This is a process of its own, so that nothing else allocates.
#![cfg(target_os = "linux")]

use ranked_macros::ranked;
use ranked_runtime::{Error, Symbol};

type Query = fn(u32) -> Result<(), Error>;

fn closures(n: u32) -> Result<(), Error> {
    let ranking = ranked! {
        (define (even n) (if (= n 0) {Symbol(n.to_string())} (nrm (odd (- n 1)) exc n)))
        (define (odd n) (even (- n 1)))
        (observe {move |name: String| name == n.to_string()} (even 2))
    };
    assert_eq!(ranking.value::<String>()?, n.to_string());
    Ok(())
}

fn tables(n: u32) -> Result<(), Error> {
    let ranking = ranked! {
        (define (count) (nrm {n} exc ($ add1 (count))))
        (count)
    };
    assert_eq!(ranking.rank_of(n + 2)?, Some(2));
    Ok(())
}

fn worlds(n: u32) -> Result<(), Error> {
    let ranking = ranked! {
        (define height (mem (lambda (day) (if (= day 0) {n} ($ + (height (- day 1)) (nrm 0 exc 1))))))
        ($ - (height 1) (height 0))
    };
    assert_eq!(ranking.rank_of(1)?, Some(1));
    Ok(())
}

fn definitions_that_hold_themselves(n: u32) -> Result<(), Error> {
    let ranking = ranked! {
        (define (remember f)
          (define known (make-hash))
          (lambda (x) (hash-ref! known x (lambda () (f x)))))
        (define step (remember (lambda (x) (if (= x 0) 1 (step 0)))))
        (define starts (stream-cons {n} starts))
        (define counts (nrm (stream-ref starts 1) exc (rlet ((count counts) (size (step 1))) (+ count size))))
        counts
    };
    assert_eq!(ranking.rank_of(n + 2)?, Some(2));
    Ok(())
}

fn resident_pages() -> u64 {
    let counts = std::fs::read_to_string("/proc/self/statm").unwrap();
    counts.split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn memory_stays_flat() -> Result<(), Error> {
    // Either count shows a leak of one pair for each query.
    let count = if cfg!(debug_assertions) { 25_000 } else { 1_000_000 };
    let queries: [Query; _] = [closures, tables, worlds, definitions_that_hold_themselves];
    for (index, query) in queries.into_iter().enumerate() {
        (0..2_000).try_for_each(query)?;
        let before = resident_pages();
        (0..count).try_for_each(query)?;
        let after = resident_pages();
        assert!(after < before + 100, "query {index} grew from {before} pages to {after}");
    }
    Ok(())
}
