//! Reading and writing files, and asking about them.

use std::fs::{self, File};
use std::io::{self, ErrorKind};

use super::reading::{LineMode, read_to_list};
use super::{InputPort, OutputPort, with_input, with_output};
use crate::library::bytes::Bytes;
use crate::library::paths::Path;
use crate::primitive::{Argument, Procedure, arguments, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::read::Input;
use crate::value::Value;

/// How to open a file for writing, as `#:exists` says.
struct Exists(fs::OpenOptions);

arguments! {
    Exists: "(or/c 'error 'append 'update 'can-update 'replace 'truncate 'must-truncate 'truncate/replace)" => |value| {
        let mut options = File::options();
        match value.as_symbol()? {
            "error" => options.create_new(true),
            "append" => options.create(true).append(true),
            "update" => options.create(false),
            "can-update" => options.create(true),
            "must-truncate" => options.truncate(true),
            "replace" | "truncate" | "truncate/replace" => options.create(true).truncate(true),
            _ => return None,
        }
        .write(true);
        Some(Exists(options))
    };
}

/// Does something to the file at `path`. An error starts with `problem`.
fn attempt<T>(
    path: &Path,
    problem: &str,
    action: impl FnOnce(&std::path::Path) -> io::Result<T>,
) -> Result<T> {
    let path = path.complete();
    action(&path).map_err(|error| failure(problem, &path, &error))
}

fn failure(problem: &str, path: &std::path::Path, error: &io::Error) -> Raise {
    let path = path.display();
    if error.kind() == ErrorKind::AlreadyExists {
        return Raise::fault(Fault::Filesystem, format_args!("file exists\n  path: {path}"));
    }
    let reason = error.to_string().replace(" (os error ", "; errno=");
    let reason = reason.trim_end_matches(')');
    Raise::fault(Fault::Filesystem, format_args!("{problem}\n  path: {path}\n  system error: {reason}"))
}

fn open_input(path: &Path) -> Result {
    attempt(path, "cannot open input file", |path| {
        Ok(InputPort::of_source(&path.to_string_lossy(), File::open(path)?))
    })
    .map_err(|raise| raise.within("open-input-file"))
}

/// What `read` gets from the file at `path`.
fn read_file(path: &Path, read: impl FnOnce(&mut Input) -> Result) -> Result {
    InputPort::reading(Some(Argument::expect(&open_input(path)?)?), read)
}

fn open_output(path: &Path, exists: &Exists) -> Result<OutputPort> {
    attempt(path, "cannot open output file", |path| {
        Ok(OutputPort::to_file(&path.to_string_lossy(), exists.0.open(path)?))
    })
    .map_err(|raise| raise.within("open-output-file"))
}

fn reading_file(path: &Path, body: impl FnOnce(&Value) -> Result) -> Result {
    let port = open_input(path)?;
    let result = body(&port);
    <&InputPort>::expect(&port)?.close();
    result
}

fn writing_file(path: &Path, exists: &Exists, body: impl FnOnce(&Value) -> Result) -> Result {
    let port = open_output(path, exists)?;
    let result = body(&Value::opaque(port.clone()));
    let closed = port.close();
    result.and_then(|result| closed.map(|()| result))
}

primitives!(
    /// A port that reads the file at `path`.
    #[scheme("#%open-input-file", Impure)]
    fn open_input_file(path: Path) -> Result {
        open_input(&path)
    }

    /// A port that writes the file at `path`.
    #[scheme("#%open-output-file", Impure)]
    fn open_output_file(path: Path, exists: Exists) -> Result {
        open_output(&path, &exists).map(Value::opaque)
    }

    /// Calls `procedure` on a port that reads the file at `path`, and closes the port.
    #[scheme("#%call-with-input-file", Impure)]
    fn call_with_input_file(path: Path, procedure: Procedure) -> Result {
        reading_file(&path, |port| procedure.call(&[port]))
    }

    /// Calls `thunk` with a current input port that reads the file at `path`.
    #[scheme("#%with-input-from-file", Impure)]
    fn with_input_from_file(path: Path, thunk: Procedure) -> Result {
        reading_file(&path, |port| with_input(port, thunk))
    }

    /// Calls `procedure` on a port that writes the file at `path`, and closes the port.
    #[scheme("#%call-with-output-file", Impure)]
    fn call_with_output_file(path: Path, procedure: Procedure, exists: Exists) -> Result {
        writing_file(&path, &exists, |port| procedure.call(&[port]))
    }

    /// Calls `thunk` with a current output port that writes the file at `path`.
    #[scheme("#%with-output-to-file", Impure)]
    fn with_output_to_file(path: Path, thunk: Procedure, exists: Exists) -> Result {
        writing_file(&path, &exists, |port| with_output(port, thunk))
    }

    /// The text of the file at `path`.
    #[scheme("#%file->string", Impure)]
    fn file_to_string(path: Path) -> Result {
        read_file(&path, |input| input.read_bytes(usize::MAX).map(Value::decoded))
    }

    /// The lines of the file at `path`.
    #[scheme("#%file->lines", Impure)]
    fn file_to_lines(path: Path, mode: LineMode) -> Result {
        read_file(&path, |input| mode.read_all(input))
    }

    /// The bytes of the file at `path`.
    #[scheme("file->bytes", Impure)]
    fn file_to_bytes(path: Path) -> Result {
        read_file(&path, |input| input.read_bytes(usize::MAX).map(Bytes::fresh))
    }

    /// The first datum in the file at `path`.
    #[scheme("file->value", Impure)]
    fn file_to_value(path: Path) -> Result {
        read_file(&path, |input| crate::read::next(input, true))
    }

    /// A list of what `reader`, by default `read`, gets from the file at `path`.
    #[scheme("file->list", Impure)]
    fn file_to_list(path: Path, reader: Option<Procedure>) -> Result {
        reading_file(&path, |port| read_to_list(reader, port))
    }

    /// Whether there is a file at `path`. A directory is no file.
    #[scheme("file-exists?", Impure)]
    fn file_exists(path: Path) -> bool {
        path.complete().metadata().is_ok_and(|entry| !entry.is_dir())
    }

    /// Whether there is a directory at `path`.
    #[scheme("directory-exists?", Impure)]
    fn directory_exists(path: Path) -> bool {
        path.complete().is_dir()
    }

    /// How many bytes the file at `path` has.
    #[scheme("file-size", Impure)]
    fn file_size(path: Path) -> Result<u64> {
        attempt(&path, "cannot get size", |path| Ok(path.metadata()?.len()))
    }

    /// Deletes the file at `path`.
    #[scheme("delete-file", Impure)]
    fn delete_file(path: Path) -> Result<()> {
        attempt(&path, "cannot delete file", |path| fs::remove_file(path))
    }

    /// Makes a directory at `path`.
    #[scheme("make-directory", Impure)]
    fn make_directory(path: Path) -> Result<()> {
        attempt(&path, "cannot make directory", |path| fs::create_dir(path))
    }

    /// Makes the directories along `path` that are missing.
    #[scheme("make-directory*", Impure)]
    fn make_directories(path: Path) -> Result<()> {
        attempt(&path, "cannot make directory", |path| fs::create_dir_all(path))
    }

    /// Deletes the empty directory at `path`.
    #[scheme("delete-directory", Impure)]
    fn delete_directory(path: Path) -> Result<()> {
        attempt(&path, "cannot delete directory", |path| fs::remove_dir(path))
    }

    /// The names in the directory at `path`, as a sorted list of paths.
    #[scheme("directory-list", Impure)]
    fn directory_list(path: Option<Path>) -> Result {
        let mut names: Vec<_> =
            attempt(&path.unwrap_or(Path(".".into())), "could not open directory", |path| {
                path.read_dir()?.map(|entry| Ok(entry?.file_name())).collect()
            })?;
        names.sort_unstable();
        Ok(Value::list(names.into_iter().map(Path::value)))
    }

    /// Makes a new empty file in the system's directory for temporary files, and returns its path.
    /// A number replaces the `~a` in `template` to give its name.
    #[scheme("make-temporary-file", Impure)]
    fn make_temporary_file(template: Option<String>) -> Result {
        use std::hash::{BuildHasher, RandomState};
        let number = RandomState::new().hash_one(std::process::id()).to_string();
        let name = template.as_deref().unwrap_or("rkstmp~a").replace("~a", &number);
        let path = Path(std::env::temp_dir().join(name));
        attempt(&path, "cannot make file", |path| File::create_new(path))?;
        Ok(Value::opaque(path))
    }
);
