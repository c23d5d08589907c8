//! Paths, and the directory against which relative ones are resolved.

use std::fmt;
use std::path::{Component, MAIN_SEPARATOR, PathBuf};

use super::bytes::Bytes;
use super::parameters::Parameter;
use crate::graph::Reach;
use crate::primitive::{Argument, Rest, arguments, primitives};
use crate::procedure::{Arity, Code};
use crate::raise::{Fault, Raise, Result};
use crate::value::{Opaque, Str, Value};

/// A path. As an argument, it may be given as a string.
#[derive(Clone)]
pub(crate) struct Path(pub PathBuf);

thread_local! {
    static CURRENT_DIRECTORY: Parameter = {
        let initial = Path::value(std::env::current_dir().unwrap_or_else(|_| ".".into()).join(""));
        Parameter::guarded(initial, Value::procedure(&AS_DIRECTORY, []))
    };
}

/// The guard of `current-directory`, which keeps it a complete path.
static AS_DIRECTORY: Code = Code {
    name: "current-directory",
    arity: &[Arity::exactly(1)],
    entry: |_, arguments| {
        let path = Path::expect(arguments[0]).map_err(|raise| raise.within(AS_DIRECTORY.name))?;
        Ok(Path::value(path.complete().join("")))
    },
    tail_calls: false,
    rebuilt: false,
    reach: &Reach::NOTHING,
};

impl Path {
    pub fn value(path: impl Into<PathBuf>) -> Value {
        Value::opaque(Self(path.into()))
    }

    /// The path, resolved against `current-directory`.
    pub fn complete(&self) -> PathBuf {
        let directory = CURRENT_DIRECTORY.with(Parameter::get);
        directory.as_opaque::<Self>().expect("the parameter holds a path").0.join(&self.0)
    }

    /// Whether its spelling shows that it is a directory.
    fn is_directory(&self) -> bool {
        matches!(self.0.to_string_lossy().rsplit(MAIN_SEPARATOR).next(), Some("" | "." | ".."))
    }

    /// The directory that it is in, if it names one.
    fn base(&self) -> Option<Value> {
        self.0.parent().filter(|base| !base.as_os_str().is_empty()).map(|base| Self::value(base.join("")))
    }

    fn extension(&self) -> Option<String> {
        self.0.extension().map(|extension| format!(".{}", extension.display()))
    }
}

impl Opaque for Path {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#<path:{}>", self.0.display())
    }

    fn content(&self) -> Option<Value> {
        Some(Value::list(self.0.as_os_str().as_encoded_bytes().iter().map(|&byte| Value::small(byte.into()))))
    }
}

/// An extension with its dot, given as a string or a byte string.
struct Extension(String);

arguments! {
    Path: "path-string?" => |value| match value.get().map(Str::text) {
        Some(text) => (!text.is_empty() && !text.contains('\0')).then(|| Path(text.into())),
        None => value.as_opaque().cloned(),
    };
    &'a Path: "path?" => |value| value.as_opaque();
    Extension: "(or/c string? bytes?)" => |value| {
        (value.get::<Str>().is_some() || value.as_opaque::<Bytes>().is_some()).then(|| Extension(value.to_string()))
    };
}

fn element(value: &Value) -> Result<PathBuf> {
    match value.as_symbol() {
        Some("up") => Ok("..".into()),
        Some("same") => Ok(".".into()),
        _ => Path::expect(value).map(|path| path.0),
    }
}

fn component(component: Component) -> Value {
    match component {
        Component::ParentDir => Value::symbol("up"),
        Component::CurDir => Value::symbol("same"),
        other => Path::value(other.as_os_str()),
    }
}

