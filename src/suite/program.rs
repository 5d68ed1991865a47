//! Runs one program, and compares what it prints with what is expected.

use std::cell::RefCell;
use std::fs;
use std::io::{self, Cursor, ErrorKind, Write};
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use kcore::{RuleId, Table};
use similar::TextDiff;

use super::{Case, Outcome, Suite};
use crate::project::{Output, Program};
use crate::prove::{Counts, Watcher};
use crate::{
    Definition, Diagnostic, Format, Measure, PROGRAM, Question, Replacement, Report, Run, Source, Stop, World,
};

/// The most rules between two looks at the limits. The first slices are shorter, in case each rule is slow.
const LONGEST_SLICE: u64 = 1 << 12;
const OUTPUT_LIMIT: usize = 64 << 20;
const DIFFERENCE_LINES: usize = 60;
/// After this long a difference is still right, but no longer the smallest.
const DIFFERENCE_TIME: Duration = Duration::from_secs(1);
/// What `kite run` exits with after an error.
const ERROR_STATUS: u8 = 2;

pub type RuleCounts = Table<RuleId, u64>;

/// What a run comes to.
struct Printed {
    text: Vec<u8>,
    /// Its error in full, or why it is stuck. The text has neither, since they change with the lines of a file.
    explanation: String,
}

pub fn name(file: &Path, program: &Program) -> String {
    format!("{}{}", file.display(), program.name.as_ref().map_or(String::new(), |name| format!(": {name}")))
}

pub fn test(
    suite: &Suite,
    definition: &Definition,
    file: &Path,
    program: &Program,
    watcher: &dyn Watcher,
) -> (Case, Option<RuleCounts>) {
    let (start, name, mut counts) = (Instant::now(), name(file, program), None);
    watcher.advanced(&name, &Counts::default());
    let runner = Runner { suite, definition, program };
    let judged = runner.print(file, &mut counts).and_then(|printed| runner.judge(printed));
    watcher.finished(&name);
    let (outcome, remark, details) = judged.unwrap_or_else(|report| {
        (Outcome::Failed, report.diagnostics.first().map(|error| error.message.clone()), String::new())
    });
    let (file, seconds) = (file.display().to_string(), start.elapsed().as_secs_f64());
    (Case { name, file, outcome, remark, details, seconds }, counts)
}

/// The failure of an expected output whose program is gone.
pub fn orphan(file: &Path) -> Case {
    let (name, remark) = (file.display().to_string(), Some("there is no program for it".into()));
    Case { file: name.clone(), name, outcome: Outcome::Failed, remark, details: String::new(), seconds: 0.0 }
}

struct Runner<'t> {
    suite: &'t Suite,
    definition: &'t Definition,
    program: &'t Program,
}

