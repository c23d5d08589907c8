//! Values with weights in; each value once, with its share, out.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::number::to_f64;
use crate::value::Value;

/// The weight that each value has gathered.
#[derive(Default)]
pub(super) struct Tally {
    /// In the order of their coming.
    pub(super) rows: Vec<(Value, f64)>,
    positions: FxHashMap<Value, u32>,
    total: f64,
    /// The position of the heaviest.
    leader: usize,
    /// The weighted sum of the values, which is NaN once one of them is no real number.
    sum: f64,
}

impl Tally {
    /// Adds to the weight of `value`, and gives its position.
    pub(super) fn add(&mut self, value: &Value, weight: f64) -> u32 {
        let position = *self.positions.entry(value.clone()).or_insert_with(|| {
            self.rows.push((value.clone(), 0.0));
            self.rows.len() as u32 - 1
        });
        self.add_at(position, weight);
        position
    }

    pub(super) fn add_at(&mut self, position: u32, weight: f64) {
        let (value, gathered) = &mut self.rows[position as usize];
        *gathered += weight;
        self.total += weight;
        self.sum += weight * to_f64(value).unwrap_or(f64::NAN);
        if self.rows[position as usize].1 > self.rows[self.leader].1 {
            self.leader = position as usize;
        }
    }

    /// The values, in the order of their positions.
    pub(super) fn into_values(self) -> Vec<Value> {
        self.rows.into_iter().map(|(value, _)| value).collect()
    }

    /// Distinct values with their shares of the weight, likeliest first.
    pub(super) fn shares(mut rows: Vec<(Value, f64)>) -> Vec<(Value, f64)> {
        let total: f64 = rows.iter().map(|row| row.1).sum();
        rows.sort_by(|a, b| b.1.total_cmp(&a.1));
        rows.iter_mut().for_each(|row| row.1 /= total);
        rows
    }
}

/// The estimate so far, in a clause.
impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((value, weight)) = self.rows.get(self.leader) else {
            return out.write_str("no estimate yet");
        };
        if value.as_float().is_none() || self.sum.is_nan() {
            write!(out, "the likeliest value is {} at {:.3}", value.brief(), weight / self.total)?;
            if self.sum.is_nan() {
                return Ok(());
            }
            out.write_str(" and ")?;
        }
        write!(out, "the mean is {:.4}", self.sum / self.total)
    }
}
