//! Gives every declaration a target with a stable anchor, and finds targets by place and by name.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use kcore::{FileId, Table};
use kite_frontend::definition::{self, Configuration, ProductionId, Sentence, SentenceKind, SortId};
use kite_frontend::index::origins::{self, Origin, Strength, sort_name};
use kite_frontend::written::ast::{self, BubbleKind, Declaration};
use rustc_hash::FxHashMap;

use super::grammar::production_name;
use super::order::{Plan, Subject};
use super::outline::{Form, Outline, Part, Production};
use crate::Corpus;
use crate::corpus::{Place, Reading};
use crate::model::{Division, Kind, PageId, Relation, Target, TargetId};

#[derive(Default)]
pub struct Catalogue<'c> {
    pub targets: Table<TargetId, Target>,
    /// The modules, productions, cells and sentences.
    places: FxHashMap<Place, TargetId>,
    /// The sorts, each at the one declaration that stands for it.
    sort_places: FxHashMap<Place, TargetId>,
    sorts: FxHashMap<String, TargetId>,
    /// What prose may call a declaration.
    names: FxHashMap<String, Vec<TargetId>>,
    anchors: FxHashMap<(PageId, String), TargetId>,
    /// How many targets have wanted each anchor.
    repeats: FxHashMap<(PageId, String), usize>,
    uses: BTreeMap<(TargetId, Relation), BTreeSet<TargetId>>,
    pub divisions: Table<PageId, Division>,
    pub sentences: FxHashMap<Place, (&'c Reading, &'c Sentence)>,
    pub configurations: FxHashMap<Place, (&'c Reading, &'c Configuration)>,
}

impl<'c> Catalogue<'c> {
    pub(super) fn new(
        corpus: &'c Corpus,
        plans: &Table<PageId, Plan>,
        outlines: &Table<FileId, Outline>,
    ) -> Catalogue<'c> {
        let divisions = plans.values().map(|plan| plan.division).collect();
        let mut catalogue = Catalogue { divisions, ..Catalogue::default() };
        corpus.readings.iter().rev().for_each(|reading| catalogue.add_reading(reading));

