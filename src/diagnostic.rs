//! Errors and warnings.
