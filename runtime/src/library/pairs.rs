//! Pairs, equality and multiple values: the primitives that the compiler itself builds on.

use super::lists::Few;
use crate::primitive::{Procedure, Rest, Tail, primitives};
use crate::raise::{Raise, Result};
use crate::value::{Equivalence, Pair, Sense, Value, View};

primitives!(
    /// A new pair.
    #[scheme("cons", Pure, Not)]
    fn cons(car: &Value, cdr: &Value) -> Value {
        Value::cons(car.clone(), cdr.clone())
    }

    /// The first half of a pair.
    #[scheme("car", Pure, Top)]
    fn car(pair: &Pair) -> Value {
        pair.car.clone()
    }

    /// The second half of a pair.
    #[scheme("cdr", Pure, Top)]
    fn cdr(pair: &Pair) -> Value {
        pair.cdr.clone()
    }

    /// A list of the arguments.
    #[scheme("list", Pure, Not)]
    fn list(elements: Rest) -> Value {
        Value::list(elements.iter().copied().cloned())
    }

    /// Whether `value` is a pair.
    #[scheme("pair?" | "cons?", Pure, Top)]
    fn is_pair(value: &Value) -> bool {
        value.is_pair()
    }

    /// Whether `value` is the empty list.
    #[scheme("null?" | "empty?", Pure, Top)]
    fn is_null(value: &Value) -> bool {
        value.is_null()
    }

    /// Whether `value` is a chain of pairs that ends in the empty list.
    #[scheme("list?", Pure, Spine)]
    #[inline]
    fn is_list(value: &Value) -> bool {
        value.is_list()
    }

    /// How many elements `list` has.
    #[scheme("length", Pure, Spine)]
    fn length(list: &Value) -> Result<usize> {
        list.length().ok_or_else(|| Raise::contract("list?", list))
    }

    /// Whether the two are the very same object.
    #[scheme("eq?", Pure, Top)]
    fn is_eq(a: &Value, b: &Value) -> bool {
        a.is_eq(b)
    }

    /// Whether the two are the same object, or the same number of the same exactness.
    #[scheme("eqv?", Pure, Top)]
    #[inline]
    fn is_eqv(a: &Value, b: &Value) -> bool {
        a.is_eqv(b)
    }

    /// Whether the two have the same structure and content.
    #[scheme("equal?", Pure)]
    fn is_equal(a: &Value, b: &Value) -> bool {
        a == b
    }

    /// An integer on which `equal?` values agree.
    #[scheme("equal-hash-code" | "equal-secondary-hash-code", Pure)]
    fn equal_hash_code(value: &Value) -> u64 {
        value.hash_in(Sense::Equal).into()
    }

    /// An integer on which `eqv?` values agree, and so `eq?` ones too.
    #[scheme("eqv-hash-code" | "eq-hash-code", Pure)]
    fn eqv_hash_code(value: &Value) -> u64 {
        Equivalence::Eqv.code(value).into()
    }

    /// Whether `value` is a string, vector, box or hash table that cannot be changed.
    #[scheme("immutable?", Pure)]
    fn is_immutable(value: &Value) -> bool {
        match value.view() {
            View::Str(string) => !string.mutable,
            View::Vector(vector) => !vector.mutable,
            View::Box(boxed) => !boxed.mutable,
            View::Table(table) => !table.is_set && !table.is_mutable(),
            _ => false,
        }
    }

    /// Ignores its arguments and returns the void value.
    #[scheme("void", Pure, Not)]
    #[inline]
    fn void(_ignored: Rest) {}

    /// Whether `value` is the void value.
    #[scheme("void?", Pure, Top)]
    #[inline]
    fn is_void(value: &Value) -> bool {
        value.is(&Value::VOID)
    }

    /// Returns all of its arguments at once.
    #[scheme("values", Pure, Not)]
    #[inline]
    fn values(results: Rest) -> Value {
        Value::values(results.iter().copied().cloned())
    }

    /// `results` itself, if it stands for `count` values.
    #[scheme("#%expect-values", Pure, Top)]
    #[inline]
    fn expect_values(count: usize, results: &Value) -> Result {
        match results.results().len() {
            received if received == count => Ok(results.clone()),
            received => Err(Raise::result_count(count, received)),
        }
    }

    /// One of the values that `#%expect-values` has counted.
    #[scheme("#%values-ref", Pure, Top)]
    #[inline]
    fn values_ref(results: &Value, index: usize) -> Value {
        results.results()[index].clone()
    }

    /// Calls `consumer` with the values that `producer` returns.
    #[scheme("call-with-values", Pure, Top Top)]
    fn call_with_values(producer: Procedure, consumer: Procedure) -> Result<Tail> {
        let results = producer.call(&[])?;
        Ok(consumer.tail_call(&results.results().iter().collect::<Few<_>>()))
    }

    /// Calls `procedure` with the arguments, of which the last is a list of further ones.
    #[scheme("apply", Pure, Top Spine)]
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
