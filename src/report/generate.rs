//! What `generate` wrote, and what it could not find.

use std::io::{self, Write};
use std::path::Path;

use super::Palette;
use crate::diagnostic::Diagnostic;
use crate::ecore::{ClassId, FeatureId, Metamodel};
use crate::generate::{Finder, Obstacle, Part, Samples};
use crate::phrase::{counted, list};
use crate::project::UNLABELLED;
use crate::rules::Rule;

/// The file that names the rules which each invalid model breaks.
pub const VIOLATIONS: &str = "violations.tsv";
/// A list names no more than this many things.
const MOST_LISTED: usize = 12;

type IsKind = fn(&&Part) -> bool;

/// A run of `generate`.
#[allow(missing_docs)]
pub struct Report<'a> {
    pub finder: &'a Finder,
    pub rules: &'a [Rule],
    pub samples: &'a Samples,
    /// How many models of each label were asked for.
    pub count: usize,
    pub folder: &'a Path,
}

/// The name of one of `count` model files.
pub fn file_name(index: usize, count: usize) -> String {
    format!("{index:0width$}.xmi", width = count.saturating_sub(1).to_string().len().max(3))
}

impl Report<'_> {
    /// Writes the summary.
    pub fn write_text(&self, out: &mut dyn Write, palette: Palette) -> io::Result<()> {
        let Palette { strong, doubtful, .. } = palette;
        let (valid, invalid) = (self.samples.valid.len(), self.samples.invalid.len());
        if self.rules.is_empty() {
            let folder = self.folder.join(UNLABELLED);
            writeln!(out, "{strong}Wrote {} to {}.{strong:#}", counted(valid, "model"), folder.display())?;
            writeln!(
                out,
                "There are no rules to label them by. Move each into a folder valid/ or invalid/ to learn from it."
            )?;
        } else {
            let invalid = counted(invalid, "invalid model");
            writeln!(out, "{strong}Wrote {valid} valid and {invalid} to {}.{strong:#}", self.folder.display())?;
        }
        if valid < self.count || invalid < self.count && !self.rules.is_empty() {
            writeln!(out, "{doubtful}No more were found{doubtful:#}, of the {} that were asked for.", self.count)?;
        }
        self.write_rules(out, palette)?;
        self.write_coverage(out, palette)
    }

    fn write_rules(&self, out: &mut dyn Write, Palette { doubtful, faint, .. }: Palette) -> io::Result<()> {
        let titles: Vec<_> = self.rules.iter().map(|rule| rule.title(self.finder.metamodel())).collect();
        let Some(width) = titles.iter().map(|title| title.chars().count()).max() else { return Ok(()) };
        writeln!(out, "\n{faint}{:width$}  broken alone  with others{faint:#}", "Rule")?;
        for (rule, title) in titles.iter().enumerate() {
            let misses = self.samples.invalid.iter().filter(|miss| miss.broken.contains(&rule));
            let (all, alone) = (misses.clone().count(), misses.filter(|miss| miss.broken.len() == 1).count());
            write!(out, "{title:width$}  {alone:12}  {:11}", all - alone)?;
            match all {
                0 if self.samples.unbroken.contains(&rule) => {
                    writeln!(out, "  {doubtful}no way to break it found{doubtful:#}")?
                }
                0 => writeln!(out, "  {doubtful}needs a greater --count{doubtful:#}")?,
                _ => writeln!(out)?,
            }
        }
        Ok(())
    }

    fn write_coverage(&self, out: &mut dyn Write, Palette { doubtful, .. }: Palette) -> io::Result<()> {
        let (metamodel, coverage) = (self.finder.metamodel(), &self.samples.coverage);
        let kinds: [(&str, IsKind, usize); 3] = [
            ("class", |part| matches!(part, Part::Class(_)), self.finder.obstacles().len()),
            ("feature", |part| matches!(part, Part::Feature(_)), 0),
            ("literal", |part| matches!(part, Part::Literal(..)), 0),
        ];
        let shares = kinds.into_iter().filter_map(|(noun, is_one, blocked)| {
            let shown = coverage.shown.iter().filter(is_one).count();
            let all = shown + coverage.missing.iter().filter(is_one).count() + blocked;
            (all > 0).then(|| format!("{shown} of {}", counted(all, noun)))
        });
        let models = if self.rules.is_empty() { "models" } else { "valid models" };
        writeln!(out, "\nThe {models} cover {}.", list(&shares.collect::<Vec<_>>(), "and"))?;
        if !coverage.missing.is_empty() {
            let names = some(coverage.missing.iter().map(|part| part.name(metamodel)));
            writeln!(out, "{doubtful}None found with:{doubtful:#} {}", names.join(", "))?;
        }
        if !self.finder.obstacles().is_empty() {
            writeln!(out, "{doubtful}Classes left out:{doubtful:#}{}", self.obstacles())?;
        }
        Ok(())
    }

    /// The contents of [`VIOLATIONS`]: for each invalid model its file, a tab, and its rules with commas between.
    pub fn violations(&self) -> String {
        let name = |&rule: &usize| {
            let rule: &Rule = &self.rules[rule];
            let is_unique = self.rules.iter().filter(|other| other.name == rule.name).count() == 1;
            let name = rule.name.clone().filter(|_| is_unique).unwrap_or_else(|| rule.title(self.finder.metamodel()));
            name.replace(|c: char| c == ',' || c.is_control(), " ")
        };
        let rows = self.samples.invalid.iter().enumerate().map(|(index, miss)| {
            format!(
                "{}\t{}\n",
                file_name(index, self.count),
                miss.broken.iter().map(name).collect::<Vec<_>>().join(",")
            )
        });
        rows.collect()
    }

    /// Why there is no valid model.
    pub fn failure(&self) -> Diagnostic {
        let titles = some(self.samples.conflict.iter().map(|&rule| self.rules[rule].title(self.finder.metamodel())));
        match (self.finder.classes(), self.finder.obstacles()) {
            ([], []) => Diagnostic::error("the metamodel has no concrete class, other than any DocumentRoot"),
            ([], _) => Diagnostic::error(format!("no class can be given objects:{}", self.obstacles())),
            _ if titles.is_empty() => Diagnostic::error("found no model that meets the multiplicities")
                .with_help("each object may require more objects than can link back to it"),
            _ => {
                Diagnostic::error(format!("found no model that meets the multiplicities and {}", list(&titles, "and")))
                    .with_help("they may contradict each other; if not, try a greater --budget")
            }
        }
    }

    fn obstacles(&self) -> String {
        let lines = self.finder.obstacles().iter().map(|&(class, why)| explain(self.finder.metamodel(), class, why));
        some(lines).iter().map(|line| format!("\n  {line}")).collect()
    }
}

