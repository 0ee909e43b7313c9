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
use crate::learn::search::term::{Atom, Leeway, Term, Test};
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
        let (is_size, scale) = (is_size(&known.term), Scale { whole, is_deliberate: self.setting.is_deliberate });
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
                let leeway = if is_attribute && !self.is_nested {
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
            below.map_or(Bound { op: BinaryOp::GreaterOrEqual, constant: least }, |below| scale.bound(least, below)),
            above.map_or(Bound { op: BinaryOp::LessOrEqual, constant: greatest }, |above| scale.bound(greatest, above)),
        ];
        bounds.extend((least == greatest).then_some(Bound { op: BinaryOp::Equal, constant: least }));
        if inner {
            all.sort_unstable_by(Cell::total_cmp);
            all.dedup();
            let gaps = all.windows(2).step_by(all.len().div_ceil(8 * INNER_GAPS));
            let mut gaps: Vec<_> =
                gaps.map(|gap| [scale.bound(gap[1], gap[0]), scale.bound(gap[0], gap[1])]).collect();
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

/// What is known of a number whose bound is looked for.
#[derive(Clone, Copy)]
struct Scale {
    whole: bool,
    /// Whether a value that is refused was chosen to be.
    is_deliberate: bool,
}

impl Scale {
    /// The bounds that admit `inside` and refuse `outside`, the tightest first, each with its chance.
    fn bounds(self, inside: Cell, outside: Cell) -> Vec<(Bound, f32)> {
        if outside < inside {
            let mirrored = |op| if op == BinaryOp::Less { BinaryOp::Greater } else { BinaryOp::GreaterOrEqual };
            let mirror = |(Bound { op, constant }, share)| (Bound { op: mirrored(op), constant: 0.0 - constant }, share);
            return self.bounds(-inside, -outside).into_iter().map(mirror).collect();
        }
        let unit = 10f64.powf((outside - inside).log10().floor()).max(if self.whole { 1.0 } else { 1e-9 });
        let multiples = (0..10).map(|count| as_decimal(((inside / unit).ceil() + f64::from(count)) * unit) + 0.0);
        let familiar = FAMILIAR.into_iter().flat_map(|constant| [constant, -constant]);
        let mut allowed: Vec<Cell> = multiples.chain(familiar).chain([inside, outside - 1.0]).collect();
        allowed.retain(|constant| (inside..outside).contains(constant));
        allowed.sort_unstable_by(Cell::total_cmp);
        allowed.dedup();
        let mut bounds: Vec<Bound> = allowed.into_iter().map(|constant| Bound { op: BinaryOp::LessOrEqual, constant }).collect();
        bounds.push(Bound { op: BinaryOp::Less, constant: outside });
        let price = |Bound { op, constant: value }: Bound| {
            // A value that is not round was chosen for being just beyond the bound.
            let is_next = self.is_deliberate && (op == BinaryOp::Less || value == outside - 1.0);
            // People write the last value that is allowed, unless the first that is not is 0. And they show both.
            constant(value.abs())
                + total([
                    (op == BinaryOp::Less && value != 0.0, FIRST_REFUSED + total([(is_next, FIRST_REFUSED)])),
                    (value == inside, -SHOWN),
                    (is_next, -(constant(outside.abs()) - ROUND).max(0.0)),
                ])
        };
        let weight = |bound: Bound| (-2.0 * price(bound)).exp2();
        let sum: f32 = bounds.iter().copied().map(weight).sum();
        bounds.into_iter().map(|bound| (bound, weight(bound) / sum)).collect()
    }

    /// The best bound to write between the two values. One that is too weak is still true.
    fn bound(self, inside: Cell, outside: Cell) -> Bound {
        let options = self.bounds(inside, outside);
        let merits = options.iter().scan(0.0, |tighter, &(bound, chance)| {
            *tighter += chance;
            Some((bound, *tighter + chance))
        });
        merits.max_by(|a, b| a.1.total_cmp(&b.1)).expect("`<= inside` separates them").0
    }
}

impl Bound {
    fn of(self, term: &Arc<Term>) -> Atom {
        let scalar =
            if self.constant.fract() == 0.0 { Scalar::Int(self.constant as i64) } else { Scalar::Real(self.constant) };
        Atom::Compare(term.clone(), self.op, Arc::new(Term::Constant(scalar)))
    }

    fn admits(self, cell: Cell) -> bool {
        compare(cell, self.op, self.constant)
    }

    /// Where else the bound could lie, between the nearest of the examples' `cells` on either side of it.
    fn leeway(self, term: &Arc<Term>, cells: &[Cell], scale: Scale) -> Option<Box<Leeway>> {
        let nearest = |is_inside: bool| {
            let side = cells.iter().copied().filter(|&cell| cell.is_finite() && self.admits(cell) == is_inside);
            side.min_by(|a, b| (a - self.constant).abs().total_cmp(&(b - self.constant).abs()))
        };
        let (inside, outside) = (nearest(true)?, nearest(false)?);
        (!scale.whole || (inside - outside).abs() > 1.0).then_some(())?;
        let options = scale.bounds(inside, outside);
        let is_implied = |other: &Bound| self.admits(other.constant) || *other == self;
        let ends = [options[0].0, options[options.len() - 1].0]
            .into_iter()
            .filter(|end| end.constant != self.constant && end.constant.abs() <= LARGEST_CONSTANT);
        let chance = options.iter().filter(|option| is_implied(&option.0)).map(|option| option.1).sum();
        Some(Box::new(Leeway { chance, ends: ends.map(|end| end.of(term)).collect() }))
    }
}

#[cfg(test)]
mod tests {
    use BinaryOp::*;

    use super::*;

    #[test]
    fn a_gap_gets_the_bound_that_a_person_would_write() {
        let between = |inside, outside, whole| Scale { whole, is_deliberate: true }.bound(inside, outside);
        assert_eq!(between(28.0, 29.0, true), Bound { op: LessOrEqual, constant: 28.0 });
        assert_eq!(between(80.0, 150.0, true), Bound { op: LessOrEqual, constant: 100.0 });
        assert_eq!(between(0.85, 1.2, false), Bound { op: LessOrEqual, constant: 1.0 });
        assert_eq!(between(18.0, 17.0, true), Bound { op: GreaterOrEqual, constant: 18.0 });
        assert_eq!(between(23.0, 17.0, true), Bound { op: GreaterOrEqual, constant: 18.0 });
        assert_eq!(between(200.0, 4095.0, true), Bound { op: LessOrEqual, constant: 4094.0 });
        assert_eq!(between(500.0, 0.0, true), Bound { op: Greater, constant: 0.0 });
        assert_eq!(between(3.0, -5.0, true), Bound { op: GreaterOrEqual, constant: 0.0 });
    }
}
