//! What a ranking is, by brute force: each is worked out whole, from its formula.

#![allow(clippy::mutable_key_type, reason = "what is mutable in a value is ordered by its address")]

use std::collections::{BTreeMap, BTreeSet};

use crate::scheme::{Env, Value, apply, eval, read};

/// The forms that make rankings. The last two are the bodies of `mem` and of a function that calls
/// itself in a cycle.
pub const FORMS: &[&str] = &[
    "!",
    "failure",
    "nrm",
    "nrm/exc",
    "either",
    "either/or",
    "either-of",
    "surprise",
    "dist",
    "$",
    "rlet",
    "rlet*",
    "rmap",
    "rfold",
    "observe",
    "observe-r",
    "observe-e",
    "cut",
    "limit",
    "call-mem",
    "call-cyclic",
];

/// How many rows one program may make, in all.
const FUEL: usize = 30_000;

/// A function and its argument.
type Call = (Value, Value);
type World = BTreeMap<Call, Value>;
/// The rank of each possible value, with its world.
type Rows = BTreeMap<(Value, World), i64>;

/// The work on one program. It gives `None` for what is too large, or is left open by the language.
#[derive(Default)]
pub struct Reading {
    /// How many rows it has made.
    pub work: usize,
    /// For each cyclic call under way, the rows found so far.
    guesses: BTreeMap<(Call, World), Rows>,
}

impl Reading {
    /// Each value once, least surprising first, and not normalised.
    pub fn ask(&mut self, form: &Value, env: &Env) -> Option<Vec<(i64, Value)>> {
        let rows = self.rows(&eval(form, env), &World::new())?;
        let values = least(rows.into_iter().map(|((value, _), rank)| ((value, World::new()), rank)));
        let mut rows: Vec<_> = values.into_iter().map(|((value, _), rank)| (rank, value)).collect();
        rows.sort();
        Some(rows)
    }

    /// The rows of a ranking, or of a plain value, over the extensions of `world`.
    fn rows(&mut self, ranking: &Value, world: &World) -> Option<Rows> {
        let rows = match ranking {
            Value::Ranking(form, env) => self.formula(&form.items(), env, world)?,
            plain => truth(plain.clone(), world),
        };
        self.work += 1 + rows.len();
        (self.work <= FUEL).then_some(rows)
    }

    fn formula(&mut self, form: &[Value], env: &Env, world: &World) -> Option<Rows> {
        let value = |form: &Value| eval(form, env);
        let mut rows = |form: &Value| self.rows(&value(form), world);
        let choice = |a: Rows, rank: i64, b: Rows| least(a.into_iter().chain(shifted(b, rank)));
        Some(match (form[0].name(), &form[1..]) {
            ("!", [x]) => truth(value(x), world),
            ("failure", []) => Rows::new(),
            ("nrm", [a, _, b]) => choice(rows(a)?, 1, rows(b)?),
            ("nrm", [a, _, r, b]) => choice(rows(a)?, value(r).int(), rows(b)?),
            ("nrm/exc", [a, b, r]) => normalised(choice(rows(a)?, value(r).int(), rows(b)?)),
            ("either" | "either/or", arms) => {
                let mut arms = arms.iter().filter(|arm| arm.name() != "or");
                arms.try_fold(Rows::new(), |all, arm| Some(choice(all, 0, rows(arm)?)))?
            }
            // Each arm is ((expt 1/10 power) ranking).
            ("dist", arms) => arms.iter().map(Value::items).try_fold(Rows::new(), |all, arm| {
                Some(choice(all, 1000 * value(&arm[0].items()[2]).int(), rows(&arm[1])?))
            })?,
            ("either-of", [list]) => least(value(list).items().into_iter().flat_map(|x| truth(x, world))),
            ("surprise", [r, a]) => shifted(rows(a)?, value(r).int()),
            ("observe", [p, a]) => normalised(split(rows(a)?, &value(p)).0),
            ("observe-r", [r, p, a]) => {
                let (yes, no) = split(rows(a)?, &value(p));
                normalised(choice(normalised(yes), value(r).int(), normalised(no)))
            }
            ("observe-e", [r, p, a]) => match split(rows(a)?, &value(p)) {
                (yes, _) if yes.is_empty() => yes,
                (yes, no) => normalised(choice(yes, value(r).int(), no)),
            },
            ("cut", [r, a]) => {
                normalised(rows(a)?).into_iter().filter(|row| row.1 <= value(r).int()).collect()
            }
            ("limit", [count, a]) => first(normalised(rows(a)?), value(count).int() as usize)?,
            ("$", operands) => {
                let calls = self.product(operands.iter().map(value), world)?;
                self.then(calls, |call| apply(&call.items()[0], &call.items()[1..]))?
            }
            ("rlet", [bindings, body]) => {
                let bindings: Vec<_> = bindings.items().iter().map(Value::items).collect();
                let values = self.product(bindings.iter().map(|binding| value(&binding[1])), world)?;
                self.then(values, |values| {
                    let mut bound = bindings.iter().zip(values.items());
                    let env = bound.try_fold(env.clone(), |env, (binding, x)| env.matching(&binding[0], &x));
                    env.map_or_else(|| eval(&read("(failure)")[0], &Env::default()), |env| eval(body, &env))
                })?
            }
            ("rlet*", [bindings, body]) => rows(&nested(&bindings.items(), body))?,
            ("rmap", [f, list]) => {
                self.product(value(list).items().into_iter().map(|x| apply(&value(f), &[x])), world)?
            }
            ("rfold", [f, initial, list]) => {
                let (f, initial) = (value(f), rows(initial)?);
                let step = |so_far, x: Value| self.then(so_far, |so_far| apply(&f, &[x.clone(), so_far]));
                value(list).items().into_iter().try_fold(initial, step)?
            }
            ("call-mem", [f, x]) => self.recall((value(f), value(x)), world)?,
            ("call-cyclic", [f, x]) => self.fixed_point((value(f), value(x)), world)?,
            _ => panic!("the grammar made the form {}", Value::list(form.to_vec())),
        })
    }

