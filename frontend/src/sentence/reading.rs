//! Reads a forest into [`Choices`]. Record patterns and applications of labels become plain applications.

use itertools::Itertools;
use kcore::{Diagnostic, Span, Table};
use rustc_hash::FxHashMap;

use super::SentenceParser;
use super::choices::{Alternative, Choice, ChoiceId, Choices, Head, Operand, Place, VariableId};
use crate::definition::{Cast, Form, Item, ProductionId, Role, SortId, Term, Variable};
use crate::grammar::sentences::{Action, SentenceGrammar};
use crate::grammar::{fixed_sort, instances};
use crate::parser::{Forest, Node, Nodes, Rank};

/// The most readings that a sentence may have, counting those of every part.
const READING_LIMIT: usize = 500_000;

struct Reader<'r> {
    parser: &'r SentenceParser<'r>,
    /// The grammar that made the forest.
    grammar: &'r SentenceGrammar,
    forest: &'r Forest<'r>,
    table: Table<ChoiceId, Choice>,
    variables: Table<VariableId, String>,
    /// By name, and an anonymous one also by where it is written and which argument of that it is.
    variable_ids: FxHashMap<(&'r str, u32, usize), VariableId>,
    /// `None` for nodes that have no reading, and for those that are being read.
    known: FxHashMap<Nodes, Option<ChoiceId>>,
    depth: usize,
    readings: usize,
    /// Why the first reading that was dropped was dropped.
    fault: Option<Diagnostic>,
}

type Read<T> = Result<T, Diagnostic>;

/// The outer error is a limit, and the inner one says why the text has no reading.
pub fn read(parser: &SentenceParser, grammar: &SentenceGrammar, forest: &Forest) -> Read<Read<Choices>> {
    let mut reader = Reader {
        parser,
        grammar,
        forest,
        table: Table::default(),
        variables: Table::default(),
        variable_ids: FxHashMap::default(),
        known: FxHashMap::default(),
        depth: 0,
        readings: 0,
        fault: None,
    };
    let roots = forest.roots();
    let Some(root) = reader.choice(&roots)? else {
        let whole = forest.span(roots[0]);
        return Ok(Err(reader
            .fault
            .unwrap_or_else(|| Diagnostic::error("this text has no finite reading").at(whole))));
    };
    Ok(Ok(Choices { table: reader.table, root, variables: reader.variables }))
}

