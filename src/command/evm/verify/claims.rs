//! `kite evm verify --spec` with a Solidity file that has annotations, or with a workflow in JSON.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use kite::verify::Claims;
use kite::{Diagnostic, Report};
use kite_solidity::Solc;

use super::specification::Whole;
use super::{Arguments, GasArgument};

/// Whether a specification is about every sequence of calls.
pub fn has_claims(file: &Path) -> bool {
    file.extension().is_some_and(|it| it == "sol" || it == "json")
}

impl Arguments {
    pub(super) fn verify_claims(&self, file: &Path, start: Instant) -> Result<ExitCode, Report> {
        let mut claims = self.claims(file)?;
        self.keep_matching(&mut claims.chosen, |it| &it.name)?;
        let whole = Whole { total: claims.chosen.len(), fingerprint: claims.fingerprint(&claims.chosen) };
        claims.chosen = self.sharding.shard.select(claims.chosen).collect();
        let names: Vec<_> = claims.chosen.iter().map(|it| it.name.as_str()).collect();
        self.verify_shard(&claims.project, &whole, &names, start, |verification, progress, report| {
            verification.verify_claims(&claims, self.jobs(), progress, report)
        })
    }

    fn claims(&self, file: &Path) -> Result<Claims, Report> {
        let is_source = file.extension().is_some_and(|it| it == "sol");
        let refused = [
            (matches!(self.gas, GasArgument::Exact), "`--gas exact`"),
            (self.contracts.contract.len() > 1, "a second `--contract`"),
            (is_source && self.standard_json.is_some(), "`--standard-json`"),
        ];
        if let Some((_, flag)) = refused.iter().find(|(is_given, _)| *is_given) {
            return Err(Diagnostic::error(format!("{flag} cannot be used with {}", file.display())).into());
        }
        let contract = self.contracts.contract.first().map(String::as_str);
        let solc = self.specification.compiler(Solc::default());
        if is_source {
            return Claims::annotations(&solc, &self.root, file, contract);
        }
        let project = match self.specification.solc {
            Some(_) => solc.compile(&self.root, &[file.with_extension("sol")])?,
            None => self.project()?,
        };
        Claims::workflow(project, file, contract)
    }
}
