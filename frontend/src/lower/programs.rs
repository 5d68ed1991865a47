//! From the text of a program to an unevaluated value. Nothing here recurses on the program.

use itertools::Itertools;
use kcore::{Diagnostic, FileId, Signature, SortId, Sources, Span, SymbolId, Value, Variable};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::draft::{Head, Node, Outcome};
use super::macros::{Macros, Terms, fits};
use super::symbols::is_operator;
use super::{Lowering, MODE, TEXT, literals};
use crate::definition::{self, Key, ModuleId, ProductionId, Role, SortShape};
use crate::{ProgramNode, ProgramParser};

/// The configuration variable that holds the program.
pub const PROGRAM: &str = "PGM";
/// How many nodes macros may make for each byte of a program, and for any program.
const FUEL: (usize, usize) = (64, 1 << 20);

/// All that it takes to read the programs of a definition.
#[derive(Debug, Serialize, Deserialize)]
pub struct Programs {
    /// The syntax module's comes first.
    parsers: Vec<ProgramParser>,
    /// For each configuration variable, its parser and its sort there.
    variables: FxHashMap<String, (usize, definition::SortId)>,
    sorts: FxHashMap<definition::SortId, SortId>,
    /// The instances of each production, but for the functions that read cells.
    symbols: FxHashMap<ProductionId, Vec<SymbolId>>,
    macros: Macros,
    aliases: Macros,
}

impl Lowering<'_> {
    /// Declares what only a program may turn out to use: the fields of records, and the parametric
    /// productions at `KItem` or at every width.
    pub(super) fn declare_program_instances(&mut self) {
        let (definition, sorts) = (self.definition, &self.definition.sorts);
        let widths = self.scope.sorts.iter().filter_map(|&sort| match sorts[sort].shape {
            SortShape::MInt(width) => Some(width),
            _ => None,
        });
        let widths: Vec<_> = widths.collect();
        for module in definition.imported([definition.syntax_module]) {
            for &id in &definition.modules[module].productions {
                let production = &definition.productions[id];
                let choices = |position| {
                    let is_width = |sort| {
                        matches!(sorts[sort].shape, SortShape::MInt(_))
                            && sorts.parameter(sort) == Some(position)
                    };
                    let is_width = production.arguments().chain([production.sort]).any(is_width);
                    if is_width { widths.clone() } else { vec![definition::SortId::KITEM] }
                };
                if is_operator(production) || matches!(production.role, Role::Field { .. }) {
                    for parameters in (0..production.parameters).map(choices).multi_cartesian_product() {
                        self.symbol(id, &parameters, production.span);
                    }
                }
            }
        }
    }

    pub(super) fn programs(&mut self) -> Outcome<Programs> {
        let mut modules = vec![self.definition.syntax_module];
        let mut variables = FxHashMap::default();
        for (_, variable) in self.cells.parameters() {
            let name = &variable.name[1..];
            if self.streams.is_empty() || ![MODE, TEXT].contains(&name) {
                let module = self.module_for(name)?;
                modules.extend((!modules.contains(&module)).then_some(module));
                let sort = self
                    .sorts
                    .iter()
                    .filter(|(_, sort)| **sort == variable.sort)
                    .map(|(declared, _)| *declared)
                    .min();
                let parser = modules.iter().position(|&known| known == module).unwrap_or_default();
                variables.insert(name.to_owned(), (parser, sort.unwrap_or(definition::SortId::K)));
            }
        }
        let mut symbols: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for ((production, _), &symbol) in &self.instances {
            if self.signature.symbols[symbol].arguments.len()
                == self.definition.productions[*production].arguments().count()
            {
                symbols.entry(*production).or_default().push(symbol);
            }
        }
        let parsers =
            modules.into_iter().map(|module| ProgramParser::new(self.definition, module)).try_collect()?;
        let (macros, aliases) = (std::mem::take(&mut self.macros), std::mem::take(&mut self.aliases));
        Ok(Programs { parsers, variables, sorts: self.sorts.clone(), symbols, macros, aliases })
    }

    /// The module whose grammar parses `variable`, which a cell can name: `parser="VARIABLE, MODULE"`.
    fn module_for(&self, variable: &str) -> Outcome<ModuleId> {
        for attribute in
            self.cells.ids().filter_map(|cell| self.declaration(cell).attributes.get(Key::Parser))
        {
            let mut entries = attribute.argument.split(';').filter_map(|entry| entry.split_once(','));
            if let Some((_, module)) = entries.find(|(name, _)| name.trim() == variable) {
                let missing = || {
                    Diagnostic::error(format!("there is no module named `{}`", module.trim()))
                        .at(attribute.span)
                };
                return self.definition.find_module(module.trim()).ok_or_else(missing);
            }
        }
        Ok(if variable == PROGRAM { self.definition.syntax_module } else { self.definition.main_module })
    }
}

