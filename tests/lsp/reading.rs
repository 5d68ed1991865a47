//! The requests that only read.

use serde_json::{Value, json};

use crate::LANGUAGE;
use crate::editor::{Editor, offset};

const STEPS: &str = "parts/steps.k";

#[test]
fn each_kind_of_name_leads_to_its_declaration() {
    let mut editor = Editor::new(&LANGUAGE);
    for (name, place, declaration) in [
        (STEPS, "imports TALLY-‸SYNTAX", "parts/grammar.md:6 TALLY-SYNTAX"),
        (STEPS, "A:Int plus‸", "parts/grammar.md:11 plus"),
        (STEPS, "X ‸to Y", "parts/grammar.md:15 move"),
        (STEPS, "C:‸Command", "parts/grammar.md:14 Command"),
        (STEPS, "$PGM:‸Commands", "parts/grammar.md:16 Commands"),
        (STEPS, "rule .‸Commands", "parts/grammar.md:16 Commands"),
        (STEPS, "is‸Exp", "parts/grammar.md:9 Exp"),
        (STEPS, "N </‸total>", "parts/steps.k:7 total"),
        (STEPS, "‸span(0, 0)", "parts/steps.k:11 span"),
        (STEPS, "... ‸end:", "parts/steps.k:11 end"),
        (STEPS, "isExp(‸X)", "parts/steps.k:20 X"),
        (STEPS, "never ‸from", ""),
        ("parts/grammar.md", "> ‸sums", "parts/grammar.md:11 sums"),
        ("parts/grammar.md", "`‸add 1`", ""),
        ("tally.k", "parts/‸steps", "parts/steps.k:1 "),
        ("add-spec.k", "depends(‸one)", "add-spec.k:5 one"),
    ] {
        assert_eq!(editor.definition(name, place), declaration, "{place}");
    }
    let built_in = editor.definition(STEPS, "A ‸*Int B");
    assert!(built_in.contains("/int.md:") && built_in.ends_with(" *Int"), "{built_in}");
}

