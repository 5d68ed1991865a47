//! Reads annotations or a workflow, whose claims are about every sequence of calls, and verifies them.

use std::num::NonZeroUsize;
use std::path::Path;

use kcore::{Diagnostic, Sources};
use kite_solidity::{Project, Solc};
use kite_specs::form::{Claim, Monitor, Scene};
use kite_specs::{verisol, workflow};
use kite_verify::{Finding, Monitored};

use super::{Verification, saved};
use crate::Report;
use crate::prove::Watcher;

/// What is claimed of one contract, from its deployment on.
pub struct Claims {
    /// Those to verify, in the order of the source.
    pub chosen: Vec<Claim>,
    /// The contracts, as they were compiled for the proofs.
    pub project: Project,
    contract: String,
    monitors: [Monitor; 2],
    sources: Sources,
}

impl Claims {
    /// Those of the annotations in a Solidity file, which `solc` compiles. Imports are looked for in `root`.
    pub fn annotations(
        solc: &Solc,
        root: &Path,
        file: &Path,
        contract: Option<&str>,
    ) -> Result<Claims, Report> {
        Claims::read(|sources| verisol::read(solc, (root, file), contract, sources))
    }

    /// Those of a workflow in JSON. Its contract has the workflow's name, unless it is given one.
    pub fn workflow(project: Project, file: &Path, contract: Option<&str>) -> Result<Claims, Report> {
        Claims::read(|sources| {
            let workflow = workflow::Specification::read(file, contract, sources)?;
            let monitors = workflow.monitors(&Scene::new(&project, std::slice::from_ref(&workflow.name))?)?;
            Ok((project, workflow.name, monitors))
        })
    }

    /// A hash of these among them, with the monitors that they are about.
    pub fn fingerprint(&self, claims: &[Claim]) -> String {
        let names: Vec<_> = claims.iter().map(|it| &it.name).collect();
        saved::fingerprint([(&self.contract, &self.monitors, names)])
    }

    fn read(
        read: impl FnOnce(&mut Sources) -> Result<(Project, String, [Monitor; 2]), Diagnostic>,
    ) -> Result<Claims, Report> {
        let mut sources = Sources::default();
        match read(&mut sources) {
            Ok((project, contract, monitors)) => {
                Ok(Claims { chosen: monitors[0].claims.clone(), project, contract, monitors, sources })
            }
            Err(error) => Err(Report { diagnostics: vec![error], sources }),
        }
    }
}

impl Verification {
    /// As [`verify`](Verification::verify) does for tests. The definition must have the
    /// [`MONITOR_MODULE`](kite_verify::MONITOR_MODULE) among its monitors.
    pub fn verify_claims(
        &self,
        claims: &Claims,
        jobs: NonZeroUsize,
        watcher: &dyn Watcher,
        report: impl FnMut(&Finding) + Send,
    ) -> Result<Vec<Finding>, Report> {
        let (rules, replayer) = (self.rules()?, || self.replayer());
        let verifier = self.verifier(&rules, &claims.project, &replayer)?;
        let subject =
            Monitored::new(claims.project.contract(&claims.contract)?, &claims.monitors, &claims.sources);
        let named: Vec<_> = claims.chosen.iter().map(|it| (it.name.as_str(), it)).collect();
        let saved = self.saved_for(&claims.project)?;
        Self::in_order(&named, jobs, watcher, report, |_, claim, observer| {
            let fingerprint = || claims.fingerprint(std::slice::from_ref(claim));
            saved::recall_or(saved, &claim.name, fingerprint, || {
                verifier.verify_claim(&subject, claim, observer)
            })
        })
    }
}
