//! Attributes, and the table of those that K knows.

use kcore::Span;
use serde::{Deserialize, Serialize};

/// Each has a known key, is there once, stands where it may, and has an argument only as its key allows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Attributes(pub Vec<Attribute>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attribute {
    pub key: Key,
    /// The text between the parentheses, unquoted if it is a string. Empty if there is none.
    pub argument: String,
    pub span: Span,
}

impl Attributes {
    pub fn get(&self, key: Key) -> Option<&Attribute> {
        self.0.iter().find(|attribute| attribute.key == key)
    }

    pub fn has(&self, key: Key) -> bool {
        self.get(key).is_some()
    }

    pub fn argument(&self, key: Key) -> Option<&str> {
        self.get(key).map(|attribute| attribute.argument.as_str())
    }

    /// The parts of an argument such as that of `group(a, b)`.
    pub fn list(&self, key: Key) -> impl Iterator<Item = &str> {
        self.argument(key).unwrap_or("").split(',').map(str::trim).filter(|part| !part.is_empty())
    }

    /// Whether one of the four kinds of macro is among them.
    pub fn is_macro(&self) -> bool {
        Key::MACROS.into_iter().any(|key| self.has(key))
    }

    pub fn is_function_or_macro(&self) -> bool {
        self.has(Key::Function) || self.is_macro()
    }
}

impl Key {
    pub(crate) const MACROS: [Key; 4] = [Key::Macro, Key::MacroRec, Key::Alias, Key::AliasRec];
}

/// Whether an attribute takes an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Forbidden,
    Optional,
    Required,
}

/// What an attribute can be attached to. A cell counts as a production.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Module,
    Sort,
    Production,
    Rule,
    Claim,
    Context,
    ContextAlias,
}

macro_rules! keys {
    ($($key:ident $name:literal $arity:ident [$($place:ident)*])*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Key {
            $($key),*
        }

        impl Key {
            pub const ALL: &[Key] = &[$(Key::$key),*];

            pub fn named(name: &str) -> Option<Key> {
                match name {
                    $($name => Some(Key::$key),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Key::$key => $name),*
                }
            }

            pub fn arity(self) -> Arity {
                match self {
                    $(Key::$key => Arity::$arity),*
                }
            }

            pub fn places(self) -> &'static [Place] {
                match self {
                    $(Key::$key => &[$(Place::$place),*]),*
                }
            }
        }
    };
}

keys! {
    Alias "alias" Forbidden [Production]
    AliasRec "alias-rec" Forbidden [Production]
    AllPath "all-path" Forbidden [Claim Module]
    Anywhere "anywhere" Forbidden [Rule]
    ApplyPriority "applyPriority" Required [Production]
    Assoc "assoc" Forbidden [Production]
    Avoid "avoid" Forbidden [Production]
    Bag "bag" Forbidden [Production]
    Binder "binder" Forbidden [Production]
    Bracket "bracket" Forbidden [Production]
    Cell "cell" Forbidden [Production]
    CellCollection "cellCollection" Forbidden [Production Sort]
    CellName "cellName" Required [Production]
    Circularity "circularity" Forbidden [Claim]
    Color "color" Required [Production]
    Colors "colors" Required [Production]
    Comm "comm" Forbidden [Production Rule]
    Concrete "concrete" Optional [Module Production Rule]
    Constructor "constructor" Forbidden [Production]
    Context "context" Required [ContextAlias]
    Cool "cool" Forbidden [Rule]
    Depends "depends" Required [Claim]
    Deprecated "deprecated" Forbidden [Production]
    Element "element" Required [Production]
    Exit "exit" Forbidden [Production]
    Format "format" Required [Production]
    FreshGenerator "freshGenerator" Forbidden [Production]
    Function "function" Forbidden [Production]
    Functional "functional" Forbidden [Production]
    Group "group" Required [Module Sort Production Rule Claim Context ContextAlias]
    Haskell "haskell" Forbidden [Module]
    Heat "heat" Forbidden [Rule]
    Hook "hook" Required [Production Sort]
    Hybrid "hybrid" Optional [Production]
    Idem "idem" Forbidden [Production]
    Impure "impure" Forbidden [Production]
    Index "index" Required [Production]
    Initial "initial" Forbidden [Production]
    Initializer "initializer" Forbidden [Production Rule]
    Injective "injective" Forbidden [Production]
    Internal "internal" Forbidden [Production]
    Klabel "klabel" Required [Production]
    Label "label" Required [Sort Production Rule Claim Context ContextAlias]
    Latex "latex" Required [Production]
    Left "left" Forbidden [Production]
    Locations "locations" Forbidden [Sort]
    Macro "macro" Forbidden [Production]
    MacroRec "macro-rec" Forbidden [Production]
    Maincell "maincell" Forbidden [Production]
    Memo "memo" Forbidden [Production]
    MlBinder "mlBinder" Forbidden [Production]
    MlOp "mlOp" Forbidden [Production]
    Multiplicity "multiplicity" Required [Production]
    NoEvaluators "no-evaluators" Forbidden [Production]
    NonAssoc "non-assoc" Forbidden [Production]
    NonExecutable "non-executable" Forbidden [Rule]
    NotLr1 "not-lr1" Forbidden [Module]
    OnePath "one-path" Forbidden [Claim Module]
    Overload "overload" Required [Production]
    Owise "owise" Forbidden [Rule]
    Parser "parser" Required [Production]
    Prec "prec" Required [Production]
    Prefer "prefer" Forbidden [Production]
    PreservesDefinedness "preserves-definedness" Forbidden [Rule]
    Priority "priority" Required [Context ContextAlias Production Rule]
    Private "private" Forbidden [Module Production]
    Public "public" Forbidden [Module Production]
    Result "result" Required [Context ContextAlias Production Rule]
    ReturnsUnit "returnsUnit" Forbidden [Production]
    Right "right" Forbidden [Production]
    Seqstrict "seqstrict" Optional [Production]
    Simplification "simplification" Optional [Rule]
    SmtHook "smt-hook" Required [Production]
    SmtLemma "smt-lemma" Forbidden [Rule]
    Smtlib "smtlib" Required [Production]
    Stream "stream" Optional [Production Rule]
    Strict "strict" Optional [Production]
    Symbol "symbol" Optional [Production]
    Symbolic "symbolic" Optional [Module Production Rule]
    Syntactic "syntactic" Required [Rule]
    TerminatorSymbol "terminator-symbol" Required [Production]
    Token "token" Forbidden [Sort Production]
    Total "total" Forbidden [Production]
    Trusted "trusted" Forbidden [Claim Rule]
    Type "type" Required [Production]
    UnboundVariables "unboundVariables" Required [Context ContextAlias Production Rule Claim]
    Unit "unit" Required [Production]
    UnparseAvoid "unparseAvoid" Forbidden [Production]
    Unused "unused" Forbidden [Production]
    Update "update" Required [Production]
    WrapElement "wrapElement" Required [Production]
}
