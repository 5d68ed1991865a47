//! Evaluates right sides and conditions.

use kcore::builtin::Passing;
use kcore::{Hook, Literal, RuleId, SortId, SymbolId, SymbolKind, Term};
use kite_runtime::Representation;

use super::branch::Outcome;
use super::partial::Form;
use super::{Partial, Paths, Scope, Translator};
use crate::ir::{Op, Var};

/// What becomes of a term's value.
#[derive(Clone, Copy)]
pub enum Position {
    /// The code goes on with it.
    Inner,
    /// The same, but it is a byte string that will be read as a machine integer. A path may give that instead.
    Bits(Representation),
    /// It is the function's result, or fills the hole in the result that has been built so far.
    Tail { hole: Option<Var> },
}

impl<'p> Translator<'p> {
    pub fn value(&mut self, term: &Term, scope: &Scope<'p>) -> Option<Partial> {
        match term {
            Term::Variable(occurrence) | Term::As(_, occurrence) => Some(self.occurrence(*occurrence, scope)),
            Term::Literal(literal) => Some(self.partial(Form::Literal(literal.clone()))),
            Term::Apply(symbol, arguments) => {
                let declared = &self.plan.theory.signature.symbols[*symbol];
                if declared.kind == SymbolKind::Constructor {
                    let fields = self.values(arguments, scope)?;
                    return Some(self.node(*symbol, fields));
                }
                let paths = self.apply(*symbol, arguments, scope, Position::Inner)?;
                self.join(paths, self.plan.representation(declared.sort))
            }
        }
    }

    pub fn values(&mut self, terms: &[Term], scope: &Scope<'p>) -> Option<Vec<Partial>> {
        terms.iter().map(|term| self.value(term, scope)).collect()
    }

    /// Evaluates `term` without joining its branches. In tail position it returns, and there are no paths.
    pub fn paths(&mut self, term: &Term, scope: &Scope<'p>, position: Position) -> Paths {
        let symbols = &self.plan.theory.signature.symbols;
        let paths = match (term, position) {
            (Term::Apply(symbol, arguments), _) if symbols[*symbol].kind != SymbolKind::Constructor => {
                self.apply(*symbol, arguments, scope, position)
            }
            (Term::Apply(symbol, arguments), Position::Tail { hole: Some(hole) })
                if self.recurses_inside(term) =>
            {
                self.construct_around(*symbol, arguments, scope, hole)
            }
            _ => self.value(term, scope).map(|value| self.path(value)),
        };
        let paths = paths.unwrap_or_default();
        self.deliver(paths, position)
    }

    pub fn path(&mut self, value: Partial) -> Paths {
        vec![(self.leave(), value)]
    }

    pub fn condition(&mut self, term: &Term, scope: &Scope<'p>) -> Outcome {
        let paths = self.paths(term, scope, Position::Inner);
        self.truth(paths)
    }

