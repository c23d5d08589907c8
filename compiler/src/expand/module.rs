//! Modules: the files of a program and their submodules.
//!
//! A module is expanded when it is first required, so its items come before those of the modules
//! that use it. A submodule that nothing asks for is not expanded at all.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::forms::Form;
use super::scope::{Binding, Origin};
use super::{Expander, Mode, Result, identifier};
use crate::ast::{Expr, Item, Kind, Var};
use crate::diagnostic::Diagnostic;
use crate::read::{self, Context, Id, Name, Syntax};
use crate::source::{FileId, Span};

/// The number of a module.
#[derive(Clone, Copy, PartialEq)]
pub struct ModuleId(usize);

impl ModuleId {
    pub const PRELUDE: Self = Self(0);
}

/// Names with their meanings, as one module offers them to another.
pub type Interface = Vec<(Name, Binding)>;

#[derive(Default)]
pub struct Module {
    /// The module that this one is written in.
    pub parent: Option<ModuleId>,
    sees_parent: bool,
    /// The forms, until their expansion starts.
    forms: Option<Vec<Syntax>>,
    submodules: FxHashMap<Name, ModuleId>,
    pub definitions: FxHashMap<Id, (Binding, Span)>,
    pub imports: FxHashMap<Id, Binding>,
    /// The prefixes under which built-in libraries have been required.
    pub prefixes: Vec<String>,
    /// The operands of its `provide` forms.
    pub provides: Vec<Syntax>,
    /// What it provides, once it has been expanded.
    pub exports: Option<Interface>,
}

impl Module {
    fn inside(parent: ModuleId) -> Self {
        Self { parent: Some(parent), sees_parent: true, ..Self::default() }
    }

    /// Binds `id`. Returns the place of any earlier definition.
    pub fn define(&mut self, id: &Id, binding: Binding, span: Span) -> Option<Span> {
        self.definitions.insert(id.clone(), (binding, span)).map(|(_, earlier)| earlier)
    }
}

pub struct Modules {
    modules: Vec<Module>,
    /// The module of each file, by the identity that the loader gives it.
    files: FxHashMap<String, ModuleId>,
    /// The files whose expansion is under way, each required by the one before it.
    loading: Vec<(ModuleId, FileId)>,
}

impl Default for Modules {
    fn default() -> Self {
        Self { modules: vec![Module::default()], files: FxHashMap::default(), loading: Vec::new() }
    }
}

impl Modules {
    /// The module, and those around it whose names it sees.
    pub fn visible_from(&self, module: ModuleId) -> impl Iterator<Item = &Module> {
        std::iter::successors(Some(&self[module]), |inner| {
            Some(&self[inner.parent.filter(|_| inner.sees_parent)?])
        })
    }

    /// What `id` means at the top of `module`, leaving the built-in names aside.
    pub fn find(&self, module: ModuleId, id: &Id) -> Option<(Binding, Origin)> {
        self.visible_from(module).find_map(|module| match module.definitions.get(id) {
            Some((binding, _)) => Some((binding.clone(), Origin::Defined)),
            None => Some((module.imports.get(id)?.clone(), Origin::Required)),
        })
    }

    /// The place where a required file defines `id` without providing it.
    pub fn private_definition(&self, id: &Id) -> Option<Span> {
        let hides = |exports: &Interface| exports.iter().all(|(name, _)| *name != id.name);
        let mut hiding = self.modules.iter().filter(|module| module.exports.as_ref().is_some_and(hides));
        hiding.find_map(|module| module.definitions.get(id)).map(|&(_, span)| span)
    }

    fn add(&mut self, module: Module) -> ModuleId {
        self.modules.push(module);
        ModuleId(self.modules.len() - 1)
    }
}

/// The top level of a session: three modules, each of which sees the one around it.
pub struct Nest {
    /// What earlier entries have bound.
    pub outer: ModuleId,
    /// Stand-ins for the names that the present entry mentions before their definition.
    middle: ModuleId,
    /// The present entry.
    pub inner: ModuleId,
    /// How many modules there were when the last entry was kept.
    kept: usize,
}

impl Modules {
    pub fn nest(&mut self) -> Nest {
        let outer = self.add(Module::default());
        let middle = self.add(Module::inside(outer));
        let inner = self.add(Module::inside(middle));
        Nest { outer, middle, inner, kept: self.modules.len() }
    }

