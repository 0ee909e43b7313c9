//! The operations of the standard library: their names and signatures.

use std::sync::Arc;

use super::operator::{named, partner, wider};
use crate::ecore::Metamodel;
use crate::ocl::{CollectionKind, Type};

/// What an operation wants of its source or of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wants {
    Any,
    Boolean,
    Integer,
    Number,
    /// A number or `*`.
    Bound,
    Natural,
    Comparable,
    String,
    Object,
    Type,
    Collection,
    Ordered,
    Unique,
    Sequence,
    OrderedSet,
}

impl Wants {
    fn admits(self, ty: &Type) -> bool {
        match self {
            _ if matches!(ty, Type::Void | Type::Invalid) => true,
            Wants::Any => true,
            Wants::Boolean => *ty == Type::Boolean,
            Wants::Integer => *ty == Type::Integer,
            Wants::Number => ty.is_number(),
            Wants::Bound => ty.is_number() || *ty == Type::UnlimitedNatural,
            Wants::Natural => *ty == Type::UnlimitedNatural,
            Wants::Comparable => ty.is_comparable(),
            Wants::String => *ty == Type::String,
            Wants::Object => ty.is_object(),
            Wants::Type => matches!(ty, Type::Meta(_)),
            Wants::Collection => ty.is_collection(),
            Wants::Ordered => ty.kind().is_ordered(),
            Wants::Unique => ty.is_collection() && ty.kind().is_unique(),
            Wants::Sequence => ty.kind() == CollectionKind::Sequence,
            Wants::OrderedSet => ty.kind() == CollectionKind::OrderedSet,
        }
    }
}

/// How the type of a result follows from the source and the last argument.
enum Gives {
    Fixed(Type),
    Same,
    Wider,
    Element,
    /// The source's elements, in another kind of collection.
    As(CollectionKind),
    /// A collection of a fixed type.
    Many(CollectionKind, Type),
    /// The source, with room for the argument.
    WithItem,
    /// The source, with room for the argument's elements.
    WithItems,
    /// A rule of the operation's own.
    Special,
}

macro_rules! library {
    ($($source:ident { $($variant:ident $name:literal ($($wants:ident),*) $gives:expr;)* })*) => {
        named! {
            /// An operation of the standard library.
            Op { $($($variant $name)*)* }
        }

        impl Op {
            fn signature(self) -> (Wants, &'static [Wants], Gives) {
                use CollectionKind::*;
                use Gives::*;
                match self { $($(Op::$variant => (Wants::$source, &[$(Wants::$wants),*], $gives),)*)* }
            }
        }
    };
}

const BOOLEAN: Gives = Gives::Fixed(Type::Boolean);
const INTEGER: Gives = Gives::Fixed(Type::Integer);
const STRING: Gives = Gives::Fixed(Type::String);

