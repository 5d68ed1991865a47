//! From the text of a program to an unevaluated value. Nothing here recurses on the program.

use itertools::Itertools;
use kcore::{Diagnostic, FileId, Signature, SortId, Sources, Span, SymbolId, Value};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::draft::{Node, Outcome};
use super::locations::{Locator, Wrappers};
use super::macros::{Macros, Terms};
use super::program_terms::{Builder, InProgram};
use super::symbols::is_operator;
use super::{Lowering, MODE, TEXT, kast, literals};
use crate::definition::{self, Definition, Key, ModuleId, Production, ProductionId, Role, SortShape};
use crate::grammar::instances;
use crate::program::{Program, ProgramNode, ProgramParser};

/// The configuration variable that holds the program.
pub const PROGRAM: &str = "PGM";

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
    locations: Wrappers,
    /// The symbols that make an unknown of a token.
    unknowns: Vec<SymbolId>,
}

/// What is expanded in a term that is only parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expansion {
    Nothing,
    Macros,
}

/// Whether a text may write unknowns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unknowns {
    Allowed,
    Refused,
}

impl Lowering<'_> {
    /// Declares what only a program may turn out to use: the fields of records, and the parametric
    /// productions at `KItem` or at every width.
    pub(super) fn declare_program_instances(&mut self) {
        let definition = self.definition;
        let width_or_item = |sort: definition::SortId| match definition.sorts[sort].shape {
            SortShape::Width(_) => sort,
            _ => definition::SortId::KITEM,
        };
        for id in definition.productions_in(&definition.imported([definition.syntax_module])) {
            let production = &definition.productions[id];
            if is_operator(production) || matches!(production.role, Role::Field { .. }) {
                for parameters in instances(definition, self.scope, production) {
                    let parameters = parameters.into_iter().map(width_or_item).collect_vec();
                    self.symbol(id, &parameters, production.span);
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
        let locations = self.location_wrappers();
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
        let (sorts, unknowns) = (self.sorts.clone(), self.casts_of_variables());
        Ok(Programs { parsers, variables, sorts, symbols, macros, aliases, locations, unknowns })
    }

    /// Those of productions like `Term ::= #KVariable [klabel(#SemanticCastToTerm)]`.
    fn casts_of_variables(&self) -> Vec<SymbolId> {
        let Definition { productions, sorts, .. } = self.definition;
        let is_cast = |production: &Production| {
            production.arguments().map(|sort| sorts[sort].name.as_str()).eq(["#KVariable"])
                && production
                    .attributes
                    .argument(Key::Klabel)
                    .and_then(|it| it.strip_prefix("#SemanticCastTo"))
                    == Some(&sorts[production.sort].name)
        };
        self.instances.iter().filter(|((id, _), _)| is_cast(&productions[*id])).map(|(_, id)| *id).collect()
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
    pub fn parse(
        &self,
        signature: &Signature,
        sources: &Sources,
        file: FileId,
        sort: Option<&str>,
        expansion: Expansion,
    ) -> Outcome<Value> {
        let parser = &self.parsers[0];
        let sort = match sort {
            Some(name) => parser
                .find_sort(name)
                .ok_or_else(|| Diagnostic::error(format!("the syntax module has no sort `{name}`")))?,
            None => self.variables.get(PROGRAM).map_or(definition::SortId::K, |&(_, sort)| sort),
        };
        let (text, none) = (&sources[file].text, Macros::default());
        let macros = if expansion == Expansion::Macros { &self.macros } else { &none };
        self.read(&mut Builder::new(signature, macros, text.len()), parser, sort, None, file, text)
    }

    /// The value of the configuration variable `name`, with its macros expanded.
    pub(crate) fn argument(
        &self,
        signature: &Signature,
        sources: &Sources,
        name: &str,
        file: FileId,
        unknowns: Unknowns,
    ) -> Option<Outcome<Value>> {
        let (&(parser, sort), source) = (self.variables.get(name)?, &sources[file]);
        let mut builder = Builder::new(signature, &self.macros, source.text.len());
        if unknowns == Unknowns::Refused {
            builder.refused = &self.unknowns;
        }
        let locator = Locator::new(&self.locations, source);
        let value =
            self.read(&mut builder, &self.parsers[parser], sort, locator.as_ref(), file, &source.text);
        Some(value.map(|value| builder.terms.place(value, self.sort(sort))))
    }

    /// The symbols that the text of a configuration variable can come to hold, once its macros are expanded.
    pub fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        let productions = self.parsers.iter().flat_map(ProgramParser::productions);
        let written = productions.filter_map(|production| self.symbols.get(&production)).flatten().copied();
        written.chain(self.macros.symbols()).sorted().dedup()
    }

    /// The name of the unknown that `value` is, if it is one.
    pub(super) fn unknown<'v>(&self, value: &'v Value) -> Option<&'v str> {
        self.unknowns.contains(&value.head()).then(|| value.fields().first()?.token_text())?
    }

    /// The term in `file`, if that is KAST JSON that mentions the symbol `top`.
    pub(crate) fn kast_with(
        &self,
        signature: &Signature,
        sources: &Sources,
        file: FileId,
        top: SymbolId,
    ) -> Option<Outcome<Value>> {
        let text = &sources[file].text;
        (text.contains(&signature.symbols[top].name) && kast::is_kast(text))
            .then(|| kast::read(&mut Builder::new(signature, &self.macros, text.len()), file, text))
    }

    fn sort(&self, declared: definition::SortId) -> SortId {
        self.sorts.get(&declared).copied().unwrap_or(SortId::K)
    }

    /// A term of `sort`, from KAST JSON or else from the definition's own syntax.
    fn read(
        &self,
        builder: &mut Builder,
        parser: &ProgramParser,
        sort: definition::SortId,
        locator: Option<&Locator>,
        file: FileId,
        text: &str,
    ) -> Outcome<Value> {
        if !kast::is_kast(text) {
            return self.assemble(builder, parser.parse(sort, file, text)?, self.sort(sort), locator, text);
        }
        let (whole, signature) = (kast::read(builder, file, text)?, builder.terms.0);
        let term = if self.sort(sort) == SortId::K { &whole } else { whole.only_item() };
        let (wanted, found) = (self.sort(sort), builder.terms.sort(term));
        if signature.fits(found, wanted) {
            return Ok(term.clone());
        }
        let (wanted, found) = (&signature.sorts[wanted].name, &signature.sorts[found].name);
        let message = format!("expected a term of sort `{wanted}`, but this has the sort `{found}`");
        Err(Diagnostic::error(message).at(Span::new(file, 0..0)))
    }

    /// The value of a parsed program, in a place of the sort `place`.
    fn assemble(
        &self,
        builder: &mut Builder,
        program: Program,
        place: SortId,
        locator: Option<&Locator>,
        text: &str,
    ) -> Outcome<Value> {
        let signature = builder.terms.0;
        let locate = |terms: &mut [(Value, Span)], places: &[SortId]| {
            let Some(locator) = locator else { return };
            for ((term, span), &place) in terms.iter_mut().zip(places) {
                locator.wrap(signature, term, place, *span);
            }
        };
        let mut done: Vec<(Value, Span)> = Vec::new();
        for (node, span) in program.nodes.into_iter().zip(program.spans) {
            let error = |message: String| Diagnostic::error(message).at(span);
            let value = match node {
                ProgramNode::Token { sort } => {
                    let head =
                        literals::read(signature, self.sort(sort), &text[span.range()]).map_err(error)?;
                    builder.terms.build(&Node::new(head, [], span), Vec::new())?
                }
                ProgramNode::Apply { production, sort, arity } => {
                    let start = done.len() - arity as usize;
                    let symbol =
                        self.instance(signature, production, sort, &done[start..]).ok_or_else(|| {
                            error("a program cannot mention cells, or call a function that reads them".into())
                        })?;
                    if builder.refused.contains(&symbol) {
                        let message =
                            format!("`{}` is an unknown, which native code cannot hold", &text[span.range()]);
                        return Err(error(message).note("use `--backend symbolic`"));
                    }
                    locate(&mut done[start..], &signature.symbols[symbol].arguments);
                    builder.terms.apply(symbol, done.drain(start..).map(|(term, _)| term))
                }
                ProgramNode::Sequence { arity } => {
                    let start = done.len() - arity as usize;
                    locate(&mut done[start..], &[SortId::K; 2]);
                    builder.terms.sequence(done.drain(start..).map(|(term, _)| term).collect())
                }
            };
            done.push((builder.expand(value)?, span));
        }
        locate(&mut done, &[place]);
        Ok(done.pop().map(|(term, _)| term).unwrap_or_default())
    }

    /// The instance of `production` that takes `arguments`, and returns `sort` if any does.
    fn instance(
        &self,
        signature: &Signature,
        production: ProductionId,
        sort: definition::SortId,
        arguments: &[(Value, Span)],
    ) -> Option<SymbolId> {
        let instances = self.symbols.get(&production)?;
        if let [only] = instances[..] {
            return Some(only);
        }
        let takes = |symbol: &SymbolId| {
            let mut places = arguments.iter().zip(&signature.symbols[*symbol].arguments);
            places.all(|((argument, _), &place)| signature.fits(InProgram(signature).sort(argument), place))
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
        value.rebuild(signature, |term| {
            Builder::new(signature, &self.aliases, 0).expand(term.clone()).unwrap_or(term)
        })
    }
}
