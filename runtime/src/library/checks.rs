//! Running, counting and reporting the checks of `rackunit`.
//!
//! A test is a `test-case`, or a check outside any. A check that fails raises an `exn:test:check`
//! with the details. The outermost check around it reports that, and leaves its test case.

use std::cell::{Cell, RefCell};

use super::control::{catchable, message_of, with_escape};
use super::exceptions::{exception, message_in};
use super::ports::{write_error, write_output};
use crate::heap::prepare_thread;
use crate::primitive::{Procedure, Rest, primitives};
use crate::procedure;
use crate::raise::{Cause, Raise, Result};
use crate::value::Value;

const FAILURE: &str = "exn:test:check";
const RULE: &str = "--------------------";

/// How many tests have ended in each way.
#[derive(Clone, Copy, Default)]
struct Tally {
    successes: usize,
    failures: usize,
    errors: usize,
}

/// A suite or a test case that is running.
struct Group {
    name: Value,
    /// For a test case, the continuation that leaves it.
    leave: Option<Value>,
}

thread_local! {
    static TALLY: Cell<Tally> = Cell::default();
    static GROUPS: RefCell<Vec<Group>> = const { RefCell::new(Vec::new()) };
    static CHECKING: Cell<bool> = const { Cell::new(false) };
}

fn count(outcome: impl FnOnce(&mut Tally) -> &mut usize) {
    let mut tally = TALLY.get();
    *outcome(&mut tally) += 1;
    TALLY.set(tally);
}

fn within(group: Group, body: Procedure) -> Result {
    prepare_thread();
    GROUPS.with_borrow_mut(|groups| groups.push(group));
    let outcome = body.call(&[]);
    GROUPS.with_borrow_mut(Vec::pop);
    outcome
}

fn line(label: &str, text: impl std::fmt::Display) -> String {
    format!("{:<12}{text}\n", format!("{label}:"))
}

/// The line for an optional text, which is `#f` if there is none.
fn optional_line(label: &str, text: &Value) -> String {
    if text.is_true() { line(label, text) } else { String::new() }
}

/// Counts and reports what ended a test, unless that is an escape or an exit.
fn report(raise: Raise, test: &Value, check: &Value, place: &Value) -> Result<()> {
    let Some(raised) = catchable(&raise) else { return Err(raise) };
    let (verdict, details) = if let Some(details) = message_in(&raised, FAILURE) {
        count(|tally| &mut tally.failures);
        ("FAILURE", details.to_string())
    } else {
        count(|tally| &mut tally.errors);
        ("ERROR", format!("\n{}\n", message_of(&raised)))
    };
    let mut names =
        GROUPS.with_borrow(|groups| groups.iter().map(|group| group.name.clone()).collect::<Vec<_>>());
    names.push(test.clone());
    let path: Vec<_> = names.iter().filter(|name| name.is_true()).map(Value::to_string).collect();
    let title = if path.is_empty() { String::new() } else { path.join(" > ") + "\n" };
    let raised_at = raise.place().map(|at| format!("{}:{}:{}", at.source.path, at.line, at.column).into());
    let place = if place.is_true() { place.clone() } else { raised_at.unwrap_or(Value::FALSE) };
    let (name, place) = (optional_line("name", check), optional_line("location", &place));
    write_error(&format!("{RULE}\n{title}{verdict}\n{name}{place}{details}{RULE}\n"))
}

fn failure(details: &str) -> Raise {
    Raise::new(Cause::Raised(exception(FAILURE, details)))
}

primitives!(
    /// Fails unless `holds`, with an optional message, and with labels and the values to show by them.
    #[scheme("#%verify", Pure)]
    fn verify(holds: bool, message: &Value, fields: Rest) -> Result<()> {
        if holds {
            return Ok(());
        }
        let fields =
            fields.as_chunks().0.iter().map(|[label, value]| line(&label.to_string(), format!("{value:?}")));
        Err(failure(&(optional_line("message", message) + &fields.collect::<String>())))
    }

    /// Runs the body of a user's check, and adds its operands and its message to a failure.
    #[scheme("#%explaining", Pure)]
    fn explaining(body: Procedure, message: &Value, operands: &Value) -> Result {
        body.call(&[]).map_err(|raise| {
            let Some(details) = catchable(&raise).and_then(|raised| message_in(&raised, FAILURE).cloned())
            else {
                return raise;
            };
            failure(&format!(
                "{}{}{details}",
                line("params", format!("{operands:?}")),
                optional_line("message", message)
            ))
        })
    }

    /// Runs the check `name`, which stands at `place` if that is not `#f`.
    #[scheme("#%check", Impure)]
    fn check(name: &Value, place: &Value, body: Procedure) -> Result<()> {
        let nested = CHECKING.replace(true);
        let outcome = body.call(&[]).map(drop);
        CHECKING.set(nested);
        if nested {
            return outcome;
        }
        let leave = GROUPS.with_borrow(|groups| groups.last()?.leave.clone());
        match (outcome, leave) {
            (Ok(()), None) => count(|tally| &mut tally.successes),
            (Ok(()), Some(_)) => {}
            (Err(raise), leave) => {
                report(raise, &Value::FALSE, name, place)?;
                leave.map(|leave| procedure::call(&leave, &[&Value::FALSE])).transpose()?;
            }
        }
        Ok(())
    }

    /// Runs a test case, whose body returns void.
    #[scheme("#%test-case", Impure)]
    fn test_case(name: &Value, place: &Value, body: Procedure) -> Result<()> {
        match with_escape(|leave| within(Group { name: name.clone(), leave: Some(leave.clone()) }, body)) {
            Ok(finished) if finished.is_true() => count(|tally| &mut tally.successes),
            Ok(_) => {}
            Err(raise) => report(raise, name, &Value::FALSE, place)?,
        }
        Ok(())
    }

    /// Runs the body of a suite.
    #[scheme("#%test-group", Impure)]
    fn test_group(name: &Value, body: Procedure) -> Result {
        within(Group { name: name.clone(), leave: None }, body)
    }

    /// Runs tests, says how they ended unless `quiet`, and returns how many did not pass.
    #[scheme("#%summarise-tests", Impure)]
    fn summarise_tests(tests: Procedure, quiet: bool) -> Result<usize> {
        let before = TALLY.get();
        tests.call(&[])?;
        let after = TALLY.get();
        let successes = after.successes - before.successes;
        let (failures, errors) = (after.failures - before.failures, after.errors - before.errors);
        if !quiet {
            let all = successes + failures + errors;
            let write = if all == successes { write_output } else { write_error };
            write(&format!(
                "{successes} success(es) {failures} failure(s) {errors} error(s) {all} test(s) run\n"
            ))?;
        }
        Ok(failures + errors)
    }

    /// Says how many tests have run, and exits with status 1 if one did not pass.
    #[scheme("#%finish-tests", Impure)]
    fn finish_tests() -> Result<()> {
        let Tally { successes, failures, errors } = TALLY.get();
        match (successes, failures + errors) {
            (1, 0) => write_output("1 test passed\n"),
            (passed, 0) => write_output(&format!("{passed} tests passed\n")),
            (passed, failed) => {
                write_error(&format!("{failed}/{} test failures\n", passed + failed))?;
                Err(Raise::new(Cause::Exit(1)))
            }
        }
    }
);
