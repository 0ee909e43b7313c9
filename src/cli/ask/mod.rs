//! `wellform ask`.

mod answers;
mod dialogue;

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueHint;

use super::Status;
use super::args::{self, Inputs, NoBackground, Seed};
use super::outputs::Outputs;
use super::terminal::{self, Progress};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::learn::ask::{Answer, Audience, Interview, Judge};
use crate::learn::{Options, Problem};
use crate::project::{Example, Examples, Label};
use answers::Answers;

/// How many questions a program gets unless the user says otherwise.
const QUESTIONS: usize = 40;

/// Improve the rules by having a person, or a command, judge new small models
///
/// Each answer is saved at once as an ordinary example, so a later `learn` or `ask` uses it. No examples are needed to
/// start.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  wellform ask my-project --out rules.ocl
  wellform ask my-project --judge 'java -jar validator.jar {}' --questions 100 --out rules.ocl")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    no_background: NoBackground,
    #[command(flatten)]
    outputs: Outputs,
    /// Let this command answer: it gets a model's path for {}, and exits with 0 for valid and 1 for invalid. It runs
    /// without a shell
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    judge: Option<String>,
    /// How long the judge may take for one model
    #[arg(long, value_name = "SECONDS", default_value_t = 60, requires = "judge", value_parser = clap::value_parser!(u32).range(1..))]
    judge_timeout: u32,
    /// Stop after this many questions [default: 40 for a judge, and no limit for a person]
    #[arg(long, value_name = "N")]
    questions: Option<usize>,
    /// Save the answers under this folder [default: answers, in the first PATH that is a folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Outputs")]
    answers: Option<PathBuf>,
    /// Learn in spite of up to N examples or answers with the wrong label, and name them
    #[arg(long, value_name = "N", default_value_t = 0)]
    tolerate: usize,
    #[command(flatten)]
    seed: Seed,
}

pub fn run(args: Args) -> Result<Status> {
    args.outputs.check()?;
    let patience = Duration::from_secs(args.judge_timeout.into());
    let judge = args.judge.as_ref().map(|command| Judge::new(command, patience)).transpose()?;
    let mut request = args.inputs.request();
    let folder = answers::folder(args.answers, &mut request)?;
    let (project, mut found) = args::examples(&request, args.no_background.background())?;
    terminal::say(format_args!("Starting from {}. Answers are saved in {}.", found.summary(), folder.display()));

    let given = answers::put_last(&mut found.examples, &folder);
    let taken_names = project.rules().names_of_theirs();
    let (environment, examples, background) = (project.environment(), &found.examples, &found.background);
    let problem = Problem { environment, examples, background, taken_names: &taken_names };
    let options = Options { seed: args.seed.seed, tolerate: args.tolerate, ..Options::default() };
    let audience = if judge.is_some() { Audience::Program } else { Audience::Person };
    let progress = Progress::new("Learning");
    let mut interview = Interview::resume(&problem, given, options, audience)?;
    let mut answers = Answers::new(folder, examples, &args.outputs.out);
    if let Some(judge) = &judge {
        consult(judge, &mut interview, &mut answers, args.questions.unwrap_or(QUESTIONS), &progress)?;
        drop(progress);
    } else {
        drop(progress);
        dialogue::hold(&mut interview, &mut answers, args.questions.unwrap_or(usize::MAX))?;
    }
    terminal::say(answers.summary());

    let problem = interview.problem();
    if problem.labelled(Label::Valid).next().is_none() {
        let error = Diagnostic::error("there is no valid example yet, so no rule is learned");
        return Err(error.with_help("run `ask` again to go on, or add a model that you know to be valid"));
    }
    let found =
        Examples { examples: problem.examples.to_vec(), background: problem.background.to_vec(), ..found.clone() };
    args.outputs.deliver(&problem, &interview.outcome()?, &found)?;
    Ok(Status::Done)
}

/// Puts up to `questions` questions to a program.
fn consult(
    judge: &Judge,
    interview: &mut Interview,
    answers: &mut Answers,
    questions: usize,
    progress: &Progress,
) -> Result<()> {
    progress.stage("Asking the judge", questions);
    // Many programs exit with 1 when they cannot work at all. So "invalid" counts only from one that can say "valid".
    let is_valid = |example: &&Example| example.label == Label::Valid;
    let mut trial = interview.problem().examples.iter().find(is_valid).map(|example| example.path.clone());
    let mut asked = 0;
    while asked < questions {
        let Some(question) = interview.question() else {
            terminal::say(dialogue::NOTHING_TO_ASK);
            break;
        };
        let label = judge.label(&question.model, answers.extension())?;
        asked += 1;
        if let Some(example) = trial.take().filter(|_| label == Label::Invalid) {
            if asked == questions {
                break;
            }
            asked += 1;
            if judge.label_file(&example)? == Label::Invalid {
                let error = Diagnostic::error("the judge rejects this valid example, so its answers are not used");
                return Err(error.at(Place::file(example)).with_help("run the judge on this file to see why"));
            }
        }
        let path = answers.save(&question.model, label)?;
        interview.answer(question, Answer::Label(label, path))?;
        progress.set(asked);
    }
    Ok(())
}
