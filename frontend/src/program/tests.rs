//! Programs: their shape, their size, and that what is printed parses back.

use kcore::print::{Format, Printer};
use kcore::{FileId, SourceFile, Span};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::{Program, ProgramNode, ProgramParser};
use crate::definition::Definition;
use crate::{Options, compile, fixture};

const LANGUAGE: &str = r#"
    imports DOMAINS-SYNTAX
    syntax Exp ::= Int | Id | "(" Exp ")" [bracket] | "[" Exps "]" [symbol(list)]
                 > Exp "!" [symbol(!)]
                 > Exp "^" Exp [right, symbol(^)]
                 > "-" Exp [symbol(neg)]
                 > left: Exp "+" Exp [symbol(+)] | Exp "-" Exp [symbol(-)]
                 > Exp "<" Exp [non-assoc, symbol(<)]
    syntax Exps ::= List{Exp, ","} [symbol(cons), terminator-symbol(nil)]
    syntax Stmt ::= Exp ";" [symbol(run)] | "if" Id "then" Stmt [symbol(if)]
                  | "if" Id "then" Stmt "else" Stmt [symbol(else), avoid]
                  > Stmt Stmt [right, symbol(then)]
"#;

struct Language {
    definition: Definition,
    parser: ProgramParser,
}

impl Language {
    /// The parser has been through its stored form, as a cached one has.
    fn new(sentences: &str) -> Language {
        let definition = fixture::definition(sentences);
        let stored =
            postcard::to_stdvec(&ProgramParser::new(&definition, definition.syntax_module).unwrap()).unwrap();
        Language { definition, parser: postcard::from_bytes(&stored).unwrap() }
    }

    fn parse(&self, sort: &str, text: &str) -> Result<Program, String> {
        self.parser
            .parse(self.parser.find_sort(sort).unwrap(), FileId(0), text)
            .map_err(|error| error.message)
    }

    fn postfix(&self, sort: &str, text: &str) -> String {
        let word = |(node, span): (&ProgramNode, &Span)| match node {
            ProgramNode::Token { .. } => &text[span.range()],
            ProgramNode::Apply { production, .. } => &self.definition.productions[*production].label,
            ProgramNode::Sequence { .. } => "~>",
        };
        self.parse(sort, text).map_or_else(
            |message| message,
            |program| program.nodes.iter().zip(&program.spans).map(word).collect::<Vec<_>>().join(" "),
        )
    }
}

#[test]
fn declarations_decide_the_shape() {
    let language = Language::new(LANGUAGE);
    assert_eq!(language.postfix("Exp", "1-2-3^4^x!"), "1 2 - 3 4 x ! ^ ^ -");
    assert_eq!(
        language.postfix("Exp", "\u{feff}[ [], /* two */ ((1)) ]\r\n"),
        "nil list 1 nil cons cons list"
    );
    assert_eq!(
        language.postfix("Stmt", "if a then if b then 1; else 2; 3;"),
        "a b 1 run 2 run else if 3 run then"
    );
    assert_eq!(language.postfix("Exp", "1 < 2 < 3"), "`1 < 2` needs brackets around it here");
    assert_eq!(language.postfix("Exp", "[1,]"), "unexpected `]` after `,`");
}

#[test]
fn overloads_take_the_least_sort_and_other_rivals_are_ambiguous() {
    let language = Language::new(
        r#"imports INT-SYNTAX
           syntax Val ::= Int | "(" Val ")" [bracket] | box(Val) [overload(box), symbol(small)]
           syntax Exp ::= Val | "(" Exp ")" [bracket] | box(Exp) [overload(box), symbol(large)] | Exp "*" Exp [symbol(*)]
           syntax Loop ::= "" [symbol(none)] | Loop Loop [prefer, symbol(both)]"#,
    );
    assert_eq!(language.postfix("Exp", "(box(1)) * box(2 * 3)"), "1 small 2 3 * large *");
    assert_eq!(language.postfix("Exp", "1 * 2 * 3"), "ambiguous syntax");
    assert_eq!(language.postfix("Exp", &["1"; 5000].join(" * ")), "this text has too many parses");
    assert_eq!(language.postfix("Loop", ""), "ambiguous syntax");
}

#[test]
fn programs_can_be_a_million_deep() {
    let (language, depth) = (Language::new(LANGUAGE), 1_000_000);
    let size = |sort, text: String| language.parse(sort, &text).map(|program| program.nodes.len());
    assert_eq!(size("Exp", "-(".repeat(depth) + "1" + &")".repeat(depth)), Ok(depth + 1));
    assert_eq!(size("Stmt", "1;x;".repeat(depth / 2)), Ok(3 * depth - 1));
}

/// Expressions with brackets around every operator.
fn expressions() -> impl Strategy<Value = String> {
    "[0-9]|[xy]".prop_recursive(6, 64, 2, |inner| {
        prop_oneof![
            3 => (inner.clone(), r"[\^+<-]", inner.clone()).prop_map(|(left, sign, right)| format!("({left}{sign}{right})")),
            1 => inner.clone().prop_map(|operand| format!("(-{operand})")),
            1 => inner.prop_map(|operand| format!("({operand}!)")),
        ]
    })
}

#[test]
fn a_printed_term_parses_back() {
    let text = format!("module TEST {LANGUAGE} endmodule");
    let compilation = fixture::with_file("test.k", &text, |path| compile(path, &Options::default(), None));
    let (compiled, language) = (compilation.compiled.unwrap(), Language::new(LANGUAGE));
    let signature = &compiled.theory.signature;
    let mut runner = TestRunner::new(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    });
    let round_trip = |bracketed: String| {
        let sources = [SourceFile { name: "program".to_owned(), text: bracketed.as_str().into() }]
            .into_iter()
            .collect();
        let value = compiled
            .programs
            .parse(signature, &sources, FileId(0), Some("Exp"), crate::Expansion::Nothing)
            .unwrap();
        let mut printed = Vec::new();
        Printer::new(signature).write(&value, Format::Pretty, &mut printed).unwrap();
        prop_assert_eq!(
            language.postfix("Exp", str::from_utf8(&printed).unwrap()),
            language.postfix("Exp", &bracketed)
        );
        Ok(())
    };
    runner.run(&expressions(), round_trip).unwrap();
}
