//! Claims. Each target goes through the passes of a rule, and those of one left side are then put together.

#[cfg(test)]
mod tests;

use itertools::Itertools;
use kcore::{
    Claim, ClaimId, ClaimKind, Diagnostic, Fingerprint, Id, Rule, RuleKind, SortId, Span, SymbolId,
    SymbolKind, Table, Target, Term, VariableId,
};

use super::draft::{Dots, Draft, Head, Node, Outcome, Variables, declare};
use super::readers::Finished;
use super::{Lowering, alternatives};
use crate::check;
use crate::definition::{Key, Module, Sentence, SentenceKind};

/// A claim whose targets are still rules, which wait with all others for the configuration to be passed.
pub struct Pending<'d> {
    module: &'d Module,
    sentence: &'d Sentence,
    name: String,
    /// How many rules it has.
    targets: usize,
}

impl<'d> Lowering<'d> {
    /// The claims that the spec module sees, and the rules for their targets in the same order.
    pub(super) fn lower_claims(
        &mut self,
        rules: &[Finished],
        faulty: &[Span],
    ) -> (Vec<Pending<'d>>, Vec<Finished>) {
        let definition = self.definition;
        let (mut claims, mut targets) = (Vec::new(), Vec::new());
        let counts = definition.spec_module.is_some() && self.changes_counter(rules);
        for module in
            definition.imported(definition.spec_module).into_iter().map(|id| &definition.modules[id])
        {
            let mut unlabelled = 0;
            for sentence in module.sentences.iter().filter(|sentence| sentence.kind == SentenceKind::Claim) {
                let name = sentence.label.clone().unwrap_or_else(|| {
                    unlabelled += 1;
                    format!("{}.#{unlabelled}", module.name)
                });
                if faulty.contains(&sentence.span) {
                    continue;
                }
                let cases = self.lower_claim(sentence, counts);
                let cases = self.report(cases).unwrap_or_default();
                let is_split = cases.len() > 1;
                for (index, case) in cases.into_iter().enumerate() {
                    let name = if is_split { format!("{name}#{}", index + 1) } else { name.clone() };
                    claims.push(Pending { module, sentence, name, targets: case.len() });
                    targets.extend(case);
                }
            }
        }
        (claims, targets)
    }

    fn changes_counter(&self, rules: &[Finished]) -> bool {
        let counter = self.cells[self.cells.counter].symbol;
        let mut steps =
            rules.iter().map(|finished| &finished.rule).filter(|rule| rule.kind == RuleKind::Step);
        steps.any(|step| step.right.any(|term| matches!(term, Term::Apply(symbol, _) if *symbol == counter)))
    }

    /// For each alternative on the left, a rule for each on the right.
    fn lower_claim(&mut self, sentence: &Sentence, counts: bool) -> Outcome<Vec<Vec<Finished>>> {
        let mut claim = self.translate(sentence)?;
        self.expand(&mut claim)?;
        let cases =
            if self.is_predicate(&claim.body.left()) { vec![claim] } else { alternatives::split(claim)? };
        let lower_case = |mut case: Draft| {
            self.constrain_left(&mut case)?;
            // In an equation of its own, a constraint would be assumed, and not shown.
            for lambda in case.nodes().filter(|node| node.head == Head::Lambda) {
                self.forbid_connectives(lambda.children[0].right().nodes())?;
            }
            // Now, so that the targets share the functions of the left side.
            let (parts, variables) = case.parts_mut();
            parts.for_each(|part| self.lift_lambdas(part, variables));
            self.split_right(case)?.into_iter().map(|target| self.lower_target(target, counts)).collect()
        };
        cases.into_iter().map(lower_case).collect()
    }

    /// A functional claim is lowered as a lemma is, and any other as a step.
    pub(super) fn lower_target(&mut self, mut target: Draft, counts: bool) -> Outcome<Finished> {
        let root = target.body.redex().symbol().map(|symbol| self.signature.symbols[symbol].kind);
        let kind = match root {
            Some(SymbolKind::Function { .. } | SymbolKind::Builtin(_)) => RuleKind::Simplification,
            _ if target.body.head == Head::WithCells => {
                return Err(Diagnostic::error("expected a function inside `[[ ]]`").at(target.body.span));
            }
            _ => RuleKind::Step,
        };
        let place = self.enclose_rule(&mut target, kind)?;
        if counts && kind == RuleKind::Step {
            self.open_counter(&mut target);
        }
        let sides = self.take_apart(&mut target, place)?;
        check::claim_bindings(&self.signature, &sides)?;
        self.finish(&target, &sides, kind, place)
    }

