//! The manual's entries for the core forms, and for the prelude, where they are its comments.

use super::forms::FORMS;
use super::prelude::{Definition, FILES, definitions, is_public};

/// A part of the manual: the core forms, or one file of the prelude.
pub struct Chapter {
    /// Its heading.
    pub heading: &'static str,
    /// Its public definitions.
    pub entries: Vec<Entry>,
}

/// What the manual says of a name.
pub struct Entry {
    /// The name.
    pub name: &'static str,
    /// The text. For syntax, its first line shows the usage.
    pub documentation: String,
}

/// The documentation of every built-in name that is not a primitive.
pub fn manual() -> Vec<Chapter> {
    let forms = FORMS.iter().filter(|form| is_public(form.names[0])).flat_map(|form| {
        form.names
            .iter()
            .map(|name| Entry { name, documentation: format!("{}\n{}", form.usage, form.documentation) })
    });
    let files = FILES.iter().map(|(_, text)| Chapter {
        heading: text.lines().next().unwrap_or_default().trim_start_matches([';', ' ']),
        entries: definitions(text)
            .filter(|definition| is_public(definition.name))
            .map(|definition| Entry { name: definition.name, documentation: definition.documentation() })
            .collect(),
    });
    std::iter::once(Chapter { heading: "Core forms", entries: forms.collect() }).chain(files).collect()
}

impl Definition {
    /// Its comment, under the header of the procedure if the comment does not open with a usage.
    fn documentation(&self) -> String {
        let comment = self.comment().join("\n");
        match self.header().filter(|_| comment.starts_with(|first| first != '(')) {
            Some(header) => format!("{}\n{comment}", header.split_whitespace().collect::<Vec<_>>().join(" ")),
            None => comment,
        }
    }

    /// The `(name parameter …)` of a procedure.
    fn header(&self) -> Option<&'static str> {
        let rest = self.source.strip_prefix("(define ").filter(|rest| rest.starts_with('('))?;
        let mut depth = 0;
        let end = rest.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        })?;
        Some(&rest[..=end])
    }

    /// The lines of the `;;` comment above it.
    pub(super) fn comment(&self) -> Vec<&'static str> {
        let lines = self
            .before
            .lines()
            .rev()
            .map_while(|line| line.strip_prefix(";;").filter(|rest| !rest.starts_with(';')));
        let mut lines: Vec<_> = lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
        lines.reverse();
        lines
    }
}