impl Runner<'_> {
    /// An error of the program is part of what it prints. One that is returned cannot be expected, or blessed.
    fn print(&self, file: &Path, counts: &mut Option<RuleCounts>) -> Result<Printed, Report> {
        let texts = self.program.variables.iter().filter(|(name, _)| *name != PROGRAM);
        let texts = texts.map(|(name, text)| (name.as_str(), Source::new(format!("<{name}>"), text)));
        let variables = [(PROGRAM, Source::open(file)?)].into_iter().chain(texts);
        let (input, mut out) = (read(&self.program.input)?.unwrap_or_default(), Capture::default());
        let world = World::with_streams(Cursor::new(input), out.clone(), io::sink()).seal();
        let started = if self.suite.measures_coverage {
            self.definition.start_measured(variables, world, Measure::Counts)
        } else {
            self.definition.start(variables, world)
        };
        if let Err(report) = &started
            && self.suite.blesses
            && self.suite.project.programs(file, false).is_empty()
        {
            let reason = report.diagnostics.first().map_or("", |error| &error.message);
            let expected = self.program.expected.display();
            let message = format!("it is no program: {reason}; to expect that, create {expected} first");
            return Err(Diagnostic::error(message).into());
        }
        let ended = started.and_then(|mut run| {
            let stop = self.advance(&mut run);
            *counts = run.counts();
            stop?.map(|stop| self.conclude(&mut run, stop, &mut out)).transpose()
        });

        let mut text = out.0.take();
        if text.len() > OUTPUT_LIMIT {
            return Err(Diagnostic::error(format!("it prints more than {} MiB", OUTPUT_LIMIT >> 20)).into());
        }
        let (status, explanation, errors) = match ended {
            Ok(Some((status, why))) => (status, why, Vec::new()),
            Ok(None) => {
                return Err(Diagnostic::error("it has not ended in the time that `--timeout` allows").into());
            }
            Err(report) => (ERROR_STATUS, report.to_string(), report.diagnostics),
        };
        if status != 0 {
            text.extend(text.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
            let errors = errors.iter().filter(|it| it.is_error());
            text.extend(errors.flat_map(|error| format!("error: {}\n", error.message).into_bytes()));
            text.extend(format!("[exit {status}]\n").into_bytes());
        }
        Ok(Printed { text, explanation })
    }

    /// How the run stops, if it ends or reaches its depth in time.
    fn advance(&self, run: &mut Run) -> Result<Option<Stop>, Report> {
        let (start, mut left) = (Instant::now(), self.program.depth.unwrap_or(u64::MAX));
        let mut slice = 1;
        loop {
            let stop = run.step(left.min(slice))?;
            if stop == Stop::Finished || left <= slice {
                return Ok(Some(stop));
            }
            (left, slice) = (left - slice, LONGEST_SLICE.min(2 * slice));
            if self.suite.plan.limits.time.is_some_and(|limit| start.elapsed() > limit) {
                return Ok(None);
            }
        }
    }

    /// Prints the result, and gives the exit status and why any work is left.
    fn conclude(&self, run: &mut Run, stop: Stop, out: &mut Capture) -> Result<(u8, String), Report> {
        let written = match (self.program.output, &self.program.pattern) {
            (Output::None, _) => Ok(()),
            (Output::Pretty, Some(_)) => self.definition.write_matches(&run.matches()?, Format::Pretty, out),
            (Output::Pretty, None) => self.definition.write(&run.configuration()?, Format::Pretty, out),
        };
        written.map_err(|error| Diagnostic::error(format!("cannot write the result: {error}")))?;
        let why =
            (stop == Stop::Finished).then(|| run.why(Question::Stuck).unwrap_or_default().text("stuck: "));
        Ok((run.exit_status()?.unwrap_or(0), why.unwrap_or_default().lines().iter().join("\n")))
    }

    fn judge(&self, printed: Printed) -> Result<(Outcome, Option<String>, String), Report> {
        let path = &self.program.expected;
        let (expected, actual) = (read(path)?.as_deref().map(clean), clean(&printed.text));
        if expected.as_ref() == Some(&actual) {
            return Ok((Outcome::Passed, None, String::new()));
        }
        let (outcome, remark) = if self.suite.blesses && path.symlink_metadata().is_ok_and(|it| !it.is_file())
        {
            (Outcome::Failed, format!("{} is not a plain file, so it is left alone", path.display()))
        } else if self.suite.blesses {
            Replacement::begin(path)?.finish(|out| out.write_all(&printed.text))?;
            (Outcome::Blessed, format!("wrote {}", path.display()))
        } else if expected.is_some() {
            (Outcome::Failed, format!("its output is not that in {}", path.display()))
        } else {
            (Outcome::Failed, format!("there is no {}; `--bless` writes it", path.display()))
        };
        Ok((outcome, Some(remark), difference(&expected.unwrap_or_default(), &actual) + &printed.explanation))
    }
}

/// Nothing, if there is no such file.
fn read(path: &Path) -> Result<Option<Vec<u8>>, Diagnostic> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Diagnostic::error(format!("cannot read `{}`: {error}", path.display()))),
    }
}

/// Without the byte-order mark and carriage returns that an editor or a checkout may add.
fn clean(text: &[u8]) -> Vec<u8> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let kept = (0..text.len()).filter(|&at| !text[at..].starts_with(b"\r\n"));
    kept.map(|at| text[at]).collect()
}

fn difference(expected: &[u8], actual: &[u8]) -> String {
    let [expected, actual] = [expected, actual].map(String::from_utf8_lossy);
    let difference = TextDiff::configure().timeout(DIFFERENCE_TIME).diff_lines(&*expected, &*actual);
    let whole = difference.unified_diff().context_radius(2).to_string();
    let mut lines = whole.split_inclusive('\n');
    let shown: String = lines.by_ref().take(DIFFERENCE_LINES).collect();
    match lines.count() {
        0 => shown,
        hidden => format!("{shown}… {hidden} more\n"),
    }
}

/// Standard output in memory. The write that takes it past the limit is the last to succeed.
#[derive(Clone, Default)]
struct Capture(Rc<RefCell<Vec<u8>>>);

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut kept = self.0.borrow_mut();
        if kept.len() > OUTPUT_LIMIT { Err(ErrorKind::FileTooLarge.into()) } else { kept.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        // A program may ignore a failed write, but a run looks at this between slices.
        self.write(&[]).map(drop)
    }
}
