//! What a condition says, in the shapes in which people say it. Names and sentences are both made from this.
//!
//! Negations are pushed down to the tests. Each variable is a [fresh](Expr::fresh) one, so equal terms mean the same
//! wherever they stand.

use crate::ecore::{ClassId, FeatureId, Metamodel};
use crate::ocl::{BinaryOp, Expr, ExprKind, Op};

#[derive(Clone, Debug)]
pub enum Claim {
    Always(bool),
    All(Vec<Claim>),
    Any(Vec<Claim>),
    /// The conditions, and what follows from them.
    If(Vec<Claim>, Box<Claim>),
    /// Both hold or neither does; or, if not `agree`, just one does.
    Agree {
        sides: Box<[Claim; 2]>,
        agree: bool,
    },
    Each(Group, Box<Claim>),
    Count(Group, Bounds),
    /// No two members agree in all the keys; or, if not `holds`, some do.
    Unique {
        group: Group,
        keys: Vec<Expr>,
        holds: bool,
    },
    Test {
        subject: Expr,
        test: Test,
        holds: bool,
    },
}

/// Those elements of a collection that pass a filter.
#[derive(Clone, Debug)]
pub struct Group {
    pub source: Expr,
    /// The variable that stands for an element.
    pub member: Expr,
    pub kind: Option<ClassId>,
    pub filter: Vec<Claim>,
    /// Whether repeats were dropped.
    pub distinct: bool,
}

/// The counts from `least` to `most`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub least: i64,
    pub most: Option<i64>,
}

impl Bounds {
    pub const NONE: Bounds = Bounds { least: 0, most: Some(0) };
    pub const ONE: Bounds = Bounds { least: 1, most: Some(1) };
    pub const SOME: Bounds = Bounds { least: 1, most: None };

    /// The counts that are `op` to `limit`, if they are a range that leaves something out and something in.
    pub fn new(op: BinaryOp, limit: i64) -> Option<Bounds> {
        let (least, most) = match op {
            BinaryOp::Equal => (limit, Some(limit)),
            BinaryOp::NotEqual if limit == 0 => (1, None),
            BinaryOp::Less => (0, Some(limit.checked_sub(1)?)),
            BinaryOp::LessOrEqual => (0, Some(limit)),
            BinaryOp::Greater => (limit.checked_add(1)?, None),
            BinaryOp::GreaterOrEqual => (limit, None),
            _ => return None,
        };
        most.map_or(least > 0, |most| most >= 0).then_some(Bounds { least, most })
    }

    /// Whether the noun that follows these bounds is singular.
    pub fn is_singular(self) -> bool {
        self.most.unwrap_or(self.least) == 1
    }
}

/// What can be said of one value.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// It has this Boolean feature set.
    Flag(FeatureId),
    Defined,
    /// It is of one of these classes, or with `exact` a direct instance of one.
    Kind {
        classes: Vec<ClassId>,
        exact: bool,
    },
    /// It equals one of these.
    Equals(Vec<Expr>),
    /// `<`, `<=`, `>` or `>=`. It is never negated.
    Order(BinaryOp, Expr),
    Among(Expr),
    /// A call on a collection or a string, with its argument: `includes`, `includesAll`, `startsWith` and the like.
    Call(Op, Expr),
    /// The string has this many characters.
    Length(Bounds),
    /// The string is unchanged by `toUpperCase`, `toLowerCase` or `trim`.
    Unchanged(Op),
    /// It has this many values in these features together.
    Total(Vec<FeatureId>, Bounds),
    /// It comes before another member of the list that both are drawn from.
    Precedes(Expr),
    /// Following these features again and again leads back to it.
    Cycle(Vec<FeatureId>),
}

impl Group {
    pub fn is_whole(&self) -> bool {
        self.kind.is_none() && self.filter.is_empty()
    }
}

impl Claim {
    /// `parts` joined by "and", or by "or", with no needless nesting.
    pub fn join(all: bool, parts: impl IntoIterator<Item = Claim>) -> Claim {
        let mut joined: Vec<Claim> = Vec::new();
        for part in parts.into_iter().flat_map(|part| part.parts(all)) {
            if !joined.last_mut().is_some_and(|last| last.absorb(&part, all)) {
                joined.push(part);
            }
        }
        match joined.len() {
            0 => Claim::Always(all),
            1 => joined.remove(0),
            _ if all => Claim::All(joined),
            _ => Claim::Any(joined),
        }
    }

    /// The claims of which all, or any, make up this one.
    pub fn parts(self, all: bool) -> Vec<Claim> {
        match (self, all) {
            (Claim::All(parts), true) | (Claim::Any(parts), false) => parts,
            (Claim::Always(value), _) if value == all => Vec::new(),
            (other, _) => vec![other],
        }
    }

