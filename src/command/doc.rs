//! `kite doc`: writes a definition as a specification, or serves it and follows its edits.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, SystemTime};

use clap::{Args, ValueEnum};
use kite::doc::{self, Files, Server, Subject};
use kite::{Diagnostic, Report};

use crate::definition::DefinitionArguments;
use crate::output;

const EXAMPLES: &str = "\
Examples:
  kite doc imp.md --out site
  kite doc imp.md --serve
  kite doc evm --out paper --format pdf
  kite doc builtin --out reference        The standard modules
  kite doc imp.md --out site --spec sum-spec.k --proofs saved

The exit status is 0, or 2 after an error, such as an example with the wrong result.";

const EVIDENCE: &str = "Claims and coverage";

/// How often `--serve` looks at the files.
const PERIOD: Duration = Duration::from_millis(200);

/// Write a definition as a readable specification
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The folder to write in; only files that `kite doc` wrote are replaced
    #[arg(long, short, value_name = "FOLDER", required_unless_present = "serve")]
    out: Option<PathBuf>,

    /// What to write
    #[arg(long, default_value = "html")]
    format: Format,

    /// Serve the site on loopback, and rebuild it whenever a file is saved
    #[arg(long)]
    serve: bool,

    /// The port to serve on, or 0 for any that is free
    #[arg(long, default_value_t = 8400, requires = "serve")]
    port: u16,

    /// Fail on a warning, such as a broken link
    #[arg(long)]
    strict: bool,

    /// Also show the claims of this file (repeatable)
    #[arg(long = "spec", value_name = "FILE", help_heading = EVIDENCE)]
    specifications: Vec<PathBuf>,

    /// The module that holds the claims [default: FOO-SPEC, for foo-spec.k]
    #[arg(long, value_name = "MODULE", requires = "specifications", help_heading = EVIDENCE)]
    spec_module: Option<String>,

    /// Show which claims are proved in this folder, from `kite prove --save`
    #[arg(long, value_name = "FOLDER", requires = "specifications", help_heading = EVIDENCE)]
    proofs: Option<PathBuf>,

    /// Show how often each rule was reached, from this lcov file
    #[arg(long, value_name = "FILE", help_heading = EVIDENCE)]
    coverage: Option<PathBuf>,

    #[command(flatten)]
    definition: DefinitionArguments,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// A static site
    Html,
    /// Pages for GitHub
    Markdown,
    /// One file, set by the `typst` program
    Pdf,
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    if arguments.serve {
        return serve(&arguments);
    }
    arguments.build(&mut Vec::new()).map(|_| ExitCode::SUCCESS)
}

/// It ends only when the process is stopped.
fn serve(arguments: &Arguments) -> Result<ExitCode, Report> {
    if arguments.format != Format::Html {
        return Err(Diagnostic::error("`--serve` serves a site, so its format must be `html`").into());
    }
    let server = Server::start(arguments.port).map_err(|error| {
        Diagnostic::error(format!("cannot serve on port {}: {error}", arguments.port))
            .note("choose another with `--port`")
    })?;
    let mut address = Some(server.address());
    loop {
        let (started, mut inputs) = (SystemTime::now(), Vec::new());
        let outcome = match arguments.build(&mut inputs) {
            Ok(files) => {
                server.publish(files);
                "rebuilt"
            }
            Err(errors) => {
                output::diagnose(&errors);
                server.fail(errors.to_string());
                "not rebuilt"
            }
        };
        let seen = stamps(&inputs);
        output::print(|out| match address.take() {
            Some(address) => writeln!(out, "serving http://{address}/"),
            None => writeln!(out, "{outcome}"),
        })?;
        // A file that was saved during the build may have been read before that. Its clock is a coarse one.
        let during = started - Duration::from_millis(10)..SystemTime::now();
        let is_overtaken = seen.iter().flatten().any(|(modified, _)| during.contains(modified));
        while !is_overtaken && stamps(&inputs) == seen {
            thread::sleep(PERIOD);
        }
    }
}

fn stamps(paths: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    let stamp =
        |path: &Path| fs::metadata(path).ok().and_then(|file| Some((file.modified().ok()?, file.len())));
    paths.iter().map(|path| stamp(path)).collect()
}

impl Arguments {
    fn build(&self, inputs: &mut Vec<PathBuf>) -> Result<Files, Report> {
        let subject = Subject {
            definition: self.definition.definition.clone(),
            options: self.definition.options(),
            specifications: self.specifications.clone(),
            spec_module: self.spec_module.clone(),
            proofs: self.proofs.clone(),
            coverage: self.coverage.clone(),
        };
        let (document, mut warnings) = subject.document(inputs)?;
        if self.strict && !warnings.diagnostics.is_empty() {
            warnings.diagnostics.push(Diagnostic::error("`--strict` allows no warnings"));
            return Err(warnings);
        }
        output::diagnose(&warnings);
        let format = match self.format {
            Format::Html => doc::Format::Html,
            Format::Markdown => doc::Format::Markdown,
            Format::Pdf => doc::Format::Pdf,
        };
        let files = document.render(format)?;
        if let Some(folder) = &self.out {
            doc::save(folder, format, &files)?;
            output::print(|out| writeln!(out, "wrote {}", folder.join(format.entry()).display()))?;
        }
        Ok(files)
    }
}
