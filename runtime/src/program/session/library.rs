//! The library as an entry sees it: the usual one, and the primitives that reach the session's cells.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::last;
pub use crate::library::*;
use crate::ops::{read_cell, write_cell};
use crate::primitive::{Procedure, Rest, primitives};
use crate::procedure::{Code, tail_call};
use crate::raise::{Fault, Raise, Result};
use crate::value::{Symbol, Value, note_change};

thread_local! {
    /// The value of each variable that has one, by its number.
    static CELLS: RefCell<FxHashMap<usize, Value>> = RefCell::default();
    /// The procedure of each published definition, by its number.
    static PUBLISHED: RefCell<FxHashMap<usize, Value>> = RefCell::default();
}

primitives!(
    /// The value of the variable `name`, which is in this cell.
    #[scheme("#%cell-ref", Pure)]
    fn cell_ref(cell: usize, name: &Symbol) -> Result {
        content(cell).ok_or_else(|| {
            let problem = "undefined;\n cannot reference an identifier before its definition";
            Raise::message(Fault::Variable, format_args!("{}: {problem}", name.0))
        })
    }

    /// Puts `value` in a cell, and returns it.
    #[scheme("#%cell-set!", Changes(Boxes))]
    fn cell_set(cell: usize, value: &Value) -> Value {
        note_change();
        fill(cell, value.clone())
    }

    /// What a cell holds. If it is empty, it first gets the result of `thunk`.
    #[scheme("#%cell-once", Impure)]
    fn cell_once(cell: usize, thunk: Procedure) -> Result {
        content(cell).map_or_else(|| Ok(fill(cell, thunk.call(&[])?)), Ok)
    }

    /// The one procedure that stands for a definition. From now on it calls `latest`.
    #[scheme("#%publish", Impure)]
    fn publish(definition: usize, latest: &Value) -> Value {
        PUBLISHED.with_borrow_mut(|published| {
            let procedure = published.entry(definition).or_insert_with(|| stand_in(latest));
            write_cell(&procedure.as_procedure().expect("it is a stand-in").fields()[0], latest.clone());
            procedure.clone()
        })
    }

    /// Prints the results of a top-level expression, and remembers a ranking among them.
    #[scheme("#%show-results", Impure)]
    fn show_results(results: &Value) -> Result<()> {
        rankings::print_results(&[results])?;
        results.results().iter().filter(|result| result.is_ranking()).for_each(last::remember);
        Ok(())
    }

    /// False, although no analysis can tell. It may keep its operands.
    #[scheme("#%elsewhere", Impure)]
    fn elsewhere(_kept: Rest) -> bool {
        false
    }
);

/// What a cell holds, for code that is judged by what it can reach.
pub fn cell_content(cell: usize) -> Value {
    content(cell).unwrap_or(Value::UNDEFINED)
}

/// The values of all variables.
pub(super) fn cell_contents() -> Vec<Value> {
    CELLS.with_borrow(|cells| cells.values().cloned().collect())
}

fn content(cell: usize) -> Option<Value> {
    CELLS.with_borrow(|cells| cells.get(&cell).cloned())
}

fn fill(cell: usize, value: Value) -> Value {
    let _old = CELLS.with_borrow_mut(|cells| cells.insert(cell, value.clone()));
    value
}

/// A procedure that looks like `model`, and calls what the cell that it captures holds.
fn stand_in(model: &Value) -> Value {
    let model = model.as_procedure().expect("only functions are published");
    let code = Code {
        entry: |captured, arguments| tail_call(&read_cell(&captured[0]), arguments),
        tail_calls: true,
        rebuilt: false,
        ..***model
    };
    // Like the code that an entry brings, it lasts as long as the session.
    Value::procedure(Box::leak(Box::new(code)), [crate::ops::cell(Value::VOID)])
}
