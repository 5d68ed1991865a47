//! K's abstract syntax, as text and as JSON. Both name each symbol by its label and flatten sequences.

use std::io::{self, Write};
use std::ptr;

use itertools::Itertools;
use serde_json::json;

use super::token::quote;
use super::tree::{Elements, Node, Root, Trees};
use crate::SymbolId;

const JSON_VERSION: u32 = 4;

/// A node as the abstract syntax has it, without its children.
enum Form<'a> {
    Token { text: &'a str, sort: &'a str },
    Variable { name: &'a str, sort: &'a str },
    Apply { label: &'a str, parameters: &'a [String], arity: usize },
    Sequence { arity: usize },
}

/// How a node is written around its children.
struct Frame {
    open: String,
    separator: &'static str,
    close: &'static str,
}

enum Task<'a> {
    Text(&'static str),
    Node(Node<'a>),
}

pub fn write_text<'a>(trees: &'a Trees, node: Node<'a>, out: &mut impl Write) -> io::Result<()> {
    write(trees, node, text_frame, out)
}

pub fn write_json<'a>(trees: &'a Trees, node: Node<'a>, out: &mut impl Write) -> io::Result<()> {
    write!(out, r#"{{"format":"KAST","version":{JSON_VERSION},"term":"#)?;
    write(trees, node, json_frame, out)?;
    out.write_all(b"}")
}

fn write<'a>(
    trees: &'a Trees,
    node: Node<'a>,
    frame: fn(Form) -> Frame,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut tasks = vec![Task::Node(node)];
    while let Some(task) = tasks.pop() {
        match task {
            Task::Text(text) => out.write_all(text.as_bytes())?,
            Task::Node(node) => {
                let (Frame { open, separator, close }, children) = unfold(trees, node, frame);
                out.write_all(open.as_bytes())?;
                let mut after = close;
                for child in children.into_iter().rev() {
                    tasks.extend([Task::Text(after), Task::Node(child)]);
                    after = separator;
                }
            }
        }
    }
    Ok(())
}

fn unfold<'a>(trees: &'a Trees, node: Node<'a>, frame: fn(Form) -> Frame) -> (Frame, Vec<Node<'a>>) {
    let sorts = &trees.signature.sorts;
    let is = |symbol, id| ptr::eq(symbol, trees.symbol(id));
    let (form, children) = match trees.root(node, Elements::ALL) {
        Root::Token(sort, text) => (frame(Form::Token { text: &text, sort: &sorts[sort].name }), Vec::new()),
        Root::Variable(variable) => {
            (frame(Form::Variable { name: &variable.name, sort: &sorts[variable.sort].name }), Vec::new())
        }
        Root::Apply(symbol, mut arguments) if is(symbol, SymbolId::THEN) || is(symbol, SymbolId::EMPTY) => {
            let mut items = Vec::new();
            while let [item, rest] = &arguments[..] {
                items.push(item.clone());
                match trees.root(rest.clone(), Elements::ALL) {
                    Root::Apply(next, parts) if is(next, SymbolId::THEN) || is(next, SymbolId::EMPTY) => {
                        arguments = parts;
                    }
                    _ => {
                        items.push(rest.clone());
                        break;
                    }
                }
            }
            (frame(Form::Sequence { arity: items.len() }), items)
        }
        Root::Apply(symbol, arguments) => {
            let parameters = &symbol.parameters;
            (
                frame(Form::Apply { label: &symbol.name, parameters, arity: arguments.len() }),
                arguments.into_vec(),
            )
        }
    };
    match children.len() {
        0 => (Frame { open: form.open + form.close, ..form }, children),
        _ => (form, children),
    }
}

fn leaf(open: String) -> Frame {
    Frame { open, separator: "", close: "" }
}

fn text_frame(form: Form) -> Frame {
    match form {
        Form::Token { text, sort } => {
            leaf(format!("#token({},{})", quote(text.chars()), quote(sort.chars())))
        }
        Form::Variable { name, .. } => leaf(name.to_owned()),
        Form::Apply { label, arity: 0, .. } => leaf(format!("{}(.KList)", text_label(label))),
        Form::Apply { label, .. } => Frame { open: text_label(label) + "(", separator: ",", close: ")" },
        Form::Sequence { arity: 0 } => leaf(".K".to_owned()),
        Form::Sequence { .. } => Frame { open: String::new(), separator: "~>", close: "" },
    }
}

fn text_label(label: &str) -> String {
    let rest = label.strip_prefix(|first: char| first == '#' || first.is_ascii_lowercase());
    let is_word = rest.is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_alphanumeric()));
    if is_word && label != "#token" && label != "#klabel" {
        label.to_owned()
    } else {
        format!("`{}`", label.replace('\\', "\\\\").replace('`', "\\`"))
    }
}

fn json_frame(form: Form) -> Frame {
    let list = |open| Frame { open, separator: ",", close: "]}" };
    match form {
        Form::Token { text, sort } => {
            leaf(format!(r#"{{"node":"KToken","sort":{},"token":{}}}"#, json_sort(sort), json!(text)))
        }
        Form::Variable { name, sort } => {
            leaf(format!(r#"{{"node":"KVariable","name":{},"sort":{}}}"#, json!(name), json_sort(sort)))
        }
        Form::Apply { label, parameters, arity } => {
            let parameters = parameters.iter().map(|sort| json_sort(sort)).join(",");
            let label = format!(r#"{{"node":"KLabel","name":{},"params":[{parameters}]}}"#, json!(label));
            list(format!(r#"{{"node":"KApply","label":{label},"arity":{arity},"args":["#))
        }
        Form::Sequence { arity } => list(format!(r#"{{"node":"KSequence","arity":{arity},"items":["#)),
    }
}

fn json_sort(name: &str) -> String {
    let (name, parameter) = match name.strip_suffix('}').and_then(|name| name.split_once('{')) {
        Some((name, parameter)) => (name, json_sort(parameter)),
        None => (name, String::new()),
    };
    format!(r#"{{"node":"KSort","name":{},"params":[{parameter}]}}"#, json!(name))
}
