//! Declares the productions of a `syntax` sentence, with K's labels for them.

use itertools::Itertools;
use kcore::{Diagnostic, Id, Span};

use super::generated::{self, argument, terminal};
use super::{Declarer, attributes};
use crate::definition::{
    Associativity, Form, Grouping, Item, Key, Place, Priority, Production, ProductionId, Role, SortId,
};
use crate::grammar::{LAYOUT_SORT, precedence};
use crate::outer::ast;

/// The sorts that K gives a meaning to, which a list would change.
const BASE_SORTS: [&str; 6] = ["K", "KItem", "KResult", "KList", "KLabel", "Bag"];

impl Declarer<'_> {
    pub(super) fn blocks(
        &mut self,
        parameters: &[ast::Name],
        sort: &ast::Sort,
        blocks: &[ast::Block],
        span: Span,
    ) {
        let sort = self.sort(parameters, sort);
        let mut levels = Vec::new();
        for block in blocks {
            let declared =
                block.productions.iter().filter_map(|written| self.production(parameters, sort, written));
            let productions = declared.collect_vec();
            let group =
                block.grouping.map(|grouping| Associativity { grouping, productions: productions.clone() });
            self.current().associativities.extend(group);
            levels.push(productions);
        }
        if levels.len() > 1 {
            self.current().priorities.push(Priority { levels, span });
        }
    }

    /// Declares a production, and returns it if priorities can apply to it.
    fn production(
        &mut self,
        parameters: &[ast::Name],
        sort: SortId,
        written: &ast::Production,
    ) -> Option<ProductionId> {
        let mut production = Production {
            role: Role::Operator,
            label: String::new(),
            parameters: parameters.len(),
            sort,
            items: Vec::new(),
            attributes: attributes::resolve(&written.attributes, Place::Production, self.diagnostics),
            module: self.module,
            span: written.span,
        };
        let declared =
            self.fill(&mut production, parameters, &written.items).and_then(|()| self.check(&production));
        declared.map_err(|error| self.diagnostics.push(error.at(written.span))).ok()?;
        let id = self.definition.declare(production.clone());
        if matches!(production.role, Role::ListCons { .. }) {
            self.terminator(id, &production);
        }
        generated::fields(self.definition, id);
        let groupings = [
            (Key::Left, Grouping::Left),
            (Key::Right, Grouping::Right),
            (Key::NonAssoc, Grouping::NonAssociative),
        ];
        if let Some(&(_, grouping)) = groupings.iter().find(|(key, _)| production.attributes.has(*key)) {
            self.current().associativities.push(Associativity { grouping, productions: vec![id] });
        }
        (!production.label.is_empty()).then_some(id)
    }

    /// Gives `production` its items, role and label.
    fn fill(
        &mut self,
        production: &mut Production,
        parameters: &[ast::Name],
        items: &[ast::Item],
    ) -> Result<(), Diagnostic> {
        for item in items {
            match item {
                ast::Item::Terminal(text) => production.items.push(Item::Terminal(text.clone())),
                ast::Item::Regex(text) => production.items.push(Item::Regex(self.regex(text)?)),
                ast::Item::Argument { name, sort } => {
                    production
                        .items
                        .push(Item::Argument { sort: self.sort(parameters, sort), name: name.clone() });
                }
                ast::Item::List { element, separator, non_empty } if items.len() == 1 => {
                    let element = self.sort(parameters, element);
                    production.items =
                        vec![argument(element), terminal(separator), argument(production.sort)];
                    let terminator = ProductionId::new(self.definition.productions.len() + 1);
                    production.role = Role::ListCons { terminator, non_empty: *non_empty };
                }
                ast::Item::List { .. } => {
                    return Err(Diagnostic::error("a list cannot be part of a larger production")
                        .note("give it a sort of its own, as in `syntax Exps ::= List{Exp, \",\"}`"));
                }
            }
        }
        let attributes = &production.attributes;
        let is_chain = matches!(production.items[..], [Item::Argument { .. }]);
        production.label = self.label(production);
        production.role = match production.role {
            Role::Operator if attributes.has(Key::Token) => Role::Token,
            Role::Operator if attributes.has(Key::Bracket) => Role::Bracket,
            Role::Operator if is_chain && declared_label(production).is_none() => Role::Subsort,
            Role::Operator if self.is_notation && Form::labelled(&production.label).is_some() => {
                Role::Notation
            }
            role => role,
        };
        let is_layout = self.definition.sorts[production.sort].name == LAYOUT_SORT;
        if is_layout || matches!(production.role, Role::Token | Role::Subsort) {
            production.label.clear();
        }
        Ok(())
    }

    fn label(&self, production: &Production) -> String {
        match declared_label(production) {
            Some(label) if production.attributes.has(Key::Symbol) => label.replace(' ', ""),
            _ => {
                let sorts = [production.sort].into_iter().chain(production.arguments());
                let mut heads = sorts.filter_map(|sort| self.definition.sorts[sort].name.split('{').next());
                format!(
                    "{}_{}",
                    short_label(production, &self.definition.modules[self.module].name),
                    heads.join("_")
                )
            }
        }
    }

    fn check(&self, production: &Production) -> Result<(), Diagnostic> {
        let name = &self.definition.sorts[production.sort].name;
        let is_list = matches!(production.role, Role::ListCons { .. });
        let is_number = |text: &str| text.parse::<usize>().is_ok();
        let message = if production.role == Role::Bracket && production.arguments().ne([production.sort]) {
            format!("a bracket of sort `{name}` must have one argument, also of sort `{name}`")
        } else if name == LAYOUT_SORT && !matches!(production.items[..], [Item::Regex(_)]) {
            format!("a production of `{LAYOUT_SORT}` must be one regular expression")
        } else if is_list && BASE_SORTS.contains(&name.as_str()) {
            format!("`{name}` cannot be a list: declare a sort of your own")
        } else if is_list && production.arguments().all_equal() {
            format!("the list `{name}` cannot be its own element")
        } else if is_list && self.is_list(production.sort) {
            format!("`{name}` is already a list")
        } else if precedence(production).is_none() {
            "the argument of `prec` must be an integer".to_owned()
        } else if !production.attributes.list(Key::ApplyPriority).all(is_number) {
            "the argument of `applyPriority` must list positions of arguments, as in `applyPriority(1, 2)`"
                .to_owned()
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(message))
    }

    fn is_list(&self, sort: SortId) -> bool {
        let productions = self.visible_modules().flat_map(|module| &module.productions);
        let mut productions = productions.map(|&id| &self.definition.productions[id]);
        productions.any(|other| other.sort == sort && matches!(other.role, Role::ListCons { .. }))
    }

    /// Declares `.Sort`, which shares the attributes of its list that make sense without arguments.
    fn terminator(&mut self, id: ProductionId, cons: &Production) {
        let name = &self.definition.sorts[cons.sort].name;
        let suffix = if cons.attributes.has(Key::Symbol) { String::new() } else { format!("_{name}") };
        let label = match cons.attributes.argument(Key::TerminatorSymbol) {
            Some(label) => label.replace(' ', ""),
            None => format!(".List{{{:?}}}{suffix}", cons.label),
        };
        let mut attributes = cons.attributes.clone();
        let own = [Key::Format, Key::Strict, Key::Seqstrict, Key::TerminatorSymbol, Key::Symbol, Key::Colors];
        attributes.0.retain(|attribute| !own.contains(&attribute.key));
        let (role, items) = (Role::ListTerminator { cons: id }, vec![Item::Terminal(format!(".{name}"))]);
        self.definition.declare(Production { role, label, items, attributes, ..*cons });
    }
}

pub fn declared_label(production: &Production) -> Option<&str> {
    let attributes = &production.attributes;
    let called = match &production.items[..] {
        [Item::Terminal(name), Item::Terminal(open), .., Item::Terminal(close)]
            if open == "(" && close == ")" =>
        {
            Some(name.as_str())
        }
        _ => None,
    };
    let named = attributes.argument(Key::Symbol).filter(|symbol| !symbol.is_empty());
    // A bare `symbol` on `name(...)` makes the name the label.
    named.or(attributes.argument(Key::Klabel)).or(called.filter(|_| attributes.has(Key::Symbol)))
}

/// A label such as `_+__IMP`.
pub fn short_label(production: &Production, module: &str) -> String {
    let parts = production.items.iter().map(|item| match item {
        Item::Terminal(text) => text,
        Item::Regex(_) => "",
        Item::Argument { .. } => "_",
    });
    parts.chain(["_", module]).collect::<String>().replace(' ', "")
}
