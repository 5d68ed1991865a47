//! The stages of compilation as text, for `kite check`.

use itertools::Itertools;
use kcore::{Diagnostic, Theory};
use kite_runtime::Goal;

use crate::compile::{self, Translation};
use crate::emit::Effort;
use crate::plan::Plan;
use crate::translate::Stepping;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Trees,
    Ir,
    Llvm,
}

/// Finds the rules that a run could reach and not apply, without generating code.
pub fn check(theory: &Theory) -> Result<(), Diagnostic> {
    compile::with_room(|| {
        let mut plan = Plan::new(theory);
        plan.steps()?;
        plan.reach(compile::entries(theory))
    })
}

pub fn emit(theory: &Theory, stage: Stage) -> Result<String, Diagnostic> {
    compile::with_room(|| text(theory, stage))
}

fn text(theory: &Theory, stage: Stage) -> Result<String, Diagnostic> {
    let signature = &theory.signature;
    let translation = || Translation::new(theory, Goal::Steps(Stepping::Fused), Effort::Optimised);
    Ok(match stage {
        Stage::Trees => {
            let mut plan = Plan::new(theory);
            let steps = format!("steps:\n{}", plan.steps()?.tree.display(signature));
            let functions =
                plan.functions.iter().sorted_by_key(|(symbol, _)| **symbol).map(|(symbol, equations)| {
                    format!("{}:\n{}", signature.symbols[*symbol].name, equations.tree.display(signature))
                });
            [steps].into_iter().chain(functions).join("\n")
        }
        Stage::Ir => translation()?.functions.iter().map(|function| function.display(signature)).join("\n"),
        Stage::Llvm => translation()?.assembly(),
    })
}
