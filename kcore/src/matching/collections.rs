//! The tests for list, map and set patterns.

use super::flatten::{Check, Place, RowBuilder};
use super::{EntryId, Occurrence, OccurrenceId, Selector, Test};
use crate::{Diagnostic, Hook, SortId, Term, Theory};

/// One operand of a concatenation.
#[derive(Clone, Copy)]
enum Part<'r> {
    /// The argument of `ListItem` or `SetItem`, or the two of `|->`.
    Element(&'r [Term]),
    Collection(&'r Term),
}

/// The operands of `term`, if it is built from a collection's unit, element and concatenation symbols.
fn parts<'r>(theory: &Theory, term: &'r Term) -> Vec<Part<'r>> {
    let (mut parts, mut pending) = (Vec::new(), vec![term]);
    while let Some(term) = pending.pop() {
        let Term::Apply(symbol, arguments) = term else {
            parts.push(Part::Collection(term));
            continue;
        };
        match theory.signature.symbols[*symbol].hook() {
            Some(Hook::ListUnit | Hook::MapUnit | Hook::SetUnit) => {}
            Some(Hook::ListElement | Hook::MapElement | Hook::SetElement) => {
                parts.push(Part::Element(arguments))
            }
            Some(Hook::ListConcat | Hook::MapConcat | Hook::SetConcat) => {
                pending.extend(arguments.iter().rev())
            }
            Some(Hook::ListPush) => {
                parts.push(Part::Element(&arguments[..1]));
                pending.push(&arguments[1]);
            }
            _ => parts.push(Part::Collection(term)),
        }
    }
    parts
}

/// A map or set pattern, part of the way through being matched.
pub struct Unordered<'r> {
    place: Place,
    waiting: Vec<&'r [Term]>,
    /// The entries found so far, each with its key and its step.
    found: Vec<(EntryId, OccurrenceId, usize)>,
    frame: Option<&'r Term>,
}

impl<'r> RowBuilder<'_, '_, 'r> {
    /// Matches `term`, which applies `hook`, unless that is no collection pattern.
    pub fn collection(&mut self, hook: Hook, term: &'r Term, place: Place) -> Result<bool, Diagnostic> {
        let ordered = match hook {
            Hook::ListUnit | Hook::ListElement | Hook::ListConcat | Hook::ListPush => true,
            Hook::MapUnit | Hook::MapElement | Hook::MapConcat => false,
            Hook::SetUnit | Hook::SetElement | Hook::SetConcat => false,
            _ => return Ok(false),
        };
        let Term::Apply(symbol, _) = term else { return Ok(false) };
        let place = self.narrow_to_sort(place, self.theory().signature.symbols[*symbol].sort);
        let (mut elements, mut frame) = (Vec::new(), None);
        for part in parts(self.theory(), term) {
            match part {
                Part::Element(element) => elements.push(element),
                Part::Collection(rest) if frame.is_none() => frame = Some((elements.len(), rest)),
                Part::Collection(_) => {
                    return Err(Diagnostic::error("this pattern splits a collection in more than one way")
                        .note("a run can match elements, and at most one variable or `...` for the rest"));
                }
            }
        }
        if ordered {
            self.list(place, &elements, frame)?;
        } else {
            self.unordered(place, elements, frame.map(|(_, rest)| rest))?;
        }
        Ok(true)
    }

    fn size(&mut self, place: Place, size: usize, exact: bool) -> Place {
        if size == 0 && !exact {
            return place;
        }
        let test = Test::Size { collection: place.occurrence, size: size as u32, exact };
        Place::element(place.occurrence, place.sort, Some(self.step(Check::Other(test), place.after)))
    }

