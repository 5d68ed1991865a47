//! Where the large constants of a contract come from.
//!
//! A compiler works out some hashes beforehand, such as the slot of `balances[OWNER]`. A proof must know their inputs,
//! or it could not tell for which keys a mapping reaches them. So likely inputs are tried: the strings and numbers of the
//! sources and of the code. A number that is not found is taken to have no known input only if a source spells it out,
//! since otherwise the compiler had one.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use alloy_primitives::{Bytes, U256, keccak256};
use dashu_int::{IBig, UBig};
use itertools::Itertools;
use kcore::Hook;
use kite_solidity::Contract;
use kite_symbolic::algebra::{Origin, Preimages};
use regex::Regex;

/// The slots at which a mapping or an array is looked for, from 0 and from each large constant.
const SLOTS: u64 = 256;
const MAPPING_SLOTS: u64 = 32;
const MEMBERS: u64 = 8;
/// The most entries of mappings that are tried.
const MOST_ENTRIES: usize = 1 << 20;
/// That of a marker, a creator, a salt and a hash of code.
const SALTED_SIZE: usize = 85;
/// The byte before a constant of a whole word, in code.
const BEFORE_WORD: u8 = 0x7f;

/// Quoted text, in comments too, the name of a storage namespace, and a number.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u)"([ !#-~]*)"|'([ -&(-~]*)'|erc7201:([!-~]+)|\b(0[xX][0-9a-fA-F_]+|[0-9][0-9_]*)\b"#;
    Regex::new(pattern).expect("the pattern is well formed")
});

/// Everything is worked out when it is first needed, which for most tests is never.
pub struct Constants {
    contract: Contract,
    code: Bytes,
    literals: OnceCell<Literals>,
    /// Inputs by their digests: strings, single words and single bytes.
    simple: OnceCell<BTreeMap<U256, Vec<u8>>>,
    /// The digests of entries of mappings, in order, each with its key and its mapping's slot.
    entries: OnceCell<Vec<[U256; 3]>>,
    /// Inputs of two bytes, by their digests.
    pairs: OnceCell<BTreeMap<U256, u16>>,
}

#[derive(Default)]
struct Literals {
    strings: BTreeSet<String>,
    numbers: BTreeSet<U256>,
}

impl Constants {
    pub fn new(contract: &Contract, code: Bytes) -> Constants {
        let (literals, simple, entries, pairs) = Default::default();
        Constants { contract: contract.clone(), code, literals, simple, entries, pairs }
    }

    fn literals(&self) -> &Literals {
        self.literals.get_or_init(|| {
            let mut literals = Literals::default();
            let sources: Vec<Arc<_>> = self.contract.sources_of_build();
            for found in sources.iter().flat_map(|source| LITERAL.captures_iter(&source.text)) {
                literals
                    .strings
                    .extend((1..=3).find_map(|group| found.get(group)).map(|text| text.as_str().to_owned()));
                literals.numbers.extend(found.get(4).and_then(|digits| digits.as_str().parse::<U256>().ok()));
            }
            literals
        })
    }

    /// The words of the code that may be digests.
    fn large_words(&self) -> impl Iterator<Item = U256> {
        let words = self.code.windows(33).filter(|window| window[0] == BEFORE_WORD);
        words.map(|window| U256::from_be_slice(&window[1..])).filter(looks_random).unique()
    }

    fn simple(&self) -> &BTreeMap<U256, Vec<u8>> {
        self.simple.get_or_init(|| {
            let Literals { strings, numbers } = self.literals();
            let hashed = strings.iter().map(|text| hash(text.as_bytes()));
            // ERC-7201 hashes the hash of a name, less one.
            let named = hashed.flat_map(|digest| [digest, digest.wrapping_sub(U256::ONE)]);
            let bases = self.large_words().chain(numbers.iter().copied().filter(looks_random));
            let members =
                bases.flat_map(|base| (0..MEMBERS).map(move |offset| base.wrapping_add(U256::from(offset))));
            let words = (0..SLOTS).map(U256::from).chain(numbers.iter().copied()).chain(named).chain(members);
            let inputs = words
                .map(|word| word.to_be_bytes_vec())
                .chain(strings.iter().map(|text| text.clone().into_bytes()));
            let bytes = (0..=u8::MAX).map(|byte| vec![byte]);
            inputs.chain(bytes).map(|input| (hash(&input), input)).collect()
        })
    }

    fn entries(&self) -> &[[U256; 3]] {
        self.entries.get_or_init(|| {
            let keys = (0..MAPPING_SLOTS).map(U256::from).chain(self.literals().numbers.iter().copied());
            let keys = keys.chain([U256::MAX]).chain(self.large_words()).unique().collect_vec();
            let slots = (0..MAPPING_SLOTS).map(U256::from).chain(self.large_words());
            let pairs = slots.cartesian_product(keys).take(MOST_ENTRIES);
            pairs.map(|(slot, key)| [hash(&entry(key, slot)), key, slot]).sorted_unstable().collect()
        })
    }
}

impl Preimages for Constants {
    /// Only what has the very form that is hashed for the address of a new contract.
    fn gives_name(&self, start: &[u8], size: usize) -> bool {
        match *start {
            [0xff, ..] => size == SALTED_SIZE,
            [list @ 0xd6..=0xde, 0x94, ..] => size == usize::from(list - 0xbf),
            _ => false,
        }
    }

    fn origin(&self, hook: Hook, least: &IBig, greatest: &IBig) -> Origin {
        let Some((least, greatest)) =
            word(least).zip(word(greatest)).filter(|(least, _)| looks_random(least))
        else {
            return Origin::Unknown;
        };
        if hook != Hook::KryptoKeccak256raw {
            return Origin::Unknown;
        }
        if let Some((_, input)) = self.simple().range(least..=greatest).next() {
            return Origin::Input(input.clone());
        }
        let entries = self.entries();
        let found = entries.get(entries.partition_point(|[digest, ..]| *digest < least));
        if let Some([_, key, slot]) = found.filter(|[digest, ..]| *digest <= greatest) {
            return Origin::Input(entry(*key, *slot));
        }
        let pairs =
            self.pairs.get_or_init(|| (0..=u16::MAX).map(|pair| (hash(&pair.to_be_bytes()), pair)).collect());
        match pairs.range(least..=greatest).next() {
            Some((_, pair)) => Origin::Input(pair.to_be_bytes().into()),
            None if self.literals().numbers.range(least..=greatest).next().is_some() => Origin::Nobody,
            None => Origin::Unknown,
        }
    }
}

fn hash(input: &[u8]) -> U256 {
    keccak256(input).into()
}

fn entry(key: U256, slot: U256) -> Vec<u8> {
    [key.to_be_bytes::<32>(), slot.to_be_bytes::<32>()].concat()
}

fn word(number: &IBig) -> Option<U256> {
    U256::checked_from_limbs_slice(number.as_ubig().map(UBig::as_words)?)
}

/// Masks, text and small numbers do not: their upper bytes repeat, or are all ASCII.
fn looks_random(number: &U256) -> bool {
    let upper = &number.to_be_bytes::<32>()[..24];
    upper.iter().unique().count() > 12 && !upper.is_ascii()
}
