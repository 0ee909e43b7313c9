//! The static types of OCL, and how they relate.

use std::sync::Arc;

use crate::ecore::{ClassId, Classifier, DataTypeId, FeatureId, Metamodel, Multiplicity, Primitive};

/// The name of a variable, a tuple part or a definition.
pub type Name = Arc<str>;

/// Whether a collection has an order, and whether it has duplicates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum CollectionKind {
    Set,
    OrderedSet,
    Bag,
    Sequence,
    /// Any of the four. Only a type has this kind, never a value.
    Collection,
}

impl CollectionKind {
    pub(super) const ALL: [CollectionKind; 5] =
        [Self::Set, Self::OrderedSet, Self::Bag, Self::Sequence, Self::Collection];

    /// The kind with these properties.
    pub fn new(ordered: bool, unique: bool) -> CollectionKind {
        match (ordered, unique) {
            (false, true) => Self::Set,
            (true, true) => Self::OrderedSet,
            (false, false) => Self::Bag,
            (true, false) => Self::Sequence,
        }
    }

    /// Its name in OCL.
    pub fn name(self) -> &'static str {
        match self {
            Self::Set => "Set",
            Self::OrderedSet => "OrderedSet",
            Self::Bag => "Bag",
            Self::Sequence => "Sequence",
            Self::Collection => "Collection",
        }
    }

    /// Whether the order of the elements matters.
    pub fn is_ordered(self) -> bool {
        matches!(self, Self::OrderedSet | Self::Sequence)
    }

    /// Whether no element occurs twice.
    pub fn is_unique(self) -> bool {
        matches!(self, Self::Set | Self::OrderedSet)
    }

    /// The kind that `collect` makes of this one.
    pub(super) fn collected(self) -> CollectionKind {
        if self == Self::Collection { self } else { Self::new(self.is_ordered(), false) }
    }
}

/// A static type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Type {
    /// `OclAny`, to which everything conforms.
    Any,
    /// `OclElement`, to which every class conforms.
    Element,
    /// `OclVoid`, the type of `null`.
    Void,
    /// `OclInvalid`, the type of `invalid`.
    Invalid,
    Boolean,
    Integer,
    Real,
    UnlimitedNatural,
    String,
    Class(ClassId),
    Enum(DataTypeId),
    /// A data type with no counterpart in OCL, such as a date.
    Data(DataTypeId),
    Collection(CollectionKind, Arc<Type>),
    /// The parts are sorted by name.
    Tuple(Arc<Vec<(Name, Type)>>),
    /// The type of an expression that denotes the given type, or a subtype.
    Meta(Arc<Type>),
}

