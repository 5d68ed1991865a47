//! Arranges rows into a tree, putting first the tests that most rows share.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::flatten::{Check, Flattener, Row};
use super::{Entry, EntryId, Heads, Node, NodeId, OccurrenceId, Selector, Test, Tree};
use crate::{Table, Term};

/// How far past rows that must stay ahead we look for more rows that share a test. It keeps the
/// arrangement of a large table of equations from taking quadratic time.
const LOOK_AHEAD: usize = 48;

/// Many rows of one rank are dealt out at once if no question is asked by one in this many of them.
const SCATTERED: usize = 16;

pub fn arrange(flattener: Flattener, mut rows: Vec<Row>) -> Tree {
    rows.sort_by_key(|row| row.rank);
    rows.iter_mut().for_each(Row::pass_barriers);
    let mut arranger = Arranger { entries: flattener.entries.into_iter().collect(), nodes: Table::default() };
    let fail = arranger.nodes.push(Node::Fail);
    let root = arranger.alternatives(rows, fail);
    let Arranger { entries, nodes } = arranger;
    Tree { occurrences: flattener.occurrences.into_iter().collect(), entries, nodes, root }
}

/// What a node can ask on behalf of several rows.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Question {
    Head(OccurrenceId),
    Other(Test),
}

/// Rows that are tried together. When they all fail, the next group has its turn.
enum Group {
    Apply(Row),
    Switch(OccurrenceId, Vec<(Heads, Vec<Row>)>),
    Test(Test, Vec<Row>),
}

struct Arranger {
    entries: Table<EntryId, Entry>,
    nodes: Table<NodeId, Node>,
}

impl Arranger {
    fn alternatives(&mut self, rows: Vec<Row>, fail: NodeId) -> NodeId {
        let mut groups = Vec::new();
        self.add_groups(rows, &mut groups);
        groups.into_iter().rfold(fail, |otherwise, group| self.node(group, otherwise))
    }

    fn add_groups(&self, mut rows: Vec<Row>, groups: &mut Vec<Group>) {
        while !rows.is_empty() {
            match scatter(&mut rows) {
                Some(lots) => lots.for_each(|lot| self.add_groups(lot, groups)),
                None => groups.push(self.first_group(&mut rows)),
            }
        }
    }

    fn node(&mut self, group: Group, otherwise: NodeId) -> NodeId {
        let node = match group {
            Group::Apply(Row { rule, right, .. }) => Node::Apply { rule, right, otherwise },
            Group::Switch(on, cases) => {
                let cases =
                    cases.into_iter().map(|(heads, rows)| (heads, self.alternatives(rows, otherwise)));
                Node::Switch { on, cases: cases.collect(), otherwise }
            }
            Group::Test(test, rows) if self.iterates(&test) => {
                let next = self.nodes.push(Node::Fail);
                let then = self.alternatives(rows, next);
                let select = self.nodes.push(Node::Test { test, then, otherwise });
                self.nodes[next] = Node::Next(select);
                return select;
            }
            Group::Test(test, rows) => {
                Node::Test { test, then: self.alternatives(rows, otherwise), otherwise }
            }
        };
        self.nodes.push(node)
    }

    fn iterates(&self, test: &Test) -> bool {
        matches!(test, Test::Select(entry) if !matches!(self.entries[*entry].selector, Selector::Key(_)))
    }

    /// Takes from `rows` the group to try first.
    fn first_group(&self, rows: &mut Vec<Row>) -> Group {
        let Some(question) = best_question(rows) else { return Group::Apply(rows.remove(0)) };
        // A loop would try a later rank on one entry before an earlier rank on the next.
        let one_rank = matches!(&question, Question::Other(test) if self.iterates(test));
        let cases = choose(rows, &question, one_rank);
        let case_of: BTreeMap<usize, usize> = cases
            .iter()
            .enumerate()
            .flat_map(|(case, (_, members))| members.iter().map(move |&m| (m, case)))
            .collect();
        let mut taken: Vec<(Option<Heads>, Vec<Row>)> =
            cases.into_iter().map(|(h, _)| (h, Vec::new())).collect();
        let end = case_of.last_key_value().map_or(0, |(last, _)| last + 1);
        let mut indices = 0..end;
        let members =
            rows.extract_if(..end, |_| indices.next().is_some_and(|index| case_of.contains_key(&index)));
        for (mut row, &case) in members.zip(case_of.values()) {
            if let Some(step) = row.asking(&question) {
                row.steps[step].done = true;
                row.pass_barriers();
            }
            taken[case].1.push(row);
        }
        match question {
            Question::Head(on) => Group::Switch(
                on,
                taken.into_iter().filter_map(|(heads, rows)| Some((heads?, rows))).collect(),
            ),
            Question::Other(test) => {
                Group::Test(test, taken.into_iter().flat_map(|(_, rows)| rows).collect())
            }
        }
    }
}

fn first_rank(rows: &[Row]) -> &[Row] {
    &rows[..rows.partition_point(|row| row.rank == rows[0].rank)]
}

/// How many rows of the first rank are ready to ask each question.
fn askers(rows: &[Row]) -> IndexMap<Question, usize, FxBuildHasher> {
    let mut askers = IndexMap::default();
    first_rank(rows)
        .iter()
        .flat_map(Row::questions)
        .for_each(|question| *askers.entry(question).or_default() += 1);
    askers
}

