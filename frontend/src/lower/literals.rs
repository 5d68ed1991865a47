//! The values that tokens stand for, in rules and in programs.

use dashu_int::{IBig, UBig};
use kcore::{Domain, Literal, Signature, SortId, SymbolId};

use super::draft::Head;

/// What the token `text` of `sort` means. The error says what is wrong with it.
pub fn read(signature: &Signature, sort: SortId, text: &str) -> Result<Head, String> {
    let invalid = || format!("`{text}` is not a literal of sort `{}`", signature.sorts[sort].name);
    if sort == SortId::BOOL {
        let truth: bool = text.parse().map_err(|_| invalid())?;
        return Ok(Head::Symbol(if truth { SymbolId::TRUE } else { SymbolId::FALSE }));
    }
    let (head, domain) = signature.sorts[sort].head.zip(signature.domain(sort)).ok_or_else(invalid)?;
    let literal = match domain {
        Domain::Int => text.parse().ok().map(Literal::Int),
        Domain::String => unquote(text).map(Literal::String),
        Domain::Bytes => (text.strip_prefix('b').and_then(unquote))
            .and_then(|text| text.chars().map(|byte| u8::try_from(byte).ok()).collect())
            .map(Literal::Bytes),
        Domain::MInt { width } => {
            machine_integer(text, width).map(|bits| Literal::MInt { head, width, bits })
        }
        Domain::Float => {
            Some(Literal::Float { head, value: text.parse().map_err(|error| format!("{error}"))? })
        }
        Domain::Token => Some(Literal::Token { head, text: text.to_owned() }),
        Domain::Map | Domain::Set | Domain::List => None,
    };
    literal.map(Head::Literal).ok_or_else(invalid)
}

/// The bits of a token such as `-1p8`.
fn machine_integer(text: &str, width: u32) -> Option<UBig> {
    let (value, written) = text.split_once(['p', 'P'])?;
    let mask = (IBig::ONE << width as usize) - 1;
    (written.parse() == Ok(width)).then(|| UBig::try_from(value.parse::<IBig>().ok()? & mask).ok())?
}

/// The text between double quotes, with its escapes replaced.
fn unquote(quoted: &str) -> Option<String> {
    let mut rest = quoted.strip_prefix('"')?.strip_suffix('"')?;
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        let digits = match escape.as_bytes().first()? {
            b'x' => 2,
            b'u' => 4,
            b'U' => 8,
            _ => 0,
        };
        text.push_str(plain);
        text.push(match escape.as_bytes()[0] {
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'f' => '\x0c',
            b'"' => '"',
            b'\\' => '\\',
            _ => char::from_u32(u32::from_str_radix(escape.get(1..=digits)?, 16).ok()?)?,
        });
        rest = &escape[1 + digits..];
    }
    Some(text + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_replaced() {
        assert_eq!(unquote(r#""a\n\x41\u00e9\U0001F600\\\"""#).as_deref(), Some("a\nAé😀\\\""));
    }

    #[test]
    fn bad_escapes_are_refused() {
        for text in [r#""\ud800""#, r#""\U00110000""#, r#""\x4""#, r#""\é""#, r#""\""#, "\"", "a"] {
            assert_eq!(unquote(text), None, "{text}");
        }
    }

    #[test]
    fn machine_integers_wrap_to_their_width() {
        assert_eq!(machine_integer("-1p8", 8), Some(UBig::from(255u8)));
        assert_eq!(machine_integer("257p8", 8), Some(UBig::ONE));
        assert_eq!(machine_integer("1p16", 8), None);
    }
}
