//! A typed expression to a rule name and an English sentence.
