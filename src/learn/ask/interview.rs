//! A run of questions and answers.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::beliefs::{self, Belief, Key, Memory, Source};
use super::choose::{Chooser, FIRM, Plan, Proposal};
use super::{Audience, verdict};
use crate::diagnostic::Result;
use crate::generate::Finder;
use crate::learn::{self, Finding, Options, Outcome, Problem};
use crate::model::Model;
use crate::ocl::Environment;
use crate::project::{Example, Label};
use crate::rules::Rule;
use crate::{validate, xmi};

/// How often questions are built anew when all were asked before.
const ROUNDS: u64 = 6;
/// A rule that the learner is this sure of is not worth a person's reading.
const SURE_RULE: f64 = 0.97;
/// A rule is only put to a person if it is this likely, and its sentence no longer than this.
const LIKELY_RULE: f64 = 0.4;
const SHORT_SENTENCE: usize = 120;

/// A model to label.
#[derive(Clone, Debug)]
pub struct Question {
    /// The model, which meets the multiplicities and the existing rules.
    pub model: Model,
    /// A rule that the model breaks, and that a person can judge more quickly than the model.
    pub rule: Option<Finding>,
    /// The rule, once it is rejected.
    rejected: Option<Key>,
    plan: Plan,
    /// The chance of "valid", by the beliefs alone.
    expected: f64,
    /// Whether it keeps every belief that is likely.
    is_tentative: bool,
}

impl Question {
    /// Takes in that the rule is wrong, which leaves the question about the model.
    pub fn reject_rule(&mut self) {
        self.rejected = self.rule.take().map(|finding| beliefs::key(&finding.rule));
    }
}

/// What was said to a question.
#[derive(Clone, Debug)]
pub enum Answer {
    /// The model has this label, and is saved at this path.
    Label(Label, PathBuf),
    /// The rule is right, so the model, which is saved at this path, is invalid.
    Accept(PathBuf),
    /// Nothing.
    Skip,
}

/// Examples that grow by answers, and what is learned from them.
pub struct Interview<'a> {
    environment: &'a Environment,
    options: Options<'a>,
    audience: Audience,
    /// Its values come from the given examples only, so that the answers do not narrow them.
    finder: Finder,
    taken_names: Vec<String>,
    examples: Vec<Example>,
    /// How many of the examples were there before the first question.
    given: usize,
    background: Vec<Rule>,
    history: Vec<(Question, Answer)>,
    outcome: Outcome,
    memory: Memory<'a>,
    beliefs: Vec<Belief>,
    /// The models that need no asking, as XMI.
    met: FxHashSet<String>,
    streams: u64,
}

