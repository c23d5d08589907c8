//! The examples that read data, on their own tiny inputs and on faulty ones.

mod common;

use std::fs::{self, File};
use std::path::PathBuf;

use serde_json::{Value, json};

/// Each example, with the files of `examples/data` that are its arguments.
const READERS: [(&str, &[&str]); 5] = [
    ("diagnose", &["adder.bench", "adder.cases.json"]),
    ("bayes-net", &["garden.bif", "garden.cases.json"]),
    ("repair", &["members.csv"]),
    ("spell", &["words.txt"]),
    ("citations", &["citations.txt"]),
];

/// What an example prints, or else its complaint, if `save` is how each of its files was saved.
fn run_saved(example: &str, save: impl Fn(&str, String) -> Vec<u8>) -> Result<String, String> {
    let folder = tempfile::TempDir::with_prefix("données é ").unwrap();
    let write = |name: &str, text| -> PathBuf {
        let path = folder.path().join(name);
        fs::write(&path, save(name, text)).unwrap();
        path
    };
    let (_, files) = READERS.into_iter().find(|&(name, _)| name == example).unwrap();
    let files =
        files.iter().map(|name| write(name, fs::read_to_string(format!("examples/data/{name}")).unwrap()));
    let typed = File::open(write("typed", "rnak\nsurprize\n".to_owned())).unwrap();

    let program = format!("examples/{example}.rks");
    let output = common::rksc().args(["run", &program, "--"]).args(files).stdin(typed).output().unwrap();
    match output.status.code() {
        Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
        Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("{output:?}"),
    }
}

fn run(example: &str) -> String {
    run_saved(example, |_, text| text.into()).unwrap()
}

fn json_lines(example: &str) -> Vec<Value> {
    run(example).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_circuit_gets_all_its_minimum_diagnoses() {
    let found = json_lines("diagnose");
    assert_eq!(found[1], json!({"min_faults": 1, "diagnoses": [["carry0"]]}));
    assert_eq!(found[2]["diagnoses"], json!([["both", "sum0"], ["carry", "sum0"], ["passed", "sum0"]]));
}

#[test]
fn a_network_gets_its_likeliest_explanations_and_impossible_evidence_none() {
    let found = json_lines("bayes-net");
    assert_eq!(
        found[0]["assignments"][0],
        json!({"hose": "on", "lawn": "wet", "rain": "no", "sky": "clear"})
    );
    assert_eq!(found[1]["top10_ranks"].as_array().map(Vec::len), Some(3));
    assert_eq!(found[2], json!({"assignments": [], "top10_ranks": []}));
}

#[test]
fn a_wire_that_is_tied_to_a_rail_is_never_to_blame() {
    let tied = |name: &str, text: String| match name {
        "adder.bench" => {
            (text.replace("OR(both, passed)", "OR(both, passed, low, gnd)") + "low = GND\n").into()
        }
        _ => text.into(),
    };
    assert!(fs::read_to_string("examples/data/adder.bench").unwrap().contains("OR(both, passed)"));
    assert_eq!(run_saved("diagnose", tied), Ok(run("diagnose")));
}

#[test]
fn a_network_gets_the_posterior_of_each_variable() {
    let arguments = ["--posteriors", "examples/data/garden.bif", "examples/data/garden.cases.json"];
    let output =
        common::rksc().args(["run", "examples/bayes-net.rks", "--"]).args(arguments).output().unwrap();
    let found: Vec<Value> =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().flatten().collect();
    // A dry lawn in a storm: rain without the hose, no rain without it, or no rain with it.
    let (rain, none) = (0.95 * 0.99 * 0.1, 0.05 * (0.99 * 0.98 + 0.01 * 0.2));
    let near = |got: &Value, wanted: f64| (got.as_f64().unwrap() - wanted).abs() < 1e-9;
    assert!(near(&found[1]["posteriors"]["rain"]["yes"], rain / (rain + none)), "{}", found[1]);
    assert!(near(&found[1]["log_likelihood"], f64::ln(0.1 * (rain + none))), "{}", found[1]);
    assert_eq!(found[2], json!({"log_likelihood": null, "posteriors": {}}));
}

#[test]
fn a_table_gets_its_slips_and_gaps_repaired() {
    let repaired = run("repair");
    let changed: Vec<_> = repaired.lines().skip(1).filter(|row| !row.ends_with(',')).collect();
    let expected = [
        r#"Céline Roux,Marlwick,4410,"town was ""Marlwcik""""#,
        r#"Dev Anand,Marlwick,4410,"postcode was ""4140""""#,
        r#"Fay Moreno,Tarn Bridge,0725,"postcode was """"""#,
        r#"Gus Holt,Tarn Bridge,0725,"town was ""Tarn bridge""""#,
    ];
    assert_eq!(changed, expected);
}

#[test]
fn a_misspelt_word_gets_every_nearest_word() {
    assert_eq!(run("spell"), "rnak\t2\trank,rink\nsurprize\t1\tsurprise\n");
}

#[test]
fn data_means_the_same_however_it_was_saved() {
    let ways: [fn(String) -> String; 7] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace('\n', "\n \n"),
        |text| text.replace("  ", "\t"),
        |text| text.replace(' ', "\u{a0}"),
        |text| text.trim_end().to_owned(),
    ];
    for (example, _) in READERS {
        let clean = Ok(run(example));
        for (number, way) in ways.iter().enumerate() {
            // A cell of a table keeps the spaces that it was given.
            let printed = run_saved(example, |_, text| way(text).into()).map(|it| it.replace('\u{a0}', " "));
            assert_eq!(printed, clean, "{example}, way {number}");
        }
    }
}

#[test]
fn faulty_data_is_refused_with_its_place_and_cause() {
    let refuses = |example, file: &str, spoil: &dyn Fn(String) -> Vec<u8>, cause: &str| {
        let outcome = run_saved(example, |name, text| if name == file { spoil(text) } else { text.into() });
        let complaint = outcome.expect_err(cause);
        assert!(complaint.contains(&format!("{file}:{cause}")), "{complaint}");
    };
    let utf16 = |text: String| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = |text: String| [b"\ncaf\xe9", text.as_bytes()].concat();
    let with = |old: &'static str, new: &'static str| move |text: String| text.replace(old, new).into_bytes();
    for (example, files) in READERS {
        for file in files {
            refuses(example, file, &utf16, "1: this looks like UTF-16");
            refuses(example, file, &latin1, "2: this is not UTF-8");
        }
    }
    refuses("diagnose", "adder.bench", &with("sum1 = XOR", "sum1 = MAYBE"), "17: unknown gate type");
    refuses("diagnose", "adder.cases.json", &with("\"note\"", "“note”"), "2: JSON needs straight quotes");
    refuses("diagnose", "adder.cases.json", &with("0}}\n]", "0}},\n]"), "10: JSON has no comma before");
    refuses("diagnose", "adder.cases.json", &with("[\n", "[\n// Cases.\n"), "2: JSON has no comments");
    refuses("diagnose", "adder.cases.json", &with("\"note\"", "note"), "2: this is not valid JSON");
    refuses("bayes-net", "garden.cases.json", &with("stormy", "foggy"), "3: case 2: `sky` has no state");
}
