//! Checks written attributes against the table of those that K knows.

use itertools::Itertools;
use kcore::{Diagnostic, Span};

use crate::definition::{Arity, Attribute, Attributes, Key, Place};
use crate::outer::ast;

/// The valid ones among `written`. The others are reported.
pub fn resolve(written: &[ast::Attribute], place: Place, diagnostics: &mut Vec<Diagnostic>) -> Attributes {
    let mut attributes = Attributes::default();
    for attribute in written {
        match check(attribute, place, &attributes) {
            Ok(key) => attributes.0.push(Attribute {
                key,
                argument: attribute.argument.clone(),
                span: attribute.span,
            }),
            Err(error) => diagnostics.push(error),
        }
    }
    attributes
}

/// The attributes of something generated from what is at `span`.
pub fn generated(entries: &[(Key, &str)], span: Span) -> Attributes {
    Attributes(
        entries
            .iter()
            .map(|&(key, argument)| Attribute { key, argument: argument.to_owned(), span })
            .collect(),
    )
}

fn check(attribute: &ast::Attribute, place: Place, earlier: &Attributes) -> Result<Key, Diagnostic> {
    let ast::Attribute { key: name, argument, span } = attribute;
    let error = |message: String| Diagnostic::error(message).at(*span);
    let Some(key) = Key::named(name) else {
        return Err(error(format!("unknown attribute `{name}`"))
            .note(format!("a tag of your own goes in `group({name})`")));
    };
    if let Some(first) = earlier.get(key) {
        return Err(
            error(format!("the attribute `{name}` is given twice")).label(first.span, "first given here")
        );
    }
    if !key.places().contains(&place) {
        let places = key.places().iter().map(|&place| describe(place)).join(" or ");
        return Err(error(format!("`{name}` is not an attribute of {}", describe(place)))
            .note(format!("it belongs on {places}")));
    }
    match (key.arity(), argument.is_empty()) {
        (Arity::Forbidden, false) => Err(error(format!("the attribute `{name}` takes no argument"))),
        (Arity::Required, true) => {
            Err(error(format!("the attribute `{name}` needs an argument, as in `{name}(...)`")))
        }
        _ => Ok(key),
    }
}

fn describe(place: Place) -> &'static str {
    match place {
        Place::Module => "a module",
        Place::Sort => "a sort",
        Place::Production => "a production",
        Place::Rule => "a rule",
        Place::Claim => "a claim",
        Place::Context => "a context",
        Place::ContextAlias => "a context alias",
    }
}
