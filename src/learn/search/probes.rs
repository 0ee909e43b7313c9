//! Probes: models one edit away from an example. A rule that rejects many of them is unlikely to hold by chance.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bases::{Base, redraw};

use crate::ecore::{ClassId, FeatureId};
use crate::generate::{Edit, Editor, Site};
use crate::model::{Checkpoint, Model, ObjectId};
use crate::ocl::{Compiled, Environment, Evaluator, Expr, ExprKind};

/// How often one site is tried at most.
const MOST_ROUNDS: usize = 12;

/// An edit that some rule rejects.
#[derive(Clone, Debug)]
pub struct Probe {
    pub base: u32,
    /// The share of a site that it stands for.
    pub weight: f32,
    pub edit: Edit,
    /// The rules that reject it, ascending.
    pub rejected_by: Vec<u32>,
}

/// A rule, ready to be run after an edit.
pub struct Watcher {
    class: ClassId,
    compiled: Compiled,
    /// The features that it reads, each with whether it reads them of other objects than `self`.
    reads: Vec<(FeatureId, bool)>,
    /// Whether the class of another object than `self` can matter.
    reads_classes: bool,
}

impl Watcher {
    pub fn new(environment: &Environment, class: ClassId, body: &Expr) -> Watcher {
        let all = environment.reads(body);
        let is_opaque = body.descendants().any(|expr| match expr.kind() {
            ExprKind::Property(_, feature) => environment.derivation(*feature).is_some(),
            ExprKind::Defined(..) | ExprKind::Opposite(..) => true,
            _ => false,
        });
        let is_distant = |feature: FeatureId| {
            body.descendants().any(|expr| matches!(expr.kind(), ExprKind::Property(source, read) if *read == feature && *source.kind() != ExprKind::This))
        };
        let tests_classes = body.descendants().any(|expr| matches!(expr.kind(), ExprKind::TypeCall(..)));
        Watcher {
            class,
            compiled: environment.compile(body),
            reads: all.features.iter().map(|&feature| (feature, is_opaque || is_distant(feature))).collect(),
            reads_classes: is_opaque || tests_classes || !all.extents.is_empty(),
        }
    }
}

/// Edits each base again and again, and gives the edits after which a rule fails on an object on which it held.
pub fn run(bases: &mut [Base], editor: &Editor, watchers: &[Watcher], attempts: usize, seed: u64) -> Vec<Probe> {
    let prober = Prober::new(editor, watchers);
    let attempts = attempts / bases.len().max(1);
    let probe = |(index, base): (usize, &mut Base)| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(index as u64);
        prober.probe(base, index as u32, attempts, &mut rng)
    };
    bases.par_iter_mut().enumerate().flat_map_iter(probe).collect()
}

pub struct Prober<'a> {
    editor: &'a Editor,
    watchers: &'a [Watcher],
    /// The rules that read each feature.
    readers: FxHashMap<FeatureId, Vec<(u32, bool)>>,
}

impl<'a> Prober<'a> {
    pub fn new(editor: &'a Editor, watchers: &'a [Watcher]) -> Prober<'a> {
        let mut readers = FxHashMap::<FeatureId, Vec<(u32, bool)>>::default();
        for (watcher, index) in watchers.iter().zip(0..) {
            watcher
                .reads
                .iter()
                .for_each(|&(feature, is_distant)| readers.entry(feature).or_default().push((index, is_distant)));
        }
        Prober { editor, watchers, readers }
    }

    fn probe(&self, base: &mut Base, index: u32, attempts: usize, rng: &mut impl Rng) -> Vec<Probe> {
        let model = &mut base.model;
        let evaluator = Evaluator::new(model);
        let culprits = |watcher: &Watcher| {
            model.instances(watcher.class).filter(|&object| !evaluator.holds(&watcher.compiled, object)).collect()
        };
        let known: Vec<Vec<ObjectId>> = self.watchers.iter().map(culprits).collect();
        drop(evaluator);

        let mut sites: Vec<Site> = base.sites.iter().copied().filter(|&site| self.may_matter(model, site)).collect();
        sites.shuffle(rng);
        let attempts = attempts.min(MOST_ROUNDS * sites.len());
        let weight = sites.len() as f32 / attempts as f32;
        let mut probes = Vec::new();
        for &site in sites.iter().cycle().take(attempts) {
            let checkpoint = model.checkpoint();
            if let Some(edit) = redraw(model, site, self.editor, rng) {
                let rejected_by = self.newly_broken(model, &checkpoint, &known);
                probes.extend((!rejected_by.is_empty()).then_some(Probe { base: index, weight, edit, rejected_by }));
            }
            model.rollback(checkpoint);
        }
        probes
    }

    fn may_matter(&self, model: &Model, site: Site) -> bool {
        let metamodel = model.metamodel();
        match site {
            Site::Value { attribute, .. } => self.readers.contains_key(&attribute),
            Site::Room { reference, .. } => !metamodel[reference].containment,
            Site::Link { .. } => true,
            Site::Object(object) => {
                let class = model.container(object).and_then(|(_, containment)| metamodel[containment].ty.class());
                class.is_some_and(|class| metamodel.concrete_descendants(class).nth(1).is_some())
            }
        }
    }

    /// The rules that fail on an object that is not among their `known` culprits. Only those that read a change are run.
    pub fn newly_broken(&self, model: &Model, since: &Checkpoint, known: &[Vec<ObjectId>]) -> Vec<u32> {
        let mut changes: Vec<_> = model.changes_since(since).collect();
        changes.sort_unstable();
        changes.dedup();
        // Each rule with the one object to run it on, or with none for all objects.
        let mut due: Vec<(u32, Option<ObjectId>)> = Vec::new();
        for (object, feature) in changes {
            let task = |index: u32, is_distant: bool| {
                let applies = || model.exists(object) && model.is_kind_of(object, self.watchers[index as usize].class);
                if is_distant { Some((index, None)) } else { applies().then_some((index, Some(object))) }
            };
            match feature {
                Some(feature) => due.extend(
                    self.readers
                        .get(&feature)
                        .into_iter()
                        .flatten()
                        .filter_map(|&(index, is_distant)| task(index, is_distant)),
                ),
                None => due.extend(
                    self.watchers.iter().zip(0..).filter_map(|(watcher, index)| task(index, watcher.reads_classes)),
                ),
            }
        }
        due.sort_unstable();
        let evaluator = Evaluator::new(model);
        let is_broken = |tasks: &&[(u32, Option<ObjectId>)]| {
            let (watcher, known) = (&self.watchers[tasks[0].0 as usize], &known[tasks[0].0 as usize]);
            let fails = |object: ObjectId| {
                !evaluator.holds(&watcher.compiled, object) && !known.contains(&object) && model.is_own(object)
            };
            match tasks[0].1 {
                None => model.instances(watcher.class).any(fails),
                Some(_) => tasks.iter().filter_map(|task| task.1).any(fails),
            }
        };
        due.chunk_by(|a, b| a.0 == b.0).filter(is_broken).map(|tasks| tasks[0].0).collect()
    }
}
