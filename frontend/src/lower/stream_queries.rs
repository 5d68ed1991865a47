//! What a pattern or a proposition may ask of a stream cell.
//!
//! Such a cell does not hold the items that rules put in it: they leave in the same step, for the real stream or for
//! the text of the cell's `#buffer`. A query about them would never match, so it is refused.

use kcore::{Diagnostic, Hook, Query, RuleKind, Span, SymbolId, Term, Theory};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::readers::{each_symbol, terms};
use super::streams::Stream;

/// What is wrong with asking the queries of a run or a search. A proof keeps the items, and can be asked anything.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct StreamFaults {
    of_items: Option<Diagnostic>,
    of_buffer: Option<Diagnostic>,
}

impl StreamFaults {
    /// Checks the queries, and the functions that they call.
    pub(super) fn find<'q>(
        theory: &Theory,
        streams: &[(SymbolId, Stream)],
        queries: impl Iterator<Item = (&'q Query, Span)>,
    ) -> StreamFaults {
        let mut faults = StreamFaults::default();
        for (query, span) in queries.filter(|_| !streams.is_empty()) {
            for reader in readers(theory, query, span) {
                streams.iter().for_each(|&(cell, stream)| reader.check(theory, cell, stream, &mut faults));
            }
        }
        faults
    }

    /// The error if input and output stay in their cells.
    pub fn when_buffered(&self) -> Option<&Diagnostic> {
        self.of_items.as_ref()
    }

    /// The error if they are real.
    pub fn when_real(&self) -> Option<&Diagnostic> {
        self.of_items.as_ref().or(self.of_buffer.as_ref())
    }
}

/// A query, or an equation that it may use.
struct Reader<'t> {
    /// The first is the pattern.
    terms: Vec<&'t Term>,
    span: Span,
}

fn readers<'t>(theory: &'t Theory, query: &'t Query, span: Span) -> Vec<Reader<'t>> {
    let mut readers =
        vec![Reader { terms: [&query.pattern].into_iter().chain(&query.requires).collect(), span }];
    let (mut seen, mut next) = (FxHashSet::default(), 0);
    while let Some(reader) = readers.get(next) {
        let mut new = FxHashSet::default();
        for term in &reader.terms {
            each_symbol(term, |symbol| new.extend(seen.insert(symbol).then_some(symbol)));
        }
        let is_called = |kind| matches!(kind, RuleKind::Equation(function) if new.contains(&function));
        let called = theory.rules.values().filter(|rule| is_called(rule.kind));
        readers.extend(called.map(|rule| Reader { terms: terms(rule).collect(), span: rule.span }));
        next += 1;
    }
    readers
}

impl Reader<'_> {
    fn check(&self, theory: &Theory, cell: SymbolId, stream: Stream, faults: &mut StreamFaults) {
        let mut contents = Vec::new();
        self.terms[0].walk(&mut |term| match term {
            Term::Apply(symbol, content) if *symbol == cell => contents.extend(content.first()),
            _ => {}
        });
        let Some(content) = contents.into_iter().find(|content| !self.only_shows(content)) else { return };
        let (name, items) = (&theory.signature.symbols[cell].name, items(theory, content));
        let is_buffer = |item: &&Term| matches!(item, Term::Apply(symbol, _) if theory.signature.symbols[*symbol].name.starts_with("#buffer"));
        let reads_buffer = match stream {
            Stream::Input => items.iter().any(is_buffer),
            Stream::Output { .. } => items.last().is_some_and(is_buffer),
        };
        let (fault, message, advice) = if reads_buffer {
            let advice = "the text is kept in a search, and by `kite run --io off`".to_owned();
            (&mut faults.of_buffer, "is connected to a real stream, so its text is not in the cell", advice)
        } else {
            let close = name.replacen('<', "</", 1);
            let (before, after) = if stream == Stream::Input { ("", " ...") } else { ("... ", "") };
            let advice = format!(
                "match its text, as in `{name} {before}ListItem(#buffer(Text:String)){after} {close}`"
            );
            (&mut faults.of_items, "is a stream, whose items do not stay in the cell", advice)
        };
        fault.get_or_insert(Diagnostic::error(format!("`{name}` {message}")).at(self.span).note(advice));
    }

    /// Whether `content` is a variable that nothing else depends on.
    fn only_shows(&self, content: &Term) -> bool {
        let mut mentions = 0;
        self.terms.iter().for_each(|term| term.walk(&mut |part| mentions += usize::from(part == content)));
        matches!(content, Term::Variable(_)) && mentions == 1
    }
}

/// The items that a pattern for a list writes out.
fn items<'t>(theory: &Theory, list: &'t Term) -> Vec<&'t Term> {
    match list {
        Term::As(inner, _) => items(theory, inner),
        Term::Apply(symbol, parts) => match theory.signature.symbols[*symbol].hook() {
            Some(Hook::ListElement) => parts.iter().collect(),
            _ => parts.iter().flat_map(|part| items(theory, part)).collect(),
        },
        Term::Variable(_) | Term::Literal(_) => Vec::new(),
    }
}
