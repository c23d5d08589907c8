//! What each identifier means.
//!
//! Each use of a macro gives the identifiers that its template writes a fresh [`Context`]. Such an
//! identifier is captured only by a binding that the same use wrote. If there is none, it means
//! what it meant where the macro was defined.
//!
//! A local macro cannot leave its scope, so that place is always an enclosing frame or the top of
//! some module. A stack of bindings for each identifier is then enough, and a lookup does not slow
//! down with the depth of nesting.

use std::rc::Rc;

use ranked_runtime::primitive::Primitive;
use rustc_hash::FxHashMap;

use super::forms::Form;
use super::macros::Macro;
use super::module::ModuleId;
use super::{Expander, Result, identifier};
use crate::ast::Var;
use crate::diagnostic::Diagnostic;
use crate::read::{Context, Id, Syntax};
use crate::source::Span;

/// The meaning of an identifier.
#[derive(Clone)]
pub enum Binding {
    Variable(Var),
    Primitive(&'static Primitive),
    Form(Form),
    Macro(Rc<Macro>),
    /// A macro where one of its rules matches, and otherwise a variable.
    Inline(Rc<Macro>, Var),
}

impl PartialEq for Binding {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Variable(a), Self::Variable(b)) | (Self::Inline(_, a), Self::Inline(_, b)) => a == b,
            (Self::Primitive(a), Self::Primitive(b)) => std::ptr::eq(*a, *b),
            (Self::Form(a), Self::Form(b)) => a == b,
            (Self::Macro(a), Self::Macro(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// How a binding came to be in scope.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Defined,
    Required,
    BuiltIn,
}

/// A place from which to look: the top of a module, and so many local frames inside it.
#[derive(Clone, Copy)]
pub struct Scope {
    pub module: ModuleId,
    depth: usize,
}

impl Scope {
    const fn top(module: ModuleId) -> Self {
        Self { module, depth: 0 }
    }
}

/// The context of the identifiers that the expander itself writes.
const BUILT_IN: Context = Context(1);

/// The contexts, and the local bindings that are in force.
pub struct Scopes {
    renamings: Vec<Renaming>,
    frames: Frames,
}

/// What a [`Context`] stands for.
struct Renaming {
    /// The context that the identifier had in the template.
    before: Context,
    /// Where the macro was defined.
    scope: Scope,
    /// The built-in macro that the user wrote, if this use is a part of its work.
    culprit: Option<Rc<Macro>>,
}

struct Frames {
    module: ModuleId,
    /// The identifiers that each frame binds.
    bound: Vec<Vec<Id>>,
    /// The bindings of each identifier, the innermost last.
    stacks: FxHashMap<Id, Vec<Local>>,
}

struct Local {
    depth: usize,
    binding: Binding,
    span: Span,
}

impl Frames {
    fn new(module: ModuleId) -> Self {
        Self { module, bound: Vec::new(), stacks: FxHashMap::default() }
    }
}

impl Scopes {
    pub fn new() -> Self {
        let built_in =
            || Renaming { before: Context::SOURCE, scope: Scope::top(ModuleId::PRELUDE), culprit: None };
        Self { renamings: vec![built_in(), built_in()], frames: Frames::new(ModuleId::PRELUDE) }
    }

    pub fn current(&self) -> Scope {
        Scope { module: self.frames.module, depth: self.frames.bound.len() }
    }

    pub fn at_top(&self) -> bool {
        self.frames.bound.is_empty()
    }

    /// A new context for what had the context `before` in a macro defined at `scope`.
    pub fn rename(&mut self, before: Context, scope: Scope, culprit: Option<Rc<Macro>>) -> Context {
        self.renamings.push(Renaming { before, scope, culprit });
        Context(self.renamings.len() as u32 - 1)
    }

    /// The built-in macro whose use led to `id`.
    pub fn culprit(&self, id: &Id) -> Option<&Rc<Macro>> {
        self.renamings[id.context.0 as usize].culprit.as_ref()
    }

    /// Whether `id` was first written in the prelude.
    pub fn is_from_prelude(&self, id: &Id) -> bool {
        let (mut context, mut module) = (id.context, self.frames.module);
        while context != Context::SOURCE {
            let renaming = &self.renamings[context.0 as usize];
            (context, module) = (renaming.before, renaming.scope.module);
        }
        module == ModuleId::PRELUDE
    }

    /// The identifiers that the enclosing frames bind.
    pub fn locals(&self) -> impl Iterator<Item = &Id> {
        self.frames.bound.iter().flatten()
    }

    /// The same, each with what it means here and the place where it is bound, the innermost first.
    pub fn local_bindings(&self) -> impl Iterator<Item = (&Id, &Binding, Span)> {
        let bound = self.frames.bound.iter().rev().flatten();
        bound.filter_map(|id| self.local(id, self.current()).map(|local| (id, &local.binding, local.span)))
    }

    fn local(&self, id: &Id, scope: Scope) -> Option<&Local> {
        let stack = if scope.depth == 0 { None } else { self.frames.stacks.get(id) }?;
        stack[..stack.partition_point(|local| local.depth <= scope.depth)].last()
    }
}

/// An identifier that means what `name` means in the prelude, whatever the user has bound.
pub fn built_in(name: &str, span: Span) -> Syntax {
    Id::new(name, BUILT_IN).at(span)
}

impl Expander<'_> {
    /// What `id` means here.
    pub(super) fn resolve(&mut self, id: &Id) -> Option<Binding> {
        self.locate(id, self.scopes.current()).map(|(binding, _)| binding)
    }

    /// What `id` means as seen from `scope`.
    pub(super) fn locate(&mut self, id: &Id, mut scope: Scope) -> Option<(Binding, Origin)> {
        let mut id = id.clone();
        loop {
            if let Some(local) = self.scopes.local(&id, scope) {
                return Some((local.binding.clone(), Origin::Defined));
            }
            if let Some(found) = self.modules.find(scope.module, &id) {
                return Some(found);
            }
            if id.context == Context::SOURCE {
                let origin =
                    if scope.module == ModuleId::PRELUDE { Origin::Defined } else { Origin::BuiltIn };
                let binding =
                    self.built_in_binding(&id.name).or_else(|| self.prefixed(scope.module, &id.name));
                return Some((binding?, origin));
            }
            let renaming = &self.scopes.renamings[id.context.0 as usize];
            (id.context, scope) = (renaming.before, renaming.scope);
        }
    }

    /// Whether `form` is an identifier for the core form `expected`.
    pub(super) fn means(&mut self, form: &Syntax, expected: Form) -> bool {
        form.as_id().and_then(|id| self.resolve(id)) == Some(Binding::Form(expected))
    }

    /// Binds an identifier in the innermost frame, or in the module if there is none.
    pub(super) fn bind(&mut self, name: &Syntax, binding: Binding) -> Result<()> {
        let (id, span, scope) = (identifier(name)?, name.span, self.scopes.current());
        let earlier = match self.scopes.frames.bound.last_mut() {
            None => self.modules[scope.module].define(id, binding, span),
            Some(frame) => {
                frame.push(id.clone());
                let stack = self.scopes.frames.stacks.entry(id.clone()).or_default();
                let earlier = stack.last().filter(|local| local.depth == scope.depth).map(|local| local.span);
                stack.push(Local { depth: scope.depth, binding, span });
                earlier
            }
        };
        if let Some(earlier) = earlier {
            let error = Diagnostic::new(span, format!("`{}` is bound twice", id.name))
                .with_label(earlier, "it is first bound here")
                .with_hint("rename one of them");
            self.errors.ordinary.push(error);
        }
        self.look_around(span);
        Ok(())
    }

    /// Binds an identifier to a new variable.
    pub(super) fn bind_variable(&mut self, name: &Syntax) -> Result<Var> {
        let var = self.variable(identifier(name)?.name.as_str(), name.span);
        self.bind(name, Binding::Variable(var))?;
        Ok(var)
    }

    /// Runs `step` in a new frame.
    pub(super) fn in_frame<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.frames.bound.push(Vec::new());
        let result = step(self);
        let frames = &mut self.scopes.frames;
        for id in frames.bound.pop().unwrap_or_default() {
            frames.stacks.get_mut(&id).and_then(Vec::pop);
        }
        result
    }

    /// Runs `step` at the top of `module`.
    pub(super) fn in_module<T>(&mut self, module: ModuleId, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scopes.frames, Frames::new(module));
        let result = step(self);
        self.scopes.frames = outer;
        result
    }
}