impl Programs {
    /// Parses `file` with the syntax module, as a term of the sort with this name or else of `$PGM`'s.
    /// Macros stay as they are written.
    pub fn parse(
        &self,
        signature: &Signature,
        sources: &Sources,
        file: FileId,
        sort: Option<&str>,
    ) -> Outcome<Value> {
        let parser = &self.parsers[0];
        let sort = match sort {
            Some(name) => parser
                .find_sort(name)
                .ok_or_else(|| Diagnostic::error(format!("the syntax module has no sort `{name}`")))?,
            None => self.variables.get(PROGRAM).map_or(definition::SortId::K, |&(_, sort)| sort),
        };
        self.read(signature, parser, sort, &Macros::default(), file, &sources[file].text)
    }

    /// The value of the configuration variable `name`, with its macros expanded.
    pub(crate) fn argument(
        &self,
        signature: &Signature,
        sources: &Sources,
        name: &str,
        file: FileId,
    ) -> Option<Outcome<Value>> {
        let &(parser, sort) = self.variables.get(name)?;
        let value =
            self.read(signature, &self.parsers[parser], sort, &self.macros, file, &sources[file].text);
        Some(value.map(|value| {
            InProgram(signature).place(value, self.sorts.get(&sort).copied().unwrap_or(SortId::K))
        }))
    }

    fn read(
        &self,
        signature: &Signature,
        parser: &ProgramParser,
        sort: definition::SortId,
        macros: &Macros,
        file: FileId,
        text: &str,
    ) -> Outcome<Value> {
        let (mut terms, mut fuel) = (InProgram(signature), FUEL.0 * text.len() + FUEL.1);
        let mut done: Vec<Value> = Vec::new();
        for node in parser.parse(sort, file, text)?.nodes {
            let value = match node {
                ProgramNode::Token { sort, text: range } => {
                    let span = Span { file, start: range.start, end: range.end };
                    let sort = self.sorts.get(&sort).copied().unwrap_or(SortId::K);
                    let head = literals::read(signature, sort, &text[span.range()]);
                    terms.build(
                        &Node::new(head.map_err(|message| Diagnostic::error(message).at(span))?, [], span),
                        Vec::new(),
                    )?
                }
                ProgramNode::Apply { production, sort, arity } => {
                    let start = done.len() - arity as usize;
                    let symbol =
                        self.instance(signature, production, sort, &done[start..]).ok_or_else(|| {
                            Diagnostic::error(
                                "a program cannot mention cells, or call a function that reads them",
                            )
                            .at(Span::new(file, 0..0))
                        })?;
                    terms.apply(symbol, done.drain(start..))
                }
                ProgramNode::Sequence { arity } => {
                    terms.sequence(done.split_off(done.len() - arity as usize))
                }
            };
            done.push(if macros.is_empty() { value } else { macros.expand(&mut terms, value, &mut fuel)? });
        }
        Ok(done.pop().unwrap_or_default())
    }

    /// The instance of `production` that takes `arguments`, and returns `sort` if any does.
    fn instance(
        &self,
        signature: &Signature,
        production: ProductionId,
        sort: definition::SortId,
        arguments: &[Value],
    ) -> Option<SymbolId> {
        let instances = self.symbols.get(&production)?;
        if let [only] = instances[..] {
            return Some(only);
        }
        let takes = |symbol: &SymbolId| {
            let mut places = arguments.iter().zip(&signature.symbols[*symbol].arguments);
            places.all(|(argument, &place)| fits(signature, InProgram(signature).sort(argument), place))
        };
        let returns_another =
            |&symbol: &SymbolId| self.sorts.get(&sort) != Some(&signature.symbols[symbol].sort);
        instances.iter().copied().min_by_key(|symbol| (!takes(symbol), returns_another(symbol)))
    }

    /// `value` with each term that an alias stands for written as that alias, for printing.
    pub fn fold_aliases(&self, signature: &Signature, value: Value) -> Value {
        if self.aliases.is_empty() {
            return value;
        }
        let mut terms = InProgram(signature);
        value.rebuild(signature, |term| {
            self.aliases.expand(&mut terms, term.clone(), &mut { FUEL.1 }).unwrap_or(term)
        })
    }
}

/// The terms of a program.
struct InProgram<'s>(&'s Signature);

impl InProgram<'_> {
    /// `value` as it stands in a place of this sort.
    fn place(&self, value: Value, place: SortId) -> Value {
        if place == SortId::K && self.sort(&value) != SortId::K { Value::sequence([value]) } else { value }
    }

    fn apply(&self, symbol: SymbolId, arguments: impl ExactSizeIterator<Item = Value>) -> Value {
        let places = arguments.zip(&self.0.symbols[symbol].arguments);
        Value::node(symbol, places.map(|(argument, &place)| self.place(argument, place)))
    }

    fn sequence(&self, parts: Vec<Value>) -> Value {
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
        let written = |field: &'t Value| match (field.head(), field.fields()) {
            (SymbolId::THEN, [item, rest]) if rest.head() == SymbolId::EMPTY => item,
            _ => field,
        };
        term.fields().iter().map(written).collect()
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
