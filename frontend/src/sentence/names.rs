//! The faults that show in a sentence's words alone: an unknown sort or symbol, a call with the wrong
//! number of arguments, and a keyword or attribute that has ended up inside the sentence.

use std::ops::Range;

use itertools::Itertools;
use kcore::Diagnostic;

use super::SentenceParser;
use super::habits::stem;
use crate::definition::{Item, Key, Production, Role};
use crate::grammar::sentences::Purpose;
use crate::outer::misspelt_keyword;
use crate::parser::{Faulty, LexemeKind, Reach, quote};
use crate::spelling::{self, capitalised};

/// The name after the last `sign` at or before the fault, if the fault is in it or just after, and where the
/// two are.
pub fn name_after<'t>(faulty: &Faulty<'t>, sign: char, inner: &[char]) -> Option<(Range<usize>, &'t str)> {
    let (text, fault) = (faulty.text, faulty.offset());
    let start = if text[fault..].starts_with(sign) { fault } else { text[..fault].rfind(sign)? };
    let rest = text[start + 1..].trim_start_matches(inner);
    let name = rest.split(|next: char| !next.is_ascii_alphanumeric() && next != '-').next()?;
    let end = text.len() - rest.len() + name.len();
    (text[end.min(fault)..fault].trim_start_matches('>').trim().is_empty()
        && name.starts_with(char::is_alphabetic))
    .then_some((start..end, name))
}

