//! `strict`, `seqstrict` and `hybrid`: a context for each strict argument, under each context alias.

use kcore::{Diagnostic, SortId, Span, SymbolId};

use super::Lowering;
use super::contexts::HOLE;
use super::draft::{Draft, Head, Node, Outcome, Variables, declare, declare_arguments, find_or_declare};
use super::symbols::is_operator;
use super::translate::priority;
use crate::definition::{Attribute, Key, Production, ProductionId, Role, Sentence, SentenceKind};

/// Where a context alias has the strict term.
const HERE: &str = "HERE";

/// One argument that is evaluated first, under one alias.
struct Hole<'d> {
    position: usize,
    alias: Option<&'d Sentence>,
    /// The arguments that must be results already.
    after: Vec<usize>,
}

impl<'d> Lowering<'d> {
    /// The rules that the strictness attributes of a production stand for.
    pub(super) fn strictness(&mut self, id: ProductionId) -> Outcome<Vec<Draft>> {
        let production = &self.definition.productions[id];
        let attributes = &production.attributes;
        let Some(attribute) = attributes.get(Key::Strict).or(attributes.get(Key::Seqstrict)) else {
            return Ok(Vec::new());
        };
        if attributes.is_macro() || matches!(production.role, Role::ListTerminator { .. }) {
            return Ok(Vec::new());
        }
        if !is_operator(production) || production.parameters > 0 {
            let message = "only an operator without sort parameters can be strict";
            return Err(Diagnostic::error(message).at(attribute.span));
        }
        let symbol = self.symbol(id, &[], production.span);
        let holes = self.holes(attribute, &self.signature.symbols[symbol].arguments)?;
        let mut rules = Vec::new();
        for hole in &holes {
            rules.extend(self.strict_rules(production, symbol, hole)?);
        }
        if attributes.has(Key::Hybrid) {
            let mut results: Vec<_> = attributes.list(Key::Hybrid).map(Some).collect();
            results.resize(results.len().max(1), None);
            for result in results {
                rules.push(self.hybrid_rule(symbol, &holes, result, production.span)?);
            }
        }
        Ok(rules)
    }

