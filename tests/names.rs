//! Any name, string or file name stays a name or text, through the command line.

#[path = "host_names/awkward.rs"]
mod awkward;
mod common;

use std::fs;

use awkward::TEXTS;

#[test]
fn awkward_text_survives() {
    let folder = tempfile::tempdir().unwrap();
    let file = if cfg!(unix) { TEXTS.concat().replace('/', "") } else { "caf\u{e9} \u{202e}'".to_owned() };
    let path = folder.path().join(file + ".rks");
    let names = awkward::names();
    let program = awkward::program(&names, true);
    fs::write(&path, format!("(for-each displayln (let () {program}))\n(car 0)")).unwrap();

    let output = common::rksc().arg("run").arg(&path).output().unwrap();
    let (printed, error) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert_eq!(printed, format!("{}\n{}\n", names.join("\n"), TEXTS.join("\n")), "{error}");
    assert!(error.contains(&format!("{}:", path.display())), "{error}");
}
