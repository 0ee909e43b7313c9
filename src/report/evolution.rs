//! How a run of one of the papers' engines went, for a terminal.

use std::io::{self, Write};

use super::Palette;
use crate::learn::{Evolution, Solution};
use crate::phrase::counted;

/// The run in a line and, if asked for, its Pareto front.
pub fn write(out: &mut dyn Write, evolution: &Evolution, with_front: bool, palette: Palette) -> io::Result<()> {
    let Palette { strong, accent, .. } = palette;
    let Evolution { generations, best, front, .. } = evolution;
    let generations = counted(*generations, "generation");
    writeln!(out, "\nThe best set of {generations} has fitness {:.3}, {}.", best.fitness, scores(best))?;
    if !with_front {
        return Ok(());
    }
    if front.is_empty() {
        return writeln!(out, "This engine has one objective, so that set is all of its Pareto front.");
    }
    writeln!(out, "\n{strong}Pareto front of the last generation:{strong:#}")?;
    for (number, solution) in (1..).zip(front) {
        writeln!(out, "\n{strong}{number}.{strong:#} {}", scores(solution))?;
        solution.rules.iter().try_for_each(|rule| writeln!(out, "  {accent}{rule}{accent:#}"))?;
    }
    Ok(())
}

fn scores(solution: &Solution) -> String {
    let objectives =
        [("accuracy", Some(solution.accuracy)), ("size", solution.size), ("diversity", solution.diversity)];
    let objectives = objectives.into_iter().filter_map(|(name, value)| Some(format!("{name} {:.3}, ", value?)));
    objectives.collect::<String>() + &counted(solution.leaves, "pattern instance")
}
