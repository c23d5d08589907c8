//! Functions, and the code of procedures that are used as values.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use ranked_runtime::procedure::Arity;
use ranked_runtime::symbolic::Look;

use super::Generator;
use super::body::{Want, Writer};
use super::operations::{looking, primitive_path};
use super::unknowns::Unknowns;
use crate::ast::Var;
use crate::code::{FunctionId, Kind, Op, Procedure, ProcedureId};
use crate::primitives::{is_higher_order, named, watch_of};

/// The most expressions that a function may have and be unrolled.
const UNROLLED_SIZE: usize = 20;

impl Generator<'_> {
    /// Each function with its size, in the order of the source.
    pub(super) fn functions(&self) -> impl Iterator<Item = (usize, TokenStream)> {
        let mut functions: Vec<_> = self.program.functions.iter().enumerate().collect();
        functions.sort_by_key(|(_, function)| function.body.tail.span);
        functions
            .into_iter()
            .map(|(index, function)| (function.body.size(), self.function(FunctionId(index))))
    }

    fn function(&self, id: FunctionId) -> TokenStream {
        let name = &self.function_names[id.0];
        let at = self.at(self.program.functions[id.0].body.tail.span);
        let fuel = self.reached.includes(id).then(|| quote!(rt::check_fuel()?;));
        let check = self.may_recur(id).then(|| quote!(rt::check_stack()#at?; #fuel));
        if !self.is_worth_unrolling(id) {
            return self.definition(id, name, None, check);
        }
        let again = format_ident!("{name}_inlined_");
        let (outer, inner) =
            (self.definition(id, name, Some(&again), check), self.definition(id, &again, None, None));
        quote!(#outer #[inline(always)] #inner)
    }

    /// The function under `name`. Its calls of itself go to `twin`, if it has one.
    fn definition(
        &self,
        id: FunctionId,
        name: &Ident,
        twin: Option<&Ident>,
        check: Option<TokenStream>,
    ) -> TokenStream {
        let (function, lent) = (&self.program.functions[id.0], self.lending.of_function(id));
        let mut writer = Writer::for_body(self, &function.parameters, lent, &function.body);
        writer.unknowns = self
            .reached
            .includes(id)
            .then(|| Unknowns::of(function.parameters.iter().copied(), &function.body));
        writer.twin = twin.map(|twin| (id, twin.clone()));
        let body = writer.body(&function.body, Want::Return);
        let parameters = writer.patterns(&function.parameters);
        let types = lent.iter().map(|&is_lent| if is_lent { quote!(Lent<'_>) } else { quote!(Value) });
        let (apart, fixed) = (
            (self.stays_apart[id.0] && name == &self.function_names[id.0]).then(|| quote!(#[inline(never)])),
            writer.borrow_fixed(),
        );
        quote!(#apart pub fn #name(#(#parameters: #types),*) -> Result { #check #fixed #body })
    }

    /// In a small function that calls itself twice, the calls are most of the work. Inlining one
    /// level halves them.
    fn is_worth_unrolling(&self, id: FunctionId) -> bool {
        let (body, mut own_calls) = (&self.program.functions[id.0].body, 0);
        body.each_expr(&mut |_, expr| {
            own_calls += usize::from(matches!(expr.kind, Kind::Op(Op::Call(callee), _) if callee == id));
        });
        own_calls == 2 && body.size() <= UNROLLED_SIZE
    }

    fn may_recur(&self, id: FunctionId) -> bool {
        let mut calls_unknown = false;
        self.program.functions[id.0].body.each_expr(&mut |_, expr| {
            calls_unknown |= match expr.kind {
                Kind::Op(Op::Apply, _) => true,
                Kind::Op(Op::Primitive(primitive), _) => is_higher_order(primitive),
                _ => false,
            };
        });
        calls_unknown || self.recursion.is_recursive(id)
    }

    pub(super) fn procedure(&self, id: ProcedureId) -> TokenStream {
        let code = &self.procedure_names[id.0];
        let (name, arities, entry, tail_calls, rebuilt) = match &self.program.tables.procedures[id.0] {
            Procedure::Primitive(primitive) => {
                let declared = primitive.parameters.len().max(primitive.looks.len());
                let looks: Vec<_> = (0..declared).map(|position| primitive.look(position)).collect();
                let call = if self.reached.procedures && looks.iter().any(|&look| look != Look::Not) {
                    looking(primitive, &looks, quote!(arguments))
                } else {
                    let path = primitive_path(primitive);
                    quote!(#path(arguments))
                };
                let watch = watch_of(primitive, &self.program.changes).filter(|_| self.program.is_watched);
                let call = watch.map_or(call.clone(), |watch| {
                    let watch = primitive_path(named(watch));
                    quote!(#watch(arguments).and_then(|_| #call))
                });
                (
                    primitive.name(),
                    vec![primitive.arity()],
                    quote!(|_, arguments| #call),
                    primitive.tail_calls,
                    false,
                )
            }
            Procedure::Lambda { name, clauses, captured, rebuilt } => {
                let arms = clauses.iter().map(|&(arity, function)| self.clause(arity, function, captured));
                let own = if captured.is_empty() { quote!(_) } else { quote!(captured) };
                let entry = quote!(|#own, arguments| match arguments.len() {
                    #(#arms,)*
                    count => Err(#code.wrong_arity(count)),
                });
                let tail_calls = clauses.iter().any(|(_, function)| self.bounces[function.0]);
                (&name[..], clauses.iter().map(|&(arity, _)| arity).collect(), entry, tail_calls, *rebuilt)
            }
        };
        let arities = arities.into_iter().map(|Arity { min, max }| {
            let (min, max) = (Literal::usize_unsuffixed(min), max.map(Literal::usize_unsuffixed));
            max.map_or(quote!(Arity::at_least(#min)), |max| quote!(Arity { min: #min, max: Some(#max) }))
        });
        let reach = self.reach(|reaches| reaches.of_procedure(self.program, id));
        quote! {
            static #code: Code = Code { name: #name, arity: &[#(#arities),*], entry: #entry, tail_calls: #tail_calls, rebuilt: #rebuilt, reach: #reach };
        }
    }

    /// The arm that runs `function` if the number of arguments fits.
    fn clause(&self, arity: Arity, function: FunctionId, captured: &[Var]) -> TokenStream {
        let count = Literal::usize_unsuffixed(arity.min);
        let required = (0..arity.min).map(Literal::usize_unsuffixed).map(|index| quote!(arguments[#index]));
        let rest = arity.max.is_none().then(|| quote!(rt::rest(&arguments[#count..])));
        let own = arity.min + usize::from(rest.is_some());
        let free = self.program.functions[function.0].parameters[own..].iter().map(|var| {
            let index = Literal::usize_unsuffixed(
                captured.binary_search(var).expect("a closure holds its clauses' free variables"),
            );
            quote!(captured[#index])
        });
        let pattern = if rest.is_some() { quote!(#count..) } else { quote!(#count) };
        let pass = |(value, &is_lent): (TokenStream, &bool)| {
            if is_lent { quote!(#value.lend()) } else { quote!(#value.clone()) }
        };
        let operands = required.chain(rest).chain(free).zip(self.lending.of_function(function)).map(pass);
        let name = &self.function_names[function.0];
        quote!(#pattern => #name(#(#operands),*))
    }
}
