//! The parameter list of a `lambda`.

use ranked_runtime::Value;

use super::{Result, identifier};
use crate::diagnostic::Diagnostic;
use crate::read::Syntax;

/// A parameter list.
pub struct Formals {
    /// The parameters, in the order of the source.
    pub parameters: Vec<Parameter>,
    /// The name that gets a list of further arguments.
    pub rest: Option<Syntax>,
}

/// `name` or `[name default]`, perhaps after a keyword.
pub struct Parameter {
    pub keyword: Option<Value>,
    pub name: Syntax,
    pub default: Option<Syntax>,
}

impl Formals {
    /// Whether the list holds nothing but names.
    pub fn is_plain(list: &Syntax) -> bool {
        list.elements().all(|parameter| parameter.as_id().is_some())
    }

    pub fn parse(list: &Syntax) -> Result<Self> {
        let mut formals = Self { parameters: Vec::new(), rest: None };
        let mut forms = list.elements();
        while let Some(mut form) = forms.next() {
            let keyword = form.as_keyword().and(form.as_atom()).cloned();
            if keyword.is_some() {
                if formals.keywords().any(|earlier| earlier.keyword == keyword) {
                    return Err(Diagnostic::new(form.span, format!("`{form}` is a parameter twice")));
                }
                form = forms
                    .next()
                    .ok_or_else(|| Diagnostic::new(form.span, format!("`{form}` needs a name after it")))?;
            }
            let (name, default) =
                form.exactly().map_or((form, None), |[name, default]| (name, Some(default.clone())));
            identifier(name).map_err(|error| error.with_hint("a parameter is `name` or `[name default]`"))?;
            if keyword.is_none()
                && default.is_none()
                && formals.positional().any(|earlier| earlier.default.is_some())
            {
                return Err(Diagnostic::new(
                    form.span,
                    format!("`{name}` follows an optional parameter, but has no default"),
                ));
            }
            formals.parameters.push(Parameter { keyword, name: name.clone(), default });
        }
        if !forms.rest().is_null() {
            identifier(forms.rest())?;
            formals.rest = Some(forms.rest().clone());
        }
        Ok(formals)
    }

    pub fn positional(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.keyword.is_none())
    }

    pub fn keywords(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.keyword.is_some())
    }

    pub fn has_keywords(&self) -> bool {
        self.keywords().next().is_some()
    }

    /// How many arguments must be given by position.
    pub fn required(&self) -> usize {
        self.positional().filter(|parameter| parameter.default.is_none()).count()
    }
}
