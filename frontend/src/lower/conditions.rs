//! Predicates of matching logic become terms of sort `Bool`.

use kcore::{Diagnostic, Hook, Logic, SortId, Span, SymbolId, SymbolKind, Variable};

use super::Lowering;
use super::draft::{Head, Node, Outcome, Variables};
use crate::definition::Connective;

/// What a predicate is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// Its truth counts. Where a builtin in it has no value, the nearest predicate around that is false.
    Tested,
    /// It is a side of a lemma, and keeps its shape.
    Rewritten,
}

impl Lowering<'_> {
    pub(super) fn connective_of(&self, node: &Node) -> Option<Connective> {
        match node.head {
            Head::Or => Some(Connective::Or),
            Head::Symbol(symbol) => self.connective_symbols.get(&symbol).copied(),
            _ => None,
        }
    }

    /// Whether `node` matches either everything or nothing, whatever its sort.
    pub(super) fn is_predicate(&self, node: &Node) -> bool {
        use Connective::*;
        match self.connective_of(node) {
            Some(Top | Bottom | Equals | Ceil) => true,
            Some(Not | And | Or | Implies | Floor) => {
                node.children.iter().all(|part| self.is_predicate(part))
            }
            Some(Exists | Forall) => self.is_predicate(&node.children[1]),
            Some(AlwaysGlobally | WeakExistsFinally | WeakAlwaysFinally) | None => false,
        }
    }

    /// `node`, which is a predicate or has the sort `Bool`, as a term that is true where it holds.
    pub(super) fn condition(&mut self, node: Node, variables: &mut Variables) -> Outcome<Node> {
        self.formula(node, Usage::Tested, variables)
    }

    pub(super) fn formula(
        &mut self,
        mut node: Node,
        usage: Usage,
        variables: &mut Variables,
    ) -> Outcome<Node> {
        let span = node.span;
        let Some(connective) = self.connective_of(&node) else {
            let node = self.operand(node, variables)?;
            return match self.sort_of(&node, variables) {
                SortId::BOOL => Ok(node),
                _ => Err(Diagnostic::error("expected a predicate, or a term of sort `Bool`")
                    .at(span)
                    .note("compare the term with another, as in `{ A #Equals B }`")),
            };
        };
        let hook = match connective {
            Connective::Top | Connective::Bottom => {
                return Ok(Node::boolean(connective == Connective::Top, span));
            }
            Connective::Ceil | Connective::Floor if self.is_predicate(&node.children[0]) => {
                return self.formula(node.children[0].take(), usage, variables);
            }
            Connective::Ceil => {
                let term = self.operand(node.children[0].take(), variables)?;
                let place =
                    if self.sort_of(&term, variables) == SortId::K { SortId::K } else { SortId::KITEM };
                return Ok(Node::apply(self.logic_symbol(Logic::Defined, place), [term], span));
            }
            Connective::Equals => {
                let left = self.operand(node.children[0].take(), variables)?;
                let right = self.operand(node.children[1].take(), variables)?;
                return Ok(self.equality(left, right, variables));
            }
            Connective::Exists => return self.quantifier(Logic::Exists, node, variables),
            Connective::Forall => return self.quantifier(Logic::Forall, node, variables),
            Connective::Not => {
                let operand = self.two_valued(node.children[0].take(), usage, variables)?;
                return Ok(self.not(operand));
            }
            Connective::And => Hook::BoolAnd,
            Connective::Or => Hook::BoolOr,
            Connective::Implies => Hook::BoolImplies,
            _ => return Err(unsupported(connective, span)),
        };
        let mut operand = |node: &mut Node| match connective {
            Connective::And => self.formula(node.take(), usage, variables),
            _ => self.two_valued(node.take(), usage, variables),
        };
        let (left, right) = (operand(&mut node.children[0])?, operand(&mut node.children[1])?);
        Ok(self.call(hook, [(left, SortId::BOOL), (right, SortId::BOOL)], SortId::BOOL, span))
    }

    /// Like [`Lowering::formula`], but false, and not without a value, where a builtin in it has none.
    fn two_valued(&mut self, node: Node, usage: Usage, variables: &mut Variables) -> Outcome<Node> {
        let formula = self.formula(node, usage, variables)?;
        if usage == Usage::Rewritten || !self.may_lack_value(&formula) {
            return Ok(formula);
        }
        let span = formula.span;
        let defined = Node::apply(self.logic_symbol(Logic::Defined, SortId::KITEM), [formula.clone()], span);
        Ok(self.call(
            Hook::BoolAndThen,
            [defined, formula].map(|part| (part, SortId::BOOL)),
            SortId::BOOL,
            span,
        ))
    }

    /// Whether `formula` applies a partial builtin that no `#Ceil` guards.
    fn may_lack_value(&self, formula: &Node) -> bool {
        let symbol = |node: &Node| node.symbol().map(|symbol| &self.signature.symbols[symbol]);
        let is_ceil =
            |node: &Node| symbol(node).is_some_and(|symbol| symbol.hints.logic == Some(Logic::Defined));
        let is_guarded = matches!(&formula.children[..], [first, second]
            if self.has_hook(formula, Hook::BoolAndThen) && is_ceil(first) && first.children[0] == *second);
        !(is_ceil(formula) || is_guarded)
            && (formula.symbol().is_some_and(|symbol| self.partial_builtins.contains(&symbol))
                || formula.children.iter().any(|child| self.may_lack_value(child)))
    }

    /// A term inside a condition, where a connective can only stand for a truth value.
    fn operand(&mut self, mut node: Node, variables: &mut Variables) -> Outcome<Node> {
        if let Some(connective) = self.connective_of(&node) {
            return match self.sort_of(&node, variables) == SortId::BOOL || self.is_predicate(&node) {
                true => self.condition(node, variables),
                false => Err(unsupported(connective, node.span)),
            };
        }
        let patterns = usize::from(matches!(node.head, Head::Rewrite | Head::Matches));
        for child in &mut node.children[patterns..] {
            *child = self.operand(child.take(), variables)?;
        }
        Ok(node)
    }

    /// `left ==K right`, or just the one if the other is a truth value.
    pub(super) fn equality(&mut self, left: Node, right: Node, variables: &Variables) -> Node {
        let span = left.span;
        for (truth, other) in [(&left, &right), (&right, &left)] {
            let is_test = self.sort_of(other, variables) == SortId::BOOL;
            match truth.symbol() {
                Some(SymbolId::TRUE) if is_test => return other.clone(),
                Some(SymbolId::FALSE) if is_test => return self.not(other.clone()),
                _ => {}
            }
        }
        self.call(Hook::KequalEq, [(left, SortId::K), (right, SortId::K)], SortId::BOOL, span)
    }

    fn quantifier(&mut self, logic: Logic, mut node: Node, variables: &mut Variables) -> Outcome<Node> {
        let bound = rebind(&mut node, "", variables)?;
        let body = self.condition(node.children[1].take(), variables)?;
        let quantifier = self.logic_symbol(logic, self.sort_of(&bound, variables));
        Ok(Node::apply(quantifier, [bound, body], node.span))
    }

    /// `sort` is that of the first argument, or of the symbol itself if it has none.
    pub(super) fn logic_symbol(&mut self, logic: Logic, sort: SortId) -> SymbolId {
        if let Some(&symbol) = self.logic_symbols.get(&(logic, sort)) {
            return symbol;
        }
        let (name, arguments, result) = match logic {
            Logic::Defined => ("#Ceil", vec![sort], SortId::BOOL),
            Logic::Exists => ("#Exists", vec![sort, SortId::BOOL], SortId::BOOL),
            Logic::Forall => ("#Forall", vec![sort, SortId::BOOL], SortId::BOOL),
            Logic::Bottom => ("#Bottom", Vec::new(), sort),
        };
        let mut symbol = kcore::Symbol::new(name, SymbolKind::Function { total: false }, arguments, result);
        (symbol.binder, symbol.hints.logic) = (matches!(logic, Logic::Exists | Logic::Forall), Some(logic));
        let symbol = self.signature.symbols.push(symbol);
        self.logic_symbols.insert((logic, sort), symbol);
        symbol
    }
}

/// Gives the body of `quantifier` a variable of its own, whose name starts with `prefix`.
pub fn rebind(quantifier: &mut Node, prefix: &str, variables: &mut Variables) -> Outcome<Node> {
    let span = quantifier.children[0].span;
    let written = quantifier.children[0]
        .as_variable()
        .ok_or_else(|| Diagnostic::error("expected a variable after the quantifier").at(span))?;
    let name = format!("{prefix}{}", variables[written].name.trim_start_matches('?'));
    let bound = Node::variable(variables.push(Variable { name, sort: variables[written].sort }), span);
    quantifier.children[1].substitute(written, &bound);
    Ok(bound)
}

pub fn unsupported(connective: Connective, span: Span) -> Diagnostic {
    let name = match connective {
        Connective::AlwaysGlobally => "#AG".to_owned(),
        Connective::WeakExistsFinally => "#wEF".to_owned(),
        Connective::WeakAlwaysFinally => "#wAF".to_owned(),
        _ => format!("#{connective:?}"),
    };
    Diagnostic::error(format!("Kite does not support `{name}` here")).at(span).note(
        "connectives can join predicates, constrain a term with `#And`, or give alternatives with `#Or`",
    )
}
