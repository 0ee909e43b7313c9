//! Rules that follow the labels too closely for chance, whatever else explains the same examples.

use super::candidate::Candidate;
use super::choice::Choice;
use super::evidence::Evidence;
use super::score::Score;

/// The bits, beyond its cost, by which a rule must beat chance to stand without any other support.
const MARGIN: f32 = 4.0;
/// The dearest such rule. Dearer ones that follow the labels are mostly side effects of other rules.
const PLAIN: f32 = 9.0;

/// The bits by which the rule beats chance, less its cost. Chance is that shuffled labels would call every example that
/// it rejects invalid.
pub fn significance(evidence: &Evidence, candidate: &Candidate) -> f32 {
    let (invalid, all) = (evidence.invalid().len(), evidence.families.len());
    let rejected = candidate.record.rejects.len().saturating_sub(candidate.record.exceptions.len());
    (0..rejected).map(|drawn| ((all - drawn) as f32 / (invalid - drawn) as f32).log2()).sum::<f32>() - candidate.cost
}

/// The rules that stand by their significance alone, if they show that many examples break several rules. Fewer rules
/// would then explain all examples, so the score would drop the rest.
pub fn overlapping(score: &Score) -> Vec<usize> {
    let (evidence, candidates) = (score.evidence, score.candidates);
    let mut ranked: Vec<(f32, usize)> =
        candidates.iter().map(|candidate| significance(evidence, candidate)).zip(0..).collect();
    ranked.retain(|&(bits, rule)| {
        bits >= MARGIN && candidates[rule].cost <= PLAIN && candidates[rule].record.exceptions.is_empty()
    });
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut choice, mut repeats) = (Choice::empty(score, 0.0), 0);
    for (_, rule) in ranked {
        let Candidate { probes, record, .. } = &candidates[rule];
        let is_new = 4 * probes.iter().filter(|&&probe| choice.covers_probe(probe)).count() < probes.len();
        let rewords = |&other: &usize| record.examples().all(|example| candidates[other].record.explains(example));
        if is_new && !choice.rules.iter().any(rewords) {
            repeats += record.examples().filter(|&example| choice.rejects(example)).count();
            choice.add(rule);
        }
    }
    if 2 * repeats >= evidence.invalid().len() { choice.rules } else { Vec::new() }
}
