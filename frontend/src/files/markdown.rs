//! Separates the K code of a literate file from its prose.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::selector::Selector;

pub struct Literate {
    /// As long as the file, with spaces in place of all but the selected code.
    pub code: String,
    /// The stretches between the selected blocks.
    pub prose: Vec<Range<usize>>,
}

pub fn extract(text: &str, selector: &Selector) -> Literate {
    let body = text.trim_start_matches('\u{feff}');
    let offset = text.len() - body.len();
    let mut literate = Literate { code: String::with_capacity(text.len()), prose: Vec::new() };
    let (mut selected, mut prose_start) = (false, offset);
    for (event, range) in Parser::new(body).into_offset_iter() {
        let range = range.start + offset..range.end + offset;
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if selector.accepts(&tags(&info)) => {
                literate.prose.push(prose_start..range.start);
                (selected, prose_start) = (true, range.end);
            }
            Event::End(TagEnd::CodeBlock) => selected = false,
            Event::Text(_) if selected && range.start >= literate.code.len() => {
                literate.code.extend(std::iter::repeat_n(' ', range.start - literate.code.len()));
                literate.code.push_str(&text[range]);
            }
            _ => {}
        }
    }
    literate.code.extend(std::iter::repeat_n(' ', text.len() - literate.code.len()));
    literate.prose.push(prose_start..text.len());
    literate.prose.retain(|range| !range.is_empty());
    literate
}

/// The tags of a fence such as `k` or `{.k .concrete}`.
fn tags(info: &str) -> Vec<&str> {
    let inside = info.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(info);
    inside.split_whitespace().map(|tag| tag.trim_start_matches('.')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selected_code_keeps_its_offsets() {
        let text = "\u{feff}é\r\n```{.k .draft}\r\nold\r\n```\r\n> ```k\r\n> new\r\n> ```\r\n";
        let literate = extract(text, &Selector::parse("k & !draft").unwrap());
        assert_eq!(literate.code.trim(), "new");
        assert_eq!(literate.code.find("new"), text.find("new"));
        assert!(text[literate.prose[0].clone()].contains("old"));
    }
}
