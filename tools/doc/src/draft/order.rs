//! Decides which pages there are, with their order, numbers and file names.

use itertools::Itertools;
use kcore::{FileId, Table};
use kite_frontend::written::Entry;
use pulldown_cmark::{Event, Parser, Tag};
use rustc_hash::FxHashSet;

use super::links::split_address;
use crate::Corpus;
use crate::model::{Division, PageId};

const LONGEST_STEM: usize = 80;

pub struct Plan {
    pub subject: Subject,
    pub division: Division,
    pub stem: String,
    /// What the numbers of its sections and rules start with. It may be empty.
    pub number: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    File(FileId),
    Evidence,
    Modules,
    Notation,
    Index,
}

pub fn plan(corpus: &Corpus) -> Table<PageId, Plan> {
    let has_evidence = corpus.coverage.is_some() || !corpus.verdicts.is_empty();
    let generated = has_evidence.then_some(Subject::Evidence).into_iter();
    let generated = generated.chain([Subject::Modules, Subject::Notation, Subject::Index]);
    let files = reading_order(corpus).map(|file| (corpus.files[file].division, Subject::File(file)));
    let subjects = files.chain(generated.map(|subject| (Division::Reference, subject)));

    let (mut plans, mut stems) = (Table::default(), FxHashSet::default());
    for (division, subjects) in
        &subjects.sorted_by_key(|(division, _)| *division).chunk_by(|(division, _)| *division)
    {
        for ((_, subject), position) in subjects.zip(1..) {
            let number = match division {
                Division::Front | Division::Reference => String::new(),
                Division::Chapter => position.to_string(),
                Division::Claims => format!("C{position}"),
                Division::Standard => format!("S{position}"),
            };
            let wanted = stem(corpus, subject, division);
            let others = (2..).map(|count| format!("{wanted}-{count}"));
            let stem = [wanted.clone()].into_iter().chain(others).find(|stem| stems.insert(stem.clone()));
            plans.push(Plan { subject, division, stem: stem.unwrap_or_default(), number });
        }
    }
    plans
}

/// The chapters in the order in which the front page links to them, if it links to them all.
pub fn table_of_contents(corpus: &Corpus) -> Option<Vec<FileId>> {
    let (id, front) =
        corpus.files.iter().find(|(_, file)| file.division == Division::Front && file.is_literate())?;
    let linked = Parser::new(&corpus.sources[id].text).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => {
            corpus.file_at(&front.beside(&split_address(&dest_url).0))
        }
        _ => None,
    });
    let is_chapter = |file: &FileId| corpus.files[*file].division == Division::Chapter;
    let linked = linked.filter(is_chapter).unique().collect_vec();
    (linked.len() == corpus.files.ids().filter(is_chapter).count()).then_some(linked)
}

/// Unless the front page gives an order, a chapter follows those that it imports, and prose alone comes last.
fn reading_order(corpus: &Corpus) -> impl Iterator<Item = FileId> {
    let first_module = |&id: &FileId| {
        let file = &corpus.files[id];
        let modules = file.entries.iter().filter_map(|entry| match entry {
            Entry::Module(module) => corpus.definition().find_module(&module.name.text),
            Entry::Requires(_) => None,
        });
        let first = modules.min().filter(|_| file.division == Division::Chapter);
        (first.is_none(), first)
    };
    let linked = table_of_contents(corpus).into_iter().flatten();
    linked.chain(corpus.files.ids().sorted_by_cached_key(first_module)).unique()
}

fn stem(corpus: &Corpus, subject: Subject, division: Division) -> String {
    let name = match subject {
        Subject::File(_) if division == Division::Front => "index".into(),
        Subject::File(file) => corpus.files[file].address.file_stem().unwrap_or_default().to_string_lossy(),
        Subject::Evidence => "evidence".into(),
        Subject::Modules => "modules".into(),
        Subject::Notation => "notation".into(),
        Subject::Index => "declarations".into(),
    };
    let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { '-' };
    let prefix = if division == Division::Standard { "builtin-" } else { "" };
    prefix.chars().chain(name.chars().map(safe).take(LONGEST_STEM)).collect()
}
