//! A run of questions and answers.

mod update;

use std::path::PathBuf;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::Audience;
use super::beliefs::{self, Belief, Beliefs, Key};
use super::choose::{Chooser, LIKELY_RULE, Proposal, Purpose};
use super::introduce::Stranger;
use super::memory::Memory;
use super::verdict::Verdict;
use crate::diagnostic::Result;
use crate::generate::Finder;
use crate::learn::{self, Draft, Finding, Options, Outcome, Problem};
use crate::model::Model;
use crate::ocl::Environment;
use crate::project::{Example, Label};
use crate::rules::Rule;
use crate::{validate, xmi};

/// How often questions are built anew when all were asked before.
const ROUNDS: u64 = 6;
/// An answer that had this chance is not worth a run of the learner.
const FORESEEN: f64 = 0.8;
/// After so many models of which none was valid, the rules may well need an object that nothing contains.
const ONE_ROOT_TRIES: usize = 8;
/// A rule that is this sure is not worth a person's reading.
const SURE_RULE: f64 = 0.99;
/// A rule is only put to a person if its sentence is no longer than this.
const SHORT_SENTENCE: usize = 120;

/// A model to label.
#[derive(Clone, Debug)]
pub struct Question {
    /// The model, which meets the multiplicities and the existing rules.
    pub model: Model,
    /// A rule that the model breaks, and that a person can judge more quickly than the model.
    pub rule: Option<Finding>,
    /// The belief that is put as the rule.
    subject: Option<Key>,
    purpose: Purpose,
    /// The chance of "valid", by the beliefs alone.
    expected: f64,
}

impl Question {
    /// Takes in that the rule is wrong, which leaves the question about the model.
    pub fn reject_rule(&mut self) {
        self.rule = None;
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
    /// How many of the examples are no answers.
    given: usize,
    background: Vec<Rule>,
    history: Vec<(Question, Answer)>,
    /// What the learner made of the given examples.
    outcome: Outcome,
    /// The valid examples that seem to have the wrong label.
    misfiled: Vec<usize>,
    /// The invalid examples that need a new rule.
    open: FixedBitSet,
    memory: Memory<'a>,
    beliefs: Beliefs,
    strangers: Vec<Stranger>,
    /// The models that need no asking, as XMI.
    met: FxHashSet<String>,
    streams: u64,
    /// Whether there was an unforeseen answer since the learner last ran.
    has_news: bool,
}

impl<'a> Interview<'a> {
    /// Learns from the examples so far, of which there may be none.
    pub fn new(problem: &Problem<'a>, options: Options<'a>, audience: Audience) -> Result<Interview<'a>> {
        Interview::resume(problem, problem.examples.len(), options, audience)
    }

