//! Which parts of a value are inspected, and which are only carried to the result.
//!
//! The compiler works out how each block uses its variables, relative to the block's own result.
//! The search knows how much of that result the continuation inspects. Both combine the two with
//! [`compose`]. For the paper's hidden Markov model:
//!
//! ```text
//! (rlet* ((s (trans (car past)))) (cons s past))     past: inspect car; copy . to cdr
//! the consumer looks at the car of the result        so of past, only the car matters
//! ```

use std::fmt;

pub use super::path::Path;

/// How closely a part is inspected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Depth {
    /// Only for whether it is a pair, the empty list, false, a ranking or a certain struct.
    Shape,
    /// Only for its length, if it is a list.
    Length,
    /// In full.
    Whole,
}

impl Depth {
    /// Whether an inspection this close can tell what is at `path` inside the part.
    fn reaches(self, path: Path) -> bool {
        match self {
            Self::Shape => path == Path::HERE,
            Self::Length => path.is_stretch(),
            Self::Whole => true,
        }
    }
}

/// One way in which code uses a variable. The first path leads into the variable, the second into
/// the code's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Use {
    /// The part decides a rank, or which way the search goes.
    Inspect(Path, Depth),
    /// The part goes into computing a part of the result.
    Feed(Path, Depth, Path),
    /// The part becomes a part of the result.
    Copy(Path, Path),
}

impl Use {
    /// The variable is inspected in full.
    pub const ALL: Self = Self::Inspect(Path::HERE, Depth::Whole);
    /// The variable is the result.
    pub const RESULT: Self = Self::Copy(Path::HERE, Path::HERE);

    /// The part of the variable, how much of it is used, and where in the result if not at once.
    fn parts(self) -> (Path, Depth, Option<Path>) {
        match self {
            Self::Inspect(part, depth) => (part, depth, None),
            Self::Feed(part, depth, to) => (part, depth, Some(to)),
            Self::Copy(part, to) => (part, Depth::Whole, Some(to)),
        }
    }

    fn need(mut part: Path, depth: Depth, to: Option<Path>) -> Self {
        while let (Some(list), Depth::Whole) = (part.list_of_each(), depth) {
            part = list;
        }
        to.map_or(Self::Inspect(part, depth), |to| Self::Feed(part, depth, to))
    }

    /// This use, given that the result is itself used as `outer` says.
    fn within(self, outer: Self) -> Option<Self> {
        let (part, depth, Some(to)) = self.parts() else { return None };
        let (used, outer_depth, outer_to) = outer.parts();
        let (deeper, further) = match used.past_common(to) {
            (deeper, Path::HERE) => (deeper, Path::HERE),
            (Path::HERE, further) if outer_depth.reaches(further) => (Path::HERE, further),
            (used, to) => return to.may_cross(used).then(|| Self::need(part, depth, outer_to)),
        };
        let lands = match outer {
            Self::Copy(_, outer_to) => Some(outer_to.then_some_of(further)),
            _ => outer_to,
        };
        Some(match (self, part.then(deeper), outer) {
            (Self::Copy(..), Some(part), Self::Copy(_, outer_to)) => outer_to
                .then(further)
                .map_or(Self::need(part, Depth::Whole, lands), |to| Self::Copy(part, to)),
            (Self::Copy(..), Some(part), _) => Self::need(part, outer_depth, lands),
            (Self::Copy(..), None, _) => Self::need(part.then_some_of(deeper), Depth::Whole, lands),
            _ => Self::need(part, depth, lands),
        })
    }

    /// Whether `other` asks for nothing that this does not.
    fn covers(self, other: Self) -> bool {
        if let Self::Copy(..) = self {
            return self == other;
        }
        let ((part, depth, to), (other_part, other_depth, other_to)) = (self.parts(), other.parts());
        let covers_part =
            depth >= other_depth && other_part.after(part).is_some_and(|inner| depth.reaches(inner));
        covers_part && to.is_none_or(|to| other_to.is_some_and(|other_to| other_to.after(to).is_some()))
    }

    /// A use that covers this one, and tells no places apart that are far into a list.
    fn blurred(self) -> Self {
        let (part, depth, to) = self.parts();
        let ((part, is_part_cut), to) = (part.blurred(), to.map(Path::blurred));
        // What lands far down a list must not seem to touch its first elements.
        let to = to.map(|(to, is_cut)| (if is_cut { to.far_tail() } else { to }, is_cut));
        match (self, to) {
            (Self::Copy(..), Some((to, false))) if !is_part_cut => Self::Copy(part, to),
            _ if is_part_cut => Self::need(part, depth.max(Depth::Length), to.map(|(to, _)| to)),
            _ => Self::need(part, depth, to.map(|(to, _)| to)),
        }
    }

    /// A use that covers this one, with paths of at most `steps` steps.
    fn widened(self, steps: u32) -> Self {
        let (part, depth, to) = self.parts();
        if part.steps() <= steps && to.is_none_or(|to| to.steps() <= steps) {
            return self;
        }
        let depth = if part.steps() > steps { Depth::Whole } else { depth };
        Self::need(part.first(steps), depth, to.map(|to| to.first(steps)))
    }
}

/// More uses of one variable than this are blurred into fewer, so that every analysis ends soon.
const MAX_USES: usize = 24;

