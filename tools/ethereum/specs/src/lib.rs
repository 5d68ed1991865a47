//! Specification languages for contracts.
