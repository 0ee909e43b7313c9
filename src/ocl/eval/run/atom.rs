//! Values that are equal exactly when their bits are, so that comparing them needs no [`Value`].

use smallvec::SmallVec;

use super::{Item, Run, Scope};
use crate::model::{Datum, ObjectId};
use crate::ocl::eval::plan::Plan;
use crate::ocl::{BinaryOp, Truth, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Atom(Sort, i64);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    Null,
    Boolean,
    Integer,
    Enum,
    Object,
    /// One of the model's own strings.
    Text,
    /// Any other value, or `invalid`. Only the general way can tell.
    Other,
}

impl Atom {
    const NULL: Atom = Atom(Sort::Null, 0);
    const OTHER: Atom = Atom(Sort::Other, 0);

    #[inline(always)]
    fn object(object: ObjectId) -> Atom {
        Atom(Sort::Object, object.index() as i64)
    }

    #[inline(always)]
    fn of_datum(datum: Datum) -> Atom {
        match datum {
            Datum::Null => Atom::NULL,
            Datum::Bool(value) => Atom(Sort::Boolean, value.into()),
            Datum::Int(value) => Atom(Sort::Integer, value),
            Datum::Literal(literal) => Atom(Sort::Enum, literal.index() as i64),
            Datum::Text(text) => Atom(Sort::Text, text.index() as i64),
            _ => Atom::OTHER,
        }
    }

    #[inline]
    pub fn of_value(value: &Value<'_>) -> Atom {
        match *value {
            Value::Null => Atom::NULL,
            Value::Boolean(value) => Atom::of_datum(Datum::Bool(value)),
            Value::Integer(value) => Atom::of_datum(Datum::Int(value)),
            Value::Enum(literal) => Atom::of_datum(Datum::Literal(literal)),
            _ => Atom::OTHER,
        }
    }

    #[inline(always)]
    pub fn known(self) -> Option<Atom> {
        (self.0 != Sort::Other).then_some(self)
    }

    /// `self op other`, if their bits settle it.
    #[inline(always)]
    pub fn compare(self, op: BinaryOp, other: Atom) -> Option<Truth> {
        let holds = match op {
            BinaryOp::Equal => self.known()? == other.known()?,
            BinaryOp::NotEqual => self.known()? != other.known()?,
            _ if self.0 == Sort::Integer && other.0 == Sort::Integer => op.accepts(self.1.cmp(&other.1)),
            _ => return None,
        };
        Some(holds.into())
    }
}

impl<'m> Run<'_, 'm> {
    /// The atom that a plan gives. It is meant for those that are [`Plan::is_simple`].
    #[inline(always)]
    pub(super) fn atom(&self, plan: &Plan, scope: &Scope<'_, 'm>) -> Atom {
        let atom = match plan {
            Plan::Constant(value) => Some(Atom::of_value(value)),
            Plan::Attribute(access) => self.datum(access, scope).map(Atom::of_datum),
            Plan::Link(access) => self.link(access, scope).map(|target| target.map_or(Atom::NULL, Atom::object)),
            Plan::Variable(index) => self.variable(*index, scope).map(|item| match item {
                Item::Object(object) => Atom::object(object),
                Item::Other(value) => Atom::of_value(value),
            }),
            _ => None,
        };
        atom.unwrap_or(Atom::OTHER)
    }
}

/// A set of small keys that allocates nothing while it is short. It keeps their order.
pub(super) struct Seen<T> {
    pub list: SmallVec<[T; SHORT]>,
    /// Empty while the list is short.
    set: rustc_hash::FxHashSet<T>,
}

const SHORT: usize = if cfg!(test) { 2 } else { 32 };

impl<T: Copy + Eq + std::hash::Hash> Seen<T> {
    #[inline]
    pub fn new() -> Seen<T> {
        Seen { list: SmallVec::new(), set: Default::default() }
    }

    /// Adds `key`, and says whether it was new.
    #[inline]
    pub fn insert(&mut self, key: T) -> bool {
        let is_new =
            if self.list.len() < SHORT { self.list.iter().all(|&other| other != key) } else { self.enter(key) };
        if is_new {
            self.list.push(key);
        }
        is_new
    }

    #[inline(never)]
    fn enter(&mut self, key: T) -> bool {
        if self.set.is_empty() {
            self.set.extend(self.list.iter().copied());
        }
        self.set.insert(key)
    }
}
