//! The readings of a sentence, as a graph without cycles in which each knows what sorts it asks for.

use kcore::{Span, Table, id};

use crate::definition::{Cast, CellId, Definition, Form, ProductionId, SortId};
use crate::parser::Rank;

id!(pub ChoiceId);
id!(pub VariableId);

pub struct Choices {
    pub table: Table<ChoiceId, Choice>,
    pub root: ChoiceId,
    /// Their names. Each `_` is a variable of its own.
    pub variables: Table<VariableId, String>,
}

/// The readings of one stretch of text. There is at least one.
pub struct Choice {
    pub alternatives: Vec<Alternative>,
    pub height: usize,
}

#[derive(Clone)]
pub struct Alternative {
    pub head: Head,
    /// `None` if it takes the sort of its place.
    pub sort: Option<SortId>,
    pub operands: Vec<Operand>,
    pub rank: Rank,
    pub span: Span,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Head {
    Variable(VariableId),
    Token(String, SortId),
    /// A parameter that is not a width stands for itself.
    Apply(ProductionId, Vec<SortId>),
    Bracket,
    Cast(Cast),
    Cell {
        cell: CellId,
        dots_before: bool,
        dots_after: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Operand {
    pub choice: ChoiceId,
    /// `None` if it is the place of the whole.
    pub place: Option<Place>,
}

/// What is asked of the sort of a term.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    AtMost(SortId),
    Exactly(SortId),
}

impl Choice {
    /// Adds the choice among `alternatives`, if there are any.
    pub fn of(mut alternatives: Vec<Alternative>, table: &mut Table<ChoiceId, Choice>) -> Option<ChoiceId> {
        alternatives
            .dedup_by(|second, first| (&first.head, &first.operands) == (&second.head, &second.operands));
        let operands = alternatives.iter().flat_map(|alternative| &alternative.operands);
        let height = operands.map(|operand| table[operand.choice].height + 1).max().unwrap_or(0);
        (!alternatives.is_empty()).then(|| table.push(Choice { alternatives, height }))
    }
}

impl Place {
    pub const ANY: Place = Place::AtMost(SortId::K);

    pub fn sort(self) -> SortId {
        let (Place::AtMost(sort) | Place::Exactly(sort)) = self;
        sort
    }
}

impl Operand {
    /// Its place, given that of the whole.
    pub fn within(self, whole: Place) -> Place {
        self.place.unwrap_or(Place::AtMost(whole.sort()))
    }
}

impl Alternative {
    pub fn form(&self, definition: &Definition) -> Option<Form> {
        match self.head {
            Head::Apply(production, _) => definition.productions[production].form(),
            _ => None,
        }
    }
}

impl Choices {
    /// Lets `X:Sort` give `X` a smaller sort, as K does if other uses of `X` need one.
    pub fn loosen_annotations(&mut self) {
        let alternatives = self.table.values_mut().flat_map(|choice| &mut choice.alternatives);
        for cast in alternatives.filter(|alternative| alternative.head == Head::Cast(Cast::Semantic)) {
            cast.operands[0].place = cast.sort.map(Place::AtMost);
        }
    }

    pub fn span(&self, choice: ChoiceId) -> Span {
        self.table[choice].alternatives[0].span
    }
}
