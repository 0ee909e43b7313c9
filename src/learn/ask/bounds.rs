//! A rule with its bound in other places. Questions that halve those find the true one.

use crate::generate::approximately;
use crate::ocl::BinaryOp::{Greater, GreaterOrEqual, Less, LessOrEqual};
use crate::ocl::{Expr, ExprKind, Op};

const LARGEST_BOUND: i64 = 10_000;
const LARGEST_SIZE: i64 = 10;

/// For each order against a constant in `body`: the body with other constants there, each with its prior over the body's.
pub(super) fn with_other_bounds(body: &Expr) -> Vec<(f64, Expr)> {
    let mut found = Vec::new();
    for part in body.descendants() {
        if let ExprKind::Binary(op @ (Less | LessOrEqual | Greater | GreaterOrEqual), value, constant) = part.kind()
            && let Some(constant) = constant.as_literal().and_then(approximately).filter(|&constant| constant >= 1.0)
        {
            let is_size = matches!(value.kind(), ExprKind::Call(Op::Size, ..));
            let largest = if is_size { LARGEST_SIZE } else { LARGEST_BOUND };
            for other in (1..=largest).filter(|&other| is_plausible(other, constant)) {
                let share = match is_size {
                    // A list is far more often held to 1 or 2 than a value is.
                    true => (constant / other as f64).powi(3).min(1.0),
                    false => (roundness(other) / roundness(constant as i64)).min(4.0),
                };
                found.push((share, replaced(body, part, &value.binary(*op, &Expr::integer(other)))));
            }
        }
    }
    found
}

/// The place value of a positive number's second digit, or 1.
fn unit(number: i64) -> i64 {
    10_i64.pow(number.ilog10().saturating_sub(1))
}

/// Whether `other` is in reach of `constant`, and has no more than two digits that count.
fn is_plausible(other: i64, constant: f64) -> bool {
    (constant / 10.0..=constant * 5.0).contains(&(other as f64))
        && (other % unit(other) == 0 || [255, 365].contains(&other))
}

/// How readily people write this number.
fn roundness(number: i64) -> f64 {
    match number / unit(number) {
        ..=10 | 20 | 50 => 1.0,
        digits if digits % 10 == 0 => 0.5,
        digits if digits % 5 == 0 || digits < 33 && digits % 2 == 0 => 0.25,
        digits if digits < 33 || digits % 2 == 0 => 0.06,
        _ => 0.02,
    }
}

fn replaced(whole: &Expr, part: &Expr, new: &Expr) -> Expr {
    if whole == part { new.clone() } else { whole.map_operands(|operand, _| replaced(operand, part, new)) }
}
