//! The search for a model that meets the multiplicities, keeps some rules and breaks others.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;

use super::blueprint::{Blueprint, Obstacle, Veto};
use super::build::Builder;
use super::constraint::Constraint;
use super::facets::safe_values;
use super::plain::{self, Limits};
use super::search::Search;
use super::{Editor, Pool, shrink};
use crate::ecore::{ClassId, FeatureId, Metamodel, Scalar};
use crate::model::Model;
use crate::ocl::Environment;
use crate::rules::Rule;
use crate::validate;

/// The steps of the first try. Each further try gets half as many again, so hard goals get long runs.
const FIRST_TRY: usize = 150;
/// How long a random walk is, in steps for each object.
const STEPS_PER_OBJECT: usize = 10;
/// Larger models are not started from, because each step would take long.
const LARGEST_START: usize = 400;

/// A root that requires more objects than this is taken for a runaway.
const LARGEST_BARE: usize = 1000;

/// What a model must do.
#[derive(Clone, Debug, Default)]
pub struct Goal<'a> {
    /// Every object meets each of these.
    pub keeps: Vec<&'a Constraint>,
    /// Some object breaks each of these.
    pub breaks: Vec<&'a Constraint>,
}

impl Goal<'_> {
    /// Whether `model` does it.
    pub fn is_met_by(&self, model: &Model) -> bool {
        self.breaks.iter().all(|constraint| constraint.is_broken_by(model))
            && self.keeps.iter().all(|constraint| constraint.is_kept_by(model))
    }
}

/// Finds models of one metamodel. It has a budget of steps, so its `None` means "none found", never "none exists".
#[derive(Clone, Debug)]
pub struct Finder {
    metamodel: Arc<Metamodel>,
    pub(super) editor: Editor,
    pub(super) blueprint: Blueprint,
    /// For the attributes whose type has facets.
    pub(super) safe_values: FxHashMap<FeatureId, Vec<Scalar>>,
    /// The features whose change may repeat an id or a key.
    pub(super) keyed: FixedBitSet,
    /// By class: how often it is drawn.
    weights: Vec<f64>,
}

/// One of the independent streams of random numbers of a seed. With a stream for each job, threads change nothing.
pub fn random_stream(seed: u64, stream: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(stream);
    rng
}

impl Finder {
    /// A finder whose models take their roots, values and mix of classes from `examples`, of which there may be none.
    pub fn new(metamodel: Arc<Metamodel>, examples: &[&Model]) -> Finder {
        let editor = Editor::new(metamodel.clone(), Pool::new(examples.iter().copied()));
        Finder::sparing(metamodel, editor, examples, &|_| None)
    }

    /// As [`new`](Finder::new), for models that EMF validates without generated code. It leaves out each class whose
    /// objects EMF would reject, unless an example or a rule needs the class, and leaves unset each feature for which
    /// it has no value that EMF accepts.
    pub fn for_plain_emf(environment: &Environment, examples: &[&Model], rules: &[Rule]) -> Finder {
        let metamodel = environment.metamodel();
        let veto = |class: ClassId| {
            plain::obstacle(environment, class).filter(|_| examples.iter().all(|model| model.extent(class).is_empty()))
        };
        let pool = Pool::new(examples.iter().copied());
        let limits = Limits::new(environment, &pool, rules);
        let editor = Editor::new(metamodel.clone(), pool).within(limits);
        let finder = Finder::sparing(metamodel.clone(), editor, examples, &veto);
        let has_objects = |context| finder.classes().iter().any(|&class| metamodel.conforms(class, context));
        let will_do = rules.iter().all(|rule| has_objects(rule.context));
        if will_do { finder } else { Finder::sparing(metamodel.clone(), finder.editor, examples, &|_| None) }
    }

    /// As [`new`](Finder::new), for models that look as their authors would write them. It leaves out the objects that
    /// could only be further roots, unless the examples have such roots, a required link leads to one, or the metamodel
    /// has no class to contain most others.
    pub fn with_one_root(metamodel: Arc<Metamodel>, examples: &[&Model]) -> Finder {
        let mut finder = Finder::new(metamodel, examples);
        finder.blueprint.keep_to_one_root(&finder.metamodel, examples);
        finder
    }

