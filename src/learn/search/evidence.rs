//! Gathering what the score needs to know: the candidates, and the examples and probes that each rejects.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::candidate::Candidate;
use super::probes::{self, Probe, Watcher};
use super::score::weights::doublings;
use super::score::{own_traits, variety};
use super::shortlist::{Shortlist, shortlist};
use super::vocabulary::Vocabulary;
use super::{bases, wording};
use crate::ecore::ClassId;
use crate::generate::{Editor, Pool};
use crate::learn::conclude::Survey;
use crate::learn::{Options, Problem};
use crate::model::Model;
use crate::project::Label;

/// How many edits are tried: with no invalid example, with few, and with so many that little rests on the edits.
const ATTEMPTS_ALONE: usize = 12_000;
const ATTEMPTS: usize = 7000;
const ATTEMPTS_WHEN_WITNESSED: usize = 2500;
const MANY_INVALID: usize = 15;
/// A large corpus or metamodel gets that many again for each so many bases or candidates.
const BASES_A_ROUND: usize = 64;
const CANDIDATES_A_ROUND: usize = 600;

/// The examples that the search works on: the valid ones, then the invalid ones that still need a reason.
pub struct Sample<'a> {
    pub models: Vec<&'a Model>,
    pub valid: usize,
    pub families: Vec<Family>,
    /// How many may be misfiled.
    pub tolerance: usize,
}

/// An example's near-copies, itself included.
#[derive(Clone, Copy, Debug)]
pub struct Family {
    pub id: usize,
    pub size: usize,
    /// How many of them are valid.
    pub valid: usize,
}

impl Family {
    pub fn has_copies(&self) -> bool {
        self.size > 1
    }

    /// Whether it is a set of invalid examples that were cut from one valid model, which is not among them.
    pub fn hides_source(&self) -> bool {
        self.valid == 0 && self.size >= 4
    }
}

fn share_of_copies(families: &[Family]) -> f32 {
    families.iter().filter(|family| family.has_copies()).count() as f32 / families.len().max(1) as f32
}

/// What a probed model stands for.
#[derive(Clone, Copy)]
pub struct Standing {
    pub example: usize,
    /// How many examples.
    pub weight: f32,
    pub sites: usize,
}

/// An example is named by its index in the [`Sample`].
pub struct Evidence {
    pub candidates: Vec<Candidate>,
    /// Those that an existing rule rejects name an index beyond the candidates.
    pub probes: Vec<Probe>,
    pub bases: Vec<Standing>,
    pub valid: usize,
    pub families: Vec<Family>,
    pub tolerance: usize,
    /// How easily an example is rejected by chance, and how many features have rare values, in doublings.
    pub flukes: f32,
    pub rare_values: f32,
    /// See [`variety`].
    pub variety: f32,
    pub cut_short: Vec<ClassId>,
}