    /// As [`new`](Interview::new), where only the first so many examples were `given`, and the others are the answers of
    /// earlier interviews.
    pub fn resume(
        problem: &Problem<'a>,
        given: usize,
        options: Options<'a>,
        audience: Audience,
    ) -> Result<Interview<'a>> {
        let Problem { environment, examples, background, taken_names } = *problem;
        let models: Vec<_> = examples.iter().map(|example| &example.model).collect();
        let finder = Finder::with_one_root(environment.metamodel().clone(), &models[..given]);
        let mut interview = Interview {
            environment,
            options,
            audience,
            memory: Memory::new(environment, given, options.tolerate),
            finder,
            taken_names: taken_names.to_vec(),
            examples: examples.to_vec(),
            given,
            background: background.to_vec(),
            history: Vec::new(),
            outcome: Outcome::default(),
            misfiled: Vec::new(),
            open: FixedBitSet::new(),
            beliefs: Beliefs::default(),
            strangers: Vec::new(),
            met: models.into_iter().map(xmi::write).collect(),
            streams: 0,
            has_news: examples.len() > given,
        };
        interview.memory.add_habits(&interview.finder);
        interview.learn_from_given()?;
        interview.update(true)?;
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
        let learned = if self.has_answers() { self.verdict().standing().len() } else { self.outcome.rules.len() };
        learned + accepted.count()
    }

    /// What is learned so far.
    pub fn outcome(&self) -> Result<Outcome> {
        if !self.has_answers() {
            return Ok(self.outcome.clone());
        }
        learn::conclude(&self.problem(), self.verdict().proposal(self.options.tolerate))
    }

    /// The question that is expected to teach most, unless no new model is found.
    pub fn question(&mut self) -> Option<Question> {
        // The existing rules may need an object that nothing contains.
        self.best_question().or_else(|| {
            (self.history.is_empty() && self.finder.has_one_root()).then(|| self.allow_further_roots())?;
            self.update(false).ok()?;
            self.best_question()
        })
    }

    fn allow_further_roots(&mut self) {
        if self.finder.has_one_root() {
            let models: Vec<_> = self.examples[..self.given].iter().map(|example| &example.model).collect();
            self.finder = Finder::new(self.environment.metamodel().clone(), &models);
            self.memory.add_habits(&self.finder);
        }
    }

    fn best_question(&mut self) -> Option<Question> {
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
        self.has_news |= match answer {
            Answer::Label(Label::Valid, _) => question.expected < FORESEEN,
            Answer::Label(..) => question.expected > 1.0 - FORESEEN,
            _ => false,
        };
        self.history.push((question, answer));
        if self.examples.len() >= ONE_ROOT_TRIES && self.valid().next().is_none() {
            self.allow_further_roots();
        }
        // The learner takes most of the time, and two answers seldom give it more to say than the second alone.
        let is_due = self.history.len().is_multiple_of(2) && std::mem::take(&mut self.has_news);
        self.update(is_due)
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
            self.memory.forget(self.examples.len());
        }
        self.update(false)?;
        Ok(Some((question, answer)))
    }

    fn has_answers(&self) -> bool {
        self.examples.len() > self.given
    }

    fn valid(&self) -> impl Iterator<Item = &Model> {
        self.problem().labelled(Label::Valid).map(|(_, model)| model)
    }

    fn verdict(&self) -> Verdict<'_> {
        let Interview { finder, beliefs, strangers, examples, given, .. } = self;
        Verdict { finder, beliefs, strangers, examples, given: *given, seed: self.options.seed }
    }

    /// The labels so far, each with its question.
    fn labels(&self) -> impl Iterator<Item = (&Question, Label)> {
        self.history.iter().filter_map(|(question, answer)| match answer {
            Answer::Label(label, _) => Some((question, *label)),
            _ => None,
        })
    }

    fn chooser(&self) -> Chooser<'_> {
        let (problem, open) = (self.problem(), &self.open);
        let sound = |label| problem.labelled(label).filter(|(_, model)| validate::structure(model).is_empty());
        let unexplained =
            sound(Label::Invalid).filter(|&(example, _)| open[example] && self.beliefs.chance_explained(example) < 0.6);
        // Recent explorations count most, since each surprise leads to a rule that then prevents its like.
        let (mut surprises, mut chances, mut isolations) = (0.5, 4.0, 0.0);
        for (question, label) in self.labels() {
            let surprise = question.expected - f64::from(u8::from(label == Label::Valid));
            match question.purpose {
                Purpose::Explore => {
                    (surprises, chances) = (0.8 * surprises + surprise, 0.8 * chances + question.expected)
                }
                Purpose::Isolate => isolations += 1.0,
                _ => isolations *= 0.9,
            }
        }
        Chooser {
            finder: &self.finder,
            beliefs: &self.beliefs,
            valid: sound(Label::Valid).map(|(_, model)| model).collect(),
            unexplained: unexplained.map(|(_, model)| model).collect(),
            strangers: &self.strangers,
            audience: self.audience,
            surprise: f64::clamp(surprises / chances, 0.06, 0.4),
            patience: 1.15 * 0.93f64.powf(isolations),
        }
    }

    /// Puts a proposal as a question, about its rule where that is quicker, and gives its worth.
    fn frame(&self, Proposal { purpose, model, subject, expected, worth }: Proposal) -> (f64, Question) {
        let mut question = Question { model, rule: None, subject: None, purpose, expected };
        let Some((belief, finding)) = subject.and_then(|belief| Some((belief, self.as_rule(belief)?))) else {
            return (worth, question);
        };
        (question.rule, question.subject) = (Some(finding), Some(belief.key.clone()));
        (worth.max(beliefs::entropy(belief.chance.min(0.7)) / self.audience.effort(0)), question)
    }

    /// The belief as a rule that is worth a person's reading.
    fn as_rule(&self, belief: &Belief) -> Option<Finding> {
        let was_put = self.history.iter().any(|(question, _)| question.subject.as_ref() == Some(&belief.key));
        if was_put || self.audience == Audience::Program || !(LIKELY_RULE..SURE_RULE).contains(&belief.chance) {
            return None;
        }
        let draft = Draft { confidence: Some(belief.chance), ..Draft::new(belief.key.0, belief.key.1.clone()) };
        let proposal = learn::Proposal { rules: vec![draft], ..Default::default() };
        let finding = learn::conclude(&self.problem(), proposal).ok()?.rules.pop()?;
        (finding.sentence.len() <= SHORT_SENTENCE).then_some(finding)
    }
}
