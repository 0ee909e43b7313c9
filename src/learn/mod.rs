//! Examples to rules.
