//! The spelling of literals.

use std::fmt::Write;

use crate::Literal;

pub fn spell(literal: &Literal) -> String {
    match literal {
        Literal::Int(number) => number.to_string(),
        Literal::MInt { width, bits, .. } => format!("{bits}p{width}"),
        Literal::Float { value, .. } => value.to_string(),
        Literal::String(text) => quote(text.chars()),
        Literal::Bytes(bytes) => format!("b{}", quote(bytes.iter().map(|&byte| char::from(byte)))),
        Literal::Token { text, .. } => text.clone(),
    }
}

/// A string literal of K, in printable ASCII.
pub fn quote(characters: impl Iterator<Item = char>) -> String {
    let mut quoted = String::from('"');
    for character in characters {
        let code = u32::from(character);
        _ = match character {
            '"' | '\\' => write!(quoted, "\\{character}"),
            '\n' => quoted.write_str("\\n"),
            '\r' => quoted.write_str("\\r"),
            '\t' => quoted.write_str("\\t"),
            '\x0c' => quoted.write_str("\\f"),
            ' '..='~' => quoted.write_char(character),
            ..='\u{ff}' => write!(quoted, "\\x{code:02x}"),
            ..='\u{ffff}' => write!(quoted, "\\u{code:04x}"),
            _ => write!(quoted, "\\U{code:08x}"),
        };
    }
    quoted + "\""
}
