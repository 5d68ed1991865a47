//! `--monitor` and `--ltl`: which monitors are laid over the definition, and the formula over their events.

use std::path::{self, Path};

use clap::Args;
use kite::search::Formula;
use kite::{Definition, Diagnostic, Report};
use kite_monitor::{EVENTS_MODULE, Events, Property, SHIPPED, shipped};

const HEADING: &str = "Monitors";

#[derive(Args)]
pub struct MonitorArguments {
    /// A K module that emits events, or one of `overflow`, `revert`, `assertion` and `reentrancy`
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    monitor: Vec<String>,

    /// A temporal formula over the events of each transaction, such as 'always (overflow -> eventually revert)'
    #[arg(long, value_name = "FORMULA", help_heading = HEADING)]
    pub ltl: Option<String>,
}

impl MonitorArguments {
    pub fn are_given(&self) -> bool {
        !self.monitor.is_empty() || self.ltl.is_some()
    }

    /// The files to lay over a definition. A shipped monitor is among them if the formula or `also` names its
    /// event, and none of the user's declares that. `load` is called to find out which they do.
    pub fn files(
        &self,
        also: &[&str],
        load: impl FnOnce(Vec<String>) -> Result<Definition, Report>,
    ) -> Result<Vec<String>, Report> {
        let mut files = vec![EVENTS_MODULE.to_owned()];
        for name in &self.monitor {
            files.push(shipped(name).map_or_else(|| own_file(name), Ok)?);
        }
        let formula = self.formula()?.unwrap_or_default();
        let named = || Events::named_in(&formula).chain(also.iter().copied());
        let has_own = self.monitor.iter().any(|name| shipped(name).is_none());
        let own = (has_own && named().any(|name| SHIPPED.contains(&name)))
            .then(|| load(files.clone()))
            .transpose()?;
        let is_declared = |name| own.as_ref().is_some_and(|own| Events::of(own.theory()).has(name));
        let wanted =
            SHIPPED.into_iter().filter(|&name| named().any(|named| named == name) && !is_declared(name));
        files.extend(wanted.filter_map(shipped));
        Ok(files)
    }

    /// The formula, over the events of a definition that has the [files](MonitorArguments::files).
    pub fn property(&self, theory: &kite::Theory) -> Result<Option<Property>, Diagnostic> {
        self.ltl.as_deref().map(|text| Property::new(text, theory)).transpose()
    }

    fn formula(&self) -> Result<Option<Formula>, Report> {
        self.ltl.as_deref().map(crate::search::formula).transpose()
    }
}

/// A definition looks for files beside itself, and not in the current folder.
fn own_file(name: &str) -> Result<String, Diagnostic> {
    let path = path::absolute(name).ok().filter(|_| Path::new(name).is_file());
    path.map(|path| path.display().to_string()).ok_or_else(|| {
        Diagnostic::error(format!("there is no monitor `{}`", name.escape_debug()))
            .note(format!("give a K file, or one of {}", SHIPPED.join(", ")))
    })
}
