//! The printer on hand-made signatures. `tests/run/printing` has it on real definitions.

use super::*;
use crate::value::{Map, Set};
use crate::{Hook, Notation, Operator, Precedence, SortId, Symbol, SymbolId, SymbolKind};

/// Adds `_ text _` on items, associating to the left. Operators added later bind more loosely.
fn operator(signature: &mut Signature, text: &str, level: u32) -> SymbolId {
    let mut symbol = Symbol::new(text, SymbolKind::Constructor, vec![SortId::KITEM; 2], SortId::KITEM);
    let (operator, looser) = (Operator(level), (level + 1..9).map(Operator).collect());
    let precedence =
        Precedence { operator: Some(operator), looser, not_first: vec![], not_last: vec![operator] };
    symbol.notation = Notation { precedence, associative: false, ..Notation::infix(text) };
    signature.symbols.push(symbol)
}

fn with_collections() -> Signature {
    let mut signature = Signature::default();
    for (name, hook, arguments, sort) in [
        (".Set", Hook::SetUnit, vec![], SortId::SET),
        ("SetItem", Hook::SetElement, vec![SortId::KITEM], SortId::SET),
        ("&", Hook::SetConcat, vec![SortId::SET; 2], SortId::SET),
        ("binds", Hook::MapElement, vec![SortId::KITEM; 2], SortId::MAP),
        ("&", Hook::MapConcat, vec![SortId::MAP; 2], SortId::MAP),
    ] {
        let symbol = signature.symbols.push(Symbol::new(name, SymbolKind::Builtin(hook), arguments, sort));
        if name == "&" {
            signature.symbols[symbol].notation = Notation::infix(name);
        }
    }
    signature
}

fn set(elements: impl IntoIterator<Item = Value>) -> Value {
    let mut set = Set::new(SymbolId::SET);
    set.extend(elements);
    set.into()
}

fn printed(signature: &Signature, value: &Value, format: Format) -> String {
    let mut bytes = Vec::new();
    Printer::new(signature).write(value, format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn brackets_appear_only_where_priorities_need_them() {
    let mut signature = Signature::default();
    let (times, plus) = (operator(&mut signature, "*", 0), operator(&mut signature, "+", 1));
    let left = |outer, inner| Value::node(outer, [Value::node(inner, [1.into(), 2.into()]), 3.into()]);
    let right = |outer, inner| Value::node(outer, [1.into(), Value::node(inner, [2.into(), 3.into()])]);
    for (value, text) in [
        (left(plus, times), "1 * 2 + 3"),
        (right(plus, times), "1 + 2 * 3"),
        (left(times, plus), "( 1 + 2 ) * 3"),
        (right(times, plus), "1 * ( 2 + 3 )"),
        (left(plus, plus), "1 + 2 + 3"),
        (right(plus, plus), "1 + ( 2 + 3 )"),
    ] {
        assert_eq!(brief(&signature, &value), text);
    }
}

#[test]
fn collections_are_sorted_with_numbers_by_value() {
    let signature = with_collections();
    let mut map = Map::new(SymbolId::MAP);
    map.extend([10, 9, 100].map(|key| (Value::from(key), set([]))));
    let expected = "binds ( 9 , .Set ) & binds ( 10 , .Set ) & binds ( 100 , .Set )\n";
    assert_eq!(printed(&signature, &map.into(), Format::Pretty), expected);
}

#[test]
fn strings_and_bytes_are_escaped() {
    let value = Value::sequence([Value::string("a\"\\\n\0é€😀"), Value::bytes(b"a\xff")]);
    let expected = r#""a\"\\\n\x00\xe9\u20ac\U0001f600" ~> b"a\xff" ~> .K"#;
    assert_eq!(brief(&Signature::default(), &value), expected);
}

#[test]
fn the_abstract_forms_flatten_sequences() {
    let mut signature = Signature::default();
    let plus = operator(&mut signature, "_+_", 0);
    let value = Value::sequence([Value::node(plus, [1.into(), true.into()]), Value::string("s")]);
    let text = r#"`_+_`(#token("1","Int"),#token("true","Bool"))~>#token("\"s\"","String")"#;
    assert_eq!(printed(&signature, &value, Format::Kast).trim_end(), text);

    let json: serde_json::Value = serde_json::from_str(&printed(&signature, &value, Format::Json)).unwrap();
    let items = &json["term"]["items"];
    assert_eq!(items[0]["label"]["name"], "_+_");
    assert_eq!(items[0]["args"][1]["sort"]["name"], "Bool");
    assert_eq!(items[1]["token"], "\"s\"");
}

#[test]
fn a_term_a_million_deep_prints_whole_and_in_brief() {
    const DEPTH: usize = 1_000_000;
    let mut signature = Signature::default();
    let plus = operator(&mut signature, "+", 0);
    let value = (0..DEPTH).fold(Value::from(0), |sum, _| Value::node(plus, [sum, 1.into()]));
    assert_eq!(printed(&signature, &value, Format::Pretty), format!("0{}\n", " + 1".repeat(DEPTH)));
    assert_eq!(printed(&signature, &value, Format::Kast).matches("`+`(").count(), DEPTH);

    let brief = brief(&signature, &value);
    assert!(brief.starts_with("… + … + 1 + 1") && brief.ends_with('…'), "{brief}");
    assert_eq!(brief.chars().count(), BRIEF + 1);
}

#[test]
fn deeply_nested_sets_print() {
    const DEPTH: usize = 5000;
    let value = (0..DEPTH).fold(set([]), |inner, _| set([inner, 0.into()]));
    let expected = format!("{}.Set{}\n", "SetItem ( 0 ) & SetItem ( ".repeat(DEPTH), " )".repeat(DEPTH));
    assert_eq!(printed(&with_collections(), &value, Format::Pretty), expected);
}
