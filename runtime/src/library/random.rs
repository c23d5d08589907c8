//! Pseudo-random numbers by L'Ecuyer's MRG32k3a. After `random-seed` they are those of Racket.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};

use super::lists::{Few, to_list};
use crate::number;
use crate::primitive::{Argument, Scalar, primitives};
use crate::raise::{Raise, Result};
use crate::value::{List, Value};

const MODULI: [i64; 2] = [4_294_967_087, 4_294_944_443];
const UNSEEDED: [[i64; 3]; 2] =
    [[1_062_452_522, 2_961_816_100, 342_112_271], [2_854_655_037, 3_321_940_838, 3_542_344_109]];

thread_local! {
    static GENERATOR: RefCell<Generator> =
        RefCell::new(Generator::seeded(RandomState::new().hash_one(()) as u32));
}

primitives!(
    /// With no argument, a random float between 0 and 1. With one, a random natural number below
    /// it. With two, a random integer from the first up to, but without, the second.
    #[scheme("random", Impure)]
    fn random(first: Option<&Value>, second: Option<&Value>) -> Result<Scalar> {
        let zero = Value::small(0);
        let (low, high) = match (first, second) {
            (Some(low), Some(high)) => (low, high),
            (Some(high), None) => (&zero, high),
            (None, _) => return Ok(Scalar(next_float().into())),
        };
        number::Integer::expect(low)?;
        let count = number::subtract(high, low)?;
        let drawn = usize::read(&count).and_then(next_below);
        number::add(low, &drawn.ok_or_else(|| Raise::contract("(integer-in 1 4294967087)", &count))?.into())
            .map(Scalar)
    }

    /// Restarts the random numbers from `seed`, which is below 2^31. Without this, they differ on
    /// every run.
    #[scheme("random-seed", Impure)]
    fn random_seed(seed: &Value) -> Result<()> {
        match seed.as_small() {
            Some(seed @ 0..0x8000_0000) => GENERATOR.set(Generator::seeded(seed as u32)),
            _ => return Err(Raise::contract("(integer-in 0 2147483647)", seed)),
        }
        Ok(())
    }

    /// The elements of `list` in a random order.
    #[scheme("shuffle", Impure)]
    fn shuffle(list: List) -> Value {
        let mut elements: Few<Value> = list.into_iter().cloned().collect();
        for at in 0..elements.len() {
            elements.swap(at, next_below(at + 1).unwrap_or(at));
        }
        to_list(elements)
    }
);

/// A float strictly between 0 and 1.
fn next_float() -> f64 {
    (GENERATOR.with_borrow_mut(Generator::next) + 1) as f64 * (1.0 / (MODULI[0] + 1) as f64)
}

/// A natural number below `bound`, unless there is none or the generator's range is too small.
fn next_below(bound: usize) -> Option<usize> {
    let share = (MODULI[0] as usize).checked_div(bound).filter(|&share| share > 0)?;
    let draw = || GENERATOR.with_borrow_mut(Generator::next) as usize / share;
    std::iter::repeat_with(draw).find(|&drawn| drawn < bound)
}

/// The last three terms, newest first, of two linear recurrences.
struct Generator([[i64; 3]; 2]);

impl Generator {
    /// Each half of the seed drives a multiply-with-carry generator that displaces the terms.
    fn seeded(seed: u32) -> Self {
        let mut terms = UNSEEDED;
        for mut carry in [seed & 0xffff, seed >> 16] {
            let mut next_half = || {
                let low = carry & 0xffff;
                carry = 30903 * low + (carry >> 16);
                i64::from(low)
            };
            for (recurrence, modulus) in terms.iter_mut().zip(MODULI) {
                // The first term is kept above zero, so that a recurrence is never all zeros.
                for (term, least) in recurrence.iter_mut().zip([1, 0, 0]) {
                    let range = modulus - least;
                    let offset = ((next_half() << 16) + next_half()) % range;
                    *term = least + i64::from((*term + offset) as u32) % range;
                }
            }
        }
        Self(terms)
    }

    fn next(&mut self) -> i64 {
        let [a, b] = self.0;
        let x = (1_403_580 * a[1] - 810_728 * a[2]).rem_euclid(MODULI[0]);
        let y = (527_612 * b[0] - 1_370_589 * b[2]).rem_euclid(MODULI[1]);
        self.0 = [[x, a[0], a[1]], [y, b[0], b[1]]];
        (x - y).rem_euclid(MODULI[0])
    }
}
