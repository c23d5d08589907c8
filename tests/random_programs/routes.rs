//! The ways to run a program, and what it prints on each.
//!
//! Each program is compiled on its own, since what the analyses find in one would turn optimisations off
//! in another. The Rust of many is then built as one unoptimised executable, which spares `rustc`.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::rc::Rc;
use std::sync::LazyLock;

use tempfile::{NamedTempFile, TempDir};

use crate::common;

/// What a program printed, and then what it said if it failed.
pub type Lines = Vec<String>;

/// Environment variables that steer the runtime, and change no answer.
pub type Setting = &'static [(&'static str, &'static str)];

/// After so many seconds of CPU time, a program that should need a fraction of one is taken to run for ever.
const PATIENCE: u32 = 3;

const ALLOCATOR: &str = "#[global_allocator]";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// `rksc compile`.
    Optimised,
    /// `rksc compile --no-optimise`.
    Unoptimised,
    /// `ranked!`, with Rust asking the last question if that is for all the rows.
    Host,
    /// `rksc repl`, with each form as an entry.
    Repl,
}

/// A program that is ready to run.
pub enum Built {
    /// The folder of an executable, and which of its programs this is.
    Module(Rc<TempDir>, usize),
    /// The text of a session.
    Entries(NamedTempFile),
}

impl Route {
    pub fn build(self, programs: &[String]) -> Vec<Built> {
        if self == Self::Repl || programs.is_empty() {
            return programs.iter().map(|program| Built::Entries(saved(program))).collect();
        }
        let folder = Rc::new(executable(programs.iter().map(|program| self.main(program)).collect()));
        (0..programs.len()).map(|number| Built::Module(folder.clone(), number)).collect()
    }

    /// Rust with a `main` that runs the program, or else prints the compiler's refusal.
    fn main(self, program: &str) -> String {
        if self == Self::Host {
            return host(program);
        }
        let options = (self == Self::Unoptimised).then_some("--no-optimise");
        let source = saved(program);
        let compiled = rksc().arg("compile").args(options).arg(source.path()).output().expect("rksc starts");
        if compiled.status.success() {
            text(&compiled.stdout)
        } else {
            format!("fn main() {{ print!(\"{{}}\", {:?}) }}", text(&compiled.stderr))
        }
    }
}

impl Built {
    pub fn run(&self, setting: Setting) -> Lines {
        let mut command = match self {
            Self::Module(folder, number) => {
                // The limit is on CPU time, which a busy machine does not use up.
                let mut shell = Command::new("sh");
                shell.arg("-c").arg(format!("ulimit -t {PATIENCE}; exec ./programs {number}"));
                shell.current_dir(folder.path());
                shell
            }
            Self::Entries(file) => {
                let mut repl = rksc();
                repl.args(["repl", "--timeout=20"]).stdin(file.reopen().expect("the entries can be read"));
                repl
            }
        };
        lines(
            command.envs([("RKSC_MAX_MEMORY", "1G"), ("RUST_BACKTRACE", "0")]).envs(setting.iter().copied()),
        )
    }
}

fn saved(program: &str) -> NamedTempFile {
    let file = NamedTempFile::with_suffix(".rks").expect("a file can be made");
    fs::write(&file, program).expect("the program can be written");
    file
}

fn host(program: &str) -> String {
    let last = program.lines().last().unwrap_or_default();
    let asked = last.strip_prefix("(writeln (rf->assoc ").and_then(|rest| rest.strip_suffix("))"));
    let Some(ranking) = asked else {
        return format!(
            "fn main() {{ ranked_macros::ranked!({:?}).value::<i64>().unwrap(); }}",
            format!("{program} 0")
        );
    };
    let model = program.trim_end().strip_suffix(last).expect("it is the last line").to_owned() + ranking;
    format!(
        r#"fn main() {{
            let ranking = ranked_macros::ranked!({model:?});
            let rows = ranking.iter::<ranked_runtime::Value>().map(Result::unwrap);
            println!("({{}})", rows.map(|row| format!("({{}} . {{}})", row.value, row.rank)).collect::<String>());
        }}"#
    )
}

