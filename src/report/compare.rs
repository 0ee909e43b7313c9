//! How two sets of rules differ, as text and JSON.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Palette, tree};
use crate::compare::{Comparison, Entry, Rates, Relation, Side, Verdict};
use crate::model::Model;
use crate::phrase::{counted, list};
use crate::xmi;

/// A run of `compare`.
pub struct Report<'a> {
    /// The first set and the second.
    pub sides: [&'a Side; 2],
    /// How they differ.
    pub comparison: &'a Comparison,
    /// Where the witnesses are saved, if they are.
    pub folder: Option<&'a Path>,
}

/// One rule of one side.
struct Row<'a> {
    side: usize,
    rule: usize,
    entry: &'a Entry,
}

const LETTERS: [&str; 2] = ["A", "B"];

impl Report<'_> {
    /// Each witness, with the file that it is saved as.
    pub fn witnesses(&self) -> impl Iterator<Item = (PathBuf, &Model)> {
        (0..2).flat_map(|side| self.rows(side)).filter_map(|row| match &row.entry.verdict {
            Verdict::Witness(model, _) => Some((self.file(&row)?, &**model)),
            _ => None,
        })
    }

    /// Writes the matches, each other rule with its witness, and the scores.
    pub fn write_text(&self, out: &mut dyn Write, palette: Palette) -> io::Result<()> {
        let Palette { strong, good, bad, .. } = palette;
        for (letter, side) in LETTERS.iter().zip(self.sides) {
            writeln!(out, "{letter} is {}, with {}.", side.path.display(), counted(side.set.rules.len(), "rule"))?;
        }
        let (same, rest): (Vec<_>, Vec<_>) = self.rows(0).partition(Row::is_matched);
        if !same.is_empty() {
            writeln!(out, "\n{strong}The same in A and B{strong:#}")?;
        }
        for row in same {
            let (own, others) = (self.title(0, row.rule), self.related(&row, Relation::Same));
            writeln!(out, "  {own}{}", if others == own { String::new() } else { format!(" = {others}") })?;
        }
        for row in rest.into_iter().chain(self.rows(1).filter(|row| !row.is_matched())) {
            self.write_row(out, &row, palette)?;
        }
        let scores = self.comparison.scores;
        let rates = |rates: Rates| format!("precision {:.2}, recall {:.2}", rates.precision, rates.recall);
        writeln!(out, "\n{strong}A, with B as the expected rules{strong:#}")?;
        writeln!(
            out,
            "  FOU {}, SUB {}, INC {}, MIS {}",
            scores.found, scores.subsumed, scores.incorrect, scores.missing
        )?;
        writeln!(out, "  strict:  {}\n  relaxed: {}\n", rates(scores.strict()), rates(scores.relaxed()))?;
        let conclusion =
            match [0, 1].map(|side| self.rows(side).any(|row| matches!(row.entry.verdict, Verdict::Witness(..)))) {
                _ if self.comparison.is_same() => {
                    return writeln!(out, "{good}No model was found that tells A from B.{good:#}");
                }
                [true, true] => "A and B differ: each rejects models that the other accepts.",
                [true, false] => "A and B differ: A rejects models that B accepts.",
                [false, true] => "A and B differ: B rejects models that A accepts.",
                [false, false] => "A and B may differ: some rules could not be tried.",
            };
        writeln!(out, "{bad}{conclusion}{bad:#}")
    }

    fn write_row(&self, out: &mut dyn Write, row: &Row, palette: Palette) -> io::Result<()> {
        let Palette { strong, accent, faint, .. } = palette;
        let (own, other) = (LETTERS[row.side], LETTERS[1 - row.side]);
        let relations = [(Relation::Stronger, "stronger"), (Relation::Weaker, "weaker")].map(|(relation, word)| {
            Some(self.related(row, relation))
                .filter(|names| !names.is_empty())
                .map(|names| format!("{word} than {other}'s {names}"))
        });
        let relations: Vec<_> = relations.into_iter().flatten().collect();
        let standing = if relations.is_empty() { format!("missing from {other}") } else { relations.join(", and ") };
        writeln!(out, "\n{strong}{own}'s {}{strong:#} is {standing}", self.title(row.side, row.rule))?;
        if let Some(text) = &self.sides[row.side].set.rules[row.rule].text {
            text.trim().lines().try_for_each(|line| writeln!(out, "  {accent}{}{accent:#}", line.trim()))?;
        }
        match &row.entry.verdict {
            Verdict::Enforced => {
                writeln!(out, "  {other} enforces it: no model was found that meets {other} and breaks it.")
            }
            Verdict::NeverBroken => writeln!(out, "  No model was found that breaks it."),
            Verdict::Undecided => {
                writeln!(out, "  Undecided: no model of {other} was found with an object of its class.")
            }
            Verdict::Witness(model, culprits) => {
                let file = self.file(row).map(|file| format!(" {faint}({}){faint:#}", file.display()));
                writeln!(out, "  {other} accepts this model{}:", file.unwrap_or_default())?;
                tree::write(out, model, culprits, "    ", palette)
            }
        }
    }

    /// The same as data.
    pub fn json(&self) -> Value {
        let side = |side: usize| {
            let rules: Vec<_> = self.rows(side).map(|row| self.row_json(&row)).collect();
            json!({ "path": self.sides[side].path.to_string_lossy(), "rules": rules })
        };
        let scores = self.comparison.scores;
        json!({
            "same": self.comparison.is_same(), "a": side(0), "b": side(1),
            "fou": scores.found, "sub": scores.subsumed, "inc": scores.incorrect, "mis": scores.missing,
            "strict": scores.strict(), "relaxed": scores.relaxed(),
        })
    }

    fn row_json(&self, row: &Row) -> Value {
        let side = self.sides[row.side];
        let rule = &side.set.rules[row.rule];
        let related = row.entry.related.iter().map(|&(other, relation)| {
            json!({ "relation": relation, "index": other, "rule": self.sides[1 - row.side].set.rules[other].name })
        });
        let (verdict, witness) = match &row.entry.verdict {
            Verdict::Enforced => ("enforced", Value::Null),
            Verdict::NeverBroken => ("never-broken", Value::Null),
            Verdict::Undecided => ("undecided", Value::Null),
            Verdict::Witness(model, culprits) => {
                let fragments = xmi::Fragments::new(model);
                let objects: Vec<_> = culprits.iter().map(|&object| fragments.of(object)).collect();
                let path = self.file(row).map(|path| path.display().to_string());
                ("differs", json!({ "path": path, "objects": objects, "xmi": xmi::write(model) }))
            }
        };
        json!({
            "rule": rule.name, "context": side.environment.metamodel()[rule.context].name, "ocl": rule.text,
            "related": related.collect::<Vec<_>>(), "verdict": verdict, "witness": witness,
        })
    }

    fn rows(&self, side: usize) -> impl Iterator<Item = Row<'_>> {
        let entries = [&self.comparison.first, &self.comparison.second][side];
        entries.iter().enumerate().map(move |(rule, entry)| Row { side, rule, entry })
    }

    fn title(&self, side: usize, rule: usize) -> String {
        self.sides[side].set.rules[rule].title(self.sides[side].environment.metamodel())
    }

    fn related(&self, row: &Row, wanted: Relation) -> String {
        let others = row.entry.related.iter().filter(|&&(_, relation)| relation == wanted);
        list(&others.map(|&(other, _)| self.title(1 - row.side, other)).collect::<Vec<_>>(), "and")
    }

    fn file(&self, row: &Row) -> Option<PathBuf> {
        let name = self.sides[row.side].set.rules[row.rule].name.as_deref().unwrap_or("rule");
        let name: String = name.chars().filter(char::is_ascii_alphanumeric).take(60).collect();
        Some(self.folder?.join(format!("{}{}-{name}.xmi", LETTERS[row.side], row.rule + 1)))
    }
}

impl Row<'_> {
    fn is_matched(&self) -> bool {
        self.entry.related.iter().any(|&(_, relation)| relation == Relation::Same)
    }
}
