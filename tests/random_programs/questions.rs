//! What a program should print: the answers to its questions, from the rows that brute force finds.

use std::collections::BTreeMap;

use crate::answers::Answer;
use crate::formulas::{Reading, passing};
use crate::primitives::UNFORESEEABLE;
use crate::rows::Semiring::{self, Ranks, Sums};
use crate::rows::{self, Rows, are_tied, weight};
use crate::scheme::{Outcome, declare, eval, failed};
use crate::value::{Env, Value, read};

/// Each way in which a question may end. Of several errors, any one may be met first.
type Endings = Vec<Outcome<Answer>>;

/// The answers of the program and how many rows they took, or `None` if brute force cannot tell.
pub fn answers(program: &str) -> Option<(Vec<Answer>, usize)> {
    let (forms, mut reading, mut answers) = (read(program), Reading::default(), Vec::new());
    let env = declare(&forms, &Env::default());
    for form in forms {
        match &form.items()[..] {
            [show, question] if matches!(show.name(), "writeln" | "write-or-catch") => {
                let catches = show.name() == "write-or-catch";
                let printed = |ending: Outcome<Answer>| {
                    let is_caught = |raised: &Value| catches && raised.name() != UNFORESEEABLE;
                    ending.map_or_else(|raised| is_caught(&raised).then(|| Answer::exactly(&raised)), Some)
                };
                let endings = endings(&mut reading, question, &env)?;
                answers.push(Answer::AnyOf(endings.into_iter().map(printed).collect::<Option<_>>()?));
            }
            _ => drop(eval(&form, &env).ok()?),
        }
    }
    Some((answers, reading.work))
}

fn endings(reading: &mut Reading, question: &Value, env: &Env) -> Option<Endings> {
    let items = question.items();
    let Some((name, operands)) = items.split_first() else {
        // A count of runs. How many worlds the search tells apart is its own affair.
        return (!reading.has_worlds).then(|| vec![eval(question, env).map(|count| Answer::exactly(&count))]);
    };
    if let ("let/ec", [escape, body]) = (name.name(), operands) {
        let landed = |raised: Value| match raised.halves() {
            Some((mark, value)) if mark.name() == "escape" => Ok(Answer::exactly(value)),
            _ => Err(raised),
        };
        let endings = endings(reading, body, &env.with(escape, Value::symbol("escape")))?;
        return Some(endings.into_iter().map(|ending| ending.or_else(landed)).collect());
    }
    // Asked about directly, a `limit` may cut through a tie.
    if let ("rf->assoc", [ranking]) = (name.name(), operands)
        && let [form, count, prior] = &ranking.items()[..]
        && form.name() == "limit"
    {
        return endings(reading, &Value::form("first-rows", [count.clone(), prior.clone()]), env);
    }
    let (ranking, operands) = operands.split_last().expect("a question has a ranking");
    let operands: Vec<_> = operands.iter().map(|operand| eval(operand, env).ok()).collect::<Option<_>>()?;
    let is_sum =
        matches!(name.name(), "posterior" | "probability" | "expectation" | "log-likelihood" | "marginals");
    let semiring = if is_sum { Sums } else { Ranks };
    let rows = reading.ask(semiring, eval(ranking, env))?;
    let (total, rows) = (semiring.total(&rows), semiring.normalised(rows));
    let all = f64::INFINITY;
    // The answer, and the rank at which the search for it ends.
    let (answer, end) = match (name.name(), &operands[..]) {
        ("rf->assoc" | "saved-rows" | "posterior", []) => (Ok(listing(semiring, &rows)), all),
        ("best-rows", []) => {
            let best = rows::up_to(rows, 0.0)?;
            return Some(unless_raised(Ok(listing(semiring, &best)), &best, all));
        }
        // `pr-first` explains a failure, at length.
        ("printed-rows", _) if total.is_infinite() => return None,
        ("first-rows" | "printed-rows", [count]) => {
            let mut ranks: Vec<_> = rows::values(&rows).map(|(_, rank)| rank).collect();
            ranks.sort_by(f64::total_cmp);
            let count = count.int() as usize;
            (Ok(Answer::Rows(costs(&rows), count)), ranks.get(count - 1).copied().unwrap_or(all))
        }
        ("least-rank", []) => (Ok(Answer::Rank(total)), if total.is_finite() { 0.0 } else { all }),
        ("rank-of", [test]) => {
            let rank = Ranks.total(&passing(&rows, test, true).collect());
            (Ok(Answer::Rank(rank)), rank)
        }
        ("probability" | "expectation", _) if total.is_infinite() => (Err(failed()), all),
        ("probability", [test]) => {
            (Ok(Answer::Real(weight(Sums.total(&passing(&rows, test, true).collect())))), all)
        }
        ("expectation", []) => {
            (Ok(Answer::Real(rows::values(&rows).map(|(x, cost)| x.int() as f64 * weight(cost)).sum())), all)
        }
        ("log-likelihood", []) => (Ok(Answer::Real(-total / 1000.0 * 10f64.ln())), all),
        ("marginals" | "marginal-ranks", []) => (marginals(semiring, &rows), all),
        _ => panic!("the grammar made the question {question}"),
    };
    Some(unless_raised(answer, &rows, end))
}

/// The errors that a search up to the rank `end` may meet, and the answer unless it must meet one.
fn unless_raised(answer: Outcome<Answer>, rows: &Rows, end: f64) -> Endings {
    let met = || rows::errors(rows).filter(|&(_, cost)| cost < end || are_tied(cost, end));
    let answer = met().all(|(_, cost)| are_tied(cost, end)).then_some(answer);
    met().map(|(raised, _)| Err(raised.clone())).chain(answer).collect()
}

fn costs(rows: &Rows) -> BTreeMap<Value, f64> {
    rows::values(rows).map(|(value, cost)| (value.clone(), cost)).collect()
}

fn listing(semiring: Semiring, rows: &Rows) -> Answer {
    match semiring {
        Ranks => Answer::Rows(costs(rows), usize::MAX),
        Sums => {
            Answer::Posterior(costs(rows).into_iter().map(|(value, cost)| (value, weight(cost))).collect())
        }
    }
}

/// The answer to one question for each position.
fn marginals(semiring: Semiring, rows: &Rows) -> Outcome<Answer> {
    let lists: Vec<_> = rows::values(rows).map(|(list, cost)| (list.items(), cost)).collect();
    let length = lists.first().map_or(0, |(list, _)| list.len());
    if lists.iter().any(|(list, _)| list.len() != length) {
        return Err(failed());
    }
    let at = |index: usize| {
        semiring
            .merged(lists.iter().map(|(list, cost)| (Ok((list[index].clone(), Default::default())), *cost)))
    };
    Ok(Answer::List((0..length).map(|index| listing(semiring, &at(index))).collect()))
}
