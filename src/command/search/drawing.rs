//! Writes the graph of a search to a file. Graphviz lays out the pictures.

use std::collections::HashMap;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use kite::search::{Counts, Graph, MOST_DRAWN};
use kite::{Definition, Diagnostic, Replacement, Report};

use crate::output;

#[derive(Clone)]
pub struct Drawing {
    path: PathBuf,
    /// As Graphviz names it. There is none for its own language.
    picture: Option<&'static str>,
}

impl Drawing {
    pub fn new(path: &str) -> Result<Drawing, &'static str> {
        let extension =
            Path::new(path).extension().map(|extension| extension.to_ascii_lowercase()).unwrap_or_default();
        let picture = ["svg", "pdf", "png"].into_iter().find(|format| extension == *format);
        if picture.is_none() && extension != "dot" && extension != "gv" {
            return Err("expected a name that ends in .dot, .gv, .svg, .pdf or .png");
        }
        Ok(Drawing { path: path.into(), picture })
    }

    pub fn write(&self, definition: &Definition, graph: &Graph, counts: Counts) -> Result<(), Report> {
        if counts.states > MOST_DRAWN {
            output::diagnose(
                &Diagnostic::warning(format!("the graph shows only the nearest {MOST_DRAWN} states")).into(),
            );
        }
        let name = |rule| {
            let sentence = definition.sentence(rule);
            let file = Path::new(&sentence.place.file).file_name().unwrap_or_default().to_string_lossy();
            sentence.label.clone().unwrap_or_else(|| format!("{file}:{}", sentence.place.line))
        };
        let mut names = HashMap::new();
        let dot = graph.dot(|rule| names.entry(rule).or_insert_with(|| name(rule)).clone());
        let bytes = match self.picture {
            Some(format) => lay_out(&dot, format).map_err(|error| {
                Diagnostic::error(format!("cannot draw the graph with Graphviz's `dot`: {error}"))
                    .note("install Graphviz, or name a `.dot` file")
            })?,
            None => dot.into_bytes(),
        };
        Ok(Replacement::begin(&self.path)?.finish(|out| out.write_all(&bytes))?)
    }
}

fn lay_out(dot: &str, format: &str) -> io::Result<Vec<u8>> {
    let mut input = tempfile::tempfile()?;
    input.write_all(dot.as_bytes())?;
    input.rewind()?;
    let drawn =
        Command::new("dot").arg(format!("-T{format}")).stdin(input).stderr(Stdio::inherit()).output()?;
    if drawn.status.success() { Ok(drawn.stdout) } else { Err(io::Error::other(drawn.status.to_string())) }
}
