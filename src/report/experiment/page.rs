//! The HTML page of an experiment: for each task, the papers' tables and plots.

use maud::{Markup, html};
use serde_json::{Value, json};

use super::{figure, mean, p_value, plot};
use crate::experiment::{Contrast, Measure, Preset, Results, SIGNIFICANCE, Series, TaskResults};
use crate::learn::Parameters;
use crate::phrase::counted;
use crate::report::html;

/// The first of the measures are about the run, and the rest about the match with the oracle.
const RUN_MEASURES: usize = 8;

/// The whole page.
pub fn page(results: &Results) -> String {
    let Results { plan, tasks, .. } = results;
    let title = match plan.preset {
        Some(Preset::Faunes) => "The experiment of Faunes et al. (2013)",
        Some(Preset::Batot) => "The experiment of Batot and Sahraoui (2022)",
        None => "Experiment",
    };
    let (engines, seeds) = (counted(plan.engines.len(), "engine"), counted(plan.runs(), "run"));
    let body = html! {
        p {
            (engines) " on " (counted(tasks.len(), "task")) ", with " (seeds) " of each from seed " (plan.seeds.start) ". "
            @match changed(&plan.parameters).as_slice() {
                [] => "Each paper's engines have its parameters.",
                flags => { "The papers' parameters were changed by " code { (flags.join(" ")) } "." },
            }
        }
        p.muted {
            "Accuracy is the share of examples that a rule set classifies rightly. FOU counts the rules that mean the "
            "same as one of the oracle's, SUB those that are stronger or weaker than one, INC the others, and MIS the "
            "oracle's rules that were missed. The CSV files beside this page have every run."
        }
        nav { @for (index, task) in tasks.iter().enumerate() { a href={ "#task-" (index) } { (task.name) } " " } }
        @for (index, task) in tasks.iter().enumerate() {
            h2 id={ "task-" (index) } { (task.name) }
            (section(task))
        }
    };
    html::page(title, body)
}

/// The flags that give these parameters.
fn changed(parameters: &Parameters) -> Vec<String> {
    let flag = |(name, value): (&String, &Value)| match value {
        Value::Null => None,
        Value::Object(range) => Some(format!("--{name} {}..{}", range["start"], range["end"])),
        number => Some(format!("--{name} {number}")),
    };
    json!(parameters).as_object().into_iter().flatten().filter_map(flag).collect()
}

fn section(task: &TaskResults) -> Markup {
    let (of_runs, of_matches) = Measure::ALL.split_at(RUN_MEASURES);
    let run = &task.series[0].runs[0];
    html! {
        p.muted {
            (run.train.of) " training examples"
            @if let Some(test) = run.test { " and " (test.of) " test examples" } "."
        }
        section.card {
            h3 { "Means" }
            (table(&task.series, of_runs, mean))
            p.muted { "A box spans the quartiles and its line the range. The bar is the median, and the dot the mean." }
            div.plots {
                (plot::boxes(&task.series, if run.test.is_some() { Measure::TEST } else { Measure::TRAIN }))
                (plot::boxes(&task.series, Measure::GENERATIONS))
            }
        }
        @if task.series.iter().any(|series| !series.runs[0].history.is_empty()) {
            section.card {
                h3 { "Fitness by generation" }
                p.muted {
                    "A thin line is the best fitness of one run, and the thick line their average. The dashed line is "
                    "the population's mean fitness, averaged over the runs. A run that has ended keeps its last values."
                }
                div.plots.small { (plot::curves(&task.series)) }
            }
        }
        @if !task.contrasts.is_empty() { (tests(&task.contrasts)) }
        @if run.scores.is_some() {
            section.card {
                h3 { "Match with the oracle" }
                p.muted { "The most accurate run of each engine on the training set, and in brackets the mean of its runs." }
                (table(&task.series, of_matches, best_and_mean))
            }
        }
        section.card {
            h3 { "The rules of each engine's best run" }
            @for series in &task.series {
                details { summary { (series.engine) ", seed " (series.best().seed) } pre { (series.best().rules.join("\n")) } }
            }
        }
    }
}

fn best_and_mean(series: &Series, measure: &Measure) -> String {
    let places = if measure.places > 1 { measure.places } else { 0 };
    format!("{} ({})", figure((measure.of)(series.best()), places), mean(series, measure))
}

fn table(series: &[Series], measures: &[&Measure], cell: fn(&Series, &Measure) -> String) -> Markup {
    html! {
        div.scroll { table.dense {
            thead { tr { th { "Engine" } @for measure in measures { th.number { (measure.title) } } } }
            tbody {
                @for series in series {
                    tr { td { (series.engine) } @for measure in measures { td.number { (cell(series, measure)) } } }
                }
            }
        } }
    }
}

fn tests(contrasts: &[Contrast]) -> Markup {
    html! {
        section.card {
            h3 { "Tests" }
            p.muted {
                "Two-sided, and corrected by Benjamini and Hochberg's method over all tests on this page. A difference "
                "in bold is significant at " (SIGNIFICANCE) ". KS is each sample's p-value for normality."
            }
            div.scroll { table.dense {
                thead { tr {
                    @for heading in ["Question", "Engine", "Baseline", "Measure", "Test"] { th { (heading) } }
                    @for heading in ["Mean", "Baseline's mean", "KS", "Corrected p", "Cohen's d"] { th.number { (heading) } }
                } }
                tbody { @for contrast in contrasts { (test(contrast)) } }
            } }
        }
    }
}

fn test(contrast: &Contrast) -> Markup {
    let Contrast { question, engines, measure, means, normality, method, .. } = contrast;
    let is_better = (means[0] > means[1]) != (*measure == Measure::GENERATIONS);
    html! {
        tr {
            td { (question.unwrap_or_default()) } td { (engines[0]) } td { (engines[1]) }
            td { (measure.title) } td { (method) }
            td.number {
                @let mean = figure(Some(means[0]), measure.places);
                @if contrast.is_significant() { b.good[is_better].bad[!is_better] { (mean) } } @else { (mean) }
            }
            td.number { (figure(Some(means[1]), measure.places)) }
            td.number { (normality.map(|p| figure(p, 2)).join(" / ")) }
            td.number { (p_value(contrast.adjusted_p)) }
            td.number { (figure(contrast.effect, 2)) }
        }
    }
}
