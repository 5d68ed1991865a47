//! Works out the rows and cells of a `table` block.

use itertools::Itertools;
use kcore::value::View;
use kcore::{Diagnostic, Span, Term, Value};
use kite_frontend::definition::Role;

use super::evaluation::{Bindings, Evaluator};
use super::table::{Clause, Column, Domain, Heading, Layout, Mark};
use crate::model::{Alignment, Block, Destination, Grid, Inline, Kind, Style, Token};

/// The most rows that clauses may make, and the most cells that a table may have.
const SIZE_LIMIT: usize = 100_000;

fn too_large(span: Span) -> Diagnostic {
    Diagnostic::error(format!("this table has more than {SIZE_LIMIT} rows or cells")).at(span)
}

impl Evaluator<'_> {
    pub fn table(&mut self, layout: &Layout, span: Span) -> Result<Block, Diagnostic> {
        let rows = self.solutions(&layout.rows, Vec::new(), span)?;
        let mut grid = Grid { alignments: Vec::new(), head: Vec::new(), rows: vec![Vec::new(); rows.len()] };
        for column in &layout.columns {
            let headings = match &column.heading {
                Heading::Title(title) => vec![(Inline::Text(title.clone()), None)],
                Heading::Across(name, domain) => {
                    let values = self.domain(domain, &Vec::new(), span)?.into_iter();
                    values
                        .map(|value| Ok((self.inline(&value, column, span)?, Some((name.as_str(), value)))))
                        .collect::<Result<_, Diagnostic>>()?
                }
            };
            if (grid.head.len() + headings.len()) * rows.len().max(1) > SIZE_LIMIT {
                return Err(too_large(span));
            }
            for (heading, binding) in headings {
                let rows = rows.iter().map(|row| row.iter().cloned().chain(binding.clone()).collect());
                let cells: Vec<Vec<Value>> = rows.map(|row| self.cell(column, row, span)).try_collect()?;
                let is_number =
                    |cell: &Vec<Value>| cell.len() <= 1 && cell.iter().all(|value| value.as_int().is_some());
                let is_numeric = !column.marks.contains(&Mark::Hex) && cells.iter().all(is_number);
                grid.alignments.push(if is_numeric { Alignment::Right } else { Alignment::Left });
                grid.head.push(vec![heading]);
                for (position, (row, cell)) in grid.rows.iter_mut().zip(&cells).enumerate() {
                    let repeats =
                        column.marks.contains(&Mark::Group) && cells[..position].last() == Some(cell);
                    row.push(if repeats { Vec::new() } else { self.listed(cell, column, span)? });
                }
            }
        }
        if grid.head.is_empty() {
            let error = Diagnostic::error("this table has no columns").at(span);
            return Err(error.note("add a line such as `Square: N *Int N`"));
        }
        Ok(Block::Table(grid))
    }

    /// A term that has no value adds nothing.
    fn cell<'b>(
        &mut self,
        column: &'b Column,
        row: Bindings<'b>,
        span: Span,
    ) -> Result<Vec<Value>, Diagnostic> {
        let mut values = Vec::new();
        for bindings in self.solutions(&column.clauses, row, span)? {
            values.extend(self.attempt(column.term, &bindings)?.ok());
            if column.marks.contains(&Mark::First) && !values.is_empty() {
                break;
            }
        }
        values.dedup();
        Ok(values)
    }

    /// Each way to meet the clauses, with those that come earlier changing more slowly.
    fn solutions<'b>(
        &mut self,
        clauses: &'b [Clause],
        start: Bindings<'b>,
        span: Span,
    ) -> Result<Vec<Bindings<'b>>, Diagnostic> {
        let mut solutions = vec![start];
        for clause in clauses {
            for bindings in std::mem::take(&mut solutions) {
                let with = |name: &'b String, value| {
                    bindings.iter().cloned().chain([(name.as_str(), value)]).collect()
                };
                match clause {
                    Clause::For(name, domain) => {
                        solutions.extend(
                            self.domain(domain, &bindings, span)?.into_iter().map(|value| with(name, value)),
                        );
                    }
                    Clause::Let(name, term) => solutions.push(with(name, self.value(*term, &bindings)?)),
                    Clause::Where(term) => {
                        let not_boolean =
                            Diagnostic::error("expected a term of sort `Bool`").at(self.terms[term.0].span);
                        let holds = self.value(*term, &bindings)?.as_bool().ok_or(not_boolean)?;
                        solutions.extend(holds.then_some(bindings));
                    }
                }
                if solutions.len() > SIZE_LIMIT {
                    return Err(too_large(span));
                }
            }
        }
        Ok(solutions)
    }

    fn domain(&mut self, domain: &Domain, bindings: &Bindings, span: Span) -> Result<Vec<Value>, Diagnostic> {
        match domain {
            Domain::Range(low, high) if high.saturating_sub(*low) >= SIZE_LIMIT as i64 => {
                Err(too_large(span))
            }
            Domain::Range(low, high) => Ok((*low..=*high).map(Value::from).collect()),
            Domain::Sort(name, span) => match bindings.iter().rfind(|(other, _)| other == name) {
                Some((_, collection)) => Ok(self.items(collection)),
                None => self.constants(name, *span),
            },
            Domain::Terms(terms) => {
                let values: Vec<Value> =
                    terms.iter().map(|term| self.value(*term, bindings)).try_collect()?;
                Ok(if let [only] = &values[..] { self.items(only) } else { values })
            }
        }
    }

    /// In the order of their declarations.
    fn constants(&self, name: &str, span: Span) -> Result<Vec<Value>, Diagnostic> {
        let signature = self.signature();
        let sort = signature
            .find_sort(name)
            .ok_or_else(|| Diagnostic::error(format!("there is no sort `{name}`")).at(span))?;
        let constants = signature.heads(sort).filter(|&id| {
            let symbol = &signature.symbols[id];
            symbol.arguments.is_empty() && !matches!(symbol.kind, kcore::SymbolKind::Head(_))
        });
        let constants = constants.map(Value::constant).collect_vec();
        if constants.is_empty() {
            let error = Diagnostic::error(format!("the sort `{name}` has no constants")).at(span);
            return Err(error.note("give a range such as `0..9`, or terms such as `a; b; c`"));
        }
        Ok(constants)
    }

    /// Anything but a list or a set is its own only item.
    fn items(&self, value: &Value) -> Vec<Value> {
        match value.view(self.signature()) {
            View::List(list) => list.iter().cloned().collect(),
            View::Set(set) => {
                let key = |item: &Value| {
                    (
                        item.as_int().map(|number| number.into_owned()),
                        kcore::print::brief(self.signature(), item),
                    )
                };
                set.iter().cloned().sorted_by_cached_key(key).collect()
            }
            View::Apply(..) if self.is_syntactic_list(value) => {
                let rests = std::iter::successors(Some(value), |list| list.fields().get(1));
                rests.filter_map(|list| list.fields().first().cloned()).collect()
            }
            _ => vec![value.clone()],
        }
    }

    /// Whether its sort is declared with `List{...}` or `NeList{...}`.
    fn is_syntactic_list(&self, value: &Value) -> bool {
        let (label, productions) =
            (&self.signature().symbols[value.head()].name, &self.corpus.definition().productions);
        let mut lists = productions
            .values()
            .filter(|one| matches!(one.role, Role::ListCons { .. } | Role::ListTerminator { .. }));
        lists.any(|production| production.label == *label)
    }

    /// The rules whose left sides have a pattern that spells out each constructor of `value`.
    fn rules(&self, value: &Value) -> impl Iterator<Item = Inline> {
        let rules = self.machine.compiled().theory.rules.values().filter(|rule| {
            let mut is_named = false;
            rule.left.walk(&mut |pattern| {
                is_named |= matches!(pattern, Term::Apply(..)) && self.spells(pattern, value)
            });
            is_named
        });
        let targets = rules.filter_map(|rule| self.catalogue.at(self.corpus.readings[0].place(rule.span)));
        targets.unique().filter(|&target| self.catalogue.targets[target].kind == Kind::Rule).map(|target| {
            let content = vec![Inline::Text(format!("({})", self.catalogue.targets[target].number))];
            Inline::Link { to: Destination::Target(target), content }
        })
    }

    fn spells(&self, pattern: &Term, value: &Value) -> bool {
        match pattern {
            Term::Apply(symbol, arguments) => {
                *symbol == value.head()
                    && arguments
                        .iter()
                        .zip(value.fields())
                        .all(|(argument, field)| self.spells(argument, field))
            }
            Term::As(pattern, _) => self.spells(pattern, value),
            Term::Literal(literal) => Value::from_literal(literal) == *value,
            Term::Variable(_) => !matches!(value.view(self.signature()), View::Apply(..)),
        }
    }

    fn listed(&self, cell: &[Value], column: &Column, span: Span) -> Result<Vec<Inline>, Diagnostic> {
        let items = cell.iter().flat_map(|value| self.items(value));
        let inlines: Vec<Inline> = match column.marks.contains(&Mark::Rules) {
            true => items.flat_map(|item| self.rules(&item).collect_vec()).collect(),
            false => items.map(|item| self.inline(&item, column, span)).try_collect()?,
        };
        if inlines.is_empty() {
            return Ok(vec![Inline::Text("—".to_owned())]);
        }
        Ok(Itertools::intersperse(inlines.into_iter(), Inline::Text(", ".to_owned())).collect())
    }

    fn inline(&self, value: &Value, column: &Column, span: Span) -> Result<Inline, Diagnostic> {
        let literal = |text: String| Inline::Formal(vec![Token::new(text, Style::Terminal)]);
        Ok(match (value.view(self.signature()), column.marks.contains(&Mark::Hex)) {
            (View::String(text), _) => Inline::Text(text.to_owned()),
            (View::Int(number), true) => literal(format!("{:#04x}", *number)),
            (View::MInt { bits, .. }, true) => literal(format!("{bits:#04x}")),
            (View::Int(number), false) => Inline::Text(number.to_string()),
            (View::MInt { bits, .. }, false) => Inline::Text(bits.to_string()),
            _ => Inline::Formal(vec![self.token(value, span)?]),
        })
    }
}
