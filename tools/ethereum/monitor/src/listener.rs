//! Hears the events of a run as they happen, in memory that does not grow with their number.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use kcore::{Diagnostic, SymbolId, Theory, Value, print};
use kite_ethereum::terms::{self, Vocabulary};
use kite_ethereum::{Address, Bytes, Historian, Trail};

use crate::Property;
use crate::property::Checker;

/// How many of a transaction's events are kept to be shown. All are judged.
const EVENTS_KEPT: usize = 100;
/// How far before an event its source line is looked for, in instructions.
const TRAIL_LENGTH: usize = 1000;

/// An event, and its place.
#[derive(Clone, Debug)]
pub struct Occurrence {
    pub event: String,
    pub address: Address,
    pub code: Bytes,
    pub pc: u32,
    /// It is empty unless the definition has a history.
    pub trail: Trail,
}

/// A property that a transaction violates.
#[derive(Clone, Debug)]
pub struct Breach {
    /// An index among the listener's properties.
    pub property: usize,
    /// The event from which on the formula would have been false, wherever the trace had ended. `None` if it
    /// was so from the start.
    pub culprit: Option<Occurrence>,
}

/// What was heard of one transaction.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The first few.
    pub events: Vec<Occurrence>,
    pub count: usize,
    pub breaches: Vec<Breach>,
}

impl Trace {
    /// Whether the two have the same events at the same places, as far as they are kept.
    pub fn is_like(&self, other: &Trace) -> bool {
        let place = |it: &Occurrence| (it.event.clone(), it.address, it.pc);
        self.count == other.count && self.events.iter().map(place).eq(other.events.iter().map(place))
    }
}

/// The machine's world and its host each hold a clone.
#[derive(Clone)]
pub struct Listener(Rc<RefCell<Hearing>>);

struct Hearing {
    reader: Reader,
    watches: Vec<Watch>,
    trace: Trace,
    failure: Option<Diagnostic>,
}

struct Reader {
    theory: Arc<Theory>,
    vocabulary: Vocabulary,
    occurrence: SymbolId,
    historian: Option<Historian>,
}

struct Watch {
    property: Property,
    holds_without_events: bool,
    /// Made at the first event, so that a transaction without any costs nothing.
    checker: Option<Checker>,
    holds: bool,
    culprit: Option<Occurrence>,
}

impl Listener {
    /// The theory must have [`EVENTS_MODULE`](crate::EVENTS_MODULE). With a `historian`, which the listener
    /// takes care of, events have trails.
    pub fn new(
        theory: &Arc<Theory>,
        properties: &[Property],
        historian: Option<Historian>,
    ) -> Result<Listener, Diagnostic> {
        let occurrence = terms::symbol(&theory.signature, "Occurrence", "occurrence", 4)?;
        let reader =
            Reader { theory: theory.clone(), vocabulary: Vocabulary::of(theory)?, occurrence, historian };
        let watches = properties.iter().map(|property| {
            let holds = property.checker().holds();
            Watch {
                property: property.clone(),
                holds_without_events: holds,
                checker: None,
                holds,
                culprit: None,
            }
        });
        let hearing = Hearing { reader, watches: watches.collect(), trace: Trace::default(), failure: None };
        Ok(Listener(Rc::new(RefCell::new(hearing))))
    }

    /// Takes any term that a rule has passed to `#trace`.
    pub fn observe(&self, term: &Value) {
        let hearing = &mut *self.0.borrow_mut();
        if term.head() == hearing.reader.occurrence {
            hearing.failure = hearing.failure.take().or_else(|| hearing.hear(term).err());
        } else if let Some(historian) = &hearing.reader.historian {
            historian.observe(term);
        }
    }

    /// Ends the trace of a transaction, and starts that of the next.
    pub fn conclude(&self) -> Result<Trace, Diagnostic> {
        let hearing = &mut *self.0.borrow_mut();
        let mut trace = std::mem::take(&mut hearing.trace);
        for (property, watch) in hearing.watches.iter_mut().enumerate() {
            let culprit = watch.culprit.take();
            trace.breaches.extend((!watch.holds).then_some(Breach { property, culprit }));
            (watch.checker, watch.holds) = (None, watch.holds_without_events);
        }
        hearing.reader.historian.iter().for_each(|historian| drop(historian.take()));
        hearing.failure.take().map_or(Ok(trace), Err)
    }
}

impl Hearing {
    fn hear(&mut self, term: &Value) -> Result<(), Diagnostic> {
        let event = term.fields()[0].head();
        self.trace.count += 1;
        if self.trace.count <= EVENTS_KEPT {
            self.trace.events.extend(self.reader.read(term));
        }
        for watch in &mut self.watches {
            let Some(letter) = watch.property.letter(event) else { continue };
            let checker = watch.checker.get_or_insert_with(|| watch.property.checker());
            checker.read(letter)?;
            if std::mem::replace(&mut watch.holds, checker.holds()) && !watch.holds {
                watch.culprit = self.reader.read(term);
            }
        }
        Ok(())
    }
}

impl Reader {
    fn read(&self, term: &Value) -> Option<Occurrence> {
        let [event, address, code, pc] = term.fields() else { return None };
        let (code, pc) = (terms::read_bytes(code)?, terms::read_number(pc).unwrap_or_default());
        let trail = self.historian.as_ref().and_then(|historian| historian.trail(&code, pc, TRAIL_LENGTH));
        Some(Occurrence {
            event: print::brief(&self.theory.signature, event),
            address: self.vocabulary.read_address(address)?,
            code,
            pc,
            trail: trail.unwrap_or_default(),
        })
    }
}