library! {
    Collection {
        Size "size" () INTEGER;
        IsEmpty "isEmpty" () BOOLEAN;
        NotEmpty "notEmpty" () BOOLEAN;
        Includes "includes" (Any) BOOLEAN;
        Excludes "excludes" (Any) BOOLEAN;
        IncludesAll "includesAll" (Collection) BOOLEAN;
        ExcludesAll "excludesAll" (Collection) BOOLEAN;
        Count "count" (Any) INTEGER;
        Sum "sum" () Element;
        Max "max" () Element;
        Min "min" () Element;
        AsSet "asSet" () As(Set);
        AsOrderedSet "asOrderedSet" () As(OrderedSet);
        AsBag "asBag" () As(Bag);
        AsSequence "asSequence" () As(Sequence);
        Flatten "flatten" () Special;
        Including "including" (Any) WithItem;
        Excluding "excluding" (Any) Same;
        IncludingAll "includingAll" (Collection) WithItems;
        ExcludingAll "excludingAll" (Collection) Same;
        Union "union" (Collection) Special;
        Intersection "intersection" (Collection) Special;
        Product "product" (Collection) Special;
    }
    Unique {
        SymmetricDifference "symmetricDifference" (Unique) Special;
    }
    Ordered {
        First "first" () Element;
        Last "last" () Element;
        At "at" (Integer) Element;
        IndexOf "indexOf" (Any) INTEGER;
        Append "append" (Any) WithItem;
        Prepend "prepend" (Any) WithItem;
        InsertAt "insertAt" (Integer, Any) WithItem;
        AppendAll "appendAll" (Ordered) WithItems;
        PrependAll "prependAll" (Ordered) WithItems;
        Reverse "reverse" () Same;
    }
    Sequence {
        SubSequence "subSequence" (Integer, Integer) Same;
    }
    OrderedSet {
        SubOrderedSet "subOrderedSet" (Integer, Integer) Same;
    }
    Number {
        Negate "-" () Same;
        Abs "abs" () Same;
        Floor "floor" () INTEGER;
        Round "round" () INTEGER;
    }
    Integer {
        Div "div" (Integer) INTEGER;
        Mod "mod" (Integer) INTEGER;
        ToUnlimitedNatural "toUnlimitedNatural" () Fixed(Type::UnlimitedNatural);
    }
    Bound {
        Larger "max" (Bound) Wider;
        Smaller "min" (Bound) Wider;
    }
    Comparable {
        CompareTo "compareTo" (Comparable) INTEGER;
    }
    String {
        StringSize "size" () INTEGER;
        Concat "concat" (String) STRING;
        Substring "substring" (Integer, Integer) STRING;
        StringAt "at" (Integer) STRING;
        Characters "characters" () Many(Sequence, Type::String);
        StringIndexOf "indexOf" (String) INTEGER;
        LastIndexOf "lastIndexOf" (String) INTEGER;
        StartsWith "startsWith" (String) BOOLEAN;
        EndsWith "endsWith" (String) BOOLEAN;
        EqualsIgnoreCase "equalsIgnoreCase" (String) BOOLEAN;
        ToUpperCase "toUpperCase" () STRING;
        ToLowerCase "toLowerCase" () STRING;
        Trim "trim" () STRING;
        ToInteger "toInteger" () INTEGER;
        ToReal "toReal" () Fixed(Type::Real);
        ToBoolean "toBoolean" () BOOLEAN;
        Matches "matches" (String) BOOLEAN;
        ReplaceAll "replaceAll" (String, String) STRING;
        ReplaceFirst "replaceFirst" (String, String) STRING;
        SubstituteAll "substituteAll" (String, String) STRING;
        SubstituteFirst "substituteFirst" (String, String) STRING;
        Tokenize "tokenize" () Many(Sequence, Type::String);
        TokenizeAt "tokenize" (String) Many(Sequence, Type::String);
        TokenizeKeeping "tokenize" (String, Boolean) Many(Sequence, Type::String);
    }
    Natural {
        NaturalToInteger "toInteger" () INTEGER;
    }
    Any {
        OclIsUndefined "oclIsUndefined" () BOOLEAN;
        OclIsInvalid "oclIsInvalid" () BOOLEAN;
        OclAsSet "oclAsSet" () Special;
        OclType "oclType" () Special;
        ToString "toString" () STRING;
    }
    Object {
        OclContainer "oclContainer" () Fixed(Type::Element);
        OclContents "oclContents" () Many(Set, Type::Element);
        EContents "eContents" () Many(OrderedSet, Type::Element);
        EAllContents "eAllContents" () Many(OrderedSet, Type::Element);
        ECrossReferences "eCrossReferences" () Many(Sequence, Type::Element);
    }
    Type {
        TypeName "name" () STRING;
        ConformsTo "conformsTo" (Type) BOOLEAN;
        Instances "allInstances" () Special;
    }
}

impl Op {
    /// Whether its source is a collection, so that it is written with `->`.
    pub fn is_on_collection(self) -> bool {
        self <= Op::SubOrderedSet
    }

