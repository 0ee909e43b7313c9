//! Repeated runs of the learners, and their statistics.
