//! The expressions that choose Markdown code blocks by their tags, such as `k & !(draft | old)`.

use kcore::Diagnostic;

const LENGTH_LIMIT: usize = 1000;

#[derive(Debug)]
pub enum Selector {
    /// `*` stands for any block.
    Tag(String),
    Not(Box<Selector>),
    All(Vec<Selector>),
    Any(Vec<Selector>),
}

impl Default for Selector {
    fn default() -> Selector {
        Selector::Tag("k".to_owned())
    }
}

impl Selector {
    pub fn parse(text: &str) -> Result<Selector, Diagnostic> {
        let mut rest = text;
        let selector = (text.len() <= LENGTH_LIMIT).then(|| disjunction(&mut rest)).flatten();
        selector.filter(|_| rest.trim().is_empty()).ok_or_else(|| {
            Diagnostic::error(format!("`{text}` is not a Markdown selector")).note(format!(
                "expected at most {LENGTH_LIMIT} characters of tags, `&`, `|`, `!` and parentheses, as in `k & !draft`"
            ))
        })
    }

    pub fn accepts(&self, tags: &[&str]) -> bool {
        match self {
            Selector::Tag(tag) => tag == "*" || tags.contains(&tag.as_str()),
            Selector::Not(inner) => !inner.accepts(tags),
            Selector::All(parts) => parts.iter().all(|part| part.accepts(tags)),
            Selector::Any(parts) => parts.iter().any(|part| part.accepts(tags)),
        }
    }
}

fn eat(rest: &mut &str, sign: char) -> bool {
    rest.trim_start().strip_prefix(sign).map(|after| *rest = after).is_some()
}

fn separated(rest: &mut &str, sign: char, part: fn(&mut &str) -> Option<Selector>) -> Option<Vec<Selector>> {
    let mut parts = vec![part(rest)?];
    while eat(rest, sign) {
        parts.push(part(rest)?);
    }
    Some(parts)
}

fn disjunction(rest: &mut &str) -> Option<Selector> {
    separated(rest, '|', |rest| separated(rest, '&', operand).map(Selector::All)).map(Selector::Any)
}

fn operand(rest: &mut &str) -> Option<Selector> {
    if eat(rest, '!') {
        return Some(Selector::Not(Box::new(operand(rest)?)));
    }
    if eat(rest, '(') {
        return disjunction(rest).filter(|_| eat(rest, ')'));
    }
    let text = rest.trim_start();
    let end = text.find(|next: char| next.is_whitespace() || "&|!()".contains(next)).unwrap_or(text.len());
    *rest = &text[end..];
    (end > 0).then(|| Selector::Tag(text[..end].trim_start_matches('.').to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conjunction_binds_tighter_than_disjunction() {
        let selector = Selector::parse("a | b & !(c | .d)").unwrap();
        assert!(selector.accepts(&["a", "c"]) && selector.accepts(&["b"]));
        assert!(!selector.accepts(&["b", "d"]));
        assert!(["", "a &", "(a", "a b"].iter().all(|text| Selector::parse(text).is_err()));
    }
}