    fn apply(
        &mut self,
        symbol: SymbolId,
        arguments: &[Term],
        scope: &Scope<'p>,
        position: Position,
    ) -> Option<Paths> {
        let symbols = &self.plan.theory.signature.symbols;
        let Some(hook) = symbols[symbol].hook() else {
            let arguments = self.values(arguments, scope)?;
            return Some(self.call(symbol, arguments, scope.rule, position));
        };
        let (yes, no) = (&Term::constant(SymbolId::TRUE), &Term::constant(SymbolId::FALSE));
        let (condition, then, otherwise) = match (hook, arguments) {
            (Hook::KequalIte, [condition, then, otherwise]) => (condition, then, otherwise),
            (Hook::BoolAnd | Hook::BoolAndThen, [a, b]) => (a, b, no),
            (Hook::BoolOr | Hook::BoolOrElse, [a, b]) => (a, yes, b),
            (Hook::BoolImplies, [a, b]) => (a, b, yes),
            (Hook::BoolNot, [a]) => (a, no, yes),
            (Hook::SetIn, [key, Term::Apply(keys, map)]) if symbols[*keys].hook() == Some(Hook::MapKeys) => {
                let (key, map) = (self.value(key, scope)?, self.value(&map[0], scope)?);
                return Some(self.has_key(map, key));
            }
            (Hook::SetUnion, [set, Term::Apply(item, element)])
                if symbols[*item].hook() == Some(Hook::SetElement) =>
            {
                let (set, element) = (self.value(set, scope)?, self.value(&element[0], scope)?);
                let larger = self.insert(set, element);
                return Some(self.path(larger));
            }
            (Hook::MapUpdate, [map, key, Term::Apply(function, operands)])
                if self.plan.has_equations(*function) =>
            {
                return self.update_by_call([map, key], *function, operands, scope).map(|map| self.path(map));
            }
            (Hook::MintBytes2MInt, [bytes]) => return Some(self.read_as_bits(symbol, bytes, scope)),
            (Hook::BytesBytes2int, [Term::Apply(slice, range), options @ ..])
                if symbols[*slice].hook() == Some(Hook::BytesSubstr) =>
            {
                return self.read_integer([symbol, *slice], range, options, scope);
            }
            (Hook::MapConcat | Hook::SetConcat | Hook::ListConcat, _) => {
                return self.concatenation(symbol, arguments, scope).map(|value| self.path(value));
            }
            _ => {
                let arguments = self.values(arguments, scope)?;
                let direct = match (hook, arguments.as_slice(), position) {
                    (Hook::BytesSubstr, &[bytes, start, end], Position::Bits(representation))
                        if self.is_bytes(bytes) && !self.are_known(&arguments) =>
                    {
                        self.load_bits(symbol, [bytes, start, end], representation, scope)
                    }
                    (Hook::BytesReplaceAt, &[bytes, start, source], _) if self.is_bytes(bytes) => {
                        self.store_bits(symbol, [bytes, start, source], scope)
                    }
                    _ => None,
                };
                return Some(direct.unwrap_or_else(|| self.strict_builtin(symbol, hook, &arguments, scope)));
            }
        };
        let (passed, failed) = self.condition(condition, scope);
        let mut paths = Paths::new();
        for (edges, term) in [(passed, then), (failed, otherwise)] {
            if self.merge(edges).is_some() {
                paths.extend(self.paths(term, scope, position));
            }
        }
        Some(paths)
    }

    fn strict_builtin(
        &mut self,
        symbol: SymbolId,
        hook: Hook,
        arguments: &[Partial],
        scope: &Scope,
    ) -> Paths {
        let signature = &self.plan.theory.signature;
        // A narrower result has to be checked, which the call to a builtin does.
        let takes_any = signature.symbols[symbol].sort == SortId::KITEM;
        let zero = self.zero();
        let value = match (hook, arguments) {
            (Hook::KequalEq | Hook::BoolEq | Hook::IntEq | Hook::MintEq | Hook::StringEq, &[a, b]) => {
                let outcome = self.equal(a, b);
                return self.booleans(outcome);
            }
            (
                Hook::KequalNe | Hook::BoolNe | Hook::BoolXor | Hook::IntNe | Hook::MintNe | Hook::StringNe,
                &[a, b],
            ) => {
                let (same, different) = self.equal(a, b);
                return self.booleans((different, same));
            }
            (Hook::IntLt | Hook::IntGe, &[a, b]) | (Hook::IntGt | Hook::IntLe, &[b, a])
                if let Some(truth) = self.offset_less([a, b], matches!(hook, Hook::IntLt | Hook::IntGt)) =>
            {
                truth
            }
            (Hook::IntLt | Hook::IntGe, &[a, b]) | (Hook::IntGt | Hook::IntLe, &[b, a])
                if self.ground(a).is_none() || self.ground(b).is_none() =>
            {
                let (less, not_less) = self.less(a, b);
                let strict = matches!(hook, Hook::IntLt | Hook::IntGt);
                return self.booleans(if strict { (less, not_less) } else { (not_less, less) });
            }
            (Hook::IntAdd | Hook::IntSub, &[a, b]) if b == zero => a,
            (Hook::IntAdd | Hook::IntSub, &[a, b]) if let Some(sum) = self.offset(symbol, hook, [a, b]) => {
                sum
            }
            (Hook::MintMInt2bytes, &[bits]) if let Some(bytes) = self.bytes_of(symbol, bits) => bytes,
            (Hook::BytesInt2bytes, &[length, integer, order])
                if let Some(bytes) = self.encoded(symbol, [length, integer, order]) =>
            {
                bytes
            }
            (Hook::BytesLength, &[bytes]) if let Some(length) = self.short_length(bytes) => {
                self.partial(Form::Literal(Literal::Int(length.into())))
            }
            (Hook::KAppend, &[front, back]) => self.append(front, back),
            (Hook::MapUnit | Hook::SetUnit | Hook::ListUnit, [])
                if let Some(head) = signature.sorts[signature.symbols[symbol].sort].head =>
            {
                self.constant(head)
            }
            (Hook::MapUpdate, &[map, key, value]) => self.update(map, key, value),
            (Hook::MapLookupOrDefault, &[map, key, default]) if takes_any => {
                return self.lookup_or(map, key, |_| Some(default));
            }
            (Hook::MapLookup, &[map, key]) if takes_any => {
                return self.lookup_or(map, key, |this| {
                    // The builtin reports the missing key, and does not return.
                    this.builtin(symbol, hook, arguments, scope);
                    None
                });
            }
            (Hook::MapInKeys | Hook::SetIn, &[key, collection]) => return self.has_key(collection, key),
            _ => self.builtin(symbol, hook, arguments, scope),
        };
        self.path(value)
    }

