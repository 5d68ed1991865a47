//! The code blocks of the prose that are worked out by the rules: programs, terms and tables.

mod evaluation;
mod run;
mod table;
mod tabulation;

use std::io::{self, Write};

use kcore::builtin::World;
use kcore::{Diagnostic, Span, SymbolId, Table, Value};
use kite_frontend::Compiled;
use kite_frontend::definition::{Definition, Term, TermKind};
use kite_frontend::written::parse_terms;

use crate::Corpus;
use crate::draft::catalogue::Catalogue;
use crate::excerpt::Excerpt;
use crate::model::{Block, ExhibitId, Style, Token};
use evaluation::Evaluator;

/// The most bytes that a value, or the output of a program, may have.
const SHOWN_LIMIT: usize = 1 << 20;
/// After this many blocks have failed, the others are not tried.
const FAILURE_LIMIT: usize = 5;

/// The caption of the panel that a run starts with.
const PROGRAM: &str = "Program";

/// What runs the definition. It is to keep each block within limits, and within the world that it is given.
pub trait Machine {
    /// The definition, compiled with [`Draft::terms`](crate::Draft::terms).
    fn compiled(&self) -> &Compiled;

    /// A new block begins, and with it the limits on calls.
    fn restart(&mut self);

    /// The value of a call, or why it has none. The outer error is one that no table can show.
    fn call(
        &mut self,
        function: SymbolId,
        arguments: &[Value],
    ) -> Result<Result<Value, Diagnostic>, Diagnostic>;

    /// The last configuration of a run with these values for the configuration variables.
    fn run(&mut self, arguments: Vec<Value>, world: World) -> Result<Value, Diagnostic>;

    /// The content of every cell of this name. A cell that holds other cells is given whole.
    fn cells(&self, configuration: &Value, name: &str) -> Result<Vec<Value>, Diagnostic>;

    /// Writes a value in the definition's syntax.
    fn write(&self, value: &Value, out: &mut dyn Write) -> io::Result<()>;
}

/// One of the terms that the blocks have, by its position.
#[derive(Clone, Copy)]
struct TermId(usize);

#[derive(Default)]
pub struct Exhibits {
    requests: Vec<(Span, Request)>,
    /// Whether the last request is a run on this page, which later blocks can add to.
    is_run_open: bool,
    count: u32,
    texts: Texts,
    /// One for each text, and then the expected sides of those that are rewrites.
    terms: Vec<Term>,
}

#[derive(Default)]
struct Texts(Vec<(String, Span)>);

enum Request {
    Run(run::Run),
    Evaluate(ExhibitId, Vec<evaluation::Line>),
    Tabulate(ExhibitId, table::Layout),
}

impl Texts {
    /// `text` is a slice of `block`.
    fn add(&mut self, block: &Excerpt, text: &str) -> TermId {
        self.0.push((text.trim().to_owned(), block.span_of(text.trim())));
        TermId(self.0.len() - 1)
    }
}

impl Exhibits {
    pub fn start_page(&mut self) {
        self.is_run_open = false;
    }

    /// What stands in the place of a code block, if its tag is one that asks for something.
    pub fn add(&mut self, tag: &str, block: &Excerpt, span: Span) -> Option<Result<Vec<Block>, Diagnostic>> {
        let id = ExhibitId(self.count);
        let shown = match (tag, self.requests.last_mut().filter(|_| self.is_run_open)) {
            ("run", _) => {
                self.requests.push((span, Request::Run(run::Run::new(block, id))));
                Ok(Some(panel(PROGRAM, &block.text)))
            }
            ("input" | "output" | "result", Some((_, Request::Run(run)))) => run.add(tag, block, span, id),
            ("eval", _) => {
                self.requests.push((span, Request::Evaluate(id, evaluation::lines(block, &mut self.texts))));
                Ok(None)
            }
            ("table", _) => table::parse(block, &mut self.texts).map(|layout| {
                self.requests.push((span, Request::Tabulate(id, layout)));
                None
            }),
            _ => return None,
        };
        self.is_run_open = !["eval", "table"].contains(&tag);
        self.count += 1;
        Some(shown.map(|shown| shown.into_iter().chain([Block::Exhibit(id)]).collect()))
    }

    /// In a line to be evaluated, `term => expected` is two terms.
    pub fn parse_terms(&mut self, definition: &Definition) -> Vec<Diagnostic> {
        let texts: Vec<_> = self.texts.0.iter().map(|(text, span)| (text.as_str(), *span)).collect();
        self.terms = match parse_terms(definition, &texts) {
            Ok(terms) => terms,
            Err(errors) => return errors,
        };
        for (_, request) in &mut self.requests {
            let Request::Evaluate(_, lines) = request else { continue };
            for line in lines {
                if let TermKind::Rewrite(term, expected) = self.terms[line.term.0].kind.clone() {
                    (self.terms[line.term.0], line.expected) = (*term, Some(TermId(self.terms.len())));
                    self.terms.push(*expected);
                }
            }
        }
        Vec::new()
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub fn show(
        &self,
        corpus: &Corpus,
        catalogue: &Catalogue,
        machine: &mut dyn Machine,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Table<ExhibitId, Vec<Block>> {
        let mut shown: Table<ExhibitId, Vec<Block>> = (0..self.count).map(|_| Vec::new()).collect();
        let mut evaluator = Evaluator { corpus, catalogue, terms: &self.terms, machine };
        let failures = self.requests.iter().filter_map(|(span, request)| {
            evaluator.machine.restart();
            let outcome = match request {
                Request::Run(run) => run.show(&mut evaluator, *span, &mut shown),
                Request::Evaluate(id, lines) => evaluator.lines(lines).map(|block| shown[*id].push(block)),
                Request::Tabulate(id, layout) => {
                    evaluator.table(layout, *span).map(|block| shown[*id].push(block))
                }
            };
            outcome.err()
        });
        diagnostics.extend(failures.take(FAILURE_LIMIT));
        shown
    }
}

fn panel(caption: &str, text: &str) -> Block {
    Block::Panel {
        opens: caption == PROGRAM,
        caption: vec![Token::new(caption, Style::Plain)],
        text: vec![Token::new(text.trim_end(), Style::Terminal)],
    }
}

/// `error`, with `span` as the place of the fault.
fn placed(mut error: Diagnostic, span: Span, message: &str) -> Diagnostic {
    error.labels.retain(|label| label.span != span);
    error = error.label(span, message);
    error.labels.rotate_right(1);
    error
}

/// Bytes that refuse to grow beyond what a page can show.
#[derive(Default)]
struct Shown {
    bytes: Vec<u8>,
    is_full: bool,
}

impl Write for Shown {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.is_full |= self.bytes.len() + bytes.len() > SHOWN_LIMIT;
        if self.is_full { Err(io::ErrorKind::StorageFull.into()) } else { self.bytes.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Shown {
    fn text(&self, span: Span) -> Result<String, Diagnostic> {
        if self.is_full {
            let message =
                format!("the result is larger than the {} MiB that a page can show", SHOWN_LIMIT >> 20);
            return Err(Diagnostic::error(message).at(span));
        }
        Ok(String::from_utf8_lossy(&self.bytes).trim_end().to_owned())
    }
}
