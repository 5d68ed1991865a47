//! Overloads: one constructor at several sorts. Equations move each new term down to the least of them
//! that its arguments allow.

use kcore::{Rule, SymbolKind};

use super::Lowering;
use super::draft::{Draft, Node, Role, Variables, declare_arguments};

impl Lowering<'_> {
    pub(super) fn declare_overloads(&mut self) {
        for &production in &self.scope.productions {
            let symbol_of = |production| self.instances.get(&(production, Vec::new())).copied();
            let Some(greater) = symbol_of(production) else { continue };
            let symbols = &self.signature.symbols;
            let is_constructor = |symbol| symbols[symbol].kind == SymbolKind::Constructor;
            let mut lesser: Vec<_> = self.scope.overloads.below(production).collect();
            lesser.sort_by_key(|&lesser| self.scope.overloads.below(lesser).count());
            let lesser = lesser.into_iter().filter_map(symbol_of);
            let lesser: Vec<_> =
                lesser.filter(|&lesser| is_constructor(lesser) == is_constructor(greater)).collect();
            if symbols[greater].hook().is_some() {
                continue;
            }

            let span = self.definition.productions[production].span;
            for (priority, &least) in (Rule::OWISE_PRIORITY + 1..).zip(&lesser) {
                if !self.macro_symbols.contains_key(&greater) && !self.macro_symbols.contains_key(&least) {
                    let mut variables = Variables::default();
                    let arguments = declare_arguments(&mut variables, &symbols[least].arguments, span);
                    let moved = Node::apply(least, arguments.clone(), span);
                    let equation = Draft::equation(greater, arguments, moved, variables);
                    self.generated.push_back(Draft { role: Role::Anywhere, priority, ..equation });
                }
            }
            if is_constructor(greater) {
                self.signature.symbols[greater].overloads = lesser;
            }
        }
    }
}
