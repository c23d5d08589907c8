//! What must hold of a block's variables whenever it gives a result.
//!
//! The search uses these facts to push tests for equality down to where each part is bound.
//!
//! ```text
//! (if (equal? (car x) seen) (! x) (failure))      the car of x equals seen; x becomes the result
//! (cons (cons bit (car upper)) faults)            the car of upper becomes the cdar of the result
//! ```

use ranked_runtime::Value;
use ranked_runtime::graph::demand::Path;
use rustc_hash::FxHashMap;

use super::Raises;
use crate::ast::Var;
use crate::code::{Atom, Kind, Op};
use crate::cps::{Arm, Block, BlockId, Body, Expr, How, Program, Step, Target};
use crate::primitives::{construction, is_cheap_and_fixed, is_guard, only_raises, selection};

/// Where a value comes from.
#[derive(Clone, PartialEq)]
pub enum Data {
    /// A variable of the block.
    Variable(Var),
    /// A global that is never assigned.
    Global(Var),
    /// A constant.
    Constant(Value),
    /// What the primitive with this name makes of parts of other data.
    Computed(&'static str, Vec<Part>),
}

impl Data {
    fn mentions(&self, variable: Var) -> bool {
        match self {
            Self::Variable(own) => *own == variable,
            Self::Global(_) | Self::Constant(_) => false,
            Self::Computed(_, operands) => operands.iter().any(|(data, _)| data.mentions(variable)),
        }
    }
}

/// How two values are tested to be the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    /// By `equal?`, or something stricter.
    Equal,
    /// By `=`.
    Number,
}

/// A part of some data.
pub type Part = (Data, Path);

#[derive(Clone, PartialEq)]
enum Fact {
    Becomes(Part, Path),
    Equals(Part, Part, Test),
}

/// None stands for code that gives no result, of which everything holds.
type Facts = Option<Vec<Fact>>;

/// The facts of each block.
pub struct Equalities(Vec<Facts>);

impl Equalities {
    /// The facts of every block of `program`.
    pub fn of(program: &Program, raises: &Raises) -> Self {
        let mut equalities = Self(Vec::new());
        for block in &program.blocks {
            let mut definitions = FxHashMap::default();
            block.body.each_expr(&mut |var, expr| definitions.extend(var.map(|var| (var, expr))));
            let walk = Walk { program, raises, done: &equalities.0, definitions };
            let is_followed = block.may_be_pure() || is_gives(block);
            let facts = if is_followed { walk.body(&block.body) } else { Some(Vec::new()) };
            equalities.0.push(facts);
        }
        equalities
    }

    fn of_block(&self, block: BlockId) -> impl Iterator<Item = &Fact> {
        self.0[block.0].iter().flatten()
    }

    /// Each part of `value` with the part of the block's result that it becomes.
    pub fn places(&self, block: BlockId, value: Var) -> impl Iterator<Item = (Path, Path)> {
        self.of_block(block).filter_map(move |fact| match *fact {
            Fact::Becomes((Data::Variable(var), part), place) if var == value => Some((part, place)),
            _ => None,
        })
    }

    /// Each part of `value` with the other data, and the part of it, that it has to equal.
    pub fn tests(&self, block: BlockId, value: Var) -> impl Iterator<Item = (Path, &Part, Test)> {
        self.of_block(block).filter_map(move |fact| match fact {
            Fact::Equals((Data::Variable(tested), part), known, test)
                if *tested == value && !known.0.mentions(value) =>
            {
                Some((*part, known, *test))
            }
            _ => None,
        })
    }
}

/// Whether `block` does nothing but the test of a `gives`, which decides what a density means.
pub fn is_gives(block: &Block) -> bool {
    let Some(((_, test), reads)) = block.body.steps.split_last() else { return false };
    matches!(test.primitive(), Some(("#%gives?", [tested, _])) if tested.local() == block.value)
        && reads.iter().all(|(_, read)| match read.kind {
            Kind::Op(Op::Primitive(primitive), _) => is_guard(primitive),
            _ => matches!(read.kind, Kind::Op(Op::Global(_) | Op::Defined(_), _)),
        })
}

struct Walk<'a> {
    program: &'a Program,
    raises: &'a Raises<'a>,
    /// The facts of the blocks with lower numbers, which include all those inside this one.
    done: &'a [Facts],
    definitions: FxHashMap<Var, &'a Expr>,
}

/// Constructions nested deeper than this are not looked into.
const DEPTH: u32 = 12;
/// Nor is arithmetic that is nested deeper than this.
const ARITHMETIC_DEPTH: u32 = 3;

