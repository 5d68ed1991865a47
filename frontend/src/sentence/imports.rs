//! Finds the module that a sentence needs and its own does not import, by parsing it again with that.

use std::ops::Range;

use itertools::Itertools;
use kcore::Diagnostic;
use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input};

use super::{SentenceParser, Written};
use crate::definition::{Item, Key, ModuleId, Production, Role};
use crate::grammar::PROGRAMS_SUFFIX;
use crate::parser::{Faulty, LexemeKind, Reach, quote};

/// How many modules are tried for one fault. Each takes a new grammar.
const ATTEMPTS: usize = 4;

/// A part of the text that a module's syntax would explain.
struct Clue<'d> {
    range: Range<usize>,
    home: ModuleId,
    /// `None` if the text names a sort.
    production: Option<&'d Production>,
    /// Whether the text means nothing as the grammar is.
    is_new: bool,
}

pub struct MissingImport<'d> {
    pub home: ModuleId,
    pub error: Diagnostic,
    /// The parser that has it.
    pub parser: SentenceParser<'d>,
}

impl<'d> SentenceParser<'d> {
    pub(super) fn missing_import(&self, faulty: &Faulty, written: Written) -> Option<MissingImport<'d>> {
        let definition = self.definition;
        let mut clues = self.clues(faulty);
        clues.retain(|clue| !self.grammar.scope.modules.contains(&clue.home));
        let import = |clue: &Clue| definition.import_for(clue.home, self.module);
        let mut best: Option<(Reach, MissingImport)> = None;
        // A module that imports this one explains too much, so only a word of its own speaks for it.
        let is_word =
            |clue: &Clue| clue.is_new && faulty.text[clue.range.clone()].contains(char::is_alphabetic);
        let clues = clues.iter().filter(|clue| is_word(clue) || import(clue).is_some());
        for clue in clues.unique_by(|clue| clue.home).take(ATTEMPTS) {
            let added = [&self.added[..], &[import(clue).unwrap_or(clue.home)]].concat();
            let Ok(parser) = SentenceParser::with_imports(definition, self.module, self.purpose, added)
            else {
                continue;
            };
            let reach = parser.judge(written);
            let is_past = clue.is_new && reach > faulty.reach.max(Reach::Stopped(clue.range.end + 1));
            if (reach == Reach::Sound || is_past) && best.as_ref().is_none_or(|(other, _)| reach > *other) {
                let message = format!(
                    "{} needs a module that is not imported",
                    quote(&faulty.text[clue.range.clone()])
                );
                let error =
                    definition.advise_import(faulty.blame(&clue.range, message), clue.home, self.module);
                best = Some((reach, MissingImport { home: clue.home, error, parser }));
            }
            if reach == Reach::Sound {
                break;
            }
        }
        best.map(|(_, found)| found)
    }

    /// The error for a use of a production that an imported module keeps to itself.
    pub(super) fn private_syntax(&self, faulty: &Faulty) -> Option<Diagnostic> {
        let is_seen = |clue: &Clue| self.grammar.scope.modules.contains(&clue.home);
        // A word passes for a label, so the parser may stop only at what follows it.
        let previous = faulty.fault.checked_sub(1).map(|index| &faulty.lexemes[index].range);
        let is_at_fault =
            |clue: &Clue| clue.range.contains(&faulty.offset()) || Some(&clue.range) == previous;
        let clue =
            self.clues(faulty).into_iter().find(|clue| clue.is_new && is_seen(clue) && is_at_fault(clue))?;
        let (production, module) = (clue.production?, &self.definition.modules[clue.home].name);
        let message = format!("{} is private to `{module}`", quote(&faulty.text[clue.range.clone()]));
        let advice = if production.attributes.has(Key::Private) {
            "remove its `private`"
        } else {
            "mark it `[public]`"
        };
        let error = faulty.blame(&clue.range, message).label(production.span, "it is declared here");
        Some(error.note(format!("{advice} to use it in other modules")))
    }

    /// The strongest first.
    fn clues(&self, faulty: &Faulty) -> Vec<Clue<'d>> {
        let (definition, scope) = (self.definition, &self.grammar.scope);
        let hidden =
            definition.productions.iter().filter(|(id, _)| scope.productions.binary_search(id).is_err());
        let mut clues =
            hidden.filter_map(|(_, production)| self.production_clue(faulty, production)).collect_vec();
        for sort in definition.sorts.ids().filter(|sort| scope.sorts.binary_search(sort).is_err()) {
            let name = &definition.sorts[sort].name;
            let mention =
                [":", ":>", "is"].iter().find_map(|mark| faulty.occurrences(&format!("{mark}{name}")).next());
            if let Some(range) = mention.filter(|_| !definition.sorts.is_auxiliary(sort)) {
                let range = range.end - name.len()..range.end;
                clues.extend(definition.home_of(sort).map(|home| Clue {
                    range,
                    home,
                    production: None,
                    is_new: true,
                }));
            }
        }
        let distance = |range: &Range<usize>| {
            range.start.saturating_sub(faulty.offset()) + faulty.offset().saturating_sub(range.end)
        };
        clues.sort_by_key(|clue| (!clue.is_new, distance(&clue.range), usize::MAX - clue.range.len()));
        clues
    }

    fn production_clue(&self, faulty: &Faulty, production: &'d Production) -> Option<Clue<'d>> {
        if matches!(production.role, Role::Notation | Role::Predicate(_) | Role::Projection(_))
            || self.definition.sorts[production.sort].name.starts_with('#')
            || self.definition.sorts[production.sort].name == "KLabel"
            || self.definition.modules[production.module].name.ends_with(PROGRAMS_SUFFIX)
        {
            return None;
        }
        let clue =
            |range, is_new| Clue { range, home: production.module, production: Some(production), is_new };
        if let [Item::Regex(regex)] = &production.items[..] {
            // The token may have been cut into others, of which the first was taken.
            let regex = Regex::new(&regex.pattern).ok()?;
            let mut near = faulty.lexemes.iter().take(faulty.fault + 1).skip(faulty.fault.saturating_sub(1));
            return near.find_map(|lexeme| {
                let input = Input::new(faulty.text).range(lexeme.range.start..).anchored(Anchored::Yes);
                let range = regex.find(input)?.range();
                let is_longer = range.end + usize::from(lexeme.kind == LexemeKind::Stray) > lexeme.range.end;
                let is_refused = faulty.reach == Reach::Stopped(range.start) && range == lexeme.range;
                (is_longer || is_refused).then(|| clue(range, is_longer))
            });
        }
        // A record pattern has no commas.
        let terminals = production.terminals().filter(|&text| text != "," || !production.is_prefix());
        let ranges: Vec<_> = terminals.map(|text| faulty.occurrences(text).next()).collect::<Option<_>>()?;
        let is_new =
            |range: &Range<usize>| !self.grammar.parser.terminals().contains(&faulty.text[range.clone()]);
        let range = ranges.into_iter().rev().max_by_key(|range| (is_new(range), range.len()))?;
        Some(clue(range.clone(), is_new(&range)))
    }
}
