//! The productions of `kast.md` that the parser gives a meaning to, known by their symbols.

use super::{Connective, Production, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    EmptySequence,
    Sequence,
    Rewrite,
    As,
    Let,
    /// `#fun(function)(argument)`
    Fun,
    /// `#fun(pattern => body)(argument)`
    Lambda,
    Matches {
        negated: bool,
    },
    Cells,
    WithConfiguration,
    Logic(Connective),
    /// `#token("text", "Sort")`
    Token,
    /// `label(arguments)`
    Application,
    Arguments,
    NoArguments,
    /// A whole sentence, with the clauses that it has.
    Sentence {
        requires: bool,
        ensures: bool,
    },
    CellDeclaration,
    ExternalCell,
    CellProperties,
}

impl Form {
    pub(crate) fn labelled(label: &str) -> Option<Form> {
        Some(match label {
            "#EmptyK" => Form::EmptySequence,
            "#KSequence" => Form::Sequence,
            "#KRewrite" => Form::Rewrite,
            "#KAs" => Form::As,
            "#let" => Form::Let,
            "#fun2" => Form::Fun,
            "#fun3" => Form::Lambda,
            "_:=K_" => Form::Matches { negated: false },
            "_:/=K_" => Form::Matches { negated: true },
            "#cells" => Form::Cells,
            "#withConfig" => Form::WithConfiguration,
            "#Top" => Form::Logic(Connective::Top),
            "#Bottom" => Form::Logic(Connective::Bottom),
            "#Not" => Form::Logic(Connective::Not),
            "#And" => Form::Logic(Connective::And),
            "#Or" => Form::Logic(Connective::Or),
            "#Implies" => Form::Logic(Connective::Implies),
            "#Equals" => Form::Logic(Connective::Equals),
            "#Ceil" => Form::Logic(Connective::Ceil),
            "#Floor" => Form::Logic(Connective::Floor),
            "#Exists" => Form::Logic(Connective::Exists),
            "#Forall" => Form::Logic(Connective::Forall),
            "#AG" => Form::Logic(Connective::AlwaysGlobally),
            "weakExistsFinally" => Form::Logic(Connective::WeakExistsFinally),
            "weakAlwaysFinally" => Form::Logic(Connective::WeakAlwaysFinally),
            "#KToken" => Form::Token,
            "#KApply" => Form::Application,
            "#KList" => Form::Arguments,
            "#EmptyKList" => Form::NoArguments,
            "#ruleNoConditions" => Form::Sentence { requires: false, ensures: false },
            "#ruleRequires" => Form::Sentence { requires: true, ensures: false },
            "#ruleEnsures" => Form::Sentence { requires: false, ensures: true },
            "#ruleRequiresEnsures" => Form::Sentence { requires: true, ensures: true },
            "#configCell" => Form::CellDeclaration,
            "#externalCell" => Form::ExternalCell,
            "#cellProperties" => Form::CellProperties,
            _ => return None,
        })
    }
}

impl Production {
    pub(crate) fn form(&self) -> Option<Form> {
        (self.role == Role::Notation).then(|| Form::labelled(&self.label)).flatten()
    }
}
