//! A compiled definition as a reader of programs and a printer of values.

use std::io::{self, Write};

use kcore::print::{Format, Printer};
use kcore::{Diagnostic, FileId, Sources, Value};
use kite_frontend::{Compiled, Expansion, Io, MODE, TEXT};
use kite_runtime::{Machine, Start};

use crate::{Report, Source};

#[derive(Clone, Copy)]
pub struct Language<'l> {
    pub compiled: &'l Compiled,
    /// The files that it was compiled from.
    pub sources: &'l Sources,
}

impl<'l> Language<'l> {
    /// Parses a term of the named sort, or else of the sort of `$PGM`.
    pub fn parse(self, program: Source, sort: Option<&str>, expansion: Expansion) -> Result<Value, Report> {
        let Compiled { programs, theory, .. } = self.compiled;
        self.read([("", program)], |sources, given| {
            programs
                .parse(&theory.signature, sources, given[0].1, sort, expansion)
                .map_err(|error| vec![error])
        })
    }

    /// What a run starts from, given the text of each configuration variable.
    pub fn origin<'n>(self, variables: impl IntoIterator<Item = (&'n str, Source)>) -> Result<Start, Report> {
        let variables: Vec<_> = variables.into_iter().collect();
        Ok(match self.whole_configuration(&variables)? {
            Some(whole) => Start::Configuration(whole),
            None => Start::Arguments(self.arguments(variables, Io::Real)?),
        })
    }

    /// The unevaluated value of each configuration variable.
    pub fn arguments<'n>(
        self,
        variables: impl IntoIterator<Item = (&'n str, Source)>,
        io: Io,
    ) -> Result<Vec<Value>, Report> {
        self.read(variables, |sources, given| self.compiled.arguments(sources, given, io))
    }

    /// Finds what is wrong with these texts, though other variables have none yet.
    pub fn check(self, variables: &[(&str, Source)]) -> Result<(), Report> {
        if self.whole_configuration(variables)?.is_none() {
            self.read(variables.iter().cloned(), |sources, given| {
                self.compiled.given_arguments(sources, given)
            })?;
        }
        Ok(())
    }

    /// What the only text holds, those for streams aside, if it is the KAST JSON of a whole configuration.
    pub fn whole_configuration(self, variables: &[(&str, Source)]) -> Result<Option<Value>, Report> {
        let texts = variables.iter().filter(|(name, _)| ![MODE, TEXT].contains(name));
        let [only] = texts.collect::<Vec<_>>()[..] else { return Ok(None) };
        self.read([only.clone()], |sources, given| self.compiled.configuration(sources, given[0].1))
    }

    /// Has `parse` read the texts, as files that follow those of the definition.
    fn read<'n, T>(
        self,
        texts: impl IntoIterator<Item = (&'n str, Source)>,
        parse: impl FnOnce(&Sources, &[(&str, FileId)]) -> Result<T, Vec<Diagnostic>>,
    ) -> Result<T, Report> {
        let mut sources = self.sources.clone();
        let given: Vec<_> = texts.into_iter().map(|(name, text)| (name, sources.push(text.into()))).collect();
        parse(&sources, &given).map_err(|diagnostics| Report { diagnostics, sources })
    }

    /// Writes a value, and ends the line.
    pub fn write(self, value: &Value, format: Format, out: &mut impl Write) -> io::Result<()> {
        self.printer().write(&self.as_shown(value, format), format, out)
    }

    pub fn printer(self) -> Printer<'l> {
        let theory = &self.compiled.theory;
        Printer::new(&theory.signature).hiding_generated_cells(&theory.configuration)
    }

    /// With its aliases folded, if the format has them.
    pub fn as_shown(self, value: &Value, format: Format) -> Value {
        match format {
            Format::Pretty => {
                self.compiled.programs.fold_aliases(&self.compiled.theory.signature, value.clone())
            }
            Format::Kast | Format::Json | Format::Kore => value.clone(),
        }
    }

    /// A diagnostic about the definition, with the source that it points into.
    pub fn report(self, diagnostic: Diagnostic) -> Report {
        Report { diagnostics: vec![diagnostic], sources: self.sources.clone() }
    }
}

/// Sends on what the program has written, even if its run ended in an error, which then comes first.
pub fn flush<T>(machine: &mut Machine, outcome: Result<T, Report>) -> Result<T, Report> {
    let flushed = machine.world().flush();
    let outcome = outcome?;
    flushed.map_err(|error| Diagnostic::error(format!("cannot write the program's output: {error}")))?;
    Ok(outcome)
}
