//! Turns rules over classes into [`Tables`], in which each operand is the set of rules that it accepts.

use fixedbitset::FixedBitSet;
use kcore::{Diagnostic, Id, Table, id};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Parser;
use super::scanner::{Scanner, Terminal, TokenKind};
use super::tables::{Rule, RuleId, Slot, SlotId, Start, Symbol, Tables, Want, WantId};
use crate::definition::ProductionId;

id!(
    /// A nonterminal.
    pub Class
);

/// The rules that an operand refuses although their class fits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Exclusion {
    None,
    Productions(Vec<ProductionId>),
    /// Those that are [`Draft::open_ended`].
    OpenEnded,
}

#[derive(Clone, Debug)]
pub enum Part {
    Token(TokenKind),
    Operand(Class, Exclusion),
}

#[derive(Clone, Debug)]
pub struct Draft {
    pub class: Class,
    pub parts: Vec<Part>,
    /// What [`Exclusion::Productions`] knows it by.
    pub production: Option<ProductionId>,
    /// It is an operator that ends in an operand.
    pub open_ended: bool,
    /// Its first operand has to suit the place of the whole, whatever its own class says.
    pub transparent: bool,
    /// Messages do not suggest it.
    pub obscure: bool,
}

impl Draft {
    pub fn new(class: Class, parts: Vec<Part>) -> Draft {
        Draft { class, parts, production: None, open_ended: false, transparent: false, obscure: false }
    }
}

pub struct Builder<Action> {
    /// Each one's name, and the classes whose rules it also accepts.
    classes: Table<Class, (String, Vec<Class>)>,
    terminals: Table<TokenKind, Terminal>,
    literals: FxHashMap<String, TokenKind>,
    patterns: FxHashMap<String, TokenKind>,
    layout: Vec<String>,
    drafts: Table<RuleId, Draft>,
    actions: Table<RuleId, Action>,
    slots: usize,
}

impl<Action> Default for Builder<Action> {
    fn default() -> Self {
        Builder {
            classes: Table::default(),
            terminals: std::iter::repeat_n(Terminal::Reserved, TokenKind::RESERVED).collect(),
            literals: FxHashMap::default(),
            patterns: FxHashMap::default(),
            layout: Vec::new(),
            drafts: Table::default(),
            actions: Table::default(),
            slots: 0,
        }
    }
}

impl<Action> Builder<Action> {
    pub fn class(&mut self, name: &str) -> Class {
        self.classes.push((name.to_owned(), Vec::new()))
    }

    /// Lets the rules of `lesser` stand wherever `greater` is wanted. This is transitive.
    pub fn include(&mut self, lesser: Class, greater: Class) {
        self.classes[greater].1.push(lesser);
    }

    /// The token with exactly this text, which is not empty.
    pub fn literal(&mut self, text: &str) -> Part {
        Part::Token(self.literals.get(text).copied().unwrap_or_else(|| {
            let kind = self.terminals.push(Terminal::Literal(text.to_owned()));
            self.literals.insert(text.to_owned(), kind);
            kind
        }))
    }

    /// The literal tokens so far whose text passes `test`.
    pub fn literals(&self, test: impl Fn(&str) -> bool) -> Vec<Part> {
        let passes = |terminal: &Terminal| matches!(terminal, Terminal::Literal(text) if test(text));
        self.terminals
            .iter()
            .filter(|(_, terminal)| passes(terminal))
            .map(|(kind, _)| Part::Token(kind))
            .collect()
    }

    pub fn pattern(&mut self, pattern: &str, precedence: i64, name: &str) -> Part {
        let terminal =
            || Terminal::Pattern { pattern: pattern.to_owned(), precedence, name: name.to_owned() };
        Part::Token(
            *self.patterns.entry(pattern.to_owned()).or_insert_with(|| self.terminals.push(terminal())),
        )
    }

    pub fn layout(&mut self, pattern: &str) {
        self.layout.push(pattern.to_owned());
    }

    pub fn rule(&mut self, draft: Draft, action: Action) {
        self.slots += draft.parts.len() + 1;
        self.drafts.push(draft);
        self.actions.push(action);
    }

    /// In each rule so far that has a token, makes the operands of `classes` take all of `wider`.
    pub fn widen_operands(&mut self, classes: &FxHashSet<Class>, wider: Class) {
        let has_token = |draft: &&mut Draft| draft.parts.iter().any(|part| matches!(part, Part::Token(_)));
        for part in self.drafts.values_mut().filter(has_token).flat_map(|draft| &mut draft.parts) {
            match part {
                Part::Operand(class, _) if classes.contains(class) => *class = wider,
                _ => {}
            }
        }
    }

