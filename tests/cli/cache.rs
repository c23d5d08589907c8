//! The cache and the toolchain, and what can happen to them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use walkdir::WalkDir;

use crate::folder::{Folder, fails, succeeds};

/// A folder with a toolchain that builds nothing. Each program prints the `release` that built it.
/// If there is a file `complaint`, `rustc` says that and fails.
fn with_fake_toolchain() -> Folder {
    let folder = Folder::with(&[]);
    let cargo = r#"echo library >runtime.rlib; echo "{\"filenames\":[\"$PWD/runtime.rlib\"]}""#;
    folder.script("cargo", cargo);
    install_fake_rustc(&folder, "1.99.0");
    folder
}

fn install_fake_rustc(folder: &Folder, release: &str) {
    let rustc = r#"
        [ "$1" != -vV ] || { echo 'host: x'; echo 'release: RELEASE'; exit; }
        ! cat "$(dirname "$0")/complaint" >&2 || exit 1
        printf '#!/bin/sh\necho RELEASE\n' >program; chmod +x program"#;
    folder.script("rustc", &rustc.replace("RELEASE", release));
}

fn run_faked(folder: &Folder, program: &str) -> Command {
    let mut command = folder.isolated(&["run", "-e", program]);
    command.env("RUSTC", folder.path("rustc"));
    command
}

#[test]
fn a_new_toolchain_gets_its_own_runtime_and_programs() {
    let folder = with_fake_toolchain();
    assert_eq!(succeeds(&mut run_faked(&folder, "1")), "1.99.0\n");
    install_fake_rustc(&folder, "1.100.0");
    assert_eq!(succeeds(&mut run_faked(&folder, "1")), "1.100.0\n");
    assert_eq!(folder.path("cache/store/runtimes").read_dir().unwrap().count(), 2);
}

