//! From a corpus to a document.
//!
//! [`order`] gives each file its page, and [`outline`] lists the declarations and comments in it. The
//! [`catalogue`] makes a target of every declaration. Then a [`Writer`] goes through the pages, and typesets
//! their prose, grammars, configurations and rules. Last come the pages of [`reference`], and the [`links`].

pub(crate) mod catalogue;
mod configuration;
mod grammar;
mod graph;
mod links;
mod math;
mod order;
mod outline;
mod page;
mod prose;
mod reference;
mod rule;
pub(crate) mod term;
mod uses;

use std::path::PathBuf;

use kcore::{Diagnostic, FileId, Table};
use kite_frontend::definition::Term;
use rustc_hash::FxHashMap;

use crate::exhibit::{Exhibits, Machine};
use crate::model::{Badge, Division, Document, LinkId, Page, PageId, TargetId};
use crate::{Corpus, Files};
use catalogue::Catalogue;
use links::Link;
use order::{Plan, Subject};
use outline::Outline;

/// A document whose examples have yet to be run.
pub struct Draft<'c> {
    writer: Writer<'c>,
    pages: Table<PageId, Page>,
    links: Table<LinkId, Option<TargetId>>,
}

/// What the pages share while they are written.
struct Writer<'c> {
    corpus: &'c Corpus,
    catalogue: Catalogue<'c>,
    /// The page being written, and its file.
    page: PageId,
    file: FileId,
    /// The chapters that the front page is to list where it requires them.
    unlisted: FxHashMap<FileId, PageId>,
    /// How many the page has so far.
    footnotes: usize,
    links: Table<LinkId, Link>,
    exhibits: Exhibits,
    images: Files,
    image_paths: Vec<PathBuf>,
    /// The rules and claims that proofs or coverage speak of.
    badges: Vec<(TargetId, Badge)>,
    diagnostics: Vec<Diagnostic>,
}

impl<'c> Draft<'c> {
    pub fn new(corpus: &'c Corpus) -> Draft<'c> {
        let plans = order::plan(corpus);
        let outlines: Table<FileId, Outline> =
            corpus.files.iter().map(|(id, file)| Outline::new(id, file)).collect();
        let catalogue = Catalogue::new(corpus, &plans, &outlines);
        let (links, exhibits, images, image_paths, badges, diagnostics) = Default::default();
        let chapter = |(page, plan): (PageId, &Plan)| match plan.subject {
            Subject::File(file) if plan.division == Division::Chapter => Some((file, page)),
            _ => None,
        };
        let has_contents = order::table_of_contents(corpus).is_some();
        let unlisted = plans.iter().filter_map(chapter).filter(|_| !has_contents).collect();
        let (page, file) = (PageId(0), FileId(0));
        let mut writer = Writer {
            corpus,
            catalogue,
            page,
            file,
            unlisted,
            footnotes: 0,
            links,
            exhibits,
            images,
            image_paths,
            badges,
            diagnostics,
        };

        let written = plans.iter().map(|(id, plan)| writer.write_page(id, plan, &outlines));
        let mut pages: Table<PageId, Page> = written.collect();
        writer.fill_reference(&plans, &mut pages);
        let links = writer.resolve_links(&plans, &pages);
        let faults = writer.exhibits.parse_terms(corpus.definition());
        writer.diagnostics.extend(faults);
        Draft { writer, pages, links }
    }

    /// The terms that its examples evaluate. [`Draft::finish`] needs the definition compiled with them.
    pub fn terms(&self) -> &[Term] {
        self.writer.exhibits.terms()
    }

    /// The images that it has read, or has looked for.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.writer.image_paths
    }

    /// Runs the examples. The document is not to be used if an error is among the diagnostics.
    pub fn finish(self, machine: &mut dyn Machine) -> (Document, Vec<Diagnostic>) {
        let Draft {
            writer: Writer { corpus, catalogue, exhibits, images, mut diagnostics, .. },
            pages,
            links,
        } = self;
        let exhibits = match diagnostics.iter().any(Diagnostic::is_error) {
            true => Table::default(),
            false => exhibits.show(corpus, &catalogue, machine, &mut diagnostics),
        };
        diagnostics.sort_by_key(|diagnostic| diagnostic.labels.first().map(|label| label.span));
        let targets = catalogue.into_targets();
        let title = targets[pages[PageId(0)].target].name.clone();
        (Document { title, pages, targets, links, exhibits, images }, diagnostics)
    }
}
