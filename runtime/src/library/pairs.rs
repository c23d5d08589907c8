//! Pairs, equality and multiple values: the primitives that the compiler itself builds on.

use super::lists::Few;
use crate::primitive::{Procedure, Rest, Tail, primitives};
use crate::raise::{Raise, Result};
use crate::value::{Pair, Value};

primitives!(
    /// A new pair.
    #[scheme("cons", Pure)]
    fn cons(car: &Value, cdr: &Value) -> Value {
        Value::cons(car.clone(), cdr.clone())
    }

    /// The first half of a pair.
    #[scheme("car", Pure)]
    fn car(pair: &Pair) -> Value {
        pair.car.clone()
    }

    /// The second half of a pair.
    #[scheme("cdr", Pure)]
    fn cdr(pair: &Pair) -> Value {
        pair.cdr.clone()
    }

    /// A list of the arguments.
    #[scheme("list", Pure)]
    fn list(elements: Rest) -> Value {
        Value::list(elements.iter().copied().cloned())
    }

    /// Whether `value` is a pair.
    #[scheme("pair?" | "cons?", Pure)]
    fn is_pair(value: &Value) -> bool {
        value.is_pair()
    }

    /// Whether `value` is the empty list.
    #[scheme("null?" | "empty?", Pure)]
    fn is_null(value: &Value) -> bool {
        value.is_null()
    }

    /// Whether `value` is `#f`.
    #[scheme("not" | "false?", Pure)]
    fn not(value: bool) -> bool {
        !value
    }

    /// Whichever of `a` and `b` is not `#f`, if just one of them is; otherwise `#f`.
    #[scheme("xor", Pure)]
    fn xor(a: &Value, b: &Value) -> Value {
        match (a.is_true(), b.is_true()) {
            (true, true) => Value::FALSE,
            (true, false) => a.clone(),
            (false, _) => b.clone(),
        }
    }

    /// Whether the two are the very same object.
    #[scheme("eq?", Pure)]
    fn is_eq(a: &Value, b: &Value) -> bool {
        a.is_eq(b)
    }

    /// Whether the two are the same object, or the same number of the same exactness.
    #[scheme("eqv?", Pure)]
    #[inline]
    fn is_eqv(a: &Value, b: &Value) -> bool {
        a.is_eqv(b)
    }

    /// Whether the two have the same structure and content.
    #[scheme("equal?", Pure)]
    fn is_equal(a: &Value, b: &Value) -> bool {
        a == b
    }

    /// Ignores its arguments and returns the void value.
    #[scheme("void", Pure)]
    #[inline]
    fn void(_ignored: Rest) {}

    /// Returns all of its arguments at once.
    #[scheme("values", Pure)]
    #[inline]
    fn values(results: Rest) -> Value {
        Value::values(results.iter().copied().cloned())
    }

    /// `results` itself, if it stands for `count` values.
    #[scheme("#%expect-values", Pure)]
    #[inline]
    fn expect_values(count: usize, results: &Value) -> Result {
        match results.results().len() {
            received if received == count => Ok(results.clone()),
            received => Err(Raise::result_count(count, received)),
        }
    }

    /// One of the values that `#%expect-values` has counted.
    #[scheme("#%values-ref", Pure)]
    #[inline]
    fn values_ref(results: &Value, index: usize) -> Value {
        results.results()[index].clone()
    }

    /// Calls `consumer` with the values that `producer` returns.
    #[scheme("call-with-values", Pure)]
    fn call_with_values(producer: Procedure, consumer: Procedure) -> Result<Tail> {
        let results = producer.call(&[])?;
        Ok(consumer.tail_call(&results.results().iter().collect::<Few<_>>()))
    }

    /// Calls `procedure` with the arguments, of which the last is a list of further ones.
    #[scheme("apply", Pure)]
    fn apply(procedure: Procedure, first: &Value, more: Rest) -> Result<Tail> {
        let mut arguments = Few::new();
        let mut last = first;
        more.iter().for_each(|&next| arguments.push(std::mem::replace(&mut last, next)));
        let mut elements = last.elements();
        elements.by_ref().for_each(|element| arguments.push(element));
        if !elements.rest().is_null() {
            return Err(Raise::contract("list?", last));
        }
        Ok(procedure.tail_call(&arguments))
    }
);
