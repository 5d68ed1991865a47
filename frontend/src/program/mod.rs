//! Program text to a flat term. Nothing here recurses, since a program can be a million levels deep.

#[cfg(test)]
mod tests;

use kcore::{Diagnostic, FileId, Span};
use serde::{Deserialize, Serialize};

use crate::definition::{Definition, ModuleId, ProductionId, SortId};
use crate::files::SIZE_LIMIT;
use crate::grammar::programs::{self, Action, ProgramGrammar};
use crate::parser::{Declared, Forest, Node, Nodes, Rank, Reading};

/// A term has fewer nodes than this for each byte of its text, unless the grammar has a cycle that
/// consumes none.
const NODES_PER_BYTE: usize = 64;

/// The parser for the programs of one module. It needs no [`Definition`] once it is made.
#[derive(Debug, Serialize, Deserialize)]
pub struct ProgramParser {
    grammar: ProgramGrammar,
    /// For the report of an ambiguity.
    declarations: kcore::Table<ProductionId, Option<Declared>>,
}

/// A term in postfix order: each node follows its arguments, and the last is the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub nodes: Vec<ProgramNode>,
    /// Where each is written.
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProgramNode {
    /// The text at its span, with any quotes and escapes.
    Token { sort: SortId },
    /// The production of an operator or list, applied to the last `arity` terms. `sort` is the result,
    /// which tells the instances of a parametric production apart.
    Apply { production: ProductionId, sort: SortId, arity: u32 },
    /// `.K` for no terms, and `~>` between the last two, in a module that imports `KSEQ`.
    Sequence { arity: u32 },
}

enum Task {
    Choose(Nodes),
    Emit(ProgramNode, Span),
}

impl ProgramParser {
    pub fn new(definition: &Definition, module: ModuleId) -> Result<ProgramParser, Diagnostic> {
        let grammar = programs::generate(definition, module)?;
        let mut declarations: kcore::Table<_, _> = definition.productions.ids().map(|_| None).collect();
        for production in grammar.parser.actions().filter_map(|(_, rank)| rank.production) {
            declarations[production] = Declared::of(definition, production);
        }
        Ok(ProgramParser { grammar, declarations })
    }

    /// The sort of this name, if the module has one.
    pub fn find_sort(&self, name: &str) -> Option<SortId> {
        self.grammar.starts.iter().find(|(known, ..)| known == name).map(|&(_, sort, _)| sort)
    }

    /// Those that a term of the module can apply.
    pub fn productions(&self) -> impl Iterator<Item = ProductionId> {
        self.declarations.iter().filter(|(_, declared)| declared.is_some()).map(|(id, _)| id)
    }

    /// Parses `text`, the whole of `file`, as a term of `sort`. [`SortId::K`] admits any term but a list.
    pub fn parse(&self, sort: SortId, file: FileId, text: &str) -> Result<Program, Diagnostic> {
        let beginning = Span::new(file, 0..0);
        if text.len() > SIZE_LIMIT {
            let message = format!("this program is larger than the limit of {} MiB", SIZE_LIMIT >> 20);
            return Err(Diagnostic::error(message).at(beginning));
        }
        let Some(&(.., start)) = self.grammar.starts.iter().find(|&&(_, known, _)| known == sort) else {
            let error = Diagnostic::error("the syntax module does not have the sort that this text needs");
            return Err(error.at(beginning).note("import the sort there, or choose another module"));
        };
        let (parser, span) = (&self.grammar.parser, Span::new(file, 0..text.len()));
        let forest =
            parser.parse(start, text, span).map_err(|error| parser.explain(start, text, span, error))?;
        let mut program = Program { nodes: Vec::new(), spans: Vec::new() };
        let mut tasks = vec![Task::Choose(forest.roots())];
        let mut fuel = (text.len() + 64) * NODES_PER_BYTE;
        while let Some(task) = tasks.pop() {
            match task {
                Task::Emit(node, span) => {
                    program.nodes.push(node);
                    program.spans.push(span);
                }
                Task::Choose(rivals) if fuel == 0 => return Err(self.ambiguity(&forest, &rivals)),
                Task::Choose(rivals) => {
                    fuel -= 1;
                    self.expand(&forest, &self.choose(&forest, rivals), &mut tasks)?;
                }
            }
        }
        Ok(program)
    }

