//! Verifies the tests of a Solidity project: loads the EVM for proofs and for replays, and shares out the tests.

mod claims;
mod debug;
mod saved;
mod specification;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use kcore::{Diagnostic, Sources};
pub use kite_solidity::{Contract, Project, Section, Solc};
use kite_symbolic::proof::{Counts, Observer};
use kite_symbolic::rewrite::Rules;
use kite_verify::{Annotations, Memory, Replayer, Verifier};
pub use kite_verify::{
    Assumption, Bytes, Finding, Gas, Kind, Settings, Summary, Test, TestFile, Verdict, assertions, has_code,
    tests,
};

pub use self::claims::Claims;
pub use self::debug::Subject;
pub use self::specification::{Configuration, Property, Scope, Specification};
use crate::prove::Folder;
use crate::watcher::{Follower, Watcher};
use crate::{Backend, Cache, Definition, Options, Report, workers};

/// A definition of the EVM, with what tests need laid over it.
pub struct Verification {
    symbolic: Definition,
    symbolic_options: Options,
    settings: Settings,
    saved: Option<Folder>,
    /// What to load for compiled code, which is done once a test seems to fail.
    concrete: (PathBuf, Options, Cache),
    replayer: OnceLock<Result<Replayer, Diagnostic>>,
}

impl Verification {
    /// `definition` is [`EVM`](crate::EVM), or an edited or extended copy.
    pub fn load(
        definition: &Path,
        options: &Options,
        settings: Settings,
        cache: Cache,
    ) -> Result<Verification, Report> {
        let with = |backend, modules: &[&str]| {
            let monitors =
                modules.iter().map(|&module| module.to_owned()).chain(options.monitors.clone()).collect();
            Options { backend, monitors, ..options.clone() }
        };
        let symbolic_options = with(Backend::Symbolic, &settings.gas.modules());
        let symbolic = Definition::load(definition, &symbolic_options, cache.clone())?;
        let concrete = (definition.to_owned(), with(Backend::Concrete, &Replayer::MODULES), cache);
        Ok(Verification {
            symbolic,
            symbolic_options,
            settings,
            saved: None,
            concrete,
            replayer: OnceLock::new(),
        })
    }

    /// Keeps proofs in this folder, and skips the tests whose proofs are there.
    pub fn saving_in(self, folder: &Path) -> Result<Verification, Report> {
        Ok(Verification { saved: Some(Folder::open(folder)?), ..self })
    }

    /// About saved proofs that could not be read or written.
    pub fn into_warnings(self) -> Vec<Diagnostic> {
        self.saved.map(Folder::into_warnings).unwrap_or_default()
    }

    /// A hash of all that the verdicts of these tests rest on.
    pub fn sources(&self, project: &Project, tests: &[Test]) -> Result<String, Report> {
        Ok(self.sources_of(project, &saved::identify(tests))?)
    }

    /// The paths of the functions that some [`assertions`] are about.
    pub fn summarise(
        &self,
        project: &Project,
        tests: &[Test],
        jobs: NonZeroUsize,
        watcher: &dyn Watcher,
    ) -> Result<Vec<Summary>, Report> {
        let (rules, replayer) = (self.rules()?, || self.replayer());
        let verifier = self.verifier(&rules, project, &replayer)?;
        watcher.planned(tests.len());
        let summaries = workers::map_with(tests, jobs, |memory, test| {
            let mut follower = Follower { name: &test.name, watcher, recorder: None };
            let summary = verifier.summarise(memory, test, &mut follower);
            watcher.finished(&test.name);
            summary
        })?;
        Ok(summaries.into_iter().flatten().collect())
    }

    /// Tells `report` of each finding as soon as those before it are there too, and returns them all.
    pub fn verify(
        &self,
        project: &Project,
        tests: &[Test],
        jobs: NonZeroUsize,
        watcher: &dyn Watcher,
        report: impl FnMut(&Finding) + Send,
    ) -> Result<Vec<Finding>, Report> {
        let (rules, replayer) = (self.rules()?, || self.replayer());
        let mut sources = Sources::default();
        let annotations = Annotations::read(project, tests, &mut sources)
            .map_err(|diagnostics| Report { diagnostics, sources })?;
        let verifier = self.verifier(&rules, project, &replayer)?.with_annotations(annotations);
        // Runs along paths are not saved.
        let saved = self.saved_for(project)?.filter(|_| !self.settings.samples_paths);
        let named: Vec<_> = tests.iter().map(|test| (test.name.as_str(), test)).collect();
        Self::in_order(&named, jobs, watcher, report, |memory, test, observer| {
            let identity = || saved::identify(std::slice::from_ref(test));
            saved::recall_or(saved, &test.name, identity, || verifier.verify(memory, test, observer))
        })
    }

    fn rules(&self) -> Result<Rules<'_>, Report> {
        Rules::new(self.symbolic.theory()).map_err(|error| self.symbolic.report(error))
    }

    fn verifier<'a>(
        &'a self,
        rules: &'a Rules<'a>,
        project: &'a Project,
        replayer: &'a (dyn Fn() -> Result<&'a Replayer, Diagnostic> + Sync),
    ) -> Result<Verifier<'a>, Report> {
        Verifier::new(rules, project, &self.settings, replayer).map_err(|error| self.symbolic.report(error))
    }

    /// Shares out tests or properties, each with its name.
    fn in_order<T: Sync>(
        tasks: &[(&str, &T)],
        jobs: NonZeroUsize,
        watcher: &dyn Watcher,
        report: impl FnMut(&Finding) + Send,
        verify: impl Fn(&mut Memory, &T, &mut dyn Observer) -> Finding + Sync,
    ) -> Result<Vec<Finding>, Report> {
        watcher.planned(tasks.len());
        let queue = Mutex::new((0, BTreeMap::new(), report));
        let numbered: Vec<_> = tasks.iter().enumerate().collect();
        Ok(workers::map_with(&numbered, jobs, |memory, &(number, &(name, task))| {
            watcher.advanced(name, &Counts::default());
            let finding = verify(memory, task, &mut Follower { name, watcher, recorder: None });
            watcher.finished(name);
            let (next, waiting, report) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
            waiting.insert(number, finding.clone());
            while let Some(finding) = waiting.remove(next) {
                report(&finding);
                *next += 1;
            }
            finding
        })?)
    }

    fn replayer(&self) -> Result<&Replayer, Diagnostic> {
        let (path, options, cache) = &self.concrete;
        let load = || {
            let definition = Definition::load(path, options, cache.clone())
                .map_err(|report| Diagnostic::error(report.to_string()))?;
            Replayer::new(definition.interpreter().clone())?.checking(self.settings.formula.as_deref())
        };
        self.replayer.get_or_init(load).as_ref().map_err(Clone::clone)
    }
}
