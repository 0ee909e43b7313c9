//! The metamodel: packages, classes, features and types in arenas.
//!
//! The arenas only grow, so an id stays good when more packages arrive.

mod element;
mod layout;
mod metamodel;

pub use element::{
    Annotation, Class, ClassId, Classifier, DataType, DataTypeId, Detail, Feature, FeatureId, Literal, LiteralId,
    Multiplicity, Operation, OperationId, Package, PackageId, Parameter, Primitive, Scalar,
};
pub use layout::Layout;
pub use metamodel::Metamodel;
