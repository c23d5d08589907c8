//! Why a question cannot be solved by its structure, in the user's terms.

use std::fmt;

use super::Halt;
use super::report::Shape;
use crate::raise::Place;

/// What is in the way, and where.
#[derive(Clone)]
pub(crate) struct Obstacle {
    pub(crate) kind: Kind,
    pub(super) place: Option<Place>,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Effects,
    Unfollowed,
    Normalises,
    Unbounded,
    Cycle,
    Objects,
    Raises,
    Endless,
    HugeRank,
    Branches,
    ManyAtOnce,
    Wide(Box<Shape>),
}

impl Kind {
    /// Whether the model is too wide, rather than of a kind that grounding cannot follow.
    pub(crate) fn is_width(&self) -> bool {
        matches!(self, Self::ManyAtOnce | Self::Wide(_))
    }
}

impl From<Kind> for Halt {
    fn from(kind: Kind) -> Self {
        Self::Obstructed(Obstacle { kind, place: None })
    }
}

impl Halt {
    /// Gives an obstacle this place, unless it has a nearer one.
    pub(super) fn near(mut self, place: Option<Place>) -> Self {
        if let Self::Obstructed(obstacle) = &mut self {
            obstacle.place = obstacle.place.or(place);
        }
        self
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("not solved by its structure: ")?;
        out.write_str(match &self.kind {
            Kind::Effects => "code has side effects",
            Kind::Unfollowed => "code asks a question of its own, or needs the identity of a chosen value",
            Kind::Normalises => "a form normalises, cuts or limits a large part of the model",
            Kind::Unbounded => "a choice has no bound on its values",
            Kind::Cycle => "world variables depend on each other in a cycle",
            Kind::Objects => "unknown objects are told apart one by one",
            Kind::Raises => "the body of a world variable may raise an error",
            Kind::Endless => "code may never end",
            Kind::HugeRank => "a rank or a density is too large to add up exactly",
            Kind::Branches => "a recursion branches in too many ways",
            Kind::ManyAtOnce => "code looks at too many choices at once",
            Kind::Wide(shape) => return write!(out, "it is too wide for {shape}"),
        })?;
        self.place.map_or(Ok(()), |place| write!(out, " at {place}"))
    }
}
