//! The metamodel: packages, classes, features and types in arenas.
//!
//! The arenas only grow, so an id stays good when more packages arrive.

mod arena;
mod built_in;
mod date;
mod element;
mod layout;
mod metamodel;
mod value;
mod xml_names;

pub use built_in::{Vocabulary, vocabulary};
pub(crate) use date::ignored_tail;
pub(crate) use date::print as print_date;
pub use element::{
    Annotation, Class, ClassId, Classifier, DataType, DataTypeId, Detail, Feature, FeatureId, Literal, LiteralId,
    Multiplicity, Operation, OperationId, Package, PackageId, Parameter, Primitive, Scalar, Spelling,
};
pub use layout::Layout;
pub use metamodel::Metamodel;
pub use value::java_double;
pub(crate) use xml_names::{EXTENDED_META_DATA, Member, xml_detail};
