//! Completes a command line with what the project's `kite.toml` says.
//!
//! Each setting that no flag overrides becomes a flag, so a subcommand needs no code of its own for projects.
//! It only has to give the usual ids to the usual arguments.

mod check;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::builder::Resettable::Reset;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, Id, ValueHint};
use kite::project::{Claims, Entry, Project, Setting, Subject, is_definition};
use kite::{Backend, Report};

use crate::limits::LIMITS;

const DEFINITION: &str = "definition";
const VARIABLES: &str = "variables";
const ASSUME_DEFINED: &str = "assume_defined";

/// Parses the process's arguments, and gives the project that they were completed from.
pub fn parse(kite: Command) -> Result<(ArgMatches, Option<Project>), Report> {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    // Whatever is wrong even so, or a request for help, is left to the real parse.
    let draft =
        kite.clone().mut_subcommands(|command| command.mut_args(optional)).try_get_matches_from(&words);
    let given = draft.as_ref().ok().and_then(ArgMatches::subcommand);
    let Some((command, given)) = given.and_then(|(name, given)| Some((kite.find_subcommand(name)?, given)))
    else {
        return Ok((kite.get_matches_from(words), None));
    };
    let mut line = Line { command, given, settled: BTreeSet::new(), added: Vec::new(), words: Vec::new() };
    let takes_settings = line.argument(DEFINITION).is_some() && given.subcommand().is_none();
    let project = if takes_settings { Project::find(line.folder())? } else { None };
    if let Some(project) = &project {
        check::settings(&kite, project)?;
        line.complete(project);
    }
    let Line { added, words: new, .. } = line;
    if !new.is_empty() {
        words.splice(2..2, new);
    }
    // A setting may wait for the flag that it goes with, as a port does for `--serve`.
    let relax =
        |argument: Arg| if added.contains(argument.get_id()) { argument.requires(Reset) } else { argument };
    Ok((kite.mut_subcommands(|command| command.mut_args(relax)).get_matches_from(words), project))
}

fn optional(argument: Arg) -> Arg {
    argument.required(false).required_unless_present(Reset).requires(Reset)
}

/// The name of an argument in `kite.toml`.
fn key(argument: &Arg) -> &str {
    argument.get_long().unwrap_or(argument.get_id().as_str())
}

fn conflict(command: &Command, first: &Arg, second: &Arg) -> bool {
    let excludes = |one, other: &Arg| command.get_arg_conflicts_with(one).contains(&other);
    excludes(first, second) || excludes(second, first)
}

/// A subcommand's arguments: those that were given, and the words to put before them.
struct Line<'c> {
    command: &'c Command,
    given: &'c ArgMatches,
    /// The first setting of an argument is the one that counts.
    settled: BTreeSet<Id>,
    added: Vec<Id>,
    words: Vec<OsString>,
}

