//! Builds the values that programs are, and expands their macros.

use kcore::{Diagnostic, Signature, SortId, Span, SymbolId, Value, Variable};

use super::draft::{Head, Node, Outcome};
use super::macros::{Macros, Terms};

/// How many nodes macros may make for any program, and how many more for each of its bytes.
const BASE_FUEL: usize = 1 << 20;
const FUEL_PER_BYTE: usize = 64;

/// What one program is built with, innermost term first.
pub struct Builder<'b> {
    pub terms: InProgram<'b>,
    /// The symbols for unknowns, if the program may have none.
    pub refused: &'b [SymbolId],
    macros: &'b Macros,
    fuel: usize,
}

impl<'b> Builder<'b> {
    /// For a text of `length` bytes.
    pub fn new(signature: &'b Signature, macros: &'b Macros, length: usize) -> Self {
        Builder {
            terms: InProgram(signature),
            refused: &[],
            macros,
            fuel: BASE_FUEL + FUEL_PER_BYTE * length,
        }
    }

    /// Expands the root of a term whose arguments are expanded.
    pub fn expand(&mut self, term: Value) -> Outcome<Value> {
        if self.macros.is_empty() {
            Ok(term)
        } else {
            self.macros.expand(&mut self.terms, term, &mut self.fuel)
        }
    }
}

/// The terms of a program.
pub struct InProgram<'s>(pub &'s Signature);

impl InProgram<'_> {
    /// `value` as it stands in a place of this sort.
    pub fn place(&self, value: Value, place: SortId) -> Value {
        if place == SortId::K && self.sort(&value) != SortId::K { Value::sequence([value]) } else { value }
    }

    pub fn apply(&self, symbol: SymbolId, arguments: impl ExactSizeIterator<Item = Value>) -> Value {
        let places = arguments.zip(&self.0.symbols[symbol].arguments);
        Value::node(symbol, places.map(|(argument, &place)| self.place(argument, place)))
    }

    pub fn sequence(&self, parts: Vec<Value>) -> Value {
        parts.into_iter().rfold(Value::constant(SymbolId::EMPTY), |rest, part| match self.sort(&part) {
            SortId::K if rest.head() == SymbolId::EMPTY => part,
            SortId::K => Value::node(SymbolId::APPEND, [part, rest]),
            _ => Value::node(SymbolId::THEN, [part, rest]),
        })
    }
}

impl Terms for InProgram<'_> {
    type Term = Value;
    const SHARES: bool = true;

    fn signature(&self) -> &Signature {
        self.0
    }

    fn root(&self, term: &Value) -> Option<SymbolId> {
        Some(term.head())
    }

    fn sort(&self, term: &Value) -> SortId {
        self.0.symbols[term.head()].sort
    }

    fn size(&self, term: &Value) -> usize {
        let mut waiting = vec![term];
        std::iter::from_fn(|| waiting.pop().map(|term| waiting.extend(term.fields()))).count()
    }

    fn has_head(&self, term: &Value, head: &Head) -> bool {
        match head {
            Head::Literal(literal) => *term == Value::from_literal(literal),
            Head::Sequence => term.head() == SymbolId::EMPTY,
            _ => false,
        }
    }

    /// A rule writes an item where a value has a sequence of one.
    fn children<'t>(&self, term: &'t Value) -> Vec<&'t Value> {
        term.fields().iter().map(Value::only_item).collect()
    }

    fn build(&mut self, template: &Node, children: Vec<Value>) -> Outcome<Value> {
        match &template.head {
            Head::Literal(literal) => Ok(Value::from_literal(literal)),
            Head::Symbol(symbol) if self.0.symbols[*symbol].arguments.len() == children.len() => {
                Ok(self.apply(*symbol, children.into_iter()))
            }
            Head::Sequence => Ok(self.sequence(children)),
            _ => Err(Diagnostic::error("a macro that is used in a program cannot expand to this")
                .at(template.span)
                .note("it can use operators, literals and the functions that read no cells")),
        }
    }

    fn unbound(&mut self, variable: &Variable, span: Span) -> Outcome<Value> {
        let message = format!("a program uses a macro that gives `{}` no value", variable.name);
        Err(Diagnostic::error(message).at(span))
    }
}
