//! The papers' plots, as inline SVG: box plots by engine, and fitness by generation.

use std::fmt::Write;

use maud::{Markup, html};

use crate::experiment::statistics::{five_numbers, mean};
use crate::experiment::{Measure, Series};
use crate::learn::Sample;

/// Maps values onto pixels.
#[derive(Clone, Copy)]
struct Axis {
    values: [f64; 2],
    pixels: [f64; 2],
}

impl Axis {
    /// An axis from a round value at or below `least` to one at or above `greatest`, with its ticks.
    fn round(least: f64, greatest: f64, pixels: [f64; 2]) -> (Axis, Vec<f64>) {
        let rough = (greatest - least).max(0.1) / 5.0;
        let unit = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|times| times * unit).find(|&step| step >= rough * 0.999);
        let step = step.unwrap_or(10.0 * unit);
        let last = (greatest / step - 1e-9).ceil() as i64;
        let first = ((least / step + 1e-9).floor() as i64).min(last - 1);
        let ticks: Vec<f64> = (first..=last).map(|tick| (tick as f64 * step * 1e6).round() / 1e6).collect();
        (Axis { values: [ticks[0], ticks[ticks.len() - 1]], pixels }, ticks)
    }

    fn at(self, value: f64) -> f64 {
        let share = (value - self.values[0]) / (self.values[1] - self.values[0]);
        ((self.pixels[0] + share * (self.pixels[1] - self.pixels[0])) * 10.0).round() / 10.0
    }
}

/// A box for each engine that has the measure: its quartiles, its range, and a dot at its mean.
pub(super) fn boxes(series: &[Series], measure: &Measure) -> Markup {
    const ROW: f64 = 26.0;
    let samples: Vec<_> = series.iter().filter_map(|series| Some((series.engine, series.sample(measure)?))).collect();
    let values = || samples.iter().flat_map(|(_, sample)| sample).copied();
    let Some(greatest) = values().reduce(f64::max) else { return html! {} };
    let (x, ticks) = Axis::round(values().fold(greatest, f64::min), greatest, [104.0, 420.0]);
    let bottom = ROW * samples.len() as f64;
    html! {
        figure {
            figcaption { (measure.title) }
            svg.plot viewBox={ "0 0 440 " (bottom + 22.0) } role="img" aria-label={ (measure.title) " by engine" } {
                @for tick in ticks {
                    path.grid d={ "M" (x.at(tick)) " 0V" (bottom) } {}
                    text x=(x.at(tick)) y=(bottom + 16.0) text-anchor="middle" { (tick) }
                }
                @for (row, (engine, sample)) in samples.iter().enumerate() {
                    @let y = ROW * (row as f64 + 0.5);
                    @let [least, lower, median, upper, most] = five_numbers(sample).map(|value| x.at(value));
                    text x="94" y=(y + 4.0) text-anchor="end" { (engine) }
                    path.range d={ "M" (least) " " (y) "H" (most) } {}
                    path.box d={ "M" (lower) " " (y - 8.0) "H" (upper) "v16H" (lower) "z" } {}
                    path.median d={ "M" (median) " " (y - 8.0) "v16" } {}
                    circle cx=(x.at(mean(sample))) cy=(y) r="2.5" {}
                }
            }
        }
    }
}

/// A plot for each engine, on shared axes: each run's best fitness, and over all runs the best and the mean fitness.
pub(super) fn curves(series: &[Series]) -> Markup {
    let samples = || series.iter().flat_map(|series| &series.runs).flat_map(|run| &run.history);
    let Some(last) = samples().map(|sample| sample.generation.max(2)).max() else { return html! {} };
    let x = Axis { values: [0.0, (last as f64).ln()], pixels: [34.0, 286.0] };
    let (y, ticks) = Axis::round(samples().map(|sample| sample.mean).fold(1.0, f64::min), 1.0, [150.0, 8.0]);
    let x_of = |generation: usize| x.at((generation as f64).ln());
    let steps = |history: &[Sample]| {
        let mut path = format!("M{} {}", x_of(1), y.at(history[0].best));
        for pair in history.windows(2).filter(|pair| pair[1].best > pair[0].best) {
            let _ = write!(path, "H{}V{}", x_of(pair[1].generation), y.at(pair[1].best));
        }
        format!("{path}H{}", x_of(history[history.len() - 1].generation))
    };
    let average = |series: &Series, of: fn(&Sample) -> f64| {
        let generations = (0..=60).map(|step| (last as f64).powf(f64::from(step) / 60.0).round() as usize);
        let points = generations.map(|generation| {
            let values: Vec<f64> = series.runs.iter().map(|run| of(latest(&run.history, generation))).collect();
            format!("{} {}", x_of(generation), y.at(mean(&values)))
        });
        format!("M{}", points.collect::<Vec<_>>().join("L"))
    };
    html! {
        @for series in series.iter().filter(|series| !series.runs[0].history.is_empty()) {
            figure {
                figcaption { (series.engine) }
                svg.plot viewBox="0 0 300 172" role="img" aria-label={ "Fitness by generation of " (series.engine) } {
                    @for &tick in &ticks {
                        path.grid d={ "M34 " (y.at(tick)) "H286" } {}
                        text x="28" y=(y.at(tick) + 4.0) text-anchor="end" { (tick) }
                    }
                    @for tick in (0..=last.ilog10()).map(|power| 10usize.pow(power)) {
                        path.grid d={ "M" (x_of(tick)) " 8V154" } {}
                        text x=(x_of(tick)) y="168" text-anchor="middle" { (tick) }
                    }
                    @for run in &series.runs { path.run d=(steps(&run.history)) {} }
                    path.mean d=(average(series, |sample| sample.mean)) {}
                    path.best d=(average(series, |sample| sample.best)) {}
                }
            }
        }
    }
}

/// The last sample at or before a generation, so that a run which has ended keeps its fitness.
fn latest(history: &[Sample], generation: usize) -> &Sample {
    &history[history.partition_point(|sample| sample.generation <= generation).saturating_sub(1)]
}
