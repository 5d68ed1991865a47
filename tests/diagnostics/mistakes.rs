//! Makes one mistake in IMP at a time, wherever it can be made, and looks for its cause in the only error.

use crate::load;

const IMP: &str = include_str!("../../examples/imp/imp.md");

/// What is right, what is written in its place, and what the error must say.
const MISTAKES: [(&str, &str, &str); 12] = [
    ("=/=Int", "!=", "where `=/=Int` is meant"),
    ("notBool", "not", "where `notBool` is meant"),
    ("*Int", "*int", "did you mean `*Int`?"),
    (":Bool", ":Boolean", "did you mean `Bool`?"),
    (":Value", ":Vlaue", "did you mean `Value`?"),
    ("</vars>", "</var>", "vars>`"),
    (" </k>", "", "`</k>`"),
    ("ListItem", "Listitem", "did you mean `ListItem`?"),
    ("requires", "when", "K writes `requires`"),
    ("[seqstrict]", "[seqstirct]", "did you mean `seqstrict`?"),
    ("imports DOMAINS", "import DOMAINS", "did you mean `imports`?"),
    (" => ", " --> ", "K writes `=>`"),
];

fn is_code(offset: usize) -> bool {
    let (before, line) = (&IMP[..offset], IMP[..offset].rsplit('\n').next().unwrap());
    before.rfind("\n```").is_some_and(|fence| before[fence..].starts_with("\n```k\n")) && !line.contains("//")
}

#[test]
fn the_one_error_names_the_mistake() {
    for (right, wrong, cause) in MISTAKES {
        let places: Vec<_> = IMP.match_indices(right).filter(|&(offset, _)| is_code(offset)).collect();
        assert!(!places.is_empty(), "IMP has no `{right}`");
        for (offset, _) in places {
            let text = [&IMP[..offset], wrong, &IMP[offset + right.len()..]].concat();
            let report = load("imp.md", &text).err().unwrap_or_else(|| panic!("`{wrong}` is accepted"));
            let shown = report.to_string();
            assert!(report.diagnostics.len() == 1 && shown.contains(cause), "`{wrong}`:\n{report}");
        }
    }
}
