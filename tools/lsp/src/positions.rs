//! Converts between byte offsets and the protocol's positions, and between paths and its addresses.

use std::ffi::OsString;
use std::ops::Range;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{Position, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A line ends at `\n`, `\r\n` or `\r`, and its columns count UTF-16 code units.
pub struct Lines {
    text: Arc<str>,
    starts: Vec<usize>,
    /// The end of each character beyond ASCII, and how many more bytes than code units there are up to there.
    surplus: Vec<(usize, usize)>,
}

/// Where a text came from. An editor hides the byte-order mark of a file that it opens, but counts any that it sends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provenance {
    Editor,
    Disk,
}

impl Lines {
    pub fn new(text: Arc<str>, provenance: Provenance) -> Lines {
        let hidden = text.starts_with('\u{feff}') && provenance == Provenance::Disk;
        let (mut starts, mut surplus) = (vec![if hidden { '\u{feff}'.len_utf8() } else { 0 }], Vec::new());
        for (at, letter) in text.char_indices() {
            if letter == '\n' || letter == '\r' && !text[at + 1..].starts_with('\n') {
                starts.push(at + 1);
            } else if !letter.is_ascii() {
                let before = surplus.last().map_or(0, |&(_, count)| count);
                surplus.push((at + letter.len_utf8(), before + letter.len_utf8() - letter.len_utf16()));
            }
        }
        Lines { text, starts, surplus }
    }

    /// The code units before `offset`.
    fn units(&self, offset: usize) -> usize {
        let before = &self.surplus[..self.surplus.partition_point(|&(end, _)| end <= offset)];
        offset - before.last().map_or(0, |&(_, count)| count)
    }

    /// Without its ending.
    fn line(&self, number: usize) -> Range<usize> {
        let (start, end) =
            (self.starts[number], self.starts.get(number + 1).copied().unwrap_or(self.text.len()));
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }

    pub fn position(&self, offset: usize) -> Position {
        let number = self.starts.partition_point(|&start| start <= offset).saturating_sub(1);
        let line = self.line(number);
        let column = self.units(offset.clamp(line.start, line.end)) - self.units(line.start);
        Position::new(number as u32, column as u32)
    }

    pub fn range(&self, range: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(range.start), self.position(range.end))
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        if position.line as usize >= self.starts.len() {
            return self.text.len();
        }
        let (line, mut units) = (self.line(position.line as usize), 0);
        let reached = self.text[line.clone()].char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            units > position.character as usize
        });
        reached.map_or(line.end, |(at, _)| line.start + at)
    }

    /// The part of `range` on each of its lines.
    pub fn pieces(&self, range: Range<usize>) -> impl Iterator<Item = lsp_types::Range> {
        let numbers = self.position(range.start).line..=self.position(range.end).line;
        let lines = numbers.map(|number| self.line(number as usize));
        let pieces = lines.map(move |line| line.start.max(range.start)..line.end.min(range.end));
        pieces.filter(|piece| !piece.is_empty()).map(|piece| self.range(piece))
    }
}

/// `None` unless it is the address of a local file.
pub fn path(uri: &Uri) -> Option<PathBuf> {
    let is_file = uri.scheme()?.eq_lowercase("file");
    let is_local = uri.authority().is_none_or(|authority| ["", "localhost"].contains(&authority.as_str()));
    let path = PathBuf::from(OsString::from_vec(percent_decode_str(uri.path().as_str()).collect()));
    (is_file && is_local && path.is_absolute()).then(|| kite_frontend::canonical(&path))
}

pub fn uri(path: &Path) -> Option<Uri> {
    format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED)).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "\u{feff}aé😀b\r\nc\rd\n";

    #[test]
    fn columns_count_code_units_and_lines_end_in_three_ways() {
        let lines = Lines::new(TEXT.into(), Provenance::Disk);
        for (letter, line, column) in [('a', 0, 0), ('😀', 0, 2), ('b', 0, 4), ('c', 1, 0), ('d', 2, 0)] {
            let offset = TEXT.find(letter).unwrap();
            assert_eq!(lines.position(offset), Position::new(line, column));
            assert_eq!(lines.offset(Position::new(line, column)), offset);
        }
        assert_eq!(lines.position(0), Position::new(0, 0));
        assert_eq!(lines.position(TEXT.find('\n').unwrap()), Position::new(0, 5));
    }

    #[test]
    fn a_mark_that_the_editor_sent_is_a_column() {
        assert_eq!(Lines::new(TEXT.into(), Provenance::Editor).position(3), Position::new(0, 1));
    }

    #[test]
    fn a_position_that_does_not_exist_moves_back() {
        let lines = Lines::new(TEXT.into(), Provenance::Disk);
        assert_eq!(lines.offset(Position::new(0, 3)), TEXT.find('😀').unwrap());
        assert_eq!(lines.offset(Position::new(0, 99)), TEXT.find('\r').unwrap());
        assert_eq!(lines.offset(Position::new(99, 0)), TEXT.len());
    }

    #[test]
    fn any_path_has_an_address() {
        let odd = Path::new("/no such/é #1?[%].k");
        assert_eq!(path(&uri(odd).unwrap()).unwrap(), odd);
        assert_eq!(path(&"untitled:One".parse().unwrap()), None);
    }
}
