//! What each probe says for a rule that no example has made that edit.
//!
//! If there were no rule, an example would keep it only by luck, and the share of its edits that the rule rejects says
//! how much luck. That is discounted where examples are not independent draws.

use rustc_hash::FxHashMap;

use super::weights::Trait::{self, *};
use super::weights::{doublings, whether};
use crate::generate::Edit;
use crate::learn::search::evidence::{Evidence, Standing};
use crate::learn::search::probes::Probe;

/// What an edit of a link counts, where that of a value counts 1. A link has two ends.
const LINK: f32 = 1.1;
/// Most links that could be added are missing for no reason.
const ROOM: f32 = 0.3;
const RETYPE: f32 = 0.6;
/// A failure that reads many slots can be brought about at each, and is still one. Its probes are divided by this
/// power of their number.
const SLOTS: f32 = 0.3;
/// Beyond this many sites in one model, more count ever less: its objects follow the same habits.
const SITES_IN_A_MODEL: f32 = 3.0;
/// The same for the sites of one rule in all models.
const SITES_IN_ALL: f32 = 20.0;
/// What an invalid example says for the rules that it keeps, where a valid one says 1.
const INVALID: f32 = 0.4;
/// A model with fewer sites counts as a part of one.
const FULL_MODEL: f32 = 12.0;
/// Fewer different models than this share more by accident than their number suggests.
const FEW: f32 = 13.0;

/// A regularity that takes a dearer rule than this to say is likelier a habit.
const PLAIN: f32 = 7.0;

pub type ProbeTraits = [(Trait, f32); 7];

/// How many different models of full size the examples amount to. A family of near-copies counts once.
pub fn variety(evidence: &Evidence) -> f32 {
    evidence.bases.iter().map(|base| trust(evidence, base) * (base.sites as f32 / FULL_MODEL).min(1.0)).sum()
}

fn trust(evidence: &Evidence, base: &Standing) -> f32 {
    let family = evidence.families[base.example];
    let share = match (base.example < evidence.valid, family.valid) {
        (true, valid) => 1.0 / valid as f32,
        (false, 1..) => 0.0,
        (false, 0) if family.hides_source() => 1.0 / family.size as f32,
        (false, 0) => INVALID / family.size as f32,
    };
    share * base.weight
}

/// The traits of each probe. They are settled by the cheapest candidate that rejects the probe, its owner, so that no
/// rule gains by rewording another. A probe that an existing rule rejects has none.
pub fn traits(evidence: &Evidence) -> Vec<ProbeTraits> {
    let probes = &evidence.probes;
    let trust_in = |probe: &Probe| trust(evidence, &evidence.bases[probe.base as usize]);
    let per_slot: Vec<f32> =
        evidence.candidates.iter().map(|rule| (rule.clause.slots().max(1) as f32 / 2.0).powf(-SLOTS)).collect();
    let is_open = |probe: &Probe| probe.rejected_by.iter().all(|&rule| (rule as usize) < per_slot.len());
    let is_novel = |probe: &Probe| matches!(probe.edit, Edit::Nudge | Edit::Reset);
    let sites = |probe: &Probe| {
        let edit = match probe.edit {
            _ if !is_open(probe) || is_novel(probe) => return 0.0,
            Edit::Resample | Edit::Redraw | Edit::Borrow | Edit::Imitate => 1.0,
            Edit::Link => ROOM,
            Edit::Retype => RETYPE,
            _ => LINK,
        };
        edit * probe.weight * per_slot[probe.rejected_by[0] as usize]
    };
    let (in_one_model, in_all) = (|probe: &Probe| Some(probe.base), |_: &Probe| None);
    let sites: Vec<f32> = probes.iter().map(sites).collect();
    let sites = rescaled(probes, &sites, in_one_model, |probe, sum| trust_in(probe) * saturated(sum, SITES_IN_A_MODEL));
    let first = rescaled(probes, &sites, in_all, |_, sum| doublings(sum));
    let all = rescaled(probes, &sites, in_all, |_, sum| saturated(sum, SITES_IN_ALL));
    let novel = |probe: &Probe| whether(is_open(probe) && is_novel(probe)) * probe.weight * trust_in(probe);
    let novel = rescaled(probes, &probes.iter().map(novel).collect::<Vec<_>>(), in_all, |_, sum| doublings(sum));

    let (varied, alone) = ((evidence.variety / FEW).min(1.0), whether(evidence.invalid().is_empty()));
    let copies = evidence.share_of_copies();
    let dearness = |probe: &Probe| {
        let owner = evidence.candidates.get(probe.rejected_by[0] as usize);
        owner.map_or(0.0, |owner| ((owner.cost - PLAIN) / PLAIN).clamp(0.0, 1.0))
    };
    let traits = |probe: usize| {
        [
            (FirstProbes, first[probe]),
            (FirstProbesAlone, first[probe] * alone),
            (Probes, all[probe] * varied),
            (ProbesBesideCopies, all[probe] * varied * copies),
            (FirstProbesBesideCopies, first[probe] * copies),
            (DearProbes, all[probe] * varied * dearness(&probes[probe])),
            (NovelProbes, novel[probe]),
        ]
    };
    (0..probes.len()).map(traits).collect()
}

/// About `amount` while that is below `knee`, and logarithmic above.
fn saturated(amount: f32, knee: f32) -> f32 {
    knee * (amount / knee).ln_1p()
}

/// The amounts, scaled so that those of each owner and group add up to what `total` makes of their sum.
fn rescaled(
    probes: &[Probe],
    amounts: &[f32],
    group: impl Fn(&Probe) -> Option<u32>,
    total: impl Fn(&Probe, f32) -> f32,
) -> Vec<f32> {
    let key = |probe: &Probe| (probe.rejected_by[0], group(probe));
    let mut sums = FxHashMap::<_, f32>::default();
    probes.iter().zip(amounts).for_each(|(probe, amount)| *sums.entry(key(probe)).or_default() += amount);
    let rescale = |(probe, &amount): (&Probe, &f32)| {
        let sum = sums[&key(probe)];
        if amount > 0.0 { amount * total(probe, sum) / sum } else { 0.0 }
    };
    probes.iter().zip(amounts).map(rescale).collect()
}
