//! Reads a specification with the contracts that it is about, and verifies its properties.

use std::num::NonZeroUsize;
use std::path::Path;

use kcore::{Diagnostic, Sources};
use kite_solidity::Project;
pub use kite_specs::act::Scope;
pub use kite_specs::cvl::Configuration;
pub use kite_specs::form::Property;
use kite_specs::form::Scene;
use kite_specs::{act, cvl};
use kite_verify::{Finding, Specified};

use super::{Verification, saved};
use crate::Report;
use crate::prove::Watcher;

/// The properties that a specification states of some contracts.
pub struct Specification {
    /// In the order of the specification.
    pub properties: Vec<Property>,
    sources: Sources,
}

impl Specification {
    /// Of the configuration, its sources and its compiler play no part.
    pub fn read(project: &Project, configuration: &Configuration) -> Result<Specification, Report> {
        let mut sources = Sources::default();
        match properties(project, configuration, &mut sources) {
            Ok(properties) => Ok(Specification { properties, sources }),
            Err(diagnostics) => Err(Report { diagnostics, sources }),
        }
    }

    /// One in act. Its contracts are asked for once it has been parsed.
    pub fn of_behaviours(
        file: &Path,
        scope: Scope,
        contracts: impl FnOnce() -> Result<Project, Diagnostic>,
    ) -> Result<(Project, Specification), Report> {
        let mut sources = Sources::default();
        let read = act::Specification::read(file, &mut sources).and_then(|it| Ok((it, contracts()?)));
        let found = (read.map_err(|error| vec![error]))
            .and_then(|(specification, project)| Ok((specification.properties(&project, scope)?, project)));
        match found {
            Ok((properties, project)) => Ok((project, Specification { properties, sources })),
            Err(diagnostics) => Err(Report { diagnostics, sources }),
        }
    }

    /// A hash of its properties.
    pub fn fingerprint(&self) -> String {
        saved::fingerprint(self.properties.iter().map(placeless))
    }
}

/// The places of its statements play no part in a verdict.
fn placeless(property: &Property) -> Property {
    Property { notes: Vec::new(), ..property.clone() }
}

fn properties(
    project: &Project,
    configuration: &Configuration,
    sources: &mut Sources,
) -> Result<Vec<Property>, Vec<Diagnostic>> {
    let file: &Path = &configuration.specification;
    let mut specification = cvl::Specification::read(file, sources).map_err(|error| vec![error])?;
    specification.options = configuration.options.clone();
    let used = specification.contracts().filter(|name| project.contract(name).is_ok()).map(str::to_owned);
    let names: Vec<_> = configuration.contracts.iter().cloned().chain(used).collect();
    let mut scene = Scene::new(project, &names).map_err(|error| vec![error])?;
    for [holder, variable, target] in &configuration.links {
        scene.link(holder, variable, target).map_err(|error| vec![error])?;
    }
    let member = |name: &String| {
        scene
            .member(name)
            .ok_or_else(|| vec![Diagnostic::error(format!("`{name}` is not among the contracts"))])
    };
    let parametric = match &configuration.parametric[..] {
        [] => (0..scene.members.len()).collect(),
        names => names.iter().map(member).collect::<Result<Vec<_>, _>>()?,
    };
    let mut properties = specification.properties(&scene, &parametric)?;
    let is_named = |property: &Property, rule: &String| {
        let name = property.name.split(['.', '[']).nth(1).unwrap_or_default();
        glob::Pattern::new(rule).is_ok_and(|pattern| pattern.matches(name))
    };
    if let Some(rule) =
        configuration.rules.iter().find(|rule| !properties.iter().any(|it| is_named(it, rule)))
    {
        return Err(vec![Diagnostic::error(format!("the specification has no rule `{rule}` to verify"))]);
    }
    properties.retain(|it| {
        let is_among = |rules: &[String]| rules.iter().any(|rule| is_named(it, rule));
        (configuration.rules.is_empty() || is_among(&configuration.rules))
            && !is_among(&configuration.excluded_rules)
    });
    Ok(properties)
}

impl Verification {
    /// As [`verify`](Verification::verify) does for tests. The definition must have the
    /// [`PROPERTY_MODULE`](kite_verify::PROPERTY_MODULE) among its monitors.
    pub fn verify_properties(
        &self,
        project: &Project,
        specification: &Specification,
        jobs: NonZeroUsize,
        watcher: &dyn Watcher,
        report: impl FnMut(&Finding) + Send,
    ) -> Result<Vec<Finding>, Report> {
        let (rules, replayer) = (self.rules()?, || self.replayer());
        let verifier = self.verifier(&rules, project, &replayer)?;
        let subject = Specified { sources: &specification.sources };
        let named: Vec<_> = specification.properties.iter().map(|it| (it.name.as_str(), it)).collect();
        let saved = self.saved_for(project)?;
        Self::in_order(&named, jobs, watcher, report, |memory, property, observer| {
            let verify = || verifier.verify_property(memory, &subject, property, observer);
            saved::recall_or(saved, &property.name, || saved::fingerprint([placeless(property)]), verify)
        })
    }
}
