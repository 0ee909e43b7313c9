//! Rules and multiplicities against models, with the reason for each violation.
