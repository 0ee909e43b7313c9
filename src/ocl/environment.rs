//! A metamodel with its table of derived features and operations.

use crate::id::id;

id!(/** A `def:` or an operation of the metamodel, in one environment. */ DefinitionId);
