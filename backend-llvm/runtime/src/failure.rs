//! Why a run could not go on, in the user's terms.

use kcore::builtin::Undefined;
use kcore::{Diagnostic, Hook, RuleId, Theory, Value, print};

/// An application that has no value.
#[derive(Clone, Debug)]
pub struct Failure {
    pub call: Value,
    pub cause: Cause,
    /// The rule that made the call, or [`RuleId::NONE`].
    pub rule: RuleId,
}

#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// No equation of the function matches.
    NoMatch,
    /// The call lies past the limit on recursion.
    TooDeep,
    Undefined(Undefined),
}

impl Failure {
    pub fn diagnostic(&self, theory: &Theory) -> Diagnostic {
        let (signature, symbol) = (&theory.signature, &theory.signature.symbols[self.call.head()]);
        let call = print::brief(signature, &self.call);
        let mut diagnostic = Diagnostic::error(match self.cause {
            Cause::NoMatch => format!("no rule matches `{call}`"),
            Cause::TooDeep => format!("recursion is too deep at `{call}`, and may never end"),
            Cause::Undefined(reason) => format!("`{call}` has no value: {reason}"),
        });
        if self.rule != RuleId::NONE {
            let rule = &theory.rules[self.rule];
            let name =
                rule.label.as_ref().map_or_else(|| "this rule".into(), |label| format!("the rule `{label}`"));
            diagnostic = diagnostic.label(rule.span, format!("while applying {name}"));
        }
        // Large maps are cut short in the message, so the key at fault is given by itself.
        let key = match (symbol.hook(), self.call.fields()) {
            (Some(Hook::MapConcat), [a, b]) => a.as_map().keys().find(|key| b.as_map().contains(key)),
            (Some(Hook::MapLookup), [_, key]) => Some(key),
            _ => None,
        };
        match (key, symbol.span) {
            (Some(key), _) => diagnostic.note(format!("the key is `{}`", print::brief(signature, key))),
            (_, Some(span)) if symbol.hook().is_none() => {
                diagnostic.label(span, "the function is declared here")
            }
            _ => diagnostic,
        }
    }
}
