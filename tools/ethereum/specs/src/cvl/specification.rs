//! Reads a CVL file with all that it imports.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use kcore::{Diagnostic, SourceFile, Sources, Span};

use super::syntax::{
    Entry, Expression, Filters, Form, Function, Ghost, Hook, Invariant, Item, Name, Rule, Signature, Summary,
};
use super::{Options, grammar, lexer};
use crate::parsing::syntax_error;

#[derive(Default)]
pub struct Specification {
    /// Each contract with its other name.
    pub(super) aliases: Vec<(Name, Name)>,
    pub(super) entries: Vec<Entry>,
    pub(super) unresolved: Vec<(Signature, Summary)>,
    pub(super) links: Vec<Expression>,
    pub(super) functions: Vec<Function>,
    pub(super) ghosts: Vec<Ghost>,
    pub(super) hooks: Vec<Hook>,
    pub(super) rules: Vec<Rule>,
    pub(super) invariants: Vec<Invariant>,
    /// What is to be verified, in order.
    pub(super) goals: Vec<Goal>,
    pub(super) unsupported: Vec<(&'static str, Span)>,
    /// Each `sum` and `usum`, wherever it stands.
    pub(super) sums: Vec<Form>,
    pub options: Options,
    files: BTreeSet<PathBuf>,
}

pub(super) enum Goal {
    Rule(usize),
    Invariant(usize),
    Builtin(Name, Filters),
}

impl Specification {
    /// Adds its files to `sources`.
    pub fn read(file: &Path, sources: &mut Sources) -> Result<Specification, Diagnostic> {
        let mut specification = Specification::default();
        specification.include(file, None, sources)?;
        let rules = specification.rules.iter().map(|rule| &rule.name);
        let properties = rules.chain(specification.invariants.iter().map(|invariant| &invariant.name));
        let ghosts = specification.ghosts.iter().map(|ghost| &ghost.name);
        let aliases =
            specification.aliases.iter().unique_by(|(contract, alias)| (&contract.text, &alias.text));
        let repeated = (properties.duplicates_by(|name| &name.text))
            .chain(ghosts.duplicates_by(|name| &name.text))
            .chain(aliases.map(|(_, alias)| alias).duplicates_by(|name| &name.text))
            .chain(
                specification
                    .unresolved
                    .iter()
                    .map(|it| &it.0)
                    .duplicates_by(|it| it.text())
                    .map(Signature::name),
            )
            .next();
        match repeated {
            Some(name) => Err(declared_twice(name)),
            None => Ok(specification),
        }
    }

    /// Those that it names with `using`.
    pub fn contracts(&self) -> impl Iterator<Item = &str> {
        self.aliases.iter().map(|(contract, _)| contract.text.as_str())
    }

    fn include(
        &mut self,
        file: &Path,
        import: Option<Span>,
        sources: &mut Sources,
    ) -> Result<(), Diagnostic> {
        let unreadable = |error| {
            let error = Diagnostic::error(format!("cannot read {}: {error}", file.display()));
            import.into_iter().fold(error, Diagnostic::at)
        };
        if !self.files.insert(file.canonicalize().map_err(unreadable)?) {
            return Ok(());
        }
        let text = fs::read_to_string(file).map_err(unreadable)?;
        let id = sources.push(SourceFile { name: file.display().to_string(), text: text.as_str().into() });
        let items = (grammar::FileParser::new().parse(id, &mut self.sums, lexer::tokens(id, &text)?))
            .map_err(|error| syntax_error(error, id, &text, Diagnostic::error))?;
        for item in &items {
            if let Item::Import(name) = item {
                self.include(&file.with_file_name(&name.text), Some(name.span), sources)?;
            }
        }
        items.into_iter().try_for_each(|item| self.add(item, import.is_none()))
    }

    /// The rules of an imported file are verified only if they are used.
    fn add(&mut self, item: Item, is_main: bool) -> Result<(), Diagnostic> {
        let missing =
            |name: &Name| Diagnostic::error(format!("no import declares `{}`", name.text)).at(name.span);
        let mut goal = None;
        match item {
            Item::Import(_) => {}
            Item::Using { contract, alias } => self.aliases.push((contract, alias)),
            Item::Entries(entries) => entries.into_iter().try_for_each(|entry| self.add(entry, is_main))?,
            Item::Entry(entry) => self.entries.push(entry),
            Item::Unresolved(scope, summary) => self.unresolved.push((scope, summary)),
            Item::Links(links) => self.links.extend(links),
            Item::Function { function, overrides: false } => self.functions.push(function),
            Item::Function { function, overrides: true } => {
                let is_same = |it: &Function| it.signature() == function.signature();
                let earlier =
                    self.functions.iter().position(is_same).ok_or_else(|| missing(&function.name))?;
                self.functions[earlier] = function;
            }
            Item::Ghost(ghost) => self.ghosts.push(ghost),
            Item::Hook(hook) => self.hooks.push(hook),
            Item::Rule(rule) => {
                goal = Some(Goal::Rule(self.rules.len()));
                self.rules.push(rule);
            }
            Item::Invariant(invariant) => {
                let mut targets =
                    invariant.preserved.iter().map(|it| it.target.as_ref().map(Signature::text));
                if !targets.all_unique() {
                    let error = Diagnostic::error("this has two `preserved` blocks for one function");
                    return Err(error.at(invariant.name.span));
                }
                goal = Some(Goal::Invariant(self.invariants.len()));
                self.invariants.push(invariant);
            }
            Item::UseRule(name, filters) => {
                let index = self
                    .rules
                    .iter()
                    .position(|it| it.name.text == name.text)
                    .ok_or_else(|| missing(&name))?;
                replace(&mut self.rules[index].filters, filters);
                goal = Some(Goal::Rule(index));
            }
            Item::UseInvariant(name, filters, preserved) => {
                let found = self.invariants.iter().position(|it| it.name.text == name.text);
                let index = found.ok_or_else(|| missing(&name))?;
                let invariant = &mut self.invariants[index];
                if !filters.is_empty() {
                    invariant.filters = filters;
                }
                invariant.preserved.splice(..0, preserved);
                goal = Some(Goal::Invariant(index));
            }
            Item::UseBuiltin(name, filters) => goal = Some(Goal::Builtin(name, filters)),
            Item::Unsupported(what, span) => self.unsupported.push((what, span)),
        }
        self.goals.extend(goal.filter(|_| is_main));
        Ok(())
    }
}

pub(super) fn declared_twice(name: &Name) -> Diagnostic {
    Diagnostic::error(format!("`{}` is declared twice", name.text)).at(name.span)
}

fn replace(filters: &mut Filters, others: Filters) {
    filters.retain(|(name, _)| others.iter().all(|(other, _)| other.text != name.text));
    filters.extend(others);
}
