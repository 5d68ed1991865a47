//! Typesets `syntax` declarations as the lines of a BNF grammar.

use itertools::Itertools;
use kite_frontend::definition::{Grouping, ProductionId};
use kite_frontend::index::origins::sort_name;
use kite_frontend::written::ast::{self, Declaration, Item};

use super::Writer;
use super::outline::{Part, Production};
use crate::corpus::Reading;
use crate::model::{Alternative, Relation, Style, TargetId, Text, Token, spelling};

/// The attributes that only name a production, or say how tools print or encode it. The source has them.
const UNSHOWN: [&str; 21] = [
    "symbol",
    "klabel",
    "group",
    "format",
    "color",
    "colors",
    "latex",
    "smtlib",
    "smt-hook",
    "terminator-symbol",
    "unit",
    "element",
    "index",
    "wrapElement",
    "update",
    "left",
    "right",
    "non-assoc",
    "applyPriority",
    "label",
    "unused",
];

/// A level of precedence with more operators than this is shown by the names that its source uses.
const LISTED_OPERATORS: usize = 24;

/// Such as `Exp + Exp`.
pub fn production_name(production: &ast::Production) -> String {
    spelling(&items(&production.items, Naming::Sorts, &mut |sort| Token::new(sort_name(sort), Style::Sort)))
}

pub fn shown_attributes(attributes: &[ast::Attribute]) -> impl Iterator<Item = String> {
    attributes.iter().filter(|attribute| !UNSHOWN.contains(&&*attribute.key)).map(|attribute| {
        match (&*attribute.key, &*attribute.argument) {
            ("hook", _) => "built in".to_owned(),
            (key, "") => key.to_owned(),
            (key, argument) => format!("{key}({argument})"),
        }
    })
}

#[derive(PartialEq, Eq)]
enum Naming {
    Sorts,
    SortsAndArguments,
}

fn items(items: &[Item], naming: Naming, sort: &mut dyn FnMut(&ast::Sort) -> Token) -> Text {
    let notation = |text: &str| Token::new(text, Style::Notation);
    let (mut text, mut previous) = (Vec::new(), None);
    let is_call = matches!(items, [Item::Terminal(name), Item::Terminal(open), .., Item::Terminal(close)]
        if open == "(" && close == ")" && name.ends_with(char::is_alphanumeric));
    for item in items {
        let terminal = if let Item::Terminal(terminal) = item { terminal.as_str() } else { "" };
        let is_tight = is_call && (previous == Some("(") || ["(", ",", ")"].contains(&terminal));
        text.extend((previous.is_some() && !is_tight).then(Token::space));
        previous = Some(terminal);
        match item {
            Item::Terminal(_) if terminal.is_empty() => text.push(notation("ε")),
            Item::Terminal(_) if is_call && ["(", ",", ")"].contains(&terminal) => {
                text.push(Token::new(terminal, Style::Plain));
            }
            Item::Terminal(_) => text.push(spelled(terminal)),
            Item::Regex(regex) => {
                text.extend([notation("/"), Token::new(escaped(regex), Style::Literal), notation("/")])
            }
            Item::Argument { name, sort: argument } => {
                let name = name.as_ref().filter(|_| naming == Naming::SortsAndArguments);
                text.extend(name.map(|name| notation(&format!("{name}: "))));
                text.push(sort(argument));
            }
            Item::List { element, separator, non_empty } => {
                text.extend([sort(element), notation(if *non_empty { "+" } else { "*" })]);
                if !separator.is_empty() {
                    text.extend([notation(" separated by "), spelled(separator)]);
                }
            }
        }
    }
    text
}

/// A terminal that could not be seen is quoted.
fn spelled(terminal: &str) -> Token {
    let text = if terminal.trim() == terminal { terminal.to_owned() } else { format!("{terminal:?}") };
    Token::new(text, Style::Terminal)
}

fn escaped(regex: &str) -> String {
    regex.replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t")
}

fn grouping_name(grouping: Grouping) -> &'static str {
    match grouping {
        Grouping::Left => "left",
        Grouping::Right => "right",
        Grouping::NonAssociative => "non-assoc",
    }
}

/// What a level's productions share is said of its first.
fn precedence(Production { written, blocks, level, position, .. }: &Production) -> String {
    let groupings = [Grouping::Left, Grouping::Right, Grouping::NonAssociative];
    let own = written.attributes.iter().find_map(|attribute| {
        groupings.into_iter().find(|&grouping| grouping_name(grouping) == attribute.key)
    });
    let shared = blocks[*level].grouping.filter(|_| *position == 0);
    let level_name = (blocks.len() > 1 && *position == 0).then(|| format!("level {}", level + 1));
    level_name.as_deref().into_iter().chain(own.or(shared).map(grouping_name)).join(", ")
}

/// Single words that share a line of the source share one of the grammar.
pub fn add_line(lines: &mut Vec<Alternative>, line: Alternative) {
    let shares = |last: &&mut Alternative| {
        (line.sign, last.right.len(), line.right.len()) == ("|", 1, 1)
            && (&last.source.place, &last.attributes) == (&line.source.place, &line.attributes)
            && last.notes.is_empty()
            && line.precedence.is_empty()
    };
    match (lines.last_mut().filter(shares), &line.declares[..]) {
        (Some(last), &[target]) => {
            last.source.text += &format!(" | {}", line.source.text);
            last.notes = line.notes;
            last.others.push((target, line.right));
        }
        _ => lines.push(line),
    }
}

