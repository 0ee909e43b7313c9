//! From an engine's proposal to the outcome: each rule is printed, parsed again, run on every example, and named.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::likeness::Likeness;
use super::{
    AlreadyExplained, Draft, Finding, Outcome, Problem, Proposal, Rival, Verdicts, Witness, background, coverage,
};
use crate::diagnostic::{Diagnostic, Result};
use crate::ecore::ClassId;
use crate::phrase;
use crate::project::Label;
use crate::rules::Rule;

/// What is known of the examples before any rule is learned.
pub struct Survey<'a> {
    pub(super) verdicts: Verdicts<'a>,
    pub(super) likeness: Likeness,
    pub(super) already_explained: Vec<AlreadyExplained>,
}

/// Gathers the evidence for a proposal of any engine.
pub fn conclude(problem: &Problem, proposal: Proposal) -> Result<Outcome> {
    Survey::new(problem).conclude(problem, proposal)
}

impl<'a> Survey<'a> {
    pub(super) fn new(problem: &Problem<'a>) -> Survey<'a> {
        let verdicts = Verdicts::new(
            problem.environment,
            &problem.examples.iter().map(|example| &example.model).collect::<Vec<_>>(),
        );
        Survey {
            already_explained: background::already_explained(problem, &verdicts),
            likeness: Likeness::new(problem.examples),
            verdicts,
        }
    }

    pub(super) fn conclude(&self, problem: &Problem, proposal: Proposal) -> Result<Outcome> {
        let findings =
            |drafts: &[Draft]| drafts.par_iter().map(|draft| self.finding(problem, draft)).collect::<Result<Vec<_>>>();
        let (mut rules, mut candidates) = (findings(&proposal.rules)?, findings(&proposal.candidates)?);
        let mut misfiled = BTreeSet::new();
        if let Some(tolerance) = proposal.tolerance {
            let mut extents: Vec<ClassId> =
                problem.background.iter().flat_map(|rule| problem.environment.reads(&rule.body).extents).collect();
            let unsafe_in_eclipse = rules.extract_if(.., |rule| !shares_extents(&mut extents, problem, rule));
            candidates.splice(..0, unsafe_in_eclipse);
            rules.retain(|rule| tolerates(&mut misfiled, rule, tolerance));
            candidates.retain(|candidate| tolerates(&mut misfiled.clone(), candidate, tolerance));
        }
        let known = problem.background.iter().filter_map(|rule| rule.name.clone());
        let mut taken: Vec<String> = known.chain(problem.taken_names.iter().cloned()).collect();
        // The rules first, so that a name in the user's file does not depend on the candidates.
        for findings in [&mut rules, &mut candidates] {
            let bodies = findings.iter().map(|finding| (finding.rule.context, &finding.rule.body));
            let names = phrase::names(problem.environment, bodies, &taken);
            findings.iter_mut().zip(&names).for_each(|(finding, name)| finding.rule.name = Some(name.clone()));
            taken.extend(names);
        }

        let explained = rules.iter().flat_map(|rule| &rule.explains).map(|witness| witness.example);
        let explained: BTreeSet<usize> =
            explained.chain(self.already_explained.iter().map(|known| known.example)).collect();
        let mut unexplained: Vec<usize> = problem
            .labelled(Label::Invalid)
            .map(|(example, _)| example)
            .filter(|example| !explained.contains(example))
            .collect();
        // If there are more of them than may be misfiled, nothing says which ones are.
        if proposal.tolerance.is_some_and(|tolerance| misfiled.len() + unexplained.len() <= tolerance) {
            misfiled.extend(unexplained.drain(..));
        }
        Ok(Outcome {
            not_covered: coverage::gaps(problem, &rules),
            rules,
            candidates,
            already_explained: self.already_explained.clone(),
            unexplained,
            misfiled: misfiled.into_iter().collect(),
            advice: proposal.advice,
            evolution: None,
        })
    }

    fn finding(&self, problem: &Problem, draft: &Draft) -> Result<Finding> {
        let Rival { rule, sentence } = reread(problem, draft)?;
        let is_valid = |example: usize| problem.examples[example].label == Label::Valid;
        let witness = |(example, culprits): (usize, _)| Witness {
            example,
            culprits,
            difference: self.likeness.differences[example].clone(),
        };
        let witnesses = self.verdicts.culprits(rule.context, &rule.body).into_iter().map(witness);
        let (contradicts, explains): (Vec<Witness>, Vec<Witness>) =
            witnesses.partition(|witness| is_valid(witness.example));
        let by_example = self
            .verdicts
            .rows(rule.context)
            .chunk_by(|a, b| a.model == b.model)
            .filter(|rows| is_valid(rows[0].model as usize));
        Ok(Finding {
            holds_on: by_example.clone().map(<[_]>::len).sum::<usize>()
                - contradicts.iter().map(|witness| witness.culprits.len()).sum::<usize>(),
            holds_in: by_example.count() - contradicts.len(),
            rivals: draft.rivals.iter().map(|rival| reread(problem, rival)).collect::<Result<_>>()?,
            rule,
            sentence,
            confidence: draft.confidence,
            explains,
            contradicts,
        })
    }
}

/// The rule that the draft's text means.
fn reread(problem: &Problem, draft: &Draft) -> Result<Rival> {
    let text = problem.environment.print(draft.context, &draft.body);
    let unreadable = |cause: Diagnostic| {
        Diagnostic::error(format!("a learned rule cannot be read back: `{text}`: {}", cause.message))
    };
    let body = problem.environment.parse(draft.context, &text).map_err(unreadable)?;
    let sentence = phrase::sentence(problem.environment, draft.context, &body);
    Ok(Rival { rule: Rule { text: Some(text), ..Rule::new(None, draft.context, body) }, sentence })
}

/// Adds the classes whose `allInstances()` the rule uses to `extents`, unless one is a subclass or a superclass of one
/// there. Eclipse's Pivot engine mixes up the instances of two such classes.
fn shares_extents(extents: &mut Vec<ClassId>, problem: &Problem, finding: &Finding) -> bool {
    let (metamodel, more) = (problem.environment.metamodel(), problem.environment.reads(&finding.rule.body).extents);
    let clash = |a: ClassId, b: ClassId| a != b && (metamodel.conforms(a, b) || metamodel.conforms(b, a));
    let fits = more.iter().all(|&class| !extents.iter().chain(&more).any(|&other| clash(class, other)));
    extents.extend(more.iter().filter(|_| fits));
    fits
}

/// Adds the valid examples that `rule` rejects to `misfiled`, unless that makes them too many.
fn tolerates(misfiled: &mut BTreeSet<usize>, rule: &Finding, tolerance: usize) -> bool {
    let more: Vec<usize> =
        rule.contradicts.iter().map(|witness| witness.example).filter(|example| !misfiled.contains(example)).collect();
    let fits = misfiled.len() + more.len() <= tolerance;
    misfiled.extend(more.into_iter().filter(|_| fits));
    fits
}
