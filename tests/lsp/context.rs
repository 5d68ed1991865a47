//! Each file is checked within the definition that it belongs to.

use serde_json::Value;

use crate::LANGUAGE;
use crate::editor::{Editor, assert_starts};

#[test]
fn each_part_is_clean_when_opened_alone() {
    for (name, _) in LANGUAGE {
        let mut editor = Editor::new(&LANGUAGE);
        editor.open(name);
        assert_starts(&editor.diagnostics(), &[]);
    }
}

#[test]
fn a_specification_is_checked_against_its_definition() {
    for first_line in ["requires \"tally.k\"", ""] {
        let mut editor = Editor::new(&LANGUAGE);
        editor.replace("add-spec.k", "requires \"tally.k\"", first_line);
        assert_starts(&editor.diagnostics(), &[]);
        assert_eq!(editor.definition("add-spec.k", "‸twice"), "parts/steps.k:12 twice");
        editor.replace("add-spec.k", "depends(one)", "depends(three)");
        assert_starts(&editor.diagnostics(), &["add-spec.k:6 depends(three)"]);
    }
}

#[test]
fn a_forgotten_requires_is_still_an_error() {
    let mut editor = Editor::new(&LANGUAGE);
    editor.replace("tally.k", "requires \"parts/steps.k\"", "");
    assert_starts(&editor.diagnostics(), &["tally.k:5 TALLY-STEPS: there is no module"]);
}

#[test]
fn ordinary_markdown_gets_nothing() {
    let pages = [
        ("README.md", "# Tally\n\nrule of thumb\n"),
        ("notes.md", "```k\nrule a => b\n```\n\n```k\nmodule DEMO\n```\n"),
    ];
    let mut editor = Editor::new(&[&LANGUAGE[..], &pages].concat());
    for (name, _) in pages {
        editor.open(name);
        assert_starts(&editor.diagnostics(), &[]);
        assert_eq!(editor.about("documentSymbol", name), Value::Null);
        assert_eq!(editor.about("semanticTokens/full", name), Value::Null);
    }
}

#[test]
fn a_project_gives_the_definition_and_its_options() {
    let mut editor = Editor::new(&[
        ("kite.toml", "definition = \"main.k\"\nmain-module = \"LANG\"\ninclude = [\"library\"]\n"),
        (
            "main.k",
            "requires \"part.k\"\nmodule BASE syntax Thing ::= \"a\" | \"b\" endmodule\nmodule LANG imports PART endmodule",
        ),
        ("library/part.k", "module PART imports BASE\n rule a => b\nendmodule"),
    ]);
    assert_eq!(editor.definition("library/part.k", "rule ‸a"), "main.k:2 a");
    assert_starts(&editor.diagnostics(), &[]);
    editor.save("kite.toml", "definition = 3\n");
    editor.open("library/part.k");
    assert!(editor.diagnostics()[0].starts_with("kite.toml:1 3"));
}
