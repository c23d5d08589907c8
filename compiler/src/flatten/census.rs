//! What flattening has to know about each variable before it meets the first use.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Expr, Item, Kind, Lambda, Program, Var};
use crate::flat::MAX_SIZE;

#[derive(Default)]
pub(super) struct Census<'a> {
    /// The variables that always name one lambda.
    pub(super) lambdas: FxHashMap<Var, &'a Lambda>,
    /// Those of them that are only ever called in tail position with respect to their binding.
    pub(super) joins: FxHashSet<Var>,
    /// The variables that code may reach before their definition has run.
    pub(super) early: FxHashSet<Var>,
}

/// Two expressions with the same context return to the same place.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// The body of the lambda that this variable names.
    Body(Var),
    Other(u32),
}

struct Survey<'a> {
    program: &'a Program,
    census: Census<'a>,
    contexts: u32,
    /// How many expressions have been walked.
    walked: usize,
    /// For each lambda, the contexts of its calls. None once it has been used in another way.
    calls: FxHashMap<Var, Option<Vec<Context>>>,
    /// The context of the binding of each join.
    bound_in: FxHashMap<Var, Context>,
    /// The block that defines each variable, among `blocks`, and the item.
    defined_at: FxHashMap<Var, (usize, usize)>,
    /// The blocks being walked: for each item so far, the block's variables that it mentions.
    blocks: Vec<Vec<Vec<Var>>>,
}

impl<'a> Census<'a> {
    pub(super) fn of(program: &'a Program) -> Self {
        let mut survey = Survey {
            program,
            census: Self::default(),
            contexts: 0,
            walked: 0,
            calls: FxHashMap::default(),
            bound_in: FxHashMap::default(),
            defined_at: FxHashMap::default(),
            blocks: Vec::new(),
        };
        survey.items(&program.items);
        survey.census
    }
}

impl<'a> Survey<'a> {
    fn operand(&mut self, expr: &'a Expr) {
        self.contexts += 1;
        self.expr(expr, Context::Other(self.contexts));
    }

    fn expr(&mut self, expr: &'a Expr, context: Context) {
        let start = self.walked;
        self.walked += 1;
        match &expr.kind {
            Kind::Var(var) => self.mention(*var, None),
            Kind::Set(var, value) => {
                self.mention(*var, None);
                self.operand(value);
            }
            Kind::Call(operator, operands) => {
                match operator.kind {
                    Kind::Var(var) => self.mention(var, Some((context, operands.len()))),
                    _ => self.operand(operator),
                }
                operands.iter().for_each(|operand| self.operand(operand));
            }
            Kind::If(parts) => {
                self.operand(&parts[0]);
                parts[1..].iter().for_each(|branch| self.expr(branch, context));
            }
            Kind::Let(bindings, body) => {
                for (var, value) in bindings {
                    self.declare(*var, value);
                    self.value(*var, value);
                }
                self.expr(body, context);
                bindings.iter().for_each(|&(var, _)| self.settle(var, context, start));
            }
            Kind::Block(items, result) => {
                self.items(items);
                self.expr(result, context);
                // A later join is nested inside an earlier one, and so may jump to it.
                items.iter().rev().filter_map(defined).for_each(|(var, _)| self.settle(var, context, start));
            }
            Kind::Constant(_) | Kind::Primitive(_) | Kind::Lambda(_) | Kind::Ranked(_) => {
                expr.each_child(|child| self.operand(child));
            }
        }
    }

    fn declare(&mut self, var: Var, value: &'a Expr) {
        if let Kind::Lambda(lambda) = &value.kind
            && !self.program.variables[var.0 as usize].assigned
        {
            self.census.lambdas.insert(var, lambda);
            self.calls.insert(var, Some(Vec::new()));
        }
    }

    fn value(&mut self, var: Var, value: &'a Expr) {
        match self.census.lambdas.get(&var) {
            Some(lambda) => {
                lambda.clauses.iter().for_each(|clause| self.expr(&clause.body, Context::Body(var)))
            }
            None => self.operand(value),
        }
    }

    fn mention(&mut self, var: Var, call: Option<(Context, usize)>) {
        if let Some(mentions) =
            self.defined_at.get(&var).and_then(|&(block, _)| self.blocks[block].last_mut())
        {
            mentions.push(var);
        }
        let (Some(lambda), Some(calls)) = (self.census.lambdas.get(&var), self.calls.get_mut(&var)) else {
            return;
        };
        match (call, &lambda.clauses[..], calls.as_mut()) {
            (Some((context, count)), [only], Some(contexts)) if only.takes_exactly(count) => {
                contexts.push(context)
            }
            _ => *calls = None,
        }
    }

    /// Decides whether `var`, whose scope has been walked since `start`, is a join.
    fn settle(&mut self, var: Var, binding: Context, start: usize) {
        let Some(Some(calls)) = self.calls.remove(&var) else { return };
        if self.walked - start > 2 * MAX_SIZE {
            return;
        }
        let returns_with_binding = |mut context| loop {
            match context {
                _ if context == binding || context == Context::Body(var) => return true,
                Context::Body(join) if self.bound_in.contains_key(&join) => context = self.bound_in[&join],
                _ => return false,
            }
        };
        if calls.iter().any(|&call| call != Context::Body(var)) && calls.into_iter().all(returns_with_binding)
        {
            self.census.joins.insert(var);
            self.bound_in.insert(var, binding);
        }
    }

    fn items(&mut self, items: &'a [Item]) {
        let block = self.blocks.len();
        self.blocks.push(Vec::new());
        for (index, item) in items.iter().enumerate() {
            if let Some((var, value)) = defined(item) {
                self.defined_at.insert(var, (block, index));
                self.declare(var, value);
            }
        }
        for item in items {
            self.blocks[block].push(Vec::new());
            match item {
                Item::Define(var, value) => self.value(*var, value),
                Item::Run(effect) => self.operand(effect),
            }
        }
        let mut mentions = self.blocks.pop().expect("it was pushed above");
        for (index, item) in items.iter().enumerate() {
            if defined(item).is_some_and(|(var, _)| self.census.lambdas.contains_key(&var)) {
                continue;
            }
            // This item runs, and may call any lambda that it mentions.
            let mut reached = std::mem::take(&mut mentions[index]);
            while let Some(var) = reached.pop() {
                let (_, defined_at) = self.defined_at[&var];
                if self.census.lambdas.contains_key(&var) {
                    reached.append(&mut mentions[defined_at]);
                } else if defined_at >= index {
                    self.census.early.insert(var);
                }
            }
        }
        for (var, _) in items.iter().filter_map(defined) {
            self.defined_at.remove(&var);
        }
    }
}

pub(super) fn defined(item: &Item) -> Option<(Var, &Expr)> {
    if let Item::Define(var, value) = item { Some((*var, value)) } else { None }
}
