//! `caar` to `cddddr`.

use crate::primitive::primitives;
use crate::raise::{Raise, Result};
use crate::value::{Lent, Value};

macro_rules! compositions {
    ($($function:ident $name:literal $doc:literal)*) => {
        primitives!($(
            #[doc = $doc]
            #[scheme($name, Pure, Not)]
            #[inline]
            fn $function(pair: &Value) -> Result {
                follow($name, pair).ok_or_else(|| too_shallow($name, pair))
            }
        )*);
    };
}

compositions! {
    caar "caar" "`(car (car pair))`."
    cadr "cadr" "`(car (cdr pair))`."
    cdar "cdar" "`(cdr (car pair))`."
    cddr "cddr" "`(cdr (cdr pair))`."
    caaar "caaar" "`(car (car (car pair)))`."
    caadr "caadr" "`(car (car (cdr pair)))`."
    cadar "cadar" "`(car (cdr (car pair)))`."
    caddr "caddr" "`(car (cdr (cdr pair)))`."
    cdaar "cdaar" "`(cdr (car (car pair)))`."
    cdadr "cdadr" "`(cdr (car (cdr pair)))`."
    cddar "cddar" "`(cdr (cdr (car pair)))`."
    cdddr "cdddr" "`(cdr (cdr (cdr pair)))`."
    caaaar "caaaar" "`(car (car (car (car pair))))`."
    caaadr "caaadr" "`(car (car (car (cdr pair))))`."
    caadar "caadar" "`(car (car (cdr (car pair))))`."
    caaddr "caaddr" "`(car (car (cdr (cdr pair))))`."
    cadaar "cadaar" "`(car (cdr (car (car pair))))`."
    cadadr "cadadr" "`(car (cdr (car (cdr pair))))`."
    caddar "caddar" "`(car (cdr (cdr (car pair))))`."
    cadddr "cadddr" "`(car (cdr (cdr (cdr pair))))`."
    cdaaar "cdaaar" "`(cdr (car (car (car pair))))`."
    cdaadr "cdaadr" "`(cdr (car (car (cdr pair))))`."
    cdadar "cdadar" "`(cdr (car (cdr (car pair))))`."
    cdaddr "cdaddr" "`(cdr (car (cdr (cdr pair))))`."
    cddaar "cddaar" "`(cdr (cdr (car (car pair))))`."
    cddadr "cddadr" "`(cdr (cdr (car (cdr pair))))`."
    cdddar "cdddar" "`(cdr (cdr (cdr (car pair))))`."
    cddddr "cddddr" "`(cdr (cdr (cdr (cdr pair))))`."
}

/// The letters between the `c` and the `r` of a name.
#[inline(always)]
fn path(name: &str) -> &[u8] {
    &name.as_bytes()[1..name.len() - 1]
}

#[inline(always)]
fn follow(name: &str, start: &Value) -> Option<Value> {
    let part = path(name).iter().try_rfold(start.lend(), |value, &letter| {
        value
            .pair()
            .or_else(|| value.known().pair())
            .map(|pair| if letter == b'a' { &pair.car } else { &pair.cdr }.lend())
    });
    part.map(Lent::to_value)
}

#[cold]
fn too_shallow(name: &str, given: &Value) -> Raise {
    let shape = path(name)[1..].iter().fold("pair?".to_owned(), |inner, letter| match letter {
        b'a' => format!("(cons/c {inner} any/c)"),
        _ => format!("(cons/c any/c {inner})"),
    });
    Raise::contract(&shape, given)
}