        let mut sorts: BTreeMap<String, (Rank, PageId, Place)> = BTreeMap::new();
        for (page, plan) in plans.iter() {
            let Subject::File(file) = plan.subject else { continue };
            let (outline, mut module, mut rules) = (&outlines[file], "", 1..);
            for part in &outline.parts {
                let place = Place { file, start: part.range.start as u32 };
                match &part.form {
                    Form::Module(written) => {
                        module = &written.name.text;
                        catalogue.declare(Kind::Module, module, page, &format!("module-{module}"), place);
                    }
                    Form::Production(production) => catalogue.add_production(production, page, place),
                    Form::Declaration(Declaration::Bubble(bubble)) => match bubble.kind {
                        BubbleKind::Configuration => catalogue.add_cells(page, place),
                        BubbleKind::Sentence(kind) => {
                            let target = catalogue.add_sentence(kind, bubble, module, outline, page, place);
                            catalogue.targets[target].number = numbered(&plan.number, rules.next());
                        }
                    },
                    Form::Requires(_) | Form::Declaration(_) | Form::Comment(_) => {}
                }
                if let Some((name, strength)) = declared_sort(part) {
                    let rank = (strength, plan.division != Division::Standard);
                    let best = sorts.entry(name).or_insert((rank, page, place));
                    if rank < best.0 {
                        *best = (rank, page, place);
                    }
                }
            }
        }
        for (name, (_, page, place)) in sorts {
            let target = catalogue.add(Kind::Sort, &name, page, &format!("sort-{name}"));
            catalogue.sort_places.insert(place, target);
            catalogue.name(target, &name);
            catalogue.sorts.insert(name, target);
        }
        catalogue
    }

    fn add_reading(&mut self, reading: &'c Reading) {
        for module in reading.definition.modules.values() {
            self.sentences
                .extend(module.sentences.iter().map(|one| (reading.place(one.span), (reading, one))));
            self.configurations
                .extend(module.configurations.iter().map(|one| (reading.place(one.span), (reading, one))));
        }
    }

    fn add_production(&mut self, production: &Production, page: PageId, place: Place) {
        let (written, sort) = (production.written, sort_name(production.sort));
        let name = production_name(written);
        let mut terminals = written.items.iter().filter_map(|item| match item {
            ast::Item::Terminal(text) => Some(text),
            _ => None,
        });
        let word = terminals.clone().find(|text| text.contains(char::is_alphanumeric));
        let plain = format!("symbol-{}", word.unwrap_or(&sort));
        let is_taken = word.is_none() || self.anchored(page, &safe_anchor(&plain)).is_some();
        let anchor = if is_taken { format!("{plain}-{}", digest([&*sort, &name])) } else { plain };

        let target = match written.items[..] {
            [ast::Item::Argument { .. } | ast::Item::Regex(_) | ast::Item::List { .. }] => {
                self.declare(Kind::Alternative, &format!("{sort} ::= {name}"), page, &anchor, place)
            }
            _ => self.declare(Kind::Symbol, &name, page, &anchor, place),
        };
        let labels =
            written.attributes.iter().filter(|attribute| ["symbol", "klabel"].contains(&&*attribute.key));
        let sign = word.or_else(|| terminals.next());
        for alias in labels.map(|attribute| &attribute.argument).chain(sign) {
            self.name(target, alias);
        }
    }

    fn add_cells(&mut self, page: PageId, place: Place) {
        let Some(&(reading, configuration)) = self.configurations.get(&place) else { return };
        let cells = reading.definition.cells.values().filter(|cell| declares(configuration, cell));
        for cell in cells.sorted_by_key(|cell| cell.span) {
            let (name, anchor) = (format!("<{}>", cell.name), format!("cell-{}", cell.name));
            self.declare(Kind::Cell, &name, page, &anchor, reading.place(cell.span));
        }
    }

    /// The anchor of a sentence without a label depends on its text, and not on its position or layout.
    fn add_sentence(
        &mut self,
        kind: SentenceKind,
        bubble: &ast::Bubble,
        module: &str,
        outline: &Outline,
        page: PageId,
        place: Place,
    ) -> TargetId {
        let kind = if kind == SentenceKind::Claim { Kind::Claim } else { Kind::Rule };
        let attribute = bubble.attributes.iter().find(|attribute| attribute.key == "label");
        let label = bubble.label.as_ref().or(attribute.map(|attribute| &attribute.argument));
        let words = outline.code[bubble.text_span.range()].split_whitespace();
        let identity = label.cloned().unwrap_or_else(|| digest(words));
        let anchor = format!("{}-{module}.{identity}", kind.name());
        let target = self.declare(kind, label.map_or("", String::as_str), page, &anchor, place);
        label.into_iter().for_each(|label| self.name(target, &format!("{module}.{label}")));
        target
    }

    fn declare(&mut self, kind: Kind, name: &str, page: PageId, anchor: &str, place: Place) -> TargetId {
        let target = self.add(kind, name, page, anchor);
        self.places.insert(place, target);
        self.name(target, name);
        target
    }

    fn name(&mut self, target: TargetId, name: &str) {
        if !name.is_empty() {
            let named = self.names.entry(name.to_owned()).or_default();
            named.extend((named.last() != Some(&target)).then_some(target));
        }
    }

    /// An anchor that the page already has gets a number, as on GitHub.
    pub fn add(&mut self, kind: Kind, name: &str, page: PageId, anchor: &str) -> TargetId {
        let wanted = safe_anchor(anchor);
        let mut anchor = wanted.clone();
        while self.anchored(page, &anchor).is_some() {
            let count = self.repeats.entry((page, wanted.clone())).or_default();
            *count += 1;
            anchor = format!("{wanted}-{count}");
        }
        let (name, number, uses) = (name.to_owned(), String::new(), Vec::new());
        let target = self.targets.push(Target { kind, name, number, page, anchor: anchor.clone(), uses });
        self.anchors.insert((page, anchor), target);
        target
    }

    pub fn anchored(&self, page: PageId, anchor: &str) -> Option<TargetId> {
        self.anchors.get(&(page, anchor.to_owned())).copied()
    }

    pub fn at(&self, place: Place) -> Option<TargetId> {
        self.places.get(&place).copied()
    }

    pub fn sort_at(&self, place: Place) -> Option<TargetId> {
        self.sort_places.get(&place).copied()
    }

    pub fn named(&self, name: &str) -> &[TargetId] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn all_names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    pub fn named_of_kind(&self, name: &str, kind: Kind) -> Option<TargetId> {
        self.named(name).iter().copied().find(|&target| self.targets[target].kind == kind)
    }

    /// `MInt{W}` is found as `MInt` if nothing declares that width, and a cell's sorts as the cell.
    pub fn sort(&self, name: &str, reading: &Reading) -> Option<TargetId> {
        let head = name.split('{').next().unwrap_or(name);
        let cell = || self.at(reading.place(origins::cell_behind(&reading.definition, name)?.span));
        self.sorts.get(name).or(self.sorts.get(head)).copied().or_else(cell)
    }

    pub fn sort_of(&self, reading: &Reading, sort: SortId) -> Option<TargetId> {
        self.sort(&reading.definition.sorts[sort].name, reading)
    }

    /// A generated production leads to what it was generated from.
    pub fn production(&self, reading: &Reading, id: ProductionId) -> Option<TargetId> {
        match origins::origin(&reading.definition.productions[id]) {
            Origin::Sort(sort) => self.sort_of(reading, sort),
            Origin::Declaration(span) => self.at(reading.place(span)),
        }
    }

    /// The production that spells out a token, as `"true" [token]` does.
    pub fn token(&self, reading: &Reading, text: &str, sort: SortId) -> Option<TargetId> {
        self.named(text).first()?;
        self.production(reading, origins::spelling(&reading.definition, text, sort)?)
    }

    pub fn cell(&self, reading: &Reading, id: definition::CellId) -> Option<TargetId> {
        let target = self.at(reading.place(reading.definition.cells[id].span));
        target.filter(|&target| self.targets[target].kind == Kind::Cell)
    }

    pub fn is_standard(&self, target: TargetId) -> bool {
        self.divisions[self.targets[target].page] == Division::Standard
    }

    pub fn record(&mut self, used: impl Into<Option<TargetId>>, relation: Relation, user: TargetId) {
        if let Some(used) = used.into() {
            self.uses.entry((used, relation)).or_default().insert(user);
        }
    }

    pub fn into_targets(mut self) -> Table<TargetId, Target> {
        for ((used, relation), users) in self.uses {
            self.targets[used].uses.push((relation, users.into_iter().collect()));
        }
        self.targets
    }
}

