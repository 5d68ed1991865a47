//! Monitors a machine as it runs, with one letter for each configuration.

use kcore::Query;
use kite_llvm::{Error, Interpreter, Machine, Matcher, Stop};

use super::{Formula, Letter, Monitor};

/// What became of a formula on one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Monitored {
    /// `None` if the depth was reached first.
    pub holds: Option<bool>,
    /// How many steps it took to tell.
    pub steps: u64,
}

/// Steps until no rule applies, or `depth` times, or to the state that violates the formula. There is one query for
/// each of the formula's propositions.
pub fn monitor(
    interpreter: &Interpreter,
    machine: &mut Machine,
    formula: &Formula,
    queries: &[Query],
    depth: Option<u64>,
) -> Result<Monitored, Error> {
    let matchers: Vec<Matcher> =
        queries.iter().map(|query| interpreter.matcher(query)).collect::<Result<_, _>>()?;
    let (mut monitor, looks_ahead, mut steps) = (Monitor::new(formula), formula.mentions_final(), 0);
    let mut taken = 0;
    let holds = loop {
        let mut letter = Letter::default();
        for (proposition, matcher) in matchers.iter().enumerate() {
            letter = letter.with(proposition, machine.is_match(matcher)?);
        }
        // Only trying a step shows that a state is not final. Unless that matters, a bad state takes none.
        if !looks_ahead && let Some(holds) = monitor.observe(letter)? {
            break Some(holds);
        }
        if depth == Some(steps) {
            break None;
        }
        let before = looks_ahead.then(|| machine.snapshot()).transpose()?;
        if machine.run(Some(1))? == Stop::Finished {
            break Some(monitor.holds_at_rest(letter.with(Letter::FINAL, true)));
        }
        taken += 1;
        if let Some(before) = before
            && let Some(holds) = monitor.observe(letter)?
        {
            if !holds {
                machine.restore(&before)?;
            }
            break Some(holds);
        }
        steps = taken;
    };
    if holds == Some(true) {
        machine.run(depth.map(|depth| depth - taken))?;
    }
    Ok(Monitored { holds, steps })
}
