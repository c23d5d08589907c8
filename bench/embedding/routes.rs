//! Times one model through each route, and the smallest of queries.
//!
//! `cargo build --release && cargo bench -p embedding-benchmark`

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use ranked_macros::ranked;

mod queens {
    include!(concat!(env!("OUT_DIR"), "/queens.rs"));
}

const SIZE: u32 = 11;
const SOLUTIONS: u32 = 2680;
const QUERIES: u32 = 200_000;

type Answer = Result<u32, Box<dyn Error>>;

fn main() -> Result<(), Box<dyn Error>> {
    match std::env::args().nth(1).as_deref() {
        Some("ranked!") => {
            println!("{}", ranked! { (require "queens.rks") (count-boards {SIZE}) }.value::<u32>()?)
        }
        Some("build.rs") => println!("{}", count_boards()?),
        _ => compare()?,
    }
    Ok(())
}

fn count_boards() -> Answer {
    Ok(queens::count_boards(SIZE)?.value()?)
}

fn compare() -> Result<(), Box<dyn Error>> {
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join("queens");
    let rksc = concat!(env!("CARGO_TARGET_TMPDIR"), "/../release/rksc");
    if !Command::new(rksc).args(["build", "queens.rks", "-o"]).arg(&built).status()?.success() {
        return Err("rksc could not build the model".into());
    }
    // Each route runs in a new process, so that all start alike.
    let this = std::env::current_exe()?;
    let size = SIZE.to_string();
    for (route, program, argument) in
        [("rksc build", &built, &*size), ("ranked!", &this, "ranked!"), ("build.rs", &this, "build.rs")]
    {
        let run =
            || Ok(String::from_utf8(Command::new(program).arg(argument).output()?.stdout)?.trim().parse()?);
        println!("{route:<12}{:.0?}", median(SOLUTIONS, run)?);
    }
    println!("repeated    {:.0?}", median(SOLUTIONS, count_boards)?);

    let queries = || (0..QUERIES).try_fold(0, |_, _| Ok(queens::tiny(black_box(10))?.top(2)?[1].value));
    println!("tiny query  {:.2?}", median(15, queries)? / QUERIES);
    Ok(())
}

/// The middle time of nine runs, each of which must give `expected`.
fn median(expected: u32, run: impl Fn() -> Answer) -> Result<Duration, Box<dyn Error>> {
    let mut times = [Duration::ZERO; 9];
    for time in &mut times {
        let start = Instant::now();
        assert_eq!(run()?, expected);
        *time = start.elapsed();
    }
    times.sort_unstable();
    Ok(times[times.len() / 2])
}
