//! Writes the terms of a path as Solidity would, except that arithmetic does not wrap around unless it says so.

use std::collections::HashMap;

use alloy_primitives::hex;
use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
use itertools::Itertools;
use kcore::{Diagnostic, Hook};
use kite_solidity::StorageLayout;
use kite_symbolic::algebra::Substitution;
use kite_symbolic::rewrite::State;
use kite_symbolic::term::{Operator, Term};

use crate::arguments::LENGTH_BITS;
use crate::report::panic_code;
use crate::stateful::explorer::Explorer;
use crate::stateful::paths::Path;
use crate::stateful::targets::Entry;
use crate::words::two_to;

type Summands = Vec<(String, Level)>;

/// A term is written to this depth, and with at most so many parts.
const DEEPEST: usize = 24;
const MOST_PARTS: usize = 300;

/// How tightly the root of an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Choice,
    Logic,
    Comparison,
    Sum,
    Product,
    Atom,
}

pub struct Writer<'w, 'a, 'o> {
    pub explorer: &'w mut Explorer<'a, 'o>,
    pub(super) state: &'w State,
    pub(super) entry: &'w Entry<'w>,
    pub(super) layout: Option<&'w StorageLayout>,
    /// What the terms that read storage are called.
    pub(super) names: HashMap<Term, String>,
    /// The contract's storage at first, and after each call to unknown code.
    pub(super) storages: Vec<Term>,
    /// A slot that was never written reads as zero, so for a reader each slot is there and holds a word.
    pub(super) present: Substitution,
    depth: usize,
    parts: usize,
}

impl<'w, 'a, 'o> Writer<'w, 'a, 'o> {
    pub fn new(
        explorer: &'w mut Explorer<'a, 'o>,
        Path { state, item, .. }: &'w Path,
        entry: &'w Entry<'w>,
    ) -> Result<Self, Diagnostic> {
        let layout = entry.contract.and_then(|contract| contract.storage_layout());
        let (names, storages, present) = Default::default();
        let mut writer =
            Writer { explorer, state, entry, layout, names, storages, present, depth: 0, parts: 0 };
        writer.name_reads(item)?;
        Ok(writer)
    }

    pub fn text(&mut self, term: &Term) -> String {
        if self.depth == 0 {
            self.parts = 0;
        }
        self.operand(&self.plain(term), Level::Choice)
    }

    pub(super) fn plain(&self, term: &Term) -> Term {
        let plain = self.explorer.algebra().plain().substitute(term, &self.present);
        if plain.is_false() { term.clone() } else { plain }
    }

    /// A word that stands for a `bool`.
    pub fn truth(&mut self, number: &Term) -> String {
        let algebra = self.explorer.algebra();
        self.text(&algebra.not(&algebra.equal(number, &Term::int(0))))
    }

    /// Leaves out what follows from the others, and what is technical.
    pub fn conditions(&mut self, mut conditions: Vec<Term>) -> Vec<String> {
        let algebra = self.explorer.algebra();
        conditions =
            conditions.iter().flat_map(|condition| self.plain(condition).conjuncts().to_vec()).collect();
        for index in (0..conditions.len()).rev() {
            let condition = conditions.remove(index);
            let others = self
                .explorer
                .restricted(&State::new(Term::EMPTY, [].into()), &algebra.all(conditions.clone()));
            if !self.is_technical(&condition) && !self.explorer.entails(&others, &condition) {
                conditions.insert(index, condition);
            }
        }
        let texts = conditions.iter().map(|condition| {
            self.parts = 0;
            self.operand(condition, Level::Logic)
        });
        texts.collect()
    }

    /// Whether it only says what every run is assumed to be like: that gas is left, that a reply has a size that can be
    /// paid for and is no failed assertion, or that the runner is not called.
    fn is_technical(&mut self, condition: &Term) -> bool {
        let is_named = |term: &Term, name: &str| term.as_variable().is_some_and(|it| *it.text == *name);
        let (runner, mut is_technical) = (self.explorer.runner_accounts().unwrap_or_default(), false);
        let runner =
            runner.iter().skip(1).map(|it| self.explorer.number(&self.explorer.address(it))).collect_vec();
        let is_on_reply = condition.variables().iter().any(|it| is_named(it, "?Size"));
        condition.visit(|term| {
            let is_panic = term.as_literal().and_then(|it| it.as_bytes()).and_then(panic_code).is_some();
            is_technical |= is_named(term, "?Left")
                || runner.contains(term)
                || (is_on_reply && (is_panic || *term == two_to(LENGTH_BITS)))
                || matches!(term.operands(Operator::Builtin(Hook::BytesLength)), Some([bytes]) if is_named(bytes, "?Output"));
            true
        });
        is_technical
    }

    /// The call to unknown code that a configuration has stopped at.
    pub fn call_out(&mut self, configuration: &Term) -> String {
        let symbols = self.explorer.symbols;
        let [callee, wei, input] =
            [symbols.address, symbols.value, symbols.input].map(|it| self.explorer.cell(configuration, it));
        let wei = if wei == self.explorer.word(Term::int(0)) {
            String::new()
        } else {
            format!("{{value: {}}}", self.text(&wei))
        };
        format!("{}.call{wei}({})", self.text(&callee), self.text(&input))
    }

