//! Expanding the entries of a session, one after another.
//!
//! An entry is expanded as a module inside one that holds the names of earlier entries, so it may
//! bind them anew. All variables of one name are then merged, so that old code sees the new one.
//!
//! ```text
//! (define (f) (g))  (define (g) 1)   ⇒   (define f (lambda () (g)))  (define g.2 …)   g.2 is g
//! ```

use rustc_hash::FxHashMap;

use super::formals::Formals;
use super::nest::Nest;
use super::scope::Binding;
use super::{Errors, Expander, Loader, Mode, constant};
use crate::ast::{Item, Kind, Var, Variable};
use crate::diagnostic::Diagnostic;
use crate::read::{Context, Id, Syntax};
use crate::source::{Sources, Span};

/// The expander of a session.
pub struct Entries<'a> {
    expander: Expander<'a>,
    nest: Nest,
    /// The variable that stands for each name of the top level, whether or not it has been defined.
    names: FxHashMap<Id, Var>,
    /// For each variable that has been bound to such a name, the one that stands for it.
    merged: FxHashMap<Var, Var>,
}

/// An expanded entry. Its names are not bound for later ones until it is [kept](Entries::keep).
pub struct Entry {
    /// Its items, after those of the files that it requires.
    pub items: Vec<Item>,
    /// The names that it mentions although nothing binds them, and what to say of each.
    pub unbound: Vec<(Var, Diagnostic)>,
}

impl<'a> Entries<'a> {
    pub fn new(sources: &'a mut Sources, loader: &'a mut dyn Loader) -> Self {
        let mut expander = Expander::new(sources, loader, Mode::Run);
        let nest = expander.modules.nest();
        Self { expander, nest, names: FxHashMap::default(), merged: FxHashMap::default() }
    }

    pub fn sources(&self) -> &Sources {
        self.expander.sources
    }

    pub fn variables(&self) -> &[Variable] {
        &self.expander.variables
    }

    /// The variable that stands for the name that `var` is bound to.
    pub fn merged(&self, var: Var) -> Var {
        self.merged.get(&var).copied().unwrap_or(var)
    }

    /// The names that are in scope.
    pub fn visible(&self) -> impl Iterator<Item = &str> {
        let earlier = &self.expander.modules[self.nest.outer];
        let own = earlier.definitions.keys().chain(earlier.imports.keys());
        let own = own.filter(|id| id.context == Context::SOURCE).map(|id| id.name.as_str());
        own.chain(self.expander.prelude.public_names().map(|name| -> &str { name }))
    }

    /// The forms of a new source.
    pub fn read(&mut self, path: String, text: String) -> Result<Vec<Syntax>, Diagnostic> {
        let file = self.expander.sources.add(path, text, false);
        self.expander.errors = Errors::default();
        self.expander.forms_of(file)
    }

    /// The definitions of the prelude that have been drawn in since this was last called.
    pub fn take_built_ins(&mut self) -> Vec<Item> {
        self.expander.prelude.take_items()
    }

    /// Expands `forms`. Each round binds the names that the one before found unbound.
    pub fn expand(&mut self, forms: &[Syntax]) -> Result<Entry, Vec<Diagnostic>> {
        let mut unbound: Vec<(Id, Diagnostic)> = Vec::new();
        let mut first_errors = None;
        loop {
            let bindings = unbound.iter().map(|(id, mistake)| {
                let var = self.name(id, |this| this.variable(id.name.as_str(), mistake.span));
                (id.clone(), (Binding::Variable(var), mistake.span))
            });
            let bindings = bindings.collect();
            let expander = &mut self.expander;
            expander.modules.restart(&self.nest, bindings, forms);
            expander.work = 0;
            expander.instantiate(self.nest.inner);
            let (items, errors) = (std::mem::take(&mut expander.items), std::mem::take(&mut expander.errors));
            let found = errors
                .unbound
                .iter()
                .map(|(name, mistake)| (Id::new(name, Context::SOURCE), mistake.clone()));
            let found: Vec<_> =
                found.filter(|(id, _)| unbound.iter().all(|(known, _)| known != id)).collect();
            let can_retry = !found.is_empty() && errors.ordinary.is_empty() && errors.fatal.is_none();
            let Err(mistakes) = errors.check() else {
                let unbound = unbound.into_iter().map(|(id, mistake)| (self.names[&id], mistake)).collect();
                return Ok(Entry { items: self.merge(items), unbound });
            };
            let mistakes = first_errors.take().unwrap_or(mistakes);
            if !can_retry {
                return Err(mistakes);
            }
            first_errors = Some(mistakes);
            unbound.extend(found);
            unbound.sort_by_key(|(_, mistake)| mistake.span);
        }
    }