impl Walk<'_> {
    fn body(&self, body: &Body) -> Facts {
        match &body.tail.kind {
            // A test that is made early would skip whatever raises before it.
            _ if body.steps.iter().any(|(_, step)| self.raises.within(step)) => Some(Vec::new()),
            Kind::Special(Step::Bind(_, source)) if self.raises.within_body(source) => Some(Vec::new()),
            Kind::If(test, yes, no) => {
                either(self.body(yes).map(|facts| [facts, self.implied(test)].concat()), self.body(no))
            }
            Kind::Special(Step::Done) => None,
            _ if body.steps.iter().any(|(_, step)| only_raises(step)) => None,
            Kind::Special(Step::Pass(value)) => Some(self.placed(value, Path::HERE, DEPTH)),
            Kind::Special(Step::Later(_, _, arm, rest, _)) => either(
                self.body(rest),
                match arm {
                    Arm::Block(target) => self.target(target),
                    Arm::Plain(value) => Some(self.placed(value, Path::HERE, DEPTH)),
                    Arm::Value(_) => Some(Vec::new()),
                },
            ),
            Kind::Special(Step::Bind(target, _) | Step::Go(How::Enter, target)) => self.target(target),
            Kind::Op(..) | Kind::Join(_) | Kind::Special(_) => Some(Vec::new()),
        }
    }

    /// The facts of a block, in terms of what is passed to it.
    fn target(&self, target: &Target) -> Facts {
        let Some(facts) = self.done.get(target.block.0) else { return Some(Vec::new()) };
        let passed = |var: &Var| {
            Some(
                &target.variables
                    [self.program.blocks[target.block.0].variables.iter().position(|own| own == var)?],
            )
        };
        let translate = |(data, path): &Part| match data {
            Data::Variable(var) => {
                self.origin(passed(var)?).and_then(|(data, start)| Some((data, start.then(*path)?)))
            }
            Data::Global(_) | Data::Constant(_) => Some((data.clone(), *path)),
            Data::Computed(..) => None,
        };
        let translated = facts.as_ref()?.iter().flat_map(|fact| match fact {
            Fact::Becomes((Data::Variable(var), Path::HERE), place) => {
                passed(var).map_or(Vec::new(), |atom| self.placed(atom, *place, DEPTH))
            }
            Fact::Becomes(part, place) => {
                translate(part).map(|part| Fact::Becomes(part, *place)).into_iter().collect()
            }
            Fact::Equals(a, b, test) => {
                translate(a).zip(translate(b)).map(|(a, b)| Fact::Equals(a, b, *test)).into_iter().collect()
            }
        });
        Some(translated.collect())
    }

    /// The part of a variable, a global or a constant that `atom` is.
    fn origin(&self, atom: &Atom) -> Option<Part> {
        let var = match atom {
            Atom::Constant(value) => return Some((Data::Constant(value.clone()), Path::HERE)),
            Atom::Local(var) => *var,
        };
        let Some(definition) = self.definitions.get(&var) else {
            return Some((Data::Variable(var), Path::HERE));
        };
        match &definition.kind {
            Kind::Op(Op::Copy | Op::Defined(_), operands) => self.origin(&operands[0]),
            Kind::Op(Op::Global(global), _) if !self.program.tables[*global].assigned => {
                Some((Data::Global(*global), Path::HERE))
            }
            _ => {
                let (whole, path) = selection(definition)?;
                let (data, start) = self.origin(whole)?;
                Some((data, start.then(path)?))
            }
        }
    }

    /// The same, or what a few steps of arithmetic make of such parts.
    fn known(&self, atom: &Atom, depth: u32) -> Option<Part> {
        self.origin(atom).or_else(|| {
            let Kind::Op(Op::Primitive(primitive), operands) = &self.definitions.get(&atom.local()?)?.kind
            else {
                return None;
            };
            let depth = depth.checked_sub(1).filter(|_| is_cheap_and_fixed(primitive))?;
            let operands =
                operands.iter().map(|operand| self.known(operand, depth)).collect::<Option<_>>()?;
            Some((Data::Computed(primitive.name(), operands), Path::HERE))
        })
    }

    /// What follows from `atom` being the part of the result at `place`.
    fn placed(&self, atom: &Atom, place: Path, depth: u32) -> Vec<Fact> {
        if let Some(part @ (Data::Variable(_), _)) = self.origin(atom) {
            return vec![Fact::Becomes(part, place)];
        }
        let parts =
            atom.local().and_then(|var| construction(self.definitions.get(&var)?)).filter(|_| depth > 0);
        let placed =
            |(part, inside): (&Atom, Option<Path>)| Some(self.placed(part, place.then(inside?)?, depth - 1));
        parts.into_iter().flatten().filter_map(placed).flatten().collect()
    }

    /// What follows from `test` being true.
    fn implied(&self, test: &Atom) -> Vec<Fact> {
        test.local()
            .and_then(|var| self.definitions.get(&var))
            .map_or(Vec::new(), |definition| self.implied_by(definition))
    }

    fn implied_by(&self, test: &Expr) -> Vec<Fact> {
        let is_false = |body: &Body| matches!(&body.tail.kind, Kind::Op(Op::Copy, operands) if operands[0].constant().is_some_and(|value| !value.is_true()));
        match (&test.kind, test.primitive()) {
            (Kind::If(first, second, otherwise), _) if is_false(otherwise) => {
                [self.implied(first), self.implied_by(&second.tail)].concat()
            }
            (Kind::Op(Op::Copy, operands), _) => self.implied(&operands[0]),
            (_, Some((name, [a, b]))) => {
                let test = match name {
                    "equal?" | "eqv?" | "eq?" | "string=?" | "char=?" | "#%gives?" => Test::Equal,
                    "=" => Test::Number,
                    _ => return Vec::new(),
                };
                let sides = self.known(a, ARITHMETIC_DEPTH).zip(self.known(b, ARITHMETIC_DEPTH));
                sides.map_or(Vec::new(), |(a, b)| {
                    vec![Fact::Equals(a.clone(), b.clone(), test), Fact::Equals(b, a, test)]
                })
            }
            _ => Vec::new(),
        }
    }
}

/// What holds whichever of the two gives the result.
fn either(a: Facts, b: Facts) -> Facts {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.into_iter().filter(|fact| b.contains(fact)).collect()),
        (only, None) | (None, only) => only,
    }
}
