//! The arguments that give a configuration's variables their values.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use kcore::Diagnostic;
use kite_frontend::{MODE, PROGRAM, TEXT};
use kite_run::{Report, Source};

#[derive(Args)]
pub struct InputArguments {
    /// The file that holds $PGM, as text or KAST JSON, or `-` for standard input
    program: Option<PathBuf>,

    /// The text of the configuration variable $VAR (repeatable)
    #[arg(short = 'c', value_name = "VAR=TEXT", value_parser = binding)]
    variables: Vec<(String, String)>,
}

pub fn binding(argument: &str) -> Result<(String, String), &'static str> {
    let (name, text) = argument.split_once('=').ok_or("expected a name, `=` and a value, as in N=10")?;
    Ok((name.trim_start_matches('$').to_owned(), text.to_owned()))
}

impl InputArguments {
    pub fn reads_standard_input(&self) -> bool {
        self.program.as_ref().is_some_and(|path| path.as_os_str() == "-")
    }

    pub fn variables(&self) -> Result<Vec<(&str, Source)>, Report> {
        let mut variables = Vec::new();
        if let Some(path) = &self.program {
            variables.push((PROGRAM, read_program(path)?));
        }
        add_bindings(&mut variables, &self.variables)?;
        Ok(variables)
    }
}

pub fn add_bindings<'b>(
    variables: &mut Vec<(&'b str, Source)>,
    bindings: &'b [(String, String)],
) -> Result<(), Report> {
    for (name, text) in bindings {
        if variables.iter().any(|(other, _)| other == name) {
            return Err(Diagnostic::error(format!("`${name}` is given twice")).into());
        }
        variables.push((name, Source::new(format!("<{name}>"), text)));
    }
    Ok(())
}

/// `-` is standard input.
pub fn read_program(path: &Path) -> Result<Source, Report> {
    if path == Path::new("-") { Source::read("<stdin>", io::stdin()) } else { Source::open(path) }
}

/// All of standard input, unless it is a terminal.
pub fn standard_input() -> Result<Source, Report> {
    if io::stdin().is_terminal() {
        Ok(Source::new("<stdin>", ""))
    } else {
        Source::read("<stdin>", io::stdin())
    }
}

/// Puts first the variables that keep input and output in their cells.
pub fn buffer(variables: &mut Vec<(&str, Source)>, input: Source) {
    variables.splice(..0, [(MODE, Source::new("--io", "off")), (TEXT, input)]);
}
