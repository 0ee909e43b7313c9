//! Tests of a number against a constant.
//!
//! The examples only say that a bound lies in a gap between two of their values. The roundest constant in the gap stands
//! for it, and of equally round ones the weakest.

use std::sync::Arc;

use super::cost::*;
use super::relations::compare;
use super::{Costs, Grammar, Known, Literals};
use crate::ecore::Scalar;
use crate::learn::search::column::{Cell, as_decimal};
use crate::learn::search::term::{Atom, Term};
use crate::ocl::BinaryOp;

/// How many gaps inside the range of an attribute are tried, as conditions mostly: `age < 18`.
const INNER_GAPS: usize = 48;
/// Eclipse's classic engine refuses larger literals.
const LARGEST_CONSTANT: Cell = i32::MAX as Cell;

/// `term op constant`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Bound {
    op: BinaryOp,
    constant: Cell,
}

impl Grammar<'_> {
    pub(super) fn test_bounds(&self, known: &Known, whole: bool, literals: &mut Literals) {
        use BinaryOp::*;
        let is_size = is_size(&known.term);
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
        if !self.is_nested && literals.wants(known.cost + BOUND.get() + constant(3.0) + DISTANT_BOUND.get()) {
            bounds.extend(self.bounds_from_examples(known, whole, is_own_attribute));
        }
        let present = known.column.present();
        for Bound { op, constant: value } in bounds.into_iter().filter(|bound| bound.constant.abs() <= LARGEST_CONSTANT)
        {
            // "At least 2" is as plain as "more than 1".
            let written = if is_size && op == GreaterOrEqual && value <= 2.0 { value - 1.0 } else { value };
            let surcharges = [
                (op == Equal, EXACT.get()),
                (!is_attribute && written.abs() > 2.0 && written != 100.0, LARGE_SIZE.get()),
                (is_attribute && !is_own_attribute && written != 0.0, DISTANT_BOUND.get()),
                (is_attribute && (written == 1.0 || written == 2.0), SMALL_VALUE.get()),
                (!is_size && written == 0.0 && matches!(op, Less | LessOrEqual), EXACT.get()),
            ];
            let cost = known.cost + BOUND.get() + constant(written) + total(surcharges);
            if !literals.wants(cost) {
                continue;
            }
            let scalar = if value.fract() == 0.0 { Scalar::Int(value as i64) } else { Scalar::Real(value) };
            let atom = Atom::Compare(known.term.clone(), op, Arc::new(Term::Constant(scalar)));
            let holds = match op {
                Less => known.column.matching(|cell| cell < value),
                LessOrEqual => known.column.matching(|cell| cell <= value),
                Greater => known.column.matching(|cell| cell > value),
                GreaterOrEqual => known.column.matching(|cell| cell >= value),
                _ => known.column.matching(|cell| cell == value),
            };
            if op == Equal {
                let costs =
                    Costs { asserted: cost, negated: cost + UNEQUAL_NUMBER.get(), as_condition: BOUND_CONDITION.get() };
                literals.add_within(atom, costs, &present, holds);
            } else {
                literals.add_one(atom, false, (cost, cost + BOUND_CONDITION.get()), &present ^ &holds);
            }
        }
    }

    /// The bounds just around the values of the valid examples and, if `inner`, between any two values.
    fn bounds_from_examples(&self, known: &Known, whole: bool, inner: bool) -> Vec<Bound> {
        let finite = |cells: &'_ [Cell]| cells.iter().copied().filter(|cell| cell.is_finite()).collect::<Vec<_>>();
        let (valid, mut all) =
            (finite(&known.column.cells[..self.valid_rows]), finite(&known.column.cells[..self.example_rows]));
        let Some((least, greatest)) =
            valid.iter().map(|&cell| (cell, cell)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        else {
            return Vec::new();
        };
        let below = all.iter().copied().filter(|&cell| cell < least).reduce(Cell::max);
        let above = all.iter().copied().filter(|&cell| cell > greatest).reduce(Cell::min);
        let mut bounds = vec![
            Bound { op: BinaryOp::GreaterOrEqual, constant: least },
            Bound { op: BinaryOp::LessOrEqual, constant: greatest },
        ];
        bounds.extend(below.map(|below| lower_bound(below, least, whole)));
        bounds.extend(above.map(|above| upper_bound(greatest, above, whole)));
        bounds.extend((least == greatest).then_some(Bound { op: BinaryOp::Equal, constant: least }));
        if inner {
            all.sort_unstable_by(Cell::total_cmp);
            all.dedup();
            let gaps = all.windows(2).step_by(all.len().div_ceil(8 * INNER_GAPS));
            let mut gaps: Vec<_> =
                gaps.map(|gap| [lower_bound(gap[0], gap[1], whole), upper_bound(gap[0], gap[1], whole)]).collect();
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

/// The plainest bound that admits `inside` and refuses the greater value `outside`.
fn upper_bound(inside: Cell, outside: Cell, whole: bool) -> Bound {
    let mut options = vec![Bound { op: BinaryOp::Less, constant: outside }];
    let unit = 10f64.powf((outside - inside).log10().floor());
    for step in [unit * 10.0, unit * 5.0, unit].into_iter().filter(|&step| !whole || step >= 1.0) {
        let first = (inside / step).ceil();
        let multiples = (0..10).rev().map(|count| as_decimal((first + f64::from(count)) * step) + 0.0);
        options.extend(multiples.map(|constant| Bound { op: BinaryOp::LessOrEqual, constant }));
    }
    options.push(Bound { op: BinaryOp::LessOrEqual, constant: inside });
    // People write the last value that is allowed, unless the first that is not is 0.
    let price = |bound: &Bound| {
        constant(bound.constant.abs()) + if bound.op == BinaryOp::Less && bound.constant != 0.0 { 1.2 } else { 0.0 }
    };
    let separates =
        |bound: &Bound| compare(inside, bound.op, bound.constant) && !compare(outside, bound.op, bound.constant);
    options
        .into_iter()
        .filter(separates)
        .min_by(|a, b| price(a).total_cmp(&price(b)))
        .expect("`<= inside` separates them")
}

/// The plainest bound that admits `inside` and refuses the smaller value `outside`.
fn lower_bound(outside: Cell, inside: Cell, whole: bool) -> Bound {
    let Bound { op, constant } = upper_bound(-inside, -outside, whole);
    Bound {
        op: if op == BinaryOp::Less { BinaryOp::Greater } else { BinaryOp::GreaterOrEqual },
        constant: -constant + 0.0,
    }
}

#[cfg(test)]
mod tests {
    use BinaryOp::*;

    use super::*;

    #[test]
    fn a_gap_gets_the_bound_that_a_person_would_write() {
        assert_eq!(upper_bound(28.0, 29.0, true), Bound { op: LessOrEqual, constant: 28.0 });
        assert_eq!(upper_bound(80.0, 150.0, true), Bound { op: LessOrEqual, constant: 100.0 });
        assert_eq!(upper_bound(0.85, 1.2, false), Bound { op: LessOrEqual, constant: 1.0 });
        assert_eq!(lower_bound(17.0, 18.0, true), Bound { op: GreaterOrEqual, constant: 18.0 });
        assert_eq!(lower_bound(0.0, 500.0, true), Bound { op: Greater, constant: 0.0 });
        assert_eq!(lower_bound(-5.0, 3.0, true), Bound { op: GreaterOrEqual, constant: 0.0 });
    }
}
