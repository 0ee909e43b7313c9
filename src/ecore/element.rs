//! The elements of a metamodel, as plain data.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::Place;
use crate::id::id;

id!(/** A [`Package`] of a metamodel. */ PackageId);
id!(/** A [`Class`] of a metamodel. */ ClassId);
id!(/** A [`DataType`] of a metamodel; an enumeration is one too. */ DataTypeId);
id!(/** A [`Literal`] of an enumeration. */ LiteralId);
id!(/** A [`Feature`] of a class. */ FeatureId);
id!(/** An [`Operation`] of a class. */ OperationId);

/// An `EPackage`.
#[derive(Clone, Debug, Default)]
pub struct Package {
    /// Its name.
    pub name: String,
    /// Its namespace URI; empty if it has none.
    pub ns_uri: String,
    /// The prefix that files usually bind to the namespace.
    pub ns_prefix: String,
    /// The package that holds it.
    pub parent: Option<PackageId>,
    /// The packages that it holds.
    pub subpackages: Vec<PackageId>,
    /// Its classes and data types, in the file's order.
    pub classifiers: Vec<Classifier>,
    /// Its annotations.
    pub annotations: Vec<Annotation>,
    /// Where it is declared; built-in packages have no place.
    pub place: Option<Place>,
}

/// A class or a data type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Classifier {
    /// A class.
    Class(ClassId),
    /// A data type or an enumeration.
    Data(DataTypeId),
}

impl Classifier {
    /// The class, if this is one.
    pub fn class(self) -> Option<ClassId> {
        match self {
            Classifier::Class(class) => Some(class),
            Classifier::Data(_) => None,
        }
    }

    /// The data type, if this is one.
    pub fn data_type(self) -> Option<DataTypeId> {
        match self {
            Classifier::Class(_) => None,
            Classifier::Data(data_type) => Some(data_type),
        }
    }
}

/// An `EClass`. What it inherits is in its [`Layout`](super::Layout).
#[derive(Clone, Debug, Default)]
pub struct Class {
    /// Its name.
    pub name: String,
    /// The package that holds it.
    pub package: PackageId,
    /// Whether it is abstract or an interface, and so has no direct instances.
    pub is_abstract: bool,
    /// Whether its instances are the entries of a map, with a `key` and a `value`.
    pub is_map_entry: bool,
    /// Its direct supertypes, in the file's order.
    pub supertypes: Vec<ClassId>,
    /// Whether it names a further supertype, which was not found.
    pub lacks_supertype: bool,
    /// The features that it declares.
    pub features: Vec<FeatureId>,
    /// The operations that it declares.
    pub operations: Vec<OperationId>,
    /// Its annotations.
    pub annotations: Vec<Annotation>,
    /// Where it is declared.
    pub place: Option<Place>,
}

/// An `EDataType` or an `EEnum`.
#[derive(Clone, Debug, Default)]
pub struct DataType {
    /// Its name.
    pub name: String,
    /// The package that holds it.
    pub package: PackageId,
    /// How its values are read and stored.
    pub primitive: Primitive,
    /// How its values are spelt in a file.
    pub spelling: Spelling,
    /// The name of its Java class; empty if it has none.
    pub java_type: String,
    /// The literals, if it is an enumeration.
    pub literals: Vec<LiteralId>,
    /// Its annotations.
    pub annotations: Vec<Annotation>,
    /// Where it is declared.
    pub place: Option<Place>,
}

/// The Java type behind a data type. A boxed type counts as its primitive: only its default differs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Primitive {
    Boolean,
    Byte,
    Short,
    Int,
    Long,
    BigInteger,
    Char,
    Float,
    Double,
    BigDecimal,
    String,
    Date,
    ByteArray,
    Enum,
    /// A type that only generated code can read; its text is kept.
    #[default]
    Opaque,
}

/// The rules by which a value is turned into text and back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Spelling {
    /// Java's.
    #[default]
    Java,
    /// A serialized Java object, in hexadecimal.
    Serialized,
    /// XML Schema's: runs of white space collapse, `1` is true and `INF` is infinite.
    Schema,
    /// XML Schema's `normalizedString`: a tab or a line break is a space.
    OneLine,
}