    /// The least sum of the rank of a value of `rows` and a rank in what `next` makes of it.
    fn then(&mut self, rows: Rows, next: impl Fn(Value) -> Value) -> Option<Rows> {
        let mut all = Vec::new();
        for ((value, world), rank) in rows {
            all.extend(shifted(self.rows(&next(value), &world)?, rank));
        }
        Some(least(all))
    }

    /// The lists of one value from each ranking, with the world threaded from left to right.
    fn product(&mut self, rankings: impl Iterator<Item = Value>, world: &World) -> Option<Rows> {
        let mut lists = truth(Value::Null, world);
        for ranking in rankings {
            let mut longer = Vec::new();
            for ((list, world), rank) in lists {
                for ((last, world), rank) in shifted(self.rows(&ranking, &world)?, rank) {
                    longer.push(((Value::list([list.items(), vec![last]].concat()), world), rank));
                }
            }
            lists = least(longer);
        }
        Some(lists)
    }

    fn recall(&mut self, call: Call, world: &World) -> Option<Rows> {
        if let Some(value) = world.get(&call) {
            return Some(truth(value.clone(), world));
        }
        let prior = self.rows(&result(&call), world)?;
        Some(least(prior.into_iter().map(|((value, mut world), rank)| {
            world.insert(call.clone(), value.clone());
            ((value, world), rank)
        })))
    }

    /// Starts from the empty ranking, and applies the function until nothing changes.
    fn fixed_point(&mut self, call: Call, world: &World) -> Option<Rows> {
        let (body, key) = (result(&call), (call, world.clone()));
        if let Some(guess) = self.guesses.get(&key) {
            return Some(guess.clone());
        }
        let mut guess = Rows::new();
        loop {
            self.guesses.insert(key.clone(), guess.clone());
            let better = self.rows(&body, world)?;
            if better == guess {
                return self.guesses.remove(&key);
            }
            guess = better;
        }
    }
}

/// `rlet*`, as nested `rlet`s and `if`s.
fn nested(bindings: &[Value], body: &Value) -> Value {
    let form = |name, parts: Vec<Value>| Value::cons(Value::symbol(name), Value::list(parts));
    match bindings {
        [] => body.clone(),
        [when, test, rest @ ..] if when.name() == "#:when" => {
            form("if", vec![test.clone(), nested(rest, body), form("failure", Vec::new())])
        }
        [binding, rest @ ..] => form("rlet", vec![Value::list([binding.clone()]), nested(rest, body)]),
    }
}

fn result((function, argument): &Call) -> Value {
    apply(function, std::slice::from_ref(argument))
}

pub fn holds(test: &Value, value: &Value) -> bool {
    apply(test, std::slice::from_ref(value)).is_true()
}

fn truth(value: Value, world: &World) -> Rows {
    Rows::from([((value, world.clone()), 0)])
}

fn least(rows: impl IntoIterator<Item = ((Value, World), i64)>) -> Rows {
    let mut result = Rows::new();
    for (key, rank) in rows {
        result.entry(key).and_modify(|least| *least = rank.min(*least)).or_insert(rank);
    }
    result
}

fn shifted(mut rows: Rows, by: i64) -> Rows {
    rows.values_mut().for_each(|rank| *rank += by);
    rows
}

fn normalised(rows: Rows) -> Rows {
    let least = rows.values().copied().min().unwrap_or(0);
    shifted(rows, -least)
}

/// The rows of the first `count` values. It is left open which of a tie these are, whether two closures
/// are one value, and in which of its worlds a value has come by the time that the last one does.
fn first(rows: Rows, count: usize) -> Option<Rows> {
    let values: BTreeSet<_> = rows.keys().map(|(value, _)| value).collect();
    if values.iter().any(|value| matches!(value, Value::Closure(..))) {
        return None;
    }
    if values.len() < count {
        return Some(rows);
    }
    let mut ranks: Vec<_> = rows.values().copied().collect();
    ranks.sort();
    let (kept, rest): (Rows, Rows) = rows.into_iter().partition(|row| row.1 <= ranks[count - 1]);
    let values: BTreeSet<_> = kept.keys().map(|(value, _)| value).collect();
    let is_settled =
        kept.len() == count && values.len() == count && rest.keys().all(|(value, _)| !values.contains(value));
    is_settled.then_some(kept)
}

/// The rows that pass the test, and those that do not.
fn split(rows: Rows, test: &Value) -> (Rows, Rows) {
    rows.into_iter().partition(|((value, _), _)| holds(test, value))
}