    fn action(&self, forest: &Forest, node: Node) -> Action {
        self.grammar.parser.action(forest.rule(node)).0
    }

    /// The rivals that overloads, `prefer` and `avoid` leave, without those that mean the same as another.
    fn choose(&self, forest: &Forest, rivals: Nodes) -> Nodes {
        if rivals.len() == 1 {
            return rivals;
        }
        let mut rivals = rivals.into_vec();
        Rank::narrow(&mut rivals, &self.grammar.overloads, |&node| {
            self.grammar.parser.action(forest.rule(node)).1
        });
        rivals.sort_by_key(|&node| forest.rule(node));
        rivals.dedup_by(|&mut second, &mut first| {
            match (self.action(forest, first), self.action(forest, second)) {
                (Action::Apply { production: first, .. }, Action::Apply { production: second, .. }) => {
                    first == second
                }
                (Action::Bracket, _) => first == second,
                (first, second) => first == second,
            }
        });
        rivals.into()
    }

    /// Schedules the operands of the chosen node, and then the node.
    fn expand(&self, forest: &Forest, chosen: &[Node], tasks: &mut Vec<Task>) -> Result<(), Diagnostic> {
        let &[node] = chosen else { return self.open_brackets(forest, chosen, tasks) };
        let span = forest.span(node);
        let emit = |node| Task::Emit(node, span);
        match self.action(forest, node) {
            Action::Token(sort) => {
                tasks.push(emit(ProgramNode::Token { sort }));
                return Ok(());
            }
            Action::Apply { production, sort, arity } => {
                tasks.push(emit(ProgramNode::Apply { production, sort, arity }));
            }
            Action::Last { cons, sort, terminator, terminator_sort } => tasks.extend([
                emit(ProgramNode::Apply { production: cons, sort, arity: 2 }),
                emit(ProgramNode::Apply { production: terminator, sort: terminator_sort, arity: 0 }),
            ]),
            Action::Sequence { arity } => tasks.push(emit(ProgramNode::Sequence { arity })),
            Action::Bracket => {}
        }
        let is_clear = forest.visit_only_division(node, |operand| tasks.push(Task::Choose(operand)));
        if is_clear { Ok(()) } else { Err(self.ambiguity(forest, chosen)) }
    }

    /// Rival brackets are no ambiguity if they enclose the same text: what they hold becomes the rivals.
    fn open_brackets(
        &self,
        forest: &Forest,
        brackets: &[Node],
        tasks: &mut Vec<Task>,
    ) -> Result<(), Diagnostic> {
        let mut inside = Nodes::new();
        let opens = |&node: &Node| {
            self.action(forest, node) == Action::Bracket
                && forest.visit_only_division(node, |nodes| inside.extend(nodes))
        };
        if !brackets.iter().all(opens)
            || inside.iter().any(|&node| forest.span(node) != forest.span(inside[0]))
        {
            return Err(self.ambiguity(forest, brackets));
        }
        inside.sort_unstable();
        inside.dedup();
        tasks.push(Task::Choose(inside));
        Ok(())
    }

    /// An ambiguity within an operand is easier to read, and its cure often settles the whole.
    fn ambiguity(&self, forest: &Forest, rivals: &[Node]) -> Diagnostic {
        let smaller = |rivals: &Nodes| {
            let operands = forest.divisions(rivals[0], 1).into_iter().flatten();
            operands.map(|nodes| self.choose(forest, nodes)).find(|nodes| {
                let is_rival = |&node: &Node| self.action(forest, node) != Action::Bracket;
                forest.span(nodes[0]) != forest.span(rivals[0])
                    && nodes.iter().all(is_rival)
                    && (nodes.len() > 1 || !forest.visit_only_division(nodes[0], drop))
            })
        };
        let rivals = std::iter::successors(Some(Nodes::from(rivals)), smaller).last().unwrap_or_default();
        let declared = |node: Node| {
            self.declarations[self.grammar.parser.action(forest.rule(node)).1.production?].clone()
        };
        let readings = rivals.iter().flat_map(|&node| {
            forest.divisions(node, 2).into_iter().map(move |operands| {
                let operand = |nodes: &Nodes| {
                    (forest.span(nodes[0]), nodes.iter().copied().filter_map(declared).collect())
                };
                Reading { root: declared(node), operands: operands.iter().map(operand).collect() }
            })
        });
        forest.ambiguity(forest.span(rivals[0]), readings)
    }
}
