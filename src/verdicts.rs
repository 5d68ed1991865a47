//! The lines that the reports on claims, lemmas, tests and contracts have in common.

use std::fmt;
use std::io::{self, Write};

use codespan_reporting::term::termcolor::{Color, ColorSpec, WriteColor};
use itertools::Itertools;

const VERDICT_WIDTH: usize = 9;

/// Writes a line with a verdict in its colour, and then what the verdict is on.
pub fn headline(
    out: &mut impl WriteColor,
    colour: Color,
    verdict: impl fmt::Display,
    subject: fmt::Arguments,
) -> io::Result<()> {
    paint(
        out,
        ColorSpec::new().set_bold(true).set_fg(Some(colour)),
        format_args!("{verdict:VERDICT_WIDTH$}"),
    )?;
    writeln!(out, "{subject}")
}

pub(crate) fn paint(out: &mut impl WriteColor, style: &ColorSpec, text: fmt::Arguments) -> io::Result<()> {
    out.set_color(style)?;
    out.write_fmt(text)?;
    out.reset()
}

/// As in `2 proved, 1 refuted`.
pub fn tally(verdicts: impl Iterator<Item = impl Ord + fmt::Display>) -> String {
    verdicts.sorted().dedup_with_count().map(|(count, verdict)| format!("{count} {verdict}")).join(", ")
}

/// Writes what the verdicts rest on, or nothing if there are no assumptions.
pub fn write_assumptions(
    out: &mut impl Write,
    assumptions: impl IntoIterator<Item = impl fmt::Display>,
) -> io::Result<()> {
    let mut assumptions = assumptions.into_iter().peekable();
    if assumptions.peek().is_some() {
        writeln!(out, "assuming that")?;
    }
    assumptions.try_for_each(|assumption| writeln!(out, "  - {assumption}"))
}
