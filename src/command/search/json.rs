//! Solutions, verdicts and traces, for programs.

use std::io::Write;

use kcore::print;
use kite::search::{Checked, Counterexample, Ending, Findings, Sequel, Step, Verdict};
use kite::{Definition, Report};
use kite_symbolic::rewrite::Final;
use serde_json::{Map, Value, json};

use crate::output;

pub fn print_findings(definition: &Definition, findings: &Findings) -> Result<(), Report> {
    let (all, names) = (&findings.solutions, definition.reported());
    let term = |term| print::term(&all.signature, term, &all.variables);
    let solutions = all.answers.iter().enumerate().map(|(index, answer)| {
        let values = answer.values.iter().map(|value| match value {
            Final::Ground(value) => Value::from(definition.pretty(value)),
            Final::Symbolic(value) => Value::from(term(value)),
        });
        json!({
            "bindings": names.iter().map(|variable| variable.name.clone()).zip(values).collect::<Map<_, _>>(),
            "condition": answer.condition.iter().map(term).collect::<Vec<_>>(),
            "trace": findings.traces.get(index).map(|steps| trace(definition, steps)),
        })
    });
    let solutions: Vec<_> = solutions.collect();
    print(json!({ "ending": ending(&findings.ending), "counts": findings.counts, "solutions": solutions }))
}

pub fn print_verdict(definition: &Definition, checked: &Checked) -> Result<(), Report> {
    let mut report = match &checked.verdict {
        Verdict::Holds => json!({ "verdict": "holds" }),
        Verdict::Unknown(why) => json!({ "verdict": "unknown", "ending": ending(why) }),
        Verdict::Violated(Counterexample { prefix, sequel }) => {
            let cycle = match sequel {
                Sequel::Anything => Value::Null,
                Sequel::Rest => trace(definition, &[]),
                Sequel::Loop(steps) => trace(definition, steps),
            };
            json!({ "verdict": "violated", "prefix": trace(definition, prefix), "loop": cycle })
        }
    };
    report["counts"] = json!(checked.counts);
    print(report)
}

fn ending(ending: &Ending) -> &'static str {
    match ending {
        Ending::Exhausted => "exhausted",
        Ending::Depth => "depth",
        Ending::Bound => "bound",
        Ending::OutOfMemory => "memory",
        Ending::Interrupted => "interrupted",
        Ending::Failed(..) => "error",
    }
}

fn trace(definition: &Definition, steps: &[Step]) -> Value {
    let step = |step: &Step| json!({ "rule": step.rule.map(|rule| definition.sentence(rule)), "changes": step.changes });
    steps.iter().map(step).collect()
}

fn print(report: Value) -> Result<(), Report> {
    output::print(|out| writeln!(out, "{report:#}"))
}
