//! From the texts of a run's configuration variables to the arguments that make its first state.

use itertools::Itertools;
use kcore::{Diagnostic, FileId, OpenState, Sources, Theory, Value};

use super::Compiled;
use crate::lower::{self, MODE, PROGRAM, TEXT, Unknowns};

/// What the stream cells of a configuration are connected to.
#[derive(Clone, Copy, Debug)]
pub enum Io<'t> {
    /// The standard streams.
    Real,
    /// Nothing: this text is all the input, and output stays in its cell.
    Buffered(&'t str),
}

impl Compiled {
    /// The unevaluated arguments of the theory's initializer. `given` has the text of each configuration
    /// variable, by its name without the `$`.
    pub fn arguments(
        &self,
        sources: &Sources,
        given: &[(&str, FileId)],
        io: Io,
    ) -> Result<Vec<Value>, Vec<Diagnostic>> {
        self.values(sources, given, io, Unknowns::Refused, &|_| false)
    }

    /// Like [`Compiled::arguments`], but it leaves out the variables that are not given.
    pub fn given_arguments(
        &self,
        sources: &Sources,
        given: &[(&str, FileId)],
    ) -> Result<Vec<Value>, Vec<Diagnostic>> {
        let is_open = |name: &str| given.iter().all(|(other, _)| *other != name);
        self.values(sources, given, Io::Real, Unknowns::Refused, &is_open)
    }

    /// The unevaluated configuration in `file`, if that is the KAST JSON of a whole one.
    pub fn configuration(&self, sources: &Sources, file: FileId) -> Result<Option<Value>, Vec<Diagnostic>> {
        let Theory { signature, configuration, .. } = &*self.theory;
        let top = configuration.cells[configuration.top].symbol;
        let term = self
            .programs
            .kast_with(signature, sources, file, top)
            .transpose()
            .map_err(|error| vec![error])?;
        let whole = term.filter(|term| term.head() == top);
        let errors = self.obstacles.iter().chain(self.stream_faults.when_buffered()).cloned().collect_vec();
        if whole.is_some() && !errors.is_empty() { Err(errors) } else { Ok(whole) }
    }

    /// Gives the first state the values of the configuration variables that are not open.
    pub(super) fn complete(
        &mut self,
        sources: &Sources,
        given: &[(&str, FileId)],
        io: Io,
        is_open: impl Fn(&str) -> bool,
    ) -> Result<(), Vec<Diagnostic>> {
        let names = self.theory.configuration.variables.iter().map(|variable| variable.name.as_str());
        let values = self.values(sources, given, io, Unknowns::Allowed, &is_open)?;
        let values: Vec<_> = names.filter(|name| !is_open(name)).zip(values).collect();
        let signature = &self.theory.signature;
        let complete = |start: &mut OpenState| {
            lower::complete(start, &self.programs, signature, &values)?;
            self.query.iter_mut().try_for_each(|query| lower::share(query, start, signature))
        };
        self.start.iter_mut().try_for_each(complete).map_err(|error| vec![error])
    }

    fn values(
        &self,
        sources: &Sources,
        given: &[(&str, FileId)],
        io: Io,
        unknowns: Unknowns,
        is_open: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Value>, Vec<Diagnostic>> {
        let Theory { signature, configuration, .. } = &*self.theory;
        let mut errors = self.obstacles.clone();
        let declared = |name: &str| configuration.variables.iter().any(|variable| variable.name == name);
        for (name, _) in given.iter().filter(|(name, _)| !declared(name) && ![MODE, TEXT].contains(name)) {
            let known =
                configuration.variables.iter().map(|variable| format!("`${}`", variable.name)).join(", ");
            let note =
                if known.is_empty() { "it has no variables".into() } else { format!("it has {known}") };
            errors.push(Diagnostic::error(format!("the configuration has no variable `${name}`")).note(note));
        }
        let mode = given.iter().rfind(|(name, _)| *name == MODE);
        let is_real = mode.map_or(matches!(io, Io::Real), |&(_, file)| &*sources[file].text != "off");
        errors.extend(
            if is_real { self.stream_faults.when_real() } else { self.stream_faults.when_buffered() }
                .cloned(),
        );
        let mut arguments = Vec::new();
        for name in configuration
            .variables
            .iter()
            .map(|variable| variable.name.as_str())
            .filter(|name| !is_open(name))
        {
            let file = given.iter().rfind(|(other, _)| *other == name).map(|&(_, file)| file);
            match (
                file.and_then(|file| self.programs.argument(signature, sources, name, file, unknowns)),
                name,
                io,
            ) {
                (Some(Ok(value)), ..) => arguments.push(value),
                (Some(Err(error)), ..) => errors.push(error),
                (None, MODE | TEXT, _) if let Some(file) = file => {
                    arguments.push(Value::string(&sources[file].text))
                }
                (None, MODE, Io::Real) => arguments.push(Value::string("on")),
                (None, MODE, Io::Buffered(_)) => arguments.push(Value::string("off")),
                (None, TEXT, Io::Real) => arguments.push(Value::string("")),
                (None, TEXT, Io::Buffered(text)) => arguments.push(Value::string(text)),
                (None, ..) => errors.push(missing(name)),
            }
        }
        if errors.is_empty() { Ok(arguments) } else { Err(errors) }
    }
}

fn missing(name: &str) -> Diagnostic {
    let advice = match name {
        PROGRAM => "name the file that holds the program".to_owned(),
        _ => format!("give it one with `-c {name}=...`"),
    };
    Diagnostic::error(format!("the configuration needs a value for `${name}`")).note(advice)
}
