//! Makes a readable specification of any K definition.
//!
//! A [`Corpus`] holds the parsed files, and what is known of their proofs and coverage. A [`Draft`] typesets
//! them, and becomes a [`Document`] once a [`Machine`] has run its examples. Each [`Format`] renders that
//! to [`Files`], which are saved in a folder or handed to a [`Server`].
//!
//! Terms and formulas are recursed on, so the caller needs a stack of [`STACK_SIZE`].

mod corpus;
mod coverage;
mod draft;
mod excerpt;
mod exhibit;
mod folder;
mod model;
mod render;
mod server;

pub use corpus::Corpus;
pub use coverage::Coverage;
pub use draft::Draft;
pub use exhibit::Machine;
pub use folder::save;
pub use model::{Document, Verdict};
pub use render::{Files, Format};
pub use server::Server;

pub const STACK_SIZE: usize = 256 << 20;
