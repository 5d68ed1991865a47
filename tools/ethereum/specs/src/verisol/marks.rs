//! Puts marks in the place of annotations. Every line keeps its number.

use std::collections::BTreeMap;
use std::ops::Range;

use alloy_primitives::{B256, U256};
use itertools::Itertools;
use kcore::FileId;

use super::annotations::{Annotation, Annotations, Kind, Watched};
use super::locals::{Gift, MOST_GIFTS};
use super::tree::{Node, Tree};

/// The number under which a plain `assert` gives its condition.
pub const OWN_NUMBER: usize = MOST_GIFTS;

/// Both use what `BYTE` gives, since even without its optimiser solc drops an instruction whose result is not.
const HELPERS: &str = "
  function word(uint256 index, uint256 value) internal pure returns (bool isDone) {
    assembly { isDone := iszero(byte(index, value)) }
  }
  function truth(uint256 index, bool value) internal pure returns (bool same) {
    assembly { same := iszero(iszero(value)) same := or(byte(index, same), same) }
  }
  function flag(uint256 index, bool value) internal pure returns (bool isDone) {
    assembly { isDone := iszero(byte(index, iszero(iszero(value)))) }
  }
";

#[derive(Default)]
struct Edits(BTreeMap<FileId, Vec<(Range<usize>, String)>>);

/// The index of the `BYTE` that gives a value under a number, and then raises an event unless that is 0.
pub fn index(event: usize, number: usize) -> B256 {
    ((U256::from(u32::from_be_bytes(*b"kite")) << 224_usize) + U256::from(64 * event + number)).into()
}

fn library(file: FileId) -> String {
    format!("KiteMarks{}", file.0)
}

/// An expression that is true.
fn marks(file: FileId, gifts: &[Gift], event: usize) -> String {
    let library = library(file);
    let give = |(number, Gift { text, is_truth, guards, .. }): (usize, &Gift)| {
        let helper = if *is_truth { "flag" } else { "word" };
        let unless = guards.iter().map(|guard| format!("!({guard}) || ")).join("");
        format!("({unless}{library}.{helper}({}, {text})) && ", index(0, number))
    };
    format!("{}{library}.word({}, 0)", gifts.iter().enumerate().map(give).join(""), index(event, OWN_NUMBER))
}

/// The new text of each file that changes.
pub fn rewritten(tree: &Tree, annotations: &Annotations) -> Vec<(FileId, String)> {
    let mut edits = Edits::default();
    annotations.all.iter().for_each(|annotation| edits.mark(annotation));
    annotations.watched.values().for_each(|watched| edits.watch(watched));
    let apply = |(file, mut edits): (FileId, Vec<(Range<usize>, String)>)| {
        let (old, mut new, mut done) = (&tree.sources[file].text, String::new(), 0);
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        for (range, text) in edits {
            new += &old[done..range.start];
            new += &text;
            new.extend(old[range.clone()].matches('\n'));
            done = range.end;
        }
        (file, format!("{new}{}\nlibrary {} {{{HELPERS}}}\n", &old[done..], library(file)))
    };
    edits.0.into_iter().map(apply).collect()
}

impl Edits {
    fn replace(&mut self, file: FileId, range: Range<usize>, text: String) {
        self.0.entry(file).or_default().push((range, text));
    }

    fn insert(&mut self, file: FileId, at: usize, text: String) {
        self.replace(file, at..at, text);
    }

    fn surround(&mut self, node: Node, before: String, after: &str) {
        self.insert(node.file, node.range().start, before);
        self.insert(node.file, node.range().end, after.to_owned());
    }

    fn mark(&mut self, Annotation { kind, call, around, event, gifts, .. }: &Annotation) {
        let (file, marks) = (call.file, marks(call.file, gifts, *event));
        let tested = around.filter(|it| it.kind() != "DoWhileStatement").map(|it| it.get("condition"));
        match (kind, tested.filter(|condition| condition.exists()), around.map(|it| it.get("body"))) {
            (Kind::Plain, ..) => {
                let before = format!("{}.truth({}, ", library(file), index(*event, OWN_NUMBER));
                return self.surround(call.list("arguments")[0], before, ")");
            }
            (_, Some(condition), _) => self.surround(condition, format!("{marks} && ("), ")"),
            (_, _, Some(body)) if body.kind() == "Block" => {
                self.insert(file, body.range().start + 1, format!(" {marks};"));
            }
            (Kind::Assert | Kind::Invariant, ..) => return self.replace(file, call.range(), marks),
            _ => {}
        }
        self.replace(file, call.range(), "true".to_owned());
    }

    /// A modifier outside all others marks its start and its end.
    fn watch(&mut self, Watched { function, events: [start, returns, end], parameters, results }: &Watched) {
        let (file, name) = (function.file, format!("kiteAround{start}"));
        let invocation = format!(" {name}({}) ", marks(file, parameters, *start));
        self.insert(file, function.get("parameters").range().end, invocation);
        let definition = format!(" modifier {name}(bool) {{ _; {}; }}", marks(file, &[], *end));
        self.insert(file, function.range().end, definition);
        if results.is_empty() {
            return;
        }
        let mut names = Vec::new();
        for variable in function.variables("returnParameters") {
            let made = format!("kiteResult{}", names.len());
            if variable.name().is_empty() {
                self.insert(file, variable.range().end, format!(" {made}"));
            }
            names.push(if variable.name().is_empty() { made } else { variable.name().to_owned() });
        }
        let (names, marks, body) = (names.join(", "), marks(file, results, *returns), function.get("body"));
        // A `for` is one statement that ends where the `return` did, and takes no `else` that follows.
        for statement in body.all().into_iter().filter(|node| node.kind() == "Return") {
            let (at, value) = (statement.range().start, statement.get("expression"));
            if value.exists() {
                self.replace(file, at..at + "return".len(), format!("for (({names}) = "));
                self.insert(file, value.range().end, format!("; {marks};) return ({names})"));
            } else {
                self.insert(file, at, format!("for (; {marks};) "));
            }
        }
        self.insert(file, body.range().end - 1, format!("{marks}; "));
    }
}
