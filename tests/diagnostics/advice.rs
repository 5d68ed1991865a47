//! The declaration that an ambiguity suggests for a reading makes the text parse, and in that way.

use kite::{Format, Source};

use crate::load;

/// `ROOT` marks the productions that advice may give an attribute.
const GRAMMAR: &str = r#"module TINY-SYNTAX
  syntax Exp ::= "a" | "(" Exp ")" [bracket]
               | Exp "+" Exp ROOT
               | Exp "*" Exp ROOT
               | "-" Exp ROOT
               | "if" Exp "then" Exp ROOT
               | "if" Exp "then" Exp "else" Exp ROOT
  PRIORITY
endmodule
module TINY imports TINY-SYNTAX configuration <k> $PGM:Exp </k> endmodule"#;

/// The abstract syntax of `program`, with `advice` followed on the production at `line`.
fn parse(program: &str, advice: &str, line: usize) -> Result<String, kite::Report> {
    let (attribute, priority) = if advice.starts_with('[') { (advice, "") } else { ("", advice) };
    let edit = |(number, text): (usize, &str)| {
        text.replace("ROOT", if number == line { attribute } else { "" }) + "\n"
    };
    let text: String = GRAMMAR.lines().enumerate().map(edit).collect();
    let definition = load("tiny.k", &text.replace("PRIORITY", priority))?;
    let (term, mut shown) = (definition.parse(Source::new("program", program), None)?, Vec::new());
    definition.write(&term, Format::Kast, &mut shown).unwrap();
    Ok(String::from_utf8(shown).unwrap())
}

#[test]
fn each_declaration_chooses_its_reading() {
    for program in ["a + a + a", "a + a * a", "- a + a", "if a then if a then a else a"] {
        let report = parse(program, "", 0).unwrap_err();
        let error = &report.diagnostics[0];
        let readings: Vec<_> = error.notes.iter().filter(|note| note.starts_with("reading")).collect();
        assert_eq!(readings.len(), 2, "{report}");
        for (number, note) in (1..).zip(readings) {
            let (reading, advice) = note.split_once(": ").unwrap().1.split_once('\n').unwrap();
            let is_root = |message: &str| {
                message.starts_with("every") || message.ends_with(&format!("reading {number}"))
            };
            let root = error.labels[1..].iter().find(|label| is_root(&label.message)).unwrap().span;
            let line = report.sources[root.file].text[..root.start as usize].matches('\n').count();
            let advised = parse(program, advice.split('`').nth(1).unwrap(), line);
            assert_eq!(advised.unwrap(), parse(reading, "", 0).unwrap(), "{note}");
        }
    }
}
