//! Temporal formulas over the events that monitors emit during a transaction.
//!
//! The monitors are K modules, and what they emit is up to them. A [`Listener`] hears their events, and judges
//! each [`Property`] by them. A [`Report`] finds the events in the sources.

mod listener;
mod property;
mod report;

pub use listener::{Breach, Listener, Occurrence, Trace};
pub use property::{Events, Property};
pub use report::{Report, Sighting};

/// The file to lay over a definition before any monitor.
pub const EVENTS_MODULE: &str = "evm/monitors/events.md";

/// The monitors that come with the definition. Each emits the event of its name.
pub const SHIPPED: [&str; 4] = ["overflow", "revert", "assertion", "reentrancy"];

/// The file of a monitor that comes with the definition.
pub fn shipped(name: &str) -> Option<String> {
    SHIPPED.contains(&name).then(|| format!("evm/monitors/{name}.md"))
}