impl<'r> Reader<'r> {
    fn action(&self, node: Node) -> &'r Action {
        self.grammar.parser.action(self.forest.rule(node))
    }

    fn form(&self, node: Node) -> Option<Form> {
        let Action::Apply(production, _) = self.action(node) else { return None };
        self.parser.definition.productions[*production].form()
    }

    fn divisions(&mut self, node: Node) -> Read<Vec<Vec<Nodes>>> {
        let divisions = self.forest.divisions(node, READING_LIMIT);
        self.count(divisions.len(), self.forest.span(node))?;
        Ok(divisions)
    }

    fn count(&mut self, readings: usize, span: Span) -> Read<()> {
        self.readings += readings;
        if self.readings < READING_LIMIT {
            return Ok(());
        }
        Err(Diagnostic::error(format!("this text has more than {READING_LIMIT} readings"))
            .at(span)
            .note("add brackets, or declare priorities and associativity"))
    }

    fn choice(&mut self, nodes: &Nodes) -> Read<Option<ChoiceId>> {
        if let Some(&known) = self.known.get(nodes) {
            return Ok(known);
        }
        self.known.insert(nodes.clone(), None);
        let mut alternatives = Vec::new();
        self.depth += 1;
        if self.depth <= Term::DEPTH_LIMIT {
            nodes.iter().try_for_each(|&node| self.read_node(node, &mut alternatives))?;
        }
        let choice = Choice::of(alternatives, &mut self.table);
        if self.depth + choice.map_or(0, |choice| self.table[choice].height) > Term::DEPTH_LIMIT {
            return Err(Diagnostic::error(format!(
                "this term is nested more than {} levels deep",
                Term::DEPTH_LIMIT
            ))
            .at(self.forest.span(nodes[0]))
            .note("name some of its parts with functions or macros"));
        }
        self.depth -= 1;
        self.known.insert(nodes.clone(), choice);
        Ok(choice)
    }

    /// One choice for each operand, if each has a reading.
    fn operands(&mut self, division: &[Nodes]) -> Read<Option<Vec<ChoiceId>>> {
        division.iter().map(|nodes| self.choice(nodes).transpose()).collect::<Option<_>>().transpose()
    }

    fn read_node(&mut self, node: Node, found: &mut Vec<Alternative>) -> Read<()> {
        let (definition, span) = (self.parser.definition, self.forest.span(node));
        let text = self.forest.text(span);
        match self.action(node) {
            Action::Variable => found.push(self.variable(text, span, 0)),
            Action::Token(..) if !self.is_spelled_out(node)? => {}
            &Action::Token(production, sort) => {
                found.push(Alternative {
                    rank: Rank::of(definition, production),
                    ..self.token(text, sort, span)
                });
            }
            _ => {
                for division in self.divisions(node)? {
                    self.read_division(node, &division, found)?;
                }
            }
        }
        Ok(())
    }

    /// A token production such as `Var ::= Name [token]` stands for the tokens of `Name`, and not for a variable,
    /// a cast or a rewrite of that sort.
    fn is_spelled_out(&mut self, node: Node) -> Read<bool> {
        let Action::Token(production, _) = self.action(node) else { return Ok(false) };
        let operands: Vec<Nodes> = match self.parser.definition.productions[*production].items[..] {
            [Item::Argument { .. }] => self.divisions(node)?.into_iter().flatten().collect(),
            _ => Vec::new(),
        };
        if operands.is_empty() {
            return Ok(true);
        }
        for operand in operands {
            let readings = self.choice(&operand)?.map_or(&[][..], |choice| &self.table[choice].alternatives);
            if readings.iter().any(|reading| matches!(reading.head, Head::Token(..))) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_division(&mut self, node: Node, division: &[Nodes], found: &mut Vec<Alternative>) -> Read<()> {
        let (definition, span) = (self.parser.definition, self.forest.span(node));
        let text = |nodes: &Nodes| self.forest.text(self.forest.span(nodes[0]));
        match (self.action(node), self.form(node), division) {
            (_, Some(Form::Token), [token, sort]) => {
                found.extend(self.quoted_token(text(token), text(sort), span))
            }
            (_, Some(Form::Application), [label, arguments]) => {
                self.application(text(label), arguments, span, found)?
            }
            (Action::Record(production, parameters), ..) => {
                for fields in
                    self.fields(division.first(), definition.productions[*production].arguments().count())?
                {
                    found.extend(self.record(*production, parameters, &fields, span));
                }
            }
            (action, ..) => {
                let Some(operands) = self.operands(division)? else { return Ok(()) };
                found.push(match *action {
                    Action::Apply(production, ref parameters) => {
                        self.apply(production, parameters, &operands, span)
                    }
                    Action::Cast(cast, sort) => self.cast(cast, sort, operands[0], span),
                    Action::Cell { cell: id, dots_before, dots_after } => {
                        let cell = &definition.cells[id];
                        let content =
                            Operand { choice: operands[0], place: Some(Place::AtMost(cell.content_sort())) };
                        let head = Head::Cell { cell: id, dots_before, dots_after };
                        Alternative { operands: vec![content], ..leaf(head, Some(cell.sort), span) }
                    }
                    _ => return Ok(()),
                });
            }
        }
        Ok(())
    }

    fn variable(&mut self, name: &'r str, span: Span, argument: usize) -> Alternative {
        let variable = Variable { name: name.to_owned() };
        let key = if variable.is_anonymous() { (name, span.start, argument) } else { (name, 0, 0) };
        let id = *self.variable_ids.entry(key).or_insert_with(|| self.variables.push(variable.name));
        leaf(Head::Variable(id), None, span)
    }

    fn token(&self, text: &str, sort: SortId, span: Span) -> Alternative {
        leaf(Head::Token(text.to_owned(), sort), self.checked(sort), span)
    }

    /// Inference need not check an auxiliary sort: only the parser can have put it in its place.
    fn checked(&self, sort: SortId) -> Option<SortId> {
        self.parser.lattice.terms.contains(sort.0 as usize).then_some(sort)
    }

    fn quoted_token(&mut self, text: &str, sort: &str, span: Span) -> Option<Alternative> {
        let inside = |quoted: &str| quoted[1..quoted.len() - 1].replace("\\\"", "\"");
        let found = self.parser.definition.sorts.find(&inside(sort)).and_then(|sort| self.checked(sort));
        if found.is_none() {
            self.fault
                .get_or_insert(Diagnostic::error(format!("there is no sort `{}`", inside(sort))).at(span));
        }
        Some(self.token(&inside(text), found?, span))
    }

    fn apply(
        &self,
        id: ProductionId,
        parameters: &[SortId],
        operands: &[ChoiceId],
        span: Span,
    ) -> Alternative {
        let definition = self.parser.definition;
        let production = &definition.productions[id];
        let fixed = |sort| fixed_sort(definition, sort, parameters);
        let operand = |(sort, &choice): (SortId, &ChoiceId)| {
            let is_own = sort == production.sort && fixed(sort).is_none();
            let wanted = fixed(sort).and_then(|sort| self.checked(sort)).unwrap_or(SortId::K);
            Operand { choice, place: (!is_own).then_some(Place::AtMost(wanted)) }
        };
        Alternative {
            head: if production.role == Role::Bracket {
                Head::Bracket
            } else {
                Head::Apply(id, parameters.to_vec())
            },
            sort: fixed(production.sort).and_then(|sort| self.checked(sort)),
            operands: production.arguments().zip(operands).map(operand).collect(),
            rank: Rank::of(definition, id),
            span,
        }
    }

    fn cast(&self, cast: Cast, sort: SortId, choice: ChoiceId, span: Span) -> Alternative {
        let is_variable =
            matches!(self.table[choice].alternatives[..], [Alternative { head: Head::Variable(_), .. }]);
        let place = match cast {
            Cast::Projection => Place::ANY,
            Cast::Semantic if !is_variable => Place::AtMost(sort),
            Cast::Semantic | Cast::Strict => Place::Exactly(sort),
        };
        Alternative {
            operands: vec![Operand { choice, place: Some(place) }],
            ..leaf(Head::Cast(cast), Some(sort), span)
        }
    }

    /// The ways to read the fields of a record pattern, or as many as show that one of `arity` repeats.
    fn fields(&mut self, nodes: Option<&Nodes>, arity: usize) -> Read<Vec<Vec<(usize, ChoiceId)>>> {
        let Some(nodes) = nodes else { return Ok(vec![Vec::new()]) };
        let mut ways = Vec::new();
        for &node in nodes {
            let &Action::Field(position) = self.action(node) else { continue };
            for division in self.divisions(node)? {
                let Some(value) = self.choice(&division[0])? else { continue };
                for mut others in
                    self.fields(division.get(1).filter(|_| arity > 0), arity.saturating_sub(1))?
                {
                    others.push((position, value));
                    ways.push(others);
                }
            }
        }
        Ok(ways)
    }

    fn record(
        &mut self,
        production: ProductionId,
        parameters: &[SortId],
        fields: &[(usize, ChoiceId)],
        span: Span,
    ) -> Option<Alternative> {
        if let Some(&(_, value)) = fields.iter().duplicates_by(|(position, _)| position).next() {
            let error = Diagnostic::error("this record pattern gives the same argument twice").at(span);
            self.fault.get_or_insert(
                error.label(self.table[value].alternatives[0].span, "remove this or the other"),
            );
            return None;
        }
        let mut operands = Vec::new();
        for position in 0..self.parser.definition.productions[production].arguments().count() {
            operands.push(match fields.iter().find(|(given, _)| *given == position) {
                Some(&(_, value)) => value,
                None => {
                    let omitted = self.variable("_", span, position + 1);
                    Choice::of(vec![omitted], &mut self.table)?
                }
            });
        }
        Some(self.apply(production, parameters, &operands, span))
    }

    /// `label(arguments)` reads as each production that has the label and that many arguments.
    fn application(
        &mut self,
        quoted: &str,
        arguments: &Nodes,
        span: Span,
        found: &mut Vec<Alternative>,
    ) -> Read<()> {
        let (definition, scope) = (self.parser.definition, &self.grammar.scope);
        let label = match quoted.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
            Some(inside) => inside.replace("\\`", "`").replace("\\\\", "\\"),
            None => quoted.to_owned(),
        };
        let (before, mut arities) = (found.len(), Vec::new());
        for &id in &scope.productions {
            let production = &definition.productions[id];
            if production.label != label
                || production.arguments().chain([production.sort]).any(|sort| self.is_notation(sort))
            {
                continue;
            }
            arities.push(production.arguments().count());
            for operands in self.argument_lists(arguments, production.arguments().count())? {
                let instances = instances(definition, scope, production).into_iter();
                found.extend(instances.map(|parameters| self.apply(id, &parameters, &operands, span)));
            }
        }
        if found.len() == before {
            let error = match arities.first() {
                Some(arity) => {
                    Diagnostic::error(format!("wrong number of arguments: `{label}` takes {arity}"))
                }
                None => Diagnostic::error(format!("`{label}` is not declared"))
                    .note("declare it with `syntax`, or import a module that makes it public"),
            };
            self.fault.get_or_insert(error.at(span));
        }
        Ok(())
    }

    /// Whether `sort` is that of a part of K's notation that is no term.
    fn is_notation(&self, sort: SortId) -> bool {
        self.checked(sort).is_none() && self.parser.definition.sorts.parameter(sort).is_none()
    }

    /// The ways to read `nodes` as exactly `arity` arguments.
    fn argument_lists(&mut self, nodes: &Nodes, arity: usize) -> Read<Vec<Vec<ChoiceId>>> {
        let is_term = |node: &Node| !matches!(self.form(*node), Some(Form::Arguments | Form::NoArguments));
        let terms: Nodes = nodes.iter().copied().filter(is_term).collect();
        let mut lists = Vec::new();
        if arity == 1 && !terms.is_empty() {
            lists.extend(self.choice(&terms)?.map(|only| vec![only]));
        }
        for &node in nodes {
            match self.form(node) {
                Some(Form::NoArguments) if arity == 0 => lists.push(Vec::new()),
                Some(Form::Arguments) if arity > 1 => {
                    for division in self.divisions(node)? {
                        let first = self.argument_lists(&division[0], arity - 1)?;
                        let last = self.argument_lists(&division[1], 1)?;
                        lists.extend(
                            itertools::iproduct!(&first, &last)
                                .map(|(first, last)| [&first[..], last].concat()),
                        );
                    }
                }
                _ => {}
            }
        }
        Ok(lists)
    }
}

fn leaf(head: Head, sort: Option<SortId>, span: Span) -> Alternative {
    Alternative { head, sort, operands: Vec::new(), rank: Rank::default(), span }
}