primitives!(
    /// The parameter `current-directory`.
    #[scheme("#%current-directory", Pure)]
    fn current_directory() -> Parameter {
        CURRENT_DIRECTORY.with(Parameter::clone)
    }

    /// Whether `value` is a path.
    #[scheme("path?", Pure)]
    fn is_path(value: &Value) -> bool {
        value.as_opaque::<Path>().is_some()
    }

    /// Whether `value` is a path, or a string that can stand for one.
    #[scheme("path-string?", Pure)]
    fn is_path_string(value: &Value) -> bool {
        Path::read(value).is_some()
    }

    /// The path that `string` spells.
    #[scheme("string->path", Pure)]
    fn string_to_path(string: Path) -> Value {
        Value::opaque(string)
    }

    /// How `path` is spelt.
    #[scheme("path->string", Makes(Strings))]
    fn path_to_string(path: &Path) -> Value {
        Value::from(&*path.0.to_string_lossy())
    }

    /// `base` with the relative `elements` added. `'up` is `..` and `'same` is `.`.
    #[scheme("build-path", Pure)]
    fn build_path(base: &Value, elements: Rest) -> Result {
        let mut path = element(base)?;
        for next in elements {
            let next = element(next)?;
            if next.is_absolute() {
                let problem = "absolute path cannot be added to a path\n  absolute path";
                return Err(Raise::fault(Fault::Contract, format_args!("{problem}: {}", next.display())));
            }
            path.push(next);
        }
        Ok(Path::value(path))
    }

    /// Whether `path` starts at the root.
    #[scheme("absolute-path?" | "complete-path?", Pure)]
    fn is_absolute_path(path: Path) -> bool {
        path.0.is_absolute()
    }

    /// Whether `path` does not start at the root.
    #[scheme("relative-path?", Pure)]
    fn is_relative_path(path: Path) -> bool {
        path.0.is_relative()
    }

    /// `path`, resolved against `base` or else against `current-directory`.
    #[scheme("path->complete-path", Impure)]
    fn path_to_complete_path(path: Path, base: Option<Path>) -> Value {
        Path::value(base.map_or_else(|| path.complete(), |base| base.complete().join(&path.0)))
    }

    /// `path` with a separator at its end.
    #[scheme("path->directory-path", Pure)]
    fn path_to_directory_path(path: Path) -> Value {
        Path::value(path.0.join(""))
    }

    /// `path` without `.` and `..`, as far as its spelling allows. Links are not followed.
    #[scheme("simplify-path", Pure)]
    fn simplify_path(path: Path, _use_filesystem: Option<bool>) -> Value {
        let mut simple = PathBuf::new();
        for next in path.0.components() {
            match (simple.components().next_back(), next) {
                (_, Component::CurDir) | (Some(Component::RootDir), Component::ParentDir) => {}
                (Some(Component::Normal(_)), Component::ParentDir) => _ = simple.pop(),
                _ => simple.push(next),
            }
        }
        if simple.as_os_str().is_empty() {
            simple.push(".");
        }
        Path::value(if path.is_directory() { simple.join("") } else { simple })
    }

    /// Three values: the directory that `path` is in (or `'relative`, or `#f` for the root), its
    /// last element, and whether it is spelt as a directory.
    #[scheme("split-path", Pure)]
    fn split_path(path: Path) -> Value {
        let no_base = if path.0.is_absolute() { Value::FALSE } else { Value::symbol("relative") };
        let last = path.0.components().next_back().map_or(Value::FALSE, component);
        Value::values([path.base().unwrap_or(no_base), last, path.is_directory().into()])
    }

    /// A list of the elements of `path`.
    #[scheme("explode-path", Pure)]
    fn explode_path(path: Path) -> Value {
        Value::list(path.0.components().map(component))
    }

    /// The last element of `path`, or `#f` if it is spelt as a directory.
    #[scheme("file-name-from-path", Pure)]
    fn file_name_from_path(path: Path) -> Value {
        path.0.file_name().filter(|_| !path.is_directory()).map_or(Value::FALSE, Path::value)
    }

    /// `path` without its file name, or `#f` if that leaves nothing.
    #[scheme("path-only", Pure)]
    fn path_only(path: Path) -> Value {
        if path.is_directory() { Value::opaque(path) } else { path.base().unwrap_or(Value::FALSE) }
    }

    /// The extension of `path` with its dot, as a byte string, or `#f`.
    #[scheme("path-get-extension", Makes(Strings))]
    fn path_get_extension(path: Path) -> Value {
        path.extension().map_or(Value::FALSE, |extension| Bytes::fresh(extension.into_bytes()))
    }

    /// Whether `path` has `extension`, which includes the dot.
    #[scheme("path-has-extension?", Pure)]
    fn path_has_extension(path: Path, extension: Extension) -> bool {
        path.0
            .file_name()
            .is_some_and(|name| name != &*extension.0 && name.to_string_lossy().ends_with(&extension.0))
    }

    /// `path` with `extension`, which includes the dot, in place of its own.
    #[scheme("path-replace-extension", Pure)]
    fn path_replace_extension(path: Path, extension: Extension) -> Value {
        let mut replaced = path.0.with_extension("").into_os_string();
        replaced.push(extension.0);
        Path::value(replaced)
    }
);