    /// Lets the counter end with any value, unless `claim` speaks of it.
    fn open_counter(&self, claim: &mut Draft) {
        let (counter, span) = (self.cells.counter, claim.span);
        let names_counter = |node: &Node| match node.head {
            Head::Cell(cell, _) => cell == counter,
            Head::Variable(variable) => claim.variables[variable].sort == self.cells[counter].sort,
            _ => false,
        };
        if matches!(claim.body.head, Head::Cell(..)) && !claim.body.nodes().any(names_counter) {
            let [before, after] =
                ["_Counter", "?_Counter"].map(|name| declare(&mut claim.variables, name, SortId::INT, span));
            let change = Node::rewrite(before, after);
            claim.body.children.push(Node::new(Head::Cell(counter, Dots::NONE), [change], span));
        }
    }

    /// `targets` are the rules of `pending`, in order.
    pub(super) fn assemble_claims(
        &mut self,
        pending: &[Pending],
        targets: Vec<Rule>,
    ) -> Table<ClaimId, Claim> {
        let mut targets = targets.into_iter();
        let mut claims = Table::default();
        for claim in pending {
            let own: Vec<_> = targets.by_ref().take(claim.targets).collect();
            let assembled = self.assemble(claim, own, pending);
            if let Some(assembled) = self.report(assembled) {
                claims.push(assembled);
            }
        }
        claims
    }

    fn assemble(&self, pending: &Pending, mut rules: Vec<Rule>, all: &[Pending]) -> Outcome<Claim> {
        rules.iter_mut().try_for_each(|rule| self.resolve_names(rule))?;
        let (sentence, first) = (pending.sentence, rules[0].clone());
        if rules.iter().any(|rule| (&rule.left, &rule.requires) != (&first.left, &first.requires)) {
            return Err(Diagnostic::error("the alternatives of this claim do not name the same cells")
                .at(sentence.span)
                .note("put the `#Or` inside a cell, or state the alternatives in `ensures`"));
        }
        // A rule numbers its variables by first mention, so those of the left side agree.
        let universal = [&first.left].into_iter().chain(&first.requires).flat_map(Term::variables);
        let shared = universal.max().map_or(0, |last| last.index() + 1);
        let mut variables: Variables = first.variables.values().take(shared).cloned().collect();
        let (mut targets, mut existentials) = (Vec::new(), Vec::new());
        for mut rule in rules.into_iter().filter(|rule| rule.ensures != Some(Term::constant(SymbolId::FALSE)))
        {
            let offset = variables.len() - shared;
            let moved =
                |id: VariableId| if id.index() < shared { id } else { VariableId::new(id.index() + offset) };
            rule.variables.into_iter().skip(shared).for_each(|variable| _ = variables.push(variable));
            existentials.extend(rule.hints.existentials.into_iter().map(moved));
            for term in [&mut rule.right].into_iter().chain(&mut rule.ensures) {
                replace(term, &mut |id| Term::Variable(moved(id)));
            }
            targets.push(Target { right: rule.right, ensures: rule.ensures });
        }
        Ok(Claim {
            name: pending.name.clone(),
            label: sentence.label.clone(),
            span: sentence.span,
            kind: if first.kind == RuleKind::Step { pending.paths()? } else { ClaimKind::Functional },
            circularity: sentence.attributes.has(Key::Circularity),
            trusted: sentence.attributes.has(Key::Trusted),
            depends: pending.depends(all, self.written_labels())?,
            left: first.left,
            requires: first.requires,
            targets,
            variables,
            existentials,
            fingerprint: Fingerprint::default(),
        })
    }

