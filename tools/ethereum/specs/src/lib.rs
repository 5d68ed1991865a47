//! Specification languages for contracts.
//!
//! Each front end turns a specification into [properties](form::Property) of one shared form, through a
//! [`Builder`](form::Builder). What they mean is up to the definition, in `semantics/evm/specs`.

pub mod act;
pub mod cvl;
pub mod form;
mod parsing;
pub mod verisol;
pub mod workflow;
