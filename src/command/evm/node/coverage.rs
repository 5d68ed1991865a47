//! `--coverage`: counts what clients run, and writes the reports when the node stops.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use clap::Args;
use kcore::Value;
use kite::coverage::{Coverage, Recording, Search};
use kite::{Diagnostic, Replacement, Report};
use kite_ethereum::Historian;
use kite_node::{Execution, Observer};

use crate::evm::sources::SourceArguments;
use crate::evm::verify::emit;
use crate::output;

const HEADING: &str = "Coverage";

#[derive(Args)]
pub struct CoverageFlags {
    /// When the node stops, write lcov.info and index.html to this folder
    #[arg(long, value_name = "FOLDER", help_heading = HEADING)]
    coverage: Option<PathBuf>,

    /// How long the prover may look for transactions that take missed branches
    #[arg(long, value_name = "SECONDS", default_value_t = 10, requires = "coverage", help_heading = HEADING)]
    coverage_search: u32,
}

pub type Shared = Arc<Mutex<Recording>>;

pub struct Counter {
    pub historian: Historian,
    pub recording: Shared,
}

impl Observer for Counter {
    fn event(&mut self, event: &Value) {
        self.historian.observe(event);
    }

    fn conclude(&mut self, execution: &Execution) {
        let history = self.historian.take();
        if super::is_counted(execution) {
            let mut recording = self.recording.lock().unwrap_or_else(PoisonError::into_inner);
            recording.add(&history, execution.transaction, [execution.before, execution.after]);
        }
    }
}

impl CoverageFlags {
    /// `None` if coverage is not asked for. The folder is tried now, so that a wrong one does not cost a run.
    pub fn begin(&self) -> Result<Option<Shared>, Diagnostic> {
        let Some(folder) = &self.coverage else { return Ok(None) };
        let unable = |error| Diagnostic::error(format!("cannot make `{}`: {error}", folder.display()));
        fs::create_dir_all(folder).map_err(unable)?;
        Replacement::begin(&folder.join("lcov.info")).map(|_| Some(Shared::default()))
    }

    pub fn write(
        &self,
        recording: &Shared,
        sources: &SourceArguments,
        search: &Search,
    ) -> Result<(), Report> {
        let Some(folder) = &self.coverage else { return Ok(()) };
        let (recording, project) =
            (recording.lock().unwrap_or_else(PoisonError::into_inner), sources.project_or_here()?);
        let mut coverage = Coverage::new(&project, recording.counts());
        let page = folder.join("index.html");
        Replacement::begin(&folder.join("lcov.info"))?.finish(|out| coverage.write_lcov(out))?;
        Replacement::begin(&page)?.finish(|out| coverage.write_html(out))?;
        let (lines, branches, opcodes) = (coverage.lines(), coverage.branches(), coverage.instructions());
        output::tell(|out| {
            writeln!(
                out,
                "covered {lines} lines, {branches} branches and {opcodes} opcodes: {}",
                page.display()
            )
        });
        if lines.run == 0 && coverage.strangers > 0 {
            let warning =
                Diagnostic::warning(format!("none of the code that ran is in {}", project.root.display()));
            output::diagnose(
                &warning.note("compile the project with the settings that the suite uses").into(),
            );
        }

        let time = Duration::from_secs(self.coverage_search.into());
        for (file, remark) in search.run(&project, &recording, &mut coverage, time)? {
            let path = folder.join("tests").join(&file.name);
            emit::save(&file, &path)?;
            output::tell(|out| writeln!(out, "{remark}: {}", path.display()));
        }
        Ok(Replacement::begin(&page)?.finish(|out| coverage.write_html(out))?)
    }
}
