//! In an equation, both sides of the rewrite at the top must fit the sort of the left one.

use kcore::Table;
use rustc_hash::FxHashMap;

use super::Narrowing;
use super::choices::{Alternative, Choice, ChoiceId, Choices, Head, Operand, Place};
use crate::definition::{Definition, Form};

struct Pass<'p> {
    definition: &'p Definition,
    table: &'p mut Table<ChoiceId, Choice>,
    narrowing: Narrowing,
    done: FxHashMap<ChoiceId, ChoiceId>,
}

pub fn forbid(definition: &Definition, choices: &mut Choices, narrowing: Narrowing) {
    let mut pass = Pass { definition, table: &mut choices.table, narrowing, done: FxHashMap::default() };
    choices.root = pass.top(choices.root);
}

impl Pass<'_> {
    fn top(&mut self, choice: ChoiceId) -> ChoiceId {
        if let Some(&done) = self.done.get(&choice) {
            return done;
        }
        let mut alternatives = Vec::new();
        for mut alternative in self.table[choice].alternatives.clone() {
            match (&alternative.head, alternative.form(self.definition)) {
                (Head::Bracket, _) | (_, Some(Form::Sentence { .. } | Form::WithConfiguration)) => {
                    alternative.operands[0].choice = self.top(alternative.operands[0].choice);
                    alternatives.push(alternative);
                }
                (_, Some(Form::Rewrite)) => alternatives.extend(self.split_by_left_side(alternative)),
                _ => alternatives.push(alternative),
            }
        }
        let narrowed = Choice::of(alternatives, self.table).unwrap_or(choice);
        self.done.insert(choice, narrowed);
        narrowed
    }

    /// One rewrite for each reading of the left side, ranked as that is.
    fn split_by_left_side(&mut self, rewrite: Alternative) -> Vec<Alternative> {
        let mut lefts = &self.table[rewrite.operands[0].choice].alternatives;
        while lefts.iter().all(|left| left.head == Head::Bracket) {
            let widest = lefts.iter().find(|left| left.sort.is_none()).unwrap_or(&lefts[0]);
            lefts = &self.table[widest.operands[0].choice].alternatives;
        }
        if lefts.iter().all(|left| self.bound(left).is_none()) {
            return vec![rewrite];
        }
        let lefts = lefts.clone();
        let split = |left: Alternative| {
            let (place, rank) = (self.bound(&left), left.rank);
            let sides = [Choice::of(vec![left], self.table)?, rewrite.operands[1].choice];
            Some(Alternative {
                operands: sides.map(|choice| Operand { choice, place }).into(),
                rank,
                ..rewrite.clone()
            })
        };
        lefts.into_iter().filter_map(split).collect()
    }

    fn bound(&self, left: &Alternative) -> Option<Place> {
        let is_function =
            |production| self.definition.productions[production].attributes.is_function_or_macro();
        let is_equation =
            self.narrowing == Narrowing::Always || matches!(left.head, Head::Apply(id, _) if is_function(id));
        left.sort.filter(|_| is_equation).map(Place::AtMost)
    }
}
