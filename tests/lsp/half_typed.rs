//! The server outlives any text, and answers from what is left of it.

use serde_json::json;

use crate::LANGUAGE;
use crate::editor::Editor;

const STEPS: &str = "parts/steps.k";

#[test]
fn a_fault_leaves_the_rest_readable() {
    for (old, new) in [
        ("endmodule", ""),
        ("imports BOOL", "imports BOOL imports NOWH"),
        ("syntax KResult", "syntax Half ::= \"open\nsyntax KResult"),
        ("syntax KResult", "syntax Half ::= Unknown |\nsyntax KResult"),
        ("syntax KResult", "syntax Half ::= Unknown\nsyntax KResult"),
        ("<total> 0 </total>", "<total> 0 + </total>"),
        ("rule .Commands", "rule (((\nrule .Commands"),
        ("module", "requires \"nowhere.k\" module"),
        ("endmodule", "/* open"),
    ] {
        let mut editor = Editor::new(&LANGUAGE);
        editor.replace(STEPS, old, new);
        assert!(!editor.diagnostics().is_empty(), "{new}");
        assert_eq!(editor.definition(STEPS, "A:Int ‸plus"), "parts/grammar.md:11 plus", "{new}");
        assert_eq!(editor.definition(STEPS, "N </‸total>"), "parts/steps.k:7 total", "{new}");
        let hover = editor.at("hover", STEPS, "twice(‸N)", json!({})).unwrap();
        assert_eq!(hover["contents"]["value"], "```k\nN:Int\n```", "{new}");
    }
}

#[test]
fn names_are_found_in_a_rule_that_does_not_parse() {
    let mut editor = Editor::new(&LANGUAGE);
    editor.replace(STEPS, "endmodule", "rule <total> twice(Q:Span plus\nendmodule");
    assert_eq!(editor.definition(STEPS, "‸twice(Q"), "parts/steps.k:12 twice");
    assert_eq!(editor.definition(STEPS, "Q:‸Span"), "parts/steps.k:11 Span");
    assert_eq!(editor.definition(STEPS, "<‸total> twice"), "parts/steps.k:7 total");
}

#[test]
fn any_cut_or_slip_is_survived() {
    let seeds = std::env::var("KITE_SEEDS").unwrap_or_else(|_| "0..40".into());
    let (from, to) = seeds.split_once("..").unwrap();
    let slips = [
        "", "", "\"", "(", "[", "]", "<", "</", "/*", "//", "```", "\r", "😀", ":", "{", " rule ",
        " syntax ", " module ", "\u{feff}",
    ];
    let mut editor = Editor::new(&LANGUAGE);
    for seed in from.parse().unwrap()..to.parse().unwrap() {
        let mut random = fastrand::Rng::with_seed(seed);
        let (name, whole) = random.choice(LANGUAGE).unwrap();
        let cut = random.usize(..whole.len());
        let resume = whole.len().min(cut + random.choice([0, 0, 1, 5, 30, whole.len()]).unwrap());
        let typed = format!("{}{}", &whole[..cut], random.choice(slips).unwrap());
        editor.write(name, &format!("{typed}{}", &whole[resume..]));
        for method in ["definition", "references", "documentHighlight", "hover", "completion"] {
            editor
                .at(
                    method,
                    name,
                    &format!("{typed}‸"),
                    json!({ "context": { "includeDeclaration": true, "triggerKind": 1 } }),
                )
                .unwrap();
        }
        let renamed = editor.at("rename", name, &format!("{typed}‸"), json!({ "newName": "Fresh" }));
        assert!(renamed.err().is_none_or(|error| error["code"] == -32803), "seed {seed}");
        editor.about("documentSymbol", name);
        editor.about("semanticTokens/full", name);
        editor.close(name);
    }
}