    fn operand(&mut self, term: &Term, least: Level) -> String {
        match self.expression(term) {
            (text, level) if level < least => format!("({text})"),
            (text, _) => text,
        }
    }

    fn expression(&mut self, term: &Term) -> (String, Level) {
        if let Some(name) = self.names.get(term) {
            return (name.clone(), Level::Atom);
        } else if self.depth == DEEPEST || self.parts >= MOST_PARTS {
            return ("…".to_owned(), Level::Atom);
        }
        (self.depth, self.parts) = (self.depth + 1, self.parts + 1);
        let expression = self.root(term);
        self.depth -= 1;
        expression
    }

    fn root(&mut self, term: &Term) -> (String, Level) {
        match (term.operator(), term.arguments()) {
            (Operator::Variable, _) => {
                (term.as_variable().map(|name| variable(&name.text)).unwrap_or_default(), Level::Atom)
            }
            (Operator::Literal, _) => self.literal(term),
            (Operator::Sum, _) => self.sum(term),
            (Operator::Product, factors) => self.infix(factors, "*", Level::Product),
            (Operator::AtMost, [left, right]) => self.comparison(left, right, "<="),
            (Operator::Equal, [left, right]) => self.comparison(left, right, "=="),
            (Operator::And, parts) => self.infix(parts, "&&", Level::Logic),
            (Operator::Not, [formula]) => match (formula.operator(), formula.arguments()) {
                (Operator::AtMost, [left, right]) => self.comparison(left, right, ">"),
                (Operator::Equal, [left, right]) => self.comparison(left, right, "!="),
                (Operator::And, parts) => {
                    let algebra = self.explorer.algebra();
                    self.infix(&parts.iter().map(|part| algebra.not(part)).collect_vec(), "||", Level::Logic)
                }
                _ => (format!("!{}", self.operand(formula, Level::Atom)), Level::Atom),
            },
            (Operator::If, [condition, then, otherwise]) => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|it| self.operand(it, Level::Logic));
                (format!("{condition} ? {then} : {otherwise}"), Level::Choice)
            }
            (Operator::Concat, parts) => self.application("bytes.concat", parts),
            (Operator::Cast, [inner]) => self.expression(inner),
            (Operator::Builtin(hook), arguments) => self.builtin(hook, arguments),
            (Operator::Constructor(symbol) | Operator::Call(symbol), arguments @ [_, ..]) => self
                .application(
                    kite_ethereum::terms::name(self.explorer.rewriter.signature(), symbol),
                    arguments,
                ),
            _ => (format!("{:.200}", self.explorer.algebra().show(term)), Level::Atom),
        }
    }

    fn builtin(&mut self, hook: Hook, arguments: &[Term]) -> (String, Level) {
        match (hook, arguments) {
            (
                Hook::MintUvalue
                | Hook::MintInteger
                | Hook::MintRound
                | Hook::MintMInt2bytes
                | Hook::MintBytes2MInt,
                [inner],
            )
            | (Hook::BytesBytes2int, [inner, ..])
            | (Hook::BytesInt2bytes, [_, inner, _]) => self.expression(inner),
            (Hook::IntEdiv | Hook::IntTdiv | Hook::MintUdiv, _) => self.infix(arguments, "/", Level::Product),
            (Hook::IntEmod | Hook::IntTmod | Hook::MintUrem, _) => self.infix(arguments, "%", Level::Product),
            (Hook::IntAnd | Hook::MintAnd, _) => self.bitwise(arguments, "&"),
            (Hook::IntOr | Hook::MintOr, _) => self.bitwise(arguments, "|"),
            (Hook::IntXor | Hook::MintXor, _) => self.bitwise(arguments, "^"),
            (Hook::IntShl | Hook::MintShl, _) => self.bitwise(arguments, "<<"),
            (Hook::IntShr | Hook::MintLshr, _) => self.bitwise(arguments, ">>"),
            (Hook::IntPow | Hook::MintPow, _) => self.bitwise(arguments, "**"),
            (Hook::KryptoKeccak256raw, _) => self.application("keccak256", arguments),
            (Hook::KryptoSha256raw, _) => self.application("sha256", arguments),
            (Hook::BytesLength, [bytes]) => {
                (format!("{}.length", self.operand(bytes, Level::Atom)), Level::Atom)
            }
            (Hook::BytesSubstr, [bytes, start, end]) => (
                format!("{}[{}:{}]", self.operand(bytes, Level::Atom), self.text(start), self.text(end)),
                Level::Atom,
            ),
            _ => self.application(&format!("{hook:?}"), arguments),
        }
    }

    fn application(&mut self, name: &str, arguments: &[Term]) -> (String, Level) {
        (format!("{name}({})", arguments.iter().map(|argument| self.text(argument)).join(", ")), Level::Atom)
    }

    fn infix(&mut self, operands: &[Term], operator: &str, level: Level) -> (String, Level) {
        let least = if level == Level::Logic { Level::Comparison } else { Level::Atom };
        (operands.iter().map(|operand| self.operand(operand, least)).join(&format!(" {operator} ")), level)
    }

    /// Few readers know how tightly these bind.
    fn bitwise(&mut self, operands: &[Term], operator: &str) -> (String, Level) {
        (self.infix(operands, operator, Level::Product).0, Level::Comparison)
    }

    fn literal(&mut self, term: &Term) -> (String, Level) {
        if let Some(bytes) = term.as_literal().and_then(|value| value.as_bytes()) {
            return (
                if bytes.is_empty() { "\"\"".to_owned() } else { hex::encode_prefixed(bytes) },
                Level::Atom,
            );
        }
        match term.as_int().or_else(|| self.explorer.number(term).as_int()) {
            Some(value) if self.is_own_address(&value) => ("address(this)".to_owned(), Level::Atom),
            Some(value) => number(&value),
            None => (self.explorer.algebra().show(term), Level::Atom),
        }
    }

    fn is_own_address(&self, value: &IBig) -> bool {
        *value == UBig::from_be_bytes(self.entry.to.as_slice()).into()
    }

    fn sum(&mut self, term: &Term) -> (String, Level) {
        let (added, taken) = self.sides(term);
        let added = if added.is_empty() { vec![("0".to_owned(), Level::Atom)] } else { added };
        if let ([only], []) = (&added[..], &taken[..]) {
            return only.clone();
        }
        let taken =
            taken.iter().map(
                |(text, level)| {
                    if *level > Level::Sum { format!(" - {text}") } else { format!(" - ({text})") }
                },
            );
        (added.iter().map(|(text, _)| text).join(" + ") + &taken.collect::<String>(), Level::Sum)
    }

    /// The summands with positive signs, and those with negative ones.
    fn sides(&mut self, term: &Term) -> (Summands, Summands) {
        let ((constant, monomials), mut added, mut taken) = (term.summands(), Vec::new(), Vec::new());
        for (factor, monomial) in monomials.collect_vec() {
            let (side, factor) =
                if factor < IBig::ZERO { (&mut taken, -factor) } else { (&mut added, factor) };
            let text = self.operand(monomial, Level::Product);
            side.push((
                if factor == IBig::ONE {
                    text
                } else {
                    format!("{text} * {}", self.operand(&Term::int(factor), Level::Atom))
                },
                Level::Product,
            ));
        }
        match constant.cmp(&IBig::ZERO) {
            std::cmp::Ordering::Greater => added.push(self.literal(&Term::int(constant))),
            std::cmp::Ordering::Less => taken.push(self.literal(&Term::int(-constant))),
            std::cmp::Ordering::Equal => {}
        }
        (added, taken)
    }

    /// Whatever is subtracted goes to the other side.
    fn comparison(&mut self, left: &Term, right: &Term, operator: &str) -> (String, Level) {
        if right.as_int().is_none() {
            let [left, right] = [left, right].map(|side| self.operand(side, Level::Sum));
            return (format!("{left} {operator} {right}"), Level::Comparison);
        }
        let algebra = self.explorer.algebra();
        let (difference, one) = (algebra.subtract(left, right), Term::int(1));
        let is_off_by_one =
            right.as_int().is_some_and(|limit| limit == IBig::NEG_ONE || is_large_power(&(limit + 1)));
        let (difference, operator) = match operator {
            "<=" if is_off_by_one => (algebra.subtract(&difference, &one), "<"),
            ">" if is_off_by_one => (algebra.subtract(&difference, &one), ">="),
            _ => (difference, operator),
        };
        let side = |summands: Vec<(String, Level)>| match summands.is_empty() {
            true => "0".to_owned(),
            false => summands.into_iter().map(|(text, _)| text).join(" + "),
        };
        let (added, taken) = self.sides(&difference);
        (format!("{} {operator} {}", side(added), side(taken)), Level::Comparison)
    }
}

fn variable(name: &str) -> String {
    match name.trim_start_matches(['?', '_']) {
        "Output" => "reply".to_owned(),
        "Size" => "reply.length".to_owned(),
        "Balance" => "callee.balance".to_owned(),
        "CodeSize" => "code.length".to_owned(),
        cell @ ("Coinbase" | "GasLimit" | "BaseFee" | "Difficulty" | "PrevRandao") => {
            format!("block.{}", cell.to_lowercase())
        }
        "GasPrice" => "tx.gasprice".to_owned(),
        other => other.to_owned(),
    }
}

fn is_large_power(value: &IBig) -> bool {
    value.as_ubig().is_some_and(|value| value.bit_len() > 16 && value.count_ones() == 1)
}

fn number(value: &IBig) -> (String, Level) {
    if is_large_power(value) {
        (format!("2**{}", value.bit_len() - 1), Level::Atom)
    } else if is_large_power(&(value + 1)) {
        (format!("2**{} - 1", value.bit_len()), Level::Sum)
    } else if value.bit_len() > 128 {
        (format!("{value:#x}"), Level::Atom)
    } else {
        (value.to_string(), Level::Atom)
    }
}
