//! The input of a call with unknown arguments: every well-formed encoding, as a term and a condition.

use alloy_json_abi::{Function, Param};
use itertools::Itertools;
use kcore::{Hook, SortId, Value};
use kite_solidity::Contract;
use kite_symbolic::algebra::Algebra;
use kite_symbolic::term::{Operator, Term};

use crate::abi::{Range, Type};
use crate::lengths::Short;
use crate::words::{WORD, to_bytes, two_to, unsigned};

/// No array or string has more than two to this power of bytes. Solidity cannot decode one of 2^64.
pub const LENGTH_BITS: usize = 56;
/// How many shapes the arguments of one call may have.
const MOST_SHAPES: usize = 1024;
/// How many words the arguments may have, not counting those in arrays of any length.
const MOST_WORDS: usize = 1 << 14;

/// An encoding, for all values of its variables that meet the condition.
#[derive(Clone)]
pub struct Encoding {
    pub bytes: Term,
    pub condition: Term,
    pub arrays: Vec<Array>,
}

/// The items of an array of any length. That each is well formed takes a quantifier to say, so it is left out of
/// the condition, and [said of those that were read](Array::facts).
#[derive(Clone)]
pub struct Array {
    /// Unknown bytes, which start with the items.
    source: Term,
    size: Term,
    /// That of each word of an item.
    words: Vec<Range>,
}

pub struct Encoder<'a> {
    pub algebra: &'a Algebra,
    pub word: SortId,
    /// The contract in whose sources to find how many members each enum has. With none, an enum is any `uint8`.
    pub declarations: Option<&'a Contract>,
    /// The greatest length of an array whose items vary in size. Such an array has a shape for each length.
    pub longest: usize,
    /// With this, everything has a shape for each length.
    pub short: Option<Short>,
    /// Whether anything had.
    pub is_bounded: bool,
}

impl Encoder<'_> {
    /// One encoding for each shape.
    pub fn call(&mut self, function: &Function) -> Result<Vec<Encoding>, String> {
        let selector = self.plain(self.algebra.value(&Value::bytes(function.selector().as_slice())));
        Ok(self
            .arguments(&function.inputs)?
            .iter()
            .map(|arguments| self.joined([&selector, arguments]))
            .collect())
    }

    pub fn arguments(&mut self, parameters: &[Param]) -> Result<Vec<Encoding>, String> {
        let fields = Type::fields(parameters, self.declarations)?;
        let words = fields.iter().map(|(_, kind)| kind.size(self.longest.max(1)));
        if words.fold(0, usize::saturating_add) > MOST_WORDS {
            return Err(format!("its arguments have more than {MOST_WORDS} words"));
        }
        let fields = fields.iter().map(|(name, kind)| (name.clone(), kind)).collect_vec();
        self.tuple(&fields)
    }

    fn value(&mut self, name: &str, kind: &Type) -> Result<Vec<Encoding>, String> {
        let items = |item, length| (0..length).map(|at| (format!("{name}[{at}]"), item)).collect_vec();
        match kind {
            Type::Word(range) => Ok(vec![self.scalar(name, range)]),
            Type::Bytes if let Some(short) = self.short => {
                self.is_bounded = true;
                Ok((0..=short.bytes).map(|length| self.short_string(name, length)).collect())
            }
            Type::Bytes => Ok(vec![self.string(name)]),
            Type::FixedArray(item, length) => self.tuple(&items(&**item, *length)),
            Type::Array(item) if let (None, Some(words)) = (self.short, item.words()) => {
                Ok(vec![self.array(name, words)])
            }
            Type::Array(item) => {
                self.is_bounded = true;
                let mut shapes = Vec::new();
                for length in 0..=self.short.map_or(self.longest, |short| short.items) {
                    let count = self.plain(self.number(Term::int(length)));
                    let contents = self.tuple(&items(&**item, length))?;
                    shapes.extend(contents.iter().map(|content| self.joined([&count, content])));
                }
                Ok(shapes)
            }
            Type::Tuple(fields) => self
                .tuple(&fields.iter().map(|(field, kind)| (format!("{name}.{field}"), kind)).collect_vec()),
        }
    }

    /// The heads of the fields, and then the tails of those whose sizes vary.
    fn tuple(&mut self, fields: &[(String, &Type)]) -> Result<Vec<Encoding>, String> {
        let choices: Vec<_> = fields.iter().map(|(name, kind)| self.value(name, kind)).try_collect()?;
        if choices.iter().map(Vec::len).fold(1, usize::saturating_mul) > MOST_SHAPES {
            return Err(format!("its nested arrays have more than {MOST_SHAPES} shapes; lower --max-length"));
        }
        let heads: usize =
            fields.iter().map(|(_, kind)| WORD * kind.words().map_or(1, |words| words.len())).sum();
        let lay_out = |values: Vec<&Encoding>| {
            let (mut offset, mut parts, mut tails) = (Term::int(heads), Vec::new(), Vec::new());
            for (value, (_, kind)) in values.into_iter().zip(fields) {
                if kind.words().is_none() {
                    parts.push(self.plain(self.number(offset.clone())));
                    offset = self.algebra.add(&offset, &self.algebra.plain().size(&value.bytes));
                    tails.push(value);
                } else {
                    parts.push(value.clone());
                }
            }
            self.joined(parts.iter().chain(tails))
        };
        Ok(choices.iter().multi_cartesian_product().map(lay_out).collect())
    }

    pub fn scalar(&self, name: &str, range: &Range) -> Encoding {
        let word = self.algebra.fresh(name, self.word);
        let number = unsigned(self.algebra, &word);
        let (bytes, condition) = match *range {
            Range::Left { bytes } => {
                let shifted = self.algebra.multiply(&number, &two_to(8 * (WORD - bytes)));
                (self.number(shifted), self.algebra.less(&number, &two_to(8 * bytes)))
            }
            _ => (to_bytes(self.algebra, &word), fits(self.algebra, &number, range)),
        };
        Encoding { bytes, condition, arrays: Vec::new() }
    }

    fn string(&self, name: &str) -> Encoding {
        let (length, content, _) = self.unknown_bytes(name, 1);
        let algebra = self.algebra;
        let rounded = algebra.add(&length, &Term::int(WORD - 1));
        let words = self.builtin(Hook::IntEdiv, SortId::INT, &[rounded, Term::int(WORD)]);
        let missing = algebra.subtract(&algebra.multiply(&words, &Term::int(WORD)), &length);
        let nothing = algebra.value(&Value::bytes(&[]));
        let padding = algebra.plain().repeat(nothing.sort(), &missing, &Term::int(0));
        self.joined([&self.plain(self.number(length)), &content, &self.plain(padding)])
    }

    fn short_string(&self, name: &str, length: usize) -> Encoding {
        let word = |start| {
            self.scalar(&format!("{name}[{start}:]"), &Range::Left { bytes: WORD.min(length - start) })
        };
        let words = (0..length).step_by(WORD).map(word).collect_vec();
        self.joined([self.plain(self.number(Term::int(length)))].iter().chain(&words))
    }

    fn array(&self, name: &str, words: Vec<Range>) -> Encoding {
        let (length, mut content, source) = self.unknown_bytes(name, WORD * words.len());
        content.arrays.push(Array { source, size: self.algebra.plain().size(&content.bytes), words });
        self.joined([&self.plain(self.number(length)), &content])
    }

    /// A length, so many units of unknown bytes, and the variable that they are the start of. As a slice, they
    /// have a size that is plain from their form.
    pub fn unknown_bytes(&self, name: &str, unit: usize) -> (Term, Encoding, Term) {
        let algebra = self.algebra;
        let length = unsigned(algebra, &algebra.fresh(&format!("{name}.length"), self.word));
        let (source, size) =
            (algebra.fresh(name, SortId::BYTES), algebra.multiply(&length, &Term::int(unit)));
        let condition = algebra.and(
            &algebra.at_most(&size, &two_to(LENGTH_BITS)),
            &algebra.at_most(&size, &algebra.plain().size(&source)),
        );
        let bytes = self.builtin(Hook::BytesSubstr, SortId::BYTES, &[source.clone(), Term::int(0), size]);
        (length, Encoding { bytes, condition, arrays: Vec::new() }, source)
    }

    fn number(&self, number: Term) -> Term {
        let word = self.builtin(Hook::MintInteger, self.word, &[number]);
        to_bytes(self.algebra, &word)
    }

    pub fn plain(&self, bytes: Term) -> Encoding {
        Encoding { bytes, condition: Term::TRUE, arrays: Vec::new() }
    }

    pub fn joined<'e>(&self, parts: impl IntoIterator<Item = &'e Encoding>) -> Encoding {
        let parts = parts.into_iter().collect_vec();
        Encoding {
            bytes: self.algebra.plain().concatenate(SortId::BYTES, parts.iter().map(|part| &part.bytes)),
            condition: self.algebra.all(parts.iter().map(|part| part.condition.clone())),
            arrays: parts.iter().flat_map(|part| part.arrays.clone()).collect(),
        }
    }

    fn builtin(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Term {
        self.algebra.plain().builtin(hook, sort, arguments).term
    }
}

