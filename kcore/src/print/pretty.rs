//! Lays a tree out in the user's syntax, following each symbol's notation.

use std::sync::LazyLock;

use super::brackets::Place;
use super::page::{ELLIPSIS, Line, Page};
use super::tree::{Node, Root, Trees, Variables};
use crate::{Piece, Symbol};

static PARENTHESES: LazyLock<[Piece; 3]> =
    LazyLock::new(|| [Piece::Text("( ".into()), Piece::Argument(0), Piece::Text(" )".into())]);

/// What is left to write. The next is at the top of the stack.
enum Task<'a> {
    Text(&'a str),
    Newline,
    Indent(isize),
    Node { node: Node<'a>, place: Option<Place<'a>>, depth: usize, indented_by: isize },
}

pub fn line<'a>(trees: &'a Trees, node: Node<'a>, mut line: Line) -> String {
    _ = write(trees, node, &mut line);
    line.text
}

pub fn write<'a, P: Page>(trees: &'a Trees, node: Node<'a>, page: &mut P) -> Result<(), P::Stop> {
    let (signature, elements) = (trees.signature, page.elements());
    let mut tasks = vec![Task::Node { node, place: None, depth: 0, indented_by: 0 }];
    let mut indentation = 0;
    while let Some(task) = tasks.pop() {
        match task {
            Task::Text(text) => page.text(text, indentation)?,
            Task::Newline => page.newline()?,
            Task::Indent(change) => indentation += change,
            Task::Node { depth, .. } if depth > elements.most => page.text(ELLIPSIS, indentation)?,
            Task::Node { node, place, depth, indented_by } => match trees.root(node, elements) {
                Root::Token(_, text) => page.text(&text, indentation)?,
                Root::Variable(variable) => {
                    page.text(&variable.name, indentation)?;
                    if let Variables::WithSorts = trees.variables {
                        page.text(&format!(":{}", signature.sorts[variable.sort].name), indentation)?;
                    }
                }
                Root::Apply(symbol, arguments) => match place {
                    Some(place) if place.needs_brackets(signature, symbol) => {
                        let layout = place.bracket(signature, symbol.sort).unwrap_or(&*PARENTHESES);
                        let inside = Node::Apply(symbol, arguments.into_iter().collect());
                        schedule(&mut tasks, layout, &[inside], depth, |_| None);
                    }
                    _ => {
                        if indented_by != 0 && place.is_some_and(|place| place.continues(symbol)) {
                            indentation -= indented_by;
                            tasks.push(Task::Indent(indented_by));
                        }
                        schedule_application(&mut tasks, symbol, &arguments, depth, place);
                    }
                },
            },
        }
    }
    Ok(())
}

fn schedule_application<'a>(
    tasks: &mut Vec<Task<'a>>,
    symbol: &'a Symbol,
    arguments: &[Node<'a>],
    depth: usize,
    outer: Option<Place<'a>>,
) {
    let place = |argument| Some(Place::new(symbol, argument, outer));
    schedule(tasks, &symbol.notation.layout, arguments, depth + 1, place);
}

fn schedule<'a>(
    tasks: &mut Vec<Task<'a>>,
    layout: &'a [Piece],
    arguments: &[Node<'a>],
    depth: usize,
    place: impl Fn(usize) -> Option<Place<'a>>,
) {
    let (start, mut indented_by) = (tasks.len(), 0);
    tasks.extend(layout.iter().filter_map(|piece| {
        Some(match *piece {
            Piece::Text(ref text) => Task::Text(text),
            Piece::Newline => Task::Newline,
            Piece::Indent | Piece::Dedent => {
                let change = if *piece == Piece::Indent { 1 } else { -1 };
                indented_by += change;
                Task::Indent(change)
            }
            Piece::Argument(index) => {
                Task::Node { node: arguments.get(index)?.clone(), place: place(index), depth, indented_by }
            }
        })
    }));
    tasks[start..].reverse();
}