    /// Takes in `next` if the two make one claim: "is A or is B", "is not A and is not B", or two bounds on a count.
    fn absorb(&mut self, next: &Claim, all: bool) -> bool {
        match (self, next) {
            (Claim::Test { subject, test, holds }, Claim::Test { subject: same, test: other, holds: also })
                if subject == same && *holds == *also && *holds != all =>
            {
                match (test, other) {
                    (Test::Kind { classes, exact }, Test::Kind { classes: more, exact: too }) if exact == too => {
                        classes.extend(more);
                    }
                    (Test::Equals(values), Test::Equals(more))
                        if values.iter().chain(more).all(|value| value.as_literal().is_some()) =>
                    {
                        values.extend(more.iter().cloned());
                    }
                    _ => return false,
                }
                true
            }
            (Claim::Count(group, bounds), Claim::Count(other, more)) if all => {
                let is_same =
                    group.source == other.source && (group.kind, group.distinct) == (other.kind, other.distinct);
                let both = Bounds {
                    least: bounds.least.max(more.least),
                    most: bounds.most.into_iter().chain(more.most).min(),
                };
                let fits = both.most.is_none_or(|most| both.least <= most);
                let absorbs = is_same && fits && group.filter.is_empty() && other.filter.is_empty();
                *bounds = if absorbs { both } else { *bounds };
                absorbs
            }
            _ => false,
        }
    }

    /// `conclusion` under `conditions`, with no needless nesting.
    pub fn given(mut conditions: Vec<Claim>, conclusion: Claim) -> Claim {
        match conclusion {
            _ if conditions.is_empty() => conclusion,
            Claim::If(more, conclusion) => {
                conditions.extend(more);
                Claim::If(conditions, conclusion)
            }
            _ => Claim::If(conditions, Box::new(conclusion)),
        }
    }

    /// Whether `term` occurs in this claim.
    pub fn mentions(&self, term: &Expr) -> bool {
        self.terms().into_iter().flat_map(Expr::descendants).any(|part| part == term)
    }

    /// The terms of this claim and of all inside it.
    pub fn terms(&self) -> Vec<&Expr> {
        let (group, inner, own): (Option<&Group>, Vec<&Claim>, Vec<&Expr>) = match self {
            Claim::Always(_) => Default::default(),
            Claim::All(parts) | Claim::Any(parts) => (None, parts.iter().collect(), Vec::new()),
            Claim::If(conditions, then) => (None, conditions.iter().chain([&**then]).collect(), Vec::new()),
            Claim::Agree { sides, .. } => (None, sides.iter().collect(), Vec::new()),
            Claim::Each(group, body) => (Some(group), vec![body], Vec::new()),
            Claim::Count(group, _) => (Some(group), Vec::new(), Vec::new()),
            Claim::Unique { group, keys, .. } => (Some(group), Vec::new(), keys.iter().collect()),
            Claim::Test { subject, test, .. } => {
                let others = match test {
                    Test::Equals(others) => others.as_slice(),
                    Test::Order(_, other) | Test::Precedes(other) | Test::Among(other) | Test::Call(_, other) => {
                        std::slice::from_ref(other)
                    }
                    _ => &[],
                };
                (None, Vec::new(), [subject].into_iter().chain(others).collect())
            }
        };
        let inner = group.into_iter().flat_map(|group| &group.filter).chain(inner).flat_map(Claim::terms);
        group.map(|group| &group.source).into_iter().chain(own).chain(inner).collect()
    }
}

/// Where a chain of navigations starts, and its features in order.
pub fn path(expr: &Expr) -> (&Expr, Vec<FeatureId>) {
    match expr.kind() {
        ExprKind::Property(owner, feature) => {
            let (start, mut features) = path(owner);
            features.push(*feature);
            (start, features)
        }
        _ => (expr, Vec::new()),
    }
}

/// The one object whose feature `expr` is, and that feature.
pub fn owned(expr: &Expr) -> Option<(&Expr, FeatureId)> {
    match expr.kind() {
        ExprKind::Property(owner, feature) if !owner.ty().is_collection() => Some((owner, *feature)),
        _ => None,
    }
}

/// For `a.f` and the single value `b.f`, the objects `a` and `b`, and `f`.
pub fn same_feature<'a>(
    metamodel: &Metamodel,
    subject: &'a Expr,
    values: &'a [Expr],
) -> Option<(&'a Expr, &'a Expr, FeatureId)> {
    let [other] = values else { return None };
    let ((a, feature), (b, same)) = owned(subject).zip(owned(other))?;
    (metamodel[feature].name == metamodel[same].name).then_some((a, b, feature))
}