impl Array {
    /// That each word which these formulas read from the array is well formed, if it is a word of an item.
    pub fn facts(&self, algebra: &Algebra, formulas: &[Term]) -> Term {
        let (scope, mut facts) = (algebra.plain(), Vec::new());
        let stride = Term::int(WORD * self.words.len());
        algebra.all(formulas.iter().cloned()).visit(|term| {
            if let Some([source, start, end]) = term.operands(Operator::Builtin(Hook::BytesSubstr))
                && *source == self.source
                && algebra.subtract(end, start) == Term::int(WORD)
                && let Some(number) = scope.big_endian(term)
            {
                let place = scope.builtin(Hook::IntEmod, SortId::INT, &[start.clone(), stride.clone()]).term;
                let is_within =
                    algebra.and(&algebra.at_most(&Term::int(0), start), &algebra.at_most(end, &self.size));
                facts.extend(self.words.iter().enumerate().map(|(index, kind)| {
                    let is_there = algebra.and(&is_within, &algebra.equal(&place, &Term::int(WORD * index)));
                    algebra.implies(&is_there, &fits(algebra, &number, kind))
                }));
            }
            !term.is_ground()
        });
        algebra.all(facts)
    }
}

/// Whether the word with this unsigned value is in a range.
pub fn fits(algebra: &Algebra, number: &Term, range: &Range) -> Term {
    match *range {
        Range::Unsigned { bits } => algebra.less(number, &two_to(bits)),
        Range::Enum { members } => algebra.less(number, &Term::int(members)),
        Range::Signed { bits } => {
            let least = algebra.subtract(&two_to(8 * WORD), &two_to(bits - 1));
            algebra.or(&algebra.less(number, &two_to(bits - 1)), &algebra.at_most(&least, number))
        }
        Range::Left { bytes } => {
            let rest = algebra.plain().builtin(
                Hook::IntEmod,
                SortId::INT,
                &[number.clone(), two_to(8 * (WORD - bytes))],
            );
            algebra.equal(&rest.term, &Term::int(0))
        }
    }
}
