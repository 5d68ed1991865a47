//! The grammar of rules and of configurations: the user's syntax, K's notation, casts, records and cells.
//!
//! K copies a parametric production such as `=>` for every sort. Here it is one rule that stands anywhere
//! and takes any operands, and sort inference discards what the copies would not have parsed.

use kcore::Diagnostic;

use super::visible::{programs_variant, visible};
use super::{Generator, class, fixed_sort, instances};
use crate::definition::{
    Cast, CellId, Definition, Item, ModuleId, Production, ProductionId, Role, Scope, SortId,
};
use crate::parser::{Draft, Exclusion, Parser, Part, Start};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Rules,
    Configurations,
    /// The symbolic values of configuration variables. They are like rules, but a word in lower case may be an
    /// identifier, as it is in a program.
    Inputs,
    /// Queries and other terms from a tool. They are like inputs, but may use private syntax too.
    Patterns,
}

/// Which terms the grammar takes as operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    OfTheirSort,
    /// Any term, beside a terminal. This finds out whether a text fails to parse only because of a sort.
    OfAnySort,
}

#[derive(Clone, Debug)]
pub enum Action {
    Start,
    Variable,
    Token(ProductionId, SortId),
    /// With the arguments for its parameters that [`instances`] gives.
    Apply(ProductionId, Vec<SortId>),
    /// `name(... fields)`
    Record(ProductionId, Vec<SortId>),
    /// `name: operand`, for the argument at this position, and perhaps more fields.
    Field(usize),
    Cast(Cast, SortId),
    Cell {
        cell: CellId,
        dots_before: bool,
        dots_after: bool,
    },
}

pub struct SentenceGrammar {
    pub parser: Parser<Action>,
    pub start: Start,
    pub scope: Scope,
    /// The pairs of a sort and one above it that this grammar adds to the subsorts.
    pub inclusions: Vec<(SortId, SortId)>,
    /// The productions of the lists that a lone element can stand for, and the sort of that.
    pub lists: Vec<(ProductionId, SortId)>,
}

/// `added` are modules that `module` is taken to import, though it does not.
pub fn generate(
    definition: &Definition,
    module: ModuleId,
    added: &[ModuleId],
    purpose: Purpose,
    operands: Operands,
) -> Result<SentenceGrammar, Diagnostic> {
    let scope = sentence_scope(definition, module, added, purpose);
    let mut generator = Generator::new(definition, &scope);
    let is_item =
        |sort: &SortId| !definition.sorts.is_auxiliary(*sort) && ![SortId::K, SortId::KITEM].contains(sort);
    let mut inclusions: Vec<_> =
        definition.sorts.ids().filter(is_item).map(|sort| (sort, SortId::KITEM)).collect();
    let mut lists = Vec::new();
    for (id, production) in generator.productions() {
        match production.role {
            Role::Cell(cell) => generator.cell(cell),
            _ => generator.operator(id, production),
        }
        match (production.role, production.arguments().next()) {
            (Role::Cell(_) | Role::CellFragment(_), _) => inclusions.push((production.sort, SortId::CELL)),
            (Role::ListCons { .. }, Some(element)) if !scope.is_subsort(production.sort, element) => {
                generator.builder.include(class(element), class(production.sort));
                lists.push((id, element));
            }
            _ => {}
        }
    }
    for &(lesser, greater) in &inclusions {
        generator.builder.include(class(lesser), class(greater));
        generator.builder.include(class(SortId::BOTTOM), class(lesser));
    }
    generator.casts();
    if purpose == Purpose::Configurations {
        generator.keywords_as_cell_names();
    }
    if operands == Operands::OfAnySort {
        generator
            .builder
            .widen_operands(&inclusions.iter().map(|&(sort, _)| class(sort)).collect(), class(SortId::K));
    }
    let content = definition.sorts.find("#RuleContent").unwrap_or(SortId::K);
    let start = generator.builder.start(class(content), Action::Start);
    let parser = generator.builder.finish().map_err(|error| error.at(definition.modules[module].span))?;
    Ok(SentenceGrammar { parser, start, scope, inclusions, lists })
}

fn sentence_scope(definition: &Definition, module: ModuleId, added: &[ModuleId], purpose: Purpose) -> Scope {
    let cells = if purpose == Purpose::Configurations { "CONFIG-CELLS" } else { "RULE-CELLS" };
    let mut extra = vec!["K", "DEFAULT-LAYOUT", cells];
    extra.extend(added.iter().map(|&module| definition.modules[module].name.as_str()));
    let mut seen = visible(definition, module, &extra, |module| module);
    if purpose == Purpose::Patterns {
        seen.modules = definition.imported(seen.modules);
        seen.productions = definition.productions_in(&seen.modules).collect();
    }
    match purpose {
        Purpose::Rules | Purpose::Patterns | Purpose::Inputs => {
            let everywhere = [CellId::COUNTER, definition.top_cell()];
            seen.productions.extend(everywhere.map(|cell| definition.cells[cell].production));
        }
        // A declared cell's tags would be scanned as one token each, and hide those of a declaration.
        Purpose::Configurations => seen.productions.retain(|&production| {
            !matches!(definition.productions[production].role, Role::Cell(_) | Role::CellFragment(_))
        }),
    }
    if matches!(purpose, Purpose::Inputs | Purpose::Patterns) {
        let is_word = |&id: &ProductionId| {
            let production = &definition.productions[id];
            let mut arguments = production.arguments();
            production.role == Role::Token && arguments.any(|sort| definition.sorts[sort].name == "#LowerId")
        };
        let variants = seen.modules.iter().map(|&module| programs_variant(definition, module));
        let variants = variants.filter(|variant| !seen.modules.contains(variant));
        let productions = variants.flat_map(|variant| &definition.modules[variant].productions);
        seen.productions.extend(productions.copied().filter(is_word));
    }
    Scope::new(definition, seen.productions, seen.modules)
}

