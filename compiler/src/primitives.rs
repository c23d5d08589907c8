//! What the compiler knows about particular primitives, beyond their declarations.

use std::sync::LazyLock;

use ranked_runtime::graph::demand::Path;
use ranked_runtime::library;
use ranked_runtime::primitive::{Effect, Gives, Primitive};
use ranked_runtime::value::Store;
use rustc_hash::FxHashMap;

use crate::code::{Atom, Expr, Kind, Op};

/// The primitive that the compiler itself needs to call.
pub fn named(name: &str) -> &'static Primitive {
    static BY_NAME: LazyLock<FxHashMap<&str, &Primitive>> =
        LazyLock::new(|| library::primitives().map(|primitive| (primitive.name(), primitive)).collect());
    BY_NAME[name]
}

/// The path of its Rust module below `library`.
pub fn module(primitive: &Primitive) -> impl Iterator<Item = &'static str> {
    primitive.module.split("::").skip_while(|&part| part != "library").skip(1)
}

fn family(primitive: &Primitive) -> &'static str {
    module(primitive).next().unwrap_or_default()
}

/// Whether it calls its operand at `position`, and does not keep it.
pub fn calls(primitive: &Primitive, position: usize) -> bool {
    primitive.parameters.get(position).is_some_and(|(_, role)| role.called)
}

/// Whether it calls any of its operands, or thunks that they hold.
pub fn is_higher_order(primitive: &Primitive) -> bool {
    forces(primitive) || primitive.parameters.iter().any(|(_, role)| role.called)
}

/// Whether it may call the thunk of a promise, a stream or a sequence.
pub fn forces(primitive: &Primitive) -> bool {
    primitive.effect == Effect::Forces
}

/// Whether it gives its operand a continuation to escape by.
pub fn escapes(primitive: &Primitive) -> bool {
    primitive.name() == "call/ec"
}

/// Whether a raise or an escape in its first operand may end there.
pub fn catches(primitive: &Primitive) -> bool {
    escapes(primitive) || primitive.name() == "#%catch"
}

/// Whether it is `raise` or one of its kin.
pub fn is_raise(primitive: &Primitive) -> bool {
    let name = primitive.name();
    matches!(name, "error" | "raise") || name.starts_with("raise-")
}

/// Whether it may return several values, other than those of a procedure that it calls.
pub fn gives_several(primitive: &Primitive) -> bool {
    let names = [
        "values",
        "call/ec",
        "partition",
        "split-at",
        "split-at-right",
        "splitf-at",
        "splitf-at-right",
        "drop-common-prefix",
        "split-common-prefix",
        "vector->values",
        "vector-split-at",
        "vector-split-at-right",
        "hash-iterate-key+value",
        "split-path",
        "port-next-location",
        "time-apply",
    ];
    names.contains(&primitive.name())
}

/// Whether its operands may stand for any number of values.
pub fn takes_several(primitive: &Primitive) -> bool {
    let names = [
        "#%any-values",
        "#%expect-values",
        "#%values-ref",
        "#%one-value?",
        "#%values->list",
        "#%print-results",
        "#%show-results",
    ];
    names.contains(&primitive.name())
}

/// The kind of data that it makes, if `eq?` may tell that from other data that is `equal?`.
pub fn makes_object(primitive: &Primitive) -> Option<&'static str> {
    match (primitive.effect, primitive.name()) {
        (Effect::Makes(Store::Vectors | Store::Boxes | Store::Tables), _) | (_, "#%struct-new") => {
            Some(family(primitive))
        }
        _ => None,
    }
}

/// Whether it is one of the steps that lowering puts around an operation.
pub fn is_guard(primitive: &Primitive) -> bool {
    family(primitive) == "guards"
}

/// The guard that tells the searches of its operands, in a program that makes these `changes`.
pub fn watch_of(primitive: &Primitive, changes: &[Store]) -> Option<&'static str> {
    let is_at_spot = matches!(primitive.name(), "vector-ref" | "hash-ref" | "hash-has-key?" | "set-member?");
    let changes_spot = matches!(
        primitive.name(),
        "vector-set!"
            | "hash-set!"
            | "hash-update!"
            | "hash-ref!"
            | "hash-remove!"
            | "set-add!"
            | "set-remove!"
    );
    let store = match family(primitive) {
        _ if changes_spot => return Some("#%note-change-at"),
        _ if matches!(primitive.name(), "vector-length" | "vector?" | "box?" | "hash?") => return None,
        _ if matches!(primitive.effect, Effect::Changes(_)) => return Some("#%note-change"),
        _ if changes.is_empty() || primitive.effect == Effect::Impure => return None,
        "format" | "json" | "errors" => return Some("#%note-all"),
        "structs" => return primitive.name().starts_with("struct->").then_some("#%note-all"),
        "vectors" => Store::Vectors,
        "boxes" => Store::Boxes,
        "tables" | "sets" => Store::Tables,
        "strings" | "bytes" | "symbols" | "numerals" | "regexps" | "paths" => {
            return changes.contains(&Store::Strings).then_some("#%note-all");
        }
        "sequences" | "dicts" | "distributions" => return Some("#%note-reads"),
        _ => return None,
    };
    changes.contains(&store).then_some(if is_at_spot { "#%note-read-at" } else { "#%note-reads" })
}

/// Whether a call with many operands is calls with two, from the left.
pub fn is_associative(primitive: &Primitive) -> bool {
    matches!(primitive.name(), "+" | "-" | "*")
}

