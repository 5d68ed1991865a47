//! Checks that the attributes of a production suit its shape and its sort.

use kcore::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::definition::{Definition, Key, Production, Role, Scope, SortId};

pub(super) fn check(definition: &Definition, scope: &Scope) -> Vec<Diagnostic> {
    let declarations = definition.sort_declarations_in(&scope.modules);
    let tokens = declarations.clone().filter(|declared| declared.attributes.has(Key::Token));
    let tokens = tokens.map(|declared| (declared.sort, declared.span)).collect();
    let hooks = declarations
        .filter_map(|declared| Some((declared.sort, declared.attributes.argument(Key::Hook)?)))
        .collect();
    let checker = Checker { definition, scope, hooks, tokens };
    let checks = [
        Checker::combinations,
        Checker::associativity,
        Checker::hooked_sort,
        Checker::token_sort,
        Checker::binder,
        Checker::cell,
    ];
    let productions = scope.productions.iter().map(|&id| &definition.productions[id]);
    let faults =
        |production| checks.iter().filter_map(|check| check(&checker, production)).collect::<Vec<_>>();
    productions.flat_map(faults).collect()
}

struct Checker<'d> {
    definition: &'d Definition,
    scope: &'d Scope,
    hooks: FxHashMap<SortId, &'d str>,
    /// The sorts that are declared `[token]`, and where.
    tokens: FxHashMap<SortId, Span>,
}

impl Checker<'_> {
    fn combinations(&self, production: &Production) -> Option<Diagnostic> {
        let has = |key| production.attributes.has(key);
        let is_list = matches!(production.role, Role::ListCons { .. } | Role::ListTerminator { .. });
        let names_symbol = production.attributes.argument(Key::Symbol).is_some_and(|name| !name.is_empty());
        let message = match () {
            _ if has(Key::Total) && !has(Key::Function) => "only a `function` can be `total`",
            _ if has(Key::TerminatorSymbol) && !is_list => {
                "only a `List{...}` can have a `terminator-symbol`"
            }
            _ if has(Key::Klabel) && names_symbol => "`symbol(...)` replaces `klabel`: remove the `klabel`",
            _ if has(Key::Klabel) && has(Key::Overload) => {
                "`overload` replaces `klabel`: remove the `klabel`"
            }
            _ if has(Key::Overload) && production.role == Role::Subsort => {
                "a subsort needs a `symbol(...)` to be overloaded"
            }
            _ if has(Key::Strict) && has(Key::Seqstrict) => {
                "a production cannot be both `strict` and `seqstrict`"
            }
            _ if has(Key::FreshGenerator) && production.arguments().count() != 1 => {
                "a `freshGenerator` takes one argument, the number of the value"
            }
            _ => return None,
        };
        Some(Diagnostic::error(message).at(production.span))
    }

    /// An attribute that keeps a production out of an argument that it could never be has no effect.
    fn associativity(&self, production: &Production) -> Option<Diagnostic> {
        let [first, last] = production.arguments().collect::<Vec<_>>()[..] else { return None };
        let edges = [(Key::Left, last), (Key::Right, first), (Key::NonAssoc, first), (Key::NonAssoc, last)];
        let cannot_nest = |&(key, sort): &(Key, SortId)| {
            production.attributes.has(key) && !self.scope.is_subsort(production.sort, sort)
        };
        let (key, argument) =
            edges.into_iter().find(cannot_nest).filter(|_| production.role == Role::Operator)?;
        let [sort, argument] = [production.sort, argument].map(|sort| &self.definition.sorts[sort].name);
        let error = Diagnostic::error(format!(
            "`{}` has no effect, since `{sort}` is not a subsort of `{argument}`",
            key.name()
        ));
        Some(error.at(production.span).note("remove the attribute"))
    }

    fn hooked_sort(&self, production: &Production) -> Option<Diagnostic> {
        let constructs = match production.role {
            Role::Operator | Role::ListCons { .. } => !production.attributes.is_function_or_macro(),
            Role::Subsort => {
                production.sort != SortId::K
                    && self.definition.cells.values().all(|cell| cell.sort_in_parent() != production.sort)
            }
            _ => false,
        };
        let is_builtin = self.hooks.contains_key(&production.sort)
            || self.definition.sorts.width(production.sort).is_some();
        (constructs && is_builtin && production.sort != SortId::KITEM).then(|| {
            let sort = &self.definition.sorts[production.sort].name;
            Diagnostic::error(format!(
                "`{sort}` is a builtin sort, and cannot have new constructors or subsorts"
            ))
            .at(production.span)
            .note(format!("mark this `[function]`, or declare it in a new sort above `{sort}`"))
        })
    }

    fn token_sort(&self, production: &Production) -> Option<Diagnostic> {
        let constructs = production.role == Role::Operator && !production.attributes.is_function_or_macro();
        let (sort, declared) =
            (&self.definition.sorts[production.sort].name, self.tokens.get(&production.sort)?);
        (constructs && !sort.starts_with('#')).then(|| {
            Diagnostic::error(format!("`{sort}` is a sort of tokens, and cannot have constructors"))
                .at(production.span)
                .label(*declared, "it is declared as one here")
                .note("mark this `[token]` or `[function]`")
        })
    }

    fn binder(&self, production: &Production) -> Option<Diagnostic> {
        let attribute = production.attributes.get(Key::Binder)?;
        let arguments: Vec<_> = production.arguments().collect();
        let binds = matches!(&arguments[..], [first, _, ..] if self.hooks.get(first) == Some(&"KVAR.KVar"));
        (!binds).then(|| {
            Diagnostic::error(
                "a `binder` has the `KVar` that it binds as its first argument, and its scope as its last",
            )
            .at(attribute.span)
        })
    }

    fn cell(&self, production: &Production) -> Option<Diagnostic> {
        let Role::Cell(cell) = production.role else { return None };
        let cell = &self.definition.cells[cell];
        let message = if production.arguments().next().is_none() {
            "a cell needs some content: for none, write `.K`"
        } else if cell.attributes.has(Key::Exit) && !production.arguments().eq([SortId::INT]) {
            "the `exit` cell must hold an `Int`"
        } else {
            return None;
        };
        Some(Diagnostic::error(message).at(cell.span))
    }
}
