//! The comments, strings and words of K code, found without a grammar.

use std::ops::Range;

use crate::outer::string_length;

/// A comment starts outside strings, and not in the middle of a word such as `symbol(_//_)`.
pub fn comments(code: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut position, bytes) = (Vec::new(), 0, code.as_bytes());
    let last_close = code.rfind("*/");
    while position < bytes.len() {
        let may_start = position == 0 || b" \t\r\n\"]);}>/".contains(&bytes[position - 1]);
        let length = match &bytes[position..] {
            [b'/', b'/', ..] if may_start => code[position..].lines().next().map(str::len),
            [b'/', b'*', ..] if may_start && last_close > Some(position) => {
                code[position + 2..].find("*/").map(|inside| inside + 4)
            }
            _ => None,
        };
        ranges.extend(length.map(|length| position..position + length));
        position += length.or_else(|| string_length(code.get(position..)?)).unwrap_or(1);
    }
    ranges
}

/// `code` with spaces in place of its comments, which keep their line breaks.
pub fn without_comments(code: &str) -> String {
    let mut bytes = code.as_bytes().to_vec();
    for comment in comments(code) {
        bytes[comment].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn is_word_part(letter: char) -> bool {
    letter.is_alphanumeric() || "_'#".contains(letter)
}

/// The words of code that has no comments, and its strings with their quotes.
pub fn words_and_strings(code: &str) -> impl Iterator<Item = Range<usize>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = position + code[position..].find(|next| next == '"' || is_word_part(next))?;
        let rest = &code[start..];
        let word = || rest.find(|next| !is_word_part(next)).unwrap_or(rest.len()).max(1);
        position = start + string_length(rest).unwrap_or_else(word);
        Some(start..position)
    })
}

/// Whether `range` neither starts nor ends between two letters or digits.
pub fn is_whole(code: &str, range: Range<usize>) -> bool {
    let is_inside_word = |at: usize| {
        code[..at].ends_with(char::is_alphanumeric) && code[at..].starts_with(char::is_alphanumeric)
    };
    !is_inside_word(range.start) && !is_inside_word(range.end)
}

/// The first place where `text` is not part of a longer word.
pub fn find(code: &str, text: &str) -> Option<Range<usize>> {
    code.match_indices(text).map(|(at, _)| at..at + text.len()).find(|range| is_whole(code, range.clone()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_labels_hold_no_comments() {
        let code = "\"//\" [symbol(_//_)] é // one\r\n\"\\\"/*\" /* two */";
        let found: Vec<_> = comments(code).into_iter().map(|range| &code[range]).collect();
        assert_eq!(found, ["// one", "/* two */"]);
    }

    #[test]
    fn an_open_string_hides_no_words() {
        let code = "#f(X', \"a b\") \"é c";
        let found: Vec<_> = words_and_strings(code).map(|range| &code[range]).collect();
        assert_eq!(found, ["#f", "X'", "\"a b\"", "\"", "é", "c"]);
    }
}