impl Generator<'_, Action> {
    fn operator(&mut self, id: ProductionId, production: &Production) {
        let definition = self.definition;
        for parameters in instances(definition, self.scope, production) {
            let instance = |sort| fixed_sort(definition, sort, &parameters).unwrap_or(SortId::K);
            let mut draft = self.draft(id, instance);
            if fixed_sort(definition, production.sort, &parameters).is_none() {
                draft.class = class(SortId::BOTTOM);
                draft.transparent =
                    matches!(production.items[0], Item::Argument { sort, .. } if sort == production.sort);
            }
            if production.role == Role::Operator && production.is_prefix() {
                self.record(production, &draft, &instance, Action::Record(id, parameters.clone()));
            }
            let action = match production.role {
                Role::Token if definition.sorts[production.sort].name == "#KVariable" => Action::Variable,
                Role::Token => Action::Token(id, instance(production.sort)),
                _ => Action::Apply(id, parameters),
            };
            self.builder.rule(draft, action);
        }
    }

    /// `name(...)` and `name(... field: T, field: T)`, from the rule for `name(T, T)`.
    fn record(
        &mut self,
        production: &Production,
        plain: &Draft,
        instance: &dyn Fn(SortId) -> SortId,
        action: Action,
    ) {
        let arguments = production.items.iter().filter_map(|item| match item {
            Item::Argument { sort, name } => Some((*sort, name.as_ref())),
            _ => None,
        });
        let (mut arity, mut fields) = (0, None);
        for (position, (sort, name)) in arguments.enumerate() {
            arity += 1;
            let Some(name) = name else { continue };
            let fields = *fields.get_or_insert_with(|| self.builder.class("the name of an argument"));
            let operand = Part::Operand(class(instance(sort)), Exclusion::None);
            let mut parts = vec![self.builder.literal(name), self.builder.literal(":"), operand];
            self.builder.rule(Draft::new(fields, parts.clone()), Action::Field(position));
            parts.extend([self.builder.literal(","), Part::Operand(fields, Exclusion::None)]);
            self.builder.rule(Draft::new(fields, parts), Action::Field(position));
        }
        let mut parts = plain.parts[..plain.parts.len() - (2 * arity).max(1)].to_vec();
        parts.extend([self.builder.literal("..."), self.builder.literal(")")]);
        self.builder.rule(Draft { parts: parts.clone(), ..*plain }, action.clone());
        if let Some(fields) = fields {
            parts.insert(parts.len() - 1, Part::Operand(fields, Exclusion::None));
            self.builder.rule(Draft { parts, ..*plain }, action);
        }
    }

    fn cell(&mut self, id: CellId) {
        let cell = &self.definition.cells[id];
        let open = self.builder.literal(&format!("<{}>", cell.name));
        let close = self.builder.literal(&format!("</{}>", cell.name));
        let dots = self.builder.literal("...");
        for (dots_before, dots_after) in itertools::iproduct!([false, true], [false, true]) {
            let mut parts = vec![open.clone()];
            parts.extend(dots_before.then(|| dots.clone()));
            parts.push(Part::Operand(class(cell.content_sort()), Exclusion::None));
            parts.extend(dots_after.then(|| dots.clone()));
            parts.push(close.clone());
            self.builder.rule(
                Draft::new(class(cell.sort), parts),
                Action::Cell { cell: id, dots_before, dots_after },
            );
        }
    }

    fn casts(&mut self) {
        let definition = self.definition;
        let synonyms = self.scope.modules.iter().flat_map(|&module| &definition.modules[module].synonyms);
        let names = self.scope.sorts.iter().map(|&sort| (&definition.sorts[sort].name, sort));
        let (open, close) = (self.builder.literal("{"), self.builder.literal("}"));
        for (name, sort) in names.chain(synonyms.map(|synonym| (&synonym.name, synonym.sort))) {
            let [semantic, strict, projection] =
                [":", "::", ":>"].map(|sign| self.builder.literal(&[sign, name].concat()));
            let postfix = |mark| vec![Part::Operand(class(sort), Exclusion::OpenEnded), mark];
            let braced = |inner, mark| {
                vec![open.clone(), Part::Operand(class(inner), Exclusion::None), close.clone(), mark]
            };
            for (cast, parts) in [
                (Cast::Semantic, postfix(semantic)),
                (Cast::Strict, postfix(strict.clone())),
                (Cast::Strict, braced(sort, strict)),
                (Cast::Projection, braced(SortId::K, projection)),
            ] {
                let transparent = matches!(parts[0], Part::Operand(..));
                let draft = Draft { transparent, obscure: true, ..Draft::new(class(sort), parts) };
                self.builder.rule(draft, Action::Cast(cast, sort));
            }
        }
    }

    /// The scanner gives a keyword its own token, which can still name a cell.
    fn keywords_as_cell_names(&mut self) {
        let Some(sort) = self.definition.sorts.find("#CellName") else { return };
        let Some((token, _)) = self.productions().find(|(_, production)| production.sort == sort) else {
            return;
        };
        let is_name = |text: &str| {
            text.starts_with(|first: char| first.is_ascii_alphabetic())
                && text.chars().all(|next| next.is_ascii_alphanumeric() || next == '-')
        };
        for keyword in self.builder.literals(is_name) {
            self.builder.rule(Draft::new(class(sort), vec![keyword]), Action::Token(token, sort));
        }
    }
}
