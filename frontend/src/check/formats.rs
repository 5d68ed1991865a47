//! Checks that a production can be printed: its `format` names its items, and leaves out any regular
//! expression, which has no spelling.

use kcore::Diagnostic;

use crate::definition::{Definition, Item, Key, Production, Role};
use crate::escapes::split_format;

pub(super) fn check(definition: &Definition, production: &Production) -> Option<Diagnostic> {
    layout(definition, production).or_else(|| colours(production))
}

/// `colors` has one for each terminal, and one for each `%c` of the format.
fn colours(production: &Production) -> Option<Diagnostic> {
    let given = production.attributes.get(Key::Colors)?;
    let escapes =
        production.attributes.argument(Key::Format).unwrap_or("").replace("%%", "").matches("%c").count();
    let (expected, found) = (
        production.items.len() - production.arguments().count() + escapes,
        given.argument.split(',').count(),
    );
    (expected != found).then(|| {
        Diagnostic::error(format!("expected {expected} colours, found {found}"))
            .at(given.span)
            .note("give one for each terminal, and for each `%c` of the format")
    })
}

fn layout(definition: &Definition, production: &Production) -> Option<Diagnostic> {
    let Some(format) = production.attributes.get(Key::Format) else {
        let is_printed = production.role == Role::Operator && !definition.sorts.is_auxiliary(production.sort);
        return (is_printed && production.items.iter().any(|item| matches!(item, Item::Regex(_)))).then(
            || {
                Diagnostic::error("a production with a regular expression has no way to be printed")
                    .at(production.span)
                    .note("mark it `[token]` to keep the text that it matches, or give it a `format`")
            },
        );
    };
    let mut rest = format.argument.as_str();
    while let Some((_, code, after)) = split_format(rest) {
        rest = after;
        if code.is_empty() {
            return Some(
                Diagnostic::error("this format ends in `%`").at(format.span).note("`%%` prints one"),
            );
        }
        let item = code.parse::<usize>().ok().and_then(|number| production.items.get(number.checked_sub(1)?));
        let fault = match item {
            Some(Item::Regex(_)) => "is a regular expression, which cannot be printed".to_owned(),
            None if code.starts_with(|first: char| first.is_ascii_digit()) => {
                format!("is not among the {} items of this production", production.items.len())
            }
            _ => continue,
        };
        return Some(Diagnostic::error(format!("`%{code}` {fault}")).at(format.span));
    }
    None
}
