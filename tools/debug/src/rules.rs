//! Finds rules by the names that people give them, and reads off what a rule does with the computation.

use std::iter;
use std::path::Path;

use itertools::Itertools;
use kcore::place::{Place, Sentence};
use kcore::{Diagnostic, Rule, RuleId, RuleKind, Sources, Span, SymbolId, Term, Theory};
use kite_frontend::spelling::nearest;

/// How K's name for every freezer starts.
const FREEZER: &str = "#freezer";
/// How the name of each standard module's file starts.
const STANDARD: &str = "builtin/";

/// The rules with a label, with or without its module; or those on a line, given as `FILE:LINE` or just `LINE`.
pub fn find(theory: &Theory, sources: &Sources, name: &str) -> Result<Vec<RuleId>, Diagnostic> {
    let (file, line) = name.rsplit_once(':').map_or((None, name), |(file, line)| (Some(file), line));
    if let Ok(line) = line.parse() {
        return on_line(theory, sources, file, line);
    }
    let has_name = |rule: &Rule| rule.label.iter().any(|label| label == name || short(label) == name);
    let found = theory.rules.ids().filter(|&id| has_name(&theory.rules[id])).collect_vec();
    if !found.is_empty() {
        return Ok(found);
    }
    let advice = nearest(short(name), labels(theory))
        .map_or("name a rule by its label, or by its place as `FILE:LINE`".into(), |label| {
            format!("did you mean `{label}`?")
        });
    Err(Diagnostic::error(format!("no rule is labelled `{name}`")).note(advice))
}

/// The steps and equations that a label or a `FILE:LINE` names.
pub fn find_executable(theory: &Theory, sources: &Sources, name: &str) -> Result<Vec<RuleId>, Diagnostic> {
    let mut found = find(theory, sources, name)?;
    found.retain(|&rule| theory.rules[rule].kind != RuleKind::Simplification);
    if found.is_empty() {
        return Err(Diagnostic::error(format!("`{name}` is a lemma, which no run applies")));
    }
    Ok(found)
}

/// The step rules that a label or a `FILE:LINE` names.
pub fn find_steps(theory: &Theory, sources: &Sources, name: &str) -> Result<Vec<RuleId>, Diagnostic> {
    let mut found = find(theory, sources, name)?;
    found.retain(|&rule| theory.rules[rule].kind == RuleKind::Step);
    if found.is_empty() {
        return Err(Diagnostic::error(format!("`{name}` is an equation, not a step of the configuration")));
    }
    Ok(found)
}

/// With no `file`, it is the one that the definition was loaded from.
fn on_line(
    theory: &Theory,
    sources: &Sources,
    file: Option<&str>,
    line: usize,
) -> Result<Vec<RuleId>, Diagnostic> {
    let own = sources.ids().find(|&file| !sources[file].name.starts_with(STANDARD));
    let is_named = |span: Span| match file {
        Some(file) => Path::new(&sources[span.file].name).ends_with(file.trim_start_matches("./")),
        None => Some(span.file) == own,
    };
    let holds_line = |span: Span| {
        let lines = [span.start, span.end].map(|start| Place::new(sources, Span { start, ..span }).line);
        (lines[0]..=lines[1]).contains(&line)
    };
    let is_there = |rule: &Rule| is_named(rule.span) && holds_line(rule.span);
    let found = theory.rules.ids().filter(|&id| is_there(&theory.rules[id])).collect_vec();
    if found.is_empty() {
        let file = file.or(own.map(|own| &*sources[own].name)).unwrap_or_default();
        return Err(Diagnostic::error(format!("there is no rule at {file}:{line}")));
    }
    Ok(found)
}

/// Those that the author wrote, without their modules.
pub fn labels(theory: &Theory) -> impl Iterator<Item = &str> {
    let written = theory.rules.values().filter(|rule| !is_structural(theory, rule));
    written.filter_map(|rule| rule.label.as_deref()).map(short)
}

fn short(label: &str) -> &str {
    label.split_once('.').map_or(label, |(_, short)| short)
}

pub fn sentence(sources: &Sources, rule: &Rule) -> Sentence {
    Sentence::new(sources, rule.span, rule.label.as_deref())
}

/// The content of each main cell that one side of a rule writes out.
pub fn computations<'r>(theory: &Theory, side: &'r Term) -> Vec<&'r Term> {
    let main = theory.configuration.main.map(|cell| theory.configuration.cells[cell].symbol);
    let mut found = Vec::new();
    side.walk(&mut |term| match term {
        Term::Apply(symbol, content) if Some(*symbol) == main => found.extend(content.first()),
        _ => {}
    });
    found
}

/// The items at the front of a sequence.
pub fn items(mut sequence: &Term) -> impl Iterator<Item = &Term> {
    iter::from_fn(move || {
        let Term::Apply(SymbolId::THEN, parts) = unnamed(sequence) else { return None };
        sequence = &parts[1];
        Some(unnamed(&parts[0]))
    })
}

/// A pattern without the `#as` around it.
pub fn unnamed(mut pattern: &Term) -> &Term {
    while let Term::As(inner, _) = pattern {
        pattern = inner;
    }
    pattern
}

/// The freezer that a cooling rule takes away, with its arguments.
pub fn cooled<'r>(theory: &Theory, rule: &'r Rule) -> Option<(SymbolId, &'r [Term])> {
    freezer(theory, &rule.left)
}

pub fn is_heating(theory: &Theory, rule: &Rule) -> bool {
    freezer(theory, &rule.right).is_some()
}

/// Whether it was generated to fetch an item for the rule that takes one from an input stream.
pub fn only_reads_input(rule: &Rule) -> bool {
    rule.variables.values().any(|variable| variable.name == "#Input")
}

/// Whether it only heats or cools.
pub fn is_structural(theory: &Theory, rule: &Rule) -> bool {
    is_heating(theory, rule) || cooled(theory, rule).is_some()
}

fn freezer<'r>(theory: &Theory, side: &'r Term) -> Option<(SymbolId, &'r [Term])> {
    computations(theory, side).into_iter().find_map(|computation| match items(computation).nth(1)? {
        Term::Apply(symbol, kept) if theory.signature.symbols[*symbol].name.starts_with(FREEZER) => {
            Some((*symbol, &kept[..]))
        }
        _ => None,
    })
}
