//! Finds the rules and cells by which a plan says where loops are.

use itertools::Itertools;
use kcore::{CellId, Diagnostic, RuleId, RuleKind, Theory};
use kite_symbolic::proof::CutPoints;

use super::Plan;

/// `None` if the plan names no head.
pub fn cut_points(theory: &Theory, plan: &Plan) -> Result<Option<CutPoints>, Diagnostic> {
    let rules: Vec<_> =
        plan.loop_heads.iter().map(|label| steps(theory, label)).flatten_ok().try_collect()?;
    let named = plan.loop_cells.iter().map(|name| leaf(theory, name));
    let cells = theory.configuration.main.map(Ok).into_iter().chain(named).try_collect()?;
    Ok((!rules.is_empty()).then_some(CutPoints { rules, cells }))
}

fn steps(theory: &Theory, label: &str) -> Result<Vec<RuleId>, Diagnostic> {
    let answers = |own: &str| own == label || own.split_once('.').is_some_and(|(_, short)| short == label);
    let rules = theory.rules.iter().filter(|(_, rule)| rule.kind == RuleKind::Step);
    let found =
        rules.filter(|(_, rule)| rule.label.as_deref().is_some_and(answers)).map(|(id, _)| id).collect_vec();
    if found.is_empty() {
        return Err(Diagnostic::error(format!("no step has the label `{label}`"))
            .note(format!("label the rule that starts each round of a loop, as in `rule [{label}]: ...`")));
    }
    Ok(found)
}

fn leaf(theory: &Theory, name: &str) -> Result<CellId, Diagnostic> {
    let found =
        theory.configuration.cells.iter().find(|(_, cell)| cell.name == name && cell.children.is_empty());
    found
        .map(|(id, _)| id)
        .ok_or_else(|| Diagnostic::error(format!("there is no cell `<{name}>` without cells in it")))
}
