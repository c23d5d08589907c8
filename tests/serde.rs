//! Types whose serde attributes hide their names and their options from a reader.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::PathBuf;

use ranked_macros::ranked;
use ranked_runtime::{Error, ErrorKind};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

type Outcome = Result<(), Error>;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Weather {
    wind_speed: Option<u32>,
    is_raining: bool,
    is_icy: Option<bool>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Staff {
    on_duty: Option<u8>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Station {
    line_number: Option<u8>,
    #[serde(flatten)]
    weather: Weather,
    #[serde(flatten)]
    staff: Staff,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "what", deny_unknown_fields)]
enum Delay {
    SignalFault { minutes_lost: Option<u32>, known: Option<bool>, gates: Vec<Option<u8>> },
    LateCrew { known: bool, state: (bool, Option<bool>) },
    NoReason,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Report {
    Flag(bool),
    Count { seats_left: u32, standing: Option<u32> },
    Weather(Weather),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "body")]
enum Notice {
    Closed { until_hour: Option<u8> },
    Open,
}

#[track_caller]
fn comes_back<T: Serialize + DeserializeOwned + Debug + PartialEq>(original: T) {
    assert_eq!(ranked! { (car (list {&original})) }.value::<T>(), Ok(original));
}

#[test]
fn false_and_none_are_told_apart() {
    comes_back(Station::default());
    comes_back(vec![
        Delay::SignalFault { minutes_lost: Some(3), known: Some(true), gates: vec![] },
        Delay::LateCrew { known: false, state: (false, None) },
        Delay::SignalFault { minutes_lost: None, known: None, gates: vec![None, Some(1)] },
        Delay::NoReason,
    ]);
    comes_back([
        Report::Flag(false),
        Report::Count { seats_left: 1, standing: None },
        Report::Weather(Weather::default()),
    ]);
    comes_back([Notice::Closed { until_hour: None }, Notice::Open]);
}

#[test]
fn names_may_be_spelt_as_in_scheme() -> Outcome {
    let station = ranked! { (hash 'line-number 2 'wind-speed 30 'is-raining #t 'on-duty 4 'other 0) };
    let weather = Weather { wind_speed: Some(30), is_raining: true, is_icy: None };
    assert_eq!(
        station.value(),
        Ok(Station { line_number: Some(2), weather, staff: Staff { on_duty: Some(4) } })
    );

    let delay = ranked! { (hash 'what 'signal-fault 'minutes-lost 5 'gates (list)) }.value::<Delay>()?;
    assert_eq!(delay, Delay::SignalFault { minutes_lost: Some(5), known: None, gates: vec![] });
    let report = ranked! { (hash 'seats-left 7) }.value::<Report>()?;
    assert_eq!(report, Report::Count { seats_left: 7, standing: None });
    let notice = ranked! { (hash 'kind 'closed 'body (hash 'until-hour 9)) }.value::<Notice>()?;
    assert_eq!(notice, Notice::Closed { until_hour: Some(9) });
    Ok(())
}

#[test]
fn a_flattened_struct_has_symbols_for_keys_and_a_map_keeps_its_own() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Fares {
        base: u8,
        #[serde(flatten)]
        zones: BTreeMap<String, u8>,
    }
    let fares = Fares { base: 2, zones: [("far-east".into(), 5)].into() };
    assert_eq!(ranked! { (+ (hash-ref {&fares} 'base) (hash-ref {&fares} "far-east")) }.value(), Ok(7));
    assert_eq!(ranked! { (hash 'base 2 'far-east 5) }.value().as_ref(), Ok(&fares));
}

#[test]
fn a_mismatch_is_reported_as_it_is_and_no_probe_shows() {
    let error = ranked! { (hash 'is-raining "very" 'wind-speed #f) }.value::<Station>().unwrap_err();
    assert_eq!(error.to_string(), "invalid type: string \"very\", expected a boolean");
}

#[test]
fn a_skipped_field_never_shifts_the_next() {
    #[derive(Serialize)]
    enum Trip {
        Single {
            #[serde(skip_serializing_if = "Option::is_none")]
            seat: Option<u8>,
            price: u8,
        },
    }
    let error = ranked! { (length {Trip::Single { seat: None, price: 3 }}) }.value::<u8>().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    assert!(error.to_string().contains("`price` cannot follow `seat`"), "{error}");
}

#[test]
fn short_floats_paths_and_byte_strings_cross() {
    assert_eq!(ranked! { (= {0.1_f32} 0.1) }.value(), Ok(true));
    assert!(ranked! { (* 1e30 1e30) }.value::<f32>().is_err());
    assert_eq!(
        ranked! { (list (string->path "a") (bytes 1 2)) }.value(),
        Ok((PathBuf::from("a"), vec![1_u8, 2]))
    );
}
