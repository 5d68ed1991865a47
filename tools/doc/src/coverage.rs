//! Reads how often each line was reached out of an lcov tracefile.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{self, Path, PathBuf};

use kcore::{Diagnostic, FileId, Span};

use crate::corpus::{File, direct};

pub struct Coverage {
    name: String,
    records: Vec<Record>,
}

struct Record {
    /// As written, and then as seen from the working folder and from the tracefile's.
    paths: Vec<PathBuf>,
    counts: BTreeMap<usize, u64>,
}

impl Coverage {
    /// `text` is the whole of `file`, which is at `path`. Only its `SF` and `DA` lines matter.
    pub fn read(path: &Path, file: FileId, text: &str) -> Result<Coverage, Diagnostic> {
        let (mut records, mut start) = (Vec::<Record>::new(), 0);
        for line in text.split_inclusive('\n') {
            let span = Span::new(file, start..start + line.trim_end().len());
            start += line.len();
            match line.trim_start_matches('\u{feff}').trim().split_once(':') {
                Some(("SF", source)) => {
                    let places = [source.into(), path.with_file_name(source)].map(path::absolute::<PathBuf>);
                    let paths = [source.into()].into_iter().chain(places.into_iter().flatten());
                    records.push(Record {
                        paths: paths.map(|path| direct(&path)).collect(),
                        counts: BTreeMap::new(),
                    });
                }
                Some(("DA", fields)) => {
                    let refuse = |message: &str| Diagnostic::error(message).at(span);
                    let record =
                        records.last_mut().ok_or_else(|| refuse("expected an `SF:` line before this"))?;
                    let (line, count) =
                        line_and_count(fields).ok_or_else(|| refuse("expected `DA:LINE,COUNT`"))?;
                    let total = record.counts.entry(line).or_default();
                    *total = total.saturating_add(count);
                }
                _ => {}
            }
        }
        if records.is_empty() {
            return Err(
                Diagnostic::error("this is not an lcov file: it has no `SF:` line").at(Span::new(file, 0..0))
            );
        }
        Ok(Coverage { name: path.display().to_string(), records })
    }

    /// The count of the first of these lines that has one, summed over the records of `file`.
    pub(crate) fn count(&self, file: &File, lines: RangeInclusive<usize>) -> Option<u64> {
        let records = self.records.iter().filter(|record| record.paths.contains(&file.address));
        let counts = records.filter_map(|record| record.counts.range(lines.clone()).next());
        counts.map(|(_, &count)| count).reduce(u64::saturating_add)
    }

    pub(crate) fn warning_of_no_use(&self) -> Diagnostic {
        Diagnostic::warning(format!("`{}` has a count for no rule of this definition", self.name))
            .note("its `SF:` paths start at the working folder, or at its own")
    }
}

fn line_and_count(fields: &str) -> Option<(usize, u64)> {
    let mut fields = fields.split(',').map(str::trim);
    Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?))
}
