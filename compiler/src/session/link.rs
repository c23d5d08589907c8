//! From the steps of a unit to a whole program: the functions that they reach, and the cells.
//!
//! A unit that only *asks* leaves nothing behind, so it reads each variable once and calls every
//! function directly. One that *keeps* something reads variables where they are used, and its kept
//! closures find functions in cells:
//!
//! ```text
//! (define g (box (lambda () (f))))   ⇒   (cell-set! f (publish f))
//!                                        (cell-set! g (box (lambda () ((cell-ref f)))))
//! ```

use std::collections::BTreeSet;
use std::rc::Rc;

use super::cells::{Sites, store, use_cells};
use super::escape::Escapes;
use super::ledger::{BuiltIns, Definition, Ledger};
use super::outside::{Effects, Outside};
use super::tree::Builder;
use super::{defined, is_definition, number};
use crate::ast::{Expr, Item, Kind, Program, Var, Variable};
use crate::diagnostic::Diagnostic;
use crate::source::Sources;
use ranked_runtime::primitive::Effect;

pub(super) struct Linker<'a> {
    pub(super) ledger: &'a mut Ledger,
    pub(super) built_ins: &'a BuiltIns,
    pub(super) variables: &'a [Variable],
    pub(super) sources: &'a Sources,
}

impl Linker<'_> {
    /// The program of `steps` and of all that they and the functions `also` reach, and the variables
    /// of the session in it. Those have no definition yet.
    pub(super) fn assemble(&self, steps: Vec<Item>, also: &[Var]) -> (Program, Vec<Var>) {
        let roots = steps.iter().map(Item::expr).chain(also.iter().filter_map(|&var| self.code(var)));
        let mut reached = self.reach(roots, &mut |_| {});
        reached.extend(also);
        reached.extend(defined(&steps));
        let built_ins = self.built_ins.0.keys().copied().filter(|var| reached.contains(var));
        let own = reached.iter().copied().filter(|var| self.ledger.names.contains_key(var));
        let (mut items, mut cells, mut variables) = (Vec::new(), Vec::new(), self.variables.to_vec());
        for var in built_ins.chain(own) {
            let is_built_in = self.built_ins.0.contains_key(&var);
            let assigned = &mut variables[var.0 as usize].assigned;
            match self.code(var) {
                Some(code) if !is_built_in || !*assigned && is_stateless(code) => {
                    *assigned = false;
                    items.push(Item::Define(var, code.clone()));
                }
                Some(code) => {
                    let build = Builder(code.span);
                    let operands = vec![build.constant(number(var)), build.lambda(None, code.clone())];
                    items.push(Item::Run(build.call("#%cell-once", operands)));
                    cells.push(var);
                }
                None => {
                    *assigned = true;
                    cells.push(var);
                }
            }
        }
        items.extend(steps);
        (Program { variables, items, exports: Vec::new() }, cells)
    }

    /// The program of a unit. The ledger is brought to where it stands once that has run.
    pub(super) fn link(&mut self, unit: &[Item]) -> Result<Program, Diagnostic> {
        let (mut program, cells, keeps, late) = loop {
            let (program, cells) = self.assemble([self.debts(), unit.to_vec()].concat(), &[]);
            let keeps =
                self.ledger.has_debts() || unit.iter().any(is_definition) || self.keeps(&program, &cells);
            if let Some(late) = self.late_references(&program, keeps) {
                break (program, cells, keeps, late);
            }
        };
        let mut outside = self.ledger.outside.clone();
        let is_cut_off = late.is_empty() && cells.iter().all(|&var| self.is_type(var));
        let keeps_procedures = keeps && self.record(&program, &cells);
        let is_cell = |part: &Expr| {
            late.contains(&std::ptr::from_ref(part)) || part.mention().is_some_and(|var| cells.contains(&var))
        };
        let written: Vec<_> = defined(unit).chain(self.ledger.debtors()).collect();
        let conflict =
            self.ledger.sharing.admit(&program, is_cell, &written, &outside.changes, keeps_procedures);
        // A unit that only publishes runs none of the user's code.
        if let Some((conflict, step)) = conflict.zip(unit.first()) {
            return Err(conflict.diagnose(step.expr(), self.variables));
        }
        if keeps_procedures {
            outside = outside.with_future();
        } else if keeps && !is_cut_off && self.ledger.outside.rankings.is_some() {
            // A ranking that is kept may find one that reads the world in a variable, later on.
            outside.has_worlds = true;
            outside.rankings.get_or_insert_default();
        } else if is_cut_off {
            outside = Outside {
                changes: if keeps { outside.changes } else { Effects::default() },
                ..Outside::default()
            };
        }
        let steady: Vec<_> = cells.iter().copied().filter(|&var| self.is_steady(var, keeps, unit)).collect();
        use_cells(&mut program, &cells, &steady, &late);

        let span = program.items[0].expr().span;
        program.variables.push(Variable { name: "arguments".to_owned(), span, assigned: false });
        let spare = Var(program.variables.len() as u32 - 1);
        program.items.push(Item::Run(outside.witness(Builder(span), spare)));
        Ok(program)
    }

    /// The definition of a function of the session, or of anything built in.
    fn code(&self, var: Var) -> Option<&Expr> {
        self.ledger.function(var).map(|definition| &definition.lambda).or(self.built_ins.0.get(&var))
    }

    /// Visits every part of `roots` and of the code that they reach. Returns the variables mentioned.
    fn reach<'e>(
        &'e self,
        roots: impl Iterator<Item = &'e Expr>,
        visit: &mut impl FnMut(&Expr),
    ) -> BTreeSet<Var> {
        let (mut waiting, mut reached): (Vec<_>, _) = (roots.collect(), BTreeSet::new());
        while let Some(code) = waiting.pop() {
            code.each_part(&mut |part| {
                visit(part);
                waiting
                    .extend(part.mention().filter(|&var| reached.insert(var)).and_then(|var| self.code(var)));
            });
        }
        reached
    }

    /// The steps that publish what is owed or out of date.
    fn debts(&self) -> Vec<Item> {
        let publish = |definition: &Rc<Definition>| {
            let build = Builder(definition.lambda.span);
            let is_current =
                |name: &&Var| self.ledger.function(**name).is_some_and(|now| Rc::ptr_eq(now, definition));
            let name = self.ledger.names.keys().find(is_current);
            let code = name.map_or_else(|| definition.lambda.clone(), |&name| build.of(Kind::Var(name)));
            build.call("#%publish", vec![build.constant(number(definition.own)), code])
        };
        let is_owed = |own| self.ledger.owed.values().any(|definition| definition.own == own);
        let stale = self.ledger.stale.values().filter(|definition| !is_owed(definition.own)).map(publish);
        let owed = self.ledger.owed.iter().map(|(&name, definition)| store(name, publish(definition)));
        stale.chain(owed).map(Item::Run).collect()
    }

    /// Whether a unit that defines nothing may still leave something in what others have made.
    fn keeps(&self, program: &Program, cells: &[Var]) -> bool {
        let mut keeps = self.ledger.outside.may_keep();
        program.each_part(|part| {
            keeps |=
                matches!(part.kind, Kind::Set(var, _) if cells.contains(&var)) || part.changes().is_some();
        });
        keeps && cells.iter().any(|&var| !self.is_type(var))
    }

    /// The references to functions that must go through their cells, unless one of those is still
    /// to be published, for which the program must be assembled again.
    fn late_references(&mut self, program: &Program, keeps: bool) -> Option<Sites> {
        let Escapes { values, late, .. } = Escapes::of(program);
        let (mut sites, mut has_new_debts) = (Sites::default(), false);
        let late = late.into_iter().filter(|_| keeps).map(|site| (site, false));
        for (site, is_value) in values.into_iter().map(|site| (site, true)).chain(late) {
            let Some((var, name)) =
                site.mention().and_then(|var| Some((var, self.ledger.names.get_mut(&var)?)))
            else {
                continue;
            };
            name.is_shared |= keeps && is_value;
            if name.function.is_some() && (keeps || name.is_shared) {
                sites.insert(site);
                has_new_debts |= self.ledger.watch(var);
            }
        }
        (!has_new_debts).then_some(sites)
    }

    /// Notes what a unit leaves behind. Returns whether that includes procedures of the user's.
    fn record(&mut self, program: &Program, cells: &[Var]) -> bool {
        let mut outside = self.ledger.outside.clone();
        let (mut deferred, mut is_ranked) = (outside.rankings.clone().unwrap_or_default(), false);
        for item in &program.items {
            item.expr().each_deferred(&mut |code| code.each_part(&mut |part| deferred.note(part)));
            item.expr().each_part(&mut |part| {
                is_ranked |= matches!(part.kind, Kind::Ranked(_)) || part.is_call_of("#%recall");
                outside.has_worlds |= part.is_call_of("#%recall");
                outside.has_parameters |= part.is_call_of("make-parameter");
                outside.has_thunks |= matches!(part.kind, Kind::Primitive(it) if it.effect == Effect::Delays);
            });
        }
        outside.rankings = is_ranked.then_some(deferred).or(outside.rankings);

        let debts: Vec<_> = self.ledger.owed.values().chain(self.ledger.stale.values()).cloned().collect();
        let Escapes { procedures, values, .. } = Escapes::of(program);
        let values = values
            .into_iter()
            .filter(|value| value.mention().and_then(|var| self.code(var)).is_some_and(is_stateless));
        let kept: Vec<_> = debts.iter().map(|debt| &debt.lambda).chain(procedures).chain(values).collect();
        if !kept.is_empty() {
            let effects: &mut Effects = outside.procedures.get_or_insert_default();
            self.reach(kept.iter().copied(), &mut |part| effects.note(part));
        }
        let is_own =
            |code: &&Expr| !self.sources[code.span.file].built_in && !matches!(code.kind, Kind::Primitive(_));
        let has_own = kept.iter().any(is_own);

        for definition in &debts {
            let inside = self.reach([&definition.lambda].into_iter(), &mut |_| {});
            let inside = inside.into_iter().filter(|&var| self.ledger.function(var).is_some()).collect();
            self.ledger.published.insert(definition.own, (Rc::clone(definition), inside));
        }
        self.ledger.outside = outside;
        // Code that is kept may read these when they have become functions.
        let read = self.reach(program.items.iter().map(Item::expr), &mut |_| {});
        for var in cells.iter().filter(|var| read.contains(var)) {
            self.ledger.names.entry(*var).and_modify(|name| name.is_watched = true);
        }
        has_own
    }

    fn is_type(&self, var: Var) -> bool {
        let built_in = self.built_ins.0.get(&var);
        built_in.is_some_and(Expr::makes_type) || self.ledger.names.get(&var).is_some_and(|name| name.is_type)
    }

    /// Whether a variable has one value for as long as the unit's code can run.
    fn is_steady(&self, var: Var, keeps: bool, unit: &[Item]) -> bool {
        let is_fixed = match self.ledger.names.get(&var) {
            Some(name) => {
                !name.is_assigned
                    && (name.is_defined
                        || unit.iter().any(|step| matches!(step, Item::Define(own, _) if *own == var)))
            }
            None => !self.variables[var.0 as usize].assigned,
        };
        is_fixed && (!keeps || self.is_type(var))
    }
}

/// Whether a definition of the prelude may be run anew in each unit.
fn is_stateless(code: &Expr) -> bool {
    matches!(code.kind, Kind::Lambda(_) | Kind::Var(_) | Kind::Primitive(_))
        || code.is_call_of("#%keyword-procedure")
}
