//! Blocks, and the steps that they take.
//!
//! ```text
//! (nrm x exc 2 (f x))   →   steps.surprise(Rank::new(2), Arm::Code(F_ARM.with([x.clone()])))?;
//!                           Ok(End::Pass(x))
//! ```

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use ranked_runtime::Value;
use ranked_runtime::graph::demand::{Path, Use};
use ranked_runtime::graph::{Measure, Purity, Rank};

use super::Generator;
use super::body::{Want, Writer};
use super::layout::runs;
use super::names::upper;
use super::operations::primitive_path;
use super::unknowns::Unknowns;
use crate::analyse::{Data, Test, is_gives};
use crate::ast::Var;
use crate::code::Atom;
use crate::cps::{Arm, Block, BlockId, How, Step, Target};
use crate::primitives::named;
use crate::source::Span;

impl Generator<'_> {
    /// Each block with its size, in the order of the source.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (usize, TokenStream)> {
        let mut blocks: Vec<_> = self.program.blocks.iter().enumerate().collect();
        blocks.sort_by_key(|(_, block)| block.span);
        blocks.into_iter().map(|(index, block)| (block.body.size(), self.block(BlockId(index), block)))
    }

    fn block(&self, id: BlockId, block: &Block) -> TokenStream {
        let variables: Vec<_> = self.layouts.arrange(id, &block.variables).copied().collect();
        let is_wide = self.layouts.is_wide(id);
        let named = variables.iter().copied().filter(|_| !is_wide).chain(block.value);
        let mut writer = Writer::for_body(self, &named.collect::<Vec<_>>(), &[], &block.body);
        writer.unknowns = Some(Unknowns::of(block.variables.iter().copied().chain(block.value), &block.body));
        if is_wide {
            writer.fields = variables.iter().copied().zip(0..).collect();
        }
        let body = writer.body(&block.body, Want::Step);
        let value =
            block.value.and_then(|var| writer.name_if_read(var)).map_or(quote!(_), |name| quote!(#name));
        let (unpack, fixed) = (writer.unpack(&variables), writer.borrow_fixed());
        let state = if unpack.is_empty() && !writer.gathers { quote!(_) } else { quote!(state) };
        let steps = if writer.takes_steps { quote!(steps) } else { quote!(_) };

        let (function, name) = (&self.block_names[id.0], upper(&self.block_names[id.0]));
        let (worldly, merges, is_certain) = (block.effect.worldly, block.merges, block.is_certain());
        let (uses, facts) = (self.uses(id, block), self.facts(id, block, &variables));
        let (place, reach) =
            (self.optional_place(block.span), self.reach(|reaches| reaches.of_block(id).clone()));
        let purity = if block.is_open { Purity::Reads } else { block.effect.purity };
        let purity = format_ident!("{}", format!("{purity:?}"));
        let mut value_of_block = quote!(Block {
            run: #function, purity: Purity::#purity, worldly: #worldly, merges: #merges, is_certain: #is_certain,
            uses: &[#(#uses),*], facts: &[#(#facts),*], place: #place, reach: #reach, twin: rt::Twin::None,
            plans: Plans::new(),
        });
        if block.is_open {
            value_of_block = quote!({ static PURE: Block = #value_of_block.judged(); PURE.unjudged() });
        }
        quote! {
            fn #function(#steps: &mut Steps, #state: State, #value: Value) -> Result<End> { #fixed #unpack #body }
            pub static #name: Block = #value_of_block;
        }
    }

    /// The uses of the fields, in runs if the block is wide, and last those of the value bound.
    fn uses(&self, id: BlockId, block: &Block) -> Vec<TokenStream> {
        let uses = self.demands.of_block(id);
        let fields =
            self.layouts.arrange(id, &block.variables).copied().map(Some).zip(self.layouts.arrange(id, uses));
        let fields: Vec<_> = fields.collect();
        let value = [(block.value, &uses[block.variables.len()])];
        let run = |run: &[(Option<Var>, &Vec<Use>)]| {
            let (first, uses) = run[0];
            let name = first.map_or("", |var| &self.program.tables[var].name);
            let (count, uses) = (Literal::usize_unsuffixed(run.len()), uses.iter().copied().map(usage));
            quote!((#name, #count, &[#(#uses),*]))
        };
        fields.chunk_by(|a, b| self.layouts.is_wide(id) && a.1 == b.1).chain([&value[..]]).map(run).collect()
    }

    fn facts(&self, id: BlockId, block: &Block, variables: &[Var]) -> Vec<TokenStream> {
        let Some(value) = block.value else { return Vec::new() };
        let tests = self.equalities.tests(id, value).filter_map(|(part, (data, inside), test)| {
            let (part, known, inside) = (path(part), self.known(data, variables)?, path(*inside));
            let fact = if test == Test::Number { quote!(EqualsNumber) } else { quote!(Equals) };
            Some(quote!(Fact::#fact(#part, #known, #inside)))
        });
        let places = self.equalities.places(id, value).map(|(part, place)| {
            let (part, place) = (path(part), path(place));
            quote!(Fact::Becomes(#part, #place))
        });
        let tests: Vec<_> = tests.collect();
        let note = tests.first().and_then(|_| self.test_note(block));
        let gives = (is_gives(block) && tests.len() == 1).then(|| quote!(Fact::Gives));
        tests.into_iter().chain(gives).chain(places).chain(note).collect()
    }

    /// How the runtime gets at `data` from a state with these `variables`.
    fn known(&self, data: &Data, variables: &[Var]) -> Option<TokenStream> {
        Some(match data {
            Data::Variable(var) => {
                let index = Literal::usize_unsuffixed(variables.iter().position(|own| own == var)?);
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
            Data::Computed(name, operands) => {
                let operand = |(data, inside): &(Data, Path)| {
                    let (known, inside) = (self.known(data, variables)?, path(*inside));
                    Some(quote!((#known, #inside)))
                };
                let (function, operands) =
                    (primitive_path(named(name)), operands.iter().map(operand).collect::<Option<Vec<_>>>()?);
                quote!(Known::Computed(#function, &[#(#operands),*]))
            }
        })
    }
}

fn path(path: Path) -> TokenStream {
    match path {
        Path::HERE => quote!(Path::HERE),
        Path::CAR => quote!(Path::CAR),
        Path::CDR => quote!(Path::CDR),
        Path::LAST => quote!(Path::LAST),
        Path::FRONT => quote!(Path::FRONT),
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
        let at = self.generator.at(span);
        self.takes_steps |= match step {
            Step::Ranking(_) | Step::Done | Step::Pass(_) | Step::Give(_) => false,
            Step::Go(how, _) => matches!(how, How::Cut(_) | How::Limit(_) | How::Probe),
            Step::Each(_) | Step::ChoiceOf(..) | Step::Later(..) | Step::Bind(..) => true,
        };
        match step {
            Step::Ranking(target) => {
                let state = self.state(target);
                quote!(#state.into_ranking())
            }
            Step::Done => quote!(Ok(End::Done)),
            Step::Pass(value) => {
                let value = self.owned(value);
                quote!(Ok(End::Pass(#value)))
            }
            Step::Give(value) => {
                let value = self.owned(value);
                quote!(Ok(End::Give(#value)))
            }
            Step::Each(options) => {
                let note = options.local().and_then(|_| self.generator.arm_note(span));
                let (options, note) = (
                    self.looked_at(options, quote!(Spine)),
                    note.map_or(quote!(None), |note| quote!(Some(#note))),
                );
                quote!(steps.either_of(#options, #note)#at)
            }
            Step::ChoiceOf(measure, weights, arms) => {
                let values =
                    self.generator.constant(&Value::list(arms.iter().map(|(value, _)| value.clone())));
                let notes: Option<Vec<_>> =
                    arms.iter().map(|&(_, span)| self.generator.arm_note(span)).collect();
                let (weights, notes) = (self.looked_at(weights, quote!(Whole)), notes.unwrap_or_default());
                let measure = format_ident!("{}", format!("{measure:?}"));
                quote!(steps.choice_of(Measure::#measure, &#weights, &#values, const { &[#(#notes),*] })#at)
            }
            Step::Later(measure, weight, arm, rest, arm_span) => {
                let rest = self.body(rest, Want::Step);
                let arm = self.arm(*measure, weight, arm, span);
                let is_free = weight.constant().and_then(Rank::read) == Some(Rank::ZERO);
                let note = if is_free { None } else { self.generator.arm_note(*arm_span) }.into_iter();
                quote!(#arm; #(steps.explain_arm(#note);)* #rest)
            }
            Step::Bind(target, source) => {
                let note =
                    self.generator.binding_note(&self.generator.program.blocks[target.block.0], source);
                let source = self.body(source, Want::Step);
                let body = self.state(target);
                let bind = note.map_or(quote!(bind(#body)), |note| quote!(bind_named(#body, #note)));
                quote!(steps.#bind; #source)
            }
            Step::Go(how, target) => self.go(how, target, span),
        }
    }

    /// The atom as a `Value` of its own, which is known as far as the `look` goes.
    fn looked_at(&mut self, atom: &Atom, look: TokenStream) -> TokenStream {
        if !self.may_be_unknown(atom) {
            return self.owned(atom);
        }
        let value = self.borrowed(atom);
        quote!(Look::#look.of(#value))
    }

    fn arm(&mut self, measure: Measure, weight: &Atom, arm: &Arm, span: Span) -> TokenStream {
        // A borrowed operand has to outlive the values that are moved into the arm.
        let probability = (measure == Measure::Chance).then(|| self.known(weight));
        let arm = match arm {
            Arm::Block(target) => {
                let state = self.state(target);
                quote!(Arm::Code(#state))
            }
            Arm::Plain(value) | Arm::Value(value) => {
                let value = self.owned(value);
                quote!(Arm::Value(#value))
            }
        };
        let at = self.generator.at(span);
        match measure {
            Measure::Tie => quote!(steps.tie(#arm)),
            Measure::Surprise => {
                let rank = self.rank(weight, span);
                quote!(steps.surprise(#rank, #arm)#at?)
            }
            Measure::Chance => quote!(steps.chance(&#probability, #arm)#at?),
        }
    }

    fn go(&mut self, how: &How, target: &Target, span: Span) -> TokenStream {
        let count = if let How::Limit(count) = how { Some(self.known(count)) } else { None };
        let (state, at) = (self.state(target), self.generator.at(span));
        match how {
            How::Enter | How::Jump | How::Call | How::Share | How::Normalise => {
                let end = format_ident!("{}", format!("{how:?}"));
                quote!(Ok(End::#end(#state)))
            }
            How::Cut(rank) => {
                let rank = self.rank(rank, span);
                quote!(steps.cut(#rank, #state)#at)
            }
            How::Limit(_) => quote!(steps.limit(&#count, #state)#at),
            How::Probe => quote!(steps.probe(#state)#at),
            How::Recall(variable) => {
                let variable = self.owned(variable);
                quote!(Ok(End::Recall(#variable, #state)))
            }
        }
    }

    /// The statements that name the `variables` in the state, once the code after them is written.
    fn unpack(&mut self, variables: &[Var]) -> TokenStream {
        if !self.fields.is_empty() {
            let read = |(index, &var): (usize, &Var)| {
                let (name, index) = (self.name_if_read(var)?, Literal::usize_unsuffixed(index));
                Some(quote!(let #name = state.fields()[#index].clone();))
            };
            return variables.iter().enumerate().filter_map(read).collect();
        }
        let patterns = self.patterns(variables);
        if patterns.is_empty() { quote!() } else { quote!(let [#(#patterns),*] = state.into_fields();) }
    }

    /// The state in which the search goes on to `target`.
    fn state(&mut self, target: &Target) -> TokenStream {
        let layouts = &self.generator.layouts;
        let block = upper(&self.generator.block_names[target.block.0]);
        let block = if self.generator.program.blocks[target.block.0].is_open {
            quote!(#block.as_known())
        } else {
            quote!(#block)
        };
        let atoms: Vec<_> = layouts.arrange(target.block, &target.variables).cloned().collect();
        if self.fields.is_empty() || !layouts.is_wide(target.block) {
            let values = self.all_owned(&atoms);
            return quote!(#block.with([#(#values),*]));
        }
        let mut new = Vec::new();
        let index = |atom: Atom| {
            atom.local().and_then(|var| self.fields.get(&var).copied()).unwrap_or_else(|| {
                new.push(atom);
                self.fields.len() + new.len() - 1
            })
        };
        let indices: Vec<_> = atoms.into_iter().map(index).collect();
        let runs = runs(&indices).map(|run| {
            let (start, end) = (Literal::usize_unsuffixed(run.start), Literal::usize_unsuffixed(run.end));
            quote!(#start..#end)
        });
        let new = self.all_owned(&new);
        self.gathers = true;
        quote!(#block.gather(&state, &[#(#new),*], &[#(#runs),*]))
    }

    fn rank(&mut self, rank: &Atom, span: Span) -> TokenStream {
        match rank.constant().and_then(Rank::read) {
            Some(Rank::INFINITE) => quote!(Rank::INFINITE),
            Some(rank) => {
                let rank = Literal::u64_unsuffixed(rank.get());
                quote!(Rank::new(#rank))
            }
            None => {
                let (rank, at) = (self.known(rank), self.generator.at(span));
                quote!(Rank::of(&#rank)#at?)
            }
        }
    }
}
