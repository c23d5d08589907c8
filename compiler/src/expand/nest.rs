//! The modules in which a session keeps its names.

use rustc_hash::FxHashMap;

use super::module::{Module, ModuleId, Modules};
use super::scope::Binding;
use crate::read::{Id, Syntax};
use crate::source::Span;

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
