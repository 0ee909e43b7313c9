//! Where a bound lies. The examples only say that it is in a gap between two of their values.

use std::sync::Arc;

use super::cost::*;
use super::relations::compare;
use crate::ecore::Scalar;
use crate::learn::search::column::{Cell, as_decimal};
use crate::learn::search::term::{Atom, Leeway, Term};
use crate::ocl::BinaryOp;

/// Eclipse's classic engine refuses larger literals.
pub const LARGEST_CONSTANT: Cell = i32::MAX as Cell;

/// `term op constant`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    pub op: BinaryOp,
    pub constant: Cell,
}

/// What is known of a number whose bound is looked for.
#[derive(Clone, Copy)]
pub struct Scale {
    whole: bool,
    /// Whether a value that is refused was chosen to be.
    is_deliberate: bool,
    /// The least and the greatest of the valid values, and how many there are.
    pub least: Cell,
    pub greatest: Cell,
    count: Cell,
}

impl Scale {
    pub fn new(valid: &[Cell], whole: bool, is_deliberate: bool) -> Scale {
        let mut scale = Scale { whole, is_deliberate, least: Cell::INFINITY, greatest: Cell::NEG_INFINITY, count: 0.0 };
        for &cell in valid.iter().filter(|cell| cell.is_finite()) {
            (scale.least, scale.greatest, scale.count) =
                (cell.min(scale.least), cell.max(scale.greatest), scale.count + 1.0);
        }
        scale
    }

    /// What it costs that no valid value lies between the greatest and `bound`, if they were drawn and not chosen.
    fn emptiness(self, bound: Cell) -> f32 {
        let is_telling = !self.is_deliberate && self.least < self.greatest && self.greatest < bound;
        let expected = self.count * (bound - self.greatest) / (self.greatest - self.least);
        total([(is_telling, EMPTY_RANGE * (expected as f32).ln_1p())])
    }

    /// The bounds that admit `inside` and refuse `outside`, the tightest first, each with its chance.
    fn bounds(self, inside: Cell, outside: Cell) -> Vec<(Bound, f32)> {
        if outside < inside {
            let mirrored = |op| if op == BinaryOp::Less { BinaryOp::Greater } else { BinaryOp::GreaterOrEqual };
            let mirror =
                |(Bound { op, constant }, share)| (Bound { op: mirrored(op), constant: 0.0 - constant }, share);
            return Scale { least: -self.greatest, greatest: -self.least, ..self }
                .bounds(-inside, -outside)
                .into_iter()
                .map(mirror)
                .collect();
        }
        let unit = 10f64.powf((outside - inside).log10().floor()).max(if self.whole { 1.0 } else { 1e-9 });
        let multiples = (0..10).map(|count| as_decimal(((inside / unit).ceil() + f64::from(count)) * unit) + 0.0);
        let familiar = FAMILIAR.into_iter().flat_map(|constant| [constant, -constant]);
        let mut allowed: Vec<Cell> = multiples.chain(familiar).chain([inside, outside - 1.0]).collect();
        allowed.retain(|constant| (inside..outside).contains(constant));
        allowed.sort_unstable_by(Cell::total_cmp);
        allowed.dedup();
        let mut bounds: Vec<Bound> =
            allowed.into_iter().map(|constant| Bound { op: BinaryOp::LessOrEqual, constant }).collect();
        bounds.push(Bound { op: BinaryOp::Less, constant: outside });
        let price = |Bound { op, constant: value }: Bound| {
            // A value that is not round was chosen for being just beyond the bound.
            let is_next = self.is_deliberate && (op == BinaryOp::Less || value == outside - 1.0);
            // People write the last value that is allowed, unless the first that is not is 0. And they show both.
            constant(value.abs())
                + self.emptiness(value)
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
    pub fn bound(self, inside: Cell, outside: Cell) -> Bound {
        let options = self.bounds(inside, outside);
        let merits = options.iter().scan(0.0, |tighter, &(bound, chance)| {
            *tighter += chance;
            Some((bound, *tighter + chance))
        });
        merits.max_by(|a, b| a.1.total_cmp(&b.1)).expect("`<= inside` separates them").0
    }
}

impl Bound {
    pub fn of(self, term: &Arc<Term>) -> Atom {
        let scalar =
            if self.constant.fract() == 0.0 { Scalar::Int(self.constant as i64) } else { Scalar::Real(self.constant) };
        Atom::Compare(term.clone(), self.op, Arc::new(Term::Constant(scalar)))
    }

    fn admits(self, cell: Cell) -> bool {
        compare(cell, self.op, self.constant)
    }

    /// Where else the bound could lie, between the nearest of the examples' `cells` on either side of it.
    pub fn leeway(self, term: &Arc<Term>, cells: &[Cell], scale: Scale) -> Option<Box<Leeway>> {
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
        let between = |inside, outside, whole| Scale::new(&[], whole, true).bound(inside, outside);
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
