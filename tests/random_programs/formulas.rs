//! What a ranking is, by brute force: each is worked out whole, from its formula.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::rows::{self, Call, End, Row, Rows, Semiring, World, shifted};
use crate::scheme::{Outcome, apply, eval, holds};
use crate::value::{Env, Value, read};

/// How many rows one program may make, in all.
const FUEL: usize = 30_000;
/// A cycle is solved once no cost moves by more than this in a round.
const SETTLED: f64 = 1e-10;
/// How many values of an endless distribution are tried. The others weigh next to nothing.
const TERMS: i64 = 24;

/// A ranked form, with the variables that it sees.
pub struct Ranking {
    form: Vec<Value>,
    env: Env,
    /// It is evaluated once in each world, which shows if it has an effect.
    found: RefCell<BTreeMap<(Semiring, World), Rows>>,
}

impl Ranking {
    /// The ranking that `form` makes, if it is a ranked form. The operands that do not wait are evaluated.
    pub fn of(form: &[Value], env: &Env) -> Outcome<Option<Self>> {
        let now = |operand: &Value| Ok(eval(operand, env)?.quoted());
        let binding = |binding: &Value| match &binding.items()[..] {
            [pattern, source] => Ok(Value::list([pattern.clone(), now(source)?])),
            _ => panic!("the grammar made the binding {binding}"),
        };
        let operands = match (form[0].name(), &form[1..]) {
            ("rlet*", [bindings, body]) => return Self::of(&nested(&bindings.items(), body).items(), env),
            ("rlet", [bindings, body]) => {
                vec![
                    Value::list(bindings.items().iter().map(binding).collect::<Outcome<Vec<_>>>()?),
                    body.clone(),
                ]
            }
            (
                "failure" | "nrm" | "nrm/exc" | "either" | "either/or" | "surprise" | "dist" | "weigh",
                arms,
            ) => arms.to_vec(),
            (
                "!" | "either-of" | "flip" | "categorical" | "uniform" | "binomial" | "geometric" | "gives"
                | "$" | "rmap" | "rfold" | "observe" | "observe-r" | "observe-e" | "cut" | "limit"
                | "call-mem" | "call-cyclic",
                operands,
            ) => operands.iter().map(now).collect::<Outcome<_>>()?,
            _ => return Ok(None),
        };
        Ok(Some(Self { form: [&form[..1], &operands].concat(), env: env.clone(), found: RefCell::default() }))
    }
}

/// The work on one program. It gives `None` for what is too large, or is left open by the language.
#[derive(Default)]
pub struct Reading {
    /// How many rows it has made.
    pub work: usize,
    /// Whether it has read a world variable.
    pub has_worlds: bool,
    semiring: Semiring,
    /// Whether it has drawn from an endless distribution.
    is_endless: bool,
    /// For each cyclic call, the rows found so far.
    guesses: BTreeMap<(Call, World), Rows>,
    /// For each cyclic function under way, its latest round.
    rounds: BTreeMap<Value, Round>,
}

/// One application of a cyclic function to the guesses.
#[derive(Default)]
struct Round {
    calls: BTreeSet<(Call, World)>,
    has_moved: bool,
}

impl Reading {
    /// The rows of a question's ranking, without their worlds, and not normalised.
    pub fn ask(&mut self, semiring: Semiring, ranking: Outcome) -> Option<Rows> {
        self.semiring = semiring;
        self.guesses.clear();
        let rows = self.rows(ranking, &World::default())?;
        self.is_decidable(&rows)?;
        let forget = |end: End| end.map(|(value, _)| (value, World::default()));
        Some(semiring.merged(rows.into_iter().map(|(end, cost)| (forget(end), cost))))
    }

    /// The rows of a ranking, a plain value or an error, over the extensions of `world`.
    fn rows(&mut self, outcome: Outcome, world: &World) -> Option<Rows> {
        let rows = match outcome {
            Ok(Value::Ranking(ranking)) => self.shared(&ranking, world)?,
            plain => Rows::from([(plain.map(|value| (value, world.clone())), 0.0)]),
        };
        self.work += 1 + rows.len();
        (self.work <= FUEL).then_some(rows)
    }

