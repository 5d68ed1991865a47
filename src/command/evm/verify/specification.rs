//! `kite evm verify --spec`: the flags that say what to verify, and of which contracts.

use std::path::{Path, PathBuf};

use clap::Args;
use kite::verify::{Configuration, Project, Specification};
use kite::{Diagnostic, Report};

use super::{Arguments, GasArgument};

const HEADING: &str = "Specifications";

#[derive(Args)]
pub struct SpecificationArguments {
    /// Verify a CVL .spec file of the contract that --contract names, or a Certora .conf file, in place of the tests
    #[arg(long, value_name = "FILE", conflicts_with_all = ["emit_tests", "ltl", "summary", "code", "constructor_arguments", "save", "shard", "results"], help_heading = HEADING)]
    pub spec: Option<PathBuf>,

    /// The compiler for a .conf file [default: the one that it names, or `solc`]
    #[arg(long, value_name = "PROGRAM", requires = "spec", help_heading = HEADING)]
    pub solc: Option<PathBuf>,

    /// Only check the specification, and list its properties
    #[arg(long, requires = "spec", help_heading = HEADING)]
    pub list: bool,
}

impl Arguments {
    /// With only the properties that match. There is one at least.
    pub(super) fn specification(&self, file: &Path) -> Result<(Project, Specification), Report> {
        if matches!(self.gas, GasArgument::Exact) {
            return Err(Diagnostic::error("`--gas exact` is not supported with a specification").into());
        }
        let (project, configuration) =
            match (file.extension().and_then(|it| it.to_str()), &self.contracts.contract[..]) {
                (Some("conf"), []) => {
                    let mut configuration = Configuration::read(file, &self.root)?;
                    configuration.solc.program =
                        self.specification.solc.clone().unwrap_or(configuration.solc.program);
                    (configuration.solc.compile(&self.root, &configuration.files)?, configuration)
                }
                (Some("spec"), contracts @ [_, ..]) => {
                    let (specification, contracts) = (file.to_owned(), contracts.to_vec());
                    (self.project()?, Configuration { specification, contracts, ..Configuration::default() })
                }
                _ => {
                    return Err(Diagnostic::error(
                        "give a .spec file with `--contract NAME`, or a .conf file without",
                    )
                    .into());
                }
            };
        let mut specification = Specification::read(&project, &configuration)?;
        let Some(first) = specification.properties.first().map(|it| it.name.clone()) else {
            return Err(Diagnostic::error(format!("{} has no rule to verify", file.display())).into());
        };
        specification
            .properties
            .retain(|it| self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(&it.name)));
        if specification.properties.is_empty() {
            let note = format!("the pattern is tried on names such as `{first}`");
            return Err(Diagnostic::error("no property matches the pattern").note(note).into());
        }
        Ok((project, specification))
    }
}
