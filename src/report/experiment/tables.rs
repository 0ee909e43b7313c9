//! The CSV files of an experiment.

use crate::experiment::statistics::{deviation, five_numbers, mean};
use crate::experiment::{Measure, Record, Results, Series};
use crate::report::spreadsheet;

/// The runs, their rules, their fitness by generation, a summary, and the tests.
pub const CSV_FILES: [&str; 5] = ["runs.csv", "rules.csv", "fitness.csv", "summary.csv", "tests.csv"];

/// The content of each of the [`CSV_FILES`].
pub fn csv_files(results: &Results) -> [Vec<u8>; 5] {
    let series = || results.tasks.iter().flat_map(|task| task.series.iter().map(move |series| (&task.name, series)));
    let runs = || series().flat_map(|(_, series)| &series.runs);
    let measures = Measure::ALL.iter().map(|measure| measure.name).collect::<Vec<_>>().join(",");
    let of_run = |run| row(run, Measure::ALL.iter().map(|measure| number((measure.of)(run))));
    let rules = runs().flat_map(|run| run.rules.iter().map(move |rule| row(run, [rule.clone()])));
    let history = runs().flat_map(|run| {
        run.history.iter().map(move |at| row(run, [at.generation as f64, at.best, at.mean].map(|x| x.to_string())))
    });
    let summary =
        series().flat_map(|(task, series)| Measure::ALL.iter().filter_map(|measure| summary(task, series, measure)));
    [
        table(&format!("task,engine,seed,{measures}"), runs().map(of_run)),
        table("task,engine,seed,rule", rules),
        table("task,engine,seed,generation,best,mean", history),
        table("task,engine,measure,runs,mean,deviation,min,q1,median,q3,max", summary),
        tests(results),
    ]
}

fn row(run: &Record, cells: impl IntoIterator<Item = String>) -> Vec<String> {
    [run.task.clone(), run.engine.to_string(), run.seed.to_string()].into_iter().chain(cells).collect()
}

fn summary(task: &str, series: &Series, measure: &Measure) -> Option<Vec<String>> {
    let sample = series.sample(measure)?;
    let figures = [sample.len() as f64, mean(&sample), deviation(&sample)].into_iter().chain(five_numbers(&sample));
    let names = [task.into(), series.engine.to_string(), measure.name.into()];
    Some(names.into_iter().chain(figures.map(|figure| figure.to_string())).collect())
}

fn tests(results: &Results) -> Vec<u8> {
    let contrasts = results.tasks.iter().flat_map(|task| task.contrasts.iter().map(move |contrast| (task, contrast)));
    let rows = contrasts.map(|(task, it)| {
        let [engine, baseline] = it.engines.map(|engine| engine.to_string());
        let names = [&task.name, it.question.unwrap_or_default(), &engine, &baseline, it.measure.name, it.method];
        let tested = [it.test.statistic, it.test.p, it.adjusted_p].map(Some);
        let figures = it.means.map(Some).into_iter().chain(it.normality).chain(tested).chain([it.effect]);
        names.into_iter().map(String::from).chain(figures.map(number)).collect()
    });
    let heading = "task,question,engine,baseline,measure,test,mean,baseline_mean,ks_p,baseline_ks_p,statistic,p,adjusted_p,cohens_d";
    table(heading, rows)
}

fn number(value: Option<f64>) -> String {
    match value {
        Some(value) if value != 0.0 && value.abs() < 1e-5 => format!("{value:e}"),
        Some(value) => value.to_string(),
        None => String::new(),
    }
}

fn table(heading: &str, rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [heading.split(',').map(String::from).collect()].into_iter().chain(rows) {
        writer.write_record(row.iter().map(|cell| spreadsheet::as_text(cell))).expect("rows are of one length");
    }
    writer.into_inner().expect("memory takes any write")
}
