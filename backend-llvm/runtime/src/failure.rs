//! Why a run could not go on, in the user's terms.

use kcore::builtin::Undefined;
use kcore::{Diagnostic, RuleId, SymbolId, Theory, Value, print};

#[derive(Clone, Debug)]
pub enum Failure {
    /// No equation matches this application of a function, which `rule` made.
    NoMatch { call: Value, rule: RuleId },
    /// A builtin has no value for this application, which `rule` made.
    Undefined { call: Value, reason: Undefined, rule: RuleId },
    /// A function recursed past the limit, most recently from `rule`.
    TooDeep { function: SymbolId, rule: RuleId },
}

impl Failure {
    pub fn diagnostic(&self, theory: &Theory) -> Diagnostic {
        let signature = &theory.signature;
        let (Failure::NoMatch { rule, .. } | Failure::Undefined { rule, .. } | Failure::TooDeep { rule, .. }) =
            self;
        let (message, function) = match self {
            Failure::NoMatch { call, .. } => {
                (format!("no rule matches `{}`", print::brief(signature, call)), Some(call.head()))
            }
            Failure::Undefined { call, reason, .. } => {
                (format!("`{}` has no value: {reason}", print::brief(signature, call)), None)
            }
            Failure::TooDeep { function, .. } => (
                format!("`{}` recurses too deeply, and may never end", signature.symbols[*function].name),
                Some(*function),
            ),
        };
        let mut diagnostic = Diagnostic::error(message);
        if *rule != RuleId::NONE {
            let rule = &theory.rules[*rule];
            let name = rule
                .label
                .as_ref()
                .map_or_else(|| "this rule".to_owned(), |label| format!("the rule `{label}`"));
            diagnostic = diagnostic.label(rule.span, format!("while applying {name}"));
        }
        match function.and_then(|function| signature.symbols[function].span) {
            Some(span) => diagnostic.label(span, "the function is declared here"),
            None => diagnostic,
        }
    }
}
