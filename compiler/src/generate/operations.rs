//! Operations on values: calls, variables, and the primitives that have a fast path.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use ranked_runtime::Value;
use ranked_runtime::primitive::Primitive;
use ranked_runtime::symbolic::Look;

use super::body::{Want, Writer};
use crate::code::{Atom, Op, Write};
use crate::cps::Expr;
use crate::primitives::module;
use crate::source::Span;

/// A Rust expression, by its type.
enum Typed {
    Value(TokenStream),
    Bool(TokenStream),
    Fallible(TokenStream),
    FallibleBool(TokenStream),
    /// A `Result` that may stand for a tail call.
    Bouncing(TokenStream),
}

fn arithmetic(name: &str) -> Option<&'static str> {
    let functions = [
        ("+", "add"),
        ("-", "subtract"),
        ("*", "multiply"),
        ("quotient", "quotient"),
        ("remainder", "remainder"),
        ("modulo", "modulo"),
    ];
    functions.iter().find(|&&(known, _)| known == name).map(|&(_, function)| function)
}

fn comparison(name: &str) -> Option<&'static str> {
    let functions = [("=", "equals"), ("<", "less"), (">", "greater"), ("<=", "at_most"), (">=", "at_least")];
    functions.iter().find(|&&(known, _)| known == name).map(|&(_, function)| function)
}

/// Whether `expr` calls a primitive whose fast path gives a Rust `bool`.
pub(super) fn is_test(expr: &Expr) -> bool {
    match expr.primitive() {
        Some(
            ("pair?" | "null?" | "not" | "zero?" | "ranking?", [_]) | ("eq?" | "equal?" | "#%gives?", [_, _]),
        ) => true,
        Some((name, [_, _])) => comparison(name).is_some(),
        _ => false,
    }
}

