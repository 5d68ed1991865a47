//! Finds cells in a configuration.

use kcore::value::View;
use kcore::{CellId, Diagnostic, Multiplicity, Theory, Value};

/// The content of every cell of this name in the configuration `top`. A cell that holds other cells is given whole.
pub fn contents(theory: &Theory, top: &Value, name: &str) -> Result<Vec<Value>, Diagnostic> {
    let found = theory.configuration.cells.iter().find(|(_, cell)| cell.name == name);
    let (id, cell) =
        found.ok_or_else(|| Diagnostic::error(format!("the configuration has no `<{name}>` cell")))?;
    let content =
        |whole: &Value| whole.fields().first().filter(|_| cell.children.is_empty()).unwrap_or(whole).clone();
    Ok(instances(theory, top, id).into_iter().map(content).collect())
}

/// The integer in the cell that is marked `exit`, as the low byte that a process's status keeps.
pub fn exit_status(theory: &Theory, top: &Value) -> Option<u8> {
    let cell = *instances(theory, top, theory.configuration.exit?).first()?;
    Some(&*cell.fields().first()?.as_int()? & u8::MAX)
}

/// Every `wanted` cell in the configuration `top`.
fn instances<'v>(theory: &Theory, top: &'v Value, wanted: CellId) -> Vec<&'v Value> {
    let Some((parent, position)) = theory.configuration.parent(wanted) else { return vec![top] };
    let cell = &theory.configuration.cells[wanted];
    let mut found = Vec::new();
    for place in instances(theory, top, parent).into_iter().filter_map(|parent| parent.fields().get(position))
    {
        match (cell.multiplicity, place.view(&theory.signature)) {
            (Multiplicity::Many { .. }, View::Map(map)) => found.extend(map.iter().map(|(_, cell)| cell)),
            (Multiplicity::Many { .. }, View::Set(set)) => found.extend(set.iter()),
            (Multiplicity::Many { .. }, View::List(list)) => found.extend(list.iter()),
            _ => found.extend((place.head() == cell.symbol).then_some(place)),
        }
    }
    found
}