impl Writer<'_> {
    /// A declaration that prose has interrupted names its sort again, unless it `continues` a grammar.
    pub(super) fn alternative(
        &mut self,
        production: &Production,
        part: &Part,
        continues: bool,
    ) -> Alternative {
        let (target, parameters) = (self.catalogue.at(self.place(part)), production.parameters);
        let (mut right, mut operands) = (Vec::new(), Vec::new());
        right.extend(items(&production.written.items, Naming::SortsAndArguments, &mut |sort| {
            let token = self.sort(sort, parameters);
            operands.extend(token.link);
            token
        }));
        let (sort, mut line) = (self.sort(production.sort, parameters), self.line(part));
        if let Some(target) = target {
            let first = production.blocks[0].productions[0].span.start;
            if self.catalogue.sort_at(crate::corpus::Place { file: self.file, start: first }).is_none() {
                self.catalogue.record(sort.link, Relation::Extended, target);
            }
            operands
                .into_iter()
                .for_each(|operand| self.catalogue.record(operand, Relation::Operand, target));
        }
        line.declares.extend(target);
        Alternative {
            left: Vec::from_iter((production.is_first() || !continues).then_some(sort)),
            sign: match production.position {
                _ if production.is_first() => "::=",
                0 => ">",
                _ => "|",
            },
            right,
            precedence: precedence(production),
            attributes: shown_attributes(&production.written.attributes).join(", "),
            ..line
        }
    }

    /// Any `syntax` declaration that has no productions.
    pub(super) fn declaration(&mut self, declaration: &Declaration, part: &Part) -> Vec<Alternative> {
        let (line, notation) = (self.line(part), |text: &str| vec![Token::new(text, Style::Notation)]);
        vec![match declaration {
            Declaration::Sort { parameters, sort, attributes, .. } => Alternative {
                left: vec![self.sort(sort, parameters)],
                right: notation("is a sort"),
                attributes: shown_attributes(attributes).join(", "),
                ..line
            },
            Declaration::Synonym { name, sort, .. } => Alternative {
                left: vec![self.sort(name, &[])],
                sign: "=",
                right: vec![self.sort(sort, &[])],
                ..line
            },
            Declaration::Lexical { name, regex, .. } => {
                let right =
                    items(&[Item::Regex(regex.clone())], Naming::Sorts, &mut |sort| self.sort(sort, &[]));
                let left = vec![Token::new(&name.text, Style::Sort)];
                Alternative { left, sign: "=", right, attributes: "lexical".to_owned(), ..line }
            }
            Declaration::Associativity { grouping, tags } => Alternative {
                left: notation("grouping"),
                right: self.tags(tags),
                precedence: grouping_name(*grouping).to_owned(),
                ..line
            },
            Declaration::Priority { levels, .. } => return self.priorities(levels, part, line),
            Declaration::Productions { .. } | Declaration::Bubble(_) => return Vec::new(),
        }]
    }

    fn priorities(&self, levels: &[Vec<ast::Name>], part: &Part, first: Alternative) -> Vec<Alternative> {
        let resolved = self.corpus.readings.iter().find_map(|reading| {
            let mut all = reading.definition.modules.values().flat_map(|module| &module.priorities);
            Some((reading, all.find(|priority| reading.place(priority.span) == self.place(part))?))
        });
        let mut first = Some(Alternative { left: vec![Token::new("precedence", Style::Notation)], ..first });
        let lines = levels.iter().enumerate().map(|(level, tags)| {
            let operators =
                resolved.and_then(|(reading, priority)| self.operators(reading, priority.levels.get(level)?));
            let line = first.take().unwrap_or_else(|| Alternative { sign: ">", ..Alternative::default() });
            let right = operators.unwrap_or_else(|| self.tags(tags));
            Alternative { right, precedence: format!("level {}", level + 1), ..line }
        });
        lines.collect()
    }

    fn operators(&self, reading: &Reading, productions: &[ProductionId]) -> Option<Text> {
        let targets = productions.iter().filter_map(|&id| self.catalogue.production(reading, id)).unique();
        let operator =
            |target: TargetId| Token::new(&self.catalogue.targets[target].name, Style::Plain).to(target);
        let operators = targets.map(operator).collect_vec();
        (1..=LISTED_OPERATORS).contains(&operators.len()).then(|| listed(operators))
    }

    fn tags(&self, tags: &[ast::Name]) -> Text {
        let tag = |tag: &ast::Name| {
            Token::new(&tag.text, Style::Plain).to(self.catalogue.named(&tag.text).first().copied())
        };
        listed(tags.iter().map(tag).collect())
    }

    fn line(&mut self, part: &Part) -> Alternative {
        let declares = Vec::from_iter(self.catalogue.sort_at(self.place(part)));
        Alternative {
            notes: self.notes(&part.notes),
            declares,
            source: self.source(&part.range),
            ..Alternative::default()
        }
    }

    fn sort(&self, sort: &ast::Sort, parameters: &[ast::Name]) -> Token {
        if parameters.iter().any(|parameter| parameter.text == sort.name) {
            return Token::new(&sort.name, Style::Variable);
        }
        let name = sort_name(sort);
        let target = self.catalogue.sort(&name, &self.corpus.readings[0]);
        Token::new(name, Style::Sort).to(target)
    }
}

fn listed(tokens: Vec<Token>) -> Text {
    Itertools::intersperse(tokens.into_iter(), Token::new("  ·  ", Style::Notation)).collect()
}