/// The uses of a variable, given its `inner` uses in an expression whose result has `outer` uses.
pub fn compose(inner: &[Use], outer: &[Use]) -> Vec<Use> {
    let inspections = inner.iter().copied().filter(|inner| matches!(inner, Use::Inspect(..)));
    let flows = inner.iter().flat_map(|inner| outer.iter().filter_map(|&outer| inner.within(outer)));
    simplify(inspections.chain(flows).collect())
}

/// The same uses, or wider ones: sorted, few, and none covered by another.
pub fn simplify(mut uses: Vec<Use>) -> Vec<Use> {
    for steps in (0..=Path::MAX_STEPS).rev() {
        add_whole_pairs(&mut uses);
        uses.sort_unstable();
        uses.dedup();
        let needed = |&one: &Use| {
            let blurred = one.blurred();
            !uses
                .iter()
                .any(|&other| other != one && (other.covers(one) || blurred != one && other.covers(blurred)))
        };
        uses = uses.iter().copied().filter(needed).collect();
        if uses.len() <= MAX_USES {
            break;
        }
        uses.iter_mut()
            .for_each(|one| *one = if steps == Path::MAX_STEPS { one.blurred() } else { one.widened(steps) });
    }
    uses
}

/// To inspect both halves of a pair is to inspect the pair.
fn add_whole_pairs(uses: &mut Vec<Use>) {
    let mut next = 0;
    while let Some(&one) = uses.get(next) {
        next += 1;
        if let Use::Inspect(half, Depth::Whole) = one
            && let Some(steps) = half.steps().checked_sub(1)
            && let pair = half.first(steps)
            && [Path::CAR, Path::CDR]
                .iter()
                .all(|&step| uses.contains(&Use::Inspect(pair.then_some_of(step), Depth::Whole)))
        {
            let whole = Use::Inspect(pair, Depth::Whole);
            uses.extend((!uses.contains(&whole)).then_some(whole));
        }
    }
}

impl fmt::Display for Use {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shape = |depth| match depth {
            Depth::Shape => "shape ",
            Depth::Length => "length ",
            Depth::Whole => "",
        };
        match *self {
            Self::Inspect(part, depth) => write!(out, "(inspect {}{part})", shape(depth)),
            Self::Feed(part, depth, to) => write!(out, "(feed {}{part} {to})", shape(depth)),
            Self::Copy(part, to) => write!(out, "(copy {part} {to})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAST: [Use; 2] = [Use::Inspect(Path::CAR, Depth::Whole), Use::Copy(Path::HERE, Path::CDR)];

    #[test]
    fn a_history_is_carried_while_only_its_head_is_inspected() {
        assert_eq!(compose(&PAST, &[Use::Inspect(Path::CAR, Depth::Whole)]), [PAST[0]]);
    }

    #[test]
    fn a_look_at_the_third_element_becomes_a_look_at_the_second() {
        let third = Use::Inspect(Path(0x122), Depth::Whole);
        assert_eq!(compose(&PAST, &[third]), [PAST[0], Use::Inspect(Path(0x12), Depth::Whole)]);
    }

    #[test]
    fn a_look_at_everything_inspects_everything() {
        assert_eq!(compose(&PAST, &[Use::ALL]), [Use::ALL]);
    }

    #[test]
    fn the_length_of_a_list_depends_on_no_element() {
        let length = Use::Inspect(Path::HERE, Depth::Length);
        for (stretch, element) in [(Path::CDR, Path::CAR), (Path::FRONT, Path::LAST)] {
            assert_eq!(compose(&[Use::Copy(Path::HERE, stretch)], &[length]), [length]);
            assert_eq!(compose(&[Use::Copy(Path::HERE, element)], &[length]), []);
        }
    }

    #[test]
    fn what_is_put_at_one_end_of_a_list_may_be_seen_from_the_other() {
        let seen =
            |put, looked| compose(&[Use::Copy(Path::HERE, put)], &[Use::Inspect(looked, Depth::Whole)]);
        assert_eq!(seen(Path::FRONT, Path::LAST), []);
        for (put, looked) in [(Path::FRONT, Path::CAR), (Path::LAST, Path::CAR), (Path::CAR, Path::LAST)] {
            assert_eq!(seen(put, looked), [Use::ALL]);
        }
    }

    #[test]
    fn a_part_of_each_element_is_that_part_of_the_first_and_of_each_other() {
        let cars = Use::Inspect(Path::EACH.then_some_of(Path::CAR), Depth::Whole);
        assert_eq!(compose(&[Use::Copy(Path::HERE, Path::CAR)], &[cars]), [PAST[0]]);
        assert_eq!(compose(&[Use::Copy(Path::HERE, Path::CDR)], &[cars]), [cars]);
    }

    #[test]
    fn what_lands_far_down_a_list_leaves_its_first_elements_alone() {
        let blurred = Use::Copy(Path::HERE, Path(0x22222)).blurred();
        assert_eq!(compose(&[blurred], &[Use::Inspect(Path(0x122), Depth::Whole)]), []);
        assert_eq!(compose(&[blurred], &[Use::Inspect(Path(0x1222), Depth::Whole)]), [Use::ALL]);
    }

    #[test]
    fn a_path_that_grows_too_long_is_inspected_whole() {
        let deep = Path(0x222_2222_2222_2222);
        let uses = compose(&[Use::Copy(deep, Path::HERE)], &[Use::Inspect(Path::CAR, Depth::Shape)]);
        assert_eq!(uses, [Use::Inspect(deep, Depth::Whole)]);
    }
}
