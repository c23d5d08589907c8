//! Modules: the files of a program and their submodules.
//!
//! A module is expanded when it is first required, so its items come before those of the modules
//! that use it. A submodule that nothing asks for is not expanded at all.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::forms::Form;
use super::scope::{Binding, Origin};
use super::{Expander, Mode, Result, identifier};
use crate::ast::Item;
use crate::diagnostic::Diagnostic;
use crate::read::{self, Id, Name, Syntax};
use crate::source::{FileId, Span};

/// The number of a module.
#[derive(Clone, Copy, PartialEq)]
pub struct ModuleId(pub usize);

impl ModuleId {
    pub const PRELUDE: Self = Self(0);
}

/// Names with their meanings, as one module offers them to another.
pub type Interface = Vec<(Name, Binding)>;

#[derive(Default)]
pub struct Module {
    /// The module that this one is written in.
    pub parent: Option<ModuleId>,
    pub sees_parent: bool,
    /// The forms, until their expansion starts.
    pub forms: Option<Vec<Syntax>>,
    pub submodules: FxHashMap<Name, ModuleId>,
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
    pub fn inside(parent: ModuleId) -> Self {
        Self { parent: Some(parent), sees_parent: true, ..Self::default() }
    }

    /// Binds `id`. Returns the place of any earlier definition.
    pub fn define(&mut self, id: &Id, binding: Binding, span: Span) -> Option<Span> {
        self.definitions.insert(id.clone(), (binding, span)).map(|(_, earlier)| earlier)
    }
}

pub struct Modules {
    pub modules: Vec<Module>,
    /// The module of each file, by the identity that the loader gives it.
    pub files: FxHashMap<String, ModuleId>,
    /// The files whose expansion is under way, each required by the one before it.
    pub loading: Vec<(ModuleId, FileId)>,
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

    pub fn add(&mut self, module: Module) -> ModuleId {
        self.modules.push(module);
        ModuleId(self.modules.len() - 1)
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

    pub(super) fn declare_file(&mut self, file: FileId) -> Result<ModuleId> {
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
            let is_missing = error.kind() == std::io::ErrorKind::NotFound;
            Diagnostic {
                hint: is_missing.then(|| "the path is relative to the file that requires it".to_owned()),
                ..Diagnostic::new(span, format!("cannot read the required file \"{request}\": {error}"))
            }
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
