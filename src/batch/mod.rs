//! Loading, checking and learning over a repository of metamodels.
