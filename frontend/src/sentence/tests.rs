//! How rules read, shown with every operator in prefix form and every variable with its sort.

use itertools::Itertools;

use crate::definition::{Definition, Term, TermKind};
use crate::{Options, fixture, parse_definition};

const SYNTAX: &str = r##"
    imports INT imports BOOL imports LIST imports MAP imports MINT imports K-EQUAL
    syntax MInt{8} syntax MInt{16}
    syntax Val ::= Int | Bool
    syntax Exp ::= Val | "(" Exp ")" [bracket] | pair(first: Exp, second: Int) [symbol(pair)]
                 | Exp "*" Exp [left, symbol(*)] > Exp "+" Exp [left, symbol(+)]
                 | call(Exps) [symbol(call)] | count(Exps) [function, symbol(count)]
    syntax Exps ::= List{Exp, ","} [overload(list), symbol(exps), terminator-symbol(.Exps)] | Vals
    syntax Vals ::= List{Val, ","} [overload(list), symbol(vals), terminator-symbol(.Vals)]
    syntax Stmt ::= "if" Exp "then" Stmt [symbol(if)] | "if" Exp "then" Stmt "else" Stmt [symbol(else), avoid]
    configuration <k> $PGM:Exp </k> <env> .Map </env>
"##;

fn show(definition: &Definition, term: &Term) -> String {
    let sort = &definition.sorts[term.sort].name;
    let head = match &term.kind {
        TermKind::Variable(variable) => return format!("{}:{sort}", variable.name),
        TermKind::Token(text) => return text.clone(),
        TermKind::Cast(_, inner) => return show(definition, inner),
        TermKind::Apply { production, parameters, .. } => {
            let parameters = parameters.iter().map(|&sort| format!("{{{}}}", definition.sorts[sort].name));
            definition.productions[*production].label.clone() + &parameters.collect::<String>()
        }
        TermKind::Cell { cell, .. } => format!("<{}>", definition.cells[*cell].name),
        TermKind::Logic(connective, _) => format!("{connective:?}"),
        TermKind::Rewrite(..) => "=>".to_owned(),
        other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    };
    format!("{head}({})", term.subterms().iter().map(|subterm| show(definition, subterm)).join(", "))
}

fn bodies(definition: &Definition) -> Vec<String> {
    definition.modules[definition.main_module]
        .sentences
        .iter()
        .map(|rule| show(definition, &rule.body))
        .collect()
}

#[track_caller]
fn assert_reads(cases: &[(&str, &str)]) {
    let rules = cases.iter().map(|(rule, _)| format!("rule {rule}\n")).join("");
    let expected = cases.iter().map(|&(_, expected)| expected).collect_vec();
    assert_eq!(bodies(&fixture::definition(&format!("{SYNTAX} {rules}"))), expected);
}

fn errors(sentences: &str) -> Vec<String> {
    fixture::parsed(&format!("{SYNTAX} {sentences}"))
        .diagnostics
        .into_iter()
        .map(|error| error.message)
        .collect()
}

#[test]
fn a_variable_gets_the_largest_sort_that_its_uses_allow() {
    assert_reads(&[
        ("X + Y => X +Int 1", "=>(+(X:Int, Y:Exp), _+Int_(X:Int, 1))"),
        ("X + _ => Z requires X", "=>(+(X:Bool, _:Exp), Z:K)"),
        ("count(_) => X", "=>(count(_:Exps), X:Exp)"),
        ("<env> M </env> requires size(M) >Int 0", "<env>(M:Map)"),
        ("X +MInt 1p16", "_+MInt__MINT_MInt_MInt_MInt{16}(X:MInt{16}, 1p16)"),
    ]);
}

#[test]
fn priorities_and_preferences_settle_the_shape() {
    assert_reads(&[
        ("1 + 2 * 3 + (4 + 5)", "+(+(1, *(2, 3)), +(4, 5))"),
        ("if 1 then if 2 then S else T", "if(1, else(2, S:Stmt, T:Stmt))"),
        ("1 ~> 2 + 3 => .K ~> 4", "=>(Sequence(1, +(2, 3)), Sequence(4))"),
        ("1 + 2 #as X", "As(+(1, 2), X:K)"),
        ("#let X = 1 #in X +Int 2", "Let(X:Int, 1, _+Int_(X:Int, 2))"),
    ]);
}

#[test]
fn lists_take_the_least_overload_and_a_terminator() {
    assert_reads(&[
        ("call(1)", "call(vals(1, .Vals()))"),
        ("call(1 + 1, true)", "call(exps(+(1, 1), vals(true, .Vals())))"),
        ("call(V:Val, Rest)", "call(exps(V:Val, Rest:Exps))"),
        ("call(V:Val => .Vals)", "call(=>(vals(V:Val, .Vals()), .Vals()))"),
    ]);
}

#[test]
fn records_labels_and_quoted_tokens_become_applications() {
    assert_reads(&[
        ("pair(... second: N)", "pair(_:Exp, N:Int)"),
        ("first(P)", "project:pair:first(P:Exp)"),
        (r#"`+`(X, #token("7", "Int"))"#, "+(X:Exp, 7)"),
        ("`<env>`(M)", "<env>(M:Map)"),
    ]);
}

#[test]
fn a_parameter_is_the_least_bound_of_its_operands() {
    assert_reads(&[
        ("#if B #then 1 #else 2 #fi", "ite{Int}(B:Bool, 1, 2)"),
        ("#if B #then 1 #else true #fi", "ite{Val}(B:Bool, 1, true)"),
    ]);
}

#[test]
fn an_operator_without_tokens_hides_nothing_from_priorities() {
    let definition = fixture::definition(
        "syntax Inner syntax Item ::= Inner [symbol(item)] | box(Item) [symbol(box)]
         rule A #And B #And C
         rule box(S:Inner => T:Inner)",
    );
    assert_eq!(bodies(&definition), ["And(And(A:K, B:K), C:K)", "box(=>(item(S:Inner), item(T:Inner)))"]);
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth: usize| format!("rule {}1{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(errors(&nested(Term::DEPTH_LIMIT - 5)), [""; 0]);
    assert_eq!(errors(&nested(12 * Term::DEPTH_LIMIT)), ["this term is nested more than 4000 levels deep"]);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let text = "```k\nmodule TEST // one\n\timports INT\n  rule 1 // two\n```\nProse.\n```k\n=> 2 [owise]\nendmodule\n```\n";
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let parsed = fixture::with_file("test.md", &text, |path| parse_definition(path, &Options::default()));
        assert_eq!(parsed.diagnostics, []);
        assert_eq!(bodies(&parsed.definition.unwrap()), ["=>(1, 2)"]);
    }
}
