//! Whether rules imply each other, with a witness where they do not.