    fn shared(&mut self, ranking: &Ranking, world: &World) -> Option<Rows> {
        let key = (self.semiring, world.clone());
        if let Some(rows) = ranking.found.borrow().get(&key) {
            return Some(rows.clone());
        }
        let rows = self.formula(&ranking.form, &ranking.env, world)?;
        if self.rounds.is_empty() {
            ranking.found.borrow_mut().insert(key, rows.clone());
        }
        Some(rows)
    }

    fn formula(&mut self, form: &[Value], env: &Env, world: &World) -> Option<Rows> {
        let value =
            |form: &Value| eval(form, env).unwrap_or_else(|_| panic!("the grammar made {form} raise"));
        let rank = |form: &Value| value(form).int() as f64;
        let arm = |form: &Value, cost: f64| (form.clone(), cost);
        let chance = |form: &Value| value(form).real().expect("a probability is a number");
        let drawn = |value: Value, weight: f64| (value.quoted(), rows::cost(weight));
        let arms: Vec<_> = match (form[0].name(), &form[1..]) {
            ("failure", []) => Vec::new(),
            ("!", [x]) => vec![arm(x, 0.0)],
            ("nrm", [a, _, b]) => vec![arm(a, 0.0), arm(b, 1.0)],
            ("nrm", [a, _, r, b]) | ("nrm/exc", [a, b, r]) => vec![arm(a, 0.0), arm(b, rank(r))],
            ("surprise", [r, a]) => vec![arm(a, rank(r))],
            ("either" | "either/or", arms) => {
                arms.iter().filter(|form| form.name() != "or").map(|form| arm(form, 0.0)).collect()
            }
            ("either-of", [list]) => value(list).items().into_iter().map(|x| drawn(x, 1.0)).collect(),
            ("dist", arms) => arms
                .iter()
                .map(Value::items)
                .map(|parts| arm(&parts[1], cost_of(&value(&parts[0]))))
                .collect(),
            ("weigh", [p, a]) => vec![arm(a, cost_of(&value(p)))],
            ("flip", [p]) => {
                vec![drawn(Value::Bool(true), chance(p)), drawn(Value::Bool(false), 1.0 - chance(p))]
            }
            ("categorical", [options, chances]) => {
                let pairs = value(options).items().into_iter().zip(value(chances).items());
                pairs.map(|(x, p)| (x.quoted(), cost_of(&p))).collect()
            }
            ("uniform", [list]) => {
                let items = value(list).items();
                items.iter().map(|x| drawn(x.clone(), 1.0 / items.len() as f64)).collect()
            }
            ("binomial", [trials, p]) => {
                let (n, p) = (value(trials).int() as i32, chance(p));
                let ways = |k| (0..1u32 << n).filter(|tries| tries.count_ones() as i32 == k).count() as f64;
                (0..=n)
                    .map(|k| drawn(Value::Int(k.into()), ways(k) * p.powi(k) * (1.0 - p).powi(n - k)))
                    .collect()
            }
            ("geometric", [p]) => {
                self.is_endless = true;
                (0..TERMS)
                    .map(|k| drawn(Value::Int(k), chance(p) * (1.0 - chance(p)).powi(k as i32)))
                    .collect()
            }
            ("rlet", [bindings, body]) => return self.bind(bindings, body, env, world),
            (name, operands) => {
                return self.operation(name, &operands.iter().map(value).collect::<Vec<_>>(), world);
            }
        };
        let mut all = Vec::new();
        for (arm, cost) in arms.into_iter().filter(|(_, cost)| cost.is_finite()) {
            all.extend(shifted(self.rows(eval(&arm, env), world)?, cost));
        }
        if form[0].name() == "nrm/exc" { self.normalised(all) } else { Some(self.semiring.merged(all)) }
    }

    fn bind(&mut self, bindings: &Value, body: &Value, env: &Env, world: &World) -> Option<Rows> {
        let bindings: Vec<_> = bindings.items().iter().map(Value::items).collect();
        let values = self.product(bindings.iter().map(|binding| eval(&binding[1], env)), world)?;
        self.then(values, |values| {
            let mut bound = bindings.iter().zip(values.items());
            let env = bound.try_fold(env.clone(), |env, (binding, x)| env.matching(&binding[0], &x));
            env.map_or_else(failure, |env| eval(body, &env))
        })
    }

