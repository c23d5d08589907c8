//! Which variables hold data that a search may have shared.
//!
//! While nothing changes vectors, a search may let one vector stand for all that equal it. That is
//! how states made of vectors or strings are merged and tabled. It cannot be undone, so a later unit
//! must not change such data through a variable that was defined in that time:
//!
//! ```text
//! (define rows (best (rmap new-row '(1 1))))    the two rows may be one vector
//! (vector-set! (caar rows) 0 'x)                refused, until `rows` is defined again
//! ```

use std::collections::{BTreeMap, BTreeSet};

use ranked_runtime::primitive::Effect;
use ranked_runtime::value::Store;
use rustc_hash::FxHashSet;

use super::outside::Effects;
use crate::ast::{Expr, Kind, Program, Var, Variable};
use crate::diagnostic::Diagnostic;

type Stores = FxHashSet<Store>;

/// What the units that gave a variable its value may have left in it.
#[derive(Clone, Default)]
struct Origin {
    /// The kinds of changeable data that it may hold, or make.
    made: Stores,
    /// Those of them that may be shared.
    shared: Stores,
    /// The kinds that its code may change.
    changed: Stores,
    /// Whether it may hold procedures that search.
    searches: bool,
    /// The cells that its code may read.
    cells: BTreeSet<Var>,
}

/// The origin of each cell.
#[derive(Clone, Default)]
pub(super) struct Sharing {
    origins: BTreeMap<Var, Origin>,
    /// That of all that the latest unit defines.
    latest: Origin,
}

/// A unit that may change data of this kind, which this variable may hold shared.
pub(super) struct Conflict(Var, Store);

impl Sharing {
    /// Notes a unit, which was compiled to allow for `allowed`. `is_cell` tells its uses of cells.
    /// It may put what it makes into the data of those, and into the cells `defined`.
    pub(super) fn admit(
        &mut self,
        program: &Program,
        is_cell: impl Fn(&Expr) -> bool,
        defined: &[Var],
        allowed: &Effects,
        keeps_procedures: bool,
    ) -> Option<Conflict> {
        let (mut origin, mut changed) = (Origin::default(), Stores::default());
        let (mut searches, mut assigns) = (false, false);
        for item in &program.items {
            item.expr().each_deferred(&mut |code| {
                code.each_part(&mut |part| origin.changed.extend(part.changes()));
            });
            item.expr().each_part(&mut |part| {
                changed.extend(part.changes());
                origin.cells.extend(part.mention().filter(|_| is_cell(part)));
                match part.kind {
                    Kind::Ranked(_) => searches = true,
                    Kind::Set(..) => assigns = true,
                    Kind::Primitive(primitive) => {
                        if let Effect::Makes(store) = primitive.effect {
                            origin.made.insert(store);
                        }
                    }
                    _ => {}
                }
            });
        }
        let reached = self.reach(&origin.cells);
        let sources = || reached.iter().filter_map(|var| Some((*var, self.origins.get(var)?)));
        sources().for_each(|(_, source)| changed.extend(&source.changed));
        let mut conflict = None;
        for (var, source) in sources() {
            conflict =
                conflict.or(source.shared.intersection(&changed).next().map(|&store| Conflict(var, store)));
            origin.made.extend(&source.made);
            origin.shared.extend(&source.shared);
            origin.changed.extend(&source.changed);
            searches |= source.searches;
        }
        origin.searches = searches && keeps_procedures;
        if searches {
            // Cells count as boxes, so every unit that keeps anything allows for those.
            let is_allowed = |store| store == Store::Boxes || allowed.contains(Effect::Changes(store));
            origin.shared.extend(origin.made.iter().filter(|&&store| !is_allowed(store)));
        }
        let altered = reached.into_iter().filter(|_| assigns || !changed.is_empty());
        defined
            .iter()
            .copied()
            .chain(altered)
            .for_each(|var| self.origins.entry(var).or_default().absorb(&origin));
        self.latest = origin;
        conflict
    }

    /// Notes that the latest unit has replaced the value of `var`.
    pub(super) fn renew(&mut self, var: Var) {
        self.origins.insert(var, self.latest.clone());
    }

    /// These cells, and all that the code in them may read.
    fn reach(&self, cells: &BTreeSet<Var>) -> BTreeSet<Var> {
        let (mut waiting, mut reached) = (Vec::from_iter(cells), BTreeSet::new());
        while let Some(var) = waiting.pop() {
            if reached.insert(*var) {
                waiting.extend(self.origins.get(var).into_iter().flat_map(|origin| &origin.cells));
            }
        }
        reached
    }
}

impl Origin {
    fn absorb(&mut self, other: &Self) {
        self.made.extend(&other.made);
        self.shared.extend(&other.shared);
        self.changed.extend(&other.changed);
        self.searches |= other.searches;
        self.cells.extend(&other.cells);
    }
}

impl Conflict {
    /// The mistake in the unit whose first step is `step`.
    pub(super) fn diagnose(&self, step: &Expr, variables: &[Variable]) -> Diagnostic {
        let name = &variables[self.0.0 as usize].name;
        let data = match self.1 {
            Store::Vectors => "vectors",
            Store::Strings => "strings",
            Store::Boxes => "boxes",
            Store::Tables => "hash tables",
        };
        let message =
            format!("this changes {data}, but `{name}` was defined by a search that may share equal {data}");
        Diagnostic::new(step.span, message).with_hint(format!(
            "define `{name}` again, after any search that it is made from: from now on, {data} are kept apart"
        ))
    }
}
