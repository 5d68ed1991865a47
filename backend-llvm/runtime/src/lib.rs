//! Loads and runs the native code of a theory. It does not need LLVM.
//!
//! An [`Image`] is relocatable code with a [`Layout`]; loading makes it [`Code`]; a [`State`] holds one
//! configuration and runs code on it; and the code calls back through [`Routine`]s. An [`Interpreter`] gets images from
//! a [`Supply`], and starts [`Machine`]s, which are the safe interface to all that.

mod bundle;
mod constant;
mod error;
mod failure;
mod focus;
mod image;
mod interpreter;
mod layout;
mod loader;
mod machine;
mod observation;
mod routine;
mod specialised;
mod stack;
mod state;
mod store;
mod successors;
mod supply;
mod upgrade;
mod wide;

pub use bundle::Bundle;
pub use constant::{evaluate, fold};
pub use error::Error;
pub use failure::{Cause, Failure};
pub use focus::Schedule;
pub use image::{CodeCache, DispatchTable, Entry, Image, PARTS, Unit};
pub use interpreter::{Interpreter, Start};
pub use layout::*;
pub use loader::{Code, LoadError};
pub use machine::{CellSnapshot, Configurations, Expander, Machine, Matcher, Obstacle, Snapshot};
pub use observation::{Clock, Observation};
pub use routine::{CallSite, Routine};
pub use specialised::*;
pub use state::{State, Stop};
pub use successors::Successor;
pub use supply::{Effort, Goal, Stepping, Supply, digest, processor};
pub use upgrade::Upgrade;
pub use wide::Wide;