impl<'a> Interview<'a> {
    /// Learns from the examples so far, of which there may be none.
    pub fn new(problem: &Problem<'a>, options: Options<'a>, audience: Audience) -> Result<Interview<'a>> {
        let Problem { environment, examples, background, taken_names } = *problem;
        let models: Vec<_> = examples.iter().map(|example| &example.model).collect();
        let finder = Finder::new(environment.metamodel().clone(), &models);
        let mut interview = Interview {
            environment,
            options,
            audience,
            memory: Memory::new(environment, &finder, options.seed),
            finder,
            taken_names: taken_names.to_vec(),
            examples: examples.to_vec(),
            given: examples.len(),
            background: background.to_vec(),
            history: Vec::new(),
            outcome: Outcome::default(),
            beliefs: Vec::new(),
            met: models.into_iter().map(xmi::write).collect(),
            streams: 0,
        };
        interview.learn()?;
        Ok(interview)
    }

    /// The examples and the existing rules, with the answers among them.
    pub fn problem(&self) -> Problem<'_> {
        let Interview { environment, examples, background, taken_names, .. } = self;
        Problem { environment, examples, background, taken_names }
    }

    /// The questions so far, each with its answer.
    pub fn history(&self) -> &[(Question, Answer)] {
        &self.history
    }

    /// How many rules are learned so far, the accepted ones among them.
    pub fn rule_count(&self) -> usize {
        let accepted = self.history.iter().filter(|(_, answer)| matches!(answer, Answer::Accept(_)));
        verdict::standing(&self.beliefs, self.given).len() + accepted.count()
    }

    /// What is learned so far.
    pub fn outcome(&self) -> Result<Outcome> {
        learn::conclude(
            &self.problem(),
            verdict::proposal(&self.beliefs, &self.outcome, self.given, self.options.tolerate),
        )
    }

    /// The question that is expected to teach most, unless no new model is found.
    pub fn question(&mut self) -> Option<Question> {
        let chooser = self.chooser();
        let (stream, question) = (self.streams..self.streams + ROUNDS).find_map(|stream| {
            let mut proposals = chooser.proposals(self.options.seed, stream);
            proposals.retain(|proposal| !self.met.contains(&xmi::write(&proposal.model)));
            let questions = proposals.into_iter().map(|proposal| self.frame(proposal));
            Some((stream, questions.min_by(|a, b| b.0.total_cmp(&a.0))?.1))
        })?;
        self.streams = stream + 1;
        self.met.insert(xmi::write(&question.model));
        Some(question)
    }

    /// Takes in an answer, and learns again.
    pub fn answer(&mut self, question: Question, answer: Answer) -> Result<()> {
        let example = |label, path: &PathBuf| Example { path: path.clone(), label, model: question.model.clone() };
        match &answer {
            Answer::Label(label, path) => self.examples.push(example(*label, path)),
            Answer::Accept(path) => {
                self.examples.push(example(Label::Invalid, path));
                self.background.extend(question.rule.iter().map(|finding| finding.rule.clone()));
                self.taken_names.extend(question.rule.iter().map(|finding| finding.name().into()));
            }
            Answer::Skip => {}
        }
        self.history.push((question, answer));
        self.learn()
    }

    /// Takes back the last answer, and gives it with its question.
    pub fn undo(&mut self) -> Result<Option<(Question, Answer)>> {
        let Some((question, answer)) = self.history.pop() else { return Ok(None) };
        if matches!(answer, Answer::Accept(_)) && question.rule.is_some() {
            self.background.pop();
            self.taken_names.pop();
        }
        if !matches!(answer, Answer::Skip) {
            self.examples.pop();
        }
        self.learn()?;
        Ok(Some((question, answer)))
    }

    fn learn(&mut self) -> Result<()> {
        let credit = self.credit();
        let (examples, background, taken_names) = (&self.examples, &self.background, &self.taken_names);
        let problem = Problem { environment: self.environment, examples, background, taken_names };
        let has_valid = problem.labelled(Label::Valid).next().is_some();
        self.outcome = if has_valid { learn::learn(&problem, &self.options)? } else { Outcome::default() };
        self.beliefs = self.memory.weigh(&problem, &self.outcome, self.given, credit);
        let rejected: Vec<_> = self.history.iter().filter_map(|(question, _)| question.rejected.as_ref()).collect();
        self.beliefs.retain(|belief| !rejected.contains(&&belief.key));
        Ok(())
    }

    /// The labels so far, each with its question.
    fn labels(&self) -> impl Iterator<Item = (&Question, Label)> {
        self.history.iter().filter_map(|(question, answer)| match answer {
            Answer::Label(label, _) => Some((question, *label)),
            _ => None,
        })
    }

    /// How the odds of doubtful beliefs are to be scaled. Each "valid" for breaking some makes the next question bolder,
    /// and each "invalid" makes it more careful.
    fn credit(&self) -> f64 {
        self.labels().filter(|(question, _)| question.is_tentative).fold(1.0, |credit: f64, (question, label)| {
            let surprise = f64::from(u8::from(label == Label::Invalid)) - (1.0 - question.expected);
            (credit * (0.6 * surprise).exp()).clamp(0.1, 1.5)
        })
    }

    fn chooser(&self) -> Chooser<'_> {
        let problem = self.problem();
        let sound = |label| problem.labelled(label).filter(|(_, model)| validate::structure(model).is_empty());
        let is_explained =
            |example| self.beliefs.iter().any(|belief| belief.chance > 0.3 && belief.rejects.contains(example));
        let unexplained = sound(Label::Invalid).filter(|&(example, _)| !is_explained(example));
        // Recent explorations count most, since each surprise leads to a rule that then prevents its like.
        let (mut surprises, mut chances, mut isolations) = (1.0, 4.0, 0.0);
        for (question, label) in self.labels() {
            let surprise = if label == Label::Invalid { question.expected } else { 0.0 };
            match question.plan {
                Plan::Explore => (surprises, chances) = (0.8 * surprises + surprise, 0.8 * chances + question.expected),
                Plan::Isolate(_) => isolations += 1.0,
                Plan::Test(_) => isolations *= 0.9,
            }
        }
        Chooser {
            finder: &self.finder,
            beliefs: &self.beliefs,
            valid: sound(Label::Valid).map(|(_, model)| model).collect(),
            unexplained: unexplained.map(|(_, model)| model).collect(),
            audience: self.audience,
            surprise: f64::clamp(surprises / chances, 0.05, 0.5),
            patience: 0.95 * 0.85f64.powf(isolations),
        }
    }

    /// Puts a proposal as a question, about its rule where that is quicker, and gives its worth.
    fn frame(&self, Proposal { plan, model, mut worth }: Proposal) -> (f64, Question) {
        let was_put = |belief: &Belief| {
            let mut earlier = self.history.iter().filter_map(|(question, _)| question.rule.as_ref());
            earlier.any(|finding| beliefs::key(&finding.rule) == belief.key)
        };
        let mut rule = None;
        if let (Plan::Test(at), Audience::Person) = (plan, self.audience)
            && let belief = &self.beliefs[at]
            && let Some(finding) = verdict::finding(&self.outcome, belief)
            && belief.chance >= LIKELY_RULE
            && finding.confidence < Some(SURE_RULE)
            && finding.sentence.len() <= SHORT_SENTENCE
            && !was_put(belief)
        {
            (rule, worth) =
                (Some(finding.clone()), worth.max(beliefs::entropy(belief.chance) / self.audience.effort(2)));
        }
        let mut likely =
            self.beliefs.iter().filter(|belief| belief.chance >= FIRM || matches!(belief.source, Source::Rule(_)));
        let is_tentative = likely.all(|belief| belief.constraint.is_kept_by(&model));
        let expected = beliefs::chance_of_valid(&self.beliefs, &model);
        (worth, Question { model, rule, rejected: None, plan, expected, is_tentative })
    }
}
