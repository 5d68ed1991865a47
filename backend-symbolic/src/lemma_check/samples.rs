//! Ground values for a lemma's variables: small ones first, so that a counterexample is easy to read, and then
//! those at the edges of the usual word sizes and next to the lemma's own literals. They are the same each time.

use dashu_int::{IBig, UBig};
use fastrand::Rng;
use kcore::value::Float;
use kcore::{Domain, Hook, Literal, Rule, SortId, SymbolId, SymbolKind, Term, Theory};

use super::Case;

/// The first attempts use small values only.
const SMALL_ATTEMPTS: usize = 200;
const WORD_SIZES: [usize; 9] = [7, 8, 16, 31, 32, 63, 64, 160, 256];
const STRINGS: [&str; 8] = ["", "a", "b", "ab", "0", "-12", "A b\n", "é\u{1f600}"];
const FLOATS: [&str; 8] = ["0.0", "1.0", "-1.5", "0.1", "-0.0", "1e308", "Infinity", "NaN"];
const BYTE_LENGTHS: [usize; 8] = [0, 1, 2, 3, 4, 31, 32, 33];
/// How far a value may nest beyond its size, for sorts that have no constants.
const SLACK: isize = 4;

pub struct Samples<'a> {
    theory: &'a Theory,
    rule: &'a Rule,
    /// Those that the lemma mentions.
    literals: Vec<Literal>,
    rng: Rng,
    range: Range,
}

#[derive(Clone, Copy, PartialEq)]
enum Range {
    Small,
    Wide,
}

