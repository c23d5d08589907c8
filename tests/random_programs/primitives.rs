//! The primitives that the grammars of models use, for the arguments that they give them.

use std::rc::Rc;

use crate::scheme::{Outcome, apply, failed, holds, is_true};
use crate::value::Unique;
use crate::value::Value::{self, Bool, Int, Null, Pair, Rec, Table, Vector};

/// What stands for a loop without end, or an error that may be skipped. No question may reach one.
pub const UNFORESEEABLE: &str = "unforeseeable";

pub fn call(name: &str, arguments: &[Value]) -> Outcome {
    let ints = || arguments.iter().map(Value::int);
    let or_false = |found: Option<Value>| found.unwrap_or(Bool(false));
    Ok(match (name, arguments) {
        ("+", _) => Int(ints().sum()),
        ("*", _) => Int(ints().product()),
        ("-", [Int(a), Int(b)]) => Int(a - b),
        ("/", [Int(a), Int(b)]) => (*a as f64 / *b as f64).into(),
        // A probability stays a power, which no float may be able to hold.
        ("expt", _) => Value::list(arguments.to_vec()),
        ("min", _) => Int(ints().min().expect("there is an argument")),
        ("max", _) => Int(ints().max().expect("there is an argument")),
        ("abs", [Int(a)]) => Int(a.abs()),
        ("bitwise-xor", [Int(a), Int(b)]) => Int(a ^ b),
        ("modulo", [Int(a), Int(b)]) => Int(a.rem_euclid(*b)),
        ("quotient", [Int(a), Int(b)]) => Int(a.checked_div(*b).ok_or_else(failed)?),
        ("<", [Int(a), Int(b)]) => Bool(a < b),
        ("even?", [Int(a)]) => Bool(a % 2 == 0),
        ("zero?", [a]) => Bool(*a == Int(0)),
        ("integer?", [a]) => Bool(matches!(a, Int(_))),
        ("eq?", [Vector(a), Vector(b)]) => Bool(Rc::ptr_eq(a, b)),
        ("eq?", [Rec(a), Rec(b)]) => Bool(Rc::ptr_eq(a, b)),
        ("=" | "eq?" | "eqv?" | "equal?", [a, b]) => Bool(a == b),
        ("not", [a]) => Bool(!is_true(a.clone())?),
        ("raise", [value]) => return Err(value.clone()),
        ("escape", [value]) => return Err(Value::cons(Value::symbol(name), value.clone())),
        ("spin" | "misstep", _) => return Err(Value::symbol(UNFORESEEABLE)),
        ("error", _) => return Err(failed()),
        ("apply", [procedure, list]) => apply(procedure, &list.items())?,

        ("null?", [a]) => Bool(*a == Null),
        ("pair?", [a]) => Bool(a.halves().is_some()),
        ("cons", [a, b]) => Value::cons(a.clone(), b.clone()),
        ("rec", [a, b]) => Rec(Rc::new((a.clone(), b.clone()))),
        ("car", [Pair(parts)]) | ("rec-at", [Rec(parts)]) => parts.0.clone(),
        ("cdr", [Pair(parts)]) | ("rec-log", [Rec(parts)]) => parts.1.clone(),
        ("list" | "values", _) => Value::list(arguments.to_vec()),
        ("range", [Int(end)]) => Value::list((0..*end).map(Int)),
        ("length" | "vector-length", [list]) => Int(list.items().len() as i64),
        ("last", [list]) => list.items().pop().ok_or_else(failed)?,
        ("list-ref" | "vector-ref", [list, Int(at)]) => {
            list.items().get(*at as usize).ok_or_else(failed)?.clone()
        }
        ("list-set", [list, Int(at), value]) => edited(list, |items| items[*at as usize] = value.clone()),
        ("take", [list, Int(count)]) => edited(list, |items| items.truncate(*count as usize)),
        ("reverse", [list]) => edited(list, |items| items.reverse()),
        ("append", [a, b]) => edited(a, |items| items.extend(b.items())),
        ("sort", [list, _]) => edited(list, |items| items.sort()),
        ("remove*", [banned, list]) => {
            edited(list, |items| items.retain(|item| !banned.items().contains(item)))
        }
        ("remove-duplicates", [list]) => {
            let items = list.items();
            Value::list(
                (0..items.len()).filter(|&at| !items[..at].contains(&items[at])).map(|at| items[at].clone()),
            )
        }
        ("index-of", [list, wanted]) => or_false(position(list, wanted).map(|at| Int(at as i64))),
        ("member" | "memv", [wanted, list]) => {
            or_false(position(list, wanted).map(|at| Value::list(list.items().split_off(at))))
        }
        ("assoc" | "assv" | "assq", [key, pairs]) => or_false(entry(pairs, key)),
        ("map", [procedure, list]) => Value::list(
            list.items().into_iter().map(|item| apply(procedure, &[item])).collect::<Outcome<Vec<_>>>()?,
        ),
        ("foldl", [procedure, start, list]) => list
            .items()
            .into_iter()
            .try_fold(start.clone(), |so_far, item| apply(procedure, &[item, so_far]))?,
        ("filter", [test, list]) => Value::list(passing(test, list)?),
        ("count", [test, list]) => Int(passing(test, list)?.len() as i64),
        ("andmap", [test, list]) => Bool(passing(test, list)? == list.items()),
        ("ormap", [test, list]) => Bool(!passing(test, list)?.is_empty()),

        ("vector", _) => Vector(arguments.into()),
        ("list->vector", [list]) => Vector(list.items().into()),
        ("vector->list", [vector]) => Value::list(vector.items()),
        ("vector-append", [a, b]) => Vector([a.items(), b.items()].concat().into()),
        ("vector-with", _) => Vector(call("list-set", arguments)?.items().into()),

        ("hash" | "hasheqv", []) => Table(Null.into()),
        ("hash-set", [Table(pairs), key, value]) => Table(Rc::new(edited(pairs, |pairs| {
            pairs.retain(|pair| !has_key(pair, key));
            pairs.push(Value::cons(key.clone(), value.clone()));
            pairs.sort();
        }))),
        ("hash-ref", [Table(pairs), key, default @ ..]) => match entry(pairs, key) {
            Some(pair) => call("cdr", &[pair])?,
            None => default.first().ok_or_else(failed)?.clone(),
        },
        ("hash-update", [table, key, change, default]) => {
            let old = call("hash-ref", &[table.clone(), key.clone(), default.clone()])?;
            call("hash-set", &[table.clone(), key.clone(), apply(change, &[old])?])?
        }
        ("hash-has-key?", [Table(pairs), key]) => Bool(entry(pairs, key).is_some()),
        ("hash-count", [Table(pairs)]) => Int(pairs.items().len() as i64),
        ("hash-values", [Table(pairs)]) => call("map", &[Value::symbol("cdr"), (**pairs).clone()])?,

        ("box", [content]) => Value::Box(Unique::new(content.clone().into())),
        ("unbox", [Value::Box(cell)]) => cell.borrow().clone(),
        ("set-box!", [Value::Box(cell), content]) => cell.replace(content.clone()),
        // Only data that no model reads is changed by these.
        ("vector-set!" | "hash-set!" | "make-hash" | "void", _) => Null,
        _ => panic!("the grammar made the call {}", Value::form(name, arguments.to_vec())),
    })
}

fn edited(list: &Value, edit: impl FnOnce(&mut Vec<Value>)) -> Value {
    let mut items = list.items();
    edit(&mut items);
    Value::list(items)
}

fn position(list: &Value, wanted: &Value) -> Option<usize> {
    list.items().iter().position(|item| item == wanted)
}

fn has_key(pair: &Value, key: &Value) -> bool {
    pair.halves().is_some_and(|(own, _)| own == key)
}

fn entry(pairs: &Value, key: &Value) -> Option<Value> {
    pairs.items().into_iter().find(|pair| has_key(pair, key))
}

fn passing(test: &Value, list: &Value) -> Outcome<Vec<Value>> {
    let kept = |item| holds(test, &item).map(|passes| passes.then_some(item)).transpose();
    list.items().into_iter().filter_map(kept).collect()
}
