//! Tests of a number against a constant.

use super::cost::*;
use super::gap::{Bound, LARGEST_CONSTANT, Scale};
use super::{Costs, Grammar, Known, Literals};
use crate::learn::search::column::Cell;
use crate::learn::search::term::{Term, Test};
use crate::ocl::BinaryOp;

/// How many gaps inside the range of an attribute are tried, as conditions mostly: `age < 18`.
const INNER_GAPS: usize = 48;

impl Grammar<'_> {
    pub(super) fn test_bounds(&self, known: &Known, whole: bool, literals: &mut Literals) {
        use BinaryOp::*;
        let (is_size, scale) = (
            is_size(&known.term),
            Scale::new(&known.column.cells[..self.valid_rows], whole, self.setting.is_deliberate),
        );
        let is_length = matches!(*known.term, Term::Length(_));
        let is_attribute = matches!(*known.term, Term::Step(..));
        let is_own_attribute = known.term.own_feature().is_some() && !self.is_nested;
        let plain: &[(BinaryOp, Cell)] = match is_size {
            true => &[
                (LessOrEqual, 0.0),
                (GreaterOrEqual, 1.0),
                (LessOrEqual, 1.0),
                (GreaterOrEqual, 2.0),
                (LessOrEqual, 2.0),
                (Equal, 1.0),
                (Equal, 2.0),
            ],
            false => &[
                (Greater, 0.0),
                (GreaterOrEqual, 0.0),
                (LessOrEqual, 0.0),
                (Less, 0.0),
                (Equal, 0.0),
                (LessOrEqual, 1.0),
                (Greater, 1.0),
                (Equal, 1.0),
            ],
        };
        let mut bounds: Vec<Bound> = plain.iter().map(|&(op, constant)| Bound { op, constant }).collect();
        if !self.is_nested && literals.wants(known.cost + BOUND + constant(3.0) + DISTANT_BOUND) {
            bounds.extend(self.bounds_from_examples(known, scale, is_attribute && known.steps.len() <= 2));
        }
        let present = known.column.present();
        for Bound { op, constant: value } in bounds.into_iter().filter(|bound| bound.constant.abs() <= LARGEST_CONSTANT)
        {
            // "At least 2" is as plain as "more than 1".
            let written = if is_size && op == GreaterOrEqual && value <= 2.0 { value - 1.0 } else { value };
            let surcharges = [
                (is_size && value == 2.0 && op != GreaterOrEqual, AT_MOST_TWO),
                (op == Equal, if is_size { EXACT_SIZE } else { EXACT }),
                (!is_attribute && !is_length && written.abs() > 2.0 && written != 100.0, LARGE_SIZE),
                (is_attribute && !is_own_attribute && (written != 0.0 || !self.is_nested), DISTANT_BOUND),
                (is_attribute && (written == 1.0 || written == 2.0), SMALL_VALUE),
                (!is_size && written == 0.0 && matches!(op, Less | LessOrEqual), EXACT),
            ];
            let cost = known.cost + BOUND + constant(written) + total(surcharges);
            if !literals.wants(cost) {
                continue;
            }
            let bound = Bound { op, constant: value };
            let atom = bound.of(&known.term);
            let holds = match op {
                Less => known.column.matching(|cell| cell < value),
                LessOrEqual => known.column.matching(|cell| cell <= value),
                Greater => known.column.matching(|cell| cell > value),
                GreaterOrEqual => known.column.matching(|cell| cell >= value),
                _ => known.column.matching(|cell| cell == value),
            };
            if op == Equal {
                let costs = Costs { asserted: cost, negated: cost + UNEQUAL_NUMBER, as_condition: BOUND_CONDITION };
                literals.add_within(atom, costs, &present, holds);
            } else {
                let fails = &present ^ &holds;
                let is_edge = (is_attribute && !self.is_nested || is_length)
                    && !fails.contains_any_in_range(..self.valid_rows)
                    && fails.contains_any_in_range(..self.example_rows);
                let rebate = total([(is_edge, (1.0 - EDGE_SHARE) * (constant(written) - EDGE).max(0.0))]);
                let ones = || known.column.cells[..self.valid_rows].iter().filter(|&&cell| cell == 1.0).count() as f32;
                let is_positive = is_own_attribute
                    && whole
                    && (op, value) == (Greater, 0.0)
                    && !fails.contains_any_in_range(..self.valid_rows);
                let rebate = if is_positive { (ones() / 2.0).min(SHARP_EDGE) } else { rebate };
                // `> 0` and `>= 0` are rivals anyway.
                let leeway = if is_attribute && !self.is_nested && value != 0.0 {
                    bound.leeway(&known.term, &known.column.cells[..self.example_rows], scale)
                } else {
                    None
                };
                literals.add_test(
                    Test { atom, negated: false, leeway },
                    (cost - rebate, cost + BOUND_CONDITION),
                    fails,
                );
            }
        }
    }

    /// The bounds just around the values of the valid examples and, if `inner`, between any two values.
    fn bounds_from_examples(&self, known: &Known, scale: Scale, inner: bool) -> Vec<Bound> {
        let Scale { least, greatest, .. } = scale;
        if least > greatest {
            return Vec::new();
        }
        let mut all: Vec<Cell> =
            known.column.cells[..self.example_rows].iter().copied().filter(|cell| cell.is_finite()).collect();
        let below = all.iter().copied().filter(|&cell| cell < least).reduce(Cell::max);
        let above = all.iter().copied().filter(|&cell| cell > greatest).reduce(Cell::min);
        let mut bounds = vec![
            below.map_or(Bound { op: BinaryOp::GreaterOrEqual, constant: least }, |below| scale.bound(least, below)),
            above.map_or(Bound { op: BinaryOp::LessOrEqual, constant: greatest }, |above| scale.bound(greatest, above)),
        ];
        bounds.extend((least == greatest).then_some(Bound { op: BinaryOp::Equal, constant: least }));
        if inner {
            all.sort_unstable_by(Cell::total_cmp);
            all.dedup();
            let gaps = all.windows(2).step_by(all.len().div_ceil(8 * INNER_GAPS));
            let mut gaps: Vec<_> = gaps.map(|gap| [scale.bound(gap[1], gap[0]), scale.bound(gap[0], gap[1])]).collect();
            gaps.sort_by_cached_key(|[lower, _]| (constant(lower.constant) * 100.0) as u32);
            bounds.extend(gaps.into_iter().take(INNER_GAPS).flatten());
        }
        bounds
    }
}

fn is_size(term: &Term) -> bool {
    match term {
        Term::Count(_) | Term::CountDistinct(_) | Term::Length(_) => true,
        Term::Arithmetic(operand, ..) => is_size(operand),
        _ => false,
    }
}
