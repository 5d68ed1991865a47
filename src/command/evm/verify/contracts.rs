//! The options that check contracts themselves, with no tests, and that summarise their functions.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use kite::verify::{self, Bytes, Contract, Project, Section, Summary};
use kite::{Diagnostic, Report};

use crate::output;

const HEADING: &str = "Contracts without tests";

#[derive(Args)]
pub struct ContractArguments {
    /// Check that no assertion of this contract can fail, in place of the tests (repeatable)
    #[arg(long, value_name = "NAME", conflicts_with = "code", help_heading = HEADING)]
    pub contract: Vec<String>,

    /// Check the contract that this file of hexadecimal code deploys
    #[arg(long, value_name = "FILE", group = "code", requires = "abi", help_heading = HEADING)]
    init_code: Option<PathBuf>,

    /// Check this deployed code, whose storage may be anything
    #[arg(long, value_name = "FILE", group = "code", requires = "abi", help_heading = HEADING)]
    runtime_code: Option<PathBuf>,

    /// The JSON file that lists that code's functions
    #[arg(long, value_name = "FILE", requires = "code", conflicts_with_all = ["root", "standard_json"], help_heading = HEADING)]
    abi: Option<PathBuf>,

    /// What to deploy it with, encoded [default: any]
    #[arg(long, value_name = "HEX", conflicts_with = "runtime_code", help_heading = HEADING)]
    pub constructor_arguments: Option<Bytes>,

    /// Prove nothing, but print each function's paths: the condition, the writes to storage, and the result
    #[arg(long, conflicts_with_all = ["emit_tests", "save", "results", "ltl", "monitor"], help_heading = HEADING)]
    pub summary: bool,
}

impl ContractArguments {
    /// `None` unless code is given.
    pub fn project(&self) -> Option<Result<Project, Diagnostic>> {
        let sections = [(&self.init_code, Section::Init), (&self.runtime_code, Section::Runtime)];
        let (code, section) =
            sections.into_iter().find_map(|(code, section)| Some((code.as_ref()?, section)))?;
        Some(Project::bytecode(code, section, self.abi.as_ref()?))
    }

    /// Those to check in place of tests. A compiler's output that has no tests is checked as a whole.
    pub fn chosen<'p>(
        &self,
        project: &'p Project,
        is_foundry: bool,
    ) -> Result<Option<Vec<&'p Contract>>, Diagnostic> {
        if !self.contract.is_empty() {
            let deployable = |name: &String| match project.contract(name)? {
                contract if verify::has_code(contract) => Ok(contract),
                _ => Err(Diagnostic::error(format!("`{name}` has no code, being abstract or an interface"))),
            };
            return self.contract.iter().map(deployable).collect::<Result<_, _>>().map(Some);
        }
        let tests = verify::tests(project, None);
        let is_own = |contract: &&Contract| {
            let is_foreign = ["lib/", "node_modules/", "dependencies/", "test/", "script/"]
                .iter()
                .any(|it| contract.path.starts_with(it));
            !is_foreign && !contract.abi.is_empty() && !tests.iter().any(|test| test.contract == *contract)
        };
        Ok(match &self.abi {
            Some(_) => Some(project.contracts.iter().collect()),
            None if self.summary || (!is_foundry && tests.is_empty()) => {
                Some(project.contracts.iter().filter(is_own).collect())
            }
            None => None,
        })
    }
}

pub fn print(summaries: &[Summary], is_json: bool) -> Result<(), Report> {
    output::stream(|out| {
        summaries.iter().enumerate().try_for_each(|(index, summary)| match is_json {
            true => writeln!(out, "{}", serde_json::to_string(summary)?),
            false => write!(out, "{}{summary}", if index == 0 { "" } else { "\n" }),
        })
    })
}
