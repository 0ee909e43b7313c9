//! The fast paths of the search against plain ones.

use std::path::{Path, PathBuf};

use super::class_search::Rows;
use super::grammar::{Literal, Setting};
use super::probes::Watcher;
use super::score::weights::Weights;
use super::term::Clause;
use super::*;
use crate::ecore::ClassId;
use crate::generate::{Editor, Pool};
use crate::learn::Verdicts;
use crate::model::Model;
use crate::ocl::{Environment, Evaluator};
use crate::project::{Example, Label};
use crate::xmi::Loader;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// The typed examples of a development task, and scrambled copies of them.
struct Task {
    environment: Environment,
    models: Vec<Model>,
    valid: usize,
    examples: usize,
}

fn files(folder: PathBuf) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn task(name: &str) -> Task {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/tasks/development").join(name);
    let mut loader = Loader::new();
    loader.load_metamodel(folder.join(format!("{name}.ecore"))).unwrap();
    let (valid, invalid) = (files(folder.join("twins/valid")), files(folder.join("twins/invalid")));
    let loaded = loader.load_models(&[&valid[..], &invalid[..4]].concat());
    let mut models: Vec<Model> = loaded.into_iter().map(|loaded| loaded.unwrap().model).collect();
    let (examples, editor) = (models.len(), Editor::new(loader.metamodel().clone(), Pool::new(&models)));
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for example in 0..examples {
        let base =
            bases::Base { sites: editor.sites(&models[example]), model: models[example].clone(), example, weight: 1.0 };
        models.push(bases::scramble(&base, &editor, &mut rng));
    }
    Task { environment: Environment::new(loader.metamodel().clone()), models, valid: valid.len(), examples }
}

impl Task {
    /// Calls `check` with the literals of each class, and the example of each valid row.
    fn for_each_class(&self, check: impl Fn(&Vocabulary, ClassId, &[Literal], &[u32]) + Sync) {
        let (metamodel, models) = (self.environment.metamodel(), self.models.iter().collect::<Vec<_>>());
        let vocabulary = Vocabulary::new(metamodel, &models[..self.valid], &models[self.valid..self.examples]);

        let setting = Setting {
            vocabulary: &vocabulary,
            is_deliberate: true,
            test_limit: 14.0,
            column_limit: usize::MAX,
            table_limit: usize::MAX,
            cut_short: false.into(),
        };
        vocabulary.contexts().into_par_iter().for_each(|class| {
            let rows = Rows::new(&models, class);
            let literals =
                grammar::literals(&setting, &rows.table, class, rows.before(self.valid), rows.before(self.examples));
            check(&vocabulary, class, &literals, &rows.sources[..rows.before(self.valid)]);
        });
    }
}

#[test]
fn columns_agree_with_the_evaluator_on_the_printed_text() {
    for task in ["curriculum", "drone", "league", "pipeline", "survey"].map(task) {
        let verdicts = Verdicts::new(&task.environment, &task.models.iter().collect::<Vec<_>>());
        task.for_each_class(|vocabulary, class, literals, _| {
            // Each test is tried as a claim and as a condition.
            for index in (0..literals.len()).step_by(literals.len().div_ceil(300).max(1)) {
                let other = (index * 7 + 3) % literals.len();
                for parts in [&[index as u32][..], &[other as u32, index as u32]] {
                    let clause = Clause { class, tests: class_search::tests(literals, parts) };
                    let text = task.environment.print(class, &wording::word(vocabulary, &clause));
                    let truths = verdicts.truth(class, &task.environment.parse(class, &text).expect(&text));
                    assert_eq!(truths.fails, clauses::failures(literals, parts), "{text}");
                    assert!((&truths.holds | &truths.fails).is_full(), "a guard is missing in {text}");
                }
            }
        });
    }
}

