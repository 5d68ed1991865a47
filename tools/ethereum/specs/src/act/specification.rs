//! Reads an act file, sorts its transitions by contract, and checks their declarations.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use itertools::Itertools;
use kcore::{Diagnostic, SourceFile, Sources, Span};

use super::lexer::{self, Token};
use super::syntax::{Declaration, Name, Transition};
use super::{Checked, error, grammar};
use crate::form::Type;
use crate::parsing::syntax_error;

/// Of the keys of a mapping, of the parameters of a function, and of the lines of a section.
const MOST_KEYS: usize = 8;
const MOST_PARAMETERS: usize = 64;
const MOST_ITEMS: usize = 256;

pub struct Specification {
    pub(super) contracts: Vec<Contract>,
    /// The parts of the environment that it mentions.
    pub(super) environment: BTreeSet<usize>,
    text: String,
}

pub(super) struct Contract {
    pub name: Name,
    pub constructor: Option<Transition>,
    pub behaviours: Vec<Transition>,
    /// One for each declaration of the constructor.
    pub variables: Vec<Variable>,
}

pub(super) struct Variable {
    pub name: String,
    pub span: Span,
    pub keys: Vec<Type>,
    pub kind: Type,
    /// The one whose address it holds.
    pub contract: Option<usize>,
}

impl Specification {
    /// Adds the file to `sources`.
    pub fn read(file: &Path, sources: &mut Sources) -> Checked<Specification> {
        let text = fs::read_to_string(file)
            .map_err(|error| Diagnostic::error(format!("cannot read {}: {error}", file.display())))?;
        let id = sources.push(SourceFile { name: file.display().to_string(), text: text.as_str().into() });
        let tokens = lexer::tokens(id, &text)?;
        let part =
            |token: &lexer::Located| if let Token::Environment(it) = token.1 { Some(it) } else { None };
        let environment = tokens.iter().filter_map(part).collect();
        let transitions = (grammar::FileParser::new().parse(id, tokens.into_iter().map(Ok)))
            .map_err(|error| syntax_error(error, id, &text, |it| it))?;
        let mut specification = Specification { contracts: Vec::new(), environment, text };
        transitions.into_iter().try_for_each(|transition| specification.add(transition))?;
        for index in 0..specification.contracts.len() {
            let contract = &specification.contracts[index];
            contract.transitions().try_for_each(|transition| specification.check(transition))?;
            let declarations = contract.constructor.iter().flat_map(|it| &it.creates);
            specification.contracts[index].variables =
                declarations.map(|it| specification.variable(it)).try_collect()?;
        }
        Ok(specification)
    }

    pub(super) fn contract(&self, name: &str, span: Span) -> Checked<usize> {
        let found = self.contracts.iter().position(|it| it.name.text == name);
        found.map_or_else(|| error(span, format!("no contract `{name}` is specified")), Ok)
    }

    /// On one line.
    pub(super) fn quote(&self, span: Span) -> String {
        let lines = self.text[span.range()].lines().filter_map(|line| line.split("//").next());
        lines.flat_map(str::split_whitespace).join(" ")
    }

    fn add(&mut self, transition: Transition) -> Checked<()> {
        let Name { text, span } = &transition.contract;
        let index = self.contract(text, *span).unwrap_or_else(|_| {
            let (name, (behaviours, variables)) =
                (Name { text: text.clone(), span: *span }, Default::default());
            self.contracts.push(Contract { name, constructor: None, behaviours, variables });
            self.contracts.len() - 1
        });
        let (contract, signature) = (&mut self.contracts[index], transition.interface.signature());
        if contract.transitions().any(|it| it.name.text == transition.name.text) {
            return error(transition.name.span, format!("`{text}` has a `{}` already", transition.name.text));
        } else if let Some(other) = contract.transitions().find(|it| it.interface.signature() == signature) {
            let message = format!("`{signature}` has a behaviour already, which is `{}`", other.name.text);
            return error(transition.interface.function.span, message);
        } else if transition.is_constructor() {
            contract.constructor = Some(transition);
        } else {
            contract.behaviours.push(transition);
        }
        Ok(())
    }

    fn check(&self, transition: &Transition) -> Checked<()> {
        let Transition { name, interface, iff, creates, cases, ensures, invariants, .. } = transition;
        let lengths = [iff.len(), creates.len(), cases.len(), ensures.len(), invariants.len()];
        if interface.parameters.len() > MOST_PARAMETERS || lengths.iter().any(|&it| it > MOST_ITEMS) {
            let message = format!(
                "this has more than {MOST_PARAMETERS} parameters, or {MOST_ITEMS} items in a section"
            );
            return error(name.span, message);
        }
        distinct(interface.parameters.iter().map(|it| &it.1))?;
        distinct(interface.pointers.iter().map(|it| &it.0))?;
        distinct(creates.iter().map(|it| &it.name))?;
        for (pointer, contract) in &interface.pointers {
            self.contract(&contract.text, contract.span)?;
            if !interface
                .parameters
                .iter()
                .any(|(kind, it)| it.text == pointer.text && *kind == Type::Address)
            {
                return error(pointer.span, format!("`{}` is no parameter of type `address`", pointer.text));
            }
        }
        match cases.iter().rev().skip(1).find(|case| case.condition.is_none()) {
            Some(case) => error(case.span, "`case _` must be the last"),
            None => Ok(()),
        }
    }

    fn variable(&self, Declaration { keys, kind, name, .. }: &Declaration) -> Checked<Variable> {
        let contract = self.contract(&kind.text, kind.span).ok();
        if keys.len() > MOST_KEYS {
            return error(name.span, format!("this mapping has more than {MOST_KEYS} keys"));
        } else if contract.is_some() && !keys.is_empty() {
            return error(kind.span, "a mapping to contracts is not supported");
        }
        Ok(Variable {
            name: name.text.clone(),
            span: name.span,
            keys: keys.iter().map(Name::elementary).try_collect()?,
            kind: if contract.is_some() { Type::Address } else { kind.elementary()? },
            contract,
        })
    }
}

impl Contract {
    pub fn transitions(&self) -> impl Iterator<Item = &Transition> {
        self.constructor.iter().chain(&self.behaviours)
    }

    pub fn variable(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|it| it.name == name)
    }
}

fn distinct<'n>(names: impl Iterator<Item = &'n Name>) -> Checked<()> {
    match names.duplicates_by(|name| &name.text).next() {
        Some(name) => error(name.span, format!("`{}` is declared twice", name.text)),
        None => Ok(()),
    }
}
