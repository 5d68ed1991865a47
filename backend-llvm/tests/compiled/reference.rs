//! The meaning of a theory, written as plainly as possible: no trees, no stacks, no sharing.

use kcore::builtin::{Standalone, World};
use kcore::{Hook, Rule, RuleKind, SymbolId, SymbolKind, Term, Theory, Value, VariableId};

type Substitution = Vec<(VariableId, Value)>;

pub struct Reference<'t>(pub &'t Theory);

impl Reference<'_> {
    /// The results of the rules of the smallest priority that applies, with `None` for one that fails.
    pub fn successors(&self, configuration: &Value) -> Vec<Option<Value>> {
        self.rewrite(RuleKind::Step, configuration, usize::MAX)
    }

    fn rewrite(&self, kind: RuleKind, subject: &Value, wanted: usize) -> Vec<Option<Value>> {
        let mut rules: Vec<&Rule> = self.0.rules.values().filter(|rule| rule.kind == kind).collect();
        rules.sort_by_key(|rule| rule.priority);
        let results = rules.chunk_by(|a, b| a.priority == b.priority).map(|rules| {
            let matches = rules.iter().flat_map(|&rule| {
                let holds = move |bound: &Substitution| {
                    rule.requires
                        .as_ref()
                        .is_none_or(|condition| self.evaluate(condition, bound) == Some(true.into()))
                };
                self.matches(rule, &rule.left, subject, Vec::new())
                    .into_iter()
                    .filter(holds)
                    .map(move |bound| (rule, bound))
            });
            matches.take(wanted).map(|(rule, bound)| self.evaluate(&rule.right, &bound)).collect::<Vec<_>>()
        });
        results.into_iter().find(|results| !results.is_empty()).unwrap_or_default()
    }

    fn evaluate(&self, term: &Term, bound: &Substitution) -> Option<Value> {
        let (symbol, arguments) = match term {
            Term::Variable(variable) | Term::As(_, variable) => {
                return bound.iter().find(|(other, _)| other == variable).map(|(_, value)| value.clone());
            }
            Term::Literal(literal) => return Some(Value::from_literal(literal)),
            Term::Apply(symbol, arguments) => (*symbol, arguments),
        };
        let mut values =
            arguments.iter().map(|argument| self.evaluate(argument, bound)).collect::<Option<Vec<_>>>()?;
        let signature = &self.0.signature;
        if let Some(hook) = signature.symbols[symbol].hook() {
            return hook
                .call(&mut Standalone { signature, world: World::sealed() }, symbol, &mut values)
                .ok();
        }
        let term = Value::node(symbol, values);
        match (self.rewrite(RuleKind::Equation(symbol), &term, 1).pop(), signature.symbols[symbol].kind) {
            (Some(result), _) => result,
            (None, SymbolKind::Function { .. }) => None,
            (None, _) => Some(term),
        }
    }

    fn matches(
        &self,
        rule: &Rule,
        pattern: &Term,
        subject: &Value,
        mut bound: Substitution,
    ) -> Vec<Substitution> {
        let signature = &self.0.signature;
        match pattern {
            Term::Literal(literal) => {
                Vec::from_iter((Value::from_literal(literal) == *subject).then_some(bound))
            }
            Term::As(pattern, variable) => self.all(
                rule,
                [(&**pattern, subject.clone()), (&Term::Variable(*variable), subject.clone())],
                bound,
            ),
            Term::Variable(variable) => {
                let fits = match self.evaluate(pattern, &bound) {
                    Some(earlier) => earlier == *subject,
                    None => signature
                        .is_subsort(signature.symbols[subject.head()].sort, rule.variables[*variable].sort),
                };
                bound.push((*variable, subject.clone()));
                Vec::from_iter(fits.then_some(bound))
            }
            Term::Apply(symbol, _) if signature.symbols[*symbol].hook().is_some() => {
                let is_collection =
                    signature.sorts[signature.symbols[*symbol].sort].head == Some(subject.head());
                if is_collection {
                    self.collection(rule, &self.parts(pattern), subject, bound)
                } else {
                    Vec::new()
                }
            }
            Term::Apply(symbol, arguments) => {
                let fits = subject.head() == *symbol
                    || signature.symbols[*symbol].overloads.contains(&subject.head());
                if fits {
                    self.all(rule, arguments.iter().zip(subject.fields().to_vec()), bound)
                } else {
                    Vec::new()
                }
            }
        }
    }

    fn all<'p>(
        &self,
        rule: &Rule,
        pairs: impl IntoIterator<Item = (&'p Term, Value)>,
        bound: Substitution,
    ) -> Vec<Substitution> {
        pairs.into_iter().fold(vec![bound], |ways, (pattern, subject)| {
            ways.into_iter().flat_map(|bound| self.matches(rule, pattern, &subject, bound)).collect()
        })
    }

    fn hook<'p>(&self, term: &'p Term) -> Option<(Hook, &'p [Term])> {
        let Term::Apply(symbol, arguments) = term else { return None };
        Some((self.0.signature.symbols[*symbol].hook()?, arguments))
    }

    fn parts<'p>(&self, term: &'p Term) -> Vec<&'p Term> {
        match self.hook(term) {
            Some((Hook::MapElement | Hook::SetElement | Hook::ListElement, _)) | None => vec![term],
            Some((_, operands)) => operands.iter().flat_map(|operand| self.parts(operand)).collect(),
        }
    }

    /// Takes one element out in every way that it can, and matches the rest against the other parts.
    fn collection(
        &self,
        rule: &Rule,
        parts: &[&Term],
        subject: &Value,
        bound: Substitution,
    ) -> Vec<Substitution> {
        let element = |index: usize| Some((index, self.hook(parts.get(index)?)?));
        let Some((index, (hook, patterns))) =
            [0, parts.len().wrapping_sub(1), 1].into_iter().find_map(element)
        else {
            return match parts {
                [frame] => self.matches(rule, frame, subject, bound),
                _ => Vec::from_iter((*subject == Value::constant(subject.head())).then_some(bound)),
            };
        };
        let mut splits = Vec::new();
        if hook == Hook::ListElement {
            let mut rest = subject.as_list().clone();
            let item = if index == 0 { rest.pop_front() } else { rest.pop_back() };
            splits.extend(item.map(|item| ([item, Value::constant(SymbolId::EMPTY)], Value::from(rest))));
        }
        for (key, value) in subject.as_map().iter() {
            let mut rest = subject.as_map().clone();
            rest.remove(key);
            splits.push(([key.clone(), value.clone()], rest.into()));
        }
        let others = [&parts[..index], &parts[index + 1..]].concat();
        let ways = splits.into_iter().flat_map(|(values, rest)| {
            let ways = self.all(rule, patterns.iter().zip(values), bound.clone());
            ways.into_iter()
                .flat_map(|bound| self.collection(rule, &others, &rest, bound))
                .collect::<Vec<_>>()
        });
        ways.collect()
    }
}