/// Takes out the rows of the first rank, each in a lot with those that ask its commonest question, if they are many and
/// have little in common. That is so in a table of rules for literals, where taking one group at a time is quadratic.
fn scatter(rows: &mut Vec<Row>) -> Option<impl Iterator<Item = Vec<Row>> + use<>> {
    let count = Some(first_rank(rows).len()).filter(|&count| count > LOOK_AHEAD)?;
    let askers = askers(rows);
    askers.values().max().filter(|&&most| most * SCATTERED < count)?;
    let mut lots: IndexMap<Option<Question>, Vec<Row>, FxBuildHasher> = IndexMap::default();
    for row in rows.drain(..count) {
        lots.entry(row.questions().max_by_key(|question| askers[question])).or_default().push(row);
    }
    Some(lots.into_values())
}

/// Among the questions that a row of the first rank is ready to ask, the one that settles most rows.
/// `None` when the first row has nothing left to ask.
fn best_question(rows: &[Row]) -> Option<Question> {
    rows[0].ready().next()?;
    let mut askers = askers(rows);
    if askers.len() > 1 {
        askers.sort_by_cached_key(|_, count| Reverse(*count));
        askers.truncate(8);
        for (question, settled) in &mut askers {
            let cases = choose(rows, question, false);
            *settled = 2 * cases.iter().map(|(_, members)| members.len()).sum::<usize>() + cases.len();
        }
    }
    askers.into_iter().min_by_key(|(_, settled)| Reverse(*settled)).map(|(question, _)| question)
}

/// The rows that `question` can take ahead of the others, by the heads that they expect.
fn choose(rows: &[Row], question: &Question, one_rank: bool) -> Vec<(Option<Heads>, Vec<usize>)> {
    let mut cases: IndexMap<Option<Heads>, Vec<usize>, FxBuildHasher> = IndexMap::default();
    let mut covered: Option<Heads> = None;
    let mut passed_over: Vec<&Row> = Vec::new();
    let mut start = 0;
    for rank in rows.chunk_by(|a, b| a.rank == b.rank) {
        let mut candidates: Vec<(usize, &Row)> = (start..).zip(rank).collect();
        // A wide sort must not crowd out the constructors inside it.
        candidates.sort_by_cached_key(|(_, row)| row.expects(question).flatten().map(|heads| heads.len()));
        let earlier = passed_over.len();
        for (index, row) in candidates {
            let fits = |heads: &Option<Heads>| {
                cases.contains_key(heads)
                    || heads.as_ref().zip(covered.as_ref()).is_none_or(|(a, b)| a.is_disjoint(b))
            };
            match row.expects(question).filter(fits) {
                Some(heads) if passed_over[..earlier].iter().all(|ahead| ahead.excludes(row)) => {
                    if let Some(heads) = &heads {
                        covered = Some(covered.map_or_else(|| heads.clone(), |covered| covered.union(heads)));
                    }
                    cases.entry(heads).or_default().push(index);
                }
                _ => passed_over.push(row),
            }
        }
        start += rank.len();
        if one_rank || passed_over.len() > LOOK_AHEAD {
            break;
        }
    }
    cases.into_iter().collect()
}

impl Row {
    fn is_ready(&self, index: usize) -> bool {
        let step = &self.steps[index];
        !step.done && step.needs.iter().rev().all(|&need| self.steps[need].done)
    }

    /// The steps that can be taken next.
    fn ready(&self) -> impl Iterator<Item = usize> {
        (0..self.steps.len()).filter(|&index| self.is_ready(index))
    }

    fn pass_barriers(&mut self) {
        for index in 0..self.steps.len() {
            self.steps[index].done |=
                matches!(self.steps[index].check, Check::Barrier) && self.is_ready(index);
        }
    }

    fn questions(&self) -> impl Iterator<Item = Question> {
        self.ready().filter_map(|step| match &self.steps[step].check {
            Check::Head(on, _) => Some(Question::Head(*on)),
            Check::Other(test) => Some(Question::Other(test.clone())),
            Check::Barrier => None,
        })
    }

    /// The ready step that asks `question`.
    fn asking(&self, question: &Question) -> Option<usize> {
        self.ready().find(|&step| match (&self.steps[step].check, question) {
            (Check::Head(on, _), Question::Head(asked)) => on == asked,
            (Check::Other(test), Question::Other(asked)) => test == asked,
            _ => false,
        })
    }

    /// Whether this row asks `question`, with the heads that it expects if that is about a head.
    fn expects(&self, question: &Question) -> Option<Option<Heads>> {
        self.asking(question).map(|step| match &self.steps[step].check {
            Check::Head(_, heads) => Some(heads.clone()),
            Check::Other(_) | Check::Barrier => None,
        })
    }

    /// Whether the tests that are left show that no subject matches both rows. Steps that wait for an
    /// entry to be selected do not count, since the two rows may select different entries.
    fn excludes(&self, other: &Row) -> bool {
        let conflict = |a: &Check, b: &Check| match (a, b) {
            (Check::Head(a, these), Check::Head(b, those)) => a == b && these.is_disjoint(those),
            (
                Check::Other(Test::Equal(a, Term::Literal(x))),
                Check::Other(Test::Equal(b, Term::Literal(y))),
            ) => a == b && x != y,
            _ => false,
        };
        self.before_selection().any(|a| other.before_selection().any(|b| conflict(a, b)))
    }

    fn before_selection(&self) -> impl Iterator<Item = &Check> {
        let left = self.steps.iter().filter(|step| !step.done).map(|step| &step.check);
        left.take_while(|check| !matches!(check, Check::Other(Test::Select(_))))
    }
}