    /// The forms whose operands are all evaluated. The last two are the bodies of `mem` and of a function
    /// that calls itself in a cycle.
    fn operation(&mut self, name: &str, operands: &[Value], world: &World) -> Option<Rows> {
        let mut rows = |ranking: &Value| self.rows(Ok(ranking.clone()), world);
        match (name, operands) {
            ("gives", [a, wanted]) => {
                let prior = rows(a)?;
                self.then(prior, |x| if x == *wanted { Ok(x) } else { failure() })
            }
            ("observe", [p, a]) => {
                let prior = rows(a)?;
                self.normalised(passing(&prior, p, true))
            }
            ("observe-r", [r, p, a]) => {
                let prior = rows(a)?;
                let (yes, no) = (passing(&prior, p, true), passing(&prior, p, false));
                let no = shifted(self.normalised(no)?, r.int() as f64);
                self.normalised(self.normalised(yes)?.into_iter().chain(no))
            }
            ("observe-e", [r, p, a]) => {
                let prior = rows(a)?;
                self.revised(&prior, r.int() as f64, p)
            }
            ("cut", [r, a]) => {
                let prior = rows(a)?;
                rows::up_to(self.normalised(prior)?, r.int() as f64)
            }
            ("limit", [count, a]) => {
                let prior = rows(a)?;
                rows::first(self.normalised(prior)?, count.int() as usize, self.has_worlds)
            }
            ("$", _) => {
                let calls = self.product(operands.iter().cloned().map(Ok), world)?;
                self.then(calls, |call| apply(&call.items()[0], &call.items()[1..]))
            }
            ("rmap", [f, list]) => self.product(list.items().into_iter().map(|x| apply(f, &[x])), world),
            ("rfold", [f, initial, list]) => {
                let initial = rows(initial)?;
                let step = |so_far, x: Value| self.then(so_far, |so_far| apply(f, &[x.clone(), so_far]));
                list.items().into_iter().try_fold(initial, step)
            }
            ("call-mem", [f, arguments]) => self.recall((f.clone(), arguments.clone()), world),
            ("call-cyclic", [f, arguments]) => self.fixed_point((f.clone(), arguments.clone()), world),
            _ => panic!("the grammar made the form {}", Value::form(name, operands.to_vec())),
        }
    }

    fn normalised(&self, rows: impl IntoIterator<Item = Row>) -> Option<Rows> {
        let rows = self.semiring.merged(rows);
        self.is_decidable(&rows)?;
        Some(self.semiring.normalised(rows))
    }

    /// Of an endless model, a search can find neither all the ranks nor that nothing is possible.
    fn is_decidable(&self, rows: &Rows) -> Option<()> {
        (!self.is_endless || self.semiring == Semiring::Sums && !rows.is_empty()).then_some(())
    }

    /// `observe-e`. It searches to the first value that passes, and at once meets the errors before that.
    fn revised(&self, prior: &Rows, strength: f64, test: &Value) -> Option<Rows> {
        let mut yes = self.semiring.merged(passing(prior, test, true));
        let first = self.semiring.total(&yes);
        if rows::errors(&yes).any(|(_, cost)| rows::are_tied(cost, first)) {
            return None;
        }
        yes.iter_mut().filter(|(end, cost)| end.is_err() && **cost < first).for_each(|(_, cost)| *cost = 0.0);
        let no = passing(prior, test, false).filter(|_| first.is_finite());
        self.normalised(yes.into_iter().chain(no.map(|(end, cost)| (end, cost + strength))))
    }

    /// The rows of what `next` makes of each value of `rows`, at the sum of the two costs.
    fn then(&mut self, rows: Rows, next: impl Fn(Value) -> Outcome) -> Option<Rows> {
        self.extended(rows, |reading, value, world| reading.rows(next(value), world))
    }

