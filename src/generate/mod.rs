//! Seeded edits of models, and the search for a model that meets or breaks given rules.
