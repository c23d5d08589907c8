//! Blocks, and the steps of the search in which they end.
//!
//! ```text
//! (nrm x exc 2 (f x))   →   search.later(k, Rank::new(2), F_ARM.with([x.clone()]));
//!                           search.pass(k, x)
//! ```

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use ranked_runtime::search::Rank;
use ranked_runtime::search::demand::{Path, Use};

use super::Generator;
use super::body::{Want, Writer};
use super::names::upper;
use crate::analyse::Data;
use crate::code::Atom;
use crate::cps::{Arm, Block, BlockId, How, Step, Target};
use crate::source::Span;

impl Generator<'_> {
    pub(super) fn blocks(&self) -> impl Iterator<Item = TokenStream> {
        let mut blocks: Vec<_> = self.program.blocks.iter().enumerate().collect();
        blocks.sort_by_key(|(_, block)| block.span);
        blocks.into_iter().map(|(index, block)| self.block(BlockId(index), block))
    }

    fn block(&self, id: BlockId, block: &Block) -> TokenStream {
        let inputs: Vec<_> = block.variables.iter().copied().chain(block.value).collect();
        let mut writer = Writer::for_body(self, &inputs, &[], &block.body);
        let body = writer.body(&block.body, Want::Step);
        let mut variables = writer.patterns(&inputs);
        let value = block.value.and_then(|_| variables.pop()).unwrap_or(quote!(_));
        let (state, unpack) = if variables.is_empty() {
            (quote!(_), None)
        } else {
            (quote!(state), Some(quote!(let [#(#variables),*] = state.into_fields();)))
        };
        let search = if writer.takes_steps || writer.takes_notes { quote!(search) } else { quote!(_) };
        let k = if writer.takes_steps { quote!(k) } else { quote!(_) };

        let (function, name) = (&self.block_names[id.0], upper(&self.block_names[id.0]));
        let (purity, worldly, merges) =
            (format_ident!("{}", format!("{:?}", block.effect.purity)), block.effect.worldly, block.merges);
        let names = inputs.iter().map(|&var| &self.program.tables[var].name[..]).chain([""]);
        let uses = names.zip(self.demands.of_block(id)).map(|(name, uses)| {
            let uses = uses.iter().copied().map(usage);
            quote!((#name, &[#(#uses),*]))
        });
        let facts = self.facts(id, block);
        let place = self.optional_place(block.span);
        quote! {
            fn #function(#search: &mut Search, #k: &Cont, #state: State, #value: Value) -> Result<()> { #unpack #body }
            static #name: Block = Block {
                run: #function, purity: Purity::#purity, worldly: #worldly, merges: #merges,
                uses: &[#(#uses),*], facts: &[#(#facts),*], place: #place, plans: Plans::new(),
            };
        }
    }

    fn facts(&self, id: BlockId, block: &Block) -> Vec<TokenStream> {
        let Some(value) = block.value else { return Vec::new() };
        let tests = self.equalities.tests(id, value).filter_map(|(part, data, inside)| {
            let known = match data {
                Data::Variable(var) => {
                    let index = Literal::usize_unsuffixed(block.variables.iter().position(|own| own == var)?);
                    quote!(Known::Variable(#index))
                }
                Data::Global(global) => {
                    let slot = &self.global_names[global];
                    quote!(Known::Fixed(|| slot(#slot)))
                }
                Data::Constant(constant) => {
                    let constant = self.constant(constant);
                    quote!(Known::Fixed(|| #constant))
                }
            };
            let (part, inside) = (path(part), path(inside));
            Some(quote!(Fact::Equals(#part, #known, #inside)))
        });
        let places = self.equalities.places(id, value).map(|(part, place)| {
            let (part, place) = (path(part), path(place));
            quote!(Fact::Becomes(#part, #place))
        });
        let tests: Vec<_> = tests.collect();
        let note = tests.first().and_then(|_| self.test_note(block));
        tests.into_iter().chain(places).chain(note).collect()
    }
}

/// A call of a step of the search or, with a note, of its twin that records it.
fn noted_call(method: &str, arguments: TokenStream, note: Option<TokenStream>) -> TokenStream {
    let method = format_ident!("{method}{}", if note.is_some() { "_at" } else { "" });
    let note = note.into_iter();
    quote!(search.#method(#arguments #(, #note)*))
}

fn path(path: Path) -> TokenStream {
    match path {
        Path::HERE => quote!(Path::HERE),
        Path::CAR => quote!(Path::CAR),
        Path::CDR => quote!(Path::CDR),
        Path(steps) => {
            let steps: Literal = format!("{steps:#x}").parse().expect("a number is a literal");
            quote!(Path(#steps))
        }
    }
}

fn usage(one: Use) -> TokenStream {
    let depth = |depth| format_ident!("{}", format!("{depth:?}"));
    match one {
        Use::ALL => quote!(Use::ALL),
        Use::RESULT => quote!(Use::RESULT),
        Use::Inspect(part, how) => {
            let (part, how) = (path(part), depth(how));
            quote!(Use::Inspect(#part, Depth::#how))
        }
        Use::Feed(part, how, to) => {
            let (part, how, to) = (path(part), depth(how), path(to));
            quote!(Use::Feed(#part, Depth::#how, #to))
        }
        Use::Copy(part, to) => {
            let (part, to) = (path(part), path(to));
            quote!(Use::Copy(#part, #to))
        }
    }
}

impl Writer<'_> {
    /// Statements and then an expression. As everywhere, later code is written first.
    pub(super) fn step(&mut self, step: &Step, span: Span) -> TokenStream {
        self.takes_steps |= !matches!(step, Step::Done | Step::Ranking(_));
        let at = self.generator.at(span);
        match step {
            Step::Ranking(target) => self.target(target, quote!(ranking)),
            Step::Done => quote!(Ok(())),
            Step::Pass(value) | Step::Give(value) => {
                let (method, value) = (
                    if matches!(step, Step::Pass(_)) { quote!(pass) } else { quote!(give) },
                    self.owned(value),
                );
                quote!(search.#method(k, #value))
            }
            Step::Each(list) => {
                let list = self.borrowed(list);
                quote!(search.either_of(k, #list)#at)
            }
            Step::Later(rank, arm, rest, arm_span) => {
                let rest = self.body(rest, Want::Step);
                let (method, arm) = match arm {
                    Arm::Block(target) => ("later", self.target(target, quote!(with))),
                    Arm::Plain(value) | Arm::Value(value) => ("give_later", self.owned(value)),
                };
                let is_free = rank.constant().and_then(Rank::read) == Some(Rank::ZERO);
                let note = if is_free { None } else { self.generator.arm_note(*arm_span) };
                let rank = self.rank(rank, span);
                let call = noted_call(method, quote!(k, #rank, #arm), note);
                quote!(#call; #rest)
            }
            Step::Bind(target, source) => {
                let note =
                    self.generator.binding_note(&self.generator.program.blocks[target.block.0], source);
                let source = self.body(source, Want::Step);
                let body = self.target(target, quote!(with));
                let k = if source_is_empty(step) { quote!(_) } else { quote!(k) };
                let call = noted_call("bind", quote!(k, #body), note);
                quote!(let #k = &#call; #source)
            }
            Step::Go(how, target) => {
                // A borrowed operand has to outlive the values that are moved into the state.
                let count = if let How::Limit(count) = how { Some(self.borrowed(count)) } else { None };
                let (method, state) = (format_ident!("{}", how.name()), self.target(target, quote!(with)));
                match how {
                    How::Enter | How::Jump | How::Call | How::Share => quote!(search.#method(k, #state)),
                    How::Limit(_) => quote!(search.limit(k, #count, #state)#at),
                    How::Normalise(cut) => {
                        let cut = self.rank(cut, span);
                        quote!(search.normalise(k, #cut, #state))
                    }
                    How::Recall(variable) => {
                        let variable = self.owned(variable);
                        quote!(search.recall(k, #variable, #state))
                    }
                }
            }
        }
    }

    fn target(&mut self, target: &Target, method: TokenStream) -> TokenStream {
        let (block, variables) =
            (upper(&self.generator.block_names[target.block.0]), self.all_owned(&target.variables));
        quote!(#block.#method([#(#variables),*]))
    }

    fn rank(&mut self, rank: &Atom, span: Span) -> TokenStream {
        match rank.constant().and_then(Rank::read) {
            Some(Rank::INFINITE) => quote!(Rank::INFINITE),
            Some(rank) => {
                let rank = Literal::u64_unsuffixed(rank.get());
                quote!(Rank::new(#rank))
            }
            None => {
                let (rank, at) = (self.borrowed(rank), self.generator.at(span));
                quote!(Rank::of(#rank)#at?)
            }
        }
    }
}

/// Whether a binding's source never gives a value, and so never names its continuation.
fn source_is_empty(bind: &Step) -> bool {
    let gives = |end: &crate::cps::Expr| {
        !matches!(end.kind, crate::code::Kind::Special(Step::Done) | crate::code::Kind::Op(..))
    };
    matches!(bind, Step::Bind(_, source) if !source.tail.any_tail(gives))
}
