//! Forks, which are whatever constants the definition has of the sort `Fork`.

use kcore::{Diagnostic, Signature, SymbolId};

use crate::terms;

/// What fixtures call some of them.
const OTHER_NAMES: [(&str, &str); 4] = [
    ("EIP150", "TangerineWhistle"),
    ("EIP158", "SpuriousDragon"),
    ("ConstantinopleFix", "Petersburg"),
    ("Merge", "Paris"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fork {
    pub name: String,
    pub symbol: SymbolId,
}

impl Fork {
    /// In the order of their declaration.
    pub fn all(signature: &Signature) -> Vec<Fork> {
        let heads = signature.find_sort("Fork").into_iter().flat_map(|sort| signature.heads(sort));
        let constants = heads.filter(|&symbol| signature.symbols[symbol].arguments.is_empty());
        constants.map(|symbol| Fork { name: terms::name(signature, symbol).to_owned(), symbol }).collect()
    }

    /// Letter case does not matter.
    pub fn find<'f>(forks: &'f [Fork], name: &str) -> Result<&'f Fork, Diagnostic> {
        let other = OTHER_NAMES.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        let usual = other.map_or(name, |(_, usual)| usual);
        forks.iter().find(|fork| fork.name.eq_ignore_ascii_case(usual)).ok_or_else(|| {
            let known: Vec<&str> = forks.iter().map(|fork| fork.name.as_str()).collect();
            Diagnostic::error(format!("there is no fork `{}`", name.escape_debug()))
                .note(format!("the forks are {}", known.join(", ")))
        })
    }
}
