//! Decides what to load in order to check a file: what its project says, or else what `requires` shows.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use itertools::Itertools;
use kite_frontend::{Backend, EVM, Options, STANDARD, built_in_with, canonical};

use crate::survey::{Summary, Survey, has_extension};
use crate::{Specification, Subject};

struct Finder<'f> {
    survey: &'f Survey,
    project: Option<&'f Subject>,
    /// What every definition of the project shares.
    options: Options,
}

/// `None` if `file` is ordinary Markdown.
pub fn subject(survey: &Survey, project: Option<&Subject>, file: &Path) -> Option<Subject> {
    let shared = project.map(|project| project.options.clone()).unwrap_or_default();
    let options = Options {
        include: shared.include,
        markdown_selector: shared.markdown_selector,
        ..Options::default()
    };
    let finder = Finder { survey, project, options };
    let mut subject = finder.subject(file)?;
    let marks = finder.summary(file).modules.iter().filter_map(|(_, backend)| *backend).collect_vec();
    if subject.specification.is_some() || !marks.is_empty() && !marks.contains(&Backend::Concrete) {
        subject.options.backend = Backend::Symbolic;
    }
    Some(subject)
}

/// The files that `subject` reads from disk.
pub fn loaded(survey: &Survey, subject: &Subject) -> Vec<PathBuf> {
    let finder = Finder { survey, project: None, options: subject.options.clone() };
    let claims = subject.specification.iter().map(|specification| specification.file.as_path());
    let roots = claims.chain(subject.options.monitors.iter().map(Path::new)).chain([&*subject.definition]);
    roots.flat_map(|root| finder.closure(&canonical(root))).collect()
}

/// The module that a file is expected to have.
fn namesake(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().to_uppercase()
}

/// `start`, and all that `next` leads to from there, the nearest first.
fn reach(start: &Path, next: impl Fn(&Path) -> Vec<PathBuf>) -> Vec<PathBuf> {
    let (mut found, mut done) = (vec![start.to_owned()], 0);
    let mut seen = rustc_hash::FxHashSet::from_iter(found.clone());
    while let Some(file) = found.get(done) {
        let more = next(file);
        found.extend(more.into_iter().filter(|other| seen.insert(other.clone())));
        done += 1;
    }
    found
}

