//! Named invariants, read from and written to Complete OCL and Ecore annotations.