    fn extended(
        &mut self,
        rows: Rows,
        next: impl Fn(&mut Self, Value, &World) -> Option<Rows>,
    ) -> Option<Rows> {
        let mut all = Vec::new();
        for (end, cost) in rows {
            match end {
                Ok((value, world)) => all.extend(shifted(next(self, value, &world)?, cost)),
                error => all.push((error, cost)),
            }
        }
        Some(self.semiring.merged(all))
    }

    /// The lists of one value from each ranking, with the world threaded from left to right.
    fn product(&mut self, mut rankings: impl Iterator<Item = Outcome>, world: &World) -> Option<Rows> {
        rankings.try_fold(self.rows(Ok(Value::Null), world)?, |lists, ranking| {
            self.extended(lists, |reading, list, world| {
                let longer = |(last, world)| (Value::list([list.items(), vec![last]].concat()), world);
                let rows = reading.rows(ranking.clone(), world)?;
                Some(rows.into_iter().map(|(end, cost)| (end.map(longer), cost)).collect())
            })
        })
    }

    fn recall(&mut self, call: Call, world: &World) -> Option<Rows> {
        self.has_worlds = true;
        if let Some(value) = world.get(&call) {
            return self.rows(Ok(value.clone()), world);
        }
        let settled = |(value, mut world): (Value, World)| {
            Rc::make_mut(&mut world).insert(call.clone(), value.clone());
            (value, world)
        };
        Some(
            self.rows(result(&call), world)?
                .into_iter()
                .map(|(end, cost)| (end.map(settled), cost))
                .collect(),
        )
    }

    /// Starts from the empty ranking. The outermost call of a function has rounds made until nothing moves.
    fn fixed_point(&mut self, call: Call, world: &World) -> Option<Rows> {
        if self.rounds.contains_key(&call.0) {
            return self.improved(call, world);
        }
        loop {
            self.rounds.insert(call.0.clone(), Round::default());
            let rows = self.improved(call.clone(), world)?;
            if !self.rounds.remove(&call.0)?.has_moved {
                return Some(rows);
            }
        }
    }

    /// The guess for a cyclic call, which is worked out again once in each round.
    fn improved(&mut self, call: Call, world: &World) -> Option<Rows> {
        let key = (call.clone(), world.clone());
        let guess = self.guesses.get(&key).cloned().unwrap_or_default();
        if !self.rounds.get_mut(&call.0)?.calls.insert(key.clone()) {
            return Some(guess);
        }
        let better = self.rows(result(&call), world)?;
        let is_close =
            |(end, cost): (&End, &f64)| guess.get(end).is_some_and(|old| (old - cost).abs() < SETTLED);
        self.rounds.get_mut(&call.0)?.has_moved |=
            better.len() != guess.len() || !better.iter().all(is_close);
        self.guesses.insert(key, better.clone());
        Some(better)
    }
}

/// `rlet*`, as nested `rlet`s and `if`s.
fn nested(bindings: &[Value], body: &Value) -> Value {
    match bindings {
        [] => body.clone(),
        [when, test, rest @ ..] if when.name() == "#:when" => {
            Value::form("if", [test.clone(), nested(rest, body), Value::form("failure", [])])
        }
        [binding, rest @ ..] => Value::form("rlet", [Value::list([binding.clone()]), nested(rest, body)]),
    }
}

fn failure() -> Outcome {
    eval(&read("(failure)")[0], &Env::default())
}

fn result((function, arguments): &Call) -> Outcome {
    apply(function, &arguments.items())
}

/// The cost of a probability, which is a number or else a base and a power.
fn cost_of(probability: &Value) -> f64 {
    match &probability.items()[..] {
        [base, power] => cost_of(base) * power.int() as f64,
        _ => rows::cost(probability.real().expect("a probability is a number")),
    }
}

/// The rows for whose values the test gives `verdict`, and all errors.
pub fn passing(rows: &Rows, test: &Value, verdict: bool) -> impl Iterator<Item = Row> {
    rows.iter().filter_map(move |(end, &cost)| {
        match end.as_ref().map_or(Ok(verdict), |(value, _)| holds(test, value)) {
            Ok(passes) => (passes == verdict).then(|| (end.clone(), cost)),
            Err(raised) => Some((Err(raised), cost)),
        }
    })
}
