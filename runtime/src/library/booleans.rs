//! Booleans.

use crate::primitive::primitives;
use crate::raise::{Raise, Result};
use crate::value::{Value, View};

primitives!(
    /// Whether `value` is `#t` or `#f`.
    #[scheme("boolean?", Pure, Top)]
    #[inline]
    fn is_boolean(value: &Value) -> bool {
        !value.is_true() || value.is(&Value::TRUE)
    }

    /// Whether two booleans are the same.
    #[scheme("boolean=?", Pure)]
    fn same_boolean(a: &Value, b: &Value) -> Result<bool> {
        match [a, b].into_iter().find(|value| !matches!(value.view(), View::Bool(_))) {
            Some(other) => Err(Raise::contract("boolean?", other)),
            None => Ok(a.is(b)),
        }
    }

    /// Whether `value` is `#f`.
    #[scheme("not" | "false?", Pure, Top)]
    fn not(value: &Value) -> Result<bool> {
        Ok(!value.as_test()?)
    }

    /// Whichever of `a` and `b` is not `#f`, if just one of them is; otherwise `#f`.
    #[scheme("xor", Pure, Top)]
    fn xor(a: &Value, b: &Value) -> Result {
        Ok(match (a.as_test()?, b.as_test()?) {
            (true, true) => Value::FALSE,
            (true, false) => a.clone(),
            (false, _) => b.clone(),
        })
    }
);
