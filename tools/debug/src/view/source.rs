//! The source of a rule or a claim, with its line numbers.

use kcore::place::Place;
use kcore::{Rule, Sources, Span, Theory};

use crate::rules;
use crate::text::{Text, Tone};

/// At most `most` lines, without the indentation that they share.
pub fn excerpt(sources: &Sources, span: Span, most: usize) -> Text {
    let (file, first) = (&sources[span.file].text, Place::new(sources, span).line);
    let before = file.get(..span.start as usize).unwrap_or_default();
    let margin = before.rsplit('\n').next().unwrap_or_default().chars().count();
    let lines: Vec<&str> = file.get(span.range()).unwrap_or_default().lines().collect();
    let (width, mut text) = ((first + lines.len().min(most) - 1).to_string().len(), Text::default());
    for (number, line) in (first..).zip(&lines).take(most) {
        let indentation = line.bytes().take(margin).take_while(u8::is_ascii_whitespace).count();
        text.line(0).add(Tone::Faint, format!("{number:width$} │ ")).add(Tone::Plain, &line[indentation..]);
    }
    if lines.len() > most {
        text.line(0).add(Tone::Faint, format!("{:width$} │ …", ""));
    }
    text
}

/// Its label, or what it does if it was generated from a context; and its place.
pub fn title(theory: &Theory, sources: &Sources, rule: &Rule) -> String {
    let place = Place::new(sources, rule.span);
    match &rule.label {
        _ if rules::is_heating(theory, rule) => format!("heating at {place}"),
        _ if rules::cooled(theory, rule).is_some() => format!("cooling at {place}"),
        Some(label) => format!("{label} at {place}"),
        None => format!("the rule at {place}"),
    }
}
