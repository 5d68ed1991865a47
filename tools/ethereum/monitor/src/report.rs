//! Shows the events of a transaction, each at the source line that it came from.

use std::fmt;
use std::sync::Arc;

use kite_ethereum::Address;
use kite_solidity::{Location, Project, SourceFile};
use serde::Serialize;

use crate::{Occurrence, Trace};

/// It displays as a line for each event.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub events: Vec<Sighting>,
    /// Those that are not shown are counted.
    pub event_count: usize,
}

/// An event, with its source if that is known.
#[derive(Clone, Debug, Serialize)]
pub struct Sighting {
    pub event: String,
    pub address: Address,
    pub pc: u32,
    /// As `path:line`.
    pub source: Option<String>,
    /// The text of that line.
    pub text: Option<String>,
}

impl Report {
    pub fn new(trace: &Trace, project: Option<&Project>) -> Report {
        let events = trace.events.iter().map(|occurrence| Sighting::new(occurrence, project));
        Report { events: events.collect(), event_count: trace.count }
    }
}

impl Sighting {
    pub fn new(occurrence: &Occurrence, project: Option<&Project>) -> Sighting {
        let found = project.and_then(|project| locate(occurrence, project));
        Sighting {
            event: occurrence.event.clone(),
            address: occurrence.address,
            pc: occurrence.pc,
            source: found.as_ref().map(|(file, line)| format!("{}:{line}", file.path)),
            text: found.map(|(file, line)| file.line(line).trim().replace(char::is_control, " ")),
        }
    }
}

/// The compiler's helpers have no source, or that of the whole contract, so this goes back to the code that
/// called them. An optimiser may leave nothing else of a short function, which is then found by its name.
fn locate(
    Occurrence { code, pc, trail, .. }: &Occurrence,
    project: &Project,
) -> Option<(Arc<SourceFile>, usize)> {
    let (contract, section) = project.origin(code)?;
    let mut locations =
        [pc].into_iter().chain(&trail.path).filter_map(|&pc| contract.location(section, pc as usize));
    let is_whole = |location: &Location| {
        matches!(location.text().split_whitespace().next(), Some("contract" | "abstract" | "library"))
    };
    if let Some(location) = locations.clone().find(|location| !is_whole(location)) {
        return Some((location.file, location.line));
    }
    let whole = locations.next()?;
    let function =
        contract.abi.functions().find(|function| trail.input.starts_with(function.selector().as_slice()));
    let offset = function.and_then(|function| whole.text().find(&format!("function {}(", function.name)));
    let line = whole.file.line_at(whole.bytes.start + offset.unwrap_or(0));
    Some((whole.file, line))
}

impl fmt::Display for Sighting {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.source.as_ref().zip(self.text.as_ref()) {
            Some((source, text)) => write!(out, "{} at {source}: {text}", self.event),
            None => write!(out, "{} at pc {} of {:#x}", self.event, self.pc, self.address),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.events.iter().try_for_each(|sighting| writeln!(out, "event: {sighting}"))?;
        match self.event_count - self.events.len() {
            0 => Ok(()),
            more => writeln!(out, "and {more} more events"),
        }
    }
}