    fn list(
        &mut self,
        place: Place,
        elements: &[&'r [Term]],
        frame: Option<(usize, &'r Term)>,
    ) -> Result<(), Diagnostic> {
        let Place { occurrence: list, sort, after, .. } = self.size(place, elements.len(), frame.is_none());
        let front = frame.map_or(elements.len(), |(front, _)| front);
        for (position, element) in elements.iter().enumerate() {
            let index =
                if position < front { position as i32 } else { position as i32 - elements.len() as i32 };
            let item = self.occurrence(Occurrence::Item { list, index });
            self.pattern(&element[0], Place::element(item, SortId::KITEM, after))?;
        }
        if let Some((_, rest)) = frame {
            let (front, back) = (front as u32, (elements.len() - front) as u32);
            let middle = if front + back == 0 {
                list
            } else {
                self.occurrence(Occurrence::Middle { list, front, back })
            };
            self.pattern(rest, Place::element(middle, sort, after))?;
        }
        Ok(())
    }

    fn unordered(
        &mut self,
        mut place: Place,
        mut waiting: Vec<&'r [Term]>,
        frame: Option<&'r Term>,
    ) -> Result<(), Diagnostic> {
        if self.is_focus(place) && !waiting.is_empty() {
            let element = waiting.remove(0);
            let entry = self.entry(place.occurrence, Selector::Focus);
            let step = self.step(Check::Other(Test::Select(entry)), place.after);
            let key = self.occurrence(Occurrence::Key(entry));
            self.value(entry, element, place.sort, step)?;
            self.key(key, element, place.sort, step)?;
            let others = self.occurrence(Occurrence::Without { collection: place.occurrence, entry });
            place = Place::element(others, place.sort, Some(step));
        }
        if frame.is_none() {
            place = self.size(place, waiting.len(), true);
        }
        self.collections.push(Unordered { place, waiting, found: Vec::new(), frame });
        Ok(())
    }

    /// Finds the elements of every map and set pattern, by key wherever the key is known by then.
    pub fn entries(&mut self) -> Result<(), Diagnostic> {
        while !self.collections.is_empty() {
            if let Some(finished) = self.collections.iter().position(|pattern| pattern.waiting.is_empty()) {
                let finished = self.collections.remove(finished);
                self.frame(finished)?;
                continue;
            }
            let candidates = self.collections.iter().enumerate().flat_map(|(collection, pattern)| {
                pattern
                    .waiting
                    .iter()
                    .enumerate()
                    .map(move |(index, element)| (collection, index, &element[0]))
            });
            let Some((collection, index, _)) =
                candidates.min_by_key(|(_, _, key)| (self.needs(key).is_none(), self.has_call(key)))
            else {
                break;
            };
            self.select(collection, index)?;
        }
        Ok(())
    }

    fn has_call(&self, term: &Term) -> bool {
        let symbols = &self.theory().signature.symbols;
        term.any(|part| matches!(part, Term::Apply(symbol, _) if !symbols[*symbol].is_head()))
    }

    fn select(&mut self, collection: usize, index: usize) -> Result<(), Diagnostic> {
        let element = self.collections[collection].waiting.remove(index);
        let (place, earlier) =
            (self.collections[collection].place, self.collections[collection].found.clone());
        let needs = self.needs(&element[0]);
        let selector = match needs {
            Some(_) => Selector::Key(self.rename(&element[0])?),
            None => Selector::Each(earlier.len()),
        };
        let entry = self.entry(place.occurrence, selector);
        let all_needs = needs.iter().flatten().copied().chain(place.after);
        let step = match earlier.iter().find(|(other, ..)| *other == entry) {
            Some(&(_, _, step)) => step,
            None => self.step(Check::Other(Test::Select(entry)), all_needs),
        };
        let key = self.occurrence(Occurrence::Key(entry));
        for (_, other, other_step) in earlier {
            self.step(Check::Other(Test::Distinct(other, key)), [other_step, step]);
        }
        self.collections[collection].found.push((entry, key, step));
        if needs.is_none() {
            self.key(key, element, place.sort, step)?;
        }
        self.value(entry, element, place.sort, step)
    }

    fn key(
        &mut self,
        key: OccurrenceId,
        element: &'r [Term],
        of: SortId,
        step: usize,
    ) -> Result<(), Diagnostic> {
        // A map of cells is keyed by each one's first content, so matching that has matched the key.
        if let [key, Term::Apply(_, children)] = element
            && self.theory().configuration.repeated_cell(of).is_some()
            && matches!(children.first(), Some(Term::Apply(_, content)) if content.first() == Some(key))
        {
            return Ok(());
        }
        let (sort, _) = self.theory().entry_sorts(of);
        self.pattern(&element[0], Place::element(key, sort, Some(step)))
    }

    fn value(
        &mut self,
        entry: EntryId,
        element: &'r [Term],
        of: SortId,
        step: usize,
    ) -> Result<(), Diagnostic> {
        let [_, pattern] = element else { return Ok(()) };
        let value = self.occurrence(Occurrence::Value(entry));
        self.pattern(pattern, Place::element(value, self.theory().entry_sorts(of).1, Some(step)))
    }

    fn frame(&mut self, pattern: Unordered<'r>) -> Result<(), Diagnostic> {
        let Some(frame) = pattern.frame else { return Ok(()) };
        let mut place = pattern.place;
        for &(entry, _, _) in &pattern.found {
            place.occurrence = self.occurrence(Occurrence::Without { collection: place.occurrence, entry });
        }
        if !pattern.found.is_empty() {
            // What is left exists only once all the entries are found, and found to differ.
            let all = self.step(Check::Barrier, 0..self.steps.len());
            place = Place::element(place.occurrence, place.sort, Some(all));
        }
        self.pattern(frame, place)
    }
}