    /// The labels of all claims, those with errors too.
    fn written_labels(&self) -> Vec<&'d str> {
        let claims = self.sentences().filter(|sentence| sentence.kind == SentenceKind::Claim);
        claims.filter_map(|claim| claim.label.as_deref()).collect()
    }

    /// Replaces each name that `#as` gives with its pattern.
    fn resolve_names(&self, rule: &mut Rule) -> Outcome {
        while let Some((pattern, name)) = take_name(&mut rule.left) {
            let variable = &rule.variables[name];
            let is_named_twice = rule.left.any(|term| matches!(term, Term::As(_, other) if *other == name));
            let sort = match &pattern {
                Term::Apply(symbol, _) => self.signature.symbols[*symbol].sort,
                Term::Literal(literal) => self.signature.symbols[literal.head()].sort,
                Term::Variable(other) | Term::As(_, other) => rule.variables[*other].sort,
            };
            if is_named_twice
                || pattern.variables().contains(&name)
                || !self.signature.fits(sort, variable.sort)
            {
                let error = match variable.name.starts_with('#') {
                    true => {
                        Diagnostic::error("a function that reads cells cannot stand in a cell that it reads")
                    }
                    false => {
                        Diagnostic::error(format!("in a claim, `#as {}` can only abbreviate", variable.name))
                    }
                };
                return Err(error
                    .at(rule.span)
                    .note("use a variable in its place, and describe it in `requires`"));
            }
            for term in [&mut rule.left, &mut rule.right]
                .into_iter()
                .chain(&mut rule.requires)
                .chain(&mut rule.ensures)
            {
                replace(term, &mut |id| if id == name { pattern.clone() } else { Term::Variable(id) });
            }
        }
        Ok(())
    }
}

impl Pending<'_> {
    fn paths(&self) -> Outcome<ClaimKind> {
        for attributes in [&self.sentence.attributes, &self.module.attributes] {
            match (attributes.get(Key::AllPath), attributes.get(Key::OnePath)) {
                (Some(all), Some(one)) => {
                    let error = Diagnostic::error("a claim cannot be both `all-path` and `one-path`");
                    return Err(error.at(one.span).at(all.span));
                }
                (None, Some(_)) => return Ok(ClaimKind::OnePath),
                (Some(_), None) => return Ok(ClaimKind::AllPath),
                (None, None) => {}
            }
        }
        Ok(ClaimKind::AllPath)
    }

    /// A label may leave out its module if that is this claim's, or if no other claim has the same.
    fn depends(&self, all: &[Pending], labels: Vec<&str>) -> Outcome<Vec<ClaimId>> {
        let Some(attribute) = self.sentence.attributes.get(Key::Depends) else { return Ok(Vec::new()) };
        let mut depends = Vec::new();
        for name in self.sentence.attributes.list(Key::Depends) {
            let own = format!("{}.{name}", self.module.name);
            let exact = [own.as_str(), name].into_iter().find(|label| labels.contains(label));
            let is_short_for = |label: &&str| label.split_once('.').is_some_and(|(_, short)| short == name);
            let candidates = exact
                .map_or_else(|| labels.iter().copied().filter(is_short_for).collect(), |label| vec![label]);
            let list = |labels: &[&str]| labels.iter().map(|label| format!("`{label}`")).join(", ");
            let label = match candidates[..] {
                [label] => label,
                [] => {
                    let note = match labels[..] {
                        [] => "label a claim by starting it with `claim [name]:`".to_owned(),
                        _ => format!("the labels are {}", list(&labels)),
                    };
                    return Err(Diagnostic::error(format!("no claim has the label `{name}`"))
                        .at(attribute.span)
                        .note(note));
                }
                _ => {
                    let error = Diagnostic::error(format!("several claims have the label `{name}`"));
                    return Err(error.at(attribute.span).note(format!("write one of {}", list(&candidates))));
                }
            };
            depends.extend(all.iter().positions(|other| other.sentence.label.as_deref() == Some(label)));
        }
        Ok(depends.into_iter().unique().map(ClaimId::new).collect())
    }
}

/// Takes an innermost `#as` out of `term`, and returns its pattern and its name.
fn take_name(term: &mut Term) -> Option<(Term, VariableId)> {
    match term {
        Term::Apply(_, arguments) => arguments.iter_mut().find_map(take_name),
        Term::As(pattern, name) => match take_name(pattern) {
            None => {
                let named = ((**pattern).clone(), *name);
                *term = named.0.clone();
                Some(named)
            }
            inner => inner,
        },
        Term::Variable(_) | Term::Literal(_) => None,
    }
}

pub fn replace(term: &mut Term, value: &mut impl FnMut(VariableId) -> Term) {
    match term {
        Term::Variable(variable) => *term = value(*variable),
        Term::Apply(_, arguments) => arguments.iter_mut().for_each(|argument| replace(argument, value)),
        Term::As(pattern, _) => replace(pattern, value),
        Term::Literal(_) => {}
    }
}