#[test]
fn a_toolchain_may_change_behind_a_shim() {
    let folder = with_fake_toolchain();
    let shim = folder.script("shim", r#"exec "$(dirname "$0")/rustc" "$@""#);
    assert_eq!(succeeds(run_faked(&folder, "1").env("RUSTC", &shim)), "1.99.0\n");
    install_fake_rustc(&folder, "1.100.0");
    assert_eq!(succeeds(run_faked(&folder, "2").env("RUSTC", &shim)), "1.100.0\n");
    assert_eq!(folder.path("cache/store/runtimes").read_dir().unwrap().count(), 2);
    assert_eq!(succeeds(run_faked(&folder, "1").env("RUSTC", &shim)), "1.100.0\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_system_without_locks_will_do() {
    let folder = with_fake_toolchain();
    folder.write(
        "lockless.c",
        "#include <errno.h>\nint flock(int file, int how) { errno = ENOLCK; return -1; }",
    );
    // A path to preload cannot have a space in it, as that of the folder has.
    let library = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    succeeds(
        Command::new("cc")
            .args(["-shared", "-fPIC", "-o"])
            .arg(library.path())
            .arg(folder.path("lockless.c")),
    );
    let lockless =
        |mut command: Command| succeeds(command.env("LD_PRELOAD", library.path()).env("RKSC_CACHE_MB", "0"));
    for program in ["1", "2", "1"] {
        assert_eq!(lockless(run_faked(&folder, program)), "1.99.0\n");
    }
    let programs = || folder.path("cache/store/programs").read_dir().unwrap().count();
    assert_eq!(programs(), 4, "what another run may be using stays");
    lockless(folder.isolated(&["cache", "clear"]));
    assert_eq!(programs(), 0);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn only_what_is_run_here_is_built_for_this_processor() {
    let folder = with_fake_toolchain();
    let fakes = ["rustc", "cargo"].map(|name| fs::read_to_string(folder.path(name)).unwrap());
    let log = r#"echo "$* $CARGO_ENCODED_RUSTFLAGS" >>"$(dirname "$0")/calls""#;
    folder.script("rustc", &format!("{log}\n{}", fakes[0]));
    folder.script("cargo", &format!("{log}\n{}", fakes[1]));
    let builds_for_it = |arguments: &[&str], portable| {
        folder.write("calls", "");
        let mut command = folder.isolated(arguments);
        succeeds(command.env("RUSTC", folder.path("rustc")).env("RKSC_PORTABLE", portable));
        let calls = fs::read_to_string(folder.path("calls")).unwrap();
        Vec::from_iter(
            calls.lines().filter(|call| !call.starts_with("-vV")).map(|call| call.contains("target-cpu")),
        )
    };
    assert_eq!(builds_for_it(&["run", "-e", "1"], ""), [true, true], "the runtime, and the program");
    assert_eq!(builds_for_it(&["build", "-e", "1", "-o", "one"], ""), [false, false]);
    assert_eq!(builds_for_it(&["build", "-e", "2", "-o", "two", "--native"], "1"), [true]);
    assert_eq!(builds_for_it(&["run", "-e", "2"], "1"), [false]);
}

#[test]
fn any_part_of_the_cache_may_be_deleted_or_cut_short() {
    let folder = with_fake_toolchain();
    succeeds(&mut run_faked(&folder, "1"));
    let parts = WalkDir::new(folder.path("cache")).max_depth(4).into_iter().map(|it| it.unwrap().into_path());
    for part in parts.collect::<Vec<_>>() {
        if part.is_file() {
            fs::write(&part, "{").unwrap();
            assert_eq!(succeeds(&mut run_faked(&folder, "1")), "1.99.0\n", "{part:?} was cut short");
        }
        succeeds(Command::new("rm").arg("-rf").arg(&part));
        assert_eq!(succeeds(&mut run_faked(&folder, "1")), "1.99.0\n", "{part:?} was deleted");
    }
}

#[test]
fn a_cache_that_takes_nothing_new_still_runs_what_it_has() {
    let folder = with_fake_toolchain();
    succeeds(&mut run_faked(&folder, "1"));
    folder.write("complaint", "IO failure on output stream: No space left on device");
    fails(&mut run_faked(&folder, "2"), &["is full", "rksc cache clear"]);
    succeeds(&mut run_faked(&folder, "1"));

    // Permissions would not stop root, but a file in the place of a folder does.
    fs::remove_dir_all(folder.path("cache/store/builds")).unwrap();
    folder.write("cache/store/builds", "");
    fails(&mut run_faked(&folder, "2"), &["cannot use the cache", "RKSC_CACHE"]);
    succeeds(&mut run_faked(&folder, "1"));
}

#[test]
fn a_disk_that_fills_while_the_runtime_is_built_is_named() {
    let folder = with_fake_toolchain();
    folder.script("cargo", "echo 'error: failed to write: No space left on device' >&2; exit 101");
    fails(&mut run_faked(&folder, "1"), &["cannot build the runtime", "is full"]);
}

#[test]
fn explains_a_missing_or_old_toolchain() {
    let folder = Folder::with(&[]);
    let run = || folder.isolated(&["run", "-e", "1"]);
    fails(run().env("PATH", "").env_remove("RUSTC"), &["cannot find `rustc`", "rustup.rs"]);
    let old = folder.script("old", "echo 'host: x'; echo 'release: 1.9.0'");
    fails(run().env("RUSTC", old), &["is 1.9.0", "rustup update"]);
}

#[test]
fn refuses_a_cache_that_is_unusable_or_not_private() {
    let folder = Folder::with(&[("file", "")]);
    fails(
        folder.rksc(&["run", "-e", "1"]).env("RKSC_CACHE", "file"),
        &["cannot use the cache", "RKSC_CACHE"],
    );

    succeeds(&mut folder.isolated(&["cache"]));
    let store = folder.path("cache/store");
    let mode = || store.metadata().unwrap().permissions().mode() & 0o777;
    let permit =
        |name, mode| fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode)).unwrap();
    assert_eq!(mode(), 0o700);
    permit("cache/store", 0o755);
    succeeds(&mut folder.isolated(&["cache"]));
    assert_eq!(mode(), 0o700);

    for name in ["cache/store", "cache"] {
        permit(name, 0o777);
        fails(&mut folder.isolated(&["run", "-e", "1"]), &["another user"]);
        permit(name, 0o700);
    }
    permit("cache", 0o1777);
    succeeds(&mut folder.isolated(&["cache"]));
}

/// One story, because each fresh cache costs a build of the runtime.
#[test]
fn the_cache_survives_what_happens_to_it() {
    let folder = Folder::with(&[]);
    let rustc = r#"
        here=$(dirname "$0"); echo "$*" >>"$here/calls"
        case "$*" in *program.rs*) if [ -e "$here/reject" ]; then echo E0308 >&2; exit 1; fi; esac
        exec rustc "$@""#;
    let rustc = folder.script("logging-rustc", rustc);
    let run = |program: &str| {
        let mut command = folder.isolated(&["run", "-e", program]);
        command.env("RUSTC", &rustc);
        command
    };
    let calls = || fs::read_to_string(folder.path("calls")).unwrap_or_default();
    let files = |part: &str| {
        let all = WalkDir::new(folder.path("cache")).into_iter().map(|entry| entry.unwrap().into_path());
        all.filter(|path| path.is_file() && path.to_str().unwrap().contains(part)).collect::<Vec<_>>()
    };

    // The first run is killed in mid-build. Then eight start at once, and share the rest of it.
    let mut first = run("1").stderr(Stdio::null()).spawn().unwrap();
    while !calls().contains("--crate-type lib") && first.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    first.kill().unwrap();
    first.wait().unwrap();
    std::thread::scope(|scope| {
        for program in ["1", "2"].repeat(4) {
            scope.spawn(move || assert_eq!(succeeds(&mut run(program)).trim(), program));
        }
    });
    assert_eq!(calls().matches("--crate-name ranked_runtime").count(), 1);

    // An unchanged program starts no compiler.
    let before = calls();
    assert_eq!(succeeds(&mut run("1")), "1\n");
    assert_eq!(calls(), before);

    // Executables are cut short, and a library goes missing.
    files("/programs/")
        .iter()
        .filter(|path| path.extension().is_none())
        .for_each(|path| fs::write(path, "").unwrap());
    fs::remove_file(&files("release/libranked_runtime.rlib")[0]).unwrap();
    assert_eq!(succeeds(&mut run("1")), "1\n");

    // Past its limit it forgets the programs, but not the runtime.
    assert_eq!(succeeds(run("3").env("RKSC_CACHE_MB", "0")), "3\n");
    assert_eq!(files("/programs/").len(), 2, "one executable and its record");
    assert_eq!(calls().matches("--crate-name ranked_runtime").count(), 1);

    folder.write("reject", "");
    fails(&mut run("4"), &["bug of rksc", "program.rs", "rustc.log"]);
    assert!(fs::read_to_string(&files("rustc.log")[0]).unwrap().contains("E0308"));

    succeeds(&mut folder.isolated(&["cache", "clear"]));
    assert_eq!(files(""), [folder.path("cache/store/lock")]);
    assert!(succeeds(&mut folder.isolated(&["cache", "show"])).contains("programs  0.0 MB"));
}
