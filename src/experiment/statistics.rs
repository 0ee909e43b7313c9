//! The papers' statistics. All tests are two-sided, and agree with SciPy's defaults.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// A test's statistic and its p-value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// D, t or U.
    pub statistic: f64,
    /// The chance of a statistic as extreme under the null hypothesis.
    pub p: f64,
}

/// The mean of a sample that is not empty.
pub fn mean(sample: &[f64]) -> f64 {
    // Taken from the first value, so that a constant sample has exactly that mean and no variance.
    sample[0] + sample.iter().map(|value| value - sample[0]).sum::<f64>() / sample.len() as f64
}

/// The sample standard deviation; 0 for a single value.
pub fn deviation(sample: &[f64]) -> f64 {
    (squares(sample) / (sample.len() - 1).max(1) as f64).sqrt()
}

/// The least value, the three quartiles and the greatest value of a sample that is not empty.
pub fn five_numbers(sample: &[f64]) -> [f64; 5] {
    let sorted = sorted(sample);
    [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| {
        let position = share * (sorted.len() - 1) as f64;
        let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
        below + (above - below) * position.fract()
    })
}

/// The Kolmogorov-Smirnov test against the normal distribution with the sample's mean and deviation. A constant
/// sample has none.
pub fn kolmogorov_smirnov(sample: &[f64]) -> Option<Test> {
    let normal = Normal::new(mean(sample), deviation(sample)).ok()?;
    let n = sample.len() as f64;
    let gaps = sorted(sample).into_iter().enumerate().map(|(rank, value)| {
        let expected = normal.cdf(value);
        f64::max(expected - rank as f64 / n, (rank + 1) as f64 / n - expected)
    });
    let statistic = gaps.fold(0.0, f64::max);
    Some(Test { statistic, p: kolmogorov_tail(sample.len(), statistic) })
}

/// Student's t-test for independent samples. Two constant samples have none.
pub fn t_test(a: &[f64], b: &[f64]) -> Option<Test> {
    let (n, m) = (a.len() as f64, b.len() as f64);
    let statistic = cohens_d(a, b)? / (1.0 / n + 1.0 / m).sqrt();
    Some(Test { statistic, p: 2.0 * StudentsT::new(0.0, 1.0, n + m - 2.0).ok()?.sf(statistic.abs()) })
}

/// The difference of the means, in pooled standard deviations. Two constant samples have none.
pub fn cohens_d(a: &[f64], b: &[f64]) -> Option<f64> {
    let pooled = ((squares(a) + squares(b)) / (a.len() + b.len() - 2) as f64).sqrt();
    (pooled > 0.0).then(|| (mean(a) - mean(b)) / pooled)
}

/// The Mann-Whitney test, with the U of `a`. It is exact if there are no ties and a sample has at most 8 values.
pub fn mann_whitney(a: &[f64], b: &[f64]) -> Test {
    let others = sorted(b);
    let wins = |&value: &f64| others.partition_point(|&b| b < value) + others.partition_point(|&b| b <= value);
    let statistic = a.iter().map(wins).sum::<usize>() as f64 / 2.0;
    let (pairs, total) = ((a.len() * b.len()) as f64, (a.len() + b.len()) as f64);
    let least = statistic.min(pairs - statistic);
    let runs = sorted(&[a, b].concat());
    let ties: f64 = runs.chunk_by(|a, b| a == b).map(|run| (run.len() as f64).powi(3) - run.len() as f64).sum();
    let tail = if ties == 0.0 && a.len().min(b.len()) <= 8 {
        exact_u_tail(a.len().min(b.len()), a.len().max(b.len()), least as usize)
    } else {
        let deviation = (pairs / 12.0 * (total + 1.0 - ties / (total * (total - 1.0)))).sqrt();
        Normal::new(pairs / 2.0, deviation).map_or(1.0, |normal| normal.cdf(least + 0.5))
    };
    Test { statistic, p: (2.0 * tail).min(1.0) }
}

/// The p-values after the correction of Benjamini and Hochberg, in the same order.
pub fn benjamini_hochberg(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut ceiling) = (vec![0.0; p_values.len()], 1.0f64);
    for (rank, &test) in order.iter().enumerate().rev() {
        ceiling = ceiling.min(p_values[test] * p_values.len() as f64 / (rank + 1) as f64);
        adjusted[test] = ceiling;
    }
    adjusted
}