/// An `EEnumLiteral`.
#[derive(Clone, Debug, Default)]
pub struct Literal {
    /// The name, which OCL uses.
    pub name: String,
    /// The text that model files use.
    pub text: String,
    /// Its number.
    pub value: i32,
    /// The enumeration that it belongs to.
    pub owner: DataTypeId,
}

/// How many values a feature, a parameter or a result has, and what kind of collection they form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Multiplicity {
    /// The least number of values.
    pub lower: u32,
    /// The greatest number of values, if there is one.
    pub upper: Option<u32>,
    /// Whether their order matters.
    pub ordered: bool,
    /// Whether they must differ.
    pub unique: bool,
}

impl Multiplicity {
    /// Ecore's default, `0..1`.
    pub const OPTIONAL: Multiplicity = Multiplicity { lower: 0, upper: Some(1), ordered: true, unique: true };
    /// `0..*`.
    pub const MANY: Multiplicity = Multiplicity { upper: None, ..Multiplicity::OPTIONAL };

    /// Whether the value is a list.
    pub fn is_many(self) -> bool {
        self.upper.is_none_or(|upper| upper > 1)
    }

    /// Whether `count` values are within the bounds.
    pub fn admits(self, count: usize) -> bool {
        self.lower as usize <= count && self.upper.is_none_or(|upper| count <= upper as usize)
    }
}

/// An `EAttribute` or an `EReference`.
#[derive(Clone, Debug)]
pub struct Feature {
    /// Its name.
    pub name: String,
    /// The class that declares it.
    pub owner: ClassId,
    /// Its type: a class for a reference, a data type for an attribute.
    pub ty: Classifier,
    /// Whether its type is missing or was not found, so that `ty` is a stand-in.
    pub is_untyped: bool,
    /// Its bounds.
    pub multiplicity: Multiplicity,
    /// Whether the reference owns its targets.
    pub containment: bool,
    /// The reference that leads back. Opposites are always mutual.
    pub opposite: Option<FeatureId>,
    /// The value of a single-valued attribute that was never set.
    pub default: Scalar,
    /// Whether the attribute's value identifies its object.
    pub is_id: bool,
    /// Whether its value is computed.
    pub derived: bool,
    /// Whether files leave it out.
    pub transient: bool,
    /// Whether it can be set.
    pub changeable: bool,
    /// Whether "not set" differs from "set to the default".
    pub unsettable: bool,
    /// The attributes by which a URI fragment picks a target from the list.
    pub keys: Vec<FeatureId>,
    /// Whether this is a feature map. It is kept as a derived containment of the elements that match its wildcard.
    pub is_map: bool,
    /// Whether this is a feature map that must have an entry, of whichever member.
    pub needs_entry: bool,
    /// The feature map in which EMF keeps this feature's values. Here they are stored like any others.
    pub map: Option<FeatureId>,
    /// Its annotations.
    pub annotations: Vec<Annotation>,
    /// Where it is declared.
    pub place: Option<Place>,
}

impl Feature {
    /// A feature with Ecore's defaults.
    pub fn new(owner: ClassId, name: impl Into<String>, ty: Classifier) -> Feature {
        Feature {
            name: name.into(),
            owner,
            ty,
            is_untyped: false,
            multiplicity: Multiplicity::OPTIONAL,
            containment: false,
            opposite: None,
            default: Scalar::Null,
            is_id: false,
            derived: false,
            transient: false,
            changeable: true,
            unsettable: false,
            keys: Vec::new(),
            is_map: false,
            needs_entry: false,
            map: None,
            annotations: Vec::new(),
            place: None,
        }
    }

    /// Whether its values are objects.
    pub fn is_reference(&self) -> bool {
        matches!(self.ty, Classifier::Class(_))
    }

    /// Whether its value is a list.
    pub fn is_many(&self) -> bool {
        self.multiplicity.is_many()
    }
}

