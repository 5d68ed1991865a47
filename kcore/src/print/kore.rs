//! KORE, the notation of K's backends, in which each change of sort is written as an injection.

use std::io::{self, Write};
use std::ptr;

use itertools::Itertools;

use super::token::quote;
use super::tree::{Elements, Node, Root, Trees};
use crate::{Literal, SortId, SymbolId};

/// The characters that a name cannot have, and the four letters that stand for each.
const SIGNS: &str = " !\"#$%&'()*+,./:;<=>?@[\\]^_`{|}~";
const CODES: &str = "SpceBangQuotHashDolrPercAnd-AposLParRParStarPlusCommStopSlshColnSCln-LT-Eqls-GT-Ques-AT-\
                     LSqBBashRSqBXor-UndsBQuoLBraPipeRBraTild";

enum Task<'a> {
    Text(&'static str),
    /// With the sort of its place, if it has one.
    Node(Node<'a>, Option<SortId>),
}

pub fn write<'a>(trees: &'a Trees, node: Node<'a>, out: &mut impl Write) -> io::Result<()> {
    if !matches!(node, Node::Value(_)) {
        return Err(io::Error::other(
            "only a term without unknowns can be written as KORE; try `--output json`",
        ));
    }
    let sort_name = |sort: SortId| encode_sort(&trees.signature.sorts[sort].name);
    let mut tasks = vec![Task::Node(node, None)];
    while let Some(task) = tasks.pop() {
        let (node, place) = match task {
            Task::Node(node, place) => (node, place),
            Task::Text(text) => {
                out.write_all(text.as_bytes())?;
                continue;
            }
        };
        let root = trees.root(node.clone(), Elements::ALL);
        let sort = root.sort();
        // A freezer's item is a sequence here, and a repeated cell's key is a cell.
        if let Some(place) = place.filter(|&place| place != sort && trees.signature.is_subsort(sort, place)) {
            write!(out, "inj{{{}, {}}}(", sort_name(sort), sort_name(place))?;
            tasks.push(Task::Text(")"));
        }
        match root {
            Root::Token(_, text) => {
                write!(out, "\\dv{{{}}}({})", sort_name(sort), content(trees, &node, &text))?
            }
            Root::Variable(variable) => write!(out, "Var{}:{}", encode(&variable.name), sort_name(sort))?,
            Root::Apply(symbol, arguments) => {
                let is = |id| ptr::eq(symbol, trees.symbol(id));
                let name = match (is(SymbolId::THEN), is(SymbolId::EMPTY)) {
                    (true, _) => "kseq".to_owned(),
                    (_, true) => "dotk".to_owned(),
                    _ => format!("Lbl{}", encode(&symbol.name)),
                };
                write!(
                    out,
                    "{name}{{{}}}(",
                    symbol.parameters.iter().map(|name| encode_sort(name)).join(", ")
                )?;
                tasks.push(Task::Text(")"));
                for (position, argument) in arguments.into_iter().enumerate().rev() {
                    tasks.push(Task::Node(argument, symbol.arguments.get(position).copied()));
                    tasks.extend((position > 0).then_some(Task::Text(",")));
                }
            }
        }
    }
    Ok(())
}

/// A literal in quotes. Strings and bytes are quoted only once.
fn content(trees: &Trees, node: &Node, spelled: &str) -> String {
    let literal = if let Node::Value(value) = node { value.to_literal(trees.signature) } else { None };
    match literal {
        Some(Literal::String(_)) => spelled.to_owned(),
        Some(Literal::Bytes(_)) => spelled[1..].to_owned(),
        _ => quote(spelled.chars()),
    }
}

fn encode_sort(name: &str) -> String {
    match name.strip_suffix('}').and_then(|name| name.split_once('{')) {
        Some((name, parameter)) => format!("Sort{}{{{}}}", encode(name), encode_sort(parameter)),
        None => format!("Sort{}{{}}", encode(name)),
    }
}

/// Each run of other characters than letters, digits and `-` becomes their codes, between apostrophes.
fn encode(name: &str) -> String {
    let code = |sign: char| match SIGNS.find(sign) {
        Some(position) => CODES[4 * position..][..4].to_owned(),
        None => sign.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("{unit:04x}")).collect(),
    };
    let runs = name.chars().chunk_by(|next| next.is_ascii_alphanumeric() || *next == '-');
    let runs = runs.into_iter().map(|(is_plain, run)| match is_plain {
        true => run.collect(),
        false => format!("'{}'", run.map(code).collect::<String>()),
    });
    runs.collect::<Vec<String>>().concat()
}
