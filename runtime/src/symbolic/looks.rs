//! How far a primitive looks into its arguments, and making them known that far.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::parts::{Parts, parts, rebuild};
use super::{Trouble, Unknown, Unknowns, Variable, abandon, is_abandoned, is_active, merged, with};
use crate::graph::{Reach, Support};
use crate::procedure::{Arity, Code, call};
use crate::raise::Result;
use crate::value::{Value, View};

/// Data of more values than this is searched for unknowns only once.
const LARGE: usize = 24;
/// The most parts of a value that is made known without being looked at.
const SMALL: usize = 12;

/// How far a primitive looks into an argument. What it only moves may stay unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    /// Not at all.
    Not,
    /// At all of it, but it is an error unless it has no parts.
    Atom,
    /// At what kind of value it is, but not at its parts.
    Top,
    /// Along a list, but not at its elements.
    Spine,
    /// Along a list of pairs, and at their `car`s.
    Keys,
    /// At all of it.
    Whole,
    /// At all of it, but with more than two arguments it can go from left to right.
    Folds,
    /// It calls the argument, and looks at all of the result.
    Calls,
    /// It calls the argument, and only moves the result.
    Maps,
}

type Primitive = fn(&[&Value]) -> Result;

/// Calls a primitive that looks at its arguments so. The last look stands for any further ones.
#[inline(always)]
pub fn looking(primitive: Primitive, looks: &'static [Look], arguments: &[&Value]) -> Result {
    if is_active() { among_unknowns(primitive, looks, arguments) } else { primitive(arguments) }
}

#[cold]
#[inline(never)]
fn among_unknowns(primitive: Primitive, looks: &'static [Look], arguments: &[&Value]) -> Result {
    if let ([Look::Folds, ..], [first, rest @ ..]) = (looks, arguments)
        && rest.len() > 1
    {
        let step = |so_far: Value, next: &&Value| {
            merged(|| among_unknowns(primitive, &[Look::Whole], &[&so_far, next]))
        };
        return rest.iter().try_fold((*first).clone(), step);
    }
    let looks = looks.iter().chain(looks.last().into_iter().cycle());
    let known: SmallVec<[Value; 4]> =
        arguments.iter().zip(looks).map(|(argument, look)| look.at(argument)).collect();
    if is_abandoned() {
        return Err(abandon(Trouble::Unsupported));
    }
    primitive(&known.iter().collect::<SmallVec<[_; 4]>>())
}

impl Look {
    /// `value`, made known this far.
    #[inline]
    pub fn of(self, value: &Value) -> Value {
        if is_active() { self.at(value) } else { value.clone() }
    }

    fn at(self, value: &Value) -> Value {
        match self {
            Self::Not => value.clone(),
            Self::Atom | Self::Top => value.known().to_value(),
            Self::Spine => spine(value),
            Self::Keys => keys(value),
            Self::Calls if value.known().as_procedure().is_some() => {
                Value::procedure(&CALLS, [value.known().to_value()])
            }
            Self::Maps if value.known().as_procedure().is_some() => {
                Value::procedure(&MAPS, [value.known().to_value()])
            }
            Self::Whole | Self::Folds | Self::Calls | Self::Maps => whole(value),
        }
    }
}

/// `equal?`. It looks no further than to the first difference.
#[inline(always)]
pub fn are_equal(a: &Value, b: &Value) -> bool {
    #[cold]
    fn among_unknowns(a: &Value, b: &Value) -> bool {
        let (mut a, mut b) = (a.lend(), b.lend());
        while !a.is(&b) {
            let (Some(p), Some(q)) = (a.known().pair(), b.known().pair()) else {
                return !a.known().is_pair() && !b.known().is_pair() && whole(&a) == whole(&b);
            };
            if !among_unknowns(&p.car, &q.car) {
                return false;
            }
            (a, b) = (p.cdr.lend(), q.cdr.lend());
        }
        true
    }
    if is_active() { among_unknowns(a, b) } else { a == b }
}

const fn wrapper(entry: fn(&[Value], &[&Value]) -> Result) -> Code {
    Code {
        name: "",
        arity: const { &[Arity::at_least(0)] },
        entry,
        tail_calls: false,
        rebuilt: false,
        reach: &Reach::NOTHING,
    }
}

static CALLS: Code =
    wrapper(|captured, arguments| call(&captured[0], arguments).map(|result| whole(&result)));
