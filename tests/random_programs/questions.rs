//! What a program should print: the answers to its questions, from the rows that brute force finds.

use crate::formulas::{Reading, holds};
use crate::scheme::{Env, Value, declare, eval, read};

/// The lines that the program prints and how many rows that took, or `None` if brute force cannot tell.
pub fn output(program: &str) -> Option<(Vec<String>, usize)> {
    let (forms, mut reading, mut lines) = (read(program), Reading::default(), Vec::new());
    let env = declare(&forms, &Env::default());
    for form in forms {
        let items = form.items();
        match (items[0].name(), &items[1..]) {
            ("show-rows", [ranking]) => {
                let rows = normalised(reading.ask(ranking, &env)?);
                lines.extend(rows.iter().map(|(rank, value)| format!("{rank} {value}")));
                lines.push("end".to_owned());
            }
            ("pr-first", [count, ranking]) => {
                lines.extend(table(&normalised(reading.ask(ranking, &env)?), count.int() as usize)?);
            }
            ("show", [question]) => lines.push(format!("= {}", answer(&mut reading, question, &env)?)),
            _ => drop(eval(&form, &env)),
        }
    }
    Some((lines, reading.work))
}

fn answer(reading: &mut Reading, question: &Value, env: &Env) -> Option<Value> {
    let rank =
        |row: Option<&(i64, Value)>| row.map_or_else(|| Value::symbol("+inf.0"), |row| Value::Int(row.0));
    let items = question.items();
    Some(match (items[0].name(), &items[1..]) {
        ("least-rank", [ranking]) => rank(reading.ask(ranking, env)?.first()),
        ("rank-of", [test, ranking]) => {
            let test = eval(test, env);
            rank(normalised(reading.ask(ranking, env)?).iter().find(|row| holds(&test, &row.1)))
        }
        // (map cdr (rf->assoc (limit count ranking))): which values come in a tie is left open.
        ("map", [_, pairs]) => {
            let limit = pairs.items()[1].items();
            let rows = normalised(reading.ask(&limit[2], env)?);
            Value::list(rows.iter().take(limit[1].int() as usize).map(|row| Value::Int(row.0)))
        }
        _ => panic!("the grammar made the question {question}"),
    })
}

/// What `pr-first` prints, unless it cuts through a tie or has a failure to explain.
fn table(rows: &[(i64, Value)], count: usize) -> Option<Vec<String>> {
    if rows.is_empty() || rows.get(count).is_some_and(|next| next.0 == rows[count - 1].0) {
        return None;
    }
    let mut lines = vec!["Rank  Value".to_owned(), "-".repeat(12)];
    lines.extend(rows.iter().take(count).map(|(rank, value)| format!("{rank:<5} {value}")));
    lines.push(if rows.len() < count { "Done" } else { "..." }.to_owned());
    Some(lines)
}

fn normalised(rows: Vec<(i64, Value)>) -> Vec<(i64, Value)> {
    let least = rows.first().map_or(0, |row| row.0);
    rows.into_iter().map(|(rank, value)| (rank - least, value)).collect()
}
