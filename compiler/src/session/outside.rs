//! What the code that other units have left behind may do.
//!
//! The analyses take a program to be all that there is. So a unit gets a branch that never runs, and
//! that does one thing of each kind that such code may do.
//!
//! ```text
//! (if (elsewhere) (elsewhere (vector-set! 0 0 0) (! 0) (lambda all (apply (cell-ref …) all))) (void))
//! ```

use ranked_runtime::primitive::Effect;
use ranked_runtime::value::Store;
use ranked_runtime::{Value, library};

use super::tree::Builder;
use crate::ast::{Expr, Kind, Program, Ranked, Var};
use crate::primitives::is_higher_order;

/// The effects of some code, each once.
#[derive(Clone, Default)]
pub(super) struct Effects(Vec<Effect>);

impl Effects {
    /// Adds the effect of `expr` itself, leaving its parts aside.
    pub(super) fn note(&mut self, expr: &Expr) {
        match expr.kind {
            Kind::Primitive(primitive) => self.add(primitive.effect),
            Kind::Set(..) => self.add(Effect::Changes(Store::Boxes)),
            _ => {}
        }
    }

    pub(super) fn add(&mut self, effect: Effect) {
        if effect != Effect::Pure && !self.contains(effect) {
            self.0.push(effect);
        }
    }

    pub(super) fn contains(&self, effect: Effect) -> bool {
        self.0.contains(&effect)
    }

    pub(super) fn has_changes(&self) -> bool {
        self.0.iter().any(|effect| matches!(effect, Effect::Changes(_)))
    }

    /// For each effect, a call that has it.
    fn examples(&self, build: Builder) -> Vec<Expr> {
        let example = |effect: &Effect| {
            let having = library::primitives().filter(|primitive| primitive.effect == *effect);
            let primitive = having.min_by_key(|primitive| is_higher_order(primitive))?;
            Some(build.apply(primitive, vec![build.constant(Value::VOID); primitive.arity().min]))
        };
        self.0.iter().filter_map(example).collect()
    }
}

#[derive(Clone, Default)]
pub(super) struct Outside {
    /// The kinds of data that any entry has code to change.
    pub(super) changes: Effects,
    /// The effects of calling a procedure that has been kept, if any has.
    pub(super) procedures: Option<Effects>,
    /// The effects of searching a ranking that has been kept, if any has.
    pub(super) rankings: Option<Effects>,
    /// Whether such code reads world variables.
    pub(super) has_worlds: bool,
    /// Whether there are parameters, which keep what they are called with.
    pub(super) has_parameters: bool,
    /// Whether there are promises, streams or sequences, which may call a procedure that has been kept.
    pub(super) has_thunks: bool,
}

impl Outside {
    /// Has all units from now on allow for the changes that `program` can make.
    pub(super) fn foresee(&mut self, program: &Program) {
        program.each_part(|part| {
            part.changes().into_iter().for_each(|store| self.changes.add(Effect::Changes(store)))
        });
    }

    /// Whether calling what a variable holds may keep an argument.
    pub(super) fn may_keep(&self) -> bool {
        self.has_parameters || self.procedures.as_ref().is_some_and(Effects::has_changes)
    }

    /// Allows for all that later units may hand to a procedure of this one.
    pub(super) fn with_future(mut self) -> Self {
        self.procedures.get_or_insert_default().add(Effect::Impure);
        self.rankings.get_or_insert_default();
        Self { has_worlds: true, ..self }
    }

    /// The branch that never runs. `spare` is a variable for it to bind.
    pub(super) fn witness(&self, build: Builder, spare: Var) -> Expr {
        let void = || build.constant(Value::VOID);
        let ranked = |form| build.of(Kind::Ranked(Box::new(form)));
        let mut deeds = self.changes.examples(build);
        if let Some(effects) = &self.procedures {
            let any = build.call("#%cell-ref", vec![void(), void()]);
            let mut body = effects.examples(build);
            body.push(build.call("apply", vec![any, build.of(Kind::Var(spare))]));
            deeds.push(build.lambda(Some(spare), build.call("list", body)));
            if self.has_thunks {
                let thunk = build.lambda(None, build.call("list", effects.examples(build)));
                deeds.push(build.call("#%delay", vec![thunk]));
            }
        }
        if let Some(effects) = &self.rankings {
            let arm = ranked(Ranked::Truth(build.call("list", effects.examples(build))));
            deeds.push(ranked(Ranked::Choice(
                ranked_runtime::graph::Measure::Surprise,
                vec![(build.constant(Value::small(1)), arm)],
            )));
        }
        if self.has_parameters {
            deeds.push(build.call("make-parameter", vec![void()]));
        }
        if self.has_worlds {
            deeds.push(build.call("#%recall", vec![void(), void()]));
        }
        if deeds.is_empty() {
            return void();
        }
        build.of(Kind::If(Box::new([
            build.call("#%elsewhere", Vec::new()),
            build.call("#%elsewhere", deeds),
            void(),
        ])))
    }
}
