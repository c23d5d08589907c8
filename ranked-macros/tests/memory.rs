//! A host that lives long does not grow. This is a process of its own, so that nothing else allocates.
#![cfg(target_os = "linux")]

use ranked_macros::ranked;
use ranked_runtime::{Error, Symbol};

fn query(n: u32) -> Result<(), Error> {
    let ranking = ranked! {
        (define (even n) (if (= n 0) {Symbol(n.to_string())} (nrm (odd (- n 1)) exc n)))
        (define (odd n) (even (- n 1)))
        (observe {move |name: String| name == n.to_string()} (even 2))
    };
    assert_eq!(ranking.value::<String>()?, n.to_string());
    Ok(())
}

fn resident_pages() -> u64 {
    let counts = std::fs::read_to_string("/proc/self/statm").unwrap();
    counts.split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn memory_stays_flat() -> Result<(), Error> {
    // Either count shows a leak of one pair for each query.
    let queries = if cfg!(debug_assertions) { 100_000 } else { 1_000_000 };
    (0..5_000).try_for_each(query)?;
    let before = resident_pages();
    (0..queries).try_for_each(query)?;
    let after = resident_pages();
    assert!(after < before + 256, "grew from {before} pages to {after}");
    Ok(())
}
