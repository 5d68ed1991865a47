//! The debugger's commands: how each is written, what help says of it, and what completes it.

use itertools::Itertools;
use kcore::{Diagnostic, Theory};
use kite_frontend::spelling::nearest;

use super::execution::Outcome;
use crate::rules;
use crate::text::{Text, Tone};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Step,
    Next,
    Back,
    Continue,
    Reverse,
    Goto,
    Instruction,
    Line,
    Over,
    Out,
    Where,
    Break,
    Delete,
    Show,
    Fold,
    Unfold,
    Rule,
    Why,
    Trace,
    Output,
    Branches,
    Branch,
    Path,
    Help,
    Quit,
}

/// What is being debugged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Run,
    Proof,
}

/// What decides the commands that there are.
#[derive(Clone, Copy)]
pub struct Mode {
    pub kind: Kind,
    /// Whether the program's own instructions are known.
    pub is_guided: bool,
}

/// Each verb with its name, its abbreviation, its arguments and its help.
const VERBS: [(Verb, &str, &str, &str, &str); 25] = [
    (Verb::Step, "step", "s", "[N]", "take one step, or N"),
    (Verb::Next, "next", "n", "[N]", "the same, without counting heating and cooling"),
    (Verb::Back, "back", "u", "[N]", "undo one step, or N"),
    (Verb::Continue, "continue", "c", "", "go on to a breakpoint, or to the end"),
    (Verb::Reverse, "reverse", "r", "", "go back to a breakpoint, or to the start"),
    (Verb::Goto, "goto", "g", "N|start|end", "go to a step, past any breakpoint"),
    (
        Verb::Instruction,
        "instruction",
        "i",
        "[N|-N]",
        "go to the program's next instruction, or N on, or N back",
    ),
    (Verb::Line, "line", "l", "[N|-N]", "the same by lines of its source"),
    (Verb::Over, "over", "o", "[N|-N]", "the same, without going into calls"),
    (Verb::Out, "out", "", "", "go on until the present function has returned"),
    (Verb::Where, "where", "", "", "the present line, and those that called it"),
    (
        Verb::Break,
        "break",
        "b",
        "[RULE|<CELL>|PATTERN]",
        "stop on a rule, a change or a match; or list breakpoints",
    ),
    (Verb::Delete, "delete", "d", "[N]", "remove a breakpoint, or all of them"),
    (Verb::Show, "show", "p", "[CELL ...]", "the configuration in brief, or these cells in full"),
    (Verb::Fold, "fold", "", "[CELL ...]", "hide these cells and their changes; or list those hidden"),
    (Verb::Unfold, "unfold", "", "[CELL ...]", "show these cells again, or all of them"),
    (Verb::Rule, "rule", "", "[RULE]", "the latest step with its whole rule, or another rule"),
    (Verb::Why, "why", "w", "[RULE]", "what applies next, or why nothing does, or why this does not"),
    (Verb::Trace, "trace", "t", "[N]", "the last ten rules, or the last N"),
    (Verb::Output, "output", "", "", "what the program has written so far"),
    (Verb::Branches, "branches", "", "", "the tree of branches, with their conditions"),
    (Verb::Branch, "branch", "", "N", "go to the start of a branch"),
    (Verb::Path, "path", "", "", "the path condition"),
    (Verb::Help, "help", "h", "", "this list"),
    (Verb::Quit, "quit", "q", "", "leave"),
];

impl Verb {
    fn suits(self, Mode { kind, is_guided }: Mode) -> bool {
        match self {
            _ if self.needs_guide() => is_guided,
            Verb::Output => kind == Kind::Run,
            Verb::Branches | Verb::Branch | Verb::Path => kind == Kind::Proof,
            _ => true,
        }
    }

    pub fn needs_guide(self) -> bool {
        matches!(self, Verb::Instruction | Verb::Line | Verb::Over | Verb::Out | Verb::Where)
    }

    /// Whether an empty line does it again.
    pub fn repeats(self) -> bool {
        matches!(self, Verb::Step | Verb::Next | Verb::Back | Verb::Continue | Verb::Reverse)
            || (self.needs_guide() && self != Verb::Where)
    }
}

