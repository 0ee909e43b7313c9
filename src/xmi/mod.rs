//! Bytes to the object graph and back.
