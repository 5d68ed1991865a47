//! Picks the one reading of a sentence that its sorts and preferences leave, or reports the ambiguity.

use std::rc::Rc;

use itertools::Itertools;
use kcore::{Diagnostic, Id, Span};

use super::SentenceParser;
use super::choices::{Alternative, ChoiceId, Choices, Head, Operand, Place, VariableId};
use super::inference::{Model, Solver};
use crate::definition::{Definition, Form, SortId};
use crate::parser::{Declared, Forest, Rank, Reading};

pub struct Tree<'c> {
    pub alternative: &'c Alternative,
    pub operands: Vec<Tree<'c>>,
}

struct Selector<'c, 'm> {
    parser: &'c SentenceParser<'c>,
    forest: &'c Forest<'c>,
    choices: &'c Choices,
    /// The models that allow all that has been picked so far.
    live: Vec<(&'m Model, Solver<'c>)>,
    occurrences: Vec<(VariableId, Span)>,
}

pub fn select<'c, 'm>(
    parser: &'c SentenceParser,
    forest: &'c Forest,
    choices: &'c Choices,
    models: &'m [Model],
) -> Result<(Tree<'c>, &'m Model), Diagnostic> {
    let solver = |model: &Model| {
        let domains = model.values().map(|sort| Rc::new([sort.index()].into_iter().collect()));
        Solver::new(&parser.lattice, choices, domains.collect())
    };
    let live = models.iter().map(|model| (model, solver(model))).collect();
    let mut selector = Selector { parser, forest, choices, live, occurrences: Vec::new() };
    let tree = selector.tree(choices.root, Place::ANY)?;
    for &(variable, span) in &selector.occurrences {
        let sorts = selector.live.iter().map(|(model, _)| &parser.definition.sorts[model[variable]].name);
        if let [first, .., _] = sorts.clone().unique().collect_vec()[..] {
            let name = &choices.variables[variable];
            return Err(Diagnostic::error(format!("the sort of `{name}` is ambiguous"))
                .label(span, format!("it could be `{}`", sorts.unique().join("` or `")))
                .note(format!("choose one, as in `{name}:{first}`")));
        }
    }
    Ok((tree, selector.live[0].0))
}