    /// Calls a builtin, or works out its result now if the arguments are all known.
    pub fn builtin(&mut self, symbol: SymbolId, hook: Hook, arguments: &[Partial], scope: &Scope) -> Partial {
        let signature = &self.plan.theory.signature;
        let ground: Option<Vec<Term>> = arguments.iter().map(|&argument| self.ground(argument)).collect();
        match ground.and_then(|ground| kite_runtime::fold(signature, symbol, &ground)) {
            Some(Term::Literal(literal)) => return self.partial(Form::Literal(literal)),
            Some(Term::Apply(constant, _)) => return self.constant(constant),
            _ => {}
        }
        if let Some(result) = self.read_part(symbol, arguments) {
            return result;
        }
        let call = (symbol, arguments.to_vec());
        if let Some(&result) = self.known.results.get(&call) {
            return result;
        }
        let var = self.call_builtin(symbol, hook, arguments, scope.rule);
        let result = self.dynamic(var, self.plan.heads.of(signature.symbols[symbol].sort));
        if hook.is_pure() && !self.function.vars[var].counted {
            self.known.results.insert(call, result);
        }
        if let (Hook::IntAdd, &[a, b]) = (hook, arguments) {
            self.sums.insert(result, [a, b]);
        }
        result
    }

    pub fn are_known(&self, arguments: &[Partial]) -> bool {
        arguments.iter().all(|&argument| matches!(self.form(argument), Form::Part(_) | Form::Literal(_)))
    }

    pub fn call_builtin(&mut self, symbol: SymbolId, hook: Hook, arguments: &[Partial], rule: RuleId) -> Var {
        let sort = self.plan.theory.signature.symbols[symbol].sort;
        arguments.iter().for_each(|&argument| self.expect_small(argument));
        let on_bytes = arguments.first().is_some_and(|&first| self.is_bytes(first));
        let arguments = self.pass(symbol, arguments);
        let on_bytes = on_bytes
            && arguments.iter().all(|&var| self.function.vars[var].representation == Representation::Value);
        let is_integer = self.plan.heads.of(sort).single() == Some(SymbolId::INT);
        let only_reads = hook.is_pure() && !hook.parameters().contains(&Passing::Take);
        let speculative = self.known.can_bail && is_integer && only_reads;
        let is_narrow = matches!(hook, Hook::MintUvalue | Hook::MintSvalue)
            && matches!(
                self.function.vars[arguments[0]].representation,
                Representation::Bits { width: ..=62, .. }
            );
        let op = Op::Builtin { symbol, hook, rule, arguments, released: 0, speculative, on_bytes };
        if speculative || (is_integer && (is_narrow || matches!(hook, Hook::BytesGet | Hook::BytesLength))) {
            self.small(op)
        } else {
            self.define(self.plan.representation(sort), self.plan.heads.of(sort), op)
        }
    }

    /// The arguments of `symbol`, each in the representation of its sort.
    pub fn pass(&mut self, symbol: SymbolId, arguments: &[Partial]) -> Vec<Var> {
        let sorts = &self.plan.theory.signature.symbols[symbol].arguments;
        let representations: Vec<Representation> =
            sorts.iter().map(|&sort| self.plan.representation(sort)).collect();
        arguments
            .iter()
            .zip(representations)
            .map(|(&argument, wanted)| self.force(argument, wanted))
            .collect()
    }
}
