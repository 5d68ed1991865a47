//! `kite evm verify --spec`: the flags that say what to verify, and of which contracts.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::Args;
use kite::verify::{Configuration, Finding, Project, Solc, Specification, TestFile, Verification};
use kite::{Diagnostic, Report};

use super::{Arguments, GasArgument, reporting, status};
use crate::output;
use crate::progress::Progress;

pub(super) const HEADING: &str = "Specifications";

#[derive(Args)]
pub struct SpecificationArguments {
    /// Verify a specification in place of the tests: CVL's .spec with --contract, Certora's .conf, .act, an annotated .sol, or a workflow's .json
    #[arg(long, value_name = "FILE", conflicts_with_all = ["all_paths", "ltl", "monitor", "summary", "code", "constructor_arguments"], help_heading = HEADING)]
    pub spec: Option<PathBuf>,

    /// The compiler for a specification outside a project [default: the one that a .conf file names, or `solc`]
    #[arg(long, value_name = "PROGRAM", requires = "spec", help_heading = HEADING)]
    pub solc: Option<PathBuf>,

    /// Only check the specification, and list its properties
    #[arg(long, requires = "spec", help_heading = HEADING)]
    list: bool,
}

impl SpecificationArguments {
    /// `usual`, with any program that `--solc` names.
    pub fn compiler(&self, usual: Solc) -> Solc {
        Solc { program: self.solc.clone().unwrap_or(usual.program), ..usual }
    }
}

/// The properties that all the shards share out.
pub struct Whole {
    pub total: usize,
    pub fingerprint: String,
}

impl Arguments {
    pub(super) fn verify_specification(&self, file: &Path, start: Instant) -> Result<ExitCode, Report> {
        let (project, mut specification) = self.specification(file)?;
        let whole = Whole { total: specification.properties.len(), fingerprint: specification.fingerprint() };
        specification.properties = self.sharding.shard.select(specification.properties).collect();
        let names: Vec<_> = specification.properties.iter().map(|it| it.name.as_str()).collect();
        self.verify_shard(&project, &whole, &names, start, |verification, progress, report| {
            verification.verify_properties(&project, &specification, self.jobs(), progress, report)
        })
    }

    /// Lists the properties of this shard, or else has them verified, and writes all that is asked for.
    pub(super) fn verify_shard(
        &self,
        project: &Project,
        whole: &Whole,
        names: &[&str],
        start: Instant,
        verify: impl FnOnce(
            &Verification,
            &Progress,
            &mut (dyn FnMut(&Finding) + Send),
        ) -> Result<Vec<Finding>, Report>,
    ) -> Result<ExitCode, Report> {
        if self.specification.list {
            output::print(|out| names.iter().try_for_each(|name| writeln!(out, "{name}")))?;
            return Ok(ExitCode::SUCCESS);
        }
        let (results, progress, verification) = (self.sharding.reserve()?, self.progress()?, self.load()?);
        let findings =
            reporting(self, start, progress, |progress, report| verify(&verification, progress, report))?;
        if let Some(file) = results {
            let sources = verification.sources_of(project, &whole.fingerprint)?;
            self.results(&findings, sources, whole.total, start)?.save(file)?;
        }
        verification.into_warnings().into_iter().for_each(|warning| output::diagnose(&warning.into()));
        self.emit
            .write(project, findings.iter().filter_map(|finding| TestFile::of_property(project, finding)))?;
        Ok(status(&findings))
    }

    /// With only the properties that match. There is one at least.
    fn specification(&self, file: &Path) -> Result<(Project, Specification), Report> {
        let is_act = file.extension().is_some_and(|it| it == "act") && self.contracts.contract.is_empty();
        let (project, mut specification) = if is_act { self.behaviours(file)? } else { self.rules(file)? };
        if specification.properties.is_empty() {
            return Err(Diagnostic::error(format!("{} has no rule to verify", file.display())).into());
        }
        self.keep_matching(&mut specification.properties, |it| &it.name)?;
        Ok((project, specification))
    }

    /// Keeps the properties that `--match` asks for. There must be one to start with, and one must be left.
    pub(super) fn keep_matching<P>(
        &self,
        properties: &mut Vec<P>,
        name: impl Fn(&P) -> &str,
    ) -> Result<(), Diagnostic> {
        let note = format!("the pattern is tried on names such as `{}`", name(&properties[0]));
        properties.retain(|it| self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(name(it))));
        if properties.is_empty() {
            return Err(Diagnostic::error("no property matches the pattern").note(note));
        }
        Ok(())
    }

    fn rules(&self, file: &Path) -> Result<(Project, Specification), Report> {
        if matches!(self.gas, GasArgument::Exact) || self.behaviours.are_given() {
            return Err(Diagnostic::error(
                "`--gas exact`, `--source` and `--without-code` are only for a specification in act",
            )
            .into());
        }
        let (project, configuration) =
            match (file.extension().and_then(|it| it.to_str()), &self.contracts.contract[..]) {
                (Some("conf"), []) => {
                    let mut configuration = Configuration::read(file, &self.root)?;
                    configuration.solc = self.specification.compiler(configuration.solc);
                    let mut project = configuration.solc.compile(&self.root, &configuration.files)?;
                    (project.root, project.tests) = (self.root.clone(), self.root.join("test"));
                    (project, configuration)
                }
                (Some("spec"), contracts @ [_, ..]) => {
                    let (specification, contracts) = (file.to_owned(), contracts.to_vec());
                    (self.project()?, Configuration { specification, contracts, ..Configuration::default() })
                }
                _ => {
                    return Err(Diagnostic::error(
                        "give a .spec file with `--contract NAME`, or a .conf or .act file without",
                    )
                    .note("`--spec` also takes an annotated .sol file, or a workflow's .json file")
                    .into());
                }
            };
        let specification = Specification::read(&project, &configuration)?;
        Ok((project, specification))
    }
}