#[test]
fn references_reach_closed_specifications_and_skip_other_things_of_that_name() {
    let mut editor = Editor::new(&LANGUAGE);
    let mut references = |place, declaration: bool| {
        let found = editor.at(
            "references",
            STEPS,
            place,
            json!({ "context": { "includeDeclaration": declaration } }),
        );
        found
            .unwrap()
            .as_array()
            .unwrap()
            .iter()
            .map(|one| editor.show(&one["uri"], &one["range"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        references("<k> ‸add", false),
        ["parts/steps.k:19 add", "add-spec.k:5 add", "add-spec.k:6 add"]
    );
    assert_eq!(references("‸move from", true), ["parts/grammar.md:15 move", "parts/steps.k:20 move"]);
    assert_eq!(references("twice(‸N)", true), ["parts/steps.k:14 N"; 3]);
}

#[test]
fn hover_gives_inferred_sorts_and_comments() {
    let mut editor = Editor::new(&LANGUAGE);
    let mut hover = |place| editor.at("hover", STEPS, place, json!({})).unwrap()["contents"]["value"].clone();
    assert_eq!(hover("<total> ‸Sum"), "```k\nSum:Int\n```");
    assert_eq!(
        hover("<‸last-move> span(..."),
        "```k\n<last-move> Span </last-move>\n```\n\nIn TALLY-STEPS, at steps.k:8"
    );
    assert_eq!(
        hover("‸plus"),
        "```k\nsyntax Exp ::= Exp \"plus\" Exp [left, strict, group(sums)]\n```\n\nSort: Exp\n\nadds \\*two\\* numbers\n\nIn TALLY-SYNTAX, at grammar.md:11"
    );
}

#[test]
fn completion_fits_the_place() {
    let mut editor = Editor::new(&LANGUAGE);
    for (typed, label, result, absent) in [
        ("rule twi‸", "twice", "rule twice", "Exp"),
        ("rule twice(Value) => Va‸", "Value", "=> Value", "Sum"),
        ("rule twice(N) => N +I‸", "+Int", "N +Int", "+String"),
        ("rule <to‸", "<total>", "rule <total>", "Exp"),
        ("rule <total> 1 </‸", "</total>", "1 </total>", "twice"),
        ("rule X:Com‸", "Commands", "X:Commands", "twice"),
        ("rule twice(_) => 0 [ow‸", "owise", "[owise", "strict"),
        ("syntax Int ::= f(Sp‸", "Span", "f(Span", "twice"),
        ("syntax Int ::= f(Int) [function, non-a‸", "non-assoc", ", non-assoc", "owise"),
        ("imports TALLY-SY‸", "TALLY-SYNTAX", "imports TALLY-SYNTAX", "Exp"),
    ] {
        let text = LANGUAGE[2].1.replace("endmodule", &format!("{}\nendmodule", typed.replace('‸', "")));
        editor.write(STEPS, &text);
        let items = editor.at("completion", STEPS, &format!("{typed}\nendmodule"), json!({})).unwrap();
        let find = |label: &str| items.as_array().unwrap().iter().find(|item| item["label"] == label);
        let edit = &find(label).unwrap_or_else(|| panic!("{typed} lacks {label}"))["textEdit"];
        let kept = &text[..offset(&text, &edit["range"]["start"])];
        assert!(format!("{kept}{}", edit["newText"].as_str().unwrap()).ends_with(result), "{typed}");
        assert_eq!(find(absent), None, "{typed}");
    }
    assert_eq!(editor.at("completion", "parts/grammar.md", "of com‸mands", json!({})), Ok(Value::Null));
    assert_eq!(
        editor.at("completion", "tally.k", "parts/‸steps", json!({})).unwrap().as_array().unwrap().len(),
        2
    );
}

#[test]
fn the_outline_nests() {
    fn names(items: &Value) -> String {
        let named = items.as_array().unwrap().iter().map(|item| match names(&item["children"]) {
            children if children.is_empty() => item["name"].as_str().unwrap().to_owned(),
            children => format!("{} {{{children}}}", item["name"].as_str().unwrap()),
        });
        named.collect::<Vec<_>>().join(", ")
    }
    let mut editor = Editor::new(&LANGUAGE);
    editor.open(STEPS);
    let outline = names(&editor.about("documentSymbol", STEPS));
    let start = "TALLY-STEPS {configuration {<k>, <total>, <last-move>}, KResult, Span {span(start: Int, end: Int)}, Int {twice(Int)}, rule twice(N)";
    assert!(outline.starts_with(start) && outline.contains(", rule [add], "), "{outline}");
}

#[test]
fn tokens_say_what_each_word_is() {
    let mut editor = Editor::start(&[]);
    let server = editor.request("initialize", json!({ "capabilities": {} })).unwrap();
    let text = "rule é\r\n```k\r\nmodule A imports INT /* 😀\r\n*/ syntax Int ::= \"f\" Int [function]\r\nrule f X => 1\r\nendmodule\r\n```\r\n";
    editor.write("a.md", text);
    let (mut line, mut column, mut found) = (0, 0, Vec::new());
    let data: Vec<u64> =
        serde_json::from_value(editor.about("semanticTokens/full", "a.md")["data"].clone()).unwrap();
    for token in data.chunks(5) {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let [start, end] =
            [column, column + token[2]].map(|at| offset(text, &json!({ "line": line, "character": at })));
        let kind =
            &server["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"][token[3] as usize];
        found.push(format!("{}={}", &text[start..end], kind.as_str().unwrap()));
    }
    assert_eq!(
        found.join(" "),
        "module=keyword A=namespace imports=keyword INT=namespace /* 😀=comment */=comment syntax=keyword Int=type \
         \"f\"=string Int=type function=modifier rule=keyword f=function X=variable 1=number endmodule=keyword"
    );
}
