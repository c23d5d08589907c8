//! `rksc`: the command line. It handles arguments, files and processes; the compiler does the rest.

mod arguments;
mod cache;
mod executable;
mod explain;
mod lsp;
mod manual;
mod notice;
mod output;
mod processor;
mod program;
#[cfg(unix)]
mod repl;
mod runtime;
mod save;
mod settings;
mod toolchain;
mod watch;
mod workshop;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{self, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, Parser};
use ranked_compiler::Stage;
use ranked_compiler::files::Refusal;

use arguments::{CacheAction, Command, ProgramOptions, Tuning};
use cache::Cache;
use executable::Executable;
use processor::Processors;
use program::{Program, Purpose};

fn main() -> ExitCode {
    perform(Command::parse_from(with_command(std::env::args_os().collect())))
        .unwrap_or_else(|error| report(&error))
}

/// `run` may be left out before a program, which lets a script start with `#!/usr/bin/env rksc`.
fn with_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_program = |word: &OsString| {
        let path = Path::new(word);
        (path.is_file() || program::is_source_name(path) || word == "-e" || word == "-")
            && Command::command().find_subcommand(word).is_none()
    };
    if arguments.get(1).is_some_and(is_program) {
        arguments.insert(1, "run".into());
    }
    arguments
}

fn perform(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run { mut program, stats, settings, explaining, watch, words, arguments } => {
            program.explain = explaining.is_wanted();
            let prepare = |command: &mut process::Command| {
                command
                    .args(words.iter().chain(&arguments))
                    .envs(stats.then_some(("RKSC_STATS", "1")))
                    .envs(settings.variables())
                    .envs(explaining.variables());
            };
            return if watch {
                watch::watch(&program, prepare)
            } else {
                run(&open(program, Purpose::Run)?, prepare)
            };
        }
        Command::Serve { program, settings, arguments } => {
            ensure!(
                !settings.probabilities,
                "a server's rows have no probabilities: give a request the question \"posterior\""
            );
            ensure!(
                program.file.as_deref() != Some(Path::new("-")),
                "a server's standard input is for its requests: give the program as a file"
            );
            return run(&open(program, Purpose::Serve)?, |command| {
                command.args(&arguments).envs(settings.variables());
            });
        }
        #[cfg(unix)]
        Command::Repl { file, settings } => return repl::repl(file, &settings),
        Command::Lsp { .. } => return lsp::serve(),
        Command::Check { files, json } => return Ok(each(&files, |file| check(file, json))),
        Command::Test { files, tuning } => return Ok(each(&files, |file| test(file, &tuning))),
        Command::Build { program, output, product, native } => {
            build(
                program,
                product.purpose(),
                if native { Processors::This } else { Processors::Any },
                output,
            )?;
        }
        Command::Compile { program, output, emit, product } => {
            compile(&open(program, product.purpose())?, emit, output.as_deref())?
        }
        Command::Doc { name: Some(name), .. } => output::print(manual::entry(&name)?)?,
        Command::Doc { name: None, .. } => output::print(manual::reference())?,
        Command::Cache { action: None | Some(CacheAction::Show) } => output::print(Cache::open()?.summary())?,
        Command::Cache { action: Some(CacheAction::Clear) } => Cache::open()?.clear()?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "rksc", &mut script);
            output::print(script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn report(error: &anyhow::Error) -> ExitCode {
    match error.downcast_ref::<Refusal>() {
        Some(refusal) => output::tell(format_args!("{refusal:#}")),
        None => output::tell(format_args!("error: {error:#}\n")),
    }
    ExitCode::FAILURE
}

/// Tries every file, and fails if any did.
fn each(files: &[PathBuf], action: impl Fn(&Path) -> Result<ExitCode>) -> ExitCode {
    let outcomes = files.iter().map(|file| action(file).unwrap_or_else(|error| report(&error)));
    outcomes.fold(ExitCode::SUCCESS, |all, one| if one == ExitCode::SUCCESS { all } else { one })
}

fn open(
    ProgramOptions { file, expression, tuning, explain }: ProgramOptions,
    purpose: Purpose,
) -> Result<Program> {
    let program = match file {
        Some(file) => Program::read(&file, purpose, !tuning.no_optimise)?,
        None => Program::expression(expression.unwrap_or_default(), purpose, !tuning.no_optimise),
    };
    Ok(program.explained(explain))
}

fn run(program: &Program, prepare: impl Fn(&mut process::Command)) -> Result<ExitCode> {
    let executable = Executable::of(program, Processors::for_running())?;
    let mut command = executable.command();
    prepare(&mut command);
    hand_over(&mut command).with_context(|| executable.cannot_start())
}

/// Becomes the program, so that signals and the exit status are its own.
#[cfg(unix)]
fn hand_over(command: &mut process::Command) -> std::io::Result<ExitCode> {
    use std::os::unix::process::CommandExt;
    Err(command.exec())
}

#[cfg(not(unix))]
fn hand_over(command: &mut process::Command) -> std::io::Result<ExitCode> {
    process::exit(command.status()?.code().unwrap_or(1))
}

fn test(file: &Path, tuning: &Tuning) -> Result<ExitCode> {
    let program = Program::read(file, Purpose::Test, !tuning.no_optimise)?;
    let executable = Executable::of(&program, Processors::for_running())?;
    let status = executable.command().status().with_context(|| executable.cannot_start())?;
    if status.success() {
        return Ok(ExitCode::SUCCESS);
    }
    output::tell(format_args!("{}: failed\n", file.display()));
    Ok(ExitCode::FAILURE)
}

fn check(file: &Path, json: bool) -> Result<ExitCode> {
    match Program::read(file, Purpose::Run, true)?.check() {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(refusal) if json => output::print(program::json_lines(&refusal)).map(|()| ExitCode::FAILURE),
        Err(refusal) => Err(refusal.into()),
    }
}

fn build(
    options: ProgramOptions,
    purpose: Purpose,
    processors: Processors,
    output: Option<PathBuf>,
) -> Result<()> {
    let stem = options.file.as_deref().and_then(Path::file_stem).filter(|&stem| stem != "-");
    let output = output
        .or_else(|| {
            stem.map(|stem| {
                [stem, std::env::consts::EXE_SUFFIX.as_ref()].into_iter().collect::<OsString>().into()
            })
        })
        .context("this program has no file to be named after: give a name with -o")?;
    let program = open(options, purpose)?;
    let executable = Executable::of(&program, processors)?;
    save::refuse_source(&output, &program, &executable.required)?;
    save::whole(&output, &std::fs::read(&executable.path)?, save::EXECUTABLE)
}

fn compile(program: &Program, stage: Stage, output: Option<&Path>) -> Result<()> {
    let compiled = program.compile(stage)?;
    let Some(output) = output else { return output::print(compiled.text) };
    save::refuse_source(output, program, &compiled.required)?;
    save::whole(output, compiled.text.as_bytes(), save::PLAIN)
}
