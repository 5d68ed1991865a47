//! Proves one file of claims, and compares each verdict with the one that is expected.

use std::path::Path;

use super::{Case, Outcome, Suite};
use crate::project::Claims;
use crate::prove::{ClaimReport, Plan, Specification, Verdict, Watcher};
use crate::{Cache, Diagnostic, Report};

/// A case for each claim that the suite selects, or one for the file if it cannot be proved at all.
pub fn test(
    suite: &Suite,
    plan: &Plan,
    path: &Path,
    claims: &Claims,
    cache: Cache,
    watcher: &dyn Watcher,
) -> Vec<Case> {
    let file = path.display().to_string();
    let prove = || {
        let (subject, module) = (&claims.subject, claims.module.as_deref());
        let specification = Specification::load(path, &subject.definition, &subject.options, module, cache)?;
        check_labels(suite, &specification, claims, &file)?;
        let name = |claim: &str| format!("{file}: {claim}");
        let mut own = specification.claims().values();
        if !suite.selects(&file) && !own.any(|claim| suite.selects(&name(&claim.name))) {
            return Ok(Vec::new());
        }
        // A proof may use any claim of the file, so all are proved whichever are wanted.
        let assume_defined = claims.assume_defined.unwrap_or(plan.assume_defined);
        let proofs = specification.prove(&Plan { assume_defined, ..plan.clone() }, watcher)?;
        let case = |report: &ClaimReport| {
            let exception =
                claims.exceptions.iter().find(|(label, ..)| specification.answers_to(report, label));
            let expected = exception.map_or(claims.expected, |&(.., verdict)| verdict);
            judge(name(&report.name), file.clone(), report, expected)
        };
        Ok(proofs.claims.iter().map(case).filter(|case| suite.selects(&case.name)).collect())
    };
    prove().unwrap_or_else(|report: Report| {
        let (remark, details) = (Some("its claims cannot be tried".to_owned()), report.to_string());
        let (name, file) = (file.clone(), file.clone());
        let case = Case { name, file, outcome: Outcome::Failed, remark, details, seconds: 0.0 };
        Vec::from_iter(suite.selects(&case.name).then_some(case))
    })
}

/// A verdict that is expected of no claim would never be checked.
fn check_labels(
    suite: &Suite,
    specification: &Specification,
    claims: &Claims,
    file: &str,
) -> Result<(), Report> {
    for (label, span, _) in &claims.exceptions {
        if !specification.claims().values().any(|claim| !claim.trusted && claim.answers_to(label)) {
            let error = Diagnostic::error(format!("`{file}` has no claim `{label}` to prove"));
            return Err(suite.project.report(error.at(*span)));
        }
    }
    Ok(())
}

fn judge(name: String, file: String, report: &ClaimReport, expected: Verdict) -> Case {
    let (outcome, remark, details) = match report.verdict {
        Verdict::Proved if expected == Verdict::Proved => (Outcome::Passed, None, String::new()),
        verdict if verdict == expected => {
            (Outcome::Passed, Some(format!("{verdict}, as expected")), String::new())
        }
        verdict => {
            (Outcome::Failed, Some(format!("{verdict}, but should be {expected}")), report.to_string())
        }
    };
    Case { name, file, outcome, remark, details, seconds: report.seconds }
}
