//! Checks where rewrites stand, and what may stand on each side of one.

use kcore::{Diagnostic, Span};

use crate::definition::{Cast, Sentence, SentenceKind, SortId, Term, TermKind, VariableKind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// The body of a rule or a `#fun`, outside its rewrites.
    Body,
    Left,
    Right,
    Named,
    ReadCells,
    Condition,
}

#[derive(Default)]
struct Checker {
    /// How many rewrites the innermost rule or `#fun` has.
    rewrites: usize,
    errors: Vec<Diagnostic>,
}

pub(super) fn check(sentence: &Sentence) -> Vec<Diagnostic> {
    let mut checker = Checker::default();
    match &sentence.body.kind {
        TermKind::WithConfiguration { function, cells } => {
            checker.visit(function, Place::Body);
            checker.visit(cells, Place::ReadCells);
        }
        _ => checker.visit(&sentence.body, Place::Body),
    }
    match sentence.kind {
        SentenceKind::Rule if checker.rewrites == 0 => {
            checker.error("a rule needs a rewrite, `=>`", sentence.body.span)
        }
        SentenceKind::Context => checker.context(&sentence.body),
        _ => {}
    }
    sentence.requires.iter().for_each(|condition| checker.visit(condition, Place::Condition));
    sentence.ensures.iter().for_each(|condition| checker.visit(condition, Place::Right));
    checker.errors
}

impl Checker {
    fn error(&mut self, message: &str, span: Span) {
        self.errors.push(Diagnostic::error(message).at(span));
    }

    fn visit(&mut self, term: &Term, place: Place) {
        let is_built = matches!(place, Place::Right | Place::Condition);
        match &term.kind {
            TermKind::Rewrite(left, right) => {
                self.rewrites += 1;
                match place {
                    Place::Body => {}
                    Place::Left | Place::Right => {
                        self.error("a rewrite cannot stand inside another", term.span)
                    }
                    Place::Named => self.error("a pattern that `#as` names cannot have a rewrite", term.span),
                    Place::ReadCells => {
                        self.error("a function can read cells, but cannot rewrite them", term.span)
                    }
                    Place::Condition => self.error("a condition cannot have a rewrite", term.span),
                }
                self.visit(left, Place::Left);
                self.visit(right, Place::Right);
            }
            TermKind::As(..) if is_built => {
                self.error("`#as` names a pattern, and this is not one", term.span)
            }
            TermKind::As(pattern, _) => {
                self.visit(pattern, if place == Place::Body { Place::Named } else { place })
            }
            TermKind::Variable(variable)
                if variable.kind() == VariableKind::Existential && place != Place::Right =>
            {
                self.error(
                    "a variable that starts with `?` belongs on the right of `=>`, or in `ensures`",
                    term.span,
                );
            }
            TermKind::WithConfiguration { .. } => {
                self.error("`[[ ]]` can only stand around a whole equation", term.span)
            }
            TermKind::Fun { function, argument } => {
                let outer = std::mem::take(&mut self.rewrites);
                self.visit(function, Place::Body);
                if std::mem::replace(&mut self.rewrites, outer) == 0 {
                    self.error("a `#fun` needs a rewrite, `=>`", term.span);
                }
                self.visit(argument, if is_built { place } else { Place::Condition });
            }
            TermKind::Let { pattern, argument, body } => {
                self.visit(pattern, Place::Left);
                self.visit(argument, Place::Right);
                self.visit(body, Place::Right);
            }
            TermKind::Matches { pattern, subject, .. } => {
                self.visit(pattern, Place::Left);
                self.visit(subject, place);
            }
            _ => term.subterms().into_iter().for_each(|subterm| self.visit(subterm, place)),
        }
    }

    fn context(&mut self, body: &Term) {
        if self.rewrites > 1 {
            self.error("a context can have only one rewrite", body.span);
        }
        body.walk(&mut |term| match &term.kind {
            TermKind::Rewrite(left, _) if !is_hole(left) => {
                self.error("a context can only rewrite `HOLE`", left.span)
            }
            TermKind::Cast(Cast::Semantic, inner) if is_hole(inner) && term.sort == SortId::K => {
                self.error("a `HOLE` of sort `K` cannot be heated: give it the sort `KItem`", term.span);
            }
            _ => {}
        });
    }
}

fn is_hole(term: &Term) -> bool {
    match &term.kind {
        TermKind::Cast(_, inner) => is_hole(inner),
        TermKind::Variable(variable) => variable.name == "HOLE",
        _ => false,
    }
}
