//! Wraps each term of a program whose sort is marked `locations` in `#location`, with its place in the file.

use kcore::{Diagnostic, Signature, SortId, SourceFile, Span, SymbolId, Value};
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::definition::{Key, ProductionId};

/// The instance of `#location` for each sort that is marked.
pub type Wrappers = FxHashMap<SortId, SymbolId>;

impl Lowering<'_> {
    /// There are none unless the definition imports `K-LOCATIONS`.
    pub(super) fn location_wrappers(&mut self) -> Wrappers {
        let (definition, scope) = (self.definition, self.scope);
        let is_wrapper = |&id: &ProductionId| {
            let production = &definition.productions[id];
            production.label == "#location"
                && production.parameters == 1
                && production.arguments().count() == 6
        };
        let declarations = definition.sort_declarations_in(&scope.modules);
        let marked = declarations.filter_map(|declaration| {
            Some((declaration.sort, declaration.attributes.get(Key::Locations)?.span))
        });
        let Some(wrapper) = scope.productions.iter().copied().find(is_wrapper) else {
            let warning = Diagnostic::warning("`locations` has no effect").note("add `imports K-LOCATIONS`");
            self.diagnostics.extend(marked.map(|(_, span)| warning.clone().at(span)));
            return Wrappers::default();
        };
        marked.map(|(sort, span)| (self.sort(sort), self.symbol(wrapper, &[sort], span))).collect()
    }
}

/// Locates the terms of one file.
pub struct Locator<'l> {
    wrappers: &'l Wrappers,
    name: Value,
    line_starts: Vec<usize>,
}

impl<'l> Locator<'l> {
    /// `None` if no sort is marked.
    pub fn new(wrappers: &'l Wrappers, source: &SourceFile) -> Option<Locator<'l>> {
        let line_starts =
            [0].into_iter().chain(source.text.match_indices('\n').map(|(offset, _)| offset + 1));
        (!wrappers.is_empty()).then(|| Locator {
            wrappers,
            name: Value::string(&source.name),
            line_starts: line_starts.collect(),
        })
    }

    /// Wraps `term` if its own sort is marked, or else that of its place.
    pub fn wrap(&self, signature: &Signature, term: &mut Value, place: SortId, span: Span) {
        let sorts = [signature.symbols[term.head()].sort, place];
        if let Some(&wrapper) = sorts.iter().find_map(|sort| self.wrappers.get(sort)) {
            let ends = [span.start, span.end.saturating_sub(1).max(span.start)]
                .map(|offset| self.position(offset as usize));
            let parts =
                [std::mem::take(term), self.name.clone()].into_iter().chain(ends.into_iter().flatten());
            *term = Value::node(wrapper, parts.collect::<Vec<_>>());
        }
    }

    /// The line and the column, in bytes, both from 1.
    fn position(&self, offset: usize) -> [Value; 2] {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        [line.into(), (offset - self.line_starts[line - 1] + 1).into()]
    }
}
