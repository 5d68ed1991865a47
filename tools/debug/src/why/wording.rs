//! Puts each fault of a rule in a sentence, with the values that it met.

use itertools::Itertools;
use kcore::place::Place;
use kcore::{Domain, Hook, Id, SortId, SymbolId, Term as Pattern, VariableId};
use kite_symbolic::term::Term;

use super::Inquiry;
use super::fit::{Fault, Finding, Fit, Site};
use super::front::{Front, look_alike};
use crate::part::Part;
use crate::rules;
use crate::text::{clipped, counted};

/// How much of a value is quoted, in characters.
const QUOTED: usize = 72;
const MOST_KEYS: usize = 6;
/// The keys that are looked through for a slip.
const MOST_COMPARED: usize = 200;
const MOST_VALUES: usize = 6;
/// The depth of an operand of the first item, below `~>` and the item.
const OPERAND: usize = 2;

impl<'r> Inquiry<'_, 'r> {
    pub(super) fn quote(&self, term: &Term) -> String {
        format!("`{}`", clipped(&self.speller.term(term), QUOTED))
    }

    pub(super) fn sort_name(&self, sort: SortId) -> &'r str {
        &self.theory.signature.sorts[sort].name
    }

    /// A sentence for the fault, and any advice.
    pub(super) fn causes(&mut self, fit: &Fit<'r>, finding: &Finding<'r>) -> Vec<String> {
        let &Finding { ref fault, site, is_certain } = finding;
        let cell = self.cell_name(site);
        let doubt = if is_certain { "" } else { "; the path condition does not settle this" };
        let sentence = match fault {
            Fault::Shape { wanted, found } => self.shape(fit, site, wanted, found),
            Fault::Sort { variable, found } => {
                let wanted = self.sort_name(fit.rule.variables[*variable].sort);
                let name = self.name(fit, *variable).map_or(String::new(), |name| format!(" for {name}"));
                let (value, sort) = (self.quote(found), self.sort_name(found.sort()));
                format!("{cell} has {value}, of sort {sort}, where the rule wants sort {wanted}{name}")
            }
            Fault::Repeat { variable, found } => {
                let earlier = fit.bindings[variable.index()].iter().map(|value| self.quote(value)).join("");
                let name =
                    self.name(fit, *variable).map_or(String::new(), |name| format!("{name}, which is "));
                format!("{cell} has {} where the rule wants {name}{earlier}", self.quote(found))
            }
            Fault::Key { key, collection } => self.missing(&cell, key, collection, is_certain),
            Fault::Exhausted { wanted, collection } => {
                match self.theory.configuration.repeated_cell(collection.sort()) {
                    Some(repeated) => format!("there are too few <{}> cells", repeated.name),
                    None => format!("{cell} has no entry for `{}`", self.speller.pattern(wanted, fit.rule)),
                }
            }
            Fault::Surplus { rest } => {
                format!("{cell} also has {}, and the rule has no `...` to allow for that", self.quote(rest))
            }
            Fault::Length { wanted, is_exact, list } => {
                let wanted =
                    format!("{} {}", if *is_exact { "exactly" } else { "at least" }, counted(wanted, "item"));
                format!("{cell} has {} where the rule wants a list of {wanted}", self.quote(list))
            }
            Fault::False { condition } => return vec![self.falsehood(fit, condition, is_certain)],
            Fault::Undefined { term } => {
                format!("`{}` has no value{}", self.speller.pattern(term, fit.rule), self.values(fit, term))
            }
        };
        [sentence + doubt].into_iter().chain(self.advice(finding)).collect()
    }

    /// How many edits would make what was found look like what was wanted.
    pub(super) fn slip(&self, fit: &Fit<'r>) -> usize {
        let slip = |finding: &Finding| match &finding.fault {
            Fault::Shape { wanted, found } => {
                strsim::osa_distance(&self.speller.pattern(wanted, fit.rule), &self.speller.term(found))
            }
            _ => 0,
        };
        fit.findings.iter().map(slip).sum()
    }

    fn cell_name(&self, site: Site) -> String {
        let (configuration, Some(cell)) = (&self.theory.configuration, site.cell) else {
            return "the call".into();
        };
        let other = if site.cell == configuration.main && !site.is_front { "another " } else { "" };
        format!("{other}<{}>", configuration.cells[cell].name)
    }

    /// `None` for an anonymous or generated variable.
    fn name(&self, fit: &Fit<'r>, variable: VariableId) -> Option<&'r str> {
        Some(&*fit.rule.variables[variable].name).filter(|name| !name.starts_with(['_', '#']))
    }

    fn shape(&self, fit: &Fit, site: Site, wanted: &Pattern, found: &Term) -> String {
        let (signature, cell, value) = (&self.theory.signature, self.cell_name(site), self.quote(found));
        let written = |pattern| format!("`{}`", clipped(&self.speller.pattern(pattern, fit.rule), QUOTED));
        let (root, head) = (root(wanted), found.head());
        let (sort, own_sort) = (root.map(|root| signature.symbols[root].sort), found.sort());
        match (wanted, root.zip(head)) {
            (Pattern::Apply(SymbolId::EMPTY, _), _) if site.depth > 0 && site.cell.is_some() => {
                format!("{cell} goes on with {value}, and the rule has no `...` to allow for that")
            }
            (Pattern::Apply(SymbolId::THEN, parts), Some((_, SymbolId::EMPTY))) => {
                format!("{cell} ends where the rule wants {}", written(&parts[0]))
            }
            (_, Some((root, head))) if look_alike(signature, root, head) => {
                let [wanted, found] = [root, head].map(|symbol| {
                    signature.symbols[symbol].span.iter().map(|&span| Place::new(self.sources, span)).join("")
                });
                format!(
                    "{cell} has {value} from the production at {found}, and the rule wants the one at {wanted}"
                )
            }
            _ => match sort.filter(|&sort| sort != own_sort && signature.domain(sort).is_some()) {
                Some(sort) => format!(
                    "{cell} has {value}, of sort {}, where the rule wants the {} {}",
                    self.sort_name(own_sort),
                    self.sort_name(sort),
                    written(wanted)
                ),
                None => format!("{cell} has {value} where the rule wants {}", written(wanted)),
            },
        }
    }

    fn missing(&self, cell: &str, key: &Term, collection: &Term, is_certain: bool) -> String {
        let (configuration, sort) = (&self.theory.configuration, collection.sort());
        let sentence = match (configuration.repeated_cell(sort), self.theory.signature.domain(sort)) {
            (Some(repeated), Some(Domain::Map)) => {
                let first = &configuration.cells[repeated.children[0]].name;
                format!("there is no <{}> whose <{first}> is {}", repeated.name, self.quote(key))
            }
            (_, Some(Domain::Map)) => format!("{cell} has no key {}", self.quote(key)),
            _ => format!("{cell} has no element {}", self.quote(key)),
        };
        let Some(entries) = collection.as_entries().filter(|entries| is_certain && !entries.is_empty())
        else {
            return sentence;
        };
        let wanted = self.quote(key);
        let describe = |other: &Term| match self.quote(other) {
            same if same == wanted => format!("{same} of sort {}", self.sort_name(other.sort())),
            text => text,
        };
        let keys = entries.keys().take(MOST_COMPARED).map(describe);
        let nearest = keys.sorted_by_cached_key(|text| (strsim::osa_distance(text, &wanted), text.clone()));
        let more = entries.len().checked_sub(MOST_KEYS).filter(|&more| more > 0);
        let more = more.map_or(String::new(), |more| format!(" and {more} more"));
        format!("{sentence}, only {}{more}", nearest.take(MOST_KEYS).join(", "))
    }

    fn falsehood(&mut self, fit: &Fit<'r>, condition: &'r Pattern, is_certain: bool) -> String {
        if let Some((sort, item)) = self.sort_test(condition).filter(|_| is_certain)
            && (sort == "KResult" || self.theory.signature.find_sort(sort).is_some())
            && let Some(item) = self.probe.evaluate(item, &fit.bindings)
        {
            let own = self.sort_name(item.sort());
            return format!("{}, of sort {own}, is not a {sort}", self.quote(&item));
        }
        let verb = if is_certain { "is" } else { "may be" };
        format!("`{}` {verb} false{}", self.speller.pattern(condition, fit.rule), self.values(fit, condition))
    }

    /// The name of the sort, and the item, in a test such as `isKResult(HOLE)`.
    pub(super) fn sort_test(&self, condition: &'r Pattern) -> Option<(&'r str, &'r Pattern)> {
        let (Pattern::Apply(symbol, arguments), signature) = (condition, &self.theory.signature) else {
            return None;
        };
        let [argument] = &arguments[..] else { return None };
        let name = signature.symbols[*symbol].name.strip_prefix("is")?;
        name.starts_with(char::is_uppercase).then_some((name, rules::items(argument).next()?))
    }

    /// What is under any `notBool` of a condition.
    pub(super) fn atom(&self, condition: &'r Pattern) -> &'r Pattern {
        match condition {
            Pattern::Apply(not, inner)
                if self.theory.signature.symbols[*not].hook() == Some(Hook::BoolNot) =>
            {
                self.atom(&inner[0])
            }
            _ => condition,
        }
    }

    /// As in `, where size(M) = 3 and N = 4`: the operands that are computed, and then the variables.
    fn values(&mut self, fit: &Fit<'r>, term: &'r Pattern) -> String {
        let operands = match self.atom(term) {
            Pattern::Apply(_, operands) => &operands[..],
            _ => &[],
        };
        let operands = operands.iter().map(|operand| rules::items(operand).exactly_one().unwrap_or(operand));
        let computed = operands.filter(|operand| matches!(operand, Pattern::Apply(..))).cloned();
        let named = term.variables().into_iter().filter(|&variable| self.name(fit, variable).is_some());
        let mut equations = Vec::new();
        for part in computed.chain(named.map(Pattern::Variable)).collect_vec() {
            let written = self.speller.pattern(&part, fit.rule);
            let value = self.probe.evaluate(&part, &fit.bindings).map(|value| self.speller.term(&value));
            let value = value.filter(|value| *value != written).map(|value| clipped(&value, QUOTED));
            equations.extend(value.map(|value| format!("{written} = {value}")));
        }
        match equations.into_iter().unique().take(MOST_VALUES).join(", ") {
            none if none.is_empty() => none,
            some => format!(", where {some}"),
        }
    }

    /// Why an operand that rules could evaluate has been left as it is.
    fn advice(&mut self, Finding { fault, site, is_certain }: &Finding<'r>) -> Option<String> {
        let (Fault::Shape { found, .. } | Fault::Sort { found, .. }) = fault else { return None };
        let front = Front { item: Part::Symbolic(found.clone()), next: None };
        let is_data = super::front::is_data(&self.theory.signature, &front.item);
        if !(*is_certain
            && site.is_front
            && site.depth == OPERAND
            && !is_data
            && front.has_meaning(self.theory))
        {
            return None;
        }
        if self.is_heatable() {
            return None;
        }
        let operand = self.quote(found);
        Some(match self.is_result(found) {
            true => format!("{operand} is not evaluated, since it counts as a KResult"),
            false => format!("{operand} is not evaluated: should its place be `strict`?"),
        })
    }
}

fn root(pattern: &Pattern) -> Option<SymbolId> {
    match pattern {
        Pattern::Apply(symbol, _) => Some(*symbol),
        Pattern::Literal(literal) => Some(literal.head()),
        Pattern::Variable(_) | Pattern::As(..) => None,
    }
}