impl<'d> SentenceParser<'d> {
    pub(super) fn productions(&self) -> impl Iterator<Item = &'d Production> + Clone {
        self.grammar.scope.productions.iter().map(|&id| &self.definition.productions[id])
    }

    pub(super) fn unknown_sort(&self, faulty: &Faulty) -> Option<Diagnostic> {
        let (range, name) = name_after(faulty, ':', &[':', '>', ' '])?;
        let known = self.grammar.scope.sorts.iter().map(|&sort| self.definition.sorts[sort].name.as_str());
        let is_spaced = faulty.text[range.clone()].contains(' ');
        if self.grammar.parser.terminals().contains(format!(":{name}").as_str()) {
            let error = Diagnostic::error("a sort annotation cannot have a space after its `:`");
            return is_spaced.then(|| error.at(faulty.place(&range)).note(format!("write `:{name}`")));
        }
        let is_meant = spelling::nearest(name, known.clone()).is_some();
        let is_sort =
            !is_spaced && (is_meant || name.starts_with(char::is_uppercase) && faulty.offset() < range.end);
        let error = Diagnostic::error(format!("this module has no sort `{name}`")).at(faulty.place(&range));
        let advice = "declare it with `syntax`, or import a module that makes it public";
        is_sort.then(|| spelling::suggest(error, name, known, advice))
    }

    /// A sentence ends only at the keyword of the next, so it takes in what is misspelt after it.
    pub(super) fn stray_outer_syntax(&self, faulty: &Faulty) -> Option<Diagnostic> {
        let near = faulty.fault.saturating_sub(2).max(1)..faulty.lexemes.len().min(faulty.fault + 1);
        // The parser may already stop at the attributes that should have ended the sentence.
        let next_line = (near.end..faulty.lexemes.len()).find(|&index| faulty.starts_line(index));
        let next_line = next_line.filter(|&index| {
            faulty.word(index - 1) == "]" && faulty.word(index).starts_with(char::is_lowercase)
        });
        next_line.into_iter().chain(near).find_map(|index| {
            let (word, lexeme) = (faulty.word(index), &faulty.lexemes[index]);
            if lexeme.kind == LexemeKind::Token && faulty.starts_line(index) && faulty.word(index + 1) != "("
            {
                return Some(misspelt_keyword(word)?.at(faulty.place(&lexeme.range)));
            }
            let rest = faulty.text[lexeme.range.start..].strip_prefix('[')?;
            let key = rest.split(|next: char| !next.is_alphabetic() && next != '-').next()?;
            Key::named(&key.to_lowercase())
                .filter(|_| key.len() > 3 && !faulty.text[lexeme.range.end..].contains("=>"))?;
            let error = Diagnostic::error("malformed attributes").label(
                faulty.place(&(lexeme.range.start..faulty.text.len())),
                "expected one list in lower case, such as `[priority(40), owise]`",
            );
            Some(error.note("attributes come last, after any `requires` and `ensures`"))
        })
    }

    /// For the innermost call around the fault.
    pub(super) fn wrong_arity(&self, faulty: &Faulty) -> Option<Diagnostic> {
        let depth = |index: usize| match faulty.word(index) {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        };
        let mut level = 0;
        let open = (0..faulty.fault).rev().find(|&index| {
            level += depth(index);
            level > 0
        })?;
        let name = faulty.word(open.checked_sub(1).filter(|_| faulty.word(open) == "(")?);
        let (mut level, mut commas) = (0, 0);
        let close = (open..faulty.lexemes.len()).find(|&index| {
            level += depth(index);
            commas += usize::from(level == 1 && faulty.word(index) == ",");
            level == 0
        })?;
        let given = if close == open + 1 { 0 } else { commas + 1 };
        let is_named = |production: &&Production| matches!(production.items.first(), Some(Item::Terminal(first)) if first == name);
        let named = self.productions().filter(is_named).collect_vec();
        let has_commas = |sort| {
            self.productions().any(|list| {
                list.sort == sort && !list.is_prefix() && list.items.contains(&Item::Terminal(",".into()))
            })
        };
        let may_fit = |production: &&Production| {
            let arity = production.arguments().count();
            !production.is_prefix()
                || arity == given
                || (arity < given && production.arguments().any(has_commas))
        };
        if named.is_empty() || named.iter().any(may_fit) || faulty.word(open + 1) == "..." {
            return None;
        }
        let arities =
            named.iter().map(|production| production.arguments().count()).sorted().dedup().collect_vec();
        let noun = if arities == [1] { "argument" } else { "arguments" };
        let call = faulty.lexemes[open - 1].range.start..faulty.lexemes[close].range.end;
        let error = Diagnostic::error(format!(
            "`{name}` takes {} {noun}, but has {given}",
            arities.iter().join(" or ")
        ));
        let declared = named.iter().filter(|production| production.role == Role::Operator).take(3);
        Some(
            declared.fold(error.at(faulty.place(&call)), |error, each| {
                error.label(each.span, "it is declared here")
            }),
        )
    }

    /// The last resort for a word or sign at the fault that the grammar does not have.
    pub(super) fn undeclared(&self, faulty: &Faulty) -> Option<Diagnostic> {
        let is_name = |&index: &usize| {
            let (word, is_applied) = (faulty.word(index), faulty.word(index + 1) == "(");
            faulty.lexemes.get(index).is_some_and(|lexeme| lexeme.kind == LexemeKind::Token)
                && (word.starts_with(|first: char| first.is_lowercase() || first == '#')
                    || word.starts_with(char::is_uppercase) && is_applied && index < faulty.fault)
        };
        let earliest = faulty.fault.saturating_sub(usize::from(matches!(faulty.reach, Reach::Stopped(_))));
        let is_unknown_call = |index: &usize| {
            let word = faulty.word(*index);
            is_name(index)
                && !word.starts_with(char::is_uppercase)
                && faulty.word(index + 1) == "("
                && self.productions().all(|production| production.label != word)
        };
        let index = (0..earliest).find(is_unknown_call).or((earliest..=faulty.fault).find(is_name));
        let Some(index) = index else { return self.undeclared_sign(faulty) };
        if self.purpose == Purpose::Configurations && faulty.word(index.saturating_sub(1)) == "=" {
            return Some(faulty.error.clone().note("the value of a cell's attribute goes in double quotes"));
        }
        let word = faulty.word(index);
        let mut error =
            faulty.blame(&faulty.lexemes[index].range, format!("{} is not declared", quote(word)));
        if let Some(meant) = spelling::nearest(word, self.grammar.parser.terminals()) {
            error = error.note(format!("did you mean `{meant}`?"));
        }
        if faulty.word(index + 1) == "(" || word.starts_with('#') {
            return Some(error.note("declare it with `syntax`, or import a module that makes it public"));
        }
        error = error
            .note(format!("if it is a variable, start it with a capital letter: `{}`", capitalised(word)));
        let is_identifier = |sort| self.definition.sorts[sort].name == "Id";
        if self.grammar.scope.sorts.iter().copied().any(is_identifier) {
            error = error
                .note(format!("if it is a name in programs, declare `syntax Id ::= \"{word}\" [token]`"));
        }
        Some(error.note("otherwise declare it with `syntax`"))
    }

    fn undeclared_sign(&self, faulty: &Faulty) -> Option<Diagnostic> {
        faulty.lexemes.get(faulty.fault).filter(|lexeme| lexeme.kind == LexemeKind::Stray)?;
        let builtin = Item::Terminal(format!("{}Int", stem(faulty.word(faulty.fault))));
        let mut error = faulty.error.clone().note("no production that this module sees has this sign");
        let production = self.definition.productions.values().find(|each| each.items.contains(&builtin));
        if let (Some(production), Item::Terminal(builtin)) = (production, &builtin) {
            error = error.note(format!("on integers it is written `{builtin}`"));
            if !self.grammar.scope.modules.contains(&production.module) {
                error = self.definition.advise_import(error, production.module, self.module);
            }
        }
        Some(error)
    }
}
