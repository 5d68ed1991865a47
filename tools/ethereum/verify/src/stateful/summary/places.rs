//! Names the slots that a path reads and writes, whose keys and indices may be unknown.

use std::ops::Range;

use alloy_primitives::{Address, U256, keccak256};
use dashu_int::IBig;
use itertools::Itertools;
use kcore::{Diagnostic, Hook, SortId};
use kite_solidity::{Encoding, StorageType, Variable};
use kite_symbolic::term::{Operator, Term};

use super::formula::Writer;
use crate::stateful::envelope::bytes_of;
use crate::words::{WORD, integer, slice};

/// How many mappings, arrays and structs a named slot may be within.
const DEEPEST: usize = 8;

/// A variable, or a part of one, that starts in some slot.
struct Place<'l> {
    name: String,
    kind: Option<&'l StorageType>,
    /// From the slot's least significant byte.
    offset: usize,
}

impl Place<'_> {
    fn bytes(&self) -> Range<usize> {
        let size = self.kind.map_or(WORD, |kind| kind.bytes.saturating_to::<usize>());
        self.offset.min(WORD - 1)..self.offset.saturating_add(size.max(1)).min(WORD)
    }
}

impl<'w> Writer<'w, '_, '_> {
    /// Storage that was read after a call to unknown code has a prime for each such call.
    pub(super) fn name_reads(&mut self, ending: &Term) -> Result<(), Diagnostic> {
        let (state, own, mut reads) = (self.state, self.entry.to.to_string(), Vec::new());
        for root in state.values.iter().chain([&state.term, ending]).chain(&state.path.conjuncts()) {
            root.visit(|term| {
                let is_own = |storage: &Term| storage.as_variable().is_some_and(|name| *name.text == own);
                if matches!(term.operator(), Operator::Builtin(Hook::MapInKeys) | Operator::HasSort(_)) {
                    self.present.insert(term.clone(), Term::TRUE);
                }
                match term.operands(Operator::Builtin(Hook::MapLookup)) {
                    Some([storage, key]) if is_own(storage) => reads.push((storage.clone(), key.clone())),
                    _ if is_own(term) && !self.storages.contains(term) => self.storages.push(term.clone()),
                    _ => {}
                }
                term.has_variable()
            });
        }
        self.storages.sort_by_key(|storage| storage.as_variable().map(|name| name.serial));
        // A key may itself have been read from storage.
        for (storage, key) in reads.into_iter().unique().sorted_by_key(|(_, key)| key.size()) {
            let primes = "'".repeat(self.storages.iter().position(|other| *other == storage).unwrap_or(0));
            let number = self.explorer.stored(state, &storage, &key)?;
            let places = self.places_of(&key);
            let whole = match &places[..] {
                [only] if only.bytes().len() == WORD => only.name.clone(),
                _ => format!("storage[{}]", self.text(&self.explorer.number(&key))),
            };
            let word = self.explorer.word(number.clone());
            let mut names = vec![(word.clone(), whole.clone()), (number.clone(), whole)];
            for place in places {
                if place.bytes() == (0..Address::len_bytes()) {
                    let sort = self.explorer.address(&self.entry.to).sort();
                    names.push((
                        self.explorer.builtin(Hook::MintRound, sort, std::slice::from_ref(&word)),
                        place.name.clone(),
                    ));
                }
                names.push((bytes_of(self.explorer, &number, &place.bytes()), place.name));
            }
            for (term, name) in names {
                self.names.insert(self.plain(&term), format!("{name}{primes}"));
            }
        }
        Ok(())
    }