/// How well a declaration stands for its sort, and whether it is outside the standard modules. The least wins.
type Rank = (Strength, bool);

fn declared_sort(part: &Part) -> Option<(String, Strength)> {
    match &part.form {
        Form::Production(first) if first.is_first() => {
            origins::produced_sort(first.parameters, first.sort, first.blocks)
        }
        Form::Declaration(declaration) => origins::declared_sort(declaration),
        _ => None,
    }
}

pub fn declares(configuration: &Configuration, cell: &definition::Cell) -> bool {
    cell.span.file == configuration.span.file
        && configuration.span.range().contains(&(cell.span.start as usize))
}

pub fn numbered(prefix: &str, number: Option<usize>) -> String {
    let number = number.map(|number| number.to_string());
    [prefix].into_iter().filter(|prefix| !prefix.is_empty()).chain(number.as_deref()).join(".")
}

fn digest<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    let mut hasher = blake3::Hasher::new();
    words.into_iter().for_each(|word| _ = hasher.update(word.as_bytes()));
    hasher.finalize().to_hex()[..8].to_owned()
}

/// An anchor needs no escaping anywhere.
pub fn safe_anchor(anchor: &str) -> String {
    let safe: String =
        anchor.chars().filter(|&letter| letter.is_alphanumeric() || "-_.".contains(letter)).collect();
    if safe.is_empty() { "section".to_owned() } else { safe }
}