    /// Forgets all since the last entry that was kept, and makes `forms` the present one.
    pub fn restart(&mut self, nest: &Nest, stand_ins: FxHashMap<Id, (Binding, Span)>, forms: &[Syntax]) {
        self.modules.truncate(nest.kept);
        self.files.retain(|_, module| module.0 < nest.kept);
        self.loading.clear();
        self[nest.middle].definitions = stand_ins;
        self[nest.inner] = Module { forms: Some(forms.to_vec()), ..Module::inside(nest.middle) };
    }

    /// Moves the names of the present entry out to those of the earlier ones, which they replace.
    pub fn keep(&mut self, nest: &mut Nest, with_files: bool) {
        self.files.retain(|_, module| with_files || module.0 < nest.kept);
        nest.kept = self.modules.len();
        let entry = std::mem::replace(&mut self[nest.inner], Module::inside(nest.middle));
        let outer = &mut self[nest.outer];
        outer.definitions.retain(|id, _| !entry.imports.contains_key(id));
        outer.imports.extend(entry.imports);
        outer.definitions.extend(entry.definitions);
        outer.prefixes.extend(entry.prefixes);
        outer.submodules.extend(entry.submodules);
    }
}

impl Index<ModuleId> for Modules {
    type Output = Module;

    fn index(&self, id: ModuleId) -> &Module {
        &self.modules[id.0]
    }
}

impl IndexMut<ModuleId> for Modules {
    fn index_mut(&mut self, id: ModuleId) -> &mut Module {
        &mut self.modules[id.0]
    }
}