/// Whether it takes little time, and gives the same result whenever it is called.
pub fn is_cheap_and_fixed(primitive: &Primitive) -> bool {
    matches!(
        primitive.name(),
        "+" | "-" | "*" | "add1" | "sub1" | "quotient" | "remainder" | "modulo" | "abs" | "list-ref"
    )
}

/// Whether it only looks at its operands and returns something new that holds none of them.
pub fn keeps_nothing(primitive: &Primitive) -> bool {
    matches!(family(primitive), "numbers" | "chars" | "strings" | "symbols" | "format" | "rankings")
        || primitive.gives == Gives::Scalar && primitive.effect == Effect::Pure && !is_higher_order(primitive)
        || primitive.name() == "void"
}

/// Whether its result may be a ranking that was stored in some data.
pub fn may_return_ranking(primitive: &Primitive) -> bool {
    let builds = [
        "cons",
        "list",
        "reverse",
        "map",
        "range",
        "filter",
        "take",
        "vector",
        "#%struct-new",
        "hash",
        "hash-set",
    ];
    !keeps_nothing(primitive) && !builds.contains(&primitive.name())
}

/// Whether its result may depend on data that a program can change.
pub fn reads_data(primitive: &Primitive) -> bool {
    let name = primitive.name();
    let on_pairs = [
        "cons",
        "list",
        "pair?",
        "null?",
        "not",
        "eq?",
        "eqv?",
        "void",
        "values",
        "reverse",
        "append",
        "#%flip",
        "#%uniform",
        "#%binomial",
        "#%poisson",
        "#%geometric",
        "length",
    ];
    !(matches!(family(primitive), "numbers" | "guards")
        || on_pairs.contains(&name)
        || name.starts_with("#%struct-")
        || selector(name).is_some())
}

/// Whether `expr` only raises. What it puts in its message then decides no rank and no value.
pub fn only_raises<X>(expr: &Expr<X>) -> bool {
    matches!(expr.kind, Kind::Op(Op::Primitive(primitive), _) if is_raise(primitive) || primitive.name() == "#%no-match")
}

/// Whether it looks only at the shape of its last operand.
pub fn tests_shape(name: &str) -> bool {
    matches!(name, "pair?" | "null?" | "#%end-of-list" | "not" | "#%struct-is?" | "ranking?")
}

/// The part of its operand that the primitive with this name picks out.
pub fn selector(name: &str) -> Option<Path> {
    const ORDINALS: [&str; 8] = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];
    if let Some(index) = ORDINALS.iter().position(|&ordinal| ordinal == name) {
        return element(index);
    }
    if name == "last" {
        return Some(Path::LAST);
    }
    let letters = if name == "rest" {
        "d"
    } else {
        name.strip_prefix('c')?.strip_suffix('r').filter(|letters| !letters.is_empty())?
    };
    letters.chars().rev().try_fold(Path::HERE, |path, letter| match letter {
        'a' => path.then(Path::CAR),
        'd' => path.then(Path::CDR),
        _ => None,
    })
}

fn tail(count: usize) -> Option<Path> {
    (0..count).try_fold(Path::HERE, |path, _| path.then(Path::CDR))
}

fn element(index: usize) -> Option<Path> {
    tail(index)?.then(Path::CAR)
}

fn index(atom: &Atom) -> Option<usize> {
    atom.constant()?.as_small()?.try_into().ok()
}

/// The operand and the path into it, if `expr` picks out a part of a value.
pub fn selection<X>(expr: &Expr<X>) -> Option<(&Atom, Path)> {
    match expr.primitive()? {
        ("#%struct-ref", [_, instance, field, _]) => Some((instance, Path::field(index(field)?)?)),
        ("#%values-ref", [results, position]) => Some((results, Path::field(index(position)?)?)),
        ("list-ref", [list, position]) => Some((list, element(index(position)?)?)),
        ("list-tail" | "drop", [list, count]) => Some((list, tail(index(count)?)?)),
        (name, [operand]) => Some((operand, selector(name)?)),
        _ => None,
    }
}

/// The cursor, if `expr` is a step of a `for` loop, and the part of it that this gives if it is a list.
pub fn iteration<X>(expr: &Expr<X>) -> Option<(&Atom, Option<Path>)> {
    let (name, [cursor, ..]) = expr.primitive()? else { return None };
    let part = match name {
        "#%sequence-start" => Some(Path::HERE),
        "#%sequence-element" => Some(Path::CAR),
        "#%sequence-rest" => Some(Path::CDR),
        "#%cursor?" | "#%sequence-count" | "#%sequence-more?" | "#%sequence-left" => None,
        _ => return None,
    };
    Some((cursor, part))
}

/// The list and the places of the elements that are kept, if `expr` takes its first few.
pub fn prefix<X>(expr: &Expr<X>) -> Option<(&Atom, Vec<Path>)> {
    let ("take", [list, count]) = expr.primitive()? else { return None };
    Some((list, (0..index(count)?).map(element).collect::<Option<_>>()?))
}

/// Each operand with the place that it takes in the result, if `expr` builds a value of parts.
/// An operand has no place if the path would be too long.
pub fn construction<X>(expr: &Expr<X>) -> Option<Vec<(&Atom, Option<Path>)>> {
    let (name, operands) = expr.primitive()?;
    let place = |position: usize| match name {
        "#%struct-new" => Path::field(position.checked_sub(1)?),
        "values" if operands.len() == 1 => Some(Path::HERE),
        "values" => Path::field(position),
        "cons" | "list*" if position + 1 == operands.len() => tail(position),
        _ => element(position),
    };
    matches!(name, "cons" | "list" | "list*" | "values" | "#%struct-new")
        .then(|| operands.iter().enumerate().map(|(position, operand)| (operand, place(position))).collect())
}