pub(super) fn primitive_path(primitive: &Primitive) -> TokenStream {
    let path = module(primitive)
        .chain([primitive.function])
        .map(|part| part.parse::<TokenStream>().expect("it is a Rust name"));
    quote!(library #(::#path)*)
}

/// A call of `primitive` on `arguments`, which may be unknown.
pub(super) fn looking(primitive: &Primitive, looks: &[Look], arguments: TokenStream) -> TokenStream {
    let (path, looks) =
        (primitive_path(primitive), looks.iter().map(|look| format_ident!("{}", format!("{look:?}"))));
    quote!(rt::looking(#path, &[#(Look::#looks),*], #arguments))
}

impl Writer<'_> {
    pub(super) fn operation(&mut self, op: Op, operands: &[Atom], span: Span, want: Want) -> TokenStream {
        let typed = self.typed(op, operands, want);
        // A function of the user's has given its errors their place.
        let is_placed = matches!((op, &typed), (Op::Call(callee), Typed::Fallible(_))
            if !self.generator.sources[self.generator.program.functions[callee.0].body.tail.span.file].built_in);
        let at = self.generator.at(span).filter(|_| !is_placed);
        let (value, is_bool) = match typed {
            Typed::Fallible(result) | Typed::Bouncing(result) if want == Want::Return => {
                return quote!(#result #at);
            }
            Typed::Value(value) => (value, false),
            Typed::Bool(truth) => (truth, true),
            Typed::Fallible(result) => (quote!(#result #at?), false),
            Typed::FallibleBool(result) => (quote!(#result #at?), true),
            Typed::Bouncing(result) => (quote!(rt::finish(#result)#at?), false),
        };
        match (want, is_bool) {
            (Want::Bool, _) | (Want::Value | Want::Step, false) => value,
            (Want::Value | Want::Step, true) => quote!(Value::from(#value)),
            (Want::Return, false) => quote!(Ok(#value)),
            (Want::Return, true) => quote!(Ok(Value::from(#value))),
        }
    }

    /// The value of an operation that has no operands and cannot fail.
    pub(super) fn operand_free(&mut self, op: Op) -> TokenStream {
        let Typed::Value(value) = self.typed(op, &[], Want::Value) else { unreachable!("it reads a slot") };
        value
    }

    fn typed(&mut self, op: Op, operands: &[Atom], want: Want) -> Typed {
        let generator = self.generator;
        let after = |write, code: TokenStream| {
            Typed::Value(if write == Write::Assign { quote!(rt::changed(#code)) } else { code })
        };
        match op {
            Op::Copy if want == Want::Bool => Typed::Bool(self.truth(&operands[0])),
            Op::Copy => Typed::Value(self.owned(&operands[0])),
            Op::Primitive(primitive) => self.primitive(primitive, operands),
            Op::Call(callee) => {
                let operands = self.operands(operands, generator.lending.of_function(callee));
                let twin = self.twin.as_ref().filter(|(function, _)| *function == callee);
                let name = twin.map_or(&generator.function_names[callee.0], |(_, twin)| twin);
                let call = quote!(#name(#(#operands),*));
                if generator.bounces[callee.0] { Typed::Bouncing(call) } else { Typed::Fallible(call) }
            }
            Op::Apply => {
                let (procedure, arguments) = (self.borrowed(&operands[0]), self.slice(&operands[1..]));
                let function = if want == Want::Return { quote!(tail_call) } else { quote!(call) };
                Typed::Fallible(quote!(rt::#function(#procedure, #arguments)))
            }
            Op::Closure(id) => Typed::Value(generator.closure_slot(id).map_or_else(
                || {
                    let (code, captured) = (&generator.procedure_names[id.0], self.all_owned(operands));
                    quote!(Value::procedure(&#code, [#(#captured),*]))
                },
                |slot| quote!(slot(#slot)),
            )),
            Op::Jump(_) => unreachable!("a jump is written with its join"),
            Op::Global(global) => {
                let slot = &generator.global_names[&global];
                Typed::Value(quote!(slot(#slot)))
            }
            Op::SetGlobal(global, write) => {
                let (slot, value) = (&generator.global_names[&global], self.owned(&operands[0]));
                let function = if generator.program.tables[global].assigned {
                    quote!(set_slot)
                } else {
                    quote!(fix_slot)
                };
                after(write, quote!(#function(#slot, #value)))
            }
            Op::Cell(_) => {
                let content = self.owned(&operands[0]);
                Typed::Value(quote!(rt::cell(#content)))
            }
            Op::ReadCell(_) => {
                let cell = self.borrowed(&operands[0]);
                Typed::Value(quote!(rt::read_cell(#cell)))
            }
            Op::SetCell(write) => {
                let (cell, content) = (self.borrowed(&operands[0]), self.owned(&operands[1]));
                let function = if write == Write::Define { quote!(define_cell) } else { quote!(write_cell) };
                after(write, quote!(rt::#function(#cell, #content)))
            }
            Op::Defined(var) => {
                let (value, name) = (self.owned(&operands[0]), &generator.program.tables[var].name);
                Typed::Fallible(quote!(rt::defined(#value, #name)))
            }
        }
    }

    fn slice(&mut self, operands: &[Atom]) -> TokenStream {
        let operands = operands.iter().map(|operand| self.borrowed(operand));
        quote!(&[#(#operands),*])
    }

    fn binary(&mut self, function: &str, a: &Atom, b: &Atom) -> TokenStream {
        let (function, a, b) = (format_ident!("{function}"), self.borrowed(a), self.borrowed(b));
        quote!(rt::#function(#a, #b))
    }

    fn primitive(&mut self, primitive: &Primitive, operands: &[Atom]) -> Typed {
        let small = |n| Atom::Constant(Value::small(n));
        let name = primitive.name();
        match (name, operands, arithmetic(name), comparison(name)) {
            (_, [a, b], Some(function), _) => Typed::Fallible(self.binary(function, a, b)),
            (_, [a, b], _, Some(function)) => Typed::FallibleBool(self.binary(function, a, b)),
            ("add1", [n], ..) => Typed::Fallible(self.binary("add", n, &small(1))),
            ("sub1", [n], ..) => Typed::Fallible(self.binary("subtract", n, &small(1))),
            ("zero?", [n], ..) => Typed::FallibleBool(self.binary("equals", n, &small(0))),
            ("not", [value], ..) => {
                let truth = self.truth(value);
                Typed::Bool(quote!(!#truth))
            }
            ("pair?" | "null?" | "ranking?", [value], ..) => {
                let (method, value) = (format_ident!("{}", primitive.function), self.known(value));
                Typed::Bool(quote!(#value.#method()))
            }
            ("eq?" | "equal?" | "#%gives?", [a, b], ..) => {
                let is_word = |atom: &Atom| atom.constant().is_some_and(|value| value.is_unique_word());
                let method = match name {
                    _ if is_word(a) || is_word(b) => quote!(is),
                    "eq?" => quote!(is_eq),
                    _ if self.may_be_unknown(a) || self.may_be_unknown(b) => {
                        return Typed::Bool(self.binary("are_equal", a, b));
                    }
                    _ => quote!(eq),
                };
                let (a, b) = (self.known(a), self.known(b));
                Typed::Bool(quote!(#a.#method(&#b)))
            }
            ("car" | "cdr", [pair], ..) => {
                let (function, pair) = (format_ident!("{name}"), self.borrowed(pair));
                Typed::Fallible(quote!(rt::#function(#pair)))
            }
            ("cons", [_, _], ..) => {
                let halves = self.all_owned(operands);
                Typed::Value(quote!(Value::cons(#(#halves),*)))
            }
            ("list", [_] | [_, _] | [_, _, _], ..) => {
                let elements = self.all_owned(operands).into_iter();
                Typed::Value(
                    elements.rfold(quote!(Value::NULL), |rest, element| quote!(Value::cons(#element, #rest))),
                )
            }
            ("list", ..) => {
                let elements = self.all_owned(operands);
                Typed::Value(quote!(rt::list([#(#elements),*])))
            }
            _ => {
                let call = self.library_call(primitive, operands);
                if primitive.tail_calls { Typed::Bouncing(call) } else { Typed::Fallible(call) }
            }
        }
    }

    fn library_call(&mut self, primitive: &Primitive, operands: &[Atom]) -> TokenStream {
        let looks: Vec<_> =
            self.unknowns.iter().flat_map(|unknowns| unknowns.looks(primitive, operands)).collect();
        if looks.iter().any(|look| !matches!(look, Look::Not | Look::Atom | Look::Top)) {
            return looking(primitive, &looks, self.slice(operands));
        }
        let operand = |(position, operand)| match looks.get(position) {
            Some(Look::Atom | Look::Top) => self.known(operand),
            _ => self.receiver(operand),
        };
        let (path, operands) = (primitive_path(primitive), operands.iter().enumerate().map(operand));
        quote!(#path(&[#(&#operands),*]))
    }
}
