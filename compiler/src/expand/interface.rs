//! `require` and `provide`: which names pass between modules.

use rustc_hash::FxHashSet;

use super::forms::Form;
use super::module::{Interface, ModuleId};
use super::scope::{Binding, built_in};
use super::{Expander, Result, identifier, left_out};
use crate::diagnostic::Diagnostic;
use crate::read::{Context, Id, Name, Syntax};
use crate::source::Span;

/// What one operand of `require` brings in.
#[derive(Default)]
pub struct ImportSet {
    names: Interface,
    /// For each built-in library in it, the prefix that its names get.
    libraries: Vec<String>,
}

impl Expander<'_> {
    /// Carries out a `require`. A failure is fatal, as the names that it was to bind are unknown.
    pub(super) fn require(&mut self, specs: &Syntax) -> Result<()> {
        let module = self.scopes.current().module;
        for spec in specs.elements() {
            let set = self.import_set(spec).map_err(|error| self.fatal(error))?;
            let module = &mut self.modules[module];
            module.prefixes.extend(set.libraries.into_iter().filter(|prefix| !prefix.is_empty()));
            for (name, binding) in set.names {
                let earlier = module
                    .imports
                    .insert(Id { name: name.clone(), context: Context::SOURCE }, binding.clone());
                if earlier.is_some_and(|earlier| earlier != binding) {
                    return Err(Diagnostic::new(
                        spec.span,
                        format!("`{name}` is required twice, with different meanings"),
                    )
                    .with_hint("keep them apart with `prefix-in`, `rename-in` or `except-in`"));
                }
            }
        }
        Ok(())
    }

    pub(super) fn import_set(&mut self, spec: &Syntax) -> Result<ImportSet> {
        if let Some(library) = spec.as_name() {
            left_out::check_library(library, spec.span)?;
            return Ok(ImportSet { names: Vec::new(), libraries: vec![String::new()] });
        }
        self.nested(spec.span, |this| match (spec.head_name(), spec.split()) {
            (Some("for-syntax" | "for-label"), _) => Ok(ImportSet::default()),
            (Some("combine-in"), _) => {
                spec.elements().skip(1).try_fold(ImportSet::default(), |mut all, spec| {
                    let set = this.import_set(spec)?;
                    all.names.extend(set.names);
                    all.libraries.extend(set.libraries);
                    Ok(all)
                })
            }
            (Some("prefix-in"), _) => {
                let [_, prefix, inner] = spec.exactly().ok_or_else(|| Form::Require.malformed(spec.span))?;
                let (prefix, set) = (&identifier(prefix)?.name, this.import_set(inner)?);
                let libraries = set.libraries.iter().map(|inner| format!("{prefix}{inner}")).collect();
                Ok(ImportSet { names: with_prefix(prefix, set.names), libraries })
            }
            (Some(selector @ ("only-in" | "except-in" | "rename-in")), Some(([_, inner], clauses))) => {
                let mut set = this.import_set(inner)?;
                let chosen = this.select(&mut set, clauses)?;
                match selector {
                    "only-in" => set = ImportSet { names: chosen, libraries: Vec::new() },
                    "rename-in" => set.names.extend(chosen),
                    _ => {}
                }
                Ok(set)
            }
            _ => {
                let module = this.module_at(spec)?;
                let names = this.modules[module]
                    .exports
                    .clone()
                    .ok_or_else(|| Diagnostic::new(spec.span, "modules require each other in a cycle"))?;
                Ok(ImportSet { names, libraries: Vec::new() })
            }
        })
    }

    /// Takes out of `set` what the clauses name, each of which is `name` or `[name new-name]`.
    fn select(&mut self, set: &mut ImportSet, clauses: &Syntax) -> Result<Interface> {
        let mut chosen = Vec::new();
        let mut taken = Vec::new();
        for clause in clauses.elements() {
            let [old, new] = clause.exactly().unwrap_or([clause; 2]);
            let name = &identifier(old)?.name;
            let binding =
                (set.names.iter().find(|(offered, _)| offered == name).map(|(_, binding)| binding.clone()))
                    .or_else(|| self.behind_prefix(&set.libraries, name))
                    .ok_or_else(|| {
                        Diagnostic::new(old.span, format!("`{name}` is not provided by that module"))
                    })?;
            chosen.push((identifier(new)?.name.clone(), binding));
            taken.push(name);
        }
        set.names.retain(|(name, _)| !taken.contains(&name));
        Ok(chosen)
    }

    /// The module that a path names.
    fn module_at(&mut self, path: &Syntax) -> Result<ModuleId> {
        let here = self.scopes.current().module;
        if let Some(file) = path.as_string() {
            return self.required_file(&file, path.span);
        }
        match (path.head_name(), path.split()) {
            (Some("file"), Some(([_, file], _))) => self.module_at(file),
            (Some("quote"), Some(([_, name], _))) => {
                let outer = self.modules[here].parent.unwrap_or(here);
                self.required_submodule(here, name).or_else(|_| self.required_submodule(outer, name))
            }
            (Some("submod"), Some(([_, root], steps))) => {
                let step = |this: &mut Self, from: ModuleId, step: &Syntax| match step.as_string().as_deref()
                {
                    Some(".") => Ok(from),
                    Some("..") => this.modules[from]
                        .parent
                        .ok_or_else(|| Diagnostic::new(step.span, "this is not a submodule")),
                    _ if step.as_id().is_some() => this.required_submodule(from, step),
                    _ => this.module_at(step),
                };
                std::iter::once(root)
                    .chain(steps.elements())
                    .try_fold(here, |from, next| step(self, from, next))
            }
            _ => Err(Form::Require.malformed(path.span)),
        }
    }

    /// The built-in that `name` means through a `prefix-in` of `module`.
    pub(super) fn prefixed(&mut self, module: ModuleId, name: &Name) -> Option<Binding> {
        let prefixes: Vec<_> =
            self.modules.visible_from(module).flat_map(|module| &module.prefixes).cloned().collect();
        self.behind_prefix(&prefixes, name)
    }

    fn behind_prefix(&mut self, prefixes: &[String], name: &Name) -> Option<Binding> {
        prefixes
            .iter()
            .find_map(|prefix| self.built_in_binding(&Name::new(name.as_str().strip_prefix(prefix)?)))
    }

    /// Keeps the operands of a `provide` until every definition is known.
    pub(super) fn note_provide(&mut self, specs: &Syntax) {
        self.modules[self.scopes.current().module].provides.extend(specs.elements().cloned());
    }

    /// What the current module provides.
    pub(super) fn exports(&mut self) -> Interface {
        let mut exports = Interface::new();
        for spec in std::mem::take(&mut self.modules[self.scopes.current().module].provides) {
            let names = self.export_set(&spec);
            exports.extend(self.recover(names).unwrap_or_default());
        }
        let mut seen = FxHashSet::default();
        exports.retain(|(name, _)| seen.insert(name.clone()));
        exports
    }

    fn export_set(&mut self, spec: &Syntax) -> Result<Interface> {
        let malformed = || Form::Provide.malformed(spec.span);
        let Some((head, operands)) = spec.as_pair() else { return self.export_as(spec, spec) };
        self.nested(spec.span, |this| match head.as_name().ok_or_else(malformed)? {
            "for-syntax" => Ok(Vec::new()),
            "all-defined-out" => Ok(this.defined_like(identifier(head)?, |_| true)),
            "all-from-out" => gather(operands, |module| Ok(this.import_set(module)?.names)),
            "combine-out" | "protect-out" => gather(operands, |spec| this.export_set(spec)),
            "struct-out" => gather(operands, |name| this.struct_names(name)),
            "rename-out" => gather(operands, |clause| {
                let [inner, outer] = clause.exactly().ok_or_else(malformed)?;
                this.export_as(inner, outer)
            }),
            "contract-out" => gather(operands, |clause| Ok(this.export_checked(clause))),
            "prefix-out" => {
                let [prefix, inner] = operands.exactly().ok_or_else(malformed)?;
                Ok(with_prefix(&identifier(prefix)?.name, this.export_set(inner)?))
            }
            "except-out" => {
                let (inner, exceptions) = operands.as_pair().ok_or_else(malformed)?;
                let (mut names, exceptions) =
                    (this.export_set(inner)?, gather(exceptions, |spec| this.export_set(spec))?);
                names.retain(|(_, binding)| exceptions.iter().all(|(_, excepted)| excepted != binding));
                Ok(names)
            }
            _ => Err(malformed()),
        })
    }

    /// Defines what a clause of `contract-out` offers, after all else in the module.
    fn export_checked(&mut self, clause: &Syntax) -> Interface {
        let form = Syntax::list([built_in("#%contract-out", clause.span), clause.clone()], clause.span);
        let mut pending = Vec::new();
        self.scan(&form, &mut pending);
        for pending in pending {
            let item = self.item(pending);
            self.items.push(item);
        }
        self.exports()
    }

    fn export_as(&mut self, inner: &Syntax, outer: &Syntax) -> Result<Interface> {
        let (id, name) = (identifier(inner)?, &identifier(outer)?.name);
        let binding = self.resolve(id);
        if binding.is_none() {
            self.unbound(id, inner.span);
        }
        Ok(Vec::from_iter(binding.map(|binding| (name.clone(), binding))))
    }

    /// The names that `struct` made out of `name`: they are all bound at its place.
    fn struct_names(&mut self, name: &Syntax) -> Result<Interface> {
        let id = identifier(name)?;
        match self.modules[self.scopes.current().module].definitions.get(id) {
            Some(&(_, place)) => Ok(self.defined_like(id, |span| span == place)),
            None => Err(Diagnostic::new(name.span, format!("this module defines no struct `{name}`"))),
        }
    }

    /// The current module's definitions in the context of `model` whose places pass the test.
    fn defined_like(&self, model: &Id, test: impl Fn(Span) -> bool) -> Interface {
        let definitions = self.modules[self.scopes.current().module].definitions.iter();
        let mut found: Vec<_> =
            definitions.filter(|(id, (_, span))| id.context == model.context && test(*span)).collect();
        found.sort_by_key(|(id, (_, span))| (*span, id.name.as_str()));
        found.into_iter().map(|(id, (binding, _))| (id.name.clone(), binding.clone())).collect()
    }
}

fn gather(specs: &Syntax, names: impl FnMut(&Syntax) -> Result<Interface>) -> Result<Interface> {
    Ok(specs.elements().map(names).collect::<Result<Vec<_>>>()?.concat())
}

fn with_prefix(prefix: &Name, names: Interface) -> Interface {
    names.into_iter().map(|(name, binding)| (Name::new(&format!("{prefix}{name}")), binding)).collect()
}