impl<'c> Line<'c> {
    /// `kite test` belongs to the project of what it tests, and the others to that of the working folder.
    fn folder(&self) -> &'c Path {
        self.values("paths").next().map_or(Path::new(""), Path::new)
    }

    fn complete(&mut self, project: &'c Project) {
        let own = project.commands.get(self.command.get_name()).map_or(&[][..], Vec::as_slice);
        let (subject, claims, is_own) = self.choose_definition(project, own);
        if let Some(Claims { module, assume_defined, .. }) = claims.filter(|_| is_own) {
            module.into_iter().for_each(|module| self.set("spec_module", [module]));
            assume_defined.into_iter().for_each(|switch| self.switch(ASSUME_DEFINED, switch));
        }
        if is_own {
            own.iter().for_each(|setting| self.apply(project, setting, |_| true));
            // Whatever proves claims does so with the effort that `kite prove` does.
            let is_effort = |it: &Arg| it.get_help_heading() == Some(LIMITS) || it.get_id() == ASSUME_DEFINED;
            project.commands["prove"].iter().for_each(|setting| self.apply(project, setting, is_effort));
            self.add_variables(project);
        }
        let options = subject.options;
        self.set("main_module", options.main_module);
        self.set("syntax_module", options.syntax_module);
        self.set("top_cell", options.top_cell);
        self.set("md_selector", options.markdown_selector);
        self.set("include", options.include);
        self.set("backend", (is_own && options.backend == Backend::Symbolic).then_some("symbolic"));
    }

    /// Adds the definition unless one is named. Gives it with its options, the claims that the command is about,
    /// and whether the project's other settings are meant for it.
    fn choose_definition(&mut self, project: &Project, own: &[Setting]) -> (Subject, Option<Claims>, bool) {
        let places: Vec<&Arg> = self.command.get_positionals().collect();
        let files: Vec<&Path> =
            places.iter().flat_map(|it| self.values(it.get_id().as_str())).map(Path::new).collect();
        let option = self.argument(DEFINITION).filter(|argument| !argument.is_positional());
        let is_test = self.argument("paths").is_some();
        let first = files.first().map(|file| file.to_path_buf()).or_else(|| {
            let setting =
                own.iter().find(|setting| places.first().is_some_and(|&it| key(it) == setting.key))?;
            let Entry::Texts(texts) = &setting.value else { return None };
            Some(project.folder.join(texts.first()?))
        });
        let claims = first.filter(|_| option.is_some() && !is_test).and_then(|file| project.claims(&file));
        let subject = claims.as_ref().map_or(&project.subject, |claims| &claims.subject).clone();

        // `kite debug` takes the definition first for a run, and as an option for a proof.
        let comes_first =
            option.is_none() || places.len() > 1 && claims.is_none() && !self.is_given(DEFINITION);
        let named = if comes_first {
            files.first().copied().filter(|first| files.len() == places.len() || is_definition(first))
        } else {
            self.values(DEFINITION).next().map(Path::new)
        };
        if comes_first {
            let taken = files.len() + usize::from(named.is_none());
            let (taken, free) = places.split_at(taken.min(places.len()));
            self.added.extend(taken.iter().map(|it| it.get_id().clone()));
            self.settled.extend(taken.iter().map(|it| it.get_id().clone()));
            // A program from the settings would land before a definition that is named, or repeat a `-c`.
            let is_closed = named.is_some() || self.variables().any(|name| name == kite::PROGRAM);
            self.settled.extend(free.iter().filter(|_| is_closed).map(|it| it.get_id().clone()));
        }
        match named {
            Some(named) => return (subject.with_definition(named), claims, is_test || subject.is(named)),
            None if comes_first => self.words.push(subject.definition.clone().into()),
            None => {
                self.words.push(flag(DEFINITION, subject.definition.as_os_str()));
                self.added.extend(option.map(|it| it.get_id().clone()));
            }
        }
        (subject, claims, true)
    }

    fn apply(&mut self, project: &Project, setting: &Setting, is_wanted: impl Fn(&Arg) -> bool) {
        let mut arguments = self.command.get_arguments();
        let Some(argument) = arguments.find(|it| key(it) == setting.key && is_wanted(it)) else { return };
        let names = argument.get_value_names().unwrap_or_default();
        let is_path =
            argument.get_value_hint() == ValueHint::AnyPath || names.iter().any(|name| name == "FILE");
        let base = if is_path { &project.folder } else { Path::new("") };
        match &setting.value {
            Entry::Switch(switch) => self.switch(argument.get_id().as_str(), *switch),
            Entry::Texts(texts) => {
                self.set(argument.get_id().as_str(), texts.iter().map(|text| base.join(text)))
            }
        }
    }

    /// Unlike other lists, the variables of flags add to those of the project.
    fn add_variables(&mut self, project: &Project) {
        if !self.argument(VARIABLES).is_some_and(|argument| self.is_allowed(argument)) {
            return;
        }
        let program = self.argument("program").filter(|it| self.added.contains(it.get_id()));
        let names: Vec<&str> = self.variables().chain(program.map(|_| kite::PROGRAM)).collect();
        let missing = project.variables.iter().filter(|(name, _)| !names.contains(&name.as_str()));
        self.words.extend(missing.map(|(name, text)| format!("-c{name}={text}").into()));
    }

    fn switch(&mut self, id: &str, is_on: bool) {
        if let Some(argument) = self.settle(id).filter(|_| is_on) {
            self.added.push(argument.get_id().clone());
            self.words.push(format!("--{}", key(argument)).into());
        }
    }

    fn set(&mut self, id: &str, values: impl IntoIterator<Item = impl AsRef<OsStr>>) {
        let Some(argument) = self.settle(id) else { return };
        for value in values {
            self.added.push(argument.get_id().clone());
            match (argument.get_long(), argument.get_short()) {
                (Some(long), _) => self.words.push(flag(long, value.as_ref())),
                (None, Some(short)) => self.words.extend([format!("-{short}").into(), value.as_ref().into()]),
                (None, None) => self.words.push(value.as_ref().into()),
            }
        }
    }

    /// The argument, if the command has it and nothing has decided it yet.
    fn settle(&mut self, id: &str) -> Option<&'c Arg> {
        let argument =
            self.argument(id).filter(|argument| !self.is_given(id) && self.is_allowed(argument))?;
        self.settled.insert(argument.get_id().clone()).then_some(argument)
    }

    fn is_allowed(&self, argument: &Arg) -> bool {
        let is_present =
            |other: &&Arg| self.is_given(other.get_id().as_str()) || self.added.contains(other.get_id());
        !self.command.get_arguments().filter(is_present).any(|other| conflict(self.command, argument, other))
    }

    /// By a flag or by the environment.
    fn is_given(&self, id: &str) -> bool {
        self.given.value_source(id).is_some_and(|source| source != ValueSource::DefaultValue)
    }

    fn argument(&self, id: &str) -> Option<&'c Arg> {
        self.command.get_arguments().find(|argument| argument.get_id() == id)
    }

    fn variables(&self) -> impl Iterator<Item = &'c str> + use<'c> {
        let given = self.given.try_get_many::<(String, String)>(VARIABLES).ok().flatten();
        given.into_iter().flatten().map(|(name, _)| name.as_str())
    }

    fn values(&self, id: &str) -> impl Iterator<Item = &'c OsStr> + use<'c> {
        self.given.try_get_raw(id).ok().flatten().into_iter().flatten()
    }
}

/// One word, so that the value may start with a dash.
fn flag(long: &str, value: &OsStr) -> OsString {
    OsString::from_iter([OsStr::new("--"), long.as_ref(), "=".as_ref(), value])
}
