//! A `run` block, with the `input`, `output` and `result` blocks that follow it.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use itertools::Itertools;
use kcore::builtin::World;
use kcore::{Diagnostic, Id, SourceFile, Span, Table, Value};
use kite_frontend::{Io, PROGRAM};

use super::evaluation::Evaluator;
use super::{Shown, panel, placed};
use crate::excerpt::Excerpt;
use crate::model::{Block, ExhibitId, Kind, Style, Token};

pub struct Run {
    variables: Vec<(String, Excerpt)>,
    input: String,
    checks: Vec<(ExhibitId, Span, Check)>,
    /// Where the last configuration goes, if nothing is checked.
    place: ExhibitId,
}

enum Check {
    Output(String),
    Cells(Vec<Expected>),
}

struct Expected {
    name: String,
    /// `None` if the cell is only to be shown.
    content: Option<String>,
    span: Span,
}

impl Run {
    /// Lines such as `$LIMIT = 10` come before the program.
    pub fn new(block: &Excerpt, place: ExhibitId) -> Run {
        let (mut variables, mut rest) = (Vec::new(), block.text.as_str());
        while let Some((name, value)) = rest.lines().next().and_then(binding) {
            variables.push((name.to_owned(), block.part(value)));
            rest = rest.split_once('\n').map_or(&rest[rest.len()..], |(_, rest)| rest);
        }
        if variables.is_empty() || !rest.trim().is_empty() {
            variables.push((PROGRAM.to_owned(), block.part(rest)));
        }
        Run { variables, input: String::new(), checks: Vec::new(), place }
    }

    /// Returns what can be shown of the block without running anything.
    pub fn add(
        &mut self,
        tag: &str,
        block: &Excerpt,
        span: Span,
        id: ExhibitId,
    ) -> Result<Option<Block>, Diagnostic> {
        let check = match tag {
            "input" => {
                self.input += &block.text;
                self.place = id;
                return Ok(Some(panel("Input", &block.text)));
            }
            "output" => Check::Output(block.text.clone()),
            _ => Check::Cells(expected_cells(block)?),
        };
        self.checks.push((id, span, check));
        Ok(None)
    }

    pub fn show(
        &self,
        evaluator: &mut Evaluator,
        span: Span,
        shown: &mut Table<ExhibitId, Vec<Block>>,
    ) -> Result<(), Diagnostic> {
        let (arguments, output) = (self.arguments(evaluator, span)?, Output::default());
        let world =
            World::with_streams(io::Cursor::new(self.input.clone()), output.clone(), io::sink()).seal();
        let configuration = evaluator.machine.run(arguments, world);
        let output = output.0.borrow().text(span)?;
        let configuration = configuration.map_err(|error| placed(error, span, "while running this"))?;
        if self.checks.is_empty() {
            shown[self.place].extend((!output.is_empty()).then(|| panel("Output", &output)));
            shown[self.place].push(panel("Result", &evaluator.pretty(&configuration, span)?));
        }
        for (id, span, check) in &self.checks {
            shown[*id] = match check {
                Check::Output(expected)
                    if expected
                        .trim_end()
                        .lines()
                        .map(str::trim_end)
                        .eq(output.lines().map(str::trim_end)) =>
                {
                    vec![panel("Output", &output)]
                }
                Check::Output(_) => {
                    let error =
                        Diagnostic::error("this example does not print what the prose expects").at(*span);
                    return Err(error.note(format!("it prints:\n{output}")));
                }
                Check::Cells(expected) => cells(evaluator, &configuration, expected)?,
            };
        }
        Ok(())
    }

    /// An error in a program is placed in the file that has it.
    fn arguments(&self, evaluator: &Evaluator, span: Span) -> Result<Vec<Value>, Diagnostic> {
        let mut sources = evaluator.corpus.sources.clone();
        let first = sources.len();
        let mut source = |excerpt: &Excerpt| {
            sources.push(SourceFile { name: String::new(), text: excerpt.text.as_str().into() })
        };
        let given =
            self.variables.iter().map(|(name, excerpt)| (name.as_str(), source(excerpt))).collect_vec();
        evaluator.machine.compiled().arguments(&sources, &given, Io::Real).map_err(|mut errors| {
            let mut error = errors.swap_remove(0);
            let mut is_placed = false;
            for label in error.labels.iter_mut().filter(|label| label.span.file.index() >= first) {
                label.span = self.variables[label.span.file.index() - first].1.span(label.span.range());
                is_placed = true;
            }
            if is_placed {
                error
            } else {
                placed(Diagnostic { notes: vec![ADVICE.to_owned()], ..error }, span, "")
            }
        })
    }
}

