//! The state space in Graphviz's DOT language.

use std::fmt::Write;

use itertools::Itertools;
use kcore::{Id, RuleId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cells::Entry;
use crate::space::{Space, StateId};
use crate::system::System;

/// A graph shows at most this many states, which are the nearest.
pub const MOST_DRAWN: usize = 1000;
/// The most lines in a node, and the most characters in each.
const LINES: usize = 12;
const WIDTH: usize = 60;

pub struct Graph {
    nodes: Vec<Node>,
}

struct Node {
    /// Of the cells in which the states differ.
    lines: Vec<String>,
    /// `None` if the state was not expanded.
    edges: Option<Vec<(RuleId, StateId)>>,
    is_marked: bool,
}

impl Graph {
    pub(crate) fn new(system: &mut dyn System, space: &Space, marked: &[StateId]) -> Graph {
        let states = (0..space.counts().states.min(MOST_DRAWN)).map(StateId::new);
        let described: Vec<Vec<Entry>> = states.map(|state| system.describe(space.key(state))).collect();
        let mut holders = FxHashMap::<&Entry, usize>::default();
        described.iter().flatten().for_each(|entry| *holders.entry(entry).or_default() += 1);
        let marked: FxHashSet<usize> = marked.iter().map(|state| state.index()).collect();
        let node = |(index, entries): (usize, &Vec<Entry>)| Node {
            lines: (entries.iter().filter(|entry| index == 0 || holders[entry] < described.len()))
                .map(Entry::line)
                .collect(),
            edges: (index < space.edges.count())
                .then(|| space.edges.row(index).iter().copied().unique().collect()),
            is_marked: marked.contains(&index),
        };
        Graph { nodes: described.iter().enumerate().map(node).collect() }
    }

    /// A final state has a double border, and one whose steps are not all shown a dashed one. Solutions, and the
    /// states of a counterexample, are filled.
    pub fn dot(&self, mut name: impl FnMut(RuleId) -> String) -> String {
        let mut dot = String::from(
            "digraph states {\n  node [shape=box, fontname=monospace, fontsize=10, fillcolor=gold];\n  \
             edge [fontname=monospace, fontsize=9];\n",
        );
        for (index, Node { lines, edges, is_marked }) in self.nodes.iter().enumerate() {
            let (shown, hidden): (Vec<_>, Vec<_>) =
                edges.iter().flatten().partition(|(_, to)| to.index() < self.nodes.len());
            let is_open = edges.is_none() || !hidden.is_empty();
            let style = [(*is_marked, "filled"), (is_open, "dashed")].into_iter();
            let style = style.filter_map(|(applies, style)| applies.then_some(style)).join(",");
            let borders = if edges.as_ref().is_some_and(Vec::is_empty) { 2 } else { 1 };
            let lines =
                lines.iter().map(String::as_str).take(LINES).chain((lines.len() > LINES).then_some("…"));
            let label: String = lines.map(|line| escaped(line) + "\\l").collect();
            _ = writeln!(dot, "  {index} [label=\"{label}\", style=\"{style}\", peripheries={borders}];");
            for &(rule, to) in shown {
                let label = if rule == RuleId::NONE { String::new() } else { escaped(&name(rule)) };
                _ = writeln!(dot, "  {index} -> {} [label=\" {label}\"];", to.0);
            }
        }
        dot + "}\n"
    }
}

/// Graphviz reads escapes that start with a backslash in a label, and HTML's entities too.
fn escaped(line: &str) -> String {
    let mut line = line.replace(char::is_control, " ");
    if let Some((end, _)) = line.char_indices().nth(WIDTH) {
        line.replace_range(end.., "…");
    }
    line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
