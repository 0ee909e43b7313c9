//! Every clause about one class that the valid examples meet: a claim under up to three conditions, on bit-vectors.

use std::hash::{BuildHasher, Hasher};

use fixedbitset::FixedBitSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::column::bits;
use super::grammar::Literal;
use super::grammar::cost::{CONDITION, IDLE_FEATURE};

/// The dearest clause that may have exceptions.
const TOLERANT_LIMIT: f32 = 18.0;

const MOST_CLAIMS: usize = 6000;
const MOST_CONDITIONS: usize = 1500;
const CONDITIONS_IN_A_CLAUSE: usize = 3;

/// Indexes of literals: the claim, then the conditions.
pub type Parts = SmallVec<[u32; 1 + CONDITIONS_IN_A_CLAUSE]>;

/// A clause that the valid rows meet, and that some other row does not.
pub struct Found {
    pub parts: Parts,
    pub cost: f32,
}

/// A literal in one of its two roles.
struct Entry {
    literal: u32,
    cost: f32,
    /// The valid rows on which it fails.
    on_valid: Vec<usize>,
}

struct Enumeration<'a> {
    literals: &'a [Literal],
    conditions: Vec<Entry>,
    /// The example of each valid row.
    examples: &'a [u32],
    tolerance: usize,
    limit: f32,
    /// The cheapest clause for each set of failing rows.
    found: FxHashMap<u64, Found>,
}

/// The clauses that fail in at most `tolerance` valid examples, cheapest first. `examples` gives the example of each
/// valid row; those rows come first.
pub fn enumerate(literals: &[Literal], examples: &[u32], tolerance: usize, limit: f32) -> Vec<Found> {
    let valid = bits(examples.len(), |_| true);
    let claims = entries(literals, &valid, MOST_CLAIMS, |literal| literal.claim);
    let mut conditions = entries(literals, &valid, MOST_CONDITIONS, |literal| literal.condition + CONDITION);
    // A condition that no valid object meets is a claim of its own.
    conditions.retain(|condition| condition.on_valid.iter().any(|&block| block != 0));
    let mut enumeration = Enumeration { literals, conditions, examples, tolerance, limit, found: FxHashMap::default() };
    claims.iter().take_while(|claim| claim.cost <= limit).for_each(|claim| enumeration.try_claim(claim));
    let mut found: Vec<Found> = enumeration.found.into_values().collect();
    found.sort_unstable_by(|a, b| a.cost.total_cmp(&b.cost).then_with(|| a.parts.cmp(&b.parts)));
    found
}

/// The rows on which all the literals fail.
pub fn failures(literals: &[Literal], parts: &[u32]) -> FixedBitSet {
    let mut fails = literals[parts[0] as usize].fails.clone();
    parts[1..].iter().for_each(|&part| fails.intersect_with(&literals[part as usize].fails));
    fails
}

/// The cheapest literal for each set of failing rows, cheapest first.
fn entries(literals: &[Literal], valid: &FixedBitSet, most: usize, cost: impl Fn(&Literal) -> f32) -> Vec<Entry> {
    let mut order: Vec<(f32, u32)> = literals.iter().map(cost).zip(0..).filter(|entry| entry.0.is_finite()).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut met = rustc_hash::FxHashSet::default();
    let fails = |literal: u32| literals[literal as usize].fails.as_slice();
    let entry = |(cost, literal)| Entry {
        literal,
        cost,
        on_valid: valid.as_slice().iter().zip(fails(literal)).map(|(a, b)| a & b).collect(),
    };
    order.into_iter().filter(|entry| met.insert(FxBuildHasher.hash_one(fails(entry.1)))).take(most).map(entry).collect()
}