#[test]
fn enumeration_finds_every_cheap_pair_that_the_valid_examples_meet() {
    task("league").for_each_class(|_, _, literals, examples| {
        let found = clauses::enumerate(literals, examples, 0, 20.0);
        let failures: Vec<_> = found.iter().map(|clause| clauses::failures(literals, &clause.parts)).collect();
        let holds = |fails: &fixedbitset::FixedBitSet| !fails.contains_any_in_range(..examples.len());
        assert!(failures.iter().all(holds));
        let cheap: Vec<_> = literals
            .iter()
            .filter(|literal| literal.claim.max(literal.condition) < 6.0 && !holds(&literal.fails))
            .collect();
        for (claim, condition) in cheap.iter().flat_map(|claim| cheap.iter().map(move |condition| (claim, condition))) {
            let fails = &claim.fails & &condition.fails;
            assert!(
                !holds(&fails) || fails.is_clear() || failures.contains(&fails),
                "{:?} or {:?}",
                claim.test,
                condition.test
            );
        }
    });
}

#[test]
fn probes_run_only_the_rules_that_read_a_change_and_miss_none() {
    let task = task("drone");
    let rules = std::sync::Mutex::new(Vec::new());
    task.for_each_class(|vocabulary, class, literals, examples| {
        let found = clauses::enumerate(literals, examples, 0, 20.0);
        let clauses = found
            .iter()
            .step_by(found.len().div_ceil(25).max(1))
            .map(|found| Clause { class, tests: class_search::tests(literals, &found.parts) });
        rules.lock().unwrap().extend(clauses.map(|clause| (class, wording::word(vocabulary, &clause))));
    });
    let rules = rules.into_inner().unwrap();
    let watchers: Vec<_> = rules.iter().map(|(class, body)| Watcher::new(&task.environment, *class, body)).collect();
    let compiled: Vec<_> = rules.iter().map(|(class, body)| (*class, task.environment.compile(body))).collect();
    let editor = Editor::new(task.environment.metamodel().clone(), Pool::new(&task.models));
    let (prober, known) = (probes::Prober::new(&editor, &watchers), vec![Vec::new(); watchers.len()]);
    let (mut model, mut rng, mut rejected) = (task.models[0].clone(), ChaCha8Rng::seed_from_u64(2), 0);
    for site in editor.sites(&model) {
        for &edit in site.edits(task.environment.metamodel()) {
            let checkpoint = model.checkpoint();
            editor.apply(&mut model, site, edit, &mut rng);
            let evaluator = Evaluator::new(&model);
            let is_broken =
                |(class, rule): &(ClassId, _)| model.instances(*class).any(|object| !evaluator.holds(rule, object));
            let broken: Vec<u32> =
                compiled.iter().zip(0..).filter(|(rule, _)| is_broken(rule)).map(|(_, index)| index).collect();
            assert_eq!(prober.newly_broken(&model, &checkpoint, &known), broken, "{edit:?} at {site:?}");
            rejected += broken.len();
            drop(evaluator);
            model.rollback(checkpoint);
        }
    }
    assert!(rejected > 50);
}

#[test]
fn the_running_score_is_the_weighted_sum_of_the_traits() {
    let task = task("survey");
    let example = |(index, model): (usize, &Model)| Example {
        path: model.path().to_owned(),
        label: if index < task.valid { Label::Valid } else { Label::Invalid },
        model: model.clone(),
    };
    let examples: Vec<Example> = task.models[..task.examples].iter().enumerate().map(example).collect();
    let problem = Problem { environment: &task.environment, examples: &examples, background: &[], taken_names: &[] };
    choose(&problem, &Survey::new(&problem), &Options::default(), |vocabulary, chosen, _| {
        // With these, no worth is held at its floor.
        let weights = Weights(std::array::from_fn(|index| 0.5 + (index % 7) as f32 / 4.0));
        let score = Score::new(vocabulary, chosen.score.evidence, &weights);
        let (mut choice, mut rng) = (Choice::empty(&score, 2.0), ChaCha8Rng::seed_from_u64(3));
        for _ in 0..200 {
            let rule = rng.random_range(0..score.candidates.len().min(60));
            if choice.rules.contains(&rule) {
                choice.remove(rule)
            } else {
                choice.add(rule)
            }
            let plain = weights.total(&score.traits(&choice));
            assert!((choice.exact_total() - plain).abs() < 0.1, "{} is not {plain}", choice.exact_total());
        }
    });
}
