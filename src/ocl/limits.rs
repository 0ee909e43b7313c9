//! The stated limits, and what an evaluation has used of them.

use std::cell::Cell;
use std::fmt;
use std::time::Instant;

use super::Value;
use super::value::number::MAX_DIGITS;

/// How deeply an expression, a type or a value may nest.
pub const MAX_NESTING: usize = 500;
/// How many calls of definitions may be under way at once.
pub const MAX_RECURSION: usize = 25_000;
/// How many values a computed collection may hold, at all levels.
pub const MAX_ELEMENTS: usize = 20_000_000;
/// How many bytes a computed string may have.
pub const MAX_STRING: usize = 100_000_000;
/// How many bytes a regular expression may have.
pub const MAX_PATTERN: usize = 10_000;
/// How often one match may backtrack.
pub const MAX_BACKTRACKING: usize = 10_000_000;

/// How many elements are visited between two looks at the clock.
const STEPS_PER_LOOK: isize = 50_000;

/// Runs one level of a recursion on an expression, on more stack if the thread has little left.
pub(super) fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, level)
}

/// Why an evaluation was given up. It then has no value, not even `invalid`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Limit {
    Recursion,
    Elements,
    Nesting,
    String,
    Digits,
    Pattern,
    Backtracking,
    Time,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::Recursion => {
                write!(f, "definitions call each other more than {MAX_RECURSION} deep, perhaps for ever")
            }
            Limit::Elements => write!(f, "a collection has more than {MAX_ELEMENTS} elements"),
            Limit::Nesting => write!(f, "collections or tuples nest more than {MAX_NESTING} deep"),
            Limit::String => write!(f, "a string has more than {MAX_STRING} bytes"),
            Limit::Digits => write!(f, "a number has more than {MAX_DIGITS} digits"),
            Limit::Pattern => {
                write!(f, "a regular expression is too large, or uses a part of Java's syntax that is not supported")
            }
            Limit::Backtracking => write!(f, "a regular expression backtracks more than {MAX_BACKTRACKING} times"),
            Limit::Time => write!(f, "the time ran out"),
        }
    }
}

impl std::error::Error for Limit {}

/// Once a limit is passed, every check fails, so that the evaluation unwinds at once.
#[derive(Debug, Default)]
pub(super) struct Budget {
    exceeded: Cell<Option<Limit>>,
    steps: Cell<isize>,
    recursion: Cell<usize>,
    pub deadline: Option<Instant>,
    #[cfg(test)]
    pub spent: Cell<usize>,
}

impl Budget {
    /// Gives up.
    #[cold]
    pub fn exceed<T>(&self, limit: Limit) -> Option<T> {
        self.exceeded.set(self.exceeded.get().or(Some(limit)));
        self.steps.set(-1);
        None
    }

    pub fn is_exceeded(&self) -> bool {
        self.exceeded.get().is_some()
    }

    /// Ends an evaluation, and makes ready for the next.
    #[inline]
    pub fn settle<T>(&self, result: T) -> Result<T, Limit> {
        self.exceeded.get().map_or(Ok(result), |limit| Err(self.exceeded.take().unwrap_or(limit)))
    }

    /// Counts a visit of `elements` elements.
    #[inline]
    pub fn spend(&self, elements: usize) -> Option<()> {
        #[cfg(test)]
        self.spent.update(|spent| spent + elements);
        self.steps.set(self.steps.get() - elements as isize - 1);
        if self.steps.get() < 0 { self.refill() } else { Some(()) }
    }

    #[cold]
    fn refill(&self) -> Option<()> {
        if self.is_exceeded() || self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return self.exceed(Limit::Time);
        }
        self.steps.set(STEPS_PER_LOOK);
        Some(())
    }

    /// Runs the body of a definition, with enough stack for the deepest expression.
    pub fn call<T>(&self, weight: usize, body: impl FnOnce() -> Option<T>) -> Option<T> {
        let outer = self.recursion.get();
        self.require(outer + weight <= MAX_RECURSION, Limit::Recursion)?;
        self.spend(0)?;
        self.recursion.set(outer + weight);
        let result = stacker::maybe_grow(weight << 19, (weight + 16) << 19, body);
        self.recursion.set(outer);
        result
    }

    #[inline]
    pub fn require(&self, is_within: bool, limit: Limit) -> Option<()> {
        if is_within { Some(()) } else { self.exceed(limit) }
    }

    /// Lets a computed value through if it is within the limits.
    pub fn admit<'m>(&self, value: Value<'m>) -> Option<Value<'m>> {
        match &value {
            Value::String(text) => self.require(text.len() <= MAX_STRING, Limit::String)?,
            Value::BigInteger(integer) => self.require(integer.bits() * 3 / 10 <= MAX_DIGITS, Limit::Digits)?,
            Value::Decimal(real) => {
                let digits = real.digits().max(real.fractional_digit_count().unsigned_abs());
                self.require(digits <= MAX_DIGITS, Limit::Digits)?;
            }
            Value::Collection(_) | Value::Tuple(_) => {
                self.require(value.bulk().count <= MAX_ELEMENTS, Limit::Elements)?;
                self.require(value.bulk().depth <= MAX_NESTING, Limit::Nesting)?;
                self.spend(value.bulk().count)?;
            }
            _ => {}
        }
        Some(value)
    }
}
