//! The reference of built-in names, made from the primitives' declarations and the prelude's comments.

use std::iter;

use anyhow::{Result, anyhow};
use ranked_compiler::expand;
use ranked_runtime::library::FAMILIES;
use ranked_runtime::primitive::{Presence, Primitive};

const PREAMBLE: &str = "# Reference

Every built-in name. `rksc doc NAME` prints one entry. In a usage, `[x]` among a procedure's parameters is optional,
`x ...` is any number of them, and `x ...+` is at least one.

This page is generated from the sources: `cargo run -q -- doc --all > docs/reference.md`.
";

struct Chapter {
    heading: &'static str,
    entries: Vec<Entry>,
}

/// What the reference says of a name.
pub struct Entry {
    /// The name, then any aliases.
    pub names: Vec<&'static str>,
    /// The ways to use it, one to a line.
    pub usage: String,
    text: String,
}

/// Every entry.
pub fn entries() -> Vec<Entry> {
    chapters().into_iter().flat_map(|chapter| chapter.entries).collect()
}

/// The entry for `name`, as plain text.
pub fn entry(name: &str) -> Result<String> {
    let entries = entries();
    let entry = entries.iter().find(|entry| entry.names.contains(&name));
    let entry =
        entry.ok_or_else(|| anyhow!("`{name}` is not a built-in name: {}", advice(name, &entries)))?;
    let text: String = entry.description().lines().map(|line| format!("  {line}\n")).collect();
    Ok(format!("{}\n{text}", entry.usage))
}

/// What to look up instead of `name`: the forms that it is a word of, then the names that are like it.
fn advice(name: &str, entries: &[Entry]) -> String {
    let is_word_of = |entry: &Entry| {
        (name == "exc" || name.starts_with("#:"))
            && entry.usage.split([' ', ')', '\n']).any(|word| word == name)
    };
    let mut near: Vec<_> =
        entries.iter().filter(|entry| is_word_of(entry)).map(|entry| (0, entry.names[0])).collect();
    for &known in entries.iter().flat_map(|entry| &entry.names) {
        let distance = strsim::osa_distance(name, known);
        if distance <= name.len().div_ceil(4) || name.len() > 2 && known.contains(name) {
            near.push((distance, known));
        }
    }
    near.sort_by_key(|&(distance, _)| distance);
    let near: Vec<_> = near.iter().take(8).map(|&(_, known)| known).collect();
    if near.is_empty() {
        "`rksc doc --all` lists them".to_owned()
    } else {
        format!("try {}", near.join(", "))
    }
}

/// Every entry, as a page of Markdown.
pub fn reference() -> String {
    let chapters = chapters();
    let mut page = format!("{PREAMBLE}\n");
    for Chapter { heading, .. } in &chapters {
        let anchor = heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -".contains(c), "");
        page += &format!("- [{heading}](#{})\n", anchor.replace(' ', "-"));
    }
    for Chapter { heading, entries } in &chapters {
        page += &format!("\n## {heading}\n\n");
        for entry in entries {
            let usage: Vec<_> = entry.usage.lines().map(|line| format!("**`{}`**", line.trim())).collect();
            let description = entry.description().replace('\n', "\n  ");
            page += &format!("- {}\n  {description}\n", usage.join(" "));
        }
    }
    page
}

/// The prelude's chapters, then the primitives'. Two with one heading are one.
fn chapters() -> Vec<Chapter> {
    let prelude = expand::manual().into_iter().map(|chapter| Chapter {
        heading: chapter.heading,
        entries: chapter.entries.chunk_by(are_aliases).map(Entry::of_definition).collect(),
    });
    let primitives = FAMILIES.iter().map(|&(heading, family)| Chapter {
        heading,
        entries: family.iter().filter_map(Entry::of_primitive).collect(),
    });
    let mut chapters: Vec<Chapter> = Vec::new();
    for chapter in prelude.chain(primitives).filter(|chapter| !chapter.entries.is_empty()) {
        match chapters.iter_mut().find(|known| known.heading == chapter.heading) {
            Some(known) => known.entries.extend(chapter.entries),
            None => chapters.push(chapter),
        }
    }
    chapters
}

fn are_aliases(first: &expand::Entry, second: &expand::Entry) -> bool {
    first.documentation.starts_with('(') && first.documentation == second.documentation
}

impl Entry {
    /// A comment opens with its usage, which may run over several lines.
    fn of_definition(aliases: &[expand::Entry]) -> Self {
        let definition = &aliases[0];
        let lines: Vec<_> = definition.documentation.lines().collect();
        let is_usage = |line: &&&str| line.starts_with(['(', ' ']) || **line == definition.name;
        let (usage, text) = lines.split_at(lines.iter().take_while(is_usage).count());
        let usage = if usage.is_empty() { definition.name.to_owned() } else { usage.join("\n") };
        Self {
            names: aliases.iter().map(|alias| alias.name).collect(),
            usage: usage.replace(") or (", ")\n("),
            text: text.join("\n"),
        }
    }

    fn of_primitive(primitive: &Primitive) -> Option<Self> {
        let names: Vec<_> = primitive.names.iter().copied().filter(|name| !name.starts_with("#%")).collect();
        let parameters = primitive.parameters.iter().map(|(name, role)| {
            let name = name.trim_start_matches("r#").trim_matches('_').replace('_', "-");
            match role.presence {
                Presence::Required => name,
                Presence::Optional => format!("[{name}]"),
                Presence::Rest => format!("{name} ..."),
            }
        });
        let words: Vec<_> = iter::once(names.first()?.to_string()).chain(parameters).collect();
        let lines: Vec<_> = primitive.documentation.lines().map(str::trim).collect();
        Some(Self { names, usage: format!("({})", words.join(" ")), text: lines.join("\n") })
    }

    /// The text, and the aliases.
    pub fn description(&self) -> String {
        match &self.names[1..] {
            [] => self.text.clone(),
            aliases => format!("{} Also called `{}`.", self.text, aliases.join("`, `")),
        }
    }
}