impl<'a> Samples<'a> {
    pub fn new(theory: &'a Theory, rule: &'a Rule) -> Samples<'a> {
        let mut literals = Vec::new();
        for side in [&rule.left, &rule.right].into_iter().chain(&rule.requires) {
            side.walk(&mut |term| {
                if let Term::Literal(literal) = term {
                    literals.push(literal.clone());
                }
            });
        }
        Samples { theory, rule, literals, rng: Rng::with_seed(0), range: Range::Small }
    }

    /// `None` if no value was found for some variable. Variables of one sort are often given equal values.
    pub fn case(&mut self, attempt: usize) -> Option<Case> {
        self.range = if attempt < SMALL_ATTEMPTS { Range::Small } else { Range::Wide };
        let (size, variables) = (1 + 3 * attempt.min(SMALL_ATTEMPTS) / SMALL_ATTEMPTS, &self.rule.variables);
        let mut case = Case::default();
        for variable in variables.values() {
            let earlier: Vec<_> =
                case.ids().filter(|&other| variables[other].sort == variable.sort).collect();
            let value = match self.rng.choice(earlier).filter(|_| self.rng.u8(..6) == 0) {
                Some(other) => case[other].clone(),
                None => self.value(variable.sort, size as isize)?,
            };
            case.push(value);
        }
        Some(case)
    }

    fn value(&mut self, sort: SortId, size: isize) -> Option<Term> {
        let signature = &self.theory.signature;
        let is_leaf = |head: &SymbolId| signature.symbols[*head].arguments.is_empty();
        let mut heads: Vec<SymbolId> = signature.heads(sort).collect();
        if sort == SortId::KITEM && self.rng.u8(..4) > 0 {
            heads = vec![SymbolId::INT];
        } else if heads.iter().any(is_leaf) && (size <= 0 || self.rng.u8(..4) == 0) {
            heads.retain(is_leaf);
        } else if !heads.iter().all(is_leaf) && self.rng.bool() {
            heads.retain(|head| !is_leaf(head));
        }
        let head = self.rng.choice(heads).filter(|_| size > -SLACK)?;
        let symbol = &signature.symbols[head];
        match symbol.kind {
            SymbolKind::Head(domain) => self.builtin(head, domain, size),
            _ => self.apply(head, size - 1),
        }
    }

    fn apply(&mut self, symbol: SymbolId, size: isize) -> Option<Term> {
        let sorts = &self.theory.signature.symbols[symbol].arguments;
        Some(Term::Apply(symbol, sorts.iter().map(|&sort| self.value(sort, size)).collect::<Option<_>>()?))
    }

    fn builtin(&mut self, head: SymbolId, domain: Domain, size: isize) -> Option<Term> {
        let mentioned: Vec<_> = self.literals.iter().filter(|literal| literal.head() == head).collect();
        if let Some(literal) = self.rng.choice(mentioned).filter(|_| self.rng.u8(..5) == 0) {
            return Some(Term::Literal(literal.clone()));
        }
        Some(Term::Literal(match domain {
            Domain::Int => Literal::Int(self.integer()),
            Domain::MInt { width } => {
                let near = match self.rng.u8(..4) {
                    0 => (IBig::ONE << (width as usize).saturating_sub(1)) - self.rng.u8(..2),
                    _ => self.integer(),
                };
                let bits = near & IBig::from((UBig::ONE << width as usize) - 1u8);
                Literal::MInt { head, width, bits: bits.try_into().ok()? }
            }
            Domain::String => Literal::String(self.pick(&STRINGS).into()),
            Domain::Float => Literal::Float { head, value: self.pick(&FLOATS).parse::<Float>().ok()? },
            Domain::Bytes => {
                let length = self.pick(&BYTE_LENGTHS);
                Literal::Bytes((0..length).map(|_| self.pick(&[0, 1, 2, 0xff, 0x7f, 0x80])).collect())
            }
            Domain::Token => Literal::Token { head, text: self.pick(&["x", "y", "z"]).into() },
            Domain::Map => {
                return self.collection(head, [Hook::MapUnit, Hook::MapElement, Hook::MapConcat], size);
            }
            Domain::Set => {
                return self.collection(head, [Hook::SetUnit, Hook::SetElement, Hook::SetConcat], size);
            }
            Domain::List => {
                return self.collection(head, [Hook::ListUnit, Hook::ListElement, Hook::ListConcat], size);
            }
        }))
    }

    /// The choices that are plainest come first.
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        let most = if self.range == Range::Small { choices.len().min(4) } else { choices.len() };
        choices[self.rng.usize(..most)]
    }

    fn integer(&mut self) -> IBig {
        let near = match (self.range, self.rng.u8(..6)) {
            (Range::Small, _) => return self.rng.i8(-2..=4).into(),
            (Range::Wide, 0 | 1) => self.rng.i8(-40..=70).into(),
            (Range::Wide, 2) => {
                let numbers = self.literals.iter().filter_map(|literal| match literal {
                    Literal::Int(number) => Some(number.clone()),
                    Literal::MInt { bits, .. } => Some(bits.clone().into()),
                    _ => None,
                });
                self.rng.choice(numbers.collect::<Vec<_>>()).unwrap_or_default()
            }
            (Range::Wide, 3) => IBig::from(self.rng.i64(..)) >> self.rng.usize(..64),
            (Range::Wide, _) => (IBig::ONE << self.pick(&WORD_SIZES)) * self.pick(&[1, 1, -1]),
        };
        near + self.rng.i8(-1..=1)
    }

    /// A map whose keys happen to repeat has no value, and so the case is not counted.
    fn collection(&mut self, head: SymbolId, hooks: [Hook; 3], size: isize) -> Option<Term> {
        let symbols = &self.theory.signature.symbols;
        let [unit, element, concatenation] = hooks.map(|hook| {
            symbols
                .ids()
                .find(|&id| symbols[id].hook() == Some(hook) && symbols[id].sort == symbols[head].sort)
        });
        let mut whole = None;
        for _ in 0..self.rng.isize(0..=size.max(0)) {
            let element = self.apply(element?, size - 1)?;
            whole = Some(match whole {
                Some(others) => Term::Apply(concatenation?, vec![others, element]),
                None => element,
            });
        }
        whole.or(unit.map(Term::constant))
    }
}
