//! Questions to a person. They go to standard error, so that the rules can be piped.

use std::io::{self, BufRead, IsTerminal};

use tempfile::TempDir;

use super::answers::Answers;
use crate::atomic;
use crate::cli::terminal::{self, Progress};
use crate::diagnostic::{Diagnostic, Result};
use crate::learn::ask::{Answer, Interview, Question};
use crate::project::Label;
use crate::report::ask::{self, Reply};

pub const NOTHING_TO_ASK: &str = "No further model was found to ask about.";

/// Asks until the person quits, the input ends, or `questions` are answered.
pub fn hold(interview: &mut Interview, answers: &mut Answers, questions: usize) -> Result<()> {
    let mut diagrams = None;
    let mut pending = None;
    while interview.history().len() < questions {
        let Some(mut question) = pending.take().or_else(|| thinking(|| interview.question())) else {
            terminal::say(NOTHING_TO_ASK);
            break;
        };
        let number = interview.history().len() + 1;
        terminal::converse(|out, palette| ask::write_question(out, number, &question, palette));
        let answer = loop {
            match read_reply(&question)? {
                Reply::Quit => return Ok(()),
                Reply::Diagram => draw(&question, number, &mut diagrams)?,
                Reply::Undo if number == 1 => terminal::say("There is nothing to undo."),
                Reply::Undo => break None,
                Reply::Skip => break Some(Answer::Skip),
                Reply::Valid => break Some(Answer::Label(Label::Valid, answers.save(&question.model, Label::Valid)?)),
                Reply::Invalid => {
                    break Some(Answer::Label(Label::Invalid, answers.save(&question.model, Label::Invalid)?));
                }
                Reply::Accept => {
                    let rule = question.rule.as_ref().expect("only a rule can be accepted");
                    break Some(Answer::Accept(answers.accept(&interview.problem(), rule, &question.model)?));
                }
                // That a rule is wrong does not say which models are valid, and only those can be saved.
                Reply::Reject => {
                    question.reject_rule();
                    terminal::converse(|out, palette| ask::write_counterexample(out, &question, palette));
                }
            }
        };
        match answer {
            Some(answer) => {
                thinking(|| interview.answer(question, answer))?;
                terminal::converse(|out, palette| ask::write_standing(out, interview.rule_count(), palette));
            }
            None => pending = undo(interview, answers)?,
        }
    }
    Ok(())
}

fn thinking<T>(job: impl FnOnce() -> T) -> T {
    let _progress = Progress::new("Learning");
    job()
}

fn undo(interview: &mut Interview, answers: &mut Answers) -> Result<Option<Question>> {
    let Some((question, answer)) = thinking(|| interview.undo())? else { return Ok(None) };
    if !matches!(answer, Answer::Skip) {
        answers.undo()?;
    }
    terminal::say("Took back the last answer.");
    Ok(Some(question))
}

fn read_reply(question: &Question) -> Result<Reply> {
    let replies = Reply::to(question);
    loop {
        terminal::converse(|out, palette| ask::write_prompt(out, replies, palette));
        let mut line = Vec::new();
        let read = io::stdin().lock().read_until(b'\n', &mut line);
        let is_at_end = read.map_err(|cause| Diagnostic::error(format!("cannot read the answer: {cause}")))? == 0;
        let typed = String::from_utf8_lossy(&line).trim().to_lowercase();
        if is_at_end || !io::stdin().is_terminal() {
            terminal::say(typed.escape_debug());
        }
        match replies.iter().find(|reply| reply.is_meant_by(&typed)) {
            _ if is_at_end => return Ok(Reply::Quit),
            Some(&reply) => return Ok(reply),
            None => terminal::say("Type the first letter of one of these, and press Enter."),
        }
    }
}

/// Writes the diagram as a page, which lasts as long as the dialogue.
fn draw(question: &Question, number: usize, folder: &mut Option<TempDir>) -> Result<()> {
    let fresh = || tempfile::tempdir().map_err(|cause| Diagnostic::io("write", &std::env::temp_dir(), &cause));
    let kept = folder.take().map_or_else(fresh, Ok)?;
    let path = folder.insert(kept).path().join("question.html");
    atomic::write(&path, ask::page(number, question).as_bytes())?;
    terminal::say(format_args!("Open or reload file://{}", path.display()));
    Ok(())
}
