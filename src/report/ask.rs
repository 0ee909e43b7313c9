//! The questions of `ask`, as a person sees them.

use std::io::{self, Write};

use maud::html;

use super::diagram::{Focus, object_diagram};
use super::{Palette, tree};
use crate::learn::ask::Question;
use crate::phrase::counted;

/// What a person can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Reply {
    Valid,
    Invalid,
    Accept,
    Reject,
    Diagram,
    Skip,
    Undo,
    Quit,
}

impl Reply {
    /// The replies that fit `question`.
    pub fn to(question: &Question) -> &'static [Reply] {
        use Reply::*;
        if question.rule.is_some() {
            &[Accept, Reject, Skip, Undo, Quit]
        } else {
            &[Valid, Invalid, Diagram, Skip, Undo, Quit]
        }
    }

    /// Whether `typed`, in lower case, is the start of this reply's word, or the yes or no that it amounts to.
    pub fn is_meant_by(self, typed: &str) -> bool {
        let plain = match self {
            Reply::Valid | Reply::Accept => "yes",
            Reply::Invalid | Reply::Reject => "no",
            _ => "",
        };
        !typed.is_empty() && (self.word().starts_with(typed) || plain.starts_with(typed))
    }

    fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// Writes a question: a rule in English, or a model as a tree.
pub fn write_question(out: &mut dyn Write, number: usize, question: &Question, palette: Palette) -> io::Result<()> {
    let Palette { strong, accent, .. } = palette;
    let Some(finding) = &question.rule else {
        writeln!(out, "\n{strong}{number}. Is this model valid?{strong:#}")?;
        return tree::write(out, &question.model, &[], "   ", palette);
    };
    let context = &question.model.metamodel()[finding.rule.context].name;
    writeln!(out, "\n{strong}{number}. Must every model keep this rule?{strong:#}\n   {}", finding.sentence)?;
    writeln!(out, "   {accent}context {context} inv: {}{accent:#}", finding.ocl())
}

/// Writes the question that follows a rejected rule.
pub fn write_counterexample(out: &mut dyn Write, question: &Question, palette: Palette) -> io::Result<()> {
    let strong = palette.strong;
    writeln!(out, "\n{strong}This model breaks that rule. Is it valid?{strong:#}")?;
    tree::write(out, &question.model, &[], "   ", palette)
}

/// Writes the choice of replies, and leaves the line open.
pub fn write_prompt(out: &mut dyn Write, replies: &[Reply], Palette { strong, .. }: Palette) -> io::Result<()> {
    let keyed = |reply: &Reply| {
        let word = reply.word();
        format!("[{strong}{}{strong:#}]{}", &word[..1], &word[1..])
    };
    write!(out, "{}: ", replies.iter().map(keyed).collect::<Vec<_>>().join(", "))
}

/// Writes how far learning has come.
pub fn write_standing(out: &mut dyn Write, rules: usize, Palette { faint, .. }: Palette) -> io::Result<()> {
    writeln!(out, "{faint}{} so far.{faint:#}", counted(rules, "rule"))
}

/// A page with the diagram of a question's model.
pub fn page(number: usize, question: &Question) -> String {
    let title = format!("Question {number}: is this model valid?");
    let diagram = object_diagram(&question.model, &Focus::default(), "The objects of the model, and their links");
    super::html::page(&title, html! { h1 { (title) } figure { (diagram) } })
}