    /// What is assigned between two configurations, all at once.
    pub fn writes(&mut self, first: &Term, last: &Term) -> Result<Vec<String>, Diagnostic> {
        let [old, new] =
            [first, last].map(|it| Ok::<_, Diagnostic>(self.explorer.accounts(it)?.remove(&self.entry.to)));
        let (Some(old), Some(new)) = (old?, new?) else { return Ok(vec!["selfdestruct".to_owned()]) };
        let (algebra, mut writes) = (self.explorer.algebra(), Vec::new());
        for key in algebra.plain().each(&new.storage).0.into_iter().map(|entry| entry.key).unique() {
            let before = self.explorer.stored(self.state, &old.storage, &key)?;
            let after = self.explorer.stored(self.state, &new.storage, &key)?;
            for place in self.places_of(&key).into_iter().filter(|_| before != after) {
                let [before, after] = [&before, &after].map(|it| self.field(it, &place.bytes()));
                if place.bytes().len() == WORD
                    || !self.explorer.entails(self.state, &algebra.equal(&before, &after))
                {
                    writes.push(format!("{} = {}", place.name, self.text(&after)));
                }
            }
        }
        writes.sort();
        Ok(writes)
    }

    /// Some bytes of a slot's number, as simply as the path allows.
    fn field(&self, number: &Term, bytes: &Range<usize>) -> Term {
        if bytes.len() == WORD {
            return number.clone();
        }
        let (algebra, field) = (self.explorer.algebra(), bytes_of(self.explorer, number, bytes));
        let oracle = self.state.path.oracle(&algebra);
        let leaf = |term: &Term| {
            (term.is_ground() || self.names.contains_key(&self.plain(term))).then(|| term.clone())
        };
        field.fold(leaf, |term, members| algebra.under(&oracle).rebuild(term, members))
    }

