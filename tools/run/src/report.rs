//! Diagnostics together with the text that they point into, ready to be shown.

use std::fmt;
use std::io;
use std::ops::Range;

use codespan_reporting::diagnostic::{self as rendered, LabelStyle};
use codespan_reporting::files::{self, Files, Location};
use codespan_reporting::term::termcolor::{NoColor, WriteColor};
use codespan_reporting::term::{self, Config};
use kcore::{Diagnostic, Id, Severity, Sources, Span};
use serde_json::json;

/// A line of more bytes than this is shown only around the place that matters.
const LONG_LINE: usize = 400;
const MARGIN: usize = 60;

/// Errors or warnings. It displays as they appear on a terminal, with excerpts of the source.
#[derive(Clone)]
pub struct Report {
    /// In the order found.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that their spans are in.
    pub sources: Sources,
}

impl Report {
    /// Whether it holds more than warnings.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Writes the report, in colour if `out` has it.
    pub fn write(&self, out: &mut impl WriteColor) -> io::Result<()> {
        let mut excerpts = Excerpts::new(&self.sources);
        for diagnostic in &self.diagnostics {
            let severity = match diagnostic.severity {
                Severity::Error => rendered::Severity::Error,
                Severity::Warning => rendered::Severity::Warning,
            };
            let labels = diagnostic.labels.iter().enumerate().map(|(position, label)| {
                let style = if position == 0 { LabelStyle::Primary } else { LabelStyle::Secondary };
                let (excerpt, range) = excerpts.around(label.span);
                rendered::Label::new(style, excerpt, range).with_message(&label.message)
            });
            let diagnostic = rendered::Diagnostic::new(severity)
                .with_message(&diagnostic.message)
                .with_labels(labels.collect())
                .with_notes(diagnostic.notes.clone());
            term::emit_to_write_style(out, &Config::default(), &excerpts, &diagnostic)
                .map_err(io::Error::other)?;
        }
        Ok(())
    }

    /// The report as a JSON array. Lines and columns count from 1, and a place's `end` is just past it.
    pub fn to_json(&self) -> String {
        let Excerpts(files) = Excerpts::new(&self.sources);
        let describe = |diagnostic: &Diagnostic| {
            let labels = diagnostic.labels.iter().map(|label| {
                let file = &files[label.span.file.index()];
                let Range { start, end } = file.range(label.span);
                let [start, end] = [start, end].map(|at| file.locate(at));
                let point = |at: Location| json!({ "line": at.line_number, "column": at.column_number });
                json!({ "file": file.name, "start": point(start), "end": point(end), "message": label.message })
            });
            json!({
                "severity": if diagnostic.is_error() { "error" } else { "warning" },
                "message": diagnostic.message,
                "labels": labels.collect::<Vec<_>>(),
                "notes": diagnostic.notes,
            })
        };
        serde_json::Value::from_iter(self.diagnostics.iter().map(describe)).to_string()
    }
}

impl From<Diagnostic> for Report {
    /// A report of one diagnostic that has no place in a file.
    fn from(diagnostic: Diagnostic) -> Report {
        Report {
            diagnostics: vec![Diagnostic { labels: Vec::new(), ..diagnostic }],
            sources: Sources::default(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut plain = NoColor::new(Vec::new());
        self.write(&mut plain).map_err(|_| fmt::Error)?;
        formatter.write_str(&String::from_utf8_lossy(plain.get_ref()))
    }
}

/// The same as [`fmt::Display`], so that `unwrap` and `?` in `main` show something readable.
impl fmt::Debug for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Report {}

/// Each whole file, by its id, and then the parts cut from long lines.
struct Excerpts<'s>(Vec<Excerpt<'s>>);

struct Excerpt<'s> {
    name: &'s str,
    text: &'s str,
    /// Where `text` starts in its file.
    offset: usize,
    start: Location,
    line_starts: Vec<usize>,
}

impl<'s> Excerpt<'s> {
    fn new(name: &'s str, text: &'s str, offset: usize, start: Location) -> Excerpt<'s> {
        Excerpt { name, text, offset, start, line_starts: files::line_starts(text).collect() }
    }

    fn range(&self, span: Span) -> Range<usize> {
        let inside = |at: u32| self.text.floor_char_boundary((at as usize).saturating_sub(self.offset));
        inside(span.start)..inside(span.end.max(span.start))
    }

    fn line_at(&self, at: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= at) - 1
    }

    fn line(&self, line: usize) -> Range<usize> {
        self.line_starts[line]..self.line_starts.get(line + 1).copied().unwrap_or(self.text.len())
    }

    fn locate(&self, at: usize) -> Location {
        let line = self.line_at(at);
        let first_column = if line == 0 { self.start.column_number } else { 1 };
        let column_number = first_column + self.text[self.line_starts[line]..at].chars().count();
        Location { line_number: self.start.line_number + line, column_number }
    }
}

impl<'s> Excerpts<'s> {
    fn new(sources: &'s Sources) -> Excerpts<'s> {
        let whole = sources.values().map(|file| {
            let text = file.text.strip_prefix('\u{feff}').unwrap_or(&file.text);
            let start = Location { line_number: 1, column_number: 1 };
            Excerpt::new(&file.name, text, file.text.len() - text.len(), start)
        });
        Excerpts(whole.collect())
    }

    /// The excerpt in which to show `span`, and the span's range in it.
    fn around(&mut self, span: Span) -> (usize, Range<usize>) {
        let file = &self.0[span.file.index()];
        let range = file.range(span);
        let first = file.line_at(range.start);
        if (first..=file.line_at(range.end)).all(|line| file.line(line).len() <= LONG_LINE) {
            return (span.file.index(), range);
        }
        let line = file.line(first);
        let start = file.text.floor_char_boundary(range.start.saturating_sub(MARGIN).max(line.start));
        let end = file.text.floor_char_boundary(line.end.min(range.start + MARGIN));
        let part = Excerpt::new(file.name, &file.text[start..end], file.offset + start, file.locate(start));
        let range = part.range(span);
        self.0.push(part);
        (self.0.len() - 1, range)
    }
}

impl<'a> Files<'a> for Excerpts<'_> {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(self.0[id].name)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(self.0[id].text)
    }

    fn line_index(&'a self, id: usize, at: usize) -> Result<usize, files::Error> {
        Ok(self.0[id].line_at(at))
    }

    fn line_range(&'a self, id: usize, line: usize) -> Result<Range<usize>, files::Error> {
        let max = self.0[id].line_starts.len() - 1;
        if line <= max {
            Ok(self.0[id].line(line))
        } else {
            Err(files::Error::LineTooLarge { given: line, max })
        }
    }

    fn line_number(&'a self, id: usize, line: usize) -> Result<usize, files::Error> {
        Ok(self.0[id].start.line_number + line)
    }

    fn column_number(&'a self, id: usize, _line: usize, at: usize) -> Result<usize, files::Error> {
        Ok(self.0[id].locate(at).column_number)
    }
}