impl<'a> Sample<'a> {
    pub fn new(problem: &Problem<'a>, survey: &Survey, tolerance: usize) -> Sample<'a> {
        let is_open = |&(example, _): &(usize, _)| {
            survey.already_explained.binary_search_by_key(&example, |known| known.example).is_err()
        };
        let valid = problem.labelled(Label::Valid).count();
        let (examples, models): (Vec<usize>, _) =
            problem.labelled(Label::Valid).chain(problem.labelled(Label::Invalid).filter(is_open)).unzip();
        let ids = examples.iter().map(|&example| survey.likeness.family[example]);
        let mut families = FxHashMap::<usize, Family>::default();
        for (position, id) in ids.clone().enumerate() {
            let family = families.entry(id).or_insert(Family { id, size: 0, valid: 0 });
            family.size += 1;
            family.valid += usize::from(position < valid);
        }
        Sample { models, valid, families: ids.map(|id| families[&id]).collect(), tolerance }
    }

    /// Whether most invalid examples are near-copies, and so were broken on purpose.
    pub fn is_deliberate(&self) -> bool {
        share_of_copies(&self.families[self.valid..]) > 0.5
    }

    pub fn objects(&self) -> usize {
        self.models.iter().map(|model| model.object_count()).sum()
    }
}

impl Evidence {
    /// Enumerates the rules whose tests cost at most `test_limit`, and probes the best of them.
    pub fn gather(
        problem: &Problem,
        sample: &Sample,
        vocabulary: &Vocabulary,
        test_limit: f32,
        options: &Options,
    ) -> Evidence {
        let environment = problem.environment;
        let editor = Editor::new(environment.metamodel().clone(), Pool::new(sample.models.iter().copied())).lenient();
        let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
        let mut bases = bases::choose(sample, &editor, &mut rng);
        let scrambled = bases::scrambled(sample, &bases, &editor, &mut rng);

        options.stage("enumerating rules");
        let Shortlist { mut candidates, flukes, cut_short } =
            shortlist(sample, vocabulary, &scrambled, test_limit, options.deadline);

        options.stage("probing the examples");
        let watcher = |candidate: &Candidate| {
            Watcher::new(environment, candidate.clause.class, &wording::word(vocabulary, &candidate.clause))
        };
        let mut watchers: Vec<Watcher> = candidates.par_iter().map(watcher).collect();
        watchers.extend(problem.background.iter().map(|rule| Watcher::new(environment, rule.context, &rule.body)));
        let attempts = match sample.models.len() - sample.valid {
            0 => ATTEMPTS_ALONE,
            1..=MANY_INVALID => ATTEMPTS,
            _ => ATTEMPTS_WHEN_WITNESSED,
        };
        let rounds = bases.len().div_ceil(BASES_A_ROUND).max(candidates.len().div_ceil(CANDIDATES_A_ROUND));
        let probes = probes::run(&mut bases, &editor, &watchers, attempts * rounds, options.seed);
        for (probe, index) in probes.iter().zip(0..) {
            for &rule in &probe.rejected_by {
                if let Some(candidate) = candidates.get_mut(rule as usize) {
                    candidate.probes.push(index);
                }
            }
        }
        let bases = bases
            .iter()
            .map(|base| Standing { example: base.example, weight: base.weight, sites: base.sites.len() })
            .collect();
        let mut evidence = Evidence {
            candidates,
            probes,
            bases,
            valid: sample.valid,
            families: sample.families.clone(),
            tolerance: sample.tolerance,
            flukes: doublings(100.0 * flukes.weight / sample.valid.max(1) as f32),
            rare_values: doublings(flukes.rare_values as f32),
            variety: 0.0,
            cut_short,
        };
        evidence.variety = variety(&evidence);
        let traits = |candidate| own_traits(vocabulary, sample, &evidence, candidate);
        let traits: Vec<_> = evidence.candidates.par_iter().map(traits).collect();
        evidence.candidates.iter_mut().zip(traits).for_each(|(candidate, traits)| candidate.traits = traits);
        evidence
    }

    pub fn is_valid(&self, example: u32) -> bool {
        (example as usize) < self.valid
    }

    /// Whether the example is a near-copy of another.
    pub fn is_copy(&self, example: u32) -> bool {
        self.families[example as usize].has_copies()
    }

    /// The family of each invalid example.
    pub fn invalid(&self) -> &[Family] {
        &self.families[self.valid..]
    }

    /// The share of the invalid examples that are near-copies of another example.
    pub fn share_of_copies(&self) -> f32 {
        share_of_copies(self.invalid())
    }

    /// How many of these probes each candidate rejects.
    pub fn rejections_among(&self, probes: impl Iterator<Item = u32>) -> Vec<u32> {
        let mut counts = vec![0; self.candidates.len()];
        for &rule in probes.flat_map(|probe| &self.probes[probe as usize].rejected_by) {
            counts.get_mut(rule as usize).into_iter().for_each(|count| *count += 1);
        }
        counts
    }

    /// The example of which the probe is an edit.
    pub fn source_of(&self, probe: u32) -> u32 {
        self.bases[self.probes[probe as usize].base as usize].example as u32
    }
}
