//! A state as a flat list of what its cells hold, so that two states can be compared line by line.

use kcore::value::View;
use kcore::{Configuration, Domain, Multiplicity, Signature, SymbolId, Value, print};
use rustc_hash::FxHashMap;

/// The content of a leaf cell, one binding or element of it, or a conjunct of a path condition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// What tells it from the others of its state, as in `<thread main> <vars> x`.
    pub place: String,
    /// What follows that, as in `|-> 1`. It may be cut short.
    pub content: String,
    /// A hash of all of the content.
    pub fingerprint: u64,
}

impl Entry {
    pub fn condition(text: String) -> Entry {
        Entry { place: format!("where {text}"), content: String::new(), fingerprint: 0 }
    }

    pub fn line(&self) -> String {
        format!("{} {}", self.place, self.content).trim_end().to_owned()
    }
}

/// In the order of the configuration, without the counter of fresh values.
pub fn entries(configuration: &Configuration, signature: &Signature, state: &Value) -> Vec<Entry> {
    let cells = configuration.cells.iter().filter(|(id, _)| *id != configuration.counter);
    let cells: FxHashMap<SymbolId, _> = cells.map(|(_, cell)| (cell.symbol, cell)).collect();
    let (mut entries, mut pending) = (Vec::new(), vec![(state, String::new())]);
    let mut instances = FxHashMap::<(SymbolId, String), usize>::default();
    while let Some((value, mut path)) = pending.pop() {
        let mut members: Vec<&Value> = value.members().collect();
        if let Some(cell) = cells.get(&value.head()) {
            if let Multiplicity::Many { collection } = cell.multiplicity {
                let is_keyed = signature.domain(collection) == Some(Domain::Map) && members.len() > 1;
                let name = match members.first().and_then(|first| first.fields().first()).filter(|_| is_keyed)
                {
                    Some(key) => {
                        members.remove(0);
                        print::brief(signature, key)
                    }
                    None => {
                        let count = instances.entry((cell.symbol, path.clone())).or_default();
                        *count += 1;
                        format!("#{count}")
                    }
                };
                path += &format!("<{} {name}> ", cell.name);
            } else if cell.children.is_empty() {
                path += &format!("<{}> ", cell.name);
            }
            if cell.children.is_empty() {
                members.iter().for_each(|content| leaf(signature, &path, content, &mut entries));
                continue;
            }
        }
        pending.extend(members.into_iter().rev().map(|member| (member, path.clone())));
    }
    entries
}

fn leaf(signature: &Signature, path: &str, content: &Value, entries: &mut Vec<Entry>) {
    let (brief, start) = (|value: &Value| print::brief(signature, value), entries.len());
    let entry = |place: String, content: String, value: &Value| Entry {
        place,
        content,
        fingerprint: value.hash_code(),
    };
    let whole = |text: String| entry(path.trim_end().to_owned(), text, content);
    match content.view(signature) {
        View::Map(map) => entries.extend(map.iter().map(|(key, value)| {
            entry(format!("{path}{}", brief(key)), format!("|-> {}", brief(value)), value)
        })),
        View::Set(set) => entries.extend(
            set.iter().map(|element| entry(format!("{path}{}", brief(element)), String::new(), element)),
        ),
        View::Apply(SymbolId::THEN, [first, rest]) => {
            let more = if rest.head() == SymbolId::EMPTY { "" } else { " ~> …" };
            entries.push(whole(brief(first) + more));
        }
        _ => entries.push(whole(brief(content))),
    }
    entries[start..].sort_by(|a, b| a.place.cmp(&b.place));
}