/// An `EOperation`.
#[derive(Clone, Debug)]
pub struct Operation {
    /// Its name.
    pub name: String,
    /// The class that declares it.
    pub owner: ClassId,
    /// The type of its result, if it has one.
    pub ty: Option<Classifier>,
    /// The bounds of its result.
    pub multiplicity: Multiplicity,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// Its annotations.
    pub annotations: Vec<Annotation>,
    /// Where it is declared.
    pub place: Option<Place>,
}

/// An `EParameter`.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its type, if it has one.
    pub ty: Option<Classifier>,
    /// Its bounds.
    pub multiplicity: Multiplicity,
}

/// An `EAnnotation`.
#[derive(Clone, Debug, Default)]
pub struct Annotation {
    /// The URI that says what it is for.
    pub source: String,
    /// Its entries, in the file's order and with any repeats.
    pub details: Vec<Detail>,
    /// Where it is declared.
    pub place: Option<Place>,
}

impl Annotation {
    /// The entry that EMF finds: the first with `key` in the first annotation with `source`.
    pub fn find<'a>(annotations: &'a [Annotation], source: &str, key: &str) -> Option<&'a Detail> {
        let annotation = annotations.iter().find(|annotation| annotation.source == source)?;
        annotation.details.iter().find(|detail| detail.key == key)
    }

    /// What [`find`](Annotation::find) gives for each key.
    pub(crate) fn entries<'a>(annotations: &'a [Annotation], source: &str) -> FxHashMap<&'a str, &'a Detail> {
        let details = annotations.iter().find(|annotation| annotation.source == source).map(|first| &first.details);
        details.into_iter().flatten().rev().map(|detail| (detail.key.as_str(), detail)).collect()
    }
}

/// An entry of an annotation.
#[derive(Clone, Debug, Default)]
pub struct Detail {
    /// The key.
    pub key: String,
    /// The value.
    pub value: String,
    /// Where it is declared.
    pub place: Option<Place>,
}

/// The value of an attribute, over some form `S` of text: owned here, interned in a model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scalar<S = Arc<str>> {
    /// No value.
    #[default]
    Null,
    /// A Boolean.
    Bool(bool),
    /// An integer of any type that fits in 64 bits, or a character's code.
    Int(i64),
    /// A `double`, or a `float` widened to one.
    Real(f64),
    /// The decimal digits of an integer that does not fit in 64 bits.
    BigInt(S),
    /// An `EBigDecimal` as Java prints it, so with its scale.
    Decimal(S),
    /// A string, a byte array in hexadecimal, or the text of an opaque type.
    Text(S),
    /// Milliseconds since 1970, in UTC.
    Date(i64),
    /// An enumeration's literal.
    Literal(LiteralId),
}

impl<S> Scalar<S> {
    /// The same value with its text, if it has any, in another form.
    pub fn map<'a, T>(&'a self, convert: impl FnOnce(&'a S) -> T) -> Scalar<T> {
        match self {
            Scalar::Null => Scalar::Null,
            Scalar::Bool(value) => Scalar::Bool(*value),
            Scalar::Int(value) => Scalar::Int(*value),
            Scalar::Real(value) => Scalar::Real(*value),
            Scalar::BigInt(text) => Scalar::BigInt(convert(text)),
            Scalar::Decimal(text) => Scalar::Decimal(convert(text)),
            Scalar::Text(text) => Scalar::Text(convert(text)),
            Scalar::Date(value) => Scalar::Date(*value),
            Scalar::Literal(literal) => Scalar::Literal(*literal),
        }
    }

    /// A key for hashing, equal for values that are stored alike.
    pub fn identity(&self) -> (std::mem::Discriminant<Self>, u64, Option<&S>) {
        let (number, text) = match self {
            Scalar::Null => (0, None),
            Scalar::Bool(value) => ((*value).into(), None),
            Scalar::Int(value) | Scalar::Date(value) => (*value as u64, None),
            Scalar::Real(value) => (value.to_bits(), None),
            Scalar::Literal(literal) => (literal.index() as u64, None),
            Scalar::BigInt(text) | Scalar::Decimal(text) | Scalar::Text(text) => (0, Some(text)),
        };
        (std::mem::discriminant(self), number, text)
    }

    /// Whether there is no value.
    pub fn is_null(&self) -> bool {
        matches!(self, Scalar::Null)
    }
}
