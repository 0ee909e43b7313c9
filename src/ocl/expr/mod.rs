//! The typed expression.

mod build;
mod operation;
mod operator;
mod variables;

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

pub use operation::Op;
pub use operator::{BinaryOp, Iteration, TypeOp};

use super::{CollectionKind, DefinitionId, Name, Type, Value};
use crate::ecore::FeatureId;

/// A typed expression: immutable, and cheap to clone, compare and hash.
///
/// Variables are numbered from the innermost one outward (de Bruijn indices), so expressions that differ only in the
/// names of their variables are equal. Match on [`kind`](Expr::kind) to take one apart.
#[derive(Clone)]
pub struct Expr(Arc<Node>);

struct Node {
    kind: ExprKind,
    ty: Type,
    hash: u64,
    free: u32,
    depth: u32,
    uses_self: bool,
}

/// What an expression does.
///
/// As in OCL's text, `->` on a single value sees a set of that value, which is empty for `null`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ExprKind {
    /// A constant; never an object, a collection or a tuple.
    Literal(Value<'static>),
    /// `self`.
    This,
    /// A variable: 0 is the one declared last.
    Variable(u32),
    /// `source.feature`. On a collection, it collects.
    Property(Expr, FeatureId),
    /// The objects whose reference leads to the source, which is a single object.
    Opposite(Expr, FeatureId),
    /// `source.name`, on a single tuple.
    Part(Expr, Name),
    Not(Expr),
    Binary(BinaryOp, Expr, Expr),
    /// An operation of the standard library, with its source and arguments. It never collects.
    Call(Op, Expr, Vec<Expr>),
    /// An operation that takes a type, such as `oclIsKindOf`. It never collects.
    TypeCall(TypeOp, Expr, Type),
    /// `Type.allInstances()`.
    AllInstances(Type),
    /// A `def:` or an operation of the metamodel, with its source and arguments. It never collects.
    Defined(DefinitionId, Expr, Vec<Expr>),
    /// `source->iteration(variables | body)`. Only `forAll` and `exists` have several variables.
    Iterate {
        iteration: Iteration,
        source: Expr,
        variables: Vec<Variable>,
        body: Expr,
    },
    /// `source->iterate(element; accumulator = initial | body)`, with the variables in that order.
    Fold {
        source: Expr,
        variables: [Variable; 2],
        initial: Expr,
        body: Expr,
    },
    Let {
        variable: Variable,
        value: Expr,
        body: Expr,
    },
    /// The condition, and the two branches.
    If(Expr, Expr, Expr),
    /// A collection literal. An item with a second expression is a range.
    Collection(CollectionKind, Vec<(Expr, Option<Expr>)>),
    /// A tuple literal.
    Tuple(Vec<(Name, Expr)>),
}

/// The declaration of a variable. Its name plays no part in equality.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The name that its author gave it, if any.
    pub name: Option<Name>,
    /// Its type.
    pub ty: Type,
}

impl PartialEq for Variable {
    fn eq(&self, other: &Variable) -> bool {
        self.ty == other.ty
    }
}

impl Eq for Variable {}

impl Hash for Variable {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.ty.hash(state);
    }
}

