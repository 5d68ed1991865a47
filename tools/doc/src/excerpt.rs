//! Text that is put together from pieces of one file, and remembers where each came from.

use std::ops::Range;

use kcore::{FileId, Span};

#[derive(Clone)]
pub struct Excerpt {
    pub file: FileId,
    pub text: String,
    /// Where each piece starts, in `text` and in the file.
    pieces: Vec<(usize, usize)>,
}

impl Excerpt {
    pub fn new(file: FileId, text: &str, at: usize) -> Excerpt {
        Excerpt { file, text: text.to_owned(), pieces: vec![(0, at)] }
    }

    pub fn push(&mut self, text: &str, at: usize) {
        self.pieces.push((self.text.len(), at));
        self.text.push_str(text);
    }

    /// Where in the file this offset of the text is.
    pub fn offset(&self, offset: usize) -> usize {
        let (start, at) = self.pieces[self.pieces.partition_point(|&(start, _)| start <= offset) - 1];
        at + offset - start
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let start = self.offset(range.start);
        Span::new(self.file, start..if range.is_empty() { start } else { self.offset(range.end - 1) + 1 })
    }

    /// Where `part`, a slice of the text, stands in the file.
    pub fn span_of(&self, part: &str) -> Span {
        self.span(self.range_of(part))
    }

    /// `part`, a slice of the text, as an excerpt of its own.
    pub fn part(&self, part: &str) -> Excerpt {
        let range = self.range_of(part);
        let inside = self.pieces.iter().filter(|(start, _)| range.contains(start));
        let mut excerpt = Excerpt::new(self.file, part, self.offset(range.start));
        excerpt.pieces.extend(inside.map(|&(start, at)| (start - range.start, at)));
        excerpt
    }

    fn range_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_keeps_its_places() {
        let mut excerpt = Excerpt::new(FileId(0), "one\n", 10);
        excerpt.push("two three", 30);
        let part = excerpt.part(&excerpt.text[2..]);
        assert_eq!(part.span_of(&part.text[..1]).range(), 12..13);
        assert_eq!(part.span_of(&part.text[6..]).range(), 34..39);
    }
}