    /// The test that holds exactly when this one does not.
    pub fn negation(self) -> Option<Op> {
        partner(self, &[(Op::IsEmpty, Op::NotEmpty), (Op::Includes, Op::Excludes)])
    }

    /// The operation that makes a collection of this kind.
    pub fn conversion_to(kind: CollectionKind) -> Op {
        match kind {
            CollectionKind::Set => Op::AsSet,
            CollectionKind::OrderedSet => Op::AsOrderedSet,
            CollectionKind::Sequence => Op::AsSequence,
            CollectionKind::Bag | CollectionKind::Collection => Op::AsBag,
        }
    }

    /// Whether it can be called on a source of this type. To `->`, a single value is a set.
    pub fn applies_to(self, source: &Type) -> bool {
        match self.signature().0 {
            wants if self.is_on_collection() => wants.admits(&Type::collection(source.kind(), Type::Any)),
            wants if *source == Type::Void => wants == Wants::Any || self == Op::Concat,
            wants => wants.admits(source),
        }
    }

    /// Whether it takes arguments of these types.
    pub fn takes<'a>(self, arguments: impl ExactSizeIterator<Item = &'a Type>) -> bool {
        let wanted = self.signature().1;
        wanted.len() == arguments.len() && wanted.iter().zip(arguments).all(|(wants, ty)| wants.admits(ty))
    }

    /// Its name and parameters, for a message.
    pub(in crate::ocl) fn usage(self) -> String {
        let parameters = self.signature().1.iter().map(|wants| match wants {
            Wants::Any => "OclAny".into(),
            Wants::Bound => "Real".into(),
            Wants::Ordered => "Sequence or OrderedSet".into(),
            Wants::Unique => "Set or OrderedSet".into(),
            _ => format!("{wants:?}"),
        });
        format!("{}({})", self.name(), parameters.collect::<Vec<_>>().join(", "))
    }

    pub(super) fn result(self, metamodel: &Metamodel, source: &Type, argument: &Type) -> Type {
        let (kind, element) = (source.kind(), source.element());
        let with = |kind, other: &Type| Type::collection(kind, element.common(other, metamodel));
        match (self.signature().2, self) {
            (Gives::Fixed(ty), _) => ty,
            (Gives::Same, _) if self.is_on_collection() => Type::collection(kind, element.clone()),
            (Gives::Same, _) => source.clone(),
            (Gives::Wider, _) => wider(source, argument),
            (Gives::Element, _) => element.clone(),
            (Gives::As(kind), _) => Type::collection(kind, element.clone()),
            (Gives::Many(kind, ty), _) => Type::collection(kind, ty),
            (Gives::WithItem, _) => with(kind, argument),
            (Gives::WithItems, _) => with(kind, argument.element()),
            (_, Op::Flatten) => Type::collection(kind, source.innermost().clone()),
            (_, Op::Union | Op::SymmetricDifference) => with(self.combine(kind, argument.kind()), argument.element()),
            (_, Op::Intersection) => Type::collection(self.combine(kind, argument.kind()), element.clone()),
            (_, Op::Product) => {
                let parts = vec![("first".into(), element.clone()), ("second".into(), argument.element().clone())];
                Type::collection(CollectionKind::Set, Type::tuple(parts))
            }
            (_, Op::OclType) => Type::Meta(Arc::new(source.clone())),
            _ => match source {
                Type::Meta(ty) if self == Op::Instances => Type::collection(CollectionKind::Set, (**ty).clone()),
                _ => Type::collection(CollectionKind::Set, source.clone()),
            },
        }
    }

    /// The kind of a union, an intersection or a symmetric difference.
    pub(in crate::ocl) fn combine(self, a: CollectionKind, b: CollectionKind) -> CollectionKind {
        let unique =
            if self == Op::Intersection { a.is_unique() || b.is_unique() } else { a.is_unique() && b.is_unique() };
        CollectionKind::new(false, unique)
    }
}
