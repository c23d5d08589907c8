//! Questions about procedures, and keyword arguments to a procedure that is only known at run time.
//!
//! The compiler turns a procedure with keyword parameters into a *core*, which takes its positional
//! arguments, then its keyword ones, then the list of the rest. One that is left out is passed as
//! [`Value::UNDEFINED`]. The procedure itself is a closure over its core and its signature.

use super::lists::Few;
use crate::graph::Reach;
use crate::primitive::{Procedure, Rest, Tail, primitives};
use crate::procedure::{self, Arity, Code};
use crate::raise::{Fault, Raise, Result};
use crate::value::{Gc, List, StructType, Value};

primitives!(
    /// Whether `value` is a procedure.
    #[scheme("procedure?", Pure, Top)]
    #[inline]
    fn is_procedure(value: &Value) -> bool {
        value.as_procedure().is_some()
    }

    /// Whether `procedure` can be called with `count` arguments. One that needs a keyword cannot,
    /// unless `keywords_allowed` is true.
    #[scheme("procedure-arity-includes?", Pure)]
    fn arity_includes(procedure: &Value, count: usize, keywords_allowed: Option<bool>) -> Result<bool> {
        let needs_keyword = Signature::of(procedure).is_some_and(|signature| signature.mandatory.is_pair());
        let takes_count = arities(procedure)?.iter().any(|arity| arity.includes(count));
        Ok(takes_count && (!needs_keyword || keywords_allowed == Some(true)))
    }

    /// The ranges of argument counts that `procedure` takes, each as `(least . most)` or `(least . #f)`.
    #[scheme("#%arity-ranges", Pure)]
    fn arity_ranges(procedure: &Value) -> Result {
        let range =
            |arity: &Arity| Value::cons(arity.min.into(), arity.max.map_or(Value::FALSE, Value::from));
        Ok(Value::list(arities(procedure)?.iter().map(range)))
    }

    /// The name of a procedure or of a struct's type, as a symbol, or `#f` if it has none.
    #[scheme("object-name", Pure)]
    fn object_name(value: &Value) -> Value {
        let of_struct = || value.as_gc::<Gc<StructType>>().map(|instance| &*instance.name);
        name(value).or_else(of_struct).filter(|name| !name.is_empty()).map_or(Value::FALSE, Value::symbol)
    }

    /// Like `apply`, and also passes each of `keywords` with the matching one of `values`.
    #[scheme("keyword-apply", Pure)]
    fn keyword_apply(
        procedure: Procedure,
        keywords: List,
        values: List,
        first: &Value,
        more: Rest,
    ) -> Result<Tail> {
        if keywords.length() != values.length() {
            return Err(Raise::fault(
                Fault::Contract,
                "the lists of keywords and of values differ in length",
            ));
        }
        let mut arguments: Few<_> = [first].iter().chain(more).copied().collect();
        let last = arguments.pop().unwrap_or(first);
        arguments.extend(last.as_list().ok_or_else(|| Raise::contract("list?", last))?);
        arguments.retain(|argument| !argument.is(&Value::UNDEFINED));
        let by_keyword: Few<_> =
            keywords.into_iter().zip(values).filter(|(_, value)| !value.is(&Value::UNDEFINED)).collect();
        match (Signature::of(procedure.0), by_keyword.first()) {
            (Some(signature), _) => Ok(Tail(signature.tail_call(&by_keyword, &arguments))),
            (None, None) => Ok(procedure.tail_call(&arguments)),
            (None, Some((keyword, _))) => {
                Err(keyword_error("procedure does not accept keyword arguments", procedure.0, keyword))
            }
        }
    }

    /// The procedure that calls `core`. The signature is the least and the greatest number of
    /// positional parameters, whether there is a rest, the keywords, and those that must be given.
    #[scheme("#%keyword-procedure", Pure)]
    fn keyword_procedure(
        core: &Value,
        least: usize,
        most: usize,
        has_rest: bool,
        keywords: List,
        mandatory: List,
    ) -> Value {
        let captured = [
            core.clone(),
            least.into(),
            most.into(),
            has_rest.into(),
            keywords.value.clone(),
            mandatory.value.clone(),
        ];
        Value::procedure(&WITH_KEYWORDS, captured)
    }

    /// Whether `argument`, which a core has received, was not left out.
    #[scheme("#%given?", Pure)]
    fn is_given(argument: &Value) -> bool {
        !argument.is(&Value::UNDEFINED)
    }

    /// Whether `count` arguments are at least as many as `procedure` needs.
    #[scheme("#%enough-arguments?", Pure)]
    fn are_enough(procedure: &Value, count: usize) -> Result<bool> {
        let arities = arities(procedure)?;
        Ok(arities.iter().any(|arity| arity.includes(count)) || arities.iter().all(|arity| count > arity.min))
    }

    /// Whether `procedure` can take no more than `count` arguments.
    #[scheme("#%all-arguments?", Pure)]
    fn are_all(procedure: &Value, count: usize) -> Result<bool> {
        Ok(arities(procedure)?.iter().all(|arity| arity.max.is_some_and(|max| max <= count)))
    }

    /// Whether `results` stands for just one value.
    #[scheme("#%one-value?", Pure, Top)]
    #[inline]
    fn is_one_value(results: &Value) -> bool {
        results.results().len() == 1
    }

    /// The list of the values that `results` stands for.
    #[scheme("#%values->list", Pure, Top)]
    fn values_to_list(results: &Value) -> Value {
        Value::list(results.results().iter().cloned())
    }
);