/// Lists the operands of a kind, by shared or unique reference, each with the number of variables declared around it.
macro_rules! operands {
    ($kind:expr) => {
        match $kind {
            ExprKind::Literal(_) | ExprKind::This | ExprKind::Variable(_) | ExprKind::AllInstances(_) => smallvec![],
            ExprKind::Property(source, _)
            | ExprKind::Opposite(source, _)
            | ExprKind::Part(source, _)
            | ExprKind::Not(source)
            | ExprKind::TypeCall(_, source, _) => smallvec![(source, 0)],
            ExprKind::Binary(_, left, right) => smallvec![(left, 0), (right, 0)],
            ExprKind::Call(_, source, arguments) | ExprKind::Defined(_, source, arguments) => {
                std::iter::once(source).chain(arguments).map(|operand| (operand, 0)).collect()
            }
            ExprKind::Iterate { source, variables, body, .. } => smallvec![(source, 0), (body, variables.len() as u32)],
            ExprKind::Fold { source, initial, body, .. } => smallvec![(source, 0), (initial, 0), (body, 2)],
            ExprKind::Let { value, body, .. } => smallvec![(value, 0), (body, 1)],
            ExprKind::If(condition, then, otherwise) => smallvec![(condition, 0), (then, 0), (otherwise, 0)],
            ExprKind::Collection(_, items) => {
                let bounds =
                    IntoIterator::into_iter(items).flat_map(|(first, last)| std::iter::once(first).chain(last));
                bounds.map(|operand| (operand, 0)).collect()
            }
            ExprKind::Tuple(parts) => IntoIterator::into_iter(parts).map(|(_, part)| (part, 0)).collect(),
        }
    };
}

impl ExprKind {
    fn operands(&self) -> SmallVec<[(&Expr, u32); 3]> {
        operands!(self)
    }

    fn operands_mut(&mut self) -> SmallVec<[(&mut Expr, u32); 3]> {
        operands!(self)
    }
}

impl Expr {
    /// An expression of a given type. The builders, which infer it, are safer.
    pub fn new(kind: ExprKind, ty: Type) -> Expr {
        let mut free = if let ExprKind::Variable(index) = kind { index + 1 } else { 0 };
        let (mut depth, mut uses_self) = (0, matches!(kind, ExprKind::This));
        for (operand, bound) in kind.operands() {
            free = free.max(operand.0.free.saturating_sub(bound));
            depth = depth.max(operand.0.depth + bound.saturating_sub(1));
            uses_self |= operand.0.uses_self;
        }
        let hash = FxBuildHasher.hash_one((&kind, &ty));
        Expr(Arc::new(Node { kind, ty, hash, free, depth: depth + 1, uses_self }))
    }

    /// What it does.
    #[inline]
    pub fn kind(&self) -> &ExprKind {
        &self.0.kind
    }

    /// Its static type.
    #[inline]
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// Its direct operands, in the order in which they are written, each with the number of variables that this
    /// expression declares around it.
    pub fn operands(&self) -> impl Iterator<Item = (&Expr, u32)> {
        self.kind().operands().into_iter()
    }

    /// The same expression over other operands of the same types. `replace` gets what [`operands`](Expr::operands) gives.
    pub fn map_operands(&self, mut replace: impl FnMut(&Expr, u32) -> Expr) -> Expr {
        let mut kind = self.kind().clone();
        for (operand, bound) in kind.operands_mut() {
            *operand = replace(operand, bound);
        }
        Expr::new(kind, self.ty().clone())
    }

    /// This expression and all that are inside it, each before its operands.
    pub fn descendants(&self) -> impl Iterator<Item = &Expr> {
        let mut pending: SmallVec<[&Expr; 8]> = smallvec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.kind().operands().into_iter().rev().map(|(operand, _)| operand));
            Some(next)
        })
    }

    /// The number of nodes in the tree.
    pub fn node_count(&self) -> usize {
        self.descendants().count()
    }

    /// The number of nodes on the longest way down. Each further variable of an iterator counts as one.
    pub fn depth(&self) -> u32 {
        self.0.depth
    }

    /// Whether it reads `self`.
    pub fn uses_self(&self) -> bool {
        self.0.uses_self
    }

    /// How many variables must be declared around it: one more than its greatest free index, or 0.
    pub fn free_variables(&self) -> u32 {
        self.0.free
    }

    /// The constant, if it is one.
    pub fn as_literal(&self) -> Option<&Value<'static>> {
        if let ExprKind::Literal(value) = self.kind() { Some(value) } else { None }
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.hash == other.0.hash && self.kind() == other.kind() && self.ty() == other.ty())
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}
