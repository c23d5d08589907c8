//! The built-in names: the prelude, the primitives and the core forms.
//!
//! A program pays only for what it uses. The prelude's files are cut into definitions at the lines
//! that start with a bracket. One is read when its name is first looked up, and its value is
//! expanded when some expression first refers to it.

use ranked_runtime::{Value, library};
use rustc_hash::FxHashMap;

use super::Expander;
use super::body::{Init, Pending};
use super::forms::FORMS;
use super::module::ModuleId;
use super::scope::Binding;
use crate::ast::{Expr, Item, Kind, Var};
use crate::diagnostic::Diagnostic;
use crate::read::{self, Context, Id, Name};
use crate::source::{Sources, Span};

macro_rules! files {
    ($($name:literal,)*) => {
        &[$((concat!("prelude/", $name), include_str!(concat!("../../prelude/", $name)))),*]
    };
}

/// The path and the text of each file of the prelude, in the order of the manual.
#[rustfmt::skip]
pub const FILES: &[(&str, &str)] = files![
    "ranked.rks",
    "questions.rks",
    "probabilities.rks",
    "distributions.rks",
    "objects.rks",
    "sampling.rks",
    "anytime.rks",
    "base.rks",
    "procedures.rks",
    "structs.rks",
    "match.rks",
    "patterns.rks",
    "for.rks",
    "loops.rks",
    "sequences.rks",
    "streams.rks",
    "control.rks",
    "contracts.rks",
    "numbers.rks",
    "lists.rks",
    "collections.rks",
    "strings.rks",
    "format.rks",
    "regexps.rks",
    "ports.rks",
    "files.rks",
    "json.rks",
    "data.rks",
    "dates.rks",
    "system.rks",
    "flags.rks",
    "rackunit.rks",
    "server.rks",
];

pub fn is_public(name: &str) -> bool {
    !name.starts_with("#%")
}

/// One top-level form of the prelude.
#[derive(Clone, Copy)]
pub struct Definition {
    pub name: &'static str,
    is_struct: bool,
    /// The text of the file up to the form.
    pub before: &'static str,
    /// The text from there to the next form.
    pub source: &'static str,
}

pub fn definitions(text: &'static str) -> impl Iterator<Item = Definition> {
    let starts = || text.match_indices("\n(").map(|(newline, _)| newline + 1);
    starts().zip(starts().skip(1).chain([text.len()])).map(|(start, end)| {
        let mut words = text[start..].split(['(', ')', ' ', '\n']).filter(|word| !word.is_empty());
        let is_struct = words.next() == Some("struct");
        Definition {
            name: words.next().unwrap_or_default(),
            is_struct,
            before: &text[..start],
            source: &text[start..end],
        }
    })
}

/// How much of the prelude a program has reached.
pub struct Prelude {
    /// The primitives and the core forms.
    native: FxHashMap<&'static str, Binding>,
    definitions: FxHashMap<&'static str, Definition>,
    unread: FxHashMap<&'static str, Span>,
    /// A struct defines many names, each of which has its own name in it.
    unread_structs: Vec<(&'static str, Span)>,
    unexpanded: FxHashMap<Var, Init>,
    /// The variables that turned out to be constants.
    constants: FxHashMap<Var, Value>,
    /// The definitions in use, each after those that it refers to.
    items: Vec<Item>,
}

impl Prelude {
    pub fn new(sources: &mut Sources) -> Self {
        let primitives =
            library::primitives().map(|primitive| (primitive.names, Binding::Primitive(primitive)));
        let forms = FORMS.iter().map(|declaration| (declaration.names, Binding::Form(declaration.form)));
        let native = (primitives.chain(forms))
            .flat_map(|(names, binding)| names.iter().map(move |&name| (name, binding.clone())));
        let mut prelude = Self {
            native: native.collect(),
            definitions: FxHashMap::default(),
            unread: FxHashMap::default(),
            unread_structs: Vec::new(),
            unexpanded: FxHashMap::default(),
            constants: FxHashMap::default(),
            items: Vec::new(),
        };
        for &(path, text) in FILES {
            let file = sources.add(path.to_owned(), text.to_owned(), true);
            for definition in definitions(text) {
                let start = definition.before.len() as u32;
                let span = Span { file, start, end: start + definition.source.len() as u32 };
                prelude.definitions.insert(definition.name, definition);
                if definition.is_struct {
                    prelude.unread_structs.push((definition.name, span));
                } else {
                    prelude.unread.insert(definition.name, span);
                }
            }
        }
        prelude
    }

    /// The usages that open the comment on the macro `name`.
    pub fn usage(&self, name: &Name) -> Option<String> {
        let mut lines = self.definitions.get(name.as_str())?.comment();
        lines.truncate(lines.iter().take_while(|line| line.starts_with('(')).count());
        (!lines.is_empty()).then(|| lines.join(" or "))
    }

    /// The names that a user might have meant to write.
    pub fn public_names(&self) -> impl Iterator<Item = &'static str> {
        self.native.keys().chain(self.definitions.keys()).copied().filter(|name| is_public(name))
    }

    /// The definitions in use. Procedures come first, as they may be called in any order.
    pub fn take_items(&mut self) -> Vec<Item> {
        self.items.sort_by_key(|item| !matches!(item, Item::Define(_, Expr { kind: Kind::Lambda(_), .. })));
        std::mem::take(&mut self.items)
    }
}

impl Expander<'_> {
    /// What `name` means where the program has not bound it.
    pub(super) fn built_in_binding(&mut self, name: &Name) -> Option<Binding> {
        let (id, text) = (Id { name: name.clone(), context: Context::SOURCE }, name.as_str());
        if let Some(span) = self.prelude.unread.remove(text) {
            self.read_definition(span);
        }
        loop {
            let defined = self.modules.find(ModuleId::PRELUDE, &id).map(|(binding, _)| binding);
            if let Some(binding) = defined.or_else(|| self.prelude.native.get(text).cloned()) {
                return Some(binding);
            }
            let index = self.prelude.unread_structs.iter().position(|(name, _)| text.contains(name))?;
            let (_, span) = self.prelude.unread_structs.remove(index);
            self.read_definition(span);
        }
    }

    fn read_definition(&mut self, span: Span) {
        let forms = read::forms(span, self.sources);
        let mut pending = Vec::new();
        for form in self.recover(forms).unwrap_or_default() {
            self.in_module(ModuleId::PRELUDE, |this| this.scan(&form, &mut pending));
        }
        for pending in pending {
            match pending {
                Pending::Define(var, init) => _ = self.prelude.unexpanded.insert(var, init),
                Pending::Run(form) => {
                    self.errors
                        .ordinary
                        .push(Diagnostic::new(form.span, "the prelude holds only definitions"));
                }
            }
        }
    }

    /// Adds the definition of `var` to the program, if it is the prelude's and still missing.
    /// A constant is returned instead.
    pub(super) fn include(&mut self, var: Var) -> Option<Value> {
        if let Some(init) = self.prelude.unexpanded.remove(&var) {
            let value = self.in_module(ModuleId::PRELUDE, |this| this.initial_value(var, init));
            match value.kind {
                Kind::Constant(value) => _ = self.prelude.constants.insert(var, value),
                _ => self.prelude.items.push(Item::Define(var, value)),
            }
        }
        self.prelude.constants.get(&var).cloned()
    }

    /// A global that gets `value` before the program starts.
    pub(super) fn once(&mut self, name: &str, value: Expr) -> Expr {
        let (var, span) = (self.variable(name, value.span), value.span);
        self.prelude.items.push(Item::Define(var, value));
        self.use_variable(var, span)
    }
}
