//! Checks one run as it goes, in memory that does not grow with its length.

use kcore::Diagnostic;

use super::automaton::{Automaton, Move, least};
use super::formula::{Formula, Letter};

/// It reads letters, so its states can be configurations, events or anything else.
///
/// ```
/// use kcore::FileId;
/// use kite_explore::ltl::{Formula, Letter, Monitor};
///
/// let formula = Formula::parse("always (overflow -> eventually revert)", FileId(0))?;
/// let [overflow, revert] = [0, 1].map(|proposition| Letter::default().with(proposition, true));
/// let mut monitor = Monitor::new(&formula);
/// assert_eq!(monitor.observe(overflow)?, None);
/// assert!(!monitor.holds_at_rest(Letter::default()));
/// assert_eq!(monitor.observe(revert)?, None);
/// assert!(monitor.holds_at_rest(Letter::default()));
/// # Ok::<(), kcore::Diagnostic>(())
/// ```
pub struct Monitor {
    automaton: Automaton,
    /// The formula holds if the rest of the run meets the obligations of one of these.
    ways: Vec<Move>,
}

impl Monitor {
    pub fn new(formula: &Formula) -> Monitor {
        let automaton = Automaton::new(formula);
        Monitor { ways: vec![Move { next: automaton.only(formula.root.holds), postponed: 0 }], automaton }
    }

    /// Reads the next state. It gives the formula's value once no obligation is left, or one has been broken.
    pub fn observe(&mut self, letter: Letter) -> Result<Option<bool>, Diagnostic> {
        let mut ways = Vec::new();
        for way in &self.ways {
            ways.extend(
                self.automaton.moves(way.next, letter)?.iter().map(|&way| Move { postponed: 0, ..way }),
            );
        }
        self.ways = least(ways.into_iter())?;
        Ok(match self.ways[..] {
            [] => Some(false),
            [Move { next: 0, .. }] => Some(true),
            _ => None,
        })
    }

    /// Whether the formula holds, if what has been read is followed by `letter` for ever.
    pub fn holds_at_rest(&self, letter: Letter) -> bool {
        let values = self.automaton.formula.values_at_rest(letter);
        self.ways.iter().any(|way| self.automaton.nodes(way.next).all(|node| values[node]))
    }
}