impl Type {
    /// The types that OCL names with one word.
    pub(super) const BUILT_IN: [(&'static str, Type); 9] = [
        ("OclAny", Type::Any),
        ("OclElement", Type::Element),
        ("OclVoid", Type::Void),
        ("OclInvalid", Type::Invalid),
        ("Boolean", Type::Boolean),
        ("Integer", Type::Integer),
        ("Real", Type::Real),
        ("UnlimitedNatural", Type::UnlimitedNatural),
        ("String", Type::String),
    ];

    /// A collection type.
    pub fn collection(kind: CollectionKind, element: Type) -> Type {
        Type::Collection(kind, Arc::new(element))
    }

    /// A tuple type, from its parts in any order.
    pub fn tuple(mut parts: Vec<(Name, Type)>) -> Type {
        parts.sort_by(|a, b| a.0.cmp(&b.0));
        Type::Tuple(Arc::new(parts))
    }

    /// The type of the values of a class or a data type.
    pub fn of_classifier(metamodel: &Metamodel, classifier: Classifier) -> Type {
        use Primitive as P;
        match classifier {
            Classifier::Class(class) => Type::Class(class),
            Classifier::Data(data_type) => match metamodel[data_type].primitive {
                P::Boolean => Type::Boolean,
                P::Byte | P::Short | P::Int | P::Long | P::BigInteger | P::Char => Type::Integer,
                P::Float | P::Double | P::BigDecimal => Type::Real,
                P::String => Type::String,
                P::Enum => Type::Enum(data_type),
                P::Date | P::ByteArray | P::Opaque => Type::Data(data_type),
            },
        }
    }

    /// The type of a feature's value, which is a collection if the feature is many-valued.
    pub fn of_feature(metamodel: &Metamodel, feature: FeatureId) -> Type {
        Type::of_classifier(metamodel, metamodel[feature].ty).times(metamodel[feature].multiplicity)
    }

    pub(super) fn times(self, multiplicity: Multiplicity) -> Type {
        let kind = CollectionKind::new(multiplicity.ordered, multiplicity.unique);
        if multiplicity.is_many() { Type::collection(kind, self) } else { self }
    }

    /// The class, if this is one.
    pub fn class(&self) -> Option<ClassId> {
        if let Type::Class(class) = self { Some(*class) } else { None }
    }

    /// Whether this is a collection type.
    pub fn is_collection(&self) -> bool {
        matches!(self, Type::Collection(..))
    }

    /// Whether this is `Integer` or `Real`.
    pub fn is_number(&self) -> bool {
        matches!(self, Type::Integer | Type::Real)
    }

    /// Whether the values of this type are objects.
    pub fn is_object(&self) -> bool {
        matches!(self, Type::Class(_) | Type::Element)
    }

    /// Whether `<` applies to this type.
    pub fn is_comparable(&self) -> bool {
        matches!(self, Type::Integer | Type::Real | Type::UnlimitedNatural | Type::String | Type::Data(_))
    }

    /// The kind that `->` sees: a single value counts as a set.
    pub fn kind(&self) -> CollectionKind {
        if let Type::Collection(kind, _) = self { *kind } else { CollectionKind::Set }
    }

    /// The type of the elements that `->` sees: for a single value, its own.
    pub fn element(&self) -> &Type {
        if let Type::Collection(_, element) = self { element } else { self }
    }

    /// The type of the elements after flattening.
    pub fn innermost(&self) -> &Type {
        if let Type::Collection(_, element) = self { element.innermost() } else { self }
    }

    /// The type of a tuple's part.
    pub fn part(&self, name: &str) -> Option<&Type> {
        let Type::Tuple(parts) = self else { return None };
        parts.iter().find(|part| &*part.0 == name).map(|part| &part.1)
    }

    /// Whether a value of this type can stand where `other` is wanted.
    pub fn conforms_to(&self, other: &Type, metamodel: &Metamodel) -> bool {
        match (self, other) {
            (Type::Invalid, _) | (_, Type::Any) => true,
            (Type::Void, _) => *other != Type::Invalid,
            (Type::Integer, Type::Real) | (Type::Class(_), Type::Element) => true,
            (Type::Element, Type::Class(class)) => metamodel.top() == Some(*class),
            (Type::Class(class), Type::Class(ancestor)) => metamodel.conforms(*class, *ancestor),
            (Type::Collection(kind, element), Type::Collection(wanted_kind, wanted)) => {
                (kind == wanted_kind || *wanted_kind == CollectionKind::Collection)
                    && element.conforms_to(wanted, metamodel)
            }
            (Type::Tuple(parts), Type::Tuple(wanted)) => {
                same_names(parts, wanted) && parts.iter().zip(&**wanted).all(|(a, b)| a.1.conforms_to(&b.1, metamodel))
            }
            (Type::Meta(ty), Type::Meta(wanted)) => ty.conforms_to(wanted, metamodel),
            _ => self == other,
        }
    }

    /// The most specific type to which both conform.
    pub fn common(&self, other: &Type, metamodel: &Metamodel) -> Type {
        match (self, other) {
            _ if self.conforms_to(other, metamodel) => other.clone(),
            _ if other.conforms_to(self, metamodel) => self.clone(),
            (Type::Class(a), Type::Class(b)) => {
                let shared = metamodel.layout(*a).lineage.iter().filter(|&&class| metamodel.conforms(*b, class));
                let deepest = shared.rev().max_by_key(|&&class| metamodel.layout(class).lineage.len());
                deepest.map_or(Type::Element, |&class| Type::Class(class))
            }
            (Type::Collection(a_kind, a), Type::Collection(b_kind, b)) => {
                let kind = if a_kind == b_kind { *a_kind } else { CollectionKind::Collection };
                Type::collection(kind, a.common(b, metamodel))
            }
            (Type::Tuple(a), Type::Tuple(b)) if same_names(a, b) => {
                Type::tuple(a.iter().zip(&**b).map(|(a, b)| (a.0.clone(), a.1.common(&b.1, metamodel))).collect())
            }
            (Type::Meta(a), Type::Meta(b)) => Type::Meta(Arc::new(a.common(b, metamodel))),
            (Type::Integer, Type::UnlimitedNatural) | (Type::UnlimitedNatural, Type::Integer) => Type::UnlimitedNatural,
            _ => Type::Any,
        }
    }

    /// The type in OCL's notation, with classes and data types named by `name`.
    pub(super) fn spell(&self, name: &dyn Fn(Classifier) -> String) -> String {
        match self {
            Type::Class(class) => name(Classifier::Class(*class)),
            Type::Enum(data_type) | Type::Data(data_type) => name(Classifier::Data(*data_type)),
            Type::Collection(kind, element) => format!("{}({})", kind.name(), element.spell(name)),
            Type::Tuple(parts) => {
                let parts = parts.iter().map(|(part, ty)| format!("{} : {}", super::escape_name(part), ty.spell(name)));
                format!("Tuple({})", parts.collect::<Vec<_>>().join(", "))
            }
            Type::Meta(_) => "OclType".into(),
            _ => Type::BUILT_IN.iter().filter(|(_, ty)| ty == self).map(|(name, _)| *name).collect(),
        }
    }

    /// The type's name for a message, with no package.
    pub fn name(&self, metamodel: &Metamodel) -> String {
        self.spell(&|classifier| metamodel.name_of(classifier).into())
    }
}

impl From<ClassId> for Type {
    fn from(class: ClassId) -> Type {
        Type::Class(class)
    }
}

fn same_names(a: &[(Name, Type)], b: &[(Name, Type)]) -> bool {
    a.iter().map(|part| &part.0).eq(b.iter().map(|part| &part.0))
}
