//! A rename changes every mention and nothing else, or is refused with a reason.

use crate::LANGUAGE;
use crate::editor::{Editor, assert_starts};

const STEPS: &str = "parts/steps.k";

#[test]
fn each_kind_of_name_is_renamed_everywhere() {
    for (name, place, old, count) in [
        (STEPS, "C:‸Command", "Command", 3),
        (STEPS, "rule .‸Commands", "Commands", 4),
        (STEPS, "is‸Exp", "Exp", 8),
        (STEPS, "<k> ‸add", "add", 4),
        (STEPS, "X ‸to Y", "to", 2),
        (STEPS, "::= ‸twice", "twice", 4),
        (STEPS, "</‸total>", "total", 8),
        (STEPS, "... ‸end", "end", 2),
        (STEPS, "twice(‸N)", "N", 3),
        (STEPS, "module ‸TALLY-STEPS", "TALLY-STEPS", 2),
        ("parts/grammar.md", "group(‸sums)", "sums", 2),
        ("add-spec.k", "[‸one]", "one", 2),
    ] {
        let mut editor = Editor::new(&LANGUAGE);
        let new = if old.starts_with(char::is_uppercase) { "FRESH" } else { "fresh" };
        editor.rename(name, place, new).unwrap_or_else(|reason| panic!("{place}: {reason}"));
        let texts = LANGUAGE.map(|(name, _)| editor.text(name));
        assert_eq!(texts.concat().matches(new).count(), count, "{place}");
        assert_eq!(texts.map(|text| text.replace(new, old)), LANGUAGE.map(|(_, text)| text), "{place}");
    }
}

#[test]
fn what_would_break_or_change_the_definition_is_refused() {
    let mut editor = Editor::new(&LANGUAGE);
    for (name, place, new, reason) in [
        (STEPS, "rule ‸A:Int plus", "B", "would change"),
        (STEPS, "<total> ‸Sum", "_", "would break"),
        (STEPS, "<total> ‸Sum", "sum", "would break"),
        (STEPS, "syntax ‸Span", "Command", "would change"),
        (STEPS, "syntax ‸Span", "Two Words", "spaces"),
        (STEPS, "::= ‸twice", "absInt", "would"),
        (STEPS, "::= ‸twice", "Amount", "would"),
        (STEPS, "‸plus", "times", "would"),
        (STEPS, "</‸total>", "last-move", "would break"),
        (STEPS, "syntax ‸KResult", "Done", "`KResult`"),
        (STEPS, "<‸k>", "work", "`k`"),
        (STEPS, "A ‸+Int B", "+", "is built in"),
        (STEPS, "imports ‸TALLY-SYNTAX", "GRAMMAR", "would change"),
        ("tally.k", "module ‸TALLY", "OTHER", "would break"),
        (STEPS, "never ‸from", "x", "nothing here"),
    ] {
        let refusal = editor.rename(name, place, new).expect_err(place);
        assert!(refusal.contains(reason), "{place} to {new}: {refusal}");
    }
}

#[test]
fn errors_stop_all_but_the_rename_of_a_variable() {
    let mut editor = Editor::new(&LANGUAGE);
    editor.replace("add-spec.k", "twice(1)", "twice(1");
    assert!(editor.rename(STEPS, "::= ‸twice", "double").unwrap_err().contains("add-spec.k:6"));
    editor.rename("add-spec.k", "‸Old", "Before").unwrap();
    assert!(editor.text("add-spec.k").contains("Before => Before"));
}

#[test]
fn modules_of_either_backend_and_names_that_cells_generate_are_renamed() {
    let text = "module TWO imports BASE imports FAST imports EXACT endmodule
        module BASE imports INT
          configuration <k> .K </k> <my-log> 0 </my-log>
          syntax KItem ::= \"go\" | keep(MyLogCell)
        endmodule
        module FAST [concrete] imports BASE rule go => keep(initMyLogCell) endmodule
        module EXACT [symbolic] imports BASE rule <k> go => .K </k> <my-log> _ => 1 </my-log> endmodule";
    let mut editor = Editor::new(&[("two.k", text)]);
    editor.rename("two.k", "\"‸go\"", "halt").unwrap();
    editor.rename("two.k", "<‸my-log>", "diary").unwrap();
    assert_eq!(
        editor.text("two.k"),
        text.replace("go", "halt").replace("my-log", "diary").replace("MyLog", "Diary")
    );
}

#[test]
fn a_rename_follows_shared_files_and_spares_a_cell_of_the_same_name() {
    let files = [
        ("one.k", "module CORE imports INT syntax Thing ::= Int endmodule
            module ONE imports CORE configuration <k> .K </k> <store> 0 </store> rule <store> 0 => 1 </store> endmodule"),
        ("two.k", "requires \"one.k\" requires \"more.k\" module TWO-SYNTAX endmodule
            module TWO imports CORE imports MORE configuration <k> .K </k> <store> 2 </store> rule <store> 2 => 3 </store> endmodule"),
        ("more.k", "module MORE syntax Thing ::= \"other\" endmodule"),
        ("far.k", "requires \"more.k\" module FAR imports MORE rule _:Thing => .K endmodule"),
    ];
    let mut editor = Editor::new(&files);
    editor.rename("two.k", "<‸store>", "heap").unwrap();
    assert_eq!(
        [editor.text("one.k"), editor.text("two.k")],
        [files[0].1, &files[1].1.replace("store", "heap")]
    );
    editor.rename("two.k", "<‸heap>", "store").unwrap();
    editor.rename("one.k", "‸Thing", "Item").unwrap();
    assert!(files.iter().all(|(name, text)| editor.text(name) == text.replace("Thing", "Item")));
}

#[test]
fn the_user_hears_of_programs_and_prose() {
    let mut editor = Editor::new(&LANGUAGE);
    editor.rename(STEPS, "<k> ‸add", "put").unwrap();
    assert_starts(
        &editor.messages,
        &[
            "programs can use `add`",
            "prose and comments are not changed, and still have `add` at grammar.md:3",
        ],
    );
}