impl Finder<'_> {
    fn subject(&self, file: &Path) -> Option<Subject> {
        if has_extension(file, "md") && !self.summary(file).has_code {
            return None;
        }
        let has_file = |project: &&Subject| loaded(self.survey, project).iter().any(|part| part == file);
        if let Some(project) = self.project.filter(has_file) {
            return Some(project.clone());
        }
        if has_extension(file, "md") && !self.is_literate(file) {
            return None;
        }
        if self.is_specification(file) {
            return Some(self.specification(file));
        }
        let top = self.top(file);
        let base = if self.is_language(&top) { None } else { self.base(&top) };
        let serves_proofs = self.summary(&top).has_lemmas && !self.has_both_modules(&top) || base.is_some();
        let users = if serves_proofs { reach(&top, |file| self.requirers(file)) } else { Vec::new() };
        if let Some(user) = users.iter().find(|user| self.is_specification(user)) {
            return Some(self.specification(user));
        }
        // With a module of its own name, it is a definition that has forgotten a `requires`.
        let Some(mut base) = base.filter(|_| !self.has_namesake(&top)) else {
            return Some(self.definition(&top));
        };
        if self.closure(&top).iter().any(|part| self.summary(part).has_lemmas) {
            base.options.backend = Backend::Symbolic;
        }
        base.options.monitors.push(top.display().to_string());
        Some(base)
    }

    fn summary(&self, file: &Path) -> Rc<Summary> {
        self.survey.summary(file, self.options.markdown_selector.as_deref())
    }

    fn resolve(&self, name: &str, from: &Path) -> Option<PathBuf> {
        let folders = from.parent().into_iter().chain(self.options.include.iter().map(PathBuf::as_path));
        let mut candidates = folders.map(|folder| canonical(&folder.join(name)));
        candidates.find(|path| path != from && (path.is_file() || self.survey.buffers.contains_key(path)))
    }

    fn required(&self, file: &Path) -> Vec<PathBuf> {
        self.summary(file).requires.iter().filter_map(|name| self.resolve(name, file)).collect()
    }

    fn requirers(&self, file: &Path) -> Vec<PathBuf> {
        let requires = |other: &&PathBuf| {
            self.summary(other).requires.iter().any(|name| {
                Path::new(name).file_name() == file.file_name()
                    && self.resolve(name, other).as_deref() == Some(file)
            })
        };
        self.survey.files.iter().filter(requires).cloned().collect()
    }

    fn closure(&self, file: &Path) -> Vec<PathBuf> {
        reach(file, |file| self.required(file))
    }

    fn has_namesake(&self, file: &Path) -> bool {
        self.summary(file).declares(&namesake(file))
    }

    /// Whether Markdown is a source, and not a page that shows some K.
    fn is_literate(&self, file: &Path) -> bool {
        let name = format!("-{}-", namesake(file));
        self.summary(file).modules.iter().any(|(module, _)| format!("-{module}-").contains(&name))
            || !self.required(file).is_empty()
            || !self.requirers(file).is_empty()
    }

    fn is_specification(&self, file: &Path) -> bool {
        let summary = self.summary(file);
        !summary.has_configuration && (summary.has_claims || namesake(file).ends_with("-SPEC"))
    }

    /// Whether it has both the main module and the syntax module that its name calls for.
    fn has_both_modules(&self, file: &Path) -> bool {
        let syntax = format!("{}-SYNTAX", namesake(file));
        self.has_namesake(file) && self.closure(file).iter().any(|part| self.summary(part).declares(&syntax))
    }

    fn is_whole(&self, file: &Path) -> bool {
        self.has_both_modules(file) && self.lacking(file).is_empty()
    }

    /// Whether it is meant to be a definition, whatever it lacks.
    fn is_language(&self, file: &Path) -> bool {
        self.has_both_modules(file)
            || self.has_namesake(file)
                && self.closure(file).iter().any(|part| self.summary(part).has_configuration)
    }

    /// The imports that neither `file` nor anything that it requires declares.
    fn lacking(&self, file: &Path) -> Vec<String> {
        let summaries = self.closure(file).iter().map(|part| self.summary(part)).collect_vec();
        let has_evm =
            summaries.iter().flat_map(|summary| &summary.requires).any(|name| name.ends_with("evm.md"));
        let is_lacking = |name: &&String| {
            !built_in_with(name).is_some_and(|home| home == STANDARD || has_evm)
                && !summaries.iter().any(|summary| summary.declares(name))
        };
        summaries.iter().flat_map(|summary| &summary.imports).filter(is_lacking).cloned().collect()
    }

    /// The root of the definition that `file` is part of: the nearest whole one that requires it, or else the furthest.
    fn top(&self, file: &Path) -> PathBuf {
        let mut above = reach(file, |part| {
            let mut requirers = if self.is_whole(part) { Vec::new() } else { self.requirers(part) };
            let stands_alone =
                !requirers.is_empty() && self.has_namesake(part) && self.lacking(part).is_empty();
            let only_proves =
                |other: &Path| stands_alone && self.summary(other).has_lemmas && !self.is_whole(other);
            requirers.retain(|other| !self.is_specification(other) && !only_proves(other));
            requirers
        });
        let best = above.iter().position(|root| self.is_whole(root));
        let best = best.or_else(|| {
            above.iter().rposition(|root| self.has_namesake(root) && self.lacking(root).is_empty())
        });
        above.swap_remove(best.unwrap_or(above.len() - 1))
    }

    /// The definition that has the modules which `file` imports without requiring them.
    fn base(&self, file: &Path) -> Option<Subject> {
        let lacking = self.lacking(file);
        lacking.first()?;
        let supplies = |part: &PathBuf| lacking.iter().any(|name| self.summary(part).declares(name));
        if let Some(project) =
            self.project.filter(|project| self.closure(&canonical(&project.definition)).iter().any(supplies))
        {
            return Some(project.clone());
        }
        let names_evm =
            |part: &PathBuf| self.summary(part).requires.iter().any(|name| Path::new(name).starts_with(EVM));
        let nearness = |other: &&PathBuf| {
            other.components().zip(file.components()).take_while(|(one, two)| one == two).count()
        };
        let home = self.survey.files.iter().filter(|part| supplies(part)).max_by_key(nearness);
        match home.filter(|_| !self.closure(file).iter().any(names_evm)) {
            Some(home) => Some(self.top(home))
                .filter(|top| self.lacking(top).is_empty())
                .map(|top| self.definition(&top)),
            None => (lacking.iter().any(|name| built_in_with(name) == Some(EVM))).then(|| Subject {
                definition: EVM.into(),
                options: self.options.clone(),
                specification: None,
            }),
        }
    }

    /// `None` stands for the module of the file's name.
    fn main_module(&self, file: &Path) -> Option<String> {
        self.summary(file).modules.last().filter(|_| !self.has_namesake(file)).map(|(name, _)| name.clone())
    }

    fn definition(&self, root: &Path) -> Subject {
        if let Some(project) = self.project.filter(|project| canonical(&project.definition) == root) {
            return project.clone();
        }
        let main_module = self.main_module(root);
        let main = main_module.clone().unwrap_or_else(|| namesake(root));
        let backend = self
            .summary(root)
            .modules
            .iter()
            .find(|(name, _)| *name == main)
            .and_then(|(_, backend)| *backend);
        let options = Options { main_module, backend: backend.unwrap_or_default(), ..self.options.clone() };
        Subject { definition: root.to_owned(), options, specification: None }
    }

    /// It is about the largest definition that it requires.
    fn specification(&self, file: &Path) -> Subject {
        let size = |root: &PathBuf| {
            let parts = self.closure(root).iter().map(|part| self.summary(part)).collect_vec();
            (parts.iter().any(|part| part.has_configuration), parts.len())
        };
        let mut roots = self.closure(file);
        roots.retain(|root| {
            !self.summary(root).modules.is_empty()
                && !self.closure(root).iter().any(|part| self.is_specification(part))
        });
        let required = || roots.iter().max_by_key(|root| size(root)).map(|root| self.definition(root));
        let Some(subject) = self.base(file).or_else(required) else {
            let mut alone = self.definition(file);
            alone.options.backend = Backend::Symbolic;
            return alone;
        };
        Subject {
            specification: Some(Specification { file: file.to_owned(), module: self.main_module(file) }),
            ..subject
        }
    }
}
