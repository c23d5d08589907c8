//! The approximate questions, as a host asks them.

use ranked_runtime::{Budget, Chains, ErrorKind, Ranking};

fn step(_: u32, at: i64) -> Ranking {
    Ranking::from_probabilities([(at + 1, 0.6), (at, 0.1)])
}

/// Three steps, each of which goes up six times as often as it stays.
fn walk() -> Ranking {
    (0..3).fold(Ranking::certain(0), |walk, t| walk.and_then(move |at| step(t, at)))
}

fn assert_near(shares: &[(i64, f64)]) {
    let (likeliest, share) = shares[0];
    assert!(likeliest == 3 && (share - (6.0f64 / 7.0).powi(3)).abs() < 0.04, "{shares:?}");
}

#[test]
fn each_question_comes_near_the_posterior() {
    let draws = walk().sample::<i64>(2000, 0).unwrap();
    assert_near(&[(3, draws.iter().filter(|&&at| at == 3).count() as f64 / 2000.0)]);
    assert_near(&walk().mcmc(Chains::new(4000)).unwrap().shares);
    assert_near(&Ranking::certain(0).particle_filter(step, 0..3, 2000, 0).unwrap().shares);
    assert_eq!(walk().best_seen::<i64>(Chains::new(200)).unwrap().value, 3);
}

#[test]
fn chains_on_threads_are_pooled_and_repeatable() {
    let [first, second] = [(); 2].map(|()| Chains::new(4000).count(3).on_threads::<i64>(walk).unwrap());
    assert_near(&first.shares);
    assert!(first.r_hat < Some(1.05) && first.to_string().starts_with("3 chains of 4000 steps"), "{first}");
    assert_eq!(first.shares, second.shares);
}

#[test]
fn a_budget_stops_the_chains_with_their_estimate() {
    let model = walk().with_budget(Budget::new().steps(38_000));
    let error = model.mcmc::<i64>(Chains::new(40_000).count(1)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfSteps);
    assert!(error.to_string().contains("the likeliest value is 3"), "{error}");
}
