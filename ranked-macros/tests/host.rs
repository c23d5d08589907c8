//! Models as a Rust host meets them: tokens, values, closures, errors, budgets and threads.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ranked_macros::ranked;
use ranked_runtime::{Budget, Error, ErrorKind, FromValue, Ranked, Ranking, Symbol};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

type Outcome = Result<(), Error>;

fn rows<T: FromValue + Ord>(ranking: &Ranking) -> Result<Vec<(u64, T)>, Error> {
    let mut rows =
        ranking.iter().map(|row| row.map(|row| (row.rank, row.value))).collect::<Result<Vec<_>, _>>()?;
    rows.sort();
    Ok(rows)
}

fn naturals() -> Ranking {
    ranked! {
        (define (from n) (nrm n exc (from (+ n 1))))
        (from 0)
    }
}

#[test]
fn tokens_are_glued_as_they_were_written() -> Outcome {
    let text = ranked! {
        ; A comment with {braces}, and a link: https://example.com
        (define (a->b! x) (list x 'a-b 'c #t 1/2 -3 (- 3) 1e3 .5 "q\"\n" #;skipped (quote (a . b)))) // Rust's
        (rlet* ((x !{7}) #:when ((λ (n) (<= 0 n)) x))
          (format "~s" (a->b! x)))
    };
    assert_eq!(text.value::<String>()?, r#"(7 a-b c #t 1/2 -3 -3 1000.0 0.5 "q\"\n" (a . b))"#);
    Ok(())
}

#[test]
fn another_macro_can_pass_names_and_forms() -> Outcome {
    macro_rules! with_function {
        ($name:ident, $rank:tt, $($body:tt)*) => {
            ranked! {
                (define ($name) (nrm 0 exc $rank (quote (a->b $name $name $rank -1)))) ; A comment.
                $($body)*
            }
        };
    }
    let ranking = with_function!(pump, 5, ; Another.
        (rlet* ((x-y (pump))) (format "~s" x-y)));
    assert_eq!(rows(&ranking)?, [(0, "0".to_owned()), (5, "(a->b pump pump 5 -1)".to_owned())]);
    Ok(())
}

#[test]
fn a_closure_may_fail_with_any_kind_of_error() -> Outcome {
    #[derive(Debug, Serialize)]
    struct Jammed;
    impl std::fmt::Display for Jammed {
        fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            out.write_str("it is jammed")
        }
    }
    impl std::error::Error for Jammed {}

    let message = |ranking: Ranking| ranking.value::<i64>().unwrap_err().to_string();
    let boxed = |text: String| -> Result<i64, Box<dyn std::error::Error>> { Ok(text.parse()?) };
    assert_eq!(ranked! { ({boxed} "12") }.value::<i64>()?, 12);
    assert!(message(ranked! { ({boxed} "x") }).starts_with("invalid digit"));
    let sendable = || -> Result<i64, Box<dyn std::error::Error + Send + Sync>> { Err(Jammed.into()) };
    assert!(message(ranked! { ({sendable}) }).starts_with("it is jammed"));
    assert!(message(ranked! { ({|| Err::<i64, _>(Jammed)}) }).starts_with("it is jammed"));
    assert!(message(ranked! { {Err::<i64, _>(Jammed)} }).starts_with("it is jammed"));
    assert!(message(ranked! { ({|| Err::<i64, _>("worn".to_owned())}) }).starts_with("worn"));
    Ok(())
}

#[test]
#[forbid(unused_must_use, dead_code, unused_variables, unreachable_code, non_snake_case)]
fn lints_may_be_forbidden() -> Outcome {
    let ranking = ranked! {
        (define (never Unused) (let forever () (forever)))
        (define (Pick x y) (if x (begin (never 1) y) (match y ((list a b) a) (_ (error "no")))))
        (nrm (Pick #f (list 1 2)) exc 2)
    };
    assert_eq!(ranking.rank_of(2)?, Some(1));
    Ok(())
}

#[test]
fn another_macro_can_pass_an_expression_or_a_string() -> Outcome {
    macro_rules! twice {
        ($number:expr) => {
            ranked! { (* 2 $number) }
        };
    }
    macro_rules! model {
        ($text:literal) => {
            ranked!($text, add = |a: i64, b: i64| a + b, x = -1,)
        };
    }
    assert_eq!(twice!(1 + 2).value::<i64>()?, 6);
    assert_eq!(model!("(add x 5)").value::<i64>()?, 4);
    Ok(())
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Shape {
    Dot,
    Circle(f64),
    Line(i8, i8),
    Block { width: u8, is_filled: bool },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Drawing {
    file_name: String,
    shapes: Vec<Shape>,
}

#[test]
fn values_come_back_as_they_went_in() -> Outcome {
    fn round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T) -> Outcome {
        assert_eq!(ranked! { {&value} }.value::<T>()?, value);
        Ok(())
    }
    round_trip((i64::MIN, u64::MAX, i128::MIN, u128::MAX, -0.25_f32, 1e300, 'é', true, ()))?;
    round_trip((Some(0), None::<u8>, Symbol("a b".to_owned()), vec![vec![], vec!["x".to_owned()]]))?;
    round_trip(BTreeMap::from([((1, 2), 'a'), ((3, 4), 'b')]))?;
    let shapes =
        vec![Shape::Dot, Shape::Circle(1.5), Shape::Line(-1, 1), Shape::Block { width: 2, is_filled: false }];
    round_trip(Drawing { file_name: "plan".to_owned(), shapes })
}

#[test]
fn scheme_data_is_read_in_its_own_shapes() -> Outcome {
    let drawing = ranked! {
        (struct circle (radius) #:mutable)
        (hash 'file-name 'plan 'shapes (vector (circle 1/2) 'dot))
    };
    assert_eq!(drawing.value::<Drawing>()?.shapes, [Shape::Circle(0.5), Shape::Dot]);
    assert_eq!(ranked! { (cons 1 (set 2)) }.value::<(u8, Vec<u8>)>()?, (1, vec![2]));
    assert_eq!(ranked! { (list (cons 1 2)) }.value::<BTreeMap<u8, u8>>()?, [(1, 2)].into());
    assert!(ranked! { (eq? {Symbol("hot")} 'hot) }.value::<bool>()?);
    Ok(())
}

#[test]
fn a_mismatch_says_what_and_where() {
    let drawing = ranked! { (hash 'file-name "plan" 'shapes (list 'dot (list 'line 1 "two"))) };
    let error = drawing.value::<Drawing>().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    assert_eq!(error.to_string(), r#"at value['shapes][1][1]: expected i8, found "two""#);
    assert!(ranked! { 256 }.value::<u8>().is_err());
    assert!(ranked! { (list 1 2 3) }.value::<(u8, u8)>().is_err());

    #[derive(Deserialize)]
    struct Nest(#[expect(dead_code)] Vec<Nest>);
    let cycle = ranked! { (let ((v (vector 0))) (vector-set! v 0 v) v) };
    assert!(cycle.value::<Nest>().is_err_and(|error| error.to_string().contains("nested")));
}

#[test]
fn errors_of_the_model_are_errors_of_the_host() -> Outcome {
    fn is_portable(_: &(dyn std::error::Error + Send + Sync + 'static)) {}

    let (line, ranking) = (line!(), ranked! { (nrm 1 exc (car {5})) });
    assert_eq!(ranking.top::<i64>(1)?, [Ranked { value: 1, rank: 0 }]);
    let error = ranking.top::<i64>(2).unwrap_err();
    is_portable(&error);
    assert_eq!(error.location().map(|place| (place.file, place.line)), Some((file!(), line)));
    assert!(error.to_string().contains("car: contract violation"), "{error}");

    let message = |ranking: Ranking| ranking.value::<i64>().unwrap_err().to_string();
    assert!(message(ranked! { (error 'pump "seized at ~a" 3) }).contains("pump: seized at 3"));
    assert!(message(ranked! { (raise 'oops) }).contains("oops"));
    assert!(message(ranked! { (exit 3) }).contains("exit"));
    assert!(message(ranked! { (failure) }).contains("no value"));
    Ok(())
}

#[test]
fn closures_are_procedures() -> Outcome {
    let mut calls = 0;
    let counter = move || {
        calls += 1;
        calls
    };
    assert_eq!(ranked! { (let ((next {counter})) (list (next) (next))) }.value::<[u8; 2]>()?, [1, 2]);

    let parse = |text: String| text.parse::<i64>();
    let caught = ranked! { (with-handlers ((exn:fail? exn-message)) ({parse} "x")) };
    assert_eq!(caught.value::<String>()?, "invalid digit found in string");
    assert_eq!(ranked! { ({parse} 1) }.value::<i64>().unwrap_err().kind(), ErrorKind::Model);
    assert!(ranked! { ({parse}) }.value::<i64>().is_err_and(|error| error.to_string().contains("arity")));

    let noisy = |n: i64| ranked! { (nrm {n} exc 2 (+ {n} 1)) };
    assert_eq!(rows(&ranked! { ($ {noisy} (nrm 10 exc 20)) })?, [(0, 10), (1, 20), (2, 11), (3, 21)]);
    Ok(())
}

#[test]
fn questions_stop_on_an_infinite_ranking() -> Outcome {
    let odd = naturals().observe(|n: u64| n % 2 == 1);
    assert_eq!(odd.up_to::<u64>(2)?, [Ranked { value: 1, rank: 0 }, Ranked { value: 3, rank: 2 }]);
    assert_eq!(odd.rank_of(9)?, Some(8));
    assert_eq!(odd.top::<u64>(0)?, []);
    assert_eq!(format!("{odd:.2}"), "Rank  Value\n------------\n0     1\n2     3\n...\n");
    Ok(())
}

#[test]
fn rankings_are_built_in_rust() -> Outcome {
    let die = Ranking::from_ranks([('b', 5), ('a', 3), ('b', 4)]);
    assert_eq!(rows(&die)?, [(0, 'a'), (1, 'b')]);
    assert_eq!(die.rank_of('z')?, None);
    assert_eq!(rows(&Ranking::either([1, 2, 1]).map(|n: u8| n * 2))?, [(0, 2), (0, 4)]);
    assert_eq!(rows::<u8>(&Ranking::failure())?, []);
    let lazy = Ranking::normally(Ranking::certain(1), 1, || -> u8 { unreachable!("nobody asked for it") });
    assert_eq!(lazy.best::<u8>()?, [1]);
    assert_eq!(rows(&ranked! { (either + or *) }.call((2, 5)))?, [(0, 7), (0, 10)]);
    Ok(())
}

#[test]
fn a_budget_stops_a_search_and_loses_nothing() -> Outcome {
    let cancel = Arc::new(AtomicBool::new(true));
    let budgets = [
        (Budget::new().steps(10_000), ErrorKind::OutOfSteps),
        (Budget::new().time(Duration::ZERO), ErrorKind::OutOfTime),
        (Budget::new().cancel_on(cancel.clone()), ErrorKind::Cancelled),
    ];
    for (budget, kind) in budgets {
        let sparse = ranked! { (observe (lambda (n) (or (< n 2) (= n 200000))) {naturals()}) };
        assert_eq!(sparse.top::<u64>(2)?.len(), 2);
        let sparse = sparse.with_budget(budget.clone());
        assert_eq!(sparse.top::<u64>(3).unwrap_err().kind(), kind);
        assert_eq!(sparse.found::<u64>()?.len(), 2);
        assert_eq!(sparse.with_budget(Budget::new()).rank_of(200_000)?, Some(200_000));

        let endless = naturals().with_budget(budget.clone());
        assert_eq!(endless.iter::<u64>().last().unwrap().unwrap_err().kind(), kind);

        let stubborn =
            || ranked! { (with-handlers ((values values)) (rank-of negative? {naturals()})) }.value::<u64>();
        assert_eq!(budget.cover(stubborn).unwrap_err().kind(), kind);
    }
    cancel.store(false, Ordering::Relaxed);
    assert_eq!(naturals().with_budget(Budget::new().cancel_on(cancel)).rank_of(50_000)?, Some(50_000));
    Ok(())
}

#[test]
fn threads_search_at_once_and_recurse_deeply() -> Outcome {
    let depth = |n: u64| {
        let ranking = ranked! {
            (define (count n) (if (= n 0) 0 (+ 1 (count (- n 1)))))
            ($ count (nrm {n} exc 0))
        };
        ranking.value::<u64>()
    };
    let inputs: Vec<u64> = (1..=8).map(|n| n * 50_000).collect();
    assert_eq!(inputs.par_iter().copied().map(depth).collect::<Result<Vec<_>, _>>()?, inputs);
    Ok(())
}

#[test]
fn a_ranking_says_so_once_a_closure_has_panicked_in_it() -> Outcome {
    let ranking = ranked! { (nrm 0 exc ({|| -> u8 { panic!("on purpose") }})) };
    assert!(catch_unwind(AssertUnwindSafe(|| ranking.top::<u8>(2))).is_err());
    assert_eq!(ranking.found::<u8>()?.len(), 1);
    assert!(ranking.top::<u8>(2).unwrap_err().to_string().contains("ended by a panic"));
    Ok(())
}
