//! Operators, iterators and the operations on types: their names and the types of their results.

use std::cmp::Ordering;

use crate::ocl::{CollectionKind, Type};

/// Declares an enumeration whose variants have a name in OCL.
macro_rules! named {
    ($(#[$doc:meta])* $enum:ident { $($variant:ident $name:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(missing_docs)]
        pub enum $enum { $($variant),* }

        impl $enum {
            /// Every one of them.
            pub const ALL: &'static [$enum] = &[$($enum::$variant),*];

            /// How OCL writes it.
            pub fn name(self) -> &'static str {
                match self { $($enum::$variant => $name),* }
            }

            /// Those that OCL writes so.
            pub fn named(name: &str) -> impl Iterator<Item = $enum> {
                Self::ALL.iter().copied().filter(move |one| one.name() == name)
            }
        }
    };
}

pub(super) use named;

named! {
    /// An infix operator. `+` also joins strings, and `-` takes one set from another.
    BinaryOp {
        Implies "implies" Xor "xor" Or "or" And "and"
        Equal "=" NotEqual "<>" Less "<" LessOrEqual "<=" Greater ">" GreaterOrEqual ">="
        Add "+" Subtract "-" Multiply "*" Divide "/"
    }
}

named! {
    /// An iterator other than `iterate`. `closure` includes its sources, as in Eclipse's Pivot engine.
    Iteration {
        ForAll "forAll" Exists "exists" One "one" Any "any" IsUnique "isUnique" Select "select" Reject "reject"
        Collect "collect" CollectNested "collectNested" SortedBy "sortedBy" Closure "closure"
    }
}

named! {
    /// An operation whose argument is a type.
    TypeOp {
        IsKindOf "oclIsKindOf" IsTypeOf "oclIsTypeOf" AsType "oclAsType"
        SelectByKind "selectByKind" SelectByType "selectByType"
    }
}

impl BinaryOp {
    /// How tightly it binds, from 1. All operators group to the left.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Implies => 1,
            Self::Xor => 2,
            Self::Or => 3,
            Self::And => 4,
            Self::Equal | Self::NotEqual => 5,
            Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual => 6,
            Self::Add | Self::Subtract => 7,
            Self::Multiply | Self::Divide => 8,
        }
    }

    /// Whether it is `and`, `or`, `xor` or `implies`.
    pub fn is_logical(self) -> bool {
        self <= Self::And
    }

    /// Whether it is `=`, `<>`, `<`, `<=`, `>` or `>=`.
    pub fn is_comparison(self) -> bool {
        (Self::Equal..=Self::GreaterOrEqual).contains(&self)
    }

    /// The comparison that holds exactly when this one does not.
    pub fn negation(self) -> Option<BinaryOp> {
        let pairs =
            [(Self::Equal, Self::NotEqual), (Self::Less, Self::GreaterOrEqual), (Self::Greater, Self::LessOrEqual)];
        partner(self, &pairs)
    }

    /// The comparison that means the same with its operands swapped.
    pub fn mirrored(self) -> BinaryOp {
        partner(self, &[(Self::Less, Self::Greater), (Self::LessOrEqual, Self::GreaterOrEqual)]).unwrap_or(self)
    }

    /// Whether this comparison holds between operands in this order.
    #[inline]
    pub fn accepts(self, order: Ordering) -> bool {
        // A bit each for less, equal and greater, so that no branch depends on the data.
        let accepted = match self {
            Self::Less => 0b001,
            Self::Equal => 0b010,
            Self::Greater => 0b100,
            Self::LessOrEqual => 0b011,
            Self::NotEqual => 0b101,
            Self::GreaterOrEqual => 0b110,
            _ => 0,
        };
        accepted >> (order as i8 + 1) & 1 == 1
    }

    pub(super) fn result(self, left: &Type, right: &Type) -> Type {
        match (self, left, right) {
            _ if self.is_logical() || self.is_comparison() => Type::Boolean,
            (Self::Divide, ..) => Type::Real,
            (Self::Subtract, Type::Collection(..), _) => left.clone(),
            (_, Type::String, _) | (_, _, Type::String) => Type::String,
            _ => wider(left, right),
        }
    }
}

impl Iteration {
    /// Whether its body is a condition.
    pub fn takes_condition(self) -> bool {
        matches!(self, Self::ForAll | Self::Exists | Self::One | Self::Any | Self::Select | Self::Reject)
    }

    pub(in crate::ocl) fn result(self, source: &Type, body: &Type) -> Type {
        let (kind, element) = (source.kind(), source.element().clone());
        match self {
            Self::ForAll | Self::Exists | Self::One | Self::IsUnique => Type::Boolean,
            Self::Any => element,
            Self::Select | Self::Reject => Type::collection(kind, element),
            Self::Collect => Type::collection(kind.collected(), body.innermost().clone()),
            Self::CollectNested => Type::collection(kind.collected(), body.clone()),
            Self::SortedBy => Type::collection(CollectionKind::new(true, kind.is_unique()), element),
            Self::Closure => Type::collection(CollectionKind::new(kind.is_ordered(), true), element),
        }
    }
}

impl TypeOp {
    /// Whether its source is a collection.
    pub fn is_on_collection(self) -> bool {
        matches!(self, Self::SelectByKind | Self::SelectByType)
    }
}

pub(super) fn wider(a: &Type, b: &Type) -> Type {
    [Type::Real, Type::UnlimitedNatural].into_iter().find(|ty| ty == a || ty == b).unwrap_or(Type::Integer)
}

pub(super) fn partner<T: Copy + PartialEq>(one: T, pairs: &[(T, T)]) -> Option<T> {
    pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|&(a, _)| a == one).map(|(_, b)| b)
}
