//! A plain value of each sort, for whatever a model leaves open.

use dashu_int::UBig;
use kcore::value::Float;
use kcore::{Domain, Signature, SortId, SymbolId, SymbolKind, Table, Value};

/// For each sort that has a value, one of the shallowest.
pub(crate) struct Inhabitants(Table<SortId, Option<Value>>);

impl Inhabitants {
    pub fn new(signature: &Signature) -> Inhabitants {
        let mut found = Inhabitants(signature.sorts.ids().map(|_| None).collect());
        // An `anywhere` symbol may stand for something else, so it is the last resort.
        for avoided in [Some(SymbolKind::Anywhere), None] {
            loop {
                let wanted = signature.symbols.iter().filter(|(_, symbol)| {
                    symbol.is_head() && Some(symbol.kind) != avoided && found.0[symbol.sort].is_none()
                });
                // A second sort of strings or bytes, such as a buffer, gets a value of the first, which is no use.
                let own = |head| found.with_head(signature, head).filter(|value| value.head() == head);
                let layer: Vec<Value> = wanted.filter_map(|(head, _)| own(head)).collect();
                if layer.is_empty() {
                    break;
                }
                for value in layer {
                    let own = signature.symbols[value.head()].sort;
                    for sort in signature.sorts.ids().filter(|sort| signature.is_subsort(own, *sort)) {
                        found.0[sort].get_or_insert_with(|| value.clone());
                    }
                }
            }
        }
        found
    }

    pub fn of(&self, sort: SortId) -> Option<Value> {
        self.0[sort].clone()
    }

    fn with_head(&self, signature: &Signature, head: SymbolId) -> Option<Value> {
        let symbol = &signature.symbols[head];
        Some(match symbol.kind {
            SymbolKind::Head(Domain::Int) => Value::from(0),
            SymbolKind::Head(Domain::String) => Value::string(""),
            SymbolKind::Head(Domain::Bytes) => Value::bytes(&[]),
            SymbolKind::Head(Domain::MInt { width }) => Value::mint(head, width, &UBig::ZERO),
            SymbolKind::Head(Domain::Float) => Value::float(head, Float::default()),
            SymbolKind::Head(Domain::Token) => Value::token(head, "x"),
            SymbolKind::Head(Domain::Map | Domain::Set | Domain::List) => Value::constant(head),
            _ => {
                let fields: Option<Vec<Value>> = symbol.arguments.iter().map(|sort| self.of(*sort)).collect();
                Value::node(head, fields?)
            }
        })
    }
}
