//! What a folder holds: metamodels, rules and labelled examples.