    fn sparing(metamodel: Arc<Metamodel>, editor: Editor, examples: &[&Model], veto: Veto) -> Finder {
        let blueprint = Blueprint::new(&metamodel, &editor, examples, veto);
        let instances = |class| editor.pool().instances(class) as f64;
        let mean = metamodel.classes().map(instances).sum::<f64>() / blueprint.classes.len().max(1) as f64;
        let weights = metamodel.classes().map(|class| (1.0 + mean / 4.0 + instances(class)).sqrt()).collect();
        let safe_values = metamodel.features().filter_map(|id| Some((id, safe_values(&metamodel, id)?))).collect();
        let mut keyed = FixedBitSet::with_capacity(metamodel.features().len());
        for feature in metamodel.features() {
            let keys = validate::keys(&metamodel, feature);
            keyed.extend((metamodel[feature].is_id || !keys.is_empty()).then_some(feature.index()));
            keyed.extend(keys.iter().map(|key| key.index()));
        }
        Finder { metamodel, editor, blueprint, safe_values, keyed, weights }
    }

    /// The metamodel.
    pub fn metamodel(&self) -> &Metamodel {
        &self.metamodel
    }

    /// Whether it leaves out further roots, as [`with_one_root`](Finder::with_one_root) does where it can.
    pub fn has_one_root(&self) -> bool {
        self.blueprint.has_one_root
    }

    /// The classes of which it can make objects.
    pub fn classes(&self) -> &[ClassId] {
        &self.blueprint.classes
    }

    /// The concrete classes of which it cannot, and why.
    pub fn obstacles(&self) -> &[(ClassId, Obstacle)] {
        &self.blueprint.obstacles
    }

    /// Whether it can change `feature`.
    pub fn can_set(&self, feature: FeatureId) -> bool {
        self.editor.is_settable(feature)
    }

    /// Seeks a model that meets `goal`, in about `steps` steps. Its tries start in turn from copies of `starts`, which
    /// must meet the multiplicities, and from a bare root.
    pub fn find(&self, goal: &Goal, starts: &[&Model], steps: usize, rng: &mut ChaCha8Rng) -> Option<Model> {
        let starts: Vec<_> = starts.iter().filter(|model| model.object_count() <= LARGEST_START).collect();
        let (mut left, mut length) = (steps, FIRST_TRY);
        for round in 0.. {
            let start = starts.choose(rng).filter(|_| round % 3 != 2);
            if let Some(mut model) = start.map(|&&model| model.clone()).or_else(|| self.bare(rng)) {
                let (mut search, steps) = (Search::new(self, goal, &mut model, rng), length.min(left));
                let careful = if start.is_some() { steps / 2 } else { 0 };
                if search.approach(careful) || search.settle(steps - careful) {
                    return Some(model);
                }
            }
            left = left.checked_sub(length + 1)?;
            length += if round % 2 == 1 { length / 2 } else { 0 };
        }
        None
    }

    /// Edits `model` until it meets `goal`. If `steps` steps do not get there, it is left as it was.
    pub fn reach(&self, goal: &Goal, model: &mut Model, steps: usize, rng: &mut ChaCha8Rng) -> bool {
        model.attempt(|model, _| Search::new(self, goal, model, rng).settle(steps))
    }

    /// Turns a model that meets `goal` into a random one of about `size` objects that still does.
    pub fn vary(&self, goal: &Goal, model: &mut Model, size: usize, rng: &mut ChaCha8Rng) {
        let steps = STEPS_PER_OBJECT * size;
        let steps = rng.random_range(steps * 2 / 3..=steps * 4 / 3);
        Search::new(self, goal, model, rng).vary(size, steps);
    }

    /// Makes a model that meets `goal` as small as it can, and keeps it so.
    pub fn minimise(&self, goal: &Goal, model: &mut Model, rng: &mut ChaCha8Rng) {
        shrink(model, |model| goal.is_met_by(model));
        let rounds = 4 * model.object_count().min(40);
        Search::new(self, goal, model, rng).tighten(rounds);
        shrink(model, |model| goal.is_met_by(model));
    }

    /// Removes or changes about half of a model that meets `goal`, and keeps it so.
    pub fn wear_down(&self, goal: &Goal, model: &mut Model, rng: &mut ChaCha8Rng) {
        Search::new(self, goal, model, rng).wear_down();
    }

    /// A root with what it requires.
    pub(super) fn bare(&self, rng: &mut ChaCha8Rng) -> Option<Model> {
        let &(class, _) = self.blueprint.roots.choose_weighted(rng, |&(_, weight)| weight).ok()?;
        let mut model = Model::new(self.metamodel.clone(), "model.xmi");
        Builder::edit(self, &mut model, rng, LARGEST_BARE, |builder| builder.create(class))?;
        validate::structure(&model).is_empty().then_some(model)
    }

    pub(super) fn weight(&self, class: ClassId) -> f64 {
        self.weights[class.index()]
    }

    pub(super) fn draw_class(&self, classes: &[ClassId], rng: &mut ChaCha8Rng) -> Option<ClassId> {
        classes.choose_weighted(rng, |&class| self.weight(class)).ok().copied()
    }
}
