//! What a session has defined, and how much of that the worker has been given.
//!
//! A function is *published* when something needs it as a value that lasts. The worker then holds
//! one procedure for that definition, whose code is replaced whenever a function in it is redefined.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexMap;

use super::defined;
use super::outside::Outside;
use super::sharing::Sharing;
use crate::ast::{Expr, Item, Kind, Var};
use crate::expand::Entries;

/// The definitions of the prelude that entries have drawn in, each after those that it needs.
#[derive(Default)]
pub(super) struct BuiltIns(pub(super) IndexMap<Var, Expr>);

impl BuiltIns {
    pub(super) fn extend(&mut self, items: Vec<Item>) {
        for item in items {
            if let Item::Define(var, value) = item {
                self.0.insert(var, value);
            }
        }
    }
}

/// One definition of a function.
pub(super) struct Definition {
    /// The variable that it bound, which tells it from others of its name.
    pub(super) own: Var,
    pub(super) lambda: Expr,
}

/// What is known of a name of the top level.
#[derive(Clone, Default)]
pub(super) struct Name {
    /// Its definition, while it is sure to mean that.
    pub(super) function: Option<Rc<Definition>>,
    /// Whether its cell is sure to hold a value.
    pub(super) is_defined: bool,
    /// Whether code that may still run reads its cell, which must then be kept up to date.
    pub(super) is_watched: bool,
    /// Whether code that may still run assigns it.
    pub(super) is_assigned: bool,
    /// Whether its function has been kept as a value, with which it must stay `eq?`.
    pub(super) is_shared: bool,
    /// Whether it is the type of a struct, which nothing replaces.
    pub(super) is_type: bool,
}

#[derive(Clone, Default)]
pub(super) struct Ledger {
    pub(super) names: BTreeMap<Var, Name>,
    /// The definitions that are to be put in the cells of these names.
    pub(super) owed: BTreeMap<Var, Rc<Definition>>,
    /// The published definitions, with the names of the functions that are compiled into each.
    pub(super) published: BTreeMap<Var, (Rc<Definition>, BTreeSet<Var>)>,
    /// Those of them that are out of date.
    pub(super) stale: BTreeMap<Var, Rc<Definition>>,
    pub(super) outside: Outside,
    pub(super) sharing: Sharing,
}

impl Ledger {
    /// Takes in the items of an entry. Returns the names of its functions, and what is left to run.
    pub(super) fn define(&mut self, items: Vec<Item>, entries: &Entries) -> (Vec<Var>, Vec<Item>) {
        let (mut functions, mut steps, mut assignments) = (Vec::new(), Vec::new(), Vec::new());
        for mut item in items {
            item.expr_mut().rewrite(&mut |part| {
                if let Kind::Var(var) | Kind::Set(var, _) = &mut part.kind {
                    *var = entries.merged(*var);
                }
            });
            let mut note = |code: &Expr, is_lasting| {
                code.each_part(&mut |part| {
                    assignments.extend(if let Kind::Set(var, _) = part.kind {
                        Some((var, is_lasting))
                    } else {
                        None
                    });
                });
            };
            note(item.expr(), false);
            item.expr().each_deferred(&mut |code| note(code, true));
            match item {
                Item::Define(own, lambda @ Expr { kind: Kind::Lambda(_), .. }) => {
                    functions.push(entries.merged(own));
                    self.define_function(entries.merged(own), Definition { own, lambda });
                }
                Item::Define(own, value) => {
                    self.make_variable(entries.merged(own)).is_type = value.makes_type();
                    steps.push(Item::Define(entries.merged(own), value));
                }
                Item::Run(_) => steps.push(item),
            }
        }
        for (var, is_lasting) in assignments {
            if self.names.contains_key(&var) {
                self.make_variable(var).is_assigned |= is_lasting;
            }
        }
        (functions, steps)
    }

    /// The definition that `name` is sure to mean.
    pub(super) fn function(&self, name: Var) -> Option<&Rc<Definition>> {
        self.names.get(&name)?.function.as_ref()
    }

    /// Whether a unit must run before any question does.
    pub(super) fn has_debts(&self) -> bool {
        !self.owed.is_empty() || !self.stale.is_empty()
    }

    /// The names whose cells get new code when the debts are paid.
    pub(super) fn debtors(&self) -> impl Iterator<Item = Var> {
        let is_stale = |&name: &Var| self.function(name).is_some_and(|now| self.stale.contains_key(&now.own));
        self.owed.keys().copied().chain(self.names.keys().copied().filter(is_stale))
    }

    /// Notes that a unit has run: its debts, and then these `steps`.
    pub(super) fn settle(&mut self, steps: &[Item]) {
        for var in std::mem::take(&mut self.owed).into_keys().chain(defined(steps)) {
            self.sharing.renew(var);
            self.names.entry(var).or_default().is_defined = true;
        }
        self.stale.clear();
    }

    /// Has the cell of `var` kept up to date from now on. Returns whether that is a new debt.
    pub(super) fn watch(&mut self, var: Var) -> bool {
        let name = self.names.entry(var).or_default();
        let was_watched = std::mem::replace(&mut name.is_watched, true);
        let debt = name.function.clone().filter(|_| !was_watched);
        debt.is_some_and(|definition| self.owed.insert(var, definition).is_none())
    }

    fn define_function(&mut self, var: Var, definition: Definition) {
        self.outdate(var);
        let (name, definition) = (self.names.entry(var).or_default(), Rc::new(definition));
        if name.is_watched || name.is_assigned {
            self.owed.insert(var, Rc::clone(&definition));
        }
        (name.function, name.is_shared) = (Some(definition).filter(|_| !name.is_assigned), false);
    }

    /// Has `var` read from its cell. That first gets its function, which the new value may be made of.
    fn make_variable(&mut self, var: Var) -> &mut Name {
        if self.function(var).is_some() {
            self.watch(var);
            self.outdate(var);
        }
        let name = self.names.entry(var).or_default();
        name.function = None;
        name
    }

    fn outdate(&mut self, var: Var) {
        let holders = self.published.iter().filter(|(_, (_, inside))| inside.contains(&var));
        self.stale.extend(holders.map(|(own, (definition, _))| (*own, Rc::clone(definition))));
    }
}