const ADVICE: &str =
    "a `run` block has a line such as `$LIMIT = 10` for each configuration variable, and then the program";

fn binding(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix('$')?.split_once(" = ")?;
    let name = name.trim_end();
    (name.starts_with(char::is_uppercase)
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'))
    .then_some((name, value))
}

fn expected_cells(block: &Excerpt) -> Result<Vec<Expected>, Diagnostic> {
    let (mut cells, mut rest) = (Vec::new(), block.text.trim());
    while !rest.is_empty() {
        let cell = rest.strip_prefix('<').and_then(|tag| tag.split_once('>')).and_then(|(tag, after)| {
            Some(match tag.strip_suffix('/') {
                Some(name) => (name.trim(), None, after),
                None => after
                    .split_once(&format!("</{tag}>"))
                    .map(|(content, after)| (tag, Some(content), after))?,
            })
        });
        let Some((name, content, after)) = cell else {
            let span = block.span_of(rest.lines().next().unwrap_or(rest));
            return Err(Diagnostic::error("expected a cell, as in `<k> 3 </k>` or `<k/>`").at(span));
        };
        let span = block.span_of(&rest[..rest.len() - after.len()]);
        cells.push(Expected { name: name.to_owned(), content: content.map(str::to_owned), span });
        rest = after.trim_start();
    }
    Ok(cells)
}

/// A cell that repeats is written once for each time that it is there.
fn cells(
    evaluator: &Evaluator,
    configuration: &Value,
    expected: &[Expected],
) -> Result<Vec<Block>, Diagnostic> {
    let mut panels = Vec::new();
    for Expected { name, span, .. } in expected.iter().unique_by(|cell| &cell.name) {
        let found = evaluator.machine.cells(configuration, name).map_err(|error| error.at(*span))?;
        let found: Vec<String> = found
            .iter()
            .map(|value| Ok(content(name, &evaluator.pretty(value, *span)?)))
            .collect::<Result<_, Diagnostic>>()?;
        let wanted =
            expected.iter().filter(|cell| cell.name == *name).filter_map(|cell| cell.content.as_deref());
        let wanted = wanted.map(|text| words(&content(name, text))).sorted().collect_vec();
        if !wanted.is_empty() && !found.iter().map(|text| words(text)).sorted().eq(wanted) {
            let actual = found.iter().map(|text| format!("<{name}> {text} </{name}>")).join("\n");
            let note = if found.is_empty() {
                "it ends with no such cell".to_owned()
            } else {
                format!("it ends with:\n{actual}")
            };
            return Err(Diagnostic::error("this example does not end as the prose expects")
                .at(*span)
                .note(note));
        }
        let caption = vec![
            Token::new(name, Style::Cell)
                .to(evaluator.catalogue.named_of_kind(&format!("<{name}>"), Kind::Cell)),
        ];
        panels.extend(found.into_iter().map(|text| Block::Panel {
            opens: false,
            caption: caption.clone(),
            text: vec![Token::new(text, Style::Terminal)],
        }));
    }
    Ok(panels)
}

/// What a cell holds, without its own tags and without the end of a sequence.
fn content(name: &str, text: &str) -> String {
    let inside =
        text.strip_prefix(&format!("<{name}>\n")).and_then(|rest| rest.strip_suffix(&format!("</{name}>")));
    let text = inside.map_or(text.to_owned(), |inside| {
        inside.lines().map(|line| line.strip_prefix("  ").unwrap_or(line)).join("\n")
    });
    text.replace(" ~> .K\n", "\n").trim().trim_end_matches(" ~> .K").to_owned()
}

/// Text as its words, strings and signs, so that spacing does not count.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut letters) = (Vec::<String>::new(), text.chars().peekable());
    while let Some(first) = letters.next() {
        let mut word = first.to_string();
        if first == '"' {
            while let Some(letter) = letters.next().filter(|&letter| letter != '"') {
                word.push(letter);
                word.extend(letters.next_if(|_| letter == '\\'));
            }
        } else if first.is_alphanumeric() {
            word.extend(letters.peeking_take_while(|letter| letter.is_alphanumeric()));
        }
        words.extend((!first.is_whitespace()).then_some(word));
        if words.len() > 4 && words[words.len() - 4..] == ["~", ">", ".", "K"] {
            words.truncate(words.len() - 4);
        }
    }
    words
}

#[derive(Clone, Default)]
struct Output(Rc<RefCell<Shown>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn spacing_counts_only_between_words_and_in_strings() {
        assert_eq!(words("ListItem ( 1 )\n x |-> 2 ~> .K"), words("ListItem(1) x|->2"));
        assert_ne!(words("1 2"), words("12"));
        assert_ne!(words(r#""a\" b""#), words(r#""a\"  b""#));
    }
}
