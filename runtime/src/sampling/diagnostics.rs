//! One series for each chain in; how far the chains agree, and what they are worth, out.
//!
//! These are the split R-hat and the effective sample size of Gelman and others, "Bayesian Data
//! Analysis", with the autocorrelations cut off as Geyer does, at the first negative pair.

/// A longer series is averaged in blocks, which keeps the autocorrelations cheap.
const MOST_BLOCKS: usize = 512;

/// What the chains say of one quantity.
#[derive(Clone, Copy)]
pub(super) struct Mixing {
    /// The spread of all the chains over that within one. It is near 1 if they agree.
    pub(super) r_hat: f64,
    /// How many independent draws would give as good a mean.
    pub(super) effective: f64,
}

impl Mixing {
    /// The worse of the two in each respect.
    pub(super) fn worst(self, other: Self) -> Self {
        Self { r_hat: self.r_hat.max(other.r_hat), effective: self.effective.min(other.effective) }
    }
}

/// The mixing of the series, unless they are too short or all one number.
pub(super) fn mixing(chains: &[Vec<f64>]) -> Option<Mixing> {
    let length = chains.iter().map(Vec::len).min()? / 2;
    if length < 2 {
        return None;
    }
    let halves: Vec<_> =
        chains.iter().flat_map(|chain| [&chain[..length], &chain[chain.len() - length..]]).collect();
    let (within, overall) = variances(&halves);
    let scale = halves.iter().map(|half| mean(half).abs()).fold(0.0, f64::max);
    if !overall.is_finite() || overall.sqrt() <= 1e-9 * scale {
        return None;
    }
    let block = length.div_ceil(MOST_BLOCKS);
    let blocks: Vec<Vec<_>> =
        halves.iter().map(|half| half.chunks_exact(block).map(mean).collect()).collect();
    let blocks: Vec<_> = blocks.iter().map(Vec::as_slice).collect();
    let effective = overall / variance_of_mean(&blocks);
    Some(Mixing {
        r_hat: (overall / within).sqrt(),
        effective: effective.min((length * halves.len()) as f64),
    })
}

fn mean(series: &[f64]) -> f64 {
    series.iter().sum::<f64>() / series.len() as f64
}

fn variance(series: &[f64]) -> f64 {
    let mean = mean(series);
    series.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (series.len() - 1) as f64
}

/// The variance within a series, and the estimate of the true one from all of them.
fn variances(series: &[&[f64]]) -> (f64, f64) {
    let length = series[0].len() as f64;
    let within = series.iter().map(|one| variance(one)).sum::<f64>() / series.len() as f64;
    let means: Vec<_> = series.iter().map(|one| mean(one)).collect();
    (within, within * (length - 1.0) / length + variance(&means))
}

fn variance_of_mean(series: &[&[f64]]) -> f64 {
    let (length, (_, overall)) = (series[0].len(), variances(series));
    let correlation = |lag: usize| {
        let gaps = series.iter().flat_map(|one| one.iter().zip(&one[lag..]).map(|(a, b)| (a - b).powi(2)));
        1.0 - gaps.sum::<f64>() / (2 * series.len() * (length - lag)) as f64 / overall
    };
    let pairs = (0..length / 2).map(|pair| correlation(2 * pair) + correlation(2 * pair + 1));
    let time = 2.0 * pairs.take_while(|&sum| sum > 0.0).sum::<f64>() - 1.0;
    overall * time.max(0.5) / (series.len() * length) as f64
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    /// A series that keeps `memory` of each term in the next, around `centre`.
    fn autoregressive(memory: f64, centre: f64, seed: u64) -> Vec<f64> {
        let (mut random, mut x) = (crate::sampling::generator(seed), 0.0);
        let next = |_| {
            x = memory * x + random.random::<f64>() - 0.5;
            centre + x
        };
        (0..20_000).map(next).collect()
    }

    #[test]
    fn correlated_terms_are_worth_less() {
        let Mixing { r_hat, effective } =
            mixing(&[1, 2, 3, 4].map(|seed| autoregressive(0.9, 0.0, seed))).unwrap();
        let exact = 80_000.0 * (1.0 - 0.9) / (1.0 + 0.9);
        assert!(r_hat < 1.01 && (effective / exact - 1.0).abs() < 0.2, "{r_hat}, {effective}");
    }

    #[test]
    fn chains_in_different_places_disagree() {
        let Mixing { r_hat, effective } =
            mixing(&[autoregressive(0.0, 0.0, 1), autoregressive(0.0, 1.0, 2)]).unwrap();
        assert!(r_hat > 2.0 && effective < 10.0, "{r_hat}, {effective}");
        assert_eq!(mixing(&[vec![0.0; 10], vec![1.0; 10]]).unwrap().r_hat, f64::INFINITY);
        assert!(mixing(&[vec![0.3; 10], vec![0.3; 10]]).is_none());
    }
}
