//! Reads `ranked!(r#"…"#, name = value, …)`.

use proc_macro::{Delimiter, Literal, Spacing, TokenTree};

use crate::model::{Mistake, Model, Splice};
use crate::position;

/// The model, if the tokens are in the string form.
pub fn read(tokens: &[TokenTree]) -> Option<Result<Model, Mistake>> {
    let (first, rest) = tokens.split_first()?;
    let literal = as_literal(first)?;
    let source = literal.to_string();
    let program = syn::parse_str::<syn::LitStr>(&source).ok()?.value();
    if rest.first().is_some_and(|token| !is_comma(token)) {
        return None;
    }
    let span = literal.span();
    let (line, column) = position::start(span);
    let indent = column + source.find('"')?;
    let text = "\n".repeat(line.saturating_sub(1)) + &" ".repeat(indent) + &program;
    Some(named_values(rest).map(|splices| Model { text, splices, tokens: vec![(0, span)] }))
}

/// Sees through the invisible group that `macro_rules!` puts around a fragment.
fn as_literal(token: &TokenTree) -> Option<Literal> {
    match token {
        TokenTree::Literal(literal) => Some(literal.clone()),
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            let [only] = &group.stream().into_iter().collect::<Vec<_>>()[..] else { return None };
            as_literal(only)
        }
        _ => None,
    }
}

/// Splits `, name = value` repeatedly. A value may hold commas, as the parameters of a closure do.
fn named_values(mut tokens: &[TokenTree]) -> Result<Vec<Splice>, Mistake> {
    if tokens.last().is_some_and(is_comma) {
        tokens = &tokens[..tokens.len() - 1];
    }
    let mut splices = Vec::new();
    while let Some(start) = tokens.get(1).or(tokens.first()) {
        let end = (3..tokens.len()).find(|&at| starts_value(&tokens[at..])).unwrap_or(tokens.len());
        if !starts_value(tokens) || end == 3 {
            return Err(Mistake::at(start.span(), "expected `name = value`"));
        }
        let name = start.to_string().trim_start_matches("r#").to_owned();
        splices.push(Splice {
            name,
            expression: tokens[3..end].iter().cloned().collect(),
            span: start.span(),
        });
        tokens = &tokens[end..];
    }
    Ok(splices)
}

fn starts_value(tokens: &[TokenTree]) -> bool {
    let [comma, TokenTree::Ident(_), TokenTree::Punct(sign), rest @ ..] = tokens else { return false };
    let compares = sign.spacing() == Spacing::Joint
        && matches!(rest, [TokenTree::Punct(next), ..] if next.as_char() == '=');
    is_comma(comma) && sign.as_char() == '=' && !compares
}

fn is_comma(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',')
}