    /// Adds the rule that parses a whole text of this class.
    pub fn start(&mut self, class: Class, action: Action) -> Start {
        let start = Start(SlotId::new(self.slots));
        let parts = vec![Part::Operand(class, Exclusion::None), Part::Token(TokenKind::END)];
        let unwanted = self.class("");
        self.rule(Draft::new(unwanted, parts), action);
        start
    }

    pub fn finish(self) -> Result<Parser<Action>, Diagnostic> {
        let mut wants = Wants::new(&self.classes, &self.drafts);
        let mut tables = Tables::default();
        for (rule, draft) in self.drafts.iter() {
            let first = SlotId::new(tables.slots.len());
            tables.rules.push(Rule { first, transparent: draft.transparent, obscure: draft.obscure });
            for part in &draft.parts {
                let next = match part {
                    Part::Token(kind) => Symbol::Token(*kind),
                    Part::Operand(class, exclusion) => Symbol::Want(wants.intern(*class, exclusion)),
                };
                tables.slots.push(Slot { next, rule });
            }
            tables.slots.push(Slot { next: Symbol::End, rule });
        }
        tables.wants = wants.table;
        tables.index(self.terminals.len());
        Ok(Parser { scanner: Scanner::new(self.terminals, self.layout)?, tables, actions: self.actions })
    }
}

struct Wants<'b> {
    classes: &'b Table<Class, (String, Vec<Class>)>,
    rule_count: usize,
    by_class: Table<Class, Vec<RuleId>>,
    by_production: FxHashMap<ProductionId, Vec<RuleId>>,
    open_ended: FixedBitSet,
    transparent: FixedBitSet,
    known: FxHashMap<(Class, &'b Exclusion), WantId>,
    table: Table<WantId, Want>,
}

impl<'b> Wants<'b> {
    fn new(classes: &'b Table<Class, (String, Vec<Class>)>, drafts: &Table<RuleId, Draft>) -> Self {
        let mut by_class: Table<Class, _> = classes.ids().map(|_| Vec::new()).collect();
        let mut by_production: FxHashMap<_, Vec<RuleId>> = FxHashMap::default();
        for (rule, draft) in drafts.iter() {
            by_class[draft.class].push(rule);
            if let Some(production) = draft.production {
                by_production.entry(production).or_default().push(rule);
            }
        }
        let those = |test: fn(&Draft) -> bool| {
            drafts.iter().filter(|(_, draft)| test(draft)).map(|(rule, _)| rule.index()).collect()
        };
        let (open_ended, transparent) = (those(|draft| draft.open_ended), those(|draft| draft.transparent));
        let (rule_count, known, table) = (drafts.len(), FxHashMap::default(), Table::default());
        Wants { classes, rule_count, by_class, by_production, open_ended, transparent, known, table }
    }

    fn intern(&mut self, class: Class, exclusion: &'b Exclusion) -> WantId {
        if let Some(&want) = self.known.get(&(class, exclusion)) {
            return want;
        }
        let whole = (*exclusion != Exclusion::None).then(|| self.intern(class, &Exclusion::None));
        let mut accepts =
            whole.map_or_else(|| self.rules_of(class), |whole| self.table[whole].accepts.clone());
        match exclusion {
            Exclusion::None => {}
            Exclusion::OpenEnded => accepts.difference_with(&self.open_ended),
            Exclusion::Productions(productions) => {
                let rules = productions.iter().filter_map(|production| self.by_production.get(production));
                rules.flatten().for_each(|rule| accepts.remove(rule.index()));
            }
        }
        // Under a transparent rule, even what is excluded here can begin here.
        let wider = whole.filter(|_| !accepts.is_disjoint(&self.transparent));
        let predicts_as = wider.unwrap_or(WantId::new(self.table.len()));
        let name = self.classes[class].0.clone();
        let want = Want { accepts, empty: Vec::new(), predicts_as, name, prediction: Default::default() };
        let want = self.table.push(want);
        self.known.insert((class, exclusion), want);
        want
    }

    fn rules_of(&self, class: Class) -> FixedBitSet {
        let mut rules = FixedBitSet::with_capacity(self.rule_count);
        let mut seen = FixedBitSet::with_capacity(self.classes.len());
        let mut pending = vec![class];
        while let Some(class) = pending.pop() {
            if !seen.put(class.index()) {
                self.by_class[class].iter().for_each(|rule| rules.insert(rule.index()));
                pending.extend(&self.classes[class].1);
            }
        }
        rules
    }
}