/// The name that `value` prints with, if it is a procedure; empty if it has none.
pub fn name(value: &Value) -> Option<&'static str> {
    Signature::of(value).map_or(value, |signature| signature.core).as_procedure().map(|code| code.name)
}

fn arities(procedure: &Value) -> Result<Vec<Arity>> {
    let code = procedure.as_procedure().ok_or_else(|| Raise::contract("procedure?", procedure))?;
    Ok(Signature::of(procedure).map_or_else(|| code.arity.to_vec(), |signature| vec![signature.arity]))
}

static WITH_KEYWORDS: Code = Code {
    name: "",
    arity: &[Arity::at_least(0)],
    entry: |captured, arguments| Signature::read(captured).tail_call(&[], arguments),
    tail_calls: true,
    rebuilt: false,
    reach: &Reach::NOTHING,
};

/// What a procedure with keyword parameters has captured.
struct Signature<'a> {
    core: &'a Value,
    arity: Arity,
    /// How many positional parameters the core has.
    positional: usize,
    keywords: &'a Value,
    mandatory: &'a Value,
}

impl<'a> Signature<'a> {
    fn of(procedure: &'a Value) -> Option<Self> {
        let closure = procedure.as_procedure()?;
        std::ptr::eq(**closure, &WITH_KEYWORDS).then(|| Self::read(closure.fields()))
    }

    fn read(captured: &'a [Value]) -> Self {
        let [core, least, most, has_rest, keywords, mandatory] = captured else {
            unreachable!("a keyword procedure is read as it was made")
        };
        let [min, positional] = [least, most].map(|count| count.as_small().unwrap_or_default() as usize);
        let arity = Arity { min, max: (!has_rest.is_true()).then_some(positional) };
        Self { core, arity, positional, keywords, mandatory }
    }

    fn tail_call(&self, by_keyword: &[(&Value, &Value)], arguments: &[&Value]) -> Result {
        let given = |wanted: &Value| {
            by_keyword.iter().find(|(keyword, _)| keyword.is(wanted)).map(|&(_, value)| value)
        };
        if let Some((unknown, _)) =
            by_keyword.iter().find(|(keyword, _)| !self.keywords.elements().any(|known| known.is(keyword)))
        {
            return Err(keyword_error(
                "procedure does not expect an argument with given keyword",
                self.core,
                unknown,
            )
            .with_hint(format_args!("its keywords are {}", self.keywords)));
        }
        if let Some(missing) = self.mandatory.elements().find(|keyword| given(keyword).is_none()) {
            return Err(keyword_error("required keyword argument not supplied", self.core, missing));
        }
        if !self.arity.includes(arguments.len()) {
            return Err(Raise::arity(name(self.core).unwrap_or_default(), &[self.arity], arguments.len()));
        }
        let undefined = Value::UNDEFINED;
        let (positional, further) = arguments.split_at(self.positional.min(arguments.len()));
        let further = Value::list(further.iter().copied().cloned());
        let mut all = Few::from_slice(positional);
        all.resize(self.positional, &undefined);
        all.extend(self.keywords.elements().map(|keyword| given(keyword).unwrap_or(&undefined)));
        all.extend(self.arity.max.is_none().then_some(&further));
        procedure::tail_call(self.core, &all)
    }
}

fn keyword_error(problem: &str, procedure: &Value, keyword: &Value) -> Raise {
    let name = name(procedure).filter(|name| !name.is_empty()).unwrap_or("#<procedure>");
    Raise::message(
        Fault::Contract,
        format_args!("application: {problem}\n  procedure: {name}\n  keyword: {keyword}"),
    )
}