impl Expander<'_> {
    /// Expands the main file as the mode says, and returns the exports.
    pub(super) fn main(&mut self, file: FileId) -> Vec<(String, Var)> {
        let span = Span { file, start: 0, end: 0 };
        let Ok(module) = self.declare_file(file) else { return Vec::new() };
        self.modules.loading.push((module, file));
        match self.mode.clone() {
            Mode::Run => self.run_with_submodule(module, "main"),
            Mode::Test => {
                self.run_with_submodule(module, "test");
                let finish = self.call_built_in("#%finish-tests", Vec::new(), span);
                self.items.push(Item::Run(finish));
            }
            Mode::Library => {
                self.instantiate(module);
                return self.host_exports(module, span);
            }
            Mode::Expression { parameters } => {
                let procedure = self.as_procedure(module, &parameters, span);
                return Vec::from_iter(self.recover(procedure).map(|value| self.export("expression", value)));
            }
        }
        Vec::new()
    }

    fn run_with_submodule(&mut self, module: ModuleId, name: &str) {
        self.instantiate(module);
        if let Some(&submodule) = self.modules[module].submodules.get(&Name::new(name)) {
            self.instantiate(submodule);
        }
    }

    /// What a Rust host can use of the names that `module` provides: all but the macros.
    fn host_exports(&mut self, module: ModuleId, span: Span) -> Vec<(String, Var)> {
        let exports = self.modules[module].exports.clone().unwrap_or_default();
        let values = exports.into_iter().filter_map(|(name, binding)| {
            let id = Id { name, context: Context::SOURCE };
            let value = self.value_of(&binding, &id, span).ok()?;
            Some(self.export(id.name.as_str(), value))
        });
        values.collect()
    }

    fn export(&mut self, name: &str, value: Expr) -> (String, Var) {
        if let Kind::Var(var) = value.kind {
            return (name.to_owned(), var);
        }
        let var = self.variable(name, value.span);
        self.items.push(Item::Define(var, value));
        (name.to_owned(), var)
    }

    /// The procedure whose body is the whole of `module`, but for its `require` forms.
    fn as_procedure(&mut self, module: ModuleId, parameters: &[String], span: Span) -> Result<Expr> {
        let forms = self.modules[module].forms.take().unwrap_or_default();
        let span = forms.last().map_or(span, |result| result.span);
        let (requires, body): (Vec<_>, Vec<_>) =
            forms.into_iter().partition(|form| form.head_name() == Some("require"));
        self.modules[module].forms = Some(requires);
        self.instantiate(module);
        let formals =
            Syntax::list(parameters.iter().map(|name| Id::new(name, Context::SOURCE).at(span)), span);
        self.in_module(module, |this| this.plain_lambda(&formals, &Syntax::list(body, span), span))
    }

    /// The forms of a file. It may be one `module` form, which is what `#lang` abbreviates.
    pub(super) fn forms_of(&mut self, file: FileId) -> Result<Vec<Syntax>> {
        let forms = read::file(file, self.sources)?;
        if let [only] = &forms[..]
            && let Some(([head, name, language], body)) = only.split()
            && head.as_name() == Some("module")
            && !matches!(name.as_name(), Some("main" | "test"))
        {
            self.import_set(language)?;
            return Ok(body.elements().cloned().collect());
        }
        Ok(forms)
    }

    fn declare_file(&mut self, file: FileId) -> Result<ModuleId> {
        let forms = self.forms_of(file).map_err(|error| self.fatal(error))?;
        let module = self.modules.add(Module { forms: Some(forms), ..Module::default() });
        self.modules.files.insert(self.loader.identity(&self.sources[file].path), module);
        Ok(module)
    }

    /// Notes a `module+` or a `module` form.
    pub(super) fn declare_submodule(&mut self, core: Form, form: &Syntax) -> Result<()> {
        let ([_, name], mut forms) = form.split().ok_or_else(|| core.malformed(form.span))?;
        let mut sees_parent = true;
        if core == Form::Module {
            let language;
            (language, forms) = forms.as_pair().ok_or_else(|| core.malformed(form.span))?;
            sees_parent = language.as_atom().is_some_and(|value| !value.is_true());
            if !sees_parent {
                self.import_set(language).map_err(|error| self.fatal(error))?;
            }
        }
        let (name, parent) = (&identifier(name)?.name, self.scopes.current().module);
        let known = self.modules[parent].submodules.get(name).copied();
        let submodule = known.unwrap_or_else(|| {
            self.modules.add(Module { parent: Some(parent), sees_parent, ..Module::default() })
        });
        self.modules[parent].submodules.insert(name.clone(), submodule);
        self.modules[submodule].forms.get_or_insert_default().extend(forms.elements().cloned());
        Ok(())
    }

    /// Expands a module, unless that has been started.
    pub(super) fn instantiate(&mut self, module: ModuleId) {
        let Some(forms) = self.modules[module].forms.take() else { return };
        let prints = matches!(self.mode, Mode::Run | Mode::Test);
        self.in_module(module, |this| {
            let mut pending = Vec::new();
            for form in &forms {
                this.scan(form, &mut pending);
            }
            for pending in pending {
                let item = match this.item(pending) {
                    Item::Run(results) if prints => {
                        let span = results.span;
                        Item::Run(this.call_built_in("#%print-results", vec![results], span))
                    }
                    item => item,
                };
                this.items.push(item);
            }
            this.modules[module].exports = Some(this.exports());
        });
    }

    /// The expanded module of the file that the string at `span` asks for.
    pub(super) fn required_file(&mut self, request: &str, span: Span) -> Result<ModuleId> {
        let loaded = self.loader.load(&self.sources[span.file].path, request).map_err(|error| {
            Diagnostic::new(span, format!("cannot read the required file \"{request}\": {error}"))
                .with_hint("the path is relative to the file that requires it")
        })?;
        if let Some(&module) = self.modules.files.get(&self.loader.identity(&loaded.path)) {
            if self.modules[module].exports.is_some() {
                return Ok(module);
            }
            let cycle = self.modules.loading.iter().skip_while(|(loading, _)| *loading != module);
            let cycle: Vec<_> =
                cycle.map(|&(_, file)| &*self.sources[file].path).chain([&*loaded.path]).collect();
            return Err(Diagnostic::new(
                span,
                format!("files require each other in a cycle: {}", cycle.join(" -> ")),
            )
            .with_hint("move what they share into a file of its own"));
        }
        let file = self.sources.add(loaded.path, loaded.text, false);
        let module = self.declare_file(file)?;
        self.modules.loading.push((module, file));
        self.instantiate(module);
        self.modules.loading.pop();
        Ok(module)
    }

    /// The expanded submodule of `parent` that the identifier `name` asks for.
    pub(super) fn required_submodule(&mut self, parent: ModuleId, name: &Syntax) -> Result<ModuleId> {
        let submodule = self.modules[parent].submodules.get(&identifier(name)?.name).copied();
        let submodule =
            submodule.ok_or_else(|| Diagnostic::new(name.span, format!("there is no submodule `{name}`")))?;
        self.instantiate(submodule);
        Ok(submodule)
    }
}
