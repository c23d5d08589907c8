//! The examples that read data, on their own tiny inputs and on faulty ones.

mod common;

use std::fs::{self, File};
use std::path::Path;
use std::process::{Output, Stdio};

use serde_json::{Value, json};

fn run(example: &str, files: &[&Path], input: Stdio) -> Output {
    let mut command = common::rksc();
    command.args(["run", &format!("examples/{example}.rks"), "--"]).args(files).stdin(input).output().unwrap()
}

/// The JSON lines that an example prints for a model and its cases.
fn answers(example: &str, model: &Path, cases: &str) -> Vec<Value> {
    let output = run(example, &[model, &Path::new("examples/data").join(cases)], Stdio::null());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn a_circuit_gets_all_its_minimum_diagnoses_however_the_file_was_saved() {
    let (folder, clean) = (tempfile::tempdir().unwrap(), Path::new("examples/data/adder.bench"));
    let found = answers("diagnose", clean, "adder.cases.json");
    assert_eq!(found[1], json!({"min_faults": 1, "diagnoses": [["carry0"]]}));
    assert_eq!(found[2]["diagnoses"], json!([["both", "sum0"], ["carry", "sum0"], ["passed", "sum0"]]));

    let saved = folder.path().join("adder.bench");
    fs::write(&saved, format!("\u{feff}{}", fs::read_to_string(clean).unwrap().replace('\n', "\r\n")))
        .unwrap();
    assert_eq!(answers("diagnose", &saved, "adder.cases.json"), found);

    fs::write(&saved, "INPUT(a)\nOUTPUT(b)\nb = MAYBE(a)\n").unwrap();
    let faulty = run("diagnose", &[&saved, Path::new("examples/data/adder.cases.json")], Stdio::null());
    assert_eq!(faulty.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&faulty.stderr).contains("adder.bench:3:"));
}

#[test]
fn a_network_gets_its_likeliest_explanations_and_impossible_evidence_none() {
    let found = answers("bayes-net", Path::new("examples/data/garden.bif"), "garden.cases.json");
    assert_eq!(
        found[0]["assignments"][0],
        json!({"hose": "on", "lawn": "wet", "rain": "no", "sky": "clear"})
    );
    assert_eq!(found[1]["top10_ranks"].as_array().map(Vec::len), Some(3));
    assert_eq!(found[2], json!({"assignments": [], "top10_ranks": []}));
}

#[test]
fn a_misspelt_word_gets_every_nearest_word() {
    let typed = tempfile::NamedTempFile::new().unwrap();
    fs::write(&typed, "rnak\nsurprize\n").unwrap();
    let output = run("spell", &[Path::new("examples/data/words.txt")], File::open(&typed).unwrap().into());
    assert_eq!(String::from_utf8_lossy(&output.stdout), "rnak\t2\trank,rink\nsurprize\t1\tsurprise\n");
}
