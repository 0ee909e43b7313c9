//! What each probe is worth: how much it says for a rule that no example has made that edit.
//!
//! If there were no rule, an example would keep it only by luck, and the share of its edits that the rule rejects says
//! how much luck. That is discounted where examples are not independent draws.

use rustc_hash::FxHashMap;

use super::evidence::{Evidence, Standing};
use super::probes::Probe;
use crate::generate::Edit;

/// What a site is worth, in bits, of which a rule rejects every edit.
const SITE: f32 = 2.07;
/// A link has two ends.
const LINK: f32 = 1.12;
/// Most links that could be added are missing for no reason.
const ROOM: f32 = 0.39;
/// A failure that reads many slots can be brought about at each, and is still one. Its probes are divided by this
/// power of their number.
const SLOTS: f32 = 0.56;
/// Beyond this many sites in one model, more count ever less: its objects follow the same habits.
const SITES_IN_A_MODEL: f32 = 2.93;
/// Beyond this many bits for one rule, more count ever less.
const BITS_IN_ALL: f32 = 35.74;
/// For each doubling of the edits to a value that no example has.
const NUDGE: f32 = 0.61;
/// What an invalid example says for the rules that it keeps, where a valid one says 1.
const INVALID: f32 = 0.36;
/// A model with fewer sites counts as a part of one.
const FULL_MODEL: f32 = 11.52;
/// Fewer different models than this share more by accident than their number suggests.
const FEW: f32 = 13.44;
/// Beyond this many, the whole counts as this power of their number.
const AMPLE: f32 = 20.0;
const AMPLE_POWER: f32 = 0.59;

/// How many different models of full size the examples amount to. A family of near-copies counts once.
pub fn variety(evidence: &Evidence) -> f32 {
    evidence.bases.iter().map(|base| trust(evidence, base) * (base.sites as f32 / FULL_MODEL).min(1.0)).sum()
}

fn trust(evidence: &Evidence, base: &Standing) -> f32 {
    let side = if base.example < evidence.valid { 1.0 } else { INVALID };
    side * base.weight / evidence.families[base.example].size as f32
}

/// The worth of each probe. It is settled by the cheapest candidate that rejects the probe, its owner, so that no rule
/// gains by rewording another. A probe that an existing rule rejects is worth nothing.
pub fn probe_worths(evidence: &Evidence) -> Vec<f32> {
    let (probes, variety) = (&evidence.probes, variety(evidence));
    let scale = (variety / FEW).min(1.0) * (AMPLE / variety).min(1.0).powf(1.0 - AMPLE_POWER);
    let trust_in = |probe: &Probe| trust(evidence, &evidence.bases[probe.base as usize]);
    let owner = |probe: &Probe| probe.rejected_by[0];
    let per_slot: Vec<f32> =
        evidence.candidates.iter().map(|rule| (rule.clause.slots().max(1) as f32 / 2.0).powf(-SLOTS)).collect();
    let sites = |probe: &Probe| match probe.edit {
        _ if probe.rejected_by.iter().any(|&rule| rule as usize >= per_slot.len()) => 0.0,
        Edit::Nudge | Edit::Reset => probe.weight * trust_in(probe),
        Edit::Link => probe.weight * per_slot[owner(probe) as usize] * ROOM,
        Edit::Resample | Edit::Redraw | Edit::Borrow | Edit::Imitate | Edit::Retype => {
            probe.weight * per_slot[owner(probe) as usize]
        }
        _ => probe.weight * per_slot[owner(probe) as usize] * LINK,
    };
    let mut worths: Vec<f32> = probes.iter().map(sites).collect();

    let in_one_model =
        |probe: &Probe| (owner(probe), (!matches!(probe.edit, Edit::Nudge | Edit::Reset)).then_some(probe.base));
    rescale(probes, &mut worths, in_one_model, |probe, sites| match probe.edit {
        Edit::Nudge | Edit::Reset => NUDGE * (1.0 + sites).log2(),
        _ => SITE * scale * trust_in(probe) * saturated(sites, SITES_IN_A_MODEL),
    });
    rescale(probes, &mut worths, |probe| (owner(probe), None), |_, bits| saturated(bits, BITS_IN_ALL));
    worths
}

/// About `amount` while that is below `knee`, and logarithmic above.
fn saturated(amount: f32, knee: f32) -> f32 {
    knee * (amount / knee).ln_1p()
}

/// Scales the worths of each group of probes, so that they add up to what `total` makes of their sum.
fn rescale(
    probes: &[Probe],
    worths: &mut [f32],
    group: impl Fn(&Probe) -> (u32, Option<u32>),
    total: impl Fn(&Probe, f32) -> f32,
) {
    let mut sums = FxHashMap::<_, f32>::default();
    probes.iter().zip(&*worths).for_each(|(probe, worth)| *sums.entry(group(probe)).or_default() += worth);
    for (probe, worth) in probes.iter().zip(worths).filter(|(_, worth)| **worth > 0.0) {
        let sum = sums[&group(probe)];
        *worth *= total(probe, sum) / sum;
    }
}
