//! OCL: text to syntax tree to typed expression to value, and back to text.