impl Enumeration<'_> {
    fn try_claim(&mut self, claim: &Entry) {
        let mut parts = Parts::from_slice(&[claim.literal]);
        let idles_feature = self.literals[claim.literal as usize].idles_feature;
        let alone = claim.cost + if idles_feature { IDLE_FEATURE } else { 0.0 };
        let exceptions = self.exceptions(&claim.on_valid, &claim.on_valid, alone);
        if exceptions.is_some() {
            self.keep(&parts, alone);
        }
        match exceptions {
            Some(0) if idles_feature => {
                self.add_condition(&mut parts, &claim.on_valid, claim.cost, self.conditions.len(), alone + 2.0)
            }
            Some(0) => {}
            _ => self.add_condition(&mut parts, &claim.on_valid, claim.cost, self.conditions.len(), self.limit),
        }
    }

    /// Tries each of the first `available` conditions. One that leaves valid rows failing may get a cheaper one beside it.
    fn add_condition(&mut self, parts: &mut Parts, on_valid: &[usize], cost: f32, available: usize, limit: f32) {
        let mut narrowed = Vec::new();
        for index in 0..available {
            let condition = &self.conditions[index];
            let cost = cost + condition.cost;
            if cost > limit {
                break;
            }
            parts.push(condition.literal);
            let exceptions = self.exceptions(on_valid, &condition.on_valid, cost);
            let can_grow =
                parts.len() <= CONDITIONS_IN_A_CLAUSE && index > 0 && cost + self.conditions[0].cost <= limit;
            if can_grow && exceptions != Some(0) {
                narrowed.clear();
                narrowed.extend(on_valid.iter().zip(&condition.on_valid).map(|(a, b)| a & b));
                if narrowed != on_valid {
                    self.add_condition(parts, &narrowed, cost, index, limit);
                }
            }
            if exceptions.is_some() && self.is_minimal(parts) {
                self.keep(parts, cost);
            }
            parts.pop();
        }
    }

    /// In how many valid examples both sets fail together, unless that is more than a clause of this cost may have.
    #[inline]
    fn exceptions(&self, a: &[usize], b: &[usize], cost: f32) -> Option<usize> {
        let (mut count, mut last) = (0, u32::MAX);
        for (position, (a, b)) in a.iter().zip(b).enumerate() {
            let mut block = a & b;
            while block != 0 {
                if self.tolerance == 0 || cost > TOLERANT_LIMIT {
                    return None;
                }
                let example = self.examples[position * usize::BITS as usize + block.trailing_zeros() as usize];
                count += usize::from(std::mem::replace(&mut last, example) != example);
                (count <= self.tolerance).then_some(())?;
                block &= block - 1;
            }
        }
        Some(count)
    }

    /// Whether, with two conditions or more, every literal is needed to admit some valid row.
    fn is_minimal(&self, parts: &[u32]) -> bool {
        let block = |part: u32, position: usize| self.literals[part as usize].fails.as_slice()[position];
        let is_needed = |&needed: &u32| {
            (0..self.examples.len().div_ceil(usize::BITS as usize)).any(|position| {
                let others = parts
                    .iter()
                    .filter(|&&part| part != needed)
                    .fold(!block(needed, position), |all, &part| all & block(part, position));
                others != 0
                    && position * (usize::BITS as usize) + (others.trailing_zeros() as usize) < self.examples.len()
            })
        };
        parts.len() <= 2 || parts.iter().all(is_needed)
    }

    fn keep(&mut self, parts: &Parts, cost: f32) {
        let sets: SmallVec<[&[usize]; 4]> =
            parts.iter().map(|&part| self.literals[part as usize].fails.as_slice()).collect();
        let (mut hasher, mut any) = (FxHasher::default(), 0);
        for position in 0..sets[0].len() {
            let block = sets.iter().fold(usize::MAX, |all, set| all & set[position]);
            hasher.write_usize(block ^ block >> 32);
            any |= block;
        }
        if any != 0 {
            let known = self.found.entry(hasher.finish()).or_insert_with(|| Found { parts: parts.clone(), cost });
            if cost < known.cost {
                *known = Found { parts: parts.clone(), cost };
            }
        }
    }
}