    /// Binds the names of the last entry for good. Unless it `ran` to its end, the files that it
    /// required are loaded again when next required.
    pub fn keep(&mut self, ran: bool) {
        self.expander.modules.keep(&mut self.nest, ran);
    }

    fn name(&mut self, id: &Id, new: impl FnOnce(&mut Expander<'a>) -> Var) -> Var {
        *self.names.entry(id.clone()).or_insert_with(|| new(&mut self.expander))
    }

    /// Merges each variable that the entry defines with the earlier ones of its name.
    fn merge(&mut self, mut items: Vec<Item>) -> Vec<Item> {
        let definitions = self.expander.modules[self.nest.inner].definitions.iter();
        let mut defined: Vec<_> = definitions
            .filter_map(|(id, (binding, span))| Some((binding.variable()?, id.clone(), *span)))
            .collect();
        defined.sort_by_key(|&(var, ..)| var);
        for (var, id, span) in defined {
            // The accessors of an old struct, and the macros that call them, keep to their own type.
            if items
                .iter()
                .any(|item| matches!(item, Item::Define(own, value) if *own == var && value.makes_type()))
            {
                continue;
            }
            let name = self.name(&id, |_| var);
            self.merged.insert(var, name);
            let earlier = self.expander.modules[self.nest.outer].definitions.get(&id);
            if let Some(old) = earlier.and_then(|(binding, _)| binding.variable()) {
                items.extend(self.replace_core(old, var, span));
            }
        }
        items
    }

    /// Calls of a keyword procedure go straight to its core, so that must be replaced with it: by
    /// the new core if that takes the same parameters, and otherwise by a call of the new value.
    fn replace_core(&mut self, old: Var, new: Var, span: Span) -> Option<Item> {
        let (core, formals) = self.expander.cores.get(&old).filter(|(_, formals)| formals.has_keywords())?;
        let core = self.merged(*core);
        if let Some((successor, _)) = self.expander.cores.get(&new).filter(|(_, own)| are_alike(own, formals))
        {
            self.merged.insert(*successor, core);
            return None;
        }
        let Kind::Block(_, redirection) = self.expander.redirect_core(old, constant((), span)).kind else {
            return None;
        };
        let Kind::Set(_, relay) = redirection.kind else { return None };
        let var = self.expander.variable(&self.expander.name_of(core), span);
        self.merged.insert(var, core);
        Some(Item::Define(var, *relay))
    }
}

fn are_alike(a: &Formals, b: &Formals) -> bool {
    let shape = |formals: &Formals| {
        let parameters = formals.parameters.iter().map(|each| (each.keyword.clone(), each.default.is_some()));
        (parameters.collect::<Vec<_>>(), formals.rest.is_some())
    };
    shape(a) == shape(b)
}

impl Binding {
    pub(super) fn variable(&self) -> Option<Var> {
        match self {
            Self::Variable(var) | Self::Inline(_, var) => Some(*var),
            Self::Primitive(_) | Self::Form(_) | Self::Macro(_) => None,
        }
    }
}