static MAPS: Code = wrapper(|captured, arguments| merged(|| call(&captured[0], arguments)));

/// `list`, with no unknown along its `cdr`s.
pub(crate) fn spine(list: &Value) -> Value {
    if list.is_list() || !list.is_pair() && list.as_unknown().is_none() {
        return list.clone();
    }
    let (mut elements, mut rest, mut is_changed) = (Vec::new(), list.clone(), false);
    loop {
        is_changed |= rest.as_unknown().is_some();
        rest = rest.known().to_value();
        let Some(pair) = rest.as_pair() else { break };
        elements.push(pair.car.clone());
        rest = pair.cdr.clone();
    }
    if is_changed { Value::list_onto(elements, rest) } else { list.clone() }
}

fn keys(pairs: &Value) -> Value {
    let pairs = spine(pairs);
    if !pairs.is_list() {
        return whole(&pairs);
    }
    // Such a list mostly grows at its front, and the rest of it has been through here.
    let has_known_keys = with(|unknowns| {
        let mut rest = &pairs;
        while let Some(pair) = rest.as_pair().filter(|_| !unknowns.keyed.contains_key(&rest.bits())) {
            if unknowns.holds_unknown(pair.car.as_pair().map_or(&pair.car, |entry| &entry.car), &mut 0) {
                return false;
            }
            rest = &pair.cdr;
        }
        if !rest.is(&pairs) {
            unknowns.keyed.insert(pairs.bits(), pairs.clone());
        }
        true
    });
    if has_known_keys {
        return pairs;
    }
    let known = |entry: &Value| {
        let entry = entry.known();
        entry.pair().map_or_else(|| entry.to_value(), |pair| Value::cons(whole(&pair.car), pair.cdr.clone()))
    };
    Value::list(pairs.elements().map(known).collect::<Vec<_>>())
}

/// `value`, with every unknown in it made known.
#[inline]
pub(crate) fn whole(value: &Value) -> Value {
    if is_atom(value) {
        value.clone()
    } else {
        with(|unknowns| unknowns.whole(value, &mut 0)).unwrap_or_else(|| value.clone())
    }
}

/// Whether there is an unknown anywhere in `value`.
#[inline]
pub(crate) fn holds_unknown(value: &Value) -> bool {
    !is_atom(value) && with(|unknowns| unknowns.holds_unknown(value, &mut 0))
}

#[inline]
fn is_atom(value: &Value) -> bool {
    if value.hash_cache().is_some() { value.as_symbol().is_some() } else { value.as_unknown().is_none() }
}

/// The variables on which any of `values` may depend.
pub(crate) fn variables_in(values: impl IntoIterator<Item = Value>) -> Vec<Variable> {
    let (mut variables, mut open) = (Vec::new(), Vec::from_iter(values));
    let mut seen = FxHashSet::default();
    with(|unknowns| {
        while let Some(value) = open.pop() {
            if is_atom(&value) || unknowns.plain.contains_key(&value.bits()) || !seen.insert(value.bits()) {
                continue;
            }
            if let Some((variable, values)) =
                unknowns.definition(&value).map(|(variable, values)| (variable, values.clone()))
            {
                variables.push(variable);
                if !unknowns.are_plain(&values) {
                    open.extend(values.values.iter().cloned());
                }
            } else if let Some(pair) = value.as_pair() {
                open.extend([pair.car.clone(), pair.cdr.clone()]);
            } else {
                open.extend(parts(&value).into_iter().flatten());
            }
        }
    });
    variables.sort_unstable();
    variables.dedup();
    variables
}

impl Unknowns {
    /// Whether there is no unknown in any of the values.
    pub(crate) fn are_plain(&mut self, values: &Support) -> bool {
        *values.are_plain.get_or_init(|| !values.values.iter().any(|value| self.holds_unknown(value, &mut 0)))
    }

    /// Whether `value` is a ranking in some state.
    pub(crate) fn may_be_ranking(&mut self, value: &Value) -> bool {
        let Some(index) = value.as_unknown() else { return value.is_ranking() };
        self.note_look(index);
        let values = self.unknowns[index].values.clone();
        *values.has_ranking.get_or_init(|| values.values.iter().any(|value| self.may_be_ranking(value)))
    }