fn sorted(sample: &[f64]) -> Vec<f64> {
    let mut sorted = sample.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

fn squares(sample: &[f64]) -> f64 {
    let mean = mean(sample);
    sample.iter().map(|value| (value - mean).powi(2)).sum()
}

/// P(U <= `u`) for samples of `small` and `large` values: the coefficients of a Gaussian binomial, summed.
fn exact_u_tail(small: usize, large: usize, u: usize) -> f64 {
    let mut chances = vec![0.0; u + 1];
    chances[0] = 1.0;
    for i in 1..=small {
        (large + i..=u).rev().for_each(|k| chances[k] -= chances[k - large - i]);
        (i..=u).for_each(|k| chances[k] += chances[k - i]);
        chances.iter_mut().for_each(|chance| *chance *= i as f64 / (large + i) as f64);
    }
    chances.iter().sum()
}

/// P(D >= `d`) for `n` values, by Durbin's matrix as Marsaglia, Tsang and Wang (2003) give it.
fn kolmogorov_tail(n: usize, d: f64) -> f64 {
    /// Entries further than this below the diagonal are under 1 / 20!.
    const BAND: usize = 20;
    let scaled = n as f64 * d;
    if scaled * d > 18.0 {
        return 0.0; // Under 1e-15, and the matrix would be large.
    }
    let k = scaled as usize + 1;
    let (size, h) = (2 * k - 1, k as f64 - scaled);
    let factorials: Vec<f64> = (0..=BAND as u64 + 1).map(statrs::function::factorial::factorial).collect();
    let entry = |row: usize, column: usize| {
        let (steps, first, last) = ((row + 1 - column) as i32, column == 0, row == size - 1);
        let corner = if first && last { (2.0 * h - 1.0).max(0.0).powi(steps) } else { 0.0 };
        (1.0 - f64::from(u8::from(first) + u8::from(last)) * h.powi(steps) + corner) / factorials[steps as usize]
    };
    let mut vector: Vec<f64> = (0..size).map(|row| f64::from(row == k - 1)).collect();
    let mut log_scale = 0.0;
    for step in 1..=n {
        let product =
            |row: usize| (row.saturating_sub(BAND)..size.min(row + 2)).map(|c| entry(row, c) * vector[c]).sum();
        vector = (0..size).map(product).collect();
        // The vector is kept near 1: the powers of the matrix would overflow.
        let largest = vector.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        vector.iter_mut().for_each(|value| *value /= largest);
        log_scale += (largest * step as f64 / n as f64).ln();
    }
    (1.0 - vector[k - 1] * log_scale.exp()).clamp(0.0, 1.0)
}

/// The expected values are those of SciPy 1.17: `kstest`, `ttest_ind`, `mannwhitneyu` and `false_discovery_control`.
#[cfg(test)]
mod tests {
    use super::*;

    const A: [f64; 10] = [0.96, 0.91, 0.88, 0.99, 0.93, 0.95, 0.90, 0.97, 0.94, 0.92];
    const B: [f64; 12] = [0.85, 0.91, 0.80, 0.88, 0.91, 0.83, 0.86, 0.79, 0.90, 0.84, 0.87, 0.82];

    fn mostly_perfect() -> Vec<f64> {
        [&[1.0; 27][..], &[0.5, 0.55, 0.95]].concat()
    }

    #[track_caller]
    fn assert_near(got: &[f64], wanted: &[f64]) {
        let near = got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() <= 1e-6 * wanted.abs());
        assert!(near && got.len() == wanted.len(), "got {got:?}, wanted {wanted:?}");
    }

    #[track_caller]
    fn assert_test(test: Test, statistic: f64, p: f64) {
        assert_near(&[test.statistic, test.p], &[statistic, p]);
    }

    #[test]
    fn kolmogorov_smirnov_agrees_with_scipy() {
        let test = |sample: &[f64]| kolmogorov_smirnov(sample).unwrap();
        assert_test(test(&A), 0.07165159951406908, 0.9999999158676841);
        assert_test(test(&B), 0.11504586323020316, 0.9916875383315022);
        assert_test(test(&mostly_perfect()), 0.5088930307378661, 9.959642765675443e-8);
        assert_test(test(&[1.0, 2.0, 4.0]), 0.25303699338531105, 0.9690732043539881);
        let residues: Vec<f64> = (0..100).map(|i| f64::from(i * i % 101) / 10.0).collect();
        assert_test(test(&residues), 0.11981003792243039, 0.10426623602549485);
    }

    #[test]
    fn t_test_and_effect_size_agree_with_scipy() {
        assert_test(t_test(&A, &B).unwrap(), 4.945169831751207, 7.797099904411951e-5);
        assert_near(&[cohens_d(&B, &A).unwrap()], &[-2.1173952209947524]);
    }

    #[test]
    fn mann_whitney_agrees_with_scipy() {
        assert_test(mann_whitney(&A, &B), 113.0, 0.0005250765719428107);
        assert_test(mann_whitney(&B, &mostly_perfect()), 24.0, 4.375427660332988e-7);
        let longer = [2.0, 7.0, 10.0, 11.0, 12.0, 15.0, 20.0, 21.0, 30.0];
        assert_test(mann_whitney(&[1.0, 4.0, 6.0, 9.0], &longer), 4.0, 0.033566433566433566);
        assert_test(mann_whitney(&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0]), 0.0, 0.1);
        assert_test(mann_whitney(&[1.0; 3], &[1.0; 2]), 3.0, 1.0);
    }

    #[test]
    fn correction_and_quartiles_agree_with_scipy() {
        let adjusted = benjamini_hochberg(&[0.04, 0.001, 0.03, 0.9, 0.012, 0.03]);
        assert_near(&adjusted, &[0.048, 0.006, 0.045, 0.9, 0.036, 0.045]);
        assert_near(&five_numbers(&B), &[0.79, 0.8275, 0.855, 0.885, 0.91]);
    }

    #[test]
    fn constant_samples_have_no_parametric_test() {
        assert_eq!(kolmogorov_smirnov(&[0.1; 30]), None);
        assert_eq!(t_test(&[0.1; 30], &[0.7; 30]), None);
        assert_eq!(cohens_d(&[0.1], &[0.7]), None);
    }
}