/// The verb of a line that is not empty, and the rest of it.
pub fn parse(line: &str, mode: Mode) -> Outcome<(Verb, &str)> {
    let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    let Some(&(verb, name, _, arguments, _)) = VERBS.iter().find(|it| it.1 == word || it.2 == word) else {
        let advice = nearest(word, names(mode)).map(|name| format!("did you mean `{name}`?"));
        let error = Diagnostic::error(format!("there is no command `{word}`"));
        return Err(error.note(advice.unwrap_or("`help` lists them".into())));
    };
    if verb.needs_guide() && !mode.is_guided {
        Err(Diagnostic::error(format!("`{name}` is for bytecode")).note("`step` and `next` move by rules"))
    } else if !verb.suits(mode) {
        let other = if mode.kind == Kind::Run { "proof" } else { "run" };
        Err(Diagnostic::error(format!("`{name}` is for a {other}")))
    } else if arguments.is_empty() && !rest.is_empty() {
        Err(Diagnostic::error(format!("`{name}` takes no argument")))
    } else {
        Ok((verb, rest.trim()))
    }
}

fn names(mode: Mode) -> impl Iterator<Item = &'static str> {
    VERBS.iter().filter(move |it| it.0.suits(mode)).map(|it| it.1)
}

/// A number, which may have `_` or `,` between its digits; or `default`, if there is none.
pub fn number(argument: &str, default: Option<u64>) -> Outcome<u64> {
    let found = if argument.is_empty() { "nothing".into() } else { format!("`{argument}`") };
    let number = if argument.is_empty() { default } else { argument.replace(['_', ','], "").parse().ok() };
    number.ok_or_else(|| Diagnostic::error(format!("expected a number, found {found}")))
}

pub fn help(mode: Mode) -> Text {
    let mut text = Text::default();
    for (_, name, short, arguments, help) in VERBS.iter().filter(|it| it.0.suits(mode)) {
        let width = 28 - name.len();
        let line = text.line(0).add(Tone::Faint, format!("{short:2}")).add(Tone::Strong, name);
        line.add(Tone::Plain, format!(" {arguments:width$}{help}"));
    }
    text.line(0).add(
        Tone::Faint,
        "A RULE is a label, a LINE or FILE:LINE. A PATTERN is written like the left side of a rule.",
    );
    if mode.is_guided {
        text.line(0).add(Tone::Faint, "`break FILE:LINE` also takes a line of the program's source.");
    }
    text.line(0).add(Tone::Faint, "An empty line repeats a move, Tab completes, and Ctrl-C interrupts.");
    text
}

/// The words that a line editor can complete.
pub struct Vocabulary {
    mode: Mode,
    cells: Vec<String>,
    labels: Vec<String>,
}

impl Vocabulary {
    pub(super) fn new(theory: &Theory, mode: Mode) -> Vocabulary {
        let cells = super::cells(theory).map(|(_, name)| name.to_owned()).collect();
        Vocabulary { mode, cells, labels: rules::labels(theory).map(str::to_owned).collect() }
    }

    /// Where the last word of `typed` starts, and the words that it may become.
    pub fn complete(&self, typed: &str) -> (usize, Vec<String>) {
        let start = typed.trim_end_matches(|character: char| !character.is_whitespace()).len();
        let (before, word) = typed.split_at(start);
        let tags = self.cells.iter().map(|name| format!("<{name}>"));
        let words = match parse(before, self.mode) {
            _ if before.trim().is_empty() => names(self.mode).map(str::to_owned).collect(),
            Ok((Verb::Show | Verb::Fold | Verb::Unfold, _)) if word.starts_with('<') => tags.collect(),
            Ok((Verb::Show | Verb::Fold | Verb::Unfold, _)) => self.cells.clone(),
            Ok((Verb::Break, _)) => tags.chain(self.labels.clone()).collect(),
            Ok((Verb::Rule | Verb::Why, _)) => self.labels.clone(),
            Ok((Verb::Goto, _)) => vec!["start".into(), "end".into()],
            _ => Vec::new(),
        };
        (start, words.into_iter().filter(|it| it.starts_with(word)).sorted().dedup().collect())
    }
}
