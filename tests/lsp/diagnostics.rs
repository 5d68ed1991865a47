//! Diagnostics follow the buffers and the disk, and stand at the right characters.

use serde_json::json;

use crate::LANGUAGE;
use crate::editor::{Editor, assert_starts};

#[test]
fn an_error_comes_and_goes_without_saving() {
    let mut editor = Editor::new(&LANGUAGE);
    editor.open("parts/steps.k");
    assert_starts(&editor.diagnostics(), &[]);
    editor.replace("parts/steps.k", "twice(Y)", "twise(Y)");
    let found = editor.diagnostics();
    assert_starts(&found, &["parts/steps.k:21 twise"]);
    assert!(found[0].contains("`twice`"), "{found:?}");
    editor.replace("parts/steps.k", "twise", "twice");
    assert_starts(&editor.diagnostics(), &[]);
}

#[test]
fn an_edit_shows_its_effect_on_closed_files_until_it_is_dropped() {
    let mut editor = Editor::new(&LANGUAGE);
    editor.replace("parts/grammar.md", "\"times\"", "\"by\"");
    assert_starts(&editor.diagnostics(), &["parts/steps.k:16 times"]);
    editor.close("parts/grammar.md");
    assert_starts(&editor.diagnostics(), &[]);
}

#[test]
fn a_change_on_disk_and_a_file_never_saved_both_count() {
    let mut editor = Editor::new(&LANGUAGE);
    editor.replace("tally.k", "module", "requires \"new.k\"\nmodule");
    assert_starts(&editor.diagnostics(), &["tally.k:4 \"new.k\": cannot find"]);
    editor.write("new.k", "module NEW endmodule");
    assert_starts(&editor.diagnostics(), &[]);
    editor.save("parts/steps.k", "module TALLY-STEPS imports NOWHERE endmodule");
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": editor.uri("parts/steps.k"), "type": 2 }] }),
    );
    assert_starts(&editor.diagnostics(), &["parts/steps.k:1 NOWHERE: there is no module"]);
}

#[test]
fn places_are_right_with_any_line_ending_mark_or_alphabet() {
    let part = "\u{feff}module PART /* é😀 */ syntax Thing ::= \"é😀\" | \"b\" endmodule\r\n";
    let whole = "# Été 😀\r\n\r\n```k\r\nrequires \"part.k\"\r\nmodule WHOLE\r\n  imports PART\r\n  rule /* 😀 */ é😀 => b\r\nendmodule\r\n```\r\n";
    for mark in ["", "\u{feff}"] {
        let mut editor = Editor::new(&[("part.k", part)]);
        editor.write("whole.md", &format!("{mark}{whole}"));
        assert_eq!(editor.definition("whole.md", "=> ‸b"), "part.k:1 b");
        assert_eq!(editor.definition("whole.md", "é‸😀 =>"), "part.k:1 é😀");
        editor.rename("whole.md", "=> ‸b", "ß").unwrap();
        assert!(
            editor.text("part.k").contains("| \"ß\" end") && editor.text("whole.md").contains("=> ß\r\n")
        );
        editor.write("part.k", &part.replace("| \"b\"", "| \"b\" 7"));
        assert_starts(&editor.diagnostics(), &["part.k:1 7", "whole.md:7 ß"]);
        editor.close("part.k");
        assert_starts(&editor.diagnostics(), &["whole.md:7 ß"]);
    }
}

#[test]
fn the_solvers_warnings_follow_and_no_hook_runs() {
    let intruder = include_str!("../run/sealing/intruder.k");
    let partial =
        "syntax Int ::= sign(Int) [function, total]\n rule sign(N) => 1 requires N >Int 0\nendmodule";
    let (head, _) = intruder.rsplit_once("endmodule").unwrap();
    let mut editor = Editor::new(&[("intruder.k", &format!("{head}{partial}"))]);
    editor.open("intruder.k");
    while !editor.receive().to_string().contains("no rule matches") {}
    for folder in [editor.path(""), editor.path("..")] {
        let mut names = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
        assert!(names.all(|name| ["intruder.k", "my work", "cache"].iter().any(|known| name == *known)));
    }
}
