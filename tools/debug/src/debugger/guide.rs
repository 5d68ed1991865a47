//! What a front end tells the debugger about a program that the definition interprets, so that it can be stepped
//! by its own instructions and lines.

use std::rc::Rc;

use kcore::{Diagnostic, RuleId};

use crate::part::Part;
use crate::spelling::Speller;
use crate::text::Text;

pub trait Guide {
    /// The rules after which the program is about to run an instruction.
    fn fetches(&self) -> &[RuleId];

    /// That instruction, given the configuration after one of those rules.
    fn instruction(&mut self, configuration: &Part) -> Instruction;

    /// The instruction with its operands, for the user to read.
    fn describe(&self, configuration: &Part, speller: &Speller) -> Text;

    /// `None` if `file` does not name a source of the program.
    fn find_line(&self, file: &str, number: usize) -> Option<Result<SourceLine, Diagnostic>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub path: Rc<str>,
    pub number: usize,
    pub text: Rc<str>,
}

pub struct Instruction {
    /// How many activations of the machine itself are under way.
    pub level: usize,
    /// Whether the innermost one starts here.
    pub is_first: bool,
    /// What that one runs.
    pub owner: Rc<str>,
    pub line: Option<SourceLine>,
    pub transfer: Transfer,
}

/// What an instruction does to the functions that are under way within one activation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    Onward,
    Call,
    Return,
}
