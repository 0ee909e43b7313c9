//! Inputs of any size: a company with teams of people, who have managers and tasks.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const TEAM_SIZE: usize = 10;
/// A team, its people, and a task for each.
const OBJECTS_PER_TEAM: usize = 1 + 2 * TEAM_SIZE;

const ROOT: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<firm:Company xmi:version="2.0" xmlns:xmi="http://www.omg.org/XMI" xmlns:firm="http://example.org/firm" name="Acme">"#;

/// Rules that every generated company meets.
pub const RULES: &str = "
context Person
inv Named: self.name <> null and self.name.size() > 0
inv Adult: self.age >= 18
inv PaidLessThanManager: self.manager <> null implies self.salary <= self.manager.salary
inv NoManagerCycle: self.manager->closure(p | p.manager)->excludes(self)
context Team
inv UniqueMemberNames: self.members->isUnique(p | p.name)
inv OneLeader: self.members->select(p | p.manager = null)->size() = 1
inv WithinBudget: self.members.salary->sum() <= self.budget
context Task
inv AssignedInTeam: self.team.members->includes(self.assignee)";

/// A file of the checkout, such as `ecore-samples/conference`.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Writes `firm.ecore`, and `rules.ocl` with the given contexts and invariants.
pub fn write_metamodel(folder: &Path, rules: &str) {
    fs::write(folder.join("firm.ecore"), include_str!("firm.ecore")).unwrap();
    fs::write(folder.join("rules.ocl"), format!("import 'firm.ecore'\npackage firm\n{rules}\nendpackage\n")).unwrap();
}

/// Writes a company of about `objects` objects, of which nearly half are people, and gives the file's size.
pub fn write_company(path: &Path, objects: usize, seed: u64) -> u64 {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    write_model(path, |out| {
        (0..objects.div_ceil(OBJECTS_PER_TEAM)).try_for_each(|team| write_team(out, team, &mut rng))
    })
}

/// Writes a company whose teams are nested `depth` deep, and gives the file's size.
pub fn write_chain(path: &Path, depth: usize) -> u64 {
    write_model(path, |out| {
        (0..depth).try_for_each(|level| writeln!(out, r#"<teams name="Team {level}">"#))?;
        (0..depth).try_for_each(|_| writeln!(out, "</teams>"))
    })
}

/// Writes a company whose people have only a name, so that its elements are short, and gives the file's size.
pub fn write_names(path: &Path, people: usize) -> u64 {
    write_model(path, |out| {
        writeln!(out, "  <teams>")?;
        (0..people).try_for_each(|number| writeln!(out, r#"    <members name="p{number}"/>"#))?;
        writeln!(out, "  </teams>")
    })
}

/// Writes a team in which each person has the next for a manager, and gives the file's size.
pub fn write_line_of_command(path: &Path, people: usize) -> u64 {
    write_model(path, |out| {
        writeln!(out, "<teams>")?;
        (1..people).try_for_each(|next| writeln!(out, r#"<members manager="//@teams.0/@members.{next}"/>"#))?;
        writeln!(out, "<members/></teams>")
    })
}

fn write_model(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> u64 {
    let mut out = BufWriter::new(File::create(path).unwrap());
    writeln!(out, "{ROOT}").unwrap();
    contents(&mut out).unwrap();
    writeln!(out, "</firm:Company>").unwrap();
    out.into_inner().unwrap().metadata().unwrap().len()
}

fn write_team(out: &mut dyn Write, team: usize, rng: &mut ChaCha8Rng) -> io::Result<()> {
    writeln!(out, r#"  <teams name="Team {team}" budget="{}">"#, rng.random_range(1_000_000..2_000_000))?;
    for member in 0..TEAM_SIZE {
        let (number, age) = (team * TEAM_SIZE + member, rng.random_range(18..67));
        let salary = 90_000 - 5_000 * member + rng.random_range(0..5_000);
        write!(out, r#"    <members name="Person {number}" badge="{number}" age="{age}" salary="{salary}""#)?;
        if member > 0 {
            write!(out, r#" manager="//@teams.{team}/@members.{}""#, rng.random_range(0..member))?;
        }
        writeln!(out, "/>")?;
    }
    for task in 0..TEAM_SIZE {
        let (hours, assignee) = (rng.random_range(1..200), rng.random_range(0..TEAM_SIZE));
        let title = format!("Task {task} of team {team}");
        writeln!(
            out,
            r#"    <tasks title="{title}" hours="{hours}" assignee="//@teams.{team}/@members.{assignee}"/>"#
        )?;
    }
    writeln!(out, "  </teams>")
}
