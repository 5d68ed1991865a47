//! From KAST JSON, as K, pyk and Kite write it, to an unevaluated value. Nothing here recurses on the term.

use std::borrow::Cow;

use itertools::Itertools;
use kcore::json::{self, Event};
use kcore::{Diagnostic, FileId, SortId, Span, SymbolId, SymbolKind, Value};
use rustc_hash::FxHashMap;

use super::draft::{Node, Outcome};
use super::literals;
use super::macros::Terms;
use super::program_terms::Builder;

/// Whether `text` is a JSON object that says that it is KAST, or that is a node of it.
pub fn is_kast(text: &str) -> bool {
    let (mut depth, mut key) = (0, Cow::default());
    for (_, event) in json::events(text) {
        match event {
            Ok(Event::StartObject) => depth += 1,
            Err(_) => return false,
            _ if depth == 0 => return false,
            Ok(Event::EndObject) => depth -= 1,
            Ok(Event::ObjectKey(name)) => key = name,
            Ok(Event::String(value)) if depth == 1 => match (&*key, &*value) {
                ("format", "KAST") | ("node", "KApply" | "KToken" | "KSequence") => return true,
                _ => {}
            },
            Ok(_) => {}
        }
    }
    false
}

/// What has been read of one JSON object. Its members may come in any order.
#[derive(Default)]
struct Object<'t> {
    start: usize,
    /// That of the member that is being read.
    key: Cow<'t, str>,
    node: Cow<'t, str>,
    /// Its `name`, `label` or `token`.
    name: Cow<'t, str>,
    /// Its `sort` or `params`.
    sorts: Vec<String>,
    /// Its `args`, `items` or `term`.
    terms: Vec<(Value, Span)>,
}

struct Reader<'r, 'b> {
    builder: &'r mut Builder<'b>,
    symbols: FxHashMap<&'b str, Vec<SymbolId>>,
    sorts: FxHashMap<&'b str, SortId>,
}

/// The term that `text`, the whole of `file`, holds.
pub fn read(builder: &mut Builder, file: FileId, text: &str) -> Outcome<Value> {
    let signature = builder.terms.0;
    let applied = signature.symbols.iter().filter(|(_, symbol)| !matches!(symbol.kind, SymbolKind::Head(_)));
    let mut symbols: FxHashMap<_, Vec<_>> = FxHashMap::default();
    applied.for_each(|(id, symbol)| symbols.entry(symbol.name.as_str()).or_default().push(id));
    let sorts = signature.sorts.iter().map(|(id, sort)| (sort.name.as_str(), id)).collect();
    let mut reader = Reader { builder, symbols, sorts };

    let (mut object, mut parents) = (Object { key: "term".into(), ..Object::default() }, Vec::new());
    for (end, event) in json::events(text) {
        let event = event.map_err(|error| {
            let offset = text.floor_char_boundary(error.location().start.offset as usize);
            Diagnostic::error(format!("this is not JSON: {}", error.message()))
                .at(Span::new(file, offset..offset))
        })?;
        match (event, &*object.key) {
            (Event::StartObject, _) => {
                parents.push(std::mem::replace(&mut object, Object { start: end - 1, ..Object::default() }));
            }
            (Event::EndObject, _) => {
                let child = std::mem::replace(&mut object, parents.pop().unwrap_or_default());
                let span = Span::new(file, child.start..child.start + 1);
                reader.adopt(&mut object, child, span)?;
            }
            (Event::ObjectKey(key), _) => object.key = key,
            (Event::String(node), "node") => object.node = node,
            (Event::String(name), "name" | "label" | "token") => object.name = name,
            (Event::String(sort), "sort") => object.sorts.push(sort.into()),
            _ => {}
        }
    }
    let empty = || Diagnostic::error("this KAST has no term").at(Span::new(file, 0..0));
    object.terms.pop().map(|(term, _)| term).ok_or_else(empty)
}

impl Reader<'_, '_> {
    fn adopt<'t>(&mut self, parent: &mut Object<'t>, child: Object<'t>, span: Span) -> Outcome {
        match &*parent.key {
            "label" => (parent.name, parent.sorts) = (child.name, child.sorts),
            "sort" | "params" if child.sorts.is_empty() => parent.sorts.push(child.name.into()),
            "sort" | "params" => parent.sorts.push(format!("{}{{{}}}", child.name, child.sorts.join(","))),
            "term" | "args" | "items" => parent.terms.push((self.term(child, span)?, span)),
            _ => {}
        }
        Ok(())
    }

    fn term(&mut self, mut object: Object, span: Span) -> Outcome<Value> {
        let error = |message: String| Diagnostic::error(message).at(span);
        let term = match &*object.node {
            "KApply" => self.application(object, span)?,
            "KSequence" => {
                self.builder.terms.sequence(object.terms.into_iter().map(|(item, _)| item).collect())
            }
            "KToken" => {
                let name = object.sorts.concat();
                let sort =
                    self.sorts.get(&*name).ok_or_else(|| error(format!("there is no sort `{name}`")))?;
                let head = literals::read(self.builder.terms.0, *sort, &object.name).map_err(error)?;
                self.builder.terms.build(&Node::new(head, [], span), Vec::new())?
            }
            "" => return Ok(object.terms.pop().ok_or_else(|| error("this object has no term".into()))?.0),
            other => {
                return Err(error(format!(
                    "expected a `KApply`, `KToken` or `KSequence`, found a `{other}`"
                )));
            }
        };
        self.builder.expand(term)
    }

    fn application(&self, object: Object, span: Span) -> Outcome<Value> {
        let (terms, label) = (&self.builder.terms, &*object.name);
        let signature = terms.0;
        let unknown = || Diagnostic::error(format!("the definition has no symbol `{label}`")).at(span);
        let has_other_parameters =
            |&&symbol: &&SymbolId| signature.symbols[symbol].parameters != object.sorts;
        let instances = self.symbols.get(label).into_iter().flatten().sorted_by_key(has_other_parameters);
        let attempts = instances
            .map(|&symbol| Ok(terms.apply(symbol, self.arguments(symbol, &object, span)?.into_iter())));
        attempts.find_or_first(Result::is_ok).unwrap_or_else(|| Err(unknown()))
    }

    /// The arguments of `object` as `symbol` takes them.
    fn arguments(&self, symbol: SymbolId, object: &Object, span: Span) -> Outcome<Vec<Value>> {
        let (terms, signature) = (&self.builder.terms, self.builder.terms.0);
        let symbol = &signature.symbols[symbol];
        let (label, wanted, given) = (&symbol.name, symbol.arguments.len(), object.terms.len());
        if wanted != given {
            return Err(Diagnostic::error(format!(
                "`{label}` takes {wanted} arguments, but this has {given}"
            ))
            .at(span));
        }
        let argument = |(position, ((term, span), &place)): (usize, (&(Value, Span), &SortId))| {
            let term = match term.fields() {
                // K's key for a repeated cell is its whole first cell.
                [key] if position == 0 && symbol.hides_key() => key,
                _ => term.only_item(),
            };
            if signature.fits(terms.sort(term), place) {
                return Ok(term.clone());
            }
            let (wanted, found) = (&signature.sorts[place].name, &signature.sorts[terms.sort(term)].name);
            Err(Diagnostic::error(format!(
                "`{label}` takes a term of sort `{wanted}` here, but this has the sort `{found}`"
            ))
            .at(*span))
        };
        object.terms.iter().zip(&symbol.arguments).enumerate().map(argument).collect()
    }
}