    /// `value` with no unknown in it, if it is small and the run has decided all that it holds.
    pub(crate) fn as_decided(&mut self, value: &Value) -> Option<Value> {
        let is_due = self.depth() > 0 && !is_atom(value) && self.is_decided(value, &mut { SMALL });
        is_due.then(|| self.whole(value, &mut 0)).flatten()
    }

    /// `room` is how many more parts it may have.
    fn is_decided(&mut self, value: &Value, room: &mut usize) -> bool {
        let Some(left) = room.checked_sub(1) else { return false };
        *room = left;
        if let Some(index) = value.as_unknown() {
            self.note_look(index);
            let Unknown { variable, values } = &self.unknowns[index];
            let known = values.values.get(self.variables[*variable as usize].state as usize).cloned();
            return known.is_some_and(|known| !known.is(&Value::PENDING) && self.is_decided(&known, room));
        }
        match value.view() {
            View::Pair(pair) => self.is_decided(&pair.car, room) && self.is_decided(&pair.cdr, room),
            View::Struct(instance) => {
                instance.fields.iter().all(|field| self.is_decided(field, room))
                    && rebuild(value, instance.fields.iter().cloned().collect()).is_some()
            }
            _ => parts(value).is_none(),
        }
    }

    /// `seen` counts the values that are passed.
    pub(super) fn holds_unknown(&mut self, value: &Value, seen: &mut usize) -> bool {
        let before = *seen;
        let mut rest = value;
        while let Some(pair) = rest.as_pair() {
            *seen += 1;
            if *seen == before + LARGE && self.plain.contains_key(&value.bits()) {
                return false;
            }
            if !is_atom(&pair.car) && self.holds_unknown(&pair.car, seen) {
                return true;
            }
            rest = &pair.cdr;
        }
        if let Some(index) = rest.as_unknown() {
            self.note_look(index);
            return true;
        }
        if !is_atom(rest)
            && !self.plain.contains_key(&rest.bits())
            && let Some(parts) = parts(rest)
        {
            // Taking it to be plain meanwhile ends a cycle.
            self.plain.insert(rest.bits(), rest.clone());
            let start = std::mem::replace(seen, *seen + parts.len());
            let holds = parts.iter().any(|part| !is_atom(part) && self.holds_unknown(part, seen));
            if holds || *seen - start < LARGE {
                self.plain.remove(&rest.bits());
            }
            if holds {
                return true;
            }
        }
        if *seen >= before + LARGE {
            self.plain.insert(value.bits(), value.clone());
        }
        false
    }

    /// The same value with no unknown in it, or None if it has none.
    fn whole(&mut self, value: &Value, seen: &mut usize) -> Option<Value> {
        if value.as_unknown().is_some() {
            let known = self.look(value).clone();
            return if is_atom(&known) { Some(known) } else { self.whole(&known, seen).or(Some(known)) };
        }
        if !self.holds_unknown(value, seen) {
            return None;
        }
        if let Some([_, made]) = self.rebuilt.get(&value.bits()) {
            return Some(made.clone());
        }
        let before = *seen;
        let (mut elements, mut rest) = (Parts::new(), value.clone());
        let tail = loop {
            if rest.as_unknown().is_some() {
                rest = self.look(&rest).clone();
                if !self.holds_unknown(&rest, seen) {
                    break rest;
                }
            }
            let Some(pair) = rest.as_pair() else { break self.whole_container(rest, seen) };
            *seen += 1;
            elements.push(self.whole(&pair.car, seen).unwrap_or_else(|| pair.car.clone()));
            rest = pair.cdr.clone();
        };
        let made = Value::list_onto(elements, tail);
        if *seen >= before + LARGE {
            self.rebuilt.insert(value.bits(), [value.clone(), made.clone()]);
        }
        Some(made)
    }

    fn whole_container(&mut self, container: Value, seen: &mut usize) -> Value {
        if !self.holds_unknown(&container, seen) {
            return container;
        }
        let is_cell = container.get::<crate::value::Boxed>().is_some();
        let known = parts(&container).filter(|_| !is_cell).and_then(|parts| {
            let known =
                parts.iter().map(|part| self.whole(part, seen).unwrap_or_else(|| part.clone())).collect();
            rebuild(&container, known)
        });
        known.unwrap_or_else(|| {
            self.trouble.get_or_insert(Trouble::Unsupported);
            Value::VOID
        })
    }
}
