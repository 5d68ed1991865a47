//! Holds each command's table in `kite.toml` to the options that the command has.

use std::error::Error;

use clap::{Arg, ArgAction, Command};
use itertools::Itertools;
use kite::project::{Entry, Project, Setting};
use kite::{Diagnostic, Report};

use super::{DEFINITION, VARIABLES, conflict, key};

/// The arguments that only the command line, or the top of the file, can give.
const RESERVED: [&str; 4] = [DEFINITION, VARIABLES, "file", "paths"];

pub fn settings(kite: &Command, project: &Project) -> Result<(), Report> {
    let tables =
        project.commands.iter().filter_map(|(name, table)| Some((kite.find_subcommand(name)?, table)));
    let mut errors: Vec<Diagnostic> = tables.flat_map(|(command, table)| faults(command, table)).collect();
    errors.sort_by_key(|error| error.labels[0].span);
    match errors.first() {
        None => Ok(()),
        Some(first) => Err(Report { sources: project.report(first.clone()).sources, diagnostics: errors }),
    }
}

fn faults(command: &Command, table: &[Setting]) -> Vec<Diagnostic> {
    let known = || command.get_arguments().filter(|argument| !RESERVED.contains(&argument.get_id().as_str()));
    let (mut errors, mut earlier) = (Vec::new(), Vec::<(&Arg, &Setting)>::new());
    for setting in table {
        let Some(argument) = known().find(|argument| key(argument) == setting.key) else {
            let message = format!("`[{}]` has no key `{}`", command.get_name(), setting.key);
            let keys = known().map(|argument| format!("`{}`", key(argument))).join(", ");
            errors.push(Diagnostic::error(message).at(setting.key_span).note(format!("it can have {keys}")));
            continue;
        };
        errors.extend(
            fault(argument, setting).map(|message| Diagnostic::error(message).at(setting.value_span)),
        );
        if setting.value == Entry::Switch(false) {
            continue;
        }
        if let Some((_, other)) = earlier.iter().find(|(other, _)| conflict(command, argument, other)) {
            let error = Diagnostic::error(format!("`{}` cannot be used with `{}`", setting.key, other.key));
            errors.push(error.at(setting.key_span).label(other.key_span, "which is set here"));
        }
        earlier.push((argument, setting));
    }
    errors
}

fn fault(argument: &Arg, Setting { key, value, .. }: &Setting) -> Option<String> {
    match (argument.get_action(), value) {
        (ArgAction::SetTrue, Entry::Switch(_)) => None,
        (ArgAction::SetTrue, Entry::Texts(_)) => Some(format!("`{key}` is either `true` or `false`")),
        (_, Entry::Switch(_)) => Some(format!("`{key}` needs a string or a number")),
        (ArgAction::Set, Entry::Texts(texts)) if texts.len() != 1 => {
            Some(format!("`{key}` has just one value"))
        }
        (_, Entry::Texts(texts)) => texts
            .iter()
            .find_map(|text| Some(format!("`{key}` cannot be `{text}`: {}", objection(argument, text)?))),
    }
}

/// What the argument's own parser has against `text`.
fn objection(argument: &Arg, text: &str) -> Option<String> {
    let alone = Arg::new("value").value_parser(argument.get_value_parser().clone());
    let error = Command::new("kite").arg(alone).try_get_matches_from(["kite", "--", text]).err()?;
    let choices = argument.get_possible_values().iter().map(|it| format!("`{}`", it.get_name())).join(", ");
    Some(match error.source() {
        Some(reason) => reason.to_string(),
        None if choices.is_empty() => "expected a value".to_owned(),
        None => format!("expected one of {choices}"),
    })
}
