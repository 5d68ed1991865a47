//! Terms as a flat table that keeps their sharing, to be saved or sent to another thread.

use kcore::{Id, Literal, SortId};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Algebra;
use crate::term::{Name, Operator, Term};

/// Some terms. It means something only over the signature that it was made with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Archive {
    /// Members come before what holds them.
    records: Vec<Record>,
    roots: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Record {
    Variable { text: String, serial: u32, sort: SortId },
    Literal(Literal),
    Compound { operator: Operator, sort: SortId, members: Vec<usize> },
}

impl Algebra {
    pub fn save(&self, terms: &[Term]) -> Archive {
        let (mut records, places) =
            (Vec::new(), std::cell::RefCell::new(FxHashMap::<&Term, usize>::default()));
        let mut record = |term, members: &mut [usize]| {
            records.push(self.record(term, members));
            places.borrow_mut().insert(term, records.len() - 1);
            records.len() - 1
        };
        let roots = terms
            .iter()
            .map(|term| term.fold(|term| places.borrow().get(term).copied(), &mut record))
            .collect();
        Archive { records, roots }
    }

    fn record(&self, term: &Term, members: &[usize]) -> Record {
        let sort = term.sort();
        match (term.as_variable(), term.as_literal().and_then(|value| value.to_literal(self.signature()))) {
            (Some(name), _) => Record::Variable { text: name.text.to_string(), serial: name.serial, sort },
            (_, Some(literal)) => Record::Literal(literal),
            _ => Record::Compound { operator: term.operator(), sort, members: members.to_vec() },
        }
    }

    /// `None` if it cannot be of this signature. Later fresh variables differ from all that it holds.
    pub fn load(&self, archive: &Archive) -> Option<Vec<Term>> {
        let mut terms = Vec::<Term>::with_capacity(archive.records.len());
        let gather = |terms: &[Term], places: &[usize]| {
            places.iter().map(|&place| terms.get(place).cloned()).collect::<Option<Vec<_>>>()
        };
        let (sorts, symbols) = (self.signature().sorts.len(), self.signature().symbols.len());
        for record in &archive.records {
            terms.push(match *record {
                Record::Variable { sort, .. } | Record::Compound { sort, .. } if sort.index() >= sorts => {
                    return None;
                }
                Record::Variable { ref text, serial, sort } => {
                    self.catalogue.last_serial.update(|last| last.max(serial));
                    Term::named(Name { text: text.as_str().into(), serial }, sort)
                }
                Record::Literal(ref literal) => {
                    (literal.head().index() < symbols).then(|| self.literal(literal))?
                }
                Record::Compound { operator, sort, ref members } => {
                    let members = gather(&terms, members)?;
                    match operator {
                        Operator::Constructor(symbol) | Operator::Call(symbol)
                            if symbol.index() >= symbols =>
                        {
                            return None;
                        }
                        Operator::Constructor(symbol) => self.construct(symbol, &members),
                        Operator::Entries(_) => self
                            .table(sort, members.chunks_exact(2).map(|pair| (&pair[0], &pair[1])).collect()),
                        Operator::Items(_) => self.plain().list(sort, members),
                        _ => self.node(operator, sort, &members),
                    }
                }
            });
        }
        gather(&terms, &archive.roots)
    }
}