    /// Reads `strict`, `strict(1, 2)`, `strict(alias)` or `strict(alias; 1; other; 2)`.
    fn holes(&self, attribute: &Attribute, arguments: &[SortId]) -> Outcome<Vec<Hole<'d>>> {
        let groups = match attribute.argument.split(';').map(str::trim).collect::<Vec<_>>()[..] {
            [positions] if positions.starts_with(|first: char| first.is_ascii_digit()) => {
                vec![("", positions)]
            }
            [aliases] => vec![(aliases, "")],
            ref parts if parts.len() % 2 == 0 => parts.chunks(2).map(|pair| (pair[0], pair[1])).collect(),
            _ => {
                return Err(Diagnostic::error("expected pairs of aliases and positions")
                    .at(attribute.span)
                    .note("write them as in `strict(alias; 1, 2; other; 3)`"));
            }
        };
        let (mut holes, mut earlier) = (Vec::new(), Vec::new());
        for (aliases, written) in groups {
            let aliases = self.aliases(aliases, attribute.span)?;
            for position in positions(written, arguments, attribute.span)? {
                holes.extend(aliases.iter().map(|&alias| Hole { position, alias, after: earlier.clone() }));
                if attribute.key == Key::Seqstrict {
                    earlier.push(position);
                }
            }
        }
        Ok(holes)
    }

    /// The context aliases with these labels. With no labels there is one, which adds nothing.
    fn aliases(&self, labels: &str, span: Span) -> Outcome<Vec<Option<&'d Sentence>>> {
        if labels.is_empty() {
            return Ok(vec![None]);
        }
        let mut found = Vec::new();
        for label in labels.split(',').map(str::trim) {
            let known = found.len();
            let aliases = self.sentences().filter(|sentence| sentence.kind == SentenceKind::ContextAlias);
            found.extend(aliases.filter(|alias| alias.label.as_deref() == Some(label)).map(Some));
            if found.len() == known {
                return Err(Diagnostic::error(format!("there is no context alias named `{label}`"))
                    .at(span)
                    .note(format!("declare one, as in `context alias [{label}]: <k> HERE ... </k>`")));
            }
        }
        Ok(found)
    }

    fn strict_rules(
        &mut self,
        production: &Production,
        symbol: SymbolId,
        hole: &Hole,
    ) -> Outcome<[Draft; 2]> {
        let span = production.span;
        let mut context = match hole.alias {
            Some(alias) => self.translate(alias)?,
            None => {
                let mut variables = Variables::default();
                Draft::new(declare(&mut variables, HERE, SortId::KITEM, span), variables)
            }
        };
        let attributes =
            || hole.alias.map(|alias| &alias.attributes).into_iter().chain([&production.attributes]);
        let is_result =
            self.result_predicate(attributes().find_map(|given| given.argument(Key::Result)), span)?;
        let wrapper = attributes().find_map(|given| given.get(Key::Context));
        let priority = attributes().find_map(|given| priority(given).transpose()).transpose()?;

        let sorts = self.signature.symbols[symbol].arguments.clone();
        let mut arguments = declare_arguments(&mut context.variables, &sorts, span);
        let tests: Vec<_> =
            hole.after.iter().map(|&done| Node::apply(is_result, [arguments[done].clone()], span)).collect();
        let variables = &mut context.variables;
        let inner = find_or_declare(variables, HOLE, SortId::KITEM, span);
        if let Some(id) = inner.as_variable() {
            variables[id].sort = sorts[hole.position];
        }
        arguments[hole.position] = match wrapper {
            Some(wrapper) => Node::rewrite(inner.clone(), Node::apply(self.wrapper(wrapper)?, [inner], span)),
            None => inner,
        };
        context.body.transform(&mut |node| {
            if matches!(node.head, Head::Variable(id) if variables[id].name == HERE) {
                *node = Node::apply(symbol, arguments.clone(), span);
            }
        });
        for test in tests {
            self.require(&mut context, test);
        }
        let module = &self.definition.modules[production.module].name;
        let label = Some(format!("{module}.{}{}", production.label, hole.position + 1));
        self.heat_and_cool(
            Draft { priority: priority.unwrap_or(context.priority), label, span, ..context },
            is_result,
        )
    }

    /// The symbol that an alias's `context` attribute puts around the hole.
    fn wrapper(&self, attribute: &Attribute) -> Outcome<SymbolId> {
        let symbol = self.named(attribute.argument.trim());
        symbol.filter(|&symbol| self.signature.symbols[symbol].arguments.len() == 1).ok_or_else(|| {
            Diagnostic::error(format!("there is no symbol `{}` with one argument", attribute.argument))
                .at(attribute.span)
                .note("`context` takes the name that a production's `symbol` attribute gives")
        })
    }

    /// A hybrid term is a result once its strict arguments are.
    fn hybrid_rule(
        &mut self,
        symbol: SymbolId,
        holes: &[Hole],
        result: Option<&str>,
        span: Span,
    ) -> Outcome<Draft> {
        let is_result = self.result_predicate(result, span)?;
        let mut variables = Variables::default();
        let arguments = declare_arguments(&mut variables, &self.signature.symbols[symbol].arguments, span);
        let term = Node::apply(symbol, arguments.clone(), span);
        let mut rule = Draft::equation(is_result, vec![term], Node::boolean(true, span), variables);
        for hole in holes {
            self.require(&mut rule, Node::apply(is_result, [arguments[hole.position].clone()], span));
        }
        Ok(rule)
    }
}

/// The positions, from 0, in a list such as `1, 3`. An empty list means every argument.
fn positions(written: &str, arguments: &[SortId], span: Span) -> Outcome<Vec<usize>> {
    let count = arguments.len();
    let read = |text: &str| {
        let position = text.trim().parse::<usize>().ok().filter(|position| (1..=count).contains(position));
        position.map(|position| position - 1).ok_or_else(|| {
            Diagnostic::error(format!("`{}` is not the position of an argument", text.trim()))
                .at(span)
                .note(format!("positions count from 1, and this production has {count}"))
        })
    };
    let positions: Vec<_> = match written {
        "" => (0..count).collect(),
        _ => written.split(',').map(read).collect::<Outcome<_>>()?,
    };
    if positions.iter().any(|&position| arguments[position] == SortId::K) {
        return Err(Diagnostic::error("an argument of sort `K` cannot be strict")
            .at(span)
            .note("only a single item can be heated: give it the sort `KItem`"));
    }
    Ok(positions)
}