/// A folder with `programs`, which runs the one of these whose number is its argument.
fn executable(mains: Vec<String>) -> TempDir {
    let module = |(at, main)| format!("mod m{at} {{ {main} pub fn run() {{ main() }} }}\n");
    let modules: String = mains.iter().enumerate().map(module).collect();
    let runs: String = (0..mains.len()).map(|at| format!("m{at}::run, ")).collect();
    let main =
        format!("fn main() {{ [{runs}][std::env::args().nth(1).unwrap().parse::<usize>().unwrap()]() }}");
    // Each program names the same allocator, and an executable may do so only once.
    let others = modules.matches(ALLOCATOR).count().saturating_sub(1);
    let folder = tempfile::tempdir().expect("a folder can be made");
    let source = folder.path().join("programs.rs");
    fs::write(&source, modules.replacen(ALLOCATOR, "", others) + &main).expect("the Rust can be written");

    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.args(["--edition=2024", "--cap-lints=allow", "-Cdebug-assertions=off", "-Ccodegen-units=1"]);
    let built = rustc.args(&*LIBRARIES).arg(source).arg("--out-dir").arg(folder.path()).output();
    let built = built.expect("rustc starts");
    assert!(
        built.status.success(),
        "rustc rejects the Rust in {:?}:\n{}",
        folder.keep(),
        text(&built.stderr)
    );
    folder
}

/// The arguments that link to the runtime and the macro that this test was built with, or to those
/// that `RANDOM_LIBRARIES` lists.
static LIBRARIES: LazyLock<Vec<OsString>> = LazyLock::new(|| {
    let listed = env::var_os("RANDOM_LIBRARIES").map(|list| env::split_paths(&list).collect());
    let arguments = |(name, path): (&str, PathBuf)| {
        let option = |name: String, path: &Path| [name.as_ref(), path.as_os_str()].into_iter().collect();
        [option(format!("--extern={name}="), &path), option("-Ldependency=".into(), &path.with_file_name(""))]
    };
    let paths: Vec<_> = listed.unwrap_or_else(own_libraries);
    ["ranked_runtime", "ranked_macros"].into_iter().zip(paths).flat_map(arguments).collect()
});

/// Cargo has built them already, and says where.
fn own_libraries() -> Vec<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "test",
        "--no-run",
        "--offline",
        "--message-format=json",
        "--test",
        env!("CARGO_CRATE_NAME"),
    ]);
    cargo.args((!cfg!(debug_assertions)).then_some("--release")).current_dir(env!("CARGO_MANIFEST_DIR"));
    let messages = text(&cargo.output().expect("cargo starts").stdout);
    let artifacts: Vec<serde_json::Value> = messages.lines().flat_map(serde_json::from_str).collect();
    let file = |name: &str, features: &[&str]| {
        let has = |artifact: &serde_json::Value, feature| {
            artifact["features"].as_array().is_some_and(|own| own.iter().any(|own| own == feature))
        };
        let mut named = artifacts.iter().filter(|artifact| artifact["target"]["name"] == name);
        let found = named.rfind(|artifact| features.iter().all(|feature| has(artifact, feature)));
        found.and_then(|artifact| artifact["filenames"][0].as_str()).expect("cargo built the library").into()
    };
    vec![file("ranked_runtime", &["host"]), file("ranked_macros", &[])]
}

/// This build of `rksc`, or the one that `RANDOM_RKSC` names.
fn rksc() -> Command {
    env::var_os("RANDOM_RKSC").map_or_else(common::rksc, Command::new)
}

pub fn lines(command: &mut Command) -> Lines {
    let Output { status, stdout, stderr } = command.output().expect("the program starts");
    // The REPL notes a name that is used before it is defined, and that it has to build the runtime.
    let is_notice = |line: &str| line.starts_with("note: ") || line.starts_with("Building the runtime");
    let stderr = text(&stderr);
    let complaints = stderr.lines().filter(|line| !is_notice(line));
    let failure = (!status.success()).then(|| status.to_string());
    text(&stdout).lines().chain(complaints).map(str::to_owned).chain(failure).collect()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
