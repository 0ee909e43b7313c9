//! The results of an experiment as text, CSV and HTML.

mod page;
mod plot;
mod tables;

use std::io::{self, Write};

pub use page::page;
pub use tables::{CSV_FILES, csv_files};

use super::Palette;
use crate::experiment::{Contrast, Measure, Results, Series};
use crate::phrase::counted;

/// The measures that are worth a column in a terminal, each with a short heading.
const COLUMNS: [(&Measure, &str); 8] = [
    (Measure::TRAIN, "train"),
    (Measure::TEST, "test"),
    (Measure::GENERATIONS, "generations"),
    (Measure::RULES, "rules"),
    (Measure::STRICT_PRECISION, "precision"),
    (Measure::STRICT_RECALL, "recall"),
    (Measure::FOUND, "FOU"),
    (Measure::SECONDS, "seconds"),
];

/// For each task, the means of each engine, and the papers' questions with their answers.
pub fn write_text(out: &mut dyn Write, results: &Results, palette: &Palette) -> io::Result<()> {
    let Palette { strong, faint, .. } = *palette;
    let width = |heading: &str| heading.len().max(6) + 2;
    for task in &results.tasks {
        writeln!(out, "{strong}{}{strong:#}: means of {}", task.name, counted(results.plan.runs(), "run"))?;
        let headings: String = COLUMNS.iter().map(|(_, heading)| format!("{heading:>0$}", width(heading))).collect();
        writeln!(out, "  {faint}{:13}{headings}{faint:#}", "engine")?;
        for series in &task.series {
            let cell = |&(measure, heading): &(_, &str)| format!("{:>1$}", mean(series, measure), width(heading));
            writeln!(out, "  {:13}{}", series.engine, COLUMNS.iter().map(cell).collect::<String>())?;
        }
        for contrast in task.contrasts.iter().filter(|contrast| contrast.is_significant()) {
            let Contrast { question: Some(question), engines: [a, b], measure, .. } = contrast else { continue };
            let (title, p) = (measure.title.to_lowercase(), p_value(contrast.adjusted_p));
            let [ours, theirs] = contrast.means.map(|mean| figure(Some(mean), measure.places));
            let d = figure(contrast.effect, 2);
            writeln!(
                out,
                "  {question:3} {a} against {b}: {title} {ours} against {theirs} {faint}(p {p}, d {d}){faint:#}"
            )?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn mean(series: &Series, measure: &Measure) -> String {
    figure(series.mean(measure), measure.places)
}

fn figure(value: Option<f64>, places: usize) -> String {
    value.map_or_else(|| "-".into(), |value| format!("{value:.places$}"))
}

fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".into() } else { format!("{p:.3}") }
}
