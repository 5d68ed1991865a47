//! Calls from every state at once, which takes no induction.

use kcore::{Diagnostic, SortId};
use kite_symbolic::rewrite::State;

use super::calls::{Caller, Inputs};
use super::envelope::Envelope;
use super::explorer::{Explorer, Purpose};
use super::paths::Stop;
use super::scene::{Beginning, Scene};
use super::targets::{Entry, Key, Targets};
use crate::names::Ending;

/// Any state with the same code, even one in the middle of a transaction.
pub fn anything(explorer: &mut Explorer, state: &State) -> Result<State, Diagnostic> {
    let state = Envelope::everything(explorer, state)?.generalise(explorer, state)?;
    Ok(explorer.with_cell(
        &state,
        explorer.symbols.transient,
        explorer.algebra().fresh("transient", SortId::MAP),
    ))
}

/// Whether no assertion fails in an entry whatever the state is, so that nothing need be known of the other entries.
pub fn is_always_safe(explorer: &mut Explorer, beginning: &Beginning, key: Key) -> Result<bool, Diagnostic> {
    for Scene { state, targets } in &beginning.scenes {
        for entry in targets.entries.iter().filter(|entry| entry.key() == key) {
            if !is_entry_safe(explorer, state, targets, entry)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn is_entry_safe(
    explorer: &mut Explorer,
    state: &State,
    targets: &Targets,
    entry: &Entry,
) -> Result<bool, Diagnostic> {
    let state = explorer.later(&explorer.admit(state, Purpose::Proof, false), Purpose::Proof)?;
    let state = anything(explorer, &state)?;
    let state = explorer.with_cell(&state, explorer.symbols.origin, explorer.fresh_address("origin"));
    let caller = Caller::Stranger(Some(explorer.fresh_address("sender")));
    for (state, request) in explorer.calls(&state, (targets, entry), &caller, Inputs::Any)? {
        let paths = explorer.finish(&state, &request, |explorer, state, is_static| match is_static {
            true => Ok(state),
            false => anything(explorer, &state),
        })?;
        let mut failures = paths.found.iter().filter(|path| path.stop == Stop::Ended(Ending::Violated));
        if paths.gap.is_some() || failures.any(|path| explorer.is_possible(&path.state)) {
            return Ok(false);
        }
    }
    Ok(true)
}
