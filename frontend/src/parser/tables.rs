//! A grammar in the form that the chart runs on.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use kcore::{Id, Table, id};
use serde::{Deserialize, Serialize};

use super::scanner::TokenKind;

id!(pub RuleId);
id!(pub WantId);
id!(
    /// A rule with a dot in it. The slots of one rule are consecutive.
    pub SlotId
);

impl SlotId {
    pub fn next(self) -> SlotId {
        SlotId(self.0 + 1)
    }
}

/// The first slot of a rule that reads one operand and then the end of the text.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Start(pub(super) SlotId);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Symbol {
    Token(TokenKind),
    Want(WantId),
    End,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Slot {
    /// What follows the dot.
    pub next: Symbol,
    pub rule: RuleId,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rule {
    pub first: SlotId,
    /// Its first operand has to suit the place of the whole, so it adds nothing to a prediction.
    pub transparent: bool,
    /// Messages do not suggest it.
    pub obscure: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Want {
    /// Indexed by [`RuleId`].
    pub accepts: FixedBitSet,
    /// Those of the accepted rules that can match no text.
    pub empty: Vec<RuleId>,
    /// The want whose prediction serves this one: itself, or one that accepts more.
    pub predicts_as: WantId,
    /// What messages call it.
    pub name: String,
    #[serde(skip)]
    pub prediction: OnceLock<Prediction>,
}

/// What can begin where a want begins.
#[derive(Debug)]
pub struct Prediction {
    pub rules: FixedBitSet,
    pub tokens: FixedBitSet,
}

/// An *entry* is a slot that only empty operands come before.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Tables {
    pub slots: Table<SlotId, Slot>,
    pub rules: Table<RuleId, Rule>,
    pub wants: Table<WantId, Want>,
    /// The entries before each token.
    pub token_entries: Table<TokenKind, Vec<SlotId>>,
    /// The entries before an operand that each token follows.
    pub infix_entries: Table<TokenKind, Vec<(WantId, SlotId)>>,
    /// The entries before any other operand.
    pub open_entries: Vec<(WantId, SlotId)>,
}

impl Tables {
    /// Finds the rules that can be empty, and then the entries.
    pub fn index(&mut self, token_kinds: usize) {
        self.find_empty_rules();
        let mut token_entries: Table<TokenKind, _> = std::iter::repeat_n(Vec::new(), token_kinds).collect();
        let mut infix_entries: Table<TokenKind, _> = std::iter::repeat_n(Vec::new(), token_kinds).collect();
        let mut open_entries = Vec::new();
        for slot in self.rules.ids().flat_map(|rule| self.entries(rule)) {
            match self.slots[slot].next {
                Symbol::Token(kind) => token_entries[kind].push(slot),
                Symbol::Want(want) => match self.slots[slot.next()].next {
                    Symbol::Token(kind) => infix_entries[kind].push((want, slot)),
                    _ => open_entries.push((want, slot)),
                },
                Symbol::End => {}
            }
        }
        infix_entries[TokenKind::ANY] = infix_entries.values().flatten().copied().collect();
        (self.token_entries, self.infix_entries, self.open_entries) =
            (token_entries, infix_entries, open_entries);
    }

    fn find_empty_rules(&mut self) {
        let mut known = FixedBitSet::with_capacity(self.rules.len());
        loop {
            let is_empty =
                |rule: &RuleId| self.entries(*rule).any(|slot| matches!(self.slots[slot].next, Symbol::End));
            let found: Vec<RuleId> =
                self.rules.ids().filter(is_empty).filter(|rule| !known.put(rule.index())).collect();
            if found.is_empty() {
                return;
            }
            for want in self.wants.values_mut() {
                want.empty.extend(found.iter().filter(|rule| want.accepts.contains(rule.index())));
            }
        }
    }

    pub fn entries(&self, rule: RuleId) -> impl Iterator<Item = SlotId> {
        std::iter::successors(Some(self.rules[rule].first), |&slot| match self.slots[slot].next {
            Symbol::Want(want) if !self.wants[want].empty.is_empty() => Some(slot.next()),
            _ => None,
        })
    }

    #[inline]
    pub fn prediction(&self, want: WantId) -> &Prediction {
        let want = self.wants[want].predicts_as;
        self.wants[want].prediction.get_or_init(|| self.predict(want))
    }

    fn predict(&self, root: WantId) -> Prediction {
        let mut rules = FixedBitSet::with_capacity(self.rules.len());
        let mut tokens = FixedBitSet::with_capacity(self.token_entries.len());
        tokens.insert(TokenKind::ANY.index());
        let mut seen = FixedBitSet::with_capacity(self.wants.len());
        let mut pending = vec![root];
        while let Some(want) = pending.pop() {
            let accepts = &self.wants[want].accepts;
            let mut new = accepts.clone();
            new.difference_with(&rules);
            for rule in new.ones().map(RuleId::new) {
                for slot in self.entries(rule) {
                    match self.slots[slot].next {
                        Symbol::Token(kind) => tokens.insert(kind.index()),
                        Symbol::Want(first) if !self.rules[rule].transparent => {
                            let first = self.wants[first].predicts_as;
                            pending.extend((!seen.put(first.index())).then_some(first));
                        }
                        Symbol::Want(_) | Symbol::End => {}
                    }
                }
            }
            rules.union_with(accepts);
        }
        Prediction { rules, tokens }
    }

    /// Whether the rest of a rule, from `slot`, can be empty or start with `token`.
    #[inline]
    pub fn can_continue(&self, mut slot: SlotId, token: TokenKind) -> bool {
        loop {
            match self.slots[slot].next {
                Symbol::End => return true,
                Symbol::Token(kind) => return kind == token || token == TokenKind::ANY,
                Symbol::Want(want) if self.prediction(want).tokens.contains(token.index()) => return true,
                Symbol::Want(want) if self.wants[want].empty.is_empty() => return false,
                Symbol::Want(_) => slot = slot.next(),
            }
        }
    }
}
