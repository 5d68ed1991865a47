//! Checks written attributes against the table of those that K knows.

use itertools::Itertools;
use kcore::{Diagnostic, Span};

use crate::definition::{Arity, Attribute, Attributes, Key, Place};
use crate::outer::ast;
use crate::spelling;

/// The valid ones among `written`. The others are reported, and a misspelt one counts as what was meant.
pub fn resolve(written: &[ast::Attribute], place: Place, diagnostics: &mut Vec<Diagnostic>) -> Attributes {
    let mut attributes = Attributes::default();
    for attribute in written {
        let key = check(attribute, place, &attributes).map_err(|error| diagnostics.push(error)).ok().or_else(
            || {
                let key =
                    meant(&attribute.key, place).filter(|_| Key::named(&attribute.key).is_none())?.into();
                check(&ast::Attribute { key, ..attribute.clone() }, place, &attributes).ok()
            },
        );
        let (argument, span) = (attribute.argument.clone(), attribute.span);
        attributes.0.extend(key.map(|key| Attribute { key, argument, span }));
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
        return Err(error(format!("unknown attribute `{name}`")).note(match meant(name, place) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("a tag of your own goes in `group({name})`"),
        }));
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

fn meant(name: &str, place: Place) -> Option<&'static str> {
    let known = Key::ALL.iter().filter(|key| key.places().contains(&place)).map(|key| key.name());
    let is_spelt_out = name == "otherwise" && place == Place::Rule;
    if is_spelt_out { Some(Key::Owise.name()) } else { spelling::nearest(name, known) }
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
