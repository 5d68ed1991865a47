//! Which known names a misspelt one may stand for, and how names are written in messages.

use itertools::Itertools;
use kcore::Diagnostic;

/// A word of more bytes than this is no misspelling.
const LONGEST: usize = 64;
/// A name may have one slip for each so many bytes, up to a limit.
const SHORTEST: usize = 3;
const MOST_SLIPS: usize = 3;

/// How far apart two names are, if they are near enough for one to be meant by the other. Letter case is free, a
/// wrong letter counts for more than one that is dropped or moved, and a name that merely starts with the other,
/// as `Integer` does with `Int`, is the farthest.
pub fn distance(written: &str, known: &str) -> Option<usize> {
    if written == known || written.len() > LONGEST {
        return None;
    }
    if written.eq_ignore_ascii_case(known) {
        return Some(0);
    }
    let (shorter, longer) = if written.len() < known.len() { (written, known) } else { (known, written) };
    let allowed = (longer.len() / SHORTEST).min(MOST_SLIPS);
    let slips = (longer.len() - shorter.len() <= allowed)
        .then(|| strsim::osa_distance(&written.to_ascii_lowercase(), &known.to_ascii_lowercase()));
    let has_wrong_letter = || !written.chars().all(|letter| known.contains(letter));
    let is_stem =
        shorter.len() >= SHORTEST && longer.len() <= 3 * shorter.len() && longer.starts_with(shorter);
    let slips = slips.filter(|&slips| slips <= allowed).or(is_stem.then_some(allowed + 1))?;
    Some(2 * slips + usize::from(has_wrong_letter()))
}

/// The name that `written` most likely stands for. Of equally near ones it takes the first in the alphabet.
pub fn nearest<'k>(written: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let near = known.into_iter().filter_map(|name| Some((distance(written, name)?, name)));
    near.min().map(|(_, name)| name)
}

/// Adds the [`nearest`] name to `error`, or else `advice`.
pub fn suggest<'k>(
    error: Diagnostic,
    written: &str,
    known: impl IntoIterator<Item = &'k str>,
    advice: impl Into<String>,
) -> Diagnostic {
    error
        .note(nearest(written, known).map_or_else(|| advice.into(), |name| format!("did you mean `{name}`?")))
}

/// `a, b or c`, with a count in place of those beyond `limit`.
pub fn alternatives(mut names: Vec<String>, limit: usize) -> String {
    if names.len() > limit {
        let others = names.split_off(limit - 1).len();
        names.push(format!("one of {others} others"));
    }
    match names.as_slice() {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.iter().join(", ")),
        _ => names.concat(),
    }
}

pub fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn slips_are_found_and_other_words_are_not() {
        let known = ["Int", "Id", "Bool", "String", "function", "functional", "k"];
        for (written, meant) in [
            ("int", Some("Int")),
            ("Itn", Some("Int")),
            ("Integer", Some("Int")),
            ("Str", Some("String")),
            ("functoin", Some("function")),
            ("K", Some("k")),
            ("It", Some("Int")),
            ("Ix", None),
            ("Float", None),
        ] {
            assert_eq!(nearest(written, known), meant, "{written}");
        }
    }
}