impl<'c> Selector<'c, '_> {
    fn tree(&mut self, choice: ChoiceId, place: Place) -> Result<Tree<'c>, Diagnostic> {
        let alternative = match self.choices.table[choice].alternatives.as_slice() {
            [only] => only,
            several => self.pick(several, place)?,
        };
        if let Head::Variable(variable) = alternative.head {
            self.occurrences.push((variable, alternative.span));
        }
        let operands =
            alternative.operands.iter().map(|operand| self.tree(operand.choice, operand.within(place)));
        Ok(Tree { alternative, operands: operands.try_collect()? })
    }

    fn pick(&mut self, alternatives: &'c [Alternative], place: Place) -> Result<&'c Alternative, Diagnostic> {
        let definition = self.parser.definition;
        let is_allowed =
            |rival: &&Alternative| self.live.iter_mut().any(|(_, solver)| solver.allows(rival, place));
        let mut rivals: Vec<&Alternative> = alternatives.iter().filter(is_allowed).collect();
        let loosest = rivals.iter().map(|rival| looseness(definition, rival)).max();
        rivals.retain(|rival| Some(looseness(definition, rival)) == loosest);
        Rank::narrow(&mut rivals, &self.parser.grammar.scope.overloads, |rival| rival.rank);
        self.drop_narrow_brackets(&mut rivals, place);
        let picked = match rivals[..] {
            [only] => only,
            _ => match self.widest_bracket(&rivals) {
                Some(bracket) => bracket,
                None => {
                    rivals.first().map_or(Ok(()), |first| self.smaller_ambiguity(first, place))?;
                    return Err(self.ambiguity(alternatives[0].span, &rivals));
                }
            },
        };
        self.live.retain_mut(|(_, solver)| solver.allows(picked, place));
        Ok(picked)
    }

    /// An ambiguity within an operand is easier to read, and its cure often settles the whole.
    fn smaller_ambiguity(&mut self, rival: &'c Alternative, place: Place) -> Result<(), Diagnostic> {
        self.live.retain_mut(|(_, solver)| solver.allows(rival, place));
        rival
            .operands
            .iter()
            .try_for_each(|operand| self.tree(operand.choice, operand.within(place)).map(drop))
    }

    /// K gives its own parentheses the largest sort that it can, as it does a variable. So `f(X)` is a call
    /// rather than a prefix operator `f` before `(X)`.
    fn drop_narrow_brackets(&self, rivals: &mut Vec<&'c Alternative>, place: Place) {
        let is_own = |reading: &Alternative| reading.head == Head::Bracket && reading.sort.is_none();
        let brackets = |rival: &Alternative| {
            let operands = rival
                .operands
                .iter()
                .filter(|operand| self.choices.table[operand.choice].alternatives.iter().all(is_own));
            let places =
                operands.map(|operand| (self.choices.span(operand.choice), operand.within(place).sort()));
            places.filter(|&(_, sort)| sort != SortId::K).collect_vec()
        };
        let asks_no_more = |one: &Alternative, other: &Alternative| {
            let others = brackets(other);
            brackets(one).into_iter().all(|(span, sort)| {
                others.iter().any(|&(at, narrower)| {
                    at == span && self.parser.lattice.written.is_at_most(narrower, sort)
                })
            })
        };
        let all = rivals.clone();
        rivals.retain(|rival| {
            !all.iter().any(|other| asks_no_more(other, rival) && !asks_no_more(rival, other))
        });
    }

    /// Rival brackets are no ambiguity if they enclose the same text. The widest has the others' readings.
    fn widest_bracket(&self, rivals: &[&'c Alternative]) -> Option<&'c Alternative> {
        let inside = |rival: &&Alternative| {
            (rival.head == Head::Bracket).then(|| self.choices.span(rival.operands[0].choice))
        };
        rivals.iter().map(inside).all_equal_value().ok()??;
        let width = |sort| self.parser.lattice.downset(sort).count_ones(..);
        rivals.iter().copied().max_by_key(|rival| rival.sort.map_or(usize::MAX, width))
    }

    fn ambiguity(&self, whole: Span, rivals: &[&Alternative]) -> Diagnostic {
        let definition = self.parser.definition;
        // Equations that differ only in how the left side reads are shown by that side.
        let lefts = rivals.iter().map(|rival| {
            let left =
                self.choices.table[rival.operands.first()?.choice].alternatives.iter().exactly_one().ok()?;
            (rival.form(definition) == Some(Form::Rewrite) && left.rank.production == rival.rank.production)
                .then_some(left)
        });
        if let Some(lefts @ [first, ..]) = lefts.collect::<Option<Vec<_>>>().as_deref() {
            return self.ambiguity(first.span, lefts);
        }
        let declared = |alternative: &Alternative| Declared::of(definition, alternative.rank.production?);
        let readings = rivals.iter().map(|rival| {
            let operands = rival.operands.iter().map(|&Operand { choice, .. }| {
                let roots = self.choices.table[choice].alternatives.iter().filter_map(declared);
                (self.choices.span(choice), roots.collect())
            });
            Reading { root: declared(rival), operands: operands.collect() }
        });
        self.forest.ambiguity(whole, readings)
    }
}

/// Where no priority decides, an operator that works at every sort, such as `#And`, takes the widest scope.
fn looseness(definition: &Definition, alternative: &Alternative) -> u8 {
    match (alternative.form(definition), &alternative.head) {
        (Some(Form::Rewrite), _) => 4,
        (Some(Form::Sequence), _) => 3,
        (Some(Form::Let), _) => 2,
        (_, Head::Apply(_, parameters)) if alternative.sort.is_none() && !parameters.is_empty() => 1,
        _ => 0,
    }
}
