//! Loads and runs the native code of a theory. It does not need LLVM.
//!
//! An [`Image`] is relocatable code with a [`Layout`]; loading makes it [`Code`]; a [`State`] holds one
//! configuration and runs code on it; and the code calls back through [`Routine`]s.

mod constant;
mod failure;
mod focus;
mod image;
mod layout;
mod loader;
mod observation;
mod routine;
mod stack;
mod state;
mod store;
mod successors;
mod upgrade;
mod wide;

pub use constant::fold;
pub use failure::{Cause, Failure};
pub use focus::Schedule;
pub use image::{CodeCache, DispatchTable, Entry, Image, Unit};
pub use layout::*;
pub use loader::{Code, LoadError};
pub use observation::{Clock, Observation};
pub use routine::{Routine, Site};
pub use state::{State, Stop};
pub use successors::Successor;
pub use upgrade::Upgrade;
pub use wide::Wide;