    /// The values that a slot holds. There is always one.
    fn places_of(&mut self, key: &Term) -> Vec<Place<'w>> {
        let number = self.explorer.number(key);
        let mut places = self.places(&number, 0);
        for place in
            places.iter_mut().filter(|it| it.kind.is_some_and(|kind| kind.encoding == Encoding::DynamicArray))
        {
            place.name += ".length";
        }
        if places.is_empty() {
            places.push(Place { name: format!("storage[{}]", self.text(&number)), kind: None, offset: 0 });
        }
        places
    }

    fn places(&mut self, slot: &Term, depth: usize) -> Vec<Place<'w>> {
        // An index of any size may wrap around, which is not worth showing.
        let slot = slot.operands(Operator::Builtin(Hook::IntEmod)).and_then(<[Term]>::first).unwrap_or(slot);
        let (algebra, variables) = (self.explorer.algebra(), self.layout.map_or(&[][..], |it| &it.variables));
        if depth == DEEPEST {
            return Vec::new();
        }
        for (_, digest) in slot.summands().1.filter(|(factor, _)| *factor == IBig::ONE) {
            if let Some(input) = hashed(digest) {
                return self.behind_hash(input, &algebra.subtract(slot, digest), depth).unwrap_or_default();
            }
        }
        // The hash of an array's own slot is a mere number.
        for variable in variables {
            let distance = algebra
                .subtract(slot, &Term::int(integer(keccak256(variable.slot.to_be_bytes::<WORD>()).into())));
            if u64::try_from(distance.summands().0).is_ok() {
                let input = self.explorer.bytes(&variable.slot.to_be_bytes::<WORD>());
                return self.behind_hash(&input, &distance, depth).unwrap_or_default();
            }
        }
        self.members("", variables, slot, depth)
    }

    /// Solidity hashes a key and then a slot, and Vyper the other way round.
    fn behind_hash(&mut self, input: &Term, distance: &Term, depth: usize) -> Option<Vec<Place<'w>>> {
        let algebra = self.explorer.algebra();
        let half = |at: usize| algebra.plain().big_endian(&slice(&algebra, input, at..at + WORD));
        let is_slot = |number: &Term| {
            number.as_small_int().is_some() || number.summands().1.any(|(_, it)| hashed(it).is_some())
        };
        let (owner, key) = match algebra.plain().size(input).as_small_int()? {
            32 => (half(0)?, None),
            64 if is_slot(&half(WORD)?) => (half(WORD)?, Some(half(0)?)),
            64 => (half(0)?, Some(half(WORD)?)),
            _ => return None,
        };
        let unnamed = Place { name: format!("storage[{}]", self.text(&owner)), kind: None, offset: 0 };
        let owner = self.places(&owner, depth + 1).pop().unwrap_or(unnamed);
        Some(match key {
            Some(key) => {
                let kind = owner.kind.and_then(|kind| self.kind(kind.value.as_ref()?));
                let name = format!("{}[{}]", owner.name, self.text(&key));
                self.within(Place { name, kind, offset: 0 }, distance, depth)
            }
            None => self.element(&owner, distance, depth),
        })
    }

    fn kind(&self, id: &str) -> Option<&'w StorageType> {
        self.layout?.type_of(id)
    }

    fn members(
        &mut self,
        owner: &str,
        members: &[Variable],
        distance: &Term,
        depth: usize,
    ) -> Vec<Place<'w>> {
        let (algebra, mut places) = (self.explorer.algebra(), Vec::new());
        let start = distance.summands().0;
        let last = members.iter().map(|it| it.slot).filter(|&slot| integer(slot) <= start).max();
        for member in members.iter().filter(|member| Some(member.slot) == last) {
            let name =
                if owner.is_empty() { member.label.clone() } else { format!("{owner}.{}", member.label) };
            let whole = Place { name, kind: self.kind(&member.type_id), offset: member.offset.into() };
            places.extend(self.within(
                whole,
                &algebra.subtract(distance, &Term::int(integer(member.slot))),
                depth + 1,
            ));
        }
        places
    }

    /// The parts of `whole` that lie so many slots from its start.
    fn within(&mut self, whole: Place<'w>, distance: &Term, depth: usize) -> Vec<Place<'w>> {
        match whole.kind {
            _ if depth >= DEEPEST => Vec::new(),
            Some(kind) if !kind.members.is_empty() => {
                self.members(&whole.name, &kind.members, distance, depth)
            }
            Some(kind) if kind.encoding == Encoding::Inplace && kind.base.is_some() => {
                self.element(&whole, distance, depth)
            }
            _ if *distance == Term::int(0) => vec![whole],
            None if distance.summands().0 < IBig::from(u64::MAX) => vec![self.word_of(&whole, distance)],
            _ => Vec::new(),
        }
    }

    /// Items that share a slot are shown as the word that they are in.
    fn element(&mut self, array: &Place<'w>, distance: &Term, depth: usize) -> Vec<Place<'w>> {
        let item = array
            .kind
            .and_then(|kind| self.kind(kind.base.as_ref()?))
            .filter(|it| it.bytes > U256::from(WORD / 2));
        let Some(item) = item else { return vec![self.word_of(array, distance)] };
        let operands = [distance.clone(), Term::int(integer(item.bytes.div_ceil(U256::from(WORD))))];
        let [index, rest] =
            [Hook::IntEdiv, Hook::IntEmod].map(|hook| self.explorer.builtin(hook, SortId::INT, &operands));
        let name = format!("{}[{}]", array.name, self.text(&index));
        self.within(Place { name, kind: Some(item), offset: 0 }, &rest, depth + 1)
    }

    fn word_of(&mut self, whole: &Place, distance: &Term) -> Place<'w> {
        Place { name: format!("{}.words[{}]", whole.name, self.text(distance)), kind: None, offset: 0 }
    }
}

/// The input of a number that is a Keccak digest.
fn hashed(mut number: &Term) -> Option<&Term> {
    loop {
        match (number.operator(), number.arguments()) {
            (Operator::Builtin(Hook::KryptoKeccak256raw), [input]) => return Some(input),
            (
                Operator::Builtin(Hook::MintUvalue | Hook::MintBytes2MInt | Hook::BytesBytes2int),
                [inner, ..],
            ) => number = inner,
            _ => return None,
        }
    }
}
