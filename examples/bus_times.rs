//! Which bus was that? Explains sightings at a stop with `ranked!`, one search on each thread.
//!
//! Run it with `cargo run --example bus_times`.

use std::collections::BTreeMap;

use ranked_macros::ranked;
use ranked_runtime::{Error, Ranked};
use rayon::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct Explanation {
    line: String,
    due: u32,
    running: Running,
}

#[derive(Deserialize)]
enum Running {
    OnTime,
    Early,
    Late(u32),
}

/// The least surprising ways for a bus to pass at `seen` minutes past the hour.
fn explain(seen: u32) -> Result<Vec<Ranked<Explanation>>, Error> {
    let timetable = BTreeMap::from([("7", vec![0, 20, 40]), ("12", vec![10, 45]), ("night", vec![33])]);
    let lines: Vec<_> = timetable.keys().copied().collect();
    let departures = move |line: String| timetable[line.as_str()].clone();
    let explanations = ranked! {
        // Each further three minutes of delay is one degree more surprising.
        (define (lateness from)
          (nrm (either-of (range from (+ from 3))) exc (lateness (+ from 3))))

        (define (offset) (nrm 0 exc (nrm (lateness 1) exc -1)))

        (rlet* ((line (either-of {lines}))
                (due (either-of ({departures} line)))
                (minutes (offset))
                #:when (= (+ due minutes) {seen}))
          (list line due (cond ((= minutes 0) 'on-time)
                               ((< minutes 0) 'early)
                               (else (list 'late minutes)))))
    };
    explanations.up_to(2)
}

fn main() -> Result<(), Error> {
    let sightings = [20, 39, 47];
    let answers: Vec<_> = sightings.into_par_iter().map(explain).collect::<Result<_, _>>()?;
    for (seen, explanations) in sightings.into_iter().zip(answers) {
        println!("A bus at :{seen}");
        for Ranked { value: Explanation { line, due, running }, rank } in explanations {
            let running = match running {
                Running::OnTime => "on time".to_owned(),
                Running::Early => "a minute early".to_owned(),
                Running::Late(minutes) => format!("{minutes} minutes late"),
            };
            println!("  rank {rank}: line {line}, due at :{due:02}, {running}");
        }
    }
    Ok(())
}
