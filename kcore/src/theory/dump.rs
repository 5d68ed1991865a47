//! A theory as text, for people to read: its sorts, symbols, cells and rules.

use std::fmt::{Display, Formatter, Result};

use itertools::Itertools;

use super::{CellId, Multiplicity, Rule, RuleKind, SortId, Symbol, SymbolKind, Theory};
use crate::print;

impl Display for Theory {
    fn fmt(&self, out: &mut Formatter) -> Result {
        self.signature.sorts.ids().try_for_each(|sort| self.write_sort(out, sort))?;
        writeln!(out)?;
        self.signature.symbols.values().try_for_each(|symbol| self.write_symbol(out, symbol))?;
        writeln!(out)?;
        self.write_cell(out, self.configuration.top, 0)?;
        self.rules.values().try_for_each(|rule| self.write_rule(out, rule))
    }
}

impl Theory {
    fn sort_name(&self, sort: SortId) -> &str {
        &self.signature.sorts[sort].name
    }

    fn write_sort(&self, out: &mut Formatter, sort: SortId) -> Result {
        write!(out, "sort {}", self.sort_name(sort))?;
        let below = self
            .signature
            .sorts
            .ids()
            .filter(|&other| other != sort && self.signature.is_subsort(other, sort));
        let below = below.map(|other| self.sort_name(other)).join(", ");
        if sort != SortId::KITEM && !below.is_empty() {
            write!(out, " > {below}")?;
        }
        match self.signature.domain(sort) {
            Some(domain) => writeln!(out, " [{domain:?}]"),
            None => writeln!(out),
        }
    }

    fn write_symbol(&self, out: &mut Formatter, symbol: &Symbol) -> Result {
        let kind = match symbol.kind {
            SymbolKind::Head(_) => return Ok(()),
            SymbolKind::Constructor => "constructor",
            SymbolKind::Anywhere => "anywhere",
            SymbolKind::Function { total: true } => "total function",
            SymbolKind::Function { total: false } => "function",
            SymbolKind::Builtin(_) => "builtin",
        };
        let arguments = symbol.arguments.iter().map(|&sort| self.sort_name(sort)).join(", ");
        write!(out, "{kind} `{}`({arguments}): {}", symbol.name, self.sort_name(symbol.sort))?;
        if let Some(hook) = symbol.hook() {
            write!(out, " [{}]", hook.name())?;
        }
        for &lesser in &symbol.overloads {
            write!(out, " > `{}`", self.signature.symbols[lesser].name)?;
        }
        writeln!(out)
    }

    fn write_cell(&self, out: &mut Formatter, id: CellId, depth: usize) -> Result {
        let cell = &self.configuration.cells[id];
        write!(out, "{:1$}cell <{2}>", "", 2 * depth, cell.name)?;
        match cell.multiplicity {
            Multiplicity::One => {}
            Multiplicity::Optional { .. } => write!(out, " optional")?,
            Multiplicity::Many { collection } => write!(out, " in {}", self.sort_name(collection))?,
        }
        match self.signature.symbols[cell.symbol].arguments[..] {
            [content] if cell.children.is_empty() => writeln!(out, ": {}", self.sort_name(content))?,
            _ => writeln!(out)?,
        }
        cell.children.iter().try_for_each(|&child| self.write_cell(out, child, depth + 1))
    }

    fn write_rule(&self, out: &mut Formatter, rule: &Rule) -> Result {
        let kind = match rule.kind {
            RuleKind::Step => "step",
            RuleKind::Equation(_) => "equation",
            RuleKind::Simplification => "simplification",
        };
        let label = rule.label.as_ref().map(|label| format!(" [{label}]")).unwrap_or_default();
        writeln!(out, "\n{kind}{label} priority {}", rule.priority)?;

        // Variables that share a name, as the anonymous do, are told apart by their numbers.
        let mut variables = rule.variables.clone();
        for (id, variable) in rule.variables.iter() {
            if rule.variables.values().filter(|other| other.name == variable.name).count() > 1 {
                variables[id].name += &id.0.to_string();
            }
        }
        let parts = [("", Some(&rule.left)), ("=> ", Some(&rule.right))];
        let conditions = [("requires ", rule.requires.as_ref()), ("ensures ", rule.ensures.as_ref())];
        for (keyword, term) in parts.into_iter().chain(conditions) {
            if let Some(term) = term {
                writeln!(out, "  {keyword}{}", print::term(&self.signature, term, &variables))?;
            }
        }
        Ok(())
    }
}
