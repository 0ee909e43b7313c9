//! The runs of an experiment, grouped, and the tests between its engines.

use super::statistics::{self, Test};
use super::{Measure, Plan, Preset, Record};
use crate::learn::Engine;

/// The level at which a test is significant, in both papers.
pub const SIGNIFICANCE: f64 = 0.05;

/// The pairs of engines that the papers compare, with the research question that each answers.
const QUESTIONS: [(&str, Engine, Engine); 9] = [
    ("Q1", Engine::Faunes, Engine::FaunesRandom),
    ("RQ0", Engine::SsdObj, Engine::Random),
    ("RQ1", Engine::RgdObj, Engine::Nsga2),
    ("RQ1", Engine::RgdCd, Engine::Nsga2),
    ("RQ1", Engine::SgdObj, Engine::Nsga2),
    ("RQ1", Engine::SgdCd, Engine::Nsga2),
    ("RQ2", Engine::SsdObj, Engine::Nsga2),
    ("RQ2", Engine::SsdCd, Engine::Nsga2),
    ("RQ3", Engine::SsdCd, Engine::SsdObj),
];

/// The runs of one engine on one task, by seed. There is at least one.
#[derive(Clone, Debug)]
pub struct Series {
    /// The engine.
    pub engine: Engine,
    /// Its runs.
    pub runs: Vec<Record>,
}

impl Series {
    /// The values of a measure, if the runs have it.
    pub fn sample(&self, measure: &Measure) -> Option<Vec<f64>> {
        self.runs.iter().map(measure.of).collect()
    }

    /// The mean of a measure, if the runs have it.
    pub fn mean(&self, measure: &Measure) -> Option<f64> {
        self.sample(measure).map(|sample| statistics::mean(&sample))
    }

    /// The run that a user would take, who sees no test set: the most accurate, then the fittest, then the smallest.
    pub fn best(&self) -> &Record {
        let fitness = |run| (Measure::FITNESS.of)(run).unwrap_or_default();
        let best = self.runs.iter().min_by(|a, b| {
            b.train.right.cmp(&a.train.right).then(fitness(b).total_cmp(&fitness(a))).then(a.nodes.cmp(&b.nodes))
        });
        best.expect("a series has a run")
    }
}

/// All runs on one task, and the tests between its engines.
#[derive(Clone, Debug)]
pub struct TaskResults {
    /// The task's name.
    pub name: String,
    /// The runs of each engine.
    pub series: Vec<Series>,
    /// The tests.
    pub contrasts: Vec<Contrast>,
}

/// A test of whether two engines differ in a measure.
#[derive(Clone, Debug)]
pub struct Contrast {
    /// The paper's name for the question, if it asks this one.
    pub question: Option<&'static str>,
    /// The engine that is tested, and the one that it is compared with.
    pub engines: [Engine; 2],
    /// What is compared.
    pub measure: &'static Measure,
    /// The mean of each.
    pub means: [f64; 2],
    /// The p-value of each in the Kolmogorov-Smirnov test of normality. A constant sample has none.
    pub normality: [Option<f64>; 2],
    /// `t` or `Mann-Whitney`.
    pub method: &'static str,
    /// Its statistic and p-value.
    pub test: Test,
    /// The p-value after the Benjamini-Hochberg correction over all tests of the experiment.
    pub adjusted_p: f64,
    /// Cohen's d, which is positive if the first mean is the greater.
    pub effect: Option<f64>,
}

impl Contrast {
    fn new(question: Option<&'static str>, pair: [&Series; 2], measure: &'static Measure, plan: &Plan) -> Option<Self> {
        let (a, b) = (pair[0].sample(measure)?, pair[1].sample(measure)?);
        let normality = [&a, &b].map(|sample| statistics::kolmogorov_smirnov(sample).map(|test| test.p));
        // Faunes et al. take the t-test for normal samples; Batot and Sahraoui always take Mann-Whitney.
        let is_normal = plan.preset != Some(Preset::Batot) && normality.iter().all(|&p| p >= Some(SIGNIFICANCE));
        let (method, test) = match statistics::t_test(&a, &b).filter(|_| is_normal) {
            Some(test) => ("t", test),
            None => ("Mann-Whitney", statistics::mann_whitney(&a, &b)),
        };
        let (engines, means) = (pair.map(|series| series.engine), [statistics::mean(&a), statistics::mean(&b)]);
        let effect = statistics::cohens_d(&a, &b);
        Some(Contrast { question, engines, measure, means, normality, method, test, adjusted_p: test.p, effect })
    }

    /// Whether the difference is significant after the correction.
    pub fn is_significant(&self) -> bool {
        self.adjusted_p < SIGNIFICANCE
    }
}

/// Fills in the tests of every task. A preset has its paper's questions and `search` against each engine; any other
/// plan has every pair.
pub(super) fn add_contrasts(tasks: &mut [TaskResults], plan: &Plan) {
    for task in tasks.iter_mut().filter(|_| plan.runs() > 1) {
        let pairs = task.series.iter().enumerate().flat_map(|(i, a)| task.series[..i].iter().map(move |b| [a, b]));
        let mut pairs: Vec<_> = pairs.filter_map(|pair| question(pair, plan)).collect();
        pairs.sort_by_key(|(question, _)| (question.is_none(), *question));
        for (question, pair) in pairs {
            let measures = [Measure::TRAIN, Measure::TEST, Measure::GENERATIONS];
            task.contrasts
                .extend(measures.into_iter().filter_map(|measure| Contrast::new(question, pair, measure, plan)));
        }
    }
    let p_values: Vec<f64> = tasks.iter().flat_map(|task| &task.contrasts).map(|contrast| contrast.test.p).collect();
    let contrasts = tasks.iter_mut().flat_map(|task| &mut task.contrasts);
    contrasts.zip(statistics::benjamini_hochberg(&p_values)).for_each(|(contrast, p)| contrast.adjusted_p = p);
}

/// If the pair is to be tested: the question that it answers, and the pair with its baseline last.
fn question<'a>([a, b]: [&'a Series; 2], plan: &Plan) -> Option<(Option<&'static str>, [&'a Series; 2])> {
    let asked = |pair: [&'a Series; 2]| {
        let question = QUESTIONS.iter().find(|&&(_, a, b)| [a, b] == pair.map(|series| series.engine))?;
        Some((Some(question.0), pair))
    };
    let is_wanted = plan.preset.is_none() || a.engine == Engine::Search || b.engine == Engine::Search;
    asked([a, b]).or_else(|| asked([b, a])).or(is_wanted.then_some((None, [a, b])))
}
