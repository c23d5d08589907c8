//! Sparse linear equations x = A·x + b with no negative number, solved by eliminating one unknown
//! after another.
//!
//! An unknown that feeds itself by the factor a is worth 1 / (1 − a) of the rest, as a loop in a
//! regular expression is a star. The next to go is the one that makes the fewest new entries
//! (Markowitz), so a chain or a tree takes linear time.
//!
//! Where a is nearly 1, that subtraction loses its digits. In a Markov chain 1 − a is also the sum of
//! all that leaves the unknown, which loses none (Grassmann, Taksar and Heyman).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Wide;

/// A loop that loses less than this of its weight may, for all that floats can tell, lose none.
const LEAST_LOSS: f64 = 2.0 * f64::EPSILON;
const ABSENT: u32 = u32::MAX;

/// An unknown and its coefficient.
type Entry = (u32, Wide);

/// The matrix A.
pub(super) struct Linear {
    rows: Vec<Vec<Entry>>,
    /// For each unknown, the rows that have mentioned it.
    users: Vec<Vec<u32>>,
    /// For each unknown, how many of those are not yet eliminated.
    uses: Vec<u32>,
    /// Where each unknown is in the row that is being added to.
    positions: Vec<u32>,
}

impl Linear {
    /// An unknown may come several times in a row.
    pub(super) fn new(rows: impl Iterator<Item = impl Iterator<Item = Entry>>) -> Self {
        let rows: Vec<_> = rows.collect();
        let count = rows.len();
        let mut linear = Self {
            rows: vec![Vec::new(); count],
            users: vec![Vec::new(); count],
            uses: vec![0; count],
            positions: vec![ABSENT; count],
        };
        (0..).zip(rows).for_each(|(row, entries)| linear.add(row, entries));
        linear
    }

    /// For each unknown, the share of its weight that reaches no unknown, unless some gains weight.
    /// Where that is within rounding of its `exits`, it is taken to be just those.
    pub(super) fn losses(&self, exits: &[Wide]) -> Option<Vec<Wide>> {
        let mut losses = vec![1.0; exits.len()];
        self.rows
            .iter()
            .flatten()
            .for_each(|&(source, coefficient)| losses[source as usize] -= coefficient.get());
        let loss = |(loss, (&exit, &uses)): (f64, (&Wide, &u32))| match loss {
            _ if (loss - exit.get()).abs() <= LEAST_LOSS * f64::from(uses) => Some(exit),
            0.0.. => Some(Wide::new(loss)),
            _ => None,
        };
        losses.into_iter().zip(exits.iter().zip(&self.uses)).map(loss).collect()
    }

    /// The least solution for the `constants` b, unless it is infinite.
    pub(super) fn solve(
        mut self,
        mut constants: Vec<Wide>,
        mut losses: Option<Vec<Wide>>,
    ) -> Option<Vec<Wide>> {
        let count = constants.len();
        let mut queue: BinaryHeap<_> = (0..count as u32).map(|unknown| self.candidate(unknown)).collect();
        let (mut order, mut is_gone) = (Vec::with_capacity(count), vec![false; count]);
        while let Some(candidate @ Reverse((_, unknown))) = queue.pop() {
            let at = unknown as usize;
            if is_gone[at] || candidate != self.candidate(unknown) {
                continue;
            }
            is_gone[at] = true;
            order.push(at);
            let own_share = self.remove(unknown, unknown);
            let users =
                std::mem::take(&mut self.users[at]).into_iter().filter(|&user| !is_gone[user as usize]);
            let shares: Vec<_> = users.map(|user| (user, self.remove(user, unknown))).collect();
            let leaving = match (&losses, 1.0 - own_share.get()) {
                (Some(losses), _) => losses[at] + shares.iter().map(|&(_, share)| share).sum(),
                (None, ..LEAST_LOSS) => Wide::ZERO,
                (None, rest) => Wide::new(rest),
            };
            if leaving.is_zero() || constants[at].is_infinite() {
                return None;
            }
            let (star, mut row) = (Wide::ONE / leaving, std::mem::take(&mut self.rows[at]));
            constants[at] = constants[at] * star;
            for (source, coefficient) in &mut row {
                *coefficient = *coefficient * star;
                self.uses[*source as usize] -= 1;
                if let Some(losses) = &mut losses {
                    losses[*source as usize] = losses[*source as usize] + *coefficient * losses[at];
                }
            }
            for (user, share) in shares {
                self.add(user, row.iter().map(|&(source, coefficient)| (source, share * coefficient)));
                constants[user as usize] = constants[user as usize] + share * constants[at];
                queue.push(self.candidate(user));
            }
            queue.extend(row.iter().map(|&(source, _)| self.candidate(source)));
            self.rows[at] = row;
        }
        for at in order.into_iter().rev() {
            let terms =
                self.rows[at].iter().map(|&(source, coefficient)| coefficient * constants[source as usize]);
            constants[at] = constants[at] + terms.sum();
        }
        Some(constants)
    }

    /// An unknown, after the number of entries that its elimination may make.
    fn candidate(&self, unknown: u32) -> Reverse<(usize, u32)> {
        Reverse((self.rows[unknown as usize].len() * self.uses[unknown as usize] as usize, unknown))
    }

    fn remove(&mut self, row: u32, unknown: u32) -> Wide {
        let entries = &mut self.rows[row as usize];
        let position = entries.iter().position(|&(source, _)| source == unknown);
        position.map_or(Wide::ZERO, |position| entries.swap_remove(position).1)
    }

    fn add(&mut self, row: u32, more: impl Iterator<Item = Entry>) {
        let entries = &mut self.rows[row as usize];
        (0..).zip(&*entries).for_each(|(position, &(source, _))| self.positions[source as usize] = position);
        for (source, coefficient) in more.filter(|(_, coefficient)| !coefficient.is_zero()) {
            let position = &mut self.positions[source as usize];
            if let Some((_, sum)) = entries.get_mut(*position as usize) {
                *sum = *sum + coefficient;
            } else {
                *position = entries.len() as u32;
                entries.push((source, coefficient));
                self.users[source as usize].push(row);
                self.uses[source as usize] += 1;
            }
        }
        entries.iter().for_each(|&(source, _)| self.positions[source as usize] = ABSENT);
    }
}