fn explain(metamodel: &Metamodel, class: ClassId, obstacle: Obstacle) -> String {
    let (name, ty) = (&metamodel[class].name, |feature: FeatureId| metamodel.name_of(metamodel[feature].ty));
    let (feature, reason) = match obstacle {
        Obstacle::NoName => return format!("`{name}` is no name by which a file can tell a class"),
        Obstacle::CircularSupertypes => return format!("{name} has supertypes that form a circle"),
        Obstacle::NoSupertype => return format!("{name} has a supertype that was not found"),
        Obstacle::Bounds(id) => {
            (id, format!("whose lower bound of {} cannot be met", metamodel[id].multiplicity.lower))
        }
        Obstacle::NotStored(id) => (id, "which no file stores".into()),
        Obstacle::NoType(id) => (id, "whose type is missing or was not found".into()),
        Obstacle::NoJavaClass(id) => (
            id,
            format!("and EMF reads no value of {}, whose instanceClassName is no full name of a Java class", ty(id)),
        ),
        Obstacle::NoEntry(id) => (id, "a feature map for which no entry is known".into()),
        Obstacle::NoValue(id) => (id, format!("and no value of {} is known", ty(id))),
        Obstacle::NoTarget(id) => (id, format!("and no {} can be made for it", ty(id))),
        Obstacle::Endless(id) => (id, "which leads on without end".into()),
        Obstacle::TwoContainers(id) => (id, "which would be its second container".into()),
    };
    format!("{name} requires `{}`, {reason}", metamodel[feature].name)
}

/// The first few of `items`, and the number of the others.
fn some(items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let rest = items.len().checked_sub(MOST_LISTED).filter(|&rest| rest > 0);
    items.take(MOST_LISTED).chain(rest.map(|rest| format!("{rest} more"))).collect()
}
