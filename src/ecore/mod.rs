//! The metamodel: packages, classes, features and types in arenas.
