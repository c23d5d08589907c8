//! Runs the examples in `README.md` and `docs/`, each page in a folder of its own that has `examples/`.
//!
//! | Block | What is checked |
//! |---|---|
//! | `scheme` | It runs, and prints the `text` block that comes straight after it, or else nothing. |
//! | `scheme` that opens with `;; NAME.rks` | It is saved under that name, and run if a `text` block follows. |
//! | `scheme` with no output, `rust`, `python` | If it is an excerpt of our sources, that is enough. Rust and Python must be one. |
//! | `console` | Each `$ ` line runs in a shell, and prints the lines under it. `…` stands for any text. |
//! | `sh`, `toml`, `lua`, `elisp`, any other `text` | Nothing: these are commands for a checkout, settings and drawings. |
//!
//! `UPDATE_MANUAL=1 cargo test --test manual` writes the actual output into the pages.
#![cfg(unix)]

mod common;

use std::ops::Range;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use rayon::prelude::*;
use regex::Regex;
use tempfile::TempDir;
use walkdir::WalkDir;

/// The transcripts of this page are typed into a terminal, by the tests of the REPL.
const INTERACTIVE: &str = "docs/repl.md";
/// The Rust of this page runs as doctests.
const DOCTESTED: &str = "docs/embedding.md";

#[test]
fn every_example_prints_what_its_page_shows() {
    let sources = ["examples", "compiler/prelude", "compiler/src", "runtime/src"].map(files_under).concat();
    let sources: Vec<_> = sources.iter().flat_map(fs::read_to_string).map(|text| words(&text)).collect();
    let mut pages = pages();
    pages.retain(|page| page != Path::new(INTERACTIVE));
    let faults: Vec<_> = pages.par_iter().flat_map(|page| check(page, &sources)).collect();
    assert!(faults.is_empty(), "{}\nUPDATE_MANUAL=1 accepts new output.", faults.join("\n"));
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages().into_iter().chain(["examples/README.md".into()]) {
        for event in Parser::new(&fs::read_to_string(&page).unwrap()) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event {
                let file = dest_url.split('#').next().unwrap();
                let exists = file.contains("://") || page.with_file_name(file).exists() || file.is_empty();
                assert!(exists, "{}: {dest_url}", page.display());
            }
        }
    }
}

fn pages() -> Vec<PathBuf> {
    let docs = files_under("docs").into_iter().filter(|path| path.extension().is_some_and(|it| it == "md"));
    docs.chain(["README.md".into()]).collect()
}

fn files_under(folder: &str) -> Vec<PathBuf> {
    WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path()).collect()
}

/// The text, without its layout.
fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A fenced block of a page.
struct Block {
    language: String,
    text: String,
    /// Its bytes in the page, with the fences.
    range: Range<usize>,
}

fn blocks(page: &str) -> Vec<Block> {
    let mut events = Parser::new(page).into_offset_iter().peekable();
    let mut blocks = Vec::new();
    while let Some((event, range)) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event {
            let mut text = String::new();
            while let Some((Event::Text(piece), _)) = events.next_if(|(it, _)| matches!(it, Event::Text(_))) {
                text += &piece;
            }
            blocks.push(Block { language: language.to_string(), text, range });
        }
    }
    blocks
}

/// The faults of a page. `sources` are the texts that it may quote.
fn check(path: &Path, sources: &[String]) -> Vec<String> {
    let page = fs::read_to_string(path).unwrap();
    let (blocks, folder) = (blocks(&page), Folder::new());
    let (mut faults, mut updates) = (Vec::new(), Vec::new());
    for (index, block) in blocks.iter().enumerate() {
        let line = page[..block.range.start].lines().count() + 1;
        let mut fault = |problem: &str| faults.push(format!("{}:{line}: {problem}", path.display()));
        let is_excerpt = || sources.iter().any(|source| source.contains(&words(&block.text)));
        let output = (blocks.get(index + 1)).filter(|next| {
            next.language == "text" && page[block.range.end..next.range.start].trim().is_empty()
        });
        let (shown, printed) = match &*block.language {
            "scheme" => {
                let name = folder.save(&block.text);
                if output.is_none() && (name.is_some() || is_excerpt()) {
                    continue;
                }
                (output, folder.run(&format!("rksc run {}", name.unwrap_or(Folder::UNNAMED))))
            }
            "console" => (Some(block), folder.replay(&block.text)),
            "sh" | "toml" | "lua" | "elisp" | "text" => continue,
            "python" if is_excerpt() => continue,
            "rust" | "rust,no_run" if path == Path::new(DOCTESTED) || is_excerpt() => continue,
            _ => {
                fault("this block is neither run nor an excerpt of the sources");
                continue;
            }
        };
        match shown {
            _ if matches(shown.map_or("", |shown| &shown.text), &printed) => {}
            Some(shown) if env::var_os("UPDATE_MANUAL").is_some() => updates.push((shown, printed)),
            _ => fault(&format!("the page should show\n{printed}")),
        }
    }
    if !updates.is_empty() {
        let mut page = page.clone();
        for (Block { language, range, .. }, printed) in updates.into_iter().rev() {
            page.replace_range(range.clone(), &format!("```{language}\n{printed}```"));
        }
        fs::write(path, page).unwrap();
    }
    faults
}

fn matches(shown: &str, printed: &str) -> bool {
    let pieces: Vec<_> = shown.split('…').map(regex::escape).collect();
    Regex::new(&format!("(?s)^{}$", pieces.join(".*"))).unwrap().is_match(printed)
}

/// Where the reader of a page would try its examples.
struct Folder(TempDir);

impl Folder {
    const UNNAMED: &str = "example.rks";

    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        symlink(fs::canonicalize("examples").unwrap(), folder.path().join("examples")).unwrap();
        symlink(common::rksc().get_program(), folder.path().join("rksc")).unwrap();
        Self(folder)
    }

    /// Saves a program, and gives the name that its first line asks for, if any.
    fn save<'a>(&self, program: &'a str) -> Option<&'a str> {
        let name = program.lines().next().and_then(|line| line.strip_prefix(";; "));
        let name = name.filter(|name| name.ends_with(".rks") && !name.contains(' '));
        fs::write(self.0.path().join(name.unwrap_or(Self::UNNAMED)), program).unwrap();
        name
    }

    /// The transcript that the commands in `transcript` really give.
    fn replay(&self, transcript: &str) -> String {
        let commands = transcript.lines().filter_map(|line| line.strip_prefix("$ "));
        commands.map(|command| format!("$ {command}\n{}", self.run(command))).collect()
    }

    /// All that a command prints, once the runtime is built.
    fn run(&self, command: &str) -> String {
        let output = Command::new("sh")
            .args(["-c", &format!("exec 2>&1; PATH=\"$PWD:$PATH\"; {command}")])
            .current_dir(&self.0)
            .envs(common::rksc().get_envs().filter_map(|(variable, value)| Some((variable, value?))))
            .stdin(Stdio::null())
            .output()
            .unwrap();
        String::from_utf8(output.stdout).unwrap().replace("Building the runtime (first run only)\n", "")
    }
}
