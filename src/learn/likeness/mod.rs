//! Which examples are near-copies of each other. People make an invalid example by copying a file and changing one thing.

mod align;
mod signature;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Difference;
use crate::project::{Example, Label};
use signature::Signature;

/// How many of the most alike examples, and of the most alike valid ones, each is aligned with.
const TRIED: usize = 2;
/// How many other holders of a hash are counted. A hash that more examples hold says little.
const HOLDERS_COUNTED: usize = 128;

/// The near-copies among a set of examples.
pub struct Likeness {
    /// For each example, the first of those that it is linked to by a chain of near-copies.
    pub family: Vec<usize>,
    /// For each invalid example that is a near-copy of a valid one, how it differs from the nearest.
    pub differences: Vec<Option<Difference>>,
}

impl Likeness {
    pub fn new(examples: &[Example]) -> Likeness {
        let signatures: Vec<Signature> = examples.par_iter().map(|example| Signature::new(&example.model)).collect();
        let mut holders = FxHashMap::<u64, Vec<usize>>::default();
        for (index, signature) in signatures.iter().enumerate() {
            signature.sketch.iter().for_each(|&hash| holders.entry(hash).or_default().push(index));
        }
        let near_copies = |index: usize| {
            let difference = |from: usize| {
                let (distance, changes) = align::near_copy(
                    (&examples[from].model, &signatures[from]),
                    (&examples[index].model, &signatures[index]),
                )?;
                Some((distance, Difference { from, changes }))
            };
            most_alike(examples, &signatures, &holders, index).into_iter().filter_map(difference).collect::<Vec<_>>()
        };
        let found: Vec<_> = (0..examples.len()).into_par_iter().map(near_copies).collect();

        let mut family: Vec<usize> = (0..examples.len()).collect();
        for (index, (_, difference)) in
            found.iter().enumerate().flat_map(|(index, copies)| copies.iter().map(move |copy| (index, copy)))
        {
            let (a, b) = (founder(&mut family, index), founder(&mut family, difference.from));
            family[a.max(b)] = a.min(b);
        }
        let nearest_valid = |(example, copies): (&Example, Vec<(usize, Difference)>)| {
            let is_telling =
                |copy: &(usize, Difference)| examples[copy.1.from].label == Label::Valid && !copy.1.changes.is_empty();
            copies
                .into_iter()
                .filter(|copy| example.label == Label::Invalid && is_telling(copy))
                .min_by_key(|copy| copy.0)
                .map(|copy| copy.1)
        };
        Likeness {
            family: (0..examples.len()).map(|index| founder(&mut family, index)).collect(),
            differences: examples.iter().zip(found).map(nearest_valid).collect(),
        }
    }
}

fn founder(family: &mut [usize], mut index: usize) -> usize {
    while family[index] != index {
        family[index] = family[family[index]];
        index = family[index];
    }
    index
}

/// The few examples whose sketches share most with that of example `index`.
fn most_alike(
    examples: &[Example],
    signatures: &[Signature],
    holders: &FxHashMap<u64, Vec<usize>>,
    index: usize,
) -> Vec<usize> {
    let (own, mut shared) = (&signatures[index], FxHashMap::<usize, usize>::default());
    for all in own.sketch.iter().map(|hash| &holders[hash]) {
        let spread = all.iter().step_by(all.len().div_ceil(HOLDERS_COUNTED));
        spread.filter(|&&other| other != index).for_each(|&other| *shared.entry(other).or_default() += 1);
    }
    let similarity = |(other, shared): (usize, usize)| {
        (shared as f32 / (own.sketch.len() + signatures[other].sketch.len() - shared) as f32, other)
    };
    // One change touches most of a tiny model, and little of a large one.
    let least = 0.1 + 0.4 * (examples[index].model.object_count() as f32 / 60.0).min(1.0);
    let mut ranked: Vec<(f32, usize)> = shared.into_iter().map(similarity).filter(|alike| alike.0 >= least).collect();
    ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let ranked = ranked.iter().map(|alike| alike.1);
    let valid = ranked
        .clone()
        .filter(|&other| examples[index].label == Label::Invalid && examples[other].label == Label::Valid);
    let mut tried: Vec<usize> = ranked.take(TRIED).chain(valid.take(TRIED)).collect();
    tried.sort_unstable();
    tried.dedup();
    tried
}
