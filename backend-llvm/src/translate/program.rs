//! The program that code is being specialised to. Its parts are known values, which are taken apart only on demand.

use kcore::{Literal, Signature, SymbolId, Table, Value};
use kite_runtime::{Part, PartId, Program};
use rustc_hash::FxHashMap;

use super::partial::Form;
use super::{Partial, Translator};

/// A longer string stays a part, which is cheaper to pass around than a literal.
const LONGEST_LITERAL: usize = 64;
const SHORTEST_PADDING: usize = 64;

pub struct KnownProgram<'p> {
    pub parts: &'p Table<PartId, Part>,
    values: Table<PartId, Value>,
    by_word: FxHashMap<u64, PartId>,
    by_content: FxHashMap<&'p Part, PartId>,
}

impl<'p> KnownProgram<'p> {
    pub fn new(signature: &Signature, program: &'p Program) -> Self {
        let values = program.values(signature, |value| value);
        let by_word = values.iter().map(|(id, value)| (value.raw(), id)).collect();
        let by_content = program.parts.iter().map(|(id, part)| (part, id)).collect();
        KnownProgram { parts: &program.parts, values, by_word, by_content }
    }

    /// The bytes of a part, or its items or entries.
    pub fn length(&self, part: PartId) -> usize {
        let value = &self.values[part];
        value.as_bytes().map_or_else(|| value.as_list().len() + value.as_map().len(), <[u8]>::len)
    }

    /// Whether a long run of one byte starts there, which is seldom code.
    pub fn is_padding(&self, part: PartId, at: usize) -> bool {
        let run = self.values[part].as_bytes().and_then(|bytes| bytes.get(at..at + SHORTEST_PADDING));
        run.is_some_and(|run| run.iter().all(|byte| *byte == run[0]))
    }
}

impl Translator<'_> {
    pub fn part(&mut self, id: PartId) -> Partial {
        let program = self.program.expect("only specialised code has parts");
        match &program.parts[id] {
            Part::Literal(Literal::Bytes(bytes)) if bytes.len() > LONGEST_LITERAL => {
                self.partial(Form::Part(id))
            }
            Part::Literal(literal) => self.partial(Form::Literal(literal.clone())),
            Part::Node(head, members) if members.is_empty() => self.constant(*head),
            Part::Node(..) => self.partial(Form::Part(id)),
        }
    }

    /// The part that is this constructor with these fields, if the program has one.
    pub fn part_with(&mut self, symbol: SymbolId, fields: &[Partial]) -> Option<Partial> {
        let program = self.program.filter(|_| !fields.is_empty() && !self.plan.cells.contains(symbol))?;
        let id = |&field: &Partial| match self.form(field) {
            Form::Part(id) => Some(*id),
            Form::Literal(literal) => program.by_content.get(&Part::Literal(literal.clone())).copied(),
            Form::Node(head, fields) if fields.is_empty() => {
                program.by_word.get(&Value::constant(*head).raw()).copied()
            }
            _ => None,
        };
        let found =
            program.by_content.get(&Part::Node(symbol, fields.iter().map(id).collect::<Option<_>>()?))?;
        Some(self.partial(Form::Part(*found)))
    }

    /// Works out a builtin that reads a part, if its other arguments are literals.
    pub fn read_part(&mut self, symbol: SymbolId, arguments: &[Partial]) -> Option<Partial> {
        self.program
            .filter(|_| arguments.iter().any(|&argument| matches!(self.form(argument), Form::Part(_))))?;
        let values = arguments.iter().map(|&argument| self.known_value(argument)).collect::<Option<_>>()?;
        self.of_value(&kite_runtime::evaluate(&self.plan.theory.signature, symbol, || values)?)
    }

    /// What a part that is a map has under a known key. The inner `None` is for a missing one.
    pub fn entry_of_part(&mut self, map: Partial, key: Partial) -> Option<Option<Partial>> {
        let Form::Part(map) = *self.form(map) else { return None };
        match self.program?.values[map].as_map().get(&self.known_value(key)?) {
            Some(value) => self.of_value(value).map(Some),
            None => Some(None),
        }
    }

    fn known_value(&self, partial: Partial) -> Option<Value> {
        match self.form(partial) {
            Form::Part(id) => Some(self.program?.values[*id].clone()),
            Form::Literal(literal) => Some(Value::from_literal(literal)),
            _ => self.as_constant(partial).map(Value::constant),
        }
    }

    fn of_value(&mut self, value: &Value) -> Option<Partial> {
        if let Some(&id) = self.program?.by_word.get(&value.raw()) {
            return Some(self.part(id));
        }
        match value.to_literal(&self.plan.theory.signature) {
            Some(literal) => (literal.head() == value.head()).then(|| self.partial(Form::Literal(literal))),
            None => value.members().next().is_none().then(|| self.constant(value.head())),
        }
    }
}
