//! Expanding a file for an editor: it need not parse, and the names in scope at a cursor are noted.
//!
//! Those are the names that the smallest expression or binding around the cursor could see. Since
//! the expander itself finds them, they are right under every macro.

use rustc_hash::FxHashSet;

use super::module::{Module, ModuleId};
use super::scope::Binding;
use super::{Expander, Loader, Mode};
use crate::ast::Program;
use crate::diagnostic::Diagnostic;
use crate::read::{self, Context, Id};
use crate::source::{FileId, Sources, Span};

/// A name that the user has bound.
#[derive(Debug)]
pub struct Binder {
    /// How it is spelt at the cursor.
    pub name: String,
    /// The place of the name in its definition, which may be in another file.
    pub span: Span,
    /// Whether it is a macro.
    pub is_syntax: bool,
    /// Whether it is bound inside a form, and not at the top of a module.
    pub is_local: bool,
}

/// What to expand besides the top level.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    /// The submodule `main`, as for a run.
    Main,
    /// Every submodule.
    Submodules,
    /// Every submodule, with an eye on this byte.
    Cursor(u32),
}

pub(crate) struct Survey {
    pub program: Result<Program, Vec<Diagnostic>>,
    /// Why the file cannot be read, and the parts of it that were guessed at.
    pub damage: Option<(Diagnostic, Vec<Span>)>,
    /// Whether a submodule was beyond the reach.
    pub is_partial: bool,
    /// The names in scope at the cursor, the innermost first.
    pub visible: Vec<Binder>,
}

/// What has been seen around the cursor so far.
pub(super) struct Lookout {
    cursor: u32,
    /// The smallest form around it.
    form: Span,
    module: ModuleId,
    locals: Vec<Binder>,
}

/// Call it inside [`on_large_stack`](ranked_runtime::stack::on_large_stack).
pub(crate) fn survey(main: FileId, sources: &mut Sources, loader: &mut dyn Loader, reach: Reach) -> Survey {
    let mut this = Expander::new(sources, loader, Mode::Run);
    let mut damage = None;
    let module = this.declare_file(main).unwrap_or_else(|mistake| {
        let (forms, guessed) = read::salvage(main, this.sources);
        (damage, this.errors.fatal) = (Some((mistake, guessed)), None);
        this.modules.add(Module { forms: Some(forms), ..Module::default() })
    });
    if let Reach::Cursor(cursor) = reach {
        let form = Span { file: main, start: 0, end: u32::MAX };
        this.lookout = Some(Lookout { cursor, form, module, locals: Vec::new() });
    }
    this.modules.loading.push((module, main));
    this.run_with_submodule(module, "main");
    let mut is_partial = false;
    let mut pending = vec![module];
    while let Some(next) = pending.pop() {
        match reach {
            Reach::Main => is_partial |= this.modules[next].forms.is_some(),
            Reach::Submodules | Reach::Cursor(_) => this.instantiate(next),
        }
        pending.extend(this.modules[next].submodules.values());
    }
    let visible = this.lookout.take().map(|lookout| this.visible(lookout)).unwrap_or_default();
    Survey { program: this.finish(Vec::new()), damage, is_partial, visible }
}

impl Expander<'_> {
    /// Notes the scope of the form at `span`, if it is the closest yet around the cursor.
    pub(super) fn look_around(&mut self, span: Span) {
        let Some(Lookout { cursor, form, module, locals }) = &mut self.lookout else { return };
        let is_around = span.file == form.file && (span.start..span.end).contains(cursor);
        if is_around && span.end - span.start < form.end - form.start {
            (*form, *module) = (span, self.scopes.current().module);
            let bindings = self.scopes.local_bindings();
            *locals = bindings.filter_map(|(id, binding, span)| binder(id, binding, span, true)).collect();
        }
    }

    fn visible(&self, Lookout { module, locals: mut names, .. }: Lookout) -> Vec<Binder> {
        for module in self.modules.visible_from(module) {
            let defined = module.definitions.iter().map(|(id, (binding, span))| (id, binding, *span));
            let required =
                module.imports.iter().filter_map(|(id, binding)| Some((id, binding, self.origin(binding)?)));
            names.extend(defined.chain(required).filter_map(|(id, it, span)| binder(id, it, span, false)));
        }
        let mut seen = FxHashSet::default();
        names.retain(|binder| !self.sources[binder.span.file].built_in && seen.insert(binder.name.clone()));
        names
    }

    /// Where something that has been required is defined.
    fn origin(&self, binding: &Binding) -> Option<Span> {
        match binding {
            Binding::Variable(var) | Binding::Inline(_, var) => Some(self.variables[var.0 as usize].span),
            Binding::Macro(transformer) => Some(transformer.span),
            Binding::Primitive(_) | Binding::Form(_) => None,
        }
    }
}

/// What a macro binds for itself is hidden from the user.
fn binder(id: &Id, binding: &Binding, span: Span, is_local: bool) -> Option<Binder> {
    let is_syntax = matches!(binding, Binding::Macro(_));
    (id.context == Context::SOURCE).then(|| Binder { name: id.name.to_string(), span, is_syntax, is_local })
}
